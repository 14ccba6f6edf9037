import pytest

from bridge.commands import (
    DeviceState,
    Note,
    Person,
    Plan,
    Question,
    Refusal,
    Step,
    format_typed,
    parse_typed,
)
from bridge.config import BUILTIN, parse_config
from bridge.engine import Gate

OWNER = Person("terminal", "1", "owner", owner=True)

TWO_BOARDS = parse_config("""
boards:
  a: {model: pico, link: serial, free_pins: [9]}
  b: {model: pico, link: serial, free_pins: [9]}
devices:
  red: {kind: led, board: a, pin: 5}
  green: {kind: led, board: b, pin: 5, allow: [staff]}
  onboard: {kind: led, board: a, pin: LED}
  compressor: {kind: relay, board: a, pin: 6, min_off: 3m}
  bolt: {kind: relay, board: a, pin: 7, confirm: true}
groups:
  staff: {roles: [77], users: [88]}
scenes:
  night: {aliases: [夜], run: [led off red, led off green]}
  leave: {run: [relay on bolt]}
  panic: {run: [stop]}
""")


def check(config, *lines, on=(), person=OWNER, router="exact", doubts=()):
    gate = Gate(BUILTIN, config, lambda name: DeviceState(on=name in on))
    steps = tuple(parse_typed(BUILTIN, x) if isinstance(x, str) else x for x in lines)
    return gate.check(Plan(steps, router, doubts), person)


def passed(*args, **kwargs):
    return [format_typed(BUILTIN, action.step) for action in check(*args, **kwargs).actions]


def refused(*args, **kwargs):
    with pytest.raises(Refusal) as refusal:
        check(*args, **kwargs)
    return refusal.value.notes


@pytest.mark.parametrize(
    ("line", "steps"),
    [
        ("led on pin=5", ["led on desk_lamp"]),
        ("led on 'Desk Light'", ["led on desk_lamp"]),
        ("relay on pin=4 for=1m", ["relay on board=desk pin=4 for=1m"]),
        ("led off room=書斎", ["led off desk_lamp", "led off shelf_strip"]),
        ("led off kind=led except=strip", ["led off desk_lamp", "led off grow_light"]),
        ("led off except=office", ["led off grow_light"]),
        ("led set kind=led color=red", ["led set shelf_strip color=#ff0000"]),
        ("servo move 窓 OPEN", ["servo move window position=open"]),
        ("sensor read measure=humidity", ["sensor read climate measure=humidity"]),
        ("relay on pump for=10m", ["relay on pump for=10m"]),
        ("status", ["status"]),
    ],
)
def test_every_way_of_aiming_ends_at_configured_names(example, line, steps):
    assert passed(example, line) == steps


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("led on pin=15", "pin_belongs"),
        ("led on pump", "wrong_kind"),
        ("led on pin=33", "undeclared_pin"),
        ("led on pin=5 board=greenhouse", "undeclared_pin"),
        ("led on desk_lamp pin=18", "not_on_pin"),
        ("led on desk_lamp room=greenhouse", "not_there"),
        ("led on room=garage", "unknown_room"),
        ("led on kind=relay", "wrong_group"),
        ("led off kind=led except=nonsense", "unknown_device"),
        ("relay on room=office", "nothing_matches"),
        ("servo move pin=4 angle=10", "free_pin_only"),
        ("relay on pump for=1h", "over_max_on"),
        ("relay on pin=15 for=601s", "over_max_on"),
        ("relay toggle pump for=1h after=5m", "over_max_on"),
        ("relay on room=greenhouse except=mister for=30m", "over_max_on"),
        ("led set grow_light 50", "on_or_off_only"),
        ("led set desk_lamp red", "no_color"),
        ("led set desk_lamp 0 for=5m", "takes_no_for"),
        ("servo move window ajar", "not_a_choice"),
        ("servo move window open angle=10", "position_or_angle"),
        ("sensor read soil temperature", "not_a_choice"),
    ],
)
def test_refusals(example, line, code):
    assert refused(example, line)[0].code == code


def test_a_misspelt_name_gets_a_suggestion(example):
    assert refused(example, "led on desk_lmap")[1] == Note("did_you_mean", name="desk_lamp")


def test_an_undeclared_pin_is_shown_the_line_to_add(example):
    _, line = refused(example, "led on pin=33")
    assert line == Note("add_free_pin", board="desk", pins="[4, 23, 33]")


def test_a_flash_pin_is_not_offered_as_a_free_pin(example):
    assert refused(example, "led on pin=6 board=desk")[1:] == (Note("no_such_output"),)


