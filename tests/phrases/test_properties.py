"""Seeded properties, fuzz, and checks on the vocabulary files themselves."""

import random
import re
from contextlib import suppress
from itertools import product

import pytest
from kanjize import number2kanji

from bridge.commands import Note, Plan, Question, Refusal, Step, normalize
from bridge.config import BUILTIN
from bridge.routers import Passed
from bridge.routers.phrases import Lexer, repair
from bridge.routers.phrases.numerals import spelt_number
from bridge.routers.phrases.vocabulary import expand, load_vocabulary
from tests.phrases.support import Listener

ORDERS = {
    "en": [
        "turn on the pump for 5 minutes",
        "set the desk lamp to 40%",
        "open the window and turn off the fan",
        "make the strip red",
        "heater off at 6pm",
        "turn off all the lights except the strip",
    ],
    "ja": [
        "ポンプ を 5分間 回して",
        "デスクライト を 40%に して",
        "窓 を 開けて 扇風機 を 止めて",
        "18時に ヒーター を 消して ください",
    ],
}


@pytest.fixture(autouse=True)
def no_dictionary(monkeypatch):
    """Each look-up is a process. `test_names.py` has the real one."""
    monkeypatch.setattr(repair, "read_aloud", lambda texts: {})


def words(language, *roles):
    return sorted({word for word, role, _ in load_vocabulary(language).entries if role in roles})


def only(language, role):
    """The words that have that role and mean nothing else to the grammar."""
    other = words(language, "verb", "request", "after_value", "count", "asks", "copula")
    return sorted(set(words(language, role)) - set(other))


def insertions(order, word):
    parts = order.split()
    return [" ".join([*parts[:at], word, *parts[at:]]) for at in range(len(parts) + 1)]


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("role", ["negation", "condition", "past", "vague", "unknown"])
async def test_one_such_word_anywhere_stops_an_order(example, language, role):
    listener = Listener(example)
    spoilers = ["zorb", "猫", "qq", "🐟x"] if role == "unknown" else only(language, role)
    assert all([await listener.does(order) for order in ORDERS[language]])
    texts = [text for order in ORDERS[language] for w in spoilers for text in insertions(order, w)]
    # An unknown first word may be what the bot is called. That will do for lights.
    texts = [text for text in texts if not re.match("(zorb|猫) .*(lamp|strip|ライト)", text)]
    sample = random.Random(1).sample(texts, min(len(texts), 1200))
    assert [text for text in sample if await listener.does(text)] == []


REASONS = {
    "en": [
        "{} to help {}",
        "{} because {}",
        "{} so I can {}",
        "{}, I'm {}",
        "I'm {1}, {0}",
        "it is {1} so {0}",
    ],
    "ja": ["{1}たので{0}", "{1}るから{0}", "{1}たし、{0}"],
}
STARTS = {
    "en": [
        "turn on the pump",
        "open the window",
        "set the fan to 40%",
        "turn off the pump for 5 minutes",
    ],
    "ja": ["ポンプをつけて", "窓を開けて", "扇風機を40%にして"],
}
HARMLESS = {
    "en": ["turn off the pump", "turn on the desk lamp"],
    "ja": ["ポンプを止めて", "デスクライトをつけて"],
}


@pytest.mark.parametrize("language", ["en", "ja"])
async def test_an_unknown_reason_makes_it_ask_unless_it_switches_off_or_is_a_light(
    greenhouse, language
):
    for frame, said in product(REASONS[language], ["zorb qq", "猫猫"]):
        if said.isascii() == (language == "en"):
            for order in STARTS[language]:
                assert await greenhouse.does(order)
                assert await greenhouse.does(frame.format(order, said)) == ""
            for order in HARMLESS[language]:
                assert await greenhouse.does(frame.format(order, said)) == await greenhouse.does(
                    order
                )


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("role", ["condition", "vague", "reported", "date", "count"])
async def test_a_reason_that_could_hold_a_time_or_a_condition_is_not_dropped(
    greenhouse, language, role
):
    filler = "zorb {} qq" if language == "en" else "猫{}猫"
    texts = [
        frame.format(HARMLESS[language][0], filler.format(word))
        for frame in REASONS[language]
        for word in words(language, role)
    ]
    sample = random.Random(5).sample(texts, min(len(texts), 150))
    assert [text for text in sample if await greenhouse.does(text)] == []


@pytest.mark.parametrize("language", ["en", "ja"])
async def test_no_past_or_negative_form_of_any_verb_is_an_order(example, language):
    listener = Listener(example)
    forms = set(words(language, "verb")) & set(words(language, "past", "negation", "ongoing"))
    frames = ["{} the fan", "{} on the lamp", "{} the window"]
    if language == "ja":
        frames = ["扇風機を{}", "デスクライトをオンに{}", "窓を{}"]
    texts = [frame.format(form) for form in sorted(forms) for frame in frames]
    assert len(forms) > 100
    done = [(text, await listener.does(text)) for text in texts]
    assert [
        text for text, steps in done if steps and not steps.startswith(("status", "history"))
    ] == []


