"""Running mpremote and esptool, neither of which can be relied on to give up."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue


def run_python(
    arguments: Sequence[str], folder: Path, patience: float, on_line: Callable[[str], None]
) -> tuple[bool, str]:
    """Whether it succeeded, and what it said. It is killed after `patience` silent seconds."""
    said = []
    lines: SimpleQueue[str | None] = SimpleQueue()
    with subprocess.Popen(
        [sys.executable, "-u", *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONIOENCODING": "utf-8", "NO_COLOR": "1", "COLUMNS": "400"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:

        def read() -> None:
            for line in process.stdout or ():
                lines.put(line.strip())
            lines.put(None)

        reader = threading.Thread(target=read, daemon=True)
        reader.start()
        try:
            with suppress(Empty):
                while (line := lines.get(timeout=patience)) is not None:
                    said.append(line)
                    on_line(line)
                process.wait()
        finally:
            process.kill()
            reader.join()
    return process.returncode == 0, "\n".join(said)
