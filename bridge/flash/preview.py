"""`--dry-run` and `--output`: the two ways of flashing that touch no board."""

from collections.abc import Iterator
from pathlib import Path

from bridge.boards.addresses import board_address
from bridge.config import Board, Config, Secrets
from bridge.flash import images
from bridge.flash.builds import BUILDS, OLDEST
from bridge.flash.bundle import MAIN_FILE, make_bundle, write_folder
from bridge.flash.errors import FlashError
from bridge.flash.flasher import Options
from bridge.flash.places import Places, describe
from firmware.app import IDENTITY_FILE


def dry_run(config: Config, board: Board, secrets: Secrets, options: Options) -> Iterator[str]:
    """No port is opened, since even a look at a board would stop its program."""
    build = BUILDS[board.model]
    # Only the files' sizes are wanted, so a missing secret is not generated and stored.
    stand_in = secrets.overridden(PINTALK_SECRET=secrets.get("PINTALK_SECRET") or "unused")
    bundle = make_bundle(config, board.name, stand_in)
    if options.image:
        images.read_image(options.image, build)
    places = Places(board, options.port)
    yield f"Board: {board.name} ({board.model}, link: {board.link})"
    yield f"Where: {' or '.join(map(describe, places.candidates())) or places.why_none()}"
    when = (
        "to be reinstalled" if options.reinstall else "unless it has {}.{} or later".format(*OLDEST)
    )
    how = "copied to the BOOTSEL drive" if build.uf2 else f"written by esptool at {build.offset:#x}"
    yield f"MicroPython, {when}: {options.image or images.release_url(build, secrets)}, {how}"
    if board.link == "mqtt":
        yield "Broker: {}:{}".format(*board_address(config))
    yield f"Files, unless unchanged ({sum(map(len, bundle.values())):,} bytes):"
    yield from (f"  {len(data):6,}  {path}" for path, data in bundle.items())
    yield "This was a dry run: nothing was opened, downloaded or written."


def export(config: Config, board: Board, secrets: Secrets, folder: Path) -> Iterator[str]:
    bundle = make_bundle(config, board.name, secrets)
    try:
        write_folder(bundle, folder)
    except OSError as error:
        raise FlashError(f"Cannot write to {folder}: {error.strerror}.") from error
    yield f"Wrote {len(bundle)} files to {folder}. With Thonny:"
    yield "  1. Install MicroPython {}.{} or later on the board.".format(*OLDEST)
    yield "  2. Save any program that is on it, and delete its pintalk folder if it has one."
    yield f"  3. Upload the pintalk folder and the .json files to /, and {MAIN_FILE} last."
    yield "  4. Close Thonny, restart the board, and run `pintalk check --live`."
    if board.link == "mqtt":
        yield f"{IDENTITY_FILE} holds your Wi-Fi password. Delete the folder when you are done."
