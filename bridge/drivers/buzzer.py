"""A passive piezo, whose tone is its PWM frequency. Its tunes are in RTTTL."""

import re
import struct
from collections.abc import Mapping
from typing import Any

from bridge.commands import Move
from bridge.devices import Device, Driver, Option, options
from bridge.forms.errors import shown
from bridge.forms.shapes import Named, Scalar
from bridge.forms.values import Invalid

MOST_NOTES = 256
EXAMPLE = '"ding:d=4,o=5,b=120:e6,2c6"'
_SEMITONES = {"c": -9, "d": -7, "e": -5, "f": -4, "g": -2, "a": 0, "b": 2, "h": 2}
_NOTE = re.compile(
    r"(?P<d>1|2|4|8|16|32|64)?\.?(?P<name>[a-hp])(?P<sharp>[#_])?\.?"
    r"(?P<o>[3-8])?\.?"
)


def read_tune(text: str) -> bytes:
    """As the firmware takes it: hertz and milliseconds, in 16 bits each."""
    *head, notes = re.sub(r"\s", "", text.lower()).split(":")
    if not head:
        raise Invalid(f"A tune is RTTTL in quotes, such as {EXAMPLE}.")
    defaults = {"d": 4, "o": 6, "b": 63}
    for setting in filter(None, head[-1].split(",")):
        found = re.fullmatch(r"d=(1|2|4|8|16|32|64)|o=[3-8]|b=[1-9][0-9]{1,2}", setting)
        if not found:
            raise Invalid(f"{shown(setting)} is no setting of a tune. Write it like {EXAMPLE}.")
        defaults[setting[0]] = int(setting[2:])
    written = list(filter(None, notes.split(",")))
    if not 0 < len(written) <= MOST_NOTES:
        raise Invalid(f"A tune has 1 to {MOST_NOTES} notes, and this has {len(written)}.")
    sounds: list[tuple[int, int]] = []
    for hertz, ms in (_read_note(note, defaults) for note in written):
        if sounds and hertz and sounds[-1][0] == hertz:  # Two alike would run together.
            gap = min(30, sounds[-1][1] // 4)
            sounds[-1:] = [(hertz, sounds[-1][1] - gap), (0, gap)]
        sounds.append((hertz, ms))
    return b"".join(struct.pack("<HH", *sound) for sound in sounds)


def _read_note(text: str, defaults: Mapping[str, int]) -> tuple[int, int]:
    if not (note := _NOTE.fullmatch(text)):
        raise Invalid(f"{shown(text)} is not a note. Write one like c, 8f#, 2a6 or 4p.")
    ms = 240000 / defaults["b"] / int(note["d"] or defaults["d"]) * (1.5 if "." in text else 1)
    if note["name"] == "p":
        return 0, round(ms)
    semitones = _SEMITONES[note["name"]] + bool(note["sharp"])
    return round(440 * 2 ** (int(note["o"] or defaults["o"]) - 4 + semitones / 12)), round(ms)


def encode(device: Device, move: Move) -> Move:
    if "tune" not in move.args:
        return move
    tunes, name = device.options["tunes"], move.args["tune"]
    return move.given(tune=list(tunes).index(name), data=tunes[name])


def state(device: Device, report: Mapping[str, Any]) -> dict[str, Any]:
    playing = report["on"] and dict(enumerate(device.options["tunes"])).get(report.get("tune", -1))
    return {"tune": playing} if playing else {}


BUZZER = Driver(
    "buzzer",
    kinds=("buzzer",),
    firmware=("buzzer", "pwm", "gpio"),
    options={
        "pin": options.pin("pwm"),
        "active_low": options.ACTIVE_LOW,
        "tunes": Option(
            Named(Scalar(read_tune)),
            "A buzzer's tunes in RTTTL, by name.",
            default={},
            names="tune",
        ),
    },
    encode=encode,
    state=state,
)
