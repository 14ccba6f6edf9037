"""Which data folder is a set-up's own. A job names only a device, so no two set-ups may share one.

A folder records the path of its devices.yaml, and a random id that is also kept beside that file.
The path finds the folder again, and the id finds it after the set-up has been moved.
"""

import secrets
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from bridge.store.database import StoreError

MARKER = ".pintalk-id"
_PATH, _ID = "setup", "setup-id"
_EXAMPLE = "the bundled example"


def data_folder(config: Path | None, *, simulated: bool, claim: bool = True) -> Path:
    """The folder of the set-up in `config`, or of the bundled example.

    Without `claim` nothing is written, and the folder may not exist yet.
    """
    try:
        config = config.resolve() if config else None
        folders = all_folders(simulated=simulated)
        folder = _recorded(folders, config) or _moved(folders, config)
        folder = folder or _unused(folders, simulated)
        if claim:
            _claim(folder, config)
    except OSError as error:
        raise StoreError(f"Cannot use {error.filename}: {error.strerror}.") from None
    return folder


def all_folders(*, simulated: bool) -> list[Path]:
    first = _first(simulated)
    found = (first, *sorted(first.parent.glob(f"{first.name}-*")))
    return [folder for folder in found if folder.is_dir()]


def _first(simulated: bool) -> Path:
    return user_data_path("pintalk", appauthor=False) / ("sim" if simulated else "bridge")


def _recorded(folders: list[Path], config: Path | None) -> Path | None:
    return next((f for f in folders if _text(f / _PATH) == str(config or _EXAMPLE)), None)


def _moved(folders: list[Path], config: Path | None) -> Path | None:
    """A copy has the same id, but its original is still in place."""
    mark = _text(config.parent / MARKER) if config else ""
    left = [f for f in folders if mark and _text(f / _ID) == mark and _owner_is_gone(f)]
    named = [f for f in left if config and Path(_text(f / _PATH)).name == config.name]
    return named[0] if named else left[0] if len(left) == 1 else None


def _unused(folders: list[Path], simulated: bool) -> Path:
    """0.1.0 had one folder and no id. It passes to another set-up only if its own has gone."""
    first = _first(simulated)
    if not _text(first / _ID) and _owner_is_gone(first):
        return first
    numbered = (first.with_name(f"{first.name}-{n}") for n in range(2, len(folders) + 3))
    return next(folder for folder in numbered if folder not in folders)


def _owner_is_gone(folder: Path) -> bool:
    owner = _text(folder / _PATH)
    return owner != _EXAMPLE and not (owner and Path(owner).is_file())


def _claim(folder: Path, config: Path | None) -> None:
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    _write(folder / _PATH, str(config or _EXAMPLE))
    if config:
        mark = _text(config.parent / MARKER)
        if not mark or _is_copy(config, mark):
            mark = secrets.token_hex(8)
            with suppress(OSError):  # a set-up in a read-only place is known by its path alone
                _write(config.parent / MARKER, mark)
        _write(folder / _ID, mark)


def _is_copy(config: Path, mark: str) -> bool:
    return any(
        _text(folder / _ID) == mark
        and not _owner_is_gone(folder)
        and Path(_text(folder / _PATH)).parent != config.parent
        for simulated in (False, True)
        for folder in all_folders(simulated=simulated)
    )


def _text(file: Path) -> str:
    return file.read_text("utf-8", "surrogateescape").strip() if file.is_file() else ""


def _write(file: Path, text: str) -> None:
    if _text(file) != text:
        new = file.with_name(f"{file.name}.new")
        new.write_text(text, "utf-8", "surrogateescape")
        new.replace(file)
