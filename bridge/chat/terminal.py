"""Chat in the terminal, for a person or for a script."""

import asyncio
import json
import os
import re
import sys
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import ExitStack, aclosing
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from bridge.chat.charts import chart_title, sparkline
from bridge.chat.lines import read_lines
from bridge.chat.output import standard_output
from bridge.chat.typeahead import complete_line
from bridge.chat.voice import MAX_BYTES, Listener
from bridge.commands import Note, Notice, Person, Refusal, Result, Trait, normalize
from bridge.commands.speech import Transcript
from bridge.conversation import Conversation, Event, Reply, StateChanged
from bridge.conversation.controls import brief_state

PERSON = Person("terminal", "terminal", "terminal", owner=True, place="terminal")

Control = Callable[[list[str]], Awaitable[str]]
"""One of the simulator's own commands. Raises `ValueError` with a message fit to show."""

_BACKLOG = 1000
_STOP_WAITS = 0.25
"""Seconds. Lines that go at their usual pace are done by then, and keep their order."""
_COLORS = {"✓": "32", "✗": "31", "?": "33", "◷": "36", "–": "2", "!": "33", "│": "2"}


def show(reply: Reply, *, as_json: bool) -> None:
    """For a command that has no bridge to hold up."""
    text = _json_line(reply) if as_json else _printable(reply.body, colored=sys.stdout.isatty())
    print(text, end="", flush=True)


def _json_line(reply: Reply, **more: Any) -> str:
    # ASCII, so that no reader can mistake a character such as U+2028 for the line's end.
    return json.dumps(reply.as_json() | more) + "\n"


def _printable(text: str, *, colored: bool) -> str:
    lines = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text).split("\n")
    if colored:
        lines = [f"\x1b[{_COLORS[x[0]]}m{x}\x1b[0m" if x[:1] in _COLORS else x for x in lines]
    return "".join(f"{line}\n" for line in lines)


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
        history: Path | None = None,
    ) -> None:
        """`history` is the file that keeps what a person has typed."""
        self._conversation = conversation
        self._listener = listener
        self._as_json = as_json
        self._controls = controls
        self._pins = pins
        self._interactive = sys.stdin.isatty() and not as_json
        self._history = history
        self._editing = False
        self._exits = ExitStack()
        self._out = self._exits.enter_context(standard_output())
        self._changed: set[str] = set()
        self._busy = 0
        self._unanswered: dict[asyncio.Task[None], asyncio.Event] = {}
        """Each line's task, oldest first, with the event that lets it begin."""

    def close(self) -> None:
        """Give the last of the output a moment to be taken."""
        self._exits.close()

    async def chat(self) -> None:
        """Until the input ends and all of it is answered.

        A person's lines start as they are typed, so a `stop` overtakes. A script's each wait for
        the one before, except for a stop or a switch-off that arrives while they are held up.
        """
        disconnect = self._conversation.events.connect(self._on_event)
        try:
            async with asyncio.TaskGroup() as group, aclosing(self._input()) as entered:
                async for lines, continued in entered:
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

    def _input(self) -> AsyncGenerator[tuple[list[str], bool], None]:
        self._editing = self._interactive and self._out.isatty() and os.getenv("TERM") != "dumb"
        if not self._editing:
            self._prompt()
            return read_lines()
        from bridge.chat.editor import Editor

        complete = partial(complete_line, self._conversation, [*self._controls, "/voice"])
        return Editor(self._out, complete, self._history).lines()

    def notice(self, notice: Notice) -> None:
        text = self._conversation.wording.notes(notice.notes, self._conversation.config.language)
        if self._as_json:
            print(text, file=sys.stderr, flush=True)
        else:
            self._print(f"! {text}")

    async def _make_way(self, lines: list[str]) -> int:
        """How many of these lines may not wait their turn: all up to an urgent one."""
        if self._interactive or not self._unanswered:
            return 0
        stops = [n for n, line in enumerate(lines, 1) if self._conversation.is_urgent(line)]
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
        if self._as_json:
            self._out.write(_json_line(reply, **({"pins": self._pins()} if self._pins else {})))
        else:
            self._print(reply.body)
        self._show_changes()
        self._prompt()
        if not self._interactive:  # a script's lines go no faster than their replies are read
            await self._out.writer.written()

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
        async def transcript() -> Transcript:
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
        if device.has(Trait.OUTPUT):
            self._changed.add(device.board)
            asyncio.get_running_loop().call_soon(self._show_later)

    def _show_later(self) -> None:
        if not self._busy and self._changed:
            self._print(self._take_changes())

    def _show_changes(self) -> None:
        if self._changed:
            self._print(self._take_changes())

    def _take_changes(self) -> str:
        """A line for each board on which something has moved, with all of its outputs."""
        boards, self._changed = sorted(self._changed), set()
        return "\n".join(f"│ {board}: {'  '.join(self._outputs(board))}" for board in boards)

    def _outputs(self, board: str) -> list[str]:
        config, wording, shown = self._conversation.config, self._conversation.wording, []
        for device in config.targets_by_board.get(board, ()):
            state = self._conversation.state(device.name)
            if not device.has(Trait.OUTPUT) or state is None or (device.free and not state.on):
                continue
            words = [wording.note(x, config.language) for x in brief_state(config, device, state)]
            if state.on is not None:  # the mark stands for the first word
                shown.append(" ".join(["●" if state.on else "○", device.name, *words[1:]]))
            elif words:
                shown.append(f"{device.name}: {' '.join(words)}")
        return shown

    def _print(self, text: str) -> None:
        # Without the editor, a classic Windows console would show the escape codes.
        colored = self._editing or (sys.platform != "win32" and self._out.isatty())
        self._out.write(_printable(text, colored=colored))

    def _prompt(self) -> None:
        if self._interactive and not (self._editing or self._busy):
            self._out.write("> ")
