"""New settings reach a board without a flash, and without a glitch."""

import asyncio
import json

import pytest

from benchmarks.rig import clear, dead
from bridge.boards.image import firmware_files
from bridge.boards.settings import board_settings
from bridge.commands import Move, Note
from bridge.config import parse_config
from bridge.devices.pins import CHIPS
from bridge.sim.hardware import FakeHardware
from firmware import protocol
from firmware.settings import SETTINGS_FILE, usable
from tests.wire.support import ON, Bench, Tap, bench, body, first, online, only, virtual


async def reconfigure(rig, config):
    await rig.restart_bridge(config=config)
    await asyncio.sleep(5)


@virtual
async def test_settings_are_stored_and_not_sent_again():
    async with online() as rig:
        assert rig.hardware.files == {SETTINGS_FILE: board_settings(rig.config, "bench")}
        rig.wire.down = tap = Tap("put")
        rig.wire.boot()
        assert rig.level("pump") == 1, "idle before any bridge has spoken"
        await reconfigure(rig, bench())
        assert tap.frames == []


@virtual
async def test_the_first_release_s_stored_settings_still_load():
    rig = Bench(bench("serial"))
    rig.hardware.files[SETTINGS_FILE] = (
        b'{"v":1,"model":"pico","devices":[{"driver":"gpio","pin":15,"active_low":true,'
        b'"max_on":600000,"min_off":1000,"interlock":[4],"on_link_loss":"off"},'
        b'{"driver":"pwm","pin":4,"interlock":[15],"on_link_loss":"keep"},'
        b'{"driver":"adc","pin":26,"interval":5000}]}'
    )
    rig.wire.boot()
    assert rig.hardware.levels == {15: 1, 4: 0}


@virtual
async def test_only_what_has_changed_goes_idle_and_under_its_old_settings():
    async with online() as rig:
        for name in ("lamp", "pump", "led", "heater"):
            await rig.do(name, ON)
        await rig.do("vent", Move("angle", angle=90))
        rig.wire.trace.clear()
        changed = bench(
            lamp=None,
            renamed="kind: led, driver: pwm, pin: 4",
            pump="kind: relay, pin: 15, max_on: 10s",
            led="kind: led, pin: 23",
            heater=None,
        )
        await reconfigure(rig, changed)
        pins = [(pin, level) for _, pin, level in rig.wire.trace]
        assert pins == [(13, 0), (15, 1), (14, 0), (23, 0), (15, 0)]
        assert rig.fleet.state("renamed").on
        assert rig.fleet.state("vent").values.get("angle") == 90
        assert rig.causes() == [("pump", "settings")]
        await rig.do("led", ON)
        assert (rig.hardware.levels[13], rig.hardware.levels[23]) == (0, 1)


@virtual
async def test_new_settings_neither_extend_max_on_nor_cut_short_min_off():
    async with online() as rig:
        await rig.do("pump", ON)
        await reconfigure(rig, bench(led=None))
        await asyncio.sleep(6)
        assert rig.changes("pump") == [(0, 1), (0, 0), (10, 1)]
        await reconfigure(rig, bench(pump="kind: relay, pin: 15, active_low: true, min_off: 10s"))
        assert await rig.refusal("pump", ON) == Note("board_resting", device="pump", left=4)


@virtual
async def test_an_upload_survives_lost_chunks():
    async with Bench(bench("serial")) as rig:
        rig.wire.down = Tap("put", first(9, dead))
        rig.wire.up = Tap("ok", first(9, dead))
        await asyncio.wait_for(rig.fleet.wait_online(), 60)
        assert rig.hardware.files[SETTINGS_FILE] == board_settings(rig.config, "bench")


@virtual
async def test_until_the_settings_agree_only_stop_is_accepted():
    async with online() as rig:
        await rig.do("lamp", ON)
        await rig.do("heater", ON)
        rig.wire.down, rig.wire.up = Tap("put", dead), Tap("refused")
        await reconfigure(rig, bench(strip=None))
        assert (await rig.refusal("led", ON)).code == "board_offline"
        channel = rig.fleet._sessions["bench"]._connection.channel
        order = {"t": "do", "n": 999, "g": 0, "by": 10**6, "d": 1, "op": "on"}
        rig.wire.to_board(channel.seal(order))
        assert body(rig.wire.up.frames[0])["why"] == ["unsynced"]
        await asyncio.sleep(11)
        assert rig.level("heater") == 0, "a bridge that cannot command it is as good as none"
        assert (await rig.fleet.stop())["bench"].status == "done"
        assert (rig.levels("lamp"), rig.levels("led")) == ([0, 1, 0], [0])


