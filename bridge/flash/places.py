"""Where a board is: on which port or BOOTSEL drive, and where it comes back after a restart."""

import asyncio
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bridge.boards import usb
from bridge.boards.link import LinkError
from bridge.config import Board
from bridge.flash import bootsel
from bridge.flash.bootsel import Drive
from bridge.flash.builds import BUILDS
from bridge.flash.errors import FlashError
from bridge.flash.terminal import Terminal

HOLD_BOOTSEL = "Hold its BOOTSEL button while you plug it in"
NAME_PATIENCE = 2.0


@dataclass(frozen=True)
class OnPort:
    port: str
    name: str | None = None
    """What our firmware, if that runs there, says it is called."""
    opened: bool = True


class Places:
    def __init__(self, board: Board, given: str | None) -> None:
        self._board = board
        self._given_drive = bootsel.drive_at(Path(given)) if given else None
        named = board.port if self._given_drive or not given else given
        if os.name == "posix" and "/" in named and "://" not in named:
            named = os.path.abspath(named)  # mpremote and esptool run in another folder
        self._named = None if named == "auto" else named
        self._others: set[str] = set()

    def candidates(self) -> list[str | Drive]:
        """By USB id alone. No port is opened."""
        if self._given_drive:
            return [self._given_drive]
        drives = bootsel.drives() if BUILDS[self._board.model].uf2 else []
        if self._named is None:
            return [*self._ports(), *drives]
        # In BOOTSEL mode a Pico has no port, whatever the config calls it.
        return [*drives] if drives and not self._exists(self._named) else [self._named]

    def find(self, terminal: Terminal) -> OnPort | Drive:
        candidates = self.candidates()
        if not candidates:
            raise FlashError(self.why_none())
        found = asyncio.run(self._ask_all(candidates, self._strangers()))
        named = [it for it in found if isinstance(it, OnPort) and it.name == self._board.name]
        if len(named) == 1 or len(found) == 1:
            place = (named or found)[0]
        else:
            labels = [_label(*pair) for pair in zip(candidates, found, strict=True)]
            place = found[terminal.choose(self._board.name, labels)]
        if isinstance(place, OnPort) and not place.opened:
            if len(found) == 1:
                terminal.make_sure(
                    f"Is {place.port} the board {self._board.name}? Opening it restarts whatever "
                    "is there, such as a 3D printer"
                )
            (place,) = asyncio.run(self._ask_all([place.port]))
        if isinstance(place, LinkError):
            raise place
        self._others = set(self._ports())
        if isinstance(place, OnPort):
            self._named = place.port
        return place

    def after_restart(self) -> list[str]:
        """A board with native USB may come back under another name, so new ports count too."""
        ports = self._ports()
        self._others.intersection_update(ports)  # a name that is given up may be ours next
        new = [port for port in ports if port not in self._others and port != self._named]
        return [self._named, *new] if self._named else new

    def why_none(self) -> str:
        board, pico = self._board, BUILDS[self._board.model].uf2
        if pico and (advice := bootsel.mounting_advice()):
            return advice
        text = f"No {board.model} is on USB. "
        text += f"{HOLD_BOOTSEL}. " if pico else "Plug it in, or name its port with --port. "
        text += "Some cables only charge, so try another."
        if pico and usb.candidates("esp32s3"):
            text += f" What looks like an ESP32 is there: check the model of {board.name}."
        elif not pico and (usb.candidates("pico") or bootsel.drives()):
            text += f" A Pico is there: check the model of {board.name}."
        return text

    def _ports(self) -> list[str]:
        return [info.device for info in usb.candidates(self._board.model)]

    def _strangers(self) -> list[str]:
        """The adapters that nobody has named, and that no flash has found a board behind."""
        ports = [] if self._named else usb.candidates(self._board.model)
        return [info.device for info in ports if not usb.may_open(info)]

    def _exists(self, port: str) -> bool:
        if port.startswith("/"):
            return os.path.exists(port)
        return "://" in port or port.upper() in self._ports()

    async def _ask_all(
        self, candidates: Sequence[str | Drive], strangers: Sequence[str] = ()
    ) -> list[OnPort | Drive | LinkError]:
        async def ask(place: str | Drive) -> OnPort | Drive | LinkError:
            if isinstance(place, Drive):
                return place
            if place in strangers:
                return OnPort(place, opened=False)
            try:
                said = await usb.ask(place, self._board.dtr, self._board.rts, NAME_PATIENCE)
            except LinkError as error:
                return error
            return OnPort(place, said["name"] if said else None)

        return await asyncio.gather(*map(ask, candidates))


def describe(place: str | Drive) -> str:
    if isinstance(place, Drive):
        return f"{place.path} (the BOOTSEL drive of an {place.chip})"
    return place


def _label(place: str | Drive, found: OnPort | Drive | LinkError) -> str:
    if isinstance(found, LinkError):
        return str(found)
    if isinstance(found, OnPort) and not found.opened:
        return f"{place} (not opened: it may be another machine)"
    if isinstance(found, OnPort):
        return f"{place} ({f'flashed as {found.name}' if found.name else 'not running pintalk'})"
    return describe(place)
