import pytest


@pytest.fixture(autouse=True)
def at_a_known_hour(afternoon):
    pass
