"""A start runs unasked only if the message orders it: that device, that way, those figures."""

import itertools
from contextlib import suppress

import pytest

from bridge.commands import Refusal, Step, parse_typed
from bridge.config import BUILTIN, parse_config
from bridge.engine import Gate
from bridge.routers.guards import Guard
from bridge.routers.guards.effects import Effects

SHED = """
boards: {shed: {model: esp32, link: serial}}
rooms: {shed: [], yard: []}
devices:
  compressor: {kind: relay, pin: 4, room: shed, aliases: [コンプレッサー]}
  heater: {kind: relay, pin: 5, room: shed, aliases: [ヒーター]}
  fan: {kind: motor, pin: 12, room: shed, aliases: [扇風機]}
  beans: {kind: relay, class: valve, pin: 13, room: yard, aliases: [豆]}
  leeks: {kind: servo, class: valve, pin: 14, room: yard, positions: {closed: 0, open: 90}}
  peas: {kind: relay, class: valve, pin: 15, room: yard}
  aerator: {kind: relay, pin: 16, on_stop: keep, room: yard}
  bolt: {kind: servo, class: lock, pin: 17, positions: {locked: 0, unlocked: 90}, aliases: [鍵]}
  awning: {kind: stepper, driver: uln2003, pins: [18, 19, 21, 22], travel: 4096}
  bulb: {kind: led, pin: 23, room: shed}
  porch_light: {kind: relay, pin: 25, room: yard}
  probe: {kind: sensor, driver: ds18b20, pin: 26}
scenes:
  sauna: {run: [relay on heater, motor off fan]}
"""
CONFIG = parse_config(SHED)

RUNS = """
tyre's flat, bung the compressor on | relay on compressor
the compressor has tripped, whack it on again matey | relay on compressor
crank up the compressor, got a tyre to do | relay on compressor
sun's in, bung the heater on | relay on heater
throttle the fan to 35% | motor set fan 35
扇風機を35%に絞ってみてくれ | motor set fan 35
bung the heater on for 20 minutes, ta | relay on heater for=20m
frost coming so the heater can go on at 9pm | relay on heater at=21:00
every valve wide open, chop chop | relay on class=valve
シャッター直すからコンプレッサー回しとって | relay on compressor
pond's being dredged, kill the aerator | relay off aerator
brr, fire up the sauna | scene run sauna
what a din | relay off compressor
holler if the probe tops 30 | rule add when="probe > 30"
put Nintendo on the list, aka Ninty | addbrand Nintendo Ninty
stick Ninty down as a nickname for Nintendo | addalias Nintendo Ninty
任天堂も入れといて、略称はニンテンね | addbrand 任天堂 ニンテン
"""

