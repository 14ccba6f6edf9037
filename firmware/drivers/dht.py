"""DHT11 and DHT22: °C and relative humidity."""

from firmware.drivers import Input

REST_MS = 2000


class Driver(Input):
    BLOCKS = 300

    def start(self) -> None:
        sensor = getattr(self.hardware.module("dht"), self.spec["driver"].upper())
        self.sensor = sensor(self.machine.Pin(self.spec["pin"]))
        self._rested = REST_MS

    def sample(self) -> "list[float] | int":
        now = self.hardware.now()
        try:
            self.sensor.measure()
        except Exception:
            # Asked too soon after power-up or the last reading, a sound sensor may not answer.
            if now < self._rested:
                return self._rested - now
            raise
        self._rested = now + REST_MS
        values = [self.sensor.temperature(), self.sensor.humidity()]
        # A shorted data line reads as all zeros, with a valid checksum.
        if not 0 < values[1] <= 100:
            raise ValueError
        return values
