"""Makers' sentences through the offline routers, as far as `pintalk resolve` goes.

    python -m benchmarks.makers [FOLDER] [--show]

A folder holds set-ups, `NAME.yaml`, each with its sentences in `NAME.txt`. The default is the
held-out one, which prints only totals. Develop on `development` and `plain`, with `--show`.
The exit status is 1 if anything would have run wrongly.
"""

import argparse
import asyncio
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.makers.score import Trial, score

HELD_OUT = Path(__file__).with_name("held_out")


def report(trials: Sequence[Trial]) -> None:
    print("| | English | Japanese |\n|---|---|---|")
    counts = [Counter(t.verdict for t in trials if t.language == each) for each in ("en", "ja")]
    orders = ("runs", "offered", "misoffered", "missed", "misread", "wrong")
    others = ("quiet", "draws an offer", "moved")

    def row(title: str, counted: Sequence[str], among: Sequence[str]) -> None:
        shares = [(sum(c[v] for v in counted), sum(c[v] for v in among)) for c in counts]
        cells = [f"{some}/{whole} ({some / max(whole, 1):.0%})" for some, whole in shares]
        print(f"| {title} | {' | '.join(cells)} |")

    row("Orders that run at once", ["runs"], orders)
    row("Orders that run or are rightly offered", ["runs", "offered"], orders)
    row("Orders that are wrongly offered", ["misoffered"], orders)
    row("Orders answered with another read", ["misread"], orders)
    row("Orders that run wrongly", ["wrong"], orders)
    row("Other sentences that draw an offer", ["draws an offer"], others)
    row("Other sentences that move something", ["moved"], others)


def main() -> int:
    parser = argparse.ArgumentParser(description="Score makers' sentences.")
    parser.add_argument("folder", type=Path, nargs="?", default=HELD_OUT)
    parser.add_argument("--show", action="store_true", help="list what was not right")
    options = parser.parse_args()
    if options.show and options.folder.resolve() == HELD_OUT.resolve():
        parser.error("a held-out sentence that has been seen is held out no longer")
    trials = asyncio.run(score(options.folder))
    if not trials:
        parser.error(f"{options.folder} holds no set-up with sentences")
    for trial in trials if options.show else ():
        if trial.verdict not in ("runs", "offered", "quiet"):
            print(f"{trial.verdict}: {trial.text} -> {trial.got}")
    report(trials)
    for trial in trials:
        if trial.verdict in ("wrong", "moved"):
            print(f"{trial.verdict}: {trial.confusion}")
    return int(any(trial.verdict in ("wrong", "moved") for trial in trials))


if __name__ == "__main__":
    raise SystemExit(main())
