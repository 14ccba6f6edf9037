"""The bridge's MQTT links, on the embedded broker and on Mosquitto."""

import asyncio
import socket

import pytest

from bridge.boards import mqtt_client
from bridge.boards.addresses import Address, listen_address
from bridge.boards.keys import broker_password
from bridge.boards.topics import Login, all_logins
from bridge.boards.transport import open_links
from bridge.config import Board, Config, Secrets, parse_config
from tests.fakes.mosquitto import free_port, make_certificates
from tests.links.support import SECRET, SECRETS, Heard, packet, publish, until, wifi_config


async def test_boards_share_one_connection_and_each_hears_only_its_own(dial):
    async with open_links(wifi_config("desk", "温室/#", listen="127.0.0.1:0"), SECRETS) as links:
        assert not links["desk"].send(b"too early")
        desk, other = Heard(links["desk"]), Heard(links["温室/#"])
        await until(lambda: desk.up and other.up)
        user = "%E6%B8%A9%E5%AE%A4%2F%23"
        board = await dial(links.broker_port, user=user, password=broker_password(SECRET, user))
        assert await board.subscribe(f"pintalk/{user}/down")
        assert links["desk"].send(b"not yours") and links["温室/#"].send(b"yours")
        assert (await board.message())[1] == b"yours"
        board.send(publish(f"pintalk/{user}/up", b"answer"))
        await until(lambda: other.frames)
        assert (desk.frames, other.frames) == ([], [b"answer"])
        raw = links["desk"]._connection.client._client.opened.transport.get_extra_info("socket")
        assert raw.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


async def test_a_callback_that_raises_does_not_end_the_connection(mosquitto, dial, caplog):
    broker, frames, changes = mosquitto(), [], []

    async with open_links(wifi_config(url=broker.url), SECRETS) as links:
        links["desk"].start(lambda frame: frames.append(frame) + 1, changes.append)
        await until(lambda: changes)
        board = await dial(broker.port, id="board")
        board.send(publish("pintalk/desk/up", b"one") + publish("pintalk/desk/up", b"two"))
        await until(lambda: len(frames) == 2)
    assert changes == [True]
    assert "callback failed" in caplog.text


async def test_retained_empty_and_oversized_messages_are_not_frames(mosquitto, dial):
    broker = mosquitto()
    board = await dial(broker.port, id="board")
    board.send(publish("pintalk/desk/up", b"stale", retain=True))
    await board.ping()
    async with open_links(wifi_config(url=broker.url), SECRETS) as links:
        heard = Heard(links["desk"])
        await until(lambda: heard.up)
        for payload in (b"", bytes(300_000), b"fresh"):
            board.send(publish("pintalk/desk/up", payload))
        assert await until(lambda: heard.frames) == [b"fresh"]


async def test_nothing_sent_during_an_outage_arrives_after_it(mosquitto, dial):
    broker = mosquitto()
    async with open_links(wifi_config(url=broker.url), SECRETS) as links:
        link, heard = links["desk"], Heard(links["desk"])
        await until(lambda: heard.up)
        broker.kill()
        await until(lambda: "There is no broker at" in (link.trouble or ""))
        assert not heard.up and not link.send(b"late")
        broker.start()
        board = await dial(broker.port, id="board")
        await board.subscribe("pintalk/desk/down")
        await until(lambda: heard.up)
        assert link.trouble is None and link.send(b"fresh")
        assert (await board.message())[1] == b"fresh"
        board.send(publish("pintalk/desk/up", b"subscribed again"))
        await until(lambda: heard.frames)


@pytest.mark.parametrize(
    ("answer", "trouble"),
    [
        (b"", "does not answer"),
        (packet(0x20, b"\0\0") + packet(0x90, b"\0\1\0"), "does not answer"),
        (packet(0x20, b"\0\0") + packet(0x90, b"\0\1\x80"), "access rules"),
        (b"HTTP/1.1 400 Bad Request\r\n" * 9, "closed the connection"),
    ],
)
async def test_a_broker_that_misbehaves_is_left_and_named(monkeypatch, answer, trouble):
    monkeypatch.setattr(mqtt_client, "KEEPALIVE", 1)

    async def serve(reader, writer):
        await reader.read(1)
        writer.write(answer)
        try:
            await reader.read()
        finally:
            writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        url = f"mqtt://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        async with open_links(wifi_config(url=url), SECRETS) as links:
            heard = Heard(links["desk"])
            assert trouble in await until(lambda: links["desk"].trouble)
            assert not heard.up


async def test_an_account_on_an_outside_broker(mosquitto):
    broker = mosquitto(logins=[Login("maker", "right")])
    secrets = SECRETS.overridden(MQTT_USERNAME="maker", MQTT_PASSWORD="wrong")
    async with open_links(wifi_config(url=broker.url), secrets) as links:
        Heard(links["desk"])
        trouble = await until(lambda: links["desk"].trouble)
        assert "refused the login of maker" in trouble and "wrong" not in trouble
    secrets = secrets.overridden(MQTT_PASSWORD="right")
    async with open_links(wifi_config(url=broker.url), secrets) as links:
        heard = Heard(links["desk"])
        await until(lambda: heard.up)


async def test_tls_checks_the_signer_and_the_name(mosquitto, tool, tmp_path):
    broker = mosquitto(logins=all_logins(wifi_config(), SECRET), tls=True)

    async def trouble(url, ca_file):
        async with open_links(wifi_config(url=url, ca_file=ca_file), SECRETS) as links:
            heard = Heard(links["desk"])
            await until(lambda: heard.changes)
            return links["desk"].trouble

    assert await trouble(broker.url, broker.ca_file) is None
    assert "not trusted" in await trouble(broker.url, None)
    assert "not trusted" in await trouble(broker.url, make_certificates(tool("openssl"), tmp_path))
    assert "mismatch" in await trouble(f"mqtts://127.0.0.1:{broker.port}", broker.ca_file)
    assert "use mqtt://" in await trouble(f"mqtts://localhost:{mosquitto().port}", None)


async def test_without_a_wifi_board_there_is_no_broker_and_no_secret():
    port, secrets = free_port(), Secrets({})
    board = Board(name="pico", model="pico", link="serial", port="loop://")
    config = Config(boards={"pico": board}, mqtt=wifi_config(listen=f"127.0.0.1:{port}").mqtt)
    async with open_links(config, secrets):
        with pytest.raises(ConnectionRefusedError):
            await asyncio.open_connection("127.0.0.1", port)
    assert secrets.get("PINTALK_SECRET") is None


@pytest.mark.parametrize(
    ("listen", "address"),
    [
        (None, Address("0.0.0.0", 1883)),
        ("1884", Address("0.0.0.0", 1884)),
        ("192.168.1.5", Address("192.168.1.5", 1883)),
        ("[::1]:1884", Address("::1", 1884)),
    ],
)
def test_where_the_broker_listens_for_real_boards(listen, address):
    config = parse_config(f"mqtt: {{listen: '{listen}'}}") if listen else wifi_config()
    assert listen_address(config) == address
