from datetime import datetime
from functools import cache
from pathlib import Path

import pytest

from bridge.commands import Plan, Question, Step, format_typed
from bridge.config import BUILTIN, load_config
from bridge.routers import Context, Passed
from bridge.routers.phrases import Phrases
from bridge.routers.stop import find_stop


def typed(plan, catalog=BUILTIN):
    return "; ".join(format_typed(catalog, step) for step in plan.steps)


class Listener:
    """The router for one set-up, on a Tuesday, by default at three in the afternoon."""

    def __init__(self, config, hour=15):
        self.config = config
        self.phrases = Phrases(config.catalog, config, lambda: datetime(2030, 1, 1, hour))

    async def route(self, text, *recent, **context):
        """As in a conversation, a stop is found before any router is asked."""
        if (stop := find_stop(text)) and stop.holds(addressed=False):
            return Plan((Step("stop"),), "phrases")
        return await self.phrases.route(text, Context(recent=recent, **context))

    async def plan(self, text, *recent, **context):
        """What it would do at once."""
        try:
            plan = await self.route(text, *recent, **context)
        except (Passed, Question):
            return None
        return plan if plan and not plan.doubts else None

    async def does(self, text, *recent, **context):
        """That in typed form. Empty for anything less."""
        plan = await self.plan(text, *recent, **context)
        return typed(plan, self.config.catalog) if plan else ""

    async def outcome(self, text, *recent, **context):
        """Its steps with any doubts and notes, its question, or a dash for nothing."""
        try:
            plan = await self.route(text, *recent, **context)
        except Passed:
            return "-"
        except Question as question:
            return f"? {question.note.code}"
        if plan is None:
            return "-"
        codes = [f"? {doubt.code}" for doubt in plan.doubts] + [f"! {n.code}" for n in plan.notes]
        return " ".join([typed(plan, self.config.catalog), *codes])

    async def asks(self, text, **context):
        with pytest.raises(Question) as raised:
            await self.route(text, **context)
        return raised.value

    async def after_answer(self, text, reply):
        question = await self.asks(text)
        value = self.phrases.answer(question, reply)
        return None if value is None else typed(question.answered(value))


@cache
def listening_to(setup):
    return Listener(load_config(Path(__file__).with_name("setups") / f"{setup}.yaml"))
