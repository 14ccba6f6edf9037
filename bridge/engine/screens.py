"""Keeps readings on the displays that have `shows`, unless someone has put their own text there."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from bridge.commands import Move, Note, Person, Refusal, Sentence, StepResult, Trait
from bridge.commands.readings import format_reading
from bridge.config import Device
from bridge.config.screens import shown_readings
from bridge.devices.reports import Answer, Event, PresenceChanged
from bridge.engine.gate import Action

if TYPE_CHECKING:
    from bridge.engine.engine import Engine

log = logging.getLogger(__name__)

REDRAW_EVERY = 5.0
BY_MEASURE = Sentence("screen_measure", en="{measure:word} {value}")
BY_SENSOR = Sentence("screen_sensor", en="{device:device} {value}")


class Screens:
    def __init__(
        self,
        engine: "Engine",
        move: Callable[[str, Move], Awaitable[Answer]],
        word: Callable[[Note], str],
    ) -> None:
        self._engine, self._move, self._word = engine, move, word
        self._drawn: dict[str, str] = {}
        self._commanded: set[str] = set()
        """The displays to which a command is on its way."""
        self._taken: set[str] = set()
        """Those whose text is somebody's own."""
        self._wake = asyncio.Event()
        engine.hub.moving.connect(self._on_moving)
        engine.hub.moved.connect(self._on_moved)
        engine.hub.events.connect(self._on_event)
        self._task = asyncio.create_task(self._keep())

    def close(self) -> None:
        self._task.cancel()

    def _on_event(self, event: Event) -> None:
        if isinstance(event, PresenceChanged):
            self._wake.set()

    def _on_moving(self, action: Action, person: Person) -> None:
        if action.device and action.device.options.get("shows"):
            self._commanded.add(action.device.name)

    def _on_moved(self, action: Action, person: Person, result: StepResult) -> None:
        if action.device and action.device.name in self._commanded:
            self._commanded.remove(action.device.name)
            if result.status != "refused":
                self._taken.add(action.device.name)
                self._wake.set()

    async def _keep(self) -> None:
        while True:
            self._wake.clear()
            displays = [d for d in self._engine.config.devices.values() if d.options.get("shows")]
            for display in displays:
                try:
                    await self._redraw(display)
                except Exception:
                    log.exception("%s could not be redrawn", display.name)
            with suppress(TimeoutError):
                async with asyncio.timeout(REDRAW_EVERY):
                    await self._wake.wait()

    async def _redraw(self, display: Device) -> None:
        name, state = display.name, self._engine.state(display.name)
        if state is None or name in self._commanded:
            return
        if not state.values.get("text"):  # It was cleared, or its board has restarted.
            self._taken.discard(name)
            self._drawn.pop(name, None)
        if name in self._taken:
            return
        for labelled in (True, False):
            text = self._text(display, labelled=labelled)
            if text == self._drawn.get(name):
                return
            with suppress(Refusal):  # It does not fit.
                move = display.declared_driver.encode(display, Move("show", text=text))
                if (await self._move(name, move)).status == "done":
                    self._drawn[name] = text
                return

    def _text(self, display: Device, *, labelled: bool) -> str:
        """It ends with the time, so that a screen which is no longer kept can be told."""
        config, lines = self._engine.config, []
        readings = shown_readings(config, display)
        measures = [measure for _, measure in readings]
        for sensor, measure in readings:
            state = self._engine.state(sensor.name)
            number = state.readings.get(measure) if state else None
            if number is None:
                value = "--"
            elif sensor.has(Trait.BINARY):
                value = "on" if number else "off"
            else:
                value = format_reading(number) + sensor.measures[measure]
            alone = len(sensor.measures) > 1 and measures.count(measure) == 1
            line = (BY_MEASURE if alone else BY_SENSOR)(
                device=sensor.name, measure=measure, value=value
            )
            lines.append(self._word(line) if labelled else value)
        return "\n".join([*lines, f"{config.now():%H:%M}"])
