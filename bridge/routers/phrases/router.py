"""The router: a sentence to a plan, or the reason why not."""

import asyncio
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cache, partial

from bridge.commands import (
    GROUP,
    MAX_COMMANDS,
    MAX_MESSAGE,
    Catalog,
    Language,
    Note,
    Plan,
    Question,
    Value,
    language_of,
    normalize,
    split_typed,
)
from bridge.config import Config
from bridge.routers.phrases import replies
from bridge.routers.phrases.brands import match_brand
from bridge.routers.phrases.clauses import Unplaced
from bridge.routers.phrases.courtesy import trim
from bridge.routers.phrases.failures import looks_like_order, why_not
from bridge.routers.phrases.gaps import Gaps, OpenSentence, plan_or_question
from bridge.routers.phrases.holes import Filler
from bridge.routers.phrases.lexer import Lexer, Token
from bridge.routers.phrases.orders import Situation
from bridge.routers.phrases.plans import ROUTER, make_plan
from bridge.routers.phrases.reasons import without_name, without_reason, without_remark
from bridge.routers.phrases.remarks import COMPLAINT, set_aside, stands_alone
from bridge.routers.phrases.repair import Repair, Repairer
from bridge.routers.phrases.roles import Role
from bridge.routers.phrases.sentence import read_sentence, with_choices
from bridge.routers.phrases.sentences import LONGEST, Form, FormList, declared_forms, load_forms
from bridge.routers.phrases.targets import DeviceFinder
from bridge.routers.phrases.vocabulary import load_vocabulary
from bridge.routers.router import Context, Passed

_SHORT = 80
"""Characters. No reply or order worth repairing is longer."""
MOST_WORDS = 40 * MAX_COMMANDS
"""Forty is ample for one command with its time and its courtesy."""
_BOTH_SCRIPTS = re.compile(r"(?=.*[a-zA-Z]{2})(?=.*[\u3041-\u9fff])", re.DOTALL)
_UNKNOWN = Role.UNKNOWN
_URGES = frozenset({Role.VERB, Role.PLEASE, Role.PHRASE, Role.STATE})
_REPAIRABLE = frozenset({Role.VERB, Role.STATE, Role.STATIVE, Role.MARK})


