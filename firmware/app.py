"""Start-up and shut-down: joins the board's logic to its links, its clock and its watchdog."""

import asyncio
import io
import json
import sys

from firmware import VERSION, protocol
from firmware.board import Board
from firmware.hardware import Hardware
from firmware.watchdog import Watchdog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.loader import Loader

IDENTITY_FILE = "identity.json"
FAREWELL_S = 0.2
"""For the last answer to leave before a restart."""


def main(loader: "Loader | None" = None) -> None:
    """What the loader calls. Without one, the firmware runs but cannot be updated."""
    hardware = Hardware()
    with hardware.open(IDENTITY_FILE, "r") as file:
        program = run(json.load(file), hardware, loader)
    try:
        asyncio.run(program)
    except BaseException as error:
        program.close()  # MicroPython abandons its tasks without unwinding them.
        if loader or isinstance(error, KeyboardInterrupt):
            raise
        print(_traceback(error))
    hardware.module("machine").reset()


async def run(
    identity: "dict[str, Any]", hardware: Hardware, loader: "Loader | None" = None
) -> None:
    """Be a board until cancelled, or return to be restarted. The outputs are always left idle."""
    board = Board(identity, hardware)
    watchdog = Watchdog(identity["model"], hardware)
    tasks = []
    journal, ending, crash = None, "", None
    try:
        # The rest loads only now: until the pins are idle, every millisecond counts.
        from firmware.journal import Journal

        journal = Journal(hardware)
        journal.start(bool(loader and loader.fell_back))
        board.log = journal.add

        from firmware.links.serial import SerialLink
        from firmware.upkeep import Restart, Upkeep
        from firmware.upkeep_frames import PREFIX as UPKEEP

        upkeep = Upkeep(identity, hardware, board, journal, loader)

        def receive(frame: bytes) -> None:
            if frame.startswith(UPKEEP):
                upkeep.receive(frame)
            elif not upkeep.restarting:
                board.receive(frame)

        link: Any
        link = usb = SerialLink(identity, hardware)
        if identity["link"] == "mqtt":
            from firmware.links.mqtt import MqttLink

            link = MqttLink(identity, hardware)
            link.calm, link.log, upkeep.signal = board.calm, journal.add, link.signal
            # A TLS handshake can compute for longer than the watchdog can count.
            watchdog.spared = lambda: link.awaits_tls() and board.at_rest()
            tasks.append(asyncio.create_task(link.run(receive)))
        board.send = upkeep.send = link.send

        def from_usb(frame: bytes) -> None:
            if frame == protocol.WHO:
                usb.send(_introduce(identity, hardware, None if link is usb else link.diagnosis()))
            elif link is usb:
                receive(frame)

        tasks.append(asyncio.create_task(usb.run(from_usb)))
        clock = asyncio.create_task(keep_time(board, hardware, watchdog))
        tasks += [clock, asyncio.create_task(upkeep.run())]
        try:
            await asyncio.gather(*tasks)
        except Restart as restart:
            ending = restart.args[0]
            clock.cancel()
            board.halt()
            await asyncio.sleep(FAREWELL_S)
    except (KeyboardInterrupt, GeneratorExit):
        ending = "usb"
        raise
    except Exception as error:
        ending, crash = "crash", error
        raise
    finally:
        board.halt()
        watchdog.release()
        for task in tasks:
            try:
                task.cancel()
            except RuntimeError:
                pass  # MicroPython takes the task that Ctrl-C struck to be still running.
        if journal and ending:
            journal.end(ending, _traceback(crash) if crash else "")


async def keep_time(board: Board, hardware: Hardware, watchdog: Watchdog) -> None:
    """The control loop: sleeps until the next thing is due."""
    board.announce()
    watchdog.feed()
    while True:
        board.tick()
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


def _traceback(error: BaseException) -> str:
    if not hasattr(sys, "print_exception"):  # in the simulator
        return repr(error)
    text = io.StringIO()
    sys.print_exception(error, text)
    return text.getvalue()
