import pytest

from bridge.commands import Note, Person, Plan, Step, parse_typed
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
  cellar_air: {kind: sensor, driver: dht22, pin: 18, aliases: [地下室]}
  tank_water: {kind: sensor, driver: ds18b20, pin: 19, aliases: [水温]}
  back_door: {kind: sensor, driver: digital, class: door, pin: 21, aliases: [勝手口]}
scenes:
  closing_time: {aliases: [閉店], run: [led off desk_lamp]}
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
        (
            "led off desk_lamp fade=30m",
            "Turn off the desk lamp over 30m?",
            "30分かけてデスクライトをオフにしますか？",
        ),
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


@pytest.mark.parametrize(
    ("condition", "english", "japanese"),
    [
        ("tank_water < 22.5", "tank water is below 22.5°C", "水温が22.5°C未満"),
        ("cellar_air.humidity≥70", "cellar air humidity is at least 70%", "地下室の湿度が70%以上"),
        ("back_door is not on", "back door is closed", "勝手口が閉まっている状態"),
        ("b is offline", "b is offline", "b がオフライン"),
        (
            "tank_water is failed and desk_lamp is on",
            "tank water has failed and desk lamp is on",
            "水温が故障中かつデスクライトがオン",
        ),
        ("gone_sensor > 3", "gone_sensor > 3", "gone_sensor > 3"),
    ],
)
def test_a_rule_is_told_in_the_readers_own_words(condition, english, japanese):
    wording = Wording(CONFIG.catalog, CONFIG)
    line = Note("rule_line", name="too_cold", when=condition, what="…")
    assert wording.note(line, "en") == f"Rule too cold: when {english}, …"
    assert wording.note(line, "ja") == f"ルール too cold: {japanese}のとき、…"


def test_a_job_names_its_scene_and_its_device_even_one_that_has_gone():
    wording = Wording(CONFIG.catalog, CONFIG)
    job = Note("named_job", id=1, name="closing_time")
    assert [wording.note(job, x) for x in ("en", "ja")] == [
        "Job 1 (closing time)",
        "予約 1「閉店」",
    ]
    steps = Note("plain_steps", steps=[Step("led on", {"device": x}) for x in ("desk_lamp", "old")])
    assert wording.note(steps, "en") == "turn on the desk lamp, led on old"
    assert wording.note(steps, "ja") == "デスクライトをオンにする、「led on old」を実行する"
