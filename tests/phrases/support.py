from datetime import datetime

import pytest

from bridge.commands import Question, format_typed
from bridge.config import BUILTIN
from bridge.routers import Context, Passed
from bridge.routers.phrases import Phrases


def typed(plan):
    return "; ".join(format_typed(BUILTIN, step) for step in plan.steps)


class Listener:
    """The router for one set-up, at three in the afternoon."""

    def __init__(self, config):
        self.config = config
        self.phrases = Phrases(BUILTIN, config, lambda: datetime(2030, 1, 1, 15))

    async def route(self, text, *recent):
        return await self.phrases.route(text, Context(recent=recent))

    async def does(self, text, *recent):
        """What it would do at once, in typed form. Empty for anything less."""
        try:
            plan = await self.route(text, *recent)
        except (Passed, Question):
            return ""
        return typed(plan) if plan and not plan.doubts else ""

    async def asks(self, text):
        with pytest.raises(Question) as raised:
            await self.route(text)
        return raised.value

    async def after_answer(self, text, reply):
        question = await self.asks(text)
        value = self.phrases.answer(question, reply)
        return None if value is None else typed(question.answered(value))
