"""The examples in docs/phrases.md do what their heading says."""

import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "phrases.md").read_text("utf-8")


def examples(heading, columns):
    section = PAGE.split(f"## {heading}\n")[1].split("\n## ")[0]
    rows = [row.split(" | ") for row in re.findall(r"^\| (.*) \|$", section, re.MULTILINE)[1:]]
    return [text for row in rows for cell in row[columns] for text in cell.split(" · ")]


@pytest.mark.parametrize("heading", ["Orders", "Times", "Questions, jobs and brands"])
async def test_what_one_can_say_is_understood(greenhouse, heading):
    texts = examples(heading, slice(1, 3))
    assert len(texts) >= 10
    assert [text for text in texts if not await greenhouse.does(text)] == []


async def test_what_waits_for_a_yes(greenhouse):
    texts = [text.split(", with no")[0] for text in examples("What waits for a yes", slice(1))]
    assert len(texts) >= 5
    assert [text for text in texts if not (await greenhouse.route(text)).doubts] == []


async def test_what_never_acts(greenhouse):
    texts = examples("What never acts", slice(1, 2))
    assert len(texts) >= 15
    assert [text for text in texts if await greenhouse.does(text)] == []
