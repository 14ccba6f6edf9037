"""One device of `devices.yaml`: the keys that any may have, and what it can do."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field, InstanceOf

from bridge.commands import Command, Move, Note, Param, Refusal, Step, Trait, Value, fold
from bridge.commands.builtin.thermostat import thermostat_set
from bridge.devices.classes import CLASSES, NO_CLASS, DeviceClass, class_by_rest, suggested_class
from bridge.devices.driver import Driver
from bridge.devices.kind import Control, Kind
from bridge.devices.options import Option, PinUse
from bridge.devices.thermostat import THERMOSTAT, Thermostat
from bridge.forms import keys
from bridge.forms.keys import Names, Seconds
from bridge.forms.shapes import Key, Section

Pin = int | str
"""A GPIO, `LED`, or an expander's, such as `bank.0`."""

_NEEDS = {
    Control.LEVEL: Trait.LEVEL,
    Control.RAISE: Trait.LEVEL,
    Control.LOWER: Trait.LEVEL,
    Control.COLOR: Trait.COLOR,
}
_THERMOSTAT_OPS = ("on", "off", "toggle", "set", "adjust")
_ON_BOOT = keys.one_of(("off", "on", "restore"), {"true": "on", "false": "off"})


class Device(Section):
    """A key that is annotated with a `Trait` is only for the devices that have it."""

    name: str
    declared_kind: InstanceOf[Kind] = Field(repr=False)
    declared_driver: InstanceOf[Driver] = Field(repr=False)
    options: Mapping[str, Any]
    """The keys that its kind and driver declare, with their defaults."""
    board: Annotated[str, Key(keys.NAME, "Its board. May be left out if there is only one.")]
    written_class: Annotated[
        str | None, Key(keys.one_of(tuple(CLASSES)), "What it is, such as light, valve or door.")
    ] = Field(default=None, alias="class")
    room: Annotated[str | None, Key(keys.NAME, "The room that it is in.")] = None
    aliases: Annotated[Names, Key(keys.NAMES, "Other names for it.")] = ()
    formerly: Annotated[
        Names, Key(keys.NAMES, "Its earlier names, whose jobs and history it keeps.")
    ] = ()
    on_phrases: Annotated[Names, Key(keys.PHRASES, "Sentences that turn it on."), Trait.ON_OFF] = ()
    state_from: Annotated[
        str | None, Key(keys.NAME, "A digital input that is on while it is open."), Trait.OUTPUT
    ] = None
    max_on: Annotated[
        Seconds | None,
        Key(keys.RUN, "The board switches it off after this long.", guards=True),
        Trait.ON_OFF,
    ] = None
    min_off: Annotated[
        Seconds | None,
        Key(keys.REST, "Its rest after each run and after boot.", guards=True),
        Trait.ON_OFF,
    ] = None
    on_link_loss: Annotated[
        Literal["off", "keep"],
        Key(keys.one_of(("off", "keep")), "What it does after 15 s with no bridge.", guards=True),
        Trait.ON_OFF,
    ]
    interlock: Annotated[
        Names,
        Key(keys.NAMES, "Devices that may not be on together with it.", guards=True),
        Trait.ON_OFF,
    ] = ()
    """One way, as written. `Config.interlocks` has both directions."""
    thermostat: Annotated[
        Thermostat | None,
        Key(THERMOSTAT, "The board switches it to keep a reading near a target.", guards=True),
        Trait.ON_OFF,
    ] = None
    off_when: Annotated[
        Names,
        Key(keys.COMMANDS, "Conditions that hold it off, like `water > 29`.", guards=True),
        Trait.ON_OFF,
    ] = ()
    on_boot: Annotated[
        Literal["off", "on", "restore"],
        Key(_ON_BOOT, "What it does when its board starts.", guards=True),
        Trait.ON_OFF,
    ] = "off"
    on_stop: Annotated[
        Literal["off", "keep"],
        Key(keys.one_of(("off", "keep")), "Whether a stop switches it off.", guards=True),
        Trait.ON_OFF,
    ] = "off"
    confirm: Annotated[bool, Key(keys.FLAG, "Ask before moving it.", guards=True), Trait.OUTPUT] = (
        False
    )
    allow: Annotated[
        Names | None, Key(keys.NAMES, "The groups that may move it.", guards=True), Trait.OUTPUT
    ] = None
    """None lets anyone who may talk to the bot move it. Empty leaves it to the owner."""
    interval: Annotated[Seconds, Key(keys.RUN, "How often a sensor reports."), Trait.READS] = 5
    via: str | None = None
    """Who carries it, if not one of our boards. `board` then names that gear."""
    free: bool = False
    """Stands for one of a board's `free_pins`."""

    @property
    def kind(self) -> str:
        return self.declared_kind.name

    @property
    def driver(self) -> str:
        return self.declared_driver.name

    @cached_property
    def traits(self) -> frozenset[Trait]:
        own = {Trait.THERMOSTAT} if self.thermostat else set()
        return frozenset({*self.declared_kind.traits, *self.declared_driver.traits, *own})

    @property
    def resumes(self) -> bool:
        """Whether `resume` starts it again, if a stop has switched it off."""
        return self.on_stop == "off" and (bool(self.thermostat) or self.on_boot == "on")

    def has(self, trait: Trait) -> bool:
        return trait in self.traits

    @cached_property
    def device_class(self) -> DeviceClass:
        """As written, or else as its kind, positions and names suggest, or `NO_CLASS`."""
        if self.written_class:
            return CLASSES[self.written_class]
        if self.has(Trait.READS) and not self.has(Trait.BINARY):
            return NO_CLASS
        classes = self.declared_kind.classes
        among = [name for name in classes if name]
        suggested = class_by_rest(self.choices("position"), among)
        suggested = suggested or suggested_class((self.name, *self.aliases), among)
        return suggested or CLASSES.get(classes[0] or "", NO_CLASS)

    @property
    def declared_options(self) -> Mapping[str, Option]:
        return {**self.declared_kind.options, **self.declared_driver.options}

    def pin_uses(self) -> Iterator[tuple[str, Pin, PinUse]]:
        """Each pin that it takes: the key that holds it, and what is done with it."""
        for key, option in self.declared_options.items():
            if option.pin and (value := self.options[key]) is not None:
                for pin in value if isinstance(value, tuple) else (value,):
                    yield key, pin, option.pin

    @cached_property
    def pins(self) -> tuple[Pin, ...]:
        return tuple(pin for _, pin, _ in self.pin_uses())

    @property
    def pin(self) -> Pin | None:
        return self.pins[0] if self.pins else None

    @cached_property
    def measures(self) -> Mapping[str, str]:
        """What a sensor measures, and in which unit, in the order in which its driver reports."""
        measures = self.declared_driver.measures
        if len(measures) != 1:
            return measures
        ((name, unit),) = measures.items()
        own_unit = self.options.get("unit")
        return {self.options.get("measure") or name: unit if own_unit is None else own_unit}

    def choices(self, names: str) -> tuple[str, ...]:
        """What it has of the things that a parameter `names`: its measures, say, or positions."""
        if names == "measure":
            return tuple(self.measures)
        listing = (key for key, option in self.declared_options.items() if option.names == names)
        return tuple(choice for key in listing for choice in self.options[key] or ())

    @property
    def step_args(self) -> dict[str, Value]:
        """How a step names it."""
        if self.free and self.pin is not None:
            return {"board": self.board, "pin": self.pin}
        return {"device": self.name}

    def takes(self, command: Command) -> bool:
        """Whether the command is one for its kind."""
        if self.free and command.kind:
            return bool(command.target and command.target.free_pins)
        return command.kind in (None, self.kind)

    def accepts(self, command: Command, param: Param | None = None) -> bool:
        """Whether it has a use for a command, or for one of its parameters."""
        if not self.takes(command) or (command.needs and not self.has(command.needs)):
            return False
        either = [command.params[name] for name in command.needs_one_of]
        wanted = [param] if param else [own for own in command.own_params if own.required]
        return all(map(self._uses, wanted)) and (not either or any(map(self._uses, either)))

    def _uses(self, param: Param) -> bool:
        if param.needs and not self.has(param.needs):
            return False
        return not param.of_device or bool(self.choices(param.of_device))

    def step_for(self, control: Control, value: Value | None = None) -> Step | None:
        """The step that does this to it, or None if it cannot."""
        if control in (Control.OPEN, Control.CLOSE):
            return self._opening_step(opens=control is Control.OPEN)
        found = self.declared_kind.controls.get(control)
        if control is Control.TARGET and self.thermostat:
            found = thermostat_set, "target"
        if found is None or (control in _NEEDS and not self.has(_NEEDS[control])):
            return None
        command, param = found if isinstance(found, tuple) else (found, None)
        switches = control in (Control.ON, Control.OFF)
        if switches and param and (names := command.params[param].of_device):
            # As an infrared device's code that is named "off".
            value = next((each for each in self.choices(names) if fold(each) == control), None)
            if value is None:
                return None
        given = {param: value} if param and value is not None else {}
        return Step(command.name, self.step_args | given)

    def _opening_step(self, *, opens: bool) -> Step | None:
        if position := self._end_position(opens=opens):
            return self.step_for(Control.POSITION, position)
        if step := self.step_for(Control.TRAVEL, 100 if opens else 0):
            return step
        if self.device_class.open_positions:
            return self.step_for(Control.ON if opens else Control.OFF)
        return None

    def _end_position(self, *, opens: bool) -> str | None:
        """Its own name for open or closed. With no class, it is opened as a cover is."""
        words = self.device_class if self.device_class.open_positions else CLASSES["cover"]
        own = {fold(position): position for position in self.choices("position")}
        wanted = words.open_positions if opens else words.closed_positions
        return next((own[name] for name in wanted if name in own), None)

    def move_for(self, command: Command, args: Mapping[str, Value]) -> Move:
        """What a command's arguments ask of it. Raises `Refusal` if it cannot do that."""
        move: Move = command.call({**args, "device": self.name})
        if move.color is not None and not self.has(Trait.COLOR):
            raise Refusal(Note("no_color", device=self.name))
        graded = move.op == "adjust" or move.level not in (None, 0, 100)
        if graded and not self.has(Trait.LEVEL):
            raise Refusal(Note("on_or_off_only", device=self.name))
        self._check_control(move)
        if command.needs and not self.has(command.needs):
            raise Refusal(Note("board_cannot", device=self.name))
        if isinstance(duration := args.get("for"), int | float):
            if move.op != "off" and self.has(Trait.ON_OFF) and self.is_switch_off(move):
                raise Refusal(Note("takes_no_for", command=f"{command.name} 0"))
            if move.op == "off" and self.via:
                raise Refusal(Note("only_on_a_board", device=self.name, what="off for"))
            move = move.given(duration=duration)
        return self.declared_driver.encode(self, self.declared_kind.prepare(self, move))

    def _check_control(self, move: Move) -> None:
        name, thermostat = self.name, self.thermostat
        if "fade" in move.args and not self.has(Trait.LEVEL):
            raise Refusal(Note("cannot_fade", device=name))
        if "fade" in move.args and self.via:
            raise Refusal(Note("only_on_a_board", device=name, what="fade"))
        if thermostat and ("fade" in move.args or move.op not in _THERMOSTAT_OPS):
            raise Refusal(Note("under_thermostat", device=name))
        if "target" in move.args and move.op == "on":
            if not thermostat:
                raise Refusal(Note("no_thermostat", device=name))
            low, high = thermostat.limits
            if not low <= move.args["target"] <= high:
                span = {"low": f"{low:g}", "high": f"{high:g}", "unit": thermostat.unit}
                raise Refusal(Note("target_out_of_range", device=name, **span))

    def is_switch_off(self, move: Move) -> bool:
        """Whether a move takes it to rest and leaves it there: off, locked, or a valve closed.

        Halting what is on its way counts too: it starts nothing, and must not wait.
        """
        if move.duration is not None:
            return False
        if move.op == "halt":
            return True
        if self.has(Trait.ON_OFF):
            return move.op == "off" or move.level == 0 or move.color == "#000000"
        if step := self.step_for(Control.OFF):  # Such as the infrared code that is named "off".
            command = next(
                each for each in self.declared_kind.commands if each.name == step.command
            )
            return move == self.move_for(command, step.args)
        position = self.declared_kind.position_of(self, move.args)
        closed = position is not None and fold(position) in self.device_class.closed_positions
        return closed and self.device_class.rests_closed
