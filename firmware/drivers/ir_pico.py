"""Infrared on a Pico: DMA feeds a PIO state machine, and a hard interrupt times what comes in."""

from array import array

from firmware.drivers.ir_port import Port

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    # The assembler provides these while it runs `_carrier`.
    out: Any = None
    label: Any = None
    jmp: Any = None
    set: Any = None
    pins = x = y = x_dec = y_dec = None

CLOCKS_A_CYCLE = 30
_TX_FIFO, _BLOCK_SIZE = 0x50200010, 0x100000


def _carrier() -> None:
    """Takes counts of carrier cycles, less one, for a mark and then a space. A third is lit."""
    out(x, 16)
    label("mark")
    set(pins, 1)[9]
    set(pins, 0)[18]
    jmp(x_dec, "mark")
    out(y, 16)
    label("space")
    jmp(y_dec, "space")[29]


class Driver(Port):
    _program = None

    def transmit(self, pin: "Any", hertz: int, durations: "tuple[int, ...]", code: bytes) -> None:
        rp2 = self.hardware.module("rp2")
        if not Driver._program:  # The program stays loaded, so it is assembled once.
            assemble = rp2.asm_pio(set_init=rp2.PIO.OUT_LOW, autopull=True, pull_thresh=16)
            Driver._program = assemble(_carrier)
        cycles = [max(0, (us * (hertz // 10) + 50000) // 100000 - 1) for us in durations]
        self._cycles = array("H", (cycles[index] for index in code))
        for number in range(8):
            try:
                self._machine = rp2.StateMachine(
                    number, Driver._program, freq=hertz * CLOCKS_A_CYCLE, set_base=pin
                )
                break
            except ValueError:
                continue  # The radio has this one.
        block, index = divmod(number, 4)
        self._dma = dma = rp2.DMA()
        # Halfwords, paced by that state machine's FIFO.
        control = dma.pack_ctrl(size=1, inc_write=False, treq_sel=8 * block + index)
        fifo = _TX_FIFO + _BLOCK_SIZE * block + 4 * index
        dma.config(read=self._cycles, write=fifo, count=len(code), ctrl=control, trigger=True)
        self._machine.active(1)

    def finish(self) -> None:
        self._machine.active(0)
        self._dma.close()
        del self._cycles

    def capture(self) -> None:
        pin = self.listening
        pin.irq(self.note_edge, pin.IRQ_RISING | pin.IRQ_FALLING, hard=True)
