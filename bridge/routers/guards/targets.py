"""A plan that moves something else than the message names, or moves it another way."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import get_args

from bridge.commands import GROUP, Catalog, Language, Note, Step, fold
from bridge.config import Config, Device
from bridge.routers.guards.message import DEVICE_ROLES, NAME_ROLES, Clause, Message, Span, has
from bridge.routers.phrases.lexer import Token
from bridge.routers.phrases.quantities import Named
from bridge.routers.phrases.vocabulary import load_vocabulary, position_names

Key = tuple[str, object]
"""A way to mean a device: its name, its kind, its pin, or as one of all."""

# For what an order says, the ways of a step that go against it.
_AGAINST = {
    said: set(ways.split())
    for words, ways in {
        "on run light": "off toggle",
        "off stop unlight": "on toggle up down",
        "up brighter faster stronger": "off down",
        "down dimmer slower weaker": "up",
        "open unlock": "close",
        "close lock": "open",
    }.items()
    for said in words.split()
}
_WAYS = {"off": "off", "toggle": "toggle", "dim": "down", "brighten": "up"}
_AMOUNTS = ("level", "share", "by", "angle", "times", "tone")


class Targets:
    def __init__(self, catalog: Catalog, config: Config) -> None:
        self._catalog = catalog
        self._config = config

    def doubts(
        self, message: Message, changes: Sequence[Step], steps: Sequence[Step]
    ) -> Iterator[Note]:
        """`steps` is the whole plan, and `changes` the part that does more than read."""
        moves = [step for step in changes if self._catalog[step.command].target]
        if unsaid := [note for step in changes for note in self._unsaid(message, step)]:
            yield unsaid[0]
            return
        # The first step for each device: a later one may rightly undo it.
        moved = {d.name: (d, step) for step in reversed(moves) for d in self._devices(step)}
        if not moved:
            return
        if room := _missing_room(message):
            yield Note("doubt_room", said=room)
        elif stray := self._stray(message, [device for device, _ in moved.values()], steps):
            yield Note("doubt_device", device=stray.name)
        elif _opposed(message, self._config, moved.values()):
            yield Note("doubt_direction")
        elif amount := _lost_amount(message, changes):
            yield Note("doubt_amount", said=amount)

    def _unsaid(self, message: Message, step: Step) -> Iterator[Note]:
        """What the model cannot know, and so can only have guessed."""
        args = step.args
        if self._catalog[step.command].target and "pin" in args:
            if not _says_pin(message, args["pin"]):
                yield Note("doubt_pin", pin=args["pin"])
            chosen = "board" in args and len(self._devices(step.without("board"))) > 1
            if chosen and fold(str(args["board"])) not in map(fold, message.values("board")):
                yield Note("doubt_name", name=args["board"])
        if step.command == "cancel" and args.get("job") not in (None, *message.values("number")):
            yield Note("doubt_name", name=args["job"])
        if step.command == "scene run" and (said := message.values("scene")):
            scene = self._config.scene_names.get(fold(str(args.get("scene"))))
            if scene not in (None, *said):
                yield Note("doubt_name", name=scene)

    def _devices(self, step: Step) -> list[Device]:
        """What the gate would select. A name that it would refuse selects nothing."""
        config, args = self._config, step.args
        if self._catalog[step.command].target is None:
            return []
        if "device" in args:
            name = config.device_names.get(fold(str(args["device"])))
            return [config.devices[name]] if name else []
        if "pin" in args:
            on_pin = (device for device in config.targets.values() if device.pin == args["pin"])
            return [d for d in on_pin if fold(str(args.get("board", d.board))) == fold(d.board)]
        if not any(args.get(name) for name in GROUP):
            return []
        kind = self._catalog[step.command].kind or args.get("kind")
        room = config.room_names.get(fold(str(args["room"])), "") if "room" in args else None
        names = args.get("except")
        spared = {
            table.get(fold(name), "")
            for name in (names if isinstance(names, tuple) else ())
            for table in (config.device_names, config.room_names)
        }
        return [
            device
            for device in config.devices.values()
            if kind in (None, device.kind)
            and room in (None, device.room)
            and spared.isdisjoint((device.name, device.room))
        ]

    def _stray(self, message: Message, moved: list[Device], steps: Sequence[Step]) -> Device | None:
        """A moved device that the message leaves out, although it says which it means."""
        spared = set(_excepted(message))
        rooms = set(message.values("room")) - spared
        # A sensor is named as a reason: "the soil is dry" may well start the pump.
        named = {n for n in message.values(*DEVICE_ROLES) if self._moves(n)} - spared
        pins = set(_pins(message.tokens))
        aimed = [device for step in steps for device in self._devices(step)]
        replaced = named - {d.name for d in aimed} or pins - {d.pin for d in aimed}
        aims = [self._aims(clause) for clause in message.clauses]
        # "Fan off, and it's dark in here" leaves the model one more device to choose.
        open_ended = not any(aims) or any(
            clause.has("aside", "unknown", "verb", "state") and not aim
            for clause, aim in zip(message.clauses, aims, strict=True)
        )
        covered = {key for clause in message.clauses for key in _covered(clause, self._config)}
        for device in moved:
            if not spared.isdisjoint((device.name, device.room)):
                return device
            if device.name in named or device.pin in pins:
                continue
            elsewhere = rooms and device.room not in (*rooms, None)
            if elsewhere or (covered.isdisjoint(_keys(device)) and (replaced or not open_ended)):
                return device
        return None

    def _moves(self, name: str) -> bool:
        return self._config.devices[name].kind != "sensor"

    def _aims(self, clause: Clause) -> bool:
        """Whether it says which device, or which kind, is to move."""
        named = any(map(self._moves, clause.values(*DEVICE_ROLES)))
        return named or clause.has("pin") or (clause.orders and bool(_kinds(clause)))


def _kinds(clause: Clause) -> set[str]:
    """The kinds that it names as such: not the "LED" of "the LED on pin 5"."""
    nouns = (t for t in clause.tokens if t is not clause.verb and not has(t, *DEVICE_ROLES))
    return set() if clause.has("pin") else {t.roles["kind"] for t in nouns if has(t, "kind")}


def _covered(clause: Clause, config: Config) -> Iterator[Key]:
    """What it takes in, by name or otherwise: "the lamp", "the lights", "everything"."""
    names = clause.values(*DEVICE_ROLES)
    yield from (("name", name) for name in names)
    yield from (("pin", pin) for pin in _pins(clause.tokens))
    several = clause.has("room", "with", "except", "excepted")
    if (
        clause.has("everything", "everywhere", "all")
        and not _kinds(clause)
        and (several or not names)
    ):
        yield "all", None
    # In "relay on pump" the kind is only the pump's.
    own = set() if several or clause.has("all") else {config.devices[n].kind for n in names}
    for token in clause.tokens:
        if token is clause.verb or has(token, *DEVICE_ROLES) or clause.has("pin"):
            continue
        # "The lamp" is the one that is called a lamp, but "the light" may be any.
        particular = has(token, "specific") and not has(token, "plurals")
        if has(token, "head") and (particular or not has(token, "kind")):
            yield from (("name", name) for name in token.roles["head"])
        elif has(token, "kind") and token.roles["kind"] not in own:
            yield "kind", token.roles["kind"]


def _keys(device: Device) -> tuple[Key, ...]:
    return ("name", device.name), ("kind", device.kind), ("pin", device.pin), ("all", None)


def _excepted(message: Message) -> Iterator[str]:
    """The devices and rooms after "except" or "all ... but", or before 以外."""
    excepting, whole = False, message.has("all", "everything")
    for token in message.tokens:
        if has(token, "except") or (has(token, "but") and whole):
            excepting = True
        elif has(token, "end", "then") or (
            has(token, "verb") and not has(token, "kind", *NAME_ROLES)
        ):
            excepting = False
        elif excepting:
            yield from (token.roles[role] for role in ("device", "room") if role in token.roles)
    for clause in message.clauses:
        marks = [index for index, token in enumerate(clause.tokens) if has(token, "excepted")]
        before = Span(clause.tokens[: marks[-1]] if marks else [])
        yield from before.values("device") or before.values("room")


def _pins(tokens: list[Token]) -> Iterator[float]:
    for index, token in enumerate(tokens):
        if has(token, "pin"):
            beside = tokens[index + 1 : index + 2] + tokens[index - 1 : index]
            yield from [t.roles["number"] for t in beside if has(t, "number")][:1]


def _says_pin(message: Message, pin: object) -> bool:
    """The 5 of "for 5 minutes" and of "to 5%" is no pin."""
    if pin == "LED":
        return "led" in message.values("kind")
    return pin in (list(_pins(message.tokens)) or message.values("number"))


def _missing_room(message: Message) -> str | None:
    """A room in the message that this set-up lacks: its garage light is not the desk lamp."""
    for clause in message.clauses:
        if clause.orders and clause.has("kind", *DEVICE_ROLES):
            # A known name is blanked, since it may hold such a word.
            words = ("_" if has(t, *NAME_ROLES, "part") else t.text for t in clause.tokens)
            if found := _room_words().search(("" if clause.verb_last else " ").join(words)):
                return found[0]
    return None


@cache
def _room_words() -> re.Pattern[str]:
    groups = (g for language in get_args(Language) for g in load_vocabulary(language).room_synonyms)
    words = "|".join(re.escape(word) for group in groups for word in group)
    return re.compile(rf"(?<![a-z])(?:{words})(?![a-z])", re.IGNORECASE)


def _opposed(message: Message, config: Config, moved: Iterable[tuple[Device, Step]]) -> bool:
    actions: defaultdict[Key, set[str]] = defaultdict(set)
    action = ""
    for clause in message.clauses:
        # "Turn off the fan and the lamp": a clause of names alone shares the one before it.
        if clause.action or clause.verb or clause.says("state", "unknown", "slot", "copula"):
            action = clause.action
        keys = list(_covered(clause, config))
        if clause.orders and not keys and not clause.has("unknown"):
            keys = [("all", None)]  # "switch it off"
        for key in keys if action else ():
            actions[key].add(action)
    for device, step in moved:
        said = [action for key in _keys(device) for action in actions[key]]
        if said and all(_way(step) in _AGAINST.get(action, ()) for action in said):
            return True
    return False


def _way(step: Step) -> str:
    if step.command == "servo move":
        position = fold(str(step.args.get("position")))
        for way in ("open", "close"):
            if any(position in position_names(way, language) for language in get_args(Language)):
                return way
        return ""
    if 0 in (step.args.get("level"), step.args.get("speed")):
        return "off"
    return _WAYS.get(step.command.split()[-1], "on" if step.command.count(" ") else "")


def _lost_amount(message: Message, steps: Sequence[Step]) -> str | None:
    """A figure in an order that is nowhere in the plan: 400% does not become 100%."""
    given = [value for step in steps for value in step.args.values()]
    for clause in message.clauses:
        for token in clause.tokens:
            slot, value = token.roles.get("slot", (None, None))
            if token.text.isdigit() and not has(token, "slot") and not clause.has("pin"):
                slot, value = "level", token.roles.get("number")
            # Words such as "low" and "half" leave the figure to the model.
            exact = isinstance(value, float) and not isinstance(value, Named)
            if exact and slot in _AMOUNTS and clause.orders and value not in (*given, 0, 100):
                return message.quote(token)
    return None
