"""No driver keeps its board for over 50 ms, by the time that its pins and its bus take."""

import asyncio

import pytest

from bridge.config.declarations import STANDARD
from bridge.sim.hardware import FakeHardware
from tests.drivers.support import I2C, PORTS, ask, running
from tests.wire.support import virtual

ON_I2C = [driver.name for driver in STANDARD.drivers.values() if driver.on_i2c and driver.measures]
DEVICES = [
    *((f"kind: sensor, driver: {name}", None) for name in ON_I2C),
    ("kind: sensor, driver: ds18b20, pin: 2", None),
    ("kind: sensor, driver: hcsr04, pin: 2, echo_pin: 13", None),
    ("kind: relay, pin: bank.0", "relay on it"),
    ("kind: display", "display show it hello"),
    ("kind: led, driver: neopixel, pin: 2, count: 1000, rgbw: true", "led effect it fire"),
    ("kind: stepper, driver: stepdir, pins: [2, 13], travel: 9, speed: 1", "stepper move it 90"),
    ("kind: stepper, driver: stepdir, pins: [2, 13], travel: 900", "stepper move it 90"),
]


class Stopwatch(FakeHardware):
    """Adds up what is waited for until the firmware's loop gets a turn."""

    longest = held = 0

    def block(self, us):
        super().block(us)
        self.held += us
        self.longest = max(self.longest, self.held)

    async def pause(self, ms):
        self.held = 0
        await super().pause(ms)


@pytest.mark.parametrize("model", PORTS)
@pytest.mark.parametrize(("text", "line"), DEVICES)
@virtual
async def test_sound_unplugged_or_shorted(text, line, model):
    bus = f"{I2C}, expanders: {{bank: {{chip: mcp23017}}}}" if "bank" in text else I2C
    async with running(model, bus, hardware=Stopwatch, it=text) as rig:
        board = rig.hardware
        board.held = 0  # Taking on its settings was a turn of its own.
        unplugged = dict.fromkeys(board.wiring.fakes)
        for trouble in (int, lambda: board.inputs.update(unplugged), lambda: board.shorted.add(5)):
            trouble()
            if line:
                await ask(rig, line)
            await asyncio.sleep(7.01)
        assert 0 < board.longest <= 50_000
