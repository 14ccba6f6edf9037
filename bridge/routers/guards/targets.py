"""A plan that moves something else than the message points to, or moves it another way."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from bridge.commands import Catalog, Command, Note, Step, Trait, fold
from bridge.commands.arguments import Duration, Text
from bridge.commands.plan import STOP
from bridge.config import BUILTIN, Config, Device
from bridge.routers.guards.effects import OPPOSES, Effects
from bridge.routers.guards.orders import firm_orders, has_other_noun
from bridge.routers.phrases import Role
from bridge.routers.phrases.quantities import Named
from bridge.routers.tolerant import Clause, Message, Mood
from bridge.routers.tolerant.pointing import EVERY_DEVICE, Key, covered, excepted, keys_of, pins

_HOLD_BACK = ("stop", "cancel", "skip", "pause")
_AMOUNTS = ("level", "share", "by", "angle", "degrees", "target", "times", "tone")


class TargetGuard:
    def __init__(self, catalog: Catalog, config: Config, effects: Effects) -> None:
        self._catalog = catalog
        self._config = config
        self._effects = effects

    def doubts(
        self, message: Message, changes: Sequence[Step], plan: Sequence[Step]
    ) -> Iterator[Note]:
        """`changes` is the part of the plan that does more than read."""
        if unsaid := [note for step in changes for note in self._unsaid(message, step)]:
            yield unsaid[0]
            return
        moves = [(device, step) for step in changes for device in self._effects.devices(step)]
        if not moves:
            return
        # The first step for each device: a later one may rightly undo it.
        first = {device.name: (device, step) for device, step in reversed(moves)}.values()
        if room := message.missing_room():
            yield Note("doubt_room", said=room)
        elif stray := self._stray(message, [device for device, _ in first], plan):
            yield Note("doubt_device", device=stray.name)
        elif self._is_opposed(message, first):
            yield Note("doubt_direction")
        elif amount := _lost_amount(message, changes):
            yield Note("doubt_amount", said=amount)

    def _unsaid(self, message: Message, step: Step) -> Iterator[Note]:
        """What the model cannot know, and so can only have guessed."""
        args, command = step.args, self._catalog[step.command]
        if command.target and "pin" in args:
            if not _says_pin(message, args["pin"]):
                yield Note("doubt_pin", pin=args["pin"])
            chosen = "board" in args and len(self._effects.devices(step.without("board"))) > 1
            if chosen and fold(str(args["board"])) not in map(fold, message.values(Role.BOARD)):
                yield Note("doubt_name", name=args["board"])
        named = [
            (param.type.names if isinstance(param.type, Text) else None, args[param.name])
            for param in command.own_params
            if param.name in args
        ]
        for names, value in named:
            if (
                names == "scene"
                and not message.has(Role.SCENE)
                and self._effects.only_switches_off(step)
            ):
                continue
            if names in ("job", "rule", "scene", "board") and not self._names(message, value):
                yield Note("doubt_name", name=value)
        vouched = any(
            isinstance(param.type, Text | Duration) and param.name in args and param.name != "board"
            for param in command.own_params
        )
        if not (command.target or vouched or _is_spoken_of(command, message)):
            yield Note("doubt_command", command=command.name)
        elif not (command.target or _needs_no_order(step)):
            orders = firm_orders(message)
            if not orders:
                yield Note("doubt_remark")
            elif not step.args and BUILTIN.get(command.name) and all(map(has_other_noun, orders)):
                yield Note("doubt_command", command=command.name)  # "resume the meeting"

    def _names(self, message: Message, value: object) -> bool:
        """Whether the message holds that number, or any name of that device, scene or board."""
        config, name = self._config, fold(str(value))
        if name.isdigit():
            return int(name) in message.values(Role.NUMBER)
        if name == "all":
            return message.has(Role.ALL, Role.EVERYTHING, Role.JOBS)
        meant = config.scene_names.get(name) or config.device_names.get(name)
        parts = {part for fitting in message.values(Role.PART) for part in fitting}
        said = {*message.devices, *message.values(Role.SCENE), *parts}
        return meant in said or name in fold(message.text)

    def _stray(self, message: Message, moved: list[Device], plan: Sequence[Step]) -> Device | None:
        """A moved device that the message leaves out, although it says which it means."""
        spared = set(excepted(message))
        rooms = set(message.values(Role.ROOM)) - spared
        # A sensor is named as a reason: "the soil is dry" may well be about the pump.
        named = {name for clause in message.clauses for name in self._named(clause)} - spared
        said_pins = set(pins(message.tokens))
        aimed = [device for step in plan for device in self._effects.devices(step)]
        replaced = named - {d.name for d in aimed} or said_pins - {d.pin for d in aimed}
        aims = [self._aims(clause) for clause in message.clauses]
        # "Fan off, and it's dark in here" leaves the model one more device to choose.
        open_ended = not any(aims) or any(
            clause.has(Role.ASIDE, Role.UNKNOWN, Role.VERB, Role.STATE) and not aim
            for clause, aim in zip(message.clauses, aims, strict=True)
        )
        meant = self._meant(message)
        for device in moved:
            if not spared.isdisjoint((device.name, device.room)):
                return device
            if device.name in named or device.pin in said_pins:
                continue
            elsewhere = rooms and device.room not in (*rooms, None)
            if elsewhere or (meant.isdisjoint(keys_of(device)) and (replaced or not open_ended)):
                return device
        return None

    def _meant(self, message: Message) -> set[Key]:
        return {key for clause in message.clauses for key in covered(clause, self._config)}

    def _named(self, clause: Clause) -> set[str]:
        """Its outputs. Outside an order, a word of a name is just a word: "at my desk"."""
        mentions = [m for m in clause.mentions if m.is_exact or clause.mood is Mood.ORDER]
        names = (name for mention in mentions for name in mention.devices)
        return {name for name in names if self._config.devices[name].has(Trait.OUTPUT)}

    def _aims(self, clause: Clause) -> bool:
        """Whether it says which device, or which sort, is to move."""
        if self._named(clause) or clause.has(Role.PIN):
            return True
        sorts = any(mention.has(Role.KIND, Role.CLASS) for mention in clause.things)
        return clause.mood is Mood.ORDER and sorts

    def _is_opposed(self, message: Message, moved: Iterable[tuple[Device, Step]]) -> bool:
        actions: defaultdict[Key, set[str]] = defaultdict(set)
        for clause in message.having(Mood.ORDER):
            keys = list(covered(clause, self._config))
            if not keys and message.refers_back(clause):
                keys = [EVERY_DEVICE]  # "switch it off"
            for key in keys:
                actions[key].add(clause.action)
        for device, step in moved:
            said = [action for key in keys_of(device) for action in actions[key]]
            ways = self._effects.ways(step, device)
            if said and all(ways & OPPOSES.get(action, set()) for action in said):
                return True
        return False


def _needs_no_order(step: Step) -> bool:
    """A stop is never held up, a scene is judged by its steps, and a rule by its condition."""
    return step == STOP or not step.args.keys().isdisjoint(("scene", "when"))


def _is_spoken_of(command: Command, message: Message) -> bool:
    """Whether the message has a word from the name or the summary of a command with no device.

    Of our own that have no argument to check, those that only hold things back need no such word.
    """
    if command.name in _HOLD_BACK:
        return True
    about = fold(" ".join([command.name, command.hint, *command.summary.values()]))
    stems = [word[:4] for word in re.findall("[a-z]{3,}", about) if word not in ("the", "and")]
    stems += re.findall("[\u3400-\u9fff]|[\u30a1-\u30fc]{2,}", about)
    said = fold(message.text)
    return any(re.search(f"(?<![a-z]){stem}", said) for stem in stems)


def _says_pin(message: Message, pin: object) -> bool:
    """The 5 of "for 5 minutes" and of "to 5%" is no pin."""
    if pin == "LED":
        return "led" in fold(message.text)
    return pin in (pins(message.tokens) or message.values(Role.NUMBER))


def _lost_amount(message: Message, steps: Sequence[Step]) -> str | None:
    """A figure in an order that is nowhere in the plan: 400% does not become 100%."""
    given = [value for step in steps for value in step.args.values()]
    for clause in message.having(Mood.ORDER):
        for token in (token for span in clause.quantities for token in span.tokens):
            slot, value = token.roles.get(Role.SLOT, (None, None))
            if token.text.isdigit() and slot is None:
                slot, value = "level", token.roles.get(Role.NUMBER)
            # Words such as "low" and "half" leave the figure to the model.
            exact = isinstance(value, float) and not isinstance(value, Named)
            if exact and slot in _AMOUNTS and value not in (*given, 0, 100):
                return message.quote(token)[:40]
    return None
