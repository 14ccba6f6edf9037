"""An emulated Pico with the firmware on it, and the fake of each device's chip wired to it."""

import json
from collections.abc import Mapping

from benchmarks.emulator import Pico
from benchmarks.lockstep import Cable
from bridge.boards.settings import board_settings
from bridge.commands import DeviceState, parse_typed
from bridge.config import parse_config
from bridge.devices.fake import Fake, PinId, Wiring
from bridge.drivers.adc import FakeVoltage
from bridge.flash.bundle import MAIN, MAIN_FILE, SLOT
from bridge.sim.declared import fake_of, feeling
from firmware import protocol

# Notes the longest that each driver keeps the board, a garbage collection included.
STOPWATCH = f"""
import json, sys, time
sys.path.insert(0, {SLOT.rstrip("/")!r})
from firmware.settings import driver_module
longest = {{}}
def timed(name, method):
    def call(*args):
        began = time.ticks_us()
        try:
            return method(*args)
        finally:
            longest[name] = max(longest.get(name, 0), time.ticks_diff(time.ticks_us(), began))
    return call
with open("settings.json") as file:
    settings = json.load(file)
for name in set(spec["driver"] for spec in settings["devices"] + settings.get("shared", [])):
    kind = __import__(driver_module(name), None, None, ["Driver"]).Driver
    methods = [m for m in ("sample", "show", "act", "tick", "halt") if hasattr(kind, m)]
    sys.modules[driver_module(name)].Driver = type(
        name, (kind,), {{m: timed(driver_module(name)[17:], getattr(kind, m)) for m in methods}}
    )
"""


class Bench:
    def __init__(
        self, pico: Pico, board: str, devices: Mapping[str, str], *, timed: bool = True
    ) -> None:
        lines = "".join(f"\n  {name}: {{{text}}}" for name, text in devices.items())
        self.config = parse_config(
            f"boards:\n  bench: {{model: pico, link: serial, {board}}}\ndevices:{lines}"
        )
        self.pico = pico
        self.levels: dict[PinId, float | None] = {}
        """Of the expanders' pins."""
        self.wiring = Wiring(self.levels.__setitem__)
        settings = json.loads(board_settings(self.config, "bench"))
        for spec in (*settings.get("shared", ()), *settings["devices"]):
            if fake := fake_of(spec["driver"], {}):
                self.wiring.add(fake, spec)
        pico.i2c = self.wiring.chips
        for pin, line in self.wiring.lines.items():
            if isinstance(pin, int) and type(line).edge is not Fake.edge:
                pico.attach(pin, line.edge)
        self._settle()
        self._cable = Cable(pico, self.config)
        if timed:
            pico.install({MAIN_FILE: STOPWATCH.encode() + MAIN})
            pico.reset()
        self._cable.connect()
        self.run = self._cable.run

    def feel(self, name: str, readings: Mapping[str, float] | None) -> None:
        """None breaks it."""
        device, inputs = self.config.devices[name], self.wiring.inputs
        for measure, value in readings.items() if readings else [(None, None)]:
            place, values = feeling(device, measure, value, inputs)
            inputs[place] = values
        self._settle()

    def do(self, *lines: str) -> None:
        for line in lines:
            step = parse_typed(self.config.catalog, line)
            device = self.config.devices[str(step.args["device"])]
            move = device.move_for(self.config.catalog[step.command], step.args)
            answer = self._cable.move(device.name, move)
            assert answer.status == "done", (line, answer, self._log())

    def rises(self, pin: int, line: str, ms: float) -> list[float]:
        """When a pin goes high, in µs, from a command on."""
        self.pico.record([pin])
        self.pico.edges.clear()
        self.do(line)
        self.run(ms)
        return [edge.us for edge in self.pico.edges if edge.pin == pin and edge.level]

    def state(self, name: str) -> DeviceState:
        assert self._cable.session
        state = self._cable.session.state(list(self.config.devices).index(name), self._cable.now)
        assert state, "the board is offline"
        return state

    def fetch(self, name: str) -> bytes:
        assert self._cable.session
        got: list[bytes | None] = []
        self._cable.session.fetch(
            list(self.config.devices).index(name), got.append, self._cable.now
        )
        self.run(5000, lambda: bool(got))
        assert got[0]
        return got[0]

    def heap(self) -> int:
        """Free bytes, after a collection."""
        self.pico.write(protocol.WHO + b"\n")
        while True:
            line = self.pico.read_until(b"\r\n").strip()
            if answer := protocol.introduction(line):
                return int(answer["heap"])

    def _log(self) -> str:
        self.run(15_000)
        return self.pico.exec("print(open('pintalk-log.json').read())")

    def _settle(self) -> None:
        for pin, line in self.wiring.lines.items():
            if isinstance(pin, int):
                self.pico.set_pin(pin, line.level())
            if pin == "chip":
                self.pico.set_adc(4, (0.706 - (line.felt()[0] - 27) * 0.001721) / 3.3)
            elif isinstance(line, FakeVoltage):
                self.pico.set_adc(int(pin) - 26, line.felt()[0] / 65535)
