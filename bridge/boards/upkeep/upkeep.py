"""The upkeep of every board of a fleet, and the work on it that goes on in the background."""

import asyncio
import contextlib
import logging
import random
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from bridge.boards.fleet import Fleet
from bridge.boards.upkeep.board import BoardUpkeep, Tell, Unanswered
from bridge.boards.upkeep.health import Health
from bridge.commands import Note, Notice, Refusal
from bridge.devices.reports import Event, PresenceChanged

log = logging.getLogger(__name__)

FIRST_LOOK = 1.0
"""Seconds after a board comes online, so that its first commands have the link to themselves."""
LOOK_AGAIN = 120.0
_ANSWERS_ALL_THE_SAME = ("board_lacks_driver", "board_wrong_version")


class Upkeep:
    def __init__(self, fleet: Fleet, post: Callable[[Notice], None]) -> None:
        self.boards: dict[str, BoardUpkeep] = {}
        self._fleet = fleet
        self._post = post
        self._changed: dict[str, asyncio.Event] = {}
        self._queued: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        fleet.on_aside = lambda board, frame: self.boards[board].client.receive(frame)
        fleet.subscribe(self._on_event)
        self.follow_config()

    def follow_config(self) -> None:
        for name in self._fleet.config.boards:
            if name not in self.boards:
                self.boards[name] = BoardUpkeep(self._fleet, name)

    async def close(self) -> None:
        """A transfer that is cut short leaves the old firmware running, and can be begun again."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def health(self, board: str) -> Health | None:
        """As last reported, which is about every two minutes. None while it is out of reach."""
        return self.boards[board].health if self.in_reach(board) else None

    def in_reach(self, board: str) -> bool:
        if board not in self.boards:
            return False
        presence = self._fleet.presence(board)
        trouble = presence.trouble and presence.trouble.code
        return presence.online or trouble in _ANSWERS_ALL_THE_SAME

    def is_updating(self, board: str) -> bool:
        return board in self._queued

    def start_update(self, boards: Sequence[str], at_once: bool, place: str | None) -> None:
        """One board after another, until one fails. How it goes is posted in `place`."""
        self._queued.update(boards)
        for name in boards:
            self.boards[name].at_once = at_once
        self._spawn(self._update(list(boards), lambda note: self._post(Notice((note,), place))))

    async def _update(self, waiting: list[str], tell: Tell) -> None:
        try:
            while waiting:
                await self.boards[waiting[0]].update(tell)
                self._queued.discard(waiting.pop(0))
        except Exception as error:
            if not isinstance(error, Refusal):
                log.exception("The update of %s failed", waiting[0])
            why = error.notes[0] if isinstance(error, Refusal) else Note("internal_error")
            tell(Note("update_failed", board=waiting[0], why=why))
            if waiting[1:]:
                tell(Note("update_halted", boards=waiting[1:]))
        finally:
            self._queued.difference_update(waiting)

    def _on_event(self, event: Event) -> None:
        if not (isinstance(event, PresenceChanged) and self.in_reach(event.board)):
            return
        if event.board not in self._changed:
            self._changed[event.board] = asyncio.Event()
            self._spawn(self._watch(self.boards[event.board], self._changed[event.board]))
        self.boards[event.board].client.forget()
        if event.rebooted:
            self.boards[event.board].health = None
        self._changed[event.board].set()

    async def _watch(self, board: BoardUpkeep, changed: asyncio.Event) -> None:
        told: tuple[Note, ...] = ()
        while True:
            if self._fleet.presence(board.name).online:
                await asyncio.sleep(FIRST_LOOK * random.uniform(1, 2))
            changed.clear()
            try:
                if self.in_reach(board.name):
                    await board.look_after(lambda note: self._post(Notice((note,))))
                told = ()
            except Unanswered:
                changed.set()
            except Refusal as refusal:
                if refusal.notes != told:
                    self._post(Notice(told := refusal.notes))
            except Exception:
                log.exception("The upkeep of %s failed", board.name)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(LOOK_AGAIN):
                    await changed.wait()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
