"""Every note that the source can make has its sentences, and no sentence is left unused."""

import ast
import tomllib
from collections import Counter
from pathlib import Path
from string import Formatter

import bridge
from bridge.commands.sentences import DECLARED
from bridge.conversation import wording

SOURCE = Path(bridge.__file__).parent
FILES = Path(wording.__file__).parent.glob("*.toml")
CODES = Counter(code for file in FILES for code in tomllib.loads(file.read_text("utf-8")))
SENTENCES = {code: wording.sentences(code) for code in CODES if not code.startswith("terms_")}
NODES = [
    node for file in SOURCE.rglob("*.py") for node in ast.walk(ast.parse(file.read_text("utf-8")))
]


def facts_in(sentence):
    return {name for _, name, _, _ in Formatter().parse(sentence) if name}


def test_each_note_is_given_the_facts_that_its_sentences_use():
    calls = [n for n in NODES if isinstance(n, ast.Call) and getattr(n.func, "id", "") == "Note"]
    calls = [call for call in calls if isinstance(call.args[0], ast.Constant)]
    assert len(calls) > 100
    for call in calls:
        code = call.args[0].value
        given = {keyword.arg for keyword in call.keywords}
        for language in ("en", "ja"):
            assert facts_in(SENTENCES[code][language]) <= given or None in given, code


def test_no_sentence_is_unused():
    used = {node.value for node in NODES if isinstance(node, ast.Constant)}
    assert set(SENTENCES) - used == set()


def test_no_code_is_in_two_files():
    assert [code for code, count in CODES.items() if count > 1 or code in DECLARED] == []
