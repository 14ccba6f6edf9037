"""Each row is a message, a plan in typed form, and the doubt that the plan must raise."""

import random
from datetime import datetime
from typing import Annotated

import pytest

from bridge.commands import Catalog, Range, Step, Time, command, parse_typed
from bridge.config import BUILTIN, parse_config
from bridge.routers import Context
from bridge.routers.guards import Guard

TRUSTED = """
Can you turn on the lamp? | led on desk_lamp
would you mind shutting the vent? | servo move window closed
could I get some light in here? | led on desk_lamp
desk lamp please? | led on desk_lamp
it's too dark at my desk | led on desk_lamp
I can't read my notes | led on desk_lamp
that light hurts my eyes | led dim desk_lamp
the lamp on my desk is too bright | led off desk_lamp
the fan is on and I'm freezing | motor off fan
I left the heater on, kill it | relay off heater
darkness everywhere except the strip | led off kind=led except=shelf_strip
scrap job 3 | cancel 3
turn on the fan turn off the lamp | motor on fan; led off desk_lamp
switch on the "desk lamp" | led on desk_lamp
turn on the light by the window | led on grow_light
fan on, I'm off to the kitchen | motor on fan
the pump is overflowing, stop | relay off pump
it got dark | led on desk_lamp
I'd like the desk lamp switched off | led off desk_lamp
good morning! wake the seedlings up | led on grow_light
fan off, and do something about this gloom | motor off fan; led on desk_lamp
kill the fan and the lights | motor off fan; led off kind=led
turn the fan on and the lamp off | motor on fan; led off desk_lamp
switch the light on the shelf off | led off shelf_strip
all the lights off but the strip | led off kind=led except=shelf_strip
darken the office | led off kind=led room=office
light the LED on pin five | led on pin=5
light the LED on GPIO5 | led on desk_lamp
make number 4 go high | led on pin=4
fan at 20 | motor set fan 20
run the fan for ten minutes | motor on fan; motor off fan after=10m
heater off, then mist for 20 seconds | relay off heater; relay on mister for=20s
in 5 minutes run the pump for 30s | relay on pump after=5m for=30s
blink the lamp every 2 seconds | led blink desk_lamp interval=2s
wait 5 minutes, then start the pump | relay on pump after=5m
run the fan for 5 minutes and the pump for 1 minute | motor on fan for=5m; relay on pump for=1m
窓を閉めて5分後に扇風機を止めて | servo move window closed; motor off fan after=5m
heater on at 7 | relay on heater at=19:00
grow light on every morning at six | led on grow_light at=06:00 every=day
heater on tonight at 9 | relay on heater at=21:00
add Never Summer to the brands | addbrand "Never Summer"
track 3M as well | addbrand 3M
add ｎｔｔ | addbrand NTT
is the pump on? don't touch it | status pump
なんか暗いなあ | led on desk_lamp
暗くて字が読めない | led on desk_lamp
暗くなってきました | led on desk_lamp
ミストを止めてくれる？ | relay off mister
窓を開けてもらえませんか | servo move window open
窓を閉めてヒーターをつけて | servo move window closed; relay on heater
デスクライトを50%まで下げて | led set desk_lamp 50
５番ピンを光らせて | led on pin=5
三十分後に扇風機を止めて | motor off fan after=30m
毎朝6時半に水やり | relay on pump at=06:30 every=day
棚のライト以外の電気を消して | led off kind=led except=shelf_strip
任天堂も銘柄に入れといて | addbrand 任天堂
what a racket | motor off fan
I'm off home | relay off kind=relay
bung the mister on for us | relay on mister
don't need the fan anymore | motor off fan
choke the pump if the soil is above 40 | relay off pump only_if="soil > 40"
bung the mister on every monday and thursday at 6am | relay on mister at=06:00 every=mon,thu
keep the heater going until 6am | relay on heater until=06:00
bung the heater on half an hour before sunset | relay on heater at=sunset-30m
give the pump 5 more minutes | extend pump by=5m
"""

