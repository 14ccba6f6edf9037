"""Notices two boards that were flashed with one name, and so hold one key.

A board has a new `boot` at each start. One board's boots follow each other, so two that were
running at the same moment belong to two boards.
"""

from dataclasses import dataclass

from bridge.boards.connection import DRIFT

MARGIN = 0.005
"""Seconds, for the rounding of a board's clock."""
FORGOTTEN = 20.0
"""Seconds. A board that its twin has pushed off the broker is back well within this."""


@dataclass
class _Life:
    started_by: float
    alive_until: float


class Twins:
    def __init__(self) -> None:
        self._lives: dict[str, _Life] = {}
        self.until = 0.0
        """Until then, two boards are taken to answer."""

    def heard(self, boot: str, uptime_ms: int, asked: float, now: float) -> None:
        """A board has proved that it had been up for that long, between `asked` and `now`."""
        self._lives = {b: o for b, o in self._lives.items() if now < o.alive_until + FORGOTTEN}
        life = self._lives.setdefault(boot, _Life(now, asked))
        life.started_by = min(life.started_by, now - uptime_ms / 1000 * (1 - DRIFT))
        life.alive_until = max(life.alive_until, asked)
        for other in self._lives.values():
            both_alive = min(life.alive_until, other.alive_until)
            if other is not life and max(life.started_by, other.started_by) + MARGIN < both_alive:
                self.until = max(self.until, both_alive + FORGOTTEN)
