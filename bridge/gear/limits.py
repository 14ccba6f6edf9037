"""From a move to what is asked of gear, within the limits that a board would keep itself."""

import math
from collections.abc import Mapping

from bridge.commands import DeviceState, Move, Note, Refusal
from bridge.devices import Device
from bridge.devices.via import Wanted
from bridge.gear.runs import Run

RELATIVE = ("toggle", "adjust")
"""These start from a fresh reading. Sent as they are, a repeat would undo or double them."""


def check_possible(device: Device, move: Move) -> None:
    plain = move.op in ("on", "off", "set", *RELATIVE) and move.args.keys() <= {
        "level",
        "color",
        "by",
    }
    if not plain or (move.op == "off" and move.duration):
        raise Refusal(Note("gear_cannot", device=device.name, via=device.via))


def wanted_of(device: Device, move: Move, state: DeviceState) -> Wanted:
    level = move.level
    if move.op == "adjust":
        start = (100 if state.level is None else state.level) if state.on else 0
        level = min(100, max(0, start + move.args["by"]))
    off = level == 0 or (move.op == "toggle" and state.on)
    if off or device.is_switch_off(move.given(duration=None)):
        return Wanted(on=False)
    return Wanted(True, level, move.color)


def check_start(device: Device, rested: float, rivals: Mapping[str, DeviceState | None]) -> None:
    for name, state in rivals.items():
        if state is None or state.on:
            raise Refusal(Note("board_interlock", device=device.name, other=name))
    if (left := (device.min_off or 0) - rested) > 0:
        raise Refusal(Note("board_resting", device=device.name, left=math.ceil(left)))


def next_run(device: Device, move: Move, present: Run, now: float) -> Run:
    """`max_on` counts from when it came on. Only a new level keeps the timer."""
    cap = min(present.cap, now + (device.max_on or math.inf))
    if move.duration is None and cap > now:
        keeps = move.op in ("set", "adjust") and present.timer > now
        return Run(present.timer if keeps else math.inf, cap)
    if move.duration is None or now + move.duration > cap:
        left = max(0, math.floor(cap - now))
        raise Refusal(Note("board_too_long", device=device.name, limit=device.max_on, left=left))
    return Run(now + move.duration, cap)
