"""The board's end of the protocol. It is handed frames and asked to `tick`, and never waits."""

from binascii import hexlify, unhexlify

from firmware import protocol
from firmware.devices import Devices
from firmware.hardware import Hardware
from firmware.output import NEVER, Output
from firmware.protocol import BOARD, Channel, Refused
from firmware.sensor import Sensor
from firmware.settings import MAX_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from firmware.protocol import Message

LONGEST_SLEEP_MS = 2000
"""Well within the watchdog's patience."""


class Connection:
    """All that the board remembers of one handshake. No frame of another is valid in it."""

    def __init__(self, key: bytes, theirs: str, ours: str, wanted: str) -> None:
        self.theirs = theirs
        self.ours = ours
        self.wanted = wanted
        """The digest of the bridge's settings."""
        self.channel = Channel(protocol.TO_BRIDGE, key, theirs + ours + wanted)
        self.newest = 0
        self.generation = -1
        self.answers: dict[Any, tuple[int, bytes]] = {}
        """The last command's id and answer, for each device and for the settings."""
        self.upload = b""


class Board:
    def __init__(self, identity: "dict[str, Any]", hardware: Hardware) -> None:
        self.send: Callable[[bytes], None] = lambda frame: None
        self.due = 0
        """When to `tick` next."""
        self._hardware = hardware
        self._name = identity["name"]
        self._key = unhexlify(identity["key"]) if identity["link"] == "mqtt" else b""
        self._boot = self._nonce()
        self._connection: Connection | None = None
        self._offered: Connection | None = None
        """It takes over only once the bridge has used it: a stranger's hello disturbs nothing."""
        self._stops: list[int] = []
        """The last few generations that were applied."""
        self._heard = 0
        self._announced = -NEVER
        self._devices = Devices(identity["model"], hardware, self._tell)

    @property
    def connected(self) -> bool:
        """Whether a bridge has reached it since it started. Until then nothing can be on."""
        return self._connection is not None

    def calm(self) -> bool:
        """Whether nothing is about to be switched off, so that a link may compute for seconds."""
        soon = self._hardware.now() + 10000
        at_risk = self._at_risk() and self._heard + protocol.LINK_LOSS_MS < soon
        return not at_risk and self._devices.first_end() >= soon

    def announce(self) -> None:
        """Invite a handshake."""
        self._announced = self._hardware.now()
        self.send(BOARD.seal({"t": "hi"}))

    def tick(self) -> None:
        self._protect(self._hardware.now())
        self._devices.sample(self._hardware.now())
        now = self._hardware.now()
        self._protect(now)
        lost = self._heard + protocol.LINK_LOSS_MS
        self.due = min(now + LONGEST_SLEEP_MS, self._devices.due(), lost if lost > now else NEVER)

    def halt(self) -> None:
        self._connection = self._offered = None
        self._devices.release()

    def receive(self, frame: bytes) -> None:
        """Take one frame. An empty one says that the link has just come up."""
        now = self._hardware.now()
        if now >= self.due:
            self._protect(now)  # A flood of frames may be keeping `tick` waiting.
        for connection in (self._connection, self._offered):
            message = connection.channel.open(frame) if connection else None
            if connection and message:
                if connection is self._offered:
                    self._connection, self._offered = connection, None
                    for sensor in self._devices.sensors:
                        sensor.asked.clear()
                try:
                    self._serve(connection, message, now)
                except (AttributeError, KeyError, TypeError, ValueError):
                    pass  # Sealed by our own bridge, but not in a form that this version knows.
                return
        message = BOARD.open(frame)
        if message and message.get("t") == "hello":
            self._welcome(message.get("a"), message.get("s"))
        elif not frame or now >= self._announced + 1000:
            self.announce()

    def _protect(self, now: int) -> None:
        self._devices.run_timers(now)
        if now >= self._heard + protocol.LINK_LOSS_MS:
            self._devices.switch_off("link_loss", self._at_risk())

    def _at_risk(self) -> "list[Output]":
        """What goes off without the bridge. A run with a timer ends on that."""
        return [
            output
            for output in self._devices.outputs
            if output.on and output.timer == NEVER and output.spec["on_link_loss"] == "off"
        ]

    def _welcome(self, theirs: "Any", wanted: "Any") -> None:
        for text in (theirs, wanted):
            if not isinstance(text, str) or len(text) != 16 or text.strip("0123456789abcdef"):
                return
        offer = self._offered
        if offer is None or (offer.theirs, offer.wanted) != (theirs, wanted):
            offer = self._offered = Connection(self._key, theirs, self._nonce(), wanted)
        held = self._connection.ours if self._connection else ""
        welcome = {
            "t": "welcome",
            "v": protocol.VERSION,
            "name": self._name,
            "a": theirs,
            "b": offer.ours,
            "held": held,
            "proof": offer.channel.proof(held),
        }
        self.send(BOARD.seal(welcome))

    def _serve(self, connection: Connection, message: "Message", now: int) -> None:
        kind, n = message["t"], message["n"]
        if n > connection.newest:
            connection.newest = n
            # A bridge that has other settings cannot switch an output off, so it does not count.
            if connection.wanted == self._devices.digest:
                self._heard = now
        if message.get("g", -1) > connection.generation:
            connection.generation = message["g"]
            self._stop(message["g"])
        if kind == "ping":
            self._pong(connection, message)
        elif kind == "do":
            self._once(connection, message["d"], message, self._move)
        elif kind == "put":
            self._once(connection, None, message, self._put)
        elif kind == "get":
            try:
                self._get(connection, message)
            except Refused as refusal:
                self._answer(connection, n, _refused(refusal))

    def _stop(self, generation: int) -> None:
        """Generation 0 has never stopped. Any other is a stop, unless it has been seen before.

        Order cannot decide between connections: the bridge's database may have been lost.
        """
        if generation and generation not in self._stops:
            self._stops = self._stops[-7:] + [generation]
            self._devices.switch_off("stop", self._devices.outputs)

    def _pong(self, connection: Connection, ping: "Message") -> None:
        revisions = [device.revision for device in self._devices.all]
        if ping.get("r") == sum(revisions):
            for output in self._devices.outputs:
                output.cause = None
        pong = {
            "t": "pong",
            "up": self._hardware.now(),
            "boot": self._boot,
            "s": self._devices.digest,
            "r": revisions,
        }
        self._answer(connection, ping["n"], pong)

    def _once(self, connection: Connection, subject: "Any", message: "Message", act: "Any") -> None:
        """Act on a new command, answer a repeat from memory, and ignore one that is overtaken."""
        n = message["n"]
        last, frame = connection.answers.get(subject, (0, b""))
        if n == last:
            self.send(frame)
        elif n > last:
            try:
                answer = act(connection, message)
            except Refused as refusal:
                answer = _refused(refusal)
            connection.answers[subject] = n, self._answer(connection, n, answer)

    def _move(self, connection: Connection, order: "Message") -> "Message":
        output = self._device(connection, order["d"])
        now = self._hardware.now()
        if order["g"] < connection.generation:
            raise Refused("stopped")
        if now >= order["by"]:
            raise Refused("late")
        if not isinstance(output, Output) or "op" not in order:
            raise Refused("value")
        self._devices.run_timers(now)
        kind = "state"
        try:
            output.move(order, now)
        except Refused:
            raise
        except Exception:
            kind = "fault"
            output.switch_off(now, None)
        self._wake_by(output.due)
        return self._state(output, kind)

    def _get(self, connection: Connection, request: "Message") -> None:
        device, n = self._device(connection, request["d"]), request["n"]
        if isinstance(device, Output) or not request.get("fresh"):
            self._answer(connection, n, self._state(device))
            return
        # A reading can take seconds, and meanwhile the bridge must know that stdin has room.
        self._answer(connection, n, {"t": "wait"})
        if n not in device.asked:
            device.asked = device.asked[-15:] + [n]
            device.hurry()
            self._wake_by(device.due)

    def _put(self, connection: Connection, chunk: "Message") -> "Message":
        if chunk["at"] > len(connection.upload) or chunk["at"] > MAX_BYTES:
            raise Refused("failed", "out of place")
        text = chunk["text"].replace("'", '"')
        connection.upload = connection.upload[: chunk["at"]] + text.encode()
        if protocol.digest(connection.upload) == connection.wanted:
            data, connection.upload = connection.upload, b""
            self._wake_by(0)
            self._devices.configure(data)
            self._heard = self._hardware.now()
        return {"t": "ok"}

    def _device(self, connection: Connection, index: "Any") -> "Output | Sensor":
        if connection.wanted != self._devices.digest:
            raise Refused("unsynced")
        if not (isinstance(index, int) and 0 <= index < len(self._devices.all)):
            raise Refused("value")
        return self._devices.all[index]

    def _tell(self, device: "Output | Sensor") -> None:
        connection = self._connection
        if connection is None or connection.wanted != self._devices.digest:
            return
        state = self._state(device)
        if isinstance(device, Sensor) and device.asked:
            while device.asked:
                self._answer(connection, device.asked.pop(0), state)
        elif self._hardware.now() < self._heard + protocol.LINK_LOSS_MS:
            self.send(connection.channel.seal(state))

    def _state(self, device: "Output | Sensor", kind: str = "state") -> "Message":
        state = device.report(self._hardware.now())
        state["t"], state["d"], state["r"] = kind, self._devices.all.index(device), device.revision
        return state

    def _answer(self, connection: Connection, n: int, answer: "Message") -> bytes:
        answer["n"] = n
        frame = connection.channel.seal(answer)
        self.send(frame)
        return frame

    def _wake_by(self, due: int) -> None:
        if due < self.due:
            self.due = due
            self._hardware.wake()

    def _nonce(self) -> str:
        return hexlify(self._hardware.random(8)).decode()


def _refused(refusal: Refused) -> "Message":
    return {"t": "refused", "why": list(refusal.args)}
