"""When each output on gear must be off. Stored, as its own timer may fail or be lacking."""

import asyncio
import logging
import math
import time
from dataclasses import dataclass
from typing import Literal

from bridge.devices import Device
from bridge.store import Database, StoreError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """On the event loop's clock."""

    timer: float = math.inf
    """The end of its `for`."""
    cap: float = math.inf
    """The end of its `max_on`."""

    @property
    def ends(self) -> float:
        return min(self.timer, self.cap)

    @property
    def cause(self) -> Literal["timer", "max_on"]:
        return "max_on" if self.cap < self.timer else "timer"


class Ledger:
    """One gear's runs, and the last stop that it has obeyed. A simulation's are kept apart."""

    def __init__(self, database: Database, gear: str, *, simulated: bool) -> None:
        self._database = database
        self._prefix = f"{'simulated_' * simulated}gear:{gear}"
        self._times: dict[str, float] = {}
        self._saved: dict[str, float] = {}
        self._saving = asyncio.Lock()

    def __getitem__(self, device: Device) -> Run:
        return Run(self._time(device, "timer"), self._time(device, "cap"))

    def __setitem__(self, device: Device, run: Run) -> None:
        self._times |= {self._key(device, "timer"): run.timer, self._key(device, "cap"): run.cap}

    def ended(self, device: Device, now: float) -> None:
        self[device] = Run()
        if device.min_off:
            self._times[self._key(device, "ended")] = now

    def rested(self, device: Device, now: float) -> float:
        """Seconds since its last run."""
        ended = self._time(device, "ended")
        return math.inf if ended == math.inf else max(0, now - ended)

    async def load(self, devices: list[Device]) -> None:
        for key in (self._key(d, what) for d in devices for what in ("timer", "cap", "ended")):
            if ms := await self._database.setting(key):
                self._times[key] = self._saved[key] = ms / 1000 - _offset()

    async def save(self) -> None:
        """Raises `StoreError`."""
        async with self._saving:
            for key, time_ in list(self._times.items()):
                if time_ != self._saved.get(key, math.inf):
                    ms = 0 if time_ == math.inf else round((time_ + _offset()) * 1000)
                    await self._database.set_setting(key, ms)
                    self._saved[key] = time_

    async def missed(self, generation: int) -> bool:
        """Whether it has yet to obey that stop. A stop from before it was set up is not its."""
        if stored := await self._database.setting(f"{self._prefix}:stop"):
            return stored != generation + 1
        await self.obeyed(generation)
        return False

    async def obeyed(self, generation: int) -> None:
        try:
            await self._database.set_setting(f"{self._prefix}:stop", generation + 1)
        except StoreError as error:  # after a restart it is switched off once more
            log.debug("Could not store a stop as obeyed: %s", error)

    def _time(self, device: Device, what: str) -> float:
        return self._times.get(self._key(device, what), math.inf)

    def _key(self, device: Device, what: str) -> str:
        """By its place on the gear, so that a run outlasts a change of name."""
        return ":".join([self._prefix, *map(str, device.options.values()), what])


def _offset() -> float:
    return time.time() - asyncio.get_running_loop().time()
