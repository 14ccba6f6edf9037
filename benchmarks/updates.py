"""Updates on the emulated Pico, in its time: a new driver, a hang, and a power cut at each write.

    PICO_EMULATOR=... python -m benchmarks.updates [driver] [update] [hang] [cuts] [--part 1/4]

benchmarks/emulator/README.md says how to set the emulator up.
"""

import argparse
import asyncio
import contextlib
import selectors
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from typing import Any
from unittest.mock import patch

from benchmarks.emulator import Pico
from bridge.boards import Fleet, image
from bridge.boards.upkeep import Upkeep
from bridge.commands import Move, Note
from bridge.config import Config, Secrets, parse_config
from bridge.flash.bundle import SLOT, make_bundle
from firmware import VERSION
from firmware.protocol import PREFIX

SETUP = """
boards:
  attic: {model: pico, link: serial}
devices:
  pump: {kind: relay, pin: 15, active_low: true}
  heater: {kind: relay, pin: 14}
"""
SENSOR = "  chip: {kind: sensor, driver: chip_temperature}\n"
IDLE = {15: 1, 14: 0}
OLD_VERSION = "0.0.9"


class Cable(selectors.SelectSelector):
    """The board's link, and the loop's clock: the emulator runs while the loop would sleep."""

    window = 260
    trouble = None

    def __init__(self, pico: Pico) -> None:
        super().__init__()
        self.pico = pico
        self._rest = b""
        self._on_frame: Callable[[bytes], None] = lambda frame: None

    def select(self, timeout: float | None = None) -> list[Any]:
        if timeout != 0:
            self.pico.run(min(timeout or 1, 1) * 1000 + 0.001, until_output=True)
        *lines, self._rest = (self._rest + self.pico.read()).split(b"\n")
        for line in lines:
            if PREFIX in line:
                frame = line[line.rindex(PREFIX) :].strip()
                asyncio.get_running_loop().call_soon(self._on_frame, frame)
        return []

    def start(self, on_frame: Callable[[bytes], None], on_change: Callable[[bool], None]) -> None:
        self._on_frame = on_frame

    def send(self, frame: bytes) -> bool:
        self.pico.write(frame + b"\n")
        return True


class EmulatedLoop(asyncio.SelectorEventLoop):
    def __init__(self, cable: Cable) -> None:
        self._pico = cable.pico
        super().__init__(cable)

    def time(self) -> float:
        return self._pico.us / 1e6

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> Any:  # type: ignore[override]
        done = self.create_future()
        done.set_result(func(*args))
        return done


@dataclass
class Bridge:
    fleet: Fleet
    upkeep: Upkeep
    notes: list[Note] = field(default_factory=list)

    async def hear(self, *codes: str) -> Note:
        async with asyncio.timeout(600):
            while not (found := [note for note in self.notes if note.code in codes]):
                await asyncio.sleep(0.05)
        return found[0]


class Lab:
    def __init__(self, cable: Cable) -> None:
        self.cable, self.pico = cable, cable.pico
        self.config = parse_config(SETUP)
        bundle = make_bundle(self.config, "attic", Secrets({}))
        for name in ("__init__", "output"):  # an older firmware, in which these two differ
            bundle.pop(f"{SLOT}firmware/{name}.mpy")
        bundle[f"{SLOT}firmware/__init__.py"] = f'VERSION = "{OLD_VERSION}"'.encode()
        bundle[f"{SLOT}firmware/output.mpy"] = image.module("o.py", image.ROOT / "output.py")[1]
        bundle[f"{SLOT}build.txt"] = b"old"
        self.pico.install(bundle)
        self.pico.record(IDLE)
        self.pico.reset()

    @contextlib.asynccontextmanager
    async def bridge(self, config: Config | None = None) -> AsyncIterator[Bridge]:
        link: Any = Link(self.cable)
        fleet = Fleet(config or self.config, {"attic": link}, "", 0)
        notes: list[Note] = []
        upkeep = Upkeep(fleet, lambda notice: notes.extend(notice.notes))
        fleet.start()
        try:
            await asyncio.wait_for(fleet.wait_online(), 60)
            yield Bridge(fleet, upkeep, notes)
        finally:
            await upkeep.close()
            await fleet.close()

    def require_idle(self) -> None:
        """No output has been driven to its other level, and each is driven now."""
        edges, self.pico.edges = self.pico.edges, []
        assert all(edge.level in (None, IDLE[edge.pin]) for edge in edges), edges
        assert {edge.pin: edge.level for edge in edges} == IDLE, edges

    def seconds(self) -> float:
        return self.pico.us / 1e6


