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
        self._runs: dict[str, Run] = {}
        self._saved: dict[str, Run] = {}
        self._saving = asyncio.Lock()

    def __getitem__(self, device: Device) -> Run:
        return self._runs.get(self._key(device), Run())

    def __setitem__(self, device: Device, run: Run) -> None:
        self._runs[self._key(device)] = run

    async def load(self, devices: list[Device]) -> None:
        for key in map(self._key, devices):
            stored = [await self._database.setting(f"{key}:{end}") for end in ("timer", "cap")]
            ends = (ms / 1000 - _offset() if ms else math.inf for ms in stored)
            self._runs[key] = self._saved[key] = Run(*ends)

    async def save(self) -> None:
        """Raises `StoreError`."""
        async with self._saving:
            for key, run in list(self._runs.items()):
                for name, end in vars(run).items():
                    if end != getattr(self._saved.get(key, Run()), name):
                        ms = 0 if end == math.inf else round((end + _offset()) * 1000)
                        await self._database.set_setting(f"{key}:{name}", ms)
                self._saved[key] = run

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

    def _key(self, device: Device) -> str:
        """By its place on the gear, so that a run outlasts a change of name."""
        return ":".join([self._prefix, *map(str, device.options.values())])


def _offset() -> float:
    return time.time() - asyncio.get_running_loop().time()
