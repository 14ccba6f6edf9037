"""`pintalk check`: validate a set-up."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated

import typer

from bridge.cli.common import ConfigOption, DataOption, load
from bridge.config import Config, Secrets
from bridge.config.declarations import STANDARD
from bridge.devices.pins import CHIPS
from bridge.store.folders import data_folder

MAX_BOARDS_SHOWN = 10
MAX_NAMES_SHOWN = 20


def check(
    config: ConfigOption = None,
    data: DataOption = None,
    live: Annotated[
        bool, typer.Option("--live", help="Also try Discord, the broker, each board and the model.")
    ] = False,
) -> None:
    """Check devices.yaml and .env, and say what to fix."""
    loaded, secrets, catalog = load(config)
    for line in _summary(loaded):
        typer.echo(line)
    for warning in (*loaded.warnings, *secrets.warnings, *_routers_unset(loaded, secrets)):
        typer.echo(f"Warning: {warning}", err=True)
    if live:
        from bridge.cli.live import check_live

        if not check_live(
            loaded, secrets, catalog, data or data_folder(loaded.path, simulated=False)
        ):
            raise typer.Exit(1)


def _routers_unset(config: Config, secrets: Secrets) -> Iterator[str]:
    """Only a warning, as the bridge may be given its settings by a service's environment."""
    from bridge.routers.models import default_models

    for index, name in enumerate(config.router.order or ()):
        if name not in ("phrases", *default_models(secrets)):
            message = f"The {name} router has no settings yet. Add them to {secrets.path}."
            yield str(config.problem(("router", "order", index), message))


def _summary(config: Config) -> Iterator[str]:
    extras = {
        "scene": config.scenes,
        "schedule": config.schedules,
        "rule": config.rules,
        "plugin": config.plugins,
    }
    counts = [_count(len(config.boards), "board"), _count(len(config.devices), "device")]
    counts += (_count(len(items), noun) for noun, items in extras.items() if items)
    yield f"{config.path} is valid: {', '.join(counts)}."
    for board in list(config.boards.values())[:MAX_BOARDS_SHOWN]:
        kinds = Counter(
            "free pin" if device.free else device.kind
            for device in config.targets_by_board[board.name]
        )
        wired = ", ".join(_count(number, kind) for kind, number in kinds.items())
        yield f"  {board.name} ({CHIPS[board.model].title}, {board.link}): {wired or 'no devices'}"
    if len(config.boards) > MAX_BOARDS_SHOWN:
        yield f"  and {len(config.boards) - MAX_BOARDS_SHOWN} more"
    builtin = (*STANDARD.all, *STANDARD.catalog)
    added = [each for each in config.declared.all if not any(each is ours for ours in builtin)]
    if added:
        named = (f"{type(each).__name__.lower()} {each.name}" for each in added)
        yield f"Plugins add: {', '.join(named)}."
    yield from _gear(config)
    yield from _classes(config)
    yield f"Language {config.language}, time zone {config.zone}."


def _gear(config: Config) -> Iterator[str]:
    from bridge.gear.who_keeps import who_keeps

    for device in config.devices.values():
        if device.via:
            yield f"  {device.name}: {device.kind} via {device.via}"
            yield from (f"    {line}" for line in who_keeps(config, device))


def _classes(config: Config) -> Iterator[str]:
    """Those that were taken from a kind or a name, which may be a wrong guess."""
    taken: dict[str, list[str]] = {}
    for device in config.devices.values():
        if device.device_class.name and not device.written_class:
            taken.setdefault(device.device_class.name, []).append(device.name)
    if taken:
        yield "Classes taken from kinds and names (write `class:` to change one):"
    for name, devices in taken.items():
        more = f" and {len(devices) - MAX_NAMES_SHOWN} more" * (len(devices) > MAX_NAMES_SHOWN)
        yield f"  {name}: {', '.join(devices[:MAX_NAMES_SHOWN])}{more}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