DOUBTED = """
don’t turn on the pump | relay on pump | prohibition
never water the plants | relay on pump | prohibition
you can't run the heater | relay on heater | prohibition
the pump is not to be started | relay on pump | prohibition
start the pump. no, wait | relay on pump | prohibition
turn on the pump. wait | relay on pump | prohibition
not now | relay on pump | prohibition
leave the heater alone | relay off heater | prohibition
don't touch 机のライト | led on desk_lamp | prohibition
don't stop | stop | prohibition
please don't add NTT | addbrand NTT | prohibition
ポンプはつけないで | relay on pump | prohibition
ヒーターに触らないで | relay on heater | prohibition
触らないで | relay on heater | prohibition
水やりは必要ない | relay on pump | prohibition
is the pump on? | relay on pump | question
hey, is the pump on | relay on pump | question
pump on? | relay on pump | question
did I leave the heater on | relay off heater | question
how do I open the window | servo move window open | question
can you tell me whether the fan is running? | motor on fan | question
could you check the heater? | relay on heater | question
is the pump on, please? | relay on pump | question
I wonder whether the pump is on | relay on pump | question
can you confirm the pump is on? | relay on pump | question
pump still running | relay on pump | question
ポンプは動いているの | relay on pump | question
ヒーターついてる？ | relay on heater | question
ヒーターついてる | relay on heater | question
窓は開いていますか | servo move window open | question
ポンプの状態を教えてくれる？ | relay on pump | question
どうやって窓を開けるの | servo move window open | question
turn on the heater if it gets cold | relay on heater | condition
run the pump until the soil is wet | relay on pump | condition
once the soil is dry, run the pump | relay on pump | condition
run the pump after the heater stops | relay on pump | condition
寒くなったらヒーターをつけて | relay on heater | condition
I turned the heater on yesterday | relay on heater | report
my brother opened the vent | servo move window open | report
Sam said, "turn on the pump" | relay on pump | report
「ポンプをつけて」 | relay on pump | report
さっき窓を開けた | servo move window open | report
昨日ポンプを回しました | relay on pump | report
run the pump for 5 minutes | relay on pump | time
run the pump for 5 minutes | relay on pump for=5s | time
run the pump for 5 | relay on pump for=5m | time
heater on in ten minutes | relay on heater for=10m | time
heater on for ten minutes | relay on heater after=10m | time
turn on 机のライト in five minutes | led on desk_lamp | time
run the pump and the fan for 1 minute | relay on pump; motor on fan for=1m | time
start the fan and run the pump for 1 minute | motor on fan for=1m; relay on pump | time
lamp on at 9 AM | led on desk_lamp | time
lamp on at 9pm | led on desk_lamp at=09:00 | time
lamp on every day at 6am | led on desk_lamp at=06:00 | time
lamp on tomorrow | led on desk_lamp | time
lamp on Monday at 6am | led on desk_lamp at=06:00 every=mon | time
pump on every 2 hours | relay on pump for=2h | time
turn on the pump later | relay on pump | time
turn on the pump in 5 | relay on pump | time
give the plants a 30-second drink | relay on pump | time
半日ヒーターをつけて | relay on heater | time
heater on tonight | relay on heater | time
5分後に扇風機を止めて | motor off fan | time
ポンプを三十秒回して | relay on pump for=5m | time
ポンプを三十秒回して | relay on pump after=30s | time
あとで水やりして | relay on pump | time
夜7時にライトをつけて | led on desk_lamp at=07:00 | time
switch the heater off | relay off heater after=2m | added_time
heater on at 6am | relay on heater at=06:00 every=day | added_time
light something | led on pin=4 | pin
light pin 23 | led on pin=4 | pin
some light for 4 minutes | led on pin=4 for=4m | pin
add the phone company | addbrand NTT | name
cancel the watering | cancel 1 | name
add NTT | addbrand NT | name
add NTT | addbrand NTT Docomo | name
start the pump | relay on heater | device
start the pump | relay on pump; relay on heater | device
water the plants | led on desk_lamp | device
dim the lamp | led dim shelf_strip | device
relay on pump for 5 minutes | relay on mister for=5m | device
light pin 4 | led on desk_lamp | device
turn on the lights | relay on pump | device
turn off the desk lamp | led off kind=led | device
turn off the office lights | led off kind=led | device
turn on the office light | led on grow_light | device
all the lights off except the strip | led off kind=led | device
棚のライト以外の電気を消して | led off shelf_strip | device
扇風機をつけて | relay on heater | device
turn on the garage light | led on desk_lamp | room
turn on the kitchen fan | motor on fan | room
寝室の電気を消して | led off kind=led | room
turn off the heater | relay on heater | direction
turn off the heater | relay toggle heater | direction
heater off, fan on | relay on heater; motor off fan | direction
kill the fan and the pump | motor off fan; relay on pump | direction
stop watering the plants | relay on pump | direction
keep the pump off | relay on pump | prohibition
the pump must stay off | relay on pump | prohibition
skip the watering | relay on pump | direction
switch it off | led on desk_lamp | direction
dim the desk lamp | led brighten desk_lamp | direction
lock the door | servo move door unlocked | direction
窓を閉めて | servo move window open | direction
ミストを止めて | relay on mister | direction
set the desk lamp to 400% | led set desk_lamp 100 | amount
turn on the pump around 7 | relay on pump | time
spin the fan at thirty percent | motor on fan | amount
it's hot at my desk today | motor on fan | guess
it's not warm enough for the seedlings | relay on heater | guess
the soil is bone dry | relay on pump | guess
stop the greenhouse from freezing | relay on heater | guess
what a scorcher | motor on fan | guess
soak the plants for an hour and a half | relay on pump for=90m | guess
ちょっと暑いな | motor on fan | guess
今日は暑いね | motor on fan | guess
部屋をあたたかくして | relay on heater | guess
open all the covers | led on kind=led | device
open all the hatches | led on kind=led | guess
let there be cheer | led on desk_lamp; led on shelf_strip | guess
let me in | servo move door unlocked | guess
全部のカーテンを開けて | led on kind=led | guess
no heater please | relay on heater | prohibition
ポンプをつけない | relay on pump | prohibition
ポンプをつけてほしくない | relay on pump | prohibition
remind me to water the plants | relay on pump | report
make the shelf light blue | led on grow_light | device
fan on, heater off | motor on fan | left_out
fan on and turn it off in 5 minutes | motor on fan; motor on fan after=5m | direction
back to normal | resume | command
heater on while I'm away | relay on heater | condition
start the pump if the soil is below 40 | relay on pump only_if="soil < 30" | own_condition
start the pump | relay on pump only_if="soil < 30" | own_condition
heater on every monday and thursday at 6am | relay on heater at=06:00 every=mon | time
heater on until 6am | relay on heater at=06:00 | time
heater on at sunset | relay on heater at=sunrise | time
fade the lamp out over 10 minutes | led off desk_lamp | time
heater on at 6am | relay on heater at=06:00 date=2031-01-08 | added_time
heater on tomorrow at 6am | relay on heater at=06:00 date=2031-01-08 | date
"""


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


