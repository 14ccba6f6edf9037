import pytest

from tests.web.support import served


@pytest.fixture
async def site(example, tmp_path):
    async with served(example, tmp_path / "data") as running:
        yield running
