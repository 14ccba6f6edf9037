"""What stored steps would do on today's set-up, and which of them must outlive the others."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from bridge.commands import Note, Person, Refusal, Step, Trait
from bridge.config import Device
from bridge.engine import Action, Engine, Gate
from bridge.engine.scenes import needs_yes
from bridge.engine.timing import ANY_TIME, wait_of

_CACHED = 10_000


def device_of(step: Step) -> str | None:
    """The target of a step that has passed the gate."""
    if "pin" in step.args and "board" in step.args:
        return f"{step.args['board']}:{step.args['pin']}"
    return str(step.args["device"]) if "device" in step.args else None


def starts(action: Action) -> bool:
    """Whether it may take its device away from rest."""
    return action.move is not None and not action.switches_off


def rests(action: Action) -> bool:
    """Whether it takes its device to rest, if only for a while."""
    device, move = action.device, action.move
    return bool(device and move and device.is_switch_off(move.given(duration=None)))


def switches_on(action: Action) -> bool:
    return bool(
        action.move and action.device and action.device.has(Trait.ON_OFF) and not rests(action)
    )


def same_person(one: Person, other: Person) -> bool:
    return (one.source, one.id) == (other.source, other.id)


def spared_by_stop(device: Device) -> bool:
    return not device.has(Trait.ON_OFF) or device.on_stop == "keep"


def split_at_wait(steps: Sequence[Step]) -> tuple[tuple[Step, ...], tuple[Step, ...]]:
    """Those that run together, and the first `wait` with all that follows it."""
    waits = (n for n, step in enumerate(steps) if wait_of(step) is not None and not step.scheduled)
    first = next(waits, len(steps))
    return tuple(steps[:first]), tuple(steps[first:])


def hastened(steps: Sequence[Step], late: float) -> tuple[Step, ...]:
    """With their waits shortened by the seconds that have been lost."""
    kept = []
    for step in steps:
        if (seconds := wait_of(step)) is None:
            kept.append(step)
        else:
            if (left := round(seconds - max(late, 0), 1)) > 0:
                kept.append(step.given({"duration": left}))
            late -= seconds
    return tuple(kept)


class StoredSteps:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.reload()

    def reload(self) -> None:
        self._gate = Gate(self._engine.catalog, self._engine.config)
        self._gate.now = lambda: ANY_TIME
        self._known: dict[object, Action | None] = {}

    def resolve(self, steps: Iterable[Step]) -> tuple[Step, ...]:
        """Scenes and groups as their single steps. Raises `Refusal`."""
        return tuple(action.step for action in self._gate.actions(steps))

    def missing(self, step: Step) -> str | None:
        """What it names that has gone. The gate would take a name that is now another's alias."""
        command, device = self._engine.catalog.get(step.command), device_of(step)
        if command is None:
            return step.command
        gone = command.target and device and device not in self._engine.config.targets
        return device if gone else None

    def action(self, step: Step) -> Action | None:
        """Its device and move, whatever its timing. None if the set-up has outgrown it."""
        key = step.command, *step.args.items()
        if key not in self._known:
            if len(self._known) > _CACHED:
                self._known.clear()
            try:
                self._known[key] = None if self.missing(step) else self._gate.actions([step])[0]
            except Refusal:
                self._known[key] = None
        return self._known[key]

    def actions(self, steps: Iterable[Step]) -> Iterator[Action]:
        return filter(None, map(self.action, steps))

    def is_off(self, step: Step) -> bool:
        action = self.action(step)
        return action is not None and action.switches_off

    def protects(self, steps: Iterable[Step]) -> bool:
        """Whether they can start nothing: they only switch off, read and wait."""
        resolved = [(step, self.action(step)) for step in steps if wait_of(step) is None]
        harmless = [s for s, action in resolved if action and (action.switches_off or action.reads)]
        if len(harmless) == len(resolved):
            return True
        # A member of a group that has left the set-up was asked the same as the others.
        alike = [step.without("device") for step in harmless]
        return all(
            step in harmless or (action is None and step.without("device") in alike)
            for step, action in resolved
        )

    def starts(self, step: Step) -> bool:
        action = self.action(step)
        return action is not None and starts(action)

    def needing_yes(self, steps: Iterable[Step]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(needs_yes, self.actions(steps)))))

    def check_permission(self, steps: Iterable[Step], person: Person) -> None:
        """Only that: a job that the gate would now refuse for other reasons can be cancelled."""
        for step in steps:
            command = self._engine.catalog.get(step.command)
            if command and command.effect != "reads":
                device = self._engine.config.targets.get(device_of(step) or "")
                self._engine.gate.check_permission(command, device, person)

    def forbidden(self, steps: Iterable[Step], person: Person) -> tuple[Note, ...]:
        """Why this person may not ask for them, if so."""
        try:
            self.check_permission(steps, person)
        except Refusal as refusal:
            return refusal.notes
        return ()

    def offs(
        self,
        steps: Sequence[Step],
        running: Collection[str] = (),
        wanted: Callable[[Action], bool] = lambda action: True,
    ) -> tuple[Step, ...]:
        """What is left of these steps if nothing may start: switch-offs, at their own times.

        One that only undoes another of the steps goes with it, such as the off of a lamp that will
        not be lit, or of a pump that was to come on again. That is unless its device is `running`.
        """
        own = {device_of(step) for step in steps if self.starts(step)}.difference(running)
        kept: list[Step] = []
        waits: list[Step] = []
        for step in steps:
            action = self.action(step)
            if wait_of(step) is not None:
                waits.append(step)
            elif action and action.switches_off and device_of(step) not in own and wanted(action):
                # Side by side, so that a silent board holds up no other.
                kept += [*waits, replace(step, beside=bool(kept) and not waits)]
                waits = []
        return tuple(kept)
