"""Two boards that were flashed with one name."""

import asyncio

import pytest

from benchmarks.rig import Wire
from bridge.commands import Move, Note
from bridge.engine.news import News
from bridge.sim.hardware import FakeHardware
from tests.wire.support import ON, online, virtual

TWINS = Note("board_twins", board="bench")


class Pair:
    """Joins a second board to a bench's topics. `present` are those that the broker serves."""

    def __init__(self, rig):
        self.first = rig.wire
        self.second = Wire(rig.config, "bench", FakeHardware("esp32"))
        self.present = [self.first, self.second]
        self._deliver = {wire: wire.to_board for wire in self.present}
        self.first.to_board = self._to_boards
        self.second.to_bridge = self.first.to_bridge
        for wire in self.present:
            wire.up = lambda frame, wire=wire: [(0.002, frame)] if wire in self.present else []
        self.second.boot()

    def _to_boards(self, frame):
        for wire in self.present:
            self._deliver[wire](frame)

    async def take_turns(self, seconds):
        """As on a broker: each pushes the other off, since they have one client id."""
        while True:
            for wire in (self.second, self.first):
                self.present = [wire]
                self._deliver[wire](b"")
                await asyncio.sleep(seconds)


def notices(rig):
    news = News(rig.config)
    return [note.code for event in rig.events if (told := news.of(event)) for note in told.notes]


@pytest.mark.parametrize("turn", [None, 0.1, 5], ids=["both at once", "in turn", "slowly in turn"])
@virtual
async def test_twins_are_diagnosed_once_and_nothing_is_claimed_for_them(turn):
    async with online() as rig:
        await rig.do("lamp", ON)
        pair = Pair(rig)
        turns = asyncio.create_task(pair.take_turns(turn) if turn else asyncio.sleep(0))
        await asyncio.sleep(120)
        assert rig.trouble() == TWINS
        assert notices(rig).count("board_twins") == 1
        assert len(notices(rig)) <= 4
        assert rig.fleet.state("lamp") is None
        assert await rig.refusal("led", Move("on")) == TWINS

        assert rig.level("lamp") == 1
        answer = (await rig.fleet.stop())["bench"]
        assert (answer.status, answer.note) == ("unknown", TWINS)
        await asyncio.sleep(11)
        assert rig.level("lamp") == 0

        turns.cancel()
        pair.present = [pair.first]
        pair.second.power_off()
        rig.events.clear()
        await asyncio.wait_for(rig.fleet.wait_online(), 30)
        assert (True, True) not in rig.presences()
        assert (await rig.do("led", ON)).on


@virtual
async def test_a_board_that_reboots_again_and_again_is_no_twin():
    async with online() as rig:
        for pause in (0.001, 0.01, 0.06, 0.3, 1, 7) * 3:
            rig.wire.boot()
            await asyncio.sleep(pause)
        assert rig.fleet.presence("bench").online
        assert "board_twins" not in notices(rig)
