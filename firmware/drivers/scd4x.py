"""Sensirion's SCD40 and SCD41: ppm of CO2, °C and relative humidity. It samples every 5 s."""

from firmware.drivers import Failure, i2c, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.drivers import Steps

POWER_UP_MS = 1000
PERIOD_MS = 5000
_STOP, _START, _READY, _FETCH = b"\x3f\x86", b"\x21\xb1", b"\xe4\xb8", b"\xec\x05"


class Driver(i2c.Chip):
    def start(self) -> None:
        self._latest: list[float] | None = None
        self._expires = 0

    def measure(self) -> "Steps":
        latest, self._latest = self._latest, None
        if self.hardware.now() < POWER_UP_MS:
            yield POWER_UP_MS
        for attempt in range(8):
            self.write(_READY)
            yield 2
            if self.read_words(1)[0] & 0x7FF:
                break
            if attempt:
                yield 200
            elif latest and self.hardware.now() < self._expires:
                self._latest = latest  # The chip gives each sample once, and has no newer one.
                return latest
            else:
                # It may be idle, or measuring since before our reset, and then refuses to start.
                self.write(_STOP)
                yield 501
                self.write(_START)
                yield PERIOD_MS
        else:
            raise Failure("missing")
        self.write(_FETCH)
        yield 2
        co2, heat, damp = self.read_words(3)
        self._latest = [within(co2, 1, 40000), 175 * heat / 65535 - 45, 100 * damp / 65535]
        self._expires = self.hardware.now() + PERIOD_MS + 1000
        return self._latest
