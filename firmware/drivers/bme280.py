"""Bosch's BME280: a BMP280 that also feels humidity. °C, % and hPa."""

from struct import unpack

from firmware.drivers import Failure, bmp280

_CONTROL_HUMIDITY, _H1, _H2 = 0xF2, 0xA1, 0xE1


class Driver(bmp280.Driver):
    def prepare(self, chip: str) -> None:
        if chip != "bme280":
            raise Failure("wrong_chip", chip)
        self.write(bytes([_CONTROL_HUMIDITY, 1]))

    def values(self, celsius: float, hpa: float, fine: float, rest: bytes) -> "list[float]":
        raw = rest[0] << 8 | rest[1]
        if raw in (0x8000, 0xFFFF):
            raise Failure("range")  # Not measured, or not sent.
        h1 = self.read(1, _H1)[0]
        h2, h3, high4, lows, high5, h6 = unpack("<hBbBbb", self.read(7, _H2))
        h4, h5 = high4 * 16 + (lows & 15), high5 * 16 + (lows >> 4)
        t = fine - 76800
        gain = h2 / 65536 * (1 + h6 / 67108864 * t * (1 + h3 / 67108864 * t))
        humidity = (raw - h4 * 64 - h5 / 16384 * t) * gain
        return [celsius, min(100, max(0, humidity * (1 - h1 * humidity / 524288))), hpa]
