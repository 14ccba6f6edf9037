"""A plugin from its file to its reply, through the API and the conversation."""

import sys

import pytest

from bridge.config import example_path, load_config
from tests.web.support import served, step

PLUGIN = """
from typing import Literal
from bridge.commands import Seconds, command

@command()
def plug(device: str, state: Literal["on", "off"]) -> str:
    return f"{device} is {state}"

@command(confirm=True)
def dose(ml: float, stir: bool, wait: Seconds) -> str:
    return f"{ml} {stir} {wait}"

@command(allow=["keyholders"])
def unlatch() -> None: ...
"""


@pytest.fixture
async def site(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "mine.py").write_text(PLUGIN)
    config = tmp_path / "devices.yaml"
    config.write_bytes(example_path().read_bytes() + b"\nplugins: [mine.py]\n")
    async with served(load_config(config), tmp_path / "data") as site:
        yield site


async def test_the_api_checks_a_plugins_permission_types_and_confirmation(site):
    assert "not allowed" in (await site.post("commands", step("unlatch")))["reply"]
    assert (await site.post("commands", step("dose", ml="much")))["outcome"] == "refused"
    asked = await site.post("commands/dose", {"ml": 2.5, "stir": False, "wait": 90})
    done = await site.post("answers", {"question": asked["question"], "answer": True})
    assert (asked["outcome"], done["reply"].partition("→ ")[2]) == ("confirm", "2.5 False 90")


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (["plug", "kettle", "Off"], "kettle is off"),
        (["dose", "2.5", "no", "5m", "yes"], "2.5 False 300"),
    ],
)
async def test_a_missing_argument_of_any_type_can_be_given_when_asked(site, lines, said):
    replies = [await site.say(line) for line in lines]
    assert replies[-1]["reply"].endswith(f"→ {said}")


async def test_an_order_is_not_taken_for_the_text_that_was_asked_for(site):
    await site.say("plug")
    assert (await site.say("turn on the grow light"))["steps"][0]["command"] == "led on"


async def test_a_stop_does_not_claim_a_plugins_gadget(site):
    assert "plugin has switched on is not stopped" in (await site.say("stop"))["reply"]


async def test_a_plugins_own_device_is_not_what_it_means(site):
    await site.say("plug heater off")
    await site.say("turn it on")
    assert site.level("heater") == 0
