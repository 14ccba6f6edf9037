"""Bytes that are too many for a frame, in either direction. They go in parts, one at a time."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import dataclass, field

from bridge.boards.outbox import DEADLINE, Message, Request
from bridge.commands import Note
from bridge.devices import Device
from bridge.devices.reports import Answer
from firmware import protocol

USB_PART = 66
NETWORK_PART = 288

OnEnd = Callable[[Request, Message | None, float], None]
Ask = Callable[[Message, OnEnd, float], Request]


@dataclass(eq=False)
class Payload:
    """A command with `data`, which goes ahead of it."""

    device: Device
    order: Message
    part: int
    ask: Ask
    on_end: OnEnd
    """For the command itself."""
    reply: Callable[[Answer], None]
    """For an end before that."""
    asked: float
    abandoned: bool = False
    request: Request = field(init=False)
    """The frame that is under way."""
    _sent: int = 0

    def next_part(self, now: float) -> None:
        data, at, index = self.order["data"], self._sent, self.order["d"]
        if at < len(data):
            self._sent += self.part
            text = b64encode(data[at : self._sent]).decode()
            load = {"t": "load", "d": index, "at": at, "text": text}
            self.request = self.ask(load, self._loaded, now)
        else:
            self.request = self.ask(self.order | {"data": protocol.digest(data)}, self.on_end, now)
        self.request.moves = index

    def _loaded(self, request: Request, answer: Message | None, now: float) -> None:
        name = self.device.name
        if self.abandoned:
            self.reply(Answer("refused", note=Note("board_overtaken", device=name)))
        elif answer and answer["t"] == "ok" and now < self.asked + DEADLINE:
            self.next_part(now)
        else:
            note = Note("board_not_sent", device=name, board=self.device.board)
            self.reply(Answer("refused", note=note))


@dataclass(eq=False)
class Download:
    """A driver's `data`. If that changes meanwhile, the parts add up to nothing."""

    index: int
    ask: Ask
    reply: Callable[[bytes | None], None]
    _data: bytes = b""

    def next_part(self, now: float) -> None:
        self.ask({"t": "part", "of": self.index, "at": len(self._data)}, self._arrived, now)

    def _arrived(self, request: Request, answer: Message | None, now: float) -> None:
        if not (answer and answer["t"] == "ok" and answer["text"]):
            self.reply(None)
            return
        self._data += b64decode(answer["text"])
        if protocol.digest(self._data) == answer["sum"]:
            self.reply(self._data)
        else:
            self.next_part(now)
