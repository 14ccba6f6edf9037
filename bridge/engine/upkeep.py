"""The commands `boards`, `board log`, `board reboot` and `board update`."""

import asyncio
import contextlib
import time
from typing import TYPE_CHECKING

from bridge.boards.upkeep import LogEntry, Upkeep
from bridge.commands import Note, Person, Refusal, StepResult, Trait, fold, suggest
from bridge.engine.gate import Action

if TYPE_CHECKING:
    from bridge.engine.engine import Engine

_ALL = ("all", "全部", "すべて")


class UpkeepCommands:
    def __init__(self, engine: "Engine", upkeep: Upkeep) -> None:
        self._engine = engine
        self._upkeep = upkeep
        engine.serve("boards", self._list)
        engine.serve("board log", self._log)
        engine.serve("board reboot", self._reboot)
        engine.serve("board update", self._update)

    async def _list(self, action: Action, person: Person) -> StepResult:
        notes = await asyncio.gather(*map(self._describe, self._chosen(action)))
        return StepResult(action.step, "done", tuple(notes) or (Note("no_boards"),))

    async def _describe(self, name: str) -> Note:
        board, presence = self._upkeep.boards[name], self._engine.presence(name)
        wifi = self._engine.config.boards[name].link == "mqtt"
        link = "Wi-Fi" if wifi else "USB"
        facts = [Note("health_online" if presence.online else "health_offline", link=link)]
        if self._upkeep.in_reach(name):
            with contextlib.suppress(Refusal):
                health = await board.refresh()
                if health.signal is not None:
                    facts.append(Note("health_signal", signal=health.signal))
                facts += (
                    Note("health_uptime", uptime=_rounded(time.time() - health.booted_at)),
                    Note("health_firmware", firmware=health.firmware),
                    Note("health_reset", cause=health.reset_cause),
                )
                if health.update_waiting and board.progress is None:
                    facts.append(Note("health_update_waiting", board=name))
        if board.progress is not None:
            facts.append(Note("health_updating", percent=int(board.progress * 100)))
        if presence.trouble:
            return Note("health_with_trouble", board=name, facts=facts, trouble=presence.trouble)
        return Note("health", board=name, facts=facts)

    async def _log(self, action: Action, person: Person) -> StepResult:
        entries = await self._upkeep.boards[self._named(action)].read_log()
        return StepResult(action.step, "done", tuple(map(_log_line, entries)))

    async def _reboot(self, action: Action, person: Person) -> StepResult:
        name = self._named(action)
        ending = self._switched_off([name])
        if await self._upkeep.boards[name].reboot():
            return StepResult(action.step, "done", (Note("reboot_begun", board=name), *ending))
        return StepResult(action.step, "unknown", (Note("reboot_unheard", board=name),))

    async def _update(self, action: Action, person: Person) -> StepResult:
        upkeep, at_once = self._upkeep, bool(action.step.args.get("now"))
        names = self._chosen(action)
        found = []
        if not any(map(upkeep.is_updating, names)):
            found = await asyncio.gather(*map(self._check, names))
        if under_way := [name for name in names if upkeep.is_updating(name)]:
            if not at_once:
                raise Refusal(Note("update_under_way", boards=under_way))
            for name in under_way:
                upkeep.boards[name].at_once = True
            return StepResult(action.step, "done", (Note("update_hurried", boards=under_way),))
        due = {name: it for name, it in zip(names, found, strict=True) if it}
        current = [name for name in names if name not in due]
        notes = [Note("update_not_needed", boards=current)] if current else []
        if due:
            first, *others = due
            if isinstance(obstacle := due[first], Refusal):
                halted = [Note("update_halted", boards=others)] if others else []
                raise Refusal(*obstacle.notes, *halted, *notes)
            upkeep.start_update(list(due), at_once, person.place)
            notes[:0] = (
                Note("update_begun", boards=list(due)),
                *self._switched_off(list(due), at_once),
            )
        return StepResult(action.step, "done", tuple(notes) or (Note("no_boards"),))

    async def _check(self, name: str) -> bool | Refusal:
        """Whether it is outdated, or why that is not known."""
        try:
            return await self._upkeep.boards[name].is_outdated()
        except Refusal as refusal:
            return refusal

    def _switched_off(self, boards: list[str], timed_too: bool = True) -> list[Note]:
        """What a restart of these boards would end."""
        running = [
            device.name
            for board in boards
            for device in self._engine.config.targets_by_board[board]
            if (state := self._engine.state(device.name))
            and state.on
            and not device.has(Trait.READS)
            and (timed_too or state.remaining is None or state.capped)
        ]
        return [Note("restart_switches_off", devices=running[:25])] if running else []

    def _chosen(self, action: Action) -> list[str]:
        said = action.step.args.get("board")
        names = self._engine.config.board_names
        if said is None or (fold(str(said)) in _ALL and fold(str(said)) not in names):
            return list(self._upkeep.boards)
        return [self._named(action)]

    def _named(self, action: Action) -> str:
        said, config = str(action.step.args["board"]), self._engine.config
        name = config.board_names.get(fold(said))
        if name not in self._upkeep.boards:
            raise Refusal(Note("unknown_board", name=said[:40]), *suggest(said, config.boards))
        return name


def _log_line(entry: LogEntry) -> Note:
    uptime = f"{entry.uptime // 3600}:{entry.uptime // 60 % 60:02}:{entry.uptime % 60:02}"
    if entry.starts_ago:
        return Note("log_earlier", starts=entry.starts_ago, uptime=uptime, text=entry.text)
    return Note("log_present", uptime=uptime, text=entry.text)


def _rounded(seconds: float) -> int:
    """To its two largest units."""
    unit = 3600 if seconds >= 86400 else 60 if seconds >= 3600 else 1
    return max(1, int(seconds) // unit * unit)
