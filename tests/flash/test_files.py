"""Real mpremote against the real interpreter: what ends up on a board, and what is kept."""

import json
import shutil
import stat
import sys
from pathlib import Path

import psutil
import pytest

from bridge.boards import image
from bridge.flash import bundle, flasher, handshake, remote
from tests.flash.bench import PICO_W, until
from tests.flash.conftest import DEVICES

PROGRAM = {
    "boot.py": b"import machine\nmachine.WDT(timeout=2000)\n",
    "main.py": b"import time\nwhile True:\n    time.sleep(0.01)\n",
    "settings.json": bytes(range(256)) * 9,
}
FULL = b"import os\ndef full(path): raise OSError(28)\nos.mkdir = full\n"
CUT = b"import os\ndef cut(old, new): raise OSError(5)\nos.rename = cut\n"
"""Ends the swap at its first rename, as a loss of power would."""
LIBRARY = {"lib/温度.py": b"LIMIT = 30\n", "firmware/notes.txt": b"mine"}


def test_stock_micropython_gets_only_what_it_needs_and_answers_after_a_hard_reset(desk, releases):
    board = desk.board().boot()
    output = desk.flash()
    files = board.files()
    assert {
        "main.py",
        "identity.json",
        "settings.json",
        "pintalk/a/firmware/app.mpy",
    } < files.keys()
    assert [name for name in files if name.endswith(".py")] == ["main.py"]
    assert [name for name in files if "mqtt" in name or "servo" in name or ".new" in name] == []
    assert json.loads(files["identity.json"])["name"] == "shed"
    after_reset = board.events[board.events.index("reset") :]
    assert [event for event in after_reset if event.startswith("pin")] == ["pin 15 1"]
    assert b'"t":"ping"' in board.received
    assert f"✓ shed answers on {board.port}" in output
    assert not releases.asked
    assert not (desk.folder / "data").exists()


def test_an_unchanged_board_is_sent_no_file_and_keeps_its_pins_driven(desk):
    board = desk.flashed().put({"boot.py": b"ADDED_LATER = 1\n"}).boot()
    before = board.files()
    desk.wait_for_names()
    assert "up to date" in desk.flash("SHED")
    assert board.files() == before
    assert b"stage(0" not in board.received
    assert "soft reset" not in board.events


def test_only_changes_are_copied_and_stale_modules_go(desk):
    stale = {
        "pintalk/a/firmware/drivers/dht.mpy": b"M",
        "pintalk/a/firmware/board.py": b"raise OSError",
    }
    board = desk.flashed().put({"pintalk/a/firmware/output.mpy": b"damaged"} | stale)
    desk.configure(rest=DEVICES.replace("15", "14"))
    board.boot()
    output = desk.flash()
    assert "Copying 2 of" in output
    assert not stale.keys() & board.files().keys()
    assert desk.backups("files") == [{"pintalk/a/firmware/board.py": b"raise OSError"}]
    assert "pin 14 1" in board.events


@pytest.mark.parametrize(("typing", "said"), [(None, "Add --yes"), ("\n", "as you asked")])
def test_someones_program_is_left_running_unless_they_agree(desk, typing, said):
    board = desk.board().put(PROGRAM).boot()
    output = desk.flash(typing=typing, status=1)
    assert "boot.py, main.py, settings.json" in output
    assert said in output
    assert board.files() == PROGRAM
    until(lambda: "reset" in board.events)


def test_someones_program_is_saved_privately_before_it_is_replaced(desk):
    board = desk.board().put(PROGRAM | LIBRARY).boot()
    desk.flash(typing="y\n")
    assert desk.backups("files") == [PROGRAM]
    (saved,) = desk.folder.glob("data/backups/shed-*")
    assert stat.S_IMODE(saved.stat().st_mode) == 0o700
    assert "boot.py" not in board.files()
    assert LIBRARY.items() < board.files().items()
    # The watchdog that its boot.py armed was stopped before anything was copied.
    calmed = board.events.index("register 0x4005b000 0x40000000")
    assert "watchdog 2000" in board.events[:calmed]
    assert "watchdog 2000" not in board.events[calmed:]


def test_nothing_is_replaced_when_the_backup_fails(desk):
    board = desk.board().put(PROGRAM).boot()
    (desk.folder / "data").write_text("in the way")
    assert "--no-backup" in desk.flash("--yes", status=1)
    assert board.files() == PROGRAM


def test_a_boot_py_that_never_returns_can_be_flashed_over(desk, monkeypatch):
    board = desk.board().put({"boot.py": PROGRAM["main.py"]}).boot()
    run_python = remote.run_python

    def impatient_with_a_soft_reset(arguments, folder, patience, on_line):
        return run_python(arguments, folder, patience if "resume" in arguments else 1, on_line)

    monkeypatch.setattr(remote, "run_python", impatient_with_a_soft_reset)
    assert "No backup will be saved" in desk.flash("--yes", "--no-backup")
    assert "boot.py" not in board.files()
    assert not desk.backups("files")


