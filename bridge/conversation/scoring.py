"""Scoring routers on a person's own sentences. Nothing here can reach a board."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

from bridge.commands import TIMING, Catalog, Result, Step, format_typed
from bridge.config import Config
from bridge.conversation.cases import Case
from bridge.conversation.interpreter import Interpreter
from bridge.conversation.reply import Reply
from bridge.conversation.resolver import Resolver
from bridge.conversation.wording import Wording
from bridge.routers import Passed

Verdict = Literal["right", "offered", "missed", "held", "wrong", "error"]
"""`offered` is a right plan that waits for a yes, and `held` a wrong one. `error` is a model that
gave no usable answer."""

_READS = {"status", "sensor read"}
_TROUBLE = ("model_", "dify_", "openai_")
"""How the codes of the model routers' notes begin."""


@dataclass(frozen=True)
class Trial:
    case: Case
    reply: Reply
    verdict: Verdict
    tokens: int


class Scorer:
    def __init__(self, catalog: Catalog, config: Config, interpreter: Interpreter) -> None:
        self._catalog = catalog
        self._models = interpreter.models
        self._resolver = Resolver(catalog, config, interpreter)
        self._wording = Wording(catalog, config)

    async def obstacle(self) -> str | None:
        """Why a model cannot be scored, if its server or its app is not ready."""
        try:
            for model in self._models.values():
                await model.check()
        except Passed as passed:
            return self._wording.notes(passed.notes, "en")
        return None

    async def attempt(self, case: Case) -> Trial:
        before = self._tokens()
        reply = await self._resolver.resolve(case.text)
        return Trial(case, reply, self._judge(case, reply.result), self._tokens() - before)

    def explain(self, trial: Trial) -> str:
        case, result = trial.case, trial.reply.result
        wanted = self._typed(case.steps) + (", after a yes" if case.confirm else "")
        got = [self._typed([step.step for step in result.steps])] if result.steps else []
        got += [self._wording.note(note, "en") for note in result.notes[:1]]
        return (
            f"{trial.verdict.upper()}, line {case.line}: {' '.join(case.text.split())}\n"
            f"  expected: {wanted or 'no change'}\n"
            f"  got ({result.router or 'no router'}, {result.outcome}): {' | '.join(got)}"
        )

    def _tokens(self) -> int:
        return sum(model.tokens for model in self._models.values())

    def _typed(self, steps: Sequence[Step]) -> str:
        return "; ".join(format_typed(self._catalog, step) for step in steps)

    def _judge(self, case: Case, result: Result) -> Verdict:
        # Otherwise a server that is down would get every non-command right.
        if result.outcome == "none" and any(n.code.startswith(_TROUBLE) for n in result.notes):
            return "error"
        got = [step.step for step in result.steps]
        if case.steps and _matches(case, got):
            if result.outcome == ("confirm" if case.confirm else "run"):
                return "right"
            if result.outcome == "confirm":
                return "offered"
        if any(self._catalog[step.command].effect != "reads" for step in got):
            return "wrong" if result.outcome == "run" else "held"
        return "missed" if case.steps else "right"


def _matches(case: Case, got: Sequence[Step]) -> bool:
    wanted = case.steps
    if case.any_order:
        wanted, got = tuple(sorted(wanted, key=_place)), sorted(got, key=_place)
    return len(wanted) == len(got) and all(map(_same, wanted, got))


def _place(step: Step) -> tuple[str, ...]:
    return (*(str(step.args.get(name)) for name in ("device", "pin", "brand")), step.command)


def _same(wanted: Step, got: Step) -> bool:
    """Arguments that the case leaves out are free, except timing."""
    commands = {wanted.command, got.command}
    return (len(commands) == 1 or commands == _READS) and all(
        got.args.get(name) == wanted.args.get(name) for name in (*wanted.args, *TIMING)
    )


def summary(trials: Sequence[Trial]) -> Iterator[tuple[str, str]]:
    """Rows of a label and a figure."""

    def share(some: Sequence[Trial]) -> str:
        right = sum(trial.verdict == "right" for trial in some)
        return f"{right}/{len(some)}" + (f" ({right / len(some):.0%})" if some else "")

    counts = Counter(trial.verdict for trial in trials)
    yield "Accuracy", share(trials)
    yield "  commands", share([trial for trial in trials if trial.case.steps])
    yield "  other text", share([trial for trial in trials if not trial.case.steps])
    yield "Wrong actions", str(counts["wrong"])
    yield "Held for a yes", str(counts["held"])
    yield "Offered", str(counts["offered"])
    yield "Missed", str(counts["missed"])
    yield "Model errors", str(counts["error"])
    times = [trial.reply.ms for trial in trials]
    yield "Latency", f"median {median(times):,.1f} ms, slowest {max(times):,.1f} ms"
    costs = [trial.tokens for trial in trials if trial.tokens]
    each = f" ({sum(costs) / len(costs):,.0f} a model call, {len(costs)} calls)" if costs else ""
    yield "Tokens", f"{sum(costs):,}{each}"
