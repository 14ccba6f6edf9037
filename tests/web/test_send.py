"""`pintalk send`, and the process that it talks to."""

import asyncio
import json
import os
import re
import sys
from subprocess import DEVNULL, PIPE

import pytest
from typer.testing import CliRunner

from bridge.cli.app import app
from bridge.config import example_path, load_config, parse_config
from bridge.store import folders
from bridge.store.folders import data_folder
from bridge.web.address import published, read_address
from tests.web.support import TOKEN, open_request, served

BRANDS = parse_config("language: en")


@pytest.fixture(autouse=True)
def own_folders(monkeypatch, tmp_path):
    monkeypatch.setattr(folders, "user_data_path", lambda *_, **__: tmp_path)
    monkeypatch.chdir(tmp_path)


async def send(*args):
    """The exit status, and all that was said."""
    result = await asyncio.to_thread(CliRunner().invoke, app, ["send", *map(str, args)])
    return result.exit_code, f"{result.output}{result.exception}"


async def pintalk(*args, cwd, **pipes):
    environment = os.environ | {"PINTALK_API_TOKEN": TOKEN}
    return await asyncio.create_subprocess_exec(
        sys.executable, *args, cwd=cwd, env=environment, **pipes
    )


async def test_the_status_says_whether_it_was_all_done(example, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:9")
    async with served(example, data_folder(None, simulated=True)) as site:
        status, said = await send("--sim", "turn", "on", "the", "fan")
        assert (status, "✓ motor on fan" in said, site.level("fan")) == (0, True, 1)
        status, said = await send("--sim", "--json", "デスクライトをつけて")
        assert json.loads(said.splitlines()[0])["pins"]["desk"]["5"] == 1
        texts = ("led on desk_lamp after=1h", "good morning", "relay on", "unlock the door", " ")
        assert [(await send("--sim", text))[0] for text in texts] == [0, 1, 1, 1, 2]


async def test_a_confirmation_takes_a_flag_or_a_second_send():
    text = example_path().read_text("utf-8").replace("allow: [keyholders]", "")
    async with served(parse_config(text), data_folder(None, simulated=True)) as site:
        status, said = await send("--sim", "unlock the door")
        assert (status, "--yes" in said, site.level("door_lock")) == (1, True, 0)
        assert (await send("--sim", "yes"))[0] == 0
        unlocked = site.level("door_lock")
        assert (await send("--sim", "--yes", "lock the door"))[0] == 0
        assert 0 < site.level("door_lock") < unlocked
        status, said = await send("--sim", "--yes", "--json", "zorb, crank the heater on qq")
        assert (status, '"router": "tolerant"' in said, site.level("heater")) == (1, True, 0)


async def test_a_simulator_is_never_reached_silently(example):
    folder = data_folder(None, simulated=True)
    async with served(example, folder) as site:
        status, said = await send("motor on fan")
        assert (status, "add --sim" in said, site.level("fan")) == (1, True, 0)
        status, said = await send("--sim", "--config", "other.yaml", "motor on fan")
        assert (status, "not other.yaml" in said, site.level("fan")) == (1, True, 0)
        status, said = await send("--data", folder, "--config", example.path, "motor on fan")
        assert (status, "This is a simulator" in said, site.level("fan")) == (0, True, 1)
    async with served(example, data_folder(None, simulated=False)) as site:
        assert ((await send("motor on fan"))[0], site.level("fan")) == (1, 0)


async def test_a_real_bridge_is_never_reached_with_sim():
    folder = data_folder(None, simulated=False)
    async with served(BRANDS, folder, simulated=False):
        assert (await send("--sim", "addbrand NTT"))[0] == 1
        assert "real boards" in (await send("--sim", "--data", folder, "addbrand NTT"))[1]
        assert (await send("addbrand NTT"))[0] == 0


async def test_of_several_set_ups_it_never_guesses(tmp_path, monkeypatch):
    shed, tank = files = [tmp_path / name / "devices.yaml" for name in ("shed", "tank")]
    for file in files:
        file.parent.mkdir()
        file.write_text("language: en")

    def bridge(file):
        return served(load_config(file), data_folder(file, simulated=False), simulated=False)

    async with bridge(shed):
        assert (await send("addbrand NTT"))[0] == 0
        async with bridge(tank):
            assert "say which" in (await send("addbrand KDDI"))[1]
            assert "NTT" in (await send("--config", shed, "listbrands"))[1]
            monkeypatch.chdir(tank.parent)
            status, said = await send("listbrands")
            assert (status, "NTT" in said) == (0, False)
        assert "say which" in (await send("addbrand KDDI"))[1]


async def test_a_stale_address_commands_nothing_and_gives_nothing_away(example, tmp_path):
    folder = data_folder(None, simulated=False)
    async with served(BRANDS, folder, simulated=False) as crashed:
        address = read_address(folder)
    assert read_address(folder) is None
    heard = []

    async def other_program(reader, writer):
        heard.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(b'HTTP/1.1 200 OK\r\nContent-Length: 16\r\n\r\n{"status": "ok"}')
        writer.close()

    with published(folder, address):
        assert "No bridge is listening" in (await send("motor on fan"))[1]
        async with served(example, tmp_path / "other", port=crashed.port) as other:
            assert ((await send("motor on fan"))[0], other.level("fan")) == (1, 0)
        async with await asyncio.start_server(other_program, "127.0.0.1", crashed.port):
            assert (await send("motor on fan"))[0] == 1
    (request,) = heard
    assert request.startswith(b"GET /health") and address.key.encode() not in request


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
async def test_the_real_commands_meet_and_the_bridge_ends_with_connections_open(tmp_path):
    data, config = ("--data", tmp_path / "data"), ("--config", example_path())
    command = ("-m", "bridge", "run", "--sim", "--http", "0", *data, *config)
    bridge = await pintalk(*command, cwd=tmp_path, stdin=DEVNULL, stderr=PIPE)
    try:
        logged = await bridge.stderr.readuntil(b"#key=")
        port = int(re.search(rb"127.0.0.1:(\d+)/#key=", logged)[1])
        command = ("-X", "importtime", "-m", "bridge", "send", *data, "turn on the fan")
        sender = await pintalk(*command, cwd=tmp_path, stdout=PIPE, stderr=PIPE)
        said, imported = await sender.communicate()
        assert (sender.returncode, b"motor on fan" in said) == (0, True)
        assert b"aiohttp" not in imported
        stream, streaming = await open_request(port, "GET /v1/events HTTP/1.1")
        _, stuck = await open_request(port, "POST /v1/messages HTTP/1.1\r\nContent-Length: 9")
        await stream.readuntil(b"snapshot")
    finally:
        bridge.terminate()
        _, logged = await asyncio.wait_for(bridge.communicate(), 30)
    streaming.close()
    stuck.close()
    assert (bridge.returncode, read_address(tmp_path / "data")) == (0, None)
    assert TOKEN.encode() not in logged and b"Traceback" not in logged


async def test_without_http_there_is_no_aiohttp(tmp_path):
    command = ("-X", "importtime", "-m", "bridge", "sim", "--data", tmp_path)
    simulator = await pintalk(*command, cwd=tmp_path, stdin=DEVNULL, stderr=PIPE)
    _, imported = await simulator.communicate()
    assert (simulator.returncode, b"aiohttp" in imported) == (0, False)
