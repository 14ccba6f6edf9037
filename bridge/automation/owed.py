"""Switch-offs of jobs, scenes and rules that were not done. Each is tried until it is."""

from dataclasses import dataclass, replace
from itertools import count

from bridge.automation.services import Services
from bridge.automation.steps import same_person, starts
from bridge.commands import SCHEDULE, Note, Person, Plan, StepResult
from bridge.engine import Action, Event, PresenceChanged
from bridge.store import OwedOff

RETRIES = (1, 1, 2, 5)
"""Seconds between tries. A short outage passes with no event, so a board's return is not enough."""

PAYER = Person("rule", "owed", "pintalk", owner=True)
"""Carries out what is owed. The history has only the try that works."""


@dataclass
class _Traffic:
    """The moves of one device, each numbered as it is sent."""

    in_flight: int = 0
    last_taken: int = 0
    """The latest one that asked for something other than rest, and was not refused."""
    owed_since: int = 0
    starter: Person | None = None
    paying: bool = False
    tries: int = 0
    next_try: float = 0


class OwedOffs:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._owed = services.ledger.owed
        self._traffic: dict[str, _Traffic] = {}
        self._numbers = count(1)
        self._sent: dict[int, int] = {}
        """The number of each move that is in flight, by the `id` of its action."""

    def _of(self, device: str) -> _Traffic:
        return self._traffic.get(device) or self._traffic.setdefault(device, _Traffic())

    def started_by(self, person: Person) -> list[str]:
        """The devices that this person was the last to start, the latest first."""
        own = [
            (traffic.last_taken, device)
            for device, traffic in self._traffic.items()
            if traffic.starter and same_person(traffic.starter, person)
        ]
        return [device for _, device in sorted(own, reverse=True)]

    def sending(self, action: Action) -> None:
        assert action.device
        self._of(action.device.name).in_flight += 1
        self._sent[id(action)] = next(self._numbers)

    def abandoned(self, action: Action) -> None:
        """For a move that may never report its end, as its task was cancelled."""
        if action.device and self._sent.pop(id(action), None):
            self._of(action.device.name).in_flight -= 1

    def ended(self, action: Action, person: Person, result: StepResult, *, owing: bool) -> None:
        """With `owing`, nobody is there to read that a switch-off has failed."""
        assert action.device and action.move
        device, number = action.device.name, self._sent.get(id(action), 0)
        self.abandoned(action)
        traffic, owed = self._of(device), self._owed.get(device)
        if starts(action) and result.status != "refused":
            traffic.last_taken, traffic.starter = max(number, traffic.last_taken), person
        if action.switches_off and result.status != "done":
            if owing and number > traffic.last_taken:
                self.add(action, person, due=0)
                traffic.owed_since = number
        elif owed and result.status != "refused":
            if starts(action) and number < traffic.owed_since:
                return
            if result.status == "unknown" and action.move.duration:
                # If it never arrived, the device would run on past the end that was asked for.
                due = self._services.clock.now() + action.move.duration
                self._owed[device] = replace(owed, due=due)
            elif starts(action) or not owed.due or person is PAYER:
                del self._owed[device]
            self._services.commit()

    def add(self, action: Action, person: Person, due: float) -> None:
        assert action.device
        device = action.device.name
        step = replace(
            action.step.without(*SCHEDULE, "only_if"), scene=None, guard=None, beside=False
        )
        if device not in self._owed or due < self._owed[device].due:
            self._owed[device] = OwedOff(device, step, due, person.place)
            traffic = self._of(device)
            traffic.tries, traffic.next_try = 0, self._services.clock.uptime() + RETRIES[0]
            self._services.commit()

    def on_event(self, event: Event) -> None:
        if isinstance(event, PresenceChanged) and event.presence.online and self._owed:
            for device in self._services.config.targets_by_board.get(event.board, ()):
                self._of(device.name).next_try = 0
            self._services.tick_in(0)

    def on_date_set(self, jump: float) -> None:
        for owed in [owed for owed in self._owed.values() if owed.due and jump < 0]:
            self._owed[owed.device] = replace(owed, due=owed.due + jump)

    def tick(self) -> None:
        now, uptime = self._services.clock.now(), self._services.clock.uptime()
        for owed in self._owed.values():
            traffic = self._of(owed.device)
            if owed.due <= now and traffic.next_try <= uptime and not traffic.paying:
                traffic.paying = True
                self._services.background.start(self._pay(owed, traffic))

    async def _pay(self, owed: OwedOff, traffic: _Traffic) -> None:
        services = self._services
        try:
            # A newer move may be about to end the debt, and must not be undone.
            if traffic.in_flight or self._owed.get(owed.device) != owed:
                return
            if not services.steps.is_off(owed.step):
                del self._owed[owed.device]
                services.announce(Note("owed_dropped", device=owed.device), place=owed.place)
                services.commit()
                return
            result = await services.engine.run(Plan((owed.step,), "job", text="owed"), PAYER)
        finally:
            traffic.paying = False
        if result.steps and result.steps[0].status == "done":
            services.report(
                Note("owed_paid", said=result.steps[0].notes[:1]),
                *result.steps[0].notes[1:],
                place=owed.place,
            )
            services.ledger.save()  # with its entry in the history
        else:
            traffic.tries += 1
            traffic.next_try = services.clock.uptime() + RETRIES[min(traffic.tries, 3)]
