"""Where a command spends its time: on the board. In emulated time, so the host does not matter."""

import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.emulator import Pico
from benchmarks.lockstep import Cable
from benchmarks.speed.figures import Figure
from bridge.commands import Move
from bridge.config import parse_config

PIN = 15
COMMANDS = 300
SETUP = f"""
boards:
  desk: {{model: pico, link: serial}}
devices:
  lamp: {{kind: led, driver: pwm, pin: 4}}
  pump: {{kind: relay, pin: {PIN}, max_on: 10m, interlock: [heater]}}
  heater: {{kind: relay, pin: 14}}
  vent: {{kind: servo, pin: 22}}
  soil: {{kind: sensor, driver: adc, pin: 26}}
"""
BARE = f"""
import json, sys
from machine import Pin
pin = Pin({PIN}, Pin.OUT)
print("ready")
while True:
    order = json.loads(sys.stdin.readline()[21:])
    pin.value(order["op"] == "on")
    print(json.dumps({{"t": "state", "n": order["n"], "on": pin.value()}}))
"""


def measure(folder: Path, share: float) -> Iterator[Figure]:
    with Pico() as pico:
        cable = Cable(pico, parse_config(SETUP))
        cable.connect()
        frames: list[bytes] = []

        def command(n: int) -> None:
            answer = cable.move("pump", Move("off" if n % 2 else "on"))
            assert answer.status == "done", answer
            frames.append(cable.last_command)

        ours = _times(pico, command, cable.run, max(20, int(COMMANDS * share)))
    with Pico() as pico:
        pico.install({"main.py": BARE.encode()})
        pico.reset()
        pico.run(1500)
        pico.read()

        def line(n: int) -> None:
            pico.write(frames[n] + b"\n")
            pico.read_until(b"\n")

        bare = _times(pico, line, pico.run, len(frames))
    for name, limit, mine, theirs in zip(("pin", "answer"), (3.5, 5), ours, bare, strict=True):
        for word, average in (("median", statistics.median), ("mean", statistics.fmean)):
            title = f"emulated Pico, frame to {name}, {word}"
            yield Figure(title, "ms", average(mine), average(theirs), times=limit)
    yield Figure("emulated Pico, slowest answer", "ms", max(ours[1]), max(bare[1]))


def _times(
    pico: Pico, command: Callable[[int], None], idle: Callable[[float], None], count: int
) -> tuple[list[float], list[float]]:
    """Milliseconds from each frame to its edge, and to the last byte of its answer."""
    pico.record([PIN])
    pins, answers = [], []
    for n in range(count):
        idle(20 + n * 0.37 % 5)  # So that commands fall at every phase of the board's loop.
        pico.edges.clear()
        began = pico.us
        command(n)
        (edge,) = pico.edges
        pins.append((edge.us - began) / 1000)
        answers.append((pico.us - began) / 1000)
    return pins, answers
