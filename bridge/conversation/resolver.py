"""What a line would do, without doing it."""

from dataclasses import dataclass
from time import perf_counter

from bridge.commands import Catalog, Note, Person, Plan, Question, Refusal, Result
from bridge.config import Config
from bridge.conversation.interpreter import Interpreter, asking
from bridge.conversation.reply import Reply
from bridge.conversation.urgent import UrgentReader
from bridge.conversation.wording import Wording
from bridge.engine import Gate
from bridge.routers import Context

_ANYONE = Person("terminal", "resolve", "resolve", owner=True)


@dataclass(frozen=True)
class Explanation:
    words: list[tuple[str, list[str]]]
    """Each word of the sentence, with all that it could be."""
    failure: str | None

    def __str__(self) -> str:
        lines = [f"  {word}: {', '.join(roles)}" for word, roles in self.words]
        verdict = (
            f"The grammar stops: {self.failure}" if self.failure else "Every word has its place."
        )
        return "\n".join([*lines, verdict])


class Resolver:
    """The same routers and the same gate, with no boards, no database and no memory."""

    def __init__(self, catalog: Catalog, config: Config, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._urgent = UrgentReader(catalog, config, interpreter)
        self._gate = Gate(catalog, config)
        self._wording = Wording(catalog, config)

    async def resolve(self, text: str) -> Reply:
        started = perf_counter()
        try:
            read = self._urgent.stop_in(text) or await self._interpreter.read(text, Context())
            result = self._preview(read) if isinstance(read, Plan) else read
        except Question as question:
            result = asking(question)
        ms = (perf_counter() - started) * 1000
        language = self._interpreter.language(text, result.router)
        return Reply(text, result, self._wording.result(result, language), language, ms)

    def explain(self, text: str) -> Explanation:
        tokens, failure = self._interpreter.phrases.explain(text)
        if isinstance(failure, Note):
            failure = self._wording.note(failure, "en")
        words = [
            (
                token.text,
                [
                    f"{role}={value}" if isinstance(value, str) else str(role)
                    for role, value in token.roles.items()
                ],
            )
            for token in tokens
        ]
        return Explanation(words, failure)

    def _preview(self, plan: Plan) -> Result:
        try:
            return self._gate.check(plan, _ANYONE).preview(plan)
        except Refusal as refusal:
            return Result("refused", plan.router, notes=refusal.notes)
