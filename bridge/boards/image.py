"""A board's firmware as the files of one slot, for a flash and for an update alike."""

import hashlib
import subprocess
import tempfile
from functools import cache, lru_cache
from pathlib import Path

import firmware
from bridge.config import Config
from bridge.config.layout import lay_out
from firmware.upkeep import BUILD_FILE

ROOT = Path(firmware.__file__).parent
LOADER = ROOT / "loader.py"

Image = dict[str, bytes]


class CompileError(Exception):
    """A source, such as a plugin's driver, is no MicroPython. The text, in English, says where."""


def firmware_files(config: Config, board: str) -> dict[str, Path]:
    """The source files that a board needs, by their path on it (`firmware/board.py`)."""
    drivers = lay_out(config.boards[board], config.targets_by_board[board]).modules
    files = [path for path in ROOT.glob("*.py") if path != LOADER]
    if config.boards[board].link == "mqtt":
        files += ROOT.glob("links/*.py")
    else:
        files += (ROOT / "links" / "__init__.py", ROOT / "links" / "serial.py")
    found = {path.relative_to(ROOT.parent).as_posix(): path for path in files}
    for name, plugin_file in drivers.items():
        found[f"firmware/drivers/{name}.py"] = plugin_file or ROOT / "drivers" / f"{name}.py"
    return dict(sorted(found.items()))


def make_image(config: Config, board: str, mpy: int | None = None) -> Image:
    """`mpy` is the .mpy version that the board reads, if that is known."""
    modules = (module(name, source, mpy) for name, source in firmware_files(config, board).items())
    return dict(modules) | {BUILD_FILE: build().encode()}


def module(name: str, source: Path, mpy: int | None = None) -> tuple[str, bytes]:
    """Compiled, or else as its source, which a board compiles each time that it starts."""
    try:
        text = source.read_bytes().removeprefix(b"\xef\xbb\xbf")
    except OSError as error:
        raise CompileError(f"Cannot read {source}: {error.strerror}.") from error
    compiled = _compile(name, text)
    if compiled and mpy in (None, compiled[1]):
        return name.removesuffix(".py") + ".mpy", compiled
    return name, text


@cache
def build() -> str:
    """Tells this bridge's firmware from any other, whichever of its drivers a board holds."""
    hashed = hashlib.sha256()
    for name in sorted(path.relative_to(ROOT).as_posix() for path in ROOT.rglob("*.py")):
        if name != LOADER.name:
            hashed.update(f"{name}\n{(ROOT / name).read_text('utf-8')}".encode())
    return hashed.hexdigest()[:16]


@lru_cache(maxsize=256)
def _compile(name: str, text: bytes) -> bytes | None:
    """None on a machine for which mpy-cross has no program."""
    with tempfile.TemporaryDirectory() as folder:
        # mpy-cross cannot open every Windows path, so it is given plain names in its own folder.
        Path(folder, "in.py").write_bytes(text)
        try:
            import mpy_cross

            arguments = "-s", name, "-o", "out.mpy", "in.py"
            compiler = mpy_cross.run(*arguments, cwd=folder, stderr=subprocess.PIPE, text=True)
        except (ImportError, OSError, SystemExit):
            return None
        complaint = compiler.communicate()[1]
        if compiler.returncode:
            raise CompileError(f"mpy-cross cannot compile {name}: {' '.join(complaint.split())}")
        return Path(folder, "out.mpy").read_bytes()
