"""Many boards behind one broker that can barely keep up."""

import asyncio

from benchmarks.rig import Rig, now
from bridge.config import parse_config
from tests.wire.support import ON, virtual

BOARDS = 40
PINS = (4, 5, 13, 14, 16, 17, 18, 19, 21, 22)


class Bottleneck:
    """One queue for every frame. Each board's share is 2 a second; heartbeats take 0.67."""

    def __init__(self):
        self.free = 0

    def __call__(self, frame):
        self.free = max(self.free, now()) + 1 / (2 * BOARDS)
        return [(self.free - now(), frame)]


@virtual
async def test_a_fleet_that_connects_at_once_does_not_drown_in_its_own_resends():
    boards = "".join(f"  b{n}: {{model: esp32, link: mqtt}}\n" for n in range(BOARDS))
    devices = "".join(
        f"  d{n}_{pin}: {{kind: led, board: b{n}, pin: {pin}}}\n"
        for n in range(BOARDS)
        for pin in PINS
    )
    async with Rig(parse_config(f"boards:\n{boards}devices:\n{devices}")) as rig:
        await rig.fleet.wait_online()
        await asyncio.gather(*(rig.fleet.move(device, ON) for device in rig.config.devices))
        queue = Bottleneck()
        for wire in rig.wires.values():
            wire.down = wire.up = queue
        await rig.restart_bridge()
        await asyncio.wait_for(rig.fleet.wait_online(), 120)
        assert all(rig.fleet.state(device).on for device in rig.config.devices)
