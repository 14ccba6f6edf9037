"""`check --live` against a simulated board on a real port, and a fake Dify."""

import asyncio

import pytest

from bridge.boards.provision import identity
from bridge.cli import live
from bridge.config import BUILTIN, Secrets, parse_config
from bridge.sim.board import SimulatedBoard
from bridge.store import Database
from tests.fakes.dify import FakeDify, answer


@pytest.fixture
def check(tmp_path, capsys):
    async def check(text, **env):
        args = parse_config(text), Secrets(env), BUILTIN, tmp_path
        return await asyncio.to_thread(live.check_live, *args), capsys.readouterr().out

    return check


@pytest.fixture
async def board():
    board = SimulatedBoard("esp32")
    board.port = await board.cable.plug()
    yield board
    await board.power_off()
    await board.cable.unplug()


async def test_a_board_that_answers_passes_unless_a_bridge_has_it(check, board, tmp_path):
    text = f"boards: {{desk: {{model: esp32, link: serial, port: '{board.port}'}}}}"
    board.power_on(identity(parse_config(text), "desk", Secrets({})))
    healthy, said = await check(text)
    assert healthy and "✓ desk is online" in said
    with Database(tmp_path):
        healthy, said = await check(text)
    assert not healthy and "Another pintalk" in said


async def test_a_wifi_board_is_asked_over_usb_what_is_wrong(
    check, board, monkeypatch, unused_tcp_port
):
    monkeypatch.setattr(live, "BOARD_PATIENCE", 0.2)
    text = f"""
    boards: {{desk: {{model: esp32, link: mqtt, port: '{board.port}'}}}}
    mqtt: {{listen: '127.0.0.1:{unused_tcp_port}', advertise: '127.0.0.1:1'}}
    """
    env = {"PINTALK_SECRET": "s" * 43, "WIFI_SSID": "elsewhere", "WIFI_PASSWORD": "12345678"}
    board.power_on(identity(parse_config(text), "desk", Secrets(env)))
    healthy, said = await check(text, **env)
    assert not healthy and "5 GHz" in said


async def test_dify_resolves_a_real_sentence(check):
    with FakeDify() as dify:
        healthy, said = await check("", **dify.env)
        assert not healthy and "no command" in said
        dify.answers[live.SENTENCE] = answer("listbrands")
        assert (await check("", **dify.env))[0]
        healthy, said = await check("", **dify.env | {"DIFY_API_KEY": "app-wrong"})
        assert not healthy and "DIFY_API_KEY" in said
