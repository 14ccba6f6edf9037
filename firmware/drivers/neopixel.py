"""A WS2812 strip, or with `rgbw` an SK6812: one colour, or an effect.

A frame is cut and repeated from a few colours, since Python takes too long over each pixel.
"""

from firmware.drivers import gpio
from firmware.output import NEVER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.protocol import Message

TIMING_NS = (400, 850, 800, 450)
FRAME_MS = 40
SENT_AT_ONCE = 150
HUES = 48
RAINBOW_MS, BREATH_MS, CHASE_MS, FLICKER_MS = 5000, 4000, 120, 80
_FLAMES = (0xFF6000, 0xFF3800, 0xC02000, 0xFF4C00, 0x801000, 0xE03000, 0x500600, 0xFF8010)


class Driver(gpio.Driver):
    OPS = gpio.Driver.OPS + ("adjust", "effect")
    TAKES = ("level", "color")
    ARGS = {"effect": ("rainbow", "breathe", "chase", "fire")}

    def start(self) -> None:
        self.claim()
        self._seed = 1
        # Made once, as a heap that has been in use for a while may have no gap this large.
        self._frame = memoryview(bytearray(self.spec["count"] * len(self._pixel(0, 0))))
        self.release()  # A strip keeps its last colours while the board restarts.

    def electrical(self, amount: int, full: int) -> int:
        return amount  # A data line has no polarity.

    def amend(self, look: "Message", order: "Message") -> None:
        if "color" in order and look.get("effect") in ("rainbow", "fire"):
            del look["effect"]  # These have colours of their own.

    def show(self, look: "Message | None") -> None:
        self._look = look or {"level": 0}
        self._palette: list[bytes] = []
        self.due = self.hardware.now()
        # A long strip waits for its own turn, so that a stop reaches the other outputs first.
        if self.spec["count"] <= SENT_AT_ONCE:
            self.tick(self.due)

    def release(self) -> None:
        self._look = {"level": 0}
        self.tick(0)

    def tick(self, now: int) -> bool:
        look, count = self._look, self.spec["count"]
        effect, color, level = look.get("effect"), look.get("color", 0xFFFFFF), look["level"]
        age = now - look.get("began", 0)
        # A pixel takes 30 or 40 µs to send, and a long strip must leave time for the rest.
        wait = max(FRAME_MS, count // 8)
        if effect == "rainbow":
            hues = self._palette = self._palette or [
                self._pixel(_hue(n), level) for n in range(HUES)
            ]
            turn = age % RAINBOW_MS * HUES // RAINBOW_MS
            pixels = [
                hues[(n + turn) % HUES] * ((n + 1) * count // HUES - n * count // HUES)
                for n in range(HUES)
            ]
            wait = max(wait, RAINBOW_MS // HUES)
        elif effect == "fire":
            flames = self._palette = self._palette or [self._pixel(c, level) for c in _FLAMES]
            pixels = [flames[self._random() % len(flames)] for _ in range(min(count, 23))]
            wait = max(wait, FLICKER_MS)
        elif effect == "chase":
            wait = max(wait, CHASE_MS)
            pixels = [self._pixel(0, 0)] * 4
            pixels[age // wait % 4] = self._pixel(color, level)
            del pixels[count:]
        else:
            if effect == "breathe":
                depth = abs(age % BREATH_MS * 2 / BREATH_MS - 1)
                level *= 0.02 + 0.98 * depth * depth
            pixels = [self._pixel(color, level)]
        self.due = now + wait if effect else NEVER
        self._fill(pixels)
        self.machine.bitstream(self.pin, 0, TIMING_NS, self._frame)
        return False

    def _fill(self, pattern: "list[bytes]") -> None:
        frame, filled = self._frame, 0
        for piece in pattern:
            frame[filled : filled + len(piece)] = piece
            filled += len(piece)
        while filled < len(frame):
            more = min(filled, len(frame) - filled)
            frame[filled : filled + more] = frame[:more]
            filled += more

    def _pixel(self, color: int, level: float) -> bytes:
        parts = [color >> 8 & 255, color >> 16, color & 255]  # The strip wants green first.
        if self.spec.get("rgbw"):
            white = min(parts)
            parts = [part - white for part in parts] + [white]
        # Rounded up, so that what is on is never dark.
        hundredths = int(level * 100) or int(level > 0)
        return bytes([(part * hundredths + 9999) // 10000 for part in parts])

    def _random(self) -> int:
        self._seed = self._seed * 75 % 65537
        return self._seed >> 4


def _hue(index: int) -> int:
    third, part = divmod(index * 765 // HUES, 255)
    pair = (255 - part) << 8 | part
    return (pair << 8, pair, part << 16 | 255 - part)[third]