async def test_numbers_keep_their_value_and_their_place(greenhouse):
    chance = random.Random(2)
    units = [("seconds", "秒", 1), ("minutes", "分", 60), ("hours", "時間", 3600)]
    for _ in range(150):
        level, run, wait = chance.randint(25, 100), chance.randint(1, 99), chance.randint(1, 99)
        (en1, ja1, size1), (en2, ja2, size2) = chance.choice(units), chance.choice(units)
        english = chance.sample([f"to {level}%", f"for {run} {en1}", f"in {wait} {en2}"], 3)
        kanji = chance.choice([str, number2kanji])
        japanese = [f"{kanji(level)}%に", f"{kanji(run)}{ja1}だけ", f"{kanji(wait)}{ja2}後に"]
        chance.shuffle(japanese)
        expected = {"device": "fan", "speed": level, "for": run * size1, "after": wait * size2}
        for text in (f"set the fan {' '.join(english)}", f"扇風機を{''.join(japanese)}して"):
            assert (await greenhouse.route(text)).steps == (Step("motor set", expected),), text


@pytest.mark.parametrize("language", ["en", "ja"])
async def test_word_salad_never_crashes_and_gives_only_well_formed_steps(workshop, language):
    listener, chance = Listener(workshop.config), random.Random(3)
    by_role = {}
    for word, role, _ in load_vocabulary(language).entries:
        by_role.setdefault(role, []).append(word)
    names = [*workshop.config.device_names, *workshop.config.room_names, "movie", "閉店", "parked"]
    literals = [
        "5",
        "0",
        "50",
        "7:30",
        "99:59",
        "-1",
        "1e9",
        "9" * 12,
        "0.001",
        "?",
        ",",
        '"',
        "💡",
    ]
    pools = [*by_role.values(), *[by_role["verb"], by_role["state"], names, literals] * 12]
    asked = Question(Plan((Step("help"),), "exact"), 0, "", Note("asked"), ())
    plans = 0
    for _ in range(2500):
        text = " ".join(chance.choice(chance.choice(pools)) for _ in range(chance.randint(1, 6)))
        asked.argument = chance.choice(["at", "device", "room", "color", "level", "for", "brand"])
        listener.phrases.answer(asked, text)
        listener.phrases.agreement(text)
        with suppress(Passed, Question):
            plan = await listener.route(text, *chance.sample(["lamp_1", "arm", "air"], 1))
            for step in plan.steps if plan else ():
                plans += 1
                try:
                    BUILTIN.read(step.command, step.args)
                except Refusal as refusal:
                    assert refusal.notes[0].code in ("out_of_range", "not_whole"), text
    assert plans > 20


def test_tokens_cover_any_text_in_order(example):
    lexer, chance = Lexer(example), random.Random(4)
    alphabet = "ab on 5.:-#'İßﬁ㍉\u200d\ud7ff\x00٣²電気をつけ十万〇😀ｶﾞ"
    for _ in range(1500):
        text = "".join(chance.choices(alphabet, k=chance.randint(0, 20)))
        tokens = lexer.tokens(text)
        assert all(token.roles for token in tokens)
        kept = "".join(token.text for token in tokens)
        ignored = str.maketrans("İ", "I", " -")
        assert kept.translate(ignored) == normalize(text).translate(ignored)


def test_no_longer_word_swallows_a_state_and_its_verb(example):
    """As 実行して once did, being also a way to say yes."""
    lexer = Lexer(example)
    for state in words("ja", "state"):
        assert "verb" in lexer.tokens(f"{state}して", "ja")[-1].roles, state


@pytest.mark.parametrize("language", ["en", "ja"])
def test_every_shape_names_a_command_and_known_roles(language):
    vocabulary = load_vocabulary(language)
    roles = {role for _, role, _ in vocabulary.entries} | {"pause"}
    for command, rows in vocabulary.shapes.items():
        holes = {f"{{{name}}}" for name in BUILTIN[command].params}
        assert {part for row in rows for part in row} <= roles | holes


def test_patterns_expand():
    assert expand("a [b] (c | d [e]) | f") == [
        "a b c",
        "a b d e",
        "a b d",
        "a c",
        "a d e",
        "a d",
        "f",
    ]


def test_a_slip_is_read_through_unless_it_is_a_name(example):
    slips = load_vocabulary("en").slips
    assert (slips["trun"], slips["swich"], slips["offf"]) == ("turn", "switch", "off")
    named = example.model_copy(update={"boards": {"trun": example.boards["desk"]}})
    assert "verb" in Lexer(example).tokens("trun", "en")[0].roles
    assert Lexer(named).tokens("trun", "en")[0].roles == {"board": "trun"}


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("zero", 0),
        ("forty five", 45),
        ("nineteen", 19),
        ("two hundred and ten", 210),
        ("twelve hundred", 1200),
        ("two thousand five hundred", 2500),
        ("三十五", 35),
        ("five forty", None),
        ("twenty ten", None),
        ("one hundred and", None),
        ("hundreds", None),
        ("二三", None),
    ],
)
def test_spelt_numbers(text, number):
    assert spelt_number(text) == number
