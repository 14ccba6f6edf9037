"""The one thing that a chat talks to."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Awaitable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter

from bridge.commands import (
    Language,
    Note,
    Param,
    Person,
    Plan,
    Question,
    Refusal,
    Result,
    Step,
    Value,
    language_of,
)
from bridge.conversation.answers import answer_in
from bridge.conversation.completions import complete
from bridge.conversation.help import serve_help
from bridge.conversation.interpreter import Interpreter, asking, within_limit
from bridge.conversation.pending import ANSWER_WITHIN, OpenQuestions, Pending, seat
from bridge.conversation.recent import Subjects
from bridge.conversation.reply import Prompt, Reply
from bridge.conversation.turns import Turn, Turns
from bridge.conversation.wording import Wording
from bridge.engine import Engine, describe
from bridge.routers import Context

FRESH_FOR = 30
"""Seconds after which an order is too old to act on."""
CLOCK_SLACK = 2
"""How far a message's `age` may be out, in seconds."""


@dataclass
class _Exchange:
    """One message on its way to a reply."""

    person: Person
    text: str
    language: Language | None
    stops: int
    age: float
    """How old it was when it arrived."""
    sent_at: float
    started: float
    turn: Turn
    urgent: bool = False
    """It holds a stop."""
    prompt: Prompt | None = None


