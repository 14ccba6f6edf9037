"""An ESP32's bootloader, through esptool. Being GPL, that is run and never imported."""

import re
import tempfile
from contextlib import suppress
from pathlib import Path

from bridge.flash.builds import Build
from bridge.flash.errors import FlashError
from bridge.flash.programs import run_python
from bridge.flash.terminal import Advance

FAST, SLOW = 460800, 115200
CONNECT_PATIENCE = 40.0
ERASE_PATIENCE = 200.0
_HEAD = 0x9000
"""The bootloader and the partition table. No program starts without them."""


class _NoBootloader(FlashError):
    pass


class Bootloader:
    """A chip that is in it already is never reset, so a BOOT button needs pressing only once."""

    def __init__(self, port: str) -> None:
        self.port = port

    def identify(self) -> tuple[str, bool]:
        """The chip, and whether its flash is blank."""
        try:
            output, head = self._run(SLOW, "--after no-reset", f"read-flash 0 {_HEAD} data")
        except FlashError as error:
            raise FlashError(
                f"Neither MicroPython nor an ESP32's bootloader answers on {self.port}. Hold the "
                f"board's BOOT button, press and release RESET (or EN), and run this again. {error}"
            ) from None
        chip = re.search(r"Connected to (\S+) on", output)
        return chip[1] if chip else "unknown", not head.strip(b"\xff")

    def read(self, advance: Advance) -> bytes:
        return self._transfer("--after no-reset", "read-flash 0 ALL data", advance)

    def write(self, build: Build, image: bytes, advance: Advance) -> None:
        """All is erased first: what another firmware left would look like a damaged filesystem."""
        chip = build.chip.replace("-", "").lower()
        command = f"write-flash --erase-all {build.offset:#x} data"
        try:
            self._transfer(f"--chip {chip}", command, advance, image)
        except FlashError as error:
            raise FlashError(
                f"MicroPython could not be written to {self.port}. The bootloader cannot be "
                f"harmed, so it is safe to run this again. {error}"
            ) from None

    def leave(self) -> None:
        """Let the program that is there run again."""
        with suppress(FlashError):
            self._run(SLOW, "--connect-attempts 1", "read-mac")

    def _transfer(self, options: str, command: str, advance: Advance, data: bytes = b"") -> bytes:
        with suppress(FlashError):  # some adapters and cables lose bytes at speed
            return self._run(FAST, options, command, advance, data)[1]
        return self._run(SLOW, options, command, advance, data)[1]

    def _run(
        self,
        baud: int,
        options: str,
        command: str,
        advance: Advance | None = None,
        data: bytes = b"",
    ) -> tuple[str, bytes]:
        """What esptool said, and what the file `data` then holds."""
        with suppress(_NoBootloader):
            as_it_is = f"{options} --before no-reset --connect-attempts 1"
            return self._call(baud, as_it_is, command, advance, data)
        return self._call(baud, options, command, advance, data)

    def _call(
        self, baud: int, options: str, command: str, advance: Advance | None, data: bytes
    ) -> tuple[str, bytes]:
        def hear(line: str) -> None:
            if advance and (percent := re.search(r"(\d+(\.\d+)?) ?%", line)):
                advance(float(percent[1]) / 100)

        arguments = ["-m", "esptool", "--port", self.port, "--baud", str(baud)]
        arguments += f"{options} {command}".split()
        patience = ERASE_PATIENCE if data else CONNECT_PATIENCE
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "data")
            file.write_bytes(data)
            worked, output = run_python(arguments, file.parent, patience, hear)
            if worked:
                return output, file.read_bytes()
        fault = re.search(r"error occurred: (.*)", output)
        failure = FlashError if "Connected to" in output else _NoBootloader
        raise failure(f"esptool says: {fault[1]}" if fault else "esptool got no answer.")