@pytest.fixture(scope="module")
def guard(example):
    return Guard(BUILTIN, example, lambda: datetime(2030, 1, 1, 15))


def codes(guard, text, plan, catalog=BUILTIN):
    steps = [parse_typed(catalog, typed) for typed in plan.split("; ")]
    return [note.code.removeprefix("doubt_") for note in guard.doubts(text, steps)]


@pytest.mark.parametrize(("text", "plan"), rows(TRUSTED))
def test_a_plan_that_fits_the_message_needs_no_confirmation(guard, text, plan):
    assert codes(guard, text, plan) == []


@pytest.mark.parametrize(("text", "plan", "doubt"), rows(DOUBTED))
def test_a_plan_that_the_message_contradicts_is_doubted(guard, text, plan, doubt):
    assert doubt in codes(guard, text, plan)


@pytest.mark.parametrize(("hour", "doubts"), [(2, ["date"]), (15, [])])
def test_a_model_may_not_choose_which_day_tomorrow_is(example, hour, doubts):
    guard = Guard(BUILTIN, example, lambda: datetime(2030, 1, 1, hour))
    plan = "relay on heater at=06:00 date=2030-01-02"
    assert codes(guard, "bung the heater on tomorrow at 6am", plan) == doubts


def test_a_plugin_s_own_arguments_can_hold_the_time(example):
    @command()
    def brew(minutes: Annotated[int, Range(1, 9)] = 3, ready: Time | None = None) -> None:
        """Make tea"""

    catalog = Catalog([*BUILTIN, brew])
    guard = Guard(catalog, example)
    assert codes(guard, "steep the tea for 4 minutes", "brew 4", catalog) == []
    assert codes(guard, "tea at 7:30", "brew ready=07:30", catalog) == []
    assert codes(guard, "tea at 7:30", "brew", catalog) == ["time"]
    assert codes(guard, "steep the tea", "brew 9", catalog) == ["name"]
    assert codes(guard, "the tea is stewed", "brew", catalog) == ["remark"]
    assert codes(guard, "hello there", "brew", catalog) == ["command"]


