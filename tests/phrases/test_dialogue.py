"""What leans on the message before: "it", answers, yes and no. And what is said on passing."""

import pytest

from bridge.commands import DeviceState, Note, Plan, Question, Step
from bridge.config import Secrets
from bridge.conversation.interpreter import Interpreter
from bridge.conversation.resolver import Resolver
from bridge.routers import Passed
from tests.phrases.support import Listener


@pytest.mark.parametrize(
    ("recent", "text", "expected"),
    [
        ("pump", "turn it off", "relay off pump"),
        ("pump", "消して", "relay off pump"),
        ("pump", "止めて", "relay off pump"),
        ("pump", "stop it", "relay off pump"),
        ("pump", "off", "relay off pump"),
        ("pump", "no, turn it off", "relay off pump"),
        ("window", "動かして", "servo move window"),
        ("pump", "turn it back on", "relay on pump"),
        ("pump", "run it for 5 minutes", "relay on pump for=5m"),
        ("pump", "is it on?", "status pump"),
        ("pump", "ついてる？", "status pump"),
        ("desk_lamp", "a bit dimmer", "led dim desk_lamp"),
        ("desk_lamp", "turn it up", "led brighten desk_lamp"),
        ("desk_lamp", "make it 50%", "led set desk_lamp level=50"),
        ("desk_lamp", "turn off that light", "led off desk_lamp"),
        ("shelf_strip", "赤にして", "led set shelf_strip color=#ff0000"),
        ("window", "close it", "servo move window position=closed"),
        ("desk_lamp fan", "turn them off", "led off desk_lamp; motor off fan"),
        ("desk_lamp", "turn it all the way up", "led set desk_lamp level=100"),
        (
            "pump",
            "shut it all down",
            "led off kind=led; motor off fan; buzzer off buzzer; relay off kind=relay",
        ),
        ("desk:4", "turn it off", "led off board=desk pin=4"),
        ("pump", "turn on the fan and set it to 30%", "motor on fan; motor set fan speed=30"),
        ("pump", "the fan is too loud, turn it off", "motor off fan"),
    ],
)
async def test_it_is_the_last_device(greenhouse, recent, text, expected):
    assert await greenhouse.does(text, *recent.split()) == expected


CHAT = """
it's on | right on | back off | put it on | bring it on | cut it out | shut up | keep it up | on it
| turn off alexa | turn off the tv | turn on 💡 | 100% thanks | give me 10 | i want out | drop it
| open up | get high | start | more please | やめて | 入れて | かけて | あげる | 消す | 半分
"""


@pytest.mark.parametrize("recent", ["pump", "desk_lamp", "window"])
async def test_chat_after_a_command_moves_nothing(greenhouse, recent):
    lines = [line.strip() for line in CHAT.split("|")]
    assert [line for line in lines if await greenhouse.does(line, recent)] == []


@pytest.mark.parametrize(
    ("text", "reply", "expected"),
    [
        ("turn off the lights", "the study, please", "led off kind=led room=office"),
        ("turn off the lights", "in the greenhouse", "led off kind=led room=greenhouse"),
        ("電気を消して", "温室です", "led off grow_light"),
        ("電気を消して", "書斎です", "led off kind=led room=office"),
        ("turn off the lights", "all of them", "led off kind=led"),
        ("電気を消して", "全部", "led off kind=led"),
        ("ライトをつけて", "デスクライト", "led on desk_lamp"),
        ("turn off the lights", "the office lights", "led off kind=led room=office"),
        ("turn off the lights", "not the office", None),
        ("turn off the lights", "turn on the office fan", None),
        ("turn off the lights", "the office?", None),
        ("turn on a light", "the desk one", "led on desk_lamp"),
        ("turn on a light", "棚のライトで", "led on shelf_strip"),
        ("turn on a light", "the office one", None),
        ("turn on the light", "the first one", "led on desk_lamp"),
        ("turn on the light", "the last one please", "led on grow_light"),
        ("turn on the light", "2つ目", "led on shelf_strip"),
        ("turn on the light", "the fourth one", None),
        ("turn on the light", "all of them", "led on kind=led"),
        ("turn on the light", "the office ones", "led on kind=led room=office"),
        ("dim the light", "the window", None),
        ("set the fan to 2", "40%", "motor set fan speed=40"),
        ("扇風機を3にして", "3%", "motor set fan speed=3"),
        ("turn the window 10 degrees", "100 degrees", "servo move window angle=100"),
        (
            "fan on every friday at 10pm and off at 6",
            "am",
            "motor on fan at=22:00 every=fri; motor off fan at=06:00 every=sat",
        ),
        ("change the colour of the strip", "blue", "led set shelf_strip color=#0000ff"),
        ("棚のライトの色を変えて", "赤で", "led set shelf_strip color=#ff0000"),
        ("turn on the pump at 7", "pm", "relay on pump at=19:00"),
        ("turn on the pump at 7", "in the morning", "relay on pump at=07:00"),
        ("turn on the pump at 7", "7:30 pm", "relay on pump at=19:30"),
        ("turn on the pump at 7", "7", None),
        ("7時半にポンプをつけて", "夜", "relay on pump at=19:30"),
        ("fan and lamp on at 7", "19:00", "motor on fan at=19:00; led on desk_lamp at=19:00"),
    ],
)
async def test_a_bare_answer_completes_the_question(greenhouse, text, reply, expected):
    assert await greenhouse.after_answer(text, reply) == expected


