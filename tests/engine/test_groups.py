"""Groups by class, and what `status` says of them."""

import asyncio
import random

import pytest

from bridge.commands import Person, Plan, Refusal, Step
from bridge.config import parse_config
from bridge.engine import Gate
from tests.fakes.bridge import wired

OWNER = Person("terminal", "1", "owner", owner=True)
HOUSE = """
boards: {b: {model: esp32, link: serial}}
devices:
  desk_lamp: {kind: led, driver: pwm, pin: 4}
  porch_light: {kind: relay, pin: 13}
  roses: {kind: relay, class: valve, pin: 14}
  tap: {kind: servo, class: valve, pin: 16, positions: {closed: 0, open: 90}}
  strike: {kind: relay, class: lock, pin: 17, state_from: reed}
  reed: {kind: sensor, driver: digital, pin: 18}
  filter: {kind: relay, pin: 19, on_boot: on}
  air_pump: {kind: relay, pin: 21, on_stop: keep}
  aircon: {kind: ir, pin: 27, codes: {off: "nec 0x10 0x30"}}
"""
MEMBERS = {
    "light": ["kind: led", "kind: led, driver: pwm", "kind: relay"],
    "valve": ["kind: relay", "kind: servo, positions: {closed: 0, open: 90}", "kind: servo"],
    "fan": ["kind: relay", "kind: motor"],
}
ORDERS = [
    Step("led off", {"kind": "led"}),
    Step("led off", {"class": "light"}),
    Step("led on", {"class": "light", "for": 60}),
    Step("led set", {"class": "light", "level": 40}),
    Step("led blink", {"class": "light"}),
    Step("relay off", {"class": "valve"}),
    Step("relay on", {"class": "fan"}),
    Step("motor set", {"class": "fan", "speed": 30}),
]


@pytest.fixture
async def say(tmp_path):
    async with wired(parse_config(HOUSE), tmp_path) as bridge:

        async def say(text):
            return (await bridge.chat.say(OWNER, text)).body

        say.bridge = bridge
        yield say


@pytest.mark.parametrize("seed", range(25))
def test_no_group_order_leaves_out_a_member_unnamed(seed):
    dice = random.Random(seed)
    lines, classes, rooms = [], {}, {}
    for n, pin in enumerate((4, 13, 14, 16, 17, 18, 19, 21)):
        name = f"d{n}"
        classes[name], rooms[name] = dice.choice(list(MEMBERS)), "ab"[n % 2]
        made = f"{dice.choice(MEMBERS[classes[name]])}, class: {classes[name]}, room: {rooms[name]}"
        lines.append(f"  {name}: {{{made}, pin: {pin}}}\n")
    config = parse_config("boards: {b: {model: esp32, link: serial}}\ndevices:\n" + "".join(lines))
    for order in ORDERS:
        room = dice.choice((None, "a"))
        step = order.given({"room": room}) if room else order
        try:
            checked = Gate(config.catalog, config).check(Plan((step,), "exact"), OWNER)
        except Refusal:
            continue  # which claims nothing
        named = {name for note in checked.notes for name in note.facts["devices"]}
        its_class = order.args.get("class", "light")
        members = {n for n in classes if classes[n] == its_class and room in (None, rooms[n])}
        assert named | {action.device.name for action in checked.actions} == members, step


async def test_a_class_takes_in_its_members_of_every_kind(say):
    await say("led on class=light; relay on class=valve")
    levels = [say.bridge.rig.level(name) for name in ("desk_lamp", "porch_light", "roses")]
    assert levels == [1, 1, 1] and "set to open" in await say("status tap")
    assert "of another kind: porch light" in await say("led off kind=led")


async def test_status_counts(say):
    assert "Nothing is on (2 checked)" in await say("status only=on class=light")
    await say("relay on porch_light for=5m")
    assert "1 of 2 on: porch light (5m left)" in await say("status only=on class=light")
    assert "1 of 2 off: desk lamp" in await say("status only=off class=light")
    say.bridge.rig.wires["b"].plug(False)
    assert (await say("status only=on class=light")).endswith("Not known: desk lamp, porch light.")


async def test_status_counts_nothing_as_off_that_may_be_on(tmp_path):
    set_up = """
    boards:
      b: {model: pico, link: serial, i2c: {sda: 4, scl: 5}, expanders: {bank: {chip: mcp23017}}}
    devices:
      roses: {kind: relay, class: valve, pin: bank.0}
      curtain: {kind: stepper, driver: uln2003, pins: [6, 7, 8, 9], travel: 40960}
    """
    async with wired(parse_config(set_up), tmp_path) as bridge:

        async def say(text):
            return (await bridge.chat.say(OWNER, text)).body

        wire = bridge.rig.wires["b"]
        await say("stepper move curtain 100")
        wire.boot()
        async with asyncio.timeout(30):
            while "lost power" not in await say("status"):
                await asyncio.sleep(0.05)
        assert (await say("status only=off class=cover")).endswith("→ Not known: curtain.")
        await say("relay on roses")
        wire.hardware.shorted.add(4)
        await say("relay off roses")
        assert (await say("status only=on class=valve")).endswith("→ Not known: roses.")


async def test_a_reed_switch_says_whether_the_door_is_open(say):
    assert "strike is closed, by reed" in await say("status strike")
    reed = say.bridge.engine.config.devices["reed"]
    say.bridge.rig.wires["b"].hardware.set_reading(reed, None, 1)
    while "strike is open, by reed" not in (body := await say("status strike")):
        assert "closed" in body  # it is debounced
    assert "strike is locked" in body and "strike is open" in await say("status")


async def test_a_stop_names_what_it_spares_and_what_resume_would_start(say):
    await say("relay on air_pump; relay on filter")
    body = await say("stop")
    assert "(on_stop: keep): air pump" in body and "Everything else is off" in body
    assert "resume starts filter again" in body and "does not reach aircon" in body
    assert [say.bridge.rig.level(name) for name in ("air_pump", "filter")] == [1, 0]
    await say.bridge.engine.stop.resume(OWNER)
    assert say.bridge.rig.level("filter") == 1


async def test_a_stop_does_not_swallow_the_off_of_a_device_that_it_spares(say):
    await say("relay on air_pump")
    wire = say.bridge.rig.wires["b"]
    weather, wire.down = wire.down, lambda frame: []
    off = asyncio.create_task(say("relay off air_pump"))
    await asyncio.sleep(0)
    wire.down = weather
    await say("stop")
    assert "air pump is off" in await off
