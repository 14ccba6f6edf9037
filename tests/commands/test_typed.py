import random

import pytest

from bridge.commands import (
    Refusal,
    Step,
    format_duration,
    format_typed,
    language_of,
    parse_duration,
    parse_typed,
    split_typed,
)
from bridge.config import BUILTIN


@pytest.mark.parametrize(
    "text",
    ["led on pin=5", "LED ON PIN=5", "ｌｅｄ　ｏｎ　ｐｉｎ＝５", "!led on pin=5", "／led on pin=5",
     "  led   on\tpin = 5 ", "led_on pin=GPIO5", "led on pin=“5”", "\ufeffled on pin=5\u200b"],
)  # fmt: skip
def test_the_way_it_is_typed_makes_no_difference(text):
    assert parse_typed(BUILTIN, text) == Step("led on", {"pin": 5})


@pytest.mark.parametrize(
    ("text", "args"),
    [
        ("led set strip 40%", {"device": "strip", "level": 40}),
        ("led set strip Dark_Red", {"device": "strip", "color": "#8b0000"}),
        ("led set pin=18 #F00 50", {"pin": 18, "color": "#ff0000", "level": 50}),
        ("servo move window 45", {"device": "window", "angle": 45}),
        ("servo move window open", {"device": "window", "position": "open"}),
        (
            "relay on pump for=1h30m at=7:05 every=MON",
            {"device": "pump", "for": 5400, "at": "07:05", "every": "mon"},
        ),
        ("led off room=office except=a,b", {"room": "office", "except": ("a", "b")}),
        (
            "addbrand ‘Nippon Telegraph’ McDonald’s",
            {"brand": "Nippon Telegraph", "alias": "McDonald’s"},
        ),
        ("addbrand 「日本 電信」 A\\B", {"brand": "日本 電信", "alias": "A\\B"}),
        ("addbrand トヨタ 7203", {"brand": "トヨタ", "alias": "7203"}),
        ("help led set", {"command": "led set"}),
        ("STOP!!", {}),
    ],
)
def test_arguments(text, args):
    assert parse_typed(BUILTIN, text).args == args


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("led on pin=abc", "not_a_number"),
        ("led on pin=5.5", "not_whole"),
        ("led on pin=", "not_text"),
        ("led on pin=5 pin=6", "argument_twice"),
        ("led on lamp fro=5m", "unknown_argument"),
        ("led set lamp level=101", "out_of_range"),
        ("led set lamp level=nan", "not_a_number"),
        ("led set lamp color=#12345", "not_a_color"),
        ("relay on pump for=5", "not_a_duration"),
        ("relay on pump for=0s", "out_of_range"),
        ("relay on pump for=-5s", "not_a_duration"),
        ("relay on pump at=24:00", "not_a_time"),
        ("relay on pump at=7:00 after=5m", "after_or_at"),
        ("buzzer off horn for=5m", "takes_no_for"),
        ('addbrand "Nippon Telegraph', "open_quote"),
        ("addbrand a b c", "extra_word"),
        ("addbrand " + "x" * 101, "text_too_long"),
        ("addbrand a\x1b[2J", "not_text"),
    ],
)
def test_a_malformed_command_is_refused_with_its_usage(text, code):
    with pytest.raises(Refusal) as refusal:
        parse_typed(BUILTIN, text)
    assert (refusal.value.notes[0].code, refusal.value.notes[-1].code) == (code, "usage")


@pytest.mark.parametrize("value", [True, float("nan"), float("inf"), 10**400, [5], {"a": 1}])
def test_json_values_of_the_wrong_type_are_refused(value):
    for name in ("level", "for", "pin", "color", "at"):
        with pytest.raises(Refusal):
            BUILTIN.read("led set", {name: value})


def test_a_written_step_reads_back_the_same():
    rng = random.Random(1)
    for _ in range(1000):
        name = "".join(rng.choices("aB7 '=日本_-#;", k=rng.randint(1, 8))) + "x"
        step = rng.choice(
            [
                BUILTIN.read("addbrand", {"brand": name, "alias": name[::-1]}),
                BUILTIN.read(
                    "led set",
                    {"device": name, "level": rng.randint(0, 100), "for": rng.uniform(1, 2e5)},
                ),
            ]
        )
        assert parse_typed(BUILTIN, format_typed(BUILTIN, step)) == step


def test_any_text_is_a_step_a_refusal_or_no_command():
    rng = random.Random(2)
    pieces = [
        *(c.name for c in BUILTIN),
        *"\"'「」=;,#:.- \t\n\x00\ud800５²٣",
        "pin=",
        "for=",
        "at=",
        "level=",
        "except=",
        "5",
        "5m",
        "1e9",
        "9" * 400,
    ]
    seen = set()
    for _ in range(5000):
        text = rng.choice(pieces) + " " + "".join(rng.choices(pieces, k=rng.randint(0, 6)))
        try:
            seen.add(type(line.read() if (line := split_typed(BUILTIN, text)) else None))
        except Refusal:
            seen.add(Refusal)
    assert seen == {Step, Refusal, type(None)}


@pytest.mark.parametrize("text", ["", "5", "m", "5m3", "30s5m", "5m5m", "5 parsecs", "1,5h"])
def test_a_doubtful_duration_is_not_guessed(text):
    assert parse_duration(text) is None


def test_durations_read_back_the_same():
    rng = random.Random(3)
    for _ in range(1000):
        seconds = rng.randrange(10**9) / 1000
        assert parse_duration(format_duration(seconds)) == pytest.approx(seconds, abs=1e-6)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("turn on デスクライト", "en"),
        ("desk lampをつけて", "ja"),
        ("LED点灯", "ja"),
        ("ok", "en"),
        ("5", None),
    ],
)
def test_a_name_from_the_other_language_does_not_change_the_sentence(text, language):
    assert language_of(text) == language
