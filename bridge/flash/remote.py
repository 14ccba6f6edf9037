"""A board's MicroPython, through mpremote.

Nothing that mpremote prints is ever shown: a board that restarts mid-copy echoes what it is sent.
"""

import json
import re
import tempfile
import time
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from bridge.boards.link import LinkError
from bridge.boards.port import open_device, release_device
from bridge.config import Board
from bridge.flash import agent
from bridge.flash.bundle import Bundle, write_private
from bridge.flash.errors import FlashError
from bridge.flash.programs import run_python
from bridge.flash.survey import Survey, sha
from bridge.flash.terminal import Advance

PROMPT_PATIENCE = 5.0
"""Seconds for a board to show that it runs MicroPython. Opening its port may have restarted it."""
PATIENCE = 15.0
"""Seconds for each answer after that."""
_PROMPT = b">>> "
_PIECE = 3072

Report = dict[str, Any]


class _Silence(FlashError):
    pass


class Remote:
    def __init__(self, board: Board, port: str) -> None:
        self.port = port
        self._board = board

    def survey(self, ours: bool = False) -> Survey | None:
        """Interrupts the board's program. None if no MicroPython answers.

        A soft reset ends the timers and threads of someone's program, but hangs in a boot.py that
        never returns, so both ways are tried. Our firmware is spared it: it would release pins.
        """
        for resume in (ours, not ours):
            if not self._interrupt():
                return None
            with suppress(_Silence):
                *files, facts = self._call(["survey()"], lambda report: None, resume)
                return Survey(**facts, files={file["path"]: file["hash"] for file in files})
        return None

    def read(self, paths: Sequence[str], advance: Advance) -> dict[str, bytes]:
        files = {path: bytearray() for path in paths}
        hashes = {}

        def take(said: Report) -> None:
            files[said["path"]] += b64decode(said.get("data", ""))
            if "hash" in said:
                hashes[said["path"]] = said["hash"]
                advance(len(hashes) / len(paths))

        self._call([f"dump({list(paths)!r})"], take)
        if hashes != {path: sha(bytes(data)) for path, data in files.items()}:
            raise self._garbled()
        return {path: bytes(data) for path, data in files.items()}

    def install(self, files: Bundle, unwanted: Sequence[str], advance: Advance) -> None:
        """Stage the files, and have the board check them and swap them in, in this order."""
        # As calls, since `mpremote cp` makes a round trip for every 256 bytes.
        calls = [
            f"stage({number}, {at}, {b64encode(data[at : at + _PIECE])!r})"
            for number, data in enumerate(files.values())
            for at in range(0, len(data), _PIECE)
        ]
        hashes = {path: sha(data) for path, data in files.items()}
        calls.append(f"commit({list(hashes.items())!r}, {list(unwanted)!r})")
        done = count(1)
        reports = self._call(calls, lambda report: advance(min(1, next(done) / len(calls))))
        if {said["path"]: said["hash"] for said in reports if "hash" in said} != hashes:
            raise self._garbled()

    def restart(self, into_bootloader: bool = False) -> None:
        """A hard reset, since main.py does not run after mpremote's soft one."""
        # The port may vanish under mpremote. What comes next finds out whether this worked.
        with suppress(FlashError, LinkError):
            if self._interrupt():
                command = "bootloader" if into_bootloader else "reset"
                self._mpremote(["resume", command], {}, lambda line: None)

    def _interrupt(self) -> bool:
        """Whether a prompt appears. mpremote sends one Ctrl-C, which a starting board misses."""
        device = open_device(self.port, self._board.dtr, self._board.rts)
        deadline, heard = time.monotonic() + PROMPT_PATIENCE, b""
        try:
            with suppress(OSError):
                while _PROMPT not in heard and time.monotonic() < deadline:
                    device.write(b"\x03\x02")  # Ctrl-B leaves a raw REPL
                    heard = heard[-len(_PROMPT) :] + device.read_until(_PROMPT)
        finally:
            release_device(device)
        return _PROMPT in heard

    def _call(
        self, calls: Sequence[str], on_report: Callable[[Report], object], resume: bool = True
    ) -> list[Report]:
        """Send the agent, and call it. Through files, as a call may hold secrets."""
        texts = [Path(agent.__file__).read_bytes(), *(call.encode() for call in calls)]
        scripts = {f"{number}.py": text for number, text in enumerate(texts)}
        reports = []

        def hear(line: str) -> None:
            if line.startswith(agent.MARK):
                try:
                    reports.append(json.loads(line.removeprefix(agent.MARK)))
                    on_report(reports[-1])
                except (ValueError, KeyError):
                    raise self._garbled() from None

        runs = [word for name in scripts for word in ("run", name, "+")]
        self._mpremote(["resume", *runs] if resume else runs, scripts, hear)
        return reports

    def _mpremote(
        self, commands: Sequence[str], scripts: Bundle, on_line: Callable[[str], None]
    ) -> None:
        program = ["-m", "mpremote"]
        if not (self._board.dtr and self._board.rts):
            launcher = Path(__file__).with_name("mpremote_lines.py")
            program = ["-P", str(launcher), str(int(self._board.dtr)), str(int(self._board.rts))]
        arguments = [*program, "connect", f"port:{self.port}", *commands]
        with tempfile.TemporaryDirectory() as folder:
            write_private(scripts, Path(folder))
            worked, output = run_python(arguments, Path(folder), PATIENCE, on_line)
        if not worked:
            raise self._explain(output)

    def _explain(self, output: str) -> FlashError:
        if "failed to access" in output:
            return FlashError(
                f"{self.port} was unplugged, or another program has taken it. Close Thonny, "
                "a serial monitor or another pintalk, and run this again."
            )
        if re.search(r"^OSError: (28|.*ENOSPC)", output, re.MULTILINE):
            return FlashError("The board's storage is full. Delete some of its files.")
        return _Silence(
            f"The board on {self.port} stopped answering. Check the cable, and run this again."
        )

    def _garbled(self) -> FlashError:
        return FlashError(
            f"Data was damaged on the way through {self.port}. Try another cable, and run this "
            "again."
        )
