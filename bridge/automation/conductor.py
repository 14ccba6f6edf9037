"""Every plan on its way from the gate to the devices: conditions, waits, and what is owed."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from bridge.automation.cutouts import CutOuts
from bridge.automation.jobs import Jobs
from bridge.automation.owed import PAYER, OwedOffs
from bridge.automation.rules import Rules
from bridge.automation.runs import Ending, Runs
from bridge.automation.senses import Senses
from bridge.automation.services import Services
from bridge.automation.steps import device_of, rests, starts
from bridge.commands import Note, Person, Plan, Refusal, StepResult
from bridge.engine import Action, Signal, Ticket
from bridge.engine.scheduler import Batches, Carry
from bridge.engine.timing import Timing, wait_of
from bridge.store import Run, StoreError


class Conductor:
    def __init__(
        self,
        services: Services,
        senses: Senses,
        owed: OwedOffs,
        runs: Runs,
        jobs: Jobs,
        cut_outs: CutOuts,
        rules: Rules,
    ) -> None:
        self.moving: Signal[[Action, Run | None]] = Signal()
        self.moved: Signal[[Action, Run | None, StepResult]] = Signal()
        """As the engine's, with the run that the move belongs to."""
        self._services = services
        self._senses = senses
        self._owed = owed
        self._runs = runs
        self._jobs = jobs
        self._cut_outs = cut_outs
        self._rules = rules
        self._keys: dict[int, str] = {}
        """The run of each action that is with the engine, by the action's `id`."""

    def on_moving(self, action: Action, person: Person) -> None:
        assert action.device
        key = self._keys.get(id(action))
        self._owed.sending(action)
        if rests(action) and person is not PAYER:
            self._runs.switched_off(action.device.name, by=key, for_a_while=not action.switches_off)
        self.moving.send(action, self._services.ledger.runs.get(key or ""))

    def on_moved(self, action: Action, person: Person, result: StepResult) -> None:
        key = self._keys.get(id(action))
        self._owed.ended(action, person, result, owing=bool(key or action.step.scene))
        self.moved.send(action, self._services.ledger.runs.get(key or ""), result)

    async def conduct(
        self, batches: Batches, plan: Plan, person: Person, ticket: Ticket, carry: Carry
    ) -> list[StepResult]:
        key = self._runs.key_of(plan)
        actions = list(chain(*batches))
        if key is None and not any(map(self._needs_care, actions)):
            return await self._carry(batches, None, person, carry)
        stop = next((a for a in actions if a.stops and plan.holds_stop), None)
        if key or stop is None:
            return await self._conduct(batches, key, person, ticket, carry)
        # A person's stop waits for no sensor, disk or `wait`, and voids what stands beside it.
        stopped = await carry([(stop,)])
        rest = _without(batches, {id(stop), *(id(a) for a in actions if _is_wait(a))})
        return stopped + await self._carry(rest, None, person, carry)

    def _needs_care(self, action: Action) -> bool:
        step = action.step
        conditional = step.guard or "only_if" in step.args
        return bool(conditional or _is_wait(action) or self._cut_outs.guards(action))

    async def _conduct(
        self, batches: Batches, key: str | None, person: Person, ticket: Ticket, carry: Carry
    ) -> list[StepResult]:
        own = key is None
        batches, ended = await self._apply_conditions(batches)
        going = _without(batches, set(ended))
        first_wait = next((n for n, batch in enumerate(going) if _is_wait(batch[0])), len(going))
        head, tail = going[:first_wait], list(chain(*going[first_wait:]))
        now = list(chain(*head))
        if key and (why := self._runs.is_ending(key)) is not None:  # while a sensor was read
            raise Refusal(*why)
        self._cut_outs.check(now)
        if tail and key is None:
            key = await self._adopt([*now, *tail], person, ticket)
        try:
            results = await self._carry(head, key, person, carry)
        except BaseException:
            if own and key:  # it is not known how far it came
                unknown = [(action, StepResult(action.step, "unknown")) for action in now]
                self._runs.landed(key, unknown, [action.step for action in tail])
                self._runs.end(key, Ending((Note("interrupted"),)))
                self._runs.settle(key)
            raise
        ended.update(zip(map(id, now), results, strict=True))
        if key:
            run = self._runs.landed(key, zip(now, results, strict=True), [a.step for a in tail])
            if tail:
                waiting = self._go_on(run, results, tail, ticket, own=own)
                ended.update(zip(map(id, tail), waiting, strict=False))
            if own:
                self._runs.settle(key)
        return [ended[id(action)] for action in chain(*batches) if id(action) in ended]

    async def _apply_conditions(self, batches: Batches) -> tuple[Batches, dict[int, StepResult]]:
        """Read each condition that is due, once. Also returns what is skipped, by its `id`.

        A scene's is due with its first step, and then holds for its later ones too.
        """
        actions = list(chain(*batches))
        verdicts: dict[str, Note | None] = {}
        guards: set[str] = set()
        reasons: dict[int, Note] = {}
        waited: Action | None = None
        for action in actions:
            step = action.step
            if waited is None and not step.scheduled:
                only_if = action.command.timing(step.args).get("only_if")
                for text in (str(text) for text in (step.guard, only_if) if text):
                    if text not in verdicts:
                        verdicts[text] = await self._senses.unmet(text)
                    if why := verdicts[text]:
                        reasons.setdefault(id(action), why)
                guards.update([step.guard] if step.guard else [])
                if _is_wait(action) and id(action) not in reasons:
                    waited = action
        unmet: dict[int, StepResult] = {}
        said: set[Note] = set()

        def judged(action: Action) -> Action:
            guard = action.step.guard if action.step.guard in guards else None
            why = reasons.get(id(action)) or (verdicts[guard] if guard else None)
            if guard:
                action = replace(action, step=replace(action.step, guard=None))
            if why:
                unmet[id(action)] = StepResult(
                    action.step, "skipped", () if why in said else (why,)
                )
                said.add(why)
            return action

        return [tuple(map(judged, batch)) for batch in batches], unmet

    async def _adopt(self, actions: Sequence[Action], person: Person, ticket: Ticket) -> str:
        """Both or neither: the steps after a `wait` are on the disk before the first one runs."""
        steps = [action.step for action in actions]
        protects = self._services.steps.protects(steps)
        self._jobs.check_not_running(steps)
        if not protects:
            self._jobs.check_room(1)
        key = self._runs.adopt(actions, person, ticket)
        try:
            await self._services.commit()
        except BaseException as error:
            if protects and isinstance(error, StoreError):
                return key
            self._runs.landed(key, (), ())
            self._runs.settle(key)
            if isinstance(error, StoreError):
                raise Refusal(Note("store_failed", error=str(error))) from None
            raise
        return key

    def _go_on(
        self,
        run: Run,
        results: Sequence[StepResult],
        tail: Sequence[Action],
        ticket: Ticket,
        *,
        own: bool,
    ) -> list[StepResult]:
        """What becomes of the steps from the `wait` on. Only a person's reply lists them all."""
        overtaken = ticket.switched_off.intersection(device_of(a.step) or "" for a in tail)
        why = self._runs.is_ending(run.key)
        if why is None:
            if ticket.void and any(map(starts, tail)):
                why = (Note("voided_by_stop"),)
            elif overtaken:
                why = (Note("voided_by_off", device=min(overtaken)),)
            elif any(result.status not in ("done", "scheduled") for result in results):
                why = (Note("earlier_step_failed"),)
            if why:
                self._runs.defer(run.key, Ending(why, tell=not own, record=not own))
        goes_on = (Note("run_waits", job=run.id, due=run.due),)
        if why is None:
            shown = tail if own else tail[:1]
            return [StepResult(a.step, "scheduled", goes_on if a is tail[0] else ()) for a in shown]
        kept = self._services.steps.offs(run.steps + run.later, run.started)
        first_kept = next((a for a in tail if a.step in kept), None)
        return [
            StepResult(a.step, "scheduled", goes_on if a is first_kept else ())
            if a.step in kept
            else StepResult(a.step, "skipped", why if a is tail[0] else ())
            for a in (tail if own else ())
        ]

    async def _carry(
        self, batches: Batches, key: str | None, person: Person, carry: Carry
    ) -> list[StepResult]:
        actions = list(chain(*batches))
        if key:
            self._keys.update(dict.fromkeys(map(id, actions), key))
        try:
            results = await carry(batches)
        finally:
            for action in actions:
                self._keys.pop(id(action), None)
                self._owed.abandoned(action)
        started = {device_of(action.step) for action in actions if starts(action)}
        for n, (action, result) in enumerate(zip(actions, results, strict=True)):
            if action.device and result.state and result.state.on and starts(action):
                warnings = tuple(self._rules.overridden(action.device.name))
                results[n] = replace(result, notes=result.notes + warnings) if warnings else result
            failed = result.status in ("refused", "unknown") and action.switches_off
            if not (failed and action.device and (key or action.step.scene)):
                continue
            if action.step.scheduled and action.device.name not in started:  # it was not stored
                due = Timing.of(action.step.args).first(
                    self._services.config, self._services.clock.now()
                )
                if "every" not in action.step.args and "only_if" not in action.step.args:
                    self._owed.add(action, person, due)
            if action.device.name in self._services.ledger.owed:
                results[n] = replace(result, notes=(*result.notes, Note("now_owed")))
        return results


def _is_wait(action: Action) -> bool:
    return wait_of(action.step) is not None and not action.step.scheduled


def _without(batches: Batches, ids: set[int]) -> Batches:
    kept = (tuple(action for action in batch if id(action) not in ids) for batch in batches)
    return [batch for batch in kept if batch]
