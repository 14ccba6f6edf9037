"""The SSD1306 OLED display. The text is drawn here, as a board has no Japanese font."""

import re

from bridge.commands import Move, Refusal, Sentence
from bridge.devices import Device, Driver, Option, options
from bridge.devices.fake import I2cFake
from bridge.forms.shapes import Scalar
from bridge.forms.values import choice


class FakeSsd1306(I2cFake):
    _WITH_A_VALUE = b"\x20\x81\x8d\xa8\xd3\xd5\xd9\xda\xdb"

    def power_on(self) -> None:
        self.memory = bytearray(b"\x5a" * 1024)
        self._values = {0x8D: 0x10, 0xA8: 63}
        self._on = False
        self._page = self._column = 0

    def picture(self) -> "list[str]":
        """What can be seen, as rows of `#` and space. It is dark without its charge pump."""
        lit = self._on and self._values[0x8D] == 0x14
        return [
            "".join([" #"[lit and self.memory[y // 8 * 128 + x] >> y % 8 & 1] for x in range(128)])
            for y in range(self._values[0xA8] + 1)
        ]

    def receive(self, data: bytes, now: float) -> None:
        rest = iter(data[1:])
        for byte in rest:
            if data[0] == 0x40:
                self.memory[self._page * 128 + self._column] = byte
                self._column = (self._column + 1) % 128
            elif bytes([byte]) in self._WITH_A_VALUE:
                self._values[byte] = next(rest)
            elif byte in (0xAE, 0xAF):
                self._on = byte == 0xAF
            elif byte >> 3 == 0xB0 >> 3:
                self._page = byte & 7
            elif byte < 0x10:
                self._column = self._column & 0x70 | byte
            elif byte < 0x18:
                self._column = self._column & 0x0F | (byte & 7) << 4

    def answer(self, now: float) -> bytes:
        return b"\x03" if self._on else b"\x43"


WIDTH = 128
REPORTED = 40
"""How many characters of its text a report has room for."""

TOO_LONG = Sentence(
    "display_too_long",
    en="That text does not fit on {device:device}. Shorten it.",
    ja="その文は{device:device}に収まりません。短くしてください。",
)


def encode(device: Device, move: Move) -> Move:
    from bridge.devices.lettering import draw_text  # Pillow is slow to load.

    text = move.args.get("text", "")
    frame = draw_text(text, WIDTH, device.options["height"])
    if frame is None:
        raise Refusal(TOO_LONG(device=device.name))
    told = text.replace("\n", " / ")
    told = told if len(told) <= REPORTED else told[: REPORTED - 1] + "…"
    # A frame has less room for emoji, which JSON writes in twelve bytes each.
    return Move("show", data=frame + re.sub("[^\0-\uffff]", "?", told).encode())


SSD1306 = Driver(
    "ssd1306",
    kinds=("display",),
    firmware=("ssd1306",),
    fake=FakeSsd1306,
    options={
        "address": options.address(0x3C, 0x3D),
        "height": Option(
            Scalar(lambda text: int(choice(("64", "32"))(text)), {"enum": [64, 32]}),
            "A display's height in pixels: 64 or 32.",
            default=64,
            sent=True,
        ),
    },
    encode=encode,
    state=lambda device, report: {"text": report.get("text", "")},
)
