"""One board of these devices, on the rig, commanded as one types."""

import asyncio

import pytest

from bridge.commands import parse_typed
from bridge.config import ConfigError, parse_config
from bridge.conversation.wording import Wording
from bridge.devices.describe import describe
from bridge.sim.hardware import FakeHardware
from tests.wire.support import online

I2C = "i2c: {sda: 4, scl: 5}"
PORTS = ["pico", "esp32"]


def setup(model="pico", board=I2C, **devices):
    lines = "".join(f"\n  {name}: {{{text}}}" for name, text in devices.items())
    return parse_config(
        f"boards:\n  bench: {{model: {model}, link: serial, {board}}}\ndevices:{lines}"
    )


def mistake(*args, **devices):
    with pytest.raises(ConfigError) as error:
        setup(*args, **devices)
    assert len(error.value.args) == 1, error.value
    return str(error.value)


def running(*args, hardware=FakeHardware, **devices):
    return online(setup(*args, **devices), hardware)


async def ask(rig, line):
    step = parse_typed(rig.config.catalog, line)
    device = rig.config.devices[step.args["device"]]
    move = device.move_for(rig.config.catalog[step.command], step.args)
    return await rig.fleet.move(device.name, move)


async def do(rig, line):
    answer = await ask(rig, line)
    assert answer.status == "done", answer
    return answer.state


async def read(rig, name="it"):
    """A fresh reading, however long the chip takes to start."""
    while (answer := await rig.fleet.read(name)).status != "done":
        await asyncio.sleep(0.1)
    return answer.state


def feel(rig, name="it", **readings):
    for measure, value in readings.items():
        rig.hardware.set_reading(rig.config.devices[name], measure, value)


def told(rig, name="it", language="en"):
    note = describe(rig.config.devices[name], rig.fleet.state(name))
    return Wording(rig.config.catalog, rig.config).note(note, language)
