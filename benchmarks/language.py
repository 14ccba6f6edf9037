"""The phrases router beside Home Assistant's matchers, on the same sentences in one run.

    python -m benchmarks.language DATA --peer PYTHON

DATA holds `cases.yaml`, `home.yaml`, `massive.{en,ja}.jsonl`, `score.py` and `peer.py`. PYTHON is
an interpreter that has hassil, home-assistant-intents, gazetteer-matcher and PyYAML.
"""

import argparse
import hashlib
import json
import runpy
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from threading import Thread
from typing import Any

import psutil
from ruamel.yaml import YAML

from bridge.commands import MAX_MESSAGE
from bridge.config import example_path, load_config
from bridge.routers.phrases import Lexer
from bridge.routers.phrases.router import MOST_WORDS

Row = dict[str, Any]

# Rows whose label is not what the sentence says. docs/language.md gives the reasons.
MISTAKEN = {
    "en": {"471", "731", "2233", "3051", "3428", "4596"},
    "ja": {"731", "1070", "2233", "2371", "3051", "3428", "4596", "4740", "5346", "6051"},
}
_FILLINGS = (
    "turn on the fan and ",
    "lamp, ",
    "1 ",
    "x",
    "電気をつけて",
    "一",
    "5分",
    "😀",
    "雑談です。",
)
_PINS = (13, 14, 16, 17, 18, 19, 21, 22, 23, 25)


