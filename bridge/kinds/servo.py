"""A hobby servo, moved to an angle or to one of its named positions."""

from collections.abc import Mapping
from typing import Annotated, Any

from bridge.commands import DeviceState, Move, Note, Range, Refusal, Sentence, Trait, command, fold
from bridge.commands.arguments import Text
from bridge.devices import Control, Device, Kind, Option
from bridge.forms import keys
from bridge.forms.shapes import Named

Servo = Annotated[str, Text("device", "servo")]

_RESTING = ("rest", "release", "released", "idle", "home", "neutral", "center", "待機")

AT_POSITION = Sentence(
    "state_position",
    en="{device:device} is set to {position} ({angle}°).",
    ja="{device:device}は「{position:word}」（{angle}°）に設定されています。",
)
AT_ANGLE = Sentence(
    "state_angle",
    en="{device:device} is set to {angle}°.",
    ja="{device:device}は {angle}° に設定されています。",
)
NOT_MOVED = Sentence(
    "state_no_angle",
    en="The position of {device:device} is unknown: it has not been moved since its board started.",
    ja="{device:device}の位置は不明です（ボードの起動後、まだ動かしていません）。",
)


@command(
    "servo move",
    ja="サーボを動かす",
    effect="moves",
    takes_for=True,
    needs_one_of=("position", "angle"),
)
def servo_move(
    device: Servo,
    position: Annotated[str, Text("position")] | None = None,
    angle: Annotated[float, Range(0, 180, "°")] | None = None,
) -> Move:
    """Move a servo to a named position or an angle"""
    return Move("angle", position=position, angle=angle)


def prepare(device: Device, move: Move) -> Move:
    """A board knows angles only."""
    positions: Mapping[str, float] = device.options["positions"]
    angle = positions[move.args["position"]] if "position" in move.args else move.args["angle"]
    if move.args.get("angle", angle) != angle:
        raise Refusal(Note("position_or_angle"))
    home = _home(device, angle) if move.duration else None
    return move.given(position=None, angle=angle, home=home)


def _home(device: Device, pressed: float) -> float | None:
    """Where a press ends if the board does not know where the servo was: at its named rest."""
    positions: Mapping[str, float] = device.options["positions"]
    others = {fold(name): angle for name, angle in positions.items() if angle != pressed}
    resting = (*device.device_class.closed_positions, *_RESTING)
    named = (others[name] for name in resting if name in others)
    return next(named, next(iter(others.values()), None))


def position_of(device: Device, values: Mapping[str, Any]) -> str | None:
    positions: Mapping[str, float] = device.options["positions"]
    angle = values.get("angle")
    near = (name for name, at in positions.items() if angle is not None and abs(at - angle) < 0.1)
    return next(near, None)


def describe(device: Device, state: DeviceState) -> Note:
    """As commanded: a servo cannot report where it is."""
    if "angle" not in state.values:
        return NOT_MOVED(device=device.name)
    angle = f"{round(state.values['angle'], 1):g}"
    if position := position_of(device, state.values):
        return AT_POSITION(device=device.name, position=position, angle=angle)
    return AT_ANGLE(device=device.name, angle=angle)


SERVO = Kind(
    "servo",
    noun={"en": "a servo", "ja": "サーボ"},
    traits={Trait.OUTPUT, Trait.POSITION},
    default_driver="servo",
    classes=(None, "lock", "cover", "valve"),
    options={
        "positions": Option(
            Named(keys.ANGLE), "A servo's named angles.", default={}, names="position"
        )
    },
    commands=(servo_move,),
    controls={Control.POSITION: (servo_move, "position"), Control.ANGLE: (servo_move, "angle")},
    on_link_loss="keep",
    prepare=prepare,
    position_of=position_of,
    describe=describe,
)
