"""The embedded broker: who gets in, what they may do, and each fault of amqtt's that it mends."""

import asyncio
import contextlib
import logging
import random
import socket
from asyncio.proactor_events import BaseProactorEventLoop
from types import MethodType, SimpleNamespace

import pytest

from bridge.boards import broker as embedded
from bridge.boards.addresses import Address
from bridge.boards.broker import EmbeddedBroker
from bridge.boards.keys import broker_password
from bridge.boards.link import LinkError
from bridge.boards.topics import BRIDGE_USER, all_logins
from tests.links.support import SECRET, connect, packet, publish, text, until, wifi_config

LOGINS = all_logins(wifi_config("desk", "shed"), SECRET)


@pytest.fixture
async def broker(caplog):
    broker = EmbeddedBroker(LOGINS)
    await broker.listen(Address("127.0.0.1", 0))
    yield broker
    await broker.close()
    assert not [record for record in caplog.get_records("call") if record.levelno >= logging.INFO]


@pytest.fixture
def join(broker, dial):
    async def join(user, **options):
        password = broker_password(SECRET, user)
        peer = await dial(broker.address.port, user=user, password=password, **options)
        assert peer.code == 0
        topic = "pintalk/+/up" if user == BRIDGE_USER else f"pintalk/{user}/down"
        assert await peer.subscribe(topic)
        return peer

    return join


@pytest.mark.parametrize(
    "login",
    [
        {"id": "anonymous"},
        {"user": "desk"},
        {"user": "desk", "password": ""},
        {"user": "desk", "password": "パスワード"},
        {"user": "desk", "password": broker_password(SECRET, "shed")},
        {"user": "desk", "password": broker_password("another secret", "desk")},
        {"user": "attic", "password": broker_password(SECRET, "attic")},
    ],
)
async def test_only_a_known_user_with_its_own_password_gets_in(broker, dial, login):
    peer = await dial(broker.address.port, **login)
    assert peer.code != 0
    assert await peer.packet() is None


async def test_frames_of_any_length_pass_both_ways_in_order(join):
    bridge, desk = await join(BRIDGE_USER), await join("desk")
    frames = [b"x" * size for size in range(1, 600)]
    for frame in frames:
        bridge.send(publish("pintalk/desk/down", frame))
        desk.send(publish("pintalk/desk/up", frame))
    for frame in frames:
        assert await desk.message() == ("pintalk/desk/down", frame)
        assert await bridge.message() == ("pintalk/desk/up", frame)


async def test_a_board_has_only_its_own_topics(join):
    bridge, desk, shed = await join(BRIDGE_USER), await join("desk"), await join("shed")
    for topic in ("#", "pintalk/+/up", "pintalk/+/down", "pintalk/shed/down", "pintalk/desk/up"):
        assert not await desk.subscribe(topic)
    for topic in ("pintalk/shed/down", "pintalk/shed/up", "pintalk/desk/down", "other"):
        desk.send(publish(topic, b"forged"))
    for peer in (desk, shed, bridge):
        await peer.ping()


async def test_a_client_that_falls_silent_is_dropped(join):
    desk = await join("desk", keepalive=1)
    assert await desk.packet() is None


async def test_a_board_that_returns_replaces_its_old_connection(join):
    bridge = await join(BRIDGE_USER)
    old = await join("desk", will=("pintalk/desk/up", "offline"))
    new = await join("desk")
    assert await old.packet() is None
    bridge.send(publish("pintalk/desk/down", b"hello"))
    assert await new.message() == ("pintalk/desk/down", b"hello")
    await bridge.ping()


async def test_nobody_else_can_take_a_live_client_s_id(broker, join, dial):
    bridge, desk = await join(BRIDGE_USER), await join("desk", id="desk")
    assert (await dial(broker.address.port, user="desk", password="no", id="desk")).code != 0
    await join("shed", id="desk")
    bridge.send(publish("pintalk/desk/down", b"hello"))
    assert await desk.message() == ("pintalk/desk/down", b"hello")


async def test_nothing_is_kept_for_a_client_that_comes_later(broker, join):
    bridge, away = await join(BRIDGE_USER), await join("desk", clean=False)
    away.writer.close()
    await until(lambda: len(broker._clients) == 1)
    bridge.send(publish("pintalk/desk/down", b"late", retain=True))
    await bridge.ping()
    await (await join("shed")).ping()
    await (await join("desk", clean=False)).ping()


async def test_a_will_cannot_reach_another_board(broker, join):
    shed = await join("shed")
    desk = await join("desk", will=("pintalk/shed/down", "forged"))
    desk.writer.transport.abort()
    await until(lambda: len(broker._clients) == 1)
    await shed.ping()
    await (await join("shed")).ping()


