import asyncio
import hmac
import random

import pytest

from benchmarks.rig import dead
from firmware import protocol
from firmware.protocol import TO_BOARD, TO_BRIDGE, Channel
from tests.wire.support import ON, Tap, body, online, virtual

KEY = bytes(range(32))
MESSAGE = {"t": "do", "d": 0, "op": "on", "n": 1}
FRAME = Channel(TO_BOARD, KEY, "nonces").seal(MESSAGE)


def test_a_frame_is_the_prefix_an_hmac_and_json():
    text = b'{"t":"do","d":0,"op":"on","n":1}'
    mac = hmac.new(KEY, b"nonces>" + text, "sha256").hexdigest()[:16]
    assert b"#pt " + mac.encode() + b" " + text == FRAME
    assert Channel(TO_BRIDGE, KEY, "nonces").open(FRAME) == MESSAGE


@pytest.mark.parametrize(
    "channel",
    [
        Channel(TO_BOARD, KEY, "nonces"),
        Channel(TO_BRIDGE, KEY, "others"),
        Channel(TO_BRIDGE, bytes(range(1, 33)), "nonces"),
        protocol.BOARD,
    ],
    ids=["reflected", "another connection", "another key", "no key"],
)
def test_a_frame_opens_nowhere_else(channel):
    assert channel.open(FRAME) is None


def test_every_truncation_extension_and_flipped_bit_is_caught():
    damaged = [FRAME[:end] for end in range(len(FRAME))] + [FRAME + b" ", b" " + FRAME]
    for at in range(len(FRAME)):
        damaged += [FRAME[:at] + bytes([FRAME[at] ^ 1 << n]) + FRAME[at + 1 :] for n in range(8)]
    board = Channel(TO_BRIDGE, KEY, "nonces")
    assert [frame for frame in damaged if board.open(frame)] == []


def test_an_oversized_frame_and_a_body_that_is_no_object_are_dropped():
    assert protocol.BOARD.open(protocol.BRIDGE.seal({"t": "x" * protocol.MAX_FRAME})) is None
    assert protocol.BOARD.open(protocol.BRIDGE.seal(["t", "hello"])) is None


ODD = [None, True, -1, 0, 1, 2**70, 1.5, float("nan"), "", "on", "é", "\ud800", "f" * 16, [], {}]


def mutated(dice, message):
    message = dict(message)
    for key in dice.sample(sorted(message), min(len(message), dice.randint(1, 2))):
        if dice.random() < 0.2:
            del message[key]
        else:
            message[key] = dice.choice(ODD)
    return message


@virtual
async def test_nothing_that_a_stranger_can_send_moves_a_pin_or_disturbs_the_bridge():
    dice = random.Random(1)
    async with online() as rig:
        rig.wire.down, rig.wire.up = down, up = Tap(), Tap()
        await rig.restart_bridge()
        await rig.fleet.wait_online()
        await rig.do("lamp", ON)
        pins, seen = list(rig.wire.trace), down.frames + up.frames
        rig.events.clear()
        for _ in range(3000):
            frame = dice.choice(seen)
            # Anyone can seal a frame without a key, and anyone can record one.
            forged = mutated(dice, body(frame))
            rig.wire.to_board(
                dice.choice([protocol.BRIDGE.seal(forged), frame, dice.randbytes(40)])
            )
            rig.wire.to_bridge(dice.choice([protocol.BOARD.seal(forged), frame, frame[:-1]]))
            await asyncio.sleep(0.01)
        assert rig.wire.trace == pins
        assert rig.presences() == []
        assert rig.fleet.state("lamp").on
        assert (await rig.do("led", ON)).on


@virtual
async def test_a_malformed_frame_under_the_right_key_never_crashes_the_board():
    dice = random.Random(2)
    async with online() as rig:
        rig.wire.up = dead
        channel = rig.fleet._sessions["bench"]._connection.channel
        arguments = {"level": 5, "color": 9, "times": 2, "interval": 60, "step": 3, "for": 100}
        ops = ["on", "set", "adjust", "blink", "beep", "angle"]
        for n in range(100, 4000):
            message = dice.choice(
                [
                    {
                        "t": "do",
                        "g": 0,
                        "by": 10**9,
                        "d": dice.randrange(11),
                        "op": dice.choice(ops),
                    }
                    | dict(dice.sample(sorted(arguments.items()), 2)),
                    {"t": "get", "d": dice.randrange(11), "fresh": 1},
                    {"t": "put", "at": 0, "text": "{'v':1}"},
                    {"t": "ping", "g": 0, "r": 0},
                ]
            )
            rig.wire.to_board(channel.seal({"n": n} | mutated(dice, message)))
            await asyncio.sleep(0.001)
        assert all(level is None or 0 <= level <= 1 for _, _, level in rig.wire.trace)
        rig.wire.up = Tap()
        await rig.restart_bridge()
        await rig.fleet.wait_online()
        assert (await rig.do("lamp", ON)).on
