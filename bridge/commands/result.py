"""What really happened. Replies are worded from this alone."""

from dataclasses import dataclass
from typing import Literal

from bridge.commands.devices import DeviceState
from bridge.commands.notes import Note
from bridge.commands.plan import Step

Status = Literal["done", "refused", "unknown", "scheduled", "skipped"]
Outcome = Literal["run", "confirm", "ask", "refused", "none"]


@dataclass(frozen=True)
class Series:
    """One measure over time, for a chart. A value of None is a gap."""

    device: str
    measure: str
    unit: str
    points: tuple[tuple[float, float | None], ...]
    """Evenly spaced (Unix time, value) pairs."""
    spread: tuple[tuple[float, float] | None, ...] = ()
    """Each point's lowest and highest reading: a year of means would hide a frost."""


@dataclass(frozen=True)
class StepResult:
    step: Step
    status: Status | None = None
    """None for a step that was only understood: it awaits an answer, or this is `resolve`."""
    notes: tuple[Note, ...] = ()
    state: DeviceState | None = None
    """What the board reported with its answer."""
    series: tuple[Series, ...] = ()


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    router: str | None = None
    steps: tuple[StepResult, ...] = ()
    notes: tuple[Note, ...] = ()
    """About the whole message: why it was refused, or what is being asked."""

    @property
    def small_talk(self) -> bool:
        """No command, and no router had more to say than that: a shared chat stays silent."""
        return self.outcome == "none" and self.notes == (Note("not_understood"),)
