"""Occurrences of jobs, rules and scenes, from their first step through their waits to their end.

A run is on the disk before its first step, and is struck off together with its entry in the
history. So one that a crash interrupts is found at the next start. However a run ends, its
switch-offs outlive it: only `cancel` drops them.
"""

import asyncio
import logging
import secrets
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from bridge.automation.owed import OwedOffs
from bridge.automation.reports import result_notes, run_name, went_well
from bridge.automation.senses import Senses
from bridge.automation.services import Services
from bridge.automation.steps import (
    device_of,
    hastened,
    rests,
    same_person,
    spared_by_stop,
    split_at_wait,
)
from bridge.commands import SCHEDULE, Note, Person, Plan, Question, Result, Step, StepResult
from bridge.devices import Control
from bridge.engine import Action, Ticket
from bridge.engine.timing import wait_of
from bridge.store import Run, StoreError

log = logging.getLogger(__name__)

GRACE = 60
"""Seconds by which anything but a switch-off may be late and still run."""
LOOKUP = 5
"""Seconds for which Discord is asked for a person's present roles."""
DISK = 1
"""Seconds for which a switch-off or a rule waits for the disk."""
TIMER_SLACK = 3
"""Seconds by which a board's timer may end after the `wait` that was meant to match it."""


def new_key() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True)
class Ending:
    """Why a run ends early, and what becomes of its devices."""

    why: tuple[Note, ...]
    keeps: Callable[[Action], bool] = lambda action: True
    """Which of its switch-offs still run, at their own times."""
    undo: bool = False
    """Switch off at once what it is running and would have ended."""
    spares: str | None = None
    """A device that is not undone. Its own switch-off still comes on time."""
    tell: bool = True
    record: bool = True


@dataclass
class _Live:
    """What is known of a run only while this process lasts."""

    ticket: Ticket
    wake: float
    """The uptime at which its next steps are due."""
    on_first: Callable[[Result], None] | None = None
    """Reports its first steps, in place of the usual notice."""
    tell: bool = True
    topic: str | None = None
    repeats: bool = False
    asleep: bool = False
    flying: bool = False
    """Its steps are with the engine."""
    ending: list[Ending] = field(default_factory=list)
    """What came while it was flying."""
    begun: bool = False
    cut: bool = False
    """Only its switch-offs are left, and these need nobody's permission."""
    final: bool = False
    """It switches off after a run that has ended, so nothing may end it in turn."""


