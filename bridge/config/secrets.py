"""Secrets, from the environment or the `.env` beside the config."""

import io
import json
import os
import re
import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path

from dotenv.parser import Binding, parse_stream

from bridge.config.load import read_text
from bridge.forms.errors import ConfigError

_CUT_SHORT = re.compile(r"""[^=]*=[ \t]*(?:[^'"\s].*?)?[ \t]#""")


class Secrets:
    """A lookup that never shows its values. The environment wins over the file."""

    def __init__(self, values: Mapping[str, str], path: Path | None = None) -> None:
        self._values = dict(values)
        self.path = path

    @classmethod
    def beside(cls, config_path: Path | None) -> "Secrets":
        path = config_path.parent / ".env" if config_path else None
        inherited = {name: value for name, value in os.environ.items() if value}
        return cls((_read(path) if path else {}) | inherited, path)

    def __repr__(self) -> str:
        return "Secrets(...)"

    def get(self, name: str) -> str | None:
        return self._values.get(name)

    def overridden(self, **values: str) -> "Secrets":
        return Secrets({**self._values, **values}, self.path)

    def ensure(self, name: str) -> str:
        """The secret of that name, generated and added to `.env` if there is none."""
        if not self._values.get(name):
            # Read again: another pintalk may have stored one since this one started.
            value = _read(self.path).get(name) if self.path else None
            if value is None:
                value = secrets.token_urlsafe(32)
                if self.path:
                    add_to_env(self.path, f"{name}={value}\n")
            self._values[name] = value
        return self._values[name]

    @property
    def warnings(self) -> tuple[str, ...]:
        path = self.path
        if not (path and path.is_file()):
            return ()
        found = [
            f"{path}:{line}: {binding.key} ends at its `#`, which starts a comment."
            " Put the value in single quotes, with the `#` if that belongs to it."
            for binding, line in _bindings(path)
            if binding.key and _CUT_SHORT.match(binding.original.string)
        ]
        if os.name == "posix" and path.stat().st_mode & 0o077:
            found.append(f"{path}: Other users can read this file. Run `chmod 600` on it.")
        return tuple(found)


def add_to_env(path: Path, lines: str) -> None:
    """Add to a `.env`, leaving it private and ignored by git. What it holds is never rewritten."""
    if os.path.isdir(path):
        raise ConfigError(f"{path}: This is a folder, and secrets need the name. Rename it.")
    ignore = path.with_name(".gitignore")
    try:
        entries = ignore.read_bytes().split() if ignore.exists() else []
        if {path.name.encode(), f"/{path.name}".encode()}.isdisjoint(entries):
            _append(ignore, f"{path.name}\n", "utf-8")  # all that git can read
        path.touch(mode=0o600)
        if path.stat().st_mode & 0o077:
            path.chmod(0o600)
        _append(path, lines, json.detect_encoding(path.read_bytes()))
    except OSError as error:
        raise ConfigError(
            f"{error.filename or path}: This file cannot be written: {error.strerror}."
            " Make it writable, or set the secret in the environment."
        ) from None


def _append(path: Path, lines: str, encoding: str) -> None:
    with path.open("a+b") as file:
        file.seek(0)
        text = file.read().decode(encoding, errors="replace")
        # Encoded apart, the new lines would start with a second byte-order mark.
        added = ("\n" * (text[-1:] not in ("", "\n")) + lines).encode(encoding)
        file.write(added.removeprefix("".encode(encoding)))
        file.flush()
        os.fsync(file.fileno())  # a board may be flashed with it a moment later


def _bindings(path: Path) -> Iterator[tuple[Binding, int]]:
    """Each entry, with its line."""
    try:
        # Some people call their virtual environment .env.
        text = "" if os.path.isdir(path) else read_text(path)
    except FileNotFoundError:
        return
    for binding in parse_stream(io.StringIO(text, newline=None)):
        written, line = binding.original
        yield binding, line + written[: len(written) - len(written.lstrip())].count("\n")


def _read(path: Path) -> dict[str, str]:
    """A line that cannot be read is an error: skipped, its secret would be generated anew."""
    values: dict[str, str] = {}
    lines: dict[str, int] = {}
    problems = []
    for (key, value, _, broken), line in _bindings(path):
        name, value = (key or "").upper(), value or ""
        if len(value) > 1 and value[0] + value[-1] in ("“”", "‘’"):
            value = value[1:-1]
        swallowed = re.search(r"\n.*_\w+ *=", value)  # by a quote that was left open
        if broken or swallowed or not re.fullmatch(r"[\w.-]*", name, re.ASCII):
            problems.append(f"{path}:{line}: Write this as NAME=value, and close any quote.")
        elif value and values.setdefault(name, value) != value:
            twice = f"{name} has another value on line {lines[name]}"
            problems.append(f"{path}:{line}: {twice}. Remove one.")
        elif value:
            lines.setdefault(name, line)
    if problems:
        raise ConfigError(*problems)
    return values
