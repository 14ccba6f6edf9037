"""What the subcommands share: options, loading the set-up, and how a failure ends."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from platformdirs import user_data_path

from bridge.commands import Catalog
from bridge.config import Config, Secrets, load_config

DEFAULT_CONFIG = Path("devices.yaml")

ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="The set-up.", show_default="./devices.yaml"),
]
JsonOption = Annotated[bool, typer.Option("--json", help="One JSON line for each input line.")]
DataOption = Annotated[
    Path | None,
    typer.Option("--data", metavar="DIR", help="Where the database is kept."),
]


class Failure(Exception):
    """A failure at run time. Its text is shown without a traceback, and the status is 1."""


def load(path: Path | None) -> tuple[Config, Secrets, Catalog]:
    config = load_config(path or DEFAULT_CONFIG)
    catalog = config.catalog
    if config.scenes or config.rules:
        from bridge.automation import check_setup
        from bridge.conversation import Wording

        check_setup(catalog, config, partial(Wording(catalog, config).note, language="en"))
    return config, Secrets.beside(config.path), catalog


def data_folder(data: Path | None, *, simulated: bool) -> Path:
    """A simulation has a folder of its own, so that its jobs can never fire on hardware."""
    return data or user_data_path("pintalk", appauthor=False) / ("sim" if simulated else "bridge")


def claim_data(folder: Path, config: Path, *, has_jobs: bool) -> None:
    """A job names only a device, so one set-up's jobs must not meet another's `pump`."""
    record, config = folder / "setup", config.resolve()
    try:
        owner = Path(record.read_text("utf-8")) if record.exists() else None
        if owner != config:
            if owner and has_jobs and owner.is_file():
                raise Failure(
                    f"{folder} holds the jobs of {owner}. Give this set-up its own --data."
                )
            record.write_text(str(config), "utf-8")
    except OSError as error:
        raise Failure(f"Cannot use {record}: {error.strerror}") from None
