"""A stop and a switch-off wait for nothing."""

import asyncio
from dataclasses import replace

import pytest

from bridge.commands import Person, Plan, Step
from bridge.conversation import conversation
from tests.fakes.bridge import wired
from tests.fakes.dify import FakeDify, answer

ME = Person("discord", "1", "me", owner=True, place="a")
YOU = Person("discord", "2", "you", owner=True, place="a")
CHILLY = "zorb qq, the heater needs to be on"


@pytest.fixture
async def bridge(example, tmp_path):
    async with wired(example, tmp_path) as bridge:
        await bridge.chat.say(ME, "relay on heater")
        yield bridge


@pytest.fixture
async def hung(example, tmp_path, request):
    """The heater is on, and a model is thinking about a message of mine that would switch it on."""
    order = getattr(request, "param", None)
    config = example.model_copy(
        update={"router": example.router.model_copy(update={"order": order})}
    )
    with FakeDify() as dify:
        dify.answers[CHILLY] = answer("relay on", device="heater")
        dify.release.clear()
        async with wired(config, tmp_path, dify.env) as bridge:
            await bridge.chat.say(ME, "relay on heater")
            bridge.dify = dify
            bridge.thought = asyncio.create_task(bridge.chat.say(ME, CHILLY))
            assert await asyncio.to_thread(dify.asked.wait, 30)
            yield bridge
            dify.release.set()
            await bridge.thought


def commands(reply):
    return [(ran.step.command, ran.status) for ran in reply.result.steps]


@pytest.mark.parametrize(
    "text",
    [
        "stop everything, the pump is flooding!",
        "STOP! the tank is overflowing",
        "緊急停止！水があふれてる",
        "stop\n" + "x" * 4000,
        "stop\n\ufffdabc",
        "led on nonsense; stop",
        "servo move door unlocked; stop",
    ],
    ids=lambda text: text[:20],
)
async def test_a_stop_runs_whatever_stands_beside_it(bridge, text):
    reply = await bridge.chat.say(ME, text, addressed=False)
    assert (commands(reply), bridge.rig.level("heater")) == ([("stop", "done")], 0)
    assert reply.result.notes[0].code == "only_stop_ran"


async def test_an_overheard_bare_stop_offers_a_button(bridge):
    offer = await bridge.chat.say(ME, "stop, that's hilarious", addressed=False)
    assert (offer.headline, bridge.rig.level("heater")) == ("Stop everything?", 1)
    await bridge.chat.respond(ME, offer.prompt.token, True)
    assert bridge.rig.level("heater") == 0


async def test_a_message_admitted_for_its_stop_does_nothing_else(bridge):
    typed = await bridge.chat.say(ME, "stop; led on grow_light", stop_only=True)
    plan = Plan((Step("STOP"), Step("led on", {"device": "grow_light"})), "api")
    submitted = await bridge.chat.submit(ME, plan, stop_only=True)
    assert commands(typed) == commands(submitted) == [("stop", "done")]


async def test_a_stop_does_not_wait_for_a_silent_board_that_is_written_before_it(bridge):
    bridge.rig.wires["desk"].down = lambda frame: []
    said = asyncio.create_task(bridge.chat.say(ME, "motor off fan; led on grow_light; stop"))
    while bridge.rig.level("heater"):
        await asyncio.sleep(0.01)
    assert not said.done()
    said.cancel()


@pytest.mark.parametrize(
    "text", ["relay off heater", "ヒーターを消して", "turn everything off", "turn it off"]
)
async def test_an_off_overtakes_a_hung_model_and_voids_what_it_would_do(hung, monkeypatch, text):
    monkeypatch.setattr(conversation, "OFF_WAITS", 0.01)
    queued = asyncio.create_task(hung.chat.say(ME, "relay on heater"))
    await asyncio.sleep(0)
    assert (await hung.chat.say(ME, text)).result.outcome == "run"
    assert not hung.thought.done()
    hung.dify.release.set()
    assert "since asked for heater to be off" in (await queued).body
    assert (await hung.thought).result.outcome != "run"
    assert hung.rig.level("heater") == 0


async def test_an_off_voids_only_its_own_devices_and_its_own_senders_messages(hung):
    queued = asyncio.create_task(hung.chat.say(ME, "relay on pump; led on grow_light"))
    await asyncio.sleep(0)
    await hung.chat.say(ME, "relay off pump")
    await hung.chat.say(YOU, "led off grow_light")
    hung.dify.release.set()
    assert commands(await queued) == [("relay on", "skipped"), ("led on", "done")]


@pytest.mark.parametrize("hung", [("dify",), ("dify", "phrases")], indirect=True)
async def test_an_off_does_not_wait_for_a_model_that_reads_first(hung, monkeypatch):
    monkeypatch.setattr(conversation, "OFF_WAITS", 0.01)
    assert commands(await hung.chat.say(YOU, "turn off the heater")) == [("relay off", "done")]


async def test_the_yes_to_an_off_waits_for_no_model_either(hung):
    assert (await hung.chat.say(ME, "lock the door")).headline == "Lock the door?"
    assert commands(await hung.chat.say(ME, "yes")) == [("servo move", "done")]
    assert not hung.thought.done()


async def test_no_bolt_is_driven_by_a_message_from_before_a_stop(bridge):
    asked = await bridge.chat.say(ME, "lock the door")
    await bridge.chat.say(YOU, "stop")
    assert not bridge.chat.is_open(asked.prompt.token)
    assert commands(await bridge.chat.respond(ME, asked.prompt.token, True))[0][1] == "skipped"


async def test_a_late_off_runs_unless_the_device_was_started_since(bridge):
    assert "more than 30s ago" in (await bridge.chat.say(YOU, "relay off heater", age=60)).body
    now = bridge.chat._now
    bridge.chat._now = lambda: now() + 100
    assert commands(await bridge.chat.say(YOU, "relay off heater", age=60)) == [
        ("relay off", "done")
    ]


@pytest.mark.parametrize(
    ("text", "urgent"),
    [
        ("relay off pump; led off kind=led", True),
        ("電気を全部消して", True),
        ("stop\nwhatever", True),
        ("relay off pump after=5m", False),
        ("relay off pump for=5m", False),
        ("relay off pump; led on desk_lamp", False),
        ("don't turn off the pump", False),
        ("status", False),
    ],
)
async def test_what_no_limit_may_turn_away(bridge, text, urgent):
    assert bridge.chat.is_urgent(text) is urgent


@pytest.mark.parametrize("order", ["desk lamp on", "デスクライトつけて", "lamp on"])
async def test_an_order_is_not_taken_for_the_name_of_a_brand(bridge, order):
    assert (await bridge.chat.say(ME, "addbrand")).result.outcome == "ask"
    await bridge.chat.say(ME, order)
    assert "no brands" in (await bridge.chat.say(ME, "listbrands")).body
    await bridge.chat.say(ME, "addbrand")
    assert "Added the brand Acme" in (await bridge.chat.say(ME, "Acme")).body


async def test_a_question_that_is_no_longer_shown_cannot_be_answered(bridge):
    page = replace(ME, id="page:1")
    asked = await bridge.chat.say(page, "unlock the door")
    assert bridge.chat.is_open(asked.prompt.token)
    bridge.chat.dismiss(page)
    assert (await bridge.chat.say(page, "ok")).result.outcome == "none"
    assert not bridge.chat.is_open(asked.prompt.token)
