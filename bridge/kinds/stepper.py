"""A stepper motor that moves something along a travel, such as a curtain."""

from collections.abc import Mapping
from typing import Annotated, Any

from bridge.commands import DeviceState, Move, Note, Percent, Sentence, Trait, command
from bridge.commands.arguments import Text
from bridge.devices import Control, Device, Kind
from bridge.devices.failures import LOST

Stepper = Annotated[str, Text("device", "stepper")]

CLOSED = Sentence("stepper_closed", en="closed", ja="全閉")
OPEN = Sentence("stepper_open", en="open", ja="全開")
PARTLY = Sentence("stepper_partly", en="{percent}% open", ja="開度 {percent}%")
RESTING = Sentence(
    "stepper_resting",
    en="{device:device} is {place} (assumed, from counting its steps).",
    ja="{device:device}は{place}です（ステップ数からの推定）。",
)
MOVING = Sentence(
    "stepper_moving",
    en="{device:device} is moving from {percent}% to {target}% open (assumed).",
    ja="{device:device}は開度 {percent}% から {target}% へ動いています（推定）。",
)
HOMING = Sentence(
    "stepper_homing",
    en="{device:device} is moving to {target}% open, from an unknown place.",
    ja="{device:device}は不明な位置から開度 {target}% へ動いています。",
)


@command("stepper move", ja="ステッピングモーターを動かす", effect="moves", hint="0 is closed")
def stepper_move(device: Stepper, percent: Percent) -> Move:
    """Move a stepper to a percentage of its travel"""
    return Move("move", percent=percent)


@command("stepper halt", ja="ステッピングモーターをその場で止める", effect="moves")
def stepper_halt(device: Stepper) -> Move:
    """Halt a stepper where it is"""
    return Move("halt")


def position_of(device: Device, values: Mapping[str, Any]) -> str | None:
    if values.get("moving") or values.get("lost"):
        return None
    return {0: "closed", 100: "open"}.get(values.get("percent", -1))


def describe(device: Device, state: DeviceState) -> Note:
    percent, target = state.values["percent"], state.values["target"]
    if state.values["moving"]:
        return (HOMING if state.values["lost"] else MOVING)(
            device=device.name, percent=percent, target=target
        )
    if state.values["lost"]:
        return LOST(device=device.name)
    place = {0: CLOSED, 100: OPEN}.get(percent, PARTLY)
    return RESTING(device=device.name, place=place(percent=percent))


STEPPER = Kind(
    "stepper",
    noun={"en": "a stepper", "ja": "ステッピングモーター"},
    traits={Trait.OUTPUT, Trait.POSITION},
    classes=("cover", "valve", "lock"),
    commands=(stepper_move, stepper_halt),
    controls={Control.TRAVEL: (stepper_move, "percent"), Control.HALT: stepper_halt},
    on_link_loss="keep",
    position_of=position_of,
    describe=describe,
)
