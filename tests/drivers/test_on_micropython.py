"""The drivers and their fakes under the real interpreter, which lacks much that CPython has."""

import asyncio

import pytest

from tests.drivers.support import I2C, PORTS, do, read, setup
from tests.firmware.interpreter import compiled, micropython, until  # noqa: F401

pytestmark = pytest.mark.slow

SENSORS = {
    "bme280": {"temperature": 22, "humidity": 55, "pressure": 1013},
    "sht3x": {"temperature": 22, "humidity": 55},
    "aht20": {"temperature": 22, "humidity": 55},
    "scd4x": {"co2": 600, "temperature": 22, "humidity": 55},
    "bh1750": {"illuminance": 300},
    "ads1115": {"voltage": 0.2},
}
BANKS = f"{I2C}, expanders: {{a: {{chip: pcf8574}}, b: {{chip: mcp23017, address: 0x21}}}}"


@pytest.fixture
def start(request):
    return request.getfixturevalue("micropython")


async def test_every_i2c_sensor_reads(start):
    async with start(setup(**{n: f"kind: sensor, driver: {n}" for n in SENSORS})) as board:
        states = await asyncio.gather(*(read(board, name) for name in SENSORS))
        assert [state.readings for state in states] == list(SENSORS.values())


@pytest.mark.parametrize(
    ("model", "devices", "lines", "changes"),
    [
        (
            "pico",
            {"x": "kind: relay, pin: a.0, active_low: true", "y": "kind: relay, pin: b.9"},
            ["relay on x", "relay on y"],
            [("a.0", 0), ("b.9", 1)],
        ),
        (
            "pico",
            {
                "x": "kind: stepper, driver: uln2003, pins: [6, 7, 8, 9], travel: 8",
                "y": "kind: motor, driver: hbridge, pins: [18, 19]",
            },
            ["stepper move x 100", "motor on y", "motor set y 40 reverse"],
            [(9, 1), (19, 0.4)],
        ),
        (
            "esp32",
            {
                "x": "kind: led, driver: neopixel, pin: 2, count: 9, rgbw: true",
                "y": 'kind: buzzer, pin: 18, tunes: {up: "up:d=32,o=5,b=200:c,e"}',
                "z": "kind: display",
            },
            [
                *(f"led effect x {effect}" for effect in ("rainbow", "breathe", "chase", "fire")),
                "buzzer play y up",
                "display show z 水温",
            ],
            [(2, 1), (18, 0.5)],
        ),
    ],
)
async def test_every_output_moves(start, model, devices, lines, changes):
    async with start(setup(model, BANKS if "relay" in lines[0] else I2C, **devices)) as board:
        for line in lines:
            await do(board, line)
        await until(lambda: set(changes) <= set(board.pins))
        assert not any("fault" in board.fleet.state(name).values for name in devices)


@pytest.mark.parametrize("model", PORTS)
async def test_infrared_is_sent_and_learnt(start, model):
    remote = 'kind: ir, pin: 27, receiver: 14, codes: {on: "nec 1 2"}'
    async with start(setup(model, tv=remote)) as board:
        await do(board, "ir learn tv 消音")
        await board.run("hardware.beam(14, [600, 1200] * 10 + [600])")
        await until(lambda: board.fleet.state("tv").values.get("heard"))
        assert await board.fleet.fetch("tv") == b"\x58\x02\xb0\x04" * 10 + b"\x58\x02"
        await do(board, "ir send tv on")
        await until(lambda: (27, 1) in board.pins)
