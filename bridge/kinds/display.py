"""A small screen that shows a line of text."""

from typing import Annotated

from bridge.commands import DeviceState, Move, Note, Sentence, Trait, command
from bridge.commands.arguments import Text
from bridge.devices import Device, Kind, Option
from bridge.forms import keys

Display = Annotated[str, Text("device", "display")]

SHOWS = Sentence(
    "display_shows",
    en="{device:device} shows “{text}”.",
    ja="{device:device}に「{text}」と表示しています。",
)
BLANK = Sentence(
    "display_blank", en="{device:device} is blank.", ja="{device:device}には何も表示していません。"
)


class _Words(Text):
    takes_the_rest = True
    """Typed, it needs no quotes: `display show screen back at five`."""


@command("display show", ja="ディスプレイに文字を表示する", effect="moves")
def display_show(device: Display, text: Annotated[str, _Words(verbatim=True)]) -> Move:
    """Show text on a display"""
    return Move("show", text=text)


@command("display clear", ja="ディスプレイの表示を消す", effect="moves")
def display_clear(device: Display) -> Move:
    """Blank a display"""
    return Move("show", text="")


def describe(device: Device, state: DeviceState) -> Note:
    text = state.values.get("text")
    return SHOWS(device=device.name, text=text) if text else BLANK(device=device.name)


DISPLAY = Kind(
    "display",
    noun={"en": "a display", "ja": "ディスプレイ"},
    traits={Trait.OUTPUT},
    default_driver="ssd1306",
    options={"shows": Option(keys.NAMES, "Readings to keep on it, such as air.co2.")},
    commands=(display_show, display_clear),
    on_link_loss="keep",
    describe=describe,
)
