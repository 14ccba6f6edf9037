"""`status` and `sensor read`."""

from dataclasses import replace
from typing import TYPE_CHECKING

from bridge.boards import Fleet
from bridge.commands import Note, Person, StepResult
from bridge.devices.describe import describe
from bridge.engine.execution import outcome_of
from bridge.engine.gate import Action

if TYPE_CHECKING:
    from bridge.engine.engine import Engine


class Status:
    def __init__(self, engine: "Engine", fleet: Fleet) -> None:
        self._engine = engine
        self._fleet = fleet

    async def read(self, action: Action, person: Person) -> StepResult:
        """Ask one device now."""
        assert action.device
        result = outcome_of(action, await self._fleet.read(action.device.name))
        return replace(result, status="refused") if result.state and result.state.failed else result

    async def status(self, action: Action, person: Person) -> StepResult:
        if action.device:
            result = await self.read(action, person)
        else:
            result = StepResult(action.step, "done", self._overview())
        return replace(result, notes=result.notes + self._engine.standing())

    def _overview(self) -> tuple[Note, ...]:
        notes: list[Note] = []
        for board, devices in self._engine.config.targets_by_board.items():
            presence = self._engine.presence(board)
            if not presence.online:
                notes.append(Note("status_offline", board=board))
                notes += [presence.trouble] if presence.trouble else []
                continue
            states = ((device, self._engine.state(device.name)) for device in devices)
            notes += [
                describe(d, state) for d, state in states if not d.free or (state and state.on)
            ]
        return tuple(notes) or (Note("no_devices"),)
