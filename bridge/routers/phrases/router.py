"""The router: a sentence to a plan, or the reason why not."""

import asyncio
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
    Value,
    fold,
    language_of,
    normalize,
)
from bridge.config import Config
from bridge.routers.phrases import replies
from bridge.routers.phrases.clauses import Unplaced
from bridge.routers.phrases.courtesy import trim
from bridge.routers.phrases.failures import looks_like_order, why_not
from bridge.routers.phrases.gaps import OpenSentence
from bridge.routers.phrases.grammar import Grammar
from bridge.routers.phrases.lexer import Token, any_has
from bridge.routers.phrases.plans import ROUTER
from bridge.routers.phrases.repair import Repair, Repairer
from bridge.routers.phrases.roles import Role
from bridge.routers.phrases.vocabulary import load_vocabulary
from bridge.routers.router import Context, Passed

_SHORT = 80
"""Characters. No reply or order worth repairing is longer."""
MOST_WORDS = 40 * MAX_COMMANDS
"""Forty is ample for one command with its time and its courtesy."""
_REPAIRABLE = frozenset({Role.VERB, Role.STATE, Role.STATIVE, Role.MARK})


class Phrases:
    """Offline English and Japanese. It acts only when it can account for the whole sentence."""

    name = ROUTER

    def __init__(
        self, catalog: Catalog, config: Config, now: Callable[[], datetime] | None = None
    ) -> None:
        self._config = config
        self._now = now or config.now
        self._grammar = Grammar(catalog, config, self._now)
        self._repairer = Repairer(config)
        self.lexer = self._grammar.lexer

    async def route(self, text: str, context: Context) -> Plan | None:
        text = normalize(text).strip()
        if len(text) > MAX_MESSAGE:  # one character may be normalized into many
            return None
        languages = self._grammar.languages(text)
        language = languages[0]
        whole = self.lexer.tokens(text, language)
        if len(whole) > MOST_WORDS:
            if any(Role.UNKNOWN in token.roles for token in whole):
                return None
            raise Passed(Note("phrase_too_long", limit=MOST_WORDS))
        try:
            return self._grammar.read(text, whole, languages, context)
        except Unplaced as unplaced:
            note = unplaced.note
        tokens = trim(whole)
        if len(text) <= _SHORT and (plan := await self._repaired(text, tokens, language, context)):
            return plan
        if looks_like_order(tokens, verb_last=load_vocabulary(language).verb_last):
            raise Passed(note or why_not(text, tokens))
        return None

    def read(self, text: str, context: Context) -> Plan | None:
        """The plan of a sentence as it stands, with no name put right. May raise `Question`."""
        text = normalize(text).strip()
        if len(text) <= MAX_MESSAGE and len(whole := self.lexer.tokens(text)) <= MOST_WORDS:
            with suppress(Unplaced):
                return self._grammar.read(text, whole, self._grammar.languages(text), context)
        return None

    def explain(self, text: str) -> tuple[list[Token], str | Note | None]:
        """Its words, and why they make no plan if they do not."""
        text = normalize(text).strip()[:MAX_MESSAGE]
        whole = self.lexer.tokens(text)[:MOST_WORDS]
        try:
            self._grammar.read(text, whole, self._grammar.languages(text), Context())
        except Unplaced as unplaced:
            return whole, unplaced.reason
        except Question as question:
            return whole, question.note
        return whole, None

    def answer(self, question: Question, text: str) -> Value | None:
        """The value that a bare answer gives for the question's argument."""
        text = normalize(text)
        for language in self._grammar.languages(text) if len(text) <= _SHORT else ():
            tokens = self._grammar.tokens(text, language) or self.lexer.tokens(text, language)
            verb_last = load_vocabulary(language).verb_last
            value = replies.answer(
                question, text, tokens, self._grammar.finder, self._now(), verb_last=verb_last
            )
            if value is None:
                continue
            if not isinstance(question, OpenSentence) or question.answered(value).steps:
                return value
        return None

    def agreement(self, text: str, plan: Plan | None = None) -> bool | None:
        """Yes, no, or neither. A yes may repeat the `plan` that it is for: "yes, unlock it"."""
        if len(text) > _SHORT:
            return None
        text = normalize(text)
        tokens = self.lexer.tokens(text, language_of(text) or "en")
        agreed = replies.agreement(tokens)
        if agreed is None and plan and (rest := replies.after_yes(tokens)):
            return self._repeats(text[rest.start :], plan) or None
        return agreed

    async def close(self) -> None:
        """It holds nothing open."""

    def _repeats(self, text: str, plan: Plan) -> bool:
        steps = []
        for step in plan.steps:
            name = self._config.device_names.get(fold(str(step.args.get("device", ""))))
            steps.append(step.given({"device": name}) if name else step)
        devices = tuple(dict.fromkeys(str(s.args["device"]) for s in steps if "device" in s.args))
        with suppress(Question):
            said = self.read(text, Context(recent=devices))
            if said and len(said.steps) == len(steps):
                return all(
                    again.command == step.command and again.args.items() <= step.args.items()
                    for again, step in zip(said.steps, steps, strict=True)
                )
        return False

    async def _repaired(
        self, text: str, tokens: list[Token], language: Language, context: Context
    ) -> Plan | None:
        """The plan that the sentence would give with one name put right."""
        if not any_has(tokens, _REPAIRABLE):
            return None
        repairs, alone = [], replace(context, recent=(), job=None)
        if language == "ja" and self._repairer.may_be_homophone(tokens):
            repairs = await asyncio.to_thread(self._repairer.by_sound, text, tokens)
        for repair in filter(None, (*repairs, self._repairer.by_spelling(text, tokens))):
            mended = self._grammar.tokens(repair.text, language)
            try:
                plan = self._grammar.as_it_stands(repair.text, mended, language, alone)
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
