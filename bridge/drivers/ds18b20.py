"""The DS18B20 thermometer. Several can share a pin, each named by its address."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from bridge.devices import Board, Device, Driver, Option, options
from bridge.devices.driver import Problem, SharedPart
from bridge.devices.fake import Changes, Fake, PinId, Spec
from bridge.forms.errors import shown
from bridge.forms.shapes import Scalar
from bridge.forms.values import Invalid


def with_dallas_crc(data: bytes) -> bytes:
    crc = 0
    for bit in _bits(data):
        crc = crc >> 1 ^ (0x8C if (crc ^ bit) & 1 else 0)
    return data + bytes([crc])


def _bits(data: bytes) -> "list[int]":
    return [byte >> shift & 1 for byte in data for shift in range(8)]


class FakeLine:
    """A 1-Wire line with its pull-up. In each time slot, any chip on it can make a 1 into a 0."""

    def __init__(self, pin: int) -> None:
        self.pin = pin
        self.chips: dict[PinId, FakeThermometer] = {}
        self._talking: list[Any] = []
        self._low_since = 0.0

    def level(self) -> "int | None":
        return 1

    def edge(self, level: "int | None", us: float) -> "dict[int, Changes]":
        if level == 0:
            self._low_since = us
            return {}
        width = us - self._low_since
        if width >= 470:
            return {self.pin: [(30, 0), (150, 1)]} if self.reset(us / 1000) else {}
        return {} if self.slot(int(width < 15)) or width >= 15 else {self.pin: [(0, 0), (25, 1)]}

    def reset(self, now: float) -> bool:
        talks = [chip.talk(now) for chip in self.chips.values() if chip.present()]
        self._talking = [[talk, next(talk)] for talk in talks]
        return bool(talks)

    def slot(self, bit: int) -> int:
        for _, sent in self._talking:
            bit &= sent
        for entry in self._talking:
            entry[1] = entry[0].send(bit)
        return bit


class FakeThermometer(Fake):
    SPANS = ((22, -55, 125),)

    @classmethod
    def place(cls, spec: "Spec") -> "PinId":
        place: PinId = spec["address"] if "address" in spec else spec["pin"]
        return place

    def power_on(self) -> None:
        self._sixteenths, self._remainder = 85 * 16, 0x0C
        self._ready: float | None = None

    def attach(self) -> None:
        # A shared line is named after its pin.
        pin = self.spec["pin"] if "pin" in self.spec else int(self.spec["bus"].split()[-1])
        if "pin" in self.spec or not isinstance(self.wiring.lines.get(pin), FakeLine):
            self.wiring.lines[pin] = FakeLine(pin)
        self.wiring.lines[pin].chips[self.place(self.spec)] = self
        address = self.spec.get("address")
        self.rom = bytes.fromhex(address) if address else with_dallas_crc(b"\x28pintal")

    def present(self) -> bool:
        if self.broken():
            self.power_on()
        return not self.broken()

    def scratchpad(self, now: float) -> bytes:
        if self._ready is not None and now >= self._ready:
            self._sixteenths, self._ready = round(self.felt()[0] * 16), None
            self._remainder = 0x10 - self._sixteenths % 16
        heat = (self._sixteenths & 0xFFFF).to_bytes(2, "little")
        return with_dallas_crc(heat + bytes([0x4B, 0x46, 0x7F, 0xFF, self._remainder, 0x10]))

    def talk(self, now: float) -> "Any":
        """From one reset to the next: yields what it puts in each slot, and is sent the result."""
        command = yield from self._listen()
        chosen = True
        if command == 0x33:
            yield from self._say(self.rom)
        elif command != 0xCC:
            for bit in _bits(self.rom):
                if command == 0xF0:
                    yield bit
                    yield 1 - bit
                if (yield 1) != bit:
                    chosen = False
                    break
        command = (yield from self._listen()) if chosen else None
        if command == 0x44:
            self._ready = now + 750
        elif command == 0xBE and self.present():
            yield from self._say(self.scratchpad(now))
        while True:
            yield 1

    def _listen(self) -> "Any":
        byte = 0
        for shift in range(8):
            byte |= (yield 1) << shift
        return byte

    def _say(self, data: bytes) -> "Any":
        for bit in _bits(data):  # noqa: UP028 (a list cannot be sent to)
            yield bit


def read_address(text: str) -> str:
    """As a failed reading lists it, or backwards as ESPHome writes it. Its CRC tells which."""
    digits = re.sub(r"(?i)0x|[\s:,-]", "", text)
    rom = bytes.fromhex(digits) if re.fullmatch(r"(?i)[0-9a-f]{16}", digits) else b""
    for candidate in (rom, rom[::-1]):
        if any(candidate) and with_dallas_crc(candidate[:7]) == candidate:
            return candidate.hex()
    fault = "fails its checksum, so a digit is wrong" if rom else "is not 16 hex digits"
    raise Invalid(f"{shown(text)} {fault}. {_FINDING}")


_FINDING = (
    "To list the addresses on a pin, declare one sensor there with no `address`, and read it."
)


def check(device: Device, board: Board, earlier: Sequence[Device]) -> Iterator[Problem]:
    address = device.options["address"]
    for other in earlier:
        if address and address == other.options["address"]:
            yield Problem("address", f"`{other.name}` has this address. Give each its own.")
        elif other.pin == device.pin and not (address and other.options["address"]):
            both = f"`{other.name}` is on this pin too, so each needs an `address`."
            yield Problem("pin", f"{both} {_FINDING}")


def share(board: Board, specs: Sequence[Spec]) -> Iterator[SharedPart]:
    named = [spec for spec in specs if "address" in spec]
    for pin in dict.fromkeys(spec["pin"] for spec in named):
        yield SharedPart({"name": f"1-wire {pin}", "driver": "onewire", "pin": pin}, ("onewire",))
    for spec in named:
        spec["bus"] = f"1-wire {spec.pop('pin')}"


DS18B20 = Driver(
    "ds18b20",
    kinds=("sensor",),
    firmware=("ds18b20", "onewire"),
    fake=FakeThermometer,
    options={
        "pin": replace(options.pin("output"), shared=True),
        "address": Option(Scalar(read_address), "A DS18B20's ROM code, in hex.", sent=True),
        "measure": options.MEASURE,
    },
    check=check,
    share=share,
    measures={"temperature": "°C"},
    shortest_interval=1,
)