@virtual
async def test_a_missing_driver_is_named_and_disturbs_nothing():
    async with online() as rig:
        await rig.do("lamp", ON)
        rig.hardware.modules["firmware.drivers.ds18b20"] = None
        pins = list(rig.wire.trace)
        await reconfigure(rig, bench(tank="kind: sensor, driver: ds18b20, pin: 23"))
        assert rig.trouble() == Note("board_lacks_driver", board="bench", driver="ds18b20")
        assert rig.wire.trace == pins
        del rig.hardware.modules["firmware.drivers.ds18b20"]
        rig.fleet.retry_settings("bench")
        await asyncio.wait_for(rig.fleet.wait_online(), 1)


@virtual
async def test_a_board_of_another_model_refuses_the_settings():
    async with online(bench("serial", "pico")) as rig:
        await reconfigure(rig, bench("serial", "esp32"))
        assert rig.trouble() == Note(
            "board_wrong_model", board="bench", found="pico", configured="esp32"
        )


@virtual
async def test_the_board_itself_refuses_a_flash_pin():
    config = bench(**only(led="kind: led, pin: 13"))
    led = config.devices["led"].model_copy(update={"options": {"pin": 6, "active_low": False}})
    async with Bench(config.model_copy(update={"devices": {"led": led}})) as rig:
        await asyncio.sleep(1)
        assert rig.trouble() == Note("board_bad_pin", board="bench", pin=6)
        assert rig.wire.trace == []


@pytest.mark.parametrize("model", CHIPS)
def test_the_boards_pin_table_agrees_with_the_configs(model):
    chip = CHIPS[model]
    harmless = {pin for pin, why in chip.reserved.items() if "UART" in why}
    allowed = {pin for pin in range(-1, 64) if usable(model, pin)}
    assert allowed - harmless == chip.gpios - chip.reserved.keys()
    assert usable(model, "LED") == (chip.led is not None)


@virtual
async def test_a_driver_that_cannot_start_is_reported_and_the_others_keep_their_limits():
    async with online(bench(horn=None)) as rig:

        def exhausted(*args, **options):
            raise RuntimeError("out of PWM timers")

        await rig.do("pump", ON)
        rig.hardware.modules["machine"].PWM = exhausted
        await reconfigure(rig, bench())
        assert "out of PWM timers" in rig.trouble().facts["error"]
        await asyncio.sleep(6)
        assert rig.changes("pump") == [(0, 1), (0, 0), (10, 1)], "max_on still holds"


BAD_DEVICES = {
    "pin": {"driver": "gpio", "pin": 6},
    "pin twice": {"driver": "gpio", "pin": 13},
    "missing driver": {"driver": "no_such_driver", "pin": 4},
    "driver that raises": {"driver": "neopixel", "pin": 4},
    "missing expander": {"driver": "gpio", "pin": "bank.0"},
    "no driver": {"pin": 4},
}


@pytest.mark.parametrize("bad", BAD_DEVICES)
@virtual
async def test_one_bad_device_does_not_keep_the_others_from_idling_at_boot(bad):
    rig = Bench(bench())
    relays = [{"driver": "gpio", "pin": pin, "active_low": True} for pin in (13, 15)]
    devices = [relays[0], BAD_DEVICES[bad], relays[1]]
    stored = json.dumps({"v": 1, "model": "esp32", "devices": devices})
    rig.hardware.files[SETTINGS_FILE] = stored.encode()
    rig.wire.boot()
    assert (rig.hardware.levels[13], rig.hardware.levels[15]) == (1, 1)


@virtual
async def test_refused_settings_still_idle_the_good_outputs_now_and_at_the_next_boot():
    rig = Bench(bench())
    rig.hardware.modules["firmware.drivers.neopixel"] = None
    async with rig:
        await asyncio.sleep(1)
        assert rig.trouble().code == "board_lacks_driver"
        rig.wire.boot()
        assert rig.levels("pump") == [1, None, 1]


