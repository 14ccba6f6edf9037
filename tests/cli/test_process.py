"""The process among terminals, signals and streams that are not what they should be."""

import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

PINTALK = [sys.executable, "-m", "bridge"]

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell and signals")


@pytest.fixture(autouse=True)
def only_brands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("devices.yaml").write_text("language: en\n")


def shell(line):
    line = line.replace("pintalk", shlex.join(PINTALK))
    return subprocess.run(line, shell=True, capture_output=True, text=True, timeout=60)


def test_a_hang_up_loses_no_history():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [*PINTALK, "run", "--json"],
        **pipes,
        text=True,
        bufsize=1,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # pytest may be nohup's
    ) as process:
        print("addbrand NTT", file=process.stdin)
        process.stdout.readline()
        process.send_signal(signal.SIGHUP)
        assert process.wait(60) == 0
    assert "addbrand NTT" in shell("echo history | pintalk run --json").stdout


def test_a_bridge_with_no_input_at_all_runs_and_says_that_nobody_can_reach_it():
    line = f"exec {shlex.join(PINTALK)} run <&-"
    with subprocess.Popen(line, shell=True, stderr=subprocess.PIPE, text=True) as process:
        said = process.stderr.readline()
        process.terminate()
    assert "only jobs and rules" in said and process.returncode == 0


def test_finding_the_drivers_loads_no_library_that_few_set_ups_need():
    script = "import sys, bridge.cli.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "bridge.drivers.ssd1306" in loaded
    assert {"PIL", "aiohttp", "discord", "numpy"}.isdisjoint(loaded)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_to_a_full_disk_is_a_failure_with_no_traceback():
    done = shell("echo status | pintalk run --json > /dev/full")
    assert done.returncode == 1 and "No space" in done.stderr and "Traceback" not in done.stderr


def test_a_notice_does_not_hide_a_half_typed_line(tool, tmp_path):
    def tmux(*args):
        command = [tool("tmux"), "-u", "-f", "/dev/null", "-S", "tmux", *args]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout

    def screen_with(text):
        deadline = time.monotonic() + 60
        while text not in (screen := tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, screen
            time.sleep(0.05)
        return screen.strip().splitlines()

    Path("devices.yaml").unlink()
    tmux("new-session", "-d", "-x", "30", "-y", "12", shlex.join([*PINTALK, "sim"]))
    try:
        screen_with("\n>")
        tmux("send-keys", "relay on pump for=2s", "Enter")
        screen_with("● pump")
        tmux("send-keys", "relay on heater")
        screen_with("○ pump")
        screen = screen_with("> relay on heater")  # which is drawn again a moment after the notice
        assert (screen[-1], sum("relay on heater" in row for row in screen)) == (
            "> relay on heater",
            1,
        )
    finally:
        tmux("kill-session")
