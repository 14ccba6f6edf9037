"""Sensirion's SCD40 and SCD41 CO2 sensors."""

from bridge.devices import Driver, options
from bridge.devices.fake import NO_ANSWER, I2cFake, Spec, Wiring, checked_words


class FakeScd4x(I2cFake):
    """So that nobody waits on it, it is found measuring, and samples at once when it is set.

    Once it has been unplugged it must be started, and takes its time, as the chip does.
    """

    SPANS = ((600, 1, 40000), (22, -10, 60), (55, 0, 100))

    def __init__(self, spec: Spec, wiring: Wiring) -> None:
        super().__init__(spec, wiring)
        self._next_sample: float | None = 0

    def power_on(self) -> None:
        self._next_sample = None
        self._sampled: list[float] | None = None
        self._busy_until = 0.0
        self._answer = b""

    def receive(self, data: bytes, now: float) -> None:
        if now < self._busy_until:
            raise OSError(NO_ANSWER)
        if self._next_sample is not None and self._sampled not in (None, self.felt()):
            self._next_sample = min(now, self._next_sample)
        due, self._answer, self._busy_until = self._next_sample, b"", now + 1
        if data == b"\x3f\x86":
            self._next_sample, self._busy_until = None, now + 500
        elif data == b"\x21\xb1" and due is None:
            self._next_sample = now + 5000
        elif data == b"\xe4\xb8":
            self._answer = checked_words(0x8006 if due is not None and now >= due else 0x8000)
        elif data == b"\xec\x05" and due is not None and now >= due:
            self._next_sample = now + 5000 - (now - due) % 5000
            co2, celsius, humidity = self._sampled = self.felt()
            heat, damp = (celsius + 45) / 175 * 65535, humidity / 100 * 65535
            self._answer = checked_words(co2, heat, damp)
        else:
            raise OSError(NO_ANSWER)

    def answer(self, now: float) -> bytes:
        if now < self._busy_until or not self._answer:
            raise OSError(NO_ANSWER)
        return self._answer


SCD4X = Driver(
    "scd4x",
    kinds=("sensor",),
    firmware=("scd4x",),
    fake=FakeScd4x,
    options={"address": options.address(0x62)},
    measures={"co2": "ppm", "temperature": "°C", "humidity": "%"},
    decimals={"co2": 0},
    shortest_interval=5,
    also=("scd40", "scd41"),
)
