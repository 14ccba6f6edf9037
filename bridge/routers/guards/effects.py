"""What a step would do, and to which devices, before the gate has seen it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from bridge.commands import GROUP, TIMING, Catalog, Refusal, Step, Value, fold, parse_typed
from bridge.commands.timing import CommandLines
from bridge.config import Config, Device
from bridge.devices import Control

CONDITIONS = ("only_if", "when")
"""The arguments that hold one."""

_WAYS = {
    Control.ON: "on",
    Control.OFF: "off",
    Control.TOGGLE: "toggle",
    Control.OPEN: "open",
    Control.CLOSE: "close",
    Control.RAISE: "up",
    Control.LOWER: "down",
}
# The actions of an order, the ways of a step that they ask for, and the ways that go against them.
_ACTIONS = (
    ("on run light engage heat resume", "on", "off toggle"),
    ("off stop unlight silence hold", "off", "on toggle up down open"),
    ("up brighter faster stronger", "up open", "off down"),
    ("down dimmer slower weaker", "down close", "up"),
    ("open unlock", "open", "close"),
    ("close lock", "close", "open"),
)
SUPPORTS = {said: set(ways.split()) for words, ways, _ in _ACTIONS for said in words.split()}
OPPOSES = {said: set(ways.split()) for words, _, ways in _ACTIONS for said in words.split()}
_OPENING = {Control.ON: Control.OPEN, Control.OFF: Control.CLOSE}
AIM = ("device", "pin", "board", *GROUP)


@dataclass(frozen=True)
class Start:
    """A step's effect on one device, where a mistake could do harm."""

    device: Device
    step: Step
    scene: str | None = None
    """The one that the step is a part of."""
    condition: str | None = None


