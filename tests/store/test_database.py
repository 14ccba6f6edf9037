"""Opening the database: versions, damage, and a second user."""

import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bridge.commands import Person, Step
from bridge.store import (
    Brand,
    Brands,
    Database,
    Job,
    Ledger,
    RuleMemory,
    StoreError,
    log,
    readings,
)
from bridge.store.schema import MIGRATIONS


def contents(folder):
    return {
        path.name: path.read_bytes()
        for path in folder.glob("pintalk.db*")
        if "shm" not in path.name
    }


async def test_a_file_of_the_first_release_opens_with_all_that_it_holds(tmp_path):
    with closing(sqlite3.connect(tmp_path / "pintalk.db")) as db:
        db.executescript(Path(__file__).with_name("version1.sql").read_text("utf-8"))
    with Database(tmp_path) as database:
        assert await Brands(database).all() == [Brand("NTT", ("日本電信電話",))]
        ledger = Ledger(database, simulated=False)
        await ledger.load()
        steps = (Step("led on", {"device": "lamp", "for": 20}), Step("led on", {"device": "grow"}))
        person = Person("discord", "1", "kei", frozenset({"77"}), False, "555")
        assert ledger.jobs == {
            4: Job(4, 1767614400, "07:00", "day", steps, person, ("2026-01-04",))
        }
        assert ledger.jobs[4].steps[1].beside and ledger.stopped_before_upgrade
        assert ledger.next_job_id() == 10
        assert ledger.rules == {"dry": RuleMemory("dry", "soil < 30", False, 1767600000)}
        (entry,) = await database.read(lambda db: log.latest(db, 0, "lamp", 9, simulated=False))
        assert (entry.person, entry.answer) == ("kei", "lamp is on.")
        measure = readings.Measure(False, "soil", "moisture", "%")
        span = await database.read(lambda db: readings.span(db, measure, 0, 1767600000))
        assert span.summaries[0].mean == 41


async def test_a_later_release_migrates_and_an_earlier_one_then_refuses(tmp_path):
    with Database(tmp_path) as database:
        await Brands(database).add("NTT")
    later = (*MIGRATIONS, "ALTER TABLE brands ADD COLUMN price REAL DEFAULT 150")
    for _ in range(2):
        with Database(tmp_path, later) as database:
            prices = await database.read(
                lambda db: db.execute("SELECT price FROM brands").fetchall()
            )
            assert prices == [(150,)]
    before = contents(tmp_path)
    with pytest.raises(StoreError, match="newer pintalk"):
        Database(tmp_path)
    assert contents(tmp_path) == before


async def test_a_migration_that_fails_is_undone(tmp_path):
    with Database(tmp_path) as database:
        await Brands(database).add("NTT")
    with pytest.raises(StoreError, match="Cannot open"):
        Database(tmp_path, (*MIGRATIONS, "DELETE FROM names; SELECT * FROM nowhere"))
    with Database(tmp_path) as database:
        assert await Brands(database).all() == [Brand("NTT")]


async def test_damage_is_refused_and_no_byte_changes(tmp_path):
    """The copies are taken while it is open, so some have the log that a crash leaves."""
    with Database(tmp_path / "closed") as database:
        await Brands(database).merge((n, Brand(f"brand {n}")) for n in range(500))
    shutil.copytree(tmp_path / "closed", tmp_path / "open")
    with Database(tmp_path / "open") as database:
        await Brands(database).add("NTT")
        shutil.copytree(
            tmp_path / "open", tmp_path / "crashed", ignore=shutil.ignore_patterns("lock")
        )
    chance, refused = random.Random(8), 0
    for number in range(60):
        folder = shutil.copytree(
            tmp_path / ("closed", "crashed")[number % 2], tmp_path / str(number)
        )
        data = bytearray((folder / "pintalk.db").read_bytes())
        at = chance.choice([0, 16, 40, 100, 3000, 3900, chance.randrange(len(data))])
        if number % 3:
            data[at : at + 200] = chance.randbytes(200)
        else:
            del data[at + 50 :]
        (folder / "pintalk.db").write_bytes(data)
        before = contents(folder)
        try:
            with Database(folder) as database:
                await Brands(database).all()
        except StoreError as error:
            assert "is damaged" in str(error)
            assert contents(folder) == before
            refused += 1
    assert refused >= 30


@pytest.mark.parametrize(
    ("database", "log"), [(b"x", None), (b"", None), (b"", b"what a crash left")]
)
def test_a_file_cut_down_to_nothing_is_not_taken_for_a_new_one(tmp_path, database, log):
    (tmp_path / "pintalk.db").write_bytes(database)
    if log:
        (tmp_path / "pintalk.db-wal").write_bytes(log)
    before = contents(tmp_path)
    with pytest.raises(StoreError, match="is damaged"):
        Database(tmp_path)
    assert contents(tmp_path) == before


def test_another_programs_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "pintalk.db")) as db:
        db.execute("CREATE TABLE recipes (name)")
    before = contents(tmp_path)
    with pytest.raises(StoreError, match="another program's"):
        Database(tmp_path)
    assert contents(tmp_path) == before


def test_a_folder_that_cannot_be_made_is_a_clear_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="Cannot open"):
        Database(tmp_path / "file")


async def test_a_guest_may_join_a_bridge_but_not_migrate_under_it(tmp_path):
    folder = tmp_path / "温室 #1?"
    with Database(folder) as bridge:
        with pytest.raises(StoreError, match="already using"):
            Database(folder)
        with pytest.raises(StoreError, match="already using"):
            Database(folder, (*MIGRATIONS, "CREATE TABLE more (x)"), guest=True)
        with Database(folder, guest=True) as guest:
            await Brands(guest).add("NTT")
        assert await Brands(bridge).find("ntt") == Brand("NTT")


async def test_a_full_database_loses_nothing_and_recovers(tmp_path):
    with Database(tmp_path) as database:
        brands, added = Brands(database), []
        await database.read(lambda db: db.execute("PRAGMA max_page_count = 1").fetchall())
        with pytest.raises(StoreError, match="full"):
            for number in range(1000):
                added.append(await brands.add(f"{number:0100}", f"{number:099}"))
        assert await brands.all() == added
        await database.read(lambda db: db.execute("PRAGMA max_page_count = 9999").fetchall())
        assert await brands.add("NTT") == Brand("NTT")
