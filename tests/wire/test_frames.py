import asyncio
import hmac
import random
from base64 import b64decode, b64encode

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher
from cryptography.hazmat.primitives.ciphers.algorithms import AES
from cryptography.hazmat.primitives.ciphers.modes import CBC, ECB
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from benchmarks.rig import dead
from firmware import protocol
from firmware.protocol import TO_BOARD, TO_BRIDGE, connect
from tests.wire.support import OFF, ON, Bench, Tap, bench, body, online, virtual
from tests.wire.vectors import VECTORS

KEY = bytes(range(32))
MESSAGE = {"t": "do", "d": 0, "op": "on", "n": 1}
TEXT = b'{"t":"do","d":0,"op":"on","n":1}'
FRAME = connect(TO_BOARD, KEY, "nonces").seal(MESSAGE)


def test_the_published_vectors():
    exec(VECTORS)


def test_a_frame_is_what_the_page_says_by_another_implementation():
    keys = HKDF(SHA256(), 64, b"nonces", b"pintalk frames").derive(KEY)
    iv = Cipher(AES(keys[32:48]), ECB()).encryptor().update((1).to_bytes(16, "big"))
    sealed = b64encode(iv + Cipher(AES(keys[32:48]), CBC(iv)).encryptor().update(TEXT.ljust(128)))
    mac = hmac.new(keys[:32], b">" + sealed, "sha256").hexdigest()[:16]
    assert b"#pt " + mac.encode() + b" " + sealed == FRAME
    assert connect(TO_BRIDGE, KEY, "nonces").open(FRAME) == MESSAGE


def test_frames_outside_a_connection_are_as_in_the_first_release():
    mac = hmac.new(b"", b">" + TEXT, "sha256").hexdigest()[:16]
    assert protocol.BRIDGE.seal(MESSAGE) == b"#pt " + mac.encode() + b" " + TEXT


@pytest.mark.parametrize(
    "channel",
    [
        connect(TO_BOARD, KEY, "nonces"),
        connect(TO_BRIDGE, KEY, "others"),
        connect(TO_BRIDGE, bytes(range(1, 33)), "nonces"),
        connect(TO_BRIDGE, b"", "nonces"),
        protocol.BOARD,
    ],
    ids=["reflected", "another connection", "another key", "a cable's", "no key"],
)
def test_a_frame_opens_nowhere_else(channel):
    assert channel.open(FRAME) is None


def test_a_cables_frame_is_tied_to_its_connection_and_direction():
    frame = connect(TO_BOARD, b"", "nonces").seal(MESSAGE)
    assert connect(TO_BRIDGE, b"", "nonces").open(frame) == MESSAGE
    others = [connect(TO_BOARD, b"", "nonces"), connect(TO_BRIDGE, b"", "others"), protocol.BOARD]
    assert [other.open(frame) for other in others] == [None] * 3


@pytest.mark.parametrize("key", [KEY, b""], ids=["network", "cable"])
def test_every_truncation_extension_and_flipped_bit_is_caught(key):
    whole = connect(TO_BOARD, key, "nonces").seal(MESSAGE)
    damaged = [whole[:end] for end in range(len(whole))] + [whole + b" ", b" " + whole]
    for at in range(len(whole)):
        damaged += [whole[:at] + bytes([whole[at] ^ 1 << n]) + whole[at + 1 :] for n in range(8)]
    board = connect(TO_BRIDGE, key, "nonces")
    assert [frame for frame in damaged if board.open(frame)] == []


@virtual
async def test_a_capture_shows_no_command_or_reading_and_a_log_shows_both(caplog):
    caplog.set_level("DEBUG", "bridge.boards")
    async with Bench(bench()) as rig:
        rig.wire.down, rig.wire.up = down, up = Tap(), Tap()
        await rig.fleet.wait_online()
        for move in (ON, OFF, ON, OFF):
            await rig.do("heater", move)
        await rig.fleet.read("air")
    legible = [frame for frame in down.frames + up.frames if b"{" in frame]
    assert {body(frame)["t"] for frame in legible} <= {"hi", "hello", "welcome"}
    sealed = [b64decode(frame.split()[2]) for frame in {*down.frames, *up.frames} - {*legible}]
    blocks = [data[at : at + 16] for data in sealed for at in range(0, len(data), 16)]
    assert len(set(blocks)) == len(blocks), "not even a repeated command repeats a block"
    assert not any(word in data for data in sealed for word in (b'"op"', b"values", b"gpio"))
    assert len({len(frame) for frame in down.frames if body(frame)["t"] in ("do", "ping")}) == 1
    assert "'op': 'off'" in caplog.text
    assert "'values': [22" in caplog.text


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


def test_a_commands_start_is_read_as_json_would_read_it():
    dice = random.Random(3)
    sender, receiver = connect(TO_BOARD, b"", "nonces"), connect(TO_BRIDGE, b"", "nonces")
    for _ in range(2000):
        numbers = (dice.choice([0, 7, 2**31, 10**15, -1, 1.5, "1"]) for _ in range(4))
        message = {"t": "do", **dict(zip(("n", "g", "by", "d"), numbers, strict=True))}
        message["op"] = dice.choice(["on", "off", "play_2", "", 'a"b', "é", None])
        message |= dice.sample([("for", 5), ("text", '"},'), ("level", [1, {}])], dice.randrange(3))
        assert receiver.open(sender.seal(message)) == message
