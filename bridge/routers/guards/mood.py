"""A plan for a message that is no order: a prohibition, a question, a condition or a report."""

import re
from collections.abc import Iterator, Sequence

from bridge.commands import Note, Step
from bridge.routers.guards.effects import CONDITIONS
from bridge.routers.phrases import Role
from bridge.routers.tolerant import Message, Mood


def mood_doubts(message: Message, changes: Sequence[Step]) -> Iterator[Note]:
    conditions = [str(s.args[name]) for s in changes for name in CONDITIONS if name in s.args]
    supposed = message.having(Mood.SUPPOSES, Mood.LIMITS)
    if message.having(Mood.FORBIDS):
        yield Note("doubt_prohibition")
    elif message.having(Mood.ASKS, Mood.WONDERS) and not (supposed and conditions):
        yield Note("doubt_question")
    elif supposed and not conditions:
        yield Note("doubt_condition")
    elif message.having(Mood.QUOTES) or (
        message.having(Mood.REPORTS) and not message.having(Mood.ORDER) and not conditions
    ):
        yield Note("doubt_report")
    elif conditions and not _are_as_said(message, conditions):
        yield Note("doubt_own_condition", condition=conditions[0])


def _are_as_said(message: Message, conditions: Sequence[str]) -> bool:
    """The message has a condition, and each limit in the plan's is a figure that it holds."""
    said = {*message.values(Role.NUMBER), *(value for _, value in message.values(Role.SLOT))}
    limits = (n for text in conditions for n in re.findall(r"[<>=] *(-?\d+(?:\.\d+)?)", text))
    return bool(message.having(Mood.SUPPOSES)) and all(float(limit) in said for limit in limits)
