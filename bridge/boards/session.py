"""The bridge's dealings with one board. It is handed frames and the time, and never waits.

    hello -> welcome -> heartbeat -> settings, if they differ -> every state -> online

From then on each heartbeat's answer lists every device's revision, so whatever report was lost is
asked for again. After any call, call `tick`; then take `events`, and `tick` again at `due`.
"""

import logging
import math
import random
from collections.abc import Callable
from functools import partial

from bridge.boards import messages
from bridge.boards.connection import Connection, Handshake
from bridge.boards.link import Link
from bridge.boards.outbox import DEADLINE, ROUTINE_RESEND, Message, Outbox, Request
from bridge.boards.payload import NETWORK_PART, USB_PART, Download, Payload
from bridge.boards.settings import board_settings
from bridge.boards.twins import Twins
from bridge.commands import DeviceState, Move, Note, Refusal, Trait
from bridge.config.model import Config
from bridge.devices.reports import Answer, Event, Presence, PresenceChanged, StateChanged
from firmware import protocol

log = logging.getLogger(__name__)

HEARTBEAT = 3.0
SILENCE = 9.0
"""Seconds without an answered heartbeat after which a board is offline."""
FIRST_HELLO = 0.5
LAST_HELLO = 2.0
BREATH = 0.02
"""The least time between two hellos or two heartbeats, whatever prompts them."""
HELLO = 0
"""Stands for a hello's id, which it lacks."""
ASIDE = -1
"""Stands for the id of a frame that is no part of this protocol."""
CHUNK = 96
RETRY_SETTINGS = 30.0

Reply = Callable[[Answer], None]


