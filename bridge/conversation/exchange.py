"""One message on its way to a reply."""

from dataclasses import dataclass

from bridge.commands import Language, Person
from bridge.commands.speech import Transcript
from bridge.conversation.reply import Prompt
from bridge.conversation.turns import Turn
from bridge.engine import CLOCK_SLACK, Ticket


@dataclass
class Exchange:
    person: Person
    text: str
    language: Language | None
    ticket: Ticket
    age: float
    """How old it was when it arrived."""
    sent_at: float
    started: float
    turn: Turn
    addressed: bool = True
    prefers: Language | None = None
    speech: Transcript | None = None
    prompt: Prompt | None = None

    def sent_before(self, moment: float) -> bool:
        """Whether it surely was. A "yes" from before a question was meant for something else."""
        return self.sent_at + min(self.age, CLOCK_SLACK) < moment
