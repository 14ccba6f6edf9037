"""What holds for every via."""

import asyncio
import logging
import random

import pytest

from bridge.commands import Move
from bridge.config import parse_config
from bridge.devices.reports import PresenceChanged
from tests.gear.support import OFF, ON, VIAS, gear_file, virtual

pytestmark = pytest.mark.parametrize("via", VIAS)


def plug(via, more="", kind="relay"):
    return f"plug: {{kind: {kind}, via: {via}, topic: box, {more}}}"


@virtual
async def test_a_toggle_is_sent_as_the_state_that_it_leads_to(home_of, via):
    async with home_of(plug(via)) as home:
        home.fake.output(home.config.devices["plug"]).on = True  # and nobody was told
        for expected in (False, True):
            answer = await home.do(Move("toggle"))
            assert (answer.status, answer.state.on, home.is_on()) == ("done", expected, expected)
        assert "toggle" not in str(home.fake.heard).lower()


@virtual
async def test_a_light_takes_a_level_and_a_colour(home_of, via):
    async with home_of(plug(via, kind="led")) as home:
        output = home.fake.output(home.config.devices["plug"])
        state = (await home.do(Move("set", level=40))).state
        assert (state.on, state.level, output.level) == (True, 40, 40)
        state = (await home.do(Move("set", color="#ff0000"))).state
        assert (state.level, state.color, output.level) == (40, "#ff0000", 40)
        assert (await home.do(Move("adjust", by=-15, duration=60))).state.level == 25
        await home.kill()
        await asyncio.sleep(61)
        assert not output.on


@virtual
async def test_a_light_with_no_colour_says_so(home_of, via):
    def white(home):
        home.world.configure(parse_config(gear_file(plug(via, "driver: dimmer", "led"))))
        home.fake.output(home.config.devices["plug"]).has_color = False

    async with home_of(plug(via, kind="led"), before=white) as home:
        answer = await home.do(Move("set", color="#0000ff"))
        assert (answer.status, answer.note.code, home.is_on()) == ("refused", "no_color", False)


@pytest.mark.parametrize(("move", "limit"), [(Move("on", duration=90), ""), (ON, "max_on: 90s")])
@virtual
async def test_a_run_ends_on_the_devices_own_timer_with_the_bridge_dead(home_of, via, move, limit):
    async with home_of(plug(via, limit)) as home:
        answer = await home.do(move)
        assert (answer.note, answer.state.remaining) == (None, pytest.approx(90, abs=1))
        await home.kill()
        await asyncio.sleep(89)
        assert home.is_on()
        await asyncio.sleep(2)
        assert not home.is_on()


@virtual
async def test_a_timer_that_a_power_cut_loses_is_made_good_even_by_the_next_bridge(home_of, via):
    async with home_of(plug(via)) as home:
        await home.do(Move("on", duration=60))
        await home.kill()
        home.fake.reboot()
        await asyncio.sleep(600)
        assert home.is_on()
        await home.start()
        await asyncio.sleep(1)
        assert not home.is_on()


@virtual
async def test_an_off_that_falls_due_out_of_reach_is_owed_until_it_is_paid(home_of, via):
    async with home_of(plug(via)) as home:
        await home.do(Move("on", duration=10))
        home.fake.reboot()
        home.fake.cut = True
        await asyncio.sleep(3600)
        assert [note.code for note in home.gear.standing()] == ["gear_owed"]
        home.fake.cut = False
        await asyncio.sleep(10)
        assert (home.is_on(), home.gear.standing()) == (False, ())


@virtual
async def test_max_on_counts_from_the_start_whoever_switched_it_on(home_of, via):
    async with home_of(plug(via, "max_on: 10m, min_off: 1m")) as home:
        await home.do(ON)
        await asyncio.sleep(400)
        assert (await home.do(ON)).state.remaining == pytest.approx(200, abs=2)
        assert (await home.do(Move("on", duration=300))).note.code == "board_too_long"
        await asyncio.sleep(202)
        assert (home.is_on(), home.causes()) == (False, ["max_on"])
        assert (await home.do(ON)).note.code == "board_resting"
        home.fake.output(home.config.devices["plug"]).on = True  # by its own button
        await asyncio.sleep(635)
        assert (home.is_on(), home.causes()) == (False, ["max_on"] * 2)


@virtual
async def test_a_timed_run_does_not_start_if_its_end_cannot_be_stored(home_of, via):
    async with home_of(plug(via)) as home:
        home.disk.full = True
        answer = await home.do(Move("on", duration=60))
        assert (answer.status, answer.note.code, home.is_on()) == ("refused", "store_failed", False)
        assert [(await home.do(move)).status for move in (ON, OFF)] == ["done", "done"]


