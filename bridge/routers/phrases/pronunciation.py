"""How Japanese text can be read aloud, for names that speech recognition spelt otherwise.

The dictionary would add 50 MB to the bridge for the sake of a rare sentence. So this file also
runs as a short-lived process of its own, and for that it imports nothing from the package.
"""

import json
import logging
import re
import subprocess
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from itertools import islice, product
from typing import NamedTuple

KANJI = re.compile("[\u3005\u3400-\u9fff]")
_MOST_READINGS = 500
_PATIENCE = 10

_log = logging.getLogger(__name__)


class Pronunciation(NamedTuple):
    """In katakana."""

    usual: str
    possible: list[str]
    """With each kanji read in each of its ways: the dictionary takes 新室 for a surname."""
    is_word: bool
    """Whether it is a word of its own, which the person may have meant."""


def read_aloud(texts: Iterable[str]) -> dict[str, Pronunciation]:
    """Blocks for about a tenth of a second. Empty if the dictionary cannot be used."""
    if not all(map(find_spec, ("sudachipy", "sudachidict_small"))):  # no wheels on some platforms
        return {}
    command = [sys.executable, "-P", __file__]
    try:
        done = subprocess.run(
            command,
            input=json.dumps(list(texts)).encode(),
            capture_output=True,
            check=True,
            timeout=_PATIENCE,
        )
    except (OSError, subprocess.SubprocessError) as error:
        _log.warning("Names cannot be matched by their reading: %s", error)
        return {}
    return {text: Pronunciation(*reading) for text, reading in json.loads(done.stdout).items()}


def _look_up(texts: list[str]) -> dict[str, Pronunciation]:
    from jaconv import hira2kata
    from sudachipy import Dictionary

    dictionary = Dictionary(dict="small")
    tokenizer = dictionary.tokenizer()
    readings = {}
    for text in texts:
        words = list(tokenizer.tokenize(text))
        usual = hira2kata("".join(word.reading_form() or word.surface() for word in words))
        ways = [
            sorted({entry.reading_form() for entry in dictionary.lookup(letter)})
            if KANJI.match(letter)
            else [hira2kata(letter)]
            for letter in text
        ]
        possible = ["".join(way) for way in islice(product(*ways), _MOST_READINGS)]
        readings[text] = Pronunciation(
            usual, [usual, *possible], len(words) == 1 and not words[0].is_oov()
        )
    return readings


if __name__ == "__main__":
    json.dump(_look_up(json.load(sys.stdin)), sys.stdout)
