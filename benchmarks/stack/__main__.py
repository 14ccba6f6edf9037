"""An off is never lost, and no job or rule run goes unrecorded.

    python -m benchmarks.stack [--messages 1000000] [--first-seed 0] [--without SAFEGUARD]

Each seed is one episode under a virtual clock. Three people type, speak in sentences, confirm,
schedule, cancel and stop, while links drop, boards reboot, the disk fills, the model hangs, the
date jumps and the bridge is killed. `--replay SEED` prints all that happened in one episode.
"""

import argparse
import math
import os
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

from benchmarks.stack.episode import EPISODE
from benchmarks.stack.safeguards import SAFEGUARDS, timed_episode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=1_000_000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--replay", type=int, metavar="SEED")
    parser.add_argument("--without", choices=SAFEGUARDS, help="take a safeguard out")
    parser.add_argument("--basic", action="store_true", help="use only what 0.1.0 had")
    parser.add_argument(
        "--seconds", type=float, default=math.inf, help="end early, after this long"
    )
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed - (-options.messages // EPISODE))
    if options.replay is not None:
        seeds = range(options.replay, options.replay + 1)
    tally: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    play = partial(
        timed_episode,
        messages=min(EPISODE, options.messages),
        safeguard=options.without,
        basic=options.basic,
        verbose=options.replay is not None,
    )
    deadline = time.monotonic() + options.seconds
    os.environ["PYTHONHASHSEED"] = "0"  # the order of a set must not change what a seed does
    with ProcessPoolExecutor(options.workers, get_context("spawn")) as pool:
        for seed, report in zip(seeds, pool.map(play, seeds), strict=True):
            tally += report.tally
            kinds.update(violation.what for violation in report.violations)
            for violation in report.violations:
                print(f"seed {seed}: {violation}", flush=True)
            if time.monotonic() > deadline:
                pool.shutdown(cancel_futures=True)
                print(f"Ended early. Go on with --first-seed {seed + 1}.")
                break
    for name, number in (*sorted(tally.items()), *kinds.items(), ("violations", kinds.total())):
        print(f"{number:>12,}  {name}")
    return bool(kinds)


if __name__ == "__main__":
    sys.exit(main())
