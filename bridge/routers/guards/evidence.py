"""What a message must hold before a model's plan may start something unasked.

The other guards look for words against a plan, and so pass whatever they do not understand. This
one holds a plan until it finds an order for the device, in that direction, with those figures.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from bridge.commands import Note, Step, fold
from bridge.config import Config, Device
from bridge.routers.guards.effects import Effects, Start
from bridge.routers.guards.orders import (
    firm_orders,
    has_object,
    has_other_noun,
    is_object,
    naming_clause,
    unread_word,
)
from bridge.routers.guards.values import ValueGuard
from bridge.routers.phrases import Role
from bridge.routers.tolerant import Clause, Message, Mood
from bridge.routers.tolerant.pointing import Key, covered, excepted, keys_of

_MOMENTS = ("at", "also_at", "sun", "after", "until")
_MOST = 25
"""Starts in a plan, or orders in a message. Past that, a person should look at it."""
_STOPS = ("off", "stop", "hold")


@dataclass
class Evidence:
    """For one plan and its message."""

    config: Config
    effects: Effects
    values: ValueGuard
    message: Message
    changes: Sequence[Step]
    recent: Sequence[str]
    agreed: bool
    """Whether the tolerant reader has the same plan, which settles its directions and figures."""

    def doubts(self) -> Iterator[Note]:
        starts = self.effects.starts(self.changes)
        orders = firm_orders(self.message) if starts else []
        if max(len(starts), len(orders)) > _MOST:
            yield Note("doubt_many")
            return
        for start in starts:
            if doubt := self._lacking(start, orders):
                yield doubt
                return
        if not self.agreed:
            yield from self.values.unsaid_by_plugins(self.message, self.changes)

    @cached_property
    def _moves(self) -> dict[str, list[set[str]]]:
        return self.effects.moves(self.changes)

    def _lacking(self, start: Start, orders: Sequence[Clause]) -> Note | None:
        device, message = start.device, self.message
        if start.condition:
            return Note("doubt_own_condition", condition=start.condition)
        own = [clause for clause in orders if self._is_for(clause, start)]
        if not own:
            named = any(self._is_named(clause, start) for clause in message.clauses[:_MOST])
            return Note("doubt_no_order" if named else "doubt_guess", device=device.name)
        given = {fold(str(value)) for step in self.changes for value in step.args.values()}
        for clause in [clause for clause in own if clause.mood is Mood.ORDER] or own:
            lost = self.values.lost_degree(message, clause, start)
            if said := lost or unread_word(message, clause, given):
                return Note("doubt_amount", said=said[:40])
        if start.scene:
            return None
        if self._loses_its_end(start, own):
            return Note("doubt_left_out", device=device.name)
        if self._is_repeated(start, own):
            return Note("doubt_repeated", device=device.name)
        doubts = [self.values.unsaid(message, clause, start) for clause in own]
        return doubts[0] if all(doubts) and not self.agreed else None

    def _loses_its_end(self, start: Start, orders: Sequence[Clause]) -> bool:
        """Whether the last word on the device is "off", and the plan's is not."""
        last = self._moves.get(start.device.name, [set()])[-1]
        ends = not start.step.args.keys().isdisjoint(("for", "until"))
        return orders[-1].action in _STOPS and not ends and last.isdisjoint(("off", "close"))

    def _is_repeated(self, start: Start, orders: Sequence[Clause]) -> bool:
        """Whether the plan does it more often than the message has orders or times for it."""
        alike = [
            step
            for step in self.changes
            if step.command == start.step.command and start.device in self.effects.devices(step)
        ]
        times = [slot for slot, _ in self.message.values(Role.SLOT) if slot in _MOMENTS]
        return len(alike) > max(len(orders), len(times))

    def _is_for(self, order: Clause, start: Start) -> bool:
        device, message = start.device, self.message
        if start.scene and (order.mood is not Mood.ORDER or order.action in _STOPS):
            return False
        if device.free and device.pin in order.values(Role.NUMBER) and not start.scene:
            return True  # "make number 4 go high"
        if not has_object(message, order):
            return False
        source = naming_clause(message, order)
        if source is None:
            return device.name in self.recent and message.refers_back(order) and not start.scene
        several = len(source.things) > 1 and not order.has(Role.THEM)
        if source is not order and (several or has_other_noun(source)):
            return False
        whole = start.scene or is_object(message, source, device)
        return bool(whole) and self._is_named(source, start)

    def _is_named(self, clause: Clause, start: Start) -> bool:
        """By its name or its scene's, or as one of a sort of which the plan leaves none out."""
        device = start.device
        if start.scene:
            return start.scene in clause.values(Role.SCENE)
        if device.name in clause.values(Role.DEVICE, Role.PHRASE):
            return True
        keys = set(covered(clause, self.config))
        return not keys.isdisjoint(keys_of(device)) and not self._has_rival(clause, keys, device)

    def _has_rival(self, clause: Clause, keys: set[Key], device: Device) -> bool:
        settled = {*excepted(self.message), *self._moves}
        rooms = set(clause.values(Role.ROOM)) - settled
        here = device.room and device.room == self.config.default_room
        if here and not rooms and not clause.has(Role.ALL, Role.EVERYTHING, Role.EVERYWHERE):
            rooms = {device.room}
        return any(
            settled.isdisjoint((other.name, other.room))
            and (not rooms or other.room in rooms)
            and not keys.isdisjoint(keys_of(other))
            for other in self.config.select(kind=device.kind)
            if other is not device
        )
