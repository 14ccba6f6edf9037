import os
import shutil
import socket
import time
from datetime import datetime
from ipaddress import ip_address

import pytest

from bridge.config import example_path, load_config

SETTINGS = ("DISCORD_", "DIFY_", "OPENAI_", "MQTT_", "WIFI_", "PINTALK_SECRET", "PINTALK_API_")


@pytest.fixture(autouse=True)
def sealed(monkeypatch, tmp_path_factory):
    """No test sees the developer's secrets or data, or connects beyond loopback."""
    for name in [name for name in os.environ if name.startswith(SETTINGS)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    connect = socket.socket.connect

    def loopback_only(self, address):
        if self.family in (socket.AF_INET, socket.AF_INET6):
            assert address[0] == "localhost" or ip_address(address[0]).is_loopback, address
        return connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", loopback_only)


@pytest.fixture
def afternoon(monkeypatch):
    """Three o'clock on a Tuesday, in the example's zone. What "at 6" means goes by the hour."""
    wall = time.time
    offset = datetime.fromisoformat("2030-01-01T15:00+09:00").timestamp() - wall()
    monkeypatch.setattr(time, "time", lambda: wall() + offset)


@pytest.fixture(scope="session")
def example():
    return load_config(example_path())


@pytest.fixture(scope="session")
def tool():
    """Find an outside program. Without it a test is skipped, except in CI, where it fails."""

    def find(name):
        path = shutil.which(name)
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return path

    return find
