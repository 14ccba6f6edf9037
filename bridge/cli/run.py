"""The `sim` and `run` subcommands."""

import asyncio
import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.common import (
    DEFAULT_CONFIG,
    ConfigOption,
    DataOption,
    ExampleOption,
    JsonOption,
    load,
    on_broker,
)
from bridge.cli.options import Options
from bridge.config import Secrets, example_path
from bridge.config.load import NEEDS_OUTSIDE_BROKER
from bridge.store.folders import data_folder

log = logging.getLogger(__name__)

HttpOption = Annotated[
    int | None,
    typer.Option("--http", metavar="PORT", min=0, max=65535, help="Serve the page and the API."),
]
HostOption = Annotated[
    str, typer.Option("--http-host", metavar="ADDRESS", help="Where --http listens.")
]


def sim(
    config: ConfigOption = None,
    example: ExampleOption = None,
    data: DataOption = None,
    as_json: JsonOption = False,
    http: HttpOption = None,
    http_host: HostOption = "127.0.0.1",
    broker: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Show Home Assistant the simulation, on this broker."),
    ] = None,
) -> None:
    """Chat with simulated boards. Needs no hardware."""
    from bridge.cli.serve import serve

    if config and example:
        raise typer.BadParameter("Give --config or --example, not both.")
    bundled = config is None and example is None and not DEFAULT_CONFIG.exists()
    setup, secrets, catalog = load(example_path(example) if bundled or example else config)
    if bundled:
        log.info("There is no devices.yaml here, so this is the bundled example.")
    if bundled or example:
        secrets = Secrets.beside(DEFAULT_CONFIG.absolute())
    if example and not data:  # nothing may be written beside its file
        data = data_folder(None, simulated=True) / "examples" / example_path(example).parent.name
    if broker:
        broker = on_broker(setup, broker).mqtt.url
        if not setup.homeassistant.discovery:
            raise setup.problem(
                (), "--broker is for Home Assistant. Add `homeassistant: {discovery: true}`."
            )
    if http is None and sys.stdin.isatty() and not as_json:
        http = 0
    options = Options(
        _announce(data, None if bundled else setup.path, simulated=True),
        simulated=True,
        terminal=True,
        as_json=as_json,
        http=http,
        http_host=http_host,
        broker=broker,
    )
    asyncio.run(serve(setup, secrets, catalog, options))


def run(
    config: ConfigOption = None,
    data: DataOption = None,
    simulated: Annotated[bool, typer.Option("--sim", help="Use simulated boards.")] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Answer standard input as sim --json does.")
    ] = False,
    http: HttpOption = None,
    http_host: HostOption = "127.0.0.1",
) -> None:
    """Run the bridge: the boards, Discord if there is a token, and chat if this is a terminal."""
    from bridge.cli.serve import serve

    setup, secrets, catalog = load(config)
    if setup.homeassistant.discovery and not (setup.mqtt.url or simulated):
        raise setup.problem(("homeassistant", "discovery"), NEEDS_OUTSIDE_BROKER)
    options = Options(
        _announce(data, setup.path, simulated=simulated),
        simulated=simulated,
        terminal=as_json or sys.stdin.isatty(),
        as_json=as_json,
        discord_token=secrets.get("DISCORD_TOKEN"),
        http=http,
        http_host=http_host,
    )
    asyncio.run(serve(setup, secrets, catalog, options))


def _announce(data: Path | None, config: Path | None, *, simulated: bool) -> Path:
    folder = data or data_folder(config, simulated=simulated)
    if simulated:
        apart = "" if data else ", apart from the real bridge's"
        log.info("The boards are simulated. Data is kept in %s%s.", folder, apart)
    return folder
