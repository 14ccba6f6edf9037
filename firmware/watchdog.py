"""Reboots a board whose control loop has hung, which leaves its outputs idle."""

from firmware.hardware import Hardware

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

TIMEOUT_MS = 8000
"""About the longest that an RP2040 can count."""


class Watchdog:
    def __init__(self, model: str, hardware: Hardware) -> None:
        self._model = model
        self._machine = hardware.module("machine")
        self._timer: Any = None
        self._armed = False
        self.spared: Callable[[], bool] = lambda: False
        """Whether the board may be held up for longer just now."""

    def feed(self) -> None:
        """The first call arms it."""
        if self._timer is not None and self.spared():
            self.release()
            return
        if not self._armed:
            self._timer, self._armed = self._machine.WDT(timeout=TIMEOUT_MS), True
        self._timer.feed()

    def release(self) -> None:
        """It outlives Ctrl-C and has no call to stop it, so it would reboot a board mid-flash."""
        if self._timer is None:
            return
        self._armed = False
        if self._model.startswith("esp32"):
            self._machine.WDT(timeout=3600000).feed()
        else:
            # Writing to a register's alias at +0x3000 clears bits: here ENABLE in WATCHDOG_CTRL.
            control = 0x400D8000 if self._model.startswith("pico2") else 0x40058000
            self._machine.mem32[control + 0x3000] = 1 << 30
