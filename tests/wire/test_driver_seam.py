"""What the core does for a driver that brings its own ops, and for one that fails."""

import asyncio
import random
from types import SimpleNamespace

import pytest

from benchmarks.rig import dead
from bridge.commands import Move
from firmware.output import NEVER
from tests.wire.support import OFF, ON, Bench, Tap, after, bench, first, only, virtual


class Gadget:
    """Stands in for the buzzer's driver. `send` takes a second, and `hum` is a run."""

    OPS = ("off", "hum", "send")
    ACTS = ("send",)
    TAKES = ()
    ARGS = {"data": bytes, "pitch": (1, 9), "shape": ("square", "sine")}

    def __init__(self, spec, model, hardware):
        hardware.gadget = self
        self.due, self.broken, self.data = NEVER, False, b""
        self.looks, self.sent, self.count = [], [], 0

    def show(self, look):
        if self.broken:
            raise OSError(5)
        self.looks.append(look)

    def act(self, order, now):
        self.data, self.due = order["data"], now + 1000
        self.sent.append(order["data"])

    def tick(self, now):
        self.due, self.count = NEVER, self.count + 1
        return True

    def halt(self, now):
        was, self.due = self.due, NEVER
        return was < NEVER

    def save(self):
        return self.count or None

    def restore(self, count):
        self.count = count

    def release(self):
        self.count += 10 * self.halt(0)


def gadget(link="serial"):
    devices = only(it="kind: buzzer, pin: 16, max_on: 10s", pump="kind: relay, pin: 15")
    rig = Bench(bench(link, **{"it": devices.pop("it"), **devices}))
    rig.hardware.modules["firmware.drivers.buzzer"] = SimpleNamespace(Driver=Gadget)
    return rig


@virtual
async def test_its_own_op_is_a_run_with_checked_arguments():
    async with gadget() as rig:
        await rig.fleet.wait_online()
        for wrong in ({"pitch": 10}, {"pitch": "3"}, {"shape": "saw"}):
            assert (await rig.refusal("it", Move("hum", **wrong))).code == "board_cannot"
        assert (await rig.do("it", Move("hum", pitch=3, shape="sine"))).capped
        await asyncio.sleep(11)
        look = {"level": 100, "op": "hum", "pitch": 3, "shape": "sine", "began": 0}
        assert rig.hardware.gadget.looks == [look, None]


@pytest.mark.parametrize("size", [0, 1, 66, 67, 4096])
@pytest.mark.parametrize("link", ["serial", "mqtt"])
@virtual
async def test_a_long_payload_goes_down_and_comes_back_whole_through_losses(link, size):
    data = random.Random(size).randbytes(size)
    async with gadget(link) as rig:
        await rig.fleet.wait_online()
        rig.wire.down = tap = Tap(None, first(2, dead))
        await rig.do("it", Move("send", data=data))
        assert rig.hardware.gadget.sent == [data]
        assert link == "mqtt" or max(map(len, tap.frames)) < 180
        assert await rig.fleet.fetch("it") == (data or None)


@pytest.mark.parametrize("what", ["stop", "a newer command", "the deadline"])
@virtual
async def test_a_payload_on_its_way_never_acts_after(what):
    async with gadget() as rig:
        await rig.fleet.wait_online()
        rig.wire.down = Tap("load", after(0.1))
        long = asyncio.create_task(rig.fleet.move("it", Move("send", data=bytes(4000))))
        await asyncio.sleep(0.5)
        assert (await rig.do("pump", ON)).on, "it holds nothing else up"
        if what == "stop":
            await rig.fleet.stop()
        elif what == "a newer command":
            await rig.do("it", Move("send", data=b"off"))
        assert (await long).status == "refused"
        await asyncio.sleep(10)
        assert bytes(4000) not in rig.hardware.gadget.sent


@virtual
async def test_it_works_over_time_is_halted_by_a_stop_and_keeps_its_state():
    async with gadget() as rig:
        await rig.fleet.wait_online()
        for wait in (2, 2, 0.5):
            await rig.do("it", Move("send", data=b"x"))
            await asyncio.sleep(wait)
        await rig.fleet.stop()
        await asyncio.sleep(2)
        rig.wire.boot()
        assert rig.hardware.gadget.count == 2


@pytest.mark.parametrize("end", ["halt", "new settings"])
@virtual
async def test_what_it_knows_after_an_orderly_end_is_kept(end):
    async with gadget() as rig:
        await rig.fleet.wait_online()
        for wait in (2, 0.1):
            await rig.do("it", Move("send", data=b"x"))
            await asyncio.sleep(wait)
        if end == "halt":
            rig.wire._board.halt()
        else:
            await rig.restart_bridge(config=bench("serial", **only(it="kind: buzzer, pin: 16")))
            await rig.fleet.wait_online()
        rig.wire.boot()
        assert rig.hardware.gadget.count == 11


@virtual
async def test_an_output_that_cannot_go_idle_holds_up_no_other_and_is_never_called_off():
    async with gadget() as rig:
        await rig.fleet.wait_online()
        await rig.do("it", Move("hum"))
        await rig.do("pump", ON)
        rig.hardware.gadget.broken = True
        answer = (await rig.fleet.stop())["bench"]
        assert (answer.status, answer.note.code) == ("unknown", "board_stop_failed")
        assert (rig.level("pump"), rig.fleet.state("it").on) == (0, None)
        assert (await rig.fleet.move("it", OFF)).status == "unknown"
        rig.hardware.gadget.broken = False
        await asyncio.sleep(0.3)
        assert (rig.hardware.gadget.looks[-1], rig.fleet.state("it").on) == (None, False)
