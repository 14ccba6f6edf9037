"""TI's ADS1115 converter. Each of its four inputs is a device."""

from collections.abc import Iterator, Sequence

from bridge.devices import Board, Device, Driver, Option, options
from bridge.devices.driver import Problem
from bridge.devices.fake import I2cFake, PinId, Spec
from bridge.forms import keys
from bridge.forms.errors import listed, shown
from bridge.forms.shapes import Scalar
from bridge.forms.values import Invalid


class FakeAds1115(I2cFake):
    """Each channel is a device with a fake of its own, and the first stands for the chip."""

    SPANS = ((0.2, 0, 6.144),)

    @classmethod
    def place(cls, spec: "Spec") -> "PinId":
        return "i2c " + hex(spec["address"]) + " " + str(spec["channel"])

    @classmethod
    def as_felt(cls, spec: "Spec", value: float) -> float:
        return min(value, float(spec["full_scale"]) / 1000 * 32766 / 32768)  # 32767 is overload.

    def power_on(self) -> None:
        self._registers, self._at = [0, 0x8583], 0
        self._result, self._ready = 0, 0.0

    def attach(self) -> None:
        if not isinstance(self.wiring.chips.get(self.spec["address"]), FakeAds1115):
            super().attach()

    def broken(self) -> bool:
        """While only some channels are, their conversions alone are refused."""
        chip = I2cFake.place(self.spec)
        channels = [place for place in self.wiring.fakes if str(place).startswith(str(chip))]
        return all(self.wiring.inputs.get(place, ()) is None for place in channels)

    def receive(self, data: bytes, now: float) -> None:
        self._at = data[0] & 1
        if self._at and len(data) == 3 and now >= self._ready:
            config = data[1] << 8 | data[2]
            volts = self.felt(self.place(dict(self.spec, channel=config >> 12 & 3)))[0]
            full = (6.144, 4.096, 2.048, 1.024, 0.512, 0.256, 0.256, 0.256)[config >> 9 & 7]
            self._result = max(-32768, min(32767, round(volts / full * 32768))) & 0xFFFF
            self._registers[1], self._ready = config & 0x7FFF, now + 8.6

    def answer(self, now: float) -> bytes:
        if now >= self._ready:
            self._registers = [self._result, self._registers[1] | 0x8000]
        return self._registers[self._at].to_bytes(2, "big")


FULL_SCALES = ("6.144", "4.096", "2.048", "1.024", "0.512", "0.256")


def read_full_scale(text: str) -> int:
    """In millivolts, which a board's single-precision floats cannot spoil."""
    volts = text.upper().removesuffix("V").strip()
    if volts not in FULL_SCALES:
        raise Invalid(f"The chip has no range {shown(text)}. Write {listed(FULL_SCALES)}.")
    return int(volts.replace(".", ""))


def check(device: Device, board: Board, earlier: Sequence[Device]) -> Iterator[Problem]:
    for other in earlier:
        if all(other.options[key] == device.options[key] for key in ("address", "channel")):
            yield Problem(
                "channel", f"`{other.name}` reads this channel. Give each its own, 0 to 3."
            )


ADS1115 = Driver(
    "ads1115",
    kinds=("sensor",),
    firmware=("ads1115",),
    fake=FakeAds1115,
    options={
        "address": options.address(0x48, 0x49, 0x4A, 0x4B, shared=True),
        "channel": Option(keys.whole(0, 3), "An ADS1115's input, A0 to A3.", default=0, sent=True),
        "full_scale": Option(
            Scalar(read_full_scale), "The most volts that it must read.", default=4096, sent=True
        ),
        "scale": Option(keys.SCALE, "What it reads at 0 V and at full scale."),
        "measure": options.MEASURE,
        "unit": options.UNIT,
    },
    check=check,
    measures={"voltage": "V"},
    full_scale=lambda device: device.options["full_scale"] / 1000,
)
