import logging
from contextlib import AsyncExitStack

import pytest

from bridge.chat.discord import bot, client, delivery, missed, notices, panels, replies, run
from tests.discord.club import open_club
from tests.fakes.dify import FakeDify
from tests.fakes.discord import TOKEN, FakeDiscord


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(client, "GUILDS_WITHIN", 0.05)
    monkeypatch.setattr(run, "FIRST_PAUSE", 0.01)
    monkeypatch.setattr(run, "LONGEST_PAUSE", 0.1)
    monkeypatch.setattr(run, "READY_WITHIN", 30)
    monkeypatch.setattr(bot, "TICK", 0.01)
    monkeypatch.setattr(missed, "RETRY_AFTER", 0.01)
    monkeypatch.setattr(replies, "LOOK_EVERY", 0.01)
    monkeypatch.setattr(panels, "PAUSE", 0.01)
    monkeypatch.setattr(notices, "RETRY_AFTER", 0.01)
    monkeypatch.setattr(notices, "GATHER", 0.05)
    monkeypatch.setattr(delivery, "RETRY_AFTER", (0.01, *[0.1] * 100))


@pytest.fixture
async def discord(caplog):
    """Every test also proves that no limit is broken, nothing crashes and no token is logged."""
    caplog.set_level(logging.DEBUG, "bridge")
    async with FakeDiscord() as fake:
        yield fake
    records = caplog.get_records("call") + caplog.records
    assert fake.complaints == []
    assert [record for record in records if record.levelno >= logging.ERROR] == []
    assert TOKEN not in "".join(map(logging.Formatter().format, records))


@pytest.fixture
async def make_club(discord, tmp_path):
    async with AsyncExitStack() as stack:

        async def make(*args, start=True, **kwargs):
            club = await stack.enter_async_context(open_club(discord, tmp_path, *args, **kwargs))
            if start:
                await club.start()
            return club

        yield make


@pytest.fixture
async def club(make_club):
    return await make_club()


@pytest.fixture
def dify():
    with FakeDify() as fake:
        yield fake
        fake.release.set()
