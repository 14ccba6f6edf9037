"""Text to a plan: the routers in order, and then the tolerant reader."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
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
)
from bridge.commands.speech import Transcript
from bridge.config import Config, Secrets
from bridge.conversation.hearing import may_be_misheard, runner_up
from bridge.routers import Context, Passed
from bridge.routers.exact import Exact
from bridge.routers.models import default_models, model_router, read_answer

if TYPE_CHECKING:
    from bridge.routers.guards import Guard
    from bridge.routers.phrases import Phrases
    from bridge.routers.tolerant import Tolerant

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
        """Loaded on first use: typed commands never need it. It also reads answers."""
        from bridge.routers.phrases import Phrases

        return Phrases(self._catalog, self._config)

    def language(self, text: str, router: str | None) -> Language:
        """A sentence is answered in its own language, and a typed command in the config's."""
        spoken = None if router == "exact" else language_of(text[:MAX_MESSAGE])
        return spoken or self._config.language

    async def read(self, text: str, context: Context) -> Plan | Result:
        """A plan for the gate, or the result of a message that has none. May raise `Question`."""
        if len(text) > MAX_MESSAGE:
            return _TOO_LONG
        if "\ufffd" in text:
            return Result("none", notes=(Note("not_utf8"),))
        attempt = _Attempt()
        try:
            plan = await self._route(text, context, attempt) or self._guess(text, context, attempt)
            if plan and context.speech:
                plan = self._as_heard(plan, context.speech, context)
        except Refusal as refusal:
            return Result("refused", attempt.router, notes=refusal.notes)
        except Question as question:
            question.plan = replace(question.plan, text=text)
            if context.speech:
                question.plan = self._as_heard(question.plan, context.speech, context)
            raise
        except Exception:
            # One odd message must not end a bridge that has jobs to run.
            log.exception("The %s router failed", attempt.router)
            return Result("refused", attempt.router, notes=(Note("internal_error"),))
        return within_limit(replace(plan, text=text)) if plan else attempt.result()

    async def _route(self, text: str, context: Context, attempt: "_Attempt") -> Plan | None:
        for name in self.order:
            attempt.router = name
            try:
                plan = await self._ask(name, text, context)
            except Passed as passing:
                attempt.passed[name] = passing.notes
            except Refusal:
                # A model's invalid plan is no reason to withhold what the message likely meant.
                if name in self.models and (likely := self._likely(text, context)):
                    return likely
                raise
            else:
                if plan and plan.steps:
                    return plan
                if plan:
                    attempt.dismissed_by = name
                    break
        return None

    def _guess(self, text: str, context: Context, attempt: "_Attempt") -> Plan | None:
        """The tolerant reader's turn. Chat that a model took for no command is left in peace."""
        overheard = attempt.dismissed_by and not context.addressed
        if "phrases" not in self.order or "exact" in attempt.passed or overheard:
            return None
        attempt.router = "tolerant"
        concerns_us = self._tolerant.may_concern_us(text, context)
        message = self._tolerant.message(text) if concerns_us else None
        if message is None:
            return None
        plan = self._tolerant.likely(message, context)
        if plan is None and context.speech and not message.is_no_order:
            plan = runner_up(context.speech, partial(self._sure, context=context))
            plan = plan and self._doubted(plan)
        if plan is None and context.addressed and not attempt.passed:
            plan = self._tolerant.about_one_device(message)
        return plan

    def _likely(self, text: str, context: Context) -> Plan | None:
        message = self._tolerant.message(text) if "phrases" in self.order else None
        return self._tolerant.likely(message, context) if message else None

    def _sure(self, text: str, context: Context) -> Plan | None:
        with suppress(Passed, Question, Refusal):
            return self._exact.read(text) or self.phrases.read(text, context)
        return None

    def _as_heard(self, plan: Plan, speech: Transcript, context: Context) -> Plan:
        def meaning(text: str) -> object:
            try:
                sure = self._exact.read(text) or self.phrases.read(text, context)
                sure = sure or self._likely(text, context)
            except (Passed, Refusal):
                sure = None
            except Question as question:
                sure = question.plan
            if sure:
                return sure.steps
            message = self._tolerant.message(text)
            return () if message and message.is_no_order else None

        if plan.doubts or not self._changes(plan) or not may_be_misheard(speech, meaning):
            return plan
        return self._doubted(plan)

    def _doubted(self, plan: Plan) -> Plan:
        return replace(plan, doubts=(Note("voice_unsure"),)) if self._changes(plan) else plan

    def _changes(self, plan: Plan) -> bool:
        return any(self._catalog[step.command].effect != "reads" for step in plan.steps)

    async def risks_it(self, plan: Plan) -> bool:
        """Whether it starts or moves something other than a light, and only "it" says which."""
        from bridge.routers.guards.effects import Effects

        effects = Effects(self._catalog, self._config)
        risky = any(
            not (device.device_class.harmless or effects.switches_off(step, device))
            for step in plan.steps
            if self._catalog[step.command].effect == "moves"
            for device in effects.devices(step)
        )
        if not risky or plan.router == "exact" or plan.doubts:
            return False
        if plan.router in self.models:
            return bool(self._guard.doubts(plan.text, plan.steps))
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
    def _tolerant(self) -> "Tolerant":
        from bridge.routers.tolerant import Tolerant

        return Tolerant(self._catalog, self._config, self.phrases)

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


@dataclass
class _Attempt:
    """What the routers have made of one message so far."""

    router: str = "exact"
    passed: dict[str, tuple[Note, ...]] = field(default_factory=dict)
    dismissed_by: str | None = None
    """The one that took it for no command."""

    def result(self) -> Result:
        passed = self.passed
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
        return Result("none", self.dismissed_by or next(reversed(passed), None), notes=tuple(notes))


def within_limit(plan: Plan) -> Plan | Result:
    if len(plan.steps) > MAX_COMMANDS:
        return Result(
            "refused", plan.router, notes=(Note("too_many_commands", limit=MAX_COMMANDS),)
        )
    return plan


def asking(question: Question) -> Result:
    return Result("ask", question.plan.router, notes=(question.note,))
