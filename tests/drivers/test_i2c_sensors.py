import asyncio
import random

import pytest

from benchmarks.rig import now
from bridge.devices.fake import with_crc
from firmware.drivers import Failure, i2c
from tests.drivers.support import PORTS, feel, read, running, told
from tests.wire.support import virtual

CHIPS = {
    "bme280": {"temperature": -7.5, "humidity": 81.3, "pressure": 987.6},
    "bmp280": {"temperature": 31.2, "pressure": 1040.1},
    "sht3x": {"temperature": -12.3, "humidity": 7.5},
    "aht20": {"temperature": 41.1, "humidity": 99.5},
    "scd4x": {"co2": 1834, "temperature": 19.4, "humidity": 33.3},
    "bh1750": {"illuminance": 415},
    "ads1115": {"voltage": 3.217},
}


def sensor(driver, model="pico", more=""):
    return running(model, it=f"kind: sensor, driver: {driver}, {more}")


def chip_on(rig):
    (chip,) = rig.hardware.wiring.chips.values()
    return chip


async def settled(rig):
    await asyncio.sleep(15)
    return await read(rig)


@pytest.mark.parametrize("model", PORTS)
@pytest.mark.parametrize("driver", CHIPS)
@virtual
async def test_a_chip_reads_fails_while_unplugged_and_recovers(driver, model):
    async with sensor(driver, model) as rig:
        for _ in range(2):
            feel(rig, **CHIPS[driver])
            assert (await settled(rig)).readings == CHIPS[driver]
            rig.hardware.set_reading(rig.config.devices["it"], None, None)
            state = await settled(rig)
            assert (state.failed, state.readings) == (True, {})
            assert state.values == {"failure": "missing"}


@pytest.mark.parametrize("line", [4, 5])
@pytest.mark.parametrize("driver", CHIPS)
@virtual
async def test_a_stuck_bus_is_never_a_value_and_recovers(driver, line):
    async with sensor(driver, PORTS[line % 2]) as rig:
        feel(rig, **CHIPS[driver])
        rig.hardware.shorted.add(line)
        assert (await settled(rig)).values == {"failure": "stuck"}
        rig.hardware.shorted.clear()
        assert (await settled(rig)).readings == CHIPS[driver]


class HoldsData:
    """A chip that was cut off in mid-byte, and lets go of SDA after seven more clocks."""

    clocks = 0

    def level(self):
        return 0 if self.clocks < 7 else None

    def edge(self, level, us):
        return {}


class Clock:
    def __init__(self, holder):
        self.holder = holder

    def level(self):
        return None

    def edge(self, level, us):
        self.holder.clocks += level == 0
        return {}


@pytest.mark.parametrize("model", PORTS)
@virtual
async def test_a_chip_that_holds_the_bus_is_clocked_free(model):
    async with sensor("sht3x", model) as rig:
        await asyncio.sleep(1)
        holder = rig.hardware.wiring.lines[4] = HoldsData()
        rig.hardware.wiring.lines[5] = Clock(holder)
        assert (await read(rig)).readings == {"temperature": 22, "humidity": 55}
        assert holder.clocks == 7


@pytest.mark.parametrize("driver", ["sht3x", "aht20", "scd4x"])
@virtual
async def test_any_flipped_bit_of_a_checked_answer_is_a_failure(driver):
    async with sensor(driver) as rig:
        await settled(rig)
        chip, chance = chip_on(rig), random.Random(1)
        honest = chip.answer

        def garbled(now):
            data = bytearray(honest(now))
            data[chance.randrange(1, len(data))] ^= 1 << chance.randrange(8)
            return bytes(data)

        chip.answer = garbled
        for _ in range(10):
            assert (await read(rig)).values == {"failure": "checksum"}
        del chip.answer
        assert not (await settled(rig)).failed


# From the makers' datasheets and sample code, as bytes on the bus.
VECTORS = [
    ("sht3x", "666693 beef92", {"temperature": 25.0, "humidity": 74.6}),
    ("aht20", "1c3b5e8688b2d2", {"temperature": 31.7, "humidity": 23.2}),
    ("scd4x", "01f433 6667a2 5eb93c", {"co2": 500, "temperature": 25.0, "humidity": 37.0}),
    ("bh1750", "8390", {"illuminance": 28067}),
]


@pytest.mark.parametrize(("driver", "answer", "readings"), VECTORS)
@virtual
async def test_published_answers(driver, answer, readings):
    async with sensor(driver) as rig:
        chip_on(rig).receive = lambda data, now: None
        chip_on(rig).answer = lambda now: bytes.fromhex(answer)
        assert (await settled(rig)).readings == readings


@virtual
async def test_boschs_example_to_the_hundredth():
    async with sensor("bme280") as rig:
        chip_on(rig).raw = lambda: (519888, 415148, 30000)
        await settled(rig)
        (firmware,) = rig.wire._board._devices.sensors
        assert firmware.values == pytest.approx([25.08, 54.55, 1006.5326], abs=0.006)


@virtual
async def test_the_ads1115s_published_command_and_answer():
    async with sensor("ads1115") as rig:
        chip, heard = chip_on(rig), []
        chip.receive = lambda data, now: heard.append(data.hex())
        chip.answer = lambda now: bytes.fromhex("c383" if heard[-1] == "01" else "4000")
        assert (await read(rig)).readings == {"voltage": 2.048}
        assert heard == ["01c383", "01", "00"]


