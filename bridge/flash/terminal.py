"""What flashing says and asks."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import typer
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from bridge.flash.errors import FlashError

Advance = Callable[[float], None]
"""Takes the share of a step that is done."""


class Terminal:
    def __init__(self, yes: bool = False) -> None:
        self._yes = yes
        self._attended = bool(sys.stdin and sys.stdin.isatty())

    def say(self, text: str) -> None:
        typer.echo(text)

    def confirm(self, loss: str) -> None:
        """Returns only if the user accepts this."""
        self.say(loss)
        if self._yes:
            return
        if not self._attended:
            raise FlashError("There is no terminal to ask in. Add --yes to go ahead.")
        if not typer.confirm("Go ahead?"):
            raise FlashError("Stopped, as you asked.")

    def make_sure(self, question: str) -> None:
        """Asks only if someone is there. A script has said what it wants by being run."""
        if self._attended and not self._yes and not typer.confirm(question):
            raise FlashError("Stopped, as you asked. Plug the board in, or name it with --port.")

    def choose(self, board: str, places: Sequence[str]) -> int:
        """`--yes` is no answer to this: a guess could wipe the wrong board."""
        listed = "".join(f"\n  {number}. {place}" for number, place in enumerate(places, 1))
        if not self._attended:
            raise FlashError(f"Any of these could be {board}:{listed}\nName one with --port.")
        self.say(f"Any of these could be {board}:{listed}")
        while not 1 <= (number := int(typer.prompt("Which number", type=int))) <= len(places):
            self.say(f"Type a number from 1 to {len(places)}.")
        return number - 1

    @contextmanager
    def progress(self, title: str) -> Iterator[Advance]:
        """Until the step first advances, its bar only pulses."""
        if not sys.stdout.isatty():
            self.say(f"{title}...")
            yield lambda share: None
            return
        text = TextColumn("{task.description}", markup=False)
        with Progress(text, BarColumn(24), TaskProgressColumn(), TimeElapsedColumn()) as bar:
            task = bar.add_task(title, total=None)
            yield lambda share: bar.update(task, total=1, completed=share)
            bar.update(task, total=1, completed=1)
