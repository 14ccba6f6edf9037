"""The embedded broker: amqtt, narrowed to what a bridge and its boards need.

Everyone logs in, and may publish and subscribe on their own topics only. Nothing is kept for
later: no wills, retained messages or persistent sessions, and so none of amqtt's faults in those.
This overrides amqtt's private methods, which is why its version is pinned exactly.
"""

import asyncio
import errno
import hmac
import itertools
import logging
import socket
from collections.abc import Iterable

from amqtt.adapters import ReaderAdapter, StreamWriterAdapter
from amqtt.broker import Broker
from amqtt.contexts import Action, BrokerConfig, ListenerConfig, ListenerType
from amqtt.errors import AMQTTError
from amqtt.events import MQTTEvents
from amqtt.mqtt.connack import NOT_AUTHORIZED, ConnackPacket
from amqtt.mqtt.protocol.broker_handler import BrokerProtocolHandler
from amqtt.mqtt.publish import PublishPacket
from amqtt.session import Session

from bridge.boards.addresses import Address
from bridge.boards.link import LinkError
from bridge.boards.topics import BRIDGE_USER, Login, down_topic, up_topic

log = logging.getLogger(__name__)

MAX_PACKET = 4096
MAX_UNSENT = 256 * 1024
LOGIN_TIMEOUT = 10.0
ACCEPT_PAUSE = 0.05

# amqtt warns of every port scan and dropped socket. What a user can act on is in `refused`.
logging.getLogger("amqtt").setLevel(logging.CRITICAL)
logging.getLogger("transitions").setLevel(logging.WARNING)


