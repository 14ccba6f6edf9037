"""How the firmware treats its radio, and when it dares a TLS handshake."""

import asyncio
import errno
from types import SimpleNamespace

import pytest

from bridge.boards.provision import identity
from bridge.sim.hardware import FakeHardware
from bridge.sim.network import Network
from firmware.links import mqtt, wifi
from tests.links.support import SECRETS, running, until, wifi_config


@pytest.fixture
async def board(monkeypatch):
    """An MQTT link's surroundings, with a broker that accepts connections and never answers."""
    monkeypatch.setattr(wifi, "POLL_S", 0)
    monkeypatch.setattr(mqtt, "FIRST_PAUSE_S", 0.001)
    monkeypatch.setattr(mqtt, "LONGEST_PAUSE_S", 0.001)
    monkeypatch.setattr(mqtt, "PING_S", 0.005)
    callers = []
    server = await asyncio.start_server(lambda _, writer: callers.append(writer), "127.0.0.1", 0)
    config = wifi_config(advertise=f"127.0.0.1:{server.sockets[0].getsockname()[1]}")
    hardware = FakeHardware("esp32")
    network = hardware.modules["network"] = Network()
    told = identity(config, "desk", SECRETS)
    link = mqtt.MqttLink(told, hardware)
    yield SimpleNamespace(
        link=link, told=told, hardware=hardware, radio=network.radio, callers=callers
    )
    await asyncio.sleep(0.01)
    server.close()
    for writer in callers:
        writer.close()


@pytest.mark.parametrize(
    ("status", "state"), [(15, "password"), (201, "unseen"), (211, "security"), (1001, "failed")]
)
async def test_an_esp32_s_reasons(board, status, state):
    board.radio.connect = lambda ssid, password: None
    board.radio.status = lambda: status
    async with running(board.link.run(None)):
        await until(lambda: board.link.diagnosis()["wifi"] == state)


async def test_it_keeps_trying_a_radio_that_raises(board):
    connect = board.radio.connect

    def broken(ssid, password):
        raise OSError("Wifi Internal Error")

    board.radio.connect = broken
    async with running(board.link.run(None)):
        await until(lambda: board.link.diagnosis()["wifi"] == "failed")
        board.radio.connect = connect
        await until(lambda: board.callers)


async def test_it_rejoins_when_the_network_is_dead_but_the_radio_says_otherwise(board):
    joins, connect = [], board.radio.connect
    board.radio.connect = lambda *login: (joins.append(login), connect(*login))
    async with running(board.link.run(None)):
        await until(lambda: len(joins) == 2)


async def test_tls_waits_until_no_timer_is_about_to_end(board):
    board.told["mqtt"]["tls"] = {"name": "localhost", "roots": [], "date": [2020, 1, 1]}
    clock = SimpleNamespace(datetime=lambda: (2030, 1, 1))
    board.hardware.modules["machine"].RTC = lambda: clock
    asked = []
    board.link.calm = lambda: asked.append(len(board.callers)) or len(asked) > 1
    async with running(board.link.run(None)):
        await until(lambda: board.callers)
    assert asked[:2] == [0, 0]


def pico_w(board, **env):
    told = identity(wifi_config(advertise="127.0.0.1"), "desk", SECRETS.overridden(**env))
    return wifi.Wifi(told | {"model": "pico_w"}, board.hardware)


async def test_a_pico_w_joins_a_network_that_offers_only_wpa3_and_then_tries_that_first(board):
    board.radio.security = board.radio.SEC_WPA3
    radio = pico_w(board)
    assert await radio.join()
    radio.leave()
    ways, connect = [], board.radio.connect
    board.radio.connect = lambda *login, **way: (ways.append(way), connect(*login, **way))
    assert await radio.join()
    assert ways == [{"security": board.radio.SEC_WPA3}]


@pytest.mark.parametrize("security", ["SEC_WPA_WPA2", "SEC_WPA3"])
async def test_a_wrong_password_is_named_under_either_security(board, security):
    board.radio.security = getattr(board.radio, security)
    radio = pico_w(board, WIFI_PASSWORD="last year's")
    assert not await radio.join()
    assert radio.state == "password"


@pytest.mark.parametrize(("env", "state"), [({}, "unseen"), ({"WIFI_COUNTRY": "jp"}, "joined")])
async def test_channel_13_needs_a_country(board, env, state):
    board.radio.channel = 13
    radio = pico_w(board, **env)
    await radio.join()
    assert radio.state == state


async def test_no_option_is_set_on_a_socket_whose_connection_was_refused(board, monkeypatch):
    """MicroPython's `open_connection` returns all the same, and the first read fails."""
    touched = []

    async def refused(*args):
        raise OSError(errno.ECONNRESET)

    async def open_connection(host, port):
        freed = SimpleNamespace(setsockopt=lambda *option: touched.append(option), close=int)
        stream = SimpleNamespace(s=freed, readexactly=refused, drain=refused, write=len)
        return stream, stream

    monkeypatch.setattr(asyncio, "open_connection", open_connection)
    async with running(board.link.run(None)):
        await until(lambda: board.link.diagnosis()["mqtt"] == "closed")
    assert not touched
