"""Which device is meant."""

import sys

import pytest

from bridge.routers import Passed
from tests.phrases.support import Listener, typed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("turn on lamp two", "led on lamp_2"),
        ("lamp #2 off", "led off lamp_2"),
        ("set lamp 1 level to 30", "led set lamp_1 level=30"),
        ("turn on lamp 1 for 2 minutes", "led on lamp_1 for=2m"),
        ("turn on lamp 3", ""),
        ("turn on the lamps", "led on lamp_1; led on lamp_2"),
        ("turn on the red light", "led on red_led"),
        ("turn on the red and green LEDs", "led on red_led; led on green_led"),
        ("turn on the blue LED", ""),
        ("赤いLEDをつけて", "led on red_led"),
        ("turn on both pumps", "relay on kind=relay class=pump"),
        ("turn on the middle pump", ""),
        ("turn on the house pump", ""),
        ("turn on the garage fan", "motor on roof_fan"),
        ("書斎のファンをつけて", "relay on desk_fan"),
        ("turn on the bedroom fan", ""),
        ("switch on the switch", "relay on switch"),
        ("computer off", "relay off computer"),
        ("computer, turn on the switch", "relay on switch"),
        ("餌をやってください", "relay on right_pump"),
        ("餌をやってくれた", ""),
        ("turn on pin 5 on the right board", "led on pin=5 board=right_board"),
        ("move the arm up", "servo move arm position=up"),
        ("set the arm to half", "servo move arm position=half"),
        ("move the arm to the parked position", "servo move arm position=parked"),
        ("open the blind", "servo move blind position=開"),
        ("ブラインドを半分開けて", "servo move blind angle=70"),
        ("what's the garage temperature", "sensor read probe measure=temperature"),
        ("what's the tank level", "sensor read tank"),
        (
            "garage and office lights off",
            "led off kind=led room=garage; led off kind=led room=office",
        ),
    ],
)
async def test_awkward_names(workshop, text, expected):
    assert await workshop.does(text) == expected


@pytest.mark.parametrize(
    "text",
    ["closing time", "run closing time", "activate the closing time scene", "閉店", "閉店にして"],
)
async def test_a_scene_runs_by_name_or_alias(workshop, text):
    assert await workshop.does(text) == "scene run closing_time"


async def test_a_scene_takes_a_time(workshop):
    assert (
        await workshop.does("毎日18時に閉店を実行して")
        == "scene run closing_time at=18:00 every=day"
    )


@pytest.mark.parametrize(
    "text",
    [
        "it's closing time",
        "movie at 8pm",
        "start the movie",
        "stop the movie",
        "movie?",
        "閉店です",
    ],
)
async def test_talk_about_a_scene_does_not_run_it(workshop, text):
    assert await workshop.does(text) == ""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("lights off", "led off kind=led room=bedroom"),
        ("電気を消して", "led off kind=led room=bedroom"),
        ("make it darker in here", "led dim kind=led room=bedroom"),
        ("increase the brightness", "led brighten kind=led room=bedroom"),
        ("明るくして", "led brighten kind=led room=bedroom"),
        ("turn off the lights except lamp 1", "led off kind=led room=bedroom except=lamp_1"),
        ("turn off the lights except the red LED", "led off kind=led except=red_led"),
        ("turn off all the lights", "led off kind=led"),
        ("turn off the garage lights", "led off kind=led room=garage"),
        ("turn off the attic lights", ""),
        ("turn on the pump", ""),
        ("make it darker", "led dim kind=led room=bedroom"),
        ("turn it up", ""),
        ("make it cooler in here", ""),
    ],
)
async def test_the_default_room_is_where_the_lights_are(bedroom, text, expected):
    assert await bedroom.does(text) == expected


@pytest.mark.parametrize(
    ("text", "argument", "meant"),
    [
        ("turn on the pomp", "device", "pump"),
        ("turn off the desk lmap", "device", "desk_lamp"),
        ("turn off the ofice lights", "room", "office"),
        ("デスクライドをつけて", "device", "desk_lamp"),
    ],
)
async def test_a_near_miss_asks(greenhouse, text, argument, meant):
    question = await greenhouse.asks(text)
    assert (question.argument, question.choices) == (argument, (meant,))
    assert question.note.code == "phrase_did_you_mean"


async def test_a_near_miss_among_several_orders_waits_for_a_yes(greenhouse):
    plan = await greenhouse.route("turn on the pomp and the fan")
    assert typed(plan) == "relay on pump; motor on fan"
    assert [doubt.code for doubt in plan.doubts] == ["phrase_did_you_mean"]


async def test_a_room_is_known_by_its_reading(workshop):
    assert await workshop.does("新室の電気を消して") == "led off kind=led room=bedroom"


async def test_a_real_word_that_only_sounds_like_a_name_is_not_acted_on(bedroom):
    question = await bedroom.asks("証明を消して")
    assert question.note.code == "phrase_did_you_mean"


async def test_without_the_dictionary_a_homophone_is_only_unknown(workshop, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    with pytest.raises(Passed) as raised:
        await Listener(workshop.config).route("新室の電気を消して")
    assert raised.value.notes[0].facts == {"words": "新室"}


async def test_the_dictionary_stays_out_of_the_bridge(workshop):
    assert await Listener(workshop.config).does("しんしつの電気を消して")
    assert "sudachipy" not in sys.modules


async def test_where_the_dictionary_is_not_installed_all_else_works(workshop, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "sudachipy", None)
    listener = Listener(workshop.config)
    assert await listener.does("新室の電気を消して") == ""
    assert await listener.does("寝室の電気を消して") == "led off kind=led room=bedroom"
    assert not caplog.records
