"""The board's end of an update, frame by frame: its fixed form, replays, and power cuts."""

import asyncio
import builtins
import itertools
import json
import os
import random
from base64 import b64decode
from pathlib import Path
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives import ciphers, hashes, hmac, padding
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from benchmarks.rig import run_virtually
from bridge.boards.upkeep import transfer
from bridge.boards.upkeep.client import Client, Declined, Silence
from bridge.sim.hardware import FakeHardware
from firmware.journal import MAX_LINES, Journal
from firmware.loader import MAX_STARTS, Loader
from firmware.upkeep import Upkeep
from firmware.upkeep_frames import HELLO, MAX_FRAME, PREFIX, Cipher

KEY = bytes(range(32))
OLD = {
    "firmware/app.mpy": b"old" * 900,
    "firmware/same.mpy": b"s" * 3000,
    "firmware/gone.mpy": b"g",
}
NEW = {
    "firmware/app.mpy": b"new" * 99,
    "firmware/same.mpy": b"s" * 3000,
    "firmware/d/empty.py": b"",
}


class PowerCut(BaseException):
    pass


class Bench:
    """A real loader and `Upkeep` over a folder, and what a `Client` needs of a fleet."""

    def __init__(self, folder, window=None):
        folder.mkdir()
        os.chdir(folder)
        for path, data in OLD.items():
            Path("pintalk/a", path).parent.mkdir(parents=True, exist_ok=True)
            Path("pintalk/a", path).write_bytes(data)
        Path("settings.json").write_text("old")
        self.hardware = FakeHardware("pico")
        self.hardware.random = lambda count: b"*" * count  # as poor as a Pico's can be
        self.sent, self.calm, self.bridge_key = [], True, KEY
        self.window = lambda board: window
        self.boot()
        self.client = Client(self, "shed")

    def boot(self):
        timer = SimpleNamespace(init=lambda **how: None, deinit=lambda: None)
        machine = SimpleNamespace(reset_cause=lambda: 1, PWRON_RESET=1, WDT=lambda timeout: None)
        machine.Timer = lambda number: timer
        machine.Timer.ONE_SHOT = 0
        self.loader = Loader(machine)
        self.loader.prepare()
        journal = Journal(self.hardware)
        journal.start(False)
        board = SimpleNamespace(calm=lambda ms: self.calm, timed_for=int, idle_levels=list)
        identity = {"link": "mqtt", "key": KEY.hex()}
        self.upkeep = Upkeep(identity, self.hardware, board, journal, self.loader)
        self.upkeep.send = self._from_board

    def key(self, board):
        return self.bridge_key

    def send_aside(self, board, frame):
        self.sent.append(frame)
        self.upkeep.receive(frame)
        return True

    def _from_board(self, frame):
        assert len(frame) <= MAX_FRAME
        self.client.receive(frame)

    def live(self):
        home = Path(self.loader.live())
        return {p.relative_to(home).as_posix(): p.read_bytes() for p in home.rglob("*.*")}

    async def ask(self, *request, data=b""):
        return await self.client.ask(*request, data=data)

    async def update(self, files, listed=None):
        await transfer.send(self.client, files, False, lambda share: None)
        boot = (await self.ask("info"))["boot"]
        await self.ask("switch", boot, 120, False, data=transfer.listing(listed or files))
        self.boot()
        await self.ask("keep", (await self.ask("info"))["boot"])


@pytest.fixture
def on_bench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = (tmp_path / str(number) for number in itertools.count())

    def run(test, **options):
        async def main():
            return await test(Bench(next(folders), **options))

        return run_virtually(main())

    return run


def test_a_frame_is_what_the_docs_say_and_always_will_be():
    """Boards in attics depend on these bytes. The second half reads them with another library."""
    frame = Cipher(KEY, b"a" * 16 + b"b" * 16, False).seal(7, ["write", 96], b"data")
    assert frame == b"#pt ~fbFzD/XBSiAAAAAHaUqD/Prl9gXnAAA2QsDV5w8EJc0HJ+o004Wfch626m4="

    def mac(key, data):
        made = hmac.HMAC(key, hashes.SHA256())
        made.update(data)
        return made.finalize()

    keys = HKDF(hashes.SHA256(), 64, b"a" * 16 + b"b" * 16, b"pintalk upkeep").derive(KEY)
    raw = b64decode(frame.removeprefix(b"#pt ~"))
    assert raw[:12] == mac(keys[:32], b">" + raw[8:])[:8] + b"\0\0\0\7"
    mode = ciphers.modes.CBC(mac(keys[48:], b">\0\0\0\7")[:16])
    padded = ciphers.Cipher(ciphers.algorithms.AES(keys[32:48]), mode).decryptor().update(raw[12:])
    unpadder = padding.PKCS7(128).unpadder()
    assert unpadder.update(padded) + unpadder.finalize() == b'["write",96]\ndata'


@pytest.mark.parametrize("window", [None, 260])
def test_frames_fit_their_link_and_leave_room_for_a_stop(on_bench, window):
    async def test(bench):
        await bench.update(NEW)
        assert bench.live() == NEW
        assert max(map(len, bench.sent)) <= (179 if window else MAX_FRAME)

    on_bench(test, window=window)


