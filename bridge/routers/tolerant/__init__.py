"""The tolerant reader: what a message is about, when the grammar cannot place every word.

    tokens -> spans (things, quantities) -> clauses -> mood and action -> a plain sentence

The strict grammar then reads that sentence, so the reader builds no steps and knows no commands.
It never moves anything: it answers reads and offers moves. The guards on a model's plan use the
same clauses.
"""

from bridge.routers.tolerant.clauses import Clause, Mood
from bridge.routers.tolerant.message import Message, read_message
from bridge.routers.tolerant.reader import ROUTER, Tolerant

__all__ = ["ROUTER", "Clause", "Message", "Mood", "Tolerant", "read_message"]
