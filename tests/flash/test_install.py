"""Installing MicroPython: real esptool against the mock bootloader, and a UF2 onto a drive."""

import pytest

from bridge.config import parse_config
from bridge.flash import remote
from bridge.flash.builds import BUILDS
from bridge.flash.esp import Bootloader
from tests.flash import images
from tests.flash.bench import ESP32, MACHINES

ESP32_FILE = "ESP32_GENERIC-20260824-v1.29.0.bin"
PICO_FILE = "RPI_PICO-20260824-v1.29.0.uf2"
SKETCH = b"\xe9 someone's Arduino sketch"


@pytest.fixture
def esp32(desk, monkeypatch):
    """A chip on which no MicroPython runs yet. Its silence is not waited out."""
    board = desk.board(ESP32).plug_in()
    desk.configure("esp32")
    survey = remote.Remote.survey
    monkeypatch.setattr(
        remote.Remote,
        "survey",
        lambda self, **how: survey(self, **how) if b"MicroPython" in board.flash.data else None,
    )
    return board


def holds_only(board, image, offset):
    data = board.flash.data
    return data[offset:].startswith(image) and not (
        data[:offset] + data[offset + len(image) :]
    ).strip(b"\xff")


def test_a_blank_esp32_goes_to_a_handshake_with_no_question(desk, esp32, releases):
    releases.files[ESP32_FILE] = images.esp()
    assert "MicroPython 1.29.0" in desk.flash()
    assert holds_only(esp32, images.esp(), 0x1000)
    assert releases.asked == [ESP32_FILE]
    assert {"boot.py", "main.py"} < esp32.files().keys()
    assert not desk.backups("flash")


@pytest.mark.parametrize(("model", "chip_id"), [("esp32s3", 9), ("esp32c3", 5)])
def test_the_newer_chips_are_written_from_offset_0(desk, model, chip_id):
    board = desk.board(MACHINES[model]).plug_in()
    shares = []
    Bootloader(str(board.port)).write(BUILDS[model], images.esp(chip_id), shares.append)
    assert holds_only(board, images.esp(chip_id), 0)
    assert shares[-1] == 1


def test_each_model_has_the_makers_build_and_offset():
    found = {model: (build.file.split("-2026")[0], build.offset) for model, build in BUILDS.items()}
    assert found == {
        "esp32": ("ESP32_GENERIC", 0x1000),
        "esp32_wrover": ("ESP32_GENERIC-SPIRAM", 0x1000),
        "esp32s3": ("ESP32_GENERIC_S3", 0),
        "esp32c3": ("ESP32_GENERIC_C3", 0),
        "pico": ("RPI_PICO", 0),
        "pico_w": ("RPI_PICO_W", 0),
        "pico2": ("RPI_PICO2", 0),
        "pico2_w": ("RPI_PICO2_W", 0),
    }


def test_another_firmware_is_erased_only_after_a_yes_and_a_backup(desk, esp32, releases):
    esp32.flash.data[0x1000 : 0x1000 + len(SKETCH)] = SKETCH
    esp32.flash.data[0x3F000:0x3F004] = b"data"
    before = bytes(esp32.flash.data[:0x40000])
    (desk.folder / "mine.bin").write_bytes(images.esp())
    assert "All its flash will be erased" in desk.flash("--image", "mine.bin", status=1)
    assert esp32.flash.data.startswith(before)
    desk.flash("--image", "mine.bin", typing="y\ny\n")
    assert desk.backups("flash") == [{"flash.bin": before}]
    assert holds_only(esp32, images.esp(), 0x1000)
    assert not releases.asked


def test_an_old_micropython_on_an_esp32_is_saved_as_files_and_as_flash(desk):
    board = desk.board(ESP32, version=(1, 22, 2)).put({"main.py": b"pass"}).boot()
    board.flash.data[0x1000:0x1004] = b"\xe9old"
    desk.configure("esp32")
    (desk.folder / "new.bin").write_bytes(images.esp())
    assert desk.flash("--image", "new.bin", "--port", "usb0/tty", typing="y\n").count("ahead?") == 1
    assert desk.backups("files") == [{"main.py": b"pass"}]
    assert desk.backups("flash")[0]["flash.bin"][0x1000:0x1004] == b"\xe9old"
    assert holds_only(board, images.esp(), 0x1000)


def test_a_chip_of_another_model_is_not_written(desk, esp32, releases):
    desk.configure("esp32s3")
    output = desk.flash("--yes", status=1)
    assert "is ESP32, but shed has `model: esp32s3`. Set its model to esp32 or" in output
    assert holds_only(esp32, b"", 0)
    assert not releases.asked


