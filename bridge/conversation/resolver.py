"""What a line would do, without doing it."""

from time import perf_counter

from bridge.commands import Catalog, Note, Person, Plan, Question, Refusal, Result, Step, StepResult
from bridge.config import Config
from bridge.conversation.interpreter import Interpreter, asking
from bridge.conversation.reply import Reply
from bridge.conversation.wording import Wording
from bridge.engine import Gate
from bridge.routers import Context

_ANYONE = Person("terminal", "resolve", "resolve", owner=True)


class Resolver:
    """The same routers and the same gate, with no boards, no database and no memory."""

    def __init__(self, catalog: Catalog, config: Config, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._gate = Gate(catalog, config)
        self._wording = Wording(catalog, config)

    async def resolve(self, text: str) -> Reply:
        started = perf_counter()
        try:
            read = await self._interpreter.read(text, Context())
            result = self._preview(read) if isinstance(read, Plan) else read
        except Question as question:
            result = asking(question)
        if result.outcome != "run" and self._interpreter.holds_stop(text):
            notes = (Note("only_stop_ran"), *result.notes)
            result = Result("run", result.router, (StepResult(Step("stop")),), notes)
        ms = (perf_counter() - started) * 1000
        language = self._interpreter.language(text, result.router)
        return Reply(text, result, self._wording.result(result, language), language, ms)

    def _preview(self, plan: Plan) -> Result:
        try:
            return self._gate.check(plan, _ANYONE).preview(plan)
        except Refusal as refusal:
            return Result("refused", plan.router, notes=refusal.notes)
