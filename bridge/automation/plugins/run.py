"""Calling a plugin's function so that, whatever it does, the bridge carries on.

Each call has a daemon thread, and an async one an event loop too: it may well block.
"""

import asyncio
import ctypes
import inspect
import logging
import threading
import traceback
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import ParamSpec, TypeVar

from bridge.automation.background import Background
from bridge.automation.reports import Report, result_notes
from bridge.commands import MAX_MESSAGE, Note, Person, Plan, Refusal, Result, StepResult
from bridge.config import BUILTIN
from bridge.config.plugin_output import reserved_stdout
from bridge.engine import Action, Engine

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

PATIENCE = 10
"""Seconds until the reply says `unknown`. The call goes on: it may yet switch something off."""
LONGEST = 300
MAX_CALLS = 4


class Refused(Exception):
    """Raise it in a plugin when certainly nothing has happened. Its text is the reply."""


@contextmanager
def serve_plugins(engine: Engine, background: Background) -> Iterator[None]:
    added = (command for command in engine.catalog if BUILTIN.get(command.name) is None)
    names = [command.name for command in added if command.effect != "moves"]
    calls = _Calls(engine, background)
    for name in names:
        engine.serve(name, calls.serve)
    with reserved_stdout() if names else nullcontext():
        try:
            yield
        finally:
            calls.end()  # before they can print on standard output again


class _Calls:
    def __init__(self, engine: Engine, background: Background) -> None:
        self._engine = engine
        self._background = background
        self._overdue: Counter[str] = Counter()
        self._threads: dict[asyncio.Future[StepResult], threading.Thread] = {}

    def end(self) -> None:
        for thread in self._threads.values():
            _interrupt(thread)

    async def serve(self, action: Action, person: Person) -> StepResult:
        name = action.command.name
        if self._overdue[name] >= MAX_CALLS:
            raise Refusal(Note("plugin_stuck", command=name))
        thread, future = _in_daemon(lambda: _call(action))
        ending = asyncio.wrap_future(future)
        self._threads[ending] = thread
        ending.add_done_callback(self._threads.pop)
        await asyncio.wait([ending], timeout=PATIENCE)
        if ending.done():
            return ending.result()
        self._overdue[name] += 1
        self._background.start(self._see_out(name, ending, person))
        note = Note("plugin_slow", command=name, seconds=PATIENCE)
        return StepResult(action.step, "unknown", (note,))

    async def _see_out(self, name: str, ending: asyncio.Future[StepResult], who: Person) -> None:
        await asyncio.wait([ending], timeout=LONGEST - PATIENCE)
        if not ending.done():
            _interrupt(self._threads[ending])
        result = Result("run", "plugin", (await ending,))
        self._overdue[name] -= 1
        self._engine.hub.results.send(Plan((), "plugin"), who, result)
        notes = (Note("plugin_late", command=name), *result_notes(result))
        self._engine.hub.notices.send(Report(notes, who.place))


def _interrupt(thread: threading.Thread) -> None:
    """Python's only way to end a thread. One that is blocked gets it when it wakes."""
    ident, error = ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, error)


def _call(action: Action) -> StepResult:
    name = action.command.name
    try:
        value = action.command.call(action.step.args)
        if inspect.isawaitable(value):
            value = asyncio.run(_awaited(name, value))
        text = "" if value is None else str(value)
    except Refused as refused:
        return StepResult(action.step, "refused", _said(str(refused)))
    except BaseException as error:
        _log(name, error)
        note = Note("plugin_failed", command=name, kind=type(error).__name__)
        return StepResult(action.step, "unknown", (note,))
    return StepResult(action.step, "done", _said(text))


def _log(name: str, error: BaseException) -> None:
    """The error's text may quote a URL with a key in it, and so may a line of the source."""
    kind, frames = type(error).__name__, traceback.extract_tb(error.__traceback__)
    places = "".join(f"\n  {frame.filename}:{frame.lineno} in {frame.name}" for frame in frames)
    log.error("The command %s raised %s. --verbose shows its text.%s", name, kind, places)
    log.debug("%s: %s", kind, error)


def _said(text: str) -> tuple[Note, ...]:
    text = text[:MAX_MESSAGE] + "…" if len(text) > MAX_MESSAGE else text
    return tuple(Note("plugin_said", text=line) for line in text.strip().splitlines())


async def _awaited(name: str, work: Awaitable[T]) -> T:
    loop = asyncio.get_running_loop()
    loop.set_default_executor(_Daemons())
    loop.set_exception_handler(lambda _, context: _log(name, context.get("exception", Warning())))
    async with asyncio.timeout(LONGEST):
        return await work


class _Daemons(ThreadPoolExecutor):
    """For a plugin's `asyncio.to_thread`. Python waits for a pool's own threads at exit."""

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return _in_daemon(lambda: fn(*args, **kwargs))[1]


def _in_daemon(work: Callable[[], T]) -> tuple[threading.Thread, Future[T]]:
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            value = work()
        except BaseException as error:
            future.set_exception(error)
        else:
            future.set_result(value)

    thread = threading.Thread(target=run, name="plugin", daemon=True)
    thread.start()
    return thread, future
