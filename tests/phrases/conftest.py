import pytest

from tests.phrases.support import Listener, listening_to


@pytest.fixture(scope="session")
def greenhouse(example):
    return Listener(example)


@pytest.fixture(scope="session")
def workshop():
    return listening_to("workshop")


@pytest.fixture(scope="session")
def bedroom(workshop):
    """The workshop, with the bedroom as its default room."""
    return Listener(workshop.config.model_copy(update={"default_room": "bedroom"}))


@pytest.fixture(autouse=True)
def at_a_known_hour(afternoon):
    pass
