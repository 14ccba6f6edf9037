"""Secrets, from the environment or the `.env` beside the config."""

import os
import secrets
from collections.abc import Mapping
from pathlib import Path

from dotenv import dotenv_values, set_key


class Secrets:
    """A lookup that never shows its values. The environment wins over the file."""

    def __init__(self, values: Mapping[str, str], path: Path | None = None) -> None:
        self._values = dict(values)
        self.path = path

    @classmethod
    def beside(cls, config_path: Path | None) -> "Secrets":
        path = config_path.with_name(".env") if config_path else None
        stored = dotenv_values(path, encoding="utf-8-sig", interpolate=False) if path else {}
        both = (*stored.items(), *os.environ.items())
        return cls({name: value for name, value in both if value}, path)

    def __repr__(self) -> str:
        return "Secrets(...)"

    def get(self, name: str) -> str | None:
        return self._values.get(name)

    def overridden(self, **values: str) -> "Secrets":
        return Secrets({**self._values, **values}, self.path)

    def ensure(self, name: str) -> str:
        """The secret of that name, generated and added to `.env` if there is none."""
        if name not in self._values:
            self._values[name] = secrets.token_urlsafe(32)
            if self.path:
                self.path.touch(mode=0o600)
                set_key(self.path, name, self._values[name], quote_mode="never")
        return self._values[name]
