"""`check --live`: try each part of a set-up for real, and name the broken one and its fix."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

import typer

from bridge.boards import usb
from bridge.boards.diagnosis import explain, settled
from bridge.boards.link import LinkError
from bridge.boards.port import Port
from bridge.cli.gear import check_gear
from bridge.cli.wiring import Bridge, open_bridge
from bridge.commands import Catalog, Refusal, format_typed
from bridge.config import Board, Config, Secrets
from bridge.conversation import Interpreter, Wording
from bridge.routers import Context, Passed
from bridge.store import StoreError

BOARD_PATIENCE = 20.0
"""Seconds. A Wi-Fi board that has long been without its broker retries only now and then."""

JOIN_PATIENCE = 40.0
SENTENCE = "Show me the list of brands."

Finding = tuple[bool, str]


def check_live(config: Config, secrets: Secrets, catalog: Catalog, data: Path) -> bool:
    async def report() -> bool:
        healthy = True
        for part in (
            _discord(config, secrets),
            _models(config, secrets, catalog),
            _boards(config, secrets, catalog, data),
        ):
            async for good, text in part:
                typer.echo(f"{'✓' if good else '✗'} {text}")
                healthy &= good
        return healthy

    return asyncio.run(report())


async def _discord(config: Config, secrets: Secrets) -> AsyncIterator[Finding]:
    if token := secrets.get("DISCORD_TOKEN"):
        from bridge.chat.discord import check_discord

        for finding in await check_discord(token, config):
            yield finding
    else:
        yield True, "Discord is not used: there is no DISCORD_TOKEN."


async def _models(config: Config, secrets: Secrets, catalog: Catalog) -> AsyncIterator[Finding]:
    """Each model resolves one harmless sentence, which is not run."""
    interpreter, wording = Interpreter(catalog, config, secrets), Wording(catalog, config)
    for name, router in interpreter.models.items():
        try:
            await router.check()
            plan = await router.route(SENTENCE, Context())
        except (Passed, Refusal) as trouble:
            yield False, f"{name}: {wording.notes(trouble.notes, 'en')}"
            continue
        read = "; ".join(format_typed(catalog, step) for step in plan.steps)
        if read == "listbrands":
            yield True, f'{name}: resolved "{SENTENCE}" to {read}.'
        else:
            fix = "Check that its prompt uses the variables, or choose a stronger model."
            yield False, f'{name}: took "{SENTENCE}" for {read or "no command"}. {fix}'
    await interpreter.close()


async def _boards(
    config: Config, secrets: Secrets, catalog: Catalog, data: Path
) -> AsyncIterator[Finding]:
    if not config.targets_by_board:
        return
    try:
        # The data's lock keeps this from taking the boards away from a running bridge.
        async with open_bridge(config, secrets, catalog, data, simulated=False) as bridge:
            with suppress(TimeoutError):
                async with asyncio.timeout(BOARD_PATIENCE):
                    await bridge.devices.wait_online()
            for board in config.boards.values():
                if bridge.fleet.presence(board.name).online:
                    yield True, f"{board.name} is online over {board.link}, with today's settings."
                else:
                    yield False, await _why_offline(bridge, board)
            async for finding in check_gear(bridge.devices.gear, bridge.conversation.wording):
                yield finding
    except (LinkError, StoreError) as error:
        yield False, f"The boards were not tried. {error}"


async def _why_offline(bridge: Bridge, board: Board) -> str:
    config = bridge.conversation.config
    if trouble := bridge.fleet.presence(board.name).trouble:
        return bridge.conversation.wording.note(trouble, "en")
    flash = f"`pintalk flash {board.name}`"
    if board.link == "serial":
        return f"{board.name} does not answer on {board.port}. Check the port, or run {flash}."
    if reason := await _ask_over_usb(config, board):
        return f"{board.name} is offline. {reason}"
    return (
        f"{board.name} has not reached the broker. Check that it has power and that you have run "
        f"{flash}. Plug it into the USB socket where it was flashed, or name its `port`, and "
        "check again: it will say what is wrong."
    )


async def _ask_over_usb(config: Config, board: Board) -> str | None:
    found = [port.device for port in usb.candidates(board.model) if usb.may_open(port)]
    for name in found if board.port == "auto" else [board.port]:
        with suppress(LinkError, TimeoutError):
            # Opening the port may restart the board, so it stays open while the board tries again.
            port = await Port.open(name, board.dtr, board.rts)
            try:
                async with asyncio.timeout(JOIN_PATIENCE):
                    while (said := await usb.introduction(port)) and said.get("name") == board.name:
                        if settled(said):
                            return (
                                explain(config, said)
                                or "It has only just reached the broker. Check again."
                            )
                        await asyncio.sleep(1)
            finally:
                await port.close()
    return None