async def test_rooms_are_offered_in_the_language_of_the_order(workshop):
    question = await workshop.asks("電気を消して")
    assert question.note == Note("phrase_which_room", choices=("ガレージ", "書斎", "寝室"))
    assert question.choices == ("garage", "office", "bedroom", "*")


@pytest.mark.parametrize(
    ("argument", "choices", "reply", "expected"),
    [
        ("level", (), "forty percent", 40),
        ("speed", (), "半分", 50),
        ("speed", (), "30", 30),
        ("speed", (), "5 minutes", None),
        ("for", (), "5 minutes", 300),
        ("for", (), "5", None),
        ("angle", (), "45度", 45),
        ("job", (), "three", 3),
        ("at", (), "7:30", "07:30"),
        ("at", (), "7時", "07:00"),
        ("at", (), "7", None),
        ("position", ("closed", "open"), "shut", "closed"),
        ("position", ("closed", "open"), "開けて", "open"),
        ("position", ("closed", "open"), "開けないで", None),
        ("device", ("pump", "heater"), "ポンプ", "pump"),
        ("board", ("desk", "greenhouse"), "the desk board", "desk"),
        ("brand", (), "Bank of America", "Bank of America"),
        ("brand", (), "ソニー", "ソニー"),
        ("brand", (), "turn on the fan", None),
        ("brand", (), "thanks", None),
    ],
)
def test_answers_to_the_gates_questions(greenhouse, argument, choices, reply, expected):
    question = Question(Plan((Step("help"),), "exact"), 0, argument, Note("asked"), choices)
    assert greenhouse.phrases.answer(question, reply) == expected


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        (
            "yes|Yes.|y|yes please|OK!|sure, go ahead|👍|はい|はい。|ＯＫ|うん、お願い|実行して",
            True,
        ),
        ("no|No.|nope|no thanks|cancel|don’t|do not|❌|いいえ|やめて|だめ|キャンセルして", False),
        ("stop pump|stop the fan|no pump|ポンプ止めて", None),
        ("ok?|maybe|yes, in 5 minutes|yes but not now|thanks|please|いいです|はい？||lol", None),
        ("no, turn on the fan|yes no|はい、でも後で|yes if it is dry|いや、ポンプを止めて", None),
    ],
)
def test_agreement(greenhouse, replies, expected):
    heard = {reply: greenhouse.phrases.agreement(reply) for reply in replies.split("|")}
    assert heard == dict.fromkeys(heard, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("lamp off tonight at 11", "led off desk_lamp at=23:00"),
        ("lamp off tonight at 1am", "led off desk_lamp at=01:00"),
        ("lamp off today at 5", "led off desk_lamp at=17:00"),
        ("heater on tomorrow at 6am", "relay on heater at=06:00"),
        ("明日の朝6時に水やりして", "relay on pump at=06:00"),
        # At three in the afternoon, the next 6pm is today's, and the next 9am tomorrow's.
        ("heater on tomorrow at 6pm", "relay on heater at=18:00 date=2030-01-02"),
        ("heater on tomorrow at 6", ""),
        ("heater on today at 9am", ""),
        ("明日の夜1時にヒーターをつけて", "relay on heater at=01:00 date=2030-01-03"),
    ],
)
async def test_a_named_day_is_a_date_unless_it_is_the_next_occurrence(greenhouse, text, expected):
    assert await greenhouse.does(text) == expected


