"""Speed, scale and memory, each figure beside its baseline. docs/performance.md has the method.

python -m benchmarks.speed [PART ...] [--quick]
"""

import argparse
import os
import platform
import resource
import shutil
import sys
import tempfile
from pathlib import Path

import psutil

from benchmarks.emulator.pico import FOLDER_VARIABLE
from benchmarks.speed import board, latency, memory, scale, start
from benchmarks.speed.figures import HEADING

PARTS = {
    "latency": latency.measure,
    "hundred": scale.hundred,
    "thousand": scale.thousand,
    "start": start.measure,
    "memory": memory.measure,
    "board": board.measure,
}
SETTINGS = ("DISCORD_", "DIFY_", "OPENAI_", "MQTT_", "WIFI_", "PINTALK_")
SOCKETS = 4096


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--quick", action="store_true", help="a tenth of the samples")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    emulated = FOLDER_VARIABLE in os.environ
    parts = options.parts or [part for part in PARTS if part != "board" or emulated]
    if {"latency", "thousand"} & set(parts) and not shutil.which("mosquitto"):
        parser.error("latency and thousand need mosquitto on the PATH")

    # No process that is started here may find the way to a real service.
    for name in [name for name in os.environ if name.startswith(SETTINGS)]:
        del os.environ[name]
    os.environ["HF_HUB_OFFLINE"] = "1"
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, SOCKETS)), hard))

    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, {psutil.cpu_percent(1):.0f}% busy beforehand\n"
    )
    print(HEADING)
    missed = False
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:
            for figure in PARTS[part](Path(folder), 0.1 if options.quick else 1):
                print(figure, flush=True)
                missed = missed or figure.met is False
    sys.exit(missed)


if __name__ == "__main__":
    main()
