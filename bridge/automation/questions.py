"""`history ask=...`: one answer to one question about the past."""

import math
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import merge
from itertools import pairwise
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from bridge.commands import Note, Refusal, Step, Trait, fold, parse_typed
from bridge.commands.readings import format_reading
from bridge.devices import Device
from bridge.engine import Action
from bridge.store import log, readings
from bridge.store.readings import Summary

if TYPE_CHECKING:
    from bridge.automation.history import History

LOOKS_BACK = 60 * 86400
"""Seconds, for "when did it last...?"."""
MOST_SENSORS = 6

_FIELDS = {
    "lowest": ("low", "asked_lowest"),
    "highest": ("high", "asked_highest"),
    "mean": ("mean", "asked_mean"),
}


class _Run(NamedTuple):
    start: float
    end: float
    person: str = ""
    step: Step | None = None
    """None if it began with no command."""


async def answer(
    history: "History", action: Action, since: float, ended: float
) -> tuple[Note, ...]:
    """Raises `Refusal` if the question does not suit the device."""
    args, device, now = action.step.args, action.device, history.clock.now()
    ask = str(args["ask"])
    if ask == "last" and "since" not in args:
        since = LOOKS_BACK
    past = _Past(history, now - since, now - ended, now)
    if ask in _FIELDS:
        wanted = [
            (sensor, name)
            for sensor in ([device] if device else history.engine.config.devices.values())
            for name in (() if sensor.has(Trait.BINARY) else sensor.measures)
            if fold(name) == fold(str(args.get("measure", name)))
        ]
        if len(wanted) > MOST_SENSORS:
            sensors = tuple(sensor.name for sensor, _ in wanted[:25])
            raise Refusal(Note("too_many_charts", limit=MOST_SENSORS, sensors=sensors))
        if wanted:
            return await history.database.read(
                lambda db: tuple(past.extreme(db, ask, *each) for each in wanted)
            )
    elif device and device.has(Trait.BINARY):
        return await history.database.read(lambda db: past.of_input(db, ask, device))
    elif device and device.has(Trait.OUTPUT):
        notes = await history.database.read(lambda db: past.of_output(db, ask, device))
        if sensor := history.engine.config.devices.get(device.state_from or ""):
            # A door also opens without a command.
            notes += await history.database.read(lambda db: past.of_input(db, ask, sensor))
        return notes
    raise Refusal(Note("asked_unfit", ask=ask))


