"""What a sentence leaves open, and the question that closes it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from bridge.commands import GROUP, Note, Plan, Question, Value
from bridge.routers.phrases.clauses import Unplaced

ALL = "*"
"""The answer "all of them" to "which room?" or "which one?"."""


class RoomName(str):
    """A room, as the answer to "which one?"."""


class DeviceName(str):
    """A device, as the answer to "which room?"."""


@dataclass(frozen=True)
class Gap:
    argument: str
    note: Note
    choices: tuple[str, ...] = ()


@dataclass
class Gaps:
    """A sentence is read once to find its gaps, and again with the answer."""

    answer: Value | None = None
    found: dict[tuple[str, tuple[str, ...]], Gap] = field(default_factory=dict)

    def ask(self, gap: Gap, meanwhile: Value) -> Value:
        """The answer. Until there is one, `meanwhile` lets the rest of the sentence be checked."""
        self.found.setdefault((gap.argument, gap.choices), gap)
        if len(self.found) > 1:
            raise Unplaced(Note("phrase_too_open"))
        return meanwhile if self.answer is None else self.answer


class OpenSentence(Question):
    """One answer fills the same gap in every step: "turn on the fan and the lamp at 7"."""

    def __init__(self, plan: Plan, gap: Gap, reread: Callable[[Gaps], Plan]) -> None:
        guessed = ("device", *GROUP) if gap.argument in ("device", "room") else (gap.argument,)
        plan = replace(plan, steps=tuple(step.without(*guessed) for step in plan.steps))
        labels = {ALL: Note("phrase_all")} if ALL in gap.choices else {}
        unsettled = replace(plan, doubts=(), notes=())
        super().__init__(unsettled, 0, gap.argument, gap.note, gap.choices, labels=labels)
        self._reread = reread

    def answered(self, value: Value) -> Plan:
        """It has no steps if the answer does not fit the sentence."""
        try:
            plan = self._reread(Gaps(value))
        except Unplaced:
            return replace(self.plan, steps=())
        doubts = (*self.plan.doubts, *plan.doubts)
        return replace(self.plan, steps=plan.steps, doubts=doubts, notes=plan.notes)


def plan_or_question(read: Callable[[Gaps], Plan]) -> Plan:
    gaps = Gaps()
    plan = read(gaps)
    for gap in gaps.found.values():
        raise OpenSentence(plan, gap, read)
    return plan
