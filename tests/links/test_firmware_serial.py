"""The firmware's USB link."""

import asyncio
import random

import pytest

from firmware.links import serial
from tests.links.support import running, until


class Usb:
    def __init__(self, chunks=()):
        self.chunks, self.written, self.room = list(chunks), b"", 0

    async def receive(self):
        return self.chunks.pop(0) if self.chunks else b""

    def transmit(self, data):
        taken = data[: self.room]
        self.written += taken
        self.room -= len(taken)
        return len(taken)


@pytest.mark.parametrize("seed", range(5))
async def test_frames_are_found_however_the_input_is_cut(seed):
    rng, frames = random.Random(seed), [b"#pt " + b"x" * size for size in (1, 59, 60, 123, 124)]
    stream = b"\xff" * 5000 + b"#pt cut short" + frames[0] + b"\r\nprint(1)\r"
    stream += b"\n".join(frames[1:]) + b"\n#pt unfinished"
    chunks, heard = [], []
    while stream:
        size = rng.choice([1, 5, 64])
        chunks.append(stream[:size])
        stream = stream[size:]
    usb = Usb(chunks)
    async with running(serial.SerialLink({}, usb).run(heard.append)):
        await until(lambda: not usb.chunks)
    assert heard == frames


async def test_a_flood_of_input_lets_other_tasks_run():
    usb = Usb([b"#pt frame\n" * 6] * 1000)
    async with running(serial.SerialLink({}, usb).run(lambda frame: None)):
        while len(usb.chunks) == 1000:
            await asyncio.sleep(0)
        assert len(usb.chunks) > 990


async def test_a_host_that_does_not_read_costs_whole_frames_and_bounded_memory():
    usb = Usb()
    link = serial.SerialLink({}, usb)
    frames = [b"#pt %0100d" % number for number in range(500)]
    async with running(link.run(None)):
        usb.room = 150
        for frame in frames:
            link.send(frame)
            await asyncio.sleep(0)
        usb.room = 10**6
        await until(lambda: not link._unsent)
    lines = usb.written.strip().split(b"\r\n")
    assert lines == frames[: len(lines)]
    assert len(usb.written) < serial.MAX_UNSENT + 300
