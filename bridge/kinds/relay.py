"""A relay, or anything else that is only on or off."""

from typing import Annotated

from bridge.commands import Move, Trait, command
from bridge.commands.arguments import Text
from bridge.devices import Control, Kind

Relay = Annotated[str, Text("device", "relay", free_pins=True)]


@command("relay on", ja="リレーを入れる", effect="moves", takes_for=True)
def relay_on(device: Relay) -> Move:
    """Turn a relay on"""
    return Move("on")


@command("relay off", ja="リレーを切る", effect="moves", takes_for=True)
def relay_off(device: Relay) -> Move:
    """Turn a relay off"""
    return Move("off")


@command("relay toggle", ja="リレーを切り替える", effect="moves", takes_for=True)
def relay_toggle(device: Relay) -> Move:
    """Switch a relay over"""
    return Move("toggle")


RELAY = Kind(
    "relay",
    noun={"en": "a relay", "ja": "リレー"},
    traits={Trait.OUTPUT, Trait.ON_OFF},
    default_driver="gpio",
    classes=("switch", "light", "fan", "pump", "valve", "heater", "lock", "cover"),
    commands=(relay_on, relay_off, relay_toggle),
    controls={Control.ON: relay_on, Control.OFF: relay_off, Control.TOGGLE: relay_toggle},
)
