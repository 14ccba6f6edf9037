"""The OpenAPI document, used as Dify's custom tools use one."""

import re

import jsonschema
import pytest

from bridge.commands import Catalog, command
from bridge.config import BUILTIN, example_path, load_config
from bridge.web.openapi import openapi
from tests.web.support import served

PLUGIN = '''
from typing import Annotated
from bridge.commands import Range, command

@command()
def feed(grams: Annotated[int, Range(5, 50)], device: str = "left") -> str:
    """Feed the fish."""
    return f"Fed {grams} g."
'''


@pytest.fixture
async def site(tmp_path):
    (tmp_path / "fish.py").write_text(PLUGIN)
    config = tmp_path / "devices.yaml"
    config.write_bytes(example_path().read_bytes() + b"\nplugins: [fish.py]\n")
    async with served(load_config(config), tmp_path / "data") as running:
        yield running


def tools(document):
    return {
        operation["operationId"]: (method, document["servers"][0]["url"] + path, operation)
        for path, item in document["paths"].items()
        for method, operation in item.items()
    }


def inputs(operation):
    body = operation.get("requestBody")
    return body["content"]["application/json"]["schema"] if body else {"properties": {}}


async def test_each_command_is_a_flat_tool_that_describes_its_inputs(site):
    document = (await site.http.get("/v1/openapi.json?server=http://pi.example:80/")).json()
    assert document["servers"] == [{"url": "http://pi.example:80"}]
    found = tools(document)
    assert found.keys() > {"led_on", "relay_off", "feed", "skip", "rule_add"}
    assert not found.keys() & {"scene_run", "thermostat_set"}  # which nothing here could use
    assert len(found) == len(document["paths"])
    for name, (_, _, operation) in found.items():
        assert re.fullmatch(r"[\w-]{1,64}", name) and operation["description"]
        assert "parameters" not in operation
        jsonschema.Draft4Validator.check_schema(inputs(operation))
        for schema in inputs(operation)["properties"].values():
            assert (
                isinstance(schema["type"], str)
                and schema["description"]
                and "default" not in schema
            )
    relay, feed = inputs(found["relay_on"][2]), inputs(found["feed"][2])
    assert "One of: pump, heater, mister." in relay["properties"]["device"]["description"]
    assert (feed["required"], feed["properties"]["grams"]["maximum"]) == (["grams"], 50)


async def test_the_tools_work_and_answer_as_described(site):
    document = (await site.http.get("/v1/openapi.json")).json()

    async def call(name, **given):
        method, url, operation = tools(document)[name]
        jsonschema.validate(given, inputs(operation))
        answer = (await site.http.request(method, url, json=given)).json()
        described = operation["responses"]["200"]["content"]["application/json"]["schema"]
        schema = document["components"]["schemas"][described["$ref"].rpartition("/")[2]]
        jsonschema.validate(answer, schema | {"additionalProperties": False})
        return answer

    assert "Fed 20 g." in (await call("feed", grams=20))["reply"]
    await call("led_set", device="desk_lamp", level=100)
    await call("sendMessage", text="扇風機をつけて")
    await call("runCommands", steps=[{"command": "relay on", "args": {"device": "heater"}}])
    timing = {"at": "07:00", "until": "07:05", "every": "mon,thu", "only_if": "soil < 30"}
    for given in (timing, {"every": "2h", "for": 60}):
        assert (await call("relay_on", device="pump", **given))["steps"][0]["status"] == "scheduled"
    assert (await call("cancel", job="1"))["steps"][0]["status"] == "done"
    asked = await call("servo_move", device="window")
    assert (await call("answerQuestion", question=asked["question"], answer="open"))["steps"]
    assert (await call("sensor_read", device="soil"))["steps"][0]["readings"]
    states = {device["name"]: device["state"] for device in (await call("listDevices"))["devices"]}
    assert [states[name]["on"] for name in ("desk_lamp", "fan", "heater")] == [True] * 3


def test_a_large_catalog_still_fits_dify(example):
    many = [command(f"own{number}")(lambda: None) for number in range(150)]
    document = openapi(Catalog([*BUILTIN, *many]), example, "http://localhost")
    assert len(tools(document)) == 100
    step = inputs(tools(document)["runCommands"][2])["properties"]["steps"]["items"]
    assert "own149" in step["properties"]["command"]["enum"]
