"""Single values, read as people type them. Each reader raises `Invalid` with the fix."""

import re
from collections.abc import Callable, Mapping
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from bridge.commands import closest, fold, format_duration, parse_duration
from bridge.commands.durations import whole
from bridge.forms.errors import USE_ENV, listed, shown

MAX_NAME = 64
NUMBER = r"[-+]?(?:[0-9]{1,15}(?:\.[0-9]{0,15})?|\.[0-9]{1,15})(?:[eE][-+]?[0-9]{1,2})?"
_HOST = r"(?P<host>\w[\w.-]*|\[[0-9a-fA-F:]+\])"
_EXPANDER_PIN = re.compile(
    r"(?P<name>[^\W\d][\w-]*)\.(?:GP|P)?(?P<port>[AB])?(?P<number>[0-9]{1,2})", re.IGNORECASE
)
_BOOLEANS = dict.fromkeys(("true", "yes", "y", "on", "1", "はい"), True) | dict.fromkeys(
    ("false", "no", "n", "off", "0", "いいえ"), False
)


class Invalid(Exception):
    """A value that cannot be used. The text says why, and what to write."""


def boolean(text: str) -> bool:
    if text.lower() not in _BOOLEANS:
        raise Invalid(f"{shown(text)} is neither yes nor no. Write true or false.")
    return _BOOLEANS[text.lower()]


def number(low: float, high: float, *, integer: bool = False) -> Callable[[str], float]:
    def read(text: str) -> float:
        text = text.replace("−", "-")
        if not re.fullmatch(NUMBER, text):
            raise Invalid(f"{shown(text)} is not a number. Write digits, with no unit or comma.")
        value = whole(float(text))
        if not low <= value <= high or (integer and not isinstance(value, int)):
            kind = "a whole number" if integer else "a number"
            raise Invalid(f"{shown(text)} does not fit. Write {kind} from {low:g} to {high:g}.")
        return value

    return read


def duration(low: float, high: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        seconds = 0 if text == "0" else parse_duration(text)
        if seconds is None and re.fullmatch(NUMBER, text):
            raise Invalid(f"{shown(text)} has no unit. Write {text}s, {text}m or {text}h.")
        if seconds is None:
            raise Invalid(f"{shown(text)} is not a duration. Write it like 30s, 5m or 1h30m.")
        if not low <= seconds <= high:
            span = f"{format_duration(low)} to {format_duration(high)}"
            raise Invalid(f"{shown(text)} is out of range. Write {span}, or remove the key.")
        return seconds

    return read


def choice(options: tuple[str, ...], also: Mapping[str, str] = {}) -> Callable[[str], str]:
    """One of `options`, whatever its case and punctuation: `Pico W` is `pico_w`."""
    spellings = {option.replace("_", ""): option for option in options} | dict(also)

    def read(text: str) -> str:
        if found := spellings.get(re.sub(r"[\s_-]", "", text.lower())):
            return found
        near = closest(text, options)
        guess = f"Did you mean `{near}`? " if near else ""
        raise Invalid(f"{shown(text)} is not known. {guess}Use {listed(options)}.")

    return read


def gpio(text: str) -> int:
    if found := re.fullmatch(r"(?:(?:gpio|gp|io) ?)?([0-9]{1,3})(?:\.0)?", fold(text)):
        return int(found[1])
    if _EXPANDER_PIN.fullmatch(text):
        raise Invalid(
            f"{shown(text)} is an expander's pin, which can serve only a relay, a plain LED or a"
            " digital input. Write one of the board's own GPIOs."
        )
    if re.fullmatch(r"[ad][0-9]+", fold(text)):
        raise Invalid(f"{shown(text)} differs from board to board. Write its GPIO number.")
    raise Invalid(f"{shown(text)} is not a pin. Write one GPIO number, such as 5, GPIO5 or GP5.")


def pin(text: str) -> int | str:
    return "LED" if text.upper() == "LED" else gpio(text)


def any_pin(text: str) -> int | str:
    """Also an expander's: `bank.3`, or as the chip labels it, `bank.P3` or `bank.GPB0`."""
    found = _EXPANDER_PIN.fullmatch(text)
    if not found or re.fullmatch(r"(?i)(gpio|gp|io) ?[0-9]+\.0", text):
        return pin(text)
    if found["port"] and int(found["number"]) > 7:
        raise Invalid(f"{shown(text)} is not a pin. A port's pins go from 0 to 7.")
    return f"{found['name']}.{int(found['number']) + (8 if found['port'] in ('b', 'B') else 0)}"


def expander_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,15}", text):
        raise Invalid("An expander's name goes before a pin's number. Use a short word, like bank.")
    return text


