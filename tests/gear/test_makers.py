"""Each maker's traps, most of them from its users' bug reports."""

import asyncio
import json

import pytest

from bridge.commands import Move
from bridge.devices.reports import StateChanged
from tests.gear.support import OFF, ON, virtual

TASMOTA = "plug: {kind: relay, via: tasmota, topic: box}"
ZIGBEE = "plug: {kind: relay, via: zigbee2mqtt, topic: box}"
SHELLY = "plug: {kind: relay, via: shelly, topic: box}"


def limited(device):
    return device.replace("}", ", max_on: 30m}")


async def findings(home):
    return " ".join(await home.gear.keepers["box"].inspect(home.config.devices["plug"]))


@pytest.mark.parametrize(
    ("device", "topic"),
    [
        (TASMOTA, "cmnd/box/POWER"),
        (ZIGBEE, "zigbee2mqtt/box/set"),
        (SHELLY, "box/command/switch:0"),
    ],
)
@virtual
async def test_no_command_is_retained_and_someone_elses_is_named(home_of, caplog, device, topic):
    """arendst/Tasmota 628"""

    def left_behind(home):
        home.fake.cut = True
        home.world.broker.publish(topic, "ON", retain=True)

    async with home_of(device, before=left_behind) as home:
        home.fake.cut = False
        await asyncio.sleep(6)
        before = set(home.world.broker._retained)
        assert [(await home.do(move)).status for move in (ON, OFF)] == ["done", "done"]
        assert set(home.world.broker._retained) == before
        assert f"retained command on {topic!r}" in caplog.text
        assert topic in await findings(home)


@virtual
async def test_a_retained_answer_is_no_proof(home_of):
    def stale(home):
        home.fake.cut = True
        home.world.broker._retained.clear()
        home.world.broker.publish("stat/box/RESULT", '{"POWER":"ON"}', retain=True)

    async with home_of(TASMOTA, before=stale) as home:
        await home.kill()
        await home.start()  # and now it comes as a retained one
        await asyncio.sleep(10)
        assert (home.gear.state("plug"), (await home.do(ON)).status) == (None, "refused")


@virtual
async def test_a_run_ends_on_time_although_a_reboot_lost_its_timer(home_of):
    """arendst/Tasmota 23526"""
    async with home_of(TASMOTA) as home:
        await home.do(Move("on", duration=100))
        await asyncio.sleep(90)
        home.fake.reboot()
        await asyncio.sleep(11)
        assert (home.is_on(), home.causes()) == (False, ["timer"])


@virtual
async def test_settings_that_undo_an_off_are_found(home_of):
    """arendst/Tasmota 18113"""
    async with home_of(limited(TASMOTA)) as home:
        assert "PowerOnState is 3" in await findings(home)
        home.fake.settings |= {"PowerOnState": 5, "PulseTime": 160}
        assert "comes back on after every off" in await findings(home)
        home.fake.settings |= {"PowerOnState": 0, "PulseTime": 1900}
        assert await findings(home) == ""
        home.fake.settings["PowerOnState"] = 4
        await home.do(ON)
        assert ((await home.do(OFF)).status, await home.stop()) == ("unknown", {"box": "unknown"})


@virtual
async def test_a_run_changes_no_saved_setting_and_cuts_no_later_one_short(home_of):
    """arendst/Tasmota 5499"""
    async with home_of(TASMOTA) as home:
        await home.do(Move("on", duration=30))
        await home.do(ON)
        await asyncio.sleep(100)
        assert home.is_on()
        sent = {topic.rpartition("/")[2] for topic, _ in home.fake.heard}
        assert sent == {"State", "TimedPower1", "Power1"}
        home.fake.settings["PulseTime"] = 160
        assert "ends every run after 1m" in await findings(home)


@virtual
async def test_an_old_tasmota_is_timed_by_the_bridge_and_the_reply_says_so(home_of):
    async with home_of(limited(TASMOTA)) as home:
        home.fake.knows_timed_power = False
        answer = await home.do(Move("on", duration=20))
        assert (answer.status, answer.note.code) == ("done", "gear_timed_by_bridge")
        assert "older than 13.4" in await findings(home)
        await asyncio.sleep(21)
        assert not home.is_on()


@virtual
async def test_a_tasmota_whose_owner_has_changed_its_words_topics_and_units(home_of):
    shared = "via: tasmota, topic: box, full_topic: '%topic%/%prefix%/'"
    devices = (
        f"plug: {{kind: relay, {shared}, channel: 2, interlock: [other]}}",
        f"other: {{kind: relay, {shared}}}",
        f"air: {{kind: sensor, {shared}, measure: temperature}}",
    )

    def changed(home):
        home.fake.words = ["AUS", "AN"]
        home.fake.settings |= {"SetOption4": 1, "SetOption8": 1}

    async with home_of(*devices, before=changed) as home:
        assert (await home.do(ON)).status == "done"
        assert (home.is_on(), home.is_on("other")) == (True, False)
        assert (await home.do(ON, "other")).note.code == "board_interlock"
        assert (await home.gear.read("air")).state.readings == {"temperature": 22.0}
        home.fake.press(2)
        await asyncio.sleep(0.1)
        assert home.gear.state("plug").on is False


@virtual
async def test_a_valve_that_ignores_a_timed_on_is_not_done(home_of):
    """Koenkk/zigbee2mqtt 23845"""
    async with home_of(ZIGBEE) as home:
        home.fake.on_time = "fatal"
        assert ((await home.do(Move("on", duration=60))).status, home.is_on()) == ("unknown", False)
        await asyncio.sleep(5)
        home.fake.on_time = "ignored"
        assert (await home.do(Move("on", duration=60))).status == "done"
        await asyncio.sleep(61)
        assert not home.is_on()


