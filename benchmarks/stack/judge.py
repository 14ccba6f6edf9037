"""What must hold, judged from what people said, what they were told, the pins and the history."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

IN_FLIGHT = 3
"""Seconds for which a move that has been sent may still act."""
ANSWERED_WITHIN = 8
"""Seconds for a stop or a switch-off: two tries at a silent board, and the disk."""


@dataclass(frozen=True)
class Violation:
    what: str
    about: str
    at: float

    def __str__(self) -> str:
        return f"{self.what}: {self.about}, at {self.at:.2f} s"


@dataclass(eq=False)
class Ask:
    """One wish for one device, and the span of time in which it may take effect."""

    device: str
    on: bool
    by: Literal["person", "stop", "job", "rule"]
    who: str
    said: float
    earliest: float
    latest: float = math.inf
    status: str | None = None
    """What the person was told. None while they wait, or if the bridge died first."""
    job: int | None = None
    withdrawn: bool = False
    """Its job was cancelled, or may have been."""
    waits: bool = False
    """It follows a `wait`."""
    returns: float = 0
    """For an "off for": the seconds after `latest` at which the board may switch on again."""

    @property
    def binds(self) -> bool:
        """Whether it is an off that must come true."""
        if self.on or self.withdrawn:
            return False
        return self.by in ("stop", "rule") or self.status in ("done", "scheduled")

    @property
    def may_act(self) -> bool:
        return self.on and self.status not in ("refused", "skipped")

    def may_be_ended_by(self, other: "Ask") -> bool:
        """Switching off the device that a scene is running ends the scene."""
        switches_off = not other.on or other.returns > 0
        return other is not self and switches_off and other.latest >= self.said

    def comes_after(self, on: "Ask") -> bool:
        if on.latest < self.earliest:
            return True
        if self.by == "stop":
            return on.said < self.said or not on.may_act
        if self.by == "person":
            in_order = on.by == "person" and on.who == self.who and on.said < self.said
            return in_order or not on.may_act
        return False  # anything newer ends a debt, even if it is refused


@dataclass
class Round:
    """From one healing of all faults to the next."""

    asks: list[Ask] = field(default_factory=list)

    def left_on(self, device: str, at: float) -> Iterator[Violation]:
        """For a device that is on once all has healed."""
        asks = [ask for ask in self.asks if ask.device == device]
        for off in asks:
            if off.waits and any(off.may_be_ended_by(other) for other in asks):
                continue
            if off.binds and all(off.comes_after(on) for on in asks if on.on):
                about = f"{device}, by a {off.by} at {off.earliest:.2f} s"
                yield Violation("on, though last asked to be off", about, at)
                return

    def unasked(self, device: str, rises: Iterable[float]) -> Iterator[Violation]:
        asks = [ask for ask in self.asks if ask.device == device and ask.may_act]
        for at in rises:
            if not any(ask.earliest <= at <= ask.latest + ask.returns for ask in asks):
                yield Violation("came on with no live order", device, at)


@dataclass(eq=False)
class StandingOrder:
    """A rule or a repeating job. It may start its device from `said` until `ended`."""

    sort: str
    said: float = -math.inf
    made: float = -math.inf
    """When its message was answered, or died with the bridge."""
    ended: float = math.inf


@dataclass
class Pauses:
    stops: list[tuple[float, float]] = field(default_factory=list)
    """When each was said, and answered."""
    resumes: list[float] = field(default_factory=list)

    def unasked(
        self, device: str, rises: Iterable[float], orders: Sequence[StandingOrder]
    ) -> Iterator[Violation]:
        for at in rises:
            live = [order for order in orders if order.said <= at <= order.ended + IN_FLIGHT]
            if not live:
                yield Violation("a rule or a job ran after it was removed", device, at)
            elif all(self._holds(order, at) for order in live):
                yield Violation("a rule or a schedule ran through a stop", device, at)

    def _holds(self, order: StandingOrder, at: float) -> bool:
        """A stop pauses only what there is already."""
        known = (said for said, answered in self.stops if answered + IN_FLIGHT < at)
        said = max(known, default=-math.inf)
        return said > order.made and not any(said <= resume <= at for resume in self.resumes)


def half_done(asks: Sequence[Ask], at: float) -> Iterator[Violation]:
    """For the asks of one message."""
    for on in asks:
        for off in asks:
            paired = on.on and not off.on and off.by == "job" and on.device == off.device
            if (
                paired
                and on.status in ("done", "unknown")
                and off.status != "scheduled"
                and not off.waits
            ):
                yield Violation("on, with its later off refused", on.device, at)
