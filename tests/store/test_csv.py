"""`pintalk export` and `pintalk import`."""

import asyncio
import csv
import random
import time

import pytest
from typer.testing import CliRunner

from bridge.cli.app import app
from bridge.cli.common import Failure
from bridge.store import Brand, Brands, Database, log, readings, sheets

CLEAN = 'brand,alias\nNTT,日本電信電話\nNTT,9432\n"Sony, Inc.",\n'
BRANDS = [Brand("NTT", ("日本電信電話", "9432")), Brand("Sony, Inc.")]


@pytest.fixture
def pintalk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words, data="data"):
        return CliRunner().invoke(app, [*words, "--data", data], catch_exceptions=False)

    return run


@pytest.fixture
def imported(pintalk, tmp_path):
    def run(content, *options):
        (tmp_path / "in.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        pintalk("import", "brands", "in.csv", *options)
        return stored(tmp_path / "data")

    return run


def stored(folder):
    with Database(folder) as database:
        return asyncio.run(Brands(database).all())


def table(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        "sep=;\nBrand;Alias 1;Alias 2\nNTT;日本電信電話;9432\nSony, Inc.;;\n;;\n",
        "銘柄名\t別名\nNTT\t日本電信電話\nｎｔｔ\t9432\nSony, Inc.\n",
        'Brands,,\n\nprice, alias , brand\n1,日本電信電話, NTT \n2,9432,NTT\n3,, "Sony, Inc."\n',
        CLEAN + CLEAN,
    ],
)
def test_files_as_spreadsheets_save_them_give_the_same_brands(imported, content):
    assert imported(content) == BRANDS


def test_shift_jis_is_named_not_guessed_and_includes_excels_extras(imported):
    content = "銘柄,別名\r\n㈱髙島屋,タカシマヤ\r\n".encode("cp932")
    with pytest.raises(Failure, match="--encoding: shift_jis"):
        imported(content)
    assert imported(content, "--encoding", "Shift_JIS") == [Brand("㈱髙島屋", ("タカシマヤ",))]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("Toyota,トヨタ\n", r"in.csv:1: No column is headed `brand`"),
        ("", r"in.csv:1: No column"),
        ("brand,alias\nToyota,\nKDDI,9432\n", r"in.csv:3: 9432 is already an alias of NTT"),
        ("brand,alias\nToyota,\n9432,x\n", r"in.csv:3: .* cannot be a brand"),
        ("brand,alias\nToyota,T\nTDK,t\n", r"in.csv:3: t is already an alias of Toyota"),
        ("brand,alias\nToyota,\n,トヨタ\n", r"in.csv:3: The brand's cell is empty"),
        ("brand,alias\nToyota, Inc.,トヨタ\n", r"in.csv:2: .* no heading"),
        ('brand,alias\n"Toyota,\nKDDI,au\n', r"in.csv:2: .*quote"),
        ('brand,alias,note\nToyota,,"cars\nKDDI,au,\n', r"in.csv:2: .*quote"),
        ("brand\nToyota\n#NAME?\n", r"in.csv:3: #NAME\? is not a name"),
        ("brand,alias\nToyota,-\n", r"in.csv:2: - is not a name"),
        (f"brand\nToyota\n{'x' * 101}\na\0b\n", r"(?s)in.csv:3: .*100.*in.csv:4: "),
        ("brand\n" + "x\n" * 1_100_000, "limit of 2 MB"),
    ],
    ids=range(13),
)
def test_a_bad_file_names_its_line_and_imports_nothing(imported, tmp_path, content, said):
    imported(CLEAN)
    with pytest.raises(Failure, match=said):
        imported(content)
    assert stored(tmp_path / "data") == BRANDS


def test_any_text_is_read_or_refused_without_a_crash():
    chance = random.Random(6)
    pieces = ["brand", "alias", ",", ";", "\t", '"', "'", "\n", "\r", "\0", " ", "=", "電", "x"]
    read = 0
    for _ in range(1500):
        try:
            rows, _ = sheets.read_brands("".join(chance.choices(pieces, k=chance.randrange(20))))
        except sheets.SheetError:
            continue
        assert all(brand.name for _, brand in rows)
        read += 1
    assert read > 50


def test_formulas_are_disarmed_on_export_and_come_back_as_they_were(pintalk, tmp_path):
    names = ["'=x", "'tis", "+1", "-2", '=HYPERLINK("a","b")', "@SUM(A1)", "alias", "brand"]

    async def add(brands):
        for name in names:
            await brands.add(name, "alias 2" if name == "brand" else None)

    with Database(tmp_path / "data") as database:
        asyncio.run(add(Brands(database)))
        pintalk("export", "brands", "-o", "out.csv")  # beside a running bridge
    assert not any(row[0].startswith(tuple("=+-@")) for row in table(tmp_path / "out.csv"))
    for new in ("New brands: 8", "New brands: 0"):
        assert new in pintalk("import", "brands", "out.csv", data="other").output
    assert stored(tmp_path / "other") == stored(tmp_path / "data")


def test_history_and_readings_are_exported_in_local_time(pintalk, tmp_path):
    (tmp_path / "devices.yaml").write_text("timezone: Asia/Tokyo")
    now, measure = time.time(), readings.Measure(True, "frost", "temperature", "°C")

    def work(db):
        old = log.Entry(0, "discord", "1", "=evil()", "dify", "水やり\nplease", "relay on pump")
        log.append(db, [old, log.Entry(now, "board", answer="shed is online.")], simulated=False)
        readings.append(db, [readings.Reading(measure, now, value) for value in (-4, -1)])

    async def write(database):
        await database.transact(work)

    with Database(tmp_path / "data") as database:
        asyncio.run(write(database))
    pintalk("export", "history", "-o", "all.csv")
    header, old, _ = table(tmp_path / "all.csv")
    assert dict(zip(header, old, strict=True)) == {
        "time": "1970-01-01 09:00:00",
        "utc_offset": "9.0",
        "source": "discord",
        "person_id": "1",
        "person": "'=evil()",
        "router": "dify",
        "message": "水やり\nplease",
        "command": "relay on pump",
        "device": "",
        "status": "",
        "answer": "",
        "simulated": "no",
    }
    pintalk("export", "history", "--since", "1h", "-o", "new.csv")
    assert len(table(tmp_path / "new.csv")) == 2
    pintalk("export", "readings", "-o", "readings.csv")
    _, row = table(tmp_path / "readings.csv")
    assert row[2:] == ["1", "frost", "temperature", "°C", "-2.5", "-4.0", "-1.0", "2", "yes"]


def test_mistakes_on_the_command_line_are_named(pintalk, imported, tmp_path):
    with pytest.raises(Failure, match="no data in data yet"):
        pintalk("export", "brands")
    assert not (tmp_path / "data").exists()
    imported(CLEAN)
    with pytest.raises(Failure, match="Cannot write"):
        pintalk("export", "brands", "-o", "nowhere/out.csv")
    with pytest.raises(Failure, match="database's own"):
        pintalk("export", "brands", "-o", "data/pintalk.db")
    with pytest.raises(Failure, match="Cannot read"):
        pintalk("import", "brands", "lost.csv")
    assert pintalk("export", "history", "--since", "7").exit_code == 2
    assert pintalk("import", "brands", "in.csv", "--encoding", "rot13").exit_code == 2
