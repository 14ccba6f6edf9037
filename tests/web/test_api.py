"""What the API does for a caller that has the token."""

import json
import time

import pytest

from bridge.config import Secrets, example_path, parse_config
from tests.web.support import TOKEN, served, step

LAMP = json.dumps({"steps": [step("led on", device="desk_lamp")]})
PUMP = step("relay on", device="pump")
UNLOCK = step("servo move", device="door_lock", position="unlocked")


@pytest.fixture
async def keyholder(tmp_path):
    text = example_path().read_text("utf-8").replace("keyholders: {", "keyholders: {api: true, ")
    async with served(parse_config(text), tmp_path) as site:
        yield site


async def test_a_sentence_is_answered_in_the_shape_of_json_lines(site):
    answer = await site.say("water the plants for 5 minutes")
    assert answer.keys() == {"text", "router", "outcome", "reply", "ms", "steps", "pins"}
    assert (answer["router"], answer["outcome"]) == ("phrases", "run")
    assert answer["steps"] == [step("relay on", device="pump", **{"for": 300}) | {"status": "done"}]
    assert answer["pins"]["greenhouse"]["15"] == 0  # active low


async def test_commands_come_singly_in_a_list_or_flat(site):
    await site.post("commands", step("led set", device="desk light", level=100, color=None))
    lights = step("led on", room="greenhouse", **{"except": ["desk_lamp"]})
    await site.post("commands", {"steps": [step("motor on", device="fan"), lights]})
    await site.post("commands/relay_on", {"device": "heater", "for": 60, "at": "", "room": ""})
    assert [site.level(x) for x in ("desk_lamp", "fan", "grow_light", "heater")] == [1, 1, 1, 1]
    assert (await site.http.post("/v1/commands/stop")).json()["outcome"] == "run"
    assert [site.level(x) for x in ("desk_lamp", "fan", "grow_light", "heater")] == [0, 0, 0, 0]


async def test_what_the_gate_refuses_is_an_answer_and_moves_nothing(site):
    before = site.bridge.simulator.pins()
    for body in (
        step("explode"),
        step("led set", device="desk_lamp", level=10**400),
        step("led on", pin=15),
        step("led on", device=["desk_lamp"]),
        step("relay on", device="pump", **{"for": 3600}),
        {"steps": [step("relay on", device="heater"), step("relay on", device="mister")]},
        {"steps": [PUMP] * 11},
        UNLOCK,
    ):
        answer = await site.post("commands", body)
        assert (answer["outcome"], answer["pins"]) == ("refused", before), body
    assert "4,000" in (await site.say("x" * 4001))["reply"]


async def test_a_confirm_device_takes_a_second_request(keyholder):
    asked = await keyholder.post("commands", UNLOCK)
    assert (asked["outcome"], keyholder.level("door_lock")) == ("confirm", 0)
    yes = {"question": asked["question"], "answer": "Yes"}
    assert (await keyholder.post("answers", yes))["steps"][0]["status"] == "done"
    assert keyholder.level("door_lock") > 0
    assert (await keyholder.post("answers", yes))["outcome"] == "refused"


@pytest.mark.parametrize("answer", [False, "no", "false", "perhaps"])
async def test_only_a_yes_confirms(keyholder, answer):
    asked = await keyholder.post("commands", UNLOCK)
    await keyholder.post("answers", {"question": asked["question"], "answer": answer})
    assert keyholder.level("door_lock") == 0


async def test_a_yes_counts_only_from_whoever_was_asked(keyholder):
    asked = await keyholder.post("messages", {"text": "unlock the door", "user": "aoi"})
    await keyholder.post("messages", {"text": "yes", "user": "ben"})
    await keyholder.say("yes", headers=keyholder.page)
    await keyholder.post("answers", {"question": asked["question"], "answer": True})
    assert keyholder.level("door_lock") == 0
    await keyholder.post("messages", {"text": "yes", "user": "aoi"})
    assert keyholder.level("door_lock") > 0


