"""The likely plan of a message that the strict grammar could not read."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from bridge.commands import Catalog, Note, Plan, Question, Step
from bridge.config import Config
from bridge.devices import Control
from bridge.routers.phrases import Phrases, Role
from bridge.routers.router import Context
from bridge.routers.tolerant.clauses import Clause, Mood
from bridge.routers.tolerant.menu import Menu, menu_steps
from bridge.routers.tolerant.message import Message, read_message
from bridge.routers.tolerant.rewrite import plain_orders, plain_questions
from bridge.routers.tolerant.spans import THING_ROLES, has
from bridge.routers.tolerant.topics import plain_topics

ROUTER = "tolerant"
_LONGEST = 300
"""Characters. In anything longer, one device and one verb do not stand out."""
_OURS = THING_ROLES | {Role.PART, Role.MEASURE, Role.JOB, Role.JOBS, Role.BOARD, Role.UNIT}
_ASIDES = (Mood.REMARK, Mood.REPORTS)
_MOST_REMARKS = 2
_OFFER = Note("tolerant_offer")


class Tolerant:
    def __init__(self, catalog: Catalog, config: Config, phrases: Phrases) -> None:
        self._catalog = catalog
        self._config = config
        self._phrases = phrases

    def message(self, text: str) -> Message | None:
        """None for one that is too long to be worth reading."""
        return read_message(self._phrases.lexer, text) if len(text) <= _LONGEST else None

    def may_concern_us(self, text: str, context: Context) -> bool:
        """A quick look, which spares most chat the whole reading."""
        if context.recent or context.speech or not text.isascii():
            return True
        tokens = self._phrases.lexer.tokens(text, "en") if len(text) <= _LONGEST else ()
        return any(has(token, _OURS) for token in tokens)

    def likely(self, message: Message, context: Context) -> Plan | None:
        """A read, or a move with a doubt that has it offered. May raise `Question`."""
        orders = message.having(Mood.ORDER)
        if plan := self._beside_remarks(message, context):
            return plan
        if _is_barred(message, orders):
            return None
        try:
            steps = self._moves(message, orders, context) if orders else []
        except Question as question:
            question.plan = replace(question.plan, router=ROUTER, doubts=(_OFFER,))
            raise
        if steps:
            return Plan(tuple(steps), ROUTER, (_OFFER,))
        reads = [
            step for clause in message.clauses for step in self._reads(message, clause, context)
        ]
        return Plan(tuple(reads), ROUTER) if reads else None

    def about_one_device(self, message: Message) -> Plan | None:
        """For a message in which only a device stands out. An output raises its `Menu`."""
        if message.is_no_order:
            return None
        about = [clause for clause in message.clauses if clause.things]
        if len(message.devices) != 1 or message.missing_room():
            return None
        if any(message.cues["states"].search(clause.masked) for clause in about):
            return None
        if any(c.quantities and not all(m.is_exact for m in c.things) for c in about):
            return None  # a word of a name, beside a figure that may be for something else
        device = self._config.devices[message.devices.pop()]
        if steps := menu_steps(self._catalog, device):
            raise Menu(ROUTER, device, steps)
        read = device.step_for(Control.READ) or Step("status", device.step_args)
        return Plan((read,), ROUTER)

    def _beside_remarks(self, message: Message, context: Context) -> Plan | None:
        """One of the grammar's whole sentences, after a remark: "it rained, skip the next run"."""
        clauses = message.clauses
        for at in range(1, min(len(clauses), _MOST_REMARKS + 1)):
            if clauses[at - 1].mood not in _ASIDES or clauses[at - 1].quantities:
                break
            if message.cues["tied"].search(clauses[at].before):
                break
            steps = self._first([message.text[clauses[at].start :]], Context(), alone=False) or ()
            effects = {self._catalog[step.command].effect for step in steps}
            if effects and effects.isdisjoint(("moves", "reads")):
                return Plan(steps, ROUTER, (_OFFER,))
        return None

    def _moves(self, message: Message, orders: list[Clause], context: Context) -> list[Step]:
        """All that it orders, or nothing: half of it would pass for the whole."""
        steps: list[Step] = []
        for clause in orders:
            sentences = plain_orders(message, clause, recent=bool(context.recent))
            found = self._first(sentences, context, alone=len(orders) == 1)
            if found is None and (clause.action or clause.things or clause.quantities):
                return []
            if steps and found and not _is_independent(message, clause, steps, found):
                return []
            steps += [step for step in found or () if step not in steps]
        return steps if any(map(self._changes, steps)) else []

    def _reads(self, message: Message, clause: Clause, context: Context) -> tuple[Step, ...]:
        # Among many unknown words a name may be a coincidence: "is the water safe in Spain?"
        slack = 4 if context.addressed else 2
        recent = bool(context.recent)
        if clause.unknown <= slack + 1 and (context.addressed or clause.things):
            steps = self._first(plain_topics(message, clause, recent=recent), context, alone=False)
            if steps and not any(map(self._changes, steps)):
                return steps
        if clause.mood not in (Mood.ASKS, Mood.WONDERS):
            return ()
        sensed = any(self._config.devices[name].measures for name in clause.devices)
        about_state = clause.has(Role.MEASURE) or message.cues["state"].search(clause.masked)
        if clause.unknown > (slack + 2 if about_state else slack if sensed else slack - 2):
            return ()
        sentences = plain_questions(message, clause, recent=recent)
        steps = self._first(sentences, context, alone=False) or ()
        return () if any(map(self._changes, steps)) else steps

    def _first(
        self, sentences: Iterable[str], context: Context, *, alone: bool
    ) -> tuple[Step, ...] | None:
        """The steps of the first that the grammar reads. Only one that is `alone` may ask back."""
        for sentence in sentences:
            try:
                plan = self._phrases.read(sentence, context)
            except Question:
                if alone:
                    raise
                return None
            if plan and Step("stop") not in plan.steps:
                return plan.steps
        return None

    def _changes(self, step: Step) -> bool:
        return self._catalog[step.command].effect != "reads"


