"""The files that go onto one board."""

import json
import subprocess
import tempfile
from pathlib import Path

import mpy_cross

from bridge.boards.provision import identity
from bridge.boards.settings import board_settings, firmware_files
from bridge.config import Config, Secrets
from bridge.flash.errors import FlashError
from firmware.app import IDENTITY_FILE
from firmware.settings import SETTINGS_FILE

MAIN_FILE = "main.py"
MAIN = b"# Written by pintalk flash.\nfrom firmware.app import main\n\nmain()\n"
"""Any other main.py is taken for someone's own program, so these bytes should stay as they are."""

_IGNORE_ALL = b"# Written by pintalk flash. These files may hold passwords.\n*\n"

Bundle = dict[str, bytes]


def make_bundle(config: Config, board: str, secrets: Secrets) -> Bundle:
    """By path, in the order of installing: what marks the rest as ours first, main.py last."""
    bundle = {
        IDENTITY_FILE: json.dumps(identity(config, board, secrets), ensure_ascii=False).encode(),
        SETTINGS_FILE: board_settings(config, board),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, source in firmware_files(config, board).items():
            bundle[name.removesuffix(".py") + ".mpy"] = _compile(name, source, Path(folder))
    return bundle | {MAIN_FILE: MAIN}


def mpy_version(bundle: Bundle) -> int:
    """The format that a board must read. Its sub-version matters only to native code."""
    return bundle["firmware/app.mpy"][1]


def write_folder(bundle: Bundle, folder: Path) -> None:
    """For copying by hand. The folder is private, ignored by git, and holds nothing else."""
    ignore = folder / ".gitignore"
    ours = ignore.is_file() and ignore.read_bytes() == _IGNORE_ALL
    if not ours and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FlashError(f"{folder} is in use. Give --output a new or empty folder.")
    for stale in (folder / "firmware").rglob("*.mpy"):
        stale.unlink()
    write_private({ignore.name: _IGNORE_ALL} | bundle, folder)


def write_private(files: dict[str, bytes], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    for name, data in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_bytes(data)


def _compile(name: str, source: Path, folder: Path) -> bytes:
    # mpy-cross cannot open every Windows path, so it is given plain names in a folder of its own.
    (folder / "in.py").write_bytes(source.read_bytes())
    arguments = "-s", name, "-o", "out.mpy", "in.py"
    compiler = mpy_cross.run(*arguments, cwd=folder, stderr=subprocess.PIPE, text=True)
    complaint = compiler.communicate()[1]
    if compiler.returncode:
        raise FlashError(f"mpy-cross cannot compile {source}: {complaint.strip()}")
    return (folder / "out.mpy").read_bytes()
