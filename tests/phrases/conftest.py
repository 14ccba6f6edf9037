from pathlib import Path

import pytest

from bridge.config import load_config
from tests.phrases.support import Listener


@pytest.fixture(scope="session")
def greenhouse(example):
    return Listener(example)


@pytest.fixture(scope="session")
def workshop():
    return Listener(load_config(Path(__file__).with_name("workshop.yaml")))


@pytest.fixture(scope="session")
def bedroom(workshop):
    """The workshop, with the bedroom as its default room."""
    return Listener(workshop.config.model_copy(update={"default_room": "bedroom"}))
