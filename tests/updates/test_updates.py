"""Updates as an owner makes them: from the chat, to the real loader under real MicroPython."""

import asyncio
import json
from base64 import b64decode

import pytest

import firmware
from bridge.boards import image
from bridge.boards.upkeep import board as upkeep_board
from tests.flash.bench import WATCHDOG
from tests.links.support import until
from tests.updates.support import APP, HANG, PUMP, LossyRelay, slot, with_app

slow = pytest.mark.slow

PLUGIN = """
from pathlib import Path
from bridge.devices import Driver
FILE = Path(__file__).with_name("dial.py")
DIAL = Driver("dial", kinds=("sensor",), firmware=(FILE,), measures={"turn": ""})
"""
DIAL = """
from firmware.drivers import Input
class Driver(Input):
    def sample(self):
        return [4321.5]
"""


@pytest.fixture
def dial(tmp_path):
    """Writes a plugin's driver, and returns the part of a config that uses it."""

    def write(source=DIAL):
        (tmp_path / "plugin.py").write_text(PLUGIN)
        (tmp_path / "dial.py").write_text(source)
        sensor = "  knob: {kind: sensor, board: shed, driver: dial}\n"
        return f"{PUMP}{sensor}plugins: ['{tmp_path / 'plugin.py'}']\n"

    return write


def state(board):
    return json.loads(board.files()["pintalk/state.json"])


def levels(board):
    return [event[-1] for event in board.events if event.startswith("pin 15")]


async def test_only_what_has_changed_is_sent_and_the_restart_waits_for_a_timed_run(attic):
    board = attic.flash()
    before = slot(board, "a")
    board.put({"pintalk/b/firmware/app.py": b"would hide app.mpy"})
    async with attic.chat() as chat:
        await chat.online()
        assert "firmware 0.0.9" in (said := await chat.say("boards"))
        assert "an update is waiting" in said
        await chat.say("relay on pump for=1h")
        assert "Sending the update to shed" in await chat.say("board update shed")
        assert "59m" in (said := await chat.hear("timed runs")) or "1h" in said
        assert "under way" in await chat.say("board update all")
        assert (levels(board)[-1], state(board)) == ("0", {"slot": "a"})
        await chat.say("stop")
        assert await chat.verdict() == f"shed is updated, and runs firmware {firmware.VERSION}."
        assert "(3 were new)" in await chat.hear("has checked")
        assert "last restart: an update" in await chat.say("boards")
        assert "Up to date: shed" in await chat.say("board update all")
    assert slot(board, "b") == image.make_image(attic.config(), "shed")
    assert (slot(board, "a"), state(board)) == (before, {"slot": "b"})
    assert levels(board).count("0") == 1


async def test_a_firmware_that_crashes_is_undone_and_the_next_board_is_spared(attic, monkeypatch):
    overwrite = b"f = open('settings.json', 'w'); f.write('a later format'); f.close()\n"
    monkeypatch.setattr(upkeep_board, "make_image", with_app(overwrite + b"[][1]\n"))
    board, other = attic.flash(), attic.flash("barn")
    async with attic.chat() as chat:
        await chat.online()
        await chat.say("relay on pump for=1h")
        await chat.say("board update all now=true")
        said = await chat.verdict()
        assert "back to its old firmware (0.0.9), as the new one crashed (IndexError" in said
        assert "barn" in await chat.hear("not tried")
        await chat.online()
        assert "✓" in await chat.say("relay on pump")
    assert state(board) == {"slot": "a"}
    assert not slot(other, "b")
    # The loader held the pin for the new firmware, and the old one found its own settings.
    last_start = board.events[-board.events[::-1].index("reset") :]
    assert last_start[: last_start.index("watchdog 8000")].count("pin 15 1") == 2


@slow
async def test_a_firmware_that_hangs_is_undone_by_the_watchdog(attic, monkeypatch):
    monkeypatch.setattr(upkeep_board, "make_image", with_app(HANG))
    board = attic.flash()
    async with attic.chat() as chat:
        await chat.online()
        await chat.say("board update shed")
        await until(lambda: "timer 130000" in board.events, 60)
        assert board.events[-3:-1] == ["pin 15 1", "watchdog 8000"]
        await asyncio.to_thread(board.boot, cause=WATCHDOG)
        assert "as the new one hung" in await chat.verdict()
    assert set(levels(board)) == {"1"}


@slow
async def test_a_firmware_that_never_comes_online_is_undone(attic, monkeypatch):
    deaf = APP.replace(b"board.receive(frame)", b"pass")
    monkeypatch.setattr(upkeep_board, "make_image", with_app(deaf))
    monkeypatch.setattr(upkeep_board, "TRIAL", 1)
    attic.flash()
    async with attic.chat() as chat:
        await chat.online()
        await chat.say("board update shed")
        assert "did not come online in time" in await chat.verdict()


