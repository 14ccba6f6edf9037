"""A thermostat, from the key to the pin. Several tests are faults that ESPHome's users met."""

import asyncio
import itertools

import pytest

from benchmarks.rig import now
from tests.wire.support import virtual
from tests.wire.tank import HEATER, setup, tank


def driver_of(rig, sensor):
    index = [device.name for device in rig.config.targets_by_board["bench"]].index(sensor)
    return rig.wire._board._devices.all[index].driver


@virtual
async def test_it_is_off_until_asked_and_then_keeps_its_band():
    async with tank() as rig:
        assert not rig.on("heater")
        assert "set to 25°C, and is running it now" in await rig.say("relay on heater")
        seen = []
        for celsius in (24.5, 25.4, 25.5, 25, 24.6, 24.5):
            await rig.feel("water", celsius)
            seen.append(rig.on("heater"))
        assert seen == [True, True, False, False, False, True]
        assert rig.told() == "", "its ordinary work is no news"
        assert "So is its thermostat" in await rig.say("relay off heater")
        await rig.feel("water", 10, 60)
        assert not rig.on("heater")


@virtual
async def test_it_cools_or_dries_by_any_measure():
    keys = "sensor: air.humidity, target: 60, band: 5, mode: cool"
    fan = "kind: motor, pin: 18, thermostat: {{" + keys + "}}"
    async with tank(fan=fan, air="kind: sensor, driver: dht22, pin: 17, interval: 2s") as rig:
        await rig.say("motor on fan 40")
        levels = []
        for percent in (64, 65, 56, 55):
            await rig.feel("air", percent, measure="humidity")
            levels.append(rig.level("fan"))
        assert levels == [0, 0.4, 0.4, 0]


@virtual
async def test_it_compares_what_people_see_and_distrusts_an_adc_at_its_rail():
    probe = "kind: sensor, driver: adc, pin: 34, scale: [50, 0], interval: 2s"
    async with tank(water=probe) as rig:
        await rig.say("relay on heater")
        seen = []
        for celsius in (24.4, 25.4, 25.6, 24.4, 0):
            await rig.feel("water", celsius)
            seen.append(rig.on("heater"))
        assert seen == [True, True, False, True, False]
        assert "water has failed" in rig.told()


@virtual
async def test_set_switches_it_on_within_its_range():
    async with tank() as rig:
        assert "from 20 to 30°C" in await rig.say("thermostat set heater 30.5")
        assert "has no thermostat" in await rig.say("thermostat set pump 22")
        assert not rig.fleet.state("heater").on
        assert "set to 21°C, and is not running" in await rig.say("thermostat set heater 21℃")
        assert "目標は 22.6°C" in await rig.say("thermostat set heater target=22.6", "ja")
        assert rig.on("heater")


@pytest.mark.parametrize("fault", ["fails", "goes silent", "is impossible"])
@virtual
async def test_a_bad_sensor_means_off_within_three_intervals_and_a_notice(fault):
    """ESPHome 587: the heater stays on. 3140: the last value is kept for ever."""
    async with tank() as rig:
        await rig.say("relay on heater")
        driver, began = driver_of(rig, "water"), now()
        if fault == "fails":
            await rig.feel("water", None, 0)
        else:
            driver.sample = lambda: 100 if fault == "goes silent" else [float("nan")]
        await asyncio.sleep(60)
        at, level = rig.trace("heater")[-1]
        assert (level, at - began <= 6) == (0, True)
        assert rig.told() == (
            "water has failed, so the thermostat keeps heater off. Check its wiring."
        )
        assert "cannot run it: water has failed" in await rig.say("relay on heater")
        assert not rig.on("heater")
        vars(driver).pop("sample", None)
        await rig.feel("water", 22, 5)
        assert rig.on("heater")
        assert "reads again" in rig.told()


@virtual
async def test_a_reboot_restores_the_mode_and_the_target_together_with_no_bridge():
    """ESPHome 5555: the preset comes back, and the heating does not."""
    async with tank() as rig:
        await rig.feel("water", 26)
        await rig.say("thermostat set heater 27")
        rig.wire.plug(False)
        await rig.reboot(600)
        assert rig.on("heater")
        await rig.feel("water", 27.5)
        assert not rig.on("heater")


@virtual
async def test_a_target_that_was_changed_in_the_file_wins_over_the_stored_one():
    async with tank() as rig:
        await rig.say("thermostat set heater 27")
        await rig.restart_bridge(config=setup(heater=HEATER.replace("25", "24")))
        await asyncio.sleep(5)
        state = rig.fleet.state("heater")
        assert (state.on, state.values["target"]) == (True, 24)


@virtual
async def test_other_devices_may_come_and_go_around_it():
    async with tank() as rig:
        await rig.say("relay on heater")
        before = rig.levels("heater")
        # The lamp comes first in the list, so the sensor moves up.
        await rig.restart_bridge(config=setup(lamp=None))
        await asyncio.sleep(20)
        assert rig.levels("heater") == before
        await rig.feel("water", 26)
        assert not rig.on("heater")


