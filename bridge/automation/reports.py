"""What jobs and rules tell the chat."""

import math
from collections.abc import Iterator, Sequence

from bridge.commands import Note, Notice, Result, Step
from bridge.commands.timing import time_in_words
from bridge.engine.occurrences import counts_days
from bridge.store import Job, OwedOff, Run

MAX_STEPS = 10

STATUS = {
    "done": Note("ended_done"),
    "refused": Note("ended_refused"),
    "unknown": Note("ended_unknown"),
    "scheduled": Note("ended_scheduled"),
    "skipped": Note("ended_skipped"),
}

_DAYS = {
    "day": Note("every_day"),
    "weekday": Note("every_weekday"),
    "weekend": Note("every_weekend"),
    "mon": Note("on_mon"),
    "tue": Note("on_tue"),
    "wed": Note("on_wed"),
    "thu": Note("on_thu"),
    "fri": Note("on_fri"),
    "sat": Note("on_sat"),
    "sun": Note("on_sun"),
}


class Report(Notice):
    """A notice about a job or a rule. The history has it already, as a result."""


def went_well(result: Result) -> bool:
    return result.outcome == "run" and all(s.status in ("done", "scheduled") for s in result.steps)


def result_notes(result: Result) -> Iterator[Note]:
    """A line for each step. Of a large group, the steps that went wrong come first."""
    steps = [step for step in result.steps if step.notes or step.status != "skipped"]
    if len(steps) > MAX_STEPS:
        steps.sort(key=lambda step: step.status == "done")
    for step in steps[:MAX_STEPS]:
        status = STATUS[step.status or "skipped"]
        first, *rest = step.notes or ("",)
        yield Note("step_report", step=step.step, status=status, said=first)
        yield from rest
    if len(steps) > MAX_STEPS:
        yield Note("and_more_steps", count=len(steps) - MAX_STEPS)
    yield from result.notes


def scene_of(steps: Sequence[Step]) -> str | None:
    scenes = {step.scene for step in steps}
    return scenes.pop() if len(scenes) == 1 else None


def _name(id_: int | None, title: str | None) -> Note:
    return Note("named_job", id=id_, name=title) if title else Note("numbered_job", id=id_)


def job_name(job: Job) -> Note:
    return _name(job.id, job.name or scene_of(job.steps))


def run_name(run: Run) -> Note:
    if run.by_rule and run.id is None:
        return Note("named_rule", name=run.name)
    title = run.name or scene_of(run.steps + run.later)
    if (run.id or run.job) is None:
        return Note("named_scene", name=title) if title else Note("unnumbered_run")
    return _name(run.id or run.job, title)


def what(steps: Sequence[Step]) -> Note:
    note = Note("plain_steps", steps=tuple(steps[:MAX_STEPS]))
    if len(steps) > MAX_STEPS:
        note = Note("job_many_steps", steps=note, count=len(steps) - MAX_STEPS)
    if steps and steps[0].guard:
        note = Note("job_only_if", steps=note, condition=steps[0].guard)
    return note


def when(job: Job) -> Note:
    if job.repeats:
        return Note("job_repeats", rhythm=rhythm(job), due=job.due)
    return Note("job_once", due=job.due)


def rhythm(job: Job) -> Note:
    """Of a job that repeats."""
    every = Note("every_so_often", interval=job.interval)
    if not (job.at and counts_days(job)):
        return every
    if job.every:
        days = tuple(_DAYS[day] for day in job.every.split(","))
        every = days[0] if days[0].code.startswith("every") else Note("every_week", days=days)
    return Note("days_at", every=every, at=time_in_words(job.at))


def pause_of(job: Job, now: float) -> Note | None:
    if job.held or job.paused_until == math.inf:
        return Note("paused_until_resume")
    return Note("paused_until", end=job.paused_until) if job.paused_until > now else None


def describe_job(job: Job) -> Note:
    line = {"name": job_name(job), "when": when(job), "what": what(job.steps)}
    return (
        Note("schedule_line", **line)
        if job.name
        else Note("job_line", **line, person=job.person.name)
    )


def describe_run(run: Run) -> Note:
    name, steps = run_name(run), what(run.steps + run.later)
    return Note(
        "job_line",
        name=name,
        when=Note("run_next", due=run.due),
        what=steps,
        person=run.person.name,
    )


def describe_owed(owed: OwedOff, now: float) -> Note:
    if owed.due > now:
        return Note("owed_later", device=owed.device, step=owed.step, due=owed.due)
    return Note("owed_line", device=owed.device, step=owed.step)
