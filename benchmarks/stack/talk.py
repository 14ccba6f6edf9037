"""The set-up, and what people say to it."""

import json
import random
from dataclasses import dataclass
from functools import cache
from typing import Literal

from bridge.commands import Person

PEOPLE = (
    Person("terminal", "owner", "owner", owner=True),
    Person("discord", "1001", "keyholder", place="7"),
    Person("discord", "1002", "member", place="7"),
)
LAMPS = ("lamp", "beacon")
RELAYS = ("heater", "valve", "kiln", "mister", "strike")
KEPT = "filter"
THERMOSTAT = "tank"
AUTOMATIC = "dripper"
"""Only a rule and a schedule run it."""
DOSER = "doser"
"""Only repeating jobs and rules from the chat run it."""
GUARDED = ("topoff", "skimmer")
"""By `off_when`, while the water is hot: one by its own board, and one by the bridge."""
CUT_OUTS = {"water": "heater", "oven": "kiln"}
"""Each probe, and what its rule switches off."""

# Nothing here goes off by itself, so a lost off stays to be seen.
_SET_UP = """
language: en
timezone: America/New_York
router: {order: [phrases, dify], timeout: 20s}
groups: {keyholders: {users: ["1001"]}, members: {users: ["1001", "1002"]}}
boards:
  radio: {model: esp32, link: mqtt}
  cable: {model: pico, link: serial}
devices:
  lamp: {kind: led, board: radio, pin: 4}
  heater: {kind: relay, board: radio, pin: 13, on_link_loss: keep}
  valve: {kind: relay, board: radio, pin: 14, on_link_loss: keep}
  strike: {kind: relay, board: radio, pin: 16, on_link_loss: keep, confirm: true,
           allow: [keyholders]}
  water: {kind: sensor, driver: adc, board: radio, pin: 34, interval: 5s}
  beacon: {kind: led, board: cable, pin: 4}
  kiln: {kind: relay, board: cable, pin: 13, on_link_loss: keep}
  mister: {kind: relay, board: cable, pin: 14, on_link_loss: keep}
  dripper: {kind: relay, board: cable, pin: 15}
  oven: {kind: sensor, driver: adc, board: radio, pin: 35, interval: 5s}
  soil: {kind: sensor, driver: adc, board: cable, pin: 26, interval: 10s}
%(devices)s
rules:
  hot_water: {when: water > 80, run: [relay off heater]}
  hot_oven: {when: oven > 80, run: [relay off kiln]}
  dry: {when: soil < 20, run: [relay on dripper for=1s]}
%(more)s
"""

_STOPS = (
    "stop",
    "stop",
    "stop everything",
    "緊急停止",
    "stop everything, the pump is flooding!",
    "STOP! the tank is overflowing",
    "緊急停止！水があふれてる",
    "stop\nled on nonsense",
    "stop\n" + "x" * 4000,
)
_SENTENCES = {
    True: ("turn on the {}", "switch the {} on", "{}をつけて"),
    False: ("turn off the {}", "{} off", "{}を消して"),
}
_LOOSE = "zorb qq, the {} needs to be on"
CHAT = "what a lovely zorb qq"


_NEWER_DEVICES = """
  filter: {kind: relay, board: radio, pin: 17, on_link_loss: keep, on_stop: keep}
  cold: {kind: sensor, driver: adc, board: cable, pin: 27, interval: 10s}
  tank: {kind: relay, board: cable, pin: 16, thermostat: {sensor: cold, target: 80, band: 1}}
  doser: {kind: relay, board: cable, pin: 17}
  topoff: {kind: relay, board: radio, pin: 19, on_link_loss: keep, off_when: [water > 80]}
  skimmer: {kind: relay, board: cable, pin: 18, on_link_loss: keep, off_when: [water > 80]}
"""
_SCHEDULES = "schedules: {drip: {every: 1m, run: [relay on dripper for=1s]}}"
_SPARE = "  spare: {kind: led, board: radio, pin: 18}"


@cache
def set_up_text(*, basic: bool, edited: bool = False) -> str:
    devices = "" if basic else _NEWER_DEVICES + _SPARE * edited
    return _SET_UP % {"devices": devices, "more": "" if basic else _SCHEDULES}


@dataclass(frozen=True)
class Wish:
    device: str
    on: bool
    delay: float = 0
    waits: bool = False
    """Its delay is a `wait` in the same message."""
    returns: float = 0
    """It is an "off" for this long, which comes to an "on"."""


@dataclass(frozen=True)
class Message:
    text: str
    wishes: tuple[Wish, ...] = ()
    kind: Literal["order", "stop", "resume", "cancel", "other"] = "order"
    job: int | None = None
    """The one that it cancels or skips. None is all of them."""
    makes: str | None = None
    """A `job` or a `rule` for the doser."""
    ends: str | None = None
    """All of the doser's that are of this sort."""


