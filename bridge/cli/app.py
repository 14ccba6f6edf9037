"""The subcommands, and how the process ends: 0, 1 for a failure, 2 for bad usage or config."""

import io
import logging
import os
import sys
from typing import Annotated

import typer

from bridge.boards.link import LinkError
from bridge.cli import (
    backup,
    check,
    data,
    dify,
    discover,
    evaluate,
    flash,
    init,
    mcp,
    mosquitto,
    resolve,
    run,
    send,
)
from bridge.cli.common import Failure
from bridge.config import ConfigError
from bridge.store import StoreError
from firmware import VERSION

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    # A traceback with its variables would show secrets.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(run.sim)
app.command()(run.run)
app.command()(resolve.resolve)
app.command()(send.send)
app.command()(mcp.mcp)
app.command()(init.init)
app.command()(check.check)
app.command()(flash.flash)
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(discover.discover)
app.command("eval")(evaluate.evaluate)
app.command()(mosquitto.mosquitto)
app.add_typer(dify.app, name="dify")
app.add_typer(data.export_app, name="export")
app.add_typer(data.import_app, name="import")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"pintalk {VERSION}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log more.")] = False,
) -> None:
    """Control an ESP32 or Raspberry Pi Pico by talking to it."""
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("bridge").setLevel(logging.DEBUG if verbose else logging.INFO)


def main() -> None:
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115 - a service may have none at all
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="pintalk")
    except (ConfigError, Failure, LinkError, StoreError) as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, ConfigError) else 1)
    except OSError as error:
        if error.errno is None:  # not the system's, so a fault of ours
            raise
        sys.exit(str(error))
