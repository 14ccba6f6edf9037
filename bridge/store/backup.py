"""A backup: one ZIP file with a consistent copy of the database, and the set-up's own files."""

import sqlite3
import tempfile
import time
import zlib
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from bridge.store import marks
from bridge.store.database import FILE_NAME, StoreError, inspect, lock_folder

_SETUP = "setup/"
_BESIDE = "*.json"
"""What else in the data folder cannot be made again, such as infrared codes that were learnt."""


def write_backup(folder: Path, files: Iterable[tuple[str, Path]], target: Path) -> None:
    """Safe beside a running bridge. `files` are named from the folder of devices.yaml."""
    database = folder / FILE_NAME
    inspect(database)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        copy, archive = Path(scratch, FILE_NAME), Path(scratch, "backup.zip")
        with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(copy)) as db:
            source.backup(db)
            db.execute("PRAGMA journal_mode = DELETE")
        archive.touch(mode=0o600)
        with ZipFile(archive, "w", ZIP_DEFLATED, strict_timestamps=False) as zipped:
            zipped.write(copy, FILE_NAME)
            for file in folder.glob(_BESIDE):
                zipped.write(file, file.name)
            for name, file in files:
                zipped.write(file, _SETUP + name)
        archive.replace(target)


def restore_files(backup: Path, home: Path) -> tuple[list[str], list[str]]:
    """Put back the set-up's files that `home` lacks. Returns those, and the ones that differ."""
    restored, kept = [], []
    with _opened(backup) as zipped:
        for entry in zipped.namelist():
            name = entry.removeprefix(_SETUP)
            file = home / name
            if name == entry or not file.resolve().is_relative_to(home.resolve()):
                continue
            content = zipped.read(entry)
            if not file.exists():
                file.parent.mkdir(parents=True, exist_ok=True)
                file.touch(mode=0o600)
                file.write_bytes(content)
                restored.append(name)
            elif file.read_bytes() != content:
                kept.append(name)
    return restored, kept


def restore_database(backup: Path, folder: Path) -> Path | None:
    """Replace the database, unless a bridge is using it. Returns where the old one was put."""
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    with closing(lock_folder(folder)), tempfile.TemporaryDirectory(dir=folder) as scratch:
        new = Path(scratch, FILE_NAME)
        with _opened(backup) as zipped:
            beside = [n for n in zipped.namelist() if Path(n).name == n and Path(n).match(_BESIDE)]
            zipped.extractall(scratch, [FILE_NAME, *beside])
        try:
            inspect(new)
        except StoreError as error:
            raise StoreError(str(error).replace(str(new), str(backup))) from None
        aside = None
        old = list(folder.glob(f"{FILE_NAME}*"))  # with the log that a crash may have left
        old += folder.glob(f"{marks.PREFIX}*")
        old += [folder / name for name in beside if (folder / name).exists()]
        if old:
            aside = Path(tempfile.mkdtemp(prefix=time.strftime("replaced-%Y-%m-%d-"), dir=folder))
            for part in old:
                part.rename(aside / part.name)
        for name in (FILE_NAME, *beside):
            Path(scratch, name).rename(folder / name)
    return aside


def _opened(backup: Path) -> ZipFile:
    try:
        with ZipFile(backup) as zipped:
            whole = FILE_NAME in zipped.namelist() and zipped.testzip() is None
    except (BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError):
        whole = False
    if not whole:
        raise StoreError(f"{backup} is not a whole backup of pintalk's. Nothing was changed.")
    return ZipFile(backup)