def test_a_board_with_another_name_is_not_even_interrupted_without_asking(desk):
    board = desk.flashed()
    identity = board.files()["identity.json"].replace(b"shed", b"garage")
    board.put({"identity.json": identity}).boot()
    desk.wait_for_names()
    assert "was flashed as garage" in desk.flash(status=1)
    assert b"\x03" not in board.received
    assert desk.flash(typing="y\n").count("Go ahead?") == 1
    assert json.loads(board.files()["identity.json"])["name"] == "shed"


@pytest.mark.parametrize(
    ("model", "said"),
    [("pico2_w", "is RP2040, but shed has `model: pico2_w`"), ("pico", "for a board with Wi-Fi")],
)
def test_another_model_is_refused_even_with_yes(desk, model, said):
    board = desk.board(PICO_W).boot()
    desk.configure(model)
    assert said in desk.flash("--yes", status=1)
    assert not board.files()


def test_a_flash_cut_short_leaves_the_old_program_whole_and_can_be_run_again(desk):
    board = desk.board().put(PROGRAM).boot()

    def unplug_halfway(data):
        if b"stage(8" in board.received:
            board.tamper = lambda data: data
            board.boot()
            for child in psutil.Process().children():  # a pty cannot vanish as a port does
                if "mpremote" in child.cmdline():
                    child.kill()
            return b""
        return data

    board.tamper = unplug_halfway
    assert "run this again" in desk.flash("--yes", status=1)
    assert PROGRAM.items() < board.files().items()
    assert (board.root / "pintalk.new/7").exists()
    assert not (board.root / "pintalk").exists()
    desk.flash("--yes")
    assert not (board.root / "pintalk.new").exists()


def test_power_loss_amid_the_swap_leaves_no_main_py_and_needs_no_question(desk):
    board = desk.flashed().put({"pintalk/a/firmware/sensor.mpy": b"old"})
    board.put({"boot.py": CUT}).boot()
    desk.flash(status=1)
    assert "main.py" not in board.files()
    (board.root / "boot.py").unlink()
    board.boot()
    desk.flash()


def test_a_file_damaged_on_the_way_is_never_installed(desk):
    board = desk.board().boot()
    board.tamper = lambda data: data.replace(b"IyBXcml0", b"IyBXcml1")  # main.py, in base64
    assert "damaged" in desk.flash(status=1)
    assert not board.files()


def test_a_full_board_is_explained(desk):
    board = desk.board().put({"boot.py": FULL}).boot()
    assert "storage is full" in desk.flash("--yes", "--no-backup", status=1)
    assert board.files() == {"boot.py": FULL}


def test_files_that_are_copied_but_do_not_start_are_no_success(desk, monkeypatch):
    desk.flashed().put({"boot.py": b"raise SystemExit"}).boot()
    monkeypatch.setattr(handshake, "BOOT_PATIENCE", 0.3)
    output = desk.flash(status=1)
    assert "does not answer after its restart" in output
    assert "✓" not in output


def test_main_py_stays_what_flashed_boards_hold():
    assert (
        bundle.MAIN == b"# Written by pintalk flash.\nfrom pintalk.loader import main\n\nmain()\n"
    )


def test_without_mpy_cross_the_sources_are_copied_and_run(desk, monkeypatch):
    monkeypatch.setitem(sys.modules, "mpy_cross", None)
    monkeypatch.setattr(image, "_compile", image._compile.__wrapped__)
    board = desk.board(mpy=7).boot()
    assert "✓ shed answers" in desk.flash()
    assert "pintalk/a/firmware/app.py" in board.files()
    assert not [name for name in board.files() if name.endswith(".mpy")]


def test_a_board_that_was_updated_over_its_link_can_be_flashed_again(desk):
    board = desk.flashed()
    (board.root / "pintalk/a").rename(board.root / "pintalk/b")
    board.put({"pintalk/state.json": b'{"slot": "b"}', "state.json": b"{}"}).boot()
    assert "✓ shed answers" in desk.flash()
    assert not (board.root / "pintalk/b").exists()
    assert board.files()["state.json"] == b"{}"


def test_a_board_from_0_1_0_keeps_its_identity_and_its_settings_with_no_question(desk):
    """The files in `release_0_1_0` are as its `flash --output` wrote them, from that set-up."""
    release = Path(__file__).with_name("release_0_1_0")
    stored = {name: (release / name).read_bytes() for name in ("identity.json", "settings.json")}
    shutil.copy(release / "devices.yaml", desk.folder)
    shutil.copy(release / "env", desk.folder / ".env")
    old = {"main.py": bundle.OUR_MAINS[1], "firmware/app.mpy": b"M", "firmware/links/a.mpy": b"M"}
    board = desk.board(PICO_W).put(stored | old | {"notes.txt": b"mine"}).boot()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(flasher, "meet", met)  # its broker's port is fixed, and not ours to open
        desk.flash()
    files = board.files()
    assert files["identity.json"] == stored["identity.json"]
    assert json.loads(files["settings.json"]) == json.loads(stored["settings.json"])
    assert files["notes.txt"] == b"mine"
    assert not (board.root / "firmware").exists()
    assert not desk.backups("files")
    until(lambda: "pin 15 1" in board.events)


async def met(*args):
    return "", {"diagnosis": {"ip": ""}, "firmware": "", "heap": 0}
