"""What jobs, scenes and rules keep over a restart. The `Ledger` stores these.

A field that is added later needs a default, since older rows lack it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bridge.commands import Person, Step


@dataclass(frozen=True)
class Job:
    id: int
    due: float
    """The Unix time of its next run."""
    at: str | None
    """`HH:MM` or a time by the sun, or None for a job that was given as a delay."""
    every: str | None
    """The days on which it repeats."""
    steps: tuple[Step, ...]
    """As they left the gate, less their schedule."""
    person: Person
    fired: tuple[str, ...] = ()
    """The local dates of a repeating job's last runs, which a clock set back must not repeat."""
    interval: float | None = None
    """Seconds, for a job that repeats by an interval and not by days."""
    date: str | None = None
    """Its first day, from which an interval of whole days is counted."""
    name: str | None = None
    """Its name under `schedules`, if it comes from devices.yaml."""
    confirmed: tuple[str, ...] | None = None
    """The devices and commands that a person said yes to. 0.1.0 did not store them."""
    held: bool = False
    """By a stop, until `resume`."""
    paused_until: float = 0
    """By `pause`. Infinite if that is until `resume`."""
    made_by: str | None = None
    """The rule that made it."""
    spent_until: float = 0
    """What falls due before this has passed already, while the disk was full."""

    @property
    def repeats(self) -> bool:
        return bool(self.every or self.interval)


@dataclass(frozen=True)
class Run:
    """One occurrence of a job, rule or scene, from before its first step until it is recorded."""

    key: str
    steps: tuple[Step, ...]
    """Those that are under way or come next, up to a `wait`."""
    later: tuple[Step, ...]
    """That `wait` and all that follows it."""
    person: Person
    due: float
    job: int | None = None
    """The job that it is an occurrence of."""
    id: int | None = None
    """The number under which `jobs` lists it, once it has come to a `wait`."""
    name: str | None = None
    """Of its rule, schedule or scene."""
    by_rule: bool = False
    made_by: str | None = None
    """The rule that made its job."""
    confirmed: tuple[str, ...] = ()
    started: Mapping[str, float | None] = field(default_factory=dict)
    """The devices that it is running, each with the time at which its own timer ends."""


@dataclass(frozen=True)
class OwedOff:
    """A switch-off that is tried from `due` on, until it is done."""

    device: str
    step: Step
    due: float
    """Usually 0. Later for one that could not be stored as a job."""
    place: str | None = None


@dataclass(frozen=True)
class ChatRule:
    id: int
    when: str
    steps: tuple[Step, ...]
    person: Person
    hold: float = 0
    cooldown: float = 0


@dataclass(frozen=True)
class RuleMemory:
    name: str
    condition: str
    armed: bool
    fired: float | None
    held: bool = False
    """By a stop or for feeding a loop, until `resume`."""
    keeping: Mapping[str, float | None] = field(default_factory=dict)
    """The devices that are on because of it, each with the time at which that is meant to end."""