@virtual
async def test_silence_is_unknown_and_then_nothing_is_sent(home_of, via):
    async with home_of(plug(via)) as home:
        home.fake.cut = True
        assert (await home.do(ON)).status == "unknown"
        await asyncio.sleep(4)
        assert (home.gear.presence("box").online, home.gear.state("plug")) == (False, None)
        assert (await home.do(ON)).status == "refused"
        home.fake.cut = False
        await asyncio.sleep(6)
        assert (home.gear.state("plug").on, home.is_on()) == (False, False)


@virtual
async def test_a_missed_stop_outlasts_the_bridge_and_an_obeyed_one_is_not_repeated(home_of, via):
    async with home_of(plug(via)) as home:
        await home.do(ON)
        home.fake.cut = True
        assert await home.stop() == {"box": "unknown"}
        await home.kill()
        home.fake.cut = False
        await home.start()
        await asyncio.sleep(1)
        assert not home.is_on()
        await home.do(ON)
        await home.kill()
        await home.start()
        await asyncio.sleep(60)
        assert home.is_on()


@virtual
async def test_a_stop_from_before_it_was_set_up_leaves_it_on(home_of, via):
    def freezer(home):
        home.generation = 41
        home.fake.output(home.config.devices["plug"]).on = True

    async with home_of(plug(via), before=freezer) as home:
        await asyncio.sleep(60)
        assert home.is_on()


@virtual
async def test_a_stop_overtakes_what_is_waiting_and_spares_what_is_to_be_kept(home_of, via):
    kept = f"fridge: {{kind: relay, via: {via}, topic: cold, on_stop: keep}}"
    async with home_of(plug(via), kept) as home:
        await home.do(ON, "fridge")
        home.fake.cut = True
        moves = [asyncio.create_task(home.do(ON)) for _ in range(3)]
        await asyncio.sleep(0.1)
        home.fake.cut, began = False, asyncio.get_running_loop().time()
        assert await home.stop() == {"box": "done", "cold": "done"}
        assert asyncio.get_running_loop().time() - began < 1
        assert [(await move).status for move in moves] == ["unknown", "refused", "refused"]
        await asyncio.sleep(10)
        assert (home.is_on(), home.is_on("fridge")) == (False, True)


@virtual
async def test_a_power_reading_is_polled_and_a_failed_one_is_not_made_up(home_of, via):
    keys = f"kind: sensor, via: {via}, topic: box, measure: [power, energy], interval: 5s"
    async with home_of(plug(via), f"meter: {{{keys}}}") as home:
        home.fake.readings |= {"power": 812.5, "energy": 1.25}
        await asyncio.sleep(6)
        assert home.gear.state("meter").readings == {"power": 812.5, "energy": 1.25}
        home.fake.readings["power"] = None
        await asyncio.sleep(30)
        assert home.gear.state("meter").failed
        assert (await home.do(ON)).status == "done"


@virtual
async def test_garbage_on_its_topics_changes_nothing_and_is_logged_once(home_of, via, caplog):
    dice = random.Random(17)
    meter = f"meter: {{kind: sensor, via: {via}, topic: box}}"
    async with home_of(plug(via, kind="led"), meter) as home:
        commands = ("cmnd/", "/set", "/get", "box/rpc", "/command/")
        filters = home.world.broker._subscriptions.filters()
        ours = [t.replace("+", "RESULT") for t in filters if not any(w in t for w in commands)]
        keys = ["POWER", "state", "params", "id", "Dimmer", "Color", "color", "ENERGY", "power"]
        values = ["null", "[]", "{}", '"x"', "NaN", "1e999", "-1", '{"x": {}}', "[[1], 2]", "true"]
        for _ in range(300):
            shaped = f'{{"{dice.choice(keys)}": {dice.choice(values)}}}'.encode()
            junk = [shaped, dice.randbytes(40), b"[" * 50000, b" " * 70000 + b"{}", b'{"POWER":']
            home.world.broker.publish(dice.choice(ours), dice.choice(junk))
            await asyncio.sleep(0.01)
        await asyncio.sleep(40)
        assert (home.gear.state("plug").on, (await home.do(ON)).status) == (False, "done")
    lines = [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]
    assert lines and len(lines) == len(set(lines))
    assert all(line.startswith("Ignoring garbled") for line in lines)


