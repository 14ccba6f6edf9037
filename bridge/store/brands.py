"""Brands and their aliases. Each method is one transaction."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

from bridge.commands import Note, Refusal, fold, suggest
from bridge.commands.arguments import Text
from bridge.store.database import Database

_NAME = Text(verbatim=True)


@dataclass(frozen=True)
class Brand:
    name: str
    aliases: tuple[str, ...] = ()


class Conflicts(Exception):
    """Each argument is a row's number and the note that says what is wrong with it."""


class Brands:
    def __init__(self, database: Database) -> None:
        self._transact = database.transact
        self._read = database.read

    async def add(self, name: str, alias: str | None = None) -> Brand:
        def work(db: sqlite3.Connection) -> Brand:
            if alias is not None and _key(alias) == _key(name):
                raise Refusal(Note("alias_is_name", name=name))
            brand = _create(db, name)
            if alias is not None:
                _claim(db, brand, alias, is_alias=True)
            return _read(db, brand)

        return await self._transact(work)

    async def add_alias(self, name: str, alias: str) -> Brand:
        def work(db: sqlite3.Connection) -> Brand:
            brand = _find(db, name)
            _claim(db, brand, alias, is_alias=True)
            return _read(db, brand)

        return await self._transact(work)

    async def delete(self, name: str) -> Brand:
        """Returns the brand as it was."""

        def work(db: sqlite3.Connection) -> Brand:
            brand = _find(db, name)
            deleted = _read(db, brand)
            db.execute("DELETE FROM brands WHERE id = ?", (brand,))
            return deleted

        return await self._transact(work)

    async def delete_alias(self, alias: str) -> Brand:
        def work(db: sqlite3.Connection) -> Brand:
            brand = _find(db, alias)
            query = "DELETE FROM names WHERE folded = ? AND is_alias"
            if not db.execute(query, (_key(alias),)).rowcount:
                raise Refusal(Note("not_an_alias", name=alias))
            return _read(db, brand)

        return await self._transact(work)

    async def find(self, name: str) -> Brand:
        return await self._read(lambda db: _read(db, _find(db, name)))

    async def all(self) -> list[Brand]:
        return await self._read(all_brands)

    async def merge(self, rows: Iterable[tuple[int, Brand]]) -> tuple[int, int]:
        """Add what is new in these numbered rows, and say how many brands and aliases that was.

        Raises `Conflicts`, having added nothing, if any row is at fault.
        """

        def work(db: sqlite3.Connection) -> tuple[int, int]:
            brands = aliases = 0
            conflicts = []
            for line, row in rows:
                try:
                    name = _NAME.read("brand", row.name)
                    if (brand := _owner(db, name)) is None:
                        brand = _create(db, name)
                        brands += 1
                    elif _key(owner := _read(db, brand).name) != _key(name):
                        raise Refusal(Note("import_alias_as_brand", name=name, brand=owner))
                    for alias in (_NAME.read("alias", alias) for alias in row.aliases):
                        if _owner(db, alias) != brand:
                            _claim(db, brand, alias, is_alias=True)
                            aliases += 1
                except Refusal as refusal:
                    conflicts.append((line, refusal.notes[0]))
            if conflicts:
                raise Conflicts(*conflicts)
            return brands, aliases

        return await self._transact(work)


def all_brands(db: sqlite3.Connection) -> list[Brand]:
    own = db.execute("SELECT brand FROM names WHERE NOT is_alias ORDER BY folded")
    return [_read(db, brand) for (brand,) in own.fetchall()]


def _key(name: str) -> str:
    """Names differ by more than case and width. Unlike a device's, `A_B` is not `A B`."""
    return "_".join(map(fold, name.split("_")))


def _owner(db: sqlite3.Connection, name: str) -> int | None:
    row = db.execute("SELECT brand FROM names WHERE folded = ?", (_key(name),)).fetchone()
    return int(row[0]) if row else None


def _find(db: sqlite3.Connection, name: str) -> int:
    brand = _owner(db, name)
    if brand is None:
        known = (known for (known,) in db.execute("SELECT name FROM names"))
        raise Refusal(Note("unknown_brand", name=name), *suggest(name, known))
    return brand


def _create(db: sqlite3.Connection, name: str) -> int:
    brand = db.execute("INSERT INTO brands DEFAULT VALUES").lastrowid
    assert brand
    _claim(db, brand, name, is_alias=False)
    return brand


def _claim(db: sqlite3.Connection, brand: int, name: str, *, is_alias: bool) -> None:
    if (owner := _owner(db, name)) is not None:
        other = _read(db, owner).name
        if _key(other) == _key(name):
            raise Refusal(Note("brand_exists", brand=other))
        raise Refusal(Note("alias_exists", alias=name, brand=other))
    db.execute("INSERT INTO names VALUES (?, ?, ?, ?)", (_key(name), name, brand, is_alias))


def _read(db: sqlite3.Connection, brand: int) -> Brand:
    query = "SELECT name FROM names WHERE brand = ? ORDER BY is_alias, rowid"
    name, *aliases = (name for (name,) in db.execute(query, (brand,)))
    return Brand(name, tuple(aliases))
