"""The data of a real bridge that is killed, runs out of disk, or is started twice."""

import json
import random
import re
import sys

import psutil
import pytest

from tests.automation.process import sim

SETUP = "boards: {pico: {model: pico, link: serial}}\ndevices: {lamp: {kind: led, pin: 5}}"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "devices.yaml").write_text(SETUP)
    return tmp_path


def held(bridge):
    replies = bridge.say("listbrands")["reply"] + bridge.say("jobs")["reply"]
    return set(re.findall(r"brand[0-9]+ \(also alias|Job [0-9]+", replies))


def acknowledged(answers):
    replies = (each["reply"] for each in answers if each["outcome"] == "run")
    return set(re.findall(r"brand[0-9]+ \(also alias|Job [0-9]+", "\n".join(replies)))


def test_a_kill_during_writes_loses_nothing_that_was_acknowledged(folder):
    chance, promised = random.Random(9), set()
    for round_ in range(3):
        with sim(folder) as bridge:
            assert promised <= held(bridge)
            for n in range(round_ * 200, round_ * 200 + 200):
                bridge.send(f"addbrand brand{n} alias{n}", "led on lamp after=1h")
            lines = [bridge.process.stdout.readline() for _ in range(chance.randrange(10, 60))]
            bridge.process.kill()
            lines += bridge.process.stdout.readlines()
        promised |= acknowledged(json.loads(line) for line in lines if line.endswith("\n"))
    assert 30 <= len(promised) < 1200
    with sim(folder) as bridge:
        assert promised <= held(bridge)
        assert all("(also" in line for line in bridge.say("listbrands")["reply"].split("\n")[1:])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit a running process")
def test_with_a_full_disk_pins_still_move_and_nothing_false_is_promised(folder):
    rule = "\nrules: {back: {when: pico is offline, run: [led on lamp]}}"
    (folder / "devices.yaml").write_text(SETUP + rule)
    with sim(folder) as bridge:
        promised = acknowledged([bridge.say("addbrand brand1 alias1")])
        process, limit = psutil.Process(bridge.process.pid), psutil.RLIMIT_FSIZE
        before = process.rlimit(limit)
        process.rlimit(limit, ((folder / "data/pintalk.db-wal").stat().st_size, before[1]))
        for line in ("addbrand brand2 alias2", "led on lamp after=1h"):
            refused = bridge.say(line)
            assert refused["outcome"] == "refused" and "disk full" in refused["reply"]
        assert bridge.say("led on lamp")["pins"] == {"pico": {"5": 1}}
        stopped = bridge.say("stop")
        assert stopped["pins"] == {"pico": {"5": 0}} and "could not be saved" in stopped["reply"]
        assert held(bridge) == promised
        assert "latest is missing" in bridge.say("history")["reply"]
        process.rlimit(limit, before)
        promised |= acknowledged([bridge.say("addbrand brand3 alias3")])
        assert "stop → done" in bridge.say("history")["reply"]
        status, said = bridge.end()
    assert status == 0 and "Traceback" not in said
    with sim(folder) as bridge:
        assert held(bridge) == promised and len(promised) == 2
        assert "paused" in bridge.say("status")["reply"]


def test_a_second_bridge_is_refused_and_so_is_a_damaged_database(folder):
    with sim(folder) as first:
        promised = acknowledged([first.say("addbrand brand1 alias1")])
        with sim(folder) as second:
            status, said = second.end()
        assert status == 1 and "already using" in said and "Traceback" not in said
        assert held(first) == promised
    database, log = folder / "data/pintalk.db", folder / "data/pintalk.db-wal"
    database.write_bytes(database.read_bytes()[:5000])
    before = database.read_bytes(), log.read_bytes()
    with sim(folder) as bridge:
        status, said = bridge.end()
    assert status == 1 and "is damaged" in said and "Traceback" not in said
    assert (database.read_bytes(), log.read_bytes()) == before
