"""The clauses of a sentence as one plan."""

from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

from bridge.commands import GROUP, Catalog, Note, Plan, Refusal, Step, Trait
from bridge.commands.durations import whole
from bridge.routers.phrases.actions import ENDS, OFF, RELATIVE
from bridge.routers.phrases.clauses import Clause, Unplaced
from bridge.routers.phrases.orders import Order, Situation, read_order
from bridge.routers.phrases.quantities import SunTime
from bridge.routers.phrases.reads import is_read, read_steps
from bridge.routers.phrases.roles import Flag, Role
from bridge.routers.phrases.targets import DeviceFinder
from bridge.routers.phrases.timing import DAY, Timing, next_date

ROUTER = "phrases"


def make_plan(clauses: list[Clause], situation: Situation) -> Plan:
    if not clauses or Flag.LINK in clauses[-1].flags:
        raise Unplaced("it is unfinished")
    orders: list[Order] = []
    reads: list[Step] = []
    for clause in clauses:
        if is_read(clause, verb_last=situation.verb_last):
            # In 窓を開けて電気を消した? the first verb only looks like an order.
            tied = clause.states or clause.flags & {Flag.PAST, Flag.STATIVE, Flag.BORROWED}
            if orders and (tied or not (clause.verb or Flag.ASKS in clause.flags)):
                raise Unplaced("its order may be part of its question")
            reads += read_steps(clause, situation.finder, situation.context.recent)
        elif reads:  # "Is the pump on? Turn it off"
            raise Unplaced("its order depends on the answer to its question")
        else:
            orders += _in_turn(read_order(clause, situation), situation)
    doubts = [doubt for order in orders for doubt in order.doubts]
    if len(orders) > 1:
        greetings = (o.clause for o in orders if o.clause.verb is None and not o.names)
        if any(Role.GREETING in noun.roles for clause in greetings for noun in clause.nouns):
            doubts.append(Note("phrase_greeting"))  # "good night, lights off"
        orders = _without_restated_ends(orders)
        doubts += _join_times(orders, situation)
    if sum(len(order.steps) for order in orders) > 1:
        _reject_contradictions(orders, situation)
    steps = [step for order in orders for step in _timed(order, situation)]
    steps += [step for at, step in enumerate(reads) if step not in reads[:at]]
    left_out = situation.finder.ordered({name for order in orders for name in order.left_out})
    notes = [Note("left_out", devices=left_out[:25])] if left_out else []
    notes += [note for order in orders for note in order.notes]
    return Plan(tuple(steps), ROUTER, tuple(dict.fromkeys(doubts)), notes=tuple(notes))


def is_harmless(plan: Plan, finder: DeviceFinder, catalog: Catalog, *, offs: bool = True) -> bool:
    """Whether it is only about lights or, with `offs`, only switches off."""
    for step in plan.steps:
        command = catalog[step.command]
        if command.effect != "moves" or "pin" in step.args:
            return False
        for device, _ in finder.alike(finder.selected(step.args) - finder.harmless):
            if not offs or "for" in step.args or "until" in step.args:
                return False
            try:
                if not device.is_switch_off(device.move_for(command, step.args)):
                    return False
            except (Refusal, TypeError):  # it lacks a value, which the gate will ask for
                return False
    return True


def _in_turn(order: Order, situation: Situation) -> list[Order]:
    """Valves that are to run "for 5 minutes each" take turns, as do interlocked devices."""
    flags, finder = order.clause.flags, situation.finder
    each = Flag.EACH in flags or any(Flag.EACH in t.flags for t in order.clause.targets)
    if not (each or Flag.IN_TURN in flags) or len(order.names) < 2:
        return [order]
    if "for" not in order.timing.length:
        if Flag.IN_TURN in flags:
            raise Unplaced(Note("phrase_sequence"))
        return [order]
    locked = any(order.names & finder.config.interlocks[name] for name in order.names)
    if not (locked or Flag.IN_TURN in flags):
        if not order.names <= finder.having("class", "valve"):
            return [order]
        order.doubts.append(Note("phrase_in_turn"))
    turns: list[Order] = []
    for step, names in order.steps:
        for name in finder.ordered(names):
            own = Step(
                step.command,
                finder.devices[name].step_args | dict(step.without("device", *GROUP).args),
            )
            clause = replace(order.clause, flags={Flag.THEN} if turns else flags)
            timing = Timing(dict(order.timing.length)) if turns else order.timing
            turns.append(
                replace(order, clause=clause, timing=timing, steps=[(own, frozenset({name}))])
            )
    return turns


def _without_restated_ends(orders: list[Order]) -> list[Order]:
    """The end of "run it for 5 minutes, then turn it off" is the board's timer already."""
    return orders[:1] + [
        later
        for earlier, later in pairwise(orders)
        if not (
            earlier.timing.length
            and Flag.THEN in later.clause.flags
            and later.names == earlier.names
            and later.action.name in ENDS
            and earlier.action.name not in ENDS
            and not later.timing
        )
    ]


def _join_times(orders: list[Order], situation: Situation) -> list[Note]:
    doubts = []
    waits = False
    for earlier, later in pairwise(orders):
        if Flag.THEN in later.clause.flags and not later.timing.at and (earlier.timing or waits):
            _follow(earlier, later)
            waits = True
        elif waits:
            raise Unplaced(Note("phrase_sequence"))
        else:
            doubts += _share_time(earlier, later, verb_last=situation.verb_last)
            doubts += _keep_in_order(earlier, later, situation)
    return doubts


