"""Each stated limit, far exceeded, in a real process that has too little memory to take it all in.

The cap on processor time is what makes a refusal quick, however busy the machine is.
"""

import itertools
import json
import os
import socket
import subprocess
import sys
import wave
from contextlib import contextmanager, suppress
from http.client import HTTPResponse
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from bridge.config import example_path
from bridge.web.address import read_address
from tests.fakes.dify import FakeDify, event
from tests.fakes.speech import need_extra

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps memory"),
]

MB = 1 << 20
MEMORY, SECONDS = 256 * MB, 8
FLOOD = 300 * MB
TOKEN = "a-token-for-the-test-of-limits"
GLOOM = "I can barely see my keyboard"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MALLOC_ARENA_MAX", "1")  # or each thread reserves 64 MB of the cap


def capped(*args, memory=MEMORY, program="from bridge.cli import main; main()"):
    caps = f"setrlimit(RLIMIT_AS, ({memory},) * 2); setrlimit(RLIMIT_CPU, ({SECONDS},) * 2)"
    return [sys.executable, "-c", f"from resource import *; {caps}; {program}", *args]


class Sim:
    def __init__(self, process):
        self.stdin, self._stdout = process.stdin, process.stdout

    def say(self, line):
        self.stdin.write(f"{line}\n".encode())
        self.stdin.flush()
        return json.loads(self._stdout.readline())


@contextmanager
def sim(*args, env=None, memory=MEMORY):
    """Afterwards no pin may have moved, and the bridge must still obey and end well."""
    command = capped("sim", "--json", "--data", "data", *args, memory=memory)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        open("log", "w") as log,
        subprocess.Popen(command, **pipes, stderr=log, env=os.environ | (env or {})) as process,
    ):
        try:
            running = Sim(process)
            idle = running.say("status")["pins"]
            yield running
            assert running.say("status")["pins"] == idle
            assert running.say("led on desk_lamp")["pins"]["desk"]["5"] == 1
            process.stdin.close()
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert "Traceback" not in Path("log").read_text()


def refused(answer, limit):
    assert limit in answer["reply"]
    assert answer["outcome"] in ("refused", "none") and not answer["steps"]


def test_the_caps_bite():
    done = subprocess.run(capped(program=f"bytes({FLOOD})"), capture_output=True)
    assert b"MemoryError" in done.stderr


def test_a_message_of_300_megabytes():
    with sim() as running:
        running.stdin.write(b"led on desk_lamp")
        running.stdin.writelines(itertools.repeat(b" " * MB, FLOOD // MB))
        refused(running.say("!"), "4,000 characters")
        refused(running.say("ポンプをつけて" * MB), "4,000 文字")


def test_as_many_commands_as_a_message_can_hold():
    with sim() as running:
        refused(running.say("led on pin=4;" * 300), "10 commands")
        refused(running.say("led on kind=led;" * 250), "10 commands")
        things = ("fan", "pump", "heater", "strip", "grow light", "desk lamp")
        orders = [f"turn on the {thing}" for thing in things]
        orders += ["open the window", "lock the door", "beep the buzzer"]
        orders += ["turn on pin 4", "turn on pin 23"]
        refused(running.say(", ".join(orders)), "10 commands")


def test_a_recording_of_300_megabytes():
    with open("big.ogg", "wb") as file:
        file.truncate(FLOOD)
    with sim() as running:
        refused(running.say("/voice big.ogg"), "10 MB")


def test_a_recording_without_an_end():
    with sim() as running:
        refused(running.say("/voice /dev/zero"), "10 MB")


def test_a_small_recording_that_lasts_a_hundred_days():
    """Decoded, it would fill 280 GB. The cap is higher, as the speech libraries need room."""
    need_extra()
    with wave.open("long.wav", "wb") as file:
        file.setparams((1, 1, 1, 0, "NONE", ""))
        file.writeframes(bytes(9_000_000))
    Path("devices.yaml").write_text(example_path().read_text() + "voice: {model: ./none}\n")
    with sim(memory=2048 * MB) as running:
        refused(running.say("/voice long.wav"), "60 seconds")


@pytest.mark.parametrize(
    "piece", [event("message", answer="x" * 100), b"data: " + b"x" * MB], ids=["events", "line"]
)
def test_a_dify_app_that_never_stops_answering(piece):
    with FakeDify() as dify, sim(env=dify.env) as running:
        dify.stream = itertools.repeat(piece)
        refused(running.say(GLOOM), "64 KB")


def test_an_answer_of_100_megabytes_from_an_openai_server():
    with FakeDify() as server, sim(env=server.openai_env) as running:
        server.answers[GLOOM] = "x" * 100 * MB
        refused(running.say(GLOOM), "64 KB")


@pytest.mark.parametrize("chunked", [False, True], ids=["declared", "chunked"])
def test_an_http_body_of_300_megabytes(chunked):
    framing = "Transfer-Encoding: chunked" if chunked else f"Content-Length: {FLOOD}"
    piece = b"%x\r\n%s\r\n" % (MB, b" " * MB) if chunked else b" " * MB
    with sim("--http", "0", env={"PINTALK_API_TOKEN": TOKEN}):
        url = urlsplit(read_address(Path("data")).url)
        with socket.create_connection(("127.0.0.1", url.port), timeout=60) as wire:
            wire.sendall(
                f"POST /v1/messages HTTP/1.1\r\nHost: {url.netloc}\r\n{framing}\r\n"
                f"Authorization: Bearer {TOKEN}\r\nContent-Type: application/json\r\n\r\n".encode()
                + piece
            )
            response = HTTPResponse(wire)
            response.begin()
            assert response.status == 413 and b"64 KB" in response.read()
            with suppress(ConnectionError):  # the bridge may hang up on the rest
                for _ in range(FLOOD // MB - 1):
                    wire.sendall(piece)


def aliases_of_aliases(first, each):
    levels = (f"x-{n + 1}: &a{n + 1} {each.format(', '.join([f'*a{n}'] * 10))}" for n in range(15))
    return "\n".join([f"x-0: &a0 {first}", *levels])


@pytest.mark.parametrize(
    "content",
    [None, aliases_of_aliases("[ha]", "[{}]"), aliases_of_aliases("{k: v}", "{{<<: [{}]}}")],
    ids=["300 megabytes", "lists of aliases", "merges of aliases"],
)
def test_a_config_far_over_its_limit(content):
    with open("devices.yaml", "w") as file:
        file.write(content) if content else file.truncate(FLOOD)
    done = subprocess.run(capped("check"), capture_output=True, text=True)
    assert done.returncode == 2
    assert "2 MB" in done.stderr and "Traceback" not in done.stderr
