"""What the recogniser made of a recording."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Transcript:
    text: str
    rivals: tuple[tuple[str, float], ...] = ()
    """The other things that may have been said, each with its share of the odds."""
    unclear: tuple[str, ...] = ()
    """The words of `text` that the sound hardly supports."""
    garbled: bool = False
    """Some speech has no words against it, or the whole of it is unlikely."""
    sure: bool = True
    """Whether it can be taken word for word, as the answer to a question must be."""
