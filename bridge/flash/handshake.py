"""The proof of a flash: the restarted board is met as a bridge would meet it. Nothing is moved."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from typing import Any

from bridge.boards import Fleet, usb
from bridge.boards.addresses import lan_addresses, outside_address
from bridge.boards.diagnosis import explain, settled
from bridge.boards.link import LinkError
from bridge.boards.port import Port
from bridge.boards.transport import open_links
from bridge.commands import Note
from bridge.config import Board, Config, Secrets
from bridge.flash.errors import FlashError

BOOT_PATIENCE = 30.0
JOIN_PATIENCE = 60.0
SECOND_CHANCE = 8.0
"""How long a failure to reach the broker must last. The board tries again every 5 s at most."""
POLL = 0.2

Introduction = dict[str, Any]


async def meet(
    config: Config,
    board: Board,
    secrets: Secrets,
    ports: Callable[[], list[str]],
    word: Callable[[Note], str],
) -> tuple[str, Introduction]:
    """Its port and what it says of itself, once it is online."""
    port, said = await _wait_for(board, ports)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(port.close)
        if board.link == "serial":
            await port.close()
            board = board.model_copy(update={"port": port.name})
            await _online(await _connect(config, board, secrets, stack), board, word)
            return port.name, said
        # A second bridge would take the board from one that is running. So with a broker that is
        # not ours to start, the board's own word that it has logged in must do.
        fleet = None
        if outside_address(config) is None:
            with suppress(LinkError):
                fleet = await _connect(config, board, secrets, stack)
        said = await _on_broker(config, board, port)
        # `mqtt.advertise` may have sent it to a bridge on another machine.
        if fleet and said["diagnosis"]["host"] in ("127.0.0.1", *lan_addresses()):
            await _online(fleet, board, word)
        return port.name, said


async def _wait_for(board: Board, ports: Callable[[], list[str]]) -> tuple[Port, Introduction]:
    deadline = time.monotonic() + BOOT_PATIENCE
    while True:
        await asyncio.sleep(POLL)
        trouble = ""
        for name in ports():
            try:
                port = await Port.open(name, board.dtr, board.rts)
            except LinkError as error:
                trouble = f" {error}"
                continue
            # Long enough for a boot, as opening the port again may restart the board.
            said = await usb.introduction(port, BOOT_PATIENCE / 3)
            if said and said["name"] == board.name:
                return port, said
            await port.close()
        if time.monotonic() > deadline:
            raise FlashError(
                f"The files are on {board.name}, but it does not answer after its restart."
                + (trouble or " Unplug it, plug it in again, and run this again.")
            )


async def _connect(config: Config, board: Board, secrets: Secrets, stack: AsyncExitStack) -> Fleet:
    devices = {name: it for name, it in config.devices.items() if it.board == board.name}
    alone = config.model_copy(update={"boards": {board.name: board}, "devices": devices})
    # The broker admits the other Wi-Fi boards too, or they would report a wrong login.
    peers = {name: it for name, it in config.boards.items() if it.link == board.link == "mqtt"}
    linked = config.model_copy(update={"boards": peers | {board.name: board}})
    links = await stack.enter_async_context(open_links(linked, secrets))
    fleet = Fleet(alone, links, secrets.get("PINTALK_SECRET") or "", generation=0)
    stack.push_async_callback(fleet.close)
    fleet.start()
    return fleet


async def _online(fleet: Fleet, board: Board, word: Callable[[Note], str]) -> None:
    deadline = time.monotonic() + BOOT_PATIENCE
    while not (presence := fleet.presence(board.name)).online:
        refused = presence.trouble and presence.trouble.code != "board_link_down"
        if refused or time.monotonic() > deadline:
            why = word(presence.trouble) if presence.trouble else "Run this again."
            raise FlashError(f"The files are on {board.name}, but it does not come online. {why}")
        await asyncio.sleep(POLL / 4)


async def _on_broker(config: Config, board: Board, port: Port) -> Introduction:
    deadline = time.monotonic() + JOIN_PATIENCE
    while said := await usb.introduction(port, BOOT_PATIENCE / 3):
        trouble = explain(config, said)
        if trouble is None:
            return said
        if settled(said):
            deadline = min(deadline, time.monotonic() + SECOND_CHANCE)
        if time.monotonic() > deadline:
            raise FlashError(f"{board.name} runs the firmware, but is not online. {trouble}")
        await asyncio.sleep(POLL)
    raise FlashError(
        f"{board.name} went silent while it joined Wi-Fi. The radio draws more than a weak USB "
        "port or a thin cable gives: try another."
    )
