import asyncio
from dataclasses import replace

import pytest

from bridge.commands import Note, Person, Refusal
from bridge.config import BUILTIN
from tests.fakes.bridge import wired
from tests.fakes.dify import FakeDify, answer

ME = Person("discord", "1", "me", owner=True, place="a")
YOU = Person("discord", "2", "you", owner=True, place="a")
GLOOM = "I can barely see my keyboard"


@pytest.fixture
async def bridge(example, tmp_path):
    async with wired(example, tmp_path) as bridge:
        yield bridge


@pytest.fixture
async def slow(example, tmp_path):
    """A bridge whose model is thinking about a message of mine."""
    with FakeDify() as dify:
        dify.answers[GLOOM] = answer("led on", device="desk_lamp")
        dify.release.clear()
        async with wired(example, tmp_path, dify.env) as bridge:
            bridge.dify = dify
            bridge.thought = asyncio.create_task(bridge.chat.say(ME, GLOOM))
            assert await asyncio.to_thread(dify.asked.wait, 30)
            yield bridge
            dify.release.set()
            await bridge.thought


async def outcome(bridge, text, person=ME, **how):
    return (await bridge.chat.say(person, text, **how)).result.outcome


def pass_time(bridge, seconds):
    now = bridge.chat._now
    bridge.chat._now = lambda: now() + seconds
    bridge.engine.stop._pulled_at -= seconds


async def test_a_sentence_is_answered_in_its_language_and_a_typed_command_in_the_configs(bridge):
    assert "育成ライトはオンです" in (await bridge.chat.say(ME, "育成ライトをつけて")).body
    assert "grow light is off" in (await bridge.chat.say(ME, "led off 育成ライト")).body


async def test_a_reply_says_once_that_nothing_was_done(bridge):
    assert (await bridge.chat.say(ME, "turn on the pump if it is hot")).body.count("nothing") == 1


async def test_the_only_buzzer_is_asked_about_and_then_sounds(bridge):
    assert (await bridge.chat.say(ME, "buzzer beep")).body == "Do you mean buzzer?"
    assert "buzzer is sounding" in (await bridge.chat.say(ME, "yes")).body


async def test_a_name_in_another_encoding_is_not_stored_as_garbage(bridge):
    garbled = "addbrand 日本電信電話".encode("cp932").decode(errors="replace")
    assert "UTF-8" in (await bridge.chat.say(ME, garbled)).body
    assert "no brands" in (await bridge.chat.say(ME, "listbrands")).body


async def test_speech_that_was_half_heard_is_answered_in_its_language(bridge):
    async def transcript():
        raise Refusal(Note("voice_doubtful", text="ポンプをつけて"))

    assert (await bridge.chat.say(ME, transcript())).language == "ja"


async def test_a_plain_on_says_that_it_runs_to_the_cap(bridge):
    assert "in 10m, at its limit" in (await bridge.chat.say(ME, "relay on pump")).body


@pytest.mark.parametrize(
    ("text", "router", "expected"),
    [
        ("led on pin=abc", "exact", "refused"),
        ("led on desk_lamp; relay on heater\nmotor on fan", "exact", "run"),
        ("led off all", "phrases", "run"),
        ("Relay on pump.", "exact", "run"),
        ("relay on pump for=5m!", "exact", "run"),
        ("relay on pump?", "exact", "refused"),
        ("stop the pump", "phrases", "run"),
        ("relay on pump for 5 minutes", "phrases", "run"),
        ("addbrand a b c", "exact", "refused"),
        ("adbrand NTT", "exact", "refused"),
        ("help me", None, "none"),
        ("history repeats", None, "none"),
        ("stop by tomorrow", None, "none"),
        ("addbrand NTT\njoke", None, "none"),
        ("status;" * 11, "exact", "refused"),
        ("x" * 4001, None, "refused"),
    ],
)
async def test_typed_commands_are_told_from_sentences(bridge, text, router, expected):
    result = (await bridge.chat.say(ME, text)).result
    assert result.outcome == expected
    assert router is None or result.router == router


async def test_a_confirmation_is_for_the_asker_in_that_place_and_works_once(bridge):
    assert await outcome(bridge, "unlock the door") == "confirm"
    assert await outcome(bridge, "yes", YOU) == "none"
    assert await outcome(bridge, "yes", replace(ME, place="b")) == "none"
    assert not bridge.rig.level("door_lock")
    assert await outcome(bridge, "yes") == "run"
    assert bridge.rig.level("door_lock")
    assert await outcome(bridge, "yes") == "none"


