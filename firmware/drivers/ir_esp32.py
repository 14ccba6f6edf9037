"""Infrared on an ESP32: the RMT peripheral sends.

MicroPython has neither RMT input nor hard interrupts here, so a code that is being learnt keeps
the whole board until it ends, and for a second at most.
"""

from firmware.drivers.ir_port import LONGEST_US, Port

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LONGEST_CAPTURE_US = 1000000


class Driver(Port):
    def transmit(self, pin: "Any", hertz: int, durations: "tuple[int, ...]", code: bytes) -> None:
        # Ticks of 2 µs, as a duration has 15 bits.
        ticks = [max(1, us // 2) for us in durations]
        rmt = self.hardware.module("esp32").RMT
        self._rmt = rmt(0, pin=pin, clock_div=160, tx_carrier=(hertz, 33, 1))
        self._rmt.write_pulses([ticks[index] for index in code], 1)

    def finish(self) -> None:
        self._rmt.wait_done(timeout=1000)  # Stopping it in mid-code can crash the chip.
        self._rmt.deinit()

    def capture(self) -> None:
        self.listening.irq(self._follow, self.listening.IRQ_FALLING)

    def _follow(self, _: object) -> None:
        pin, time, wait = self.listening, self.time, self.machine.time_pulse_us
        if not pin or self.edges or pin.value():
            return
        pin.irq(None)
        began = time.ticks_us()
        self.note_edge()
        while self.edges < len(self.lengths) and wait(pin, 1 - self.edges % 2, LONGEST_US) >= 0:
            self.note_edge()
            if time.ticks_diff(self.edge_at, began) > LONGEST_CAPTURE_US:
                self.edges = len(self.lengths)
        self.capture()
