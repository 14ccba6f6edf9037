"""Boards, devices and jobs as JSON."""

import time
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Any, get_args

from bridge.commands import DeviceState, Language, Note
from bridge.config import Device
from bridge.devices.pins import CHIPS
from bridge.web.backend import Backend

RECENT = 60
"""How many readings of each measure are kept for the page's small charts."""
LANGUAGES: tuple[Language, ...] = get_args(Language)

Json = dict[str, Any]


class Views:
    def __init__(self, backend: Backend) -> None:
        self._conversation = backend.conversation
        self._config = backend.conversation.config
        self._schedule = backend.schedule
        self._simulation = backend.simulation
        self._recent: dict[tuple[str, str], deque[tuple[float, float | None]]] = defaultdict(
            lambda: deque(maxlen=RECENT)
        )
        for name in self._config.devices:
            if state := self._conversation.state(name):
                self.record(name, state)

    def record(self, device: str, state: DeviceState) -> None:
        for measure in self._config.targets[device].measures:
            recent, when = self._recent[device, measure], round(time.time() - state.age, 1)
            if len(recent) > 1 and when - recent[-2][0] < 1:  # as when a slider is dragged
                recent.pop()
            recent.append((when, state.readings.get(measure)))

    def record_gap(self, board: str) -> None:
        for device in self._config.targets_by_board[board]:
            self.record(device.name, DeviceState())

    def devices(self) -> Json:
        shape: Json = {
            "devices": [self._device(device) for device in self._config.devices.values()],
            "free_pins": [self._device(d) for d in self._config.targets.values() if d.free],
            "boards": [self.board(name) for name in self._config.boards],
            "simulated": self._simulation is not None,
        }
        return shape | ({"pins": self._simulation.pins()} if self._simulation else {})

    def snapshot(self) -> Json:
        """All that the page needs to draw itself."""
        shape = self.devices() | self.jobs() | {"timezone": str(self._config.zone)}
        for device in (*shape["devices"], *shape["free_pins"]):
            name = device["name"]
            device["label"] = {x: self._conversation.wording.device(name, x) for x in LANGUAGES}
            for measure, about in device.get("measures", {}).items():
                about["recent"] = list(self._recent[name, measure])
                if self._simulation:
                    about["span"] = self._simulation.span(name, measure)
        return shape

    def board(self, name: str) -> Json:
        board, presence = self._config.boards[name], self._conversation.presence(name)
        shape: Json = {
            "name": name,
            "model": board.model,
            "title": CHIPS[board.model].title,
            "link": board.link,
            "online": presence.online,
            "trouble": self.words([presence.trouble]) if presence.trouble else None,
        }
        return shape | ({"cut": self._simulation.is_cut(name)} if self._simulation else {})

    def jobs(self) -> Json:
        jobs = [
            {
                "id": job.id,
                "due": job.due,
                "repeats": job.repeats,
                "text": self.words([job.description]),
            }
            for job in self._schedule.jobs()
        ]
        return {"jobs": jobs, "paused": self._schedule.paused}

    def words(self, notes: Sequence[Note]) -> dict[str, str]:
        return {x: self._conversation.wording.notes(notes, x) for x in LANGUAGES}

    def _device(self, device: Device) -> Json:
        shape = device.model_dump(include={"name", "kind", "driver", "board", "pin", "room"})
        shape |= {
            "aliases": device.aliases,
            "confirm": device.confirm,
            "online": self._conversation.presence(device.board).online,
            "state": state_json(device, self._conversation.state(device.name)),
        }
        if device.max_on:
            shape["max_on"] = device.max_on
        if device.positions:
            shape["positions"] = dict(device.positions)
        if device.measures:
            shape["measures"] = {name: {"unit": unit} for name, unit in device.measures.items()}
        return shape


def state_json(device: Device, state: DeviceState | None) -> Json | None:
    """Only what applies to the device, with `remaining` counted from now."""
    if state is None:
        return None
    if device.kind == "sensor":
        return {
            "readings": dict(state.readings),
            "failed": state.failed,
            "age": round(state.age, 1),
        }
    if device.kind == "servo":
        return {"angle": state.values.get("angle")}
    known = {"on": state.on, "level": state.level, "color": state.color}
    shape: Json = {name: value for name, value in known.items() if value is not None}
    if state.remaining is not None:
        shape |= {
            "remaining": round(max(state.remaining - state.age, 0), 3),
            "capped": state.capped,
        }
    return shape
