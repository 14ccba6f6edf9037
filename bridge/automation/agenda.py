"""All that is waiting, running, owed or watching, for a front end to list."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from bridge.automation.jobs import Jobs
from bridge.automation.reports import describe_owed, scene_of, what, when
from bridge.automation.rules import Rules
from bridge.automation.runs import Runs
from bridge.automation.services import Services
from bridge.automation.watch import Watch
from bridge.commands import Note


@dataclass(frozen=True)
class AgendaItem:
    kind: Literal["job", "scene", "owed", "rule"]
    """A `scene` is one that is running."""
    id: int | None
    """What `cancel`, or `rule remove`, takes. None if it cannot be ended from the chat."""
    description: Note
    due: float | None = None
    repeats: bool = False
    paused: bool = False


def agenda(services: Services, jobs: Jobs, runs: Runs, rules: Rules) -> Iterator[AgendaItem]:
    now = services.clock.now()
    for owed in services.ledger.owed.values():
        yield AgendaItem("owed", None, describe_owed(owed, now))
    for run in runs.listed:
        steps = run.steps + run.later
        doing = _titled(run.name or scene_of(steps), what(steps, plain=True))
        yield AgendaItem(
            "scene",
            run.id,
            Note("agenda_line", what=doing, when=Note("run_next", due=run.due)),
            run.due,
        )
    for job in jobs.waiting:
        doing = _titled(job.name or scene_of(job.steps), what(job.steps, plain=True))
        description = Note("agenda_line", what=doing, when=when(job))
        paused = job.held or job.paused_until > job.due
        yield AgendaItem(
            "job", None if job.name else job.id, description, job.due, job.repeats, paused
        )
    for watch in rules.watches.values():
        id_ = watch.chat.id if watch.chat else None
        yield AgendaItem(
            "rule", id_, describe_rule(watch, plain=True), None, True, rules.is_held(watch)
        )


def _titled(title: str | None, doing: Note) -> Note:
    return Note("agenda_titled", name=title, what=doing) if title else doing


def describe_rule(watch: Watch, *, plain: bool = False) -> Note:
    does = what(watch.steps, plain=plain) if watch.steps else Note("rule_only_tells")
    return Note("rule_line", name=watch.name, when=watch.condition.text, what=does)