@virtual
async def test_an_echo_is_no_proof(home_of):
    """Koenkk/zigbee2mqtt 31799"""
    async with home_of(ZIGBEE) as home:
        home.fake.deaf = True
        assert (await home.do(ON)).status == "unknown"
        home.world.broker.publish("zigbee2mqtt/box/set", '{"state": "ON"}')  # by another program
        await asyncio.sleep(5)
        assert not any(e.state.on for e in home.events if isinstance(e, StateChanged))
        home.fake.deaf = home.fake.optimistic = False
        assert ((await home.do(ON)).status, home.is_on()) == ("done", True)


@virtual
async def test_an_echo_that_comes_late_is_no_proof_either(home_of):
    async with home_of(ZIGBEE) as home:
        home.fake.cut = True
        echo = "zigbee2mqtt/box", '{"state": "ON"}'
        asyncio.get_running_loop().call_later(1, home.world.broker.publish, *echo)
        assert (await home.do(ON)).status == "unknown"


@virtual
async def test_a_run_too_long_for_zigbee_is_timed_by_the_bridge(home_of):
    async with home_of(ZIGBEE) as home:
        assert (await home.do(Move("on", duration=7200))).note.code == "gear_timed_by_bridge"
        await asyncio.sleep(7199)
        assert home.is_on()
        await asyncio.sleep(2)
        assert not home.is_on()


@pytest.mark.parametrize("longer", [ON, Move("on", duration=10000)])
@virtual
async def test_a_zigbee_timer_that_cannot_be_taken_back_is_reported_as_it_is(home_of, longer):
    async with home_of(ZIGBEE) as home:
        await home.do(Move("on", duration=10))
        answer = await home.do(longer)
        assert (answer.note.code, round(answer.state.remaining)) == ("gear_timer_stays", 10)
        await home.do(OFF)
        await home.do(longer)
        await asyncio.sleep(60)
        assert home.is_on()


@virtual
async def test_the_cache_that_is_replayed_at_a_restart_is_no_news(home_of):
    """Koenkk/zigbee2mqtt 992"""
    door = "door: {kind: sensor, driver: digital, via: zigbee2mqtt, topic: box}"
    async with home_of(door) as home:
        home.fake.cache["contact"] = False
        home.fake.restart_hub()
        await asyncio.sleep(10)
        assert [event for event in home.events if isinstance(event, StateChanged)] == []
        home.fake.set_reading("state", 1)
        await asyncio.sleep(0.1)
        assert home.fake.cache["contact"] is False
        assert home.gear.state("door").readings == {"state": 1}


@virtual
async def test_what_has_been_unplugged_does_not_keep_its_last_values(home_of):
    """zigbee2mqtt/hassio-zigbee2mqtt 237"""
    air = "air: {kind: sensor, via: zigbee2mqtt, topic: asleep, measure: temperature}"
    async with home_of(ZIGBEE, air) as home:
        assert (await home.gear.read("air")).note.code == "gear_not_reported"
        home.world.fakes["asleep"].set_reading("temperature", 19.5)
        await home.do(ON)
        home.fake.cut = True
        await asyncio.sleep(600)
        assert home.gear.state("plug") is None
        answer = await home.gear.read("air")
        assert (answer.state.readings, answer.note.facts) == ({"temperature": 19.5}, {"age": 600})
        await asyncio.sleep(4 * 3600)
        assert home.gear.state("air").failed


@virtual
async def test_a_zigbee_group_is_refused_since_it_cannot_answer(home_of):
    async with home_of(ZIGBEE) as home:
        listing = json.dumps([{"friendly_name": "something else"}])
        home.world.broker.publish("zigbee2mqtt/bridge/devices", listing, retain=True)
        await asyncio.sleep(1)
        answer = await home.do(ON)
        assert answer.status == "refused"
        assert "A group will not do" in answer.note.facts["reason"]


@virtual
async def test_a_shelly_is_asked_at_each_connection(home_of):
    """bieniu/ha-shellies-discovery-gen2 69"""
    async with home_of(SHELLY) as home:
        assert home.gear.state("plug").on is False
        home.world.broker.publish("box/online", "false", retain=True)
        await asyncio.sleep(0.1)
        assert home.gear.state("plug") is None
        home.fake.outputs[0].on = True
        home.fake.announce()
        await asyncio.sleep(0.1)
        assert home.gear.state("plug").on is True


@virtual
async def test_a_shelly_that_reports_late_is_unconfirmed_and_not_failed(home_of):
    """iobroker-community-adapters/ioBroker.shelly 1594"""
    async with home_of(SHELLY) as home:
        home.fake.mute = True
        answer = await home.do(ON)
        assert (answer.status, answer.note.code) == ("unknown", "gear_unconfirmed")
        await asyncio.sleep(30)
        home.fake.mute = False
        late = {"method": "NotifyStatus", "params": {"switch:0": {"output": False}}}
        home.world.broker.publish("box/events/rpc", json.dumps(late))
        await asyncio.sleep(6)
        assert (home.gear.state("plug").on, home.is_on()) == (True, True)


@virtual
async def test_a_shellys_off_carries_no_timer_and_its_settings_are_checked(home_of):
    async with home_of(limited(SHELLY)) as home:
        await home.do(ON)
        await home.do(OFF)
        await asyncio.sleep(3600)
        assert not home.is_on()
        home.fake.config |= {"auto_on": True, "auto_off": True, "auto_off_delay": 60}
        found = await findings(home)
        assert all(part in found for part in ("power cut", "auto on", "every run after 1m"))
