"""What every router promises."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from bridge.commands import DeviceState, Note, Plan
from bridge.commands.speech import Transcript


@dataclass(frozen=True)
class Context:
    """What a sentence may lean on."""

    user: str = "pintalk"
    """A stable id that does not identify the person, for a model server's records."""
    recent: tuple[str, ...] = ()
    """The devices of this person's last command, if it was within two minutes: "it"."""
    job: int | None = None
    """The job that this last command made, if it did nothing else."""
    state: Callable[[str], DeviceState | None] = lambda device: None
    """What is known of a device now."""
    addressed: bool = True
    """False for chat that is only overheard in a channel."""
    speech: Transcript | None = None
    will_end: Callable[[str], tuple[Note, ...]] = lambda device: ()
    """The jobs that will switch off a device that is on."""


class Passed(Exception):
    """The router could not take the message. The notes are shown unless a later one does."""

    def __init__(self, *notes: Note) -> None:
        super().__init__(*notes)
        self.notes = notes


class Router(Protocol):
    @property
    def name(self) -> str: ...

    async def route(self, text: str, context: Context) -> Plan | None:
        """A plan, or None to let the next router try. A plan with no steps is "not a command".

        May raise `Passed`; `Refusal` if it is surely an order, and surely a bad one; or `Question`
        if it is an order that lacks something which the gate would not know to ask for.
        """

    async def close(self) -> None: ...