@pytest.mark.parametrize(
    ("text", "answer", "expected"),
    [
        ("heater on tomorrow at 6am", "the first one", "relay on heater at=06:00"),
        ("heater on tomorrow at 6am", "2030-01-02", "relay on heater at=06:00 date=2030-01-02"),
        ("明日の朝6時に水やりして", "今日", "relay on pump at=06:00"),
        ("lamp off tomorrow at 6pm", "today", "led off desk_lamp at=18:00"),
        ("lamp off tomorrow at 6pm", "tomorrow", None),
        ("あさっての朝6時に水やりして", "2030-01-02", "relay on pump at=06:00 date=2030-01-02"),
    ],
)
async def test_tomorrow_is_asked_about_in_the_small_hours(example, text, answer, expected):
    assert await Listener(example, hour=2).after_answer(text, answer) == expected


@pytest.mark.parametrize(
    ("hour", "text", "expected"),
    [
        (2, "heater on tomorrow at 1am", "relay on heater at=01:00"),
        (2, "heater on today at 6am", "relay on heater at=06:00"),
        (2, "start the heater on Wednesday at 6am", "relay on heater at=06:00 date=2030-01-02"),
        (5, "heater on tomorrow at 6am", "relay on heater at=06:00 date=2030-01-02"),
    ],
)
async def test_a_day_with_one_reading_is_not(example, hour, text, expected):
    assert await Listener(example, hour).does(text) == expected


async def test_a_time_without_am_or_pm_is_asked_about_if_the_other_comes_first(greenhouse):
    assert await greenhouse.does("heater off at 2:30") == "relay off heater at=02:30"
    assert (
        await greenhouse.does("毎日7時にヒーターを消して") == "relay off heater at=07:00 every=day"
    )
    for text in ("heater off at 9:30", "9時半にヒーターを消して"):
        assert (await greenhouse.asks(text)).choices == ("09:30", "21:30")


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("turn on the attic light", Note("phrase_unplaced", words="attic")),
        ("turn on the pump for 5", Note("phrase_no_unit", number="5")),
        ("あとでポンプをつけて", Note("phrase_vague_time")),
        ("open the window if it is hot", Note("phrase_condition")),
        ("dim the pump", Note("phrase_cannot", device="pump")),
        ("stop the greenhouse fan", Note("phrase_not_in_room", thing="fan", room="greenhouse")),
        ("dim the lamp slowly", Note("phrase_how_slowly")),
        ("turn off the buzzer for an hour", Note("phrase_no_duration")),
        ("turn on the lights at 7", Note("phrase_too_open")),
    ],
)
async def test_an_order_that_is_passed_on_says_why(greenhouse, text, note):
    with pytest.raises(Passed) as raised:
        await greenhouse.route(text)
    assert raised.value.notes == (note,)


@pytest.mark.parametrize(
    "text",
    [
        "big fan of that",
        "don't turn on the pump",
        "turn up the volume",
        "いい天気ですね",
        "🙂",
        "?",
    ],
)
async def test_small_talk_gets_silence(greenhouse, text):
    assert await greenhouse.route(text) is None


async def test_after_a_remark_it_is_not_the_last_device(greenhouse):
    assert await greenhouse.does("my phone is charged, turn it off", "pump") == ""
    assert await greenhouse.does("I left the fan on, turn it off", "pump") == "motor off fan"


async def test_an_order_is_read_to_the_message_limit(greenhouse):
    reason = " because " + "the seedlings wilt " * 20
    assert await greenhouse.does(f"turn off{' ' * 3000}the fan{reason}") == "motor off fan"


async def test_more_words_than_any_order_has_are_refused_by_name(greenhouse):
    with pytest.raises(Passed) as passed:
        await greenhouse.route("turn on the fan and " * 100 + "the lamp")
    assert passed.value.notes == (Note("phrase_too_long", limit=400),)
    assert await greenhouse.route("a long story about something else " * 100) is None


