"""The `history` command: a sensor's chart, or the log."""

import math
from dataclasses import dataclass

from bridge.automation.clock import Clock
from bridge.automation.questions import answer
from bridge.automation.recorder import Recorder
from bridge.automation.reports import STATUS
from bridge.automation.senses import stands_for
from bridge.automation.watch import chat_name
from bridge.commands import Note, Person, Refusal, Series, StepResult, Trait, fold, parse_typed
from bridge.commands.readings import format_reading
from bridge.config import Device
from bridge.engine import Action, Engine
from bridge.store import Database, log, readings
from bridge.store.log import Entry
from bridge.store.readings import Span

SHOWN = 20
MAX_CHARTS = 6
_CHAT_RULE = "rule " + chat_name("")
_UNATTENDED = {"job": Note("history_by_job"), "rule": Note("history_by_rule")}


@dataclass(frozen=True)
class History:
    engine: Engine
    database: Database
    recorder: Recorder
    clock: Clock
    simulated: bool

    async def serve(self, action: Action, person: Person) -> StepResult:
        await self.recorder.flush()
        behind = (Note("history_behind"),) if self.recorder.failing else ()
        since = action.step.args.get("since", action.command.params["since"].default)
        assert isinstance(since, int | float)
        ended = action.step.args.get("ended", 0)
        assert isinstance(ended, int | float)
        if ended >= since:
            raise Refusal(Note("period_is_empty"))
        if "ask" in action.step.args:
            return StepResult(
                action.step, "done", behind + await answer(self, action, since, ended)
            )
        device, measure = action.device, action.step.args.get("measure")
        if measure is None and (device is None or not device.has(Trait.READS)):
            return StepResult(action.step, "done", behind + await self._log(device, since, ended))
        wanted = [
            (sensor, name)
            for sensor in ([device] if device else self.engine.config.devices.values())
            for name in sensor.measures
            if measure is None or fold(name) == fold(str(measure))
        ]
        if not wanted:
            raise Refusal(Note("nothing_measures", name=str(measure)))
        if len(wanted) > MAX_CHARTS:
            sensors = tuple(sensor.name for sensor, _ in wanted[:25])
            raise Refusal(Note("too_many_charts", limit=MAX_CHARTS, sensors=sensors))
        charts = [await self._chart(sensor, name, since, ended) for sensor, name in wanted]
        notes, series = tuple(note for note, _ in charts), tuple(s for _, s in charts if s)
        return StepResult(action.step, "done", behind + notes, series=series)

    async def _log(self, device: Device | None, since: float, ended: float) -> tuple[Note, ...]:
        start, name = self.clock.now() - since, device.name if device else None
        end = self.clock.now() - ended if ended else math.inf
        entries = await self.database.read(
            lambda db: log.latest(db, start, name, SHOWN + 1, simulated=self.simulated, end=end)
        )
        if not entries:
            return (Note("history_empty", since=since),)
        more = (Note("history_more", count=SHOWN),) if len(entries) > SHOWN else ()
        return (*more, *map(self._line, entries[-SHOWN:]))

    def _line(self, entry: Entry) -> Note:
        said = {"en": entry.answer_en or entry.answer, "ja": entry.answer_ja or entry.answer}
        if not entry.command:
            return Note("history_news", time=entry.time, said=said)
        try:
            asked: Note | str = Note(
                "plain_steps", steps=(parse_typed(self.engine.catalog, entry.command),)
            )
        except Refusal:
            asked = entry.command
        return Note(
            "history_line",
            time=entry.time,
            person=entry.person,
            router=entry.message
            if entry.router == "rule" and entry.message.startswith(_CHAT_RULE)
            else entry.router,
            by=_UNATTENDED.get(entry.router, ""),
            command=entry.command,
            asked=asked,
            status=STATUS[entry.status],
            said=said,
        )

    async def _chart(
        self, sensor: Device, name: str, since: float, ended: float
    ) -> tuple[Note, Series | None]:
        measure, now = self.recorder.measure(sensor.name, name), self.clock.now()
        span = await self.database.read(
            lambda db: readings.span(db, measure, now - since, now, now - ended)
        )
        title = Note("chart_title", device=sensor.name, measure=name)
        if span is None:
            return Note("no_readings", title=title, since=since), None
        series = _series(sensor, name, span, None if ended else self.recorder.latest(measure))
        if sensor.has(Trait.BINARY):
            return Note("input_summary", device=sensor.name, start=span.start), series
        whole = span.whole
        low, mean, high = (
            format_reading(v, 1) + measure.unit for v in (whole.low, whole.mean, whole.high)
        )
        summary = Note(
            "chart_summary", title=title, start=span.start, low=low, mean=mean, high=high
        )
        return summary, series


def _series(sensor: Device, name: str, span: Span, latest: float | None) -> Series:
    """A reading stands until the next but one was due. After that there is a gap.

    The line ends on the `latest` reading, and not on the mean of its last step.
    """
    summaries = span.summaries
    if not summaries[-1].readings:  # it has only just begun
        summaries = summaries[:-1]
    digital = sensor.has(Trait.BINARY)
    points: list[tuple[float, float | None]] = []
    spread: list[tuple[float, float] | None] = []
    value, stands_until = None, 0.0
    for index, summary in enumerate(summaries):
        time = span.start + index * span.step
        if summary.readings:
            # An input counts as on if it was at any moment, or a short press would not show.
            value = summary.high if digital else summary.mean
            stands_until = time + stands_for(sensor)
        elif time > stands_until:
            value = None
        points.append((time, value))
        spread.append((summary.low, summary.high) if summary.readings and not digital else None)
    if latest is not None and not digital:
        points[-1] = points[-1][0], latest
    return Series(sensor.name, name, sensor.measures[name], tuple(points), tuple(spread))
