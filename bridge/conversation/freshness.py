"""Whether an order is too old to act on."""

import asyncio
import math

from bridge.commands import Note, Person, Plan, Trait
from bridge.conversation.exchange import Exchange
from bridge.conversation.urgent import is_switch_off
from bridge.engine import Action, Engine

FRESH_FOR = 30
"""Seconds."""


class Freshness:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._started_at: dict[str, float] = {}
        engine.hub.moving.connect(self._on_move)

    def objection(
        self, exchange: Exchange, plan: Plan, now: float, *, by_model: bool
    ) -> Note | None:
        limit, came_in_time = FRESH_FOR, exchange.age <= FRESH_FOR
        if came_in_time and by_model:
            limit = max(limit, round(self._engine.config.router.timeout) + 5)
        if now - exchange.sent_at <= limit:
            return None
        if is_switch_off(self._engine.gate, plan):
            # An off is not lost by being late. But it undoes nothing newer, and drives no bolt.
            devices = [a.device for a in self._engine.gate.actions(plan.steps) if a.device]
            newer = any(self._started_at.get(d.name, -math.inf) > exchange.sent_at for d in devices)
            if came_in_time or not (newer or any(d.has(Trait.POSITION) for d in devices)):
                return None
        return Note("too_late", limit=limit)

    def _on_move(self, action: Action, person: Person) -> None:
        if action.device and not action.switches_off:
            self._started_at[action.device.name] = asyncio.get_running_loop().time()
