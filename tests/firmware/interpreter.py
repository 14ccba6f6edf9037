"""The firmware under real MicroPython, compiled as `flash` would, with a Fleet on real links."""

import asyncio
import contextlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import firmware
from bridge.boards import Fleet
from bridge.boards.image import firmware_files
from bridge.boards.provision import identity
from bridge.boards.transport import open_links
from bridge.config import Secrets
from bridge.config.model import Mqtt
from bridge.sim.network import PASSWORD, SSID
from tests.drivers.portable import fake_sources

SECRET = "a secret for the firmware's tests"
SECRETS = Secrets({"PINTALK_SECRET": SECRET, "WIFI_SSID": SSID, "WIFI_PASSWORD": PASSWORD})
HEAP = "heapsize=300k"


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)


@pytest.fixture(scope="session")
def compiled(tool, tmp_path_factory):
    """A folder with every firmware file as .mpy, and the fakes beside them."""
    folder, root = tmp_path_factory.mktemp("mpy"), Path(firmware.__file__).parent
    sources = {path.relative_to(root.parent): path for path in root.rglob("*.py")}
    fakes = tmp_path_factory.mktemp("fakes")
    for name, text in fake_sources().items():
        source = sources[Path(name)] = fakes / name
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text(text, "utf-8")
    for name, source in sources.items():
        target = folder / name.with_suffix(".mpy")
        target.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([tool("mpy-cross"), "-s", str(name), "-o", target, source], check=True)
    return folder


@pytest.fixture
def micropython(tool, compiled, tmp_path):
    """`async with micropython(config) as board`, where the config's one board is `bench`."""
    tty = pytest.importorskip("tty")
    program = tool("micropython")

    @contextlib.asynccontextmanager
    async def start(config):
        for name in [*firmware_files(config, "bench"), *fake_sources()]:
            target = tmp_path / Path(name).with_suffix(".mpy")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(compiled / Path(name).with_suffix(".mpy"), target)
        shutil.copy(Path(__file__).with_name("micropython_main.py"), tmp_path / "main.py")
        os.mkfifo(tmp_path / "control")
        async with contextlib.AsyncExitStack() as stack:
            (usb, port), control = os.openpty(), os.open(tmp_path / "control", os.O_RDWR)
            for descriptor in (usb, port, control):
                stack.callback(os.close, descriptor)
            tty.setraw(port)
            bench = config.boards["bench"].model_copy(update={"port": os.ttyname(port)})
            mqtt = Mqtt(listen="127.0.0.1:0", advertise="127.0.0.1:1")
            config = config.model_copy(update={"boards": {"bench": bench}, "mqtt": mqtt})
            links = await stack.enter_async_context(open_links(config, SECRETS))
            told = identity(config, "bench", SECRETS)
            if "mqtt" in told:
                # The suite's guard on sockets does not reach into another process.
                assert told["mqtt"]["host"] == "127.0.0.1"
                told["mqtt"]["port"] = links.broker_port
            (tmp_path / "identity.json").write_text(json.dumps(told))

            board = Interpreter(program, tmp_path, usb, control, config)
            stack.push_async_callback(board.power_off)
            await board.power_on()
            board.fleet = Fleet(config, links, SECRET, 0)
            stack.push_async_callback(board.fleet.close)
            board.fleet.start()
            await until(lambda: board.fleet.presence("bench").online or board.ended)
            assert not board.ended, board.log
            yield board

    return start


class Interpreter:
    def __init__(self, program, folder, usb, control, config):
        self.config = config
        self.pins = []
        self.log = []
        self.process = None
        self._command = [program, "-X", HEAP, "main.py"]
        self._folder, self._usb, self._control = folder, usb, control

    @property
    def ended(self):
        return self._listening.done()

    async def power_on(self):
        self.process = await asyncio.create_subprocess_exec(
            *self._command,
            cwd=self._folder,
            env={"MICROPYPATH": ".frozen"},
            stdin=self._usb,
            stdout=self._usb,
            stderr=subprocess.PIPE,
        )
        self._listening = asyncio.create_task(self._listen())

    async def power_off(self):
        if self.process:
            with contextlib.suppress(ProcessLookupError):
                self.process.kill()
            await self.process.wait()
            await self._listening

    async def reboot(self):
        await self.power_off()
        await self.power_on()

    async def run(self, statement):
        """Runs it inside the board. Every pin change before it has arrived when this returns."""
        done = self.log.count("ran")
        os.write(self._control, f"{statement}; sys.stderr.write('ran\\n')\n".encode())
        await until(lambda: self.log.count("ran") > done)

    async def feel(self, pin, values):
        await self.run(f"hardware.feel({pin}, {values})")

    async def trace(self):
        await self.run("pass")
        return self.pins

    async def _listen(self):
        async for line in self.process.stderr:
            if line.startswith(b"pin "):
                self.pins.append(tuple(json.loads(line[4:])))
            else:
                self.log.append(line.decode().strip())