class Effects:
    def __init__(self, catalog: Catalog, config: Config) -> None:
        self._catalog = catalog
        self._config = config

    def devices(self, step: Step) -> list[Device]:
        """What the gate would select. A name that it would refuse selects nothing."""
        config, args, command = self._config, step.args, self._catalog[step.command]
        if command.target is None:
            return []
        if "device" in args:
            name = config.device_names.get(fold(str(args["device"])))
            return [config.devices[name]] if name else []
        if "pin" in args:
            on_pin = (device for device in config.targets.values() if args["pin"] in device.pins)
            return [d for d in on_pin if fold(str(args.get("board", d.board))) == fold(d.board)]
        given = {name: fold(str(args[name])) for name in ("kind", "class", "room") if name in args}
        if not given and not args.get("except"):
            return []
        names = args.get("except")
        spared = {
            table.get(fold(name), "")
            for name in (names if isinstance(names, tuple) else ())
            for table in (config.device_names, config.room_names)
        }
        group = config.select(
            kind=given.get("kind") or (None if "class" in given else command.kind),
            device_class=given.get("class"),
            room=config.room_names.get(given["room"], "") if "room" in given else None,
        )
        return [device for device in group if spared.isdisjoint((device.name, device.room))]

    def starts(self, steps: Sequence[Step]) -> list[Start]:
        """All that a plan does to devices, but for switching off and for a single light.

        A device that even a stop leaves running is not safe to switch off either.
        """
        starts = [
            start
            for step in steps
            for start in self._unfolded(step)
            if not self.switches_off(start.step, start.device)
            or (start.device.on_stop == "keep" and not start.device.device_class.harmless)
        ]
        risky = [start for start in starts if not start.device.device_class.harmless]
        lights = [start for start in starts if start.device.device_class.harmless]
        return risky + lights * (len({light.device.name for light in lights}) > 1)

    def only_switches_off(self, step: Step) -> bool:
        return all(self.switches_off(each.step, each.device) for each in self._unfolded(step))

    def _unfolded(self, step: Step) -> Iterator[Start]:
        """With the steps of a scene, and those that a rule would run."""
        command = self._catalog[step.command]
        if command.effect == "reads":
            return
        condition = next((str(step.args[name]) for name in CONDITIONS if name in step.args), None)
        yield from (Start(device, step, None, condition) for device in self.devices(step))
        scene = self._config.scene_names.get(fold(str(step.args.get("scene", ""))))
        lines = [*self._config.scenes[scene].run] if scene else []
        for name, text in step.args.items():
            if isinstance(command.params[name].type, CommandLines):
                lines += re.split("[;；]", str(text))
        for line in lines:
            with suppress(Refusal):  # as the gate does
                for inner in self._unfolded(parse_typed(self._catalog, line)):
                    yield replace(inner, scene=scene, condition=condition)

    def switches_off(self, step: Step, device: Device) -> bool:
        """Whether it leaves the device at rest."""
        step = self._translated(step, device)
        command = self._catalog[step.command]
        if any(p.required and p.name not in (*step.args, "device") for p in command.own_params):
            return False
        if command.effect != "moves" or not device.takes(command):
            return False
        try:
            return device.is_switch_off(device.move_for(command, step.args))
        except (Refusal, LookupError):  # such as a position that it lacks
            return False

    def _translated(self, step: Step, device: Device) -> Step:
        """A class takes in other kinds: `led off class=light` also reaches a relay."""
        command = self._catalog[step.command]
        if command.kind and not device.takes(command):
            controls = self._config.declared.kinds[command.kind].controls
            for control, opening in _OPENING.items():
                same = device.step_for(control) or device.step_for(opening)
                if same and controls.get(control) is command:
                    return same.given({n: step.args[n] for n in TIMING if n in step.args})
        return step

    def is_plain(self, step: Step, device: Device) -> bool:
        """Whether it only switches, opens or closes, with no figure or choice beyond that."""
        own = self._translated(step, device).without(*AIM, *TIMING)
        models = (device.step_for(control) for control in _WAYS)
        return any(m and _is(own, m) and own.args.keys() <= m.args.keys() for m in models)

    def ways(self, step: Step, device: Device) -> set[str]:
        """A valve that is switched on is opened too."""
        step = self._translated(step, device)
        ways = {way for control, way in _WAYS.items() if _is(step, device.step_for(control))}
        if self.switches_off(step, device):
            ways.add("off")
        return ways or ({"on"} if device.step_for(Control.OFF) else set())

    def same(self, some: Sequence[Step], others: Sequence[Step]) -> bool:
        """Whether two plans would change the same things in the same way."""
        try:
            return self._changes(some) == self._changes(others)
        except Refusal:  # the grammar leaves ranges to the gate
            return False

    def are_opposed(self, some: Sequence[Step], others: Sequence[Step]) -> bool:
        """Whether one plan starts a device where the other stops it."""
        first, second = self.moves(some), self.moves(others)
        return any(
            {"on", "off"} <= one ^ other
            for name in first.keys() & second.keys()
            for one, other in zip(first[name], second[name], strict=False)
        )

    def moves(self, steps: Sequence[Step]) -> dict[str, list[set[str]]]:
        """The ways in which a plan moves each device, in order."""
        moves: dict[str, list[set[str]]] = {}
        for step in steps:
            for device in (
                self.devices(step) if self._catalog[step.command].effect == "moves" else ()
            ):
                moves.setdefault(device.name, []).append(self.ways(step.without(*TIMING), device))
        return moves

    def _changes(self, steps: Sequence[Step]) -> list[tuple[str, str, list[tuple[str, Value]]]]:
        changes = []
        for step in steps:
            command = self._catalog[step.command]
            if command.effect != "reads":
                devices = [device.name for device in self.devices(step)]
                read = command.read(step.args)
                args = sorted((read.without(*AIM) if devices else read).args.items())
                changes += [(name, command.name, [*args]) for name in devices or [""]]
        # The order matters only among the steps of one device.
        return sorted(changes, key=lambda change: change[0])


def _is(step: Step, model: Step | None) -> bool:
    if model is None or model.command != step.command:
        return False
    wanted = model.without(*AIM).args.items()
    return all(fold(str(step.args.get(name))) == fold(str(value)) for name, value in wanted)
