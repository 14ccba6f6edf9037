"""A board on a pty: real MicroPython behind it, with a mock ESP32 bootloader or a Pico's drive."""

import contextlib
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

from esp32_mock_bootloader import server

from bridge import sim
from firmware.journal import JOURNAL_FILE

PICO = "Raspberry Pi Pico with RP2040"
PICO_W = "Raspberry Pi Pico W with RP2040"
ESP32 = "Generic ESP32 module with ESP32"
MACHINES = {"esp32": ESP32, "esp32s3": "ESP32S3 module with ESP32S3", "esp32c3": "C3 with ESP32C3"}
OFFSETS = {"esp32": 0x1000, "esp32s3": 0, "esp32c3": 0}
POWER, WATCHDOG = 1, 3
RAW_BANNER = b"raw REPL; CTRL-B to exit\r\n"
SYNC = b"\xc0\x00\x08\x24\x00"


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Board:
    """`port` is a link that exists while the board's serial port does."""

    def __init__(self, micropython, folder, machine, version=(1, 25, 0), mpy=0x306):
        import tty

        self.port, self.root, self.drive = folder / "tty", folder / "root", folder / "drive"
        self.root.mkdir(parents=True)
        shutil.copy(Path(sim.__file__).with_name("network.py"), folder / "fake_network.py")
        self.machine, self.version, self.mpy = machine, version, mpy
        self.esp = next((chip for chip, name in MACHINES.items() if name == machine), None)
        self.flash = server.FlashImage()
        self.uf2 = None
        """The last file that was copied to its drive."""
        self.events = []
        self.received = b""
        self.tamper = lambda data: data
        """Sees everything on its way to the board."""
        self._micropython, self._folder = micropython, folder
        self._usb, self._far_end = os.openpty()
        tty.setraw(self._far_end)
        os.set_blocking(self._usb, False)
        self._process = self._rom = None
        self._running = self._ending = self._hushed = False
        self._lock = threading.RLock()
        self._relay = threading.Thread(target=self._serve)
        self._relay.start()

    def files(self):
        """All but its log, which each start rewrites."""
        paths = [path for path in self.root.rglob("*") if path.is_file()]
        paths = [path for path in paths if not path.name.startswith(JOURNAL_FILE)]
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}

    def put(self, files):
        for name, data in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(data)
        return self

    def plug_in(self):
        """With no MicroPython running."""
        if not self.port.is_symlink():
            self.port.symlink_to(os.ttyname(self._far_end))
        return self

    def boot(self, hard=True, cause=POWER):
        """A Pico reports its watchdog as the `cause` of `machine.reset` too."""
        with self._lock:
            self._halt()
            radio = bool(self.esp) or " W " in self.machine
            facts = {"root": str(self.root), "chip": self.machine, "radio": radio, "hard": hard}
            facts |= {"version": self.version, "mpy": self.mpy, "cause": cause}
            self._process = subprocess.Popen(
                [self._micropython, "-i", Path(__file__).with_name("stock.py"), json.dumps(facts)],
                env={"MICROPYPATH": f".frozen:{self._folder}", "HOME": str(self._folder)},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
            )
            self._hushed = not hard
            while self._take_event() not in ("running", ""):
                pass
            return self.plug_in()

    def bootsel(self):
        with self._lock:
            self._halt()
            self.port.unlink(missing_ok=True)
            self.drive.mkdir()
            name = "RPI-RP2" if "RP2040" in self.machine else "RP2350"
            info = f"UF2 Bootloader v3.0\nModel: Raspberry Pi\nBoard-ID: {name}\n"
            (self.drive / "INFO_UF2.TXT").write_text(info)
            return self

    def close(self):
        self._ending = True
        self._relay.join()
        self._halt()
        os.close(self._usb)
        os.close(self._far_end)

    def _halt(self):
        if self._process:
            with self._process:
                self._process.kill()
        if self._rom:
            self._rom.close()
        self._process = self._rom = None

    def _serve(self):
        while not self._ending:
            with self._lock:
                streams = [self._process.stderr, self._process.stdout] if self._process else []
                streams += [self._rom] if self._rom else []
                for stream in select.select([*streams, self._usb], [], [], 0.01)[0][:1]:
                    if stream == self._usb:
                        self._from_host(self.tamper(os.read(self._usb, 65536)))
                    elif stream is self._rom:
                        self._to_host(stream.recv(65536))
                    elif stream is self._process.stdout:
                        self._from_interpreter(stream.read(65536))
                    else:
                        self._take_event()
                self._watch_drive()
            time.sleep(0)

    def _take_event(self):
        line = self._process.stderr.readline().decode()
        if not line:  # the unix port exits where a board resets softly
            self.events.append("soft reset")
            self._to_host(b"OK\r\nMPY: soft reboot\r\n")
            self.boot(hard=False)
            return ""
        self.events.append(event := line.strip().removeprefix("@"))
        if event in ("running", "prompt"):
            self._running = event == "running"
        if event == "prompt":
            self._process.stdin.write(b"\0\x01" if self._hushed else b"\0")
        elif event == "reset":
            self.boot(cause=WATCHDOG)
        elif event == "bootloader":
            self.bootsel()
        return event

    def _from_interpreter(self, data):
        if self._hushed and RAW_BANNER in data:
            self._hushed, data = False, data[data.index(RAW_BANNER) :]
        if not self._hushed:
            self._to_host(data)

    def _to_host(self, data):
        while data and select.select([], [self._usb], [], 1)[1]:
            with contextlib.suppress(BlockingIOError):
                data = data[os.write(self._usb, data) :]

    def _from_host(self, data):
        self.received += data
        # A pty has no DTR or RTS, so what is said shows when the chip would have been reset.
        if self.esp and SYNC in data:
            self._enter_rom()
        elif self._rom and data.startswith((b"\x03\x02", b"\n#pt")) and not self._inside_frame:
            self._leave_rom()
        if self._rom:
            self._inside_frame ^= data.count(0xC0) % 2 == 1
            self._rom.sendall(data)
        elif self._process:
            if self._running and b"\x03" in data:
                self._interrupt()
                data = data.rpartition(b"\x03")[2]
            self._process.stdin.write(data)

    def _interrupt(self):
        """Ctrl-C is a signal here. What follows it is held back until the program has ended."""
        self._hushed = False
        self._process.send_signal(signal.SIGINT)
        while self._running and select.select([self._process.stderr], [], [], 1)[0]:
            self._take_event()

    def _enter_rom(self):
        self._halt()
        self._rom, far = socket.socketpair()
        self._inside_frame = False
        session = server.BootloaderConnection(sock=far), threading.Event(), self.esp
        options = {"flash": self.flash, "exit_on_disconnect": True}
        threading.Thread(target=server.handle_client, args=session, kwargs=options).start()

    def _leave_rom(self):
        """Unlike the mock, this starts only an image that is in the right place."""
        self._halt()
        if self.flash.data[OFFSETS[self.esp]] == 0xE9 and b"MicroPython" in self.flash.data:
            shutil.rmtree(self.root)
            self.put({"boot.py": b"# This file is executed on every boot\n#import webrepl\n"})
            self._installed()

    def _watch_drive(self):
        for file in self.drive.glob("*.UF2"):
            data = file.read_bytes()
            if data and len(data) == 512 * int.from_bytes(data[24:28], "little"):
                self.uf2 = data
                shutil.rmtree(self.drive)
                self._installed()

    def _installed(self):
        self.version, self.mpy = (1, 29, 0), 0x306
        self.boot()
