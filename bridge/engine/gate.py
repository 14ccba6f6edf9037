"""The one gate: every way to a device passes these checks, for the whole plan, before any of it."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from bridge.commands import (
    GROUP,
    TIMING,
    Catalog,
    Command,
    DeviceState,
    Move,
    Note,
    Param,
    Person,
    Plan,
    Question,
    Refusal,
    Result,
    Step,
    StepResult,
    Value,
    fold,
)
from bridge.commands.notes import some
from bridge.commands.plan import STOP
from bridge.config import Config, Device
from bridge.devices import Control
from bridge.engine import scenes, timing
from bridge.engine.interlocks import check_interlocks
from bridge.engine.targets import DeviceSelector, Missing

_AIM = {"device", "pin", "board", *GROUP}
_OPENING = {Control.ON: Control.OPEN, Control.OFF: Control.CLOSE}


@dataclass(frozen=True)
class Action:
    """A step that has passed the gate: one command for at most one device."""

    step: Step
    command: Command
    device: Device | None = None
    move: Move | None = None
    index: int | None = None
    """Which of the plan's steps it is, if its handler may ask about it."""
    confirmed: bool = False
    """Somebody said yes to the plan that it is in."""
    inner: tuple["Action", ...] = ()
    """What it stands for: a new rule's commands, or the devices that a `status` counts."""

    @property
    def stops(self) -> bool:
        return self.step == STOP

    @property
    def reads(self) -> bool:
        return self.command.effect == "reads"

    @property
    def switches_off(self) -> bool:
        return self.device.is_switch_off(self.move) if self.device and self.move else self.stops

    @property
    def schedule(self) -> tuple[Value | None, ...]:
        return self.step.schedule


@dataclass(frozen=True)
class Checked:
    batches: tuple[tuple[Action, ...], ...]
    """In order. The actions of one batch, the devices of a group, run side by side."""
    confirmations: tuple[Note, ...]
    """Why the person must be asked first, if they must."""
    notes: tuple[Note, ...]

    @property
    def actions(self) -> list[Action]:
        return [action for batch in self.batches for action in batch]

    def confirmed(self) -> "Checked":
        batches = (tuple(replace(a, confirmed=True) for a in batch) for batch in self.batches)
        return Checked(tuple(batches), (), self.notes)

    def preview(self, plan: Plan) -> Result:
        """What would happen: outcome `run` or `confirm`, and steps that have no status yet."""
        steps = tuple(StepResult(action.step) for action in self.actions)
        if self.confirmations:
            return Result("confirm", plan.router, steps, self.confirmations + self.notes)
        return Result("run", plan.router, steps, self.notes)


