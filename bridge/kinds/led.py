"""A light: a plain LED, a dimmed one, or a strip."""

from typing import Annotated

from bridge.commands import Color, Move, Percent, Range, Trait, command
from bridge.commands.arguments import Duration, Text, Times
from bridge.devices import Control, Kind

Led = Annotated[str, Text("device", "led", free_pins=True)]
Amount = Annotated[int, Range(1, 100, "%")]


@command("led on", ja="ライトをつける", effect="moves", takes_for=True)
def led_on(device: Led) -> Move:
    """Turn a light on"""
    return Move("on")


@command("led off", ja="ライトを消す", effect="moves")
def led_off(device: Led) -> Move:
    """Turn a light off"""
    return Move("off")


@command("led toggle", ja="ライトを切り替える", effect="moves", takes_for=True)
def led_toggle(device: Led) -> Move:
    """Switch a light over"""
    return Move("toggle")


@command(
    "led set",
    ja="ライトの明るさや色を変える",
    effect="moves",
    takes_for=True,
    needs_one_of=("level", "color"),
)
def led_set(
    device: Led,
    level: Annotated[Percent, Trait.LEVEL] | None = None,
    color: Annotated[Color, Trait.COLOR] | None = None,
) -> Move:
    """Set a light's level or colour"""
    return Move("set", level=level, color=color)


@command("led dim", ja="ライトを暗くする", effect="moves", takes_for=True, needs=Trait.LEVEL)
def led_dim(device: Led, by: Amount = 20) -> Move:
    """Make a light dimmer"""
    return Move("adjust", by=-by)


@command("led brighten", ja="ライトを明るくする", effect="moves", takes_for=True, needs=Trait.LEVEL)
def led_brighten(device: Led, by: Amount = 20) -> Move:
    """Make a light brighter"""
    return Move("adjust", by=by)


@command("led blink", ja="ライトを点滅させる", effect="moves", takes_for=True)
def led_blink(
    device: Led, times: Times | None = None, interval: Annotated[float, Duration(0.05, 60)] = 0.5
) -> Move:
    """Blink a light, three times unless told otherwise"""
    return Move("blink", times=times, interval=interval)


LED = Kind(
    "led",
    noun={"en": "a light", "ja": "ライト"},
    traits={Trait.OUTPUT, Trait.ON_OFF},
    default_driver="gpio",
    classes=("light", "heater"),
    commands=(led_on, led_off, led_toggle, led_set, led_dim, led_brighten, led_blink),
    controls={
        Control.ON: led_on,
        Control.OFF: led_off,
        Control.TOGGLE: led_toggle,
        Control.LEVEL: (led_set, "level"),
        Control.COLOR: (led_set, "color"),
        Control.RAISE: (led_brighten, "by"),
        Control.LOWER: (led_dim, "by"),
        Control.BLINK: (led_blink, "times"),
    },
    on_link_loss="keep",
)