def _follow(earlier: Order, later: Order) -> None:
    """An order after "then" starts when the one before it has ended."""
    before, timing = earlier.timing, later.timing
    length = before.length.get("for", 0)
    unknown = "until" in before.length or before.interval or len(before.at) > 1
    if unknown or timing.days or timing.interval or not isinstance(length, int | float):
        raise Unplaced(Note("phrase_sequence"))
    delay = length + (timing.after or 0)
    if not before.at:
        timing.after = (before.after or 0) + delay
        if earlier.waits is not None or not before.after:
            later.waits = delay
        return
    if delay % 60:
        raise Unplaced(Note("phrase_sequence"))
    start, minutes = before.at[0], int(delay // 60)
    later.timing = replace(before, length=timing.length)
    if isinstance(start, SunTime):
        later.timing.at = (start._replace(minutes=start.minutes + minutes),)
        return
    later.timing.at = ((start + minutes) % DAY,)
    for _ in range((start + minutes) // DAY):
        later.timing = later.timing.a_day_later()


def _share_time(earlier: Order, later: Order, *, verb_last: bool) -> list[Note]:
    """A time that is said once, beside two orders, may be for both. Then the person decides."""
    flags, first, second = later.clause.flags, earlier.timing, later.timing
    repeats = first.days or first.interval
    if (repeats or (Flag.BORROWED in flags and first.scheduled)) and second.after:
        raise Unplaced(Note("phrase_sequence"))
    if Flag.NOW in flags or Flag.NOW in earlier.clause.flags:
        return []
    leads = verb_last or Flag.BORROWED in flags or Flag.FRONTED in earlier.clause.flags
    if first.scheduled and not second.scheduled and leads:
        later.timing = replace(first, length=second.length)
        flags.add(Flag.FRONTED)
        return [Note("phrase_whose_time")]
    apart = verb_last or flags & {Flag.BORROWED, Flag.THEN, Flag.END, Flag.FRONTED} or first
    if second.scheduled and not first.scheduled and not apart:
        return [Note("phrase_whose_time")]
    return []


def _keep_in_order(earlier: Order, later: Order, situation: Situation) -> list[Note]:
    """Two times share their days. "On at 10pm and off at 6am" ends on the day after."""
    first, second = earlier.timing, later.timing
    if not first.at or not second.at or (first.days and second.days):
        return []
    if first.interval or second.interval:
        if not (first.interval and second.interval):
            raise Unplaced(Note("phrase_sequence"))
        return []
    start, end = first.at[-1], second.at[0]
    wraps = _sooner(end, start)
    same = bool(earlier.names & later.names)
    if first.days or second.days:
        first.days = second.days = first.days or second.days
        if wraps and "day" not in first.days:
            ends = same and later.action.name in ENDS and earlier.action.name not in ENDS
            later.timing = second.a_day_later() if ends else second
            return [Note("phrase_which_day")] if same and not ends else []
    elif second.date is None and (first.date or (same and isinstance(start, int))):
        day = first.date or next_date(start if isinstance(start, int) else 0, situation.now())
        day += timedelta(wraps and (same or Flag.THEN in later.clause.flags))
        if not isinstance(end, int) or day != next_date(end, situation.now()):
            second.date = day
    elif second.date and not first.date and Flag.BORROWED in later.clause.flags:
        return [Note("phrase_which_day")]
    return []


def _sooner(one: int | SunTime, other: int | SunTime) -> bool:
    """Whether it comes earlier in the day, with the sun taken to rise and set at six."""
    minutes = [
        m if isinstance(m, int) else m.minutes + (360 if m.event == "sunrise" else 1080)
        for m in (one, other)
    ]
    return minutes[0] < minutes[1]


def _reject_contradictions(orders: list[Order], situation: Situation) -> None:
    """Nothing is certain in "turn it on and off" or "open it, close it"."""
    seen: dict[object, Order] = {}
    graded = situation.finder.with_trait(Trait.LEVEL)
    for order in orders:
        timing = order.timing
        for step, names in order.steps:
            key = (names or repr(step), timing.after, timing.at, timing.days, timing.date)
            other = seen.get(key)
            if other is not None:
                off = order.action.name in OFF or other.action.name in OFF
                same = other.action.values.keys() & order.action.values.keys()
                stepped = other.action.name in RELATIVE and order.action.name in RELATIVE
                repeated = other.action.name == order.action.name != "set"
                if off or other is order or names.isdisjoint(graded) or same or stepped or repeated:
                    raise Unplaced("it tells one device two things at once")
            seen[key] = order


def _timed(order: Order, situation: Situation) -> list[Step]:
    timing, steps = order.timing, []
    if order.waits is not None:
        timing = replace(timing, after=None)
        steps += [Step("wait", {"duration": whole(order.waits)})] if order.waits else []
    for step, _ in order.steps:
        if not timing:
            steps.append(step)
            continue
        params = situation.catalog[step.command].params
        if not params.keys() >= timing.length.keys():
            raise Unplaced(Note("phrase_no_duration"))
        if timing.scheduled and "at" not in params:
            raise Unplaced("that command cannot be scheduled")
        step = step.without("for") if timing.length else step
        steps += [step.given(args) for args in timing.arguments()]
    return steps
