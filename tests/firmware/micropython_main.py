"""A board's main.py for MicroPython's unix port: the real start-up, over the simulator's fakes.

USB is stdin and stdout, as on a board. Pin changes go to stderr. Each line of the FIFO `control`
is run as a statement.
"""

import asyncio
import json
import sys

from fake_hardware import FakeHardware
from fake_network import Network

from firmware import app
from firmware.hardware import Hardware


class OnDisk(FakeHardware):
    open = Hardware.open
    rename = Hardware.rename


async def obey():
    with open("control", "rb") as fifo:
        reader = asyncio.StreamReader(fifo)
        while line := await reader.readline():
            exec(line)


with open(app.IDENTITY_FILE) as file:
    # The ticks wrap a moment after boot, as a board's do after 12 days.
    hardware = OnDisk(json.load(file)["model"], (1 << 30) - 300)
hardware.modules["network"] = Network()
hardware.watch = lambda pin, level: sys.stderr.write("pin " + json.dumps([pin, level]) + "\n")
app.Hardware = lambda: hardware
asyncio.create_task(obey())  # noqa: RUF006
try:
    app.main()
finally:
    sys.stderr.write("watchdog " + str(hardware.watchdog_ms) + "\n")
