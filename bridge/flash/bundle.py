"""The files that go onto one board."""

import json
import shutil
from pathlib import Path

from bridge.boards import image
from bridge.boards.provision import identity
from bridge.boards.settings import board_settings
from bridge.config import Config, Secrets
from bridge.flash.errors import FlashError
from firmware.app import IDENTITY_FILE
from firmware.loader import HOME, STATE_FILE
from firmware.settings import SETTINGS_FILE

MAIN_FILE = "main.py"
MAIN = b"# Written by pintalk flash.\nfrom pintalk.loader import main\n\nmain()\n"
OUR_MAINS = (MAIN, b"# Written by pintalk flash.\nfrom firmware.app import main\n\nmain()\n")
"""Any other main.py is taken for someone's own program. The second is what 0.1.0 wrote."""
SLOT = HOME + "a/"

_IGNORE_ALL = b"# Written by pintalk flash. These files may hold passwords.\n*\n"

Bundle = dict[str, bytes]


def make_bundle(config: Config, board: str, secrets: Secrets) -> Bundle:
    """By path, in the order of installing: what marks the rest as ours first, main.py last."""
    bundle = {
        IDENTITY_FILE: json.dumps(identity(config, board, secrets), ensure_ascii=False).encode(),
        SETTINGS_FILE: board_settings(config, board),
    }
    try:
        bundle |= {SLOT + path: data for path, data in image.make_image(config, board).items()}
        bundle.update([image.module(HOME + "loader.py", image.LOADER)])
    except image.CompileError as error:
        raise FlashError(str(error)) from error
    return bundle | {STATE_FILE: b'{"slot": "a"}', MAIN_FILE: MAIN}


def mpy_version(bundle: Bundle) -> int | None:
    """The format that a board must read, if any. Its sub-version matters only to native code."""
    return next((data[1] for path, data in bundle.items() if path.endswith(".mpy")), None)


def write_folder(bundle: Bundle, folder: Path) -> None:
    """For copying by hand. The folder is private, ignored by git, and holds nothing else."""
    ignore = folder / ".gitignore"
    ours = ignore.is_file() and ignore.read_bytes() == _IGNORE_ALL
    if not ours and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FlashError(f"{folder} is in use. Give --output a new or empty folder.")
    for stale in (HOME, "firmware"):
        shutil.rmtree(folder / stale, ignore_errors=True)
    write_private({ignore.name: _IGNORE_ALL} | bundle, folder)


def write_private(files: dict[str, bytes], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    for name, data in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_bytes(data)
