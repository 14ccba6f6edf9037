"""The tolerant reader, through the interpreter, on the example set-up."""

import random
from pathlib import Path

import pytest

from benchmarks.makers.score import score
from bridge.commands import Plan, Question, format_typed
from bridge.config import Secrets
from bridge.conversation import Interpreter
from bridge.routers import Context
from bridge.routers.tolerant import Mood, read_message
from tests.fakes.dify import FakeDify, answer

OFFERED = """
bung the heater on | relay on heater
whack the mister on for 20 seconds would you | relay on mister for=20s
seedlings are toasty so the heater can go off | relay off heater
the fan is rattling like mad, kill it | motor off fan
its roasting in here turn the fan on | motor on fan
at 6pm, knock the heater off | relay off heater at=18:00
chuck the fan on and the grow light too | motor on fan; led on grow_light
bung the fan on but don't touch the heater | motor on fan
crank the fan up to 80% for the glue fumes | motor set fan speed=80
knock the desk lamp down to like 20% mate | led set desk_lamp level=20
take the desk lamp down 20 mate | led dim desk_lamp by=20
苗が乾いてきたっぽいしミストよろしくね | relay on mister
扇風機ガタガタいってる、止めて | motor off fan
作業終わったし扇風機もういいよ | motor off fan
ヒーター消しとって | relay off heater
20 mins of heater please | relay on heater for=20m
have the heater come on in an hour | relay on heater after=1h
bung the pump off next to the heater | relay off pump
whack the fan off and then back on in 10 minutes | motor off fan; motor on fan after=10m
in half an hour start the pump, we'll be gone by then | relay on pump after=30m
that went badly, cancel job 2 | cancel 2
"""
ANSWERED = """
yo is the heater still chugging along | status heater
any idea what the soil is reading, mate? | sensor read soil
yo what's the humidity looking like in there | sensor read climate measure=humidity
そういえばヒーターってまだ動いてんの？ | status heater
when does the pump finish? | status pump
last time the mister ran? | history mister ask=last
anyone use the pump? | history pump ask=count
what did the humidity peak at | history climate ask=highest measure=humidity
desk board still reachable? | boards desk
what's the schedule look like | jobs
ポンプはいつ止まる？ | status pump
ミストの前回の噴霧いつ？ | history mister ask=last
温湿度計いま何度まで上がった？ | sensor read climate measure=temperature
湿度ってどこまで上がった？ | history climate ask=highest measure=humidity
"""
# Each would be an offer but for the words that make it something else.
QUIET = """
don't bung the heater on
bung the heater on. no wait
bung the heater on if it freezes
bung the heater on when I get back
bung the heater on later
bung the heater on, bung the heater off
bung the heater on and off
bung the heater on, no, the fan
bung the strip to red, no, blue
bung the heater on, actually don't
what's the temperature like in Paris today
what's the temperature like in the Alps
Bob: bung the heater on
bung the heater on and the breaker trips
Sam said bung the heater on
"bung the heater on"
I'll nip out and bung the heater on
I bunged the heater on yesterday
should I bung the heater on?
bung the heater on the shelf
bung the shed light on
bung the kitchen fan on
bung the heater on for 3 furlongs
bung the fan on and frobnicate the heater to 7
anyone want the heater?
the class ends at 9pm, switch the fan off then
ヒーターに張り紙をつけておいて
maybe later open the window
tomorrow open the window
at bedtime can you bung the heater on
note to self: bung the heater on
作業中はヒーター消しといてな
bung the heater on at teatime
put the heater on hold
ヒーターを箱に入れて
when did you buy the pump?
how much power is the printer using?
hold the heater for 20 minutes
nudge the window 5 degrees
frobnicate the window then bung the heater on
ヒーターいつ買ったの？
ヒーターじゃない、止めて
ヒーターは残しといていい、全部消して
ヒーターは消さんといて
寒なったらヒーターつけてや
先輩がヒーターつけてやって言うてた
ヒーターには気をつけてや
ヒーターのカバー開けてや
物置の電気つけてや
窓口開けてや
窓開けて寝ちゃった
"""


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


@pytest.fixture(scope="module")
def interpreter(example):
    return Interpreter(example.catalog, example, Secrets({}))


def typed(example, plan):
    return "; ".join(format_typed(example.catalog, step) for step in plan.steps)