async def test_a_missing_argument_is_asked_for(site):
    asked = await site.post("commands", step("servo move", device="window"))
    assert (asked["outcome"], asked["choices"]) == ("ask", ["closed", "open"])
    done = await site.post("answers", {"question": asked["question"], "answer": "open"})
    assert done["steps"][0]["args"] == {"device": "window", "position": "open"}


async def test_a_workflow_posts_its_models_answer_as_a_form(site):
    text = 'it\'s "too dark" & a=b+c 100%\n暗い'
    form = {"text": text, "answer": f"```json\n{LAMP}\n```"}
    answer = (await site.http.post("/v1/commands", data=form)).json()
    assert (answer["text"], answer["router"], site.level("desk_lamp")) == (text, "dify", 1)
    chat = await site.http.post("/v1/commands", data={"text": "hello", "answer": ""})
    assert chat.json()["outcome"] == "none"
    garbled = {"text": "暗い", "answer": '{"command": "\\ud800"}'}
    refused = await site.http.post("/v1/commands", data=garbled)
    assert (refused.json()["outcome"], "暗い" in refused.text) == ("refused", True)


@pytest.mark.parametrize("plan", [{"answer": json.dumps(PUMP)}, {"steps": [PUMP]}, PUMP])
async def test_a_plan_that_comes_with_its_text_is_checked_against_it(site, plan):
    answer = await site.post("commands", {"text": "don't water the plants"} | plan)
    assert (answer["outcome"], site.level("pump")) == ("confirm", 1)


async def test_devices_are_listed_with_their_state(site):
    await site.say("relay on pump")
    await site.say("led set shelf_strip 40 red")
    await site.post("sim/set", {"device": "climate", "measure": "temperature", "value": 31})
    listed = (await site.http.get("/v1/devices")).json()
    states = {device["name"]: device["state"] for device in listed["devices"]}
    assert states.keys() == site.bridge.conversation.config.devices.keys()
    assert states["pump"] == {"on": True, "remaining": pytest.approx(590, abs=10), "capped": True}
    assert states["shelf_strip"] == {"on": True, "level": 40, "color": "#ff0000"}
    assert states["door_lock"] == {"angle": None}
    assert states["climate"]["readings"] == {"temperature": 31, "humidity": 55}
    assert [(b["name"], b["online"]) for b in listed["boards"]] == [
        ("desk", True),
        ("greenhouse", True),
    ]


async def test_jobs_and_charts(site):
    await site.say("relay on pump for=20s at=07:00 every=day")
    await site.say("stop")
    listed = (await site.http.get("/v1/jobs")).json()
    assert (listed["paused"], [job["repeats"] for job in listed["jobs"]]) == (True, [True])
    await site.post("sim/set", {"device": "soil", "value": 20})
    (chart,) = (await site.say("history soil"))["charts"]
    assert (chart["measure"], chart["unit"]) == ("moisture", "%")
    assert min(band[0] for band in chart["spread"] if band) == pytest.approx(20, abs=0.1)


async def test_a_request_that_was_long_on_its_way_moves_nothing_unless_it_stops(site):
    await site.say("led on desk_lamp")
    late = {"sent": time.time() - 60}
    response = await site.http.post("/v1/commands", json=PUMP, params=late)
    assert (response.status_code, site.level("pump")) == (412, 1)
    await site.say("stop", params=late)
    assert site.level("desk_lamp") == 0


async def test_a_real_bridge_has_no_pins_and_no_simulator_controls(tmp_path):
    secrets = Secrets({"PINTALK_API_TOKEN": TOKEN})
    async with served(
        parse_config("language: en"), tmp_path, secrets=secrets, simulated=False
    ) as site:
        assert "pins" not in await site.say("addbrand NTT")
        assert (await site.http.post("/v1/sim/cut", json={"board": "a"})).status_code == 404
