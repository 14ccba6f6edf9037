"""The command itself, as a user runs it: a real process, broker, serial port and firmware."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from bridge.config import example_path
from tests.fakes.dify import FakeDify, answer

PINTALK = [sys.executable, "-m", "bridge"]
GLOOM = "I can barely see my keyboard"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pintalk(*args, stdin=b"", env=None):
    return subprocess.run(
        [*PINTALK, *args], input=stdin, capture_output=True, env=os.environ | (env or {})
    )


def sim(*lines, env=None):
    done = pintalk("sim", "--json", "--data", "data", stdin="\n".join(lines).encode(), env=env)
    assert done.returncode == 0 and b"Traceback" not in done.stderr, done.stderr
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [each["text"] for each in answers] == [line for line in lines if line]
    return answers


@contextmanager
def running(env):
    command = [*PINTALK, "sim", "--json", "--data", "data"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, text=True, bufsize=1, env=os.environ | env) as process:
        try:
            yield process
        finally:
            process.kill()


def test_chat_moves_pins_over_mqtt_and_serial_and_refusals_move_nothing(tmp_path):
    on, off, grow, *refusals = sim(
        "led on pin=5", "turn off the desk lamp", "", "育成ライトをつけて",
        "led on pin=15", "led on pin=abc", "relay on pump for=1h",
    )  # fmt: skip
    assert on["steps"] == [{"command": "led on", "args": {"device": "desk_lamp"}, "status": "done"}]
    assert (on["router"], on["pins"]["desk"]["5"]) == ("exact", 1)
    assert (off["router"], off["pins"]["desk"]["5"]) == ("phrases", 0)
    assert (off["pins"]["greenhouse"]["13"], grow["pins"]["greenhouse"]["13"]) == (0, 1)
    for refusal, word in zip(refusals, ["pump", "Usage: led on", "10m"], strict=True):
        assert (refusal["outcome"], refusal["pins"]) == ("refused", grow["pins"])
        assert word in refusal["reply"]
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_a_brand_is_still_there_after_a_restart():
    sim("addbrand NTT 日本電信電話")
    assert "NTT" in sim("findbrand 日本電信電話")[0]["reply"]


def test_dify_resolves_what_the_phrases_pass_on_and_only_that():
    with FakeDify() as dify:
        dify.answers[GLOOM] = answer("led on", device="desk_lamp")
        lit, off, _ = sim(GLOOM, "turn off the desk lamp", "stop", env=dify.env)
    assert (lit["router"], lit["pins"]["desk"]["5"], off["router"]) == ("dify", 1, "phrases")


def test_with_dify_down_the_reply_says_so_and_the_rest_works():
    with FakeDify() as dify:
        env = dify.env
    down, on = sim(GLOOM, "turn on the desk lamp", env=env)
    assert (down["outcome"], on["pins"]["desk"]["5"]) == ("none", 1)
    assert "Dify" in down["reply"]


def test_a_stop_from_a_script_overtakes_a_thinking_model_and_voids_the_lines_between():
    with FakeDify() as dify, running(dify.env) as process:
        dify.answers[GLOOM] = answer("led on", device="desk_lamp")
        dify.release.clear()
        print(f"{GLOOM}\nrelay on heater", file=process.stdin)
        assert dify.asked.wait(60)
        print("stop", file=process.stdin)
        *voided, stop = (json.loads(process.stdout.readline()) for _ in range(3))
        dify.release.set()
    assert [each["outcome"] for each in (*voided, stop)] == ["refused", "refused", "run"]
    assert (stop["pins"]["desk"]["5"], stop["pins"]["greenhouse"]["14"]) == (0, 0)


def test_a_stop_from_a_script_overtakes_lines_that_wait_for_a_silent_board():
    with running({}) as process:
        print("/cut desk\nled on desk_lamp\nrelay on heater", file=process.stdin)
        process.stdout.readline()
        print("stop\nled on grow_light", file=process.stdin)
        _, heater, _, after = (json.loads(process.stdout.readline()) for _ in range(4))
    assert [each["steps"][0]["status"] for each in (heater, after)] == ["skipped", "done"]


def test_the_simulators_own_commands():
    answers = sim(
        "/set soil 20", "sensor read soil", "led on pin=5", "/reboot desk", "led on pin=4",
        "/cut greenhouse", "/mend greenhouse", "led on grow_light",
        "/set soil wet", "/cut attic", "/pins",
    )  # fmt: skip
    assert answers[1]["steps"][0]["readings"]["moisture"] == pytest.approx(20, abs=0.1)
    assert [each["pins"]["desk"]["5"] for each in answers[2:4]] == [1, 0]
    assert answers[4]["steps"] == [
        {"command": "led on", "args": {"board": "desk", "pin": 4}, "status": "done"}
    ]
    assert [each["outcome"] for each in answers[7:10]] == ["run", "refused", "refused"]
    assert "13=1" in answers[10]["reply"]


def test_without_json_it_shows_the_reply_and_the_boards_state():
    shown = pintalk("sim", stdin=b"led set desk_lamp 40\n").stdout.decode()
    assert "✓ led set desk_lamp level=40" in shown
    assert "● desk_lamp 40%  ○ shelf_strip" in shown


def test_resolve_answers_each_line_by_itself_however_it_was_saved():
    lines = (
        b"\xef\xbb\xbfunlock the door\r\nyes\r\n\r\n\xff\xfe\x00\n"
        + b"x" * 10**6
        + b"\nstop; led on\nled on pin=5"
    )
    done = pintalk("resolve", "--json", "--config", str(example_path()), stdin=lines)
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [each["outcome"] for each in answers[:4]] == ["confirm", "none", "none", "refused"]
    assert answers[4]["steps"] == [{"command": "stop", "args": {}}]
    assert answers[-1]["steps"] == [{"command": "led on", "args": {"device": "desk_lamp"}}]


@pytest.mark.parametrize(
    ("args", "status", "says"),
    [
        (["run"], 2, b"pintalk init"),
        (["sim", "--config", "missing.yaml"], 2, b"missing.yaml"),
        (["sim", "--data", "file"], 1, b"Cannot open"),
        (["resolve", "--router", "dify", "--config", str(example_path())], 2, b"DIFY_API_KEY"),
    ],
)
def test_failures_have_a_status_and_no_traceback(tmp_path, args, status, says):
    (tmp_path / "file").touch()
    done = pintalk(*args)
    assert (done.returncode, done.stdout) == (status, b"")
    assert says in done.stderr and b"Traceback" not in done.stderr


def test_a_board_that_missed_a_stop_is_off_when_it_is_back():
    _, _, stop, back = sim("relay on heater", "/cut greenhouse", "stop", "/mend greenhouse")
    assert (stop["steps"][0]["status"], stop["pins"]["greenhouse"]["14"]) == ("unknown", 1)
    assert back["pins"]["greenhouse"]["14"] == 0


def test_one_set_ups_jobs_are_kept_from_another_but_follow_it_when_it_moves(tmp_path):
    def run(folder, line):
        return pintalk("run", "--json", "--config", f"{folder}/devices.yaml", stdin=line)

    for folder in (tmp_path / "a", tmp_path / "b"):
        folder.mkdir()
        (folder / "devices.yaml").write_text(
            "boards: {shed: {model: pico, link: serial, port: 'loop://'}}\n"
            "devices: {pump: {kind: relay, pin: 5}}"
        )
    assert b"scheduled" in run("a", b"relay on pump after=1h").stdout
    other = run("b", b"jobs")
    assert other.returncode == 0 and b"No jobs" in other.stdout
    (tmp_path / "a").rename(tmp_path / "c")
    assert b"Job 1" in run("c", b"jobs").stdout