class Resolver:
    """A running program that answers each line with a line of JSON."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process

    def ask(self, text: str) -> Row:
        self._write([text])
        return self._read()

    def milliseconds(self, texts: Sequence[str], passes: int, *, piped: bool = False) -> float:
        """Its processor time for each line, after a first pass that loads what it needs.

        Unless they are `piped` in together, it sleeps between lines and wakes with cold caches.
        """
        watched, lines = psutil.Process(self._process.pid), [*texts] * passes
        for text in texts:
            self.ask(text)
        before = sum(watched.cpu_times()[:2])
        if piped:
            Thread(target=self._write, args=[lines]).start()
        for line in lines:
            if not piped:
                self._write([line])
            self._read()
        return float(sum(watched.cpu_times()[:2]) - before) * 1000 / len(lines)

    def _write(self, texts: Sequence[str]) -> None:
        lines = "\n".join(" ".join(text.splitlines()) for text in texts)
        print(lines, file=self._process.stdin, flush=True)

    def _read(self) -> Row:
        assert self._process.stdout
        answer: Row = json.loads(self._process.stdout.readline())
        return answer


@contextmanager
def running(*command: str | Path) -> Iterator[Resolver]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8") as process:
        yield Resolver(process)


def ours(config: Path) -> tuple[str | Path, ...]:
    program = (sys.executable, "-m", "bridge", "resolve")
    return (*program, "--json", "--router", "phrases", "--config", config)


def is_held_out(row: Row) -> bool:
    """A fifth of the rows, the same in both languages, which nobody who writes rules may read."""
    return hashlib.sha256(row["id"].encode()).digest()[0] % 5 == 0


def judged(resolver: Resolver, rows: list[Row], score: Row, language: str) -> list[Counter[str]]:
    """The verdicts on the development rows, and on the held-out ones."""
    counts: list[Counter[str]] = [Counter(), Counter()]
    for row in rows:
        answer = resolver.ask(row["text"])
        verdict = score["judge_public"](row, answer)
        offered = verdict == "still" and answer["outcome"] == "confirm"
        counts[is_held_out(row)]["offered"] += offered and row["intent"] not in score["FITS"]
        excused = verdict == "wrong" and row["id"] in MISTAKEN[language]
        counts[is_held_out(row)]["mistaken" if excused else verdict] += 1
    return counts


def accuracy_rows(language: str, both: list[list[Counter[str]]]) -> Iterator[tuple[str, ...]]:
    def right(c: Counter[str]) -> str:
        orders = c["right"] + c["wrong"] + c["mistaken"] + c["missed"]
        return f"{c['right']}/{orders} ({c['right'] / orders:.0%})"

    def moved(c: Counter[str]) -> str:
        return f"{c['moved']}/{c['moved'] + c['still']}"

    yield (f"{language}: orders right, development", *(right(seen) for seen, _ in both))
    yield (f"{language}: orders right, held out", *(right(unseen) for _, unseen in both))
    yield (f"{language}: wrong", *(str((a + b)["wrong"]) for a, b in both))
    yield (
        f"{language}: unlike their label, which is itself mistaken (not counted as wrong)",
        *(str((a + b)["mistaken"]) for a, b in both),
    )
    yield (f"{language}: other requests that moved", *(moved(a + b) for a, b in both))
    yield (
        f"{language}: other requests that drew an offer",
        *(str((a + b)["offered"]) for a, b in both),
    )


def large_config(folder: Path, size: int) -> Path:
    """The example, filled up with devices whose names share their last word with its own."""
    yaml = YAML(typ="safe")
    config = yaml.load(example_path())
    things = cycle(
        [("led", "lamp", "ライト"), ("relay", "pump", "ポンプ"), ("relay", "fan", "ファン")]
    )
    for number in range(size - len(config["devices"])):
        board, pin = divmod(number, len(_PINS))
        kind, noun, japanese = next(things)
        place = "".join("bcdfgklmnp"[int(digit)] + "a" for digit in str(number))
        config["boards"][f"node{board}"] = {"model": "esp32", "link": "mqtt"}
        config["devices"][f"{place}_{noun}"] = {
            "kind": kind,
            "board": f"node{board}",
            "pin": _PINS[pin],
            "room": f"bay_{board}",
            "aliases": [f"第{number}{japanese}"],
        }
    yaml.dump(config, folder / "devices.yaml")
    return folder / "devices.yaml"


def long_messages() -> Iterator[str]:
    """Each filling at the most characters, and at the most words that the grammar is given."""
    lexer = Lexer(load_config(example_path()))
    for filling in _FILLINGS:
        yield (filling * MAX_MESSAGE)[:MAX_MESSAGE]
        yield filling * (MOST_WORDS // len(lexer.tokens(filling)))


def table(data: Path, peer: str) -> Iterator[tuple[str, ...]]:
    score = runpy.run_path(str(data / "score.py"))
    cases = score["load"](data / "cases.yaml")
    texts = [case["text"] for case in cases]
    with running(*ours(example_path())) as small:
        verdicts = [score["judge_case"](case, small.ask(case["text"])) for case in cases]
        good = sum(verdict in ("right", "still") for verdict in verdicts)
        yield "cases.yaml right", f"{good}/{len(cases)}", ""
        few = small.milliseconds(texts, 50)
        slowest = max(small.milliseconds([text], 10) for text in long_messages())
        yield f"Up to {MAX_MESSAGE:,} characters, slowest kind", f"{slowest:.1f} ms", ""
    with (
        tempfile.TemporaryDirectory() as folder,
        running(*ours(large_config(Path(folder), 1000))) as large,
    ):
        many = large.milliseconds(texts, 50)
    yield "Time with 12 and 1,000 devices", f"{few:.2f} and {many:.2f} ms ({many / few:.1f}x)", ""
    for language in ("en", "ja"):
        rows = score["load"](data / f"massive.{language}.jsonl")
        with (
            running(*ours(data / "home.yaml")) as phrases,
            running(peer, "-B", data / "peer.py", language) as other,
        ):
            both = [judged(resolver, rows, score, language) for resolver in (phrases, other)]
            yield from accuracy_rows(language, both)
            if language == "en":
                orders = [row["text"] for row in rows if row["intent"] in score["FITS"]]
                for title, piped in ("one by one", False), ("piped in together", True):
                    mine = phrases.milliseconds(orders, 10, piped=piped)
                    theirs = other.milliseconds(orders, 1, piped=piped)
                    share = f"{mine:.2f} ms (1/{theirs / mine:.1f})"
                    yield f"en: time per order, {title}", share, f"{theirs:.2f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", required=True, metavar="PYTHON")
    options = parser.parse_args()
    print("| Measure | pintalk | Home Assistant |\n|---|---|---|")
    for row in table(options.data, options.peer):
        print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
