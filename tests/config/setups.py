"""Small configs, and the problems found in them."""

from textwrap import dedent

import pytest

from bridge.config import ConfigError, parse_config


def setup(*devices, model="esp32", link="serial", board="", more=""):
    """One board `b` on line 2, and devices d0, d1, ... on lines 4, 5, ..."""
    entries = "".join(f"  d{n}: {{{keys}}}\n" for n, keys in enumerate(devices))
    boards = f"boards:\n  b: {{model: {model}, link: {link}, {board}}}\n"
    return f"{boards}devices:\n{entries}{dedent(more)}"


def problems(text):
    with pytest.raises(ConfigError) as caught:
        parse_config(dedent(text))
    return str(caught.value).splitlines()


def assert_problem(text, line, *words):
    """There is exactly one problem: one mistake must not bring others in its train."""
    (problem,) = problems(text)
    assert problem.startswith(f"devices.yaml:{line}: "), problem
    assert [word for word in words if word not in problem] == [], problem