def test_a_board_or_scene_that_the_message_does_not_pick_is_doubted():
    config = parse_config("""
boards:
  north: {model: pico, link: serial, free_pins: [4]}
  south: {model: pico, link: serial, free_pins: [4, 5]}
scenes: {party: {run: [led on pin=5]}, closing: {run: [led off pin=5]}}
""")
    guard = Guard(BUILTIN, config)
    assert codes(guard, "raise pin 4", "led on pin=4 board=north") == ["name"]
    assert codes(guard, "raise pin 4 on north", "led on pin=4 board=north") == []
    assert codes(guard, "raise pin 5", "led on pin=5 board=south") == []
    assert codes(guard, "party time", "scene run closing") == ["name"]
    assert codes(guard, "we are done here", "scene run closing") == []


def test_an_invalid_step_is_left_to_the_gate(guard):
    assert guard.doubts("don't", [Step("explode"), Step("led on", {"pin": "x"})]) == ()


def test_any_text_can_be_checked(guard):
    chance = random.Random(7)
    table = rows(TRUSTED) + rows(DOUBTED)
    pieces = [piece for text, *_ in table for piece in (*text.split(), text[:3], text[-3:])]
    pieces += ["", "?", "「", "25:99", "1e9", "\x00", "🙅", "İ", "\ud83d"]
    doubted = 0
    for _ in range(600):
        text = chance.choice(["", " "]).join(chance.choices(pieces, k=chance.randrange(7)))
        doubted += bool(codes(guard, text, chance.choice(table)[1]))
    assert 0 < doubted < 600


def test_it_points_to_the_last_device(guard):
    steps = [parse_typed(BUILTIN, "relay on heater")]
    assert guard.doubts("bung it on again", steps, Context(recent=("heater",))) == ()
    assert guard.doubts("bung it on again", steps, Context(recent=("pump",)))
    assert guard.doubts("lovely weather", steps, Context(recent=("heater",)))


GARDEN = """
boards: {yard: {model: esp32, link: serial}}
devices:
  roses: {kind: relay, class: valve, pin: 13}
  beans: {kind: relay, class: valve, pin: 14}
  porch_light: {kind: relay, pin: 16}
  strike: {kind: relay, class: lock, pin: 17}
  curtain: {kind: stepper, driver: uln2003, pins: [18, 19, 21, 22], travel: 4096}
  aircon: {kind: ir, pin: 27, codes: {cool: "nec 0x10 0x2f", off: "nec 0x10 0x30"}}
"""


@pytest.mark.parametrize(
    ("text", "plan", "doubts"),
    [
        ("every valve wide open, chop chop", "relay on class=valve", []),
        ("it's pitch black out front", "relay on porch_light", []),
        ("it's pitch black out front", "relay on roses", ["guess"]),
        ("I'm off to bed", "relay off strike", []),
        ("I'm off to bed", "stepper move curtain 0", ["guess"]),
        ("water the roses, chop chop", "relay off roses", ["direction"]),
        ("close the roses, chop chop", "relay on roses", ["direction"]),
        ("lock the strike, chop chop", "relay on strike", ["direction"]),
        ("shut the curtain, chop chop", "stepper move curtain 100", ["direction"]),
        ("kill the aircon, chop chop", "ir send aircon cool", ["direction"]),
        ("I'm melting, do the aircon thing", "ir send aircon cool", ["amount"]),
        ("I'm melting, ram the aircon to cool", "ir send aircon cool", []),
        ("how about the yard", "board reboot yard", ["command"]),
        ("give yard a reboot", "board reboot yard", []),
    ],
)
def test_the_guards_go_by_class_and_trait(text, plan, doubts):
    assert codes(Guard(BUILTIN, parse_config(GARDEN)), text, plan) == doubts
