"""Between the engine's terms and the wire's: moves, states and refusals."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from bridge.boards.outbox import Message, Request
from bridge.boards.settings import milliseconds
from bridge.commands import DeviceState, Move, Note, Trait
from bridge.devices import Board, Device
from bridge.devices.failures import REFUSALS
from bridge.devices.reports import Answer

_ON_THE_WIRE: Mapping[str, tuple[str, Callable[[Any], Any]]] = {
    "color": ("color", lambda color: int(color[1:], 16)),
    "by": ("step", int),
    "interval": ("interval", milliseconds),
    "fade": ("fade", milliseconds),
    "angle": ("angle", lambda angle: round(angle, 2)),
}
"""The arguments that have another name or unit there. Any other goes as it is."""


def order(move: Move) -> Message:
    message: Message = {"op": move.op}
    for name, value in move.args.items():
        key, convert = _ON_THE_WIRE.get(name, (name, None))
        message[key] = convert(value) if convert else value
    if move.duration is not None:
        message["for"] = milliseconds(move.duration)
    return message


def state(device: Device, report: Message, age: float) -> DeviceState:
    driver = device.declared_driver
    if device.has(Trait.READS):
        if report["values"] is None:
            return DeviceState(failed=True, values=driver.values(device, report), age=age)
        raw = zip(device.measures, report["values"], strict=True)
        readings = {name: driver.reading(device, name, value) for name, value in raw}
        return DeviceState(readings=readings, age=age)
    values = {**driver.values(device, report), **_control(device, report)}
    if not device.has(Trait.ON_OFF) or "fault" in values:
        return DeviceState(values=values, age=age)
    # The end of a blink that goes back, or of a fade, is told as that.
    timed = "left" in report and (report["capped"] or not ("back" in report or "to" in report))
    timed = timed or ("left" in report and report.get("to", 0) > 0)
    return DeviceState(
        on=report["on"],
        level=(report["level"] if report["on"] else 0) if device.has(Trait.LEVEL) else None,
        color=f"#{report.get('color', 0xFFFFFF):06x}" if device.has(Trait.COLOR) else None,
        remaining=report["left"] / 1000 if timed else None,
        capped=report.get("capped", False),
        values=values,
        age=age,
    )


def _control(device: Device, report: Message) -> dict[str, Any]:
    values: dict[str, Any] = {key: True for key in ("stopped", "fault") if report.get(key)}
    values |= {key: report[key] / 1000 for key in ("back", "fade") if key in report}
    if "fade" in report:
        values["fade_to"] = report["to"]
    if device.thermostat:
        # A board's numbers have about seven digits.
        values |= {"target": float(f"{report['target']:.6g}"), "active": report["active"]}
        values |= {key: report[key] for key in ("blind", "waits") if key in report}
    if "held" in report and report["held"][0] != "unread":
        values |= {"held": report["held"][0], "held_by": device.off_when[report["held"][1]]}
    return values


def silence(device: Device, request: Request) -> Answer:
    """The end of a request that got no answer."""
    if request.moves is None:
        return Answer("unknown", note=Note("board_no_reading", device=device.name))
    if request.sent:
        return Answer("unknown", note=Note("board_no_answer", device=device.name))
    if request.voided:
        return Answer("refused", note=Note("board_voided", device=device.name))
    return Answer("refused", note=Note("board_not_sent", device=device.name, board=device.board))


def refusal(device: Device, neighbours: Sequence[Device], answer: Message) -> Note:
    name = device.name
    match answer["why"]:
        case ["late"]:
            return Note("board_late", device=name)
        case ["stopped"]:
            return Note("board_voided", device=name)
        case ["interlock", pin]:
            other = next(other.name for other in neighbours if other.pin == pin)
            return Note("board_interlock", device=name, other=other)
        case ["resting", left]:
            return Note("board_resting", device=name, left=math.ceil(left / 1000))
        case ["too_long", left]:
            return Note("board_too_long", device=name, limit=device.max_on, left=left // 1000)
        case ["too_fast"]:
            return Note("board_too_fast", device=name, rest=device.min_off)
        case ["off_when", index]:
            return Note("board_held", device=name, condition=device.off_when[index])
        case ["sensor_failed", index]:
            return Note("board_held_blind", device=name, condition=device.off_when[index])
        case ["unread", index]:
            return Note("board_held_unread", device=name, condition=device.off_when[index])
        case [str(reason)] if reason in REFUSALS:
            return REFUSALS[reason](device=name)
        case ["no_home"]:
            return Note("board_no_home", device=name)
        case ["unsynced"]:
            return Note("board_unsynced", board=device.board)
    return Note("board_cannot", device=name)


def settings_refusal(board: Board, answer: Message) -> Note:
    name = board.name
    match answer["why"]:
        case ["driver", driver]:
            return Note("board_lacks_driver", board=name, driver=driver)
        case ["model", model]:
            return Note("board_wrong_model", board=name, found=model, configured=board.model)
        case ["pin", pin]:
            return Note("board_bad_pin", board=name, pin=pin)
        case ["format"]:
            return Note("board_wrong_version", board=name)
    return Note("board_settings_failed", board=name, error=str(answer["why"][-1]))
