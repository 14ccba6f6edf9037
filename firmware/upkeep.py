"""The board's end of updates and upkeep. It is handed frames, and never waits.

Every request may be repeated, also in a later conversation, with no further effect.
"""

import asyncio
import sys
from binascii import hexlify, unhexlify
from hashlib import sha256

from firmware import VERSION, protocol
from firmware.protocol import Refused
from firmware.upkeep_frames import HELLO, NONCE, WELCOME, Cipher

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from firmware.board import Board
    from firmware.hardware import Hardware
    from firmware.journal import Journal
    from firmware.loader import Loader
    from firmware.transfer import Transfer

    Answer = dict[str, Any]

BUILD_FILE = "build.txt"
"""In a slot: the digest of the sources that its firmware was made from."""
ERASE_MS = 500
"""More than the slowest erase of a block, during which nothing else runs."""
MAX_TEXT = 300


class Restart(Exception):
    """Ends the firmware. Its argument is the cause, for the journal."""


class Upkeep:
    def __init__(
        self,
        identity: "dict[str, Any]",
        hardware: "Hardware",
        board: "Board",
        journal: "Journal",
        loader: "Loader | None",
    ) -> None:
        self.send: Callable[[bytes], None] = lambda frame: None
        self.signal: Callable[[], int | None] = lambda: None
        self.restarting = ""
        """The cause, once a restart has been promised. Nothing may be started after that."""
        self._hardware, self._board, self._journal, self._loader = hardware, board, journal, loader
        self._key = unhexlify(identity["key"]) if identity["link"] == "mqtt" else b""
        self._nonces = 0
        self._boot = self._nonce().decode()
        self._welcome = b""
        self._offered: Cipher | None = None
        """It takes over only once the bridge has used it: a stranger's hello disturbs nothing."""
        self._cipher: Cipher | None = None
        self._last = 0, b""
        self._transfer: Transfer | None = None
        self._due = asyncio.Event()

    async def run(self) -> None:
        """Raises `Restart` when one is due."""
        loader = self._loader
        while loader and "trial" in loader.state and not self.restarting:
            if self._hardware.now() > loader.state["trial"]["seconds"] * 1000:
                loader.give_up("unreachable")
                self._restart("fallback")
            await asyncio.sleep(0.25)
        await self._due.wait()
        raise Restart(self.restarting)

    def receive(self, frame: bytes) -> None:
        if frame.startswith(HELLO):
            self._greet(frame[len(HELLO) :])
            return
        for cipher in (self._cipher, self._offered):
            opened = cipher.open(frame) if cipher else None
            if cipher and opened:
                if cipher is self._offered:
                    self._cipher, self._offered, self._last = cipher, None, (0, b"")
                n, request, data = opened
                if n > self._last[0]:
                    answer = self._answer(request, data)
                    text = answer.pop("text", "").encode()[-MAX_TEXT:]
                    self._last = n, cipher.seal(n, answer, text)
                if n == self._last[0]:
                    self.send(self._last[1])
                return

    def _greet(self, theirs: bytes) -> None:
        if len(theirs) != NONCE or theirs.strip(b"0123456789abcdef"):
            return
        if not (self._offered and self._welcome.startswith(WELCOME + theirs)):
            nonces = theirs + self._nonce()
            self._offered, self._welcome = Cipher(self._key, nonces, True), WELCOME + nonces
        self.send(self._welcome)

    def _nonce(self) -> bytes:
        """The stored count of starts keeps it new where the random bytes repeat, as on a Pico."""
        self._nonces += 1
        unique = str((self._journal.starts, self._nonces)).encode()
        return hexlify(sha256(self._hardware.random(8) + unique).digest()[:8])

    def _answer(self, request: "list[Any]", data: bytes) -> "Answer":
        try:
            serve = getattr(self, "_on_" + request[0], None)
            if serve is None:
                raise Refused("unknown")
            return serve(data, *request[1:]) or {}
        except Refused as refusal:
            return {"no": list(refusal.args)}
        except Exception as error:
            full = isinstance(error, OSError) and error.args[:1] == (28,)
            return {"no": ["full"] if full else ["failed", repr(error)[:80]]}

    # Upkeep

    def _on_info(self, data: bytes) -> "Answer":
        info: Answer = {
            "firmware": VERSION,
            "protocol": protocol.VERSION,
            "mpy": getattr(sys.implementation, "_mpy", 0) & 255,
            "boot": self._boot,
            "starts": self._journal.starts,
            "up": self._hardware.now() // 1000,
            "cause": self._journal.cause,
            "signal": self.signal(),
        }
        if self._loader:
            info["build"] = ""
            try:
                with open(self._loader.live() + BUILD_FILE) as file:
                    info["build"] = file.read(16)
            except OSError:
                pass
            info["state"] = [
                key for key in ("trial", "added", "failed") if key in self._loader.state
            ]
        return info

    def _on_log(self, data: bytes) -> "Answer":
        """Holds the entries still, so that the ring can turn while they are read."""
        self._entries = self._journal.entries()
        return {"count": len(self._entries)}

    def _on_entry(self, data: bytes, index: int) -> "Answer":
        start, up, text = self._entries[index]
        return {"start": start, "up": up, "text": text}

    def _on_reboot(self, data: bytes, boot: str) -> None:
        if boot != self._boot:
            return  # It has been done.
        if self._loader and "trial" in self._loader.state:
            raise Refused("trial")
        if self._loader and "added" in self._loader.state:
            self._loader.keep()  # or the loader would blame this restart on them
        self._restart("asked")

    # Updates

    def _on_has(self, wanted: bytes, path: str) -> "Answer":
        from firmware.transfer import file_hash

        return {"same": file_hash(self._slots().live() + path) == wanted}

    def _on_begin(self, data: bytes, adding: bool) -> None:
        from firmware.transfer import Transfer

        if "trial" in self._slots().state:
            raise Refused("trial")  # The spare slot is the way back.
        ended, self._transfer = self._transfer, Transfer(self._slots(), adding)
        if ended:
            ended.close()

    def _on_file(self, wanted: bytes, path: str, size: int) -> "Answer":
        return {"way": self._writable().offer(path, size, wanted)}

    def _on_write(self, data: bytes, at: int) -> "Answer":
        return {"at": self._writable().write(at, data)}

    def _on_copy(self, data: bytes, at: int) -> "Answer":
        return {"at": self._writable().copy(at)}

    def _on_prune(self, data: bytes) -> "Answer":
        return {"more": self._writable().prune()}

    def _on_switch(self, listed: bytes, boot: str, seconds: int, at_once: bool) -> None:
        if boot != self._boot or self.restarting:
            return
        if not at_once and self._board.timed_for():
            raise Refused("timed", self._board.timed_for() // 1000 + 1)
        transfer = self._writable(at_once)
        transfer.seal(listed)
        transfer.save_settings()
        self._slots().try_spare(seconds, self._board.idle_levels())
        self._restart("update")

    def _on_failure(self, data: bytes) -> "Answer":
        why, detail = self._slots().state["failed"]
        return {"why": why, "text": detail}

    def _on_keep(self, data: bytes, boot: str) -> None:
        if boot != self._boot or self.restarting:
            raise Refused("order")
        if not self._board.calm(ERASE_MS):
            raise Refused("busy")
        self._slots().keep()

    def _slots(self) -> "Loader":
        if self._loader is None:
            raise Refused("no_loader")
        return self._loader

    def _writable(self, at_once: bool = False) -> "Transfer":
        if self._transfer is None or self.restarting:
            raise Refused("order")
        if not (at_once or self._board.calm(ERASE_MS)):
            raise Refused("busy")
        return self._transfer

    def _restart(self, cause: str) -> None:
        self.restarting = cause
        self._due.set()
