"""`pintalk export` and `pintalk import`: CSV. Both work beside a running bridge."""

import asyncio
import codecs
import logging
import sqlite3
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, NoReturn, TextIO

import typer

from bridge.cli.common import DEFAULT_CONFIG, ConfigOption, DataOption, Failure
from bridge.commands import normalize, parse_duration
from bridge.config import BUILTIN, Config, load_config
from bridge.store import FILE_NAME, Brands, Database, sheets
from bridge.store.brands import Conflicts
from bridge.store.folders import all_folders, data_folder

log = logging.getLogger(__name__)

MAX_FILE = 2 * 1024 * 1024
MAX_PROBLEMS = 20

export_app = typer.Typer(no_args_is_help=True, help="Write the history or the brands as CSV.")
import_app = typer.Typer(no_args_is_help=True, help="Read brands from CSV.")

SimOption = Annotated[bool, typer.Option("--sim", help="Use the simulator's data folder.")]
OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", show_default="standard output"),
]
SinceOption = Annotated[
    str | None,
    typer.Option("--since", metavar="24h|30d", help="How far back.", show_default="all of it"),
]


@export_app.command("history")
def export_history(
    config: ConfigOption = None,
    data: DataOption = None,
    simulated: SimOption = False,
    output: OutputOption = None,
    since: SinceOption = None,
) -> None:
    """Who asked for what, and what came of it. For the sensors, see `export readings`."""
    start, zone = _start(since), _setup(config).zone
    _export(
        stored_data(config, data, simulated), output, lambda db: sheets.log_rows(db, start, zone)
    )
    log.info("The sensors' readings are in `pintalk export readings`.")


@export_app.command("readings")
def export_readings(
    config: ConfigOption = None,
    data: DataOption = None,
    simulated: SimOption = False,
    output: OutputOption = None,
    since: SinceOption = None,
) -> None:
    """The sensors' readings. The shorter the stretch of time, the finer they are."""
    start, now, zone = _start(since), time.time(), _setup(config).zone
    _export(
        stored_data(config, data, simulated),
        output,
        lambda db: sheets.reading_rows(db, start, now, zone),
    )


@export_app.command("brands")
def export_brands(
    config: ConfigOption = None,
    data: DataOption = None,
    simulated: SimOption = False,
    output: OutputOption = None,
) -> None:
    """The brands and their aliases, in the form that `import brands` reads."""
    _export(stored_data(config, data, simulated), output, sheets.brand_rows)


@import_app.command("brands")
def import_brands(
    file: Annotated[Path, typer.Argument(help="A CSV with the columns brand and alias.")],
    config: ConfigOption = None,
    data: DataOption = None,
    simulated: SimOption = False,
    encoding: Annotated[
        str, typer.Option(metavar="NAME", help="Such as shift_jis, cp1252 or utf-16.")
    ] = "utf-8",
) -> None:
    """Add the brands and aliases of a file: all of them, or none."""
    from bridge.conversation.wording import Wording

    try:
        rows, unused = sheets.read_brands(_text(file, encoding))
        with Database(find_data(config, data, simulated, claim=True), guest=True) as database:
            brands, aliases = asyncio.run(Brands(database).merge(rows))
    except sheets.SheetError as error:
        _refuse(file, list(error.args))
    except Conflicts as error:
        wording = Wording(BUILTIN, Config())
        _refuse(file, [(line, wording.note(note, "en")) for line, note in error.args])
    if unused:
        log.info("Columns left out: %s. Only brand and alias are read.", ", ".join(unused))
    typer.echo(f"Rows read: {len(rows)}. New brands: {brands}. New aliases: {aliases}.")


def find_data(config: Path | None, data: Path | None, simulated: bool, *, claim: bool) -> Path:
    """Away from any devices.yaml, it is the machine's only set-up, or else the bundled example."""
    if data:
        return data
    if config and not config.is_file():
        raise Failure(f"There is no {config}.")
    if config or DEFAULT_CONFIG.exists():
        return data_folder(config or DEFAULT_CONFIG, simulated=simulated, claim=claim)
    folders = all_folders(simulated=simulated)
    if len(folders) == 1:
        return folders[0]
    if folders and not simulated:
        raise Failure("This machine has several set-ups. Name the one you mean with --config.")
    return data_folder(None, simulated=simulated, claim=claim and simulated)


def stored_data(config: Path | None, data: Path | None, simulated: bool) -> Path:
    folder = find_data(config, data, simulated, claim=False)
    if not (folder / FILE_NAME).exists():
        hint = "" if data or simulated else " For the simulator's, add --sim."
        raise Failure(f"There is no data in {folder} yet.{hint}")
    return folder


def _setup(path: Path | None) -> Config:
    """It gives only the time zone, so there need not be one."""
    return load_config(path or DEFAULT_CONFIG) if path or DEFAULT_CONFIG.exists() else Config()


def _start(since: str | None) -> float:
    if since is None:
        return 0
    if (seconds := parse_duration(normalize(since))) is None:
        raise typer.BadParameter("Write a duration, such as 24h or 30d.", param_hint="--since")
    return time.time() - seconds


def _export(
    folder: Path,
    output: Path | None,
    rows: Callable[[sqlite3.Connection], Iterable[sheets.Row]],
) -> None:
    if output and output.resolve().is_relative_to(folder.resolve()) and output.suffix != ".csv":
        raise Failure(f"{output} could be the database's own. Give it a name that ends in .csv.")

    async def write(database: Database, file: TextIO) -> int:
        return await database.read(lambda db: sheets.write(file, rows(db)))

    try:
        with Database(folder, guest=True) as database, _opened(output) as file:
            count = asyncio.run(write(database, file))
    except BrokenPipeError:
        raise  # as with `| head`, which ends quietly
    except OSError as error:
        raise Failure(f"Cannot write {output or 'the output'}: {error.strerror}.") from None
    log.info("Rows written: %d.", count)


@contextmanager
def _opened(output: Path | None) -> Iterator[TextIO]:
    """With a byte order mark, without which Excel garbles Japanese."""
    target = output or sys.stdout.fileno()
    with open(target, "w", encoding="utf-8-sig", newline="", closefd=bool(output)) as file:
        yield file


def _text(file: Path, encoding: str) -> str:
    try:
        name = codecs.lookup(encoding).name
        # What Excel calls Shift_JIS is Microsoft's larger set, with ㈱ and ① in it.
        name = {"shift_jis": "cp932", "utf-8": "utf-8-sig"}.get(name, name)
        with file.open("rb") as opened:
            content = opened.read(MAX_FILE + 1)
        if len(content) > MAX_FILE:
            raise Failure(f"{file} is larger than the limit of 2 MB. Nothing was imported.")
        return content.decode(name)
    except LookupError:
        raise typer.BadParameter(f"{encoding} is unknown.", param_hint="--encoding") from None
    except OSError as error:
        raise Failure(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeError:
        raise Failure(
            f"{file} is not {encoding} text, so nothing was imported. Save it as CSV UTF-8, or name"
            " its --encoding: shift_jis for Excel in Japan, cp1252 in the West, or utf-16."
        ) from None


def _refuse(file: Path, problems: list[tuple[int, str]]) -> NoReturn:
    lines = [f"{file}:{line}: {text}" for line, text in problems[:MAX_PROBLEMS]]
    if len(problems) > MAX_PROBLEMS:
        lines.append(f"And {len(problems) - MAX_PROBLEMS} more.")
    raise Failure("\n".join([*lines, "Nothing was imported."]))
