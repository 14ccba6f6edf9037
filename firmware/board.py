"""The board's end of the protocol. It is handed frames and asked to `tick`, and never waits."""

import sys
from binascii import a2b_base64, b2a_base64, hexlify, unhexlify

from firmware import protocol
from firmware.devices import Devices
from firmware.hardware import Hardware
from firmware.output import NEVER, Output
from firmware.protocol import BOARD, Refused
from firmware.sensor import Sensor
from firmware.settings import MAX_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from firmware.protocol import Message

LONGEST_SLEEP_MS = 2000
"""Well within the watchdog's patience."""
FRAMES_TO_COLLECT = 48
"""Their garbage is collected just after an answer, before it can hold up a command."""
COLLECTION_MS = 25
LAST_RESEND_MS = 1000
"""The bridge resends a command at least this often."""
PART = 288
"""Bytes of a driver's `data` in one answer."""


class Connection:
    """All that the board remembers of one handshake. No frame of another is valid in it."""

    def __init__(self, key: bytes, theirs: str, ours: str, wanted: str) -> None:
        self.theirs = theirs
        self.ours = ours
        self.wanted = wanted
        """The digest of the bridge's settings."""
        self.channel = protocol.connect(protocol.TO_BRIDGE, key, theirs + ours + wanted)
        self.newest = 0
        self.generation = -1
        self.answers: dict[Any, tuple[int, bytes]] = {}
        """The last command's id and answer, for each device and for the settings."""
        self.upload = b""
        self.payloads: dict[int, bytes] = {}
        """For each device, what has arrived of a long argument."""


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
        self._heard = self._frames = 0
        self._collect_at = NEVER
        self._announced = -NEVER
        self.log: Callable[[str], None] = lambda line: None
        self._devices = Devices(identity["model"], hardware, self._tell)
        self._devices.log = lambda line: self.log(line)

    @property
    def connected(self) -> bool:
        """Whether a bridge has reached it since it started."""
        return self._connection is not None

    def idle_levels(self) -> "list[list[Any]]":
        """The pin and the level of each plain output that is wired to the chip itself."""
        specs = [output.spec for output in self._devices.outputs]
        return [
            [spec["pin"], int(spec.get("active_low", False))]
            for spec in specs
            if spec["driver"] in ("gpio", "pwm") and "." not in str(spec["pin"])
        ]

    def timed_for(self) -> int:
        """Milliseconds until the last timed run, wait, fade or motion is over."""
        now = self._hardware.now()
        return max([now] + [output.settles(now) for output in self._devices.outputs]) - now

    def at_rest(self) -> bool:
        """Whether nothing is on, moving or waiting to start, and so nothing needs the loop."""
        return not any(output.on or output.due < NEVER for output in self._devices.outputs)

    def delicate(self) -> bool:
        """Whether a write to flash would spoil an infrared code or a stepper's pace."""
        return self._devices.delicate()

    def calm(self, ms: int = 10000) -> bool:
        """Whether the board can be held up for that long without being late to switch off."""
        soon = self._hardware.now() + ms
        at_risk = self._at_risk() and self._heard + protocol.LINK_LOSS_MS < soon
        return not at_risk and self._devices.first_end() >= soon and not self.delicate()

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
        if now < self._collect_at:
            self.due = min(self.due, self._collect_at)
        elif self.due > now + COLLECTION_MS:
            self._frames, self._collect_at = 0, NEVER
            self._hardware.module("gc").collect()

    def halt(self) -> None:
        self._connection = self._offered = None
        self._devices.release()

    def receive(self, frame: bytes) -> None:
        """Take one frame. An empty one says that the link has just come up."""
        connection = self._connection
        message = connection.channel.open(frame) if connection else None
        now = self._hardware.now()
        if now >= self.due:
            self._protect(now)  # A flood of frames may be keeping `tick` waiting.
            now = self._hardware.now()
        if not message and self._offered:
            message = self._offered.channel.open(frame)
            if message:
                connection = self._connection = self._offered
                self._offered, now = None, self._hardware.now()
                for sensor in self._devices.sensors:
                    sensor.asked.clear()
        if connection and message:
            try:
                self._serve(connection, message, now)
            except (AttributeError, KeyError, TypeError, ValueError):
                pass  # Sealed by our own bridge, but not in a form that this version knows.
            self._frames += 1
            if self._frames == FRAMES_TO_COLLECT and sys.implementation.name == "micropython":
                self._collect_at = now + 5  # By then the answer has left.
                self._wake_by(self._collect_at)
            return
        message = BOARD.open(frame)
        if message and message.get("t") == "hello":
            self._welcome(message.get("a"), message.get("s"))
        elif not frame or now >= self._announced + 1000:
            self.announce()

    def _protect(self, now: int) -> None:
        lost = now >= self._heard + protocol.LINK_LOSS_MS
        for output in self._devices.outputs:
            output.unattended = lost and output.spec.get("on_link_loss") == "off"
        self._devices.run_timers(now)
        if lost:
            at_risk = self._at_risk()
            self._devices.each(at_risk, lambda output: output.switch_off(now, "link_loss"), now)

    def _at_risk(self) -> "list[Output]":
        """What goes off without the bridge. A run with a timer ends on that."""
        return [
            output
            for output in self._devices.outputs
            if output.endless() and output.spec.get("on_link_loss") == "off"
        ]

    def _welcome(self, theirs: "Any", wanted: "Any") -> None:
        for text in (theirs, wanted):
            if not isinstance(text, str) or len(text) != 16 or text.strip("0123456789abcdef"):
                return
        offer = self._offered
        if offer is None or (offer.theirs, offer.wanted) != (theirs, wanted):
            offer = self._offered = Connection(self._key, theirs, self._nonce(), wanted)
        held = self._connection.ours if self._connection else ""
        welcome: Message = {
            "t": "welcome",
            "v": protocol.VERSION,
            "name": self._name,
            "a": theirs,
            "b": offer.ours,
            "held": held,
            "boot": self._boot,
            "up": self._hardware.now(),
        }
        welcome["proof"] = offer.channel.proof(protocol.claims(welcome))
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
            self._stop(message["g"], "go" in message)
            now = self._hardware.now()
        if kind == "do":
            self._once(connection, message["d"], message, self._move, now)
        elif kind == "ping":
            if "go" in message and message["g"] == connection.generation:
                self._resume(message["g"], message["go"] == 2)
            self._devices.bridge_heard(now)
            self._wake_by(self._devices.due())
            self._pong(connection, message)
        elif kind == "put":
            self._once(connection, None, message, self._put, now)
        elif kind == "get":
            try:
                self._get(connection, message)
            except Refused as refusal:
                self._answer(connection, n, _refused(refusal))
        elif kind == "load":
            self._once(connection, message["d"], message, self._load, now)
        elif kind == "part":
            self._once(connection, kind, message, self._part, now)

    def _stop(self, generation: int, resumed: bool) -> None:
        """Generation 0 has never stopped. Any other is a stop, unless it has been seen before.

        Order cannot decide between connections: the bridge's database may have been lost.
        """
        devices, now = self._devices, self._hardware.now()
        if generation and generation not in devices.memory.stops:
            devices.memory.stops = devices.memory.stops[-7:] + [generation]
            devices.each(devices.outputs, lambda output: output.stop(now, resumed), now)
            devices.remember()
            self._wake_by(devices.due())

    def _resume(self, generation: int, just_asked: bool) -> None:
        """A bridge that has lost the newest stop cannot end it, unless a person has just asked."""
        devices, now = self._devices, self._hardware.now()
        stopped = [output for output in devices.outputs if output.stopped is not None]
        if stopped and (just_asked or [generation] == devices.memory.stops[-1:]):
            devices.each(stopped, lambda output: output.resume(now), now)
            self._wake_by(devices.due())

    def _pong(self, connection: Connection, ping: "Message") -> None:
        revisions = [device.revision for device in self._devices.all]
        if ping.get("r") == sum(revisions):
            for output in self._devices.outputs:
                if output.news:
                    output.news = []
                    if output.stores:
                        self._devices.remember()
        pong = {
            "t": "pong",
            "up": self._hardware.now(),
            "boot": self._boot,
            "s": self._devices.digest,
            "r": revisions,
        }
        if any(output.switch.faulty for output in self._devices.outputs):
            pong["fault"] = True
        self._answer(connection, ping["n"], pong)

    def _once(
        self, connection: Connection, subject: "Any", message: "Message", act: "Any", now: int
    ) -> None:
        """Act on a new command, answer a repeat from memory, and ignore one that is overtaken."""
        n = message["n"]
        last, frame = connection.answers.get(subject, (0, b""))
        if n == last:
            self.send(frame)
        elif n > last:
            try:
                answer = act(connection, message, now)
            except Refused as refusal:
                if refusal.args[0] == "unread" and now + LAST_RESEND_MS < message["by"]:
                    # It needs a sensor's first reading, which may be in when the bridge resends.
                    self._answer(connection, n, {"t": "wait"})
                    return
                answer = _refused(refusal)
            connection.answers[subject] = n, self._answer(connection, n, answer)

    def _move(self, connection: Connection, order: "Message", now: int) -> "Message":
        output = self._device(connection, order["d"])
        if order["g"] < connection.generation:
            raise Refused("stopped")
        if "data" in order:
            data = connection.payloads.pop(order["d"], b"")
            if protocol.digest(data) != order["data"]:
                raise Refused("value")
            order["data"], now = data, self._hardware.now()
        if now >= order["by"]:
            raise Refused("late")
        if not isinstance(output, Output) or "op" not in order:
            raise Refused("value")
        kind = "state"
        try:
            output.move(order, now)
        except Refused:
            raise
        except Exception as error:
            kind = "fault"
            self._devices.fail(output, error, now, None)
        if output.stores:
            self._devices.remember()  # Before the answer: an "off" that is done stays done.
        self._wake_by(output.due)
        state = self._state(output, kind)
        if "fault" in state:
            state["t"] = "fault"
        return state

    def _load(self, connection: Connection, part: "Message", now: int) -> "Message":
        self._device(connection, part["d"])
        held = connection.payloads.get(part["d"], b"")[: part["at"]]
        data = held + a2b_base64(part["text"])
        if len(held) != part["at"] or len(data) > protocol.MAX_PAYLOAD:
            raise Refused("value")
        connection.payloads[part["d"]] = data
        return {"t": "ok"}

    def _part(self, connection: Connection, request: "Message", now: int) -> "Message":
        device = self._device(connection, request["of"])
        data = getattr(device.driver, "data", None) or b""
        text = b2a_base64(data[request["at"] : request["at"] + PART]).decode().strip()
        return {"t": "ok", "text": text, "sum": protocol.digest(data)}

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

    def _put(self, connection: Connection, chunk: "Message", now: int) -> "Message":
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
        devices = self._devices.all
        if not (isinstance(index, int) and 0 <= index < len(devices)):
            raise Refused("value")
        return devices[index]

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
