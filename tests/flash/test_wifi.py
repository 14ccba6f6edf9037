"""A Wi-Fi board: its secrets, and the proof that it reaches the broker. All on loopback."""

import json
import socket
import stat
import subprocess

import pytest

from bridge.flash import handshake
from bridge.sim.network import PASSWORD, SSID
from tests.flash.bench import PICO_W
from tests.flash.conftest import DEVICES


@pytest.fixture
def wifi(desk):
    def configure(password=PASSWORD, broker="listen: '127.0.0.1:{port}'"):
        mqtt = f"mqtt: {{advertise: '127.0.0.1:{port}', {broker.format(port=port)}}}\n"
        desk.configure("pico_w", "link: mqtt", DEVICES + mqtt)
        (desk.folder / ".env").write_text(f"WIFI_SSID={SSID}\nWIFI_PASSWORD='{password}'\n")

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    configure()
    return configure


def test_it_logs_in_to_the_embedded_broker_and_no_secret_is_shown(desk, wifi, monkeypatch):
    board, commands = desk.board(PICO_W).boot(), []
    popen = subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda argv, **how: commands.append(argv) or popen(argv, **how)
    )
    output = desk.flash()
    assert "✓ shed answers on Wi-Fi as 127.0.0.1" in output
    told = json.loads(board.files()["identity.json"])
    assert told["wifi"] == {"ssid": SSID, "password": PASSWORD}
    assert any("mpremote" in argv for argv in commands)
    for secret in (PASSWORD, told["key"], told["mqtt"]["password"]):
        assert secret not in output + str(commands)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"password": "not the password"}, "The Wi-Fi password was refused"),
        ({"broker": "url: 'mqtt://127.0.0.1:{port}'"}, "turns the connection away"),
    ],
)
def test_a_board_that_cannot_get_online_says_why(desk, wifi, monkeypatch, change, said):
    wifi(**change)
    hurry = b"import sys\nsys.path.append('pintalk/a')\nfrom firmware.links import wifi\n"
    hurry += b"wifi.JOIN_POLLS = 2\n"
    desk.flashed(PICO_W).put({"boot.py": hurry}).boot()
    monkeypatch.setattr(handshake, "SECOND_CHANCE", 0)
    output = desk.flash(status=1)
    assert said in output
    assert "✓" not in output


def test_with_a_broker_that_is_already_running_the_boards_login_is_the_proof(desk, wifi, mosquitto):
    broker = mosquitto()
    mqtt = f"mqtt: {{url: '{broker.url}', advertise: '127.0.0.1:{broker.port}'}}"
    desk.configure("pico_w", "link: mqtt", DEVICES + mqtt)
    desk.flashed(PICO_W).boot()
    assert "✓ shed answers on Wi-Fi" in desk.flash()


def test_a_missing_password_is_explained_before_the_board_is_touched(desk, wifi):
    wifi(password="")
    board = desk.board(PICO_W).boot()
    assert "WIFI_PASSWORD is not set" in desk.flash(status=2)
    assert not board.received


def test_output_is_private_ignored_by_git_and_free_of_stale_modules(desk, wifi, tool):
    subprocess.run([tool("git"), "init", "-q"], check=True)
    assert "holds your Wi-Fi password" in desk.flash("--output", "out")
    out = desk.folder / "out"
    assert PASSWORD in (out / "identity.json").read_text()
    assert stat.S_IMODE((out / "identity.json").stat().st_mode) == 0o600
    assert stat.S_IMODE(out.stat().st_mode) == 0o700
    assert b"out" not in subprocess.check_output([tool("git"), "status", "--short"])
    desk.configure()
    desk.flash("--output", "out")
    assert not (out / "pintalk/a/firmware/links/mqtt.mpy").exists()


def test_a_dry_run_opens_fetches_and_writes_nothing(desk, wifi, releases):
    board = desk.board(PICO_W).boot()
    before = set(desk.folder.rglob("*")), (desk.folder / ".env").read_text()
    output = desk.flash("--dry-run", "--output", "out")
    for fact in (str(board.port), "RPI_PICO_W-", "Broker: 127.0.0.1:", "firmware/links/mqtt.mpy"):
        assert fact in output
    assert PASSWORD not in output
    assert (set(desk.folder.rglob("*")), (desk.folder / ".env").read_text()) == before
    assert not board.received
    assert not releases.asked
