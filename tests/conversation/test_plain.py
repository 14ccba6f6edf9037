import pytest

from bridge.commands import Note, Person, Plan, parse_typed
from bridge.config import parse_config
from bridge.conversation import Wording
from bridge.engine import Gate

CONFIG = parse_config("""
boards: {b: {model: esp32, link: serial, free_pins: [23]}}
devices:
  door_lock: {kind: servo, pin: 4, positions: {locked: 0, unlocked: 90}, aliases: [ドア]}
  roses: {kind: relay, class: valve, pin: 13, aliases: [バラ]}
  desk_lamp: {kind: led, driver: pwm, pin: 14, aliases: [デスクライト]}
  エアコン: {kind: relay, pin: 16, aliases: [冷房, 暖房, aircon]}
  fan: {kind: motor, pin: 17, aliases: [扇風機]}
  tv: {kind: ir, pin: 27, codes: {mute: "nec 0x10 0x2f", off: "nec 0x10 0x30"}}
""")


@pytest.mark.parametrize(
    ("typed", "english", "japanese"),
    [
        ("servo move door_lock unlocked", "Unlock the door?", "ドアを解錠しますか？"),
        ("servo move door_lock 45", "Move the door lock to 45°?", "ドアを45°にしますか？"),
        ("relay on roses for=5m", "Open the roses for 5m?", "5分だけバラを開けますか？"),
        ("relay on 暖房", "Turn on the aircon?", "エアコンをオンにしますか？"),
        ("led dim desk_lamp", "Dim the desk lamp?", "デスクライトを暗くしますか？"),
        ("ir send tv off", "Turn off the tv?", None),
        ("ir send tv mute", "Send one of an appliance's infrared codes (the tv, code mute)?", None),
        ("led on pin=23", "Turn on pin 23 on b?", None),
        (
            "led set desk_lamp 40 at=07:00 every=mon",
            "Set the desk lamp to 40% at 07:00 every Monday?",
            "月曜の07:00にデスクライトを40%にしますか？",
        ),
        (
            "led off desk_lamp; motor off fan; relay off roses after=1m",
            "Turn off the desk lamp and the fan and close the roses in 1m?",
            "デスクライト、扇風機をオフにし、1分後にバラを閉めますか？",
        ),
        ("motor on fan 30", "Turn on the fan (speed 30)?", "（速さ 30）扇風機をオンにしますか？"),
        ("delbrand NTT", "Delete a brand and its aliases (NTT)?", None),
        ("stop", "Stop everything?", "すべて止めますか？"),
    ],
)
def test_a_confirmation_says_what_will_happen(typed, english, japanese):
    catalog = CONFIG.catalog
    steps = tuple(parse_typed(catalog, line) for line in typed.split(";"))
    plan = Plan(steps, "dify", doubts=(Note("offer_stop"),))
    result = Gate(catalog, CONFIG).check(plan, Person("terminal", "", "", owner=True)).preview(plan)
    wording = Wording(catalog, CONFIG)
    assert wording.headline(result, "en") == english
    assert english in wording.result(result, "en")
    assert japanese in (None, wording.headline(result, "ja"))
