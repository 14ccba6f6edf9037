"""What was found on a board that runs MicroPython, and what flashing would change there."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import firmware
from bridge.flash.bundle import MAIN, MAIN_FILE, OUR_MAINS, Bundle
from firmware.loader import HOME
from firmware.memory import STATE_FILE as MEMORY_FILE


@dataclass(frozen=True)
class Survey:
    machine: str
    version: list[int]
    mpy: int
    radio: bool
    name: str | None
    """What pintalk flashed it as, if pintalk did."""
    boots: bool
    """Whether it has a boot.py that does something."""
    files: dict[str, str]
    """Every path, with its hash where a file of ours could be there."""

    @property
    def release(self) -> str:
        return ".".join(map(str, self.version))

    def changed(self, bundle: Bundle) -> Bundle:
        return {path: data for path, data in bundle.items() if self.files.get(path) != sha(data)}

    def foreign(self, bundle: Bundle) -> list[str]:
        """Someone's own files that are in the way."""
        if self.name is not None:  # a boot.py was then added on purpose, and stays
            ours = self.files.get(MAIN_FILE, sha(MAIN)) in map(sha, OUR_MAINS)
            return [] if ours else [MAIN_FILE]
        clashing = {*self.changed(bundle), *self.stale(bundle), HOME[:-1], MEMORY_FILE}
        if self.boots:
            clashing.add("boot.py")
        return sorted(clashing.intersection(self.files))

    def stale(self, bundle: Bundle) -> list[str]:
        """What is no longer needed: the rest of both slots, and the `firmware` folder of 0.1.0."""
        root = Path(firmware.__file__).parent
        sources = {path.relative_to(root.parent).as_posix() for path in root.rglob("*.py")}
        return sorted(
            path
            for path in self.files.keys() - bundle.keys()
            if path.startswith(HOME)
            or path in sources
            or (path.startswith("firmware/") and path.endswith(".mpy"))
        )


def sha(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
