"""Links over MQTT: one paho client for all the boards, driven by the event loop.

paho speaks the protocol and asyncio owns the socket. So no frame waits for another thread,
TCP_NODELAY is set, and Windows' event loop, which cannot watch a socket, works too.
"""

import asyncio
import logging
import secrets
import ssl
from collections.abc import Callable, Container
from typing import Any, cast

from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from bridge.boards.addresses import Address
from bridge.boards.link import guarded
from bridge.boards.topics import Login, down_topic, up_topic, user_of

log = logging.getLogger(__name__)

KEEPALIVE = 15
CONNECT_TIMEOUT = 10.0
FIRST_PAUSE, LONGEST_PAUSE = 0.1, 5.0
MAX_FRAME = 4096
MAX_UNSENT = 1024 * 1024


class _Socket(asyncio.Protocol):
    """What paho takes for a non-blocking socket."""

    transport: asyncio.Transport

    def __init__(self, on_data: Callable[[], object]) -> None:
        self._on_data = on_data
        self._unread = bytearray()
        self.closed = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._unread += data
        try:
            while self._unread and not self.closed.is_set():
                self._on_data()
        except Exception:  # paho has no one exception for a packet that it cannot read
            log.debug("Unreadable packet from the broker", exc_info=True)
            self.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()

    def recv(self, size: int) -> bytes:
        if not self._unread:
            raise BlockingIOError
        data = bytes(self._unread[:size])
        del self._unread[:size]
        return data

    def send(self, data: bytes) -> int:
        if not self.transport.is_closing():
            self.transport.write(data)
        return len(data)

    def setblocking(self, flag: bool) -> None:
        pass

    def close(self) -> None:
        if not self.closed.is_set():
            self.closed.set()
            self.transport.abort()


class _Client(paho.Client):
    """paho over a socket that is already open."""

    opened: _Socket

    def _create_socket(self) -> Any:
        return self.opened


