"""What the subcommands share: options, loading the set-up, and how a failure ends."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from bridge.commands import Catalog
from bridge.config import Config, Secrets, load_config
from bridge.config.examples import recipes
from bridge.forms.values import Invalid, broker_url

DEFAULT_CONFIG = Path("devices.yaml")

ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="The set-up.", show_default="./devices.yaml"),
]
JsonOption = Annotated[bool, typer.Option("--json", help="One JSON line for each input line.")]
BrokerOption = Annotated[
    str | None, typer.Option("--broker", metavar="URL", help="A broker, in place of mqtt.url.")
]
ExampleOption = Annotated[
    str | None, typer.Option(metavar="NAME", help=f"A recipe: {', '.join(recipes())}.")
]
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


def on_broker(config: Config, url: str | None) -> Config:
    """With `--broker` in place of the file's."""
    if url is None:
        return config
    try:
        mqtt = config.mqtt.model_copy(update={"url": broker_url(url)})
    except Invalid as problem:
        raise typer.BadParameter(str(problem), param_hint="--broker") from None
    return config.model_copy(update={"mqtt": mqtt})