def test_a_recorded_update_cannot_be_played_again(on_bench):
    async def test(bench):
        await bench.update(NEW)
        recording = list(bench.sent)
        await bench.update(OLD)
        for _ in range(3):
            for frame in recording:
                bench.upkeep.receive(frame)
            assert not bench.upkeep.restarting
            bench.boot()
        assert (bench.live(), bench.loader.state) == (OLD, {"slot": "a"})

    on_bench(test)


@pytest.mark.parametrize("key", [b"", bytes(32)])
def test_another_key_is_not_answered(on_bench, key):
    async def test(bench):
        bench.bridge_key = key
        bench.client = Client(bench, "shed")
        with pytest.raises(Silence):
            await bench.ask("begin", False)

    on_bench(test)


def test_noise_and_strangers_hellos_disturb_no_transfer(on_bench):
    rng = random.Random(0)

    async def test(bench):
        def noisily(board, frame):
            for _ in range(20):
                cut = rng.randrange(len(PREFIX), len(frame))
                junk = rng.randbytes(rng.randrange(4))
                if not frame.startswith(HELLO):
                    bench.upkeep.receive(frame[:cut] + junk + frame[cut + rng.randint(1, 9) :])
            delivered = Bench.send_aside(bench, board, frame)
            if not frame.startswith(HELLO):
                bench.upkeep.receive(HELLO + rng.randbytes(8).hex().encode())
            return delivered

        bench.send_aside = noisily
        bench.client = Client(bench, "shed")
        await transfer.send(bench.client, NEW, False, lambda share: None)
        assert sum(frame.startswith(HELLO) for frame in bench.sent) == 1

    on_bench(test)


def test_no_switch_without_every_file_and_no_write_outside_the_slot(on_bench):
    async def test(bench):
        with pytest.raises(Declined, match="order"):
            await bench.update(NEW, listed=NEW | {"firmware/missing.mpy": b"m"})
        with pytest.raises(Declined, match="value"):
            await bench.update({"../../main.py": b"pass"})
        await bench.ask("file", "firmware/app.mpy", 3, data=bytes(16))
        with pytest.raises(Declined, match="damaged"):
            await bench.ask("write", 0, data=b"bad")
        with pytest.raises(Declined, match="unknown"):
            await bench.ask("from_a_later_bridge")
        bench.boot()
        assert bench.live() == OLD

    on_bench(test)


def test_nothing_is_written_while_a_timer_is_about_to_end(on_bench):
    async def test(bench):
        bench.calm = False
        update = asyncio.create_task(bench.update(NEW))
        await asyncio.sleep(60)
        assert sorted(os.listdir("pintalk")) == ["a"]
        bench.calm = True
        await update

    on_bench(test)


def test_a_full_flash_is_named(on_bench, monkeypatch):
    def full(*args):
        raise OSError(28)

    async def test(bench):
        monkeypatch.setattr(os, "mkdir", full)
        with pytest.raises(Declined, match="full"):
            await bench.update(NEW)

    on_bench(test)


def test_a_trial_outlasts_power_cuts_but_not_for_ever(on_bench):
    async def test(bench):
        await bench.update(NEW)
        bench.loader.try_spare(120, [])
        for _ in range(MAX_STARTS):
            bench.boot()
            assert bench.live() == OLD
            with pytest.raises(Declined, match="trial"):
                await bench.ask("begin", False)
        bench.boot()
        assert bench.live() == NEW
        assert (await bench.ask("failure"))["why"] == "restarts"

    on_bench(test)


def test_a_cut_at_any_change_to_the_files_leaves_one_whole_firmware(on_bench):
    """benchmarks/updates.py does this to littlefs itself, on an emulated Pico."""

    async def cut_at(bench):
        changes = itertools.count()

        def cutting(real):
            def change(*args):
                if (real is not real_open or "w" in str(args[1:])) and next(changes) == number:
                    if real is real_open:
                        real(*args).close()
                    raise PowerCut
                return real(*args)

            return change

        real_open = builtins.open
        with pytest.MonkeyPatch.context() as patch:
            for name in ("rename", "remove", "mkdir"):
                patch.setattr(os, name, cutting(getattr(os, name)))
            patch.setattr(builtins, "open", cutting(real_open))
            try:
                await bench.update(NEW)
                return False
            except PowerCut:
                pass
        bench.boot()
        assert bench.live() in (OLD, NEW)
        if "trial" not in bench.loader.state:
            await bench.update(NEW)
        assert bench.live() == NEW
        return True

    number = 0
    while on_bench(cut_at):
        number += 1
    assert number > 12


async def test_the_journal_is_a_ring_that_never_loses_the_last_crash():
    hardware = FakeHardware("pico")
    Journal(hardware).end("crash", "Traceback\n" * 99 + "KeyError: 温度")
    for _ in range(50):
        journal = Journal(hardware)
        journal.start(False)
    assert len(journal.entries()) == MAX_LINES + 1
    assert journal.entries()[0][2].endswith("KeyError: 温度")
    for damaged in (b"", b"{}", b"[1]", json.dumps(["a"] * 4).encode()):
        hardware.files["pintalk-log.json"] = damaged
        Journal(hardware).start(False)
