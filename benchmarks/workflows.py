"""Run the exported workflows in graphon, Dify's own engine, with a scripted model.

    python3.12 -m venv graphon && graphon/bin/pip install graphon==0.8.0
    python -m benchmarks.workflows graphon/bin/python

graphon needs Python 3.12 or 3.13 and some 600 MB, so it is no part of the test suite. The HTTP
workflow posts to a real `pintalk sim`. Linux and macOS only.
"""

import json
import os
import shlex
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from bridge.config import BUILTIN, example_path, load_config
from bridge.routers.models import export
from bridge.routers.models.prompt import Prompt

RUNNER = Path(__file__).with_name("graphon_runner.py")
MODEL = "openai/gpt-4o-mini"
TOKEN = "a-token-for-this-check-only"
AWKWARD = 'it\'s "too dark" \\ here & a=b+c 100%\n机が暗い'
LAMP = '{"steps": [{"command": "led on", "args": {"device": "desk_lamp"}}]}'
PUMP = '{"steps": [{"command": "relay on", "args": {"device": "pump"}}]}'


class Graphon:
    def __init__(self, python: str, folder: Path) -> None:
        self._command = [os.path.abspath(python), "-I", str(RUNNER)]
        self._folder = folder
        self._slim = folder / "slim"
        self._slim.write_text(f'#!/bin/sh\nexec {shlex.join(self._command)} "$@"\n')
        self._slim.chmod(0o700)

    def run(self, app: str, inputs: Mapping[str, str], answer: str, run: str = "run") -> Any:
        """Does first what importing does in Dify: finds the plugin, and takes the token."""
        document = yaml.safe_load(app)
        plugin = {"marketplace_plugin_unique_identifier": f"langgenius/openai:0.0.1@{'0' * 64}"}
        document["dependencies"] = [{"type": "marketplace", "value": plugin}]
        for variable in document["workflow"]["environment_variables"]:
            variable["value"] = TOKEN
        job = {"app": yaml.safe_dump(document), "inputs": inputs, "answer": answer, "run": run}
        printed = subprocess.check_output(
            self._command,
            input=json.dumps(job).encode(),
            cwd=self._folder,
            env={"SLIM_BINARY_PATH": str(self._slim), "PATH": os.defpath},
        )
        return json.loads(printed)


@contextmanager
def simulator(folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # A copy of the example, away from any .env that holds real keys.
    (folder / "devices.yaml").write_bytes(example_path().read_bytes())
    command = [sys.executable, "-m", "bridge", "sim", "--json", "--http", str(port), "--data", "."]
    environment = {"PINTALK_API_TOKEN": TOKEN, "PYTHONPATH": os.getcwd(), "HOME": str(folder)}
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        assert process.stdin and process.stdout
        process.stdin.write(b"status\n")
        process.stdin.flush()
        if not process.stdout.readline():  # it answers once the port is listening
            sys.exit("The simulator did not start.")
        yield f"http://127.0.0.1:{port}"


def checks(graphon: Graphon, folder: Path) -> Iterator[tuple[str, object, object]]:
    """Each claim, with what was seen and what was expected."""
    prompt = Prompt(BUILTIN, load_config(example_path()))
    inputs = prompt.inputs(AWKWARD)
    ran = graphon.run(export.workflow(MODEL), inputs.variables, f"<think>{PUMP}</think>{LAMP}")
    yield "--workflow: the model gets the one prompt", ran["prompt"], [inputs.system, AWKWARD]
    yield "--workflow: the answer comes without reasoning", ran["outputs"], {"answer": LAMP}

    with simulator(folder) as url:
        app = export.http_workflow(MODEL, url, prompt.whole())

        def post(text: str, answer: str, run: str) -> tuple[Any, Any]:
            ran = graphon.run(app, {"query": text}, answer, run)
            return ran["prompt"], json.loads(ran["outputs"]["result"])

        seen, result = post(AWKWARD, f"```json\n{LAMP}\n```", "first")
        yield "--http: the model gets the one prompt", seen, [prompt.whole().system, AWKWARD]
        yield "--http: the text arrives intact", result["text"], AWKWARD
        yield "--http: the pin moves", result["pins"]["desk"]["5"], 1
        _, result = post("don't water the plants", PUMP, "second")
        yield "--http: the guards hold a wrong plan", result["outcome"], "confirm"
        toggle = LAMP.replace("led on", "led toggle")
        levels = [
            post("toggle the desk lamp", toggle, "third")[1]["pins"]["desk"]["5"] for _ in "12"
        ]
        yield "--http: a run that is sent twice acts once", levels, [0, 0]


def main(python: str) -> int:
    failures = 0
    with TemporaryDirectory() as folder:
        for claim, seen, expected in checks(Graphon(python, Path(folder)), Path(folder)):
            failures += seen != expected
            print(f"ok    {claim}" if seen == expected else f"FAIL  {claim}: {seen!r}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