@pytest.mark.parametrize("turns", range(14))
@virtual
async def test_a_stop_wins_at_whatever_moment_of_an_on_it_comes(home_of, via, turns):
    async with home_of(plug(via)) as home:
        moving = asyncio.create_task(home.do(ON))
        for _ in range(turns):
            await asyncio.sleep(0)
        assert await home.stop() == {"box": "done"}
        await moving
        await asyncio.sleep(5)
        assert not home.is_on()


@virtual
async def test_new_settings_keep_a_deadline_and_a_removed_output_is_not_left_running(home_of, via):
    async with home_of(plug(via)) as home:
        for renamed, left in ((plug(via).replace("plug:", "kettle:"), 60), (None, 0)):
            await home.gear.configure(home.config)
            await asyncio.sleep(1)
            await home.do(Move("on", duration=60))
            home.fake.reboot()  # which loses its own timer
            await home.gear.configure(parse_config(gear_file(*filter(None, [renamed]))))
            assert home.is_on() is bool(left)
            await asyncio.sleep(left + 1)
            assert not home.is_on()


@virtual
async def test_under_random_faults_what_was_last_due_to_be_off_is_off(home_of, via):
    dice = random.Random(via)
    async with home_of(plug(via, "max_on: 5m")) as home:
        for _ in range(40):
            for _ in range(dice.randint(1, 6)):
                move = dice.choice(
                    [ON, OFF, Move("toggle"), Move("on", duration=dice.choice([1, 20]))]
                )
                moving = asyncio.create_task(home.do(move))
                await asyncio.sleep(dice.choice([0, 0, 0.2, 4]))
                home.fake.cut = dice.random() < 0.3
                if dice.random() < 0.2:
                    home.fake.reboot()
                if dice.random() < 0.15:
                    moving.cancel()
                    await home.kill()
                    await home.start()
            await asyncio.sleep(8)
            stopped = dice.random() < 0.5 and await home.stop()
            home.fake.cut = False
            await asyncio.sleep(10 if stopped else 340)
            assert (home.is_on(), home.gear.standing()) == (False, ())


def second(via, more=""):
    place = {"zigbee2mqtt": "endpoint: l2"}.get(via, "channel: 2")
    return f"other: {{kind: relay, via: {via}, topic: box, {place}, {more}}}"


@virtual
async def test_an_interlock_holds_although_an_answer_was_lost(home_of, via):
    async with home_of(plug(via), second(via, "interlock: plug")) as home:
        home.fake.output(home.config.devices["plug"]).on = True
        answer = await home.do(ON, "other")
        assert (answer.note.code, home.is_on("other")) == ("board_interlock", False)


@virtual
async def test_a_refused_run_leaves_no_deadline_behind(home_of, via):
    def white(home):
        home.world.configure(parse_config(gear_file(plug(via, "driver: dimmer", "led"))))
        home.fake.output(home.config.devices["plug"]).has_color = False

    async with home_of(plug(via, kind="led"), before=white) as home:
        await home.do(ON)
        assert (await home.do(Move("set", color="#ff0000", duration=5))).status == "refused"
        await asyncio.sleep(60)
        assert home.is_on()


@virtual
async def test_a_rest_outlasts_a_restart(home_of, via):
    async with home_of(plug(via, "min_off: 5m")) as home:
        assert [(await home.do(move)).status for move in (ON, OFF)] == ["done", "done"]
        await asyncio.sleep(1)
        await home.kill()
        await home.start()
        assert (await home.do(ON)).note.code == "board_resting"
        await asyncio.sleep(300)
        assert (await home.do(ON)).status == "done"


@virtual
async def test_an_output_that_it_lacks_fails_alone(home_of, via):
    def single(home):
        home.world.configure(parse_config(gear_file(plug(via))))

    async with home_of(plug(via), second(via), before=single) as home:
        await asyncio.sleep(100)
        assert sum(isinstance(event, PresenceChanged) for event in home.events) == 1
        assert home.gear.state("other").failed
        assert [(await home.do(ON, name)).status for name in ("plug", "other")] == [
            "done",
            "refused",
        ]
        assert (await home.stop(), home.is_on()) == ({"box": "done"}, False)


@virtual
async def test_an_off_is_sent_again_and_an_on_is_not(home_of, via):
    async with home_of(plug(via)) as home:
        for move, ending in ((ON, "unknown"), (OFF, "done")):
            home.fake.output(home.config.devices["plug"]).on = move is OFF
            await asyncio.sleep(35)
            home.fake.cut = True
            asyncio.get_running_loop().call_later(0.1, setattr, home.fake, "cut", False)
            assert ((await home.do(move)).status, home.is_on()) == (ending, False)
