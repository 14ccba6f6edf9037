"""Through the whole bridge, over the simulator's real links."""

import asyncio
import re
import shutil
import textwrap
from pathlib import Path

import pytest
from playwright.async_api import async_playwright, expect

from bridge.boards.image import make_image
from bridge.config import ConfigError, Secrets, load_config, parse_config
from bridge.drivers.ir_codes import read_code
from bridge.engine.learning import LearntCodes
from bridge.routers.models.prompt import Prompt
from tests.cli.test_sim import pintalk
from tests.discord.club import PEOPLE, open_club
from tests.fakes.dify import FakeDify, answer
from tests.fakes.discord import OWNER, FakeDiscord
from tests.firmware.interpreter import until
from tests.web.support import TOKEN, served
from tests.web.test_page import OFFLINE

EXAMPLES = Path(__file__).parents[2] / "examples"
TANK = """
language: en
boards:
  tank:
    model: esp32
    link: mqtt
    i2c: {sda: 21, scl: 22}
    expanders: {bank: {chip: pcf8574, address: 0x20}}
devices:
  air: {kind: sensor, driver: bme280}
  water: {kind: sensor, driver: ds18b20, pin: 4, offset: -0.3}
  roses: {kind: relay, class: valve, pin: bank.0}
  curtain: {kind: stepper, class: cover, driver: uln2003, pins: [13, 14, 25, 26], travel: 4096}
  wheel: {kind: motor, driver: hbridge, pins: [18, 19]}
  screen: {kind: display, driver: ssd1306}
  aircon: {kind: ir, pin: 27, codes: {cool: "nec 0x10 0x2f", off: "nec 0x10 0x30"}}
"""


async def done(bridge, text):
    reply = await bridge.say(text)
    assert [step.get("status") for step in reply["steps"]] == ["done"], reply["reply"]
    return reply


async def test_a_board_of_every_new_sort_obeys_commands_and_sentences(tmp_path):
    async with served(parse_config(TANK), tmp_path) as bridge:
        sim = bridge.bridge.simulator
        board = sim.boards["tank"]
        sim.set("air", "pressure", 990)
        for text in ("sensor read air", "what's the air pressure?"):
            assert "990" in (await done(bridge, text))["reply"]
        assert "21.7" in (await done(bridge, "sensor read water"))["reply"]
        for text, pin, level in [
            ("relay on roses", "bank.0", 1),
            ("close the roses", "bank.0", 0),
            ("water the roses for 5 minutes", "bank.0", 1),
            ("motor on wheel 60 direction=reverse", "19", 0.6),
            ("turn off the wheel", "19", 0),
        ]:
            await done(bridge, text)
            assert sim.pins()["tank"][pin] == level
        assert "assumed" in (await done(bridge, "stepper move curtain 1"))["reply"]
        assert (await done(bridge, "close the curtain"))["steps"][0]["args"]["percent"] == 0
        for text in ("ir send aircon cool", "turn off the aircon"):
            assert "sent" in (await done(bridge, text))["reply"]
        await until(lambda: len(board.emitted) == 2)
        assert "receiver" in (await bridge.say("ir learn aircon heat"))["reply"]
        await done(bridge, "display show screen 水温 25℃ です")
        assert bridge.bridge.engine.state("screen").values == {"text": "水温 25℃ です"}
        await until(lambda: "#" in "".join(board.wiring.chips[0x3C].picture()))
        await bridge.say("stop")
        assert sim.pins()["tank"]["bank.0"] == 0


async def test_a_learnt_code_is_sent_kept_and_yields_to_an_edit(tmp_path):
    text = TANK.replace("pin: 27,", "pin: 27, receiver: 34,")
    async with served(parse_config(text), tmp_path) as bridge:
        notices, sim = [], bridge.bridge.simulator
        bridge.bridge.engine.hub.notices.connect(notices.append)
        for count, (name, code) in enumerate([("暖房", "nec 0x10 0x31"), ("COOL", "nec 7 7")], 1):
            assert "20" in (await done(bridge, f"ir learn aircon {name}"))["reply"]
            sim.press("aircon", code)
            await until(lambda count=count: len(notices) == count)
        assert [notice.notes[0].facts["text"] for notice in notices] == [
            "nec 0x10 0x31",
            "nec 0x07 0x07",
        ]
        await done(bridge, "ir send aircon 暖房")
        assert len(sim.boards["tank"].emitted) == 1

    def codes(text, simulated=True):
        config = LearntCodes(tmp_path, simulated=simulated).added_to(parse_config(text))
        return config.devices[next(reversed(config.devices))].options["codes"]

    learnt = {"cool": read_code("nec 7 7"), "暖房": read_code("nec 0x10 0x31")}
    assert codes(text).items() >= learnt.items()
    assert codes(text.replace("aircon: {", "ac: {formerly: aircon, ")).items() >= learnt.items()
    assert codes(text.replace("0x2f", "0x2e"))["cool"] == read_code("nec 0x10 0x2e")
    assert "暖房" not in codes(text, simulated=False)
    for damage in ("{", "[]", '{"aircon": {"x": {"code": "nec", "hides": null}}}'):
        (tmp_path / "learnt_codes.sim.json").write_text(damage)
        with pytest.raises(ConfigError, match="Mend it"):
            codes(text)


