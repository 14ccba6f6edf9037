"""A stock MicroPython image on an emulated Pico, which runs only while it is told to.

Times are the emulated chip's, at 125 MHz, so they do not depend on the host or its load. Flash
operations take no time, and `os.urandom` gives constant bytes.
"""

import json
import os
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self

FOLDER_VARIABLE = "PICO_EMULATOR"
IMAGE = "RPI_PICO.uf2"
LONGEST_I2C_READ = 32

Changes = Sequence[tuple[float, int | None]]
"""Levels that the wiring gives a pin, each so many µs from now. None leaves it to its pull."""
PinModel = Callable[[int | None, float], Mapping[int, Changes]]
"""Is told what the board now drives (None: nothing) and the time in µs. Answers by pin."""


class I2cChip(Protocol):
    """`now` is in ms. Either method raises OSError where the chip would not acknowledge."""

    def write(self, data: bytes, now: float) -> None: ...
    def read(self, count: int, now: float) -> bytes: ...


class Edge(NamedTuple):
    us: float
    pin: int
    level: int | None
    """None where the board has stopped driving it."""


class BoardError(Exception):
    """The board raised, or did not answer in time."""


class Pico:
    def __init__(self, folder: Path | None = None) -> None:
        """`folder` has rp2040js, rom.bin and the image. By default $PICO_EMULATOR names it."""
        folder = folder or Path(os.environ.get(FOLDER_VARIABLE, "."))
        for name in ("node_modules/rp2040js", "rom.bin", IMAGE):
            if not (folder / name).exists():
                raise SystemExit(f"{folder} has no {name}. See benchmarks/emulator/README.md.")
        command = ["node", Path(__file__).with_suffix(".mjs"), folder, folder / IMAGE]
        self._node = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.us = 0.0
        """The time since it was first powered."""
        self.edges: list[Edge] = []
        self.resets = 0
        self.flash_operations = 0
        self.i2c: dict[int, I2cChip] = {}
        """The chips on its bus, by address."""
        self._models: dict[int, PinModel] = {}
        self._output = bytearray()
        self._usb_up = False
        self._raw_repl_of_boot = -1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._node.kill()
        self._node.communicate()

    def run(self, ms: float, *, until_output: bool = False) -> None:
        self._request("run", ms * 1000, until_output)

    def write(self, data: bytes) -> None:
        """Queue bytes for its USB serial port."""
        self._request("write", list(data))

    def read(self) -> bytes:
        """What it has sent since the last call."""
        data, self._output = bytes(self._output), bytearray()
        return data

    def read_until(self, end: bytes, ms: float = 10_000) -> bytes:
        """Run until it has sent `end`, and take its output up to there."""
        deadline = self.us + ms * 1000
        while end not in self._output:
            if self.us >= deadline:
                raise BoardError(f"No {end!r} in {ms:g} ms, after {bytes(self._output[-400:])!r}")
            self.run((deadline - self.us) / 1000, until_output=True)
        head, _, self._output = self._output.partition(end)
        return bytes(head) + end

    def exec(self, source: str, ms: float = 10_000) -> str:
        """Interrupt its program, run this at the raw REPL, and return what it printed."""
        if self._raw_repl_of_boot != self.resets:
            while not self._usb_up:
                self.run(10)
            self.run(20)
            self.write(b"\r\x03")
            self.run(50)
            self.write(b"\r\x03\x01")
            self.read_until(b"to exit\r\n>")
            self._raw_repl_of_boot = self.resets
        self.write(source.encode() + b"\x04")
        answer = self.read_until(b"\x04>", ms).decode().replace("\r", "")
        printed, error, _ = answer.removeprefix("OK").split("\x04")
        if error:
            raise BoardError(printed + error)
        return printed.strip()

    def install(self, files: Mapping[str, bytes]) -> None:
        """Write files by their paths, as `bridge.flash.bundle.make_bundle` gives them."""
        folders = {parent.as_posix() for name in files for parent in Path(name).parents[:-1]}
        self.exec("import os, binascii")
        for folder in sorted(folders):
            self.exec(f"try: os.mkdir({folder!r})\nexcept OSError: pass")
        for name, data in files.items():
            self.exec(f"with open({name!r},'wb') as f: f.write(binascii.unhexlify('{data.hex()}'))")

    def reset(self) -> None:
        """Cut the power and restore it. The flash is kept."""
        self._request("reset")

    def cut_power_after(self, flash_operations: int) -> None:
        """Lose power in the middle of an erase or a write, once this many more have finished."""
        self._request("cut", flash_operations)

    def tape_flash(self) -> None:
        """Keep the flash as it is now, and each operation from here to the first `replay_cut`."""
        self._request("tape")

    def replay_cut(self, flash_operations: int) -> None:
        """Start with the flash as a power cut would have left it, after this many of the tape's."""
        self._request("replay", flash_operations)

    def record(self, pins: Iterable[int]) -> None:
        """Add each change of these pins to `edges`."""
        self._request("record", list(pins))

    def play(self, pin: int, changes: Changes) -> None:
        self._request("play", pin, changes)

    def set_pin(self, pin: int, level: int | None) -> None:
        """What the pin reads while the board does not drive it. 1 also stands for a pull-up."""
        self.play(pin, [(0, level)])

    def set_adc(self, channel: int, fraction: float) -> None:
        """Channels 0 to 2 are GPIO 26 to 28, and 4 is the chip's thermometer."""
        self._request("adc", channel, round(fraction * 4095))

    def attach(self, pin: int, model: PinModel) -> None:
        self._models[pin] = model
        self._request("model", pin)

    def _request(self, *request: object) -> None:
        message = self._exchange(request)
        while "ask" in message:
            message = self._exchange(self._answer(message["ask"], message["us"]))
        self.us, self.resets, self._usb_up = message["us"], message["resets"], message["usb"]
        self.flash_operations = message["flashOps"]
        self._output += bytes(message["output"])
        self.edges += (Edge(*edge) for edge in message["edges"])

    def _exchange(self, message: object) -> Any:
        assert self._node.stdin and self._node.stdout
        self._node.stdin.write(json.dumps(message).encode() + b"\n")
        self._node.stdin.flush()
        return json.loads(self._node.stdout.readline())

    def _answer(self, question: list[Any], us: float) -> object:
        what, where, *rest = question
        if what == "edge":
            return list(self._models[where](rest[0], us).items())
        if where not in self.i2c:
            return None
        try:
            if what == "read":
                return list(self.i2c[where].read(LONGEST_I2C_READ, us / 1000))
            self.i2c[where].write(bytes(rest[0] if rest else ()), us / 1000)
        except OSError:
            return None
        return []