def _is_barred(message: Message, orders: list[Clause]) -> bool:
    if message.having(Mood.QUOTES) or message.missing_room():
        return True
    if orders and message.having(Mood.SUPPOSES):
        return True
    # A day, or another command, in a clause that would be left out may be part of the order.
    remarks = message.having(Mood.REMARK) if orders else []
    if any(any(c.values(Role.DATE)) or c.says(Role.BRAND, Role.JOB) for c in remarks):
        return True
    if any(_holds_back(message, *pair) for pair in pairwise(message.clauses)):
        return True
    ordered = {name for clause in orders for name in clause.devices}
    # "Fan on, but don't touch the heater" forbids something else.
    return bool(orders) and any(
        not (clause.devices and ordered) or clause.devices & ordered
        for clause in message.having(Mood.FORBIDS)
    )


def _holds_back(message: Message, earlier: Clause, later: Clause) -> bool:
    """Whether an order is not for now, by what stands before it: "at bedtime", "zap it, then"."""
    if earlier.mood is Mood.ORDER or later.mood is not Mood.ORDER:
        return False
    unread = earlier.mood is Mood.REMARK and earlier.things
    sequence = message.cues["sequence"]
    return bool(
        (unread and sequence.search(later.before))
        or (earlier.quantities and sequence.search(later.after))  # "it ends at 9, stop it then"
        or message.cues["defers"].fullmatch(f"{earlier.before} {earlier.masked}".strip(" ,"))
    )


def _is_independent(
    message: Message, clause: Clause, earlier: list[Step], steps: Iterable[Step]
) -> bool:
    """Whether an order means the same with the one before it as it does alone."""
    if message.cues["sequence"].search(clause.before) and any("for" in s.args for s in earlier):
        return False
    delayed = any(step.scheduled for step in earlier)
    targets = {step.args.get("device") for step in earlier}
    return all(
        step.scheduled
        or not (delayed or (step not in earlier and step.args.get("device") in targets))
        for step in steps
    )
