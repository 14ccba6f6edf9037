"""A light: a plain LED, a dimmed one, or a strip."""

from dataclasses import replace
from typing import Annotated, Literal

from bridge.commands import Color, DeviceState, Move, Note, Percent, Range, Sentence, Trait, command
from bridge.commands.arguments import Duration, Text, Times
from bridge.commands.fade import Fade
from bridge.devices import Control, Device, Kind
from bridge.devices.describe import describe_switched

Led = Annotated[str, Text("device", "led", free_pins=True)]
Amount = Annotated[int, Range(1, 100, "%")]

WITH_EFFECT = Sentence(
    "state_effect",
    en="{state} Its effect is {effect}.",
    ja="{state}エフェクトは {effect} です。",
)


@command("led on", ja="ライトをつける", effect="moves", takes_for=True)
def led_on(device: Led, fade: Fade | None = None) -> Move:
    """Turn a light on"""
    return Move("on", fade=fade)


@command("led off", ja="ライトを消す", effect="moves", takes_for=True)
def led_off(device: Led, fade: Fade | None = None) -> Move:
    """Turn a light off"""
    return Move("off", fade=fade)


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
    fade: Fade | None = None,
) -> Move:
    """Set a light's level or colour"""
    return Move("set", level=level, color=color, fade=fade)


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


@command(
    "led effect",
    ja="LEDテープの光り方を変える",
    effect="moves",
    takes_for=True,
    needs=Trait.EFFECTS,
)
def led_effect(device: Led, effect: Literal["rainbow", "breathe", "chase", "fire"]) -> Move:
    """Run an effect on a strip"""
    return Move("effect", effect=effect)


def describe(device: Device, state: DeviceState) -> Note:
    if "effect" not in state.values:
        return describe_switched(device, state)
    # A rainbow or a fire has no one colour.
    own_colors = state.values["effect"] in ("rainbow", "fire")
    plain = describe_switched(device, replace(state, color=None) if own_colors else state)
    return WITH_EFFECT(state=plain, effect=state.values["effect"])


LED = Kind(
    "led",
    noun={"en": "a light", "ja": "ライト"},
    traits={Trait.OUTPUT, Trait.ON_OFF},
    default_driver="gpio",
    classes=("light", "heater"),
    commands=(led_on, led_off, led_toggle, led_set, led_dim, led_brighten, led_blink, led_effect),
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
    describe=describe,
)
