"""The simulator's own commands in the terminal: /pins, /set, /cut and the like."""

import asyncio

from bridge.chat.terminal import Control
from bridge.commands import fold
from bridge.config import Config
from bridge.gear import Backends
from bridge.sim import Simulation


def sim_controls(simulator: Simulation, devices: Backends, config: Config) -> dict[str, Control]:
    def board_in(words: list[str]) -> str:
        try:
            return simulator.carrier(" ".join(words))
        except ValueError:
            boards = ", ".join(config.targets_by_board)
            raise ValueError(f"Name one of the boards: {boards}") from None

    async def pins(words: list[str]) -> str:
        return "\n".join(
            f"{board}: " + "  ".join(f"{pin}={level:.3g}" for pin, level in levels.items())
            for board, levels in simulator.pins().items()
        )

    async def set_(words: list[str]) -> str:
        if len(words) < 2:
            raise ValueError("Usage: /set SENSOR[.MEASURE] VALUE")
        said, _, measure = " ".join(words[:-1]).partition(".")
        device = config.device_names.get(fold(said), said)
        word = words[-1].lower()
        try:
            value = None if word == "fail" else float({"on": "1", "off": "0"}.get(word, word))
        except ValueError:
            raise ValueError(f"{word[:40]} is not a number, on, off or fail.") from None
        simulator.set(device, measure.lower() or None, value)
        return f"{device} now senses {word}." if value is not None else f"{device} is now broken."

    async def unplug(words: list[str]) -> str:
        simulator.plug(" ".join(words), connected=False)
        return f"The chip of {' '.join(words)} is unplugged."

    async def plug(words: list[str]) -> str:
        simulator.plug(" ".join(words), connected=True)
        return f"The chip of {' '.join(words)} is plugged in."

    async def press(words: list[str]) -> str:
        if len(words) < 2:
            raise ValueError("Usage: /press DEVICE CODE, such as /press tv nec 0x10 0x2f")
        simulator.press(words[0], " ".join(words[1:]))
        return "The remote's key was pressed."

    async def cut(words: list[str]) -> str:
        board = board_in(words)
        await simulator.cut(board)
        return f"The link to {board} is cut."

    async def back(board: str) -> str:
        if simulator.is_cut(board):
            return f"{board} has restarted, but its link is still cut."
        try:
            async with asyncio.timeout(30):
                await devices.wait_online(board)
                # The bridge may not have missed it yet, so only a fresh answer will do.
                for device in config.targets_by_board[board][:1]:
                    while (await devices.read(device.name)).status != "done":
                        await devices.wait_online(board)
                        await asyncio.sleep(0.01)
        except TimeoutError:
            raise ValueError(f"{board} has not come back.") from None
        return f"{board} is back."

    async def mend(words: list[str]) -> str:
        await simulator.mend(board_in(words))
        return await back(board_in(words))

    async def reboot(words: list[str]) -> str:
        await simulator.reboot(board_in(words))
        return await back(board_in(words))

    return {
        "/pins": pins,
        "/set": set_,
        "/cut": cut,
        "/mend": mend,
        "/reboot": reboot,
        "/unplug": unplug,
        "/plug": plug,
        "/press": press,
    }