@virtual
async def test_a_reload_keeps_unchanged_devices_and_their_timers_and_is_no_outage():
    async with online() as rig:
        await rig.do("heater", Move("on", duration=20))
        rig.events.clear()
        rig.config = bench(lamp=None, extra="kind: relay, pin: 23")
        rig.fleet.reconfigure(rig.config)
        await rig.fleet.wait_online()
        await rig.do("extra", ON)
        await asyncio.sleep(30)
        assert rig.changes("heater") == [(0, 0), (0, 1), (20, 0)]
        assert rig.presences() == [(True, False)]
        rig.wire.down = dead
        rig.fleet.reconfigure(bench())
        await asyncio.sleep(10)
        assert rig.presences() == [(True, False), (False, False)]


class PowerLost(BaseException):
    pass


class Flaky(FakeHardware):
    """Loses power at one step of storing a file."""

    fails_at = None

    def open(self, path, mode):
        file = super().open(path, mode)
        if "w" in mode and self.fails_at in ("opened", "half written"):
            file.write(b'{"v":1,"mod' if self.fails_at == "half written" else b"")
            raise PowerLost
        return file

    def rename(self, old, new):
        if self.fails_at == "written":
            raise PowerLost
        super().rename(old, new)
        if self.fails_at == "renamed":
            raise PowerLost


@pytest.mark.parametrize("step", ["opened", "half written", "written", "renamed"])
@virtual
async def test_power_loss_while_storing_leaves_the_old_settings_or_the_new(step):
    old, new = bench(), bench(led="kind: led, pin: 23")
    async with online(old, Flaky) as rig:
        lost = asyncio.Event()

        def deliver(frame):
            try:
                rig.wire.to_board(frame)
            except PowerLost:
                lost.set()
                rig.wire.power_off()

        rig.hardware.fails_at = step
        rig.wire.down = lambda frame: asyncio.get_running_loop().call_soon(deliver, frame) and []
        await rig.restart_bridge(config=new)
        await asyncio.wait_for(lost.wait(), 5)
        stored = board_settings(new if step == "renamed" else old, "bench")
        assert rig.hardware.files[SETTINGS_FILE] == stored
        rig.hardware.fails_at, rig.wire.down = None, clear
        rig.wire.boot()
        assert rig.level("pump") == 1
        await rig.fleet.wait_online()
        assert rig.hardware.files == {SETTINGS_FILE: board_settings(new, "bench")}


@pytest.mark.parametrize("stored", [b"", b"\xff\xff", b'{"v":1}', b'{"v":2}', b"[]"])
@virtual
async def test_damaged_settings_are_replaced(stored):
    rig = Bench(bench())
    rig.hardware.files[SETTINGS_FILE] = stored
    async with rig:
        await asyncio.wait_for(rig.fleet.wait_online(), 5)
        assert json.loads(rig.hardware.files[SETTINGS_FILE])["devices"]


@virtual
async def test_a_board_with_every_pin_in_use_fits_its_frames():
    pins = sorted(CHIPS["esp32s3"].usable)
    config = bench(model="esp32s3", **only(**{f"r{n}": f"kind: relay, pin: {n}" for n in pins}))
    async with online(config) as rig:
        for output in rig.wire._board._devices.outputs:
            output.revision = 9_999_999
        rig.wire.up = tap = Tap("pong")
        assert (await rig.fleet.stop())["bench"].status == "done"
        assert 300 < len(tap.frames[0]) <= protocol.MAX_FRAME


@virtual
async def test_a_board_with_eight_full_expanders_fits_its_frames():
    banks = ", ".join(f"b{n}: {{chip: mcp23017, address: {32 + n}}}" for n in range(8))
    relays = "".join(f"  r{n}: {{kind: relay, pin: b{n // 16}.{n % 16}}}\n" for n in range(128))
    board = f"{{model: esp32, link: mqtt, i2c: {{sda: 21, scl: 22}}, expanders: {{{banks}}}}}"
    async with online(parse_config(f"boards:\n  bench: {board}\ndevices:\n{relays}")) as rig:
        for output in rig.wire._board._devices.outputs:
            output.revision = 9_999_999
        assert (await rig.fleet.stop())["bench"].status == "done"


def test_a_board_gets_only_the_files_that_it_needs():
    files = firmware_files(bench("serial", **only(vent="kind: servo, pin: 22")), "bench")
    assert [name.removeprefix("firmware/") for name in files if name.count("/") == 2] == [
        "drivers/__init__.py",
        "drivers/gpio.py",
        "drivers/pwm.py",
        "drivers/servo.py",
        "links/__init__.py",
        "links/serial.py",
    ]
    assert "firmware/links/mqtt.py" in firmware_files(bench(), "bench")