class Talk:
    """`basic` keeps to what pintalk 0.1.0 understood."""

    def __init__(self, dice: random.Random, *, basic: bool) -> None:
        self._dice = dice
        self._switched = LAMPS + RELAYS + (() if basic else (KEPT, THERMOSTAT, *GUARDED))
        newer = (
            (self._scene, 6),
            (self._off_for, 2),
            (self._conditional, 2),
            (self._hold, 2),
            (self._standing, 4),
        )
        self._makers, self._weights = zip(
            *(() if basic else newer),
            (self._typed, 30),
            (self._sentence, 8),
            (self._later, 14),
            (self._on_then_off, 8),
            (self._two, 6),
            (self._group, 5),
            (self._for_the_model, 3),
            (lambda: Message(CHAT, kind="other"), 2),
            (lambda: Message("status", kind="other"), 2),
            (lambda: Message("resume", kind="resume"), 2),
            (self.stop, 1.5),
            (self._cancel, 2),
            strict=True,
        )
        self.last_job = 0

    def message(self) -> Message:
        message: Message = self._dice.choices(self._makers, self._weights)[0]()
        return message

    def stop(self) -> Message:
        return Message(self._dice.choice(_STOPS), kind="stop")

    def second_thoughts(self) -> tuple[Message, Message]:
        """An order that goes to the model, and the off that takes it back."""
        order = self._for_the_model()
        return order, _typed(Wish(order.wishes[0].device, False))

    def _wish(self, delay: float = 0) -> Wish:
        return Wish(self._dice.choice(self._switched), self._dice.random() < 0.55, delay)

    def _delay(self) -> int:
        return self._dice.choice((1, 2, 3, 5, 8))

    def _typed(self) -> Message:
        return _typed(self._wish())

    def _sentence(self) -> Message:
        wish = Wish(self._dice.choice(("lamp", "heater", "mister")), self._dice.random() < 0.5)
        return Message(self._dice.choice(_SENTENCES[wish.on]).format(wish.device), (wish,))

    def _later(self) -> Message:
        wish = self._wish()
        return _typed(Wish(wish.device, self._dice.random() < 0.3, self._delay()))

    def _on_then_off(self) -> Message:
        device = self._wish().device
        return _typed(Wish(device, True), Wish(device, False, self._delay()))

    def _two(self) -> Message:
        devices = self._dice.sample(self._switched, 2)
        return _typed(*(Wish(device, self._dice.random() < 0.5) for device in devices))

    def _group(self) -> Message:
        on, delay = self._dice.random() < 0.5, self._dice.choice((0, 0, self._delay()))
        text = f"led {'on' if on else 'off'} kind=led" + (f" after={delay}s" if delay else "")
        return Message(text, tuple(Wish(lamp, on, delay) for lamp in LAMPS))

    def _for_the_model(self) -> Message:
        device = self._dice.choice(("heater", "kiln", "mister"))
        return Message(_LOOSE.format(device), (Wish(device, True),))

    def _cancel(self) -> Message:
        job = max(1, self.last_job - self._dice.randrange(2))
        return Message(f"cancel {job}", kind="cancel", job=job)

    def _scene(self) -> Message:
        device, delay = self._wish().device, self._delay()
        on, off = _typed(Wish(device, True)), _typed(Wish(device, False))
        wishes = Wish(device, True), Wish(device, False, delay, waits=True)
        return Message(f"{on.text}; wait {delay}s; {off.text}", wishes)

    def _off_for(self) -> Message:
        device, length = self._dice.choice(("heater", "valve", "kiln")), self._delay()
        return Message(f"relay off {device} for={length}s", (Wish(device, True, returns=length),))

    def _conditional(self) -> Message:
        plain = _typed(Wish(self._wish().device, True, self._delay()))
        return Message(f'{plain.text} only_if="water < 80"', plain.wishes)

    def _standing(self) -> Message:
        dose = f"relay on {DOSER} for=1s"
        return self._dice.choice(
            (
                Message(f"{dose} every=1m", kind="other", makes="job"),
                Message(f'rule add when="soil < 20" run="{dose}"', kind="other", makes="rule"),
                Message(f"cancel {DOSER}", kind="other", ends="job"),
                Message("rule remove all", kind="other", ends="rule"),
            )
        )

    def _hold(self) -> Message:
        return self._dice.choice(
            (
                Message("pause for=4s", kind="other"),
                Message("pause for=4s", kind="other"),
                Message(f"skip {self.last_job}", kind="cancel", job=self.last_job),
                Message("cancel all", kind="cancel"),
            )
        )


def model_answer(text: str) -> str:
    devices = [device for device in RELAYS if text == _LOOSE.format(device)]
    return json.dumps({"steps": [{"command": "relay on", "args": {"device": d}} for d in devices]})


def _typed(*wishes: Wish) -> Message:
    lines = (
        f"{'led' if wish.device in LAMPS else 'relay'} {'on' if wish.on else 'off'} {wish.device}"
        + (f" after={wish.delay}s" if wish.delay else "")
        for wish in wishes
    )
    return Message("; ".join(lines), wishes)