class Runs:
    def __init__(self, services: Services, senses: Senses, owed: OwedOffs) -> None:
        self._services = services
        self._engine = services.engine
        self._clock = services.clock
        self._steps = services.steps
        self._senses = senses
        self._owed = owed
        self._runs = services.ledger.runs
        self._live: dict[str, _Live] = {}
        self._lingering: dict[str, Run] = {}
        self._plans: dict[int, str] = {}
        """The run of each plan that is with the engine, by the plan's `id`."""
        self._latest: dict[str, asyncio.Task[None]] = {}
        """By board or plugin. Runs that share one keep their order; others hold nobody up."""

    @property
    def listed(self) -> list[Run]:
        """Those that have come to a `wait`."""
        return [run for run in self.active if run.id is not None]

    @property
    def active(self) -> list[Run]:
        """Those that may still be ended."""
        return [self._runs[k] for k, live in self._live.items() if not (live.ending or live.final)]

    @property
    def lingering(self) -> list[Run]:
        """Scenes past their last step, whose last valve is still open. They can be cancelled."""
        now = self._clock.now()
        for key, run in list(self._lingering.items()):
            timed = {name: end for name, end in run.started.items() if end and end > now}
            states = (
                self._engine.state(name) for name in timed if name in self._services.config.targets
            )
            if not any(state and state.on and state.remaining for state in states):
                del self._lingering[key]
        return list(self._lingering.values())

    @property
    def next_wake(self) -> float | None:
        return min((live.wake for live in self._live.values() if live.asleep), default=None)

    def rule_with(self, ticket: Ticket) -> str | None:
        runs = (self._runs[key] for key, live in self._live.items() if live.ticket is ticket)
        return next((run.name for run in runs if run.by_rule), None)

    def key_of(self, plan: Plan) -> str | None:
        return self._plans.get(id(plan))

    def add(
        self,
        run: Run,
        *,
        on_first: Callable[[Result], None] | None = None,
        tell: bool = True,
        topic: str | None = None,
        repeats: bool = False,
    ) -> None:
        """A stop ends it from now on. It starts with `launch`."""
        steps, later = split_at_wait(run.steps)
        self._runs[run.key] = replace(run, steps=steps, later=later)
        wake = self._clock.uptime() + run.due - self._clock.now()
        ticket = self._engine.stop.ticket()
        self._live[run.key] = _Live(ticket, wake, on_first, tell, topic, repeats)

    def launch(self, keys: Iterable[str]) -> None:
        """Store these runs, and start them in this order."""
        saved = asyncio.ensure_future(self._services.commit())
        for key in keys:
            if key in self._live:
                self._queue(key, saved)

    def _queue(self, key: str, saved: asyncio.Future[None] | None) -> None:
        lanes = set(map(self._lane, self._runs[key].steps))
        before = {task for task in map(self._latest.get, lanes) if task and not task.done()}
        task = self._services.background.start(self._go(key, saved, lanes, before))
        self._latest.update(dict.fromkeys(lanes, task))

    def _lane(self, step: Step) -> str:
        device = self._services.config.targets.get(device_of(step) or "")
        return device.board if device else step.command

    def tick(self) -> None:
        now = self._clock.uptime()
        for key, live in self._live.items():
            if live.asleep and live.wake <= now + 1e-6:
                live.asleep = False
                self._queue(key, None)

    async def _go(
        self,
        key: str,
        saved: asyncio.Future[None] | None,
        lanes: set[str],
        before: set[asyncio.Task[None]],
    ) -> None:
        if key not in self._live:
            return
        run, live = self._runs[key], self._live[key]
        protects = self._steps.protects(run.steps + run.later)
        if saved:
            await asyncio.wait([saved], timeout=DISK if protects or run.by_rule else None)
            error = saved.exception() if saved.done() else None
            if isinstance(error, StoreError) and not run.by_rule:
                # Unrecorded, a restart could run it again. That is the lesser harm for an "off".
                self.end(key, Ending((Note("job_not_stored", error=str(error)),)))
        # A one-off switch-off was permitted when it was asked for, and waits for no look-up.
        person = run.person
        if protects and not live.repeats:
            live.cut = True
        elif not live.cut:
            person = await self._authorized(key, run, live)
        # A rule's cut-out does not queue behind a job that is waiting for Discord.
        if before and not (protects and run.by_rule):
            await asyncio.wait(before)
        while not run.by_rule and any(map(self._senses.awaited, lanes)):
            await self._clock.sleep(0.1)
        while self._meets_own_timer(run) and self._clock.uptime() < live.wake + TIMER_SLACK:
            await self._clock.sleep(0.05)
        if key in self._live and (why := self._obstacle(self._runs[key], live)):
            self.end(key, Ending((why,)))
        # After a refusal of the whole, its switch-offs are left, and these go next.
        if key not in self._live:
            self._services.commit()
        while key in self._live and await self._fly(key, live, person):
            pass

    async def _authorized(self, key: str, run: Run, live: _Live) -> Person:
        person: Person | None = run.person
        if look_up := self._services.directory.get(run.person.source):
            try:
                async with asyncio.timeout(LOOKUP):
                    person = await look_up(run.person)
            except Exception as error:
                # The plants must not go without water because Discord is down.
                name = type(error).__name__
                log.warning("Using the stored roles of %s (%s).", run.person.name, name)
        why: tuple[Note, ...] = (Note("job_owner_left", person=run.person.name),)
        if person:
            why = self._steps.forbidden(run.steps + run.later, person)
        if why and key in self._live:
            # Whoever has lost a device may still end what they started on it, and no more.
            own = self._owed.started_by(run.person)
            self.end(key, Ending(why, lambda a: not live.repeats or device_of(a.step) in own))
        return person or run.person

    def _meets_own_timer(self, run: Run) -> bool:
        """Whether a valve that is about to close still keeps the next one from opening."""
        interlocks, now = self._services.config.interlocks, self._clock.now()
        rivals = {name for step in run.steps for name in interlocks.get(device_of(step) or "", ())}
        ending = (name for name, end in run.started.items() if end and end < now + TIMER_SLACK)
        states = (self._engine.state(name) for name in ending if name in rivals)
        return any(state and state.on for state in states)

    def _obstacle(self, run: Run, live: _Live) -> Note | None:
        steps = run.steps + run.later
        if missing := next(filter(None, map(self._steps.missing, steps)), None):
            return Note("job_orphaned", name=missing)
        if self._clock.uptime() > live.wake + GRACE:
            return Note("job_too_late", grace=GRACE)
        unconfirmed = [n for n in self._steps.needing_yes(steps) if n not in run.confirmed]
        return Note("job_unconfirmed", name=unconfirmed[0]) if unconfirmed else None

    async def _fly(self, key: str, live: _Live, person: Person) -> bool:
        """Give its steps to the engine, which hands them to `Conductor`. True to go again."""
        run, was_cut = self._runs[key], live.cut
        if not (run.steps or run.later):  # it ended with a wait
            self.settle(key)
            return False
        plan, late = _plan(run, run.steps + run.later), self._clock.now() - run.due
        self._plans[id(plan)], live.flying = key, True
        person = replace(person, owner=True) if live.cut else person
        try:
            result = await self._engine.run(plan, person, ticket=live.ticket, confirmed=True)
        except Question as question:
            result = Result(
                "refused", plan.router, notes=(Note("job_incomplete", name=question.argument),)
            )
            self._engine.hub.results.send(plan, person, result)
        finally:
            del self._plans[id(plan)]
        self._report(run, live, result, late)
        again = live.flying  # the gate refused it, so `landed` was never called
        if again:
            live.flying = False
            live.ending.append(Ending((), lambda action: not was_cut, tell=False, record=False))
        after = self._runs[key]
        if after.id and not (run.later or live.ending):
            timed = {name: end for name, end in after.started.items() if end}
            last = replace(run, started=timed, due=max(timed.values(), default=0))
            self._lingering = {each.key: each for each in (*self.lingering, last)}
        self.settle(key)
        return again

    def _report(self, run: Run, live: _Live, result: Result, late: float) -> None:
        first, live.begun = not live.begun, True
        if on_first := live.on_first:
            live.on_first = None
            on_first(result)
            return
        well = went_well(result)
        if well and not (live.tell and (first or not run.later or run.key not in self._live)):
            return
        name = run_name(run)
        if well:
            code = "run_began" if run.later else "job_ran" if first else "run_finished"
            heading = Note("job_ran_late" if late > GRACE else code, name=name, due=run.due)
        elif result.steps and all(Note("now_owed") in step.notes for step in result.steps):
            heading = Note("job_owed", name=name)
        elif result.outcome == "run":
            heading = Note("job_went_wrong", name=name)
        else:
            heading = Note("job_skipped", name=name, due=run.due, steps=run.steps[:10])
        self._services.report(
            heading,
            *result_notes(result),
            place=run.person.place,
            topic=live.topic if well else None,
        )

    def adopt(self, actions: Sequence[Action], person: Person, ticket: Ticket) -> str:
        """A person's own plan with a `wait` in it. Its first steps are about to run."""
        steps = tuple(replace(action.step, guard=None) for action in actions)
        confirmed = self._steps.needing_yes(steps)
        id_ = self._services.ledger.next_job_id()
        run = Run(new_key(), steps, (), person, self._clock.now(), id=id_, confirmed=confirmed)
        self.add(run)
        live = self._live[run.key]
        live.ticket, live.flying, live.begun = ticket, True, True
        return run.key

    def landed(
        self, key: str, ran: Iterable[tuple[Action, StepResult]], later: Sequence[Step]
    ) -> Run:
        """Its present steps have ended. `later` is what remains, from its `wait` on."""
        run, live, now = self._runs[key], self._live[key], self._clock.now()
        moved = [(a, result) for a, result in ran if a.device and a.move and not a.step.scheduled]
        started = {
            n: end for n, end in run.started.items() if not (moved and end and end < now + 1)
        }
        for action, result in moved:
            assert action.device and action.move
            if action.switches_off and result.status != "skipped":
                started.pop(action.device.name, None)
            elif not rests(action) and result.status in ("done", "unknown"):
                lasts = action.move.duration
                started[action.device.name] = now + lasts if lasts else None
        seconds = (wait_of(later[0]) or 0) if later else 0
        steps, later = split_at_wait(later[1:])
        run = replace(run, steps=steps, later=later, started=started, due=now + seconds)
        if seconds and run.id is None:
            own = run.job if not (live.repeats or run.name) else None
            run = replace(run, id=own or self._services.ledger.next_job_id())
        self._runs[key] = run
        live.flying, live.asleep, live.wake = False, bool(seconds), self._clock.uptime() + seconds
        if seconds:
            self._services.tick_in(seconds)
        return run

    def defer(self, key: str, ending: Ending) -> None:
        """End it at `settle`, once the history has the steps that came before."""
        self._live[key].ending.append(ending)

    def is_flying(self, key: str) -> bool:
        return self._live[key].flying

    def is_ending(self, key: str) -> tuple[Note, ...] | None:
        endings = self._live[key].ending
        return endings[0].why if endings else None

    def settle(self, key: str) -> None:
        """After `landed`: apply what came meanwhile, and store where the run stands."""
        if live := self._live.get(key):
            endings, live.ending = live.ending, []
            for ending in endings:
                self.end(key, ending)
            run = self._runs.get(key)
            if run and not (run.steps or run.later or live.asleep):
                self._forget(key)
        self._services.commit()

    def end(self, key: str, ending: Ending) -> None:
        """It starts nothing more. The caller stores that."""
        if key not in self._live:
            if ending.undo and key in self._lingering:
                self._undo(self._lingering.pop(key))
            return
        run, live = self._runs[key], self._live[key]
        if live.flying:
            live.ending.append(ending)
            return
        steps = run.steps + run.later
        undone = self._undo(run, ending.spares) if ending.undo else ()
        kept = self._steps.offs(
            steps, run.started, lambda a: device_of(a.step) not in undone and ending.keeps(a)
        )
        dropped = [step for step in steps if wait_of(step) is None and step not in kept]
        if ending.record and dropped:
            skipped = tuple(StepResult(step, "skipped", ending.why) for step in dropped)
            plan = _plan(run, dropped)
            self._engine.hub.results.send(plan, run.person, Result("refused", plan.router, skipped))
        if ending.tell and dropped:
            code = "run_cut_short" if live.begun else "job_skipped"
            heading = Note(code, name=run_name(run), due=run.due, steps=tuple(dropped[:10]))
            self._services.report(heading, *ending.why, place=run.person.place)
        if not kept:
            self._forget(key)
            return
        live.cut = True
        if (late := self._clock.uptime() - live.wake) > GRACE:
            kept, live.wake = hastened(kept, late), self._clock.uptime()
        now, later = split_at_wait(kept)
        started = {name: end for name, end in run.started.items() if name not in undone}
        self._runs[key] = replace(run, steps=now, later=later, started=started)

    def offs_to_undo(self, run: Run) -> dict[str, Step]:
        """For each device that it has on a timer, or would have switched off later."""
        now, devices = self._clock.now(), self._services.config.targets
        timed = (devices.get(name) for name, end in run.started.items() if end and end > now)
        offs = [device.step_for(Control.OFF) for device in timed if device]
        offs += [step for step in run.steps + run.later if device_of(step) in run.started]
        return {
            device_of(step) or "": replace(
                step.without(*SCHEDULE, "only_if"), guard=None, beside=True
            )
            for step in offs
            if step and self._steps.is_off(step)
        }

    def _undo(self, run: Run, spared: str | None = None) -> Collection[str]:
        by_device, now = self.offs_to_undo(run), self._clock.now()
        by_device.pop(spared or "", None)
        if by_device:
            steps = tuple(by_device.values())
            undoing = replace(run, key=new_key(), steps=steps, due=now, id=None, started={})
            self.add(replace(undoing, job=run.id or run.job), tell=False)
            live = self._live[undoing.key]
            live.cut = live.final = True
            self.launch([undoing.key])
        return by_device.keys()

    def _forget(self, key: str) -> None:
        del self._runs[key], self._live[key]

    def halt(self, key: str, stopper: Person) -> None:
        """For a stop, which has switched off all but the devices that it spares."""
        other = not same_person(self._runs[key].person, stopper)
        why = (Note("ended_by_stop", person=stopper.name),)
        self.end(
            key,
            Ending(
                why,
                lambda a: bool(a.device and spared_by_stop(a.device)),
                tell=other and not self._runs[key].by_rule,
            ),
        )

    def switched_off(self, device: str, by: str | None, *, for_a_while: bool) -> None:
        """Switching off the device that a scene is running ends the whole of it."""
        for run in self.active:
            flying = self._live[run.key].flying and run.later
            its_own = device in run.started or (
                flying and any(device_of(s) == device and self._steps.starts(s) for s in run.steps)
            )
            if its_own and run.key != by:
                why = (Note("ended_by_off", device=device),)
                spares = device if for_a_while else None  # it has been promised to come back
                self.end(run.key, Ending(why, undo=True, spares=spares, tell=not run.by_rule))
                self._services.commit()

    def postpone(self, run: Run, seconds: float, device: str) -> Run:
        end = run.started[device]
        started = {**run.started, device: end and end + seconds}
        self._live[run.key].wake += seconds
        run = self._runs[run.key] = replace(run, due=run.due + seconds, started=started)
        return run

    def recover(self) -> None:
        """At start-up: what the last process left under way starts nothing more."""
        found = [run for run in self._runs.values() if run.key not in self._live]
        for run in sorted(found, key=lambda run: run.due):
            steps = tuple(
                replace(s, guard=None) if run.started else s for s in run.steps + run.later
            )
            # How far it came is not known, so whatever it would have ended may be on.
            last = {device_of(step): step for step in steps}
            maybe = {device_of(s) for s in steps if self._steps.starts(s)}
            begun = [d for d in maybe if d and self._steps.is_off(last[d])]
            started = dict.fromkeys([*run.started, *begun])
            self.add(replace(run, steps=steps, started=started))
            live = self._live[run.key]
            if started or not self._steps.protects(steps):
                self._interrupted(run)
                self.end(run.key, Ending((), undo=True, tell=False, record=False))
            live.cut, live.asleep = True, live.wake > self._clock.uptime()
        self.launch(
            run.key for run in found if run.key in self._live and not self._live[run.key].asleep
        )

    def _interrupted(self, run: Run) -> None:
        why = (Note("interrupted"),)
        # A step that was with the engine may have been done.
        unsure = run.steps if run.due <= self._clock.now() else ()
        results = tuple(
            StepResult(step, "unknown" if step in unsure else "skipped", why)
            for step in run.steps + run.later
            if wait_of(step) is None and not self._steps.is_off(step)
        )
        plan = _plan(run, run.steps + run.later)
        if results:
            self._engine.hub.results.send(plan, run.person, Result("run", plan.router, results))
        heading = Note("run_interrupted", name=run_name(run), steps=plan.steps[:10])
        self._services.report(heading, place=run.person.place)


def _plan(run: Run, steps: Sequence[Step]) -> Plan:
    if run.by_rule:
        return Plan(tuple(steps), "rule", text=f"rule {run.name}")
    return Plan(tuple(steps), "job", text=f"job {run.job or run.id}")
