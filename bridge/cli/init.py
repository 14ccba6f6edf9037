"""`pintalk init`: start a set-up."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from bridge.cli.common import DEFAULT_CONFIG, ConfigOption, ExampleOption
from bridge.config import Board, example_path
from bridge.config.model import machine_language
from bridge.config.starter import read_board, refuse_existing, write_recipe, write_starter
from bridge.devices.board import LINK, MODEL
from bridge.devices.pins import CHIPS
from bridge.forms import keys
from bridge.forms.values import Invalid

T = TypeVar("T")
DEFAULT_MODEL = "esp32"


def init(
    config: ConfigOption = None,
    board: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[NAME=]MODEL[:LINK]",
            help="A board, such as pico or desk=esp32:mqtt. Repeat it for more."
            f" Models: {', '.join(CHIPS)}. Links: serial (the default), mqtt.",
        ),
    ] = None,
    language: Annotated[
        str | None, typer.Option(metavar="en|ja", show_default="this machine's")
    ] = None,
    example: ExampleOption = None,
) -> None:
    """Write a small devices.yaml for your boards, and a private .env."""
    path = config or DEFAULT_CONFIG
    refuse_existing(path)
    if example is None:
        boards = _write_own(path, board, language)
        tried, wired = "type `led on pin=5`", f"Wire an LED to GPIO 5 of {boards[0].name}"
    elif board or language:
        raise typer.BadParameter("A recipe has its own boards and language. Edit it afterwards.")
    else:
        boards = list(write_recipe(path, example_path(example)).boards.values())
        tried, wired = "type `help`", "Wire it as its README.md shows"

    option = "" if path == DEFAULT_CONFIG else f" --config {shlex.quote(path.as_posix())}"
    env = path.parent / ".env"
    steps = [f"Try it without hardware: run `pintalk sim{option}`, and {tried}."]
    if any(each.link == "mqtt" for each in boards):
        steps.append(f"Put your WIFI_SSID and WIFI_PASSWORD in {env}.")
    steps += [
        f"Plug in {each.name}, and run `pintalk flash {each.name}{option}`." for each in boards
    ]
    steps.append(f"{wired}, and run `pintalk run{option}`.")
    typer.echo(f"Wrote {path}. Secrets go in {env}, which is private and ignored by git.\n\nNext:")
    for number, step in enumerate(steps, 1):
        typer.echo(f"  {number}. {step}")


def _write_own(path: Path, board: list[str] | None, language: str | None) -> list[Board]:
    boards: list[Board] = []
    try:
        spoken = keys.LANGUAGE.convert(language) if language else machine_language()
        for text in board or ():
            boards.append(read_board(text, boards))
    except Invalid as problem:
        raise typer.BadParameter(str(problem)) from None
    if not boards and sys.stdin and sys.stdin.isatty():
        while not boards or typer.confirm("Add another board?"):
            boards.append(_ask_board(boards))
    elif not boards:
        typer.echo(f"No --board was given, so this assumes one {DEFAULT_MODEL} on USB.")
        boards.append(read_board(DEFAULT_MODEL, boards))
    write_starter(path, boards, spoken)
    return boards


def _ask_board(earlier: list[Board]) -> Board:
    typer.echo(f"Models: {', '.join(CHIPS)}")
    model = _ask("Which board do you have?", DEFAULT_MODEL, MODEL.convert)
    link = "serial"
    if CHIPS[model].wifi:
        link = _ask("Link: serial (USB) or mqtt (Wi-Fi)?", link, LINK.convert)
    suggested = read_board(model, earlier).name
    return _ask("Its name?", suggested, lambda name: read_board(f"{name}={model}:{link}", earlier))


def _ask(question: str, default: str, read: Callable[[str], T]) -> T:
    while True:
        try:
            return read(typer.prompt(question, default, prompt_suffix=" "))
        except Invalid as problem:
            typer.echo(problem)
