"""Numbers that are spelt out: "forty five", "two hundred and ten", 三十五."""

import re
from functools import lru_cache

from kanjize import kanji2number

_KANJI_DIGITS = "〇零一二三四五六七八九"
KANJI_NUMERALS = frozenset(_KANJI_DIGITS + "十百千万")
_BELOW_TWENTY = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {word: number for number, word in enumerate(_BELOW_TWENTY.split(), 1)}
_SMALL |= {
    f"{tens} {unit}".strip(): 10 * number + _SMALL.get(unit, 0)
    for number, tens in enumerate(_TENS.split(), 2)
    for unit in ("", *_BELOW_TWENTY.split()[:9])
}


@lru_cache(maxsize=1024)
def spelt_number(text: str) -> float | None:
    if text[0] not in KANJI_NUMERALS:
        number = 0 if text == "zero" else _english(text)
        return None if number is None else float(number)
    if re.search(f"[{_KANJI_DIGITS[2:]}]{{2}}", text):  # 二三分 is "two or three minutes"
        return None
    try:
        return float(kanji2number(text))
    except ValueError:
        return None


def _english(text: str) -> int | None:
    for word, size in (("thousand", 1000), ("hundred", 100)):
        left, found, right = (part.strip() for part in text.partition(word))
        if found:
            count = _english(left) if left else 1
            rest = _english(right.removeprefix("and ")) if right else 0
            fits = count is not None and rest is not None and max(count, rest) < size
            return (count or 0) * size + (rest or 0) if fits else None
    return _SMALL.get(text)
