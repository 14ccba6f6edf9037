"""Real processes and a real broker, with the makers' gear faked on it."""

import asyncio
import json
import sys
from asyncio.subprocess import PIPE
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml
from aiohttp import web

from benchmarks.speed.product import open_boards, write_setup
from bridge.boards.transport import outside_client
from bridge.config import Secrets, parse_config
from tests.fakes.mosquitto import mosquitto  # noqa: F401
from tests.gear.support import gear_file
from tests.links.support import until

DEVICES = (
    "coffee: {kind: relay, via: tasmota, topic: coffee_plug, max_on: 30m}",
    "hall: {kind: led, via: zigbee2mqtt, topic: hall bulb}",
    "boiler: {kind: relay, via: shelly, topic: shellyplus1-a8032ab12345}",
)


class World:
    def __init__(self, folder, config, client):
        self.folder, self.config, self.client = folder, config, client
        self.fakes = {
            name: config.declared.vias[devices[0].via].fake(devices, client)
            for name, devices in config.targets_by_board.items()
            if devices[0].via
        }

    def on(self):
        outputs = (d for d in self.config.devices.values() if d.via and not d.measures)
        return {d.name for d in outputs if self.fakes[d.board].output(d).on}


@pytest.fixture
async def world(mosquitto, tmp_path):  # noqa: F811
    text = gear_file(*DEVICES, url=mosquitto().url)
    (tmp_path / "devices.yaml").write_text(text)
    client = outside_client(parse_config(text), Secrets({}))
    client.start()
    await until(lambda: client.up)
    yield World(tmp_path, parse_config(text), client)
    await client.close()


async def start(folder, *arguments):
    pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE}
    return await asyncio.create_subprocess_exec(
        sys.executable, "-m", "bridge", *arguments, cwd=folder, **pipes
    )


async def pintalk(folder, *arguments):
    process = await start(folder, *arguments)
    out, err = await process.communicate()
    return process.returncode, out.decode(), err.decode()


@asynccontextmanager
async def running(folder, command="run"):
    """Leaving the block is a `kill -9`."""
    process = await start(folder, command, "--json", "--data", "data")

    async def say(text):
        process.stdin.write(f"{text}\n".encode())
        line = await process.stdout.readline()
        assert line, await process.stderr.read()
        return json.loads(line)

    try:
        async with asyncio.timeout(60):
            while "offline" in (await say("status"))["reply"]:
                await asyncio.sleep(0.1)
        yield say
    finally:
        process.kill()
        await process.wait()


async def test_everything_off_and_stop_reach_all_and_a_run_ends_with_the_bridge_killed(world):
    board, lamp = "boards: {desk: {model: esp32, link: mqtt}}\n", "lamp: {kind: led, pin: 5}"
    text = gear_file(*DEVICES, lamp, url=world.config.mqtt.url, more=board)
    text = text.replace("'}\n", f"', advertise: '{urlsplit(world.config.mqtt.url).netloc}'}}\n", 1)
    async with open_boards(write_setup(world.folder, text)) as boards, running(world.folder) as say:
        for order in ("turn everything off", "全部オフにして", "stop"):
            await say("turn on the coffee, the hall, the boiler and the lamp")
            assert (world.on(), (await boards.pins())[0]) == ({"coffee", "hall", "boiler"}, 1)
            reply = await say(order)
            assert {step["status"] for step in reply["steps"]} == {"done"}
            assert (world.on(), (await boards.pins())[0]) == (set(), 0)
        await say("relay on coffee for=3s; led on hall for=3s; relay on boiler for=3s")
    assert world.on() == {"coffee", "hall", "boiler"}
    await until(lambda: not world.on())


async def test_a_simulation_never_reaches_the_real_gear(world):
    async with running(world.folder, "sim") as say:
        reply = await say("relay on coffee; led set hall 30; relay on boiler")
    assert [step["status"] for step in reply["steps"]] == ["done"] * 3
    assert [fake.heard for fake in world.fakes.values()] == [[]] * 3


async def test_check_says_who_keeps_each_limit_and_finds_what_defeats_it(world):
    status, out, _ = await pintalk(world.folder, "check", "--live", "--data", "data")
    assert "`max_on` is kept by the device's own timer" in out
    assert (status, "✗ coffee: PowerOnState is 3" in out, "✓ boiler" in out) == (1, True, True)
    assert not world.on() and world.fakes["coffee_plug"].settings["PowerOnState"] == 3


async def test_discover_only_listens_and_its_yaml_can_be_pasted(world, tmp_path_factory):
    hostile = {"t": "a: b", "fn": ["x\n  evil: {kind: relay}\x1b[2J"], "rl": [1]}
    world.client.publish("tasmota/discovery/AA/config", json.dumps(hostile), retain=True)
    world.client.publish("tasmota/discovery/BB/config", '{"t": "#", "rl": [1]}', retain=True)
    world.client.publish("tasmota/discovery/CC/config", b"\xff{", retain=True)
    heard = []
    world.client.listen("#", lambda message: message.retained or heard.append(message.topic))
    url, empty = world.config.mqtt.url, tmp_path_factory.mktemp("empty")
    status, out, _ = await pintalk(empty, "discover", "--broker", url, "--seconds", "1")
    found = parse_config(f"mqtt: {{url: '{url}'}}\n{out}").devices.values()
    assert status == 0 and "\x1b" not in out
    assert {(d.via, d.board, d.driver) for d in found} == {
        *((d.via, d.board, d.driver) for d in world.config.devices.values()),
        ("tasmota", "a: b", "switch"),
    }
    assert [topic for topic in heard if not topic.startswith("tasmota/discovery/")] == []
    _, out, _ = await pintalk(world.folder, "discover", "--seconds", "1")
    assert [keys["topic"] for keys in yaml.safe_load(out)["devices"].values()] == ["a: b"]


async def test_the_example_plugin_is_a_device_that_stop_and_a_timer_reach(tmp_path):
    power = ["OFF"]

    async def command(request):
        power.extend(request.query["cmnd"].upper().split()[1:])
        return web.json_response({"POWER": power[-1]})

    app = web.Application()
    app.router.add_get("/cm", command)
    await (runner := web.AppRunner(app)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    plugin = Path(__file__).parents[2] / "examples" / "smart_plug.py"
    plug = f"{{kind: relay, via: http_plug, url: 'http://127.0.0.1:{runner.addresses[0][1]}'}}"
    (tmp_path / "devices.yaml").write_text(f"plugins: ['{plugin}']\ndevices: {{coffee: {plug}}}")
    async with running(tmp_path, "sim") as say:
        assert (await say("turn on the coffee"))["steps"][0]["status"] == "done"
    async with running(tmp_path) as say:
        await say("turn on the coffee")
        assert "plugin" not in (await say("stop"))["reply"]
        assert "only if pintalk is running" in (await say("relay on coffee for=2s"))["reply"]
    assert power == ["OFF", "ON", "OFF", "ON"]
    async with running(tmp_path):
        await until(lambda: power[-1] == "OFF")
    await runner.cleanup()
