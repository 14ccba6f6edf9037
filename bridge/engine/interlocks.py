"""Playing a plan through, to refuse it whole if it would break an interlock or a rest."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from bridge.commands import DeviceState, Move, Note, Refusal, Trait
from bridge.config import Config, Device
from bridge.engine.timing import moments

if TYPE_CHECKING:
    from bridge.engine.gate import Action


def check_interlocks(
    actions: Sequence["Action"], config: Config, state_of: Callable[[str], DeviceState | None]
) -> None:
    """Later steps are checked among themselves now, and against the real state when they run."""
    if not any(
        a.device and (a.device.min_off or config.interlocks[a.device.name]) for a in actions
    ):
        return
    futures: dict[object, dict[str, bool]] = {}
    rested: set[tuple[object, str]] = set()

    def is_on(name: str, played: dict[str, bool], now: bool) -> bool:
        if name in played or not now:
            return played.get(name, False)
        state = state_of(name)
        return bool(state and state.values.get("active", state.on))

    for action, (moment, now) in zip(actions, moments(actions), strict=True):
        played, device = futures.setdefault(moment, {}), action.device
        if action.stops:
            played |= {d.name: False for d in config.targets.values() if d.on_stop != "keep"}
        if not (device and action.move and device.has(Trait.ON_OFF)):
            continue
        name = device.name
        if device.has(Trait.THERMOSTAT) and action.move.op != "off":
            continue  # its board waits for interlocks and rests by itself
        was_on = is_on(name, played, now)
        played[name] = _leaves_on(device, action.move, was_on)
        if was_on and not played[name]:
            rested.add((moment, name))
        if not played[name]:
            continue
        if device.min_off and (moment, name) in rested:
            raise Refusal(Note("needs_rest", device=name, rest=device.min_off))
        for other in sorted(config.interlocks[name]):
            if is_on(other, played, now):
                raise Refusal(Note("interlocked", device=name, other=other))


def _leaves_on(device: Device, move: Move, was_on: bool) -> bool:
    if move.op == "toggle":
        return not was_on
    if move.op == "adjust":
        return was_on or move.args["by"] > 0
    return not device.is_switch_off(move.given(duration=None))
