"""The clauses of a sentence as one plan, or as the one question that stands in its way."""

from dataclasses import replace
from itertools import pairwise

from bridge.commands import GROUP, Catalog, Language, Note, Plan, Question, Step, Value, language_of
from bridge.config import Config
from bridge.routers.phrases.actions import OFF, RELATIVE
from bridge.routers.phrases.clauses import Unplaced
from bridge.routers.phrases.orders import Order
from bridge.routers.phrases.roles import Flag
from bridge.routers.phrases.targets import Aim
from bridge.routers.phrases.timing import Timing
from bridge.routers.phrases.vocabulary import load_vocabulary

ROUTER = "phrases"
ALL_ROOMS = "*"
"""The answer "all of them" to "which room?"."""
_SHOWN = 10

_Gap = tuple[str, tuple[str, ...]]


class OneDevice(str):
    """The answer "the desk lamp" to "which room?"."""


class SharedQuestion(Question):
    """One answer fills the same gap in several steps: "turn on the fan and the lamp at 7"."""

    def __init__(
        self, plan: Plan, indexes: list[int], argument: str, note: Note, choices: tuple[str, ...]
    ) -> None:
        super().__init__(plan, indexes[0], argument, note, choices)
        self._indexes = indexes

    def answered(self, value: Value) -> Plan:
        def fill(step: Step) -> Step:
            if isinstance(value, OneDevice):
                return step.without(*GROUP).given({"device": str(value)})
            everywhere = (self.argument, value) == ("room", ALL_ROOMS)
            return step if everywhere else step.given({self.argument: value})

        steps = enumerate(self.plan.steps)
        filled = tuple(fill(step) if at in self._indexes else step for at, step in steps)
        return replace(self.plan, steps=filled)


def make_plan(
    orders: list[Order], reads: list[Step], catalog: Catalog, config: Config, language: Language
) -> Plan:
    verb_last = load_vocabulary(language).verb_last
    doubts = [doubt for order in orders for doubt in order.doubts]
    for earlier, later in pairwise(orders):
        doubts += _share_time(earlier, later, verb_last=verb_last)
    _reject_contradictions(orders)
    steps: list[Step] = []
    gaps: dict[_Gap, list[int]] = {}
    for order in orders:
        for bare, aim in order.steps:
            for step in _timed(bare, order.timing, catalog):
                for gap in _gaps(order, step, aim):
                    gaps.setdefault(gap, []).append(len(steps))
                steps.append(step)
    steps += [step for at, step in enumerate(reads) if step not in reads[:at]]
    plan = Plan(tuple(steps), ROUTER, tuple(dict.fromkeys(doubts)))
    if len(gaps) > 1:
        raise Unplaced(Note("phrase_too_open"))
    for (argument, choices), indexes in gaps.items():
        shown = choices
        if argument == "room":
            shown = tuple(_room_name(room, config, language) for room in choices)
        raise SharedQuestion(plan, indexes, argument, _asking(argument, shown), choices)
    return plan


def _share_time(earlier: Order, later: Order, *, verb_last: bool) -> list[Note]:
    """A time that is said once, beside two orders, may be for both. Then the person decides."""
    flags = later.clause.flags
    if Flag.THEN in flags and earlier.timing.args and not later.timing.args.keys() & {"at"}:
        raise Unplaced(Note("phrase_sequence"))
    if Flag.THEN in flags and earlier.timing.scheduled and not later.timing.scheduled:
        raise Unplaced(Note("phrase_sequence"))
    if earlier.timing.days and later.timing.scheduled and not later.timing.days:
        if "after" in later.timing.args:
            raise Unplaced(Note("phrase_sequence"))
        later.timing.days = earlier.timing.days  # "every day, on at 6am and off at 9pm"
    elif later.timing.days and "at" in earlier.timing.args and not earlier.timing.days:
        earlier.timing.days = later.timing.days
    if Flag.BORROWED in flags and earlier.timing.scheduled and "after" in later.timing.args:
        raise Unplaced(Note("phrase_sequence"))
    if Flag.NOW in flags or Flag.NOW in earlier.clause.flags:
        return []
    leads = verb_last or Flag.BORROWED in flags or Flag.FRONTED in earlier.clause.flags
    if earlier.timing.scheduled and not later.timing.scheduled and leads:
        schedule = {k: v for k, v in earlier.timing.args.items() if k != "for"}
        later.timing = replace(earlier.timing, args=schedule | later.timing.args)
        flags.add(Flag.FRONTED)
        return [Note("phrase_whose_time")]
    apart = (
        verb_last
        or flags & {Flag.BORROWED, Flag.THEN, Flag.END, Flag.FRONTED}
        or earlier.timing.args
    )
    if later.timing.scheduled and not earlier.timing.scheduled and not apart:
        return [Note("phrase_whose_time")]
    return []


def _reject_contradictions(orders: list[Order]) -> None:
    """Nothing is certain in "turn it on and off" or "open it, close it"."""
    seen: dict[str, Order] = {}
    for order in orders:
        timing = order.timing
        when = (timing.args.get("after"), timing.args.get("at"), timing.days, timing.choices)
        for step, aim in order.steps:
            key = repr((aim.args if aim else step, when))
            other = seen.get(key)
            if other is not None:
                off = order.action.name in OFF or other.action.name in OFF
                if off or other is order or not aim or aim.kind not in ("led", "motor"):
                    raise Unplaced
                same = other.action.values.keys() & order.action.values.keys()
                stepped = other.action.name in RELATIVE and order.action.name in RELATIVE
                if same or stepped or other.action.name == order.action.name != "set":
                    raise Unplaced
            seen[key] = order


def _timed(step: Step, timing: Timing, catalog: Catalog) -> list[Step]:
    declared = catalog[step.command]
    if "for" in timing.args and not declared.takes_for:
        raise Unplaced(Note("phrase_no_duration"))
    if timing.scheduled and not declared.takes_schedule:
        raise Unplaced
    step = step.given(timing.args)
    return [step.given({"every": day}) for day in timing.days] or [step]


def _gaps(order: Order, step: Step, aim: Aim | None) -> list[_Gap]:
    gaps: list[_Gap] = []
    if aim and aim.lacks:
        gaps.append((aim.lacks, aim.choices))
    if order.timing.choices:
        gaps.append(("at", order.timing.choices))
    if step.command == "led set" and "color" in order.action.attributes - step.args.keys():
        gaps.append(("color", ()))
    return gaps


def _room_name(room: str, config: Config, language: Language) -> str:
    names = (room, *config.rooms.get(room, ()))
    return next((name for name in names if language_of(name) == language), room)


def _asking(argument: str, choices: tuple[str, ...]) -> Note:
    shown = (*choices[:_SHOWN], "…") if len(choices) > _SHOWN else choices
    if argument == "room":
        return Note("phrase_which_room", choices=shown)
    if argument == "device":
        return Note("phrase_which_device", choices=shown)
    if argument == "at":
        return Note("phrase_which_time", morning=choices[0], evening=choices[1])
    return Note("phrase_which_color")
