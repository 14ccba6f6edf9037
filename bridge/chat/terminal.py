"""Chat in the terminal, for a person or for a script."""

import asyncio
import json
import os
import re
import sys
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

from bridge.chat.charts import chart_title, sparkline
from bridge.chat.lines import read_lines
from bridge.chat.voice import MAX_BYTES, Listener
from bridge.commands import Note, Notice, Person, Refusal, Result, normalize
from bridge.conversation import Conversation, Event, Reply, StateChanged

PERSON = Person("terminal", "terminal", "terminal", owner=True, place="terminal")

Control = Callable[[list[str]], Awaitable[str]]
"""One of the simulator's own commands. Raises `ValueError` with a message fit to show."""

_BACKLOG = 1000
_STOP_WAITS = 0.25
"""Seconds. Lines that go at their usual pace are done by then, and keep their order."""
_COLORS = {"✓": "32", "✗": "31", "?": "33", "◷": "36", "–": "2", "!": "33", "│": "2"}


def show(reply: Reply, *, as_json: bool, **more: Any) -> None:
    if as_json:
        # ASCII, so that no reader can mistake a character such as U+2028 for the line's end.
        print(json.dumps(reply.as_json() | more), flush=True)
    else:
        _print(reply.body)


def _printable(text: str) -> list[str]:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text).split("\n")


def _colored(text: str, mark: str) -> str:
    return f"\x1b[{_COLORS[mark]}m{text}\x1b[0m" if mark in _COLORS else text


def _print(text: str) -> None:
    lines = _printable(text)
    if sys.stdout.isatty():
        lines = [_colored(line, line[:1]) for line in lines]
    print(*lines, sep="\n", flush=True)


def _print_above(text: str) -> None:
    """What is half typed must stay in view: it is still going to be sent."""
    from rich.cells import chop_cells

    width = os.get_terminal_size(sys.stdout.fileno()).columns or 80  # a serial console says 0
    for line in _printable(text):
        for row in chop_cells(line, width):
            # Go down a row and save the place, push the typed row into it, write, and return.
            print(f"\x1bD\x1b7\x1b[A\x1b[L\r{_colored(row, line[:1])}\x1b8", end="", flush=True)


def _read_audio(file: str) -> bytes:
    """Cut just over the limit: a device or a pipe has no size to go by."""
    with Path(file).expanduser().open("rb") as opened:
        return opened.read(MAX_BYTES + 1)


