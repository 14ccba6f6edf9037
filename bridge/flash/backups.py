"""Copies of what flashing is about to destroy."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bridge.flash.bundle import write_private
from bridge.flash.errors import FlashError
from bridge.flash.terminal import Advance, Terminal


class Backups:
    def __init__(self, root: Path | None, board: str, terminal: Terminal) -> None:
        self._root, self._board, self._terminal = root, board, terminal
        self.promise = "A backup is saved first." if root else "No backup will be saved."

    def save(self, what: str, read: Callable[[Advance], dict[str, bytes]]) -> None:
        """Into a new folder, which is private: programs often hold a Wi-Fi password."""
        if self._root is None:
            return
        try:
            with self._terminal.progress(f"Saving the board's {what}") as advance:
                files = read(advance)
            self._root.mkdir(parents=True, exist_ok=True)
            (self._root / ".gitignore").write_text("*\n")
            prefix = f"{self._board}-{time.strftime('%Y%m%d-%H%M%S')}-{what}-"
            folder = Path(tempfile.mkdtemp(prefix=prefix, dir=self._root))
            write_private(files, folder)
        except (FlashError, OSError) as error:
            raise FlashError(
                f"No backup could be saved, so nothing was erased. {error}\n"
                "To go ahead without one, add --no-backup."
            ) from error
        self._terminal.say(f"Saved in {folder}")
