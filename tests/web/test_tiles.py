"""A tile's controls come from traits and declarations, and each one works."""

import shutil
from pathlib import Path

from bridge.config import load_config, parse_config
from tests.web.everything import EVERYTHING
from tests.web.support import listening, served, until


async def tiles(site):
    async with listening(site) as event:
        snapshot = await event("snapshot")
    return {device["name"]: device for device in snapshot["devices"]}, snapshot


def labels(tile, language="en"):
    return [control["label"][language] for control in tile["controls"]]


async def use_every_control(site, found):
    for tile in found.values():
        for control in tile["controls"]:
            value = {
                "slider": control.get("high"),
                "color": "#00ff00",
                "menu": control.get("options", [{}])[0].get("value"),
                "text": "Hello",
            }.get(control["type"])
            step = control["step"]
            step["args"] |= {control["param"]: value} if "param" in control else {}
            answer = await site.post("commands", step, headers=site.page)
            if tile["confirm"]:
                assert answer["outcome"] == "confirm"
            else:
                assert [each["status"] for each in answer["steps"]] == ["done"], answer["reply"]


async def test_every_kind_has_controls_that_work_and_examples_that_run(tmp_path):
    async with served(parse_config(EVERYTHING), tmp_path) as site:
        found, snapshot = await tiles(site)
        assert {name: labels(tile) for name, tile in found.items() if tile["controls"]} == {
            "strip": ["Off", "On", "Level", "Color", "Effect"],
            "curtain": ["Close", "Open", "Halt", "Percent"],
            "aircon": ["Off", "Cool", "Heat"],
            "screen": ["Text", "Clear"],
            "roses": ["Close", "Open"],
            "wheel": ["Off", "On", "Speed", "Forward", "Reverse"],
            "tank_heater": ["Off", "On", "Target"],
            "strike": ["Lock", "Unlock"],
            "head": ["Angle"],
            "feeder": ["Rest", "Press"],
            "chime": ["Off", "Beep", "Ding"],
        }
        target = found["tank_heater"]["controls"][-1]
        assert (target["low"], target["high"], target["unit"]) == (20, 28, "°C")
        assert labels(found["strike"], "ja") == ["施錠", "解錠"]
        await use_every_control(site, found)

        found, _ = await tiles(site)
        assert found["roses"]["shown"]["text"]["en"] == "Open"
        assert found["roses"]["shown"]["controls"] == [False, True]
        assert found["tank_heater"]["shown"]["controls"][-1] == 28
        # Nothing answers an infrared code, so no button may pass for the appliance's state.
        assert found["aircon"]["shown"]["controls"] == [None] * 3
        assert not [
            text for text in snapshot["examples"]["en"] if "heater" in text or "strike" in text
        ]
        for sentence in (*snapshot["examples"]["en"], *snapshot["examples"]["ja"]):
            assert (await site.say(sentence))["outcome"] == "run", sentence


async def test_a_tile_says_when_on_or_off_is_not_the_whole_truth(tmp_path):
    async with served(parse_config(EVERYTHING), tmp_path) as site:
        await site.say("relay on roses; relay off roses for=1h; relay on tank_heater")
        await site.say("led set strip 80 fade=1h")
        await site.post("sim/set", {"device": "water", "value": None})
        await until(lambda: site.bridge.conversation.state("tank_heater").values.get("blind"))
        found, _ = await tiles(site)
    texts = {name: tile["shown"] and tile["shown"]["text"]["en"] for name, tile in found.items()}
    assert texts["roses"] == "Closed · for a while"
    assert texts["tank_heater"] == "On · its sensor has failed"
    assert texts["strip"].endswith("fading to 80%")


async def test_a_plugins_kind_gets_a_tile(tmp_path):
    for file in (Path(__file__).parents[2] / "examples").glob("fish_feeder*.py"):
        shutil.copy(file, tmp_path)
    (tmp_path / "devices.yaml").write_text(
        "plugins: [fish_feeder.py]\nboards: {tank: {model: pico, link: serial}}\n"
        "devices: {fish: {kind: feeder, pin: 5}}\n"
    )
    async with served(load_config(tmp_path / "devices.yaml"), tmp_path / "data") as site:
        found, _ = await tiles(site)
        assert found["fish"]["controls"] and found["fish"]["shown"]["text"]["ja"]
        await use_every_control(site, found)


async def test_a_device_on_no_board_gets_a_tile_and_its_gear_a_line(tmp_path):
    setup = "mqtt: {url: 'mqtt://127.0.0.1'}\n"  # the simulator fakes the gear, and its broker
    setup += "devices: {coffee: {kind: relay, via: tasmota, topic: plug}}"
    async with served(parse_config(setup), tmp_path) as site:
        found, snapshot = await tiles(site)
        assert [(x["name"], x["via"], x["online"]) for x in snapshot["boards"]] == [
            ("plug", "tasmota", True)
        ]
        await use_every_control(site, found)
        (way,) = (await site.post("messages?way=en", {"text": "relay off coffee"}))["way"]["steps"]
        assert way["link"] == "tasmota"


async def test_the_simulator_sets_a_sensor_on_no_board_and_cuts_its_gear(tmp_path):
    plugs = load_config(Path(__file__).parents[2] / "examples" / "plugs" / "devices.yaml")
    async with served(plugs, tmp_path) as site, listening(site) as event:
        found, _ = await tiles(site)
        assert found["washer"]["measures"]["power"]["span"][1] >= 500
        await site.post("sim/set", {"device": "washer", "measure": "power", "value": 500})
        await until(lambda: site.bridge.conversation.state("washer").readings["power"] == 500)
        await site.post("sim/cut", {"board": found["washer"]["board"]})
        await event("board", name=found["washer"]["board"], cut=True)
