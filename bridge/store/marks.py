"""A few words that must outlast a restart while the database cannot be written.

Each is the name of an empty file beside it, which takes no room on a full disk.
"""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

PREFIX = "unsaved-"


class Marks:
    def __init__(self, database: Path, topic: str) -> None:
        self._folder = database.parent
        self._prefix = f"{PREFIX}{topic}."

    def read(self) -> set[str]:
        files = self._folder.glob(f"{self._prefix}*")
        return {file.name.removeprefix(self._prefix) for file in files}

    def keep(self, marks: Collection[str]) -> bool:
        """Leave these and no others. False if the folder has no room for one."""
        there = self.read()
        new = set(marks) - there
        made = self._make(new)
        for mark in there.difference(marks):
            with suppress(OSError):
                self._file(mark).unlink()
        return made or self._make(new)  # in the place of those that have gone

    def _make(self, marks: Collection[str]) -> bool:
        try:
            for mark in marks:
                self._file(mark).touch()
        except OSError:
            return False
        return True

    def _file(self, mark: str) -> Path:
        return self._folder / (self._prefix + mark)
