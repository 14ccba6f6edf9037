import asyncio

import pytest

from benchmarks.rig import now
from bridge.boards import StateChanged
from bridge.commands import DeviceState, Move
from bridge.sim.hardware import FakeHardware
from tests.wire.support import ON, bench, online, only, virtual

BUTTON = "driver: digital, pin: 4, pull: up, active_low: true, interval: 1h"
SENSORS = [
    ("pico", "driver: adc, pin: 26, scale: [0, 3.3]", "value", 1.234),
    ("esp32", "driver: adc, pin: 34, measure: moisture, scale: [100, 0]", "moisture", 20),
    ("pico", "driver: dht11, pin: 4", "humidity", 61),
    ("esp32c3", "driver: dht22, pin: 4", "temperature", -3.5),
    ("pico2", "driver: ds18b20, pin: 4", "temperature", 0),
    ("pico_w", "driver: hcsr04, pin: 4, echo_pin: 5", "distance", 37.5),
    ("pico2_w", "driver: chip_temperature", "temperature", 41),
    ("esp32_wrover", "driver: chip_temperature", "temperature", 41),
    ("esp32s3", "driver: chip_temperature", "temperature", 41),
    ("esp32", BUTTON, "state", 1),
]


def with_sensor(text, model="pico", **devices):
    return bench("serial", model, **only(it=f"kind: sensor, {text}", **devices))


def listen(rig):
    """The time and state of each report from now on."""
    reports = []
    rig.fleet.subscribe(
        lambda event: (
            isinstance(event, StateChanged)
            and event.device == "it"
            and reports.append((round(now(), 3), event.state))
        )
    )
    return reports


@pytest.mark.parametrize(("model", "text", "measure", "value"), SENSORS)
@virtual
async def test_a_read_is_fresh_and_scaled_and_a_failure_is_never_a_number(
    model, text, measure, value
):
    async with online(with_sensor(text, model)) as rig:
        sensor = rig.config.devices["it"]
        await asyncio.sleep(1)
        for _ in range(2):
            rig.hardware.set_reading(sensor, measure, value)
            assert (await rig.fleet.read("it")).state.readings[measure] == value
            rig.hardware.set_reading(sensor, None, None)
            state = (await rig.fleet.read("it")).state
            assert (state.failed, state.readings) == (True, {})


@virtual
async def test_a_sensor_reports_every_interval():
    async with online(with_sensor("driver: adc, pin: 26, interval: 7s")) as rig:
        reports = listen(rig)
        await asyncio.sleep(30)
        assert [time for time, _ in reports if time] == [7, 14, 21, 28]


@virtual
async def test_readers_share_one_slow_conversion_and_moves_do_not_wait_for_it():
    async with online(with_sensor("driver: ds18b20, pin: 4", led="kind: led, pin: 13")) as rig:
        await asyncio.sleep(1)
        reads = asyncio.gather(*(rig.fleet.read("it") for _ in range(2)))
        await asyncio.sleep(0.1)
        await rig.do("led", ON)
        assert rig.changes("led") == [(0, 0), (1.1, 1)]
        assert [answer.state.readings for answer in await reads] == [{"temperature": 22}] * 2
        assert now() == pytest.approx(1.75)


@pytest.mark.parametrize(
    ("driver", "values"), [("ds18b20", [85]), ("dht22", [0, 0]), ("dht11", [20, 255])]
)
@virtual
async def test_what_a_broken_sensor_typically_returns_is_a_failure(driver, values):
    async with online(with_sensor(f"driver: {driver}, pin: 4")) as rig:
        rig.hardware.feel(4, values)
        await asyncio.sleep(10)
        assert rig.fleet.state("it").failed


@virtual
async def test_a_shorted_thermometer_does_not_read_as_zero():
    async with online(with_sensor("driver: ds18b20, pin: 4")) as rig:
        await asyncio.sleep(0.1)
        rig.hardware.shorted.add(4)
        assert (await rig.fleet.read("it")).state.failed


@virtual
async def test_a_dht_that_was_asked_too_soon_gets_its_rest_and_another_try():
    async with online(with_sensor("driver: dht22, pin: 4")) as rig:
        await asyncio.sleep(5.5)
        rig.hardware.feel(4, None)
        asyncio.get_running_loop().call_later(1, rig.hardware.feel, 4, [19, 40])
        assert (await rig.fleet.read("it")).state.readings == {"temperature": 19, "humidity": 40}
        assert now() == pytest.approx(7)


@virtual
async def test_a_digital_input_reports_a_change_once_it_has_stopped_bouncing():
    async with online(with_sensor(BUTTON)) as rig:
        await asyncio.sleep(1)
        assert rig.fleet.state("it").readings == {"state": 0}
        reports = listen(rig)
        for level in (0, 1, 0, 1, 0):
            rig.hardware.feel(4, [level])
            await asyncio.sleep(0.002)
        await asyncio.sleep(0.99)
        rig.hardware.feel(4, [1])
        await asyncio.sleep(1)
        assert [(time, state.readings["state"]) for time, state in reports] == [
            (1.06, 1),
            (2.03, 0),
        ]


@virtual
async def test_an_input_that_never_settles_is_failed():
    async with online(with_sensor(BUTTON)) as rig:
        await asyncio.sleep(1)
        reports = listen(rig)
        for n in range(100):
            rig.hardware.feel(4, [n % 2])
            await asyncio.sleep(0.01)
        assert [state for _, state in reports] == [
            DeviceState(failed=True, values={"failure": "unsettled"})
        ] * 3


class Slow(FakeHardware):
    """A DHT holds the whole board for 270 ms, as it does under MicroPython."""

    def block(self, us):
        super().block(us)
        if us == 250000:
            asyncio.get_running_loop()._jumper.now += 0.27


@virtual
async def test_a_slow_sensor_waits_for_a_timer_that_is_about_to_end():
    config = with_sensor("driver: dht22, pin: 4", pump="kind: relay, pin: 15")
    async with online(config, Slow) as rig:
        await asyncio.sleep(1 - now())
        reports = listen(rig)
        await rig.do("pump", Move("on", duration=4.1))
        await asyncio.sleep(6)
        assert rig.changes("pump") == [(0, 0), (1, 1), (5.1, 0)]
        assert [time for time, _ in reports] == [5.37]


@virtual
async def test_a_slow_sensor_does_not_swallow_a_beep():
    config = with_sensor("driver: dht22, pin: 4", horn="kind: buzzer, pin: 16")
    async with online(config, Slow) as rig:
        await asyncio.sleep(4.85 - now())
        await rig.do("horn", Move("beep", times=2))
        await asyncio.sleep(2)
        assert rig.changes("horn")[1:] == [(4.85, 0.5), (5.05, 0), (5.25, 0.5), (5.45, 0)]


@pytest.mark.parametrize(
    ("device", "measure", "value", "message"),
    [
        ("lamp", None, 1, "lamp is not a sensor."),
        ("air", None, 1, "Say air.temperature or air.humidity."),
        ("soil", "colour", 1, "Say soil.moisture."),
        ("soil", None, 101, "soil reads from 0 to 100."),
        ("air", "temperature", float("nan"), "air reads from -40 to 80."),
    ],
)
async def test_the_simulator_explains_a_reading_that_it_cannot_set(device, measure, value, message):
    with pytest.raises(ValueError) as error:
        FakeHardware("esp32").set_reading(bench().devices[device], measure, value)
    assert str(error.value) == message
