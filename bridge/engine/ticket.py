"""A plan's place in time, by which something said later can take it back."""

from collections.abc import Hashable
from dataclasses import dataclass, field


@dataclass(eq=False)
class Ticket:
    """From `EmergencyStop.ticket`."""

    number: int
    """A later ticket has a higher one."""
    sender: Hashable
    """Whose message it is. None for a job or a rule."""
    void: bool = False
    """A stop has come since."""
    switched_off: set[str] = field(default_factory=set)
    """The devices that the sender has since asked to have off."""
