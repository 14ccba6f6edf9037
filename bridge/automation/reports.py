"""What jobs and rules tell the chat."""

from collections.abc import Iterator

from bridge.commands import Note, Notice, Result
from bridge.store import Job

MAX_STEPS = 10

STATUS = {
    "done": Note("ended_done"),
    "refused": Note("ended_refused"),
    "unknown": Note("ended_unknown"),
    "scheduled": Note("ended_scheduled"),
    "skipped": Note("ended_skipped"),
}


class Report(Notice):
    """A notice about a job or a rule. The history has it already, as a result."""


def went_well(result: Result) -> bool:
    return result.outcome == "run" and all(s.status in ("done", "scheduled") for s in result.steps)


def result_notes(result: Result) -> Iterator[Note]:
    """A line for each step. Of a large group, the steps that went wrong come first."""
    steps = list(result.steps)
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


def describe_job(job: Job) -> Note:
    steps = job.steps[:MAX_STEPS]
    what = Note("job_steps", steps=steps)
    if len(job.steps) > MAX_STEPS:
        what = Note("job_many_steps", steps=steps, count=len(job.steps) - MAX_STEPS)
    return Note("job_line", id=job.id, when=when(job), what=what, person=job.person.name)


def when(job: Job) -> Note:
    if job.every is None:
        return Note("job_once", due=job.due)
    return Note("job_repeats", every=_EVERY[job.every], at=job.at, due=job.due)


_EVERY = {
    "day": Note("every_day"),
    "weekday": Note("every_weekday"),
    "weekend": Note("every_weekend"),
    "mon": Note("every_mon"),
    "tue": Note("every_tue"),
    "wed": Note("every_wed"),
    "thu": Note("every_thu"),
    "fri": Note("every_fri"),
    "sat": Note("every_sat"),
    "sun": Note("every_sun"),
}
