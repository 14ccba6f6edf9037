"""`off_when`, `on_boot`, `on_stop`, waits, presses and fades, which all hold with no bridge."""

import asyncio
import json

import pytest

from benchmarks.rig import clear, dead, now
from bridge.commands import Move
from bridge.sim.hardware import FakeHardware
from firmware.memory import STATE_FILE
from tests.wire.support import OFF, ON, virtual
from tests.wire.tank import setup, tank

RESTORED = "kind: led, driver: pwm, pin: 25, on_boot: restore"
BUTTON = "kind: servo, pin: 22, positions: {{press: 90, rest: 0}}"
REST, PRESS = 0.025, 0.075


# off_when


@virtual
async def test_a_condition_that_already_holds_refuses_on():
    async with tank() as rig:
        await rig.feel("float", 1)
        for command in ("relay on top_off", "relay toggle top_off", "relay on top_off for=5s"):
            assert "top off is held off while float is on" in await rig.say(command)
        assert "It is held off while float is on" in await rig.say("status top_off")
        assert rig.levels("top_off") == [0]
        await rig.feel("float", 0)
        assert "held" not in rig.fleet.state("top_off").values


@virtual
async def test_a_condition_cuts_a_run_with_no_bridge_and_it_stays_off():
    async with tank() as rig:
        await rig.say("relay on top_off for=10m")
        rig.wire.plug(False)
        await asyncio.sleep(60)
        await rig.feel("float", 1, 0.05)
        assert not rig.on("top_off")
        await rig.feel("float", 0, 60)
        rig.wire.plug(True)
        await asyncio.sleep(5)
        assert rig.levels("top_off") == [0, 1, 0]
        assert "top off was switched off, because float is on" in rig.told()


@virtual
async def test_any_condition_holds_it_and_all_parts_of_one_must():
    valve = "kind: relay, pin: 32, off_when: [water >= 29, water < 20 and float is on]"
    async with tank(top_off=valve) as rig:
        for celsius, high, held in [(28.9, 1, 0), (29, 0, 1), (19, 0, 0), (19, 1, 1), (None, 0, 1)]:
            await rig.feel("float", high, 0)
            await rig.feel("water", celsius)
            assert (await rig.fleet.move("top_off", ON)).status == ("refused" if held else "done")
            assert rig.on("top_off") != held
        assert "the sensor for “water is at least 29°C” has failed" in await rig.say(
            "relay on top_off"
        )


@pytest.mark.parametrize(("celsius", "status"), [(22, "done"), (30, "refused"), (None, "refused")])
@virtual
async def test_a_command_just_after_boot_waits_for_the_first_reading(celsius, status):
    async with tank(top_off="kind: relay, pin: 32, off_when: [water > 29]") as rig:
        await rig.feel("water", celsius)
        await rig.reboot(0.1)
        answer = await rig.fleet.move("top_off", ON)
        assert (answer.status, rig.on("top_off")) == (status, status == "done")
        assert not answer.note or answer.note.code != "board_held_unread"


@virtual
async def test_a_failed_sensor_cuts_a_run():
    async with tank(top_off="kind: relay, pin: 32, off_when: [water > 29]") as rig:
        await rig.say("relay on top_off")
        await rig.feel("water", None)
        assert not rig.on("top_off")
        assert "because the sensor for “water is above 29°C” failed" in rig.told()


# on_boot, stop and resume


@virtual
async def test_on_boot_on_needs_no_bridge_and_waits_for_its_limits():
    pump = "kind: relay, pin: 33, on_boot: on, min_off: 10s, off_when: [float is on]"
    async with tank(pump=pump) as rig:
        rig.wire.plug(False)
        await rig.feel("float", 1, 0)
        await rig.reboot(60)
        assert not any(rig.levels("pump"))
        await rig.feel("float", 0, 600)
        assert rig.on("pump")
        await rig.reboot(9.9)
        assert not rig.on("pump")
        await asyncio.sleep(0.2)
        assert rig.on("pump")


@pytest.mark.parametrize(
    ("commands", "level"),
    [
        (["led set lamp 40"], 0.4),
        (["led set lamp 40", "led off lamp"], 0),
        (["led set lamp 40", "led on lamp for=1h"], 0),
        (["led set lamp 40", "led blink lamp times=100"], 0.4),
        (["led set lamp 40", "led off lamp fade=1h"], 0),
        (["led set lamp 40 fade=1h"], 0.4),
        (["led set lamp 40", "stop"], 0),
        (["led set lamp 40", "stop", "resume"], 0),
        (["led blink lamp for=1h"], 0),
    ],
    ids=str,
)
@virtual
async def test_restore_brings_back_only_what_had_no_end(commands, level):
    async with tank(lamp=RESTORED) as rig:
        for command in commands:
            await rig.say(command)
        await rig.reboot(60)
        assert rig.level("lamp") == level