class Connection:
    """The bridge's connection to a broker, made again whenever it is lost."""

    def __init__(
        self,
        address: Address,
        login: Login,
        tls: ssl.SSLContext | None = None,
        refused: Container[str] = (),
    ) -> None:
        self.address = address
        self.refused = refused
        """The users that the broker has turned away, where we can know that."""
        self.trouble: str | None = None
        self.up = False
        self._login, self._tls = login, tls
        self._links: dict[str, MqttLink] = {}
        self._task: asyncio.Task[None] | None = None
        # Its own for each run, or two bridges on one broker would knock each other off.
        self._id = "pintalk" + secrets.token_hex(8)

    def attach(self, link: "MqttLink") -> None:
        self._links[up_topic(link.user)] = link
        if self.up:
            asyncio.get_running_loop().call_soon(link.changed, True)
        self._task = self._task or asyncio.create_task(self._keep_connected())

    def detach(self, link: "MqttLink") -> None:
        self._links.pop(up_topic(link.user), None)

    def publish(self, topic: str, frame: bytes) -> bool:
        if not self.up:
            return False
        transport = self._client.opened.transport
        if transport.is_closing() or transport.get_write_buffer_size() > MAX_UNSENT:
            return False
        self._client.publish(topic, frame)
        return True

    async def close(self) -> None:
        self._links.clear()
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _keep_connected(self) -> None:
        self._pause = FIRST_PAUSE
        while True:
            hint = "" if self._tls else " If that port wants TLS, use mqtts://."
            self._cause = f"The broker at {self.address} closed the connection.{hint}"
            try:
                await self._converse()
            except (OSError, UnicodeError) as error:
                self._cause = self._explain(error)
            finally:
                was_up, self.up = self.up, False
            if self._cause != self.trouble:
                log.warning("%s", self._cause)
                self.trouble, was_up = self._cause, True
            if was_up:
                self._tell(False)
            await asyncio.sleep(self._pause)
            self._pause = min(self._pause * 2, LONGEST_PAUSE)

    async def _converse(self) -> None:
        # A new client each time, so that nothing from one connection is sent on the next.
        client = self._client = _Client(
            CallbackAPIVersion.VERSION2, self._id, reconnect_on_failure=False
        )
        client.username_pw_set(self._login.user, self._login.password)
        client.on_connect = self._on_connect
        client.on_subscribe = self._on_subscribe
        client.on_message = self._on_message
        host, port = self.address.host, self.address.port
        async with asyncio.timeout(CONNECT_TIMEOUT):
            _, socket = await asyncio.get_running_loop().create_connection(
                lambda: _Socket(lambda: self._read(client)), host, port, ssl=self._tls
            )
        client.opened = socket
        try:
            client.connect(host, port, KEEPALIVE)
            while not socket.closed.is_set():
                try:
                    async with asyncio.timeout(KEEPALIVE / 10):
                        await socket.closed.wait()
                except TimeoutError:
                    client.loop_misc()
                    if socket.closed.is_set():
                        raise
        finally:
            client.disconnect()
            socket.close()

    def _read(self, client: _Client) -> None:
        if client.loop_read():
            raise ConnectionError
        if client.want_write():  # paho holds back what is sent from inside a callback
            client.loop_write()

    def _on_connect(
        self, client: paho.Client, _: object, flags: object, reason: ReasonCode, *rest: object
    ) -> None:
        if reason.is_failure:
            self._cause = (
                f"The broker at {self.address} refused the login of {self._login.user} ({reason}). "
                "Check MQTT_USERNAME and MQTT_PASSWORD, or give the broker the accounts from "
                "`pintalk mosquitto`."
            )
        else:
            client.subscribe(up_topic("+"))

    def _on_subscribe(
        self, client: paho.Client, _: object, mid: int, reasons: list[ReasonCode], *rest: object
    ) -> None:
        if reasons[0].is_failure:
            self._cause = (
                f"The broker at {self.address} does not let {self._login.user} read "
                f"{up_topic('+')}. Check its access rules."
            )
            client.disconnect()
            return
        if self.trouble:
            log.info("Connected to the broker at %s.", self.address)
        self._cause = f"The connection to the broker at {self.address} was lost."
        self.up, self.trouble, self._pause = True, None, FIRST_PAUSE
        self._tell(True)

    def _on_message(self, client: paho.Client, _: object, message: paho.MQTTMessage) -> None:
        link = self._links.get(message.topic)
        if link and not message.retain and 0 < len(message.payload) <= MAX_FRAME:
            link.received(bytes(message.payload))

    def _tell(self, up: bool) -> None:
        for link in list(self._links.values()):
            link.changed(up)

    def _explain(self, error: Exception) -> str:
        where = f"broker at {self.address}"
        if isinstance(error, ssl.SSLCertVerificationError):
            return (
                f"The certificate of the {where} is not trusted ({error.verify_message}). Check "
                "the host in mqtt.url, and set mqtt.ca_file to the certificate that signed it."
            )
        if isinstance(error, ConnectionRefusedError):
            return f"There is no {where}. Start it, or check mqtt.url."
        if isinstance(error, TimeoutError):
            return f"The {where} does not answer. Check mqtt.url, the network and any firewall."
        if self._tls and isinstance(error, ssl.SSLError | ConnectionResetError):
            return f"The {where} did not complete TLS. If that port is plain, use mqtt://."
        return f"Cannot reach the {where} ({error}). Check mqtt.url."


class MqttLink:
    """One board's share of the connection."""

    window = None

    def __init__(self, connection: Connection, board: str) -> None:
        self.user = user_of(board)
        self._connection = connection
        self._board = board
        self._topic = down_topic(self.user)

    @property
    def trouble(self) -> str | None:
        if self.user in self._connection.refused:
            return (
                "It has the wrong key: it was flashed with another PINTALK_SECRET. Copy the .env "
                f"that it was flashed with, or run `pintalk flash {self._board}`."
            )
        return self._connection.trouble

    def start(self, on_frame: Callable[[bytes], None], on_change: Callable[[bool], None]) -> None:
        self._on_frame, self._on_change = on_frame, on_change
        self._connection.attach(self)

    def send(self, frame: bytes) -> bool:
        return self._connection.publish(self._topic, frame)

    async def close(self) -> None:
        self._connection.detach(self)

    def received(self, frame: bytes) -> None:
        guarded(self._on_frame, frame)

    def changed(self, up: bool) -> None:
        guarded(self._on_change, up)
