"""One clause as steps: its action, aimed at what it names or at what it must mean."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from bridge.commands import Catalog, DeviceState, Language, Note, Step, Trait
from bridge.commands.durations import format_duration
from bridge.devices import Control, Device
from bridge.routers.phrases.actions import ENDS, OF_LIGHT, OFF, ON, RELATIVE, Action, read_action
from bridge.routers.phrases.clauses import Clause, Target, Unplaced
from bridge.routers.phrases.gaps import Gap, Gaps
from bridge.routers.phrases.hunches import may_be_remark, may_mean_recent, means_lights
from bridge.routers.phrases.lexer import Roles, Token
from bridge.routers.phrases.mood import is_order
from bridge.routers.phrases.roles import Flag, Role
from bridge.routers.phrases.steps import StepMaker
from bridge.routers.phrases.targets import NOBODY, Aim, DeviceFinder, Names, Purpose
from bridge.routers.phrases.timing import Timing, read_timing
from bridge.routers.router import Context

_LIGHTS = Token("", {Role.CLASS: "light", Role.PLURALS: True}, 0, 0)
_RAIN_DELAY = 12 * 3600


class Situation(NamedTuple):
    """All that a sentence is read against."""

    finder: DeviceFinder
    catalog: Catalog
    context: Context
    now: Callable[[], datetime]
    language: Language
    verb_last: bool
    gaps: Gaps


@dataclass
class Order:
    clause: Clause
    action: Action
    timing: Timing
    steps: list[tuple[Step, Names]] = field(default_factory=list)
    """Without their timing, each with the devices that it moves."""
    doubts: list[Note] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    waits: float | None = None
    """Seconds from the order before it, if it follows that one in the same job."""
    left_out: Names = NOBODY
    """Those of a group that cannot do it, and that no step names."""

    @property
    def names(self) -> Names:
        return NOBODY.union(*(names for _, names in self.steps))


def read_order(clause: Clause, situation: Situation) -> Order:
    _ask_if_fade_or_delay(clause, situation)
    action = read_action(clause, verb_last=situation.verb_last)
    if not is_order(clause, action, verb_last=situation.verb_last):
        raise Unplaced("it reads as a remark, not an order")
    timing = read_timing(clause, situation.now, situation.gaps)
    if Flag.PLANS in clause.flags and not timing.scheduled:
        raise Unplaced(Note("phrase_vague_time"))
    if clause.slots:
        raise Unplaced(f"nothing takes its {next(iter(clause.slots))!r} quantity")
    return _Aiming(Order(clause, action, timing, doubts=list(timing.doubts)), situation).order()


def _ask_if_fade_or_delay(clause: Clause, situation: Situation) -> None:
    """In "fade it out in 10 seconds", the time may be how long that takes or when it starts."""
    slots, fades = clause.slots, clause.verb and clause.verb.fades
    if fades and "after" in slots and "fade" not in slots:
        if situation.verb_last or Flag.FRONTED in clause.flags:
            return
        choices = tuple(f"{word} {format_duration(slots['after'])}" for word in ("over", "after"))
        note = Note("phrase_which_fade", over=choices[0], after=choices[1])
        if situation.gaps.ask(Gap("timing", note, choices), choices[0]) == choices[0]:
            slots["fade"] = slots.pop("after")


class _Aiming:
    def __init__(self, order: Order, situation: Situation) -> None:
        self._order = order
        self._clause = order.clause
        self._action = order.action
        self._situation = situation
        self._finder = situation.finder
        self._recent = situation.context.recent
        self._read_state = False
        self._tried: dict[str, Step] = {}

    def order(self) -> Order:
        for target in self._clause.targets or [Target()]:
            self._action = self._order.action  # a name may have changed it, for itself only
            if Flag.SCENE_NOUN in target.flags and not target.names_scene:
                raise Unplaced("no scene is named")
            if self._points_at_recent(target):
                self._add(*self._finder.each(self._recent))
            elif target.names_scene and not self._is_activity(target):
                self._scene(target)
            elif target.pin is not None:
                self._pin(target)
            elif target.named:
                self._named(target)
            elif target.flags & {Flag.ALL, Flag.EVERYTHING} and Flag.PRONOUN not in target.flags:
                self._everything(target)
            else:
                self._implied(target)
        if Flag.MORE in self._clause.flags:
            self._extend()
        order = self._order
        if Flag.LEAVE in order.clause.flags and not self._only_adjusts_lights():
            raise Unplaced("it asks for leave, and gives no order")
        if may_be_remark(order.clause, order.action, order.timing, order.names, self._finder):
            order.doubts.append(Note("phrase_maybe_remark"))
        return order

    def _only_adjusts_lights(self) -> bool:
        """As "can I make it orange" does. "Can I turn it off?" may ask whether anyone minds."""
        order = self._order
        harmless = order.names and order.names <= self._finder.harmless
        return bool(harmless and order.action.values and not order.timing)

    def _step(self, device: Device, gaps: Gaps) -> Step:
        def state() -> DeviceState | None:
            """It may be any other by the time of a job."""
            self._read_state = True
            if self._order.timing.scheduled:
                return DeviceState()
            return self._situation.context.state(device.name)

        choices = self._finder.choices.get(device.name, {})
        catalog = self._situation.catalog
        return StepMaker(self._action, device, choices, catalog, state, gaps).step()

    def _able(self, device: Device) -> bool:
        gaps, self._read_state = Gaps(), False
        try:
            step = self._step(device, gaps)
        except Unplaced:
            return False
        if not gaps.found and not self._read_state:
            self._tried[device.name] = step
        return True

    def _check_valued(self) -> None:
        action = self._action
        valued = action.values or action.position or action.name != "set"
        if not valued and not (action.attributes - {"power"} and self._clause.verb):
            raise Unplaced("it does not say what to set")

    def _add(self, *aims: Aim) -> None:
        finder = self._finder
        self._check_valued()
        for aim in aims:
            alike: dict[tuple[object, ...], tuple[Step, Names]] = {}
            unable, refusal = NOBODY, Unplaced()
            sorts = list(finder.alike(aim.names))
            for device, names in sorts:
                self._read_state = False
                try:
                    step = self._tried.pop(device.name, None) or self._step(
                        device, self._situation.gaps
                    )
                except Unplaced as error:
                    unable, refusal = unable | names, error
                    continue
                if self._read_state and len(names) > 1:
                    sorts += [(finder.devices[n], frozenset({n})) for n in finder.ordered(names)]
                    continue
                step = step.without(*device.step_args)
                key = (step.command, *step.args.items())
                alike[key] = step, names | alike.get(key, (step, NOBODY))[1]
            if not alike:
                raise refusal
            self._tried.clear()
            self._order.left_out |= unable
            for step, names in alike.values():
                self._order.steps += finder.steps(step, names, aim)

    def _aim(self, target: Target) -> None:
        situation, name = self._situation, self._action.name
        stops = name in ENDS
        purpose = Purpose(self._able, situation.gaps, situation.language, stops)
        self._add(self._finder.aim(target, self._clause.excepted, purpose))

    def _among(self, names: Names, target: Target) -> None:
        """The device is known by what it can do: only a buzzer beeps."""
        flags = target.flags if Flag.ALL in target.flags else target.flags | {Flag.ONE}
        self._aim(replace(target, parts=[*target.parts, names], flags=flags))

    def _points_at_recent(self, target: Target) -> bool:
        """As "that light" does, just after a light was switched."""
        if not self._recent or target.flags != {Flag.POINTING} or target.room or target.parts:
            return False
        roles = target.nouns[0].roles if len(target.nouns) == 1 else {}
        sort = self._finder.having("class", roles.get(Role.CLASS))
        return (sort | self._finder.having("kind", roles.get(Role.KIND))).issuperset(self._recent)

    def _is_activity(self, target: Target) -> bool:
        """With a scene called "watering", "stop watering" still shuts whatever is watering."""
        doing = any(Role.ACTIVITY in noun.roles for noun in target.nouns)
        return doing and (len(target.nouns) > 1 or self._action.name in (*OFF, "resume"))

    def _scene(self, target: Target) -> None:
        action, scene = self._action, target.nouns[0].roles.get(Role.SCENE)
        plain = not (action.values or action.attributes or target.room or self._clause.excepted)
        if not plain or len(target.nouns) > 1 or scene is None:
            raise Unplaced("a scene takes nothing but a time")
        if action.name in ("set", "run", "on", "engage", "send", "do"):
            self._order.steps.append((Step("scene run", {"scene": scene}), NOBODY))
        elif action.name == "stop" and not self._order.timing:
            self._order.steps.append((Step("cancel", {"job": scene}), NOBODY))
        else:
            raise Unplaced("a scene can only be run or stopped")

    def _pin(self, target: Target) -> None:
        if self._clause.excepted:
            raise Unplaced("a pin has no exceptions")
        self._check_valued()
        args, device, kind = self._finder.on_pin(target)
        names = frozenset({device.name}) if device else NOBODY
        if device is None or kind not in (None, device.kind):
            declared = self._finder.config.declared
            device = declared.free_pin("", 0)
            device = device.model_copy(
                update={"declared_kind": declared.kinds[kind]} if kind else {}
            )
        step = self._step(device, self._situation.gaps).without(*device.step_args)
        self._order.steps.append((Step(step.command, args | dict(step.args)), names))

    def _named(self, target: Target) -> None:
        action, nouns = self._action, [noun.roles for noun in target.nouns]
        if action.name == "set" and any(Role.PHRASE in roles for roles in nouns):
            self._action = replace(action, name="on")
        length = self._order.timing.length.get("for", 0)
        paused = action.name in OFF and isinstance(length, int | float) and length >= _RAIN_DELAY
        if paused and any(Role.ACTIVITY in roles for roles in nouns):
            raise Unplaced("to stop watering for days is to pause its jobs")
        if action.name == "resume" and any(Role.ACTIVITY in roles for roles in nouns):
            raise Unplaced("to resume watering is to resume its jobs")
        asked = action.name != "set" or self._clause.verb or Flag.POLITE in self._clause.flags
        if asked and len(nouns) == 1 and (owners := self._offering(nouns[0])):
            self._action = replace(action, values=action.values | {"choice": nouns[0][Role.CHOICE]})
            self._among(owners, replace(target, nouns=[]))
            return
        if regulators := self._regulators(target):
            self._among(regulators, Target(flags=target.flags))
            return
        self._aim(target)
        if action.name in ("on", "off") and any(r.get(Role.CLASS) == "lock" for r in nouns):
            self._order.doubts.append(Note("phrase_lock_on"))

    def _offering(self, noun: Roles) -> Names:
        """暖房 is the aircon's code of that name, unless some other device is called so."""
        if Role.CHOICE not in noun or "choice" in self._action.values:
            return NOBODY
        words = noun[Role.CHOICE]
        owners = NOBODY.union(*(self._finder.having("choice", word) for word in words))
        called = {noun[Role.DEVICE]} if Role.DEVICE in noun else noun.get(Role.HEAD, NOBODY)
        coded = (
            owners - self._finder.with_trait(Trait.POSITION) - self._finder.with_trait(Trait.ON_OFF)
        )
        return coded & called if called else coded

    def _regulators(self, target: Target) -> Names:
        """In "keep the tank at 25", the thermostats that act on what is named."""
        regulators = self._finder.with_trait(Trait.THERMOSTAT)
        valued = self._action.values.keys() & {"angle", "target", "level", "turn"}
        if not regulators or not (valued or self._action.name in RELATIVE):
            return NOBODY
        with suppress(Unplaced):
            named = self._finder.to_read(
                replace(target, measure=() if target.nouns else target.measure)
            ).names
            found = NOBODY.union(*(self._finder.having("regulated by", name) for name in named))
            if target.measure:
                found |= named & regulators
                found &= NOBODY.union(
                    *(self._finder.having("regulates", m) for m in target.measure)
                )
            return found
        return NOBODY

    def _everything(self, target: Target) -> None:
        clause, action = self._clause, self._action
        if action.name not in ("off", "stop") or target.parts:
            of_light = action.name in OF_LIGHT or "color" in action.values
            if not of_light or clause.verb is None or "out" in clause.states:
                raise Unplaced('"everything" can only be switched off')
            self._aim(replace(target, nouns=[_LIGHTS]))
            return
        if action.values:
            raise Unplaced('"everything" takes no value')
        anywhere = not (target.room or clause.excepted or Flag.HERE in target.flags)
        if action.name == "stop" and anywhere and not (clause.verb and clause.verb.idiomatic):
            self._order.steps.append((Step("stop"), NOBODY))
            return
        running = self._finder.with_trait(Trait.ON_OFF) | self._finder.having("class", "valve")
        coded = self._finder.having("choice", "off") - self._finder.with_trait(Trait.POSITION)
        # One that would ask for a yes must not hold up the others, if it is off already.
        guarded = self._finder.having("confirm", True) & running
        states = {name: self._situation.context.state(name) for name in guarded}
        now = not self._order.timing.scheduled
        resting = {name for name, state in states.items() if now and state and state.on is False}
        # A servo cannot tell that it is closed, so it would always ask.
        apart = guarded - self._finder.with_trait(Trait.ON_OFF)
        self._aim(replace(target, within=(running | coded) - resting - apart or running))
        if apart := apart - self._order.names:
            self._order.notes.append(Note("phrase_own_yes", devices=self._finder.ordered(apart)))
        # "Turn everything off" is plain, but 全部消して is also "delete them all".
        plain = (
            action.attributes or (clause.verb and clause.states) or Flag.EVERYTHING in target.flags
        )
        if anywhere and not plain:
            self._order.doubts.append(Note("phrase_everything"))

    def _implied(self, target: Target) -> None:
        """No device is named: it is the last one, or the only one that can, or nothing."""
        clause, action, verb = self._clause, self._action, self._clause.verb
        finder, placed = self._finder, target.placed
        narrowed = target.parts or target.board or placed
        if narrowed and not clause.excepted and self._by_its_verb(target):
            return
        if target.board and not placed and len(target.parts) < 2 and action.name == "stop":
            running = finder.with_trait(Trait.ON_OFF) | finder.having("class", "valve")
            self._aim(Target(board=target.board, within=running, flags={Flag.ALL}))
            self._order.doubts.append(Note("phrase_whole_board", board=target.board))
            return
        if target.parts or target.board or clause.excepted or Flag.ONE in target.flags:
            raise Unplaced("it names only part of a device")
        if not placed and self._about_last_command():
            return
        # "Make it brighter" says what it is about, as "turn it up" does not.
        graded = (
            action.name in ("brighter", "dimmer") and verb and not (verb.idiomatic or verb.follows)
        )
        if Flag.PRONOUN in target.flags and not placed:
            if self._recent or not (graded and finder.config.default_room):
                raise Unplaced('nothing says what "it" is')
            placed = True
        asked = verb is not None or Flag.POLITE in clause.flags or Flag.MODE in clause.flags
        asked = asked and self._situation.context.addressed and Flag.PAUSE not in clause.flags
        if means_lights(clause, action, placed=placed, verb_last=self._situation.verb_last):
            self._aim(replace(target, nouns=[_LIGHTS]))
        elif "choice" in action.values and asked and not (verb and verb.wants):
            owners = (finder.having("choice", word) for word in action.values["choice"])
            names = NOBODY.union(*owners)
            if action.name == "face":
                names &= finder.with_trait(Trait.POSITION)
            elif finder.with_trait(Trait.REVERSES):  # "turn left" may be about the wheels
                names -= finder.with_trait(Trait.POSITION)
            self._among(names, target)
        elif not placed and self._is_sound():
            self._among(finder.having("control", Control.BEEP), target)
        elif action.name == "stop" and not placed and not (verb and verb.idiomatic):
            # Said to the bot it is an emergency, but people also say it to each other.
            self._order.steps.append((Step("stop"), NOBODY))
            self._order.doubts.append(Note("phrase_stop_all"))
        else:
            raise Unplaced("it names no device")

    def _by_its_verb(self, target: Target) -> bool:
        """The verb or the unit says what sort of device: "water the front", "greenhouse to 22°"."""
        action, finder = self._action, self._finder
        names = NOBODY
        if action.name in ("own", "lock", "unlock"):
            names = names.union(*(finder.having("class", name) for name in action.senses))
        elif action.name in ("open", "close") and target.parts:
            names = finder.having("class", "cover")
        elif action.name == "set" and (
            action.unitless or action.values.keys() & {"angle", "target"}
        ):
            names = finder.with_trait(Trait.THERMOSTAT)
        if names:
            self._among(names, target)
        return bool(names)

    def _is_sound(self) -> bool:
        action = self._action
        counted = "times" in action.values or self._order.timing
        return "tone" in action.values or (action.name == "beep" and bool(counted))

    def _about_last_command(self) -> bool:
        order, job = self._order, self._situation.context.job
        if order.action.name == "stop" and job is not None and not order.timing:
            order.steps.append((Step("cancel", {"job": job}), NOBODY))
            if running := self._finder.able(
                frozenset(self._recent) & self._finder.everyone, self._able
            ):
                self._add(*self._finder.each(self._finder.ordered(running)))
            return True
        verb_last = self._situation.verb_last
        if not (
            self._recent
            and may_mean_recent(order.clause, order.action, order.timing, verb_last=verb_last)
        ):
            return False
        aims = self._finder.each(self._recent)
        about_light = order.action.name in OF_LIGHT or Flag.LUMINOUS in order.clause.flags
        lights = all(self._finder.devices[name].device_class.harmless for name in self._recent)
        if about_light and not lights:
            return False
        self._add(*aims)
        return True

    def _extend(self) -> None:
        """With "5 more minutes" a timed run is lengthened. If there is none, one is started."""
        order, length = self._order, self._order.timing.length
        context = self._situation.context
        states = {name: context.state(name) for name in order.names}
        runs = order.action.name in (*ON, "own", "open") and not order.action.values
        if not runs or "for" not in length or order.timing.scheduled:
            raise Unplaced("only a run can be lengthened")
        timed = [
            bool(state and state.on and state.remaining and not state.capped)
            or bool(context.will_end(name))
            for name, state in states.items()
        ]
        if context.job is not None and order.names <= set(self._recent):
            timed = [True]  # it is about that job, and starts nothing
        if any(timed) and not all(timed):
            raise Unplaced("only some of them have a run to lengthen")
        said = order.clause.verb or order.clause.targets or Flag.POLITE in order.clause.flags
        if not said and not any(timed):
            raise Unplaced("that may be about anything, unless something is running")
        if any(timed):
            by = length.pop("for")
            names = self._finder.ordered(order.names)
            order.steps = [(Step("extend", {"device": n, "by": by}), frozenset({n})) for n in names]
