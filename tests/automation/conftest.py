import logging

import pytest

from tests.automation.home import Home


@pytest.fixture
async def home(tmp_path, caplog):
    home = Home(tmp_path)
    yield home
    await home.stack.aclose()
    crashes = [r for r in caplog.get_records("call") if r.levelno >= logging.ERROR and r.exc_info]
    assert not crashes