@pytest.mark.parametrize("text", ["stop it", "止めて"])
async def test_stop_it_cancels_the_job_that_was_just_made(greenhouse, text):
    assert await greenhouse.does(text, "mister", job=4) == "cancel 4; relay off mister"
    assert await greenhouse.does(text, "window", job=4) == "cancel 4"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("yes, unlock it", True),
        ("Yeah open the door please", True),
        ("はい、開けて", True),
        ("yes, lock it", None),
        ("yes, unlock it in 5 minutes", None),
        ("yes, open the window", None),
        ("yes, don't unlock it", None),
    ],
)
def test_a_yes_may_repeat_what_was_asked(greenhouse, reply, expected):
    plan = Plan((Step("servo move", {"device": "door_lock", "position": "unlocked"}),), "phrases")
    assert greenhouse.phrases.agreement(reply, plan) is expected


@pytest.mark.parametrize("text", ["turn on the light", "ライトをつけて"])
async def test_the_light_offers_the_lights_and_all(greenhouse, text):
    question = await greenhouse.asks(text)
    assert question.choices == ("desk_lamp", "shelf_strip", "grow_light", "*")
    assert question.labels == {"*": Note("phrase_all")}
    assert "device" not in question.plan.steps[0].args


async def test_explain_shows_the_roles_and_where_it_failed(example):
    resolver = Resolver(
        example.catalog, example, Interpreter(example.catalog, example, Secrets({}))
    )
    assert "device=pump" in dict(resolver.explain("pump on").words)["pump"]
    assert resolver.explain("pump on").failure is None
    assert resolver.explain("turn on the zorb").failure == "'zorb' is no word that it knows"
    assert resolver.explain("the pump is on").failure == "it reads as a remark, not an order"
    assert resolver.explain("dim the pump").failure == "pump cannot do that, so I did nothing."


@pytest.mark.parametrize(
    "text", ["never mind, stop it", "no, don't", "forget it", "やっぱりやめて"]
)
async def test_taking_it_back_cancels_only_a_job_that_was_just_made(greenhouse, text):
    assert await greenhouse.does(text, "mister", job=4) == "cancel 4"
    assert await greenhouse.does(text, "mister") == ""


@pytest.mark.parametrize("text", ["cancel it", "skip that", "add 5 minutes", "キャンセルして"])
async def test_what_people_also_say_to_each_other_waits_if_it_is_overheard(greenhouse, text):
    assert await greenhouse.does(text)
    assert await greenhouse.does(text, "pump", addressed=False)
    assert (await greenhouse.outcome(text, addressed=False)).endswith("? phrase_maybe_remark")


DAILY = "relay on pump at=07:00 every=day; relay on pump at=18:30 every=day"


@pytest.mark.parametrize(
    ("text", "replies"),
    [
        (
            "water the plants twice a day",
            {
                "7am and 6:30pm": DAILY,
                "07:00, 18:30 please": DAILY,
                "朝7時と夕方6時半": DAILY,
                "7 and 6": None,
                "7am": None,
                "7am and 7am": None,
            },
        ),
        (
            "turn on the heater next friday at 7am",
            {
                "the first one": "relay on heater at=07:00 date=2030-01-04",
                "next week": "relay on heater at=07:00 date=2030-01-11",
                "the 11th": "relay on heater at=07:00 date=2030-01-11",
                "the 5th": None,
            },
        ),
        (
            "fade out the desk lamp in 10 minutes",
            {
                "over": "led off desk_lamp fade=10m",
                "after ten minutes": "led off desk_lamp fade=3s after=10m",
                "after 5 minutes": None,
            },
        ),
    ],
)
async def test_a_time_that_is_left_open_is_asked_for(greenhouse, text, replies):
    assert {reply: await greenhouse.after_answer(text, reply) for reply in replies} == replies


@pytest.mark.parametrize("text", ["中止", "oh wait, cancel it", "forget about it", "それなし"])
async def test_second_thoughts_cancel_the_job(greenhouse, text):
    assert (await greenhouse.does(text, "mister", job=4)).startswith("cancel 4")


@pytest.mark.parametrize(("reading", "when"), [(50, "soil <= 20"), (10, "soil >= 20")])
async def test_a_reading_reaches_a_number_from_where_it_is(greenhouse, reading, when):
    def state(name):
        return DeviceState(readings={"moisture": reading})

    for text in ("tell me when the soil hits 20", "土の水分が20%になったら教えて"):
        assert await greenhouse.does(text, state=state) == f'rule add "{when}"'


async def test_more_time_puts_off_a_switch_off_that_was_just_set(greenhouse):
    assert await greenhouse.does("give it 5 more minutes", "heater", job=4) == "extend heater by=5m"
