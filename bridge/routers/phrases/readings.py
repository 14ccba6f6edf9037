"""How Japanese text can be read aloud, for names that speech recognition spelt otherwise."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, product

import jaconv

_KANJI = re.compile("[\u3005\u3400-\u9fff]")
_MOST_READINGS = 500


@dataclass(frozen=True)
class Reading:
    usual: str
    possible: frozenset[str]
    """With each kanji read in each of its ways: the dictionary takes 新室 for a surname."""
    is_word: bool
    """Whether it is a word of its own, which the person may have meant."""


def read_aloud(texts: Iterable[str]) -> dict[str, Reading]:
    """Readings in katakana. The dictionary is mapped into memory only while this runs."""
    from sudachipy import Dictionary

    dictionary = Dictionary(dict="small")
    try:
        tokenizer = dictionary.tokenizer()
        readings = {}
        for text in texts:
            words = list(tokenizer.tokenize(text))
            usual = jaconv.hira2kata("".join(w.reading_form() or w.surface() for w in words))
            ways = [
                sorted({entry.reading_form() for entry in dictionary.lookup(letter)})
                if _KANJI.match(letter)
                else [jaconv.hira2kata(letter)]
                for letter in text
            ]
            possible = {"".join(way) for way in islice(product(*ways), _MOST_READINGS)}
            common = len(words) == 1 and words[0].part_of_speech()[1] != "固有名詞"
            is_word = common and not words[0].is_oov() and _KANJI.search(text) is not None
            readings[text] = Reading(usual, frozenset({usual, *possible}), is_word)
        return readings
    finally:
        dictionary.close()
