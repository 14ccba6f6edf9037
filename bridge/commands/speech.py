"""What the recogniser made of a recording."""

from collections.abc import Callable
from dataclasses import dataclass

MOST_RIVALRY = 0.08


@dataclass(frozen=True)
class Transcript:
    text: str
    rivals: tuple[tuple[str, float], ...] = ()
    """The other things that may have been said, each with its share of the odds."""
    unclear: tuple[tuple[int, int], ...] = ()
    """Where in `text` each stretch starts and ends that the sound hardly supports."""
    garbled: bool = False
    """Some speech has no words against it, or the whole of it is unlikely."""

    @property
    def sure(self) -> bool:
        return not self.garbled and not self.unclear

    def contested(self, meaning: Callable[[str], object]) -> bool:
        """Whether likely rivals mean something else. One that means None is only misspelt."""
        best = meaning(self.text)
        odds = sum(share for text, share in self.rivals if meaning(text) not in (None, best))
        return odds > MOST_RIVALRY