@virtual
async def test_a_stop_outlasts_reboots_until_resume():
    async with tank() as rig:
        await rig.say("relay on heater")
        assert "resume starts pump, heater again" in await rig.say("stop")
        for linked in (True, False):
            rig.wire.plug(linked)
            await rig.reboot(60)
            assert not rig.on("heater") and not rig.on("pump")
        rig.wire.plug(True)
        await rig.fleet.wait_online()
        assert "resume starts it again" in await rig.say("status pump")
        await rig.say("resume")
        assert rig.on("heater") and rig.on("pump")
        await rig.reboot(60)
        assert rig.on("heater") and rig.on("pump"), "the old stop is not applied again"


@pytest.mark.parametrize("late", [False, True], ids=["before it starts", "after it has started"])
@virtual
async def test_a_stop_that_is_learnt_only_after_a_reboot_wins_over_the_restore(late):
    async with tank(lamp=RESTORED) as rig:
        await rig.say("relay on heater")
        await rig.say("led on lamp")
        rig.wire.power_off()
        await rig.say("stop")
        await rig.restart_bridge()
        rig.wire.trace.clear()
        rig.wire.plug(not late)
        await rig.reboot(10)
        assert any(level for _, _, level in rig.wire.trace) == late
        rig.wire.plug(True)
        await rig.fleet.wait_online()
        told = rig.told()
        assert "pump is off because of an earlier stop" in told
        assert "lamp was switched off by a stop that its board had missed" in told
        rig.wire.plug(False)
        assert not any(map(rig.on, ("heater", "pump", "lamp")))
        await rig.reboot(60)
        assert not any(map(rig.on, ("heater", "pump", "lamp")))


@virtual
async def test_resume_starts_only_what_the_stop_took_and_nobody_has_switched_off_since():
    async with tank(spare="kind: relay, pin: 26, on_boot: on") as rig:
        await rig.say("relay off pump")
        await rig.say("stop")
        await rig.say("relay off spare")
        await rig.say("resume")
        await asyncio.sleep(10)
        assert not any(map(rig.on, ("heater", "pump", "spare")))


@virtual
async def test_what_is_switched_on_after_a_stop_is_restored():
    async with tank() as rig:
        await rig.say("stop")
        await rig.say("relay on heater")
        await rig.reboot(30)
        assert (rig.on("heater"), rig.on("pump")) == (True, False)


@pytest.mark.parametrize("heard_the_stop", [True, False])
@virtual
async def test_a_board_that_missed_resume_gets_it_on_its_return(heard_the_stop):
    async with tank() as rig:
        await rig.say("led on lamp")
        rig.wire.plug(heard_the_stop)
        await rig.say("stop")
        rig.wire.plug(False)
        assert "has not confirmed the resume" in await rig.say("resume")
        await rig.restart_bridge()
        rig.wire.plug(True)
        await asyncio.sleep(5)
        assert rig.levels("pump") == ([0, 1, 0, 1] if heard_the_stop else [0, 1])
        assert not rig.on("lamp")


@pytest.mark.parametrize("forgotten", ["the last stop", "everything"])
@virtual
async def test_a_bridge_that_has_forgotten_a_stop_does_not_end_it_unasked(forgotten):
    async with tank() as rig:
        await rig.say("stop")
        await rig.say("resume")
        earlier = rig.fleet.generation if forgotten == "the last stop" else 0
        await rig.say("stop")
        await rig.restart_bridge(earlier, resumed=True)
        await asyncio.sleep(30)
        assert not rig.on("pump")
        await rig.say("resume")
        assert rig.on("pump")


@pytest.mark.parametrize("running", [True, False])
@virtual
async def test_new_settings_do_not_start_what_was_switched_off(running):
    async with tank() as rig:
        await rig.say("relay on pump" if running else "relay off pump")
        await rig.restart_bridge(config=setup(pump="kind: relay, pin: 33, on_boot: on, max_on: 1d"))
        await asyncio.sleep(10)
        assert rig.on("pump") == running


