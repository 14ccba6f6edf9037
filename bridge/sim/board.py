"""One simulated board: the real firmware, on fake pins, with a cable and a radio."""

import asyncio
import logging
from typing import Any

from bridge.sim.cable import Cable
from bridge.sim.hardware import FakeHardware
from bridge.sim.network import Network
from firmware import app

log = logging.getLogger(__name__)


class SimulatedBoard(FakeHardware):
    def __init__(self, model: str) -> None:
        super().__init__(model)
        self.cable = Cable()
        self._firmware: asyncio.Task[None] | None = None

    async def receive(self) -> bytes:
        return await self.cable.receive()

    def transmit(self, data: bytes) -> int:
        return self.cable.transmit(data)

    def power_on(self, identity: dict[str, Any]) -> None:
        self.identity = identity
        self.modules["network"] = Network()
        self.cable.forget()
        self._firmware = asyncio.create_task(self._run())

    async def power_off(self) -> None:
        """Its flash, and what its sensors feel, are kept."""
        if self._firmware:
            self._firmware.cancel()
            await asyncio.wait([self._firmware])
        self.power_cycle()

    async def _run(self) -> None:
        try:
            while True:
                await app.run(self.identity, self)  # returns to be restarted
                self.power_cycle()
                self.modules["network"] = Network()
                self.cable.forget()
        except Exception:
            log.exception("The firmware of %s has crashed", self.identity["name"])
