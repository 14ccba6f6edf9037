"""An SSD1306 OLED, 128 pixels wide. The bridge draws the text, as the board has no Japanese font.

An order's `data` is the frame, then the start of the text in UTF-8. A whole frame would take 100 ms
to send, so it goes a page of eight rows at a time.
"""

from firmware.drivers import Failure, Part
from firmware.output import NEVER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.protocol import Message

WIDTH = 128
_COMMANDS, _PIXELS = b"\x00", b"\x40"
_OFF, _ON = b"\xae", b"\xaf"
# Page addressing, no offset, the first row at the top, not inverted, and the charge pump on.
_SET_UP = b"\x20\x02\x40\xd3\x00\xa1\xc8\xa4\xa6\x8d\x14"


class Driver(Part):
    OPS = ACTS = ("show",)
    TAKES = ()
    ARGS = {"data": bytes}

    def start(self) -> None:
        self.release()  # What it showed before our reset is out of date.

    def show(self, look: "Message | None") -> None:
        self.due, self._frame, self._text = NEVER, b"", ""

    def act(self, order: "Message", now: int) -> None:
        self.show(None)
        rows = self.spec["height"]
        # Each time, since it may have lost power.
        self._command(_SET_UP + bytes([0xA8, rows - 1, 0xDA, 0x12 if rows == 64 else 0x02]))
        size = WIDTH * rows // 8
        self._frame, self._text = order["data"][:size], order["data"][size:].decode()
        self._page, self.due = 0, now

    def tick(self, now: int) -> bool:
        frame, text, start = self._frame, self._text, self._page * WIDTH
        self.show(None)
        self._command(bytes([0xB0 | self._page, 0x00, 0x10]))
        self.bus.write(self.spec["address"], _PIXELS + frame[start : start + WIDTH])
        self._page += 1
        if start + WIDTH < len(frame):
            self._frame, self._text, self.due = frame, text, now
            return False
        self._command(_ON if text else _OFF)
        self._text = text
        return True

    def report(self, report: "Message") -> None:
        report["text"] = self._text

    def release(self) -> None:
        self.show(None)
        try:
            self._command(_OFF)
        except Failure:
            pass

    def _command(self, data: bytes) -> None:
        self.bus.write(self.spec["address"], _COMMANDS + data)