@virtual
async def test_on_stop_keep_is_spared():
    async with tank(pump="kind: relay, pin: 33, on_boot: on, on_stop: keep") as rig:
        await rig.say("stop")
        assert rig.levels("pump") == [0, 1]
        await rig.reboot()
        assert rig.on("pump")
        await rig.say("relay off pump")
        assert not rig.on("pump")


# For a while


@virtual
async def test_off_for_a_while_goes_back_with_no_bridge():
    async with tank() as rig:
        assert "It comes back on in 10m" in await rig.say("relay off pump for=10m")
        rig.wire.plug(False)
        await asyncio.sleep(700)
        assert rig.changes("pump") == [(0, 0), (0, 1), (1, 0), (601, 1)]
        rig.wire.plug(True)
        await asyncio.sleep(5)
        assert "pump has come back on" in rig.told()


@pytest.mark.parametrize(
    ("before", "then", "rest"),
    [
        ("led off lamp", None, []),
        ("led set lamp 40", None, [(1, 0.4), (1, 0), (61, 0.4)]),
        ("led on lamp for=100s", None, [(1, 1), (1, 0), (61, 1), (101, 0)]),
        ("led on lamp for=50s", None, [(1, 1), (1, 0)]),
        ("led on lamp", "stop", [(1, 1), (1, 0)]),
        ("led on lamp", "led off lamp", [(1, 1), (1, 0)]),
        ("led on lamp", "led on lamp for=5s", [(1, 1), (1, 0), (11, 1), (16, 0)]),
        ("led on lamp", "led off lamp for=2m", [(1, 1), (1, 0), (131, 1)]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@virtual
async def test_it_goes_back_to_what_it_was_unless_something_newer_came(before, then, rest):
    async with tank() as rig:
        await rig.say(before)
        await rig.say("led off lamp for=1m")
        await asyncio.sleep(10)
        if then:
            await rig.say(then)
        await asyncio.sleep(300)
        assert rig.changes("lamp") == [(0, 0), *rest]


@virtual
async def test_coming_back_passes_the_same_limits():
    devices = {
        "rested": "kind: relay, pin: 13, min_off: 1s, max_on: 30s",
        "first": "kind: relay, pin: 14, interlock: [second]",
        "second": "kind: relay, pin: 15",
    }
    async with tank(**devices) as rig:
        for name, pause in {"rested": "0.1s", "first": "5s", "top_off": "5s"}.items():
            await rig.say(f"relay on {name}")
            await rig.say(f"relay off {name} for={pause}")
        await rig.say("relay on second")
        await rig.feel("float", 1, 60)
        await rig.say("relay off second")
        await rig.feel("float", 0, 60)
        assert rig.changes("rested") == [(0, 0), (1, 1), (1, 0), (2, 1), (32, 0)]
        assert rig.levels("first") == rig.levels("top_off") == [0, 1, 0]
        told = rig.told()
        assert "first did not come back on" in told and "top off did not come back on" in told


@virtual
async def test_what_may_not_run_without_a_bridge_does_not_come_back_without_one():
    async with tank() as rig:
        await rig.say("relay on top_off")
        await rig.say("relay off top_off for=1m")
        rig.wire.plug(False)
        await asyncio.sleep(120)
        assert rig.levels("top_off") == [0, 1, 0]


@virtual
async def test_a_power_cut_starts_a_pause_afresh():
    async with tank() as rig:
        await rig.say("relay off pump for=10m")
        await asyncio.sleep(99)
        await rig.reboot(1000)
        assert [at for at, level in rig.changes("pump") if level] == [0, 700]
        await rig.reboot(0.1)
        assert rig.on("pump")


@pytest.mark.parametrize("then", [None, "stop", "led blink lamp times=1"])
@virtual
async def test_a_blink_returns_the_light_to_what_it_was(then):
    async with tank() as rig:
        await rig.say("led set lamp 40")
        assert "It goes back in 2s" in await rig.say("led blink lamp times=2")
        await asyncio.sleep(0.7)
        if then:
            await rig.say(then)
        await asyncio.sleep(60)
        assert rig.level("lamp") == (0 if then == "stop" else 0.4)
        assert rig.fleet.state("lamp").on == (then != "stop")
        assert rig.told() == ""


@pytest.mark.parametrize(
    ("then", "levels"),
    [
        (None, [(11, REST)]),
        ("stop", [(2, REST)]),
        ("servo move button angle=180", [(2, 0.125)]),
        ("servo move button angle=180 for=1s", [(2, 0.125), (3, REST)]),
        ("reboot", [(2, None), (2, 0), (2, REST)]),
    ],
)
@virtual
async def test_a_press_returns(then, levels):
    async with tank(button=BUTTON) as rig:
        assert "It goes back in 10s" in await rig.say("servo move button press for=10s")
        await asyncio.sleep(1)
        if then:
            await (rig.reboot() if then == "reboot" else rig.say(then))
        await asyncio.sleep(60)
        assert rig.changes("button") == [(0, 0), (1, PRESS), *levels]
        await rig.reboot()
        assert rig.level("button") == 0, "any other reboot never swings it"


@virtual
async def test_a_press_goes_back_to_where_it_was_and_never_to_a_guess():
    async with tank(button="kind: servo, pin: 22") as rig:
        assert "nowhere to go back to" in await rig.say("servo move button 90 for=1s")
        await rig.say("servo move button 180")
        for _ in range(2):
            await rig.say("servo move button 90 for=1s")
            await asyncio.sleep(2)
            assert rig.level("button") == 0.125
            await rig.reboot()


@virtual
async def test_the_end_of_a_run_is_told_in_the_words_of_its_class():
    async with tank(gate="kind: relay, pin: 26, class: lock") as rig:
        await rig.say("relay on gate for=2s")
        await asyncio.sleep(3)
        assert rig.told() == "Its time is up, and gate is locked."


@virtual
async def test_a_series_of_short_runs_ends_in_one_notice_and_a_long_run_in_its_own():
    async with tank() as rig:
        for seconds in (1, 1, 5, 10):
            await rig.say(f"relay on top_off for={seconds}s")
            await asyncio.sleep(seconds + 1)
        assert rig.told().count("has finished its run") == 2


def test_the_infrared_code_that_is_named_off_is_a_switch_off():
    codes = "{{cool: nec 0x10 0x2f, off: nec 0x10 0x30}}"
    config = setup(aircon=f"kind: ir, pin: 27, codes: {codes}")
    aircon, send = config.devices["aircon"], config.catalog["ir send"]
    moves = [aircon.move_for(send, {"code": code}) for code in ("off", "cool")]
    assert [aircon.is_switch_off(move) for move in moves] == [True, False]


# Fades


@virtual
async def test_a_fade_is_a_straight_ramp_that_needs_no_bridge():
    async with tank() as rig:
        assert "fading to 80%, with 30m to go" in await rig.say("led set lamp 80 fade=30m")
        began = now()
        rig.wire.plug(False)
        await asyncio.sleep(2000)
        ramp = [(at - began, level) for at, level in rig.trace("lamp")[1:]]
        assert len(ramp) > 900
        assert all(abs(level - 0.8 * at / 1800) < 0.002 for at, level in ramp)
        assert ramp[-1] == (pytest.approx(1800), 0.8)
        rig.wire.plug(True)
        await rig.fleet.wait_online()
        assert (rig.fleet.state("lamp").level, rig.fleet.state("lamp").values) == (80, {})


@virtual
async def test_a_fade_out_ends_off_and_keeps_the_level_for_next_time():
    async with tank() as rig:
        await rig.say("led set lamp 60")
        await rig.say("led off lamp fade=10s")
        await asyncio.sleep(5.01)
        assert rig.level("lamp") == pytest.approx(0.3, abs=0.005)
        await asyncio.sleep(5)
        assert (rig.level("lamp"), rig.fleet.state("lamp").on) == (0, False)
        await rig.say("led on lamp")
        assert rig.level("lamp") == 0.6


@pytest.mark.parametrize("end", ["stop", "led off lamp", "max_on"])
@pytest.mark.parametrize("fade", ["led set lamp 10 fade=1h", "led off lamp fade=1h"])
@virtual
async def test_nothing_waits_for_a_fade(fade, end):
    async with tank(lamp="kind: led, driver: pwm, pin: 25, max_on: 20s") as rig:
        await rig.say("led on lamp")
        await rig.say(fade)
        await (asyncio.sleep(20.01) if end == "max_on" else rig.say(end))
        assert rig.level("lamp") == 0
        await asyncio.sleep(4000)
        assert rig.level("lamp") == 0


@virtual
async def test_a_plain_light_cannot_fade():
    async with tank(lamp="kind: led, pin: 25") as rig:
        assert "cannot fade" in await rig.say("led on lamp fade=5s")
        assert (await rig.refusal("lamp", Move("on", fade=5))).code == "board_cannot"


# What is stored


class PowerLost(BaseException):
    pass


class Flash(FakeHardware):
    """Counts the steps of writing files, and loses power or runs out of room at one of them."""

    steps = 0
    fails_at = -1
    full = False

    def _step(self):
        self.steps += 1
        if self.steps == self.fails_at:
            raise PowerLost

    def open(self, path, mode):
        if "w" not in mode:
            return super().open(path, mode)
        if self.full:
            raise OSError(28)
        self._step()
        file = super().open(path, mode)
        self._step()  # The file is there, and empty.
        return file

    def rename(self, old, new):
        self._step()
        super().rename(old, new)
        self._step()


@virtual
async def test_flash_is_written_only_when_something_to_keep_has_changed():
    async with tank(Flash) as rig:
        await rig.say("relay on heater")
        before = rig.hardware.steps
        for celsius in (26, 24, None, 26, 24):
            await rig.feel("water", celsius, 60)
            for command in ("relay on heater", "led toggle lamp", "relay on pump"):
                await rig.say(command)
            await rig.reboot(5)
        assert rig.hardware.steps == before


@virtual
async def test_a_board_with_nothing_to_keep_writes_no_state():
    async with tank(heater=None, pump=None) as rig:
        await rig.say("led on lamp")
        await rig.say("stop")
        assert STATE_FILE not in rig.hardware.files


@pytest.mark.parametrize("step", [1, 2, 3, 4])
@pytest.mark.parametrize("what", ["off", "stop", "target"])
@virtual
async def test_a_cut_at_any_write_leaves_the_old_state_or_the_new_and_no_false_done(what, step):
    async with tank(Flash) as rig:
        await rig.say("thermostat set heater 26")

        def deliver(frame):
            try:
                rig.wire.to_board(frame)
            except PowerLost:
                rig.wire.power_off()

        rig.wire.down = lambda frame: asyncio.get_running_loop().call_soon(deliver, frame) and []
        rig.hardware.fails_at = rig.hardware.steps + step
        if what == "stop":
            answer = (await rig.fleet.stop())["bench"]
        else:
            answer = await rig.fleet.move("heater", OFF if what == "off" else ON.given(target=27))
        assert answer.status == "unknown"
        rig.wire.down = clear
        await rig.reboot(20)
        state, stored = rig.fleet.state("heater"), step == 4
        assert state.on == (what == "target" or (what == "off" and not stored))
        assert state.values["target"] == (27 if what == "target" and stored else 26)


@pytest.mark.parametrize(
    "stored",
    [b"", b"\xff", b"[]", b'{"stops":3}', b'{"stops":[],"outputs":{"thermostat 23":{"target":1}}}'],
)
@virtual
async def test_damaged_state_starts_no_thermostat_and_crashes_nothing(stored):
    async with tank() as rig:
        await rig.say("relay on heater")
        rig.hardware.files[STATE_FILE] = stored
        await rig.reboot(10)
        assert (rig.on("heater"), rig.on("pump")) == (False, True)
        await rig.say("relay on heater")
        assert json.loads(rig.hardware.files[STATE_FILE])["outputs"]["thermostat 23"]


@virtual
async def test_flash_that_cannot_be_written_is_told_and_tried_again():
    async with tank(Flash) as rig:
        await rig.say("relay on heater")
        rig.hardware.full = True
        await rig.say("relay off heater")
        await asyncio.sleep(30)
        assert not rig.on("heater")
        assert rig.told().count("The board of heater cannot write to its flash") == 1
        rig.hardware.full = False
        await asyncio.sleep(6)
        await rig.reboot(10)
        assert not rig.on("heater")


@virtual
async def test_another_sort_of_device_on_the_pin_inherits_nothing():
    async with tank() as rig:
        await rig.say("relay on heater")
        await rig.restart_bridge(config=setup(heater="kind: relay, pin: 23, on_boot: restore"))
        await asyncio.sleep(10)
        assert not rig.on("heater")


@virtual
async def test_a_board_whose_reports_were_lost_still_tells_what_it_did():
    async with tank() as rig:
        await rig.say("relay on top_off")
        rig.wire.up = dead
        await rig.feel("float", 1, 1)
        rig.wire.up = clear
        await asyncio.sleep(10)
        assert rig.told() == "top off was switched off, because float is on (off_when)."
