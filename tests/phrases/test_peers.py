"""Faults that users of other assistants have reported."""

from itertools import cycle

import pytest

from bridge.commands import Person
from bridge.routers import Passed
from tests.fakes.bridge import wired


async def test_a_shared_name_is_asked_about_and_a_room_picks_its_own(workshop):
    """home-assistant/core#176226: the garage request switched the office."""
    assert (await workshop.asks("turn on the pump")).choices == ("left_pump", "right_pump")
    assert await workshop.does("turn on the light in the garage") == "led on kind=led room=garage"


@pytest.mark.parametrize(
    "text", ["open all the valves", "turn on all the sirens", "open everything"]
)
async def test_an_unknown_target_selects_nothing(greenhouse, text):
    """home-assistant/core#87166: opening all covers also started lights and a siren."""
    assert await greenhouse.does(text) == ""


@pytest.mark.parametrize("text", ["is the lamp on?", "lamp on?", "デスクライトついてる？"])
async def test_a_question_only_reads(greenhouse, text):
    """home-assistant/core#126392: asked whether a light was on, it turned it on."""
    assert await greenhouse.does(text) == "status desk_lamp"


@pytest.mark.parametrize("dont", ["don't", "don’t", "donʼt", "don`t", "DON´T", "dont", "do not"])
async def test_a_negator_blocks_acting_and_confirming(greenhouse, dont):
    """spaceamoeba-t/tapq#18: a curly apostrophe hid "don't"."""
    assert await greenhouse.does(f"{dont} turn on the pump") == ""
    assert not greenhouse.phrases.agreement(f"ok {dont} do it")


async def test_an_order_that_was_not_followed_says_so(greenhouse):
    """home-assistant/core#177156: shutters were reported open, with nothing sent."""
    with pytest.raises(Passed) as raised:
        await greenhouse.route("open the window shutters")
    assert raised.value.notes[0].facts == {"words": "shutters"}


async def test_a_long_chat_changes_nothing(example, tmp_path):
    """78/xiaozhi-esp32#1142: calls were skipped more often in long chats.

    One conversation, in which small talk, reads and unanswered questions lie between the orders.
    """
    me = Person("terminal", "me", "me", owner=True)
    others = cycle(
        ["nice weather", "lights off", "is the pump on?", "unlock the door", "lamp on at 7"]
    )
    async with wired(example, tmp_path) as bridge:
        for on in [True, False] * 20:
            await bridge.chat.say(me, next(others))
            await bridge.chat.say(me, "turn on the fan" if on else "turn off the fan")
            assert bridge.engine.state("fan").on is on


async def test_a_delay_is_not_a_duration(greenhouse):
    """jekalmin/extended_openai_conversation#216: "off in two minutes" acted at once."""
    assert await greenhouse.does("fan off in two minutes") == "motor off fan after=2m"
    assert await greenhouse.does("fan on for 20 minutes") == "motor on fan for=20m"


async def test_a_time_is_never_dropped(greenhouse):
    """NabuCasa/home-assistant-voice-pe#4: a request for 9 AM acted at once."""
    assert await greenhouse.does("turn on the lamp at 9 AM") == "led on desk_lamp at=09:00"
    for when in ("at 9", "at nine-ish", "in the morning", "on Friday", "at 25:00"):
        assert await greenhouse.does(f"turn on the lamp {when}") == ""


async def test_two_lights_need_one_sentence(greenhouse):
    """OHF-Voice/intents#829."""
    done = await greenhouse.does("turn on the strip and turn off the grow light")
    assert done == "led on shelf_strip; led off grow_light"


async def test_japanese_as_speech_recognition_spells_it(bedroom):
    """OHF-Voice/intents#2292: ライト2 came out as ライトに, and 切って as きって."""
    for text in ("ライト２をきって", "ライト二を切って", "ライトにをきって", "らいと2をきって"):
        assert await bedroom.does(text) == "led off lamp_2"
    assert await bedroom.does("ライトにきって") == ""
