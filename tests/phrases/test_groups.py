"""A group is its whole class, and a phrase that fits several devices picks none."""

import random
from itertools import count

import pytest

from bridge.commands import DeviceState, Person, Question
from bridge.config import parse_config
from bridge.engine import Gate
from tests.phrases.support import Listener, typed

OWNER = Person("terminal", "me", "me", owner=True)
PINS = (13, 14, 16, 17, 18, 19, 21, 22, 23, 25, 26, 27, 32, 33)
SERVO = "kind: servo, positions: {closed: 0, open: 90}"
# For each class: its noun in both languages, what can be one, and orders to a group of them.
CLASSES = {
    "light": (
        "light",
        "ライト",
        [
            "kind: led",
            "kind: led, driver: pwm",
            "kind: led, driver: neopixel, count: 8",
            "kind: relay",
        ],
        [
            ("turn off {}", "{}消して"),
            ("turn on {}", "{}つけて"),
            ("set {} to 40%", "{}40%にして"),
            ("make {} red", "{}赤にして"),
            ("dim {}", "{}暗くして"),
        ],
    ),
    "valve": (
        "valve",
        "バルブ",
        ["kind: relay", SERVO],
        [("turn off {}", "{}閉めて"), ("open {}", "{}開けて")],
    ),
    "fan": (
        "fan",
        "ファン",
        ["kind: relay", "kind: motor"],
        [("stop {}", "{}止めて"), ("set {} to 40%", "{}40%にして")],
    ),
    "heater": (
        "heater",
        "ヒーター",
        ["kind: relay", "kind: led"],
        [("switch off {}", "{}切って"), ("turn on {}", "{}つけて")],
    ),
}
ROOMS = {"kitchen": "キッチン", "garage": "ガレージ"}


def generated(chance):
    """A set-up, and the class and room that each device was made with."""
    lines, made = [], {}
    for pin, prefix in zip(
        PINS[: chance.randint(4, 14)],
        ("z" + "aeiou"[n % 5] + "bdgk"[n // 5] for n in count()),
        strict=False,
    ):
        name = chance.choice(list(CLASSES))
        noun, japanese, kinds, _ = CLASSES[name]
        device, keys = chance.choice(
            [
                (f"{prefix}_{noun}", ""),
                (prefix, f", class: {name}"),
                (prefix, f", aliases: [{prefix}の{japanese}]"),
            ]
        )
        room = chance.choice([*ROOMS, None])
        keys += f", room: {room}" if room else ""
        lines.append(f"  {device}: {{{chance.choice(kinds)}, pin: {pin}{keys}}}")
        made[device] = name, room
    default = chance.choice(["", "default_room: kitchen"])
    head = ["rooms: {kitchen: [], garage: []}", "boards: {b: {model: esp32, link: mqtt}}"]
    return parse_config("\n".join([default, *head, "devices:", *lines])), made


async def test_no_group_order_leaves_out_a_member_unnamed():
    chance, ran = random.Random(12), 0
    for _ in range(12):
        config, made = generated(chance)
        listener, gate = Listener(config), Gate(config.catalog, config)
        for name, (noun, japanese, _, orders) in CLASSES.items():
            groups = {None: (f"all the {noun}s", f"{japanese}を全部")}
            groups |= {
                room: (f"all {noun}s in the {room}", f"{word}の{japanese}を全部")
                for room, word in ROOMS.items()
            }
            for room, group in groups.items():
                members = {
                    device for device, at in made.items() if at[0] == name and room in (None, at[1])
                }
                for order in orders:
                    for frame, said in zip(order, group, strict=True):
                        plan = await listener.plan(text := frame.format(said))
                        if plan is None:  # none of them can, which is never so of on and off
                            assert not members or "40%" in text or order in orders[3:], (text, made)
                            continue
                        checked = gate.check(plan, OWNER)
                        moved = [action.device.name for action in checked.actions]
                        named = [
                            d
                            for note in checked.notes
                            if note.code == "left_out"
                            for d in note.facts["devices"]
                        ]
                        assert sorted(moved + named) == sorted(members), (text, made)
                        ran += 1
    assert ran > 250


@pytest.fixture(scope="module")
def beds():
    return Listener(
        parse_config("""
        boards: {b: {model: esp32, link: mqtt}}
        devices:
          left: {kind: relay, pin: 13, on_phrases: [water the roses, バラの水やり]}
          right: {kind: relay, pin: 14, on_phrases: [water the tomatoes, トマトの水やり]}
          horn: {kind: buzzer, pin: 16, aliases: [ブザー]}
          bolt: {kind: servo, pin: 17, positions: {locked: 0, unlocked: 90}}
        """)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("water the roses", "relay on left"),
        ("stop watering", "relay off left; relay off right"),
        ("水やりを止めて", "relay off left; relay off right"),
        ("stop watering the roses", "relay off left"),
        ("トマトの水やりを止めて", "relay off right"),
        ("turn off the buzzer", "buzzer off horn"),
        ("ブザーを止めて", "buzzer off horn"),
        ("turn everything off", "relay off kind=relay; buzzer off horn"),
    ],
)
async def test_an_off_reaches_all_that_it_may_mean(beds, text, expected):
    assert await beds.does(text) == expected


@pytest.mark.parametrize("text", ["start watering", "水やりして", "水やりを開始して"])
async def test_a_start_that_fits_several_devices_asks(beds, text):
    with pytest.raises(Question) as raised:
        await beds.route(text)
    assert raised.value.choices == ("left", "right")


@pytest.fixture(scope="module")
def yard():
    return Listener(
        parse_config("""
        boards: {b: {model: esp32, link: mqtt}}
        devices:
          roses: {kind: relay, class: valve, pin: 13, aliases: [バラ]}
          heater: {kind: relay, pin: 14}
          strike: {kind: relay, pin: 16, confirm: true}
        scenes:
          watering: {aliases: [水やり], run: [relay on roses for=5m]}
          bedtime: {aliases: [good night], run: [relay off heater]}
        """)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("start watering", "scene run watering"),
        ("stop watering", "relay off roses"),
        ("水やりを中止して", "relay off roses"),
        ("バラに5分水やりして", "relay on roses for=5m"),
        ("good night, close the roses", "scene run bedtime; relay off roses ? phrase_greeting"),
    ],
)
async def test_a_scene_that_is_named_by_an_everyday_word(yard, text, expected):
    assert await yard.outcome(text) == expected


async def test_a_lock_that_is_locked_does_not_hold_up_everything_else(yard):
    def all_are(on):
        return lambda device: DeviceState(on=on)

    text = "turn everything off"
    assert await yard.does(text, state=all_are(False)) == "relay off kind=relay except=strike"
    assert await yard.does(text, state=all_are(True)) == "relay off kind=relay"


VALVES = """
boards: {b: {model: esp32, link: serial}}
devices:
  gas: {kind: servo, class: valve, pin: 13, positions: {closed: 0, open: 90}}
  mains: {kind: servo, class: valve, pin: 4, positions: {closed: 0, open: 90}, confirm: true}
  hatch: {kind: servo, pin: 16, positions: {closed: 0, open: 90}}
  pump: {kind: relay, pin: 14}
"""


@pytest.mark.parametrize("text", ["turn everything off", "全部オフにして"])
async def test_everything_off_closes_or_names_a_servos_valve(text):
    plan = await Listener(parse_config(VALVES)).plan(text)
    assert typed(plan) == "servo move gas position=closed; relay off pump"
    assert [note.facts for note in plan.notes] == [{"devices": ("mains",)}]
