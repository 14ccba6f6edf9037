"""An infrared LED that works an appliance, and a receiver with which to learn its codes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from bridge.commands import Move
from bridge.devices import Board, Device, Driver, Option
from bridge.devices.driver import SharedPart
from bridge.devices.fake import Fake, PinId, Spec
from bridge.drivers.ir_codes import read_code, write_code
from bridge.forms import keys
from bridge.forms.shapes import Named, Scalar
from bridge.forms.values import Invalid, name

LONGEST_NAME = 32


class FakeReceiver(Fake):
    """It is high while it sees no carrier. The simulator's `beam` plays it a code."""

    @classmethod
    def place(cls, spec: Spec) -> PinId:
        pin: PinId = spec.get("receiver", "no receiver")
        return pin

    def level(self) -> int | None:
        return 1


def share(board: Board, specs: Sequence[Spec]) -> Iterator[SharedPart]:
    """One port serves the whole board, since two codes at once would jam each other."""
    leds = sorted({spec["pin"] for spec in specs})
    receivers = sorted({spec["receiver"] for spec in specs if "receiver" in spec})
    port = "ir_pico" if board.model.startswith("pico") else "ir_esp32"
    for number, spec in enumerate(specs):
        spec |= {"bus": "ir port", "address": number, "led": spec.pop("pin")}
    part = {"name": "ir port", "driver": port, "pins": leds + receivers, "leds": leds}
    yield SharedPart(part, (port, "ir_port"))


def encode(device: Device, move: Move) -> Move:
    """The code's name goes too, so that the board can say what it last did."""
    called = move.args["code"]
    code = device.options["codes"][called].packed() if move.op == "send" else b""
    return Move(move.op, data=re.sub("[^\0-\uffff]", "?", called).encode() + b"\0" + code)


def state(device: Device, report: Mapping[str, Any]) -> dict[str, Any]:
    values = {key: report[key] for key in ("code", "missed") if key in report}
    heard = {"heard": True} if "data" in report else {}
    return {**values, **heard, "listening": report.get("listening", False)}


def code_name(text: str) -> str:
    if len(name(text)) > LONGEST_NAME:
        raise Invalid(f"This name is too long. Keep it to {LONGEST_NAME} characters.")
    return text


IR = Driver(
    "ir",
    kinds=("ir",),
    firmware=("ir",),
    fake=FakeReceiver,
    options={
        "pin": Option(keys.GPIO, "Its GPIO.", required=True, sent=True, pin="output", shared=True),
        "receiver": Option(
            keys.GPIO, "The GPIO of an infrared receiver.", sent=True, pin="input", shared=True
        ),
        "codes": Option(
            Named(Scalar(read_code), code_name),
            "Infrared codes, by name.",
            default={},
            names="code",
        ),
    },
    share=share,
    encode=encode,
    state=state,
    learn=write_code,
)
