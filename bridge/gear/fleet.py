"""All the gear of a set-up, as one back end."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from bridge.commands import DeviceState, Move, Note
from bridge.config import Config
from bridge.devices import Device
from bridge.devices.broker import Broker
from bridge.devices.reports import Answer, Event, Presence
from bridge.devices.via import Via
from bridge.gear.keeper import Keeper
from bridge.gear.runs import Ledger
from bridge.store import Database

log = logging.getLogger(__name__)


class GearFleet:
    def __init__(
        self,
        database: Database,
        broker: Broker | None,
        generation: Callable[[], int],
        stand_in: Callable[[Via], Via] | None = None,
    ) -> None:
        """`generation` gives the last stop's. A simulation puts a `stand_in` for each via."""
        self.keepers: dict[str, Keeper] = {}
        self._database = database
        self._broker = broker
        self._generation = generation
        self._stand_in = stand_in
        self._devices: dict[str, Device] = {}
        self._subscribers: list[Callable[[Event], None]] = []
        self._running = False

    async def configure(self, config: Config) -> None:
        """Gear whose devices are unchanged is not disturbed, and any other keeps its deadlines."""
        wanted = {
            name: on for name, on in config.targets_by_board.items() if name not in config.boards
        }
        keepers = {}
        for name, keeper in self.keepers.items():
            if _settings(keeper.devices) == _settings(wanted.get(name, [])):
                keepers[name] = keeper
            else:
                await keeper.hand_over(wanted.get(name, []))
        for name, devices in wanted.items():
            if name in keepers:
                continue
            via = config.declared.vias[str(devices[0].via)]
            ledger = Ledger(self._database, f"{via.name}:{name}", simulated=bool(self._stand_in))
            via = self._stand_in(via) if self._stand_in else via
            keepers[name] = Keeper(
                via, devices, config.interlocks, ledger, self._broker, self._emit
            )
            await keepers[name].load(self._generation())
        old, self.keepers = self.keepers, keepers
        self._devices = {
            device.name: device for each in keepers.values() for device in each.devices
        }
        for name, keeper in old.items():
            if keepers.get(name) is not keeper:
                keeper.close()
        for name, keeper in keepers.items():
            if self._running and old.get(name) is not keeper:
                keeper.start()

    def carries(self, target: str) -> bool:
        return target in self._devices

    def start(self) -> None:
        self._running = True
        for keeper in self.keepers.values():
            keeper.start()

    async def close(self) -> None:
        for keeper in self.keepers.values():
            keeper.close()

    def subscribe(self, callback: Callable[[Event], None]) -> None:
        self._subscribers.append(callback)

    def presence(self, board: str) -> Presence:
        return self.keepers[board].presence

    def state(self, target: str) -> DeviceState | None:
        device = self._devices[target]
        return self.keepers[device.board].state(device)

    async def wait_online(self, *boards: str) -> None:
        for name in boards or list(self.keepers):
            await self.keepers[name].online.wait()

    async def move(self, target: str, move: Move) -> Answer:
        device = self._devices[target]
        return await self.keepers[device.board].move(device, move)

    async def read(self, target: str) -> Answer:
        device = self._devices[target]
        return await self.keepers[device.board].read(device)

    def stop(self) -> Awaitable[dict[str, Answer]]:
        sent = {name: keeper.stop(self._generation()) for name, keeper in self.keepers.items()}

        async def answers() -> dict[str, Answer]:
            return {name: await answer for name, answer in sent.items()}

        return asyncio.ensure_future(answers())

    def standing(self) -> tuple[Note, ...]:
        """The switch-offs that are owed."""
        owed = (device for keeper in self.keepers.values() for device in keeper.owed())
        return tuple(Note("gear_owed", device=device.name) for device in owed)

    def _emit(self, event: Event) -> None:
        for subscriber in self._subscribers:
            try:
                subscriber(event)
            except Exception:
                log.exception("A subscriber failed on %s", event)


def _settings(devices: list[Device]) -> list[object]:
    """Declarations are made anew with each reading of the file, so their names stand for them."""
    return [
        (device.driver, device.measures, dict(device) | {"declared_kind": 0, "declared_driver": 0})
        for device in devices
    ]
