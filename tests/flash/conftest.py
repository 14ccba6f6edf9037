import http.server
import io
import shutil
import sys
import threading
from types import SimpleNamespace

import psutil
import pytest
from esp32_mock_bootloader import protocol, server
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from bridge.cli import main
from bridge.flash import flasher, handshake, places, remote
from tests.fakes.mosquitto import mosquitto  # noqa: F401
from tests.flash.bench import PICO, Board

DEVICES = "devices:\n  pump: {kind: relay, board: shed, pin: 15, active_low: true}\n"


class Keyboard(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def releases(monkeypatch, tmp_path):
    """Stands for micropython.org: `files` by name, and the names that were `asked` for."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            site.asked.append(name := self.path.removeprefix("/"))
            self.send_response(200 if name in site.files else 404)
            self.send_header("Content-Length", str(site.promised or len(site.files.get(name, ""))))
            self.end_headers()
            self.wfile.write(site.files.get(name, b""))

        def log_message(self, *words):
            pass

    site = SimpleNamespace(files={}, asked=[], promised=None, cache=tmp_path / "cache")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as host:
        monkeypatch.setenv("PINTALK_MICROPYTHON_URL", f"http://127.0.0.1:{host.server_port}/")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr("bridge.flash.images.user_cache_path", lambda *_, **__: site.cache)
        threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        host.shutdown()


class Desk:
    """A project folder, and all that is on USB. The machine's real ports and drives are hidden."""

    def __init__(self, folder, find_tool, monkeypatch, capsys):
        self.folder, self.boards = folder, []
        self.disk = "/dev/sdb1"
        self._tool, self._monkeypatch, self._capsys = find_tool, monkeypatch, capsys
        self.configure()

    def configure(self, model="pico", options="link: serial", rest=DEVICES):
        text = f"boards:\n  shed: {{model: {model}, {options}}}\n{rest}"
        (self.folder / "devices.yaml").write_text(text)

    def board(self, machine=PICO, **options):
        pytest.importorskip("tty")
        folder = self.folder / f"usb{len(self.boards)}"
        self.boards.append(Board(self._tool("micropython"), folder, machine, **options))
        return self.boards[-1]

    def flash(self, *arguments, typing=None, status=0):
        """What `pintalk flash` prints. Without `typing` there is no terminal."""
        stdin = io.StringIO() if typing is None else Keyboard(typing)
        self._monkeypatch.setattr(sys, "stdin", stdin)
        argv = ["pintalk", "flash", "--data", "data", *map(str, arguments)]
        self._monkeypatch.setattr(sys, "argv", argv)
        with pytest.raises(SystemExit) as ending:
            main()
        output = "".join(self._capsys.readouterr())
        assert ending.value.code == status, output
        return output

    def flashed(self, machine=PICO):
        """A board that runs today's firmware, put there as with Thonny."""
        self.flash("--output", "thonny")
        board = self.board(machine)
        shutil.copytree("thonny", board.root, ignore=lambda *_: [".gitignore"], dirs_exist_ok=True)
        return board

    def wait_for_names(self):
        """For a test in which every board says its name. Others would only lose time."""
        self._monkeypatch.setattr(places, "NAME_PATIENCE", 30)

    def backups(self, what):
        return [
            {p.relative_to(saved).as_posix(): p.read_bytes() for p in saved.rglob("*.*")}
            for saved in self.folder.glob(f"data/backups/shed-*-{what}-*")
        ]

    def partitions(self, all=False):
        """As psutil does on macOS, it lists a mount that has no device file only among `all`."""
        mounts = [SimpleNamespace(device=self.disk, mountpoint=it.drive) for it in self.boards]
        return [mount for mount in mounts if all or mount.device.startswith("/dev/")]

    def ports(self):
        found = []
        for board in self.boards:
            if board.port.is_symlink():
                found.append(info := ListPortInfo(str(board.port), True))
                info.vid, info.pid = (0x10C4, 0xEA60) if board.esp else (0x2E8A, 0x0005)
        return found


@pytest.fixture
def desk(tmp_path, tool, monkeypatch, capsys, releases):
    desk = Desk(tmp_path, tool, monkeypatch, capsys)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(list_ports, "comports", desk.ports)
    monkeypatch.setattr(psutil, "disk_partitions", desk.partitions)
    monkeypatch.setattr(protocol, "MOCK_FLASH_ID", 0x124020)  # 256 KB, which is quick to read
    monkeypatch.setattr(server, "_CLIENT_RECV_TIMEOUT", 60)  # or a busy machine ends a read
    monkeypatch.setattr(remote, "PROMPT_PATIENCE", 30)
    monkeypatch.setattr(places, "NAME_PATIENCE", 0.05)
    monkeypatch.setattr(handshake, "POLL", 0.05)
    monkeypatch.setattr(flasher, "POLL", 0.02)
    yield desk
    for board in desk.boards:
        board.close()
