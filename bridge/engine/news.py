"""Which of the boards' events people are told about."""

import logging
import math
import time

from bridge.commands import Note, Notice
from bridge.config import Config
from bridge.devices import Device
from bridge.devices.reports import Event, Presence, PresenceChanged, StateChanged

log = logging.getLogger(__name__)

SHORT_RUN_MS = 10_000
SERIES = 600
"""Seconds. Of short runs that follow each other within this, only the first one's end is told."""


class News:
    def __init__(self, config: Config) -> None:
        self.config = config
        self._short_runs: dict[str, float] = {}
        """When each device last ended one."""
        self._presence: dict[str, Presence] = {}

    def of(self, event: Event) -> Notice | None:
        return self._of_state(event) if isinstance(event, StateChanged) else self._of_board(event)

    def _of_state(self, event: StateChanged) -> Notice | None:
        note = _what_it_did(self.config.targets[event.device], event) if event.cause else None
        if note is None or self._another_short_run(event):
            return None
        # A sensor with a loose wire fails and recovers again and again.
        topic = f"{event.device} probe" if event.cause in ("probe_failed", "probe_back") else None
        return Notice(
            (note, Note("news_missed")) if event.missed and _late(event) else (note,), topic=topic
        )

    def _another_short_run(self, event: StateChanged) -> bool:
        """A robot that is driven a second at a time would flood the chat with its runs' ends."""
        if event.cause != "timer" or not isinstance(event.fact, int) or event.fact >= SHORT_RUN_MS:
            return False
        before, now = self._short_runs.get(event.device, -math.inf), time.monotonic()
        self._short_runs[event.device] = now
        return now < before + SERIES

    def _of_board(self, event: PresenceChanged) -> Notice | None:
        board, now = event.board, event.presence
        before = self._presence.get(board)
        self._presence[board] = now
        notes: list[Note] = []
        devices = self.config.targets_by_board.get(board, ())
        if event.rebooted and any(device.on_boot != "off" for device in devices):
            notes.append(Note("news_rebooted_with_on_boot", board=board))
        elif event.rebooted:
            notes.append(Note("news_rebooted", board=board))
        elif now.online and before is None:
            log.info("%s is online", board)  # starting up is no news
        elif now.online and before and not before.online:
            notes.append(Note("news_online", board=board))
        elif not now.online and before and before.online:
            notes.append(Note("news_offline", board=board))
        # Whoever sends a missing driver tells how that has ended.
        told_by_others = now.trouble and now.trouble.code == "board_lacks_driver"
        if now.trouble and not told_by_others and (not before or before.trouble != now.trouble):
            notes.append(now.trouble)
        return Notice(tuple(notes), topic=board) if notes else None


def _late(event: StateChanged) -> bool:
    """Whether its sentence alone would pass for something that has happened just now."""
    return event.cause not in ("link_loss", "settings", "boot", "resume", "thermostat", "stop")


def _what_it_did(device: Device, event: StateChanged) -> Note | None:
    name, thermostat = device.name, device.thermostat
    match event.cause, event.fact:
        case "max_on", _ if thermostat:
            return Note("thermostat_cut_by_max_on", device=name)
        case "max_on", _:
            return Note("cut_by_max_on", device=name)
        case "max_on_rest", _:
            return Note("thermostat_rests", device=name, rest=device.min_off)
        case "link_loss", _:
            return Note("cut_by_link_loss", device=name)
        case "settings", _:
            return Note("cut_by_settings", device=name)
        case "timer", _ if words := device.device_class.off_state:
            return Note("run_ended_as", device=name, words=words)
        case "timer", _ if device.declared_kind.on_link_loss == "off":  # not a light or a buzzer
            return Note("run_ended", device=name)
        case "off_when", int(index) if index < len(device.off_when):
            return Note("cut_by_off_when", device=name, condition=device.off_when[index])
        case "sensor_failed", int(index) if index < len(device.off_when):
            return Note("cut_by_failed_sensor", device=name, condition=device.off_when[index])
        case "probe_failed", _ if thermostat:
            return Note("thermostat_blind", device=name, sensor=thermostat.sensor)
        case "probe_back", _ if thermostat:
            return Note("thermostat_sees_again", device=name, sensor=thermostat.sensor)
        case "thermostat", _ if event.missed:
            return Note("thermostat_switched_alone", device=name, count=event.count)
        case "stop", _ if event.missed and event.state.values.get("stopped"):
            return Note("held_by_earlier_stop", device=name)
        case "stop", _ if event.missed and device.on_boot != "off":
            return Note("cut_by_missed_stop", device=name)
        case "boot", _:
            return Note("started_on_boot", device=name)
        case "resume", _:
            return Note("started_by_resume", device=name)
        case "returned", _:
            return Note("came_back_on", device=name)
        case "not_returned", "interlock":
            return Note("stayed_off_by_interlock", device=name)
        case "not_returned", _:
            return Note("stayed_off_by_off_when", device=name)
        case "fault", _:
            return Note("board_fault", device=name)
        case "unsaved", _:
            return Note("state_not_stored", device=name)
    return None