class Conversation:
    """Each entry point takes its place in that person's line as soon as it starts to run.

    `age` is how many seconds ago the person sent the message. `language` overrides the reply's.
    `ready` is what the chat must do before anything may move, such as acknowledging a click. It is
    awaited in here so that a `stop` meanwhile counts as later. What it raises is passed on.
    """

    def __init__(self, engine: Engine, interpreter: Interpreter) -> None:
        self.catalog = engine.catalog
        self.config = engine.config
        self.wording = Wording(engine.catalog, engine.config)
        self.events = engine.events
        self.notices = engine.notices
        self.state = engine.state
        self.presence = engine.presence
        self.is_stop = interpreter.is_stop
        self.holds_stop = interpreter.holds_stop
        self._engine = engine
        self._interpreter = interpreter
        self._turns = Turns()
        self._open = OpenQuestions()
        self._subjects = Subjects(engine.catalog)
        self._now = asyncio.get_running_loop().time
        engine.serve("help", partial(serve_help, self.catalog, self.config))

    @property
    def thinking(self) -> bool:
        """Whether any message is with a model."""
        return self._interpreter.thinking > 0

    async def say(
        self,
        person: Person,
        text: str | Awaitable[str],
        *,
        age: float = 0,
        language: Language | None = None,
        ready: Awaitable[object] | None = None,
    ) -> Reply:
        """Answer a message. Speech comes as its future transcript, which may raise `Refusal`."""
        async with self._exchange(person, age, language, ready) as exchange:
            try:
                exchange.text = text if isinstance(text, str) else await text
            except Refusal as refusal:
                heard = refusal.notes[0].facts.get("text", "")  # a transcript that is doubted
                exchange.language = language or language_of(heard)
                return self._reply(exchange, Result("refused", notes=refusal.notes))
            exchange.urgent = self.holds_stop(exchange.text)
            if not exchange.urgent:
                await exchange.turn.wait()
            result = await self._stop_anyway(exchange, await self._hear(exchange))
            return self._reply(exchange, result, spoken=not isinstance(text, str))

    async def submit(
        self,
        person: Person,
        plan: Plan,
        *,
        age: float = 0,
        language: Language | None = None,
        ready: Awaitable[object] | None = None,
    ) -> Reply:
        """Run steps that need no understanding: a slash command, a button, an API call."""
        async with self._exchange(person, age, language, ready) as exchange:
            exchange.text = plan.text
            exchange.urgent = plan.holds_stop
            if not any(step.command == "stop" for step in plan.steps):
                await exchange.turn.wait()
            limited = within_limit(plan)
            if not plan.steps:
                limited = Result("none", plan.router, notes=(Note("not_understood"),))
            result = await self._run(exchange, limited) if isinstance(limited, Plan) else limited
            return self._reply(exchange, await self._stop_anyway(exchange, result))

    async def submit_answer(
        self, person: Person, text: str, answer: str, *, ready: Awaitable[object] | None = None
    ) -> Reply:
        """Run what a model outside the bridge made of `text`, with the checks on any model."""
        if self.is_stop(text):  # which never depends on a model
            return await self.say(person, text, ready=ready)
        read = self._interpreter.read_answer(text, answer)
        if isinstance(read, Plan):
            return await self.submit(person, read, ready=ready)
        async with self._exchange(person, 0, None, ready) as exchange:
            exchange.text = text
            return self._reply(exchange, read)

    async def respond(
        self,
        person: Person,
        token: str,
        answer: bool | str,
        *,
        age: float = 0,
        ready: Awaitable[object] | None = None,
    ) -> Reply:
        """Answer a `Prompt`: True or False to a confirmation; a choice, or False, to a question."""
        async with self._exchange(person, age, None, ready) as exchange:
            await exchange.turn.wait()
            pending = self._open.get(token)
            if pending is None:
                result = Result("refused", notes=(Note("question_expired"),))
            elif seat(pending.person)[:2] != seat(person)[:2]:
                result = Result("refused", notes=(Note("not_your_question"),))
            else:
                exchange.text = pending.plan.text
                result = await self._settle(exchange, pending, answer)
            return self._reply(exchange, result)

    def describe(self, device: str, language: Language) -> str:
        """What is known of a device now, in a sentence."""
        return self.wording.note(
            describe(self.config.targets[device], self.state(device)), language
        )

    async def completions(self, param: Param, typed: str, args: Mapping[str, object]) -> list[str]:
        """The values of a parameter that contain what has been typed so far."""
        return await complete(self._engine, param, typed, args)

    @asynccontextmanager
    async def _exchange(
        self, person: Person, age: float, language: Language | None, ready: Awaitable[object] | None
    ) -> AsyncIterator[_Exchange]:
        stops, sent_at = self._engine.stops, self._now() - age
        if age > CLOCK_SLACK and sent_at < self._engine.stopped_at:
            stops -= 1  # sent before the last stop, though it was delivered after it
        with self._turns.take((person.source, person.id)) as turn:
            exchange = _Exchange(person, "", language, stops, age, sent_at, perf_counter(), turn)
            if ready:
                await ready
            yield exchange

    async def _hear(self, exchange: _Exchange) -> Result:
        pending = self._open.take_latest(exchange.person)
        if pending and not exchange.urgent:
            answer = answer_in(exchange.text, pending.question, self.catalog, self._interpreter)
            if answer is True and _sent_before(exchange, pending.asked_at):
                self._open.add(pending)
                exchange.language = pending.language
                return Result("refused", pending.plan.router, notes=(Note("answered_early"),))
            if answer is not None:
                return await self._settle(exchange, pending, answer)
        subject = self._subjects.of(exchange.person, self._now())
        try:
            read = await self._interpret(exchange, subject.devices)
        except Question as question:
            return self._ask(exchange, question.plan, question, asking(question))
        if not isinstance(read, Plan):
            return read
        if subject.clouded and await self._interpreter.risks_it(read):
            doubt = Note("it_unclear", devices=subject.devices[:25])
            read = replace(read, doubts=(*read.doubts, doubt))
        return await self._run(exchange, read)

    async def _interpret(self, exchange: _Exchange, recent: tuple[str, ...]) -> Plan | Result:
        who = f"{exchange.person.source}:{exchange.person.id}"
        context = Context(hashlib.sha256(who.encode()).hexdigest()[:16], recent)
        if not self._interpreter.models or exchange.urgent:
            return await self._interpreter.read(exchange.text, context)
        # A stop voids the message, so there is no point in waiting for the model.
        patience = asyncio.timeout(None if exchange.stops == self._engine.stops else 0)

        def give_up() -> None:
            if not patience.expired():
                patience.reschedule(0)

        disconnect = self._engine.stopped.connect(give_up)
        try:
            async with patience:
                return await self._interpreter.read(exchange.text, context)
        except TimeoutError:
            return Result("refused", notes=(Note("voided_by_stop"),))
        finally:
            disconnect()

    async def _settle(self, exchange: _Exchange, pending: Pending, answer: Value) -> Result:
        exchange.language = pending.language
        plan, question = pending.plan, pending.question
        if not self._open.close(pending) or exchange.sent_at - pending.asked_at > ANSWER_WITHIN:
            return Result("refused", plan.router, notes=(Note("question_expired"),))
        if answer is False or (question is None and answer is not True):
            return Result("refused", plan.router, notes=(Note("declined"),))
        exchange.stops = pending.stops
        if question is None:
            return await self._run(exchange, plan, confirmed=True)
        if answer is True and len(question.choices) == 1:
            answer = question.choices[0]
        return await self._run(exchange, question.answered(answer))

    async def _run(self, exchange: _Exchange, plan: Plan, *, confirmed: bool = False) -> Result:
        limit = FRESH_FOR
        if plan.router in self._interpreter.models and exchange.age <= FRESH_FOR:
            limit = max(limit, round(self.config.router.timeout) + 5)
        only_stops = all(step.command == "stop" for step in plan.steps)
        if self._now() - exchange.sent_at > limit and not only_stops:
            return Result("refused", plan.router, notes=(Note("too_late", limit=limit),))
        try:
            result = await self._engine.run(
                plan, exchange.person, stops=exchange.stops, confirmed=confirmed
            )
        except Question as question:
            return self._ask(exchange, plan, question, asking(question))
        if result.outcome == "confirm":
            return self._ask(exchange, plan, None, result)
        return result

    async def _stop_anyway(self, exchange: _Exchange, result: Result) -> Result:
        """A stop is not lost because the rest of its message is malformed, too long or late."""
        if not exchange.urgent or result.steps:
            return result
        plan = Plan((Step("stop"),), result.router or "exact", text=exchange.text)
        stopped = await self._engine.run(plan, exchange.person, stops=exchange.stops)
        return replace(stopped, notes=(Note("only_stop_ran"), *result.notes))

    def _ask(
        self, exchange: _Exchange, plan: Plan, question: Question | None, result: Result
    ) -> Result:
        if exchange.stops != self._engine.stops:
            return Result("refused", plan.router, notes=(Note("voided_by_stop"),))
        language = self._language(exchange, result)
        pending = Pending(exchange.person, plan, question, language, exchange.stops, self._now())
        self._open.add(pending)
        exchange.prompt = Prompt(pending.token, question.choices if question else ())
        return result

    def _language(self, exchange: _Exchange, result: Result) -> Language:
        return exchange.language or self._interpreter.language(exchange.text, result.router)

    def _reply(self, exchange: _Exchange, result: Result, *, spoken: bool = False) -> Reply:
        ms = (perf_counter() - exchange.started) * 1000
        self._subjects.follow(exchange.person, result, self._now())
        language = self._language(exchange, result)
        body = self.wording.result(result, language)
        if spoken:
            body = f"{self.wording.note(Note('voice_heard', text=exchange.text), language)}\n{body}"
        return Reply(exchange.text, result, body, language, ms, exchange.prompt)


def _sent_before(exchange: _Exchange, moment: float) -> bool:
    """A "yes" from before a question was meant for something else."""
    return exchange.sent_at + min(exchange.age, CLOCK_SLACK) < moment
