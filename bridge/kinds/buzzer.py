"""A piezo buzzer."""

from typing import Annotated

from bridge.commands import DeviceState, Move, Note, Range, Sentence, Trait, command
from bridge.commands.arguments import Text, Times
from bridge.devices import Control, Device, Kind
from bridge.devices.describe import describe_switched, time_left

Buzzer = Annotated[str, Text("device", "buzzer")]

SOUNDING = Sentence(
    "state_sounding",
    en="{device:device} is sounding, with {left:duration} to go.",
    ja="{device:device}が鳴っています（あと{left:duration}）。",
)
PLAYING = Sentence(
    "state_playing",
    en="{device:device} is playing “{tune}”.",
    ja="{device:device}で「{tune}」を再生しています。",
)


@command("buzzer beep", ja="ブザーを鳴らす", effect="moves", takes_for=True)
def buzzer_beep(
    device: Buzzer, times: Times | None = None, tone: Annotated[int, Range(20, 20000, "Hz")] = 2000
) -> Move:
    """Sound a buzzer, once unless told otherwise"""
    return Move("beep", times=times, tone=tone)


@command("buzzer play", ja="ブザーで曲を鳴らす", effect="moves", takes_for=True)
def buzzer_play(device: Buzzer, tune: Annotated[str, Text("tune")]) -> Move:
    """Play one of a buzzer's tunes"""
    return Move("play", tune=tune)


@command("buzzer off", ja="ブザーを止める", effect="moves")
def buzzer_off(device: Buzzer) -> Move:
    """Silence a buzzer"""
    return Move("off")


def describe(device: Device, state: DeviceState) -> Note:
    """The usual "it goes off in 5s" would say that it starts."""
    if "tune" in state.values:
        return PLAYING(device=device.name, tune=state.values["tune"])
    if state.on and (left := time_left(state)) is not None:
        return SOUNDING(device=device.name, left=left)
    return describe_switched(device, state)


BUZZER = Kind(
    "buzzer",
    noun={"en": "a buzzer", "ja": "ブザー"},
    traits={Trait.OUTPUT, Trait.ON_OFF},
    default_driver="buzzer",
    commands=(buzzer_beep, buzzer_play, buzzer_off),
    controls={Control.BEEP: (buzzer_beep, "times"), Control.OFF: buzzer_off},
    on_link_loss="keep",
    describe=describe,
)
