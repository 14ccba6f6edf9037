"""A connection to an MQTT broker: a paho client that is driven by the event loop.

paho speaks the protocol and asyncio owns the socket. So no frame waits for another thread,
TCP_NODELAY is set, and Windows' event loop, which cannot watch a socket, works too.
"""

import asyncio
import logging
import secrets
import ssl
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from bridge.boards.addresses import Address
from bridge.boards.link import guarded
from bridge.boards.topics import Login
from bridge.devices.broker import Message
from bridge.devices.subscriptions import Subscriptions

log = logging.getLogger(__name__)

KEEPALIVE = 15
CONNECT_TIMEOUT = 10.0
FIRST_PAUSE, LONGEST_PAUSE = 0.1, 5.0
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


class MqttClient:
    """A `Broker`, connected again whenever it is lost. `will` is a retained topic and payload."""

    def __init__(
        self,
        address: Address,
        login: Login | None,
        tls: ssl.SSLContext | None = None,
        will: tuple[str, str] | None = None,
    ) -> None:
        self.address = address
        self.trouble: str | None = None
        self.up = False
        self._login, self._tls, self._will = login, tls, will
        self._user = login.user if login else "an anonymous user"
        self._subscriptions = Subscriptions()
        self._watchers: list[Callable[[bool], None]] = []
        self._asked: dict[int | None, list[str]] = {}
        """The topics of each subscription that the broker has yet to answer."""
        self._task: asyncio.Task[None] | None = None
        # Its own for each run, or two bridges on one broker would knock each other off.
        self._id = "pintalk" + secrets.token_hex(8)

    def start(self) -> None:
        self._task = self._task or asyncio.create_task(self._keep_connected())

    def listen(self, topics: str, callback: Callable[[Message], None]) -> Callable[[], None]:
        if self.up or self._asked:
            self._subscribe([topics])  # again if need be, which brings what is retained
        return self._subscriptions.add(topics, callback)

    def watch(self, callback: Callable[[bool], None]) -> Callable[[], None]:
        self._watchers.append(callback)
        return partial(self._watchers.remove, callback)

    def publish(self, topic: str, payload: bytes | str, *, retain: bool = False) -> bool:
        if not self.up:
            return False
        transport = self._client.opened.transport
        if transport.is_closing() or transport.get_write_buffer_size() > MAX_UNSENT:
            return False
        self._client.publish(topic, payload, retain=retain)
        return True

    async def close(self) -> None:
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
                was_up, self.up, self._asked = self.up, False, {}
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
        if self._login:
            client.username_pw_set(self._login.user, self._login.password)
        if self._will:
            client.will_set(*self._will, retain=True)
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
            if self._will and self.up:  # a broker drops the will of a client that says goodbye
                client.publish(*self._will, retain=True)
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
                f"The broker at {self.address} refused the login of {self._user} ({reason}). "
                "Check MQTT_USERNAME and MQTT_PASSWORD, or give the broker the accounts from "
                "`pintalk mosquitto`."
            )
        elif topics := self._subscriptions.filters():
            self._subscribe(topics)
        else:
            self._connected()

    def _subscribe(self, topics: list[str]) -> None:
        self._asked[self._client.subscribe([(topic, 0) for topic in topics])[1]] = topics

    def _on_subscribe(
        self, client: paho.Client, _: object, mid: int, reasons: list[ReasonCode], *rest: object
    ) -> None:
        asked = zip(self._asked.pop(mid, ()), reasons, strict=False)
        if denied := [topic for topic, reason in asked if reason.is_failure]:
            self._cause = (
                f"The broker at {self.address} does not let {self._user} read {denied[0]}. "
                "Check its access rules."
            )
            client.disconnect()
        elif not self.up:
            self._connected()

    def _connected(self) -> None:
        if self.trouble:
            log.info("Connected to the broker at %s.", self.address)
        self._cause = f"The connection to the broker at {self.address} was lost."
        self.up, self.trouble, self._pause = True, None, FIRST_PAUSE
        self._tell(True)

    def _on_message(self, client: paho.Client, _: object, message: paho.MQTTMessage) -> None:
        self._subscriptions.deliver(
            Message(message.topic, bytes(message.payload), bool(message.retain))
        )

    def _tell(self, up: bool) -> None:
        for watcher in list(self._watchers):
            guarded(watcher, up)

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
