"""A board's small log: its starts and their causes, its faults, and its last crash.

Lines are kept in memory, and reach the flash only when the firmware starts or ends.
"""

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.hardware import Hardware

JOURNAL_FILE = "pintalk-log.json"
MAX_LINES = 12
MAX_LINE = 80
MAX_CRASH = 300


class Journal:
    def __init__(self, hardware: "Hardware") -> None:
        self._hardware = hardware
        self.cause = "power"
        """Why the firmware started."""
        self._expected: str | None = "usb"
        try:
            with hardware.open(JOURNAL_FILE, "rb") as file:
                starts, self._expected, crash, lines = json.loads(file.read())[:4]
            self.starts: int = starts + 1
        except (OSError, ValueError, TypeError):
            self.starts, crash, lines = 1, None, []
        self._crash: list[Any] | None = crash
        self._lines: list[list[Any]] = lines

    def entries(self) -> "list[list[Any]]":
        """Oldest first. Each has the number of its start, the uptime in seconds, and a text."""
        entries = self._lines + ([self._crash] if self._crash else [])
        order = sorted((entry[0], entry[1], at) for at, entry in enumerate(entries))
        return [entries[at] for _, _, at in order]

    def add(self, text: str) -> None:
        line = self._entry(text[:MAX_LINE])
        last = self._lines[-1] if self._lines else line[:2] + [""]
        if last[0] != line[0] or last[2] != line[2]:
            self._lines = self._lines[1 - MAX_LINES :] + [line]

    def start(self, fell_back: bool) -> None:
        machine = self._hardware.module("machine")
        cause = machine.reset_cause() if hasattr(machine, "reset_cause") else None
        # A Pico reports a restart that was asked for as its watchdog's, so our own note decides.
        if fell_back:
            self.cause = "fallback"
        elif self._expected in ("asked", "update", "crash"):
            self.cause = self._expected
        elif cause is not None and cause != machine.PWRON_RESET:
            self.cause = self._expected or ("watchdog" if cause == machine.WDT_RESET else "reset")
        self.add("started: " + self.cause)
        self._store(None)

    def end(self, why: str, traceback: str = "") -> None:
        if traceback:
            self._crash = self._entry(traceback.strip()[-MAX_CRASH:])
        self._store(why)

    def _entry(self, text: str) -> "list[Any]":
        return [self.starts, self._hardware.now() // 1000, text]

    def _store(self, expected: "str | None") -> None:
        data = json.dumps([self.starts, expected, self._crash, self._lines]).encode()
        try:
            with self._hardware.open(JOURNAL_FILE + ".new", "wb") as file:
                file.write(data)
            self._hardware.rename(JOURNAL_FILE + ".new", JOURNAL_FILE)
        except OSError:
            pass  # A full flash must not keep the board from working.
