"""What only the real interpreter can show: size, heap, and how the program ends."""

import signal
import subprocess

import pytest

import firmware
from bridge.boards import usb
from bridge.boards.image import firmware_files
from bridge.commands import Move
from tests.firmware.interpreter import until
from tests.wire.support import ON, bench, only
from tests.wire.vectors import VECTORS


def test_what_a_board_needs_compiles_to_70_kb(compiled):
    files = [compiled / name for name in firmware_files(bench(), "bench")]
    assert len(files) > 20
    assert sum(file.with_suffix(".mpy").stat().st_size for file in files) <= 70_000


def test_the_published_vectors(tool, compiled):
    subprocess.run([tool("micropython"), "-c", VECTORS], cwd=compiled, check=True)


@pytest.mark.slow
async def test_free_heap_is_steady_over_10000_commands(micropython):
    moves = {
        "lamp": lambda n: Move("set", level=n % 100 + 1, duration=60),
        "strip": lambda n: Move("set", color=f"#{n + 1:06x}"),
        "led": lambda n: Move("toggle"),
        "vent": lambda n: Move("angle", angle=n % 180),
        "horn": lambda n: Move("beep", tone=100 + n),
    }
    async with micropython(bench()) as board:
        await board.run("hardware.watch = None")
        # While a ThreadSafeFlag is awaited, the unix port sleeps 1 ms at every turn of its loop.
        await board.run("hardware.wake(); hardware._alarm = asyncio.Event()")

        async def free_after(commands):
            for n in range(commands // len(moves)):
                for device, move in moves.items():
                    assert (await board.fleet.move(device, move(n))).status == "done"
            return (await usb.ask(board.config.boards["bench"].port, timeout=30))["heap"]

        early, late = await free_after(100), await free_after(10_000)
        assert late > 40_000
        assert early - late < 5000, "under half a byte for each command"


async def test_a_wifi_board_says_who_it_is_over_usb(micropython):
    async with micropython(bench()) as board:
        answer = await usb.ask(board.config.boards["bench"].port, timeout=30)
    assert (answer["name"], answer["model"], answer["link"]) == ("bench", "esp32", "mqtt")
    assert (answer["firmware"], answer["diagnosis"]["mqtt"]) == (firmware.VERSION, "connected")
    assert "password" not in str(answer)


@pytest.mark.parametrize("driver", ["neopixel", "buzzer", "servo"])
async def test_the_files_for_one_driver_are_enough(micropython, driver):
    kind = "led" if driver == "neopixel" else driver
    count = ", count: 3" if kind == "led" else ""
    config = bench("serial", **only(it=f"kind: {kind}, driver: {driver}, pin: 4{count}"))
    async with micropython(config) as board:
        assert await board.trace() == [(4, 0)]


@pytest.mark.parametrize("link", ["serial", "mqtt"])
async def test_ctrl_c_leaves_outputs_idle_and_the_watchdog_harmless(micropython, link):
    async with micropython(bench(link)) as board:
        for device in ("lamp", "strip", "pump"):
            await board.fleet.move(device, ON)
        await board.fleet.move("vent", Move("angle", angle=90))
        while "8000" not in board.log:
            await board.run("sys.stderr.write(str(hardware.watchdog_ms) + '\\n')")
        board.pins.clear()
        board.process.send_signal(signal.SIGINT)
        await until(lambda: board.ended)
    assert board.pins == [(4, 0), (2, 0), (15, 1), (22, 0)]
    assert ("watchdog None" if link == "serial" else "watchdog 3600000") in board.log


async def test_ctrl_c_inside_a_task_is_not_taken_for_a_crash(micropython):
    async with micropython(bench("serial")) as board:
        await board.fleet.move("pump", ON)
        await board.run("hardware.modules['machine'].reset = lambda: sys.exit(42)")
        board.pins.clear()
        await board.run("hardware.pause = lambda ms: exec('raise KeyboardInterrupt')")
        await until(lambda: board.ended)
        assert board.pins == [(15, 1)]
        assert await board.process.wait() != 42
        assert "RuntimeError" not in str(board.log)


async def test_a_crash_leaves_outputs_idle_and_then_reboots(micropython):
    async with micropython(bench("serial")) as board:
        await board.fleet.move("pump", ON)
        await board.run("hardware.modules['machine'].reset = lambda: sys.exit(42)")
        board.pins.clear()
        await board.run("hardware.pause = None; hardware.wake()")
        await until(lambda: board.ended)
        assert board.pins == [(15, 1)]
        assert await board.process.wait() == 42