class _Client(StreamWriterAdapter, ReaderAdapter):  # type: ignore[misc]
    """One socket as amqtt sees it, with the limits on size, silence and backlog that it lacks."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        super().__init__(writer)
        self._reader = reader
        self._unread = b""
        self._parsed = True
        self.dropped = asyncio.Event()
        self.patience: float | None = LOGIN_TIMEOUT
        self.name: tuple[str, str] | None = None
        """Its user and client id, once it has logged in."""

    async def read(self, n: int = -1) -> bytes:
        if self._parsed:
            self._parsed = False
            try:
                async with asyncio.timeout(self.patience):
                    self._unread = await self._packet()
            except (OSError, EOFError):
                self.drop()
        data, self._unread = self._unread[:n], self._unread[n:]
        if len(data) < n:  # the stream has ended, or a field runs past its packet
            self.drop()
        return data

    async def fire_event(self, event: str, **details: object) -> None:
        """In place of plugins. Left alone, amqtt reads on from the middle of a damaged packet."""
        if event == MQTTEvents.PACKET_RECEIVED:
            self._unread, self._parsed = b"", True

    async def _packet(self) -> bytes:
        if self._writer.is_closing():
            raise EOFError
        head = await self._reader.readexactly(2)
        size = head[1]
        if size > 127:
            head += await self._reader.readexactly(1)
            size += (head[2] - 1) * 128
        if size > MAX_PACKET:
            raise EOFError
        return head + await self._reader.readexactly(size)

    def write(self, data: bytes) -> None:
        if self._writer.transport.get_write_buffer_size() > MAX_UNSENT:
            self.drop()
        if not self._writer.is_closing():
            self._writer.write(data)

    async def drain(self) -> None:
        """A client that does not read is dropped, never waited for."""

    async def close(self) -> None:
        self.drop()

    def feed_eof(self) -> None:
        self.drop()

    def drop(self) -> None:
        self._writer.transport.abort()
        self.dropped.set()


class _Handler(BrokerProtocolHandler):  # type: ignore[misc]
    broker: "EmbeddedBroker"

    async def handle_publish(self, publish_packet: PublishPacket) -> None:
        # amqtt would queue this without a limit, then try it against every subscription in turn.
        if publish_packet.qos:
            self.writer.drop()
        else:
            self.broker.route(self.session, publish_packet)

    async def handle_disconnect(self, disconnect: object) -> None:
        self.writer.drop()

    handle_connect = handle_disconnect  # a second CONNECT is a breach of the protocol

    async def wait_disconnect(self) -> None:
        # amqtt's own waits for ever if the socket closes straight after its CONNECT.
        await self.writer.dropped.wait()


class EmbeddedBroker(Broker):  # type: ignore[misc]
    address: Address
    """Where this machine reaches it, once it listens."""

    def __init__(self, logins: Iterable[Login]) -> None:
        listeners = {"default": ListenerConfig(type=ListenerType.EXTERNAL)}
        super().__init__(BrokerConfig(listeners=listeners, plugins={}))
        self._passwords: dict[str, bytes] = {}
        self._down_topics: set[str] = set()
        self._clients: set[_Client] = set()
        self._serving: set[asyncio.Task[None]] = set()
        self._named: dict[tuple[str, str], _Client] = {}
        self._serial_numbers = itertools.count()
        self.refused: set[str] = set()
        """The known users whose last login had the wrong password."""
        for login in logins:
            self.admit(login)

    def admit(self, login: Login) -> None:
        self._passwords[login.user] = (login.password or "").encode()
        self._down_topics.add(down_topic(login.user))

    async def listen(self, address: Address) -> None:
        try:
            if address.host == "0.0.0.0":
                # macOS and Windows would share the port with a broker on loopback, such as
                # Mosquitto by default. The boards would then reach us, and we would reach that.
                socket.create_server(("127.0.0.1", address.port)).close()
            family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
            self._listener = socket.create_server(
                (address.host, address.port), family=family, backlog=1024
            )
        except OSError as error:
            raise LinkError(_cannot_listen(address, error)) from error
        self._listener.setblocking(False)
        await self.start()
        self._accepting = asyncio.create_task(self._accept())
        host, port = self._listener.getsockname()[:2]
        self.address = Address({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)

    async def close(self) -> None:
        self._accepting.cancel()
        await asyncio.wait([self._accepting])
        self._listener.close()
        for client in self._clients:
            client.drop()
        await asyncio.gather(*self._serving)
        await self.shutdown()

    def route(self, sender: Session, packet: PublishPacket) -> None:
        topic = packet.topic_name or ""
        if sender.username == BRIDGE_USER and topic in self._down_topics:
            topic_filter = topic
        elif topic == up_topic(sender.username or ""):
            topic_filter = up_topic("+")
        else:
            return
        data = PublishPacket.build(topic, packet.data or b"", None, False, 0, False).to_bytes()
        for session, _ in self._subscriptions.get(topic_filter, ()):
            handler = self._get_handler(session)
            if handler and handler.writer:
                handler.writer.write(data)

    async def _accept(self) -> None:
        """In place of asyncio's server, which on Windows closes for good when one accept fails."""
        while True:
            try:
                accepted, _ = await asyncio.get_running_loop().sock_accept(self._listener)
            except OSError:  # the client has gone already, or this process is out of sockets
                log.debug("Could not accept an MQTT client", exc_info=True)
                await asyncio.sleep(ACCEPT_PAUSE)
                continue
            self._serving.add(task := asyncio.create_task(self._serve(accepted)))
            task.add_done_callback(self._serving.discard)

    async def _serve(self, accepted: socket.socket) -> None:
        try:
            accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client = _Client(*await asyncio.open_connection(sock=accepted))
        except OSError:
            accepted.close()
            return
        self._clients.add(client)
        try:
            if not self._accepting.done():
                await self.external_connected(client, client, "default")
        except Exception:  # whatever a stranger's bytes make amqtt raise ends that socket alone
            log.debug("Dropped an MQTT client", exc_info=True)
        finally:
            client.drop()
            self._clients.remove(client)
            if client.name and self._named.get(client.name) is client:
                del self._named[client.name]

    async def _initialize_client_session(
        self, reader: _Client, client: _Client, remote_address: str, remote_port: int
    ) -> tuple[BrokerProtocolHandler, Session]:
        """Check the login first: amqtt would end the session that has this id, and then check."""
        handler, session = await _Handler.init_from_connect(client, client, plugins_manager=client)
        handler.broker = self
        user = session.username or ""
        if not self._admits(user, session.password or ""):
            client.write(ConnackPacket.build(0, NOT_AUTHORIZED).to_bytes())
            raise AMQTTError("login refused")
        client.name = (user, session.client_id or "")
        if earlier := self._named.get(client.name):
            earlier.drop()
        self._named[client.name] = client
        client.patience = session.keep_alive * 1.5 or None
        # With an id that is never reused, amqtt meets no take-over and no old session.
        session.client_id = str(next(self._serial_numbers))
        session.clean_session, session.will_flag, session.keep_alive = True, False, 0
        return handler, session

    def _admits(self, user: str, password: str) -> bool:
        if user not in self._passwords:
            return False
        right = hmac.compare_digest(self._passwords[user], password.encode())
        (self.refused.discard if right else self.refused.add)(user)
        return right

    async def _authenticate(self, session: Session, _: ListenerConfig) -> bool:
        return True  # nobody else gets past `_initialize_client_session`

    async def _topic_filtering(self, session: Session, topic: str, action: Action) -> bool:
        """Who may subscribe to what. `route` decides who may publish."""
        user = session.username or ""
        return topic == (up_topic("+") if user == BRIDGE_USER else down_topic(user))

    async def _publish_retained_messages_for_subscription(
        self, subscription: tuple[str, int], session: Session
    ) -> None:
        """There are none, and amqtt looks for them once for each subscription at every login."""


def _cannot_listen(address: Address, error: OSError) -> str:
    if error.errno == errno.EADDRINUSE:
        return (
            f"Port {address.port} is taken, by another pintalk or by a broker such as Mosquitto. "
            f"Stop that, or use it (mqtt: {{url: mqtt://localhost:{address.port}}}), or choose "
            "another port (mqtt: {listen: 0.0.0.0:1884}) and flash the Wi-Fi boards again."
        )
    return f"The broker cannot listen on {address} ({error.strerror or error}). Check mqtt.listen."
