"""A motor whose speed can be set."""

from typing import Annotated

from bridge.commands import Move, Percent, Trait, command
from bridge.commands.arguments import Text
from bridge.devices import Control, Kind

Motor = Annotated[str, Text("device", "motor")]


@command("motor on", ja="モーターを回す", effect="moves", takes_for=True)
def motor_on(device: Motor, speed: Percent | None = None) -> Move:
    """Start a motor"""
    return Move("on", level=speed)


@command("motor off", ja="モーターを止める", effect="moves")
def motor_off(device: Motor) -> Move:
    """Stop a motor"""
    return Move("off")


@command("motor set", ja="モーターの速さを変える", effect="moves", takes_for=True)
def motor_set(device: Motor, speed: Percent) -> Move:
    """Set a motor's speed"""
    return Move("set", level=speed)


MOTOR = Kind(
    "motor",
    noun={"en": "a motor", "ja": "モーター"},
    traits={Trait.OUTPUT, Trait.ON_OFF},
    default_driver="pwm",
    classes=(None, "fan", "pump"),
    commands=(motor_on, motor_off, motor_set),
    controls={Control.ON: motor_on, Control.OFF: motor_off, Control.LEVEL: (motor_set, "speed")},
)