async def test_a_display_keeps_its_readings_but_yields_to_a_message(tmp_path, monkeypatch):
    monkeypatch.setattr("bridge.engine.screens.REDRAW_EVERY", 0.02)
    text = TANK.replace("ssd1306", "ssd1306, shows: [air.pressure, water]")
    async with served(parse_config(text), tmp_path) as bridge:
        sim, engine = bridge.bridge.simulator, bridge.bridge.engine

        async def shows(pattern):
            await until(
                lambda: (s := engine.state("screen")) and re.match(pattern, s.values["text"])
            )

        await shows(r"pressure 1013hPa / water 21.7°C / \d\d:\d\d$")
        await done(bridge, "display show screen Closed today")
        sim.set("air", None, None)
        await bridge.say("sensor read air")
        await asyncio.sleep(0.1)
        assert engine.state("screen").values["text"] == "Closed today"
        await done(bridge, "display clear screen")
        await shows("pressure -- / water")
        await done(bridge, "display show screen Closed today")
        await sim.reboot("tank")
        await shows("pressure -- / water")
        assert "1013" not in (await bridge.say("history screen"))["reply"]


@pytest.fixture
def aquarium(tmp_path):
    """The example plugin, with the set-up from its own docstring."""
    for file in EXAMPLES.glob("fish_feeder*.py"):
        shutil.copy(file, tmp_path)
    setup = textwrap.dedent((EXAMPLES / "fish_feeder.py").read_text("utf-8").split("\n\n")[1])
    (tmp_path / "devices.yaml").write_text(f"language: en\n{setup}")
    return tmp_path / "devices.yaml"


def test_a_plugins_driver_and_kind_are_checked_and_flashed(aquarium):
    checked = pintalk("check", "--config", aquarium)
    assert checked.returncode == 0 and b"1 sensor, 1 feeder" in checked.stdout
    image = make_image(load_config(aquarium), "tank")
    assert {"firmware/drivers/lm75.mpy", "firmware/drivers/i2c.mpy"} <= image.keys()
    aquarium.write_text(aquarium.read_text().replace("lm75}", "lm75, address: 0x20}"))
    with pytest.raises(ConfigError, match="Write 0x48, 0x49"):
        load_config(aquarium)


async def test_they_are_simulated_prompted_stopped_and_listed(aquarium, tmp_path):
    config = load_config(aquarium)
    prompt = Prompt(config.catalog, config).inputs("hello")
    assert all(word in repr(prompt) for word in ("feeder feed", "portions", "flakes", "water"))
    async with served(config, tmp_path / "data") as bridge:
        bridge.bridge.simulator.set("water", None, -3.5)
        assert "-3.5°C" in (await done(bridge, "sensor read water"))["reply"]
        assert "10s" in (await done(bridge, "feeder feed flakes 5"))["reply"]
        assert bridge.level("flakes") == 1
        await bridge.say("stop")
        assert bridge.level("flakes") == 0
        listed = (await bridge.http.get("/v1/devices")).json()["devices"]
        assert [(d["kind"], d["driver"]) for d in listed] == [
            ("sensor", "lm75"),
            ("feeder", "gpio"),
        ]


async def test_a_model_commands_the_new_kinds(tmp_path):
    loose, hello = "shimmy the curtain to 25%", "greet me with a Hello, screen"
    with FakeDify() as dify:
        dify.answers[loose] = answer("stepper move", device="curtain", percent=25)
        dify.answers[hello] = answer("display show", device="screen", text="Hello")
        secrets = Secrets({"PINTALK_API_TOKEN": TOKEN, **dify.env})
        async with served(parse_config(TANK), tmp_path, secrets=secrets) as bridge:
            for text, said in [(loose, "to 25% open"), (hello, "“Hello”")]:
                reply = await done(bridge, text)
                assert (reply["router"], said in reply["reply"]) == ("dify", True)


async def test_slash_commands_command_the_new_kinds(tmp_path):
    async with FakeDiscord() as discord, open_club(discord, tmp_path, TANK + PEOPLE) as club:
        await club.start()
        for name, options, said in [
            ("stepper move", {"device": "curtain", "percent": 1}, "assumed"),
            ("motor on", {"device": "wheel", "direction": "reverse"}, "in reverse"),
            ("ir send", {"device": "aircon", "code": "cool"}, "was sent"),
            ("display show", {"device": "screen", "text": "Good morning"}, "Good morning"),
        ]:
            assert said in (await club.slash(OWNER, name, options)).text
    assert discord.complaints == []


@pytest.mark.slow
async def test_they_have_tiles_on_the_page(aquarium, tmp_path, tool):
    async with (
        served(load_config(aquarium), tmp_path / "data") as bridge,
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=tool("chromium"), args=OFFLINE) as browser,
    ):
        page = await browser.new_page(locale="en")
        await page.goto(bridge.link)
        await expect(page.locator("[data-device=water]")).to_contain_text("25")
        await page.locator("[data-device=flakes] button").last.click()
        await until(lambda: bridge.level("flakes") == 1)
