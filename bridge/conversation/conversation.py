"""The one thing that a chat talks to."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Awaitable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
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
    Value,
    language_of,
)
from bridge.commands.builtin import core
from bridge.commands.speech import Transcript
from bridge.conversation.answers import answer_in
from bridge.conversation.brands import serve_brands
from bridge.conversation.completions import complete
from bridge.conversation.exchange import Exchange
from bridge.conversation.freshness import Freshness
from bridge.conversation.help import serve_help
from bridge.conversation.interpreter import Interpreter, asking, within_limit
from bridge.conversation.pending import ANSWER_WITHIN, OpenQuestions, Pending, seat
from bridge.conversation.recent import Subjects
from bridge.conversation.reply import Prompt, Reply
from bridge.conversation.turns import Turns
from bridge.conversation.urgent import UrgentReader, is_switch_off, stop_offer
from bridge.conversation.wording import Wording
from bridge.engine import Engine, describe_fully
from bridge.routers import Context
from bridge.routers.stop import find_stop
from bridge.store import Brands

OFF_WAITS = 1
"""Seconds that a switch-off gives a model which may know better what it means."""


class Conversation:
    """Each entry point takes its place in that person's line as soon as it starts to run.

    `age` is how many seconds ago the person sent the message. `language` overrides the reply's.
    `prefers` is the reply's language where the message has none, as a typed command has not.
    `ready` is what the chat must do before anything may move, such as acknowledging a click. It is
    awaited in here so that a `stop` meanwhile counts as later. What it raises is passed on.
    `stop_only` is for a message that the chat admits only because it holds a stop.
    """

    def __init__(self, engine: Engine, interpreter: Interpreter) -> None:
        self.wording = Wording(engine.catalog, engine.config)
        self.events = engine.hub.events
        self.notices = engine.hub.notices
        self.reloaded = engine.hub.reloaded
        self.state = engine.state
        self.presence = engine.presence
        self._engine = engine
        self._brands = Brands(engine.database)
        self._turns = Turns()
        self._subjects = Subjects()
        self._now = asyncio.get_running_loop().time
        self._freshness = Freshness(engine)
        serve_brands(engine, self._brands)
        self.reconfigure(interpreter)

    def reconfigure(self, interpreter: Interpreter) -> None:
        """Follow the engine's config. Open questions go: they may now mean something else."""
        self.catalog = self._engine.catalog
        self.config = self._engine.config
        self.wording.reconfigure(self.catalog, self.config)
        self.interpreter = interpreter
        self._urgent = UrgentReader(self.catalog, self.config, interpreter)
        self._open = OpenQuestions()
        self._engine.serve(core.help_.name, partial(serve_help, self.catalog, self.config))

    @property
    def thinking(self) -> bool:
        """Whether any message is with a model."""
        return self.interpreter.thinking > 0

    def holds_stop(self, text: str, *, addressed: bool = True) -> bool:
        return self._urgent.holds_stop(text, addressed=addressed)

    def is_urgent(self, message: str | Plan, *, addressed: bool = True) -> bool:
        """Whether it holds a stop or only switches off, so that no limit may turn it away."""
        if isinstance(message, Plan):
            return message.holds_stop or is_switch_off(self._engine.gate, message)
        if self.holds_stop(message, addressed=addressed):
            return True
        return self._urgent.switch_off_in(message, Context(addressed=addressed)) is not None

    async def say(
        self,
        person: Person,
        text: str | Awaitable[str | Transcript],
        *,
        age: float = 0,
        language: Language | None = None,
        ready: Awaitable[object] | None = None,
        addressed: bool = True,
        prefers: Language | None = None,
        stop_only: bool = False,
    ) -> Reply:
        """Answer a message. Speech comes as its future transcript, which may raise `Refusal`."""
        async with self._exchange(person, age, language, ready) as exchange:
            exchange.addressed, exchange.prefers = addressed, prefers
            try:
                said = text if isinstance(text, str) else await text
            except Refusal as refusal:
                heard = refusal.notes[0].facts.get("text", "")  # a transcript that is doubted
                exchange.language = language or language_of(heard)
                return self._reply(exchange, Result("refused", notes=refusal.notes))
            exchange.speech = None if isinstance(said, str) else said
            exchange.text = said if isinstance(said, str) else said.text
            result = await self._hear(exchange, stop_only=stop_only)
            return self._reply(exchange, result, spoken=not isinstance(text, str))

    async def submit(
        self,
        person: Person,
        plan: Plan,
        *,
        age: float = 0,
        language: Language | None = None,
        ready: Awaitable[object] | None = None,
        stop_only: bool = False,
    ) -> Reply:
        """Run steps that need no understanding: a slash command, a button, an API call."""
        async with self._exchange(person, age, language, ready) as exchange:
            exchange.text = plan.text
            if exchange.turn.waits and not self.is_urgent(plan):
                await exchange.turn.wait()
            read = within_limit(plan)
            if not plan.steps:
                read = Result("none", plan.router, notes=(Note("not_understood"),))
            if plan.holds_stop and len(plan.steps) > 1 and (stop_only or read is not plan):
                read = plan.only_stop(*read.notes)
            result = await self._run(exchange, read) if isinstance(read, Plan) else read
            return self._reply(exchange, result)

    async def submit_answer(
        self, person: Person, text: str, answer: str, *, ready: Awaitable[object] | None = None
    ) -> Reply:
        """Run what a model outside the bridge made of `text`, with the checks on any model."""
        if self.holds_stop(text):  # which never depends on a model
            return await self.say(person, text, ready=ready)
        read = self.interpreter.read_answer(text, answer)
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
            if exchange.turn.waits and not self._is_about_a_switch_off(self._open.get(token)):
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

    def is_open(self, token: str) -> bool:
        """Whether a `Prompt` can still be answered."""
        pending = self._open.get(token)
        return bool(
            pending and not pending.ticket.void and self._now() - pending.asked_at <= ANSWER_WITHIN
        )

    def dismiss(self, person: Person) -> None:
        """Close a person's open questions, once they can no longer see them."""
        self._open.dismiss(person)

    def describe(self, device: str, language: Language) -> str:
        """What is known of a device now, in a sentence."""
        return self.wording.note(self._state_of(device), language)

    async def completions(self, param: Param, typed: str, args: Mapping[str, object]) -> list[str]:
        """The values of a parameter that contain what has been typed so far."""
        return await complete(self.config, self._brands, param, typed, args)

    @asynccontextmanager
    async def _exchange(
        self, person: Person, age: float, language: Language | None, ready: Awaitable[object] | None
    ) -> AsyncIterator[Exchange]:
        sender = person.source, person.id
        ticket, sent_at = self._engine.stop.ticket(sender, age), self._now() - age
        with self._turns.take(sender) as turn:
            exchange = Exchange(person, "", language, ticket, age, sent_at, perf_counter(), turn)
            if ready:
                await ready
            yield exchange

    # Understanding a message

    async def _hear(self, exchange: Exchange, *, stop_only: bool) -> Result:
        if plan := self._urgent.stop_in(exchange.text, addressed=exchange.addressed):
            self._open.take_latest(exchange.person, exchange.ticket)
            if stop_only and len(plan.steps) > 1:
                plan = plan.only_stop()
            return await self._run(exchange, plan)
        if stop_only:
            return Result("none", notes=(Note("not_understood"),))
        if exchange.turn.waits and (off := await self._wait_unless_switch_off(exchange)):
            return await self._run(exchange, off)
        pending = self._open.take_latest(exchange.person, exchange.ticket)
        if pending and (answered := await self._as_answer(exchange, pending)):
            return answered
        result = await self._as_order(exchange)
        if result.outcome == "none" and exchange.addressed and find_stop(exchange.text):
            return await self._run(exchange, stop_offer(exchange.text))
        return result

    async def _wait_unless_switch_off(self, exchange: Exchange) -> Plan | None:
        """Wait for the sender's earlier messages, or return the plan that need not."""
        asked = self._is_about_a_switch_off(self._open.latest(exchange.person))
        if asked and self.interpreter.phrases.agreement(exchange.text):
            return None
        context = self._context(exchange)
        if off := self._urgent.switch_off_in(exchange.text, replace(context, recent=(), job=None)):
            return off
        if self._urgent.switch_off_in(exchange.text, context):
            # "It" may be in a message that is at a model, and then that must not run either.
            while exchange.turn.waits:
                await exchange.turn.wait(OFF_WAITS)
                off = self._urgent.switch_off_in(exchange.text, self._context(exchange))
                if off and exchange.turn.waits and self.thinking:
                    for earlier in self._engine.stop.earlier(exchange.ticket):
                        earlier.switched_off.update(self.config.targets)
                    return off
        await exchange.turn.wait()
        return None

    def _is_about_a_switch_off(self, pending: Pending | None) -> bool:
        """Or about a stop. A yes to that waits for nothing either."""
        if pending is None or pending.question:
            return False
        return is_switch_off(self._engine.gate, replace(pending.plan, doubts=()))

    async def _as_answer(self, exchange: Exchange, pending: Pending) -> Result | None:
        question, speech = pending.question, exchange.speech

        def read(said: str) -> Value | None:
            return answer_in(said, question, self.catalog, self.interpreter, pending.plan)

        answer = read(exchange.text)
        if answer is None:
            return None
        free_text = question and not question.choices and isinstance(answer, str)
        if free_text and self._urgent.order_in(exchange.text, Context()):
            return None  # "desk lamp on" is an order, though it would fit "What brand?"
        if speech and (not speech.sure or speech.contested(read)):
            objection = Note("voice_doubtful", text=exchange.text)
        elif answer is True and exchange.sent_before(pending.asked_at):
            objection = Note("answered_early")
        else:
            return await self._settle(exchange, pending, answer)
        self._open.add(pending)
        exchange.language = pending.language
        return Result("refused", pending.plan.router, notes=(objection,))

    async def _as_order(self, exchange: Exchange) -> Result:
        subject = self._subjects.of(exchange.person, self._now())
        try:
            read = await self._interpret(exchange)
        except Question as question:
            return self._ask(exchange, question.plan, question, asking(question))
        if not isinstance(read, Plan):
            return read
        if subject.clouded and await self.interpreter.risks_it(read):
            doubt = Note("it_unclear", devices=subject.devices[:25])
            read = replace(read, doubts=(*read.doubts, doubt))
        return await self._run(exchange, read)

    def _context(self, exchange: Exchange) -> Context:
        person = exchange.person
        subject = self._subjects.of(person, self._now())
        return Context(
            hashlib.sha256(f"{person.source}:{person.id}".encode()).hexdigest()[:16],
            subject.devices,
            subject.job,
            self.state,
            exchange.addressed,
            exchange.speech,
            self._engine.will_end,
        )

    async def _interpret(self, exchange: Exchange) -> Plan | Result:
        interpreter, context = self.interpreter, self._context(exchange)
        if not interpreter.models:
            return await interpreter.read(exchange.text, context)
        model_first = interpreter.order[1] in interpreter.models
        off = self._urgent.switch_off_in(exchange.text, context) if model_first else None
        # A stop voids the message, so there is no point in waiting for the model.
        patience = asyncio.timeout(0 if exchange.ticket.void else OFF_WAITS if off else None)

        def give_up() -> None:
            if not patience.expired():
                patience.reschedule(0)

        disconnect = self._engine.stop.pulled.connect(give_up)
        try:
            async with patience:
                read = await interpreter.read(exchange.text, context)
        except TimeoutError:
            read = Result("refused", notes=(Note("voided_by_stop"),))
        finally:
            disconnect()
        return read if isinstance(read, Plan) else off or read

    # Running a plan, or asking about it

    async def _settle(self, exchange: Exchange, pending: Pending, answer: Value) -> Result:
        exchange.language = pending.language
        plan, question = pending.plan, pending.question
        if not self._open.close(pending) or exchange.sent_at - pending.asked_at > ANSWER_WITHIN:
            return Result("refused", plan.router, notes=(Note("question_expired"),))
        if answer is False or (question is None and answer is not True):
            return Result("refused", plan.router, notes=(Note("declined"),))
        exchange.ticket = pending.ticket
        if question is None:
            return await self._run(exchange, plan, confirmed=True)
        if answer is True and len(question.choices) == 1:
            answer = question.choices[0]
        plan = question.answered(answer)
        if not plan.steps:
            return Result("none", plan.router, notes=(Note("not_understood"),))
        return await self._run(exchange, plan)

    async def _run(self, exchange: Exchange, plan: Plan, *, confirmed: bool = False) -> Result:
        by_model = plan.router in self.interpreter.models
        if late := self._freshness.objection(exchange, plan, self._now(), by_model=by_model):
            if not plan.holds_stop:
                return Result("refused", plan.router, notes=(late,))
            plan = plan.only_stop(late) if len(plan.steps) > 1 else plan
        try:
            result = await self._engine.run(
                plan, exchange.person, ticket=exchange.ticket, confirmed=confirmed
            )
        except Question as question:
            return self._ask(exchange, plan, question, asking(question))
        if result.outcome == "confirm":
            return self._ask(exchange, plan, None, result)
        return result

    def _ask(
        self, exchange: Exchange, plan: Plan, question: Question | None, result: Result
    ) -> Result:
        if exchange.ticket.void:
            return Result("refused", plan.router, notes=(Note("voided_by_stop"),))
        language = self._language(exchange, result)
        pending = Pending(exchange.person, plan, question, language, exchange.ticket, self._now())
        self._open.add(pending)
        choices: tuple[str, ...] = ()
        labels: tuple[str, ...] = ()
        if question:
            choices = question.choices
            labels = tuple(self.wording.label(question, choice, language) for choice in choices)
            if question.about:
                result = replace(result, notes=(self._state_of(question.about), *result.notes))
        dismissal = self.wording.note(Note("never_mind"), language)
        exchange.prompt = Prompt(pending.token, choices, labels, dismissal, ANSWER_WITHIN)
        return result

    # Replying

    def _state_of(self, device: str) -> Note:
        return describe_fully(self.config.targets[device], self.state)

    def _language(self, exchange: Exchange, result: Result) -> Language:
        if exchange.prefers and (result.router == "exact" or not language_of(exchange.text[:200])):
            return exchange.language or exchange.prefers
        return exchange.language or self.interpreter.language(exchange.text, result.router)

    def _reply(self, exchange: Exchange, result: Result, *, spoken: bool = False) -> Reply:
        ms = (perf_counter() - exchange.started) * 1000
        self._subjects.follow(self.catalog, exchange.person, result, self._now())
        pending = self._open.get(exchange.prompt.token) if exchange.prompt else None
        if pending and pending.question and pending.question.about:
            self._subjects.name(exchange.person, pending.question.about, self._now())
        language = self._language(exchange, result)
        body = self.wording.result(result, language)
        if spoken:
            body = f"{self.wording.note(Note('voice_heard', text=exchange.text), language)}\n{body}"
        headline = self.wording.headline(result, language)
        return Reply(exchange.text, result, body, language, ms, exchange.prompt, headline)
