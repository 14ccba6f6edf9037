"""The ways to read a sentence, from the plainest to those that set some of it aside."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cache, partial

from bridge.commands import Catalog, Language, Note, Plan, language_of, split_typed
from bridge.config import Config
from bridge.routers.phrases.brands import match_brand
from bridge.routers.phrases.clauses import Unplaced
from bridge.routers.phrases.courtesy import trim
from bridge.routers.phrases.gaps import Gaps, plan_or_question
from bridge.routers.phrases.holes import Filler
from bridge.routers.phrases.lexer import Lexer, Token, any_has
from bridge.routers.phrases.orders import Situation
from bridge.routers.phrases.plans import is_harmless, make_plan
from bridge.routers.phrases.reasons import Reasoned, without_name, without_reason, without_remark
from bridge.routers.phrases.remarks import COMPLAINT, set_aside, stands_alone
from bridge.routers.phrases.roles import Role
from bridge.routers.phrases.sentence import read_sentence, with_choices
from bridge.routers.phrases.targets import DeviceFinder
from bridge.routers.phrases.templates import LONGEST, Form, FormList, declared_forms, load_forms
from bridge.routers.phrases.vocabulary import load_vocabulary
from bridge.routers.router import Context

_BOTH_SCRIPTS = re.compile(r"(?=.*[a-zA-Z]{2})(?=.*[\u3041-\u9fff])", re.DOTALL)
_UNKNOWN = Role.UNKNOWN
_URGES = frozenset({Role.VERB, Role.PLEASE, Role.PHRASE, Role.STATE})


class Grammar:
    """Each reading gives a plan, raises `Question`, or raises `Unplaced`."""

    def __init__(self, catalog: Catalog, config: Config, now: Callable[[], datetime]) -> None:
        self.lexer = Lexer(config)
        self.finder = DeviceFinder(config)
        self._catalog = catalog
        self._language = config.language
        self._now = now
        self._declared = cache(partial(declared_forms, catalog))

    def languages(self, text: str) -> tuple[Language, ...]:
        """A sentence in one language may hold a name in the other."""
        language = language_of(text) or self._language
        if not text.isascii() and _BOTH_SCRIPTS.match(text):
            return (language, "en" if language == "ja" else "ja")
        return (language,)

    def tokens(self, text: str, language: Language) -> list[Token]:
        return trim(self.lexer.tokens(text, language))

    def read(
        self, text: str, whole: list[Token], languages: tuple[Language, ...], context: Context
    ) -> Plan:
        """If no reading will do, the failure is that of the plainest."""
        try:
            return self.as_it_stands(text, trim(whole), languages[0], context)
        except Unplaced:
            for reading in self._other_readings(text, whole, languages, context):
                with suppress(Unplaced):
                    return reading()
            raise

    def as_it_stands(
        self, text: str, tokens: list[Token], language: Language, context: Context
    ) -> Plan:
        """A plugin's sentences come first. Ours take what the clauses would at most look up."""
        declared = self._declared(language)
        plan = self._fitted(text, declared, language, context) if declared else None
        if plan := plan or match_brand(text, tokens, load_vocabulary(language).shapes):
            return plan
        try:
            plan = self._order(tokens, language, context)
        except Unplaced:
            if plan := self._fitted(text, load_forms(language).commands, language, context):
                return plan
            raise
        if all(self._catalog[step.command].effect == "reads" for step in plan.steps):
            return self._fitted(text, load_forms(language).commands, language, context) or plan
        return plan

    def _other_readings(
        self, text: str, whole: list[Token], languages: tuple[Language, ...], context: Context
    ) -> Iterator[Callable[[], Plan]]:
        language = languages[0]
        for other in languages[1:]:
            yield partial(self.as_it_stands, text, self.tokens(text, other), other, context)
        if sentence := self._half_typed(text):
            yield partial(self.as_it_stands, sentence, self.tokens(sentence, "en"), "en", context)
        if not any_has(whole, _URGES):
            return
        # Beside other words, "it" may be in them.
        alone = Context(state=context.state, addressed=context.addressed)
        if len(text) <= LONGEST:
            yield partial(self._amid_remarks, text, whole, language, alone)
        if reasoned := without_reason(text, trim(whole)):
            yield partial(self._with_reason, reasoned, language, alone)
        if not context.addressed:
            return
        for order, lights_only in without_remark(text, self.lexer, language):
            yield partial(self._if_harmless, order, language, alone, lights_only=lights_only)
        if order := without_name(whole, language):
            yield partial(self._if_harmless, trim(order), language, context, lights_only=True)

    def _half_typed(self, text: str) -> str | None:
        """A command such as "relay on pump for 5 minutes", in the order of a sentence."""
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
        return Situation(self.finder, self._catalog, context, self._now, language, verb_last, gaps)

    def _order(
        self,
        tokens: list[Token],
        language: Language,
        context: Context,
        review: Callable[[Plan], Plan] = lambda plan: plan,
    ) -> Plan:
        """`review` also sees the plan that the answer to a question makes."""
        for token in tokens:
            if _UNKNOWN in token.roles:
                raise Unplaced(f"{token.text!r} is no word that it knows")
        return plan_or_question(
            lambda gaps: review(_plan_of(tokens, self._situation(language, context, gaps)))
        )

    def _fitted(
        self, text: str, forms: FormList, language: Language, context: Context
    ) -> Plan | None:
        def fill(form: Form, holes: dict[str, str], gaps: Gaps) -> Plan:
            def order(said: str) -> Plan:
                """It runs later, when neither "it" nor the present state holds."""
                return _plan_of(
                    self.tokens(said, language), self._situation(language, Context(), gaps)
                )

            filler = Filler(self.lexer, self._situation(language, context, gaps), order)
            return filler.plan(form, holes)

        known = load_forms(language)
        for bare in known.bare(text) if len(text) <= LONGEST else ():
            for form, holes in forms.fitting(bare):
                reads = form.command and self._catalog[form.command].effect == "reads"
                if reads or not known.only_asks(text):
                    with suppress(Unplaced):
                        return plan_or_question(partial(fill, form, holes))
        return None

    def _amid_remarks(
        self, text: str, tokens: list[Token], language: Language, context: Context
    ) -> Plan:
        """An order with a known remark before or after it, if it leaves no doubt."""
        remarked = set_aside(text, tokens, language)
        if remarked is None:
            raise Unplaced("it has no remark")
        order, topic = self.tokens(remarked.order, language), remarked.topic
        if not stands_alone(order, remarked, verb_last=load_vocabulary(language).verb_last):
            raise Unplaced("what is left is no order")
        order = [*topic, COMPLAINT, *order] if topic else order
        if remarked.lights_only:
            return self._if_harmless(order, language, context, lights_only=True)
        if (plan := self._order(order, language, context)).doubts:
            raise Unplaced("it is in doubt")
        return plan

    def _with_reason(self, reasoned: Reasoned, language: Language, context: Context) -> Plan:
        def review(plan: Plan) -> Plan:
            if is_harmless(plan, self.finder, self._catalog) and not reasoned.suspect:
                return plan
            doubt = Note("phrase_dropped", words=reasoned.reason[:60])
            return replace(plan, doubts=(*plan.doubts, doubt))

        return self._order(reasoned.order, language, context, review)

    def _if_harmless(
        self, tokens: list[Token], language: Language, context: Context, *, lights_only: bool
    ) -> Plan:
        """Anything else is left to a model, or to be offered."""

        def review(plan: Plan) -> Plan:
            if plan.doubts or not is_harmless(
                plan, self.finder, self._catalog, offs=not lights_only
            ):
                raise Unplaced("it could do harm, beside words that are not understood")
            return plan

        return self._order(tokens, language, context, review)


def _plan_of(tokens: list[Token], situation: Situation) -> Plan:
    verb_last = situation.verb_last
    try:
        return make_plan(read_sentence(tokens, verb_last=verb_last), situation)
    except Unplaced:
        for chosen in with_choices(tokens):
            situation.gaps.found.clear()
            with suppress(Unplaced):
                return make_plan(read_sentence(chosen, verb_last=verb_last), situation)
        raise
