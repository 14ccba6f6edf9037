"""Boards, devices and jobs as JSON. What only the page needs is in `tiles.py`."""

import math
import time
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Any

from bridge.commands import DeviceState, Note, Step, Trait
from bridge.config import Config
from bridge.conversation.examples import examples
from bridge.devices import Control, Device
from bridge.devices.pins import CHIPS
from bridge.web.backend import AgendaItem, Backend
from bridge.web.tiles import LANGUAGES, Tiles, limits, step_json

RECENT = 60
"""How many readings of each measure are kept for the page's small charts."""

Json = dict[str, Any]


class Views:
    def __init__(self, backend: Backend) -> None:
        self.tiles = Tiles(backend.conversation)
        self._conversation = backend.conversation
        self._schedule = backend.schedule
        self._simulation = backend.simulation
        self._health = backend.health
        self._recent: dict[tuple[str, str], deque[tuple[float, float | None]]] = defaultdict(
            lambda: deque(maxlen=RECENT)
        )
        for name in self._config.devices:
            if state := self._conversation.state(name):
                self.record(name, state)

    @property
    def _config(self) -> Config:
        return self._conversation.config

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
            "boards": [self.board(name) for name in self._config.targets_by_board],
            "simulated": self._simulation is not None,
        }
        return shape | ({"pins": self._simulation.pins()} if self._simulation else {})

    def snapshot(self) -> Json:
        """All that the page needs to draw itself."""
        config, wording = self._config, self._conversation.wording
        shape = self.devices() | self.jobs() | {"timezone": str(config.zone)}
        for about in (*shape["devices"], *shape["free_pins"]):
            device = config.targets[about["name"]]
            about |= self.tiles.tile(device)
            for measure, more in about.get("measures", {}).items():
                more["recent"] = list(self._recent[device.name, measure])
                more["label"] = self.words([Note("control_word", term=measure)])
                more["limits"] = limits(device, measure)
                if self._simulation:
                    more["span"] = self._simulation.span(device.name, measure)
        shape["rooms"] = [
            {"name": room, "label": {x: wording.room(room, x) for x in LANGUAGES}}
            for room in config.rooms
        ]
        shape["scenes"] = [self.tiles.scene(scene) for scene in config.scenes]
        sentences = examples(config)
        shape["examples"] = {
            x: [*(wording.note(s, x) for s in sentences), "help"] for x in LANGUAGES
        }
        return shape

    def board(self, name: str) -> Json:
        """One of our boards, or the other maker's gear that carries a `via` device."""
        board, presence = self._config.boards.get(name), self._conversation.presence(name)
        shape: Json = {
            "name": name,
            "online": presence.online,
            "trouble": self.words([presence.trouble]) if presence.trouble else None,
        }
        if self._simulation:
            shape["cut"] = self._simulation.is_cut(name)
        if board is None:
            via = self._config.targets_by_board[name][0].via
            return shape | {"model": via, "title": via, "link": via, "via": via}
        shape |= {"model": board.model, "title": CHIPS[board.model].title, "link": board.link}
        if health := self._health(name):
            shape["health"] = {
                "signal": health.signal,
                "booted_at": health.booted_at,
                "firmware": health.firmware,
                "reset_cause": self.words([health.reset_cause]),
                "update_waiting": health.update_waiting,
            }
        return shape

    def jobs(self) -> Json:
        agenda = [self._item(item) for item in self._schedule.agenda()]
        until = self._schedule.paused_until
        return {
            "jobs": [item for item in agenda if item["kind"] in ("job", "scene")],
            "agenda": agenda,
            "paused": self._schedule.paused or until == math.inf,
            "paused_until": until if until and time.time() < until < math.inf else None,
        }

    def words(self, notes: Sequence[Note]) -> dict[str, str]:
        return {x: self._conversation.wording.notes(notes, x) for x in LANGUAGES}

    def _item(self, item: AgendaItem) -> Json:
        actions = {}
        if item.id is not None and item.kind == "rule":
            actions["remove"] = Step("rule remove", {"rule": item.id})
        elif item.name:
            actions["skip"] = Step("skip", {"job": item.name})
        elif item.id is not None:
            if item.repeats:
                actions["skip"] = Step("skip", {"job": item.id})
            actions["cancel"] = Step("cancel", {"job": item.id})
        return {
            "kind": item.kind,
            "id": item.id,
            "due": item.due,
            "repeats": item.repeats,
            "paused": item.paused,
            "text": {
                x: text[:1].upper() + text[1:] for x, text in self.words([item.description]).items()
            },
            "actions": [{"name": name, "step": step_json(step)} for name, step in actions.items()],
        }

    def _device(self, device: Device) -> Json:
        shape: Json = {
            "name": device.name,
            "kind": device.kind,
            "driver": device.driver,
            "class": device.device_class.name or None,
            "traits": sorted(device.traits),
            "board": device.board,
            "pin": device.pin,
            "room": device.room,
            "aliases": device.aliases,
            "confirm": device.confirm,
            "online": self._conversation.presence(device.board).online,
            "state": state_json(device, self._conversation.state(device.name)),
        }
        if device.via:
            shape["via"] = device.via
        if device.max_on:
            shape["max_on"] = device.max_on
        if positions := device.options.get("positions"):
            shape["positions"] = dict(positions)
        if device.measures:
            shape["measures"] = {name: {"unit": unit} for name, unit in device.measures.items()}
        return shape


def state_json(device: Device, state: DeviceState | None) -> Json | None:
    """Only what applies to the device, with `remaining` counted from now."""
    if state is None:
        return None
    known = {"on": state.on, "level": state.level, "color": state.color}
    shape: Json = {name: value for name, value in known.items() if value is not None}
    if device.step_for(Control.ANGLE):
        shape["angle"] = None  # until it has been moved
    shape |= state.values
    if device.has(Trait.READS):
        shape |= {
            "readings": dict(state.readings),
            "failed": state.failed,
            "age": round(state.age, 1),
        }
    if state.remaining is not None:
        shape |= {
            "remaining": round(max(state.remaining - state.age, 0), 3),
            "capped": state.capped,
        }
    return shape
