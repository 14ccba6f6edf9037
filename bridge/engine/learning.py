"""Codes that devices learn from a remote: fetched from the board, stored, and put to use."""

import asyncio
import json
import logging
import os
from collections.abc import Awaitable, Callable
from hashlib import sha256
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from bridge.commands import Note, Notice, Person, Sentence, StepResult
from bridge.config import Config, ConfigError, Device
from bridge.devices.reports import Event, StateChanged
from bridge.engine.gate import Action
from bridge.forms.shapes import Named, Scalar
from bridge.forms.values import Invalid

if TYPE_CHECKING:
    from bridge.engine.engine import Engine

log = logging.getLogger(__name__)

LEARNT = Sentence(
    "code_learnt",
    en="{device:device} has learnt “{code}”: {text}",
    ja="{device:device}が「{code}」を覚えました: {text}",
)
_NOT_LEARNT = Sentence(
    "code_not_learnt",
    en="{device:device} has not learnt “{code}”: {why}",
    ja="{device:device}は「{code}」を覚えられませんでした。{why}",
)
_WHY = {
    "nothing": Sentence("code_unheard", en="no code was heard.", ja="信号を受信できませんでした。"),
    "too_long": Sentence(
        "code_too_long",
        en="it went on too long. Press the key briefly.",
        ja="信号が長すぎます。ボタンは短く押してください。",
    ),
    "stopped": Sentence("code_stopped", en="it was stopped.", ja="停止されました。"),
    "garbled": Sentence(
        "code_garbled",
        en="what it heard was garbled. Try again, closer.",
        ja="信号が乱れていました。近づけてやり直してください。",
    ),
    "lost": Sentence(
        "code_lost",
        en="its board did not hand the code over.",
        ja="ボードから受け取れませんでした。",
    ),
    "unsaved": Sentence("code_unsaved", en="it could not be stored.", ja="保存できませんでした。"),
}


class LearntCodes:
    """A JSON file: device, name, and the code as one would write it in `devices.yaml`.

    A learnt code hides a written one of its name, until that is edited.
    """

    def __init__(self, folder: Path, *, simulated: bool) -> None:
        self._path = folder / ("learnt_codes.sim.json" if simulated else "learnt_codes.json")
        self.written = Config()
        """The last set-up that the codes were added to."""
        try:
            self._stored: dict[str, dict[str, Any]] = json.loads(self._path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            self._stored = {}
        except (OSError, ValueError) as error:
            raise self._unreadable(error) from None

    def added_to(self, config: Config) -> Config:
        self.written = config
        try:
            changed = {d.name: new for d in config.devices.values() if (new := self._taught(d))}
        except (Invalid, AttributeError, LookupError, TypeError) as error:
            raise self._unreadable(error) from None
        devices = {**config.devices, **changed}
        return config.model_copy(update={"devices": devices}) if changed else config

    async def store(self, device: Device, name: str, text: str) -> None:
        """Raises `Invalid` if it is no code, and OSError if it cannot be written."""
        key, read = _codes_of(device)
        read(text)
        hides = _mark(self.written.devices[device.name].options[key].get(name))
        codes = self._stored.get(device.name, {}) | {name: {"code": text, "hides": hides}}
        stored = self._stored | {device.name: codes}
        await asyncio.to_thread(self._write, json.dumps(stored, ensure_ascii=False, indent=1))
        self._stored = stored

    def _taught(self, device: Device) -> Device | None:
        names = (*device.aliases, *device.formerly, device.name)
        learnt = {code: e for name in names for code, e in self._stored.get(name, {}).items()}
        if not (learnt and device.declared_driver.learn):
            return None
        key, read = _codes_of(device)
        codes = dict(device.options[key])
        for name, entry in learnt.items():
            if name not in codes or entry["hides"] == _mark(codes[name]):
                codes[name] = read(entry["code"])
        return device.model_copy(update={"options": {**device.options, key: codes}})

    def _write(self, text: str) -> None:
        draft = self._path.with_suffix(".new")
        with draft.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._path)

    def _unreadable(self, error: Exception) -> ConfigError:
        return ConfigError(f"{self._path} cannot be read ({error}). Mend it, or move it away.")


class Learning:
    """Waits for each device that is listening, and tells whoever asked how it ended."""

    def __init__(
        self,
        engine: "Engine",
        codes: LearntCodes,
        fetch: Callable[[str], Awaitable[bytes | None]],
        adopt: Callable[[Config], Awaitable[None]],
    ) -> None:
        self._engine, self._codes, self._fetch, self._adopt = engine, codes, fetch, adopt
        self._listening: dict[str, tuple[str, str | None]] = {}
        """By device: the name of the code, and the place that it was asked for in."""
        self._tasks: set[asyncio.Task[None]] = set()
        self._lock = asyncio.Lock()
        engine.hub.events.connect(self._on_event)
        engine.hub.moved.connect(self._on_moved)

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    def _on_moved(self, action: Action, person: Person, result: StepResult) -> None:
        name = action.device.name if action.device else ""
        if name in self._listening and result.status == "done":
            self._listening[name] = self._listening[name][0], person.place

    def _on_event(self, event: Event) -> None:
        if not isinstance(event, StateChanged):
            return
        values = event.state.values
        if values.get("listening"):
            self._listening.setdefault(event.device, (values["code"], None))
        elif event.device in self._listening:
            missed = None if values.get("heard") else values.get("missed", "lost")
            name, place = self._listening.pop(event.device)
            task = asyncio.create_task(self._end(event.device, name, place, missed))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _end(self, device: str, name: str, place: str | None, missed: str | None) -> None:
        async with self._lock:
            ending = missed or await self._keep(device, name)
        if isinstance(ending, str):
            ending = _NOT_LEARNT(device=device, code=name, why=_WHY[ending]())
        self._engine.hub.notices.send(Notice((ending,), place))

    async def _keep(self, name_of_device: str, name: str) -> Note | str:
        """The good news, or the reason for bad."""
        heard = await self._fetch(name_of_device)
        device = self._engine.config.devices.get(name_of_device)
        if not (heard and device and device.declared_driver.learn):
            return "lost"
        text = device.declared_driver.learn(heard)
        try:
            await self._codes.store(device, name, text)
        except Invalid:
            return "garbled"
        except OSError:
            log.exception("A learnt code could not be stored")
            return "unsaved"
        await self._adopt(self._codes.written)
        return LEARNT(device=device.name, code=name, text=shorten(text, 60, placeholder=" …"))


def _codes_of(device: Device) -> tuple[str, Callable[[str], Any]]:
    """The key that holds its codes, and how one is read."""
    key, option = next(each for each in device.declared_driver.options.items() if each[1].names)
    assert isinstance(option.form, Named) and isinstance(option.form.entry, Scalar)
    return key, option.form.entry.convert


def _mark(code: object) -> str | None:
    return None if code is None else sha256(repr(code).encode()).hexdigest()[:16]
