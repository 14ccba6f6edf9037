"""Which devices a noun phrase means. One that fits nothing selects nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal

from bridge.commands import Note, Value, fold
from bridge.config import Config, Device
from bridge.routers.phrases.clauses import Target, Unplaced
from bridge.routers.phrases.lexer import Roles
from bridge.routers.phrases.roles import Flag, Role

Need = Literal["", "level", "color"]
"""What the order asks of a light, which narrows what "the lights" can mean."""

_SWITCHED = ("led", "relay", "motor")


@dataclass(frozen=True)
class Aim:
    """What one step is aimed at."""

    kind: str
    args: dict[str, Value]
    device: Device | None = None
    lacks: str = ""
    """`device` or `room`, if the person has to pick one of `choices`."""
    choices: tuple[str, ...] = ()
    members: frozenset[str] = field(default=frozenset())


class DeviceFinder:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.has_default_room = config.default_room is not None
        self._devices = config.devices
        self._order = {name: place for place, name in enumerate(config.devices)}
        sets: dict[tuple[str, object], set[str]] = defaultdict(set)
        for device in config.devices.values():
            keys = [("kind", device.kind), ("room", device.room), ("pin", device.pin)]
            keys += [("measure", measure) for measure in device.measures]
            keys += [("need", "level")] * device.dimmable
            keys += [("need", "color")] * (device.driver == "neopixel")
            for key in keys:
                sets[key].add(device.name)
        self._sets = {key: frozenset(names) for key, names in sets.items()}
        self._members = cache(self._find_members)
        self._rooms = cache(self._find_rooms)

    def having(self, key: str, value: object) -> frozenset[str]:
        return self._sets.get((key, value), frozenset())

    def each(self, names: Iterable[str]) -> list[Aim]:
        aims = []
        for name in names:
            device = self._config.targets.get(name)
            if device is None:
                raise Unplaced
            aims.append(Aim(device.kind, device.step_args, device, members=frozenset({name})))
        return aims

    def aim(
        self, target: Target, excepted: list[Target], need: Need, *, reading: bool = False
    ) -> list[Aim]:
        if target.pin is not None:
            if excepted:
                raise Unplaced
            return [self._pin(target)]
        if target.board and not (target.room or target.parts):
            raise Unplaced
        for kinds, names in self._meanings(target):
            if names is None and (aims := self._groups(kinds, target, excepted, need, reading)):
                return aims
            if names:
                return self._some(names, target, excepted, reading=reading)
        raise Unplaced(self._nothing_there(target))

    def _meanings(self, target: Target) -> Iterator[tuple[tuple[str, ...], frozenset[str] | None]]:
        """What it could mean, narrowest first: a device, those called so, a whole kind."""
        limits = list(target.parts)
        if target.measure:
            limits.append(frozenset().union(*(self.having("measure", m) for m in target.measure)))
        if not target.nouns and not limits:
            yield _SWITCHED, None
            return
        if not target.named:
            return
        room = [self.having("room", target.room)] if target.room else []
        widened = _is_every(target)
        for width in range(3):
            senses = [self._sense(noun.roles, width, widened=widened) for noun in target.nouns]
            if None in senses:
                return
            kinds = tuple({sense for sense in senses if isinstance(sense, str)})
            sets = limits + [sense for sense in senses if isinstance(sense, frozenset)]
            if sets:
                sets += room + [self.having("kind", kind) for kind in kinds]
                yield (), frozenset.intersection(*sorted(sets, key=len))
            elif len(kinds) == 1:
                yield kinds, None

    def _sense(self, roles: Roles, width: int, *, widened: bool) -> frozenset[str] | str | None:
        """The devices that one noun names, or their kind."""
        if "numbered" in roles:
            number = f" {roles['numbered']:g}"
            called = roles.get(Role.HEAD, ())
            return frozenset(n for n in called if any(s.endswith(number) for s in self._said(n)))
        exact = roles.get(Role.DEVICE) or roles.get(Role.PHRASE) or roles.get(Role.ACTIVITY)
        # All motors are a kind, but all lamps are the lights that are called lamps.
        general = Role.KIND in roles and (
            Role.SPECIFIC not in roles or (widened and roles[Role.KIND] != "led")
        )
        if exact and (not roles.keys() & {Role.HEAD, Role.KIND} or (width == 0 and not widened)):
            return frozenset({exact})
        if Role.HEAD in roles and not (general or (width == 2 and Role.KIND in roles)):
            return frozenset(roles[Role.HEAD])
        return roles.get(Role.KIND)

    def _said(self, name: str) -> list[str]:
        return [fold(said) for said in (name, *self._devices[name].aliases)]

    def _some(
        self, names: frozenset[str], target: Target, excepted: list[Target], *, reading: bool
    ) -> list[Aim]:
        names -= self._excluded(excepted, names)
        every = bool(excepted) or _is_every(target)
        here = names & self.having("room", self._config.default_room or "")
        lights = names <= self.having("kind", "led")
        if here and not every and (lights or reading or Flag.HERE in target.flags):
            names = here
        ordered = sorted(names, key=self._order.__getitem__)
        if not ordered:
            raise Unplaced
        if len(names) == 1 or every or reading or (_plural(target) and lights):
            return self.each(ordered)
        kinds = {self._devices[name].kind for name in names}
        if _plural(target) and not _unnumbered(target):
            return self.each(ordered)
        if len(kinds) > 1:
            raise Unplaced(Note("phrase_several", devices=tuple(ordered[:10])))
        first = self._devices[ordered[0]]
        return [Aim(first.kind, {}, first, "device", tuple(ordered), names)]

    def _groups(
        self,
        kinds: tuple[str, ...],
        target: Target,
        excepted: list[Target],
        need: Need,
        reading: bool,
    ) -> list[Aim]:
        room, flags = target.room, target.flags
        whole = bool(flags & {Flag.ALL, Flag.EVERYTHING})
        if room is None and Flag.HERE in flags:
            room = self._config.default_room
        spread = Flag.EVERYWHERE in flags or (whole and Flag.HERE not in flags) or len(kinds) > 1
        if len(kinds) > 1 and Flag.HERE in flags and room is None:
            raise Unplaced
        if room is None and not spread:
            room = self._usual_room(kinds[0], excepted)
            spread = room is None and (bool(excepted) or reading)
        groups = {kind: self._members(kind, room, need) for kind in kinds}
        left_out = self._excluded(excepted, *(self._members(kind, room, "") for kind in kinds))
        aims = []
        for kind, members in groups.items():
            args: dict[str, Value] = {"kind": kind, "room": room} if room else {"kind": kind}
            if skipped := left_out & self.having("kind", kind):
                args["except"] = tuple(sorted(skipped, key=self._order.__getitem__))
                members -= skipped
            if members and len(kinds) == 1 and not spread:
                aims.append(self._narrowed(Aim(kind, args, members=members), target, need))
            elif members:
                aims.append(Aim(kind, args, members=members))
        if Flag.ONE in flags and spread:
            raise Unplaced
        return aims

    def _usual_room(self, kind: str, excepted: list[Target]) -> str | None:
        room = self._config.default_room
        inside = self._members(kind, room, "") if room else frozenset()
        if not inside or any(target.room for target in excepted):
            return None
        return room if self._excluded(excepted) <= inside else None

    def _narrowed(self, aim: Aim, target: Target, need: Need) -> Aim:
        """A group where one is plainly meant. Otherwise the only device, or a question."""
        if len(aim.members) == 1 and (aim.kind != "led" or "room" not in aim.args):
            return self.each(aim.members)[0]
        nouns = [noun.roles for noun in target.nouns]
        single = len(aim.members) > 1 and not target.flags & {Flag.ALL} and (
            Flag.ONE in target.flags
            or (not _plural(target) and any(Role.SPECIFIC in roles for roles in nouns))
        )  # fmt: skip
        if not single and "room" in aim.args:
            return aim
        rooms = () if single else self._rooms(aim.kind, need)
        if len(rooms) == 1 and (_plural(target) or target.flags & {Flag.ALL, Flag.HERE}):
            return replace(aim, args=aim.args | {"room": rooms[0]}) if rooms[0] else aim
        if len(rooms) > 1 and None not in rooms:
            choices = tuple(room for room in rooms if room)
            return Aim(aim.kind, aim.args, None, "room", choices, aim.members)
        ordered = tuple(sorted(aim.members, key=self._order.__getitem__))
        return Aim(aim.kind, {}, self._devices[ordered[0]], "device", ordered, aim.members)

    def _find_members(self, kind: str, room: str | None, need: Need) -> frozenset[str]:
        members = self.having("kind", kind)
        if room:
            members &= self.having("room", room)
        able = members & self.having("need", need) if kind == "led" else None
        return able or members  # if none can, the gate says why

    def _find_rooms(self, kind: str, need: Need) -> tuple[str | None, ...]:
        ordered = sorted(self._members(kind, None, need), key=self._order.__getitem__)
        return tuple(dict.fromkeys(self._devices[name].room for name in ordered))

    def _excluded(self, excepted: list[Target], *groups: frozenset[str]) -> frozenset[str]:
        """The devices after "except". Each phrase has to take something out of the group."""
        names: set[str] = set()
        for target in excepted:
            if target.room and not target.named and not target.parts:
                found = self.having("room", target.room)
            elif target.named and target.pin is None:
                aims = self.aim(target, [], "")
                if any(aim.lacks for aim in aims):
                    raise Unplaced
                found = frozenset().union(*(aim.members for aim in aims))
            else:
                raise Unplaced
            if groups and all(found.isdisjoint(group) for group in groups):
                raise Unplaced
            names |= found
        return frozenset(names)

    def _pin(self, target: Target) -> Aim:
        pin = target.pin
        if pin is None or pin != int(pin) or ((target.room or target.parts) and not target.board):
            raise Unplaced
        args: dict[str, Value] = {"pin": int(pin)} | (
            {"board": target.board} if target.board else {}
        )
        there = [self._devices[name] for name in self.having("pin", int(pin))]
        there = [device for device in there if target.board in (None, device.board)]
        device = there[0] if len(there) == 1 else None
        kind = there[0].kind if len({device.kind for device in there}) == 1 else "led"
        for noun in target.nouns:
            if Role.KIND in noun.roles:
                kind = noun.roles[Role.KIND]  # if that is not what is there, the gate refuses
            elif device is None or device.name not in (
                noun.roles.get(Role.DEVICE),
                *noun.roles.get(Role.HEAD, ()),
            ):
                raise Unplaced
        return Aim(kind, args, device, members=frozenset({device.name if device else f":{pin}"}))

    def _nothing_there(self, target: Target) -> Note | None:
        if not target.room or not target.nouns:
            return None
        return Note("phrase_not_in_room", thing=target.nouns[-1].text, room=target.room)


def _is_every(target: Target) -> bool:
    """The house's lamps are all of them, but "the house pump" is one."""
    several = _plural(target) or not target.nouns
    return Flag.ALL in target.flags or (Flag.EVERYWHERE in target.flags and several)


def _plural(target: Target) -> bool:
    return Flag.ONE not in target.flags and any(Role.PLURALS in noun.roles for noun in target.nouns)


def _unnumbered(target: Target) -> bool:
    """A Japanese noun may be one or many."""
    return not target.nouns[-1].text.isascii()
