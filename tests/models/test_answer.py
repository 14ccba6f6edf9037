import json
import random

import pytest

from bridge.commands import Note, Refusal, Step
from bridge.config import BUILTIN
from bridge.routers import Passed
from bridge.routers.models import read_answer
from tests.fakes.dify import answer

LAMP = answer("led on", device="desk_lamp")
DECOY = answer("relay on", device="pump")
CLAIM = "Done, the pump is on"


@pytest.fixture
def read(example):
    return lambda raw, text="anything": read_answer(BUILTIN, example, text, raw)


@pytest.mark.parametrize(
    "raw",
    [
        LAMP,
        f"```json\n{LAMP}\n```",
        f"Sure [nods], here it is:\n```\n{LAMP}\n```\nThe lamp is on now!",
        f"<think>maybe {DECOY}</think>\n{LAMP}",
        f"maybe {DECOY}</think>{LAMP}",
        f"{LAMP}<think>or {DECOY}</think>",
        f'<details style="color:gray" open><summary>Thinking</summary>{DECOY}</details>{LAMP}',
        '{"command": "led on", "args": {"device": "desk_lamp"}}',
        '[{"command": "LED_ON", "args": {"device": "desk_lamp", "for": null, "except": []}}]',
        answer("led on", device="desk_lamp", after=0, at=""),
        '{"steps": {"command": "led on", "device": "desk_lamp", "why": "x"}, "reply": "Done"}',
    ],
)
def test_the_plan_is_found_however_it_is_wrapped(read, raw):
    assert read(raw) == (Step("led on", {"device": "desk_lamp"}),)


@pytest.mark.parametrize(
    "raw", ["", " \n", "{}", "[]", '{"steps": []}', '{"steps": null}', f"<think>{DECOY}</think>"]
)
def test_nothing_is_not_a_command(read, raw):
    assert read(raw) == ()


@pytest.mark.parametrize(
    "raw",
    [
        CLAIM,
        f"<think>{DECOY}",
        f"{LAMP} or rather {DECOY}",
        '{"command": "relay on", "args": {"device": "heater", "device": "pump"}}',
        '{"command": "relay on", "args": ["pump"]}',
        '{"steps": ["relay on pump"]}',
        '{"steps": [{"command": "jobs"}, 5]}',
        '{"reply": "done"}',
        '{"a":' * 10_000,
        LAMP + " " * 65536,
    ],
    ids=lambda raw: raw[:30],
)
def test_what_is_not_one_whole_plan_is_passed(read, raw):
    with pytest.raises(Passed):
        read(raw)


def test_no_beginning_of_a_plan_is_a_plan(read):
    steps = [json.loads(raw)["steps"][0] for raw in (DECOY, LAMP)]
    for whole in (json.dumps({"steps": steps}), json.dumps(steps)):
        assert len(read(whole)) == 2
        for end in range(1, len(whole)):
            with pytest.raises(Passed):
                read(whole[:end])


def test_too_many_commands_are_refused_before_they_are_read(read):
    with pytest.raises(Refusal) as refusal:
        read(json.dumps([{"command": "jobs"}] * 11))
    assert refusal.value.notes == (Note("too_many_commands", limit=10),)


def test_an_empty_target_does_not_widen_a_group(read):
    for name in ("device", "room"):
        with pytest.raises(Refusal):
            read(answer("led on", kind="led", **{name: ""}))


def test_timing_beside_the_arguments_is_kept(read):
    raw = '{"command": "relay on", "args": {"device": "pump"}, "after": "5m"}'
    assert read(raw) == (Step("relay on", {"device": "pump", "after": 300}),)


@pytest.mark.parametrize(
    "raw",
    [
        answer(CLAIM),
        answer("led on", **{CLAIM: 1}),
        answer("led on", device=CLAIM),
        answer("led on", kind=CLAIM),
        answer("led on", room=CLAIM),
        answer("led on", kind="led", except_=["fan", CLAIM]),
        answer("led on", pin=CLAIM),
        answer("led on", pin=5, board=CLAIM),
        answer("led on", device="desk_lamp", at=CLAIM),
        answer("led set", device="desk_lamp", level=[CLAIM]),
        answer("led set", device="shelf_strip", color=CLAIM),
        answer("servo move", device="window", position=CLAIM),
        answer("sensor read", device="soil", measure=CLAIM),
        answer("scene run", scene=CLAIM),
        answer("help", command=CLAIM),
        answer("findbrand", name=CLAIM),
        answer("addbrand", brand="NTT", alias="ポンプをつけました"),
    ],
)
def test_the_model_s_own_words_reach_neither_a_step_nor_a_refusal(read, raw):
    with pytest.raises(Refusal) as refusal:
        read(raw)
    assert "done" not in repr(refusal.value.notes).lower()
    assert "つけました" not in repr(refusal.value.notes)


def test_the_person_s_own_words_are_left_to_the_gate(read):
    raw = answer("led on", device="garage_light")
    assert read(raw, "Garage light on") == (Step("led on", {"device": "garage_light"}),)
    name = "Nippon Telegraph and Telephone, Inc."
    assert read(answer("addbrand", brand=name), f"track {name}")[0].args == {"brand": name}


def test_a_refusal_may_show_a_number_and_suggest_a_real_name(read):
    with pytest.raises(Refusal, match="400"):
        read(answer("led set", device="desk_lamp", level=400))
    with pytest.raises(Refusal) as refusal:
        read(answer("relay on", device="heaters"))
    assert refusal.value.notes[1] == Note("did_you_mean", name="heater")


def test_any_json_gives_steps_or_an_explanation(read):
    chance = random.Random(5)
    names = sorted({name for command in BUILTIN for name in command.params})
    atoms = [None, True, -1, 5, 1e308, 10**400, float("nan"), float("inf"), "", "pump", "\ud800"]

    def value():
        return chance.choice([*atoms, chance.sample(atoms, 2), {"a": 1}])

    outcomes = set()
    for _ in range(1500):
        command = chance.choice(list(BUILTIN))
        keys = chance.choices([*command.params] * 9 + names, k=chance.randrange(3))
        step = {"command": command.name, "args": {key: value() for key in keys}}
        step |= {chance.choice([*step, *"abcdef"]): value()}
        try:
            outcomes.add(type(read(json.dumps({"steps": [step]}))))
        except (Passed, Refusal) as error:
            outcomes.add(type(error))
    assert outcomes == {tuple, Passed, Refusal}
