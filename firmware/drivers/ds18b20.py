"""One DS18B20 thermometer: °C."""

from firmware.drivers import Input

CONVERSION_MS = 750
POWER_ON_VALUE = 85


class Driver(Input):
    BLOCKS = 50

    def start(self) -> None:
        self.pin = self.machine.Pin(self.spec["pin"])
        wire = self.hardware.module("onewire").OneWire(self.pin)
        self.bus = self.hardware.module("ds18x20").DS18X20(wire)
        self._converting = None

    def sample(self) -> "list[float] | int":
        rom, self._converting = self._converting, None
        if not self.pin.value():
            # A line that is held low would keep the scan busy for seconds, and then read as 0 °C.
            raise OSError("shorted")
        if rom is None:
            rom = self.bus.scan()[0]  # Each time, so that it can be plugged in late.
            self.bus.convert_temp()
            self._converting = rom
            return CONVERSION_MS
        celsius = self.bus.read_temp(rom)
        if celsius == POWER_ON_VALUE:
            raise ValueError  # It lost power, and has measured nothing.
        return [celsius]
