"""Classes, traits and controls: what the rest of the code asks in place of a kind's name."""

import pytest

from bridge.commands import Move, Trait, format_typed
from bridge.config import ConfigError, parse_config
from bridge.devices import Control

BOARD = "boards: {b: {model: pico, link: serial}}\ndevices:\n"
SERVO = "kind: servo, pin: 2, positions: "
INPUT = "kind: sensor, driver: digital, pin: 2"


def device(name, keys):
    return parse_config(f"{BOARD}  {name}: {{{keys}}}").devices[name]


@pytest.mark.parametrize(
    ("name", "keys", "expected"),
    [
        ("porch_light", "kind: relay, pin: 2", "light"),
        ("PorchLight2", "kind: relay, pin: 2", "light"),
        ("pump_light", "kind: relay, pin: 2", "light"),
        ("light_for_the_pump", "kind: relay, pin: 2", "light"),
        ("heat_lamp", "kind: relay, pin: 2", "heater"),
        ("heater_fan", "kind: relay, pin: 2", "fan"),
        ("lighthouse", "kind: relay, pin: 2", "switch"),
        ("door_strike", "kind: relay, pin: 2", "lock"),
        ("r1", "kind: relay, pin: 2, aliases: [玄関の照明]", "light"),
        ("電気ストーブ", "kind: relay, pin: 2", "heater"),
        ("ドアの鍵", "kind: servo, pin: 2", "lock"),
        ("door", "kind: servo, pin: 2, positions: {Locked: 0, unlocked: 90}", "lock"),
        ("door", "kind: servo, pin: 2, positions: {closed: 0, open: 90}", "cover"),
        ("roses", "kind: relay, pin: 2, class: Valve", "valve"),
        ("pump_status", "kind: led, pin: 2", "light"),
        ("wheel", "kind: motor, pin: 2", ""),
        ("back_door", INPUT, "door"),
        ("doorbell", INPUT, "button"),
        ("door_light", "kind: sensor, driver: adc, pin: 26", ""),
    ],
)
def test_a_class_is_taken_from_the_kind_and_the_names(name, keys, expected):
    assert device(name, keys).device_class.name == expected


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("kind: relay, pin: 2, class: door", "is for a digital input"),
        (f"{INPUT}, class: valve", "is for an output"),
        ("kind: relay, pin: 2, class: lamp", "Use light"),
        ("kind: relay, pin: 2, state_from: d", "not an input"),
        ("kind: relay, pin: 2, state_from: reed", "There is no device `reed`"),
    ],
)
def test_a_class_or_a_state_from_that_does_not_fit(keys, said):
    with pytest.raises(ConfigError, match=said):
        device("d", keys)


@pytest.mark.parametrize(
    ("name", "keys", "control", "typed"),
    [
        ("valve", "kind: relay, pin: 2", Control.OPEN, "relay on valve"),
        ("lock", "kind: relay, pin: 2", Control.CLOSE, "relay off lock"),
        ("lock", SERVO + "{施錠: 0, 解錠: 90}", Control.OPEN, "servo move lock position=解錠"),
        ("pump", "kind: relay, pin: 2", Control.OPEN, None),
        ("lock", SERVO + "{locked: 0}", Control.OFF, None),
        ("lamp", "kind: led, pin: 2", Control.LEVEL, None),
        ("horn", "kind: buzzer, pin: 2", Control.OFF, "buzzer off horn"),
    ],
)
def test_a_control_is_whichever_command_does_it(example, name, keys, control, typed):
    step = device(name, keys).step_for(control)
    assert (step and format_typed(example.catalog, step)) == typed


@pytest.mark.parametrize(
    ("name", "keys", "move", "expected"),
    [
        ("lamp", "kind: led, driver: pwm, pin: 2", Move("set", level=0), True),
        ("pump", "kind: relay, pin: 2", Move("off", duration=60), False),
        ("pump", "kind: relay, pin: 2", Move("toggle"), False),
        ("lock", SERVO + "{locked: 10, unlocked: 90}", Move("angle", angle=10), True),
        ("lock", SERVO + "{locked: 10, unlocked: 90}", Move("angle", angle=90), False),
        ("garage_door", SERVO + "{closed: 10, open: 90}", Move("angle", angle=10), False),
    ],
)
def test_a_switch_off_is_a_move_to_rest(name, keys, move, expected):
    assert device(name, keys).is_switch_off(move) is expected


def test_selecting_and_what_a_set_up_offers(example):
    def names(**wanted):
        return [each.name for each in example.select(**wanted)]

    assert names(device_class="light", room="greenhouse") == ["grow_light"]
    assert names(trait=Trait.LEVEL, kind="led") == ["desk_lamp", "shelf_strip"]
    assert names(room="office", board="greenhouse") == names(room="attic") == []
    move = example.catalog["servo move"]
    window = example.devices["window"]
    assert list(example.choices(move, move.params["position"], window)) == ["closed", "open"]
    plain = parse_config(BOARD + "  lamp: {kind: led, pin: 2}")
    wanted = ("led on", "led dim", "led set", "relay on", "scene run")
    assert [plain.offers(plain.catalog[name]) for name in wanted] == [True] + [False] * 4
