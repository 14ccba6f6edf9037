"""A day of each recipe, as its page tells its owner to use it."""

import asyncio

import pytest

from tests.recipes.day import a_day_of, member

pytestmark = pytest.mark.slow

MEMBER, KEYHOLDER = member("100000000000000001"), member("100000000000000002")
VIEWER, MODERATOR = MEMBER, KEYHOLDER
ZONES = ("lawn", "roses", "tomatoes", "herbs", "hedge", "pots")


@a_day_of("aquarium")
async def test_aquarium(day):
    day.feel("water", 24)
    day.feel("float_switch", 1)
    await asyncio.sleep(30)
    await day.say("turn on the heater")
    await day.say("turn on the filter")
    await day.skip_to("07:59")
    await day.until("08:15")
    assert (day.level("heater"), day.level("light")) == (1, pytest.approx(0.4, abs=0.05))
    day.feel("water", 25.5)
    await day.until("08:31")
    await day.skip_to("08:59")
    await day.until("09:01")
    assert (day.level("heater"), day.runs("doser"), day.runs("top_off")) == (0, [("09:00", 8)], [])

    day.feel("float_switch", 0)
    await day.skip_to("09:59")
    async with asyncio.timeout(300):
        while not day.level("top_off"):
            await asyncio.sleep(5)
    day.feel("float_switch", 1)
    await asyncio.sleep(1)
    assert not day.level("top_off")

    await day.skip_to("12:30")
    await day.say("feeding time")
    await day.say("set the heater to 26 degrees")
    assert (day.level("return_pump"), day.level("heater")) == (0, 1)
    await day.process.kill()
    await day.until("12:41")
    assert day.level("return_pump") == 1
    day.wires["tank"].boot()
    await day.until("12:43")
    assert (day.level("return_pump"), day.level("heater")) == (1, 1)
    day.feel("water", None)
    await asyncio.sleep(31)
    assert day.level("heater") == 0
    await day.start_bridge()
    assert day.told("water")

    day.feel("water", 25.9)
    await day.skip_to("17:59")
    await day.until("18:31")
    assert day.level("light") == 0
    assert "25.9" in await day.say("what was the highest water temperature today?")
    await day.say("stop")
    day.feel("water", 23)
    await day.skip_to("03:55")
    await day.skip_to("03:55")
    assert (day.level("return_pump"), day.level("heater")) == (1, 0)


