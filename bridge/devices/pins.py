"""What each board's pins can do. From the makers' documentation, not from measurement."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal


def _span(first: int, last: int) -> frozenset[int]:
    return frozenset(range(first, last + 1))


@dataclass(frozen=True)
class Chip:
    title: str
    gpios: frozenset[int]
    reserved: Mapping[int, str]
    """Pins that the board itself needs, and for what."""
    adc: frozenset[int]
    adc2: frozenset[int] = frozenset()
    """Analogue inputs that fail while Wi-Fi is on."""
    input_only: frozenset[int] = frozenset()
    """These have no pull resistors either."""
    usb: frozenset[int] = frozenset()
    cautions: Mapping[int, str] = field(default_factory=dict)
    led: int | Literal["LED"] | None = None
    """The on-board LED's GPIO, or "LED" where it hangs on the radio chip."""
    wifi: bool = True
    pwm_channels: int = 16
    pwm_timers: int | None = None
    """How many frequencies it can make at once. None where each pin has a fixed PWM slice."""
    fixed_i2c: bool = False
    """Whether each pin can be only one line of one I2C controller."""
    leaky_inputs: bool = False
    """Whether an input can hold itself high against a pull-down (erratum RP2350-E9)."""

    @property
    def usable(self) -> frozenset[int]:
        """The GPIOs that can be outputs on any link."""
        return self.gpios - self.reserved.keys() - self.input_only - self.usb


_FLASH = "is wired to the flash memory"
# The console stays on these pins whatever the link, and the boot ROM prints on it.
_UART = "carries the serial link (UART0)"
_STRAP = "is a strapping pin. If what is wired to it pulls it at reset, the board may not start"

_ESP32 = Chip(
    "ESP32",
    gpios=_span(0, 19) | _span(21, 23) | _span(25, 27) | _span(32, 39),
    reserved=dict.fromkeys(_span(6, 11), _FLASH) | dict.fromkeys((1, 3), _UART),
    adc=_span(32, 39),
    adc2=_span(12, 15) | _span(25, 27) | {0, 2, 4},
    input_only=_span(34, 39),
    cautions=dict.fromkeys((0, 2, 5, 15), _STRAP)
    | {12: "is a strapping pin. Held high at reset, it can keep the board from starting"},
    pwm_timers=8,
)
_PICO = Chip(
    "Pico",
    gpios=_span(0, 29),
    reserved=dict.fromkeys((23, 24, 29), "belongs to the power circuit"),
    adc=_span(26, 28),
    led=25,
    wifi=False,
    fixed_i2c=True,
)
_PICO_W = replace(
    _PICO,
    title="Pico W",
    reserved=dict.fromkeys((23, 24, 25, 29), "is wired to the radio"),
    led="LED",
    wifi=True,
)

CHIPS: Mapping[str, Chip] = {
    "esp32": _ESP32,
    "esp32_wrover": replace(
        _ESP32,
        title="ESP32 WROVER",
        reserved={**_ESP32.reserved, **dict.fromkeys((16, 17), "is wired to the PSRAM")},
    ),
    "esp32s3": Chip(
        "ESP32-S3",
        gpios=_span(0, 21) | _span(26, 48),
        reserved=dict.fromkeys(_span(26, 32), _FLASH) | dict.fromkeys((43, 44), _UART),
        adc=_span(1, 10),
        adc2=_span(11, 20),
        usb=frozenset({19, 20}),
        cautions=dict.fromkeys((0, 3, 45, 46), _STRAP)
        | dict.fromkeys(_span(33, 37), "is taken on modules with octal flash or PSRAM"),
        pwm_channels=8,
        pwm_timers=4,
    ),
    "esp32c3": Chip(
        "ESP32-C3",
        gpios=_span(0, 21),
        reserved=dict.fromkeys(_span(12, 17), _FLASH)
        | dict.fromkeys((18, 19), "is kept for USB by MicroPython, whatever the link,")
        | dict.fromkeys((20, 21), _UART),
        adc=_span(0, 4),
        cautions=dict.fromkeys((2, 8, 9), _STRAP) | {11: "powers the flash on many boards"},
        pwm_channels=6,
        pwm_timers=4,
    ),
    "pico": _PICO,
    "pico_w": _PICO_W,
    "pico2": replace(_PICO, title="Pico 2", leaky_inputs=True),
    "pico2_w": replace(_PICO_W, title="Pico 2 W", leaky_inputs=True),
}
