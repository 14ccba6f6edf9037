"""CSV that a spreadsheet opens safely, and CSV as a spreadsheet saves it."""

import csv
import io
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, tzinfo
from itertools import islice
from typing import TextIO

from bridge.commands import fold
from bridge.store import log, readings
from bridge.store.brands import Brand, all_brands

Row = Sequence[str | float]

# What a spreadsheet would run as a formula. Text that starts with our own escape gets one more.
_FORMULA = re.compile(r"'*(\s*[-=+@－＝＋＠]|[\t\r\n])")
_BRAND = re.compile(r"brands?( ?names?)?|銘柄名?")
_ALIAS = re.compile(r"(alias(es)?|別名|エイリアス) ?[0-9]*")
# A spreadsheet's error, or a rule or a dash that stands for nothing.
_NO_NAME = re.compile(r"#(NAME\?|N/A|REF!|VALUE!|DIV/0!|NUM!|NULL!|SPILL!|ERROR!)|[-–—―=_*#`~]+")
_HEADER_WITHIN = 50


class SheetError(Exception):
    """Each argument is a line's number and what is wrong there."""


def write(file: TextIO, rows: Iterable[Row]) -> int:
    """Returns how many rows there were below the header."""
    writer, count = csv.writer(file), -1
    for row in rows:
        writer.writerow(f"'{c}" if isinstance(c, str) and _FORMULA.match(c) else c for c in row)
        count += 1
    return count


def brand_rows(db: sqlite3.Connection) -> Iterator[Row]:
    """A row for each alias, so that the columns are always the same two."""
    yield "brand", "alias"
    yield from ((brand.name, alias) for brand in all_brands(db) for alias in brand.aliases or ("",))


def log_rows(db: sqlite3.Connection, since: float, zone: tzinfo) -> Iterator[Row]:
    columns = log.Entry._fields[1 : log.Entry._fields.index("sort")]
    yield "time", "utc_offset", *columns, "simulated"
    for simulated, entry in log.everything(db, since):
        yield (
            *_local(entry.time, zone),
            *(getattr(entry, name) for name in columns),
            _yes(simulated),
        )


def reading_rows(db: sqlite3.Connection, since: float, now: float, zone: tzinfo) -> Iterator[Row]:
    columns = "time utc_offset seconds device measure unit mean lowest highest readings simulated"
    yield columns.split()
    for time, width, (simulated, *names), summary in readings.everything(db, since, now):
        values = (round(value, 6) for value in (summary.mean, summary.low, summary.high))
        yield *_local(time, zone), width, *names, *values, summary.readings, _yes(simulated)


def _local(moment: float, zone: tzinfo) -> tuple[str, float]:
    """A spreadsheet reads a time with an offset as text, so the hours get a column of their own."""
    time = datetime.fromtimestamp(moment, zone)
    offset = time.utcoffset()
    assert offset is not None
    return f"{time:%Y-%m-%d %H:%M:%S}", offset.total_seconds() / 3600


def _yes(flag: bool) -> str:
    return "yes" if flag else "no"


def read_brands(text: str) -> tuple[list[tuple[int, Brand]], list[str]]:
    """Each row's line and brand, and the names of the columns that were left out."""
    delimiter, top, header = _find_header(text)
    names = list(map(fold, header))
    brand, *more = (index for index, name in enumerate(names) if _BRAND.fullmatch(name))
    if more:
        raise SheetError((top, "There is more than one `brand` column."))
    aliases = [index for index, name in enumerate(names) if _ALIAS.fullmatch(name)]
    found, problems = [], []
    for line, row in _rows(text, delimiter):
        cells = dict(enumerate(map(_unescaped, row)))
        name, others = cells.get(brand, ""), tuple(filter(None, map(cells.get, aliases)))
        if line <= top or not any(row) or list(map(fold, row)) == names:
            continue
        if any(cell and not any(header[index : index + 1]) for index, cell in cells.items()):
            fix = f'Head its column `alias`, or put a name that holds "{delimiter}" in quotes.'
            problems.append((line, f"A cell is in a column with no heading. {fix}"))
        elif any("\n" in cell or "\r" in cell for cell in (name, *others)):
            problems.append((line, "A name runs over several lines. Is a quote left open?"))
        elif not name:
            problems.append((line, "The brand's cell is empty."))
        elif filler := next(filter(_NO_NAME.fullmatch, (name, *others)), None):
            problems.append((line, f"{filler[:20]} is not a name. Correct the cell, or empty it."))
        else:
            found.append((line, Brand(name, others)))
    if problems:
        raise SheetError(*problems)
    return found, [name for i, name in enumerate(header) if name and i not in (brand, *aliases)]


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """Its delimiter, line and cells. Titles may stand above it, and one may well be "Brands"."""
    best: tuple[str, int, list[str]] | None = None
    most = 0
    for line, written in enumerate(islice(io.StringIO(text, newline=""), _HEADER_WITHIN), 1):
        for delimiter in ",;\t":
            (row,) = csv.reader([written[:10_000]], delimiter=delimiter, skipinitialspace=True)
            row = [cell.strip() for cell in row]
            if any(_BRAND.fullmatch(fold(cell)) for cell in row):
                named = sum(1 + bool(_ALIAS.fullmatch(fold(cell))) for cell in row if cell)
                if named > most:
                    best, most = (delimiter, line, row), named
        if most > 1:
            break
    if best is None:
        raise SheetError((1, "No column is headed `brand`. Add a first row: brand,alias"))
    return best


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # Strict, or a quote left open would swallow the rows below it.
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, [cell.strip() for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise SheetError((line, f"This is not CSV ({error}). Is a quote left open?")) from None


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell
