"""One appliance that is worked by infrared. Its board's `ir_port` sends and listens for it.

An order's `data` is the name of a code, a zero byte, and for `send` the code.
"""

from firmware.drivers import Part
from firmware.output import NEVER
from firmware.protocol import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.protocol import Message

LISTEN_MS = 20000
POLL_MS = 20


class Driver(Part):
    OPS = ACTS = ("send", "learn")
    TAKES = ()
    ARGS = {"data": bytes}

    def start(self) -> None:
        self.due = NEVER
        self.DELICATE = False
        self.data: bytes | None = None
        """What it last heard: marks and spaces in µs, 16 bits each."""
        self._deaf_at: int | None = None
        self._missed: str | None = None
        self._name = ""

    def show(self, look: "Message | None") -> None:
        self.halt(0)

    def act(self, order: "Message", now: int) -> None:
        # It would learn its own code, or lose the one that it is waiting for.
        if self.bus.listening or (order["op"] == "learn" and self.bus.serve(now) < NEVER):
            raise Refused("busy")
        name, _, code = order["data"].partition(b"\0")
        if order["op"] == "send":
            self.bus.enqueue(self.spec["led"], code, now)
        else:
            self.bus.listen(self.spec["receiver"])
            self._deaf_at = now + LISTEN_MS
        self._name, self.data, self._missed = name.decode(), None, None
        self.tick(now)

    def tick(self, now: int) -> bool:
        if self._deaf_at is None:
            self.due = NEVER  # Stays so if sending fails.
            self.due = self.bus.serve(now)
            self.DELICATE = self.due < NEVER
            return False
        self.due, self.DELICATE = now + POLL_MS, bool(self.bus.edges)
        try:
            self.data = self.bus.heard()
        except OverflowError:
            return self._end("too_long")
        if self.data or (now >= self._deaf_at and not self.bus.edges):
            return self._end(None if self.data else "nothing")
        return now >= self._deaf_at + 2000 and self._end("too_long")

    def halt(self, now: int) -> bool:
        """Stop listening. Codes that wait their turn still go, since one may be an "off"."""
        return self._deaf_at is not None and self._end("stopped")

    def release(self) -> None:
        self.halt(0)

    def report(self, report: "Message") -> None:
        report["listening"] = self._deaf_at is not None
        if self._name:
            report["code"] = self._name
        if self._missed:
            report["missed"] = self._missed

    def _end(self, missed: "str | None") -> bool:
        self.bus.deafen()
        self.due, self.DELICATE, self._deaf_at, self._missed = NEVER, False, None, missed
        return True
