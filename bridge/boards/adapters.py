"""The USB adapters on this machine that `pintalk flash` has found a board behind.

An adapter says nothing of what it is wired to, and opening it can restart that: a 3D printer in
mid-print, or a Zigbee stick. So `port: auto` opens only those that are remembered here.
"""

import logging
from pathlib import Path

from platformdirs import user_data_path
from serial.tools.list_ports_common import ListPortInfo

log = logging.getLogger(__name__)

_SHORTEST_UNIQUE_SERIAL = 8
"""A CH340 has no serial number, and most CP2102s have 0001."""


def remember(board: str, port: ListPortInfo) -> None:
    known = _load() | {board: _fingerprint(port)}
    try:
        _file().parent.mkdir(parents=True, exist_ok=True)
        _file().write_text("".join(f"{name}\t{it}\n" for name, it in known.items()), "utf-8")
    except OSError as error:
        log.warning("Cannot write %s (%s), so name the board's `port`.", _file(), error.strerror)


def is_known(port: ListPortInfo) -> bool:
    return _fingerprint(port) in _load().values()


def _fingerprint(port: ListPortInfo) -> str:
    """Its serial number or, where many adapters share that, the USB socket that it is in."""
    serial = port.serial_number or ""
    unique = len(serial) >= _SHORTEST_UNIQUE_SERIAL and len(set(serial)) > 2
    place = "" if unique else f" in {port.location or port.device}"
    return f"{port.vid or 0:04x}:{port.pid or 0:04x} {serial}{place}"


def _load() -> dict[str, str]:
    try:
        lines = _file().read_text("utf-8", "replace").splitlines()
    except OSError:
        return {}
    return {name: adapter for name, _, adapter in (line.partition("\t") for line in lines)}


def _file() -> Path:
    return user_data_path("pintalk", appauthor=False) / "adapters.tsv"
