"""The bridge's end of one handshake: its MACs, its ids, and the board's clock."""

import math
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field

from bridge.boards.outbox import Message
from bridge.commands import Note, Refusal
from firmware import protocol
from firmware.crypto import same

DRIFT = 0.001
"""How much slower than ours a board's clock is assumed to run, at worst."""


@dataclass(eq=False)
class Connection:
    channel: protocol.Channel
    nonce: str
    """The board's half."""
    heard: float
    """When it began, or last answered a heartbeat."""
    last_id: int = 0
    boot: str | None = None
    """Changes when the board restarts."""
    revisions: list[int] | None = None
    """Each device's at the last heartbeat. None until the board has our settings."""
    reports: dict[int, Message] = field(default_factory=dict)
    fetching: bool = False
    uploaded: int = 0
    upload_at: float = 0.0
    """When an upload of the settings may next begin."""
    _offset: float = -math.inf

    def heartbeat(self, uptime_ms: int, asked: float, now: float) -> None:
        """The board read its clock between `asked` and `now`. Keep the best lower bound on it."""
        earlier = self._offset - DRIFT * (now - self.heard)
        self._offset = max(uptime_ms / 1000 - now, min(earlier, uptime_ms / 1000 - asked))
        self.heard = now

    def uptime_ms(self, at: float) -> int:
        """What the board's clock will show by then, at least. So a deadline errs early."""
        return math.floor((at + self._offset) * 1000)

    def age(self, report: Message, now: float) -> float:
        return max(0.0, round(now + self._offset - int(report["up"]) / 1000, 3))

    def expect(self, revisions: list[int], outputs: Iterable[int], uptime_ms: int) -> None:
        """An output at revision 1 has never moved, so there is no need to ask about it."""
        self.revisions = revisions
        for index in outputs:
            if revisions[index] == 1:
                self.reports.setdefault(index, {"r": 1, "up": uptime_ms, "on": False})

    def behind(self) -> int | None:
        """A device that has changed since its last report to arrive."""
        known = enumerate(self.revisions or ())
        return next((index for index, revision in known if revision > self.revision(index)), None)

    def revision(self, device: int) -> int:
        return int(self.reports[device]["r"]) if device in self.reports else 0


@dataclass(frozen=True)
class Welcome:
    """A board's answer to a hello, with its proof checked."""

    offer: Connection
    held: str
    """The nonce of the connection that the board has now."""
    boot: str
    uptime_ms: int
    asked: float
    """When that hello first left."""
    first: bool
    """Whether no other board has answered that hello before."""


class Handshake:
    """Says hello to one board, and judges who answers."""

    def __init__(self, board: str, key: bytes, digest: str) -> None:
        self._board = board
        self._key = key
        self._digest = digest
        self._asked: dict[str, float] = {}
        """When the newest hello and the one before it first left, by their nonces."""
        self._renew()

    def sent(self, now: float) -> None:
        self._asked.setdefault(self._nonce, now)

    def accept(self, welcome: Message, now: float) -> Welcome | None:
        """None if this answers no hello of ours.

        Anyone can send a welcome, so only its proof is trusted. Raises `Refusal` without one.
        """
        ours = str(welcome.get("a"))
        if ours not in self._asked:
            return None
        name, nonce, proof, claims = (
            str(text).encode("ascii", "replace").decode()
            for text in (*map(welcome.get, ("name", "b", "proof")), protocol.claims(welcome))
        )
        if welcome.get("v") == 1:
            raise Refusal(Note("board_first_release", board=self._board))
        if welcome.get("v") != protocol.VERSION:
            raise Refusal(Note("board_wrong_version", board=self._board))
        if welcome.get("name") != self._board:
            raise Refusal(Note("board_wrong_name", board=self._board, found=name[:40]))
        channel = protocol.connect(protocol.TO_BOARD, self._key, ours + nonce + self._digest)
        held, boot, uptime = welcome.get("held"), welcome.get("boot"), welcome.get("up")
        if not (same(channel.proof(claims).encode(), proof.encode()) and isinstance(uptime, int)):
            raise Refusal(Note("board_wrong_key", board=self._board))
        asked, first = self._asked[ours], ours == self._nonce
        if first:
            self._asked = {ours: asked}
            self._renew()
        return Welcome(Connection(channel, nonce, now), str(held), str(boot), uptime, asked, first)

    def _renew(self) -> None:
        self._nonce = secrets.token_hex(8)
        hello = {"t": "hello", "v": protocol.VERSION, "a": self._nonce, "s": self._digest}
        self.hello = protocol.BRIDGE.seal(hello)
