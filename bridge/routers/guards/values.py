"""Whether an order gives the direction and the figures of a step."""

import re
from collections.abc import Iterator, Sequence

from bridge.commands import Catalog, Command, Note, Param, Step, Trait, Value, fold
from bridge.commands.arguments import Duration
from bridge.config import BUILTIN, Device
from bridge.routers.guards.effects import AIM, SUPPORTS, Effects, Start
from bridge.routers.guards.names import is_free_text
from bridge.routers.phrases import Role
from bridge.routers.tolerant import Clause, Message, Mood
from bridge.routers.tolerant.spans import has

_SIDES = {True: {"on", "open"}, False: {"off", "close"}}
_WHOLE_WAYS = {"on", "open", "close"}
_TIMED = {"for", "until", "fade"}
_LENGTHS = ("for", "after", "within", "span", "interval", "fade", "since")


class ValueGuard:
    def __init__(self, catalog: Catalog, effects: Effects) -> None:
        self._catalog = catalog
        self._effects = effects

    def unsaid(self, message: Message, order: Clause, start: Start) -> Note | None:
        """A figure or a choice that the order lacks. With none, its verb has to say which way."""
        device, step = start.device, start.step
        command = self._catalog[step.command]
        directed = bool(_ways_asked(order, device) & self._effects.ways(step, device))
        if directed and self._effects.is_plain(step, device):
            return None  # "open" says 100%, and "off" the code of that name
        values = list(_own_values(command, step))
        for param, value in values:
            if not (is_free_text(param) or _says(message, order, value)):
                return _not_said(value)
        if directed or values or _has_verb_of(command, order):
            return None
        return Note("doubt_no_direction", device=device.name)

    def lost_degree(self, message: Message, order: Clause, start: Start) -> str | None:
        """The "a bit", "halfway" or "briefly" of an order whose step goes all the way."""
        step, device = start.step, start.device
        whole = self._effects.ways(step, device) & _WHOLE_WAYS
        if not (whole and self._effects.is_plain(step, device)):
            return None
        # Before the thing, ちょっと only softens the request.
        first = order.things[0].start if order.things else order.start
        for token in order.tokens:
            slot, value = token.roles.get(Role.SLOT, (None, None))
            partly = slot in ("level", "share") and value not in (0, 100)
            slightly = Role.SLIGHTLY in token.roles and token.start > first
            vaguely = has(token, (Role.VAGUE, Role.GRADUAL))
            if partly or ((slightly or vaguely) and not step.args.keys() & _TIMED):
                return message.quote(token)
        return None

    def unsaid_by_plugins(self, message: Message, steps: Sequence[Step]) -> Iterator[Note]:
        """A plugin's command that has no device may still move something, by any amount."""
        slots = (said for _, said in message.values(Role.SLOT) if isinstance(said, int | float))
        # It may count in minutes.
        said = [*message.values(Role.NUMBER), *(n / per for n in slots for per in (1, 60, 3600))]
        for step in steps:
            command = self._catalog[step.command]
            if not (command.target or BUILTIN.get(command.name)):
                figures = (v for _, v in _own_values(command, step) if type(v) in (int, float))
                yield from (_not_said(figure) for figure in figures if figure not in said)


def _ways_asked(order: Clause, device: Device) -> set[str]:
    if order.mood is not Mood.ORDER:
        return set()
    ways = set(SUPPORTS.get(order.action, ()))
    if "up" in ways and not (device.has(Trait.LEVEL) or device.thermostat):
        return ways | {"on"}  # "crank up the extractor", which has one speed
    # A class's own verb comes first: 鍵をかけて locks, where エアコンをかけて switches on.
    sides = (verb.get(device.device_class.name) for verb in order.values(Role.CLASS_VERB))
    own = {way for side in sides if side is not None for way in _SIDES[side]}
    return own if own and ways <= _WHOLE_WAYS else ways


def _has_verb_of(command: Command, order: Clause) -> bool:
    """As in "beep", "toggle", or a plugin's "feed"."""
    verb = command.name.split()[-1]
    if BUILTIN.get(command.name):
        return order.mood is Mood.ORDER and order.action == verb
    return any(fold(token.text) == verb for token in order.tokens)


def _own_values(command: Command, step: Step) -> Iterator[tuple[Param, Value]]:
    """Its figures and choices. Lengths of time have their own guard."""
    for param in command.own_params:
        given = param.name in step.args and step.args[param.name] != param.default
        if given and param.name not in AIM and not isinstance(param.type, Duration):
            yield param, step.args[param.name]


def _says(message: Message, order: Clause, value: Value) -> bool:
    slots = [said for slot, said in order.values(Role.SLOT) if slot not in _LENGTHS]
    if isinstance(value, int | float):
        return value in (*slots, *order.values(Role.NUMBER))
    name = fold(str(value))
    for said in (*slots, *order.values(Role.CHOICE, Role.POSITION)):
        if name in map(fold, map(str, said if isinstance(said, tuple) else (said,))):
            return True
    return bool(re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", fold(message.quote(order))))


def _not_said(value: Value) -> Note:
    return Note("doubt_name", name=f"{value:g}" if isinstance(value, float) else value)
