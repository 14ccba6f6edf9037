"""The examples in docs/phrases.md give the steps that stand beside them."""

import re
from pathlib import Path

import pytest
import yaml

from bridge.commands import Person, parse_typed
from bridge.config import example_path, parse_config
from bridge.engine import Gate
from tests.phrases.support import Listener

PAGE = (Path(__file__).parents[2] / "docs" / "phrases.md").read_text("utf-8")


def block(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def rows(heading):
    section = PAGE.split(f"## {heading}\n")[1].split("\n## ")[0]
    found = [row.split(" | ") for row in re.findall(r"^\| (.*) \|$", section, re.MULTILINE)[1:]]
    assert len(found) >= 5
    return found


def sentences(*cells):
    return [text for cell in cells for text in cell.split(" · ")]


@pytest.fixture(scope="module")
def listener():
    setup = yaml.load(example_path().read_text("utf-8"), yaml.BaseLoader)
    for key, added in yaml.load(block("yaml"), yaml.BaseLoader).items():
        setup[key] = setup.get(key, {}) | added
    return Listener(parse_config(yaml.dump(setup, sort_keys=False)))


@pytest.mark.parametrize("heading", ["Orders", "Times", "Jobs, rules and boards", "Questions"])
async def test_each_sentence_gives_its_steps(listener, heading):
    catalog = listener.config.catalog
    gate = Gate(catalog, listener.config)
    wrong = {}
    for english, japanese, runs in rows(heading):
        expected = tuple(parse_typed(catalog, line) for line in runs.strip("`").split("; "))
        for text in sentences(english, japanese):
            plan = await listener.plan(text)
            if (
                plan is None
                or tuple(catalog.read(s.command, s.args) for s in plan.steps) != expected
            ):
                wrong[text] = await listener.outcome(text)
            elif "date" not in expected[0].args:  # the gate has the real date
                gate.check(plan, Person("terminal", "me", "me", owner=True))
    assert wrong == {}


async def test_what_it_asks_about(listener):
    for cell, _ in rows("What it asks about"):
        for text in sentences(cell):
            assert (await listener.asks(text)).note.code.startswith("phrase_which"), text


async def test_what_waits_for_a_yes(listener):
    texts = [text for cell, _ in rows("What waits for a yes") for text in sentences(cell)]
    assert [text for text in texts if not (await listener.route(text)).doubts] == []


async def test_what_never_acts(listener):
    texts = [text for _, cell in rows("What never acts") for text in sentences(cell)]
    assert [text for text in texts if await listener.does(text)] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("feed the fish", "feed"),
        ("Could you feed my fish 30 grams, please?", "feed grams=30"),
        ("please feed the fish thirty grams every day at 8am", "feed grams=30 at=08:00 every=day"),
        ("in 10 minutes, feed the fish", "feed after=10m"),
        ("金魚に三十グラム餌をやってください", "feed grams=30"),
        ("毎朝8時に金魚に餌をやって", "feed at=08:00 every=day"),
        ("feed the fish at 8", "? phrase_which_time"),
        ("don't feed the fish", "-"),
        ("feed the fish?", "-"),
        ("feed the fish later", "-"),
        ("feed the fish many grams", "-"),
        ("金魚に餌をやってない", "-"),
    ],
)
async def test_a_plugins_sentences(with_plugin, text, expected):
    assert await with_plugin.outcome(text) == expected


@pytest.fixture(scope="module")
def with_plugin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    imports = "from typing import Annotated\nfrom bridge.commands import Range, command\n"
    (folder / "spoken_fish.py").write_text(imports + block("python"), "utf-8")
    return Listener(parse_config("plugins: [spoken_fish.py]", folder / "devices.yaml"))
