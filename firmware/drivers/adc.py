"""A voltage, from 0 to 65535 at full scale. The bridge applies `scale`."""

from firmware.drivers import Input

SAMPLES = 8


class Driver(Input):
    def start(self) -> None:
        self.adc = self.machine.ADC(self.machine.Pin(self.spec["pin"]))
        if self.model.startswith("esp32"):
            self.adc.atten(self.adc.ATTN_11DB)  # Else full scale is about 1 V.

    def sample(self) -> "list[float]":
        return [sum(self.adc.read_u16() for _ in range(SAMPLES)) // SAMPLES]
