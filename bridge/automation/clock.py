"""The machine's two clocks, behind a seam that tests replace."""

import asyncio
import sys
import time
from pathlib import Path

BOOTING = 600
"""Seconds after the machine starts in which its date may still be put right."""

_TIMESYNC = Path("/run/systemd/timesync")


class Clock:
    def now(self) -> float:
        """Unix time. It jumps when the date is set."""
        return time.time()

    def uptime(self) -> float:
        """Seconds since the machine started. It never jumps, and counts a laptop's sleep."""
        if sys.platform == "win32":
            return time.monotonic()
        return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))

    def awaits_network(self) -> bool:
        """A Raspberry Pi wakes up at the time when it was shut down, until systemd corrects it."""
        return _TIMESYNC.is_dir() and not (_TIMESYNC / "synchronized").exists()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