def test_a_port_with_no_esp32_behind_it_is_explained(desk, monkeypatch):
    board = desk.board().plug_in()
    desk.configure("esp32")
    monkeypatch.setattr(remote, "PROMPT_PATIENCE", 0.1)
    monkeypatch.setattr("bridge.flash.esp.CONNECT_PATIENCE", 0.5)
    assert "BOOT button" in desk.flash("--port", board.port, status=1)


def test_a_pico_in_bootsel_is_asked_about_and_found_again_on_its_new_port(desk, releases):
    other = desk.board().boot()
    board = desk.board().bootsel()
    releases.files[PICO_FILE] = images.uf2()
    assert "cannot be read or saved" in desk.flash("--port", board.drive, status=1)
    assert board.uf2 is None
    output = desk.flash(typing="3\n2\ny\n")
    assert board.uf2 == images.uf2()
    assert f"answers on {board.port}" in output
    assert b"\x03" not in other.received


def test_a_drive_of_another_chip_is_not_written(desk):
    board = desk.board("Raspberry Pi Pico2 with RP2350").bootsel()
    desk.configure("pico", f"link: serial, port: {board.port}")
    assert "Set its model to pico2 or pico2_w" in desk.flash("--yes", status=1)
    assert [file.name for file in board.drive.iterdir()] == ["INFO_UF2.TXT"]


def test_an_old_micropython_is_replaced_after_one_question_and_a_whole_backup(desk, releases):
    files = {"main.py": b"print('hello')\n", "lib/helper.py": b"pass\n"}
    board = desk.board(version=(1, 20, 0)).put(files).boot()
    releases.files[PICO_FILE] = images.uf2()
    output = desk.flash(typing="y\n")
    assert "has MicroPython 1.20.0, but pintalk needs 1.25 or later" in output
    assert output.count("Go ahead?") == 1
    assert desk.backups("files") == [files]
    assert board.uf2 == images.uf2()


@pytest.mark.parametrize(
    ("mpy", "arguments", "said"),
    [(7, (), ".mpy files of version 7"), (6, ("--reinstall",), "1.25.0. It will be replaced")],
)
def test_a_failed_download_leaves_the_old_micropython_running(desk, mpy, arguments, said):
    board = desk.board(mpy=mpy).boot()
    output = desk.flash("--yes", *arguments, status=1)
    assert said in output
    assert "the server answers 404" in output
    assert "bootloader" not in board.events


def test_mpremote_keeps_dtr_and_rts_released_where_the_config_says_so(desk, monkeypatch):
    # A pty has no such lines, so pyserial is watched inside mpremote's process.
    (desk.folder / "sitecustomize.py").write_text(
        "import serial\n"
        "opening = serial.Serial.open\n"
        f"log = open({str(desk.folder / 'lines')!r}, 'w')\n"
        "serial.Serial.open = lambda s: print(s.dtr, s.rts, file=log, flush=True) or opening(s)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(desk.folder))
    config = parse_config("boards:\n  cam: {model: esp32, link: serial, dtr: no, rts: no}")
    board = desk.board(ESP32).boot()
    assert remote.Remote(config.boards["cam"], str(board.port)).survey(ours=True).machine == ESP32
    assert (desk.folder / "lines").read_text() == "False False\n"


RESET_LINE = """
import sys
if "esptool" in sys.orig_argv:
    from esptool.reset import ResetStrategy
    ResetStrategy.__call__ = lambda self: self.port.write(b"<EN>")
"""


@pytest.mark.parametrize("starts_in_bootloader", [True, False])
def test_a_chip_is_reset_only_if_it_is_not_in_its_bootloader(
    desk, esp32, monkeypatch, starts_in_bootloader
):
    """True is a board on which BOOT was pressed by hand: any reset starts its program."""
    # A pty has no reset line, so esptool's pulse is turned into a mark in the data.
    (desk.folder / "sitecustomize.py").write_text(RESET_LINE)
    monkeypatch.setenv("PYTHONPATH", str(desk.folder))
    listening = [starts_in_bootloader]

    def wiring(data):
        if b"<EN>" in data:
            listening.append(not starts_in_bootloader)
        return data.replace(b"<EN>", b"") if listening[-1] else b""

    esp32.tamper = wiring
    bootloader = Bootloader(str(esp32.port))
    assert bootloader.identify() == ("ESP32", True)
    assert len(listening) == (1 if starts_in_bootloader else 2)
    if starts_in_bootloader:
        bootloader.write(BUILDS["esp32"], images.esp(), lambda share: None)
        assert holds_only(esp32, images.esp(), 0x1000)
