"""`pintalk backup` and `pintalk restore`."""

import sqlite3
import time
from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.common import DEFAULT_CONFIG, ConfigOption, DataOption, Failure
from bridge.cli.data import SimOption, find_data, stored_data
from bridge.config import load_config
from bridge.store.backup import restore_database, restore_files, write_backup


def backup(
    file: Annotated[
        Path | None, typer.Argument(help="Where to write it.", show_default="pintalk-DATE.zip")
    ] = None,
    config: ConfigOption = None,
    data: DataOption = None,
    simulated: SimOption = False,
    with_secrets: Annotated[
        bool, typer.Option("--with-secrets", help="Also .env, with the tokens and the boards' key.")
    ] = False,
) -> None:
    """Save the jobs, rules, history, brands and devices.yaml. The bridge may be running."""
    folder, name = (
        stored_data(config, data, simulated),
        time.strftime("pintalk-%Y-%m-%d-%H%M%S.zip"),
    )
    target = file / name if file and file.is_dir() else file or Path(name)
    if target.exists() and target.suffix.lower() != ".zip":
        raise Failure(f"{target} would be overwritten. Give the backup a name that ends in .zip.")
    setup = (config or DEFAULT_CONFIG).absolute()
    home, files = setup.parent, []
    if config or setup.exists():
        files = [setup, *(p for p in load_config(setup).plugins if p.is_relative_to(home))]
    secrets = home / ".env"
    if with_secrets and secrets.exists():
        files.append(secrets)
    named = {path.relative_to(home).as_posix(): path for path in files}
    try:
        write_backup(folder, named.items(), target)
    except (OSError, sqlite3.Error) as error:
        raise Failure(f"Cannot write {target}: {getattr(error, 'strerror', error)}.") from None
    typer.echo(f"Wrote {target}, with {', '.join(['the database', *named])}.")
    if secrets.exists() and not with_secrets:
        typer.echo("It lacks .env, which has the boards' key. Keep a copy, or add --with-secrets.")


def restore(
    file: Annotated[Path, typer.Argument(help="What `pintalk backup` wrote.")],
    config: ConfigOption = None,
    data: DataOption = None,
    simulated: SimOption = False,
) -> None:
    """Go back to a backup. Stop the bridge first."""
    try:
        restored, kept = restore_files(file, (config or DEFAULT_CONFIG).absolute().parent)
        if restored:
            typer.echo(f"Put back {', '.join(restored)}.")
        folder = find_data(config, data, simulated, claim=True)
        aside = restore_database(file, folder)
    except OSError as error:
        raise Failure(f"Cannot use {error.filename or file}: {error.strerror}.") from None
    typer.echo(f"Restored the database in {folder}.")
    if aside:
        typer.echo(f"The one before it is in {aside}.")
    if kept:
        typer.echo(f"Left as they are, though the backup's differ: {', '.join(kept)}.")
