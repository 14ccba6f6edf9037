"""`pintalk sim`, from its start to its first answer."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from importlib.metadata import packages_distributions
from pathlib import Path
from statistics import median

from benchmarks.speed.figures import Figure

RUNS = 20
IMPORT_LOG = "-Ximporttime"


def measure(folder: Path, share: float) -> Iterator[Figure]:
    env = compiled_env(folder)
    for name, line, times in (
        ("sim to its first answer, against bare imports", "led on desk_lamp", 1.5),
        ("  if that is to a sentence", "turn on the desk lamp", 1.5),
    ):
        sim = ["-m", "bridge", "sim", "--json", "--data"]
        _, _, log = _first_line([IMPORT_LOG, *sim, "first"], line, folder, env)
        bare = ["-c", bare_imports(log)]
        ours, theirs = [], []
        for run in range(round(RUNS * share)):
            seconds, answer, _ = _first_line([*sim, f"{len(line)}-{run}"], line, folder, env)
            if json.loads(answer)["steps"][0]["status"] != "done":
                raise RuntimeError(answer)
            ours.append(seconds * 1000)
            theirs.append(_first_line(bare, "", folder, env)[0] * 1000)
        yield Figure(name, "ms", median(ours), median(theirs), times=times)


def compiled_env(folder: Path) -> dict[str, str]:
    """Bytecode is kept from the first run on, as an installed package's is."""
    env = os.environ | {"PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    return env


def bare_imports(log: str) -> str:
    """A program that imports the third-party modules in an `IMPORT_LOG`, then prints a line."""
    theirs = packages_distributions().keys() - {"bridge", "firmware", "tests"}
    names = [line.split("|")[-1].strip() for line in log.splitlines() if "import time:" in line]
    modules = [name for name in names if name.partition(".")[0] in theirs]
    return (
        f"for name in {modules}:\n"
        "    try: __import__(name)\n"
        "    except ImportError: pass\n"  # the log also has what was tried and is not there
        "print(flush=True); input()"
    )


def _first_line(
    arguments: Sequence[str], line: str, folder: Path, env: dict[str, str]
) -> tuple[float, str, str]:
    """Seconds until a new Python prints a line, that line, and its log."""
    pipe, log = subprocess.PIPE, folder / "log"
    with log.open("w") as errors:
        started = time.perf_counter()
        command = [sys.executable, *arguments]
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=errors, cwd=folder, env=env, text=True
        ) as process:
            assert process.stdin and process.stdout
            print(line, file=process.stdin, flush=True)
            answer = process.stdout.readline()
            seconds = time.perf_counter() - started
    if process.returncode:
        raise RuntimeError(log.read_text("utf-8"))
    return seconds, answer, log.read_text("utf-8")