def test_a_plain_picos_led_is_also_pin_25():
    assert passed(TWO_BOARDS, "led on pin=25", "led on pin=LED") == ["led on onboard"] * 2


def test_interlocks_are_checked_against_the_state_that_the_plan_produces(example):
    assert len(passed(example, "relay off heater", "relay on mister", on={"heater"})) == 2
    assert len(passed(example, "relay toggle heater", "relay toggle mister", on={"heater"})) == 2
    assert len(passed(example, "relay on mister after=1h", on={"heater"})) == 1
    for lines, on in [
        (["relay on mister"], {"heater"}),
        (["relay toggle heater"], {"mister"}),
        (["relay on mister", "relay off heater"], {"heater"}),
        (["led on desk_lamp", "relay on heater", "relay on mister"], ()),
        (["relay on heater at=07:00", "relay on mister at=07:00"], ()),
        (["relay on kind=relay"], ()),
    ]:
        assert refused(example, *lines, on=on)[0].code == "interlocked"


def test_cycling_within_a_plan_cannot_dodge_a_rest():
    lines = "relay off compressor", "relay on compressor"
    assert refused(TWO_BOARDS, *lines, on={"compressor"})[0].code == "needs_rest"


@pytest.mark.parametrize(
    ("step", "argument", "choices", "answer"),
    [
        ("led on", "device", ("red", "green", "onboard"), "red"),
        (Step("led on", {"except": ()}), "device", ("red", "green", "onboard"), "red"),
        ("led on pin=5", "board", ("a", "b"), "b"),
        ("led on pin=9", "board", ("a", "b"), "a"),
        ("led on red every=day", "at", (), "07:00"),
        ("addalias NTT", "alias", (), "x"),
        ("scene run", "scene", ("night", "leave", "panic"), "night"),
    ],
)
def test_what_is_missing_is_asked_for_and_the_answer_completes_it(step, argument, choices, answer):
    with pytest.raises(Question) as asked:
        check(TWO_BOARDS, "status", step)
    assert (asked.value.argument, asked.value.choices) == (argument, choices)
    assert len(check(TWO_BOARDS, *asked.value.answered(answer).steps).actions) >= 2


def test_nothing_is_asked_about_a_plan_that_a_later_step_dooms(example):
    assert refused(example, "led on", "relay on pump for=1h")[0].code == "over_max_on"


@pytest.mark.parametrize(
    "line",
    [
        "led on green",
        "led on pin=5 board=b",
        "led on kind=led",
        "led off green",
        "scene run 夜",
        "led on green after=1h",
    ],
)
def test_allow_holds_on_every_way_to_a_device(line):
    for person in (Person("discord", "1", "x"), Person("api", "88", "x")):
        assert refused(TWO_BOARDS, line, person=person)[0].code == "device_not_allowed"
    for person in (Person("discord", "88", "x"), Person("discord", "1", "x", frozenset({"77"}))):
        assert passed(TWO_BOARDS, line, person=person)


def test_anyone_may_read_and_stop():
    assert len(passed(TWO_BOARDS, "status green", "stop", person=Person("discord", "1", "x"))) == 2


@pytest.mark.parametrize(
    ("line", "how", "asks"),
    [
        ("relay on bolt", {}, True),
        ("relay on pin=7 after=1h", {}, True),
        ("scene run leave", {}, True),
        ("status bolt", {}, False),
        ("delbrand NTT", {}, False),
        ("delbrand NTT", {"router": "phrases"}, True),
        ("led on red", {"doubts": (Note("x"),)}, True),
        ("status red", {"doubts": (Note("x"),)}, False),
    ],
)
def test_what_needs_confirming(line, how, asks):
    assert bool(check(TWO_BOARDS, line, **how).confirmations) == asks


def test_a_scene_that_cannot_be_scheduled_says_why():
    with pytest.raises(Refusal) as refusal:
        check(TWO_BOARDS, "scene run panic after=1h")
    assert refusal.value.notes == (Note("scene_takes_no_timing", scene="panic", command="stop"),)


def test_a_scene_is_its_steps_with_its_timing():
    assert passed(TWO_BOARDS, "scene run night at=22:00") == [
        "led off red at=22:00",
        "led off green at=22:00",
    ]


def test_a_group_is_still_a_group_when_its_steps_come_back(example):
    steps = [action.step for action in check(example, "led on kind=led", "motor on fan").actions]
    assert [len(batch) for batch in check(example, *steps).batches] == [3, 1]