class Session:
    def __init__(self, config: Config, board: str, link: Link, key: bytes, generation: int) -> None:
        self.name = board
        self.presence = Presence(False)
        self.events: list[Event] = []
        self.due = math.inf
        self.key = key
        self.resumed = False
        """Whether `resume` has followed the newest stop."""
        self._link = link
        self._generation = generation
        self._twins = Twins()
        self._payloads: dict[int, Payload] = {}
        self._quiet_until = -math.inf
        """Until then it is taking new settings, and its absence is no news."""
        self._outbox = Outbox(link)
        self._connection: Connection | None = None
        self._trouble: Note | None = None
        self._hello_at = self._hello_sent = self._ping_at = self._turned_away = -math.inf
        self._hello_wait = FIRST_HELLO
        self._boot: str | None = None
        self._told: dict[int, int] = {}
        """The last revision of each device that was an event, since the board's last boot."""
        self._adopt(config)

    def reconfigure(self, config: Config, now: float) -> None:
        """New settings need a new connection. The board keeps its unchanged devices running."""
        if protocol.digest(board_settings(config, self.name)) != self._digest:
            if self.presence.online:
                self._quiet_until = now + SILENCE
            self._disconnect(now)
            self._told.clear()
        self._adopt(config)

    def _adopt(self, config: Config) -> None:
        self._board = config.boards[self.name]
        self._devices = config.targets_by_board[self.name]
        self._outputs = [n for n, each in enumerate(self._devices) if not each.has(Trait.READS)]
        settings = board_settings(config, self.name)
        self._digest = protocol.digest(settings)
        # The swap saves escaping every quote.
        self._settings = settings.decode().replace('"', "'")
        self._handshake = Handshake(self.name, self.key, self._digest)

    def state(self, index: int, now: float) -> DeviceState | None:
        connection = self._connection
        if connection is None or not self.presence.online or index not in connection.reports:
            return None
        report = connection.reports[index]
        return messages.state(self._devices[index], report, connection.age(report, now))

    def move(self, index: int, move: Move, reply: Reply, now: float) -> Request | Payload | None:
        if not (connection := self._online(reply)):
            return None
        deadline = connection.uptime_ms(now + DEADLINE)
        # In this order, a board parses it fastest.
        order = {"t": "do", "n": 0, "g": self._generation, "by": deadline, "d": index}
        order |= messages.order(move)
        on_end = partial(self._ended, connection, index, reply)
        if earlier := self._payloads.pop(index, None):
            earlier.abandoned = True  # It must not act after this one.
        if "data" in order:
            part = USB_PART if self._link.window else NETWORK_PART
            ask, device = partial(self._ask, connection), self._devices[index]
            payload = self._payloads[index] = Payload(device, order, part, ask, on_end, reply, now)
            payload.next_part(now)
            return payload
        request = self._ask(connection, order, on_end, now)
        request.moves = index
        return request

    def fetch(self, index: int, reply: Callable[[bytes | None], None], now: float) -> None:
        """A driver's `data`, such as the code that it has learnt."""
        if self._connection:
            Download(index, partial(self._ask, self._connection), reply).next_part(now)
        else:
            reply(None)

    def send_aside(self, frame: bytes, now: float) -> bool:
        """A frame of another protocol. It gives way to ours, and needs no connection."""
        room = not self._outbox.busy and self._outbox.fits(frame, now)
        return room and self._outbox.transmit(ASIDE, frame, now)

    def heard_aside(self) -> None:
        self._outbox.was_read(ASIDE)

    def retry_settings(self, now: float) -> None:
        if self._connection and self._connection.upload_at < math.inf:
            self._connection.upload_at = now
            self._ping_at = min(self._ping_at, now)

    def read(self, index: int, reply: Reply, now: float) -> Request | None:
        if not (connection := self._online(reply)):
            return None
        on_end = partial(self._ended, connection, index, reply)
        request = {"t": "get", "g": self._generation, "d": index, "fresh": 1}
        return self._ask(connection, request, on_end, now)

    def withdraw(self, request: Request | Payload) -> None:
        if isinstance(request, Payload):
            request.abandoned, request = True, request.request
        self._outbox.withdraw(request)

    def stop(self, generation: int, reply: Reply, now: float) -> None:
        """A stop is a heartbeat with a new generation, so every later heartbeat repeats it."""
        self._generation, self.resumed = generation, False
        while self._payloads:
            self._payloads.popitem()[1].abandoned = True
        self._outbox.void_moves(now)
        unheard = Answer("unknown", note=Note("board_stop_unheard", board=self.name))
        if self._connection is None:
            reply(Answer("unknown", note=self._twinned(now) or unheard.note))
            return

        def on_pong(pong: Message | None) -> None:
            if twins := self._twinned(now):
                reply(Answer("unknown", note=twins))
            elif pong and "fault" in pong:
                reply(Answer("unknown", note=Note("board_stop_failed", board=self.name)))
            else:
                reply(Answer("done") if pong else unheard)

        self._ping(self._connection, now, on_pong)

    def resume(self, reply: Reply, now: float) -> None:
        """Like a stop, it is repeated by every later heartbeat."""
        self.resumed = True
        unheard = Answer("unknown", note=Note("board_resume_unheard", board=self.name))
        if self._connection is None:
            reply(unheard)
        else:
            self._ping(
                self._connection, now, lambda pong: reply(Answer("done") if pong else unheard)
            )

    def link_changed(self, up: bool, now: float) -> None:
        self._trouble = None
        if not up:
            self._disconnect(now)
        self._hello_at, self._hello_wait = now, FIRST_HELLO

    def receive(self, frame: bytes, now: float) -> None:
        connection = self._connection
        if connection and (message := connection.channel.open(frame)):
            log.debug("%s < %s", self.name, message)
            if "d" in message:
                self._take_report(connection, message, now)
            if message["t"] == "wait":
                self._outbox.was_read(message["n"])
            elif "n" in message:
                self._outbox.answered(message["n"], message, now)
        elif message := protocol.BRIDGE.open(frame):
            if message.get("t") == "welcome":
                self._take_welcome(message, now)
            elif message.get("t") == "hi":
                # Perhaps it has restarted. But anyone can say hi, so it only prompts the question.
                self._outbox.was_read(HELLO)
                self._hello_at = min(self._hello_at, max(now, self._hello_sent + BREATH))

    def tick(self, now: float) -> None:
        if self._connection and now >= self._connection.heard + SILENCE:
            self._disconnect(now)
        connection = self._connection
        if now >= self._hello_at:
            self._say_hello(now)
        if connection and now >= self._ping_at:
            self._ping(connection, now)
        self._outbox.flush(now)
        self._update_presence(now)
        self.due = min(self._hello_at, self._outbox.due)
        if connection:
            self.due = min(self.due, self._ping_at, connection.heard + SILENCE)
        if self._quiet_until > -math.inf:
            self.due = min(self.due, self._quiet_until)

    def close(self, now: float) -> None:
        self._disconnect(now)
        self.events.clear()

    # Connecting

    def _say_hello(self, now: float) -> None:
        if self._outbox.fits(self._handshake.hello, now):
            self._outbox.transmit(HELLO, self._handshake.hello, now)
            self._hello_sent = now
            self._handshake.sent(now)
        self._hello_at = math.inf if self._connection else now + self._hello_wait
        self._hello_wait = min(2 * self._hello_wait, LAST_HELLO)

    def _take_welcome(self, message: Message, now: float) -> None:
        self._outbox.was_read(HELLO)
        try:
            welcome = self._handshake.accept(message, now)
        except Refusal as refusal:
            if self._connection is None:
                self._trouble, self._turned_away = refusal.notes[0], now
            return
        if welcome is None:
            return
        if self.key:  # A cable has one board on it.
            self._twins.heard(welcome.boot, welcome.uptime_ms, welcome.asked, now)
        current = self._connection
        if current and welcome.held == current.nonce:
            return
        # Twins get the connection in turn, so that a stop reaches both.
        if welcome.first or (self._twinned(now) and not (current and current.boot == welcome.boot)):
            self._disconnect(now)
            self._connection, welcome.offer.boot = welcome.offer, welcome.boot
            self._hello_at, self._ping_at = math.inf, now

    def _twinned(self, now: float) -> Note | None:
        return Note("board_twins", board=self.name) if now < self._twins.until else None

    def _disconnect(self, now: float) -> None:
        self._connection = self._trouble = None
        self._outbox.abandon(now)
        self._hello_at, self._hello_wait = now, FIRST_HELLO
        self._update_presence(now)

    def _ping(
        self,
        connection: Connection,
        now: float,
        on_pong: Callable[[Message | None], None] | None = None,
    ) -> None:
        """With `on_pong` it carries a stop or a resume that someone is waiting for."""
        generation = self._generation

        def on_end(request: Request, pong: Message | None, now: float) -> None:
            # Spread out, so that a fleet's heartbeats do not all come at once.
            pause = HEARTBEAT * random.uniform(0.8, 1.2) if pong else BREATH
            self._ping_at = now + pause
            if pong:
                connection.heartbeat(pong["up"], request.asked, now)
                if self.key:
                    self._twins.heard(pong["boot"], pong["up"], request.asked, now)
                self._take_pong(connection, pong, now)
                if generation == self._generation:
                    self._outbox.resume(now)
            if on_pong:
                on_pong(pong)

        self._ping_at = math.inf
        known = sum(report["r"] for report in connection.reports.values())
        ping = {"t": "ping", "g": generation, "r": known}
        if self.resumed:
            ping["go"] = 2 if on_pong else 1
        request = self._ask(connection, ping, on_end, now, first=True)
        if on_pong:
            request.stops = True
        else:
            request.wait = ROUTINE_RESEND

    def _take_pong(self, connection: Connection, pong: Message, now: float) -> None:
        if pong["s"] != self._digest:
            if connection.revisions is None and now >= connection.upload_at:
                self._upload(connection, now)
            return
        connection.expect(pong["r"], self._outputs, pong["up"])
        self._catch_up(connection, now)

    def _catch_up(self, connection: Connection, now: float) -> None:
        """One report at a time, so that a fleet that connects at once swamps nothing."""

        def on_end(request: Request, answer: Message | None, now: float) -> None:
            connection.fetching = False
            # A slow answer means a queue, and then the next waits for a heartbeat.
            if answer and answer["t"] == "state" and now - request.asked < ROUTINE_RESEND / 2:
                self._catch_up(connection, now)

        if not connection.fetching and (index := connection.behind()) is not None:
            connection.fetching = True
            self._ask(connection, {"t": "get", "d": index}, on_end, now).wait = ROUTINE_RESEND

    def _upload(self, connection: Connection, now: float) -> None:
        def on_end(request: Request, answer: Message | None, now: float) -> None:
            connection.upload_at = now
            if answer is None:
                return
            if answer["t"] == "refused":
                self._trouble = messages.settings_refusal(self._board, answer)
                connection.uploaded, connection.upload_at = 0, now + RETRY_SETTINGS
            elif at + CHUNK < len(self._settings):
                connection.uploaded += CHUNK
                self._upload(connection, now)
            else:
                connection.uploaded, self._ping_at = 0, now

        at, connection.upload_at = connection.uploaded, math.inf
        chunk = {"t": "put", "at": at, "text": self._settings[at : at + CHUNK]}
        self._ask(connection, chunk, on_end, now)

    def _update_presence(self, now: float) -> None:
        connection = self._connection
        twins = self._twinned(now)
        if twins:
            self._boot = None  # Whichever of them remains, it has not rebooted.
            self._told.clear()
        elif connection and self.presence.online:
            return
        elif connection and _has_reported(connection):
            rebooted = self._boot not in (None, connection.boot)
            if rebooted:
                self._told.clear()
            self._boot, self._trouble, self.presence = connection.boot, None, Presence(True)
            self.events.append(PresenceChanged(self.name, self.presence, rebooted))
            self._quiet_until = -math.inf
            for index in connection.reports:
                self._tell(connection, index, now, missed=True)
            return
        if connection is None and now >= self._turned_away + SILENCE:
            self._trouble = None  # The board with the wrong key or name has gone.
        trouble = twins or self._trouble
        if connection is None and not twins and (reason := self._link.trouble):
            trouble = Note("board_link_down", board=self.name, reason=reason)
        if now < self._quiet_until and not trouble:
            self.presence = Presence(False)
        elif self.presence != Presence(False, trouble) or self._quiet_until > -math.inf:
            self.presence, self._quiet_until = Presence(False, trouble), -math.inf
            self.events.append(PresenceChanged(self.name, self.presence))

    # States and answers

    def _take_report(self, connection: Connection, report: Message, now: float) -> None:
        index, known = report["d"], connection.revision(report["d"])
        if report["r"] > known or (
            report["r"] == known > 0 and report["up"] >= connection.reports[index]["up"]
        ):
            connection.reports[index] = report
            if report["r"] > known and self.presence.online:
                self._tell(connection, index, now)

    def _tell(self, connection: Connection, index: int, now: float, missed: bool = False) -> None:
        """One event for each thing that the board has done by itself, or else one plain one."""
        device, report = self._devices[index], connection.reports[index]
        told, self._told[index] = self._told.get(index, 0), report["r"]
        state = messages.state(device, report, connection.age(report, now))
        self.events += [
            StateChanged(device.name, state, cause, fact, count if missed else 1, missed)
            for cause, count, revision, fact in report.get("did", ())
            if revision > told
        ] or [StateChanged(device.name, state)]

    def _online(self, reply: Reply) -> Connection | None:
        if self.presence.online:
            return self._connection
        offline = self.presence.trouble or Note("board_offline", board=self.name)
        reply(Answer("refused", note=offline))
        return None

    def _ask(
        self,
        connection: Connection,
        message: Message,
        on_end: Callable[[Request, Message | None, float], None],
        now: float,
        first: bool = False,
    ) -> Request:
        message["n"] = connection.last_id = connection.last_id + 1
        log.debug("%s > %s", self.name, message)
        request = Request(connection.last_id, connection.channel.seal(message), now, on_end)
        self._outbox.add(request, first)
        return request

    def _ended(
        self,
        connection: Connection,
        index: int,
        reply: Reply,
        request: Request,
        answer: Message | None,
        now: float,
    ) -> None:
        device = self._devices[index]
        if answer is None:
            reply(messages.silence(device, request))
        elif answer["t"] == "refused":
            reply(Answer("refused", note=messages.refusal(device, self._devices, answer)))
        else:
            state = messages.state(device, answer, connection.age(answer, now))
            if answer["t"] == "state":
                reply(Answer("done", state))
            else:
                reply(Answer("unknown", state, Note("board_fault", device=device.name)))


def _has_reported(connection: Connection) -> bool:
    """A sensor is at revision 0 until its first reading, which is not worth waiting for."""
    return connection.revisions is not None and all(
        index in connection.reports or not revision
        for index, revision in enumerate(connection.revisions)
    )