@pytest.mark.parametrize(("text", "steps"), rows(OFFERED))
async def test_a_loose_order_is_offered(interpreter, example, text, steps):
    plan = await interpreter.read(text, Context())
    assert typed(example, plan) == steps
    assert plan.doubts or plan.router == "phrases"


@pytest.mark.parametrize(("text", "steps"), rows(ANSWERED))
async def test_a_loose_question_is_answered(interpreter, example, text, steps):
    plan = await interpreter.read(text, Context())
    assert (typed(example, plan), plan.doubts) == (steps, ())


@pytest.mark.parametrize("text", QUIET.strip().splitlines())
async def test_what_is_no_order_draws_nothing(interpreter, text):
    read = await interpreter.read(text, Context(recent=("pump",), addressed=False))
    assert not isinstance(read, Plan)


async def test_it_means_the_last_device_only_with_no_other_remark(interpreter, example):
    context = Context(recent=("heater",))
    assert typed(example, await interpreter.read("bung it on", context)) == "relay on heater"
    assert not isinstance(await interpreter.read("found my hat, bung it on", context), Plan)


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("sort the heater out", ("relay on heater", "relay off heater")),
        (
            "窓なんとかして",
            ("servo move window position=open", "servo move window position=closed"),
        ),
    ],
)
async def test_a_device_alone_gets_its_choices_only_when_addressed(
    interpreter, example, text, choices
):
    with pytest.raises(Question) as raised:
        await interpreter.read(text, Context())
    menu = raised.value
    assert menu.choices == choices
    assert menu.about in choices[0]
    assert typed(example, menu.answered(choices[1])) == choices[1]
    assert (await interpreter.read(text, Context(addressed=False))).small_talk


async def test_a_model_reads_first_and_runs_where_both_agree(example):
    with FakeDify() as dify:
        dify.answers["bung the heater on"] = answer("relay on", device="heater")
        dify.answers["bung the mister on"] = answer("relay on", device="no such thing")
        interpreter = Interpreter(example.catalog, example, Secrets(dify.env))
        agreed, invalid, dismissed = [
            await interpreter.read(f"bung the {name} on", Context())
            for name in ("heater", "mister", "pump")
        ]
        overheard = await interpreter.read("bung the pump on", Context(addressed=False))
        await interpreter.close()
    assert (agreed.router, agreed.doubts) == ("dify", ())
    assert (typed(example, invalid), bool(invalid.doubts)) == ("relay on mister", True)
    assert (typed(example, dismissed), bool(dismissed.doubts)) == ("relay on pump", True)
    assert overheard.small_talk


async def test_whatever_it_is_given_it_moves_nothing_by_itself(interpreter, example):
    chance = random.Random(18)
    texts = [row[0] for row in rows(OFFERED + ANSWERED.lstrip("\n"))] + QUIET.strip().splitlines()
    pieces = [piece for text in texts for piece in (*text.split(), text[:3], text[-4:])]
    pieces += ["§", "¤", "?", "「", "\x00", "İ", "25:99", "\n", "and", "、"]
    offers = 0
    for _ in range(500):
        text = chance.choice(["", " ", " "]).join(chance.choices(pieces, k=chance.randrange(1, 7)))
        try:
            read = await interpreter.read(text, Context(recent=("fan",)))
        except Question:
            continue
        assert "internal_error" not in [note.code for note in read.notes], text
        if isinstance(read, Plan) and read.router == "tolerant":
            moves = any(example.catalog[step.command].effect != "reads" for step in read.steps)
            assert bool(read.doubts) == moves, text
            offers += moves
    assert offers > 3


def test_a_reason_is_a_clause_of_its_own(interpreter):
    message = read_message(interpreter.phrases.lexer, "I left the pump on so kill the heater")
    assert [(clause.mood, clause.devices) for clause in message.clauses] == [
        (Mood.REPORTS, {"pump"}),
        (Mood.ORDER, {"heater"}),
    ]


@pytest.mark.slow
async def test_the_development_sentences():
    verdicts = [t.verdict for t in await score(Path("benchmarks/makers/development"))]
    assert not {"wrong", "moved"} & set(verdicts)
    assert verdicts.count("draws an offer") <= verdicts.count("quiet") / 20
    assert verdicts.count("missed") <= (verdicts.count("runs") + verdicts.count("offered")) / 8