class Link:
    """The cable, without the `close` that a selector has."""

    def __init__(self, cable: Cable) -> None:
        self.window, self.trouble = cable.window, cable.trouble
        self.start, self.send = cable.start, cable.send

    async def close(self) -> None:
        pass


async def new_driver(lab: Lab, part: slice) -> None:
    began, resets = lab.seconds(), lab.pico.resets
    lab.pico.set_adc(4, 0.706 / 3.3)  # 27 °C
    async with lab.bridge(parse_config(SETUP + SENSOR)) as bridge:
        online = lab.seconds() - began
        state = (await bridge.fleet.read("chip")).state
    assert state and abs(state.readings["temperature"] - 27) < 1 and lab.pico.resets == resets
    lab.require_idle()
    print(f"A new driver: online {online:.1f} s after power-on, no restart, {state.readings}")


async def update(lab: Lab, part: slice) -> None:
    """With timed runs and stops all through the transfer."""
    async with lab.bridge() as bridge:
        began, late, stops = lab.seconds(), [], []
        board = bridge.upkeep.boards["attic"]
        bridge.upkeep.start_update(["attic"], False, None)
        while (board.progress or 0) < 0.9:
            await bridge.fleet.move("heater", Move("on", duration=0.6))
            await asyncio.sleep(0.8)
            on, off = lab.pico.edges[-2:]
            late.append((off.us - on.us) / 1000 - 600)
            await bridge.fleet.move("heater", Move("on"))
            await asyncio.sleep(0.113)
            asked = lab.pico.us
            await bridge.fleet.stop()
            if (board.progress or 0) < 1:  # or the restart has come first
                stops.append((lab.pico.edges[-1].us - asked) / 1000)
        sent = await bridge.hear("update_restarting", "update_failed")
        restart = lab.seconds()
        assert (await bridge.hear("update_done", "update_failed")).code == "update_done"
    print(
        f"An update of {sent.facts['sent']} of {sent.facts['files']} files: "
        f"{restart - began:.0f} s to the restart, {lab.seconds() - restart:.0f} s more to the "
        "verdict. Meanwhile "
        f"{len(late)} timers were at most {max(late):.0f} ms late, and {len(stops)} stops took at "
        f"most {max(stops):.0f} ms to the pin."
    )


async def hang(lab: Lab, part: slice) -> None:
    """One that never starts, and one that feeds the watchdog and does nothing else."""
    sleep = "import machine, time\nwhile True:\n  time.sleep(1)\n"
    for name, source in ("hangs", sleep), ("only feeds", sleep + "  machine.WDT(timeout=8000)\n"):
        files = image.make_image(lab.config, "attic") | {"firmware/app.py": source.encode()}
        with patch("bridge.boards.upkeep.board.make_image", return_value=files):
            async with lab.bridge() as bridge:
                bridge.upkeep.start_update(["attic"], False, None)
                await bridge.hear("update_restarting")
                began = lab.seconds()
                why = (await bridge.hear("update_done", "update_failed")).facts["why"]
                await bridge.fleet.wait_online()
        assert (why.code, why.facts["firmware"]) == ("update_fell_back", OLD_VERSION)
        lab.require_idle()
        print(f"A firmware that {name}: back in {lab.seconds() - began:.0f} s, {why.facts['why']}")


async def cuts(lab: Lab, part: slice) -> None:
    async with lab.bridge() as bridge:
        lab.pico.tape_flash()
        first = lab.pico.flash_operations
        bridge.upkeep.start_update(["attic"], False, None)
        assert (await bridge.hear("update_done", "update_failed")).code == "update_done"
    operations = range(lab.pico.flash_operations - first)
    found = {OLD_VERSION: 0, VERSION: 0}
    for operation in operations[part]:
        lab.pico.replay_cut(operation)
        async with lab.bridge() as bridge:
            found[(await bridge.upkeep.boards["attic"].refresh()).firmware] += 1
        lab.require_idle()
    print(
        f"Power cuts at {len(operations[part])} of {len(operations)} flash operations: online and "
        f"idle after each, {found[OLD_VERSION]} times with the old firmware and {found[VERSION]} "
        "with the new."
    )


TRIALS = {"driver": new_driver, "update": update, "hang": hang, "cuts": cuts}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", default=list(TRIALS))
    parser.add_argument("--part", default="1/1", help="a share of the cuts")
    options = parser.parse_args()
    nth, parts = map(int, options.part.split("/"))
    for name in options.trials:
        with Pico() as pico:
            cable = Cable(pico)
            with contextlib.closing(EmulatedLoop(cable)) as loop:
                loop.run_until_complete(TRIALS[name](Lab(cable), slice(nth - 1, None, parts)))


if __name__ == "__main__":
    main()