@pytest.mark.parametrize("logged_in", [False, True])
async def test_a_huge_packet_is_refused_on_its_header_alone(broker, join, dial, logged_in):
    peer = await join("desk") if logged_in else await dial(broker.address.port)
    peer.send(packet(0x30 if logged_in else 0x10, bytes(5_000_000))[:5])
    async with asyncio.timeout(embedded.LOGIN_TIMEOUT / 2):
        assert await peer.packet() is None


async def test_what_follows_a_bad_topic_is_not_read_as_a_packet(join):
    desk = await join("desk")
    desk.send(publish("pintalk/+/up", b"\x82\xff\xff\xff\x7f") + packet(0xC0))
    assert await desk.packet() is None


async def test_a_client_that_leaves_as_it_arrives_is_forgotten(broker, dial):
    peer = await dial(broker.address.port)
    peer.send(connect("desk", broker_password(SECRET, "desk")) + packet(0xE0))
    peer.writer.write_eof()
    while await peer.packet():
        pass
    await until(lambda: not broker._clients)


async def test_a_socket_that_never_logs_in_is_dropped(broker, dial, monkeypatch):
    monkeypatch.setattr(embedded, "LOGIN_TIMEOUT", 0.05)
    assert await (await dial(broker.address.port)).packet() is None


async def test_a_board_that_stops_reading_is_dropped_and_holds_nobody_up(broker, join):
    bridge, desk = await join(BRIDGE_USER), await join("desk")
    desk.writer.transport.pause_reading()
    for _ in range(200):
        bridge.send(publish("pintalk/desk/down", bytes(4000)) * 100)
        await bridge.ping()
        if len(broker._clients) == 1:
            return
    pytest.fail("80 MB are waiting for one board")


async def test_it_closes_at_once_whatever_its_clients_are_doing(dial):
    tasks = asyncio.all_tasks()
    broker = EmbeddedBroker(LOGINS)
    await broker.listen(Address("127.0.0.1", 0))
    port = broker.address.port
    mute, half = await dial(port), await dial(port)
    half.send(connect("desk", "x")[:9])
    desk = await dial(port, user="desk", password=broker_password(SECRET, "desk"))
    async with asyncio.timeout(embedded.LOGIN_TIMEOUT / 2):
        await broker.close()
    assert [await peer.packet() for peer in (mute, half, desk)] == [None] * 3
    assert asyncio.all_tasks() == tasks


async def test_damaged_packets_end_only_their_own_connection(broker, join, dial):
    bridge, shed, rng = await join(BRIDGE_USER), await join("shed"), random.Random(1)
    login = connect("desk", broker_password(SECRET, "desk"))
    whole = login + packet(0x82, b"\0\1" + text("pintalk/desk/down") + b"\0")
    whole += publish("pintalk/desk/down", b"frame") + packet(0xA2, b"\0\2" + text("a")) + login
    for _ in range(150):
        data = bytearray(whole)
        start = rng.choice([0, len(login)])
        for _ in range(rng.randint(1, 4)):
            data[rng.randrange(start, len(data))] = rng.randrange(256)
        peer = await dial(broker.address.port)
        peer.send(data)
        with contextlib.suppress(OSError):  # it may have been dropped already
            peer.writer.write_eof()
        while await peer.packet():
            pass
    bridge.send(publish("pintalk/shed/down", b"hello"))
    assert await shed.message() == ("pintalk/shed/down", b"hello")
    await until(lambda: len(broker._clients) == len(broker.sessions) == 2)


async def test_a_busy_port_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(LinkError, match=f"Port {port} is taken.*mqtt://localhost:{port}"):
            await EmbeddedBroker(LOGINS).listen(Address("127.0.0.1", port))


async def test_a_client_that_resets_during_accept_does_not_end_the_listener(dial, monkeypatch):
    """The loop is given the accepting code of Windows' loop, which closes a listener on errors."""
    loop, accept = asyncio.get_running_loop(), socket.socket.accept
    proactor = SimpleNamespace(accept=lambda sock: loop.create_task(loop.sock_accept(sock)))
    windows = MethodType(BaseProactorEventLoop._start_serving, loop)
    for name, value in (
        ("_proactor", proactor),
        ("_accept_futures", {}),
        ("_start_serving", windows),
    ):
        monkeypatch.setattr(loop, name, value, raising=False)

    def reset_once(listener):
        accept(listener)[0].close()
        monkeypatch.setattr(socket.socket, "accept", accept)
        raise OSError(22, "The specified network name is no longer available")

    monkeypatch.setattr(socket.socket, "accept", reset_once)
    broker = EmbeddedBroker(LOGINS)
    await broker.listen(Address("127.0.0.1", 0))
    assert await (await dial(broker.address.port)).packet() is None
    peer = await dial(broker.address.port, user="desk", password=broker_password(SECRET, "desk"))
    assert peer.code == 0
    await broker.close()
