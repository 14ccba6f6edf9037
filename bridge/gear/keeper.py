"""Looks after one gear: its presence and states, its commands, and the offs that it is owed."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace

from bridge.commands import DeviceState, Move, Note, Refusal, Trait
from bridge.devices import Device
from bridge.devices.broker import Broker
from bridge.devices.reports import Answer, Cause, Event, Presence, PresenceChanged, StateChanged
from bridge.devices.via import Absent, Via, Wanted
from bridge.gear import limits
from bridge.gear.runs import Ledger, Run
from bridge.gear.turns import PATIENCE, Overtaken, Rank, Turns
from bridge.store import StoreError

log = logging.getLogger(__name__)

HEARTBEAT = 30.0
RETRY = 2.0
TIMER_SLACK = 1.5
"""An output that goes off this close to its deadline has done so on its own timer."""
SILENT_INTERVALS = 3


class Keeper:
    def __init__(
        self,
        via: Via,
        devices: list[Device],
        rivals: Mapping[str, set[str]],
        ledger: Ledger,
        broker: Broker | None,
        emit: Callable[[Event], None],
    ) -> None:
        self.name = devices[0].board
        self.devices = devices
        self.presence = Presence(online=False)
        self.online = asyncio.Event()
        self.gear = via.gear(devices, self)
        self._outputs = [device for device in devices if device.has(Trait.ON_OFF)]
        self._rivals = rivals
        self._ledger = ledger
        self._broker = broker if via.needs_broker else None
        self._emit = emit
        self._turns = Turns()
        self._states: dict[str, tuple[DeviceState, float]] = {}
        self._due = dict.fromkeys((device.name for device in devices), 0.0)
        """When each is next asked."""
        self._stopping: set[str] = set()
        """The outputs that have yet to confirm the last stop."""
        self._generation = 0
        self._wake = asyncio.Event()
        self._undo: list[Callable[[], object]] = [self.gear.close]

    async def load(self, generation: int) -> None:
        await self._ledger.load(self._outputs)
        self._generation = generation
        if await self._ledger.missed(generation):
            self._stopping = self._stoppable()

    def start(self) -> None:
        if self._broker:
            self.gear.attach(self._broker)
            self._undo.append(self._broker.watch(self._broker_changed))
            self._broker.start()
        self._undo.append(asyncio.create_task(self._keep()).cancel)

    async def hand_over(self, successors: list[Device]) -> None:
        """Before new settings. A run that no keeper would be left to end is ended now."""
        for device in self._outputs:
            kept = any(
                each.options == device.options for each in successors if each.has(Trait.ON_OFF)
            )
            if not kept and self._ledger[device].ends < math.inf:
                self._ledger[device] = Run(timer=_now())
        if self.owed():
            await self._switch_off_owed(Rank.COMMAND)
        with suppress(StoreError):
            await self._ledger.save()

    def close(self) -> None:
        while self._undo:
            self._undo.pop()()

    def state(self, device: Device) -> DeviceState | None:
        if not self.presence.online or device.name not in self._states:
            return None
        state, reported = self._states[device.name]
        run = self._ledger[device]
        if state.on and run.ends < math.inf:
            state = replace(state, remaining=run.ends - reported, capped=run.cause == "max_on")
        return replace(state, age=_now() - reported)

    def owed(self) -> list[Device]:
        """The outputs that should be off by now, and have not said that they are."""
        now = _now()
        return [d for d in self._outputs if d.name in self._stopping or self._ledger[d].ends <= now]

    async def move(self, device: Device, move: Move) -> Answer:
        generation, too_late, sent = self._generation, _now() + PATIENCE, False
        try:
            limits.check_possible(device, move)
            if not self.presence.online:
                return self._offline()
            async with self._turns.take(Rank.COMMAND):
                wanted, run = await self._plan(device, move)
                present = self._ledger[device]
                try:
                    if wanted.on:
                        await self._store_deadline(device, run)
                        if generation != self._generation or _now() > too_late:
                            raise TimeoutError
                    sent = True
                    state = await self.gear.switch(device, wanted)
                except BaseException as error:
                    if not sent or isinstance(error, Refusal):
                        self._ledger[device] = present
                    raise
        except Exception as error:
            return self._failure(device, error, sent=sent, voided=generation != self._generation)
        if state.on is not wanted.on:
            self._take(device, state)
            return Answer("unknown", self.state(device), Note("gear_disobeyed", device=device.name))
        if generation == self._generation:  # or a stop has come since it was asked
            self._stopping.discard(device.name)
        caveat = None
        if state.remaining is None:
            caveat = Note("gear_timed_by_bridge") if wanted.seconds else None
        elif _now() + state.remaining < run.ends - TIMER_SLACK:
            run, caveat = replace(run, timer=_now() + state.remaining), Note("gear_timer_stays")
        self._ledger[device] = run
        self._take(device, state, always=True)
        return Answer("done", self.state(device), caveat)

    async def read(self, device: Device) -> Answer:
        if not self.presence.online:
            return self._offline()
        try:
            async with self._turns.take(Rank.COMMAND):
                state = await self._ask(device)
        except Exception as error:
            self._log(error)
            self.stirred()
            return Answer("unknown", note=Note("board_no_reading", device=device.name))
        if state:
            self._take(device, state)
        elif device.name not in self._states:
            return Answer("unknown", note=Note("gear_not_reported", device=device.name))
        known = self.state(device)
        old = known and known.age >= 60
        age = Note("gear_reading_age", age=round(known.age / 60) * 60) if known and old else None
        return Answer("done", known, age)

    async def inspect(self, device: Device) -> list[str]:
        async with self._turns.take(Rank.COMMAND):
            return await self.gear.inspect(device)

    def stop(self, generation: int) -> Awaitable[Answer]:
        self._generation, self._stopping = generation, self._stoppable()
        return asyncio.ensure_future(self._stop())

    # What the gear tells by itself.

    def report(self, device: Device, state: DeviceState) -> None:
        if device.has(Trait.READS) or self._turns.rank in (None, Rank.POLL):
            self._take(device, state)
        if not self.presence.online and self._turns.rank is None:
            self.stirred()

    def hint(self, device: Device, state: DeviceState) -> None:
        known = self._states.get(device.name)
        if self._turns.rank is None and (not known or known[0] != state):
            self.stirred()

    def stirred(self) -> None:
        self._due = dict.fromkeys(self._due, 0.0)
        self._wake.set()

    def gone(self, reason: str | None = None) -> None:
        trouble = Note("board_link_down", board=self.name, reason=reason) if reason else None
        self._be(Presence(False, trouble))

    def warn(self, text: str) -> None:
        log.warning("%s", text)

    async def _plan(self, device: Device, move: Move) -> tuple[Wanted, Run]:
        """What depends on a state takes a fresh one: an answer may have been lost."""
        rivals = [each for each in self._outputs if each.name in self._rivals[device.name]]
        limited = (rivals or device.min_off) and not device.is_switch_off(move)
        for each in (device, *rivals) if limited or move.op in limits.RELATIVE else ():
            self._take(each, await self._ask(each) or DeviceState(failed=True))
        state, now = self._states[device.name][0], _now()
        if state.failed:
            raise Refusal(Note("gear_lacks_device", device=device.name, board=self.name))
        if not (wanted := limits.wanted_of(device, move, state)).on:
            return wanted, Run()
        if not state.on:
            states = {rival.name: self.state(rival) for rival in rivals}
            limits.check_start(device, self._ledger.rested(device, now), states)
        run = limits.next_run(device, move, self._ledger[device] if state.on else Run(), now)
        return replace(wanted, seconds=run.ends - now if run.ends < math.inf else None), run

    async def _store_deadline(self, device: Device, run: Run) -> None:
        """Until the new run is confirmed, either it or the old may be the one that is going on."""
        present = self._ledger[device]
        self._ledger[device] = Run(min(run.timer, present.timer), min(run.cap, present.cap))
        self._wake.set()
        if run.ends < math.inf:
            await self._ledger.save()

    def _failure(self, device: Device, error: Exception, *, sent: bool, voided: bool) -> Answer:
        if isinstance(error, Refusal):
            return Answer("refused", note=error.notes[0])
        if isinstance(error, StoreError):
            return Answer("refused", note=Note("store_failed", error=str(error)))
        self._log(error)
        self.stirred()
        if sent:
            return Answer("unknown", note=Note("gear_unconfirmed", device=device.name))
        if voided:
            return Answer("refused", note=Note("board_voided", device=device.name))
        return Answer("refused", note=Note("board_not_sent", device=device.name, board=self.name))

    async def _ask(self, device: Device) -> DeviceState | None:
        try:
            return await self.gear.read(device)
        except Absent:
            return DeviceState(failed=True)

    def _take(self, device: Device, state: DeviceState, *, always: bool = False) -> None:
        """A confirmed state. `always` says so even if it is no change, as after a command."""
        before, now, run = self._states.get(device.name), _now(), self._ledger[device]
        state = replace(state, remaining=None)
        self._states[device.name] = state, now
        self._due[device.name] = now + (device.interval if device.has(Trait.READS) else HEARTBEAT)
        cause: Cause | None = None
        if state.on and device.max_on and run.cap == math.inf:  # by its button, or another app
            self._ledger[device] = replace(run, cap=now + device.max_on)
        elif state.on is False and before and before[0].on:
            self._ledger.ended(device, now)
            due = run.cause if now >= run.ends - TIMER_SLACK else None
            cause = "stop" if device.name in self._stopping else due
        self._wake.set()
        news = always or device.has(Trait.READS) or not before or before[0] != state
        if news and (shown := self.state(device)):
            self._emit(StateChanged(device.name, shown, cause))

    async def _stop(self) -> Answer:
        await self._switch_off_owed(Rank.STOP)
        if self._stopping:
            return Answer("unknown", note=Note("board_stop_unheard", board=self.name))
        await self._ledger.obeyed(self._generation)
        return Answer("done")

    async def _switch_off_owed(self, rank: Rank) -> None:
        """Sent whether or not it seems to be there, or on: neither is certain."""

        async def switch_off(device: Device) -> None:
            with suppress(Absent):  # what is not there is not on
                if (state := await self.gear.switch(device, Wanted(on=False))).on is not False:
                    return
                self._take(device, state)
            self._stopping.discard(device.name)
            if self._ledger[device] != Run():
                self._ledger.ended(device, _now())

        with suppress(TimeoutError):
            async with self._turns.take(rank):
                await asyncio.gather(*map(switch_off, self.owed()), return_exceptions=True)
        self._wake.set()

    async def _keep(self) -> None:
        while True:
            self._wake.clear()
            if owed := self.owed():
                stopping, generation = bool(self._stopping), self._generation
                await self._switch_off_owed(Rank.COMMAND)
                if stopping and not self._stopping:
                    await self._ledger.obeyed(generation)
            await self._poll()
            with suppress(StoreError):  # each start stores its own deadline, or is refused
                await self._ledger.save()
            ends = [self._ledger[device].ends for device in self._outputs]
            due = min(*self._due.values(), *ends, math.inf)
            if owed and self.owed():  # it has just been tried
                self._wake.clear()
                due = _now() + RETRY
            with suppress(TimeoutError):
                async with asyncio.timeout_at(due):
                    await self._wake.wait()

    async def _poll(self) -> None:
        for device in self.devices:
            if self._due[device.name] > _now():
                continue
            self._due[device.name] = math.inf  # unless it is stirred meanwhile
            try:
                async with self._turns.take(Rank.POLL):
                    state = await self._ask(device)
            except Overtaken:
                self._due[device.name] = 0
                return
            except Exception as error:
                self._log(error)
                again = _now() + RETRY
                stirred = self._due[device.name] == 0
                self._due = dict.fromkeys(self._due, 0 if stirred else again)
                said = str(error) if type(error) is ConnectionError else None
                self.gone((self._broker.trouble if self._broker else None) or said)
                return
            stirred = self._due[device.name] == 0
            if state:
                self._take(device, state)
            else:
                self._await_report(device)
            if stirred:
                self._due[device.name] = 0
        if not self._broker or self._broker.up:
            self._be(Presence(online=True))

    def _await_report(self, device: Device) -> None:
        """For a sensor that cannot be asked. An input may rightly be silent for months."""
        self._due[device.name] = _now() + device.interval
        state, reported = self._states.get(device.name, (None, 0))
        silent = _now() - reported > SILENT_INTERVALS * device.interval
        if state and not state.failed and silent and not device.has(Trait.BINARY):
            self._take(device, DeviceState(failed=True))

    def _be(self, presence: Presence) -> None:
        if presence == self.presence:
            return
        self.presence = presence
        (self.online.set if presence.online else self.online.clear)()
        self._emit(PresenceChanged(self.name, presence))
        for device in self.devices:
            if state := self.state(device):
                self._emit(StateChanged(device.name, state))

    def _broker_changed(self, up: bool) -> None:
        if up:
            self.stirred()
        elif self._broker:
            self.gone(self._broker.trouble)

    def _offline(self) -> Answer:
        return Answer(
            "refused", note=self.presence.trouble or Note("board_offline", board=self.name)
        )

    def _stoppable(self) -> set[str]:
        return {device.name for device in self._outputs if device.on_stop != "keep"}

    def _log(self, error: Exception) -> None:
        """A plugin's error may hold a secret, so its text is only for --verbose."""
        expected = isinstance(error, TimeoutError | ConnectionError)
        log.debug("%s did not answer properly", self.name, exc_info=None if expected else error)


def _now() -> float:
    return asyncio.get_running_loop().time()
