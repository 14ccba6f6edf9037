"""DHT11 and DHT22: °C and relative humidity."""

from firmware.drivers import Failure, Input, within

REST_MS = 2000


class Driver(Input):
    BLOCKS = 300
    """MicroPython's routine sleeps for 268 ms before it reads, and cannot be told not to."""

    def start(self) -> None:
        sensor = getattr(self.hardware.module("dht"), self.spec["driver"].upper())
        self.sensor = sensor(self.machine.Pin(self.spec["pin"]))
        self._rested = REST_MS

    def sample(self) -> "list[float] | int":
        now = self.hardware.now()
        try:
            self.sensor.measure()
        except Exception as error:
            # Asked too soon after power-up or the last reading, a sound sensor may not answer.
            if now < self._rested:
                return self._rested - now
            raise Failure("missing" if isinstance(error, OSError) else "checksum")
        self._rested = now + REST_MS
        # A shorted data line reads as all zeros, with a valid checksum.
        humidity = within(self.sensor.humidity(), 0.05, 100.05)
        return [within(self.sensor.temperature(), -40.05, 125), humidity]
