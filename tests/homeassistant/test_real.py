"""Real Home Assistant on real Mosquitto. `.ci/install-homeassistant` makes its environment."""

import asyncio
import json
import os
from asyncio.subprocess import PIPE
from pathlib import Path

import pytest

from bridge.homeassistant.entities import slug

pytestmark = pytest.mark.slow


class Peer:
    def __init__(self, process):
        self.process = process

    async def ask(self, **request):
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        return json.loads(await self.process.stdout.readline())

    async def states(self):
        return {each["id"]: each for each in (await self.ask(states=True))["states"]}

    async def shows(self, entity, state, **attributes):
        entity = entity.replace(".", ".sim_")
        for _ in range(300):
            found = (await self.states()).get(entity, {"state": None, "attributes": {}})
            if found["state"] == state and attributes.items() <= found["attributes"].items():
                return
            await asyncio.sleep(0.1)
        pytest.fail(f"{entity} is {found}")

    async def call(self, service, name, **data):
        entity = f"{service.partition('.')[0]}.sim_{name}"
        assert await self.ask(call=service, data={"entity_id": entity, **data}) == {"ok": True}


@pytest.fixture
async def peer(broker, tool):
    python = tool(os.environ.get("HOMEASSISTANT_PYTHON", "homeassistant-python"))
    script = Path(__file__).with_name("peer.py")
    process = await asyncio.create_subprocess_exec(
        python, "-I", script, str(broker.port), stdin=PIPE, stdout=PIPE, limit=2**24
    )
    assert json.loads(await process.stdout.readline()) == {"ready": True}
    yield Peer(process)
    process.kill()
    await process.wait()


async def test_it_switches_follows_and_cannot_open_the_lock(shown, peer):
    async with shown() as bridge:
        sim = bridge.simulator
        await peer.shows("light.desk_lamp", "off")
        await peer.call("light.turn_on", "desk_lamp", brightness_pct=40)
        await peer.shows("light.desk_lamp", "on", brightness=102)
        assert sim.pins()["desk"]["5"] == pytest.approx(0.4, abs=0.01)
        await peer.call("light.turn_on", "strip", rgb_color=[255, 0, 0], brightness_pct=20)
        await peer.shows("light.strip", "on", rgb_color=[255, 0, 0], brightness=51)
        await peer.call("fan.turn_on", "fan", percentage=30)
        await peer.shows("fan.fan", "on", percentage=30)
        await peer.call("climate.set_temperature", "heater", temperature=26.5)
        sim.set("water", None, 21.5)
        await peer.shows("climate.heater", "heat", temperature=26.5, current_temperature=21.5)
        for service, name, state in (
            ("light.turn_on", slug("居間 電気"), "on"),
            ("switch.turn_on", "pump", "on"),
            ("valve.open_valve", "roses", "open"),
            ("valve.close_valve", "roses", "closed"),
            ("cover.open_cover", "window", "open"),
            ("cover.close_cover", "window", "closed"),
            ("lock.unlock", "cabinet", "unlocked"),
            ("lock.lock", "cabinet", "locked"),
            ("climate.turn_off", "heater", "off"),
        ):
            await peer.call(service, name)
            await peer.shows(f"{service.partition('.')[0]}.{name}", state)

        sim.set("soil", None, 42)
        await peer.shows("sensor.soil", "42.0", unit_of_measurement="%")
        sim.set("front_door", None, 1)
        await peer.shows("binary_sensor.front_door", "on", device_class="door")
        sim.set("water", None, None)
        await peer.shows("sensor.water", "unavailable")

        guarded = [name for name in await peer.states() if "door_lock" in name or "kiln" in name]
        assert sorted(guarded) == ["binary_sensor.sim_door_lock", "binary_sensor.sim_kiln"]
        await peer.call("lock.unlock", "door_lock")
        await peer.call("light.turn_off", "desk_lamp")
        await peer.shows("light.desk_lamp", "off")
        assert sim.pins()["desk"]["21"] == 0
    await peer.shows("switch.pump", "unavailable")

    def edit(text):
        return text.replace("  pump:", "  #").replace("class: lock,", "class: lock, confirm: true,")

    async with shown(edit):
        await peer.shows("binary_sensor.cabinet", "off", device_class="lock")
        for gone in ("switch.pump", "lock.cabinet"):
            await peer.shows(gone, None)
    complaints = (await peer.ask(states=True))["log"]
    assert [line for line in complaints if "mqtt" in line.lower() or "BLOCKED" in line] == []
