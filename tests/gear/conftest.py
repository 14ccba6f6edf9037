from functools import partial

import pytest

from tests.gear.support import opened


@pytest.fixture
def home_of(tmp_path, monkeypatch):
    return partial(opened, tmp_path, monkeypatch)
