"""What a step would do, and to which devices, before the gate has seen it."""

from collections.abc import Sequence
from typing import Literal

from bridge.commands import GROUP, TIMING, Catalog, Refusal, Step, Value, fold
from bridge.config import Config, Device
from bridge.devices import Control

Way = Literal["on", "off", "toggle", "up", "down", "open", "close", ""]

_WAYS: dict[Control, Way] = {Control.TOGGLE: "toggle", Control.RAISE: "up", Control.LOWER: "down"}
_AIM = ("device", "pin", "board", *GROUP)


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
            kind=command.kind or given.get("kind"),
            device_class=given.get("class"),
            room=config.room_names.get(given["room"], "") if "room" in given else None,
        )
        return [device for device in group if spared.isdisjoint((device.name, device.room))]

    def switches_off(self, step: Step, device: Device) -> bool:
        """Whether it leaves the device at rest, or there for a while."""
        command = self._catalog[step.command]
        if any(p.required and p.name not in (*step.args, "device") for p in command.own_params):
            return False
        if command.effect != "moves":
            return False
        try:
            return device.is_switch_off(device.move_for(command, step.args))
        except (Refusal, LookupError):  # such as a position that it lacks
            return False

    def ways(self, step: Step, device: Device) -> set[Way]:
        """A valve that is switched on is opened too."""
        ways = {way for control, way in _WAYS.items() if _is(step, device.step_for(control))}
        ends: dict[Control, Way] = {Control.OPEN: "open", Control.CLOSE: "close"}
        ends |= {Control.ON: "on", Control.OFF: "off"}
        ways |= {way for control, way in ends.items() if _is(step, device.step_for(control))}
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

    def moves(self, steps: Sequence[Step]) -> dict[str, list[set[Way]]]:
        """The ways in which a plan moves each device, in order."""
        moves: dict[str, list[set[Way]]] = {}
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
                args = sorted((read.without(*_AIM) if devices else read).args.items())
                changes += [(name, command.name, [*args]) for name in devices or [""]]
        # The order matters only among the steps of one device.
        return sorted(changes, key=lambda change: change[0])


def _is(step: Step, model: Step | None) -> bool:
    if model is None or model.command != step.command:
        return False
    wanted = model.without(*_AIM).args.items()
    return all(fold(str(step.args.get(name))) == fold(str(value)) for name, value in wanted)
