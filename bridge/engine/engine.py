"""The one way to run a plan: through the gate, and then to the devices or a command's handler."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from bridge.commands import Catalog, DeviceState, Note, Person, Plan, Refusal, Result, StepResult
from bridge.commands.builtin import core
from bridge.config import Config
from bridge.devices.reports import Presence
from bridge.engine.devices import Devices
from bridge.engine.execution import Execution, Unconfirmed, outcome_of
from bridge.engine.followups import FollowUps
from bridge.engine.gate import Action, Checked, Gate
from bridge.engine.hub import Hub
from bridge.engine.scheduler import Scheduler
from bridge.engine.status import Status
from bridge.engine.stop import EmergencyStop, StopRecord
from bridge.engine.ticket import Ticket
from bridge.store import Database

Handler = Callable[[Action, Person], Awaitable[StepResult]]
"""Carries out a command that is not a move. It may raise `Refusal`, `Missing` or `Unconfirmed`."""


class Engine:
    def __init__(
        self,
        catalog: Catalog,
        config: Config,
        fleet: Devices,
        database: Database,
        stops: StopRecord | None = None,
    ) -> None:
        self.hub = Hub(config)
        self.catalog = catalog
        self.config = config
        self.gate = Gate(catalog, config, fleet.state)
        self.database = database
        self.scheduler: Scheduler | None = None
        self.stop = EmergencyStop(self, fleet, stops or StopRecord(database))
        self._fleet = fleet
        self._latest: dict[str, Action] = {}
        self._follow_ups = FollowUps(fleet, self.hub.notices.send)
        self._status = Status(self, fleet)
        self._handlers: dict[str, Handler] = {core.status.name: self._status.status}
        fleet.subscribe(self.hub.on_event)

    def close(self) -> None:
        self._follow_ups.close()
        self.stop.close()

    def reconfigure(self, config: Config) -> None:
        """Plans that are under way finish as they were checked. Send `reloaded` afterwards."""
        now = self.gate.now
        self.catalog, self.config = config.catalog, config
        self.gate = Gate(self.catalog, config, self.state)
        self.gate.now = now
        self.hub.news.config = config
        self._follow_ups.keep_only(config.targets)

    def serve(self, command: str, handler: Handler) -> None:
        self._handlers[command] = handler

    def state(self, device: str) -> DeviceState | None:
        return self._fleet.state(device)

    def presence(self, board: str) -> Presence:
        return self._fleet.presence(board)

    def will_end(self, device: str) -> tuple[Note, ...]:
        """What will switch off a device that is on, beside its own timer."""
        state = self.state(device)
        return self.scheduler.will_end(device) if self.scheduler and state and state.on else ()

    def standing(self) -> tuple[Note, ...]:
        """What is paused or owed."""
        return (self.scheduler.standing() if self.scheduler else ()) + self._fleet.standing()

    async def run(
        self, plan: Plan, person: Person, *, ticket: Ticket | None = None, confirmed: bool = False
    ) -> Result:
        """Check a plan and carry out what has not been taken back since `ticket`.

        Raises `Question` if it lacks an argument. Outcome `confirm` means that nothing has run.
        """
        ticket = ticket or self.stop.ticket()
        try:
            checked = self.gate.check(plan, person, confirmed=confirmed)
            if checked.confirmations:
                return checked.preview(plan)
            result = await self._carry_out(checked, plan, person, ticket)
        except Unconfirmed as doubt:
            return replace(checked, confirmations=doubt.notes).preview(plan)
        except Refusal as refusal:
            result = Result("refused", plan.router, notes=refusal.notes)
        self.hub.results.send(plan, person, result)
        return result

    async def _carry_out(
        self, checked: Checked, plan: Plan, person: Person, ticket: Ticket
    ) -> Result:
        async def carry(batches: Sequence[tuple[Action, ...]]) -> list[StepResult]:
            return await Execution(self, batches, plan, person, ticket).run()

        stores = (a.step.scheduled or not (a.move or a.reads) for a in checked.actions)
        if not plan.holds_stop and any(stores):
            await self.stop.store_now()
        if self.scheduler:
            steps = await self.scheduler.conduct(checked.batches, plan, person, ticket, carry)
        else:
            steps = await carry(checked.batches)
        happened = any(step.status not in ("refused", "skipped") for step in steps)
        return Result("run" if happened else "refused", plan.router, tuple(steps), checked.notes)

    async def perform(self, action: Action, person: Person) -> StepResult:
        """One action that has passed the gate. Only for this package: others call `run`."""
        if action.device:
            current = self.config.targets.get(action.device.name)
            if current is None or current.kind != action.device.kind:  # after a reload
                raise Refusal(Note("unknown_device", name=action.device.name))
        if not (action.move and action.device):
            reads_device = (
                action.reads and action.device and action.command.name not in self._handlers
            )
            handler = self._status.read if reads_device else self._handlers[action.command.name]
            return await handler(action, person)
        self.hub.moving.send(action, person)
        self._latest[action.device.name] = action
        spared = action.switches_off and action.device.on_stop == "keep"
        meanwhile = self.stop.ticket() if spared else None
        answer = await self._fleet.move(action.device.name, action.move)
        # A stop voids every move on its way, but does not do this one's work.
        voided = meanwhile and meanwhile.void and answer.status == "refused"
        if voided and self._latest[action.device.name] is action:
            answer = await self._fleet.move(action.device.name, action.move)
        self._follow_ups.ended(action.device, answer, person.place)
        result = outcome_of(action, answer)
        self.hub.moved.send(action, person, result)
        if action.switches_off and self.scheduler:
            later = self.scheduler.will_start(action.device.name)
        elif action.step.args.keys() & {"for", "until"} and not action.step.scene:
            later = self.will_end(action.device.name)  # which may come before its timer
        else:
            return result
        return replace(result, notes=result.notes + later)
