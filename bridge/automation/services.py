"""What jobs, runs, owed switch-offs and rules share."""

from collections.abc import Awaitable, Callable

from bridge.automation.background import Background
from bridge.automation.clock import Clock
from bridge.automation.reports import Report
from bridge.automation.steps import StoredSteps
from bridge.commands import Note, Notice, Person
from bridge.config import Config
from bridge.engine import Engine, Signal
from bridge.store import Ledger, StoreError

TICK = 1
"""Seconds between two looks at the clock, at most. The date can be set at any moment."""
JUMP = 2
"""Seconds by which the two clocks must part for the date to count as having been set."""


class Services:
    def __init__(
        self, engine: Engine, ledger: Ledger, clock: Clock, background: Background
    ) -> None:
        self.engine = engine
        self.ledger = ledger
        self.clock = clock
        self.background = background
        self.steps = StoredSteps(engine)
        self.directory: dict[str, Callable[[Person], Awaitable[Person | None]]] = {}
        """By `Person.source`: that person with today's roles, or None if they have left."""
        self.started = False
        self.ticked: Signal[[]] = Signal()
        self.changed: Signal[[]] = Signal()
        """Something that `jobs` or `rules` shows has changed."""
        self.date_set: Signal[[float]] = Signal()
        """With the seconds by which the date has jumped."""
        self._offset = clock.now() - clock.uptime()

    @property
    def config(self) -> Config:
        return self.engine.config

    def tick(self) -> None:
        if self.started:
            self.follow_clock()
            self.ticked.send()

    def tick_in(self, seconds: float) -> None:
        """For something that falls due before the next regular look."""

        async def soon() -> None:
            await self.clock.sleep(seconds)
            self.tick()

        if seconds < TICK:
            self.background.start(soon())

    def follow_clock(self) -> None:
        offset = self.clock.now() - self.clock.uptime()
        jump, self._offset = offset - self._offset, offset
        if abs(jump) > JUMP:
            self.date_set.send(jump)

    def commit(self) -> Awaitable[None]:
        """Show and store what has changed. If storing fails, it is tried again at each tick."""
        saved = self.ledger.save()
        self.changed.send()
        return saved

    async def store(self, *, restrains: bool) -> tuple[Note, ...]:
        """`commit` for a person, who is told of a failure. `restrains` if it only holds back."""
        try:
            await self.commit()
        except StoreError as error:
            kept = restrains and self.ledger.restraints_kept
            return (Note("kept_unsaved" if kept else "change_not_stored", error=str(error)),)
        return ()

    def report(self, *notes: Note, place: str | None, topic: str | None = None) -> None:
        """Tell the chat of something that the history has already."""
        self.engine.hub.notices.send(Report(notes, place, topic))

    def announce(self, *notes: Note, place: str | None = None, topic: str | None = None) -> None:
        """Tell the chat and the history."""
        self.engine.hub.notices.send(Notice(notes, place, topic))
