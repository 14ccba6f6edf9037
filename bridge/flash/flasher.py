"""The steps of flashing one board, and what is asked and saved before each."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bridge.boards import usb
from bridge.boards.link import LinkError
from bridge.commands import Note
from bridge.config import Board, Config, Secrets
from bridge.devices.pins import CHIPS
from bridge.flash import bootsel, images
from bridge.flash.backups import Backups
from bridge.flash.bootsel import Drive
from bridge.flash.builds import BUILDS, OLDEST, check_chip, chip_in
from bridge.flash.bundle import MAIN, MAIN_FILE, make_bundle, mpy_version
from bridge.flash.errors import FlashError
from bridge.flash.esp import Bootloader
from bridge.flash.handshake import meet
from bridge.flash.places import HOLD_BOOTSEL, Places
from bridge.flash.remote import Remote
from bridge.flash.survey import Survey
from bridge.flash.terminal import Terminal
from firmware.memory import STATE_FILE as MEMORY_FILE

RESTART_PATIENCE = 40.0
POLL = 0.3


@dataclass(frozen=True)
class Options:
    port: str | None = None
    image: Path | None = None
    reinstall: bool = False
    backups: Path | None = None
    """None saves nothing."""


class Flasher:
    def __init__(
        self, config: Config, board: Board, secrets: Secrets, options: Options, terminal: Terminal
    ) -> None:
        """Whatever can be wrong without a board is found here, before one is touched."""
        self._config, self._board, self._secrets = config, board, secrets
        self._options, self._terminal = options, terminal
        self._build = BUILDS[board.model]
        self._bundle = make_bundle(config, board.name, secrets)
        self._image = images.read_image(options.image, self._build) if options.image else None
        self._places = Places(board, options.port)
        self._backups = Backups(options.backups, board.name, terminal)
        self._names = {None, board.name}
        """What the board may be called without a further question."""
        self._given_up: set[str] = set()
        """Files that the user has agreed to lose, and that are saved."""

    def run(self, word: Callable[[Note], str]) -> None:
        remote, survey = self._reach_micropython()
        with _undoing(remote.restart):
            self._install_files(remote, survey)
        board = self._board
        usb.remember(board.name, remote.port)
        over = "Wi-Fi" if board.link == "mqtt" else "USB"
        with self._terminal.progress(f"Restarting {board.name}, and waiting for it on {over}"):
            remote.restart()
            port, said = asyncio.run(
                meet(self._config, board, self._secrets, self._places.after_restart, word)
            )
        address = f"Wi-Fi as {said['diagnosis']['ip']}" if board.link == "mqtt" else port
        self._terminal.say(
            f"✓ {board.name} answers on {address}: firmware {said['firmware']}, "
            f"MicroPython {survey.release}, {said['heap'] // 1000} KB free."
        )

    # MicroPython

    def _reach_micropython(self) -> tuple[Remote, Survey]:
        place = self._places.find(self._terminal)
        if isinstance(place, Drive):
            self._install_from_bootsel(place)
            return self._wait_for_micropython()
        self._check_name(place.port, place.name)  # before its outputs are disturbed
        remote = Remote(self._board, place.port)
        with self._terminal.progress(f"Looking at {place.port}"):
            survey = remote.survey(ours=place.name is not None)
        if survey is None and place.name and not self._options.reinstall:
            raise FlashError(
                f"{place.name} runs on {place.port}, but cannot be interrupted. Unplug it, plug it "
                "in again, and run this again."
            )
        if survey is None and self._build.uf2:
            raise FlashError(
                f"No MicroPython answers on {place.port}. {HOLD_BOOTSEL} again, and run this again."
            )
        if survey is None:
            self._install_on_esp(Bootloader(place.port))
            return self._wait_for_micropython()
        with _undoing(remote.restart):
            self._check_board(remote.port, survey, radio=not self._options.reinstall)
            if not (reason := self._unsuitable(survey)) and not self._options.reinstall:
                if self._image:
                    self._terminal.say("MicroPython is there, so --image needs --reinstall.")
                return remote, survey
            self._prepare_replacement(remote, survey, reason)
        if self._build.uf2:
            self._write_uf2(self._enter_bootsel(remote))
        else:
            self._install_on_esp(Bootloader(place.port), agreed=True)
        return self._wait_for_micropython()

    def _check_name(self, port: str, name: str | None) -> None:
        if name not in self._names:
            self._terminal.confirm(
                f"The board on {port} was flashed as {name}. It will become {self._board.name}, "
                f"and drive its pins as {self._board.name}'s."
            )
            self._names.add(name)

    def _check_board(self, port: str, survey: Survey, radio: bool = True) -> None:
        board = self._board
        check_chip(board, chip_in(survey.machine), port)
        # A Pico and a Pico W differ only in their builds, and in which pins are free.
        if radio and survey.radio != CHIPS[board.model].wifi:
            raise FlashError(
                f"The MicroPython on {port} is for a board {'with' if survey.radio else 'without'} "
                f"Wi-Fi ({survey.machine}), but {board.name} has `model: {board.model}`. Correct "
                "the model or, if that is right, add --reinstall."
            )
        self._check_name(port, survey.name)

    def _unsuitable(self, survey: Survey) -> str | None:
        if tuple(survey.version) < OLDEST:
            return "pintalk needs {}.{} or later".format(*OLDEST)
        if (needed := mpy_version(self._bundle)) not in (None, survey.mpy):
            return f"it reads .mpy files of version {survey.mpy}, and pintalk's are {needed}"
        return None

    def _prepare_replacement(self, remote: Remote, survey: Survey, reason: str | None) -> None:
        self._terminal.confirm(
            f"The board on {remote.port} has MicroPython {survey.release}"
            f"{f', but {reason}' if reason else ''}. It will be replaced, and every file on the "
            f"board may be lost. {self._backups.promise}"
        )
        self._get_image()
        self._save(remote, list(survey.files))

    def _install_from_bootsel(self, drive: Drive) -> None:
        check_chip(self._board, drive.chip, str(drive.path))
        self._terminal.confirm(
            f"MicroPython for the {CHIPS[self._board.model].title} will be installed on "
            f"{drive.path}. If that board is not new, this overwrites its program, which cannot be "
            "read or saved through the drive."
        )
        self._write_uf2(drive)

    def _enter_bootsel(self, remote: Remote) -> Drive:
        others = bootsel.drives()
        with self._terminal.progress("Waiting for the board's BOOTSEL drive"):
            remote.restart(into_bootloader=True)
            for waited in _polls():
                for drive in bootsel.drives():
                    if drive not in others:
                        return drive
                if waited > RESTART_PATIENCE / 4 and (advice := bootsel.mounting_advice()):
                    raise FlashError(advice)
        raise FlashError(f"No drive appeared. {HOLD_BOOTSEL} again, and run this again.")

    def _write_uf2(self, drive: Drive) -> None:
        image = self._get_image()
        with self._terminal.progress("Installing MicroPython") as advance:
            drive.write(image, advance)

    def _install_on_esp(self, bootloader: Bootloader, agreed: bool = False) -> None:
        with self._terminal.progress("Asking the chip's bootloader"):
            chip, blank = bootloader.identify()
        with _undoing(bootloader.leave):
            check_chip(self._board, chip, bootloader.port)
            if not (blank or agreed):
                self._terminal.confirm(
                    f"The {chip} on {bootloader.port} holds a program, and no MicroPython answers "
                    f"there. All its flash will be erased. {self._backups.promise}"
                )
            image = self._get_image()
            if not blank:
                self._backups.save("flash", lambda advance: {"flash.bin": bootloader.read(advance)})
        with self._terminal.progress("Installing MicroPython") as advance:
            bootloader.write(self._build, image, advance)

    def _get_image(self) -> bytes:
        if self._image is None:
            self._image = images.fetch_release(self._build, self._secrets, self._terminal)
        return self._image

    def _wait_for_micropython(self) -> tuple[Remote, Survey]:
        with self._terminal.progress("Waiting for MicroPython to start"):
            remote, survey = self._first_answer()
        with _undoing(remote.restart):
            self._check_board(remote.port, survey)
            if reason := self._unsuitable(survey):
                raise FlashError(f"The board now has MicroPython {survey.release}, but {reason}.")
        return remote, survey

    def _first_answer(self) -> tuple[Remote, Survey]:
        trouble = ""
        for _ in _polls():
            for port in self._places.after_restart():
                remote, trouble = Remote(self._board, port), ""
                try:
                    if survey := remote.survey():
                        return remote, survey
                except (FlashError, LinkError) as error:  # a new port is closed for a moment
                    trouble = str(error)
        again = "Unplug the board, plug it in again without holding a button, and run this again."
        raise FlashError(f"MicroPython was written, but does not answer. {trouble or again}")

    # The firmware

    def _install_files(self, remote: Remote, survey: Survey) -> None:
        bundle = self._bundle
        foreign, stale = survey.foreign(bundle), survey.stale(bundle)
        if survey.name not in (None, self._board.name) and MEMORY_FILE in survey.files:
            stale.append(MEMORY_FILE)  # or it would start by restoring another board's outputs
        if at_stake := [path for path in foreign if path not in self._given_up]:
            self._terminal.confirm(
                f"The board on {remote.port} holds a program. This will replace or remove "
                f"{', '.join(at_stake)}, and leave any other files. {self._backups.promise}"
            )
        # Whoever put one of our sources there may have edited it.
        self._save(remote, [*foreign, *(path for path in stale if path.endswith(".py"))])
        changed = survey.changed(bundle)
        if not (changed or foreign or stale):
            self._terminal.say(f"All {len(bundle)} files are up to date.")
            return
        # main.py goes first and comes back last, so that no mix of old and new ever starts.
        unwanted = dict.fromkeys([MAIN_FILE, *foreign, *stale])
        with self._terminal.progress(f"Copying {len(changed)} of {len(bundle)} files") as advance:
            files = changed | {MAIN_FILE: MAIN}
            remote.install(files, [path for path in unwanted if path in survey.files], advance)

    def _save(self, remote: Remote, paths: Sequence[str]) -> None:
        if unsaved := sorted(set(paths) - self._given_up):
            self._backups.save("files", lambda advance: remote.read(unsaved, advance))
            self._given_up.update(unsaved)


@contextmanager
def _undoing(restart: Callable[[], None]) -> Iterator[None]:
    """If the flash ends here, the program that it interrupted runs again."""
    try:
        yield
    except BaseException:
        restart()
        raise


def _polls() -> Iterator[float]:
    """The seconds waited so far, until a board has had its time to restart."""
    start = time.monotonic()
    while (waited := time.monotonic() - start) < RESTART_PATIENCE:
        time.sleep(POLL)
        yield waited
