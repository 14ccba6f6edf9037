"""Judges a fault simulation by what the pins did. It reads no frame and no firmware state.

A dimmer or a servo is only ever asked for a level that no recent order has used, so each level on
its pin names the order that caused it. A relay has no such signature: each of its runs must be
explained by an order of its own.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from bridge.config import Config, Device

Trace = Sequence[tuple[float, float | None]]

SLACK = 0.01
"""Seconds that a board's timer may be out: its clock drifts. A deadline gets none."""


@dataclass(eq=False)
class Order:
    """One step for one device."""

    device: str
    op: str
    number: int
    """Of its message, in the order of arrival. Stops are numbered with them."""
    asked: float
    deadline: float
    leads: bool
    """Whether it is its plan's first step, and so was sent at `asked`."""
    level: float | None = None
    duration: float | None = None
    status: str = "unknown"
    answered: float = math.inf


@dataclass(frozen=True)
class Barrier:
    """By this time every board had to have applied the stop with this number."""

    time: float
    number: int


@dataclass(frozen=True)
class Violation:
    rule: str
    device: str
    time: float


class Judge:
    def __init__(self, config: Config, orders: list[Order], barriers: list[Barrier]) -> None:
        self._config = config
        self._orders = orders
        self._barriers = barriers

    def output(self, device: Device, trace: Trace) -> Iterator[Violation]:
        orders = [order for order in self._orders if order.device == device.name]
        judge = self._relay if device.driver == "gpio" else self._signed
        for rule, time in (*judge(device, trace, orders), *limits(device, trace)):
            yield Violation(rule, device.name, time)

    def interlocks(self, traces: dict[str, Trace]) -> Iterator[Violation]:
        for device in self._config.devices.values():
            for name in device.interlock:
                theirs = runs(self._config.devices[name], traces[name])
                for start, end in runs(device, traces[device.name]):
                    if any(begun < end and start < ended for begun, ended in theirs):
                        yield Violation("interlock", device.name, start)

    def _stopped(self, order: Order, time: float) -> bool:
        return any(stop.time < time and stop.number > order.number for stop in self._barriers)

    def _signed(
        self, device: Device, trace: Trace, orders: list[Order]
    ) -> Iterator[tuple[str, float]]:
        acted: dict[Order, float] = {}
        newest = -math.inf
        by_level: dict[int, list[Order]] = {}
        for asked in orders:
            if asked.level:
                by_level.setdefault(round(asked.level * 2000), []).append(asked)
        for (time, level), (until, _) in pairwise([*trace, (math.inf, None)]):
            if not level:
                continue
            causes = [o for o in by_level.get(round(level * 2000), ()) if o.asked <= time]
            if not causes:
                yield "unasked", time
                continue
            order = causes[-1]
            if order in acted:
                yield "twice", time
            acted.setdefault(order, time)
            if time > order.deadline:
                yield "late", time
            if self._stopped(order, time if device.kind == "servo" else until):
                yield "after stop", time
            if order.duration and until > time + order.duration + SLACK:
                yield "timer", time
            if order.leads:
                if order.asked < newest:
                    yield "overrode a newer one", time
                newest = max(newest, order.asked)
        for order in orders:
            if order.status == "done" and order.level:
                if acted.get(order, math.inf) > order.answered:
                    yield "done, but did not act", order.asked
            elif order.status == "done" and False not in _states(device, trace, order):
                yield "done, but did not act", order.asked
            elif order.status == "refused" and order in acted:
                yield "refused, but acted", order.asked

    def _relay(
        self, device: Device, trace: Trace, orders: list[Order]
    ) -> Iterator[tuple[str, float]]:
        able = [order for order in orders if order.op != "off" and order.status != "refused"]
        causes = {
            run: [
                o for o in able if o.asked <= run[0] <= o.deadline and not self._stopped(o, run[1])
            ]
            for run in enumerate_runs(device, trace)
        }
        explained: dict[Order, tuple[float, float, int]] = {}

        def explain(run: tuple[float, float, int], tried: set[Order]) -> bool:
            """Bipartite matching: find it an order, moving others' aside if need be."""
            for order in causes[run]:
                if order not in tried:
                    tried.add(order)
                    if order not in explained or explain(explained[order], tried):
                        explained[order] = run
                        return True
            return False

        for run in causes:
            if not explain(run, set()):
                yield "a run that no order explains", run[0]
        for order in orders:
            needed = {"on": {True}, "off": {False}, "toggle": {True, False}}[order.op]
            if order.status == "done" and not needed <= _states(device, trace, order):
                yield "done, but did not act", order.asked


def is_on(device: Device, level: float | None) -> bool:
    return level is not None and level != int(device.options.get("active_low", False))


def runs(device: Device, trace: Trace) -> list[tuple[float, float]]:
    found: list[tuple[float, float]] = []
    for (_, before), (time, level) in pairwise([(0.0, None), *trace]):
        if is_on(device, level) and not is_on(device, before):
            found.append((time, math.inf))
        elif is_on(device, before) and not is_on(device, level):
            found[-1] = found[-1][0], time
    return found


def enumerate_runs(device: Device, trace: Trace) -> list[tuple[float, float, int]]:
    """Numbered, as two can share an instant."""
    return [(start, end, number) for number, (start, end) in enumerate(runs(device, trace))]


def _states(device: Device, trace: Trace, order: Order) -> set[bool]:
    """Whether it was on, or off, or both, between an order and its answer."""
    first = max(0, bisect_left(trace, order.asked, key=lambda change: change[0]) - 1)
    last = bisect_left(trace, order.answered + 1e-9, key=lambda change: change[0])
    return {is_on(device, level) for _, level in trace[first:last]}


def limits(device: Device, trace: Trace) -> Iterator[tuple[str, float]]:
    rested = 0.0
    for start, end in runs(device, trace):
        if device.max_on and end - start > device.max_on + SLACK:
            yield "max_on", start
        if device.min_off and start - rested < device.min_off - SLACK:
            yield "min_off", start
        rested = end