@pytest.mark.parametrize("between", ["no", "don’t", "stop", "nice weather today", "status"])
async def test_only_the_very_next_message_can_say_yes(bridge, between):
    for text in ("unlock the door", between, "yes"):
        await bridge.chat.say(ME, text)
    assert not bridge.rig.level("door_lock")


@pytest.mark.parametrize("meanwhile", ["stop", "a minute", "role lost", "declined"])
async def test_a_button_is_checked_again_when_it_is_pressed(bridge, meanwhile):
    token = (await bridge.chat.say(ME, "unlock the door")).prompt.token
    assert (await bridge.chat.respond(YOU, token, True)).result.outcome == "refused"
    if meanwhile == "stop":
        await bridge.chat.say(YOU, "stop")
    if meanwhile == "a minute":
        pass_time(bridge, 61)
    if meanwhile == "declined":
        await bridge.chat.respond(ME, token, False)
    presser = replace(ME, owner=meanwhile != "role lost")
    assert (await bridge.chat.respond(presser, token, True)).result.outcome == "refused"
    assert not bridge.rig.level("door_lock")


async def test_a_yes_sent_before_the_question_does_not_answer_it(slow):
    door, early = (asyncio.create_task(outcome(slow, x)) for x in ("unlock the door", "yes"))
    await asyncio.sleep(0)
    slow.dify.release.set()
    assert (await door, await early) == ("confirm", "refused")
    assert await outcome(slow, "yes", age=10) == "refused"
    assert not slow.rig.level("door_lock")
    assert await outcome(slow, "yes", age=1) == "run"


async def test_answering_a_question_does_not_skip_the_confirmation(bridge):
    assert (await bridge.chat.say(ME, "servo move")).prompt.choices == ("door_lock", "window")
    assert [await outcome(bridge, text) for text in ("the door", "unlocked", "yes")] == [
        "ask",
        "confirm",
        "run",
    ]


async def test_it_is_that_persons_last_device_for_two_minutes(bridge):
    await bridge.chat.say(ME, "led on grow_light")
    assert await outcome(bridge, "turn it off", YOU) != "run"
    assert await outcome(bridge, "turn it off") == "run"
    pass_time(bridge, 121)
    assert await outcome(bridge, "turn it on") != "run"
    assert bridge.rig.level("grow_light") == 0


async def test_after_a_refused_order_it_is_not_the_device_before(bridge):
    for text in ("relay off heater", "relay on pump for=1h", "turn it on"):
        await bridge.chat.say(ME, text)
    assert bridge.rig.level("heater") == 0


async def test_after_an_order_that_came_too_late_it_is_not_the_device_before(bridge):
    for text, age in (("relay off heater", 0), ("relay on pump", 31), ("turn it on", 0)):
        await bridge.chat.say(ME, text, age=age)
    assert bridge.rig.level("heater") == 0


@pytest.mark.parametrize(
    ("before", "text", "expected"),
    [
        ("relay off heater", "turn it on", "confirm"),
        ("relay off heater", "turn on the heater", "run"),
        ("relay on heater", "turn it off", "run"),
        ("led off grow_light", "turn it on", "run"),
    ],
)
async def test_after_other_talk_it_starts_no_machine_unasked(bridge, before, text, expected):
    await bridge.chat.say(ME, before)
    await bridge.chat.say(ME, "my kettle has gone cold")
    assert await outcome(bridge, text) == expected


async def test_an_old_message_moves_nothing(bridge):
    assert await outcome(bridge, "led on grow_light", age=31) == "refused"
    assert bridge.rig.level("grow_light") == 0


@pytest.mark.parametrize(
    ("text", "age"),
    [
        ("stop", 45),
        ("stop; led on grow_light", 45),
        ("stop; led on pin=abc", 0),
        ("stop; relay on pump for 5 minutes", 0),
        ("STOP!\nthe heater is smoking", 0),
        ("stop" + "; led on grow_light" * 10, 0),
    ],
)
async def test_a_stop_is_not_lost_with_a_late_or_malformed_message(bridge, text, age):
    await bridge.chat.say(ME, "relay on heater")
    reply = await bridge.chat.say(ME, text, age=age)
    assert (bridge.rig.level("heater"), bridge.rig.level("grow_light")) == (0, 0)
    assert ("Only the stop" in reply.body) == (text != "stop")


