import contextlib
import socket
from types import SimpleNamespace

import pytest

from bridge.boards.upkeep import board as upkeep_board
from bridge.boards.upkeep import client, upkeep
from bridge.config import parse_config
from tests.flash.bench import PICO, PICO_W, Board
from tests.links.support import SECRETS
from tests.updates.support import PUMP, Chat, old_bundle

NO_PAUSE_AFTER_A_CRASH = b"""import sys, time
class Time:
    sleep = staticmethod(lambda seconds: None)
    def __getattr__(self, name):
        return getattr(time, name)
sys.modules["time"] = Time()
"""


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr(upkeep_board, "SETTLE", 0.1)
    monkeypatch.setattr(upkeep_board, "POLL", 0.05)
    monkeypatch.setattr(upkeep_board, "QUICK", 30)
    monkeypatch.setattr(upkeep, "FIRST_LOOK", 0.01)
    monkeypatch.setattr(client, "FIRST_RESEND", 0.1)


@pytest.fixture
def attic(tool, tmp_path):
    """Boards that run the real loader and an older firmware, under real MicroPython."""
    pytest.importorskip("tty")
    boards = {}
    with socket.create_server(("127.0.0.1", 0)) as free:
        listen = free.getsockname()[1]

    def flash(name="shed", dials=None):
        """With `dials`, it is a Wi-Fi board that looks for its broker on that loopback port."""
        board = Board(tool("micropython"), tmp_path / name, PICO_W if dials else PICO)
        board.dials, boards[name] = dials, board
        files = old_bundle(config(PUMP if name == "shed" else ""), name, SECRETS)
        return board.put(files | {"boot.py": NO_PAUSE_AFTER_A_CRASH}).boot()

    def config(rest=PUMP):
        dials = max(board.dials or 1 for board in boards.values())
        text = f"mqtt: {{listen: '127.0.0.1:{listen}', advertise: '127.0.0.1:{dials}'}}\nboards:\n"
        for name, board in boards.items():
            wiring = "pico_w, link: mqtt" if board.dials else "pico, link: serial"
            text += f"  {name}: {{model: {wiring}, port: '{board.port}'}}\n"
        return parse_config(text + rest)

    @contextlib.asynccontextmanager
    async def chat(rest=PUMP):
        async with Chat.open(config(rest), SECRETS, tmp_path / "data") as opened:
            yield opened

    yield SimpleNamespace(flash=flash, chat=chat, config=config, broker_port=listen)
    for board in boards.values():
        board.close()
