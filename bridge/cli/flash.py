"""`pintalk flash`."""

from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.common import ConfigOption, Failure, load
from bridge.commands import Note
from bridge.config import Board, Config, ConfigError


def flash(
    board: Annotated[
        str | None, typer.Argument(help="Its name. May be left out if there is only one.")
    ] = None,
    config: ConfigOption = None,
    data: Annotated[
        Path | None, typer.Option("--data", metavar="DIR", help="Backups go in DIR/backups.")
    ] = None,
    port: Annotated[
        str | None,
        typer.Option("--port", metavar="PORT", help="Its serial port, or its BOOTSEL drive."),
    ] = None,
    image: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A MicroPython .bin or .uf2, in place of a download."),
    ] = None,
    reinstall: Annotated[
        bool, typer.Option("--reinstall", help="Replace MicroPython even if it would do.")
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Replace what is on the board without asking.")
    ] = False,
    no_backup: Annotated[
        bool, typer.Option("--no-backup", help="Save no copy of what is replaced.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be done, and touch nothing.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the files here instead, to copy with Thonny."),
    ] = None,
) -> None:
    """Put MicroPython, the firmware and its settings on a board that is plugged in by USB."""
    from bridge.flash import preview
    from bridge.flash.errors import FlashError
    from bridge.flash.flasher import Flasher, Options
    from bridge.flash.terminal import Terminal
    from bridge.store.folders import data_folder

    if output and (port or image or reinstall):
        raise typer.BadParameter("--output uses no board: drop --port, --image and --reinstall.")
    setup, secrets, catalog = load(config)
    chosen, terminal = _choose(setup, board), Terminal(yes)
    folder = data or data_folder(setup.path, simulated=False, claim=not (dry_run or output))
    backups = None if no_backup else folder / "backups"
    options = Options(port, image, reinstall, backups)

    def word(note: Note) -> str:
        from bridge.conversation import Wording

        return Wording(catalog, setup).note(note, "en")

    try:
        if dry_run:
            terminal.say("\n".join(preview.dry_run(setup, chosen, secrets, options)))
        elif output:
            terminal.say("\n".join(preview.export(setup, chosen, secrets, output)))
        else:
            Flasher(setup, chosen, secrets, options, terminal).run(word)
            terminal.say("Next: `pintalk run`.")
    except (FlashError, OSError) as error:
        raise Failure(str(error)) from error
    except KeyboardInterrupt:
        terminal.say("Interrupted. It is safe to run this again.")
        raise


def _choose(config: Config, name: str | None) -> Board:
    boards = list(config.boards.values())
    if not boards:
        raise ConfigError(f"{config.path} has no boards. Add one under `boards:`.")
    fitting = [it for it in boards if name is None or it.name.casefold() == name.casefold()]
    if len(fitting) == 1:
        return fitting[0]
    problem = f"There is no board called {name}." if name else "Say which board to flash."
    raise ConfigError(f"{problem} {config.path} has: {', '.join(config.boards)}.")
