"""`pintalk sim --json` as a real process, with its notices."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress


class Sim:
    def __init__(self, process):
        self.process = process
        self.said = []
        self._heard = threading.Condition()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self):
        for line in self.process.stderr:
            with self._heard:
                self.said.append(line)
                self._heard.notify_all()

    def send(self, *lines):
        self.process.stdin.write("".join(f"{line}\n" for line in lines))
        self.process.stdin.flush()

    def say(self, line):
        self.send(line)
        answer = self.process.stdout.readline()
        assert answer, self.said
        return json.loads(answer)

    def hear(self, text):
        with self._heard:
            assert self._heard.wait_for(lambda: text in "".join(self.said), 60), self.said

    def end(self):
        """Close its input. Returns its exit status and all that it wrote to standard error."""
        self.process.stdin.close()
        status = self.process.wait(60)
        self._listener.join(60)
        return status, "".join(self.said)


@contextmanager
def sim(folder, *, env=None):
    """Leaving the block is a `kill -9`."""
    command = [sys.executable, "-m", "bridge", "sim", "--json", "--data", "data"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    env = os.environ | (env or {})
    process = subprocess.Popen(command, cwd=folder, env=env, encoding="utf-8", **pipes)
    try:
        yield Sim(process)
    finally:
        process.kill()
        process.wait()
        process.stdout.close()
        with suppress(BrokenPipeError):
            process.stdin.close()