async def test_a_delayed_order_from_just_before_a_stop_is_void(bridge):
    await bridge.chat.say(YOU, "stop")
    pass_time(bridge, 20)
    assert await outcome(bridge, "led on grow_light", age=21.9) == "refused"
    assert await outcome(bridge, "led on grow_light", age=19) == "run"


async def test_a_stop_while_a_chat_gets_ready_voids_the_message(bridge):
    stop = bridge.chat.say(YOU, "stop")
    assert await outcome(bridge, "led on grow_light", ready=stop) == "refused"
    assert bridge.rig.level("grow_light") == 0


async def test_a_slow_model_holds_up_nobody_else_and_keeps_my_own_order(slow):
    mine = asyncio.create_task(outcome(slow, "led set desk_lamp 0%; status"))
    assert await outcome(slow, "led on grow_light", YOU) == "run"
    assert not mine.done()
    slow.dify.release.set()
    assert await mine == "run"
    assert [level for _, level in slow.rig.trace("desk_lamp")][-2:] == [1, 0]


@pytest.mark.parametrize("stop", ["stop", "stop everything", "relay off pump; stop"])
async def test_my_stop_overtakes_and_voids_all_that_i_said_before(slow, stop):
    queued = asyncio.create_task(outcome(slow, "led on grow_light"))
    await asyncio.sleep(0)
    assert await outcome(slow, stop) == "run"
    assert ((await slow.thought).result.outcome, await queued) == ("refused", "refused")
    assert not slow.rig.level("desk_lamp") and not slow.rig.level("grow_light")


async def test_a_workflows_answer_passes_the_checks_on_a_model(bridge):
    raw = answer("relay on", device="heater")
    for text, expected in [
        ("don't turn on the heater", "confirm"),
        ("brr, bung the heater on", "run"),
    ]:
        assert bridge.rig.level("heater") == 0
        assert (await bridge.chat.submit_answer(ME, text, raw)).result.outcome == expected


async def test_a_stop_through_a_workflow_does_not_depend_on_its_model(bridge):
    await bridge.chat.say(ME, "relay on heater")
    await bridge.chat.submit_answer(ME, "stop", '{"steps": []}')
    assert bridge.rig.level("heater") == 0


async def test_brands(bridge):
    async def body(text):
        return (await bridge.chat.say(ME, text)).body

    await body("addbrand NTT 日本電信電話")
    assert "already an alias of NTT" in await body("addbrand Other 日本電信電話")
    assert "already a brand" in await body("addbrand ｎｔｔ")
    await body("addalias 日本電信電話 9432")
    assert "addalias ＮＴＴ" in await body("addalias ＮＴＴ 電電")
    await body("delalias 電電")
    await body("delalias 日本電信電話")
    assert (await body("listbrands")).endswith("→ NTT (also 9432)")
    assert await outcome(bridge, "delete the brand NTT") == "confirm"
    assert "NTT" in await body("findbrand 9432")
    assert "deletes the whole brand NTT" in await body("delbrand 9432")
    assert "NTT" in await body("findbrand NTT")
    await body("delbrand 9432")
    await body("yes")
    assert "no brands" in await body("listbrands")


async def test_help_comes_from_the_catalog(bridge):
    everything = (await bridge.chat.say(ME, "help")).body
    assert everything.index("turn on the desk lamp") < everything.index("led on, led off")
    syntax = (await bridge.chat.say(ME, "help commands")).body
    offered = list(filter(bridge.chat.config.offers, BUILTIN))
    assert all(c.name in everything and c.usage in syntax for c in offered)
    assert "scene run" not in everything
    motors = (await bridge.chat.say(ME, "help motor")).body
    assert "motor set <device> [speed=0-100]" in motors and "fan" in motors and "pump" not in motors


async def test_completions_search_aliases_and_follow_the_device(bridge):
    params = BUILTIN["servo move"].params
    assert await bridge.chat.completions(params["device"], "ドア", {}) == ["door_lock"]
    assert await bridge.chat.completions(params["position"], "", {"device": "vent"}) == [
        "closed",
        "open",
    ]
