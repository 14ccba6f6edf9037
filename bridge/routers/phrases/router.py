"""The router: a sentence to a plan, or the reason why not."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from bridge.commands import (
    MAX_COMMANDS,
    MAX_MESSAGE,
    Catalog,
    Language,
    Note,
    Plan,
    Question,
    Step,
    Value,
    language_of,
    normalize,
    split_typed,
)
from bridge.config import BUILTIN, Config
from bridge.routers.phrases import replies
from bridge.routers.phrases.clauses import Unplaced
from bridge.routers.phrases.courtesy import trim
from bridge.routers.phrases.failures import explain, looks_like_order
from bridge.routers.phrases.lexer import Lexer, Token
from bridge.routers.phrases.orders import Order, Orders
from bridge.routers.phrases.plans import ROUTER, make_plan
from bridge.routers.phrases.reads import is_read, read_steps
from bridge.routers.phrases.remarks import COMPLAINT, set_aside, stands_alone
from bridge.routers.phrases.repair import Repair, Repairer
from bridge.routers.phrases.roles import Flag, Role
from bridge.routers.phrases.sentence import read_sentence
from bridge.routers.phrases.shapes import match_shape
from bridge.routers.phrases.targets import DeviceFinder
from bridge.routers.phrases.vocabulary import load_vocabulary
from bridge.routers.router import Context, Passed

_SHORT = 80
"""Characters. No reply, emergency stop or order worth repairing is longer."""
_CHATTY = 200
"""Characters. Remarks that run on for longer are not set aside."""
MOST_WORDS = 40 * MAX_COMMANDS
"""Forty is ample for one command with its time and its courtesy."""
_BOTH_SCRIPTS = re.compile(r"(?=.*[a-zA-Z]{2})(?=.*[\u3041-\u9fff])", re.DOTALL)


class Phrases:
    """Offline English and Japanese. It acts only when it can account for the whole sentence."""

    name = ROUTER

    def __init__(
        self, catalog: Catalog, config: Config, now: Callable[[], datetime] | None = None
    ) -> None:
        self._catalog = catalog
        self._config = config
        self.lexer = Lexer(config)
        self._targets = DeviceFinder(config)
        self._orders = Orders(self._targets, now or (lambda: datetime.now(config.zone)))
        self._repairer = Repairer(config)

    async def route(self, text: str, context: Context) -> Plan | None:
        text = normalize(text).strip()
        if len(text) > MAX_MESSAGE:  # one character may be normalized into many
            return None
        first, *others = self._languages(text)
        whole = self.lexer.tokens(text, first)
        if len(whole) > MOST_WORDS:
            if any(Role.UNKNOWN in token.roles for token in whole):
                return None
            raise Passed(Note("phrase_too_long", limit=MOST_WORDS))
        tokens = trim(whole)
        try:
            return self._plan(text, tokens, first, context.recent)
        except Unplaced as unplaced:
            note = unplaced.note
        attempts = [(text, language) for language in others]
        if sentence := self._as_sentence(text):
            attempts.append((sentence, "en"))
        for said, language in attempts:
            with suppress(Unplaced):
                return self._plan(said, self._tokens(said, language), language, context.recent)
        if len(text) <= _CHATTY and (plan := self._amid_remarks(text, whole, first)):
            return plan
        if len(text) <= _SHORT and (plan := await self._repaired(text, tokens, first)):
            return plan
        if looks_like_order(tokens, verb_last=load_vocabulary(first).verb_last):
            raise Passed(note or explain(text, tokens))
        return None

    def read(self, text: str, context: Context) -> Plan | None:
        """The plan of a sentence whose every word has its place. May raise `Question`."""
        text = normalize(text).strip()
        for language in self._languages(text) if len(text) <= MAX_MESSAGE else ():
            tokens = self._tokens(text, language)
            if len(tokens) <= MOST_WORDS:
                with suppress(Unplaced):
                    return self._plan(text, tokens, language, context.recent)
        return None

    def answer(self, question: Question, text: str) -> Value | None:
        """The value that a bare answer gives for the question's argument."""
        text = normalize(text)
        for language in self._languages(text) if len(text) <= _SHORT else ():
            tokens = self._tokens(text, language) or self.lexer.tokens(text, language)
            verb_last = load_vocabulary(language).verb_last
            value = replies.answer(question, text, tokens, self._targets, verb_last=verb_last)
            if value is not None:
                return value
        return None

    def agreement(self, text: str) -> bool | None:
        """Yes, no, or neither. Anything with a negator in it is not a yes."""
        if len(text) > _SHORT:
            return None
        return replies.agreement(self.lexer.tokens(text, language_of(text) or "en"))

    def is_stop(self, text: str) -> bool:
        """Whether it is an emergency stop and could be nothing else."""
        if len(text) > _SHORT:
            return False
        text = normalize(text)
        language = self._languages(text)[0]
        try:
            plan = self._plan(text, self._tokens(text, language), language, ())
        except (Unplaced, Question):
            return False
        return [step.command for step in plan.steps] == ["stop"] and not plan.doubts

    async def close(self) -> None:
        """It holds nothing open."""

    def _languages(self, text: str) -> tuple[Language, ...]:
        """A sentence in one language may hold a name in the other."""
        language = language_of(text) or self._config.language
        if _BOTH_SCRIPTS.match(text):
            return (language, "en" if language == "ja" else "ja")
        return (language,)

    def _as_sentence(self, text: str) -> str | None:
        """A half-typed command, "relay on pump for 5 minutes", in the order of a sentence."""
        line = split_typed(self._catalog, text)
        if line is None or line.command.kind is None or not BUILTIN.get(line.command.name):
            return None
        kind, verb = line.command.name.split()
        rest = self.lexer.tokens(line.rest, "en")
        if not rest or Role.DETERMINER in rest[0].roles:  # "LED on the desk"
            return None
        return f"{'turn ' if verb in ('on', 'off') else ''}{verb} {kind} {line.rest}"

    def _tokens(self, text: str, language: Language) -> list[Token]:
        return trim(self.lexer.tokens(text, language))

    def _plan(
        self, text: str, tokens: list[Token], language: Language, recent: tuple[str, ...]
    ) -> Plan:
        shaped = match_shape(text, tokens, load_vocabulary(language).shapes)
        return shaped or self._device_plan(tokens, language, recent)

    def _device_plan(
        self, tokens: list[Token], language: Language, recent: tuple[str, ...]
    ) -> Plan:
        verb_last = load_vocabulary(language).verb_last
        if any(Role.UNKNOWN in token.roles for token in tokens):
            raise Unplaced
        clauses = read_sentence(tokens, verb_last=verb_last)
        if not clauses or Flag.LINK in clauses[-1].flags:
            raise Unplaced
        orders: list[Order] = []
        reads: list[Step] = []
        for clause in clauses:
            if is_read(clause, verb_last=verb_last):
                # In 窓を開けて電気を消した? the first verb only looks like an order.
                tied = clause.states or clause.flags & {Flag.PAST, Flag.STATIVE, Flag.BORROWED}
                if orders and (tied or not (clause.verb or Flag.ASKS in clause.flags)):
                    raise Unplaced
                reads += read_steps(clause, self._targets, recent)
            elif reads:  # "Is the pump on? Turn it off" depends on the answer
                raise Unplaced
            else:
                orders.append(self._orders.read(clause, recent, verb_last=verb_last))
        return make_plan(orders, reads, self._catalog, self._config, language)

    def _amid_remarks(self, text: str, tokens: list[Token], language: Language) -> Plan | None:
        """The plan of an order that has a remark before or after it, if it leaves no doubt."""
        if all({Role.VERB, Role.PLEASE, Role.PHRASE}.isdisjoint(token.roles) for token in tokens):
            return None
        remarked = set_aside(text, tokens, language)
        if remarked is None:
            return None
        order, topic = self._tokens(remarked.order, language), remarked.topic
        if not stands_alone(order, remarked, verb_last=load_vocabulary(language).verb_last):
            return None
        try:  # After a remark, "it" is no longer the last device.
            plan = self._device_plan([*topic, COMPLAINT, *order] if topic else order, language, ())
        except Unplaced:
            return None
        lights = all(step.command.startswith("led ") for step in plan.steps)
        return plan if not plan.doubts and (lights or not remarked.lights_only) else None

    async def _repaired(self, text: str, tokens: list[Token], language: Language) -> Plan | None:
        """The plan that the sentence would give with one name put right."""
        if all(
            {Role.VERB, Role.STATE, Role.STATIVE, Role.MARK}.isdisjoint(token.roles)
            for token in tokens
        ):
            return None
        repairs = []
        if language == "ja" and self._repairer.may_be_homophone(tokens):
            repairs = await asyncio.to_thread(self._repairer.by_sound, text, tokens)
        for repair in filter(None, (*repairs, self._repairer.by_spelling(text, tokens))):
            mended = self._tokens(repair.text, language)
            try:
                plan = self._plan(repair.text, mended, language, ())
            except Unplaced:
                continue
            except Question:
                if repair.sure:
                    raise
                continue
            return plan if repair.sure else _ask_if_meant(plan, repair)
        return None


def _ask_if_meant(plan: Plan, repair: Repair) -> Plan:
    step = plan.steps[0]
    for argument in ("device", "scene", "room") if len(plan.steps) == 1 else ():
        if argument in step.args:
            meant = str(step.args[argument])
            shown = meant if repair.meant.isascii() else repair.meant
            note = Note("phrase_did_you_mean", said=repair.said, meant=shown)
            raise Question(plan, 0, argument, note, (meant,))
    doubt = Note("phrase_did_you_mean", said=repair.said, meant=repair.meant)
    return replace(plan, doubts=(doubt, *plan.doubts))