@a_day_of("garden")
async def test_garden(day):
    day.feel("soil", 30)
    await day.skip_to("05:38")
    await day.until("06:40")
    runs = [run for zone in ZONES for run in day.runs(zone)]
    assert [seconds // 60 for _, seconds in runs] == [15, 8, 10, 4, 10, 3]
    assert "05:40" <= runs[0][0] <= "05:43" and runs == sorted(runs)

    await day.say("water the roses for 5 minutes")
    await day.say("open the herbs", outcome="refused")
    await day.until("06:46")
    await day.skip_to("17:00")
    await day.say("water the garden")
    await day.until("17:05")
    await day.say("close the lawn")
    day.feel("soil", 80)
    await day.skip_to("05:38")
    await day.until("05:45")
    assert [len(day.runs(zone)) for zone in ZONES] == [2, 2, 1, 1, 1, 1]
    assert day.told("is below 60")


@a_day_of("garden", "2027-06-07 05:00")
async def test_a_rain_delay(day):
    day.feel("soil", 30)
    await day.say("rain delay for 2 days")
    await day.skip_to("05:38")
    await day.until("05:45")
    assert day.runs("lawn") == []


@a_day_of("makerspace")
async def test_makerspace(day):
    day.feel("reed", 0)
    await day.skip_to("10:00")
    day.feel("doorbell", 1)
    await asyncio.sleep(0.3)
    day.feel("doorbell", 0)
    await asyncio.sleep(2)
    (ring,) = day.told("Someone is at the door")
    assert (ring.place, ring.ping) == ("100000000000000010", ("members",))

    await day.say("unlock the door", MEMBER, outcome="refused")
    await day.say("unlock the door", KEYHOLDER, outcome="confirm")
    await day.say("yes", KEYHOLDER)
    day.feel("reed", 1)
    await day.until("10:06")
    assert day.runs("door") == [("10:00", 10)] and day.told("open for five minutes")
    assert "open" in await day.say("is the door open?", MEMBER)
    assert "10:00" in await day.say("did anyone ring the doorbell?", MEMBER)
    day.feel("reed", 0)

    await day.say("turn on the lights", MEMBER)
    await day.skip_to("15:00")
    day.feel("air", 1500, "co2")
    await day.until("15:05")
    assert day.level("extractor") and "1500" in await day.say("what is the CO2?", MEMBER)
    assert "1500" in await day.say("status screen")
    await day.say("stop", MEMBER)
    assert (day.level("extractor"), day.level("lights")) == (0, 1)
    await day.skip_to("22:00")
    await day.say("closing time", MEMBER)
    await day.until("22:01")
    assert not any(day.level(name) for name in ("door", "extractor", "lights"))


@a_day_of("japanese-home")
async def test_japanese_home(day):
    await day.skip_to("06:59")
    await day.until("07:02")
    assert "全開" in await day.say("カーテンは開いてる？")
    await day.skip_to("13:00")
    day.feel("室温計", 33, "temperature")
    await day.until("13:15")
    assert len(day.told("冷房の信号を送りました")) == 1
    assert "33" in await day.say("室温は？")
    assert "送信しました" in await day.say("エアコンを冷房にして")
    day.feel("室温計", 26, "temperature")
    await day.say("カーテンを半分開けて")
    await asyncio.sleep(30)
    await day.skip_to("18:50")
    assert "50%" in await day.say("status カーテン")
    await day.until("19:00")
    assert "全閉" in await day.say("status カーテン")

    await day.say("お風呂を沸かして", outcome="confirm")
    await day.say("はい")
    pressed = day.level("お風呂ボタン")
    await asyncio.sleep(2)
    assert pressed > day.level("お風呂ボタン") and "離す" in await day.say("status お風呂ボタン")
    await day.skip_to("23:00")
    assert "送信しました" in await day.say("おやすみなさい")
    await day.until("23:01")


@a_day_of("stream")
async def test_stream(day):
    await day.skip_to("20:00")
    await day.say("go live", VIEWER, outcome="refused")
    await day.say("go live", MODERATOR)
    await asyncio.sleep(3)
    assert (day.level("on_air"), day.level("key_light")) == (1, pytest.approx(0.8, abs=0.01))
    await day.say("make the backdrop purple", VIEWER)
    await day.say("raid", VIEWER)

    def wheels():
        return [round(day.level(w, 0) - day.level(w, 1), 1) for w in ("left_wheel", "right_wheel")]

    for order, expected in (("go forward", [0.7, 0.7]), ("turn left", [-0.6, 0.6])):
        await day.say(order, VIEWER)
        await asyncio.sleep(0.4)
        assert wheels() == expected
        await asyncio.sleep(2)
        assert wheels() == [0, 0]
    await day.say("motor on left_wheel for=1m", VIEWER, outcome="refused")
    await day.say("motor on left_wheel", VIEWER)
    day.wires["car"].plug(False)
    await asyncio.sleep(3.1)
    assert wheels() == [0, 0]
    await day.skip_to("22:00")
    await day.say("sign off", MODERATOR)
    await day.until("04:00")
    assert not any(day.level(name) for name in ("on_air", "key_light", "backdrop"))


@a_day_of("plugs")
async def test_plugs(day):
    day.feel("washer", 400)
    day.feel("cellar_air", 60, "humidity")
    await day.skip_to("06:44")
    await day.until("06:50")
    assert day.level("coffee") and day.level("hall_light")
    assert "400" in await day.say("how much power is the washer using?")
    idle = len(day.told("washing machine is idle"))
    day.feel("washer", 1)
    await day.until("07:06")
    assert (day.level("coffee"), len(day.told("washing machine is idle"))) == (False, idle + 1)

    day.feel("cellar_air", 80, "humidity")
    await day.until("07:20")
    await day.skip_to("07:30")
    assert day.level("dehumidifier")
    day.feel("cellar_air", 50, "humidity")
    day.feel("leak", 1)
    await day.until("07:40")
    assert (day.level("dehumidifier"), day.runs("sump_pump")) == (False, [("07:30", 180)])

    await day.say("turn on the coffee maker for 10 minutes")
    await day.process.kill()
    await day.until("07:51")
    assert not day.level("coffee")
    await day.start_bridge()
    await day.skip_to("23:00")
    await day.say("turn everything off")
    await day.until("04:00")
    assert not any(day.level(name) for name in ("coffee", "hall_light", "dehumidifier"))
