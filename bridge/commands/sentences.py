"""Wording that is declared beside the code that uses it, as a kind's and a plugin's is."""

from collections.abc import Mapping
from typing import Any

from bridge.commands.notes import Note

DECLARED: dict[str, Mapping[str, str]] = {}
"""By code. `bridge/conversation/wording` looks here before its own files."""


class Sentence:
    """One sentence in each language. Call it with its facts to make a `Note`."""

    def __init__(self, code: str, *, en: str, ja: str | None = None) -> None:
        self.code = code
        DECLARED[code] = {"en": en, "ja": ja or en}

    def __call__(self, **facts: Any) -> Note:
        return Note(self.code, **facts)
