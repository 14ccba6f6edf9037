"""The firmware's Wi-Fi and MQTT client, under real MicroPython and as the simulator runs it."""

import asyncio
import calendar
import contextlib
import json
import random
import socket
import sys
from pathlib import Path

import pytest

from bridge.boards.provision import identity
from bridge.boards.topics import all_logins
from bridge.boards.transport import open_links
from tests.fakes.mosquitto import free_port, make_certificates
from tests.links.support import (
    SECRET,
    SECRETS,
    Heard,
    Peer,
    packet,
    publish,
    text,
    until,
    wifi_config,
)

HERE = Path(__file__).parent
DOWN, UP = "pintalk/desk/down", "pintalk/desk/up"
WELCOME = packet(0x20, b"\0\0") + packet(0x90, b"\0\1\0")


class Servers(asyncio.DatagramProtocol):
    """DNS and NTP on one loopback port. It knows the names in `hosts`, and the time if set."""

    def __init__(self):
        self.hosts, self.time, self.queries = {}, None, []

    def connection_made(self, transport):
        self.transport, self.port = transport, transport.get_extra_info("sockname")[1]

    def datagram_received(self, query, sender):
        self.queries.append(query)
        if len(query) == 48 and self.time:
            seconds = (calendar.timegm(self.time) + 2208988800) % 2**32
            reply = b"\x24\2" + bytes(22) + query[40:] + bytes(8) + seconds.to_bytes(4, "big")
            self.transport.sendto(reply + bytes(4), sender)
        for host, address in self.hosts.items():
            if b"".join(text(label)[1:] for label in host.split(".")) + b"\0" == query[12:-4]:
                alias = b"\xc0\x0c\0\5\0\1\0\0\0\x3c\0\5\2lb\xc0\x0c"
                record = b"\2lb\xc0\x0c\0\1\0\1\0\0\0\x3c\0\4" + socket.inet_aton(address)
                head = query[:2] + b"\x81\x80\0\1\0\2\0\0\0\0"
                self.transport.sendto(head + query[12:] + alias + record, sender)


@pytest.fixture
async def servers():
    loop = asyncio.get_running_loop()
    transport, servers = await loop.create_datagram_endpoint(Servers, ("127.0.0.1", 0))
    yield servers
    transport.close()


class EchoBoard:
    def __init__(self, process):
        self.process, self.reports = process, []
        self.reading = asyncio.create_task(self.read())

    async def read(self):
        async for line in self.process.stdout:
            self.reports.append(json.loads(line) if line.startswith(b"{") else {"noise": line})

    async def says(self, **expected):
        def said():
            assert self.process.returncode is None, [r for r in self.reports if "noise" in r]
            return next((r for r in self.reports if expected.items() <= r.items()), None)

        self.reports.clear()
        return await until(said)


