"""Each recipe starts, and does what its page says."""

import json
import re
import subprocess
import sys

import pytest

from bridge.cli.common import load
from bridge.cli.wiring import open_resolver
from bridge.config import load_config
from bridge.config.examples import recipes


def pintalk(folder, *arguments, typed=""):
    command = [sys.executable, "-m", "bridge", *arguments]
    return subprocess.run(command, cwd=folder, input=typed, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("path", recipes().values(), ids=recipes())
async def test_its_sentences_are_understood_and_its_diagram_has_every_pin(path):
    page, setup = path.with_name("README.md").read_text("utf-8"), load(path)
    wiring, sentences = re.findall(r"```text\n(.*?)```", page, re.DOTALL)
    for device in setup[0].devices.values():
        for pin in device.pins:
            assert re.search(rf"(?<![0-9]){str(pin).replace('bank.', 'P')}\b", wiring), device.name
    async with open_resolver(*setup, ["phrases"]) as resolver:
        for sentence in sentences.splitlines():
            result = (await resolver.resolve(sentence)).result
            assert result.steps and (result.router != "tolerant" or result.outcome == "run"), (
                sentence
            )


def test_sim_runs_one_and_init_starts_from_one(tmp_path):
    before = sorted(recipes()["plugs"].parent.iterdir())
    ran = pintalk(tmp_path, "sim", "--json", "--example", "plugs", typed="turn on the coffee\n")
    assert json.loads(ran.stdout)["steps"][0]["status"] == "done"
    assert (sorted(recipes()["plugs"].parent.iterdir()), list(tmp_path.iterdir())) == (before, [])

    assert pintalk(tmp_path, "init", "--example", "Japanese Home").returncode == 0
    assert "カーテン" in load_config(tmp_path / "devices.yaml").devices
    assert (tmp_path / ".env").exists() and (tmp_path / "README.md").exists()
    wrong = pintalk(tmp_path, "sim", "--example", "aquarim")
    assert (wrong.returncode, "Did you mean `aquarium`?" in wrong.stderr) == (2, True)
