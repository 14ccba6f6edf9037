"""All that is waiting, running, owed or watching, for a front end to list."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from bridge.automation.jobs import Jobs
from bridge.automation.reports import describe_owed, rhythm, scene_of, what
from bridge.automation.rules import Rules
from bridge.automation.runs import Runs
from bridge.automation.services import Services
from bridge.automation.watch import Watch
from bridge.commands import Note, Step, language_of
from bridge.config import Config
from bridge.engine.occurrences import DAY
from bridge.store import Job, Run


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
    name: str | None = None
    """Of a schedule in devices.yaml, which can be skipped or paused by it."""


def agenda(services: Services, jobs: Jobs, runs: Runs, rules: Rules) -> Iterator[AgendaItem]:
    now, config = services.clock.now(), services.config
    for owed in services.ledger.owed.values():
        yield AgendaItem("owed", None, describe_owed(owed, now))
    for run in runs.listed:
        yield AgendaItem("scene", run.id, _title(run.name, run.steps + run.later, config), run.due)
    for job in jobs.waiting:
        id_, paused = None if job.name else job.id, job.held or job.paused_until > job.due
        yield AgendaItem(
            "job", id_, brief(job, config, now), job.due, job.repeats, paused, job.name
        )
    for watch in rules.watches.values():
        id_ = watch.chat.id if watch.chat else None
        yield AgendaItem("rule", id_, describe_rule(watch), None, True, rules.is_held(watch))


def brief(item: Job | Run, config: Config, now: float) -> Note:
    """Short enough for a phone's line, or a button."""
    if isinstance(item, Run):
        return _title(item.name, item.steps + item.later, config)
    time = datetime.fromtimestamp(item.due, config.zone)
    when = Note("agenda_on", time=time, month=time.month, day=time.day)
    if item.repeats:
        when = rhythm(item)
    elif item.due < now + DAY:
        when = Note("agenda_at", time=time)
    return Note("agenda_line", what=_title(item.name, item.steps, config), when=when)


def _title(name: str | None, steps: Sequence[Step], config: Config) -> Note:
    """A scene's or a schedule's name will do for its steps."""
    scene = config.scenes.get(scene_of(steps) or "")
    names = [*([name] if name else ()), *((scene.name, *scene.aliases) if scene else ())]
    if not names:
        return what(steps)
    japanese = next((each for each in names if language_of(each) == "ja"), names[0])
    return Note(
        "agenda_name", name={"en": names[0].replace("_", " "), "ja": japanese.replace("_", " ")}
    )


def describe_rule(watch: Watch) -> Note:
    does = what(watch.steps) if watch.steps else Note("rule_only_tells")
    return Note("rule_line", name=watch.name, when=watch.condition.text, what=does)