class Terminal:
    def __init__(
        self,
        conversation: Conversation,
        listener: Listener,
        *,
        as_json: bool,
        controls: Mapping[str, Control],
        pins: Callable[[], object] | None,
    ) -> None:
        self._conversation = conversation
        self._listener = listener
        self._as_json = as_json
        self._controls = controls
        self._pins = pins
        self._interactive = sys.stdin.isatty() and not as_json
        self._changed: set[str] = set()
        self._busy = 0
        self._unanswered: dict[asyncio.Task[None], asyncio.Event] = {}
        """Each line's task, oldest first, with the event that lets it begin."""

    async def chat(self) -> None:
        """Until the input ends and all of it is answered.

        A person's lines start as they are typed, so a `stop` overtakes. A script's each wait for
        the one before, except for a `stop` that arrives while they are held up.
        """
        disconnect = self._conversation.events.connect(self._on_event)
        self._prompt()
        try:
            async with asyncio.TaskGroup() as group:
                async for lines, continued in read_lines():
                    hurried = 0 if continued else await self._make_way(lines)
                    for index, line in enumerate(lines):
                        self._start(group, line, at_once=index < hurried)
                    if not lines:
                        self._prompt()
                    if len(self._unanswered) > _BACKLOG:
                        await asyncio.wait([next(reversed(self._unanswered))])
        except* BrokenPipeError:
            pass  # whoever was reading the replies has gone
        except* OSError as errors:
            raise errors.exceptions[0] from None
        finally:
            disconnect()

    def notice(self, notice: Notice) -> None:
        text = self._conversation.wording.notes(notice.notes, self._conversation.config.language)
        if self._as_json:
            print(text, file=sys.stderr, flush=True)
        else:
            self._interject(f"! {text}")

    async def _make_way(self, lines: list[str]) -> int:
        """How many of these lines may not wait their turn: all up to a stop that is held up."""
        if self._interactive or not self._unanswered:
            return 0
        stops = [n for n, line in enumerate(lines, 1) if self._conversation.holds_stop(line)]
        if not stops:
            return 0
        patience = 0 if self._conversation.thinking else _STOP_WAITS
        done, _ = await asyncio.wait([next(reversed(self._unanswered))], timeout=patience)
        if done:
            return 0
        # A stop voids only the lines that the conversation has already been given.
        for turn in self._unanswered.values():
            turn.set()
        return stops[-1]

    def _start(self, group: asyncio.TaskGroup, line: str, *, at_once: bool) -> None:
        before = None if self._interactive else next(reversed(self._unanswered), None)
        turn = asyncio.Event()
        if before and not at_once:
            before.add_done_callback(lambda _: turn.set())
        else:
            turn.set()
        task = group.create_task(self._line(line, turn, before))
        self._unanswered[task] = turn
        task.add_done_callback(self._unanswered.pop)

    async def _line(
        self, line: str, turn: asyncio.Event, before: asyncio.Task[None] | None
    ) -> None:
        await turn.wait()
        self._busy += 1
        reply = self._with_charts(await self._answer(line))
        if before:
            await before
        self._busy -= 1
        show(
            reply,
            as_json=self._as_json,
            **({"pins": self._pins()} if self._pins and self._as_json else {}),
        )
        self._show_changes()
        self._prompt()

    async def _answer(self, line: str) -> Reply:
        word, *rest = normalize(line).split() or [""]
        if word.lower() == "/voice":
            return await self._speak(line.split(maxsplit=1)[1].strip(" '\"") if rest else "")
        control = self._controls.get(word.lower())
        if control is None:
            return await self._conversation.say(PERSON, line)
        started = perf_counter()
        try:
            result, body = Result("none", "sim"), await control(rest)
        except ValueError as error:
            result, body = Result("refused", "sim"), f"✗ {error}"
        return Reply(line, result, body, "en", (perf_counter() - started) * 1000)

    def _with_charts(self, reply: Reply) -> Reply:
        charts = (
            sparkline(series, chart_title(series, self._conversation.wording, reply.language))
            for step in reply.result.steps
            for series in step.series
        )
        return replace(reply, body="\n".join((reply.body, *charts)))

    async def _speak(self, file: str) -> Reply:
        async def transcript() -> str:
            try:
                audio = await asyncio.to_thread(_read_audio, file)
            except (OSError, ValueError):
                raise Refusal(Note("no_audio_file", file=file[:200])) from None
            return await self._listener.transcribe(audio)

        return await self._conversation.say(PERSON, transcript())

    def _on_event(self, event: Event) -> None:
        if self._as_json or not isinstance(event, StateChanged):
            return
        device = self._conversation.config.targets[event.device]
        if device.kind != "sensor":
            self._changed.add(device.board)
            asyncio.get_running_loop().call_soon(self._show_later)

    def _show_later(self) -> None:
        if not self._busy and self._changed:
            self._interject(self._take_changes())

    def _show_changes(self) -> None:
        if self._changed:
            _print(self._take_changes())

    def _take_changes(self) -> str:
        """A line for each board on which something has moved, with all of its outputs."""
        boards, self._changed = sorted(self._changed), set()
        return "\n".join(f"│ {board}: {'  '.join(self._outputs(board))}" for board in boards)

    def _outputs(self, board: str) -> list[str]:
        shown = []
        for device in self._conversation.config.targets_by_board[board]:
            state = self._conversation.state(device.name)
            if device.kind == "sensor" or state is None or (device.free and not state.on):
                continue
            if device.kind == "servo":
                shown.append(f"{device.name} {'?' if state.angle is None else f'{state.angle:g}°'}")
            else:
                level = f" {state.level}%" if state.on and device.dimmable else ""
                shown.append(f"{'●' if state.on else '○'} {device.name}{level}")
        return shown

    def _interject(self, text: str) -> None:
        if self._interactive and sys.stdout.isatty():
            _print_above(text)
        else:
            _print(text)

    def _prompt(self) -> None:
        if self._interactive and not self._busy:
            print("> ", end="", flush=True)
