"""The bridge's end of one handshake: its MACs, its ids, and the board's clock."""

import math
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field

from bridge.boards.outbox import Message
from bridge.commands import Note, Refusal
from firmware import protocol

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
    """Changes when the board restarts. None until the first heartbeat is answered."""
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


class Handshake:
    """Says hello to one board, and judges who answers."""

    def __init__(self, board: str, key: bytes, digest: str) -> None:
        self._board = board
        self._key = key
        self._digest = digest
        self.renew()

    def renew(self) -> None:
        self._nonce = secrets.token_hex(8)
        hello = {"t": "hello", "v": protocol.VERSION, "a": self._nonce, "s": self._digest}
        self.hello = protocol.BRIDGE.seal(hello)

    def accept(self, welcome: Message, current: Connection | None, now: float) -> Connection | None:
        """The connection that the board holds or offers; None if this answers no hello of ours.

        Anyone can send a welcome, so only its proof is trusted. Raises `Refusal` without one.
        """
        if welcome.get("a") != self._nonce:
            return None
        name, nonce, held, proof = (
            str(welcome.get(key)).encode("ascii", "replace").decode()
            for key in ("name", "b", "held", "proof")
        )
        if welcome.get("v") != protocol.VERSION:
            raise Refusal(Note("board_wrong_version", board=self._board))
        if welcome.get("name") != self._board:
            raise Refusal(Note("board_wrong_name", board=self._board, found=name[:40]))
        channel = protocol.Channel(protocol.TO_BOARD, self._key, self._nonce + nonce + self._digest)
        if not protocol.same(channel.proof(held).encode(), proof.encode()):
            raise Refusal(Note("board_wrong_key", board=self._board))
        self.renew()
        return current if current and held == current.nonce else Connection(channel, nonce, now)
