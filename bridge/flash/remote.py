"""A board's MicroPython, through mpremote.

Nothing that mpremote prints is ever shown: a board that restarts mid-copy echoes what it is sent.
"""

import json
import re
import tempfile
from base64 import b64decode
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from bridge.config import Board
from bridge.flash import agent
from bridge.flash.bundle import MAIN_FILE, Bundle, write_private
from bridge.flash.errors import FlashError
from bridge.flash.programs import run_python
from bridge.flash.survey import Survey, sha

PROMPT_PATIENCE = 7.0
"""Seconds for a board to show that it runs MicroPython."""
COPY_PATIENCE = 30.0

Advance = Callable[[float], None]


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
            with suppress(_Silence):
                *files, facts = self._run(["run", "0.py"], ["survey()"], resume=resume)
                return Survey(**facts, files={file["path"]: file["hash"] for file in files})
        return None

    def read(self, paths: Sequence[str], advance: Advance) -> dict[str, bytes]:
        files = {path: bytearray() for path in paths}
        hashes = {}

        def take(said: dict[str, Any]) -> None:
            files[said["path"]] += b64decode(said.get("data", ""))
            if "hash" in said:
                hashes[said["path"]] = said["hash"]
                advance(len(hashes) / len(paths))

        self._run(["run", "0.py"], [f"dump({list(paths)!r})"], COPY_PATIENCE, on_report=take)
        if hashes != {path: sha(bytes(data)) for path, data in files.items()}:
            raise self._garbled()
        return {path: bytes(data) for path, data in files.items()}

    def install(self, files: Bundle, unwanted: Sequence[str], advance: Advance) -> None:
        """Stage the files, but for any that an interrupted run left whole, and swap them in."""
        assert list(files)[-1] == MAIN_FILE
        hashes = {path: sha(data) for path, data in files.items()}
        staged = {hashes[path][:16]: data for path, data in files.items()}
        unsent = dict(staged)

        def on_line(line: str) -> None:
            if line.startswith("cp "):
                advance(1 - sum(map(len, unsent.values())) / sum(map(len, staged.values())))
                unsent.pop(line.split()[1], None)

        copy = ["fs", "cp", *staged, f":/{agent.STAGE}/"]
        reports = self._run(
            ["run", "0.py", "+", *copy, "+", "run", "1.py"],
            ["prepare()", f"commit({list(hashes.items())!r}, {list(unwanted)!r})"],
            COPY_PATIENCE,
            files=staged,
            on_line=on_line,
        )
        if {report.get("path"): report.get("hash") for report in reports} != hashes:
            raise self._garbled()

    def restart(self, into_bootloader: bool = False) -> None:
        """A hard reset, since main.py does not run after mpremote's soft one."""
        # The port may vanish under mpremote. What comes next finds out whether this worked.
        with suppress(FlashError):
            self._run(["bootloader" if into_bootloader else "reset"])

    def _run(
        self,
        commands: Sequence[str],
        calls: Sequence[str] = (),
        patience: float | None = None,
        *,
        resume: bool = True,
        files: dict[str, bytes] | None = None,
        on_line: Callable[[str], None] = lambda line: None,
        on_report: Callable[[dict[str, Any]], None] = lambda report: None,
    ) -> list[dict[str, Any]]:
        """Each call is the file `N.py` for the commands to run. Returns the agent's reports."""
        scripts = {f"{n}.py": call.encode() + b"\n" for n, call in enumerate(calls)}
        if scripts:  # its functions stay defined for the later ones
            scripts["0.py"] = Path(agent.__file__).read_bytes() + scripts["0.py"]
        reports, said = [], []

        def hear(line: str) -> None:
            if not line.startswith(agent.MARK):
                said.append(line)
                return on_line(line)
            try:
                reports.append(json.loads(line.removeprefix(agent.MARK)))
                on_report(reports[-1])
            except (ValueError, KeyError):
                raise self._garbled() from None

        program = ["-m", "mpremote"]
        if not (self._board.dtr and self._board.rts):
            launcher = Path(__file__).with_name("mpremote_lines.py")
            program = ["-P", str(launcher), str(int(self._board.dtr)), str(int(self._board.rts))]
        connect = ["connect", f"port:{self.port}", *["resume"] * resume]
        with tempfile.TemporaryDirectory() as name:
            write_private(scripts | (files or {}), folder := Path(name))
            if run_python(
                [*program, *connect, *commands], folder, patience or PROMPT_PATIENCE, hear
            ):
                return reports
        raise self._explain("\n".join(said))

    def _explain(self, output: str) -> FlashError:
        if "failed to access" in output:
            return FlashError(
                f"{self.port} was unplugged, or another program has taken it. Close Thonny, "
                "a serial monitor or another pintalk, and run this again."
            )
        if re.search(r"ENOSPC|No space left|OSError: 28", output):
            return FlashError("The board's storage is full. Delete some of its files.")
        return _Silence(
            f"The board on {self.port} stopped answering. Check the cable, and run this again."
        )

    def _garbled(self) -> FlashError:
        return FlashError(
            f"Data was damaged on the way through {self.port}. Try another cable, and run this "
            "again."
        )