WAITS = """
the compressor leaks oil | relay on compressor | no_order
lovely heater, that | relay on heater | no_direction
ヒーターって暖かいよね | relay on heater | no_order
the awning looks tatty | stepper move awning 100 | no_order
Pat runs the fan at 35% | motor set fan 35 | no_order
the sauna at the gym is packed | scene run sauna | no_order
that aerator is a bargain | relay off aerator | no_order
(bung the heater on) | relay on heater | no_order
bung the caravan heater on | relay on heater | no_order
start the compressor rebuild | relay on compressor | amount
bung the heater in the yard on | relay on heater | no_order
車のヒーターつけて | relay on heater | no_order
ヒーターを物置に入れといて | relay on heater | amount
ヒーターか扇風機をつけて | relay on heater | no_order
I need to go out and start the compressor | relay on compressor | no_order
bung a valve on | relay on beans | guess
it's gloomy out | led on class=valve | guess
it's gloomy out | led on class=light | guess
drain the compressor | relay on compressor | no_direction
コンプレッサーを磨いといて | relay on compressor | no_direction
spare the heater for 10 minutes | relay on heater for=10m | no_direction
出かけるし鍵かけとって | servo move bolt unlocked | name
bung the fan on instead of the heater | relay on heater | no_order
the heater is by my radio, switch it on | relay on heater | no_order
bung the heater on at teatime | relay on heater | amount
put the compressor on hold | relay on compressor | amount
start the compressor briefly, matey | relay on compressor | time
帰宅前にヒーターつけといて | relay on heater | amount
bung the heater on at 6am | relay on heater at=06:00; relay on heater | repeated
let's resume the meeting | resume | command
move the awning, matey | stepper move awning 100 | name
扇風機ゆっくり回しとって | motor on fan | no_direction
fire up the sauna at teatime | scene run sauna | amount
in half an hour start the compressor, we'll be out | relay on compressor | time
ヒーターに値札をつけといて | relay on heater | no_order
ヒーターに名ふだをつけといて | relay on heater | amount
bung the heater on and off | relay on heater | left_out
nudge the fan up | motor set fan 80 | name
bung the fan on | motor on fan 15 | name
wind the awning open a smidge | stepper move awning 100 | amount
bung the heater on | relay on heater for=9s | added_time
bung the heater on for 5 minutes | relay on heater for=5m after=5m | added_time
bung the heater on | wait 5m; relay on heater | added_time
at 6pm kill the fan and bung the heater on | motor off fan at=18:00; relay on heater | time
bung the heater on if the probe is under 5 | relay on heater only_if="probe > 5" | own_condition
holler if the probe tops 30 | rule add when="probe > 30" run="relay on heater" | own_condition
Nintendo is a fine company | addbrand Nintendo | remark
the weather is lovely | pause | remark
put Nintendo on the list, aka Ninty | addbrand Ninty Nintendo | alias
stick Ninty down as a nickname for Nintendo | addalias Ninty Nintendo | alias
任天堂も入れといて、略称はニンテンね | addbrand ニンテン 任天堂 | alias
track Nintendo and Sega | addbrand Nintendo Sega | alias
"""


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


@pytest.fixture(scope="module")
def guard():
    return Guard(BUILTIN, CONFIG)


def codes(guard, text, plan):
    steps = [parse_typed(BUILTIN, typed) for typed in plan.split("; ")]
    return [note.code.removeprefix("doubt_") for note in guard.doubts(text, steps)]


@pytest.mark.parametrize(("text", "plan"), rows(RUNS))
def test_what_the_message_orders_runs(guard, text, plan):
    assert codes(guard, text, plan) == []


@pytest.mark.parametrize(("text", "plan", "doubt"), rows(WAITS))
def test_what_it_does_not_order_waits(guard, text, plan, doubt):
    assert doubt in codes(guard, text, plan)


def test_the_guards_see_each_start_that_the_gate_would_make():
    effects, gate = Effects(BUILTIN, CONFIG), Gate(BUILTIN, CONFIG)
    aims = [{"class": name} for name in ("valve", "light", "heater", "fan", "lock", "cover")]
    aims += [{"room": "yard"}, {"kind": "relay"}, {"except": ("bulb",)}, {"pin": 5}]
    aims += [{"class": "valve", "kind": "relay"}, {"class": "light", "room": "yard"}]
    commands = [f"{kind} {verb}" for kind in ("led", "relay", "motor") for verb in ("on", "off")]
    harmful = 0
    for command, aim, timing in itertools.product(commands, aims, ({}, {"for": 60})):
        step = Step(command, aim | timing)
        with suppress(Refusal):
            started = [a.device for a in gate.actions([step]) if not a.switches_off]
            risky = {device.name for device in started if not device.device_class.harmless}
            assert risky <= {start.device.name for start in effects.starts([step])}, step
            harmful += bool(risky)
    assert harmful > 30


def test_a_flood_of_orders_is_left_to_a_person(guard):
    assert codes(guard, "bung the heater on, " * 25, "relay on heater") == []
    assert codes(guard, "bung the heater on, " * 26, "relay on heater") == ["many"]