@dataclass(frozen=True)
class _Past:
    history: "History"
    start: float
    end: float
    now: float

    def _facts(self, device: Device) -> dict[str, object]:
        return {"device": device.name, "start": self.start, "end": self.end}

    def _ago(self, time: float) -> int:
        seconds = max(round(self.now - time), 1)
        unit = 3600 if seconds > 86400 else 60 if seconds > 600 else 1
        return round(seconds / unit) * unit

    def extreme(self, db: sqlite3.Connection, ask: str, sensor: Device, name: str) -> Note:
        measure = self.history.recorder.measure(sensor.name, name)
        span = readings.span(db, measure, self.start, self.now, self.end)
        if span is None:
            return Note("asked_unrecorded", **self._facts(sensor))
        field, code = _FIELDS[ask]
        value = getattr(span.whole, field)
        parts = enumerate(span.summaries if ask != "mean" else ())
        place = next((at for at, part in parts if getattr(part, field) == value), 0)
        return Note(
            code,
            title=Note("chart_title", device=sensor.name, measure=name),
            value=format_reading(value, 1) + measure.unit,
            time=span.start + place * span.step,
            start=max(span.start, self.start),
            end=self.end,
        )

    def _slots(
        self, db: sqlite3.Connection, sensor: Device
    ) -> Iterator[tuple[float, int, Summary]]:
        """As finely as they are still kept, oldest first."""
        measure = self.history.recorder.measure(sensor.name, next(iter(sensor.measures)))
        whole = readings.span(db, measure, self.start, self.now, self.end)
        time = max(whole.start, self.start) if whole else math.inf
        while time <= self.end:
            kept = (width for width, age in readings.KEPT.items() if self.now - time < age + 1)
            width = next(kept, readings.DAY)
            following = (time // width + readings.MAX_POINTS // 2) * width
            if span := readings.span(db, measure, time, self.now, min(following - 1, self.end)):
                for place, part in enumerate(span.summaries):
                    if part.high >= part.low:
                        yield span.start + place * span.step, span.step, part
            time = following

    def of_input(self, db: sqlite3.Connection, ask: str, sensor: Device) -> tuple[Note, ...]:
        slots, facts = list(self._slots(db, sensor)), self._facts(sensor)
        if not slots:
            return (Note("asked_unrecorded", **facts),)
        facts["start"] = max(slots[0][0], self.start)
        rises, was_on = [], False
        for (time, step, part), (following, _, after) in pairwise([*slots, slots[-1]]):
            rises += [time] if part.high > 0 and not was_on else []
            # A slot that saw both may have ended either way.
            was_on = part.high > 0 and (part.low > 0 or after.low > 0 or following <= time + step)
        if not rises:
            return (Note("asked_never", **facts),)
        if ask == "last":
            return (
                Note("asked_last_on", device=sensor.name, time=rises[-1], ago=self._ago(rises[-1])),
            )
        if ask == "count":
            return (Note("asked_seen", count=len(rises), time=rises[-1], **facts),)
        return (
            Note(
                "asked_time_on", total=max(round(sum(part.area for *_, part in slots)), 1), **facts
            ),
        )

    def _runs(self, db: sqlite3.Connection, device: Device) -> list[_Run]:
        """From commands, and what it did unbidden. A run may reach in from before the period."""
        catalog, runs = self.history.engine.catalog, list[_Run]()
        since, simulated = self.start - LOOKS_BACK, self.history.simulated
        asked = log.latest(db, since, device.name, log.KEPT[log.Sort.ACTION], simulated=simulated)
        done = [e for e in asked if e.status == "done" and e.command and not device.thermostat]
        unbidden = log.switchings(db, since, device.name, simulated=simulated)
        entries: Iterator[log.Entry | log.Switching] = merge(unbidden, done, key=attrgetter("time"))
        for entry in entries:
            running = bool(runs) and runs[-1].end > entry.time
            if isinstance(entry, log.Switching):
                if running and not entry.on:
                    runs[-1] = runs[-1]._replace(end=entry.time)
                elif entry.on and not running:
                    runs.append(_Run(entry.time, math.inf))
                continue
            try:
                step = parse_typed(catalog, entry.command)
                command = catalog[step.command]
                move = device.move_for(command, step.args) if command.effect == "moves" else None
            except Refusal:  # the device is no longer what it was
                continue
            length = step.args.get("for") or step.args.get("by")
            seconds = length if isinstance(length, int | float) else math.inf
            if move is None:
                if running and step.command == "extend":
                    runs[-1] = runs[-1]._replace(end=runs[-1].end + seconds)
                elif running and step.command == "stop" and device.on_stop != "keep":
                    runs[-1] = runs[-1]._replace(end=entry.time)
                continue
            if running:
                ends, runs[-1] = runs[-1].end, runs[-1]._replace(end=entry.time)
            if "for" not in step.args:
                seconds = math.inf
            if not device.is_switch_off(move) and not (running and move.op == "toggle"):
                end = entry.time + min(seconds, device.max_on or math.inf)
                if running and device.has(Trait.ON_OFF):  # the same run goes on
                    timed = "for" in step.args or move.op == "on"
                    runs[-1] = runs[-1]._replace(end=end if timed else ends)
                else:
                    runs.append(_Run(entry.time, end, entry.person or entry.router, step))
        return [
            run for run in runs if run.start <= self.end and run.end >= max(self.start, run.start)
        ]

    def of_output(self, db: sqlite3.Connection, ask: str, device: Device) -> tuple[Note, ...]:
        runs, facts = self._runs(db, device), self._facts(device)
        if ask == "total" and not device.has(Trait.ON_OFF):
            raise Refusal(Note("asked_unfit", ask=ask))
        if ask == "total" and runs:
            total = sum(min(run.end, self.end) - max(run.start, self.start) for run in runs)
            return (Note("asked_time_run", total=max(round(total), 1), **facts),)
        runs = [run for run in runs if run.start >= self.start]
        if not runs:
            return (Note("asked_not_started", **facts),)
        time, end, person, step = runs[-1]
        if ask == "count":
            return (Note("asked_started", count=len(runs), time=time, **facts),)
        last = Note(
            "asked_last_run" if step else "asked_last_on",
            device=device.name,
            time=time,
            ago=self._ago(time),
            person=person,
            step=step,
        )
        return (
            (last, Note("asked_ended", time=end))
            if end <= self.now and device.has(Trait.ON_OFF)
            else (last,)
        )
