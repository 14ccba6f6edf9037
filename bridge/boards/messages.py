"""Between the engine's terms and the wire's: moves, states and refusals."""

import math
from collections.abc import Sequence

from bridge.boards.outbox import Message, Request
from bridge.boards.reports import Answer
from bridge.boards.settings import milliseconds
from bridge.commands import DeviceState, Move, Note
from bridge.config.model import Board, Device


def order(move: Move) -> Message:
    fields = {
        "op": move.op,
        "level": move.level,
        "color": move.color and int(move.color[1:], 16),
        "step": move.by,
        "times": move.times,
        "interval": None if move.interval is None else milliseconds(move.interval),
        "tone": move.tone,
        "angle": None if move.angle is None else round(move.angle, 2),
        "for": None if move.duration is None else milliseconds(move.duration),
    }
    return {key: value for key, value in fields.items() if value is not None}


def state(device: Device, report: Message, age: float) -> DeviceState:
    if device.kind == "sensor":
        values = report["values"]
        if values is None:
            return DeviceState(failed=True, age=age)
        readings = zip(device.measures, (_reading(device, value) for value in values), strict=True)
        return DeviceState(readings=dict(readings), age=age)
    if device.kind == "servo":
        return DeviceState(angle=round(report["angle"], 2) if "angle" in report else None, age=age)
    return DeviceState(
        on=report["on"],
        level=(report["level"] if report["on"] else 0) if device.dimmable else None,
        color=f"#{report.get('color', 0xFFFFFF):06x}" if device.driver == "neopixel" else None,
        remaining=report["left"] / 1000 if "left" in report else None,
        capped=report.get("capped", False),
        age=age,
    )


def _reading(device: Device, value: float) -> float:
    """Scaled, and without the digits that no such sensor can vouch for."""
    if device.driver != "adc":
        return round(value, 1)
    low, high = device.scale
    digits = 3 - math.floor(math.log10(abs(high - low) or 1))
    return round(low + (high - low) * value / 65535, digits) + 0.0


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
