from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from bridge.cli.homeassistant import serve_homeassistant
from bridge.cli.wiring import open_bridge
from bridge.config import Secrets, parse_config
from tests.fakes.mosquitto import mosquitto  # noqa: F401

SETUP = Path(__file__).with_name("setup.yaml").read_text("utf-8")


@pytest.fixture
def broker(mosquitto):  # noqa: F811
    return mosquitto()


@pytest.fixture
def shown(broker, tmp_path):
    """A simulated bridge on that broker. `edit` changes its file."""

    @asynccontextmanager
    async def start(edit=lambda text: text):
        config, secrets = parse_config(edit(SETUP)), Secrets({})
        async with (
            open_bridge(config, secrets, config.catalog, tmp_path, simulated=True) as bridge,
            serve_homeassistant(bridge, secrets, broker.url),
        ):
            yield bridge

    return start