class Phrases:
    """Offline English and Japanese. It acts only when it can account for the whole sentence."""

    name = ROUTER

    def __init__(
        self, catalog: Catalog, config: Config, now: Callable[[], datetime] | None = None
    ) -> None:
        self._catalog = catalog
        self._config = config
        self._now = now or (lambda: datetime.now(config.zone))
        self.lexer = Lexer(config)
        self._finder = DeviceFinder(config)
        self._repairer = Repairer(config)
        self._declared = cache(partial(declared_forms, catalog))

    async def route(self, text: str, context: Context) -> Plan | None:
        text = normalize(text).strip()
        if len(text) > MAX_MESSAGE:  # one character may be normalized into many
            return None
        languages = self._languages(text)
        language = languages[0]
        whole = self.lexer.tokens(text, language)
        if len(whole) > MOST_WORDS:
            if any(_UNKNOWN in token.roles for token in whole):
                return None
            raise Passed(Note("phrase_too_long", limit=MOST_WORDS))
        try:
            return self._read(text, whole, context, languages)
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
                return self._read(text, whole, context, self._languages(text))
        return None

    def explain(self, text: str) -> tuple[list[Token], str | Note | None]:
        """Its words, and why they make no plan if they do not."""
        text = normalize(text).strip()[:MAX_MESSAGE]
        whole = self.lexer.tokens(text)[:MOST_WORDS]
        try:
            self._read(text, whole, Context(), self._languages(text))
        except Unplaced as unplaced:
            return whole, unplaced.reason
        except Question as question:
            return whole, question.note
        return whole, None

    def answer(self, question: Question, text: str) -> Value | None:
        """The value that a bare answer gives for the question's argument."""
        text = normalize(text)
        for language in self._languages(text) if len(text) <= _SHORT else ():
            tokens = self._tokens(text, language) or self.lexer.tokens(text, language)
            verb_last = load_vocabulary(language).verb_last
            value = replies.answer(question, text, tokens, self._finder, verb_last=verb_last)
            fits = not isinstance(question, OpenSentence) or (
                value is not None and question.answered(value).steps
            )
            if value is not None and fits:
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
        names = self._config.device_names.get
        steps = [
            s.given({"device": d})
            if (d := names(str(s.args.get("device")).replace("_", " ")))
            else s
            for s in plan.steps
        ]
        devices = tuple(dict.fromkeys(str(s.args["device"]) for s in steps if "device" in s.args))
        with suppress(Question):
            said = self.read(text, Context(recent=devices))
            if said and len(said.steps) == len(steps):
                return all(
                    again.command == step.command and again.args.items() <= step.args.items()
                    for again, step in zip(said.steps, steps, strict=True)
                )
        return False

    def _languages(self, text: str) -> tuple[Language, ...]:
        """A sentence in one language may hold a name in the other."""
        language = language_of(text) or self._config.language
        if not text.isascii() and _BOTH_SCRIPTS.match(text):
            return (language, "en" if language == "ja" else "ja")
        return (language,)

    def _tokens(self, text: str, language: Language) -> list[Token]:
        return trim(self.lexer.tokens(text, language))

    def _read(
        self, text: str, whole: list[Token], context: Context, languages: tuple[Language, ...]
    ) -> Plan:
        """Raises the reason why its plainest reading fails, if they all do."""
        language, *others = languages
        try:
            return self._plan(text, trim(whole), language, context)
        except Unplaced as unplaced:
            failure = unplaced
        for read in self._other_readings(text, whole, language, others, context):
            with suppress(Unplaced):
                return read()
        raise failure

    def _other_readings(
        self,
        text: str,
        whole: list[Token],
        language: Language,
        others: list[Language],
        context: Context,
    ) -> Iterator[Callable[[], Plan]]:
        for other in others:
            yield partial(self._plan, text, self._tokens(text, other), other, context)
        if sentence := self._as_sentence(text):
            yield partial(self._plan, sentence, self._tokens(sentence, "en"), "en", context)
        if all(_URGES.isdisjoint(token.roles) for token in whole):
            return
        alone = Context(
            state=context.state, addressed=context.addressed
        )  # beside other words, "it" may be in them
        if len(text) <= LONGEST:
            yield partial(self._amid_remarks, text, whole, language, alone)
        if reasoned := without_reason(text, trim(whole)):
            yield partial(self._device_plan, reasoned[0], language, alone, dropped=reasoned[1])
        unknown = without_remark(text, self.lexer, language)
        for order, lights_only in unknown if context.addressed else ():
            yield partial(
                self._lights_only if lights_only else self._harmless, order, language, alone
            )
        if context.addressed and (order := without_name(whole, language)):
            yield partial(self._lights_only, trim(order), language, context)

    def _as_sentence(self, text: str) -> str | None:
        """A half-typed command, "relay on pump for 5 minutes", in the order of a sentence."""
        line = split_typed(self._catalog, text)
        if line is None or line.command.kind is None or " " not in line.command.name:
            return None
        kind, verb = line.command.name.split()
        rest = self.lexer.tokens(line.rest, "en")
        if not rest or Role.DETERMINER in rest[0].roles:  # "LED on the desk"
            return None
        return f"{'turn ' if verb in ('on', 'off') else ''}{verb} {kind} {line.rest}"

    def _situation(self, language: Language, context: Context, gaps: Gaps) -> Situation:
        verb_last = load_vocabulary(language).verb_last
        return Situation(self._finder, self._catalog, context, self._now, language, verb_last, gaps)

    def _plan(self, text: str, tokens: list[Token], language: Language, context: Context) -> Plan:
        """A plugin's sentences come first. Ours take what the grammar would at most look up."""
        plan = self._declared(language) and self._fitted(
            text, self._declared(language), language, context
        )
        if plan := plan or match_brand(text, tokens, load_vocabulary(language).shapes):
            return plan
        try:
            plan = self._device_plan(tokens, language, context)
        except Unplaced:
            if plan := self._fitted(text, load_forms(language).commands, language, context):
                return plan
            raise
        if all(self._catalog[step.command].effect == "reads" for step in plan.steps):
            return self._fitted(text, load_forms(language).commands, language, context) or plan
        return plan

    def _fitted(
        self, text: str, forms: FormList, language: Language, context: Context
    ) -> Plan | None:
        if len(text) > LONGEST:
            return None

        def fill(form: Form, holes: dict[str, str], gaps: Gaps) -> Plan:
            def order(said: str) -> Plan:
                tokens = self._tokens(said, language)
                return self._clauses(tokens, self._situation(language, Context(), gaps), "")

            return Filler(self.lexer, self._situation(language, context, gaps), order).plan(
                form, holes
            )

        known = load_forms(language)
        for form, holes in (each for bare in known.bare(text) for each in forms.fitting(bare)):
            reads = form.command and self._catalog[form.command].effect == "reads"
            if reads or not known.only_asks(text):
                with suppress(Unplaced):
                    return plan_or_question(partial(fill, form, holes))
        return None

    def _device_plan(
        self, tokens: list[Token], language: Language, context: Context, dropped: str = ""
    ) -> Plan:
        return plan_or_question(
            lambda gaps: self._clauses(tokens, self._situation(language, context, gaps), dropped)
        )

    def _clauses(self, tokens: list[Token], situation: Situation, dropped: str) -> Plan:
        for token in tokens:
            if _UNKNOWN in token.roles:
                raise Unplaced(f"{token.text!r} is no word that it knows")
        verb_last = situation.verb_last
        try:
            return make_plan(read_sentence(tokens, verb_last=verb_last), situation, dropped)
        except Unplaced:
            for chosen in with_choices(tokens):
                situation.gaps.found.clear()
                with suppress(Unplaced):
                    return make_plan(read_sentence(chosen, verb_last=verb_last), situation, dropped)
            raise

    def _amid_remarks(
        self, text: str, tokens: list[Token], language: Language, context: Context
    ) -> Plan:
        """The plan of an order that has a remark before or after it, if it leaves no doubt."""
        remarked = set_aside(text, tokens, language)
        if remarked is None:
            raise Unplaced("it has no remark")
        order, topic = self._tokens(remarked.order, language), remarked.topic
        if not stands_alone(order, remarked, verb_last=load_vocabulary(language).verb_last):
            raise Unplaced("what is left is no order")
        read = self._lights_only if remarked.lights_only else self._device_plan
        plan = read([*topic, COMPLAINT, *order] if topic else order, language, context)
        if plan.doubts:
            raise Unplaced("it is in doubt")
        return plan

    def _harmless(self, tokens: list[Token], language: Language, context: Context) -> Plan:
        """If it only switches off or is about lights. A model or an offer takes anything else."""
        with suppress(Question):
            if not (plan := self._device_plan(tokens, language, context, dropped="…")).doubts:
                return plan
        raise Unplaced("it starts something, beside words that are not understood")

    def _lights_only(self, tokens: list[Token], language: Language, context: Context) -> Plan:
        """Or a question about which lights. Anything else is left to be offered."""

        def read(gaps: Gaps) -> Plan:
            plan = self._clauses(tokens, self._situation(language, context, gaps), "")
            for step in plan.steps:
                aim = {key: step.args[key] for key in ("device", *GROUP) if key in step.args}
                if not self._finder.selected(aim) <= self._finder.having("harmless", True):
                    raise Unplaced("it is not only about lights")
            return plan

        return plan_or_question(read)

    async def _repaired(
        self, text: str, tokens: list[Token], language: Language, context: Context
    ) -> Plan | None:
        """The plan that the sentence would give with one name put right."""
        if all(_REPAIRABLE.isdisjoint(token.roles) for token in tokens):
            return None
        repairs = []
        if language == "ja" and self._repairer.may_be_homophone(tokens):
            repairs = await asyncio.to_thread(self._repairer.by_sound, text, tokens)
        for repair in filter(None, (*repairs, self._repairer.by_spelling(text, tokens))):
            mended = self._tokens(repair.text, language)
            try:
                plan = self._plan(
                    repair.text, mended, language, replace(context, recent=(), job=None)
                )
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
