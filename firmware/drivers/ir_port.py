"""A board's infrared LEDs and receivers. One code is in the air at a time, timed by hardware.

A code is packed as 16-bit numbers: the carrier in hertz, the whole length in ms, and how many
different durations it has; then those in µs; then a byte for each mark and space, naming one.
"""

from array import array
from struct import unpack_from

from firmware.drivers import Part
from firmware.output import NEVER
from firmware.protocol import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST_DURATIONS = 1024
FEWEST_DURATIONS = 15
"""Fewer are noise, or a held key's repeat."""
LONGEST_US = 65535
"""A longer silence ends a code."""
GAP_MS = 120
"""Between codes, so that two are not taken for one held key."""
LONGEST_WAIT_MS = 3000


class Port(Part):
    def start(self) -> None:
        self.time = self.hardware.module("time")
        self.listening: Any = None
        """The receiver's pin, while it is in use."""
        self.edges = self.edge_at = 0
        # Made now, as a heap that has been in use for a while may have no gap this large.
        learns = len(self.spec["pins"]) > len(self.spec["leds"])
        self.lengths = array("H", bytearray(2 * (MOST_DURATIONS + 2) if learns else 0))
        """The µs before each edge."""
        self._queue: list[tuple[int, bytes, int]] = []
        self._quiet_at: int = 0
        self._sending: int | None = None
        for led in self.spec["leds"]:
            self._darken(led)

    def transmit(self, pin: "Any", hertz: int, durations: "tuple[int, ...]", code: bytes) -> None:
        """Start sending, and return at once. `code` has indexes into `durations`."""
        raise NotImplementedError

    def finish(self) -> None:
        """Give back what `transmit` took."""
        raise NotImplementedError

    def capture(self) -> None:
        """From now on, call `note_edge` at each edge of `listening`."""
        raise NotImplementedError

    def note_edge(self, pin: object = None) -> None:
        """It allocates nothing, so that it can be a hard interrupt's handler."""
        now, count = self.time.ticks_us(), self.edges
        if count < len(self.lengths):
            self.lengths[count] = min(LONGEST_US, self.time.ticks_diff(now, self.edge_at)) & 0xFFFF
            self.edges, self.edge_at = count + 1, now

    def enqueue(self, led: int, code: bytes, now: int) -> None:
        ahead = sum([unpack_from("<HH", waiting)[1] + GAP_MS for _, waiting, _ in self._queue])
        if self._quiet_at + ahead > now + LONGEST_WAIT_MS:
            raise Refused("busy")
        self._queue.append((led, code, now + 2 * LONGEST_WAIT_MS))

    def serve(self, now: int) -> int:
        """Send the next code if it is time, and say when to call again."""
        if now < self._quiet_at:
            return self._quiet_at
        self._rest()
        # What a fault or new settings left waiting must not go out with the next code, hours on.
        self._queue = [entry for entry in self._queue if now < entry[2]]
        if not self._queue:
            return NEVER
        led, code, _ = self._queue.pop(0)
        hertz, ms, count = unpack_from("<HHH", code)
        durations = unpack_from("<" + "H" * count, code, 6)
        self.transmit(self._darken(led), hertz, durations, code[6 + 2 * count :])
        self._sending = led
        self._quiet_at = self.hardware.now() + int(ms) + GAP_MS
        return self._quiet_at

    def listen(self, receiver: int) -> None:
        pin = self.machine.Pin
        self.listening = pin(receiver, pin.IN, pin.PULL_UP)
        self.capture()

    def heard(self) -> "bytes | None":
        """A whole code, once it has ended. OverflowError if it does not fit."""
        count, last = self.edges, self.edge_at
        if count > MOST_DURATIONS + 1:
            raise OverflowError
        if not count or self.time.ticks_diff(self.time.ticks_us(), last) < LONGEST_US:
            return None
        if count <= FEWEST_DURATIONS or count % 2:
            self.edges = 0
            return None
        return bytes(memoryview(self.lengths)[1:count])

    def deafen(self) -> None:
        if self.listening:
            self.listening.irq(None)
            self.listening, self.edges = None, 0

    def release(self) -> None:
        self.deafen()
        self._rest()

    def _rest(self) -> None:
        led, self._sending = self._sending, None
        if led is not None:
            self.finish()
            self._darken(led)

    def _darken(self, led: int) -> "Any":
        return self.machine.Pin(led, self.machine.Pin.OUT, value=0)
