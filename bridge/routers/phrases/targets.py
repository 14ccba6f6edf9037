"""Which devices a noun phrase means. One that fits nothing selects nothing."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from bridge.commands import Language, Note, Step, Trait, Value, fold, language_of
from bridge.config import Config
from bridge.devices import CLASSES, Device
from bridge.routers.phrases.choices import choices_of
from bridge.routers.phrases.clauses import Target, Unplaced
from bridge.routers.phrases.gaps import ALL, DeviceName, Gap, Gaps, RoomName
from bridge.routers.phrases.lexer import Token
from bridge.routers.phrases.roles import Flag, Role

Names = frozenset[str]
NOBODY: Names = frozenset()
_SHOWN = 10
_FEW_TO_LIST = 5
_FEW = 3
"""Up to so many devices are a step each, rather than their kind less all the others."""


class Aim(NamedTuple):
    """The devices that one noun phrase means."""

    names: Names
    group: bool = False
    """They were named by their sort or place, not one by one."""
    room: str | None = None
    excepts: bool = False


class Purpose(NamedTuple):
    """What the devices are wanted for, which narrows what a word can mean."""

    able: Callable[[Device], bool]
    gaps: Gaps
    language: Language
    stops: bool = False


class _Sense(NamedTuple):
    names: Names
    group: bool = False


class DeviceFinder:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.devices = config.targets
        self._order = {name: place for place, name in enumerate(self.devices)}
        self.choices = {name: choices_of(device) for name, device in self.devices.items()}
        self._sorts = {name: self._sort(device) for name, device in self.devices.items()}
        sets: dict[tuple[str, object], set[str]] = defaultdict(set)
        for device in config.devices.values():
            for key in self._keys(device):
                sets[key].add(device.name)
        self._sets = {key: frozenset(names) for key, names in sets.items()}
        self.harmless = self.having("harmless", True)
        self.everyone = frozenset(config.devices)
        self.alike = lru_cache(maxsize=256)(self._find_alike)
        self._rooms = lru_cache(maxsize=256)(self._find_rooms)
        self._group = lru_cache(maxsize=256)(self._find_group)

    def _keys(self, device: Device) -> Iterator[tuple[str, object]]:
        yield from (("kind", device.kind), ("class", device.device_class.name))
        yield from (("room", device.room), ("place", device.room), ("pin", device.pin))
        yield from (("measure", measure) for measure in device.measures)
        yield from (("trait", trait) for trait in device.traits)
        yield from (("choice", word) for word in self.choices[device.name])
        yield "harmless", device.device_class.harmless
        yield "watched by", device.state_from
        yield "board", device.board
        yield "confirm", device.confirm
        if thermostat := device.thermostat:
            yield from (("regulates", thermostat.measure), ("regulated by", thermostat.sensor))
        yield from (("control", control) for control in device.declared_kind.controls)
        # Any relay is a switch until its name or its `class` says more.
        usual = device.device_class.name == device.declared_kind.classes[0]
        yield "classed", bool(device.written_class or device.device_class.harmless or not usual)
        if device.room is None:  # `garage_light` is in the garage, if nothing says otherwise
            words = fold(device.name).split()
            for count in (1, 2):
                if room := self.config.room_names.get(" ".join(words[:count])):
                    yield "place", room

    def _sort(self, device: Device) -> Hashable:
        own = (
            device.name if device.has(Trait.POSITION) or device.thermostat or device.free else None
        )
        return own, device.kind, device.device_class, device.traits, *self.choices[device.name]

    def having(self, key: str, value: object) -> Names:
        return self._sets.get((key, value), NOBODY)

    def with_trait(self, trait: Trait) -> Names:
        return self.having("trait", trait)

    def ordered(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(names, key=self._order.__getitem__))

    def _find_alike(self, names: Names) -> list[tuple[Device, Names]]:
        """The devices in sets that take the same steps, each set with its first device."""
        sorts: dict[Hashable, list[str]] = defaultdict(list)
        for name in self.ordered(names):
            sorts[self._sorts[name]].append(name)
        return [(self.devices[sort[0]], frozenset(sort)) for sort in sorts.values()]

    def able(self, names: Names, test: Callable[[Device], bool]) -> Names:
        return NOBODY.union(*(sort for device, sort in self.alike(names) if test(device)))

    def each(self, names: Iterable[str]) -> list[Aim]:
        if not self.devices.keys() >= set(names):
            raise Unplaced("the last device is no longer there")
        return [Aim(frozenset({name})) for name in names]

    def aim(self, target: Target, excepted: list[Target], purpose: Purpose) -> Aim:
        """For an order. Where several devices fit and one is meant, it asks."""
        unable = None
        for names, group in self._meanings(target, stops=purpose.stops):
            outputs = names & self.with_trait(Trait.OUTPUT)
            if able := self.able(outputs, purpose.able):
                return self._narrowed(
                    Aim(outputs, group, target.room), able, target, excepted, purpose
                )
            unable = unable or outputs or names
        if unable:
            raise Unplaced(Note("phrase_cannot", device=self.ordered(unable)[0]))
        raise self._nothing_there(target)

    def to_read(self, target: Target) -> Aim:
        """For a question, which may as well be answered for every device that fits."""
        for names, group in self._meanings(target):
            if names:
                room = self.config.default_room
                local = names & self.having("place", room) if room else NOBODY
                if (
                    local
                    and not target.room
                    and (Flag.HERE in target.flags or not _is_every(target))
                ):
                    return Aim(local, group, room)
                return Aim(names, group, target.room)
        raise self._nothing_there(target)

    def _meanings(self, target: Target, *, stops: bool = False) -> Iterator[_Sense]:
        """What it could mean, narrowest first: a device, those called so, a whole class or kind."""
        limits = list(target.parts)
        if target.board and not (target.room or target.board_part):
            limits.append(self.having("board", target.board))
        if target.measure and not target.nouns:
            sensors = (self.having("measure", measure) for measure in target.measure)
            limits.append(next(filter(None, sensors), NOBODY))
        elif target.measure:
            limits.append(self._measuring(target))
        if len(target.nouns) > 4:
            return
        if target.board and target.board_part in target.parts:  # "the desk fan" is the desk board's
            yield from self._meanings(replace(target, board=None), stops=stops)
            limits[target.parts.index(target.board_part)] = self.having("board", target.board)
        ladders = [self._senses(noun, target, stops=stops) for noun in target.nouns]
        for senses in product(*ladders):
            sets = [*limits, *(sense.names for sense in senses)]
            sets += [target.within] if target.within is not None else []
            sets += [self.having("place", target.room)] if target.room else []
            names = frozenset.intersection(*sorted(sets, key=len)) if sets else self.everyone
            yield _Sense(names, not limits and all(sense.group for sense in senses))

    def _measuring(self, target: Target) -> Names:
        """A device called "temperature" is that device, whatever it measures."""
        named = (noun.roles.get(Role.DEVICE) for noun in target.nouns if Role.MEASURE in noun.roles)
        return frozenset(filter(None, named)).union(
            *(self.having("measure", measure) for measure in target.measure)
        )

    def _senses(self, noun: Token, target: Target, *, stops: bool) -> list[_Sense]:
        roles, senses = noun.roles, []
        exact = roles.get(Role.DEVICE) or roles.get(Role.PHRASE)
        every, head = _is_every(target), roles.get(Role.HEAD, NOBODY)
        group = self._group(roles.get(Role.CLASS), roles.get(Role.KIND), head)
        # "All the valves" are not only those that are called so. "The lamps" are.
        by_name = Role.SPECIFIC in roles and Role.CLASS in roles and len(head) > 1
        whole = group and (every or (Role.PLURALS in roles and not by_name))
        if exact and not (every and (head or group)):
            senses += [_Sense(frozenset({exact})), _Sense(self.having("watched by", exact))]
        if Role.ACTIVITY in roles:
            senses.insert(
                0 if stops and Role.DEVICE not in roles and not head else len(senses),
                _Sense(roles[Role.ACTIVITY]),
            )
        if head and not whole and Role.MASS not in roles:
            senses.append(_Sense(head))
        if group and not whole and Role.KIND not in roles:
            group &= self.having("classed", True)
        if group:
            senses.append(_Sense(group, group=True))
        if Role.ENTRANCE in roles:  # "unlock the door" is about what holds it
            watched = (self.having("watched by", sensor) for sensor in group | head)
            near, locks = (
                roles.get(Role.PART, NOBODY).union(head, *watched),
                self.having("class", "lock"),
            )
            if stops and (every or _plural(target)):
                senses.insert(0, _Sense(near | locks, group=True))
            senses += [_Sense(near, group=bool(whole)), _Sense(locks, group=True)]
        if Role.PART in roles and (target.measure or noun is not target.nouns[-1]):
            senses.append(_Sense(roles[Role.PART]))
        return senses

    def _find_group(self, class_name: str | None, kind: str | None, called_so: Names) -> Names:
        if class_name is None:
            return self.having("kind", kind)
        side = Trait.READS if CLASSES[class_name].is_input else Trait.OUTPUT
        return self.having("class", class_name) | (called_so & self.with_trait(side))

    def _narrowed(
        self, aim: Aim, able: Names, target: Target, excepted: list[Target], purpose: Purpose
    ) -> Aim:
        flags, nouns = target.flags, [noun.roles for noun in target.nouns]
        harmless = aim.names <= self.harmless
        stopped = purpose.stops and any(Role.ACTIVITY in roles for roles in nouns)
        several = Flag.ONE not in flags and bool(
            _is_every(target) or _plural(target) or excepted or stopped or not nouns
        )
        left_out = self._excluded(excepted, aim.names) if excepted else NOBODY
        anywhere = Flag.HERE not in flags and (_is_every(target) or stopped)
        room = self.config.default_room
        if not (target.room or anywhere) and (len(aim.names) > 1 or Flag.HERE in flags):
            local = aim.names & self.having("place", room) if room else NOBODY
            if local & able and left_out <= local and not any(t.room for t in excepted):
                aim, able = Aim(local, aim.group, room), local & able
            elif room and Flag.HERE in flags and able.isdisjoint(self.having("room", None)):
                raise self._nothing_there(replace(target, room=room))
        if left_out:
            aim, able = aim._replace(names=aim.names - left_out, excepts=True), able - left_out
        if not able:
            raise Unplaced("the exceptions leave nothing")
        # "The light" of a room is all of its lights.
        several |= bool(aim.group and harmless and aim.room and Flag.ONE not in flags) and not any(
            Role.SPECIFIC in roles for roles in nouns
        )
        if not several and len(able) > 1:
            return self._ask(aim, able, target, purpose, by_room=len(able) > _SHOWN and aim.group)
        if not several:
            aim = Aim(able, aim.group and harmless and able == aim.names, aim.room)
        if aim.room or anywhere:
            return aim
        rooms = self._rooms(able)
        unplaced = Flag.HERE in flags and tuple(self.config.rooms) not in ((), rooms)
        if unplaced and not (harmless and len(rooms) == 1):
            return self._ask(aim, able, target, purpose, by_room=True)
        unsure = aim.group and (harmless or (room and not purpose.stops)) and not excepted
        if several and unsure and len(rooms) > 1:
            # ライト may be one light or all of them.
            counted = len(able) > _FEW_TO_LIST or all(noun.text.isascii() for noun in target.nouns)
            return self._ask(aim, able, target, purpose, by_room=counted)
        return aim

    def _ask(
        self, aim: Aim, able: Names, target: Target, purpose: Purpose, *, by_room: bool
    ) -> Aim:
        rooms = self._rooms(able)
        if by_room and None not in rooms:
            choices = tuple(room for room in rooms if room)
            shown = [self._room_name(room, purpose.language) for room in choices[: _SHOWN + 1]]
            gap = Gap("room", Note("phrase_which_room", choices=_shortened(shown)), (*choices, ALL))
        else:
            choices = self.ordered(able)
            note = Note("phrase_which_device", choices=_shortened(choices))
            any_number = aim.group and Flag.ONE not in target.flags and len(choices) > 1
            gap = Gap("device", note, (*choices, ALL) if any_number else choices)
        answer = purpose.gaps.ask(gap, choices[0])
        if answer == ALL:
            return aim
        is_room = gap.argument == "room" and not isinstance(answer, DeviceName)
        if is_room or isinstance(answer, RoomName):
            names = aim.names & self.having("place", answer)
            if names.isdisjoint(able) or (len(names & able) > 1 and Flag.ONE in target.flags):
                raise Unplaced("the answer fits no one device")
            return Aim(names, aim.group, str(answer))
        if answer not in self.devices:
            raise Unplaced("the answer is no device")
        return Aim(frozenset({str(answer)}))

    def _room_name(self, room: str, language: Language) -> str:
        names = (room, *self.config.rooms.get(room, ()))
        return next((name for name in names if language_of(name) == language), room)

    def _find_rooms(self, names: Names) -> tuple[str | None, ...]:
        return tuple(dict.fromkeys(self.devices[name].room for name in self.ordered(names)))

    def _excluded(self, excepted: list[Target], group: Names) -> Names:
        """The devices after "except". Each phrase has to take something out of the group."""
        names = NOBODY
        for target in excepted:
            if not (target.named or target.room) or target.pin is not None:
                raise Unplaced("an exception names no device or room")
            fits = (sense.names & group for sense in self._meanings(target))
            found = next(filter(None, fits), NOBODY)
            if not found or (len(found) > 1 and target.nouns and not _plural(target)):
                raise Unplaced("an exception fits none of the group, or several")
            names |= found
        return names

    def steps(self, step: Step, names: Names, aim: Aim) -> list[tuple[Step, Names]]:
        """One device's step for all of those of its kind, as few steps as will say it."""
        first = self.devices[min(names)]
        if len(names) == 1 and not (aim.room and first.device_class.harmless):
            return [(Step(step.command, first.step_args | dict(step.args)), names)]
        inside = names & self.having("room", aim.room) if aim.room else names & self.everyone
        args = self.group_args(inside, aim.room) if inside else {}
        skipped = args.get("except", ())
        brief = (
            aim.group and isinstance(skipped, tuple) and (len(inside) > len(skipped) or aim.excepts)
        )
        alone = len(inside) == 1 and not (aim.room and first.device_class.harmless)
        steps = []
        if inside and (len(inside) > _FEW or brief) and not alone:
            steps, names = [(Step(step.command, args | dict(step.args)), inside)], names - inside
        for name in self.ordered(names):
            args = self.devices[name].step_args | dict(step.args)
            steps.append((Step(step.command, args), frozenset({name})))
        return steps

    def group_args(self, names: Names, room: str | None) -> dict[str, Value]:
        """The arguments that select exactly those devices."""
        args: dict[str, Value] = {}
        whole, first = self.everyone, self.devices[min(names)]
        for key, value in (
            ("kind", first.kind),
            ("room", room),
            ("class", first.device_class.name),
        ):
            narrower = whole & self.having(key, value)
            if value and names <= narrower and (key != "class" or narrower != whole):
                args[key], whole = value, narrower
        return args | ({"except": self.ordered(whole - names)} if whole - names else {})

    def selected(self, args: Mapping[str, Value]) -> Names:
        """The devices that a step of ours is aimed at."""
        if "device" in args:
            return frozenset({str(args["device"])})
        groups = (self.having(key, args[key]) for key in ("kind", "class", "room") if key in args)
        excepted = args.get("except", ())
        return self.everyone.intersection(*groups).difference(
            excepted if isinstance(excepted, tuple) else ()
        )

    def on_pin(self, target: Target) -> tuple[dict[str, Value], Device | None, str | None]:
        """A pin's arguments, the one device that is on it, and the kind that it was called."""
        pin = target.pin
        if pin is None or pin != int(pin) or ((target.room or target.parts) and not target.board):
            raise Unplaced("that is no pin's number")
        args: dict[str, Value] = {"pin": int(pin)}
        args |= {"board": target.board} if target.board else {}
        there = [self.devices[name] for name in self.ordered(self.having("pin", int(pin)))]
        there = [device for device in there if target.board in (None, device.board)]
        boards = (b for b in self.config.boards.values() if target.board in (None, b.name))
        if any(pin in board.free_pins for board in boards) or any(
            d.has(Trait.OUTPUT) for d in there
        ):
            there = [device for device in there if device.has(Trait.OUTPUT)]
        device = there[0] if len({device.kind for device in there}) == 1 else None
        kind = None
        for roles in (noun.roles for noun in target.nouns):
            called = device and device.name in (roles.get(Role.DEVICE), *roles.get(Role.HEAD, ()))
            if Role.KIND in roles and not called:
                kind = roles[Role.KIND]  # if that is not what is there, the gate refuses
            elif not called or len(there) > 1:
                raise Unplaced("that device is not on that pin")
        return args, device, kind

    def _nothing_there(self, target: Target) -> Unplaced:
        if not target.room or not target.nouns:
            return Unplaced("no device fits those words")
        return Unplaced(Note("phrase_not_in_room", thing=target.nouns[-1].text, room=target.room))


def _shortened(choices: Iterable[str]) -> tuple[str, ...]:
    shown = tuple(choices)
    return (*shown[:_SHOWN], "…") if len(shown) > _SHOWN else shown


def _is_every(target: Target) -> bool:
    """The house's lamps are all of them, but "the house pump" is one."""
    if not (flags := target.flags):
        return False
    whole = Flag.ALL in flags or Flag.EVERYTHING in flags
    return whole or (Flag.EVERYWHERE in flags and (_plural(target) or not target.nouns))


def _plural(target: Target) -> bool:
    return Flag.ONE not in target.flags and any(Role.PLURALS in n.roles for n in target.nouns)
