"""How text is compared, and which language it is in."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache
from typing import Literal

Language = Literal["en", "ja"]

_JAPANESE = "[\u3041-\u30ff\u3400-\u9fff\uff66-\uff9f]"  # slow to compile, so not at start-up
_KANA_ENDING = re.compile("[\u3041-\u309f]")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\u00ad"))
_STRAIGHT_QUOTES = str.maketrans("“”„‘’", '"""\'\'')
_ENGLISH_WORDS = re.compile(r"\b[a-z]{2,}\s+[a-z]{2,}\b")


def normalize(text: str) -> str:
    """Undo what keyboards and phones add: width, curly quotes and invisible marks."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text).translate(_INVISIBLE | _STRAIGHT_QUOTES)


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """The form in which two names are the same: `Desk_Lamp` and `ｄｅｓｋ　lamp` are one."""
    return " ".join(normalize(name).casefold().replace("_", " ").split())


def language_of(text: str) -> Language | None:
    """The language of a sentence, or None if it has no words.

    Either language may quote a name from the other: "add the brand 日本電信電話" is English, as
    it has English words in a row and no hiragana to hold a Japanese sentence together.
    """
    if not text.isascii() and re.search(_JAPANESE, text):
        english = _ENGLISH_WORDS.search(text) and not _KANA_ENDING.search(text)
        return "en" if english else "ja"
    return "en" if any(map(str.isalpha, text)) else None


def closest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is most likely a misspelling of."""
    spellings = {fold(candidate): candidate for candidate in known}
    matches = get_close_matches(fold(name)[:100], spellings, n=1, cutoff=0.7)
    return spellings[matches[0]] if matches else None
