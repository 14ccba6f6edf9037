"""Files on their way into a slot. No step holds the board up for more than one block of flash.

A file gets its name only once it has been read back with the right hash: a power cut leaves a
new file empty, and importing half a .mpy hangs.
"""

import os
from hashlib import sha256

from firmware.protocol import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.loader import Loader

INCOMING = "pintalk/incoming"
OLD_SETTINGS = "pintalk/settings.old"
COPY_BYTES = 2048


class Transfer:
    """Fills the spare slot or, when `adding`, gives the live one the files that it lacks."""

    def __init__(self, loader: "Loader", adding: bool) -> None:
        self.adding = adding
        self._loader = loader
        self._slot = loader.live() if adding else loader.spare()
        self._checked: dict[str, bytes] = {}
        self._file: Any = None
        self._path, self._size, self._hash, self._at = "", 0, b"", 0

    def offer(self, path: str, size: int, wanted: bytes) -> str:
        """Whether it will `keep` the file that it has, can `copy` it, or needs a `write`."""
        self.close()
        if ".." in path:
            raise Refused("value")
        if self.adding:
            stem = self._slot + path.rsplit(".", 1)[0]
            if _exists(self._slot + path) or _exists(stem + ".py") or _exists(stem + ".mpy"):
                return "keep"
        elif file_hash(self._slot + path) == wanted:
            self._checked[path] = wanted
            return "keep"
        self._path, self._size, self._hash, self._at = path, size, wanted, 0
        self._file = open(INCOMING, "wb")  # noqa: SIM115
        return "copy" if file_hash(self._loader.live() + path) == wanted else "write"

    def write(self, at: int, data: bytes) -> int:
        """Returns how much of the file it has. A piece that it has already changes nothing."""
        if self._path and at < self._at:
            return self._at
        if self._file is None or at != self._at:
            raise Refused("order")
        self._file.write(data)
        self._at += len(data)
        if self._at >= self._size:
            self._install()
        return self._at

    def copy(self, at: int) -> int:
        with open(self._loader.live() + self._path, "rb") as file:
            file.seek(at)
            return self.write(at, file.read(COPY_BYTES))

    def prune(self) -> bool:
        """Remove one file that is no part of the new firmware. False if none is left."""
        for path in [] if self.adding else _walk(self._slot, ""):
            if path not in self._checked:
                os.remove(self._slot + path)
                return True
        return False

    def seal(self, wanted: bytes) -> None:
        """Raises unless the spare slot holds exactly the files of the bridge's list."""
        found = sorted(_walk(self._slot, ""))
        if self.adding or not found or found != sorted(self._checked):
            raise Refused("order")
        listed = sha256()
        for path in found:
            listed.update(path.encode() + b"\n" + self._checked[path])
        if listed.digest()[:16] != wanted:
            raise Refused("order")

    def save_settings(self) -> None:
        """For the loader to put back."""
        if _exists("settings.json"):
            with open("settings.json", "rb") as old, open(OLD_SETTINGS, "wb") as copy:
                copy.write(old.read())
        elif _exists(OLD_SETTINGS):
            os.remove(OLD_SETTINGS)

    def close(self) -> None:
        file, self._file, self._path = self._file, None, ""
        if file is not None:
            file.close()

    def _install(self) -> None:
        file, self._file = self._file, None
        file.close()
        if file_hash(INCOMING) != self._hash:
            self._path = ""
            raise Refused("damaged")
        target = self._slot + self._path
        parts = target.split("/")
        for count in range(2, len(parts)):
            if not _exists("/".join(parts[:count])):
                os.mkdir("/".join(parts[:count]))
        if self.adding:
            self._loader.note_added(target)
        os.rename(INCOMING, target)
        self._checked[self._path] = self._hash


def file_hash(path: str) -> bytes:
    """The first half of its SHA-256. Empty if there is no such file."""
    hashed = sha256()
    try:
        with open(path, "rb") as file:
            while piece := file.read(1024):
                hashed.update(piece)
    except OSError:
        return b""
    return hashed.digest()[:16]


def _exists(path: str) -> bool:
    try:
        os.stat(path)
    except OSError:
        return False
    return True


def _walk(slot: str, folder: str) -> "list[str]":
    """Every file of ours has a dot in its name, and no folder has."""
    paths = []
    for name in os.listdir((slot + folder)[:-1]):
        paths += [folder + name] if "." in name else _walk(slot, folder + name + "/")
    return paths