@pytest.fixture(params=["micropython", "cpython"])
async def boot(request, tool, servers, scripted):  # so that a board ends before its servers
    python = [tool("micropython")] if request.param == "micropython" else [sys.executable, "-u"]
    boards = []

    async def boot(config, secrets=SECRETS, **options):
        told = identity(config, "desk", secrets)
        if "tls" in told["mqtt"]:
            told["mqtt"]["tls"].update(ntp=["127.0.0.1", servers.port], date=[2030, 6, 15])
        orders = [str(HERE.parents[1]), told, {"dns_port": servers.port, **options}]
        process = await asyncio.create_subprocess_exec(
            *python,
            HERE / "echo_board.py",
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        process.stdin.write(json.dumps(orders).encode() + b"\n")
        process.stdin.close()
        boards.append(EchoBoard(process))
        return boards[-1]

    yield boot
    for board in boards:
        if board.process.returncode is None:
            board.process.kill()
        await asyncio.gather(board.process.wait(), board.reading)


@pytest.fixture
async def scripted():
    """A broker that the test plays by hand. `next()` is the next client, after its CONNECT."""
    waiting, peers = asyncio.Queue(), []

    def accept(reader, writer):
        peers.append(Peer(reader, writer))
        waiting.put_nowait(peers[-1])

    async def next_client():
        peer = await asyncio.wait_for(waiting.get(), 30)
        assert (await peer.packet())[0] == 0x10
        return peer

    server = await asyncio.start_server(accept, "127.0.0.1", 0)
    server.port, server.next = server.sockets[0].getsockname()[1], next_client
    server.config = wifi_config(advertise=f"127.0.0.1:{server.port}")
    yield server
    server.close()
    for peer in peers:
        peer.writer.transport.abort()


async def echoed(peer):
    while (received := await peer.packet())[0] != 0x30:
        pass
    return received[1].removeprefix(text(UP))


async def test_it_follows_mosquitto_through_a_restart(boot, mosquitto):
    broker = mosquitto(logins=all_logins(wifi_config(), SECRET))
    config = wifi_config(url=broker.url, advertise="127.0.0.1")
    board = await boot(config)
    async with open_links(config, SECRETS) as links:
        heard = Heard(links["desk"])
        for restart in (True, False):
            report = await board.says(mqtt="connected")
            await until(lambda: heard.up)
            for size in (1, 64, 107, 108, 109, 511):
                links["desk"].send(b"x" * size)
                await until(lambda size=size: b"<" + b"x" * size in heard.frames)
            if restart:
                broker.kill()
                await board.says(mqtt="closed")
                heard.frames.clear()
                broker.start()
    assert report["radio"] == {"pm": 0x10, "reconnects": 3}


async def test_only_fresh_messages_of_a_frame_s_size_are_frames(boot, scripted):
    await boot(scripted.config)
    peer = await scripted.next()
    peer.send(WELCOME + publish(DOWN, b"retained", retain=True) + publish(DOWN, b""))
    peer.send(publish("pintalk/shed/down", b"not ours"))
    peer.send(publish(DOWN, publish(DOWN, b"inside a huge one") * 5000))
    for byte in publish(DOWN, b"a byte at a time"):
        peer.send(bytes([byte]))
        await asyncio.sleep(0.001)
    assert [await echoed(peer), await echoed(peer)] == [b"<", b"<a byte at a time"]


async def test_it_pings_and_leaves_a_broker_that_has_fallen_silent(boot, scripted):
    board = await boot(scripted.config, ping_s=0.15)
    peer = await scripted.next()
    peer.send(WELCOME + publish(DOWN, b"half a packet")[:9])
    kinds = []
    while received := await peer.packet():
        kinds.append(received[0])
    assert 0xC0 in kinds
    await board.says(mqtt="silent")
    await scripted.next()


async def test_a_refused_login_and_a_refused_topic_are_told_apart(boot, scripted):
    board = await boot(scripted.config)
    (await scripted.next()).send(packet(0x20, b"\0\5"))
    await board.says(mqtt="login")
    (await scripted.next()).send(packet(0x20, b"\0\0") + packet(0x90, b"\0\1\x80"))
    await board.says(mqtt="access")


async def test_damaged_streams_never_crash_it(boot, scripted):
    board, rng = await boot(scripted.config, pause_s=0), random.Random(2)
    whole = WELCOME + publish(DOWN, b"frame") + packet(0xD0) + publish(DOWN, bytes(130))
    for _ in range(150):
        data = bytearray(whole[: rng.choice([len(whole), rng.randrange(1, len(whole))])])
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(min(len(data), 50))
            data[at : at + 1] = bytes([rng.choice([0, 255, rng.randrange(256)])]) * rng.randint(
                1, 5
            )
        peer = await scripted.next()
        peer.send(data)
        with contextlib.suppress(OSError):  # it may have hung up already
            peer.writer.write_eof()
    peer = await scripted.next()
    peer.send(WELCOME + publish(DOWN, b"alive"))
    assert [await echoed(peer), await echoed(peer)] == [b"<", b"<alive"]
    await board.says(mqtt="connected")


@pytest.mark.parametrize(
    ("wrong", "state"), [("WIFI_PASSWORD", "password"), ("WIFI_SSID", "unseen")]
)
async def test_why_wifi_fails(boot, wrong, state):
    secrets = SECRETS.overridden(**{wrong: "something else"})
    board = await boot(wifi_config(advertise=f"127.0.0.1:{free_port()}"), secrets)
    await board.says(wifi=state)


@pytest.mark.parametrize("host", ["broker.example", "pi.local"])
async def test_a_name_is_looked_up_while_other_tasks_run(boot, scripted, servers, host):
    board = await boot(wifi_config(advertise=f"{host}:{scripted.port}"), poll_s=0.003)
    await until(lambda: servers.queries)
    await board.says(mqtt="dns")
    servers.hosts[host] = "127.0.0.1"
    peer = await scripted.next()
    servers.hosts.clear()  # the address is remembered
    peer.writer.close()
    await scripted.next()


async def test_tls_is_verified_with_the_time_from_a_server(boot, mosquitto, servers):
    broker = mosquitto(logins=all_logins(wifi_config(), SECRET), tls=True)
    config = wifi_config(url=broker.url, ca_file=broker.ca_file, advertise="127.0.0.1")
    servers.time = (2040, 2, 3, 4, 5, 6)  # after NTP's counter wraps
    async with open_links(config, SECRETS) as links:
        heard = Heard(links["desk"])
        await until(lambda: heard.up)
        board = await boot(config, poll_s=0.05)
        assert (await board.says(mqtt="connected"))["clock"] == [2040, 2, 3, 0, 4, 5, 6, 0]
        for number in range(10):
            links["desk"].send(b"%d" % number * 100)
        await until(lambda: heard.frames[1:] == [b"<" + b"%d" % n * 100 for n in range(10)])


@pytest.mark.parametrize("wrong", ["signer", "name"])
async def test_tls_refuses_another_s_certificate(boot, mosquitto, tool, tmp_path, wrong):
    broker = mosquitto(tls=True)
    url, ca_file = broker.url.replace("localhost", "other.example"), broker.ca_file
    if wrong == "signer":
        url, ca_file = broker.url, make_certificates(tool("openssl"), tmp_path)
    board = await boot(wifi_config(url=url, ca_file=ca_file, advertise="127.0.0.1"), poll_s=0.001)
    report = await board.says(mqtt="certificate")
    assert report["detail"] and report["clock"] == [2030, 6, 15, 0, 23, 59, 59, 0]
