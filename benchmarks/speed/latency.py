"""From a typed line to the board's answer, on each broker."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles

from benchmarks.speed.bare import bare, broker_port
from benchmarks.speed.figures import Figure
from benchmarks.speed.product import lights, product
from benchmarks.speed.workers import Worker

TRIPS = 10_000
BLOCK = 100
STALL = 40
"""Milliseconds that Nagle's algorithm and a delayed ACK would add."""


def measure(folder: Path, share: float) -> Iterator[Figure]:
    for name, embedded, times in (("amqtt", True, 3), ("Mosquitto", False, 5)):
        with (
            broker_port(folder / name / "ours", embedded=embedded) as port,
            broker_port(folder / name / "bare", embedded=embedded) as other,
            product(lights(folder / name, 1, port, embedded=embedded)) as (chat, _),
            bare(other, embedded=embedded) as asker,
        ):
            both = in_turns(round(TRIPS * share), chat, asker)
        yield Figure(f"Typed line on {name}, median", "ms", *map(median, both), times=times)
        yield Figure(
            "  99th percentile", "ms", *(quantiles(ms, n=100)[-1] for ms in both), under=STALL
        )
        yield Figure("  slowest", "ms", *map(max, both))


def in_turns(count: int, *contenders: Worker) -> list[list[float]]:
    """Each one's round trips in ms, taken a block at a time so that other load hits all alike."""
    samples: list[list[float]] = [[] for _ in contenders]
    for contender in contenders:
        contender.call("trips", BLOCK)
    for _ in range(count // BLOCK):
        for contender, taken in zip(contenders, samples, strict=True):
            taken += [seconds * 1000 for seconds in contender.call("trips", BLOCK)]
    return samples