def i2c_address(possible: tuple[int, ...]) -> Callable[[str], int]:
    def read(text: str) -> int:
        found = re.fullmatch(r"(?i)0x([0-9a-f]{1,4})|([0-9]{1,3})", text)
        address = None if not found else int(found[1], 16) if found[1] else int(found[2])
        if address in possible:
            return address
        if address and address % 2 == 0 and address // 2 in possible and found and found[1]:
            raise Invalid(f"{shown(text)} includes the read/write bit. Write {address // 2:#x}.")
        many = f"one from {min(possible):#x} to {max(possible):#x}"
        choices = listed(f"{each:#x}" for each in possible) if len(possible) <= 16 else many
        raise Invalid(f"This chip cannot have the address {shown(text)}. Write {choices}.")

    return read


def phrase(text: str) -> str:
    if not fold(text) or not text.isprintable():
        raise Invalid("This is empty or has a line break or hidden character. Type it again.")
    return text


def name(text: str) -> str:
    if len(phrase(text)) > MAX_NAME:
        raise Invalid(f"This name is too long. Keep it to {MAX_NAME} characters.")
    if ":" in text:
        raise Invalid(f"{shown(text)} has a colon, which marks a free pin. Leave it out.")
    return text


def unit(text: str) -> str:
    if len(text) > 16 or not text.isprintable():
        raise Invalid('A unit is a short symbol. Write it like lx, V or "%".')
    return text.replace("％", "%")


def board_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,32}", text):
        raise Invalid("A board's name goes into MQTT topics. Use up to 32 of A-Z, 0-9, _ and -.")
    return text


def discord_id(text: str) -> str:
    if found := re.fullmatch(r"([0-9]{1,20})|<(?:@[&!]?|#)([0-9]{1,20})>", text):
        return found[1] or found[2]
    raise Invalid(
        f"{shown(text)} is not a Discord id, which is all digits. Turn on Developer Mode in"
        " Discord, then right-click the user, role or channel and copy its id."
    )


def port(text: str) -> str:
    return "auto" if text.lower() == "auto" else phrase(text)


def time_zone(text: str) -> str:
    try:
        return ZoneInfo(text).key
    except (KeyError, ValueError, OSError, ImportError, TypeError):
        zones = {fold(zone): zone for zone in sorted(available_timezones())}
    if fold(text) in zones:
        return zones[fold(text)]
    spellings = zones | {said.rpartition("/")[2]: zone for said, zone in zones.items()}
    near = None if re.search(r"[0-9]|^[A-Z]{3,4}$", text) else closest(text, spellings)
    fix = f"Did you mean `{spellings[near]}`?" if near else "Write a name such as Asia/Tokyo."
    raise Invalid(f"{shown(text)} is not a time zone. {fix}")


def broker_url(text: str) -> str:
    """Never quotes the URL, which may hold a password."""
    if "@" in text:
        raise Invalid(f"This URL holds a login. {USE_ENV}, as MQTT_USERNAME and MQTT_PASSWORD.")
    found = re.fullmatch(rf"(mqtts?)(://{_HOST}(?::[0-9]{{1,5}})?)/?", text, re.IGNORECASE)
    try:
        if found and urlsplit(text).port != 0:
            return found[1].lower() + found[2]
    except ValueError:
        pass
    raise Invalid("This is not a broker's URL. Write mqtt://host:1883, or mqtts://host for TLS.")


def listen(text: str) -> str:
    text = f"0.0.0.0:{text.lstrip(':')}" if re.fullmatch(r":?[0-9]+", text) else text
    host, number = _address(text, "0.0.0.0:1883")
    return f"{host}:{number or 1883}"


def advertise(text: str) -> str:
    host, _ = _address(text, "192.168.1.20 or 192.168.1.20:1883")
    if host in ("0.0.0.0", "[::]") or host.isdigit():
        raise Invalid("A board cannot connect to that. Write this machine's address on the LAN.")
    return text


def _address(text: str, example: str) -> tuple[str, str | None]:
    found = re.fullmatch(rf"{_HOST}(?::(?P<port>[0-9]{{1,5}}))?", text)
    if not found or int(found["port"] or 0) > 65535:
        raise Invalid(f"This is not a host and port. Write it like {example}.")
    return found["host"], found["port"]
