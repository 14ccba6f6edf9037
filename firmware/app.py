"""Start-up and shut-down: joins the board's logic to its links, its clock and its watchdog."""

import asyncio
import json
import sys
import time

from firmware import VERSION, protocol
from firmware.board import Board
from firmware.hardware import Hardware
from firmware.watchdog import Watchdog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

IDENTITY_FILE = "identity.json"


def main() -> None:
    """What a real board's main.py calls."""
    hardware = Hardware()
    with hardware.open(IDENTITY_FILE, "r") as file:
        program = run(json.load(file), hardware)
    try:
        asyncio.run(program)
    except KeyboardInterrupt:
        program.close()  # MicroPython abandons its tasks without unwinding them.
        raise
    except Exception as error:
        program.close()
        sys.print_exception(error)  # type: ignore[attr-defined]
        time.sleep(3)  # Time for a Ctrl-C, so that a crash at every boot can still be flashed over.
        hardware.module("machine").reset()


async def run(identity: "dict[str, Any]", hardware: Hardware) -> None:
    """Be a board until cancelled. However it ends, the outputs are left idle."""
    board = Board(identity, hardware)
    watchdog = Watchdog(identity["model"], hardware)
    tasks = []
    try:
        # The links load only now: until the pins are idle, every millisecond counts.
        from firmware.links.serial import SerialLink

        link: Any
        link = usb = SerialLink(identity, hardware)
        if identity["link"] == "mqtt":
            from firmware.links.mqtt import MqttLink

            link = MqttLink(identity, hardware)
            link.calm = board.calm
            tasks.append(asyncio.create_task(link.run(board.receive)))
        board.send = link.send

        def from_usb(frame: bytes) -> None:
            if frame == protocol.WHO:
                usb.send(_introduce(identity, hardware, None if link is usb else link.diagnosis()))
            elif link is usb:
                board.receive(frame)

        tasks.append(asyncio.create_task(usb.run(from_usb)))
        tasks.append(asyncio.create_task(keep_time(board, hardware, watchdog)))
        await asyncio.gather(*tasks)
    finally:
        board.halt()
        watchdog.release()
        for task in tasks:
            try:
                task.cancel()
            except RuntimeError:
                pass  # MicroPython takes the task that Ctrl-C struck to be still running.


async def keep_time(board: Board, hardware: Hardware, watchdog: Watchdog) -> None:
    """The control loop: sleeps until the next thing is due."""
    board.announce()
    while True:
        board.tick()
        if board.connected:
            watchdog.feed()
        await hardware.pause(max(0, board.due - hardware.now()))


def _introduce(identity: "dict[str, Any]", hardware: Hardware, diagnosis: "Any") -> bytes:
    gc = hardware.module("gc")
    gc.collect()
    answer = {"t": "iam", "v": protocol.VERSION, "firmware": VERSION, "heap": gc.mem_free()}
    for key in ("name", "model", "link"):
        answer[key] = identity[key]
    if diagnosis is not None:
        answer["diagnosis"] = diagnosis
    return protocol.BOARD.seal(answer)
