"""The thermometer inside the chip: °C, and only roughly."""

from firmware.drivers import Input


class Driver(Input):
    def sample(self) -> "list[float]":
        if self.model.startswith("pico"):
            volts = self.machine.ADC(self.machine.ADC.CORE_TEMP).read_u16() * 3.3 / 65535
            return [27 - (volts - 0.706) / 0.001721]
        esp32 = self.hardware.module("esp32")
        if self.model in ("esp32", "esp32_wrover"):
            return [(esp32.raw_temperature() - 32) / 1.8]
        return [esp32.mcu_temperature()]