@slow
async def test_a_bridge_that_restarts_during_the_trial_still_ends_it(attic, monkeypatch):
    board = attic.flash()
    monkeypatch.setattr(upkeep_board, "SETTLE", 100)
    async with attic.chat() as chat:
        await chat.online()
        await chat.say("board update shed")
        await chat.hear("has checked")
    monkeypatch.setattr(upkeep_board, "SETTLE", 0.1)
    async with attic.chat() as chat:
        assert "is updated" in await chat.verdict()
    assert state(board) == {"slot": "b"}


@slow
async def test_a_board_that_speaks_another_protocol_can_be_updated(attic):
    board = attic.flash()
    source = (image.ROOT / "protocol.py").read_text() + "VERSION = 99\n"
    board.put({"pintalk/a/firmware/protocol.py": source.encode()}).boot()
    async with attic.chat() as chat:
        await until(lambda: "board update shed" in str(chat.notices))
        await chat.say("board update shed")
        assert "is updated" in await chat.verdict()
        assert "✓" in await chat.say("relay on pump")


@slow
async def test_over_a_lossy_link_and_a_capture_of_it_shows_nothing(attic, dial):
    async with LossyRelay(attic.broker_port, loss=0.2) as relay:
        board = attic.flash(dials=relay.port)
        async with attic.chat(dial()) as chat:
            await chat.online()
            await chat.insist("sensor read knob", "4321.5")
            await chat.insist("board update shed", "Sending")
            await until(lambda: (chat.bridge.upkeep.boards["shed"].progress or 0) > 0.3, 60)
            relay.hang_up()
            await until(lambda: chat.bridge.upkeep.boards["shed"].progress > 0.6, 60)
            await asyncio.to_thread(board.boot)
            assert "is updated" in await chat.verdict()
            relay.loss = 0
            # If its `hi` was lost, the bridge learns of the restart only from its next frame.
            await chat.insist("sensor read knob", "4321.5")
            assert "update is waiting" not in await chat.insist("boards", "signal -58 dBm")
            dial(DIAL + "MENDED = True\n")
            assert "update is waiting" in await chat.say("boards")
            await chat.insist("board log shed", "connected to the broker")
            assert "✓" in await chat.say("relay on pump")
    assert slot(board, "b") == image.make_image(attic.config(dial()), "shed")
    assert relay.lost > 30
    seen = relay.capture + b"".join(map(decoded, relay.capture.split()))
    for secret in (b'"op"', b"4321.5", b"values", b"firmware/", b"started", b'"info"'):
        assert secret not in seen


def decoded(word):
    try:
        return b64decode(word.lstrip(b"~"), validate=True)
    except ValueError:
        return b""


async def test_a_plugins_driver_goes_with_the_settings_and_nothing_restarts(attic, dial):
    board = attic.flash()
    before = slot(board, "a")
    async with attic.chat(dial()) as chat:
        await chat.hear("lacked the dial driver")
        assert "4321.5" in await chat.say("sensor read knob")
        await until(lambda: state(board) == {"slot": "a"})
    assert slot(board, "a").keys() - before.keys() == {"firmware/drivers/dial.mpy"}
    assert "reset" not in board.events


@slow
async def test_a_driver_that_hangs_is_removed_and_not_sent_again(attic, dial, monkeypatch):
    monkeypatch.setattr(upkeep_board, "DRIVER_PATIENCE", 1)
    board = attic.flash()
    async with attic.chat(dial("import machine\nmachine.reset()\n")) as chat:
        assert "drivers/dial.mpy" in await chat.hear("has removed")
        assert "lacks the dial driver" in await chat.say("boards")
        await chat.bridge.upkeep.boards["shed"].look_after(chat.notices.append)
    assert board.events.count("reset") == 1
    assert "firmware/drivers/dial.mpy" not in slot(board, "a")
    assert set(levels(board)) == {"1"}


@slow
@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def broken(:\n", "cannot compile firmware/drivers/dial.py"),
        ("import numpy", "cannot load"),
    ],
)
async def test_a_driver_that_cannot_work_is_explained(attic, dial, monkeypatch, source, said):
    monkeypatch.setattr(upkeep_board, "DRIVER_PATIENCE", 0.5)
    attic.flash()
    async with attic.chat(dial(source)) as chat:
        await chat.hear(said)


async def test_the_log_keeps_a_crash_through_any_number_of_restarts(attic):
    board = attic.flash()
    crashing = APP.replace(b"board.tick()", b"{}['a key']")
    board.put({"pintalk/a/firmware/app.py": crashing}).boot()
    await until(lambda: board.events.count("reset") > 1)
    (board.root / "pintalk/a/firmware/app.py").unlink()
    async with attic.chat() as chat:
        await chat.online()
        assert "last restart: a crash" in await chat.say("boards")
        assert "shed is restarting" in await chat.say("board reboot shed")
        await chat.hear("shed has re")
        said = await chat.say("board log shed")
    assert "KeyError: a key" in said
    assert said.endswith("this run, 0:00:00: started: asked")
