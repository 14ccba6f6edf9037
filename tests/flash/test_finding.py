"""Which board is meant, where it is, and why it cannot be reached."""

import errno
import os

import serial

from bridge.boards import usb
from bridge.flash import remote
from tests.flash.bench import ESP32


def test_one_of_several_boards_must_be_named(desk):
    desk.configure(rest="  garage: {model: esp32, link: serial}\n")
    assert "Say which board to flash. devices.yaml has: shed, garage." in desk.flash(status=2)
    assert "no board called barn" in desk.flash("barn", status=2)


def test_a_missing_board_is_explained_and_so_is_one_of_another_kind(desk):
    assert "Hold its BOOTSEL button" in desk.flash(status=1)
    desk.board().bootsel()
    desk.configure("esp32")
    assert "A Pico is there: check the model" in desk.flash(status=1)
    assert "There is no port /dev/absent" in desk.flash("--port", "/dev/absent", status=1)


def test_yes_does_not_choose_among_several_ports(desk):
    boards = desk.board().boot(), desk.board().boot()
    desk.board(ESP32).plug_in()
    output = desk.flash("--yes", status=1)
    assert f"1. {boards[0].port} (not running pintalk)\n  2. {boards[1].port}" in output
    assert "3." not in output.replace(str(desk.folder), "")
    assert "--port" in output
    assert all(b"\x03" not in board.received for board in boards)


def test_among_several_the_board_that_has_the_name_is_taken(desk):
    other, board = desk.flashed(), desk.flashed().boot()
    other.put({"identity.json": other.files()["identity.json"].replace(b"shed", b"barn")}).boot()
    desk.wait_for_names()
    assert f"answers on {board.port}" in desk.flash()
    assert b"\x03" not in other.received


def test_a_port_that_a_bridge_holds_is_explained(desk):
    board = desk.board().boot()
    with serial.Serial(str(board.port), exclusive=True):
        output = desk.flash(status=1)
    assert "is in use. Close Thonny, a serial monitor or another pintalk" in output


def test_a_port_that_the_user_may_not_open_is_explained(desk, monkeypatch):
    board, real_open = desk.board().boot(), os.open

    def deny(path, *args, **options):  # the tests may run as root, whom no mode stops
        if path == str(board.port):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_open(path, *args, **options)

    monkeypatch.setattr(os, "open", deny)
    monkeypatch.setattr("sys.platform", "linux")
    assert "usermod -aG dialout" in desk.flash(status=1)


def test_a_silent_board_is_given_up_on(desk, monkeypatch):
    desk.board().plug_in()
    monkeypatch.setattr(remote, "PROMPT_PATIENCE", 0.4)
    assert "No MicroPython answers" in desk.flash(status=1)


def test_output_never_goes_among_other_files(desk):
    (desk.folder / "main.py").write_text("mine")
    assert "new or empty folder" in desk.flash("--output", ".", status=1)
    assert "new or empty folder" in desk.flash("--output", "main.py", status=1)
    assert (desk.folder / "main.py").read_text() == "mine"


def test_a_drive_that_macos_mounts_without_a_device_file_is_found(desk):
    desk.disk = "msdos://disk4s1/RPI-RP2"
    assert f"Where: {desk.board().bootsel().drive}" in desk.flash("--dry-run")


def test_no_adapter_is_opened_until_it_is_chosen_and_the_chosen_one_is_remembered(desk):
    desk.configure("esp32")
    printer = desk.board(ESP32).plug_in()
    assert "such as a 3D printer" in desk.flash(typing="n\n", status=1)
    board = desk.flashed(ESP32).boot()
    assert desk.flash("--yes", status=1).count("not opened") == 2
    assert not board.received
    desk.wait_for_names()
    desk.flash(typing="2\n")
    assert [usb.may_open(port) for port in desk.ports()] == [False, True]
    assert not printer.received
