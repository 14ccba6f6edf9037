"""`reload`: a running bridge takes on an edited `devices.yaml`, also when the file is saved."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from pathlib import Path

from bridge.boards.link import LinkError
from bridge.cli.common import load
from bridge.commands import Note, Notice, Person, Refusal, StepResult, fold
from bridge.commands.builtin.core import reload
from bridge.commands.notes import some
from bridge.config import Config, ConfigError, Device, Secrets
from bridge.engine import Action, Engine

log = logging.getLogger(__name__)

LOOK_EVERY = 0.5
"""Seconds. A file is read once it has stayed the same for this long: editors save in steps."""
_SHOWN = 5
_LINK_KEYS = {"model", "link", "port", "dtr", "rts"}

Adopt = Callable[[Config, Secrets], Awaitable[None]]


class Reloader:
    """`adopt` gives every part of the bridge a set-up that has passed all checks."""

    def __init__(self, engine: Engine, adopt: Adopt) -> None:
        self._engine = engine
        self._adopt = adopt
        self._lock = asyncio.Lock()
        self._read = _stamp(engine.config.path)
        engine.serve(reload.name, self._serve)

    async def watch(self) -> None:
        last = self._read
        while True:
            await asyncio.sleep(LOOK_EVERY)
            before, last = last, _stamp(self._engine.config.path)
            if last is None or last != before or last == self._read:
                continue
            try:
                notes = await self.reload()
            except Refusal as refusal:
                notes = refusal.notes
            except Exception:
                log.exception("The set-up could not be reloaded")
                continue
            self._engine.hub.notices.send(Notice(notes))

    async def reload(self) -> tuple[Note, ...]:
        """Raises `Refusal`, having changed nothing."""
        async with self._lock:
            old = self._engine.config
            if old.path is None:
                raise Refusal(Note("reload_no_file"))
            self._read = _stamp(old.path)
            try:
                # In a thread, so that a large file or a slow plugin holds up no stop.
                new, secrets, _ = await asyncio.to_thread(load, old.path)
                if old.targets_by_board and not new.targets_by_board:  # as after a failed save
                    raise Refusal(Note("reload_empty", file=old.path.name))
                if fixed := list(_fixed_at_start(old, new)):
                    raise Refusal(Note("reload_needs_restart", keys=some(fixed, _SHOWN)))
                running = [name for name in old.devices if self._is_on(name)]
                await self._adopt(new, secrets)
            except (ConfigError, LinkError) as error:
                raise Refusal(Note("reload_failed"), *_lines(str(error).splitlines())) from None
            boards = (self._engine.presence(board) for board in new.targets_by_board)
            return (
                Note("reloaded", file=old.path.name),
                *_changes(old, self._engine.config),
                *self._switched_off(running, old),
                *(presence.trouble for presence in boards if presence.trouble),
                *_lines(
                    [w for w in new.warnings if _unplaced(w) not in map(_unplaced, old.warnings)]
                ),
            )

    def _is_on(self, device: str) -> bool | None:
        state = self._engine.state(device)
        return state.on if state else None

    def _switched_off(self, running: list[str], old: Config) -> Iterator[Note]:
        """As the boards have reported it. One that is away switches off when it gets the edit."""
        config = self._engine.config
        renamed, names = _renamed(old, config), []
        for name in running:
            device, now = old.devices[name], config.devices.get(renamed.get(name, name))
            if now is None:
                if device.board in old.boards and self._engine.presence(device.board).online:
                    names.append(name)
            elif _written(now) != _written(device) and self._is_on(now.name) is False:
                names.append(name)
        if names:
            yield Note("devices_switched_off", devices=some(names))

    async def _serve(self, action: Action, person: Person) -> StepResult:
        if not person.owner:
            raise Refusal(Note("command_not_allowed", command=action.command.name))
        return StepResult(action.step, "done", await asyncio.shield(self.reload()))


def _stamp(path: Path | None) -> tuple[int, ...] | None:
    with suppress(OSError):
        if path:
            status = path.stat()
            return status.st_mtime_ns, status.st_size, status.st_ino
    return None


def _fixed_at_start(old: Config, new: Config) -> Iterator[str]:
    """The edited keys that say how boards and brokers are reached. Those links stay open."""
    for name, before in old.boards.items():
        if not (after := new.boards.get(name)):
            yield f"boards.{name}"
            continue
        changed = (key for key in sorted(_LINK_KEYS) if getattr(before, key) != getattr(after, key))
        yield from (f"boards.{name}.{key}" for key in changed)
    if old.mqtt != new.mqtt:
        yield "mqtt"
    if old.homeassistant != new.homeassistant:
        yield "homeassistant"


def _changes(old: Config, new: Config) -> Iterator[Note]:
    kept, renamed = [name for name in new.devices if name in old.devices], _renamed(old, new)
    if boards := [name for name in new.boards if name not in old.boards]:
        yield Note("boards_added", boards=some(boards))
    yield from (Note("device_renamed", old=was, device=name) for was, name in renamed.items())
    if added := [n for n in new.devices if n not in old.devices and n not in renamed.values()]:
        yield Note("devices_added", devices=some(added))
    if changed := [n for n in kept if _written(old.devices[n]) != _written(new.devices[n])]:
        yield Note("devices_changed", devices=some(changed))
    if removed := [name for name in old.devices if name not in new.devices and name not in renamed]:
        yield Note("devices_removed", devices=some(removed))


def _renamed(old: Config, new: Config) -> dict[str, str]:
    names = {fold(was): d.name for d in new.devices.values() for was in d.formerly}
    names |= new.device_names
    gone = (name for name in old.devices if name not in new.devices)
    return {name: names[fold(name)] for name in gone if fold(name) in names}


def _written(device: Device) -> dict[str, object]:
    """A plugin's kind is a new object each time that it is loaded, so it is compared by name."""
    values = {name: getattr(device, name) for name in Device.model_fields}
    return values | {"declared_kind": device.kind, "declared_driver": device.driver}


def _unplaced(warning: str) -> str:
    return warning.partition(": ")[2]


def _lines(problems: list[str]) -> Iterator[Note]:
    return (Note("config_problem", text=text) for text in some(problems, _SHOWN))
