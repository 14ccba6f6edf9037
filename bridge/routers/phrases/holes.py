"""What the holes of a sentence hold, and the plan that it then makes.

| Hole | Takes |
|---|---|
| a parameter's name | A value of its type |
| `{group}` | Devices, as the arguments of one step |
| `{period}` | "last night", "the past 3 hours" |
| `{more}` | "5 more minutes", as `by` |
| `{time}` | "at 7am every day", "for 5 minutes" |
| `{run}` | An order |
| `{when}`, `{event}`, `{only_if}` | A condition: any, a change ("goes above 27"), or a state |
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import product

from bridge.commands import (
    MAX_COMMANDS,
    Command,
    Note,
    Param,
    Plan,
    Refusal,
    Step,
    Trait,
    Value,
    fold,
    format_typed,
)
from bridge.commands.arguments import ColorCode, Duration, Range, Text
from bridge.commands.durations import whole
from bridge.routers.phrases.clause_reader import ClauseReader
from bridge.routers.phrases.clauses import THINGS, Clause, Target, Unplaced
from bridge.routers.phrases.lexer import Lexer, Token
from bridge.routers.phrases.orders import Situation
from bridge.routers.phrases.plans import ROUTER
from bridge.routers.phrases.quantities import as_hour, join_quantities
from bridge.routers.phrases.roles import Flag, Role
from bridge.routers.phrases.targets import NOBODY, Aim, Purpose
from bridge.routers.phrases.templates import Form, load_forms
from bridge.routers.phrases.timing import read_timing

Args = dict[str, Value]
_PLAIN = {Flag.DETERMINED, Flag.FRONTED, Flag.VALUE_FIRST, Flag.MORE}
_HOUR = 3600
_DOUBTS = {"once": Note("phrase_standing_rule"), "day": Note("phrase_next_run")}


class Filler:
    def __init__(self, lexer: Lexer, situation: Situation, order: Callable[[str], Plan]) -> None:
        self._lexer = lexer
        self._situation = situation
        self._finder = situation.finder
        self._order = order
        self._forms = load_forms(situation.language)
        self._doubts: list[Note] = []

    def plan(self, form: Form, holes: Mapping[str, str]) -> Plan:
        doubts = (_DOUBTS[form.doubt],) if form.doubt else ()
        context = self._situation.context
        if form.everyday and not (context.addressed or context.recent or context.job):
            doubts = (Note("phrase_maybe_remark"),)
        if not form.command:
            condition = self._condition("only_if", holes["only_if"])
            plan = self._moves(holes["run"])
            steps = tuple(step.given({"only_if": condition}) for step in plan.steps)
            return replace(plan, steps=steps)
        command = self._situation.catalog[form.command]
        filled = [self._fill(command, name, text, form) for name, text in holes.items()]
        if form.just_made:
            if context.job is None:
                raise Unplaced("no job has just been made")
            filled.append([{"job": context.job}])
        if command.target and not holes.keys() & {"device", "group"}:
            filled.append(self._unnamed(command, form))
        steps = tuple(
            Step(command.name, {k: v for args in (form.args, *each) for k, v in args.items()})
            for each in product(*filled)
        )
        if len(steps) > MAX_COMMANDS or any(s.args.keys() - command.params.keys() for s in steps):
            raise Unplaced("its command cannot take all that")
        return Plan(steps, ROUTER, (*doubts, *self._doubts))

    def _unnamed(self, command: Command, form: Form) -> list[Args]:
        recent = self._situation.context.recent
        if form.otherwise is not None:
            named = [
                self._finder.devices[name].step_args
                for name in recent
                if name in self._finder.devices
            ]
            return named or [dict(form.otherwise)]
        able = self._finder.able(self._finder.everyone, lambda device: device.accepts(command))
        return [{"device": min(able)} if command.kind and len(able) == 1 else {}]

    def _fill(self, command: Command, name: str, text: str, form: Form) -> list[Args]:
        """The arguments of each step that it makes."""
        if name == "device" and command.target:
            target = self._target(text)
            if measure := form.args.get("measure"):  # the kettle's power is read by its meter
                target.measure = (str(measure),)
            return self._devices(command, target)
        if name == "group":
            target = self._target(text)
            aim = self._finder.to_read(
                target if target.named else replace(target, within=self._finder.everyone)
            )
            return [self._finder.group_args(aim.names, aim.room)]
        if name == "more":
            if Flag.MORE not in self._clause(text).flags:
                raise Unplaced("it is no further time")
            return [{"by": self._seconds(text, "span", "for")}]
        if name == "period":
            return [self._period(text)]
        if name == "time" and name not in command.params:
            return self._time(text)
        if name in ("when", "event") and "when" in command.params:
            return [{"when": self._condition(name, text)}]
        if name == "run" and "when" in command.params:
            plan = self._moves(text)
            if any(step.scheduled for step in plan.steps):
                raise Unplaced("a rule acts at once")
            return [
                {"run": "; ".join(format_typed(self._situation.catalog, s) for s in plan.steps)}
            ]
        if name not in command.params:
            raise Unplaced(f"{command.name} has no {name}")
        return [{name: self._value(command.params[name], text)}]

    def _tokens(self, text: str) -> list[Token]:
        return self._lexer.tokens(text, self._situation.language)

    def _clause(self, text: str, *allowed: Flag) -> Clause:
        """A piece of a clause: it has no verb or state, and no word that could turn its sense."""
        words = self._tokens(text)
        if any(Role.UNKNOWN in word.roles for word in words):
            raise Unplaced(f"{text!r} has a word that it does not know")
        tokens = join_quantities(words)
        clause = ClauseReader(tokens, verb_last=self._situation.verb_last, nominal=True).read()
        if clause.verb or clause.states or clause.excepted or clause.flags - {*_PLAIN, *allowed}:
            raise Unplaced(f"{text!r} is more than its hole takes")
        return clause

    def _target(self, text: str) -> Target:
        clause = self._clause(text, Flag.REPORT, Flag.DATIVE)
        if len(clause.targets) != 1 or clause.slots or clause.days or clause.targets[0].pin:
            raise Unplaced(f"{text!r} is no device")
        return clause.targets[0]

    def _aim(self, target: Target) -> Aim:
        if target.named:
            return self._finder.to_read(target)
        recent = self._finder.everyone.intersection(self._situation.context.recent)
        if Flag.PRONOUN not in target.flags or target.placed or not recent:
            raise Unplaced("it names no device")
        return Aim(recent)

    def _devices(self, command: Command, target: Target) -> list[Args]:
        situation = self._situation
        if command.effect == "reads" or not target.named:
            names = self._finder.able(self._aim(target).names, lambda d: d.accepts(command))
        else:
            purpose = Purpose(lambda d: d.accepts(command), situation.gaps, situation.language)
            names = self._finder.able(self._finder.aim(target, [], purpose).names, purpose.able)
        found: list[Args] = []
        for name in self._finder.ordered(names):
            measures = [m for m in target.measure if m in self._finder.devices[name].measures]
            measured = measures and "measure" in command.params
            found.append({"device": name, "measure": measures[0]} if measured else {"device": name})
        if not found:
            raise Unplaced("no such device takes that command")
        return found

    def _period(self, text: str) -> Args:
        if hours := self._forms.periods.get(fold(text)):
            now = self._situation.now()
            gone = now.hour * _HOUR + now.minute * 60 + now.second
            since, ended = (gone - hour * _HOUR for hour in hours)
            if since < 1:
                raise Unplaced("that period has not begun")
            return (
                {"since": whole(since), "ended": whole(ended)}
                if ended >= 1
                else {"since": whole(since)}
            )
        return {"since": self._seconds(text, "since", "span", "for")}

    def _seconds(self, text: str, *slots: str) -> float:
        clause = self._clause(text)
        if (
            clause.targets
            or clause.days
            or len(clause.slots) != 1
            or clause.slots.keys().isdisjoint(slots)
        ):
            raise Unplaced(f"{text!r} is no length of time")
        return whole(float(*clause.slots.values()))

    def _time(self, text: str) -> list[Args]:
        clause = self._clause(text, Flag.WEEKDAY, Flag.EVERY, Flag.NIGHT, Flag.NOW)
        if (hour := clause.slots.pop("hour_or_level", None)) is not None and 0 <= hour <= 24:
            clause.fill("at", as_hour(hour))
        timing = read_timing(clause, self._situation.now, self._situation.gaps)
        if (
            clause.targets
            or clause.slots
            or timing.doubts
            or not (timing or Flag.NOW in clause.flags)
        ):
            raise Unplaced(f"{text!r} is no time")
        return timing.arguments()

    def _value(self, param: Param, text: str) -> Value:
        kind, tokens = param.type, self._tokens(text)
        names = kind.names if isinstance(kind, Text) else None
        if param.name == "job" or names == "job":
            return self._job(text, tokens)
        if names == "board":
            return self._board(text)
        if isinstance(kind, Duration):
            return self._seconds(text, "span", "for", "within")
        if isinstance(kind, Range) or names == "rule":
            return self._number(tokens, getattr(kind, "unit", ""))
        if isinstance(kind, Text):
            ours = [THINGS.isdisjoint(t.roles) for t in tokens if Role.DETERMINER not in t.roles]
            if not any(ours) and kind.names is None:  # "show the temperature on the screen"
                raise Unplaced(f"{text!r} is a thing, not a text")
            return _unquoted(text)
        if isinstance(kind, ColorCode) and len(tokens) == 1:
            text = tokens[0].roles.get(Role.COLOR, text)
        try:
            return kind.read(param.name, text)
        except Refusal:
            raise Unplaced(f"{text!r} is no {param.name}") from None

    def _number(self, tokens: list[Token], unit: str) -> float:
        """With nothing after it but its own unit."""
        if not tokens or Role.NUMBER not in tokens[0].roles:
            raise Unplaced("a number is missing")
        number: float = tokens[0].roles[Role.NUMBER]
        scale = tokens[1].roles.get(Role.SCALE) if len(tokens) == 2 else None
        if scale == "fahrenheit" and unit == "°C":
            return round((number - 32) / 1.8, 1)
        fits = {"level": unit == "%", "angle": unit[:1] == "°", "celsius": unit == "°C"}
        said = "".join(token.text for token in tokens[1:])
        if said and not fits.get(scale or "") and fold(said) != fold(unit):
            raise Unplaced(f"{said!r} is not its unit")
        return whole(number)

    def _job(self, text: str, tokens: list[Token]) -> Value:
        said = [token for token in tokens if token.roles.keys().isdisjoint(_AROUND_NUMBER)]
        if len(said) == 1 and Role.NUMBER in said[0].roles:
            return self._number(said, "")
        config = self._finder.config
        for name in config.schedules:
            if fold(name) in (fold(text), fold(" ".join(token.text for token in said))):
                return str(name)
        target = self._target(text)
        if len(target.nouns) == 1 and (scene := target.nouns[0].roles.get(Role.SCENE)):
            return str(scene)
        names = self._aim(target).names & self._finder.with_trait(Trait.OUTPUT)
        if len(names) != 1:
            raise Unplaced("its jobs are not those of one device")
        return min(names)

    def _board(self, text: str) -> str:
        said = [
            t.roles
            for t in self._tokens(text)
            if t.roles.keys().isdisjoint(_AROUND_BOARD) or Role.BOARD in t.roles
        ]
        boards = self._finder.config.boards
        if (
            not said
            and len(boards) == 1
            and any(Role.BOARD_NOUN in t.roles for t in self._tokens(text))
        ):
            return min(boards)
        board = said[0].get(Role.BOARD) or said[0].get(Role.ROOM) if len(said) == 1 else None
        if board not in boards:
            raise Unplaced(f"{text!r} is no board")
        return str(board)

    def _moves(self, text: str) -> Plan:
        plan = self._order(text)
        catalog = self._situation.catalog
        if plan.doubts or any("only_if" not in catalog[s.command].params for s in plan.steps):
            raise Unplaced("its order cannot wait for a condition")
        return plan

    def _condition(self, hole: str, text: str) -> str:
        for form, holes in self._forms.conditions.fitting(text, most=5):
            if hole == "when" or form.args.get("event", False) == (hole == "event"):
                with suppress(Unplaced):
                    return self._comparison(str(form.args["is"]), holes)
        raise Unplaced(Note("phrase_condition"))

    def _comparison(self, relation: str, holes: Mapping[str, str]) -> str:
        if "board" in holes:
            return f"{self._board(holes['board'])} is {relation}"
        # 28度を超えたら names no sensor.
        target = (
            self._target(holes["device"]) if "device" in holes else Target(measure=("temperature",))
        )
        if not (target.named or target.parts):
            raise Unplaced("its condition names no device")
        finder = self._finder
        names = finder.to_read(target).names
        sensors = names & finder.with_trait(Trait.READS)
        binary = finder.with_trait(Trait.BINARY)
        if "number" in holes:
            names = sensors - binary
        elif relation == "failed":
            names = sensors
        else:
            watching = (finder.devices[name].state_from for name in names)
            names = (
                (names & binary)
                or NOBODY.union(filter(None, watching))
                or (names & finder.with_trait(Trait.ON_OFF))
            )
        if len(names) != 1:
            raise Unplaced("its condition fits no one device")
        device = finder.devices[min(names)]
        if "number" not in holes:
            return f"{device.name} is {relation}"
        measures = [m for m in target.measure if m in device.measures] or list(device.measures)
        tokens, fitting = self._tokens(holes["number"]), []
        for measure in measures:
            with suppress(Unplaced):
                fitting.append((measure, self._number(tokens, device.measures[measure])))
        if len(fitting) != 1 or ("device" not in holes and len(tokens) < 2):
            raise Unplaced("its number fits no one measure")
        measure, number = fitting[0]
        subject = f"{device.name}.{measure}" if len(device.measures) > 1 else device.name
        if relation == "reaches":
            relation = self._way_to(device.name, measure, number)
        return f"{subject} {relation} {number}"

    def _way_to(self, sensor: str, measure: str, number: float) -> str:
        """Whether it has to rise or to fall to that number."""
        state = self._situation.context.state(sensor)
        reading = state.readings.get(measure) if state else None
        if reading is None:
            self._doubts.append(Note("phrase_rising", number=number))
        return "<=" if reading is not None and reading > number else ">="


_AROUND_NUMBER = (Role.NUMBER_MARK, Role.DETERMINER)
_AROUND_BOARD = (Role.BOARD_NOUN, Role.DETERMINER, Role.OF)


def _unquoted(text: str) -> str:
    quoted = len(text) > 2 and text[0] + text[-1] in ('""', "''", "「」", "『』")
    return text[1:-1] if quoted else text
