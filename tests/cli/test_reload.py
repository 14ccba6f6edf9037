"""An edited devices.yaml, in a real process with simulated boards."""

import asyncio
import json
import socket
import subprocess
import sys

import pytest

from benchmarks.speed.product import open_boards, write_setup
from bridge.chat.terminal import PERSON
from bridge.cli.common import load
from bridge.cli.wiring import open_bridge

SET_UP = """
boards:
  bench: {model: pico, link: serial}
  attic: {model: esp32, link: mqtt}
devices:
  pump: {kind: relay, board: bench, pin: 15}
  heater: {kind: relay, board: bench, pin: 14}
  fan: {kind: motor, board: attic, pin: 19}
"""
LAMP = "  lamp: {kind: led, board: bench, pin: 13, aliases: [ランプ]}\n"
SOIL = "  soil: {kind: sensor, driver: adc, board: bench, pin: 26}\n"


@pytest.fixture
def sim(tmp_path):
    (tmp_path / "devices.yaml").write_text(SET_UP, "utf-8")
    command = [sys.executable, "-m", "bridge", "sim", "--json", "--data", "data"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes, encoding="utf-8", bufsize=1, cwd=tmp_path) as process:

        def say(text):
            print(text, file=process.stdin)
            return json.loads(process.stdout.readline())

        process.say = say
        process.save = lambda text: (tmp_path / "devices.yaml").write_text(text, "utf-8")
        yield process
        process.stdin.close()
        assert "Traceback" not in process.stderr.read()


def test_edits_are_taken_on_and_mistakes_change_nothing(sim):
    sim.say("relay on pump for=1h; relay on heater; motor on fan")

    sim.save(SET_UP + LAMP.replace("pin: 13", "pin: 15"))
    mistake = sim.say("reload")
    assert mistake["outcome"] == "refused" and "devices.yaml:9" in mistake["reply"]
    sim.save(SET_UP.replace("link: mqtt", "link: serial") + LAMP)
    assert "restart pintalk for the edit to boards.attic.link" in sim.say("reload")["reply"]
    sim.save("")
    assert "Was it saved whole?" in sim.say("reload")["reply"]
    assert sim.say("led on lamp")["outcome"] == "refused"

    sim.save(SET_UP.replace("  heater: {kind: relay, board: bench, pin: 14}\n", LAMP + SOIL))
    assert "Switched off by this edit: heater." in sim.say("reload")["reply"]
    pins = sim.say("ランプをつけて")["pins"]
    assert (pins["bench"]["13"], pins["bench"]["15"], pins["attic"]["19"]) == (1, 1, 1)
    assert not pins["bench"].get("14")
    assert "It goes off in" in sim.say("status pump")["reply"]
    assert sim.say("relay on heater")["outcome"] == "refused"
    sim.say("/set soil 12")
    assert sim.say("sensor read soil")["steps"][0]["readings"] == {"value": pytest.approx(12, 0.1)}


def test_saving_the_file_is_enough(sim):
    sim.say("status")
    sim.save(SET_UP.replace("pump: {", "sump: {formerly: [pump], ") + LAMP)
    assert any("Renamed: pump is now sump" in line for line in sim.stderr)
    assert "Added: lamp." in next(sim.stderr)
    assert sim.say("led on lamp")["pins"]["bench"]["13"] == 1


def test_new_boards_join_and_stop_reaches_them(sim):
    sim.say("relay on pump for=1h")
    boards = "boards:\n  shed: {model: pico_w, link: mqtt}\n  cellar: {model: pico, link: serial}\n"
    more = (
        "  hose: {kind: relay, board: shed, pin: 2}\n  sump: {kind: relay, board: cellar, pin: 3}\n"
    )
    sim.save(SET_UP.replace("boards:\n", boards) + more)
    assert "New boards: shed, cellar." in sim.say("reload")["reply"]
    pins = sim.say("relay on hose; relay on sump")["pins"]
    assert (pins["shed"]["2"], pins["cellar"]["3"], pins["bench"]["15"]) == (1, 1, 1)
    assert "cellar" in sim.say("boards")["reply"]
    stopped = sim.say("stop")
    assert stopped["steps"][0]["status"] == "done"
    assert not any(level for board in stopped["pins"].values() for level in board.values())
    sim.save(SET_UP)
    assert "restart pintalk for the edit to boards.shed" in sim.say("reload")["reply"]


async def test_a_first_wifi_board_brings_the_broker_up(tmp_path):
    taken = socket.create_server(("127.0.0.1", 0))
    address = f"127.0.0.1:{taken.getsockname()[1]}"
    head = f"mqtt: {{listen: '{address}', advertise: '{address}'}}\nboards:\n"
    wifi = "  attic: {model: esp32, link: mqtt}\n"
    usb = f"  bench: {{model: pico, link: serial, port: '{tmp_path / 'unplugged'}'}}\n"
    fan = "devices:\n  fan: {kind: motor, board: attic, pin: 19}\n"
    path = write_setup(tmp_path, head + usb)
    async with open_bridge(*load(path), tmp_path / "data", simulated=False) as bridge:

        async def say(text):
            return (await bridge.conversation.say(PERSON, text)).body

        write_setup(tmp_path, head + usb + wifi + fan)
        with taken:
            assert "is taken" in await say("reload")
        assert "attic" not in await say("boards")
        assert "New boards: attic." in await say("reload")
        async with open_boards(write_setup(tmp_path / "flashed", head + wifi + fan)) as boards:
            await asyncio.wait_for(bridge.fleet.wait_online("attic"), 60)
            assert "✓" in await say("motor on fan") and (await boards.pins())[0] == 1
