import asyncio
import logging

import pytest

from benchmarks.rig import VirtualLoop
from tests.automation.home import Home


class _Loop(VirtualLoop):
    """The database's work is done in its turn, on the loop, so that no test waits for real."""

    def run_in_executor(self, executor, func, *args):
        future = self.create_future()

        def work():
            if not future.cancelled():
                try:
                    future.set_result(func(*args))
                except Exception as error:
                    future.set_exception(error)

        self.call_soon(work)
        return future


def pytest_asyncio_loop_factories(config, item):
    real = getattr(item.module, "REAL_TIME", False)
    return {"loop": asyncio.new_event_loop if real else _Loop}


@pytest.fixture
async def home(tmp_path, caplog):
    home = Home(tmp_path)
    yield home
    await home.stack.aclose()
    crashes = [r for r in caplog.get_records("call") if r.levelno >= logging.ERROR and r.exc_info]
    assert not crashes
