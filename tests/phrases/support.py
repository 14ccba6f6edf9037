from datetime import datetime

import pytest

from bridge.commands import Plan, Question, Step, format_typed
from bridge.config import BUILTIN
from bridge.routers import Context, Passed
from bridge.routers.phrases import Phrases
from bridge.routers.stop import find_stop


def typed(plan):
    return "; ".join(format_typed(BUILTIN, step) for step in plan.steps)


class Listener:
    """The router for one set-up, at three in the afternoon."""

    def __init__(self, config):
        self.config = config
        self.phrases = Phrases(BUILTIN, config, lambda: datetime(2030, 1, 1, 15))

    async def route(self, text, *recent, **context):
        if (stop := find_stop(text)) and stop.holds(addressed=False):
            return Plan((Step("stop"),), "phrases")
        return await self.phrases.route(text, Context(recent=recent, **context))

    async def does(self, text, *recent, **context):
        """What it would do at once, in typed form. Empty for anything less."""
        try:
            plan = await self.route(text, *recent, **context)
        except (Passed, Question):
            return ""
        return typed(plan) if plan and not plan.doubts else ""

    async def asks(self, text, **context):
        with pytest.raises(Question) as raised:
            await self.route(text, **context)
        return raised.value

    async def after_answer(self, text, reply):
        question = await self.asks(text)
        value = self.phrases.answer(question, reply)
        return None if value is None else typed(question.answered(value))
