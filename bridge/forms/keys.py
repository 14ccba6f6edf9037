"""The forms that the file's keys have: each pairs a reader with what an editor should accept."""

from collections.abc import Mapping

from bridge.commands import LONGEST_RUN
from bridge.forms import values
from bridge.forms.shapes import ListOf, Pair, Scalar

Names = tuple[str, ...]
Seconds = float


def one_of(options: tuple[str, ...], also: Mapping[str, str] = {}) -> Scalar:
    return Scalar(values.choice(options, also), {"enum": list(options)})


def whole(low: int, high: int) -> Scalar:
    shape = {"type": "integer", "minimum": low, "maximum": high}
    return Scalar(values.number(low, high, integer=True), shape)


def duration(low: float, high: float) -> Scalar:
    text = {"type": "string", "pattern": r"^([0-9.]+ ?[^0-9. :]+ ?)+$", "examples": ["30s", "5m"]}
    return Scalar(values.duration(low, high), text if low else {"anyOf": [text, {"const": 0}]})


def i2c_address(possible: tuple[int, ...]) -> Scalar:
    return Scalar(values.i2c_address(possible), {"type": ["integer", "string"]})


_TEXT = {"type": "string"}
_GPIO = {"type": ["integer", "string"], "minimum": 0, "pattern": "^(GPIO|GP|IO)? ?[0-9]+$"}

LANGUAGE = one_of(
    ("en", "ja"),
    dict.fromkeys(("english", "英語", "enus", "engb"), "en")
    | dict.fromkeys(("japanese", "日本語", "jp", "jajp"), "ja"),
)
FLAG = Scalar(values.boolean, {"enum": [True, False, "yes", "no", "on", "off"]})

GPIO = Scalar(values.gpio, _GPIO)
PIN = Scalar(values.pin, {"anyOf": [_GPIO, {"const": "LED"}]})
ANY_PIN = Scalar(
    values.any_pin, {"anyOf": [*PIN.shape["anyOf"], {**_TEXT, "pattern": r"^[^.]+\.\w+$"}]}
)
NUMBER = Scalar(values.number(-1e9, 1e9), {"type": "number"})
COUNT = whole(1, 1000)
ANGLE = Scalar(values.number(0, 180), {"type": "number", "minimum": 0, "maximum": 180})
PULSES = Pair(whole(100, 3000), "[500, 2500]")
SCALE = Pair(NUMBER, "[0, 100]")

RUN = duration(0.02, LONGEST_RUN)
REST = duration(0, LONGEST_RUN)
WAIT = duration(0, 366 * 86400)  # timed by the bridge, which has no ticks to wrap

NAME = Scalar(values.name, wordy=True)
NAMES = ListOf(NAME)
BOARD_NAME = Scalar(values.board_name)
PHRASES = ListOf(Scalar(values.phrase, wordy=True))
LINE = Scalar(values.phrase, _TEXT, wordy=True)
COMMANDS = ListOf(LINE, commas=True)
PROSE = Scalar(str, _TEXT, verbatim=True, wordy=True)
UNIT = Scalar(values.unit, _TEXT, verbatim=True)
IDS = ListOf(Scalar(values.discord_id, {"type": ["integer", "string"], "pattern": "^[0-9]+$"}))

FILE = Scalar(values.phrase, _TEXT, verbatim=True)
PORT = Scalar(values.port, {"type": "string", "examples": ["auto", "/dev/ttyUSB0", "COM3"]})
ZONE = Scalar(values.time_zone, _TEXT)
URL = Scalar(values.broker_url, {"type": "string", "pattern": "^mqtts?://[^@]+$"})
LISTEN = Scalar(values.listen, {"type": ["string", "integer"]})
ADVERTISE = Scalar(values.advertise, _TEXT)