@virtual
async def test_min_off_starts_at_boot():
    """ESPHome 6844: it acts at boot, despite the delay."""
    async with tank(heater=f"{HEATER}, min_off: 30s") as rig:
        assert "when its rest is over" in await rig.say("relay on heater")
        await asyncio.sleep(60)
        booted = now()
        await rig.reboot(60)
        starts = [at for at, level in rig.changes("heater") if level]
        assert starts == [30, pytest.approx(booted + 30, abs=0.002)]


@virtual
async def test_at_max_on_it_rests_for_min_off():
    async with tank(heater=f"{HEATER}, max_on: 60s, min_off: 20s") as rig:
        await rig.say("relay on heater")
        await asyncio.sleep(170)
        assert rig.changes("heater") == [(0, 0), (20, 1), (80, 0), (100, 1), (160, 0)]
        assert "It rests for 20s" in rig.told()


@virtual
async def test_at_max_on_without_min_off_it_stays_off_and_says_so_even_after_a_power_cut():
    async with tank(heater=f"{HEATER}, max_on: 60s") as rig:
        await rig.say("relay on heater")
        rig.wire.plug(False)
        await asyncio.sleep(100)
        await rig.reboot(100)
        rig.wire.plug(True)
        await asyncio.sleep(10)
        assert [level for level in rig.levels("heater") if level] == [1]
        assert "stays off until it is switched on again" in rig.told()
        await rig.reboot(10)
        assert "max_on" not in rig.told(), "it is told once"


@virtual
async def test_asking_again_does_not_stretch_max_on():
    async with tank(heater=f"{HEATER}, max_on: 60s") as rig:
        for target in (25, 26, 27):
            await rig.say(f"thermostat set heater {target}")
            await asyncio.sleep(25)
        assert rig.changes("heater") == [(0, 0), (1, 1), (61, 0)]


@virtual
async def test_an_interlock_binds_it_both_ways():
    """ESPHome 4648: one way of starting went round the gate."""
    async with tank(chiller="kind: relay, pin: 26, interlock: [heater]") as rig:
        await rig.say("relay on chiller")
        await rig.say("relay on heater")
        await asyncio.sleep(10)
        assert not rig.on("heater")
        assert "must wait while an interlocked device is on" in await rig.say("status heater")
        await rig.say("relay off chiller")
        await asyncio.sleep(1)
        assert rig.on("heater")
        assert (await rig.say("relay on chiller")).startswith("✗")
        await rig.feel("water", 26)
        assert (await rig.say("relay on chiller")).startswith("✓")


@virtual
async def test_off_when_overrules_it_for_as_long_as_it_holds():
    async with tank(heater=f"{HEATER}, off_when: [float is on]") as rig:
        await rig.say("relay on heater")
        await rig.feel("float", 1, 0.1)
        assert not rig.on("heater")
        assert rig.told() == "heater was switched off, because float is on (off_when)."
        await rig.feel("float", 0, 1)
        assert rig.on("heater")


@pytest.mark.parametrize("heating", [True, False])
@virtual
async def test_it_outlasts_a_driver_that_fails_for_a_while(heating):
    async with tank() as rig:
        await rig.feel("water", 22 if heating else 26)
        await rig.say("relay on heater")
        driver = rig.wire._board._devices.outputs[2].switch.driver
        assert driver.spec["pin"] == 23
        driver.show = lambda look: 1 / 0
        await rig.feel("water", 26 if heating else 22, 60)
        assert rig.told().count("hardware error") == 1
        assert (await rig.say("thermostat set heater 25")).startswith("?")
        del driver.show
        await asyncio.sleep(6)
        assert (rig.on("heater"), rig.fleet.state("heater").on) == (not heating, True)


@virtual
async def test_a_timed_one_ends_and_is_never_restored():
    async with tank() as rig:
        await rig.say("relay on heater")
        await rig.say("thermostat set heater 26 for=1m")
        await asyncio.sleep(61)
        assert not rig.on("heater")
        await rig.say("relay on heater for=1h")
        await rig.reboot(60)
        assert not rig.on("heater")


@virtual
async def test_what_it_did_without_a_link_is_told_on_the_links_return():
    """ESPHome 6604: a lost link made the board reboot and forget."""
    async with tank() as rig:
        await rig.say("relay on heater")
        await asyncio.sleep(5)
        rig.wire.plug(False)
        for celsius in itertools.islice(itertools.cycle((26, 24)), 6):
            await rig.feel("water", celsius, 300)
        await rig.feel("water", None, 10)
        await rig.feel("water", 25, 10)
        rig.told()
        rig.wire.plug(True)
        await asyncio.sleep(10)
        assert rig.told().splitlines() == [
            "bench is online.",
            "While its board was out of reach, the thermostat of heater went on working"
            " (switchings: 6).",
            "water has failed, so the thermostat keeps heater off. Check its wiring.",
            "That happened while its board was out of reach.",
            "water reads again, and the thermostat of heater is back at work.",
            "That happened while its board was out of reach.",
        ]
        await rig.restart_bridge()
        await asyncio.sleep(10)
        assert "thermostat" not in rig.told()


@virtual
async def test_a_thermostat_cannot_be_made_to_blink_or_fade():
    mat = "kind: led, driver: pwm, pin: 25, thermostat: {{sensor: water, target: 25}}"
    async with tank(lamp=mat) as rig:
        assert "A thermostat switches lamp" in await rig.say("led blink lamp")
        assert "A thermostat switches lamp" in await rig.say("led on lamp fade=1m")
