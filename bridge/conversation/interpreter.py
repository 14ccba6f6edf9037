"""Text to a plan: the routers, in order."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from bridge.commands import (
    MAX_COMMANDS,
    MAX_MESSAGE,
    Catalog,
    Language,
    Note,
    Plan,
    Question,
    Refusal,
    Result,
    language_of,
    split_typed,
)
from bridge.config import Config, Secrets
from bridge.routers import Context, Passed
from bridge.routers.exact import Exact
from bridge.routers.models import default_models, model_router, read_answer

if TYPE_CHECKING:
    from bridge.routers.guards import Guard
    from bridge.routers.phrases import Phrases

log = logging.getLogger(__name__)

_TOO_LONG = Result("refused", notes=(Note("message_too_long", limit=MAX_MESSAGE),))


class Interpreter:
    """`order` names the routers that follow `exact`, in place of the config's."""

    def __init__(
        self, catalog: Catalog, config: Config, secrets: Secrets, order: Sequence[str] | None = None
    ) -> None:
        self._catalog = catalog
        self._config = config
        if order is None:
            order = config.router.order
        if order is None:
            order = ["phrases", *default_models(secrets)]
        self.order = ("exact", *(name for name in order if name != "exact"))
        self.models = {
            name: model_router(name, catalog, config, secrets)
            for name in ("dify", "openai")
            if name in order
        }
        self.thinking = 0
        """How many messages are with a model now."""
        self._exact = Exact(catalog, config)

    @cached_property
    def phrases(self) -> "Phrases":
        """Loaded on first use: typed commands never need it. It also reads answers and stops."""
        from bridge.routers.phrases import Phrases

        return Phrases(self._catalog, self._config)

    def is_stop(self, text: str) -> bool:
        if len(text) > MAX_MESSAGE:
            return False
        line = split_typed(self._catalog, text)
        if line and (line.command.name != "stop" or not line.rest):
            return line.command.name == "stop"
        return self.phrases.is_stop(text)

    def holds_stop(self, text: str) -> bool:
        """Whether it is a stop, or has one among its lines."""
        return len(text) <= MAX_MESSAGE and (self._exact.holds_stop(text) or self.is_stop(text))

    def language(self, text: str, router: str | None) -> Language:
        """A sentence is answered in its own language, and a typed command in the config's."""
        spoken = None if router == "exact" else language_of(text[:MAX_MESSAGE])
        return spoken or self._config.language

    async def read(self, text: str, context: Context) -> Plan | Result:
        """A plan for the gate, or the result of a message that has none. May raise `Question`."""
        if len(text) > MAX_MESSAGE:
            return _TOO_LONG
        if "\ufffd" in text and not self.holds_stop(text):
            return Result("none", notes=(Note("not_utf8"),))
        passed: dict[str, tuple[Note, ...]] = {}
        last = None
        # An emergency stop never depends on a model, whatever the order.
        offline = "phrases" not in self.order and self.is_stop(text)
        for name in ("exact", "phrases") if offline else self.order:
            try:
                plan = await self._ask(name, text, context)
            except Passed as passing:
                passed[name] = passing.notes
            except Refusal as refusal:
                return Result("refused", name, notes=refusal.notes)
            except Question as question:
                question.plan = replace(question.plan, text=text)
                raise
            except Exception:
                # One odd message must not end a bridge that has jobs to run.
                log.exception("The %s router failed", name)
                return Result("refused", name, notes=(Note("internal_error"),))
            else:
                if plan and plan.steps:
                    return within_limit(replace(plan, text=text))
                if plan:
                    last = name
                    break
        notes = [
            note
            for name in passed
            if name != "phrases" or "exact" not in passed
            for note in passed[name]
        ]
        if "exact" in passed:
            return Result("refused", "exact", notes=tuple(notes))
        if "phrases" not in passed:  # whose notes say it better
            notes.append(Note("not_understood"))
        return Result("none", last or next(reversed(passed), None), notes=tuple(notes))

    async def risks_it(self, plan: Plan) -> bool:
        """Whether it starts or moves something other than a light, and only "it" says which."""
        commands = (self._catalog[s.command] for s in plan.steps if not s.command.endswith(" off"))
        risky = (command.effect == "moves" and command.kind != "led" for command in commands)
        if plan.router != "phrases" or not any(risky):
            return False
        try:
            alone = await self.phrases.route(plan.text, Context())
        except (Passed, Question, Refusal):
            return True
        return alone is None or alone.steps != plan.steps

    def read_answer(self, text: str, answer: str) -> Plan | Result:
        """The plan in a model's raw answer to `text`, as a Dify workflow posts it."""
        if len(text) > MAX_MESSAGE:
            return _TOO_LONG
        try:
            steps = read_answer(self._catalog, self._config, text, answer)
        except (Passed, Refusal) as error:
            return Result("refused", "dify", notes=error.notes)
        return Plan(steps, "dify", self._guard.doubts(text, steps), text=text)

    @cached_property
    def _guard(self) -> "Guard":
        from bridge.routers.guards import Guard

        return Guard(self._catalog, self._config)

    async def _ask(self, name: str, text: str, context: Context) -> Plan | None:
        if name not in self.models:
            return await (self._exact if name == "exact" else self.phrases).route(text, context)
        self.thinking += 1
        try:
            return await self.models[name].route(text, context)
        finally:
            self.thinking -= 1

    async def close(self) -> None:
        for router in self.models.values():
            await router.close()


def within_limit(plan: Plan) -> Plan | Result:
    if len(plan.steps) > MAX_COMMANDS:
        return Result(
            "refused", plan.router, notes=(Note("too_many_commands", limit=MAX_COMMANDS),)
        )
    return plan


def asking(question: Question) -> Result:
    return Result("ask", question.plan.router, notes=(question.note,))
