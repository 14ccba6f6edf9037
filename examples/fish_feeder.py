"""A plugin that adds a sensor driver, for the LM75 thermometer, and a new kind, a fish feeder.

    plugins: [fish_feeder.py]
    boards:
      tank: {model: pico, link: serial, i2c: {sda: 4, scl: 5}}
    devices:
      water: {kind: sensor, driver: lm75}
      flakes: {kind: feeder, pin: 15, portion: 2s, max_on: 20s}

`fish_feeder_lm75.py`, beside this file, is the part that runs on the board.
"""

from pathlib import Path
from typing import Annotated

from bridge.commands import Move, Range, command
from bridge.commands.arguments import Text
from bridge.devices import Control, Device, Driver, Kind, Option, Trait, options
from bridge.devices.fake import I2cFake
from bridge.forms import keys


class FakeLm75(I2cFake):
    """The chip, for the simulator. Its first register holds half degrees, in its top nine bits."""

    SPANS = ((25, -55, 125),)

    def receive(self, data: bytes, now: float) -> None:
        self.register = data[0]

    def answer(self, now: float) -> bytes:
        halves = round(self.felt()[0] * 2) if self.register == 0 else 0
        return (halves << 7 & 0xFFFF).to_bytes(2, "big")


LM75 = Driver(
    "lm75",
    kinds=("sensor",),
    firmware=(Path(__file__).with_name("fish_feeder_lm75.py"),),
    fake=FakeLm75,
    options={"address": options.address(*range(0x48, 0x50))},
    measures={"temperature": "°C"},
)

Feeder = Annotated[str, Text("device", "feeder")]


@command("feeder feed", ja="えさをやる", effect="moves")
def feed(device: Feeder, portions: Annotated[int, Range(1, 5)] = 1) -> Move:
    """Feed the fish"""
    return Move("on", portions=portions)


@command("feeder off", ja="えさやりを止める", effect="moves")
def feeder_off(device: Feeder) -> Move:
    """Stop feeding"""
    return Move("off")


def timed(device: Device, move: Move) -> Move:
    """The board times the run, so it ends even if the bridge has gone."""
    if "portions" not in move.args:
        return move
    return Move("on", duration=move.args["portions"] * device.options["portion"])


FEEDER = Kind(
    "feeder",
    noun={"en": "a feeder", "ja": "給餌器"},
    traits={Trait.OUTPUT, Trait.ON_OFF},
    default_driver="gpio",
    options={"portion": Option(keys.RUN, "How long it runs for one portion.", default=1)},
    commands=(feed, feeder_off),
    controls={Control.ON: feed, Control.OFF: feeder_off},
    prepare=timed,
)
