import asyncio
import json

import pytest

from bridge.config.layout import lay_out
from bridge.devices.pins import CHIPS
from bridge.drivers.ds18b20 import with_dallas_crc
from bridge.sim.hardware import FakeHardware
from firmware import settings
from firmware.devices import Devices
from tests.drivers.support import PORTS, feel, read, running, setup, told
from tests.wire.support import virtual

WATER = "kind: sensor, driver: ds18b20, pin: 2"
ROMS = [with_dallas_crc(bytes([0x28, n * 37 % 256, 1, 2, n, 4, 5])).hex() for n in (3, 4, 9)]
THREE = {f"t{n}": f"{WATER}, address: {rom}" for n, rom in enumerate(ROMS)}


@pytest.mark.parametrize(("model", "level"), [("pico", 1), ("esp32", 0), ("esp32c3", 0)])
async def test_open_drain_starts_released_on_a_pico_and_low_on_an_esp32(model, level):
    pin = FakeHardware(model).module("machine").Pin
    assert pin(4, pin.OPEN_DRAIN, pin.PULL_UP).value() == level


@pytest.mark.parametrize("model", CHIPS)
async def test_every_pin_that_check_or_the_firmware_allows_is_in_a_stock_build(model):
    chip, pin = CHIPS[model], FakeHardware(model).module("machine").Pin
    on_board = {number for number in range(64) if settings.usable(model, number)}
    assert chip.gpios - chip.reserved.keys() <= on_board
    for number in on_board:
        pin(number, pin.IN if number in chip.input_only else pin.OUT)


@pytest.mark.parametrize("model", CHIPS)
@virtual
async def test_a_thermometer_reads_on_every_model(model):
    async with running(model, "", it=WATER) as rig:
        feel(rig, temperature=-10.5)
        assert (await read(rig)).readings == {"temperature": -10.5}


@pytest.mark.parametrize("model", PORTS)
@virtual
async def test_thermometers_on_one_pin_are_told_apart_and_fail_apart(model):
    async with running(model, **THREE) as rig:
        for n, name in enumerate(THREE):
            feel(rig, name, temperature=10 * n - 5)
        await asyncio.sleep(6)
        assert [rig.fleet.state(n).readings["temperature"] for n in THREE] == [-5, 5, 15]
        rig.hardware.feel(ROMS[1], None)
        await asyncio.sleep(6)
        assert [rig.fleet.state(name).failed for name in THREE] == [False, True, False]
        assert f"These answered: {', '.join(sorted(ROMS[::2]))}." in told(rig, "t1")
        feel(rig, "t1", temperature=7)
        await asyncio.sleep(1)
        assert (await read(rig, "t1")).readings == {"temperature": 7}


@virtual
async def test_one_device_on_a_pin_with_several_lists_them_and_reads_none():
    async with running(it=WATER) as rig:
        wiring, config = rig.hardware.wiring, setup(**THREE)
        wiring.lines[2].chips.clear()
        for spec in lay_out(config.boards["bench"], list(config.devices.values())).specs.values():
            wiring.add(config.devices["t0"].declared_driver.fake, spec)
        await asyncio.sleep(11)
        assert rig.fleet.state("it").values == {
            "failure": "several",
            "fact": " ".join(sorted(ROMS)),
        }
        assert all(rom in told(rig, language=tongue) for rom in ROMS for tongue in ("en", "ja"))


@pytest.mark.parametrize(
    ("scratchpad", "readings"),
    [
        ("f4004b467fff0c10fa", {"temperature": 15.2}),  # 15.25
        ("50054b467fff0c101c", {}),  # 85, as it powers up
        ("f4004b467fff0c10fb", {}),
        ("000000000000000000", {}),
        (with_dallas_crc(bytes.fromhex("ff074b467fff0110")).hex(), {}),  # 127.94
    ],
)
@virtual
async def test_published_scratchpads(scratchpad, readings):
    async with running(it=WATER) as rig:
        rig.hardware.wiring.fakes[2].scratchpad = lambda now: bytes.fromhex(scratchpad)
        assert (await read(rig)).readings == readings


@virtual
async def test_85_is_believed_when_it_is_reached_and_not_after_a_loss_of_power():
    async with running(it=f"{WATER}, offset: -0.3") as rig:
        for celsius in (84, 85):
            rig.hardware.feel(2, [celsius])
            assert (await read(rig)).readings == {"temperature": celsius - 0.3}
        asyncio.get_running_loop().call_later(0.3, rig.hardware.wiring.fakes[2].power_on)
        assert (await read(rig)).failed


async def test_a_pico_2s_pull_down_sticks_high_in_the_fake_as_on_the_chip():
    for model, afterwards in (("pico", 0), ("pico2", 1)):
        hardware = FakeHardware(model)
        switch = setup(it="kind: sensor, driver: digital, pin: 2").devices["it"].declared_driver
        hardware.wiring.add(switch.fake, {"pin": 2, "pull": "down"})
        pin = hardware.module("machine").Pin
        levels, button = [], pin(2, pin.IN, pin.PULL_DOWN)
        for pressed in (0, 1, 0):
            hardware.feel(2, [pressed])
            levels.append(button.value())
        assert levels == [0, 1, afterwards]


@pytest.mark.parametrize("pull", ["down", "none", "up"])
@pytest.mark.parametrize("model", ["pico2", "pico2_w"])
@virtual
async def test_a_button_on_a_pico_2_is_seen_to_be_released(model, pull):
    button = f"kind: sensor, driver: digital, pin: 2, pull: {pull}, interval: 1h"
    async with running(model, it=button) as rig:
        for pressed in (1, 0, 1, 0):
            feel(rig, state=pressed)
            await asyncio.sleep(0.1)
            assert rig.fleet.state("it").readings == {"state": pressed}


async def test_a_c3_that_was_given_gpio_18_still_idles_its_other_outputs():
    hardware = FakeHardware("esp32c3")
    relays = [{"driver": "gpio", "pin": pin, "active_low": True} for pin in (4, 18, 5)]
    stored = {"v": 1, "model": "esp32c3", "devices": relays}
    hardware.files[settings.SETTINGS_FILE] = json.dumps(stored).encode()
    Devices("esp32c3", hardware, print)
    assert hardware.levels == {4: 1, 5: 1}
