"""One of our boards, as `devices.yaml` declares it."""

from collections.abc import Mapping
from typing import Annotated, Literal

from bridge.devices.pins import CHIPS
from bridge.forms import keys, values
from bridge.forms.shapes import Key, Keys, ListOf, Named, Section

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


EXPANDER_CHIP = keys.one_of(("pcf8574", "mcp23017"), {"pcf8574a": "pcf8574"})
EXPANDER_ADDRESS = keys.i2c_address((*range(0x20, 0x28), *range(0x38, 0x40)))


class I2c(Section):
    """A pin is None only where the file is wrong."""

    sda: Annotated[int | None, Key(keys.GPIO, "The GPIO of its data line.")] = None
    scl: Annotated[int | None, Key(keys.GPIO, "The GPIO of its clock line.")] = None


class Expander(Section):
    chip: Annotated[str, Key(EXPANDER_CHIP, "pcf8574 or mcp23017.")] = ""
    address: Annotated[int, Key(EXPANDER_ADDRESS, "Its I2C address.")] = 0x20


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
    i2c: Annotated[I2c | None, Key(Keys(I2c, ("sda", "scl")), "The pins of its I2C bus.")] = None
    expanders: Annotated[
        Mapping[str, Expander],
        Key(Named(Keys(Expander, ("chip",)), values.expander_name), "Port expanders, by name."),
    ] = {}
