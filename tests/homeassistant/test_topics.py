"""What goes over the broker."""

import json

import pytest

from bridge.boards.transport import outside_client
from bridge.config import Secrets, parse_config
from bridge.homeassistant.entities import slug
from tests.links.support import until


@pytest.fixture
async def seen(broker):
    """The last payload on each topic."""

    class Seen(dict):
        client = outside_client(parse_config(f"mqtt: {{url: '{broker.url}'}}"), Secrets({}))

        def ending(self, end):
            return next((payload for topic, payload in self.items() if topic.endswith(end)), None)

        async def base(self):
            await until(lambda: self.ending("/status") == "online")
            return next(t for t in self if t.endswith("/status")).removesuffix("/status")

    seen = Seen()
    seen.client.listen("#", lambda message: seen.update({message.topic: message.payload.decode()}))
    seen.client.start()
    await until(lambda: seen.client.up)
    yield seen
    await seen.client.close()


async def test_commands_pass_the_gate_and_a_retained_one_does_nothing(shown, seen):
    async with shown() as bridge:
        base, before = await seen.base(), bridge.simulator.pins()["desk"]
        for topic, payload in {
            "door_lock/set/opening": "OPEN",
            "door_lock/set/angle": "90",
            "kiln/set/power": "ON",
            "heater/set/target": "90",
            "fan/set/level": "1e9",
            "desk_lamp/set/light": '{"state": "ON", "brightness": -5}',
            "pump/set/light": "[" * 9000,
            "nobody/set/power": "ON",
        }.items():
            seen.client.publish(f"{base}/{topic}", payload)
        seen.client.publish(f"{base}/roses/set/opening", "OPEN")
        await until(lambda: seen.ending("/roses/on") == "ON")
        assert bridge.simulator.pins()["desk"] == before | {"14": 1}
    await until(lambda: seen.ending("/status") == "offline")
    seen.client.publish(f"{base}/pump/set/power", "ON", retain=True)
    await until(lambda: seen.ending("/pump/set/power"))
    async with shown() as bridge:
        assert await seen.base() == base
        seen.client.publish(f"{base}/roses/set/opening", "OPEN")
        await until(lambda: bridge.simulator.pins()["desk"]["14"] == 1)
        assert bridge.simulator.pins()["desk"]["13"] == 0


async def test_a_simulation_is_marked_and_a_device_that_goes_is_removed(shown, seen):
    async with shown():
        await seen.base()
        lamp = json.loads(seen.ending("_desk_lamp/config"))
        assert lamp["device"]["name"].endswith("(simulated)")
        assert lamp["components"]["light"]["default_entity_id"] == "light.sim_desk_lamp"
        assert lamp["device"]["suggested_area"] == "study"
    async with shown(
        lambda text: text.replace("  pump:", "  #").replace(
            "roses: {", "tulips: {formerly: roses, "
        )
    ):
        await until(lambda: seen.ending("_pump/config") == "")
        assert json.loads(seen.ending("_roses/config"))["device"]["name"].startswith("tulips")


def test_names_that_differ_never_share_an_id():
    names = ["居間", "寝室", "lamp 1", "lamp-1", "lamp/1", "lämp 1", "+", "#"]
    assert len({slug(name) for name in names}) == len(names)
    assert all(slug(name).replace("_", "").isalnum() and slug(name).isascii() for name in names)
