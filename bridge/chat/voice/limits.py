"""How much audio one message may hold."""

from bridge.commands import Note, Refusal

MAX_SECONDS = 60
MAX_BYTES = 10 * 1024 * 1024


def check_size(size: int = 0, seconds: float = 0) -> None:
    """Refuse audio past a limit. Call it with what is known before fetching or reading a file."""
    if size > MAX_BYTES:
        raise Refusal(Note("voice_too_big", megabytes=MAX_BYTES >> 20))
    if seconds > MAX_SECONDS:
        raise Refusal(Note("voice_too_long", seconds=MAX_SECONDS))