class Gate:
    """`state` is what is known of a device now. Without it, all are taken to be off."""

    def __init__(
        self,
        catalog: Catalog,
        config: Config,
        state: Callable[[str], DeviceState | None] = lambda device: None,
    ) -> None:
        self.now: Callable[[], float] = time.time
        self._catalog = catalog
        self._config = config
        self._state = state
        self._selector = DeviceSelector(config)

    def check(self, plan: Plan, person: Person, *, confirmed: bool = False) -> Checked:
        """Raises `Refusal`, or `Question` where one more argument would make it whole.

        A stop is not lost with the rest of its plan: it passes alone.
        """
        try:
            checked = self._check(plan, person)
            if confirmed:
                return checked.confirmed()
        except (Refusal, Question) as obstacle:
            if not plan.holds_stop:
                raise
            why = obstacle.notes if isinstance(obstacle, Refusal) else (obstacle.note,)
        else:
            if not (checked.confirmations and plan.holds_stop):
                return checked
            why = checked.confirmations
        return self._check(plan.only_stop(*why), person)

    def actions(self, steps: Iterable[Step]) -> list[Action]:
        """What these steps would do, whoever asked and whenever. May raise `Refusal`."""
        try:
            return [
                action
                for raw in steps
                for step in scenes.unfold(self._read(raw), self._catalog, self._config)
                for action in self._actions(step, [])
            ]
        except Missing as gap:
            raise Refusal(gap.note) from None

    def only_switches_off(self, steps: Iterable[Step]) -> bool:
        """Whether they can start nothing. Reads do not count against that."""
        try:
            return all(action.switches_off or action.reads for action in self.actions(steps))
        except Refusal:
            return False

    def permits(self, actions: Iterable[Action], person: Person) -> bool:
        try:
            for action in _with_inner(actions):
                self.check_permission(action.command, action.device, person)
        except Refusal:
            return False
        return True

    def _check(self, plan: Plan, person: Person) -> Checked:
        batches: list[tuple[Action, ...]] = []
        notes = list(plan.notes)
        question: Question | None = None
        for index, raw in enumerate(plan.steps):
            try:
                read = self._read(raw)
                for step in scenes.unfold(read, self._catalog, self._config):
                    batch = self._actions(step, notes)
                    if step is read and not batch[0].device:
                        batch = (replace(batch[0], index=index),)
                    if raw.beside and batches:
                        batches[-1] += batch
                    else:
                        batches.append(batch)
            except Missing as gap:
                # Go on: nobody should have to answer about a plan that a later step dooms.
                question = question or gap.question(plan, index)
        batches = self._permitted_offs(batches, person, notes)
        actions = [action for batch in batches for action in batch]
        for action in _with_inner(actions):
            self.check_permission(action.command, action.device, person)
        if question:
            raise question
        if not all(a.move and a.step.args.keys().isdisjoint(TIMING) for a in actions):
            timing.check_times(actions, self._config, self.now())
        check_interlocks(actions, self._config, self._state)
        notes += self._not_included(plan, actions)
        confirmations = self._confirmations(plan, actions, person)
        return Checked(tuple(batches), confirmations, tuple(notes))

    def _permitted_offs(
        self, batches: list[tuple[Action, ...]], person: Person, notes: list[Note]
    ) -> list[tuple[Action, ...]]:
        """ "Turn everything off" is not refused whole for the one device that is someone else's."""
        actions = [action for batch in batches for action in batch]
        if len(actions) < 2 or not all(
            a.device and a.switches_off and not a.step.scene for a in actions
        ):
            return batches
        barred = {
            a.device.name: None for a in actions if a.device and not self.permits([a], person)
        }
        kept = [
            tuple(a for a in batch if a.device and a.device.name not in barred) for batch in batches
        ]
        if not (barred and any(kept)):
            return batches
        notes.append(Note("offs_not_allowed", devices=some(tuple(barred))))
        return [batch for batch in kept if batch]

    def check_permission(self, command: Command, device: Device | None, person: Person) -> None:
        if not self._config.permits(person, command.allow or None):
            raise Refusal(Note("command_not_allowed", command=command.name))
        if device and command.effect != "reads" and not self._config.permits(person, device.allow):
            raise Refusal(Note("device_not_allowed", device=device.name))

    def _read(self, raw: Step) -> Step:
        read = self._catalog.read(raw.command, raw.args)
        return replace(read, scene=raw.scene, guard=raw.guard) if raw.scene or raw.guard else read

    def _actions(self, step: Step, notes: list[Note]) -> tuple[Action, ...]:
        command = self._catalog[step.command]
        devices = self._selector.select(command, step.args) if command.target else []
        self._check_complete(command, step.args, devices)
        if not devices:
            inner = self.actions(scenes.inner_steps(step, self._catalog))
            scenes.check_unattended(inner)
            timing.check_times(inner, self._config, self.now())
            return (Action(step, command, inner=tuple(inner)),)
        if command.effect == "reads" and "only" in step.args:  # one answer for the whole group
            members = tuple(Action(step, command, device) for device in devices)
            return (Action(step, command, inner=members),)
        actions: list[Action] = []
        unable: dict[str, Refusal] = {}
        for device in devices:
            try:
                its_step = step if device.takes(command) else self._translated(step, device)
                actions.append(self._aim(self._catalog[its_step.command], its_step, device))
            except Refusal as refusal:
                unable[device.name] = refusal
        if not actions:
            raise next(iter(unable.values()))
        if unable:
            notes.append(Note("left_out", devices=some(tuple(unable))))
        for action in actions:
            self._check_limit(action)
        first, *others = actions
        return (first, *(replace(other, step=replace(other.step, beside=True)) for other in others))

    def _translated(self, step: Step, device: Device) -> Step:
        """For a member of a class that is of another kind: a light on a relay, a servo's valve."""
        kind = self._config.declared.kinds[self._catalog[step.command].kind or ""]
        own = {k: v for k, v in step.args.items() if k not in _AIM and k not in TIMING}
        for control, found in kind.controls.items():
            command, param = found if isinstance(found, tuple) else (found, None)
            if command.name != step.command or own.keys() - {param}:
                continue
            same = device.step_for(control, own.get(param or ""))
            if control in _OPENING and device.device_class.open_positions:
                same = same or device.step_for(_OPENING[control])
            if same:
                when = {name: step.args[name] for name in TIMING if name in step.args}
                read = self._catalog.read(same.command, {**same.args, **when})
                return replace(step, command=read.command, args=read.args)
        raise Refusal(Note("board_cannot", device=device.name))

    def _not_included(self, plan: Plan, actions: list[Action]) -> list[Note]:
        """`led off kind=led` reads as "all the lights", though one of those is on a relay."""
        others = [
            device.name
            for step in plan.steps
            if "device" not in step.args and any(step.args.get(name) for name in GROUP)
            for device in self._selector.look_alikes(self._catalog[step.command], step.args)
        ]
        touched = {action.device.name for action in actions if action.device} if others else ()
        missed = [name for name in dict.fromkeys(others) if name not in touched]
        return [Note("not_included", devices=some(missed))] if missed else []

    def _check_complete(
        self, command: Command, args: Mapping[str, Value], devices: list[Device]
    ) -> None:
        for param in command.own_params:
            aims = command.target and param.name == "device"
            if param.required and param.name not in args and not aims:
                note = Note("what_value", name=param.name, usage=command.usage)
                raise Missing(param.name, note, self._choices(command, param, devices))
        if command.needs_one_of and not any(name in args for name in command.needs_one_of):
            either = (command.params[name] for name in command.needs_one_of)
            param = next(p for p in either if not p.of_device or self._choices(command, p, devices))
            if choices := self._choices(command, param, devices):
                raise Missing(param.name, Note("which_position", choices=choices), choices)
            raise Missing(param.name, Note("what_value", name=param.name, usage=command.usage))

    def _choices(self, command: Command, param: Param, devices: list[Device]) -> tuple[str, ...]:
        return tuple(self._config.choices(command, param, next(iter(devices), None)) or ())

    def _aim(self, command: Command, step: Step, device: Device) -> Action:
        """The step for this one device, refused if the device cannot do it."""
        args = device.step_args | {
            name: value for name, value in step.args.items() if name not in _AIM
        }
        for param in command.own_params:
            if param.of_device and param.name in args:
                known = device.choices(param.of_device)
                args[param.name] = _one_of(device, param.name, args[param.name], known)
        if command.effect != "moves":
            return Action(step.with_args(args), command, device)
        length = timing.run_length(step, self._config, self.now()) if command.takes_for else None
        move = device.move_for(command, args if length is None else args | {"for": length})
        return Action(step.with_args(args), command, device, move)

    def _check_limit(self, action: Action) -> None:
        device, move = action.device, action.move
        duration = move.duration if move and move.op != "off" else None
        if device and device.max_on and duration and duration > device.max_on:
            raise Refusal(
                Note("over_max_on", device=device.name, limit=device.max_on, asked=duration)
            )

    def _confirmations(self, plan: Plan, actions: list[Action], person: Person) -> tuple[Note, ...]:
        changing = [action for action in actions if action.command.effect != "reads"]
        reasons = list(plan.doubts if changing else ())
        for action in actions:
            confirm = action.command.confirm
            if confirm is True or (confirm and plan.router != "exact"):
                reasons.append(Note("confirm_command", command=action.command.name))
        for action in changing:
            if not all(inner.reads for inner in action.inner):
                steps = tuple(inner.step for inner in action.inner)
                reasons.append(Note("confirm_rule", when=action.step.args.get("when"), steps=steps))
            cut_out = person.source == "rule" and action.switches_off
            if action.device and action.device.confirm and not cut_out:
                reasons.append(Note("confirm_device", device=action.device.name))
        return tuple(dict.fromkeys(reasons))


def _with_inner(actions: Iterable[Action]) -> Iterator[Action]:
    for action in actions:
        yield action
        yield from action.inner


def _one_of(device: Device, name: str, said: Value, known: tuple[str, ...]) -> str:
    for option in known:
        if fold(option) == fold(str(said)):
            return option
    if not known:
        raise Refusal(Note("has_none", device=device.name, name=name))
    raise Refusal(Note("not_a_choice", name=name, value=str(said)[:40], choices=known))
