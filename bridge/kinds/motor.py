"""A motor whose speed can be set, and on an H-bridge its direction."""

from typing import Annotated, Literal

from bridge.commands import DeviceState, Move, Note, Percent, Refusal, Sentence, Trait, command
from bridge.commands.arguments import Text
from bridge.commands.fade import Fade
from bridge.devices import Control, Device, Kind
from bridge.devices.describe import describe_switched

Motor = Annotated[str, Text("device", "motor")]
Direction = Annotated[Literal["forward", "reverse"], Trait.REVERSES]

_TURNING = {
    "forward": Sentence("state_forward", en="{state} It runs forward.", ja="{state}正転です。"),
    "reverse": Sentence("state_reverse", en="{state} It runs in reverse.", ja="{state}逆転です。"),
}
ONE_WAY = Sentence(
    "motor_one_way",
    en="{device:device} turns only one way. Reversing needs `driver: hbridge`.",
    ja="{device:device}は一方向にしか回りません。逆転には `driver: hbridge` が必要です。",
)


@command("motor on", ja="モーターを回す", effect="moves", takes_for=True)
def motor_on(
    device: Motor,
    speed: Percent | None = None,
    direction: Direction | None = None,
    fade: Fade | None = None,
) -> Move:
    """Start a motor"""
    return Move("on", level=speed, direction=direction, fade=fade)


@command("motor off", ja="モーターを止める", effect="moves", takes_for=True)
def motor_off(device: Motor, fade: Fade | None = None) -> Move:
    """Stop a motor"""
    return Move("off", fade=fade)


@command(
    "motor set",
    ja="モーターの速さを変える",
    effect="moves",
    takes_for=True,
    needs_one_of=("speed", "direction"),
)
def motor_set(
    device: Motor,
    speed: Percent | None = None,
    direction: Direction | None = None,
    fade: Fade | None = None,
) -> Move:
    """Set a motor's speed"""
    return Move("set", level=speed, direction=direction, fade=fade)


def prepare(device: Device, move: Move) -> Move:
    if device.has(Trait.REVERSES) or "direction" not in move.args:
        return move
    if move.args["direction"] != "forward":
        raise Refusal(ONE_WAY(device=device.name))
    return move.given(direction=None)


def describe(device: Device, state: DeviceState) -> Note:
    plain, turning = describe_switched(device, state), state.values.get("direction")
    return _TURNING[turning](state=plain) if turning else plain


MOTOR = Kind(
    "motor",
    noun={"en": "a motor", "ja": "モーター"},
    traits={Trait.OUTPUT, Trait.ON_OFF},
    default_driver="pwm",
    classes=(None, "fan", "pump"),
    commands=(motor_on, motor_off, motor_set),
    controls={Control.ON: motor_on, Control.OFF: motor_off, Control.LEVEL: (motor_set, "speed")},
    prepare=prepare,
    describe=describe,
)
