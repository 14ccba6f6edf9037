"""What is wired to a simulated board. Each driver's declaration has a `Fake` of its chip.

A fake answers as the chip does, at its pins or registers, so the driver's real firmware runs
against it: in the simulator, under MicroPython and on the emulated Pico. For that, these classes
and the fakes keep to what MicroPython understands.
"""

from collections.abc import Callable
from typing import Any

Spec = dict[str, Any]
"""One entry of a board's settings."""
PinId = int | str
Changes = list[tuple[float, int | None]]
"""Levels that a chip gives a pin, each so many µs from now. None lets go of it."""

NO_ANSWER = 5  # EIO


class Wiring:
    """All that is outside one board. It outlives the board's resets."""

    def __init__(self, drive: "Callable[[PinId, float | None], None]") -> None:
        self.drive = drive
        """For a chip that has outputs of its own to show."""
        self.inputs: dict[PinId, list[float] | None] = {}
        """What each sensor feels, by its `place`, in its driver's terms. None is a broken chip."""
        self.lines: dict[PinId, Any] = {}
        """The fake on each pin."""
        self.chips: dict[int, Any] = {}
        """The fakes on the I2C bus, by address."""
        self.fakes: dict[PinId, Fake] = {}
        """By place."""

    def add(self, kind: "type[Fake]", spec: "Spec") -> "Fake":
        """Wire up a device, keeping its chip as it is if that is there already."""
        place = kind.place(spec)
        fake = self.fakes.get(place)
        if fake is None or type(fake) is not kind:
            if fake:
                self.inputs.pop(place, None)
            fake = self.fakes[place] = kind(spec, self)
        fake.spec = spec
        fake.attach()
        return fake


class Fake:
    """Something on one pin. It overrides what it answers to."""

    SPANS: "tuple[tuple[float, float, float], ...]" = ()
    """For each value of a sensor: what it feels until it is set, and the least and most it can."""

    def __init__(self, spec: "Spec", wiring: Wiring) -> None:
        self.spec = spec
        self.wiring = wiring
        self.power_on()

    @classmethod
    def place(cls, spec: "Spec") -> "PinId":
        pin: PinId = spec.get("pin", "chip")
        return pin

    @classmethod
    def as_felt(cls, spec: "Spec", value: float) -> float:
        """What it must feel for its driver to report this."""
        return value

    def power_on(self) -> None:
        """Take on the state that the chip starts in."""

    def attach(self) -> None:
        self.wiring.lines[self.place(self.spec)] = self

    def felt(self, place: "PinId | None" = None) -> "list[float]":
        """Raises OSError while it is broken, which on a bus is a chip that does not answer."""
        at_rest = [span[0] for span in self.SPANS]
        values = self.wiring.inputs.get(self.place(self.spec) if place is None else place, at_rest)
        if values is None:
            raise OSError(NO_ANSWER)
        return values

    def broken(self) -> bool:
        return self.wiring.inputs.get(self.place(self.spec), ()) is None

    def level(self) -> "int | None":
        """The level at which it holds its pin. None leaves that to the board's pull resistor."""
        return None

    def edge(self, level: "int | None", us: float) -> "dict[int, Changes]":
        """The board now drives its pin so. Returns what it does about that, by pin."""
        return {}


class I2cFake(Fake):
    """A chip on the I2C bus. `now` is in ms. To refuse a transfer, raise OSError."""

    @classmethod
    def place(cls, spec: "Spec") -> "PinId":
        return "i2c " + hex(spec["address"])

    def attach(self) -> None:
        self.wiring.chips[self.spec["address"]] = self

    def write(self, data: bytes, now: float) -> None:
        self._acknowledge()
        if data:
            self.receive(data, now)

    def read(self, count: int, now: float) -> bytes:
        self._acknowledge()
        return (self.answer(now) + b"\xff" * count)[:count]

    def receive(self, data: bytes, now: float) -> None:
        raise NotImplementedError

    def answer(self, now: float) -> bytes:
        """All that it would send if the board went on reading."""
        raise NotImplementedError

    def _acknowledge(self) -> None:
        if self.broken():
            self.power_on()  # It comes back as if it had been unplugged.
            raise OSError(NO_ANSWER)


def with_crc(data: bytes) -> bytes:
    """Followed by the CRC-8 of Sensirion's and Aosong's chips, worked out by long division."""
    rest = (int.from_bytes(data, "big") ^ 0xFF << 8 * len(data) - 8) << 8
    for bit in range(8 * len(data) - 1, -1, -1):
        if rest >> bit + 8 & 1:
            rest ^= 0x131 << bit
    return data + bytes([rest])


def checked_words(*words: float) -> bytes:
    return b"".join([with_crc(round(word).to_bytes(2, "big")) for word in words])
