"""The line editor for a person at a terminal: editing, history and completion."""

import asyncio
import logging
import signal
import sys
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import ANSI, to_formatted_text
from prompt_toolkit.history import FileHistory, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.output import Output, create_output
from prompt_toolkit.renderer import print_formatted_text
from prompt_toolkit.shortcuts import CompleteStyle
from prompt_toolkit.utils import get_term_environment_variable

from bridge.chat.output import Outlet

Complete = Callable[[str], Awaitable[list[tuple[int, str]]]]
"""For the text before the cursor: how many characters each completion replaces, and with what."""

PROMPT = "> "
REMEMBERED = 1000

log = logging.getLogger(__name__)


class Editor:
    """It runs in a thread with a loop of its own, since a Windows console can block its drawing.

    While it runs, whatever is written to `outlet` appears above the line that is being typed.
    """

    def __init__(self, outlet: Outlet, complete: Complete, history: Path | None) -> None:
        self._outlet = outlet
        self._bridge_loop = asyncio.get_running_loop()
        self._entered: asyncio.Queue[list[str] | None] = asyncio.Queue()
        self._loop = asyncio.new_event_loop()
        self._unfinished = ""
        self._session: PromptSession[None] = PromptSession(
            PROMPT,
            history=_History(history) if history else InMemoryHistory(),
            completer=_Completer(complete, self._bridge_loop),
            complete_while_typing=False,
            complete_style=CompleteStyle.MULTI_COLUMN,
            reserve_space_for_menu=4,
            key_bindings=self._keys(),
            erase_when_done=True,
            output=_output(outlet),
        )
        self._session.default_buffer.accept_handler = self._accept

    async def lines(self) -> AsyncGenerator[tuple[list[str], bool], None]:
        """As `read_lines` gives them, until Ctrl-D."""
        prompt = self._loop.create_task(self._prompt())
        thread = threading.Thread(target=self._run, args=[prompt], name="editor", daemon=True)
        self._outlet.divert = lambda text: self._soon(self._print_above, text)
        thread.start()
        try:
            while (lines := await self._entered.get()) is not None:
                yield lines, False
        finally:
            self._soon(prompt.cancel)
            thread.join(2)  # it puts the terminal's modes back
            self._outlet.divert = None

    def _soon(self, work: Callable[..., object], *args: object) -> None:
        with suppress(RuntimeError):  # the editor has ended
            self._loop.call_soon_threadsafe(work, *args)

    def _run(self, prompt: asyncio.Task[None]) -> None:
        try:
            with suppress(asyncio.CancelledError, EOFError):
                self._loop.run_until_complete(prompt)
        finally:
            self._outlet.divert = None
            self._loop.run_until_complete(self._loop.shutdown_asyncgens())
            self._loop.close()
            self._tell(None)

    async def _prompt(self) -> None:
        # Its own handler for a fault would wait for Enter, and take the next line for that.
        await self._session.prompt_async(set_exception_handler=False, handle_sigint=False)

    def _tell(self, lines: list[str] | None) -> None:
        with suppress(RuntimeError):  # the bridge has ended
            self._bridge_loop.call_soon_threadsafe(self._entered.put_nowait, lines)

    def _accept(self, buffer: Buffer) -> bool:
        """The prompt stays open, so that no key falls between one line and the next."""
        # A byte that is not UTF-8 arrives as a surrogate. The conversation knows it by U+FFFD.
        text = buffer.text.encode(errors="surrogateescape").decode(errors="replace")
        lines = [line for line in text.split("\n") if line.strip()]
        self._tell(lines)
        echo = "".join(f"{PROMPT}{line}\n" for line in lines or [""])
        self._print([("", echo.replace("\x1b", "\ufffd"))])
        return False

    def _print_above(self, text: str) -> None:
        whole, end, self._unfinished = (self._unfinished + text).rpartition("\n")
        if end:
            self._print(ANSI(whole + end))

    def _print(self, text: Any) -> None:
        app = self._session.app
        app.renderer.erase()
        print_formatted_text(app.output, to_formatted_text(text), app.renderer.style)
        app.invalidate()

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()

        @keys.add("c-c")
        def end(_: object) -> None:
            self._bridge_loop.call_soon_threadsafe(signal.raise_signal, signal.SIGINT)

        # Ctrl-S would open a search, which would swallow a "stop" that is typed next.
        @keys.add("c-s")
        @keys.add("c-q")
        def ignore(_: object) -> None:
            pass

        return keys


def _output(outlet: Outlet) -> Output:
    if sys.platform == "win32":
        return create_output(sys.__stdout__)
    from prompt_toolkit.output.vt100 import Vt100_Output

    stream: Any = Outlet(outlet.writer)
    output = Vt100_Output.from_pty(stream, get_term_environment_variable())
    output.enable_cpr = False  # a terminal that is held would never say where its cursor is
    return output


class _History(FileHistory):
    """A full disk must not cost a line."""

    def load_history_strings(self) -> Iterable[str]:
        try:
            return list(islice(super().load_history_strings(), REMEMBERED))
        except OSError:
            return []

    def store_string(self, string: str) -> None:
        try:
            super().store_string(string)
        except OSError as error:
            log.debug("The line was not added to %s: %s", self.filename, error.strerror)


class _Completer(Completer):
    def __init__(self, complete: Complete, loop: asyncio.AbstractEventLoop) -> None:
        self._complete = complete
        self._loop = loop

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterable[Completion]:
        return ()  # a prompt asks only for the asynchronous ones

    async def get_completions_async(
        self, document: Document, event: CompleteEvent
    ) -> AsyncGenerator[Completion, None]:
        async def ask() -> list[tuple[int, str]]:
            return await self._complete(document.current_line_before_cursor)

        found = await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(ask(), self._loop))
        for replaced, text in found:
            yield Completion(text, -replaced)
