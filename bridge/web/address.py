"""The private files by which this machine's own scripts find a running bridge."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from pydantic import BaseModel, Field


class Address(BaseModel):
    """True for one run of a bridge. Left behind by a crash, its key opens nothing."""

    url: str
    instance: str
    key: str = Field(repr=False)
    simulated: bool
    config: Path | None


def http_folder(data: Path) -> Path:
    return data / "http"


def read_address(data: Path) -> Address | None:
    try:
        return Address.model_validate_json(_address_file(data).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None


@contextmanager
def published(data: Path, address: Address) -> Iterator[None]:
    _write_private(_address_file(data), address.model_dump_json())
    try:
        yield
    finally:
        _address_file(data).unlink(missing_ok=True)


def stored_token(path: Path) -> str:
    """The token in a file, which is made if need be."""
    token = path.read_text("utf-8-sig", "replace").strip() if path.exists() else ""
    if not token:
        token = secrets.token_urlsafe(32)
        _write_private(path, f"{token}\n")
    return token


def last_port(folder: Path) -> int | None:
    try:
        port = int((folder / "port").read_bytes())
    except (OSError, ValueError):
        return None
    return port if 0 < port < 65536 else None


def keep_port(folder: Path, port: int) -> None:
    if last_port(folder) != port:
        _write_private(folder / "port", f"{port}\n")


def _address_file(data: Path) -> Path:
    return http_folder(data) / "address.json"


def _write_private(path: Path, text: str) -> None:
    """A temporary file is private from its first moment, and no reader sees half of it."""
    with NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as file:
        file.write(text)
    Path(file.name).replace(path)
