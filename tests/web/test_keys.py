"""Where the token and the page's key come from, and where they never go."""

import logging
import os
import socket
import sys

import pytest

from bridge.cli.common import Failure
from bridge.config import Secrets, parse_config
from tests.web.support import TOKEN, bearer, served

GUARDED = """
boards: {desk: {model: pico, link: serial, port: "loop://"}}
devices: {lock: {kind: relay, pin: 5, allow: []}}
"""


def is_private(path):
    return os.name != "posix" or path.stat().st_mode & 0o077 == 0


async def test_a_simulator_keeps_its_token_in_the_data_folder(example, tmp_path, caplog):
    caplog.set_level(logging.INFO, "bridge")
    (home := tmp_path / "home").mkdir()
    file, tokens = tmp_path / "data" / "http" / "token", set()
    for _ in range(2):
        secrets = Secrets.beside(home / "devices.yaml")
        async with served(example, tmp_path / "data", secrets=secrets) as site:
            tokens.add(token := file.read_text().strip())
            await site.say("status", headers=bearer(token))
            assert is_private(file) and is_private(file.with_name("address.json"))
            assert token not in file.with_name("address.json").read_text()
    assert (len(tokens), list(home.iterdir())) == (1, [])
    assert site.link in caplog.text and token not in caplog.text


@pytest.mark.parametrize("terminal", [True, False])
async def test_a_real_bridge_shows_the_pages_key_only_to_a_terminal(
    tmp_path, caplog, monkeypatch, terminal
):
    caplog.set_level(logging.INFO, "bridge")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    secrets = Secrets.beside(tmp_path / "devices.yaml")
    async with served(parse_config(GUARDED), tmp_path, secrets=secrets, simulated=False) as site:
        token = Secrets.beside(tmp_path / "devices.yaml").get("PINTALK_API_TOKEN")
        await site.say("status", headers=bearer(token))
    assert is_private(tmp_path / ".env")
    assert (site.link in caplog.text, token in caplog.text) == (terminal, False)


@pytest.mark.parametrize("simulated", [True, False])
async def test_only_the_simulators_page_is_the_owner(tmp_path, simulated):
    async with served(parse_config(GUARDED), tmp_path, simulated=simulated) as site:
        passed = [
            bool((await site.say("relay on lock", headers=key))["steps"])
            for key in (site.page, bearer(TOKEN))
        ]
    assert passed == [simulated, False]


async def test_a_link_to_real_boards_ends_with_its_run(tmp_path):
    async with served(parse_config(GUARDED), tmp_path, simulated=False) as first:
        pass
    async with served(parse_config(GUARDED), tmp_path, simulated=False) as second:
        assert (await second.http.get("/v1/devices", headers=first.page)).status_code == 401


async def test_the_simulators_link_outlasts_a_restart_unless_its_port_is_taken(tmp_path):
    async with served(parse_config(GUARDED), tmp_path) as first:
        pass
    async with served(parse_config(GUARDED), tmp_path) as second:
        assert second.link == first.link
    with socket.create_server(("127.0.0.1", first.port)):
        async with served(parse_config(GUARDED), tmp_path) as third:
            assert third.port != first.port


async def test_a_busy_port_is_a_clear_failure(example, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(Failure, match=f"Port {port} is in use"):
            async with served(example, tmp_path, port=port):
                pass