def test_the_two_crcs_agree_with_sensirions_vector_and_each_other():
    assert with_crc(b"\xbe\xef") == b"\xbe\xef\x92"
    chance = random.Random(2)
    for _ in range(200):
        data = with_crc(chance.randbytes(chance.randint(1, 6)))
        i2c.check_crc(data)
        with pytest.raises(Failure):
            i2c.check_crc(data[:-1] + bytes([data[-1] ^ chance.randint(1, 255)]))


@virtual
async def test_a_bmp280_that_was_sold_as_a_bme280_is_named():
    async with sensor("bme280") as rig:
        chip_on(rig).registers[0xD0] = 0x58
        assert (await settled(rig)).failed
        assert "it is a bmp280" in told(rig)
        assert "bmp280" in told(rig, language="ja")


@virtual
async def test_a_bme280_that_is_reset_in_mid_measurement_gives_no_value():
    async with sensor("bme280") as rig:
        await asyncio.sleep(1)
        asyncio.get_running_loop().call_later(0.005, chip_on(rig).power_on)
        assert (await read(rig)).values == {"failure": "range"}


@virtual
async def test_a_co2_sensor_that_measured_on_through_a_reset_is_read_and_zero_is_a_fault():
    async with sensor("scd4x") as rig:
        await settled(rig)
        rig.wire.boot()
        assert (await settled(rig)).readings["co2"] == 600
        rig.hardware.feel("i2c 0x62", [0, 22, 55])
        assert (await settled(rig)).values == {"failure": "range"}


@virtual
async def test_a_co2_sensor_that_starts_idle_is_started_and_read_between_samples():
    async with sensor("scd4x") as rig:
        chip_on(rig).power_on()
        assert (await read(rig)).readings["co2"] == 600
        assert 6 < now() < 7.5
        assert (await rig.fleet.read("it")).state.readings["co2"] == 600
        assert now() < 7.6


@virtual
async def test_full_sun_is_measured_and_beyond_that_is_a_failure():
    async with sensor("bh1750") as rig:
        feel(rig, illuminance=100000)
        assert (await settled(rig)).readings["illuminance"] == pytest.approx(100000, abs=2)
        rig.hardware.feel("i2c 0x23", [130000])
        assert (await read(rig)).values == {"failure": "range"}


@virtual
async def test_channels_of_one_converter_never_get_each_others_value():
    channels = {f"a{n}": f"kind: sensor, driver: ads1115, channel: {n}" for n in range(3)}
    ph = "kind: sensor, driver: ads1115, channel: 3, full_scale: 2.048, scale: [0, 14], measure: ph"
    async with running(**channels, tank=ph) as rig:
        for n in range(3):
            feel(rig, f"a{n}", voltage=n + 0.5)
        feel(rig, "tank", ph=6.85)
        states = await asyncio.gather(*(read(rig, name) for name in [*channels, "tank"]))
        assert [s.readings for s in states] == [
            *({"voltage": n + 0.5} for n in range(3)),
            {"ph": 6.85},
        ]
        rig.hardware.feel("i2c 0x48 3", [2.5])
        assert (await read(rig, "tank")).values == {"failure": "range"}


@pytest.mark.parametrize(
    ("more", "readings"),
    [
        ("offset: {temperature: -1.5}", {"temperature": 20.5, "humidity": 55}),
        ("calibration: {humidity: [[35, 33], [75, 75]]}", {"temperature": 22, "humidity": 54}),
        (
            "calibration: {humidity: [[75, 75], [35, 33]]}, offset: {humidity: 1}",
            {"temperature": 22, "humidity": 55},
        ),
    ],
)
@virtual
async def test_corrections_apply_to_their_measure_alone(more, readings):
    async with sensor("sht3x", more=more) as rig:
        assert (await read(rig)).readings == readings
        feel(rig, temperature=30, humidity=40)
        assert (await read(rig)).readings == {"temperature": 30, "humidity": 40}


@virtual
async def test_a_calibration_may_run_backwards_and_follows_the_scale():
    soil = (
        "kind: sensor, driver: adc, pin: 26, scale: [0, 3.3], calibration: [[2.6, 0], [1.1, 100]]"
    )
    async with running(it=soil) as rig:
        for volts, percent in [(2.6, 0), (1.1, 100), (1.85, 50)]:
            rig.hardware.feel(26, [volts / 3.3 * 65535])
            assert (await read(rig)).readings == {"value": percent}


@virtual
async def test_the_boards_own_thermostat_goes_by_the_corrected_reading():
    air = "kind: sensor, driver: sht3x, offset: {temperature: -3}"
    heater = "kind: relay, pin: 15, on_boot: on, thermostat: {sensor: air.temperature, target: 21}"
    async with running(air=air, heater=heater) as rig:
        await asyncio.sleep(10)
        assert rig.level("heater") == 1  # The chip says 22.
        rig.hardware.feel("i2c 0x44", [24.6, 55])
        await asyncio.sleep(10)
        assert rig.level("heater") == 0
