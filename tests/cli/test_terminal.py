"""A person at a real pseudo-terminal, and output that nobody takes."""

import asyncio
import json
import os
import re
import select
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from bridge.chat import output
from bridge.chat.typeahead import complete_line
from bridge.web.address import read_address
from tests.fakes.bridge import wired

termios = pytest.importorskip("termios")

SIM = [sys.executable, "-m", "bridge", "-v", "sim", "--data", "data", "--http", "0"]
UP, LEFT, CTRL_S = "\x1b[A", "\x1b[D", "\x13"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def api(path, **body):
    address = wait_for(lambda: read_address(Path("data")))
    headers = {"Authorization": f"Bearer {address.key}"}
    options = {"headers": headers, "trust_env": False, "verify": False, "timeout": 30}
    if body:
        return httpx.post(f"{address.url}/v1/{path}", json=body, **options).json()
    return httpx.get(f"{address.url}/v1/{path}", **options).json()


def heater():
    return api("devices")["pins"]["greenhouse"]["14"]


class Seat:
    def __init__(self, master, slave, process):
        self.master, self.slave, self.process, self.unread = master, slave, process, b""

    def type(self, keys):
        os.write(self.master, keys.encode())

    def read_to(self, text):
        def arrived():
            while select.select([self.master], [], [], 0)[0]:
                self.unread += os.read(self.master, 65536)
            return text.encode() in re.sub(rb"\x1b\[[0-9;?]*[A-Za-z]", b"", self.unread)

        wait_for(arrived)
        self.unread = b""


@contextmanager
def seated(*more):
    master, slave = os.openpty()
    streams = {"stdin": slave, "stdout": slave, "stderr": slave}
    with subprocess.Popen([*SIM, *more], **streams) as process:
        try:
            yield Seat(master, slave, process)
        finally:
            process.kill()
            os.close(master)
            os.close(slave)


def test_editing_completion_history_and_a_stop_while_the_terminal_is_held():
    Path("data").mkdir()
    Path("data/terminal-history").write_text("\n# 2026-01-01\n+relay on heater\n")
    with seated() as seat:
        modes = termios.tcgetattr(seat.slave)
        seat.read_to("\n>")
        seat.type(UP)
        seat.read_to("relay on heater")
        seat.type("\r")
        seat.read_to("✓ relay on heater")
        seat.type("led on desk_l\t")
        seat.read_to("amp")
        seat.type("\r")
        seat.read_to("✓ led on desk_lamp")
        seat.type(f"ポンプつけて{LEFT * 3}を\r")
        seat.read_to("✓ relay on pump")
        seat.type("\x1b[200~addbrand A\r\naddbrand B\x1b[201~\r")
        seat.read_to("✓ addbrand B")

        seat.type(CTRL_S)
        termios.tcflow(seat.slave, termios.TCOOFF)
        seat.type("help\r" * 5 + "stop\r")
        wait_for(lambda: heater() == 0)
        assert api("messages", text="relay on heater")["outcome"] == "run" and heater() == 1
        api("messages", text="stop")
        assert heater() == 0
        termios.tcflow(seat.slave, termios.TCOON)
        seat.read_to("✓ stop")

        seat.type("\x03")
        assert seat.process.wait(60) == 0
        assert termios.tcgetattr(seat.slave) == modes
    assert "+ポンプをつけて\n" in Path("data/terminal-history").read_text("utf-8")


def test_a_stop_gets_through_to_a_script_that_reads_neither_replies_nor_the_log():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*SIM, "--json"], **pipes, bufsize=0) as process:
        try:
            process.stdin.write(b"relay on heater\n" + b"help\n" * 100)
            wait_for(lambda: heater() == 1)
            process.stdin.write(b"stop\n")
            wait_for(lambda: heater() == 0)
            replies, _ = process.communicate(timeout=60)
        finally:
            process.kill()
    texts = [json.loads(line)["text"] for line in replies.splitlines()]
    assert texts == ["relay on heater", *["help"] * 100, "stop"]


async def test_output_that_is_held_up_is_bounded_and_what_was_left_out_is_counted():
    taken, given = os.pipe()
    writer, line = output.Writer(given), "x" * 999 + "\n"
    os.close(given)
    for _ in range(3000):
        writer.put(line)
    with open(taken) as pipe:
        kept = 0
        while (last := await asyncio.to_thread(pipe.readline)) == line:
            kept += 1
    writer.close()
    assert 1000 < kept < 1200 and last.startswith(f"{3000 - kept} lines were left out")


async def test_tab_offers_commands_keys_values_and_names_in_a_sentence(example, tmp_path):
    async with wired(example, tmp_path) as home:
        for typed, offered in {
            "relay o": ["relay on", "relay off"],
            "/pi": ["/pins"],
            "relay on ": ["relay on pump", "relay on heater", "relay on mister"],
            "relay on ポン": ["relay on pump"],
            "status; relay on pump aft": ["status; relay on pump after="],
            "servo move window position=o": ["servo move window position=open"],
            "led on room=gr": ["led on room=greenhouse"],
            "turn on the water p": ["turn on the water pump"],
            "今すぐヒー": ["今すぐヒーター"],
            "/cut gree": ["/cut greenhouse"],
            "turn off": [],
        }.items():
            found = await complete_line(home.chat, ["/pins"], typed)
            assert [typed[: len(typed) - count] + text for count, text in found] == offered
