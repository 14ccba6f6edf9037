"""`pintalk dify export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.common import ConfigOption, Failure, load

app = typer.Typer(help="Set up Dify as a router.", no_args_is_help=True)


@app.command()
def export(
    config: ConfigOption = None,
    workflow: Annotated[
        bool, typer.Option("--workflow", help="A workflow, in place of a text generator.")
    ] = False,
    http: Annotated[
        str | None,
        typer.Option(metavar="URL", help="A workflow that posts its plan to the bridge at URL."),
    ] = None,
    model: Annotated[
        str, typer.Option(metavar="PROVIDER/NAME", help="The model, as Dify names it.")
    ] = "openai/gpt-4o-mini",
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", show_default="standard output"),
    ] = None,
) -> None:
    """Write an app for Dify to import."""
    from bridge.routers.models import export as apps
    from bridge.routers.models.prompt import Prompt

    if http is None:
        # These two are handed the commands with every call, so they need no config.
        text = apps.workflow(model) if workflow else apps.text_generator(model)
        next_step = "publish it, and put its API key in .env as DIFY_API_KEY"
    elif workflow:
        raise typer.BadParameter("--http already writes a workflow; leave out --workflow.")
    else:
        setup, _, catalog = load(config)
        text = apps.http_workflow(model, http, Prompt(catalog, setup).whole())
        next_step = f"set its environment variable {apps.TOKEN_VARIABLE}, and publish it"
    if output is None:
        sys.stdout.buffer.write(text.encode())  # Dify reads UTF-8, whatever the console's code page
        return
    try:
        output.write_text(text, encoding="utf-8")
    except OSError as error:
        raise Failure(f"Cannot write {output}: {error.strerror}.") from None
    typer.echo(f"Wrote {output}. Import it in Dify's Studio, {next_step}.", err=True)
