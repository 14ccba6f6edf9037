"""Simulated boards joined to the bridge's real links, all on loopback."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from secrets import token_urlsafe

from bridge.backends.fakes.base import FakeGear
from bridge.boards.link import Link
from bridge.boards.provision import identity
from bridge.boards.settings import board_settings
from bridge.boards.transport import Links, open_links
from bridge.commands import Trait, fold
from bridge.config import Board, Config, Device, Secrets
from bridge.config.model import Mqtt
from bridge.drivers.ir_codes import read_code
from bridge.forms.values import Invalid
from bridge.sim import network
from bridge.sim.board import SimulatedBoard
from bridge.sim.declared import chip_of, chosen_measure, install_plugins, span
from bridge.sim.gear import SimulatedGear
from firmware.settings import SETTINGS_FILE


class _CuttableLink:
    """While cut it loses frames both ways, and tells nobody."""

    def __init__(self, link: Link) -> None:
        self.cut = False
        self.window = link.window
        self.close = link.close
        self._link = link

    @property
    def trouble(self) -> str | None:
        return self._link.trouble

    def start(self, on_frame: Callable[[bytes], None], on_change: Callable[[bool], None]) -> None:
        self._link.start(lambda frame: None if self.cut else on_frame(frame), on_change)

    def send(self, frame: bytes) -> bool:
        return self.cut or self._link.send(frame)


class Simulation:
    """A name or value that will not do raises ValueError, with a message fit to show."""

    def __init__(
        self, config: Config, boards: dict[str, SimulatedBoard], links: Links, broker: str | None
    ) -> None:
        self.secret = token_urlsafe(32)
        self.boards = boards
        self.gear = SimulatedGear()
        self.gear.configure(config)
        self._config = config
        self._real_links = links
        self._broker = broker
        self._links: dict[str, _CuttableLink] = {}
        self.links: Mapping[str, Link] = self._links
        self._power = asyncio.Lock()

    async def add(self, boards: Iterable[Board], config: Config) -> None:
        """Flash and power these boards of a config, on ports and a broker of its own."""
        wifi = {"WIFI_SSID": network.SSID, "WIFI_PASSWORD": network.PASSWORD}
        secrets, wired = Secrets({"PINTALK_SECRET": self.secret, **wifi}), {}
        for board in boards:
            simulated = self.boards[board.name] = SimulatedBoard(board.model)
            port = await simulated.cable.plug() if board.link == "serial" else board.port
            wired[board.name] = board.model_copy(update={"port": port})
        ours = Config(boards=wired, mqtt=Mqtt(url=self._broker, listen="127.0.0.1:0"))
        await self._real_links.add(wired.values(), ours, secrets)
        listening = "" if self._broker else f":{self._real_links.broker_port or 0}"
        ours = Config(boards=wired, mqtt=Mqtt(url=self._broker, advertise=f"127.0.0.1{listening}"))
        for name in wired:
            simulated = self.boards[name]
            install_plugins(config, simulated)
            simulated.files[SETTINGS_FILE] = board_settings(config, name)
            simulated.power_on(identity(ours, name, secrets))
            self._links[name] = _CuttableLink(self._real_links[name])

    def reconfigure(self, config: Config) -> None:
        """Each device gets its chip when its board takes it on."""
        self._config = config
        self.gear.configure(config)
        for board in self.boards.values():
            install_plugins(config, board)

    def pins(self) -> dict[str, dict[str, float]]:
        """Each output's electrical level, from 0 to 1. A pin that nothing drives reads 0."""
        return {
            name: {
                str(pin): board.levels.get(pin, 0)
                for target in self._config.targets_by_board[name]
                for _, pin, use in target.pin_uses()
                if target.has(Trait.OUTPUT) and use in ("output", "pwm")
            }
            for name, board in self.boards.items()
            if name in self._config.boards
        }

    def plug(self, device: str, connected: bool) -> None:
        """Unplug the chip that carries a device, such as its expander, or plug it in again."""
        found = self._device(device, "device", lambda each: each.board in self.boards)
        hardware, place = self.boards[found.board], chip_of(found, self._config.boards[found.board])
        if not connected:
            hardware.feel(place, None)
        elif hardware.inputs.get(place, ()) is None:
            del hardware.inputs[place]

    def press(self, device: str, code: str) -> None:
        """Press a key of a remote that is pointed at a device's receiver."""
        found = self._device(device, "receiver on", lambda d: d.options.get("receiver") is not None)
        try:
            durations = read_code(code).durations
        except Invalid as problem:
            raise ValueError(str(problem)) from None
        self.boards[found.board].beam(found.options["receiver"], list(durations))

    def set(self, device: str, measure: str | None, value: float | None) -> None:
        """Make a sensor read this value. None breaks it."""
        sensor = self._sensor(device)
        if value is not None and not math.isfinite(value):
            raise ValueError("A reading must be a number.")
        measures = {fold(known): known for known in sensor.measures}
        measure = measure and measures.get(fold(measure), measure)
        if sensor.board in self.boards:
            self.boards[sensor.board].set_reading(sensor, measure, value)
            return
        for each in sensor.measures if value is None else [chosen_measure(sensor, measure)]:
            self.gear.fakes[sensor.board].set_reading(each, value)

    def span(self, device: str, measure: str) -> tuple[float, float]:
        """The lowest and highest value that `set` takes."""
        return span(self._sensor(device), measure)

    def carrier(self, said: str) -> str:
        """A board, or another maker's gear, which may also go by the name of a device on it."""
        config, gear = self._config, self.gear.fakes
        named = config.devices.get(config.device_names.get(fold(said), ""))
        known = {fold(name): name for name in gear} | dict(config.board_names)
        if name := known.get(fold(said)) or (named and named.board in gear and named.board):
            return name
        raise ValueError(f"There is no board {said}. {_choices([*self.boards, *gear])}")

    def is_cut(self, board: str) -> bool:
        return self._link_of(board).cut

    async def cut(self, board: str) -> None:
        self._link_of(board).cut = True

    async def mend(self, board: str) -> None:
        link = self._link_of(board)
        link.cut = False
        if isinstance(link, FakeGear):
            link.announce()

    async def reboot(self, board: str) -> None:
        name = self.carrier(board)
        if name in self.gear.fakes:
            self.gear.fakes[name].reboot()
            return
        simulated = self.boards[name]
        async with self._power:
            await simulated.power_off()
            simulated.power_on(simulated.identity)

    def _sensor(self, said: str) -> Device:
        return self._device(said, "sensor", lambda device: device.has(Trait.READS))

    def _device(self, said: str, what: str, fits: Callable[[Device], bool]) -> Device:
        devices = {name: device for name, device in self._config.devices.items() if fits(device)}
        if device := devices.get(self._config.device_names.get(fold(said), "")):
            return device
        raise ValueError(f"There is no {what} {said}. {_choices(list(devices))}")

    def _link_of(self, board: str) -> _CuttableLink | FakeGear:
        name = self.carrier(board)
        return self.gear.fakes.get(name) or self._links[name]


@asynccontextmanager
async def simulate(config: Config, broker: str | None = None) -> AsyncIterator[Simulation]:
    """Ignores the config's ports and broker, so that it can never reach a real board.

    `broker` is the URL of an open broker on loopback to use in place of the embedded one.
    """
    boards: dict[str, SimulatedBoard] = {}
    async with AsyncExitStack() as stack:
        stack.push_async_callback(_put_away, boards)
        links = await stack.enter_async_context(open_links(Config(), Secrets({})))
        stack.push_async_callback(_power_off, boards)
        simulation = Simulation(config, boards, links, broker)
        await simulation.add(config.boards.values(), config)
        yield simulation


async def _power_off(boards: Mapping[str, SimulatedBoard]) -> None:
    await asyncio.gather(*(board.power_off() for board in boards.values()))


async def _put_away(boards: Mapping[str, SimulatedBoard]) -> None:
    await asyncio.gather(*(board.cable.unplug() for board in boards.values()))


def _choices(names: list[str]) -> str:
    return f"Choose from {', '.join(names[:20])}." if names else "None is configured."
