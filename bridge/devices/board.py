"""One of our boards, as `devices.yaml` declares it."""

from typing import Annotated, Literal

from bridge.devices.pins import CHIPS
from bridge.forms import keys
from bridge.forms.shapes import Key, ListOf, Section

Model = Literal["esp32", "esp32_wrover", "esp32s3", "esp32c3", "pico", "pico_w", "pico2", "pico2_w"]
Link = Literal["mqtt", "serial"]

_PICOS = {
    maker + model.replace("_", ""): model
    for maker in ("raspberrypi", "rpi", "pi")
    for model in CHIPS
    if model.startswith("pico")
}

MODEL = keys.one_of(tuple(CHIPS), _PICOS | {"esp32wroom": "esp32", "esp32wroom32": "esp32"})
LINK = keys.one_of(("serial", "mqtt"), {"usb": "serial", "wifi": "mqtt"})


class Board(Section):
    name: str
    model: Annotated[Model, Key(MODEL, "The board's model, such as esp32 or pico_w.")]
    link: Annotated[Link, Key(LINK, "serial (USB) or mqtt (Wi-Fi).")]
    port: Annotated[str, Key(keys.PORT, "A serial port, a pyserial URL, or auto.")] = "auto"
    dtr: Annotated[bool, Key(keys.FLAG, "Whether to assert DTR on the serial port.")] = True
    rts: Annotated[bool, Key(keys.FLAG, "Whether to assert RTS on the serial port.")] = True
    free_pins: Annotated[
        tuple[int, ...], Key(ListOf(keys.GPIO), "Pins that may be driven by number, as lights.")
    ] = ()
