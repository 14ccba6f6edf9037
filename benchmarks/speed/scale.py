"""A hundred boards on the embedded broker, and a thousand on Mosquitto."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.speed.bare import bare, broker_port
from benchmarks.speed.figures import Figure
from benchmarks.speed.latency import in_turns
from benchmarks.speed.product import PINS, lights, open_boards, open_chat, product
from benchmarks.speed.workers import Worker, worker
from tests.fakes.mosquitto import free_port

TRIPS = 5000
STOPS = 10
AT_ONCE = 20
IDLE = 9
"""Seconds: three heartbeats."""
LINEAR = 1.5
"""Cost that grew with the square of the fleet would be 4 times as much for each board."""


def hundred(folder: Path, share: float) -> Iterator[Figure]:
    with (
        product(lights(folder / "many", 100, free_port(), embedded=True)) as many,
        product(lights(folder / "one", 1, free_port(), embedded=True)) as one,
    ):
        both = in_turns(round(TRIPS * share), many[0], one[0])
        stops = [(*_stop(*many, 100), *_stop(*one, 1)) for _ in range(round(STOPS * share))]
    yield Figure("100 boards against one, median", "ms", *map(median, both), times=2)
    off, reply, off_one, reply_one = (1000 * max(each) for each in zip(*stops, strict=True))
    yield Figure("  slowest stop, until every light is off", "ms", off, off_one, under=500)
    yield Figure("  slowest stop, until its reply", "ms", reply, reply_one)


def _stop(chat: Worker, boards: Worker, count: int) -> tuple[float, float]:
    """Seconds until the last pin is off, and until the reply, from having every light on."""
    chat.call("say", "led on kind=led")
    lit, _ = boards.call("pins")
    started = time.time()
    replied = chat.call("say", "stop")
    left, moved = boards.call("pins")
    if (lit, left) != (count * len(PINS), 0):
        raise RuntimeError(f"{lit} pins were on before the stop, and {left} after it")
    return moved - started, replied


class _Cost(NamedTuple):
    """The bridge's alone. Times are CPU seconds, but for `online`."""

    online: float
    start: float
    idle: float
    command: float
    memory: float
    rate: float
    bare_rate: float


def thousand(folder: Path, share: float) -> Iterator[Figure]:
    one, some, all_ = (_cost(folder / str(count), count, share) for count in (1, 250, 1000))
    yield Figure("1,000 boards against one, until all are online", "s", all_.online, one.online)
    yield Figure("  memory", "MB", all_.memory / 1e6, one.memory / 1e6)
    yield Figure("  CPU for a command", "ms", all_.command * 1e3, one.command * 1e3, times=2)
    yield Figure("  commands a second, against bare paho", "/s", all_.rate, all_.bare_rate)
    for name, unit, factor, field in (
        ("Each of 1,000 against 250, CPU to start", "ms", 1e3, "start"),
        ("  CPU each idle second", "µs", 1e6, "idle"),
        ("  memory", "kB", 1e-3, "memory"),
    ):
        each = (
            factor * (getattr(cost, field) - getattr(one, field)) / (count - 1)
            for cost, count in ((all_, 1000), (some, 250))
        )
        yield Figure(name, unit, *each, times=LINEAR)


def _cost(folder: Path, count: int, share: float) -> _Cost:
    commands, pause = round(2 * TRIPS * share), max(IDLE * share, IDLE / 3)
    with (
        broker_port(folder / "ours", embedded=False) as port,
        broker_port(folder / "bare", embedded=False) as other,
        bare(other, embedded=False) as asker,
        worker(open_boards, path := lights(folder, count, port, embedded=False)),
    ):
        started = time.perf_counter()
        with worker(open_chat, path) as chat:
            chat.call("online")
            online, start = time.perf_counter() - started, chat.call("cpu")
            time.sleep(pause)
            rested = chat.call("cpu")
            rates = [
                [each.call("rate", commands // 5, AT_ONCE) for each in (chat, asker)]
                for _ in range(5)
            ]
            command = (chat.call("cpu") - rested) / commands
            memory = chat.process.memory_info().rss
    rate, bare_rate = map(median, zip(*rates, strict=True))
    return _Cost(online, start, (rested - start) / pause, command, memory, rate, bare_rate)
