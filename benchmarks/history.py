"""What the history costs: disk for years of 20 sensors, time for a chart, and memory.

python -m benchmarks.history [--years N] [--pictures DIR]
"""

import argparse
import asyncio
import math
import random
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import psutil

from benchmarks.rig import Rig
from bridge.automation import automate
from bridge.chat.charts import chart_title, png
from bridge.commands import Person, Plan, parse_typed
from bridge.config import BUILTIN, Config, parse_config
from bridge.conversation import Wording
from bridge.engine import Engine
from bridge.store import Database, log, readings
from bridge.store.readings import DAY, KEPT, Measure, Reading

YEAR = 365 * DAY
SENSORS = 20
COMMANDS = 100_000
PERSON = Person("discord", "123456789012345678", "a member of the club", owner=True)


def setup() -> Config:
    """DHT22s, which have two measures each."""
    sensors = "".join(
        f"  s{n}: {{kind: sensor, driver: dht22, pin: {n}, aliases: [温室の温湿度計{n}]}}\n"
        for n in range(SENSORS)
    )
    return parse_config(
        "timezone: Asia/Tokyo\nboards:\n  pico: {model: pico, link: serial}\n"
        f"devices:\n  lamp: {{kind: led, pin: 21}}\n{sensors}"
    )


def moments(seconds: int, now: int) -> Iterator[int]:
    """Enough to fill every row that a reading each 5 s would, with far fewer of them."""
    at = now - seconds
    while at < now:
        yield at
        at += max(5, min(width for width, kept in KEPT.items() if now - at <= kept * 1.5))


def weather(config: Config, at: int, chance: random.Random) -> Iterator[Reading]:
    swing = 9 * math.sin(at / YEAR * math.tau) + 4 * math.sin(at / DAY * math.tau)
    for device in config.devices.values():
        for index, (name, unit) in enumerate(device.measures.items()):
            value = (60 - 2 * swing if index else 18 + swing) + chance.gauss(0, 0.4)
            reading = Reading(Measure(False, device.name, name, unit), at, value)
            yield from (reading, reading._replace(stood=chance.uniform(4.9, 5.1)))


def fill(config: Config, seconds: int, db: sqlite3.Connection) -> None:
    now, chance = int(time.time()), random.Random(1)
    for count, at in enumerate(moments(seconds, now)):
        readings.append(db, weather(config, at, chance))
        if count % 1000 == 0:
            readings.prune(db, at)
    readings.prune(db, now)
    said = "water the plants in the greenhouse for twenty seconds"
    asked = log.Entry(now, PERSON.source, PERSON.id, PERSON.name, "phrases", said)
    entry = asked._replace(
        command="relay on pump for=20s",
        device="pump",
        status="done",
        answer="pump is on. It goes off in 20s.",
        answer_ja="ポンプはオンです。20秒後に切れます。",
    )
    log.append(db, [entry] * log.KEPT[log.Sort.ACTION], simulated=False)


async def filled(config: Config, folder: Path, years: int) -> None:
    with Database(folder) as database:
        await database.transact(partial(fill, config, years * YEAR))
    size = sum(file.stat().st_size for file in folder.iterdir())
    print(f"{years} year(s) of {2 * SENSORS} measures, and a full log: {size / 1e6:.0f} MB")


async def use(config: Config, folder: Path, pictures: Path | None) -> None:
    wording, process, began = Wording(BUILTIN, config), psutil.Process(), time.perf_counter()
    with Database(folder) as database:
        print(f"Opening it, with SQLite's check: {time.perf_counter() - began:.2f} s")
        rig = Rig(config)
        engine = Engine(BUILTIN, config, rig.fleet, database)
        async with automate(engine, database, simulated=False, word=wording.note), rig:
            await rig.fleet.wait_online()
            plan = Plan((parse_typed(BUILTIN, "led toggle lamp"),), "exact", text="toggle it")
            for count in range(1, COMMANDS + 1):
                await engine.run(plan, PERSON)
                rig.wires["pico"].trace.clear()
                if count in (COMMANDS // 10, COMMANDS):
                    memory = process.memory_info().rss / 1e6
                    print(f"Memory after {count:,} recorded commands: {memory:.1f} MB")
            for since in ("365d", "30d", "24h"):
                before, began = process.memory_info().rss, time.perf_counter()
                plan = Plan((parse_typed(BUILTIN, f"history s0 since={since}"),), "exact")
                series = (await engine.run(plan, PERSON)).steps[0].series
                titles = [chart_title(one, wording, "ja") for one in series]
                picture = png(series, config.zone, "ja", titles)
                took, grew = time.perf_counter() - began, process.memory_info().rss - before
                print(f"Chart of {since}, query and PNG: {took:.2f} s, {grew / 1e6:+.0f} MB")
                if pictures:
                    (pictures / f"{since}.png").write_bytes(picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=Path, help="a folder in which to keep the charts")
    parser.add_argument("--years", type=int, default=1, help="past 10, it grows no more")
    options, config = parser.parse_args(), setup()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(filled(config, Path(scratch), options.years))
        asyncio.run(use(config, Path(scratch), options.pictures))


if __name__ == "__main__":
    main()
