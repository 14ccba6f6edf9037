"""An edited devices.yaml, in a real process with simulated boards."""

import json
import subprocess
import sys

import pytest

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
