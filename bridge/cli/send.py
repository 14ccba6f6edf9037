"""`pintalk send`."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bridge.cli.common import DEFAULT_CONFIG, Failure

if TYPE_CHECKING:
    from bridge.web.address import Address


def send(
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="A command or a sentence.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Confirm, if the bridge asks.")] = False,
    simulated: Annotated[bool, typer.Option("--sim", help="Talk to the simulator.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")] = False,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The set-up whose bridge is meant.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The --data of that bridge.")
    ] = None,
) -> None:
    """Say one line to the bridge that runs on this machine with --http."""
    from bridge.web.client import Client, SendError

    # An argument in another encoding arrives with surrogates, which JSON cannot carry.
    text = " ".join(words).encode(errors="replace").decode()
    if not text.strip():
        raise typer.BadParameter("There is nothing to send.")
    client = Client(find_bridge(data, config, simulated=simulated))
    try:
        answer = client.post("/v1/messages", {"text": text})
        # An offer is a guess at what was meant, and no flag can agree to that beforehand.
        if yes and answer["outcome"] == "confirm" and answer["router"] != "tolerant":
            answer = client.post("/v1/answers", {"question": answer["question"], "answer": True})
    except SendError as error:
        raise Failure(str(error)) from None
    printable = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", answer["reply"])
    typer.echo(json.dumps(answer) if as_json else printable)
    if answer["outcome"] == "confirm":
        typer.echo(
            "Nothing was done. Send yes within a minute" + ("." if yes else ", or use --yes."),
            err=True,
        )
    statuses = {step.get("status") for step in answer["steps"]}
    if answer["outcome"] != "run" or not statuses <= {"done", "scheduled"}:
        raise typer.Exit(1)


def find_bridge(data: Path | None, config: Path | None, *, simulated: bool) -> "Address":
    """Never a real bridge with --sim. A simulator only with --sim, or in a named folder."""
    address = _running_in(data) if data else _only_bridge(config, simulated=simulated)
    if address is None:
        start = "sim" if simulated else "run"
        hint = f"Start one with `pintalk {start} --http PORT`, and give both the same --data."
        if not (data or simulated) and _running(simulated=True):
            hint = "A simulator is running: add --sim to talk to it."
        where = f" in {data}" if data else ""
        raise Failure(f"No bridge is listening{where}, so nothing was sent. {hint}")
    if address.simulated != simulated and (simulated or data is None):
        found = "a simulator" if address.simulated else "a bridge with real boards"
        raise Failure(f"{data or 'The data folder'} is in use by {found}, so nothing was sent.")
    if config and address.config != config.resolve():
        raise Failure(f"That bridge runs {address.config}, not {config}, so nothing was sent.")
    if address.simulated and not simulated:
        typer.echo("This is a simulator: no real device will move.", err=True)
    return address


def _only_bridge(config: Path | None, *, simulated: bool) -> "Address | None":
    """That of the set-up which is named or is here. From anywhere else, the only one that runs."""
    from bridge.store.folders import data_folder

    running = _running(simulated=simulated)
    wanted = config or (DEFAULT_CONFIG if DEFAULT_CONFIG.exists() else None)
    for address in running:
        if wanted and address.config == wanted.resolve():
            return address
    has_run = wanted and data_folder(wanted, simulated=simulated, claim=False).is_dir()
    if len(running) > 1 or (running and has_run and not config):
        others = " and ".join(str(address.config) for address in running)
        raise Failure(f"Running now: {others}. Nothing was sent: say which with --config.")
    return running[0] if running else None


def _running(*, simulated: bool) -> "list[Address]":
    from bridge.store.folders import all_folders

    return list(filter(None, map(_running_in, all_folders(simulated=simulated))))


def _running_in(folder: Path) -> "Address | None":
    from bridge.web.address import read_address
    from bridge.web.client import Client

    try:
        address = read_address(folder)
    except OSError as error:
        reason = f"Cannot read {error.filename}: {error.strerror}."
        raise Failure(f"{reason} Send as the user who runs the bridge.") from None
    return address if address and Client(address).is_running() else None
