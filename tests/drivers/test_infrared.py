import asyncio
import random
import struct

import pytest

from benchmarks.rig import now
from bridge.commands import Refusal
from bridge.drivers.ir_codes import read_code, write_code
from bridge.forms.values import Invalid
from tests.drivers.support import PORTS, ask, do, running, told
from tests.wire.support import virtual

# As long as Hitachi's, the longest known: 53 bytes, and a gap of 49 ms.
_AEHA = read_code(f"aeha {random.Random(1).randbytes(53).hex()}").durations
AIRCON = "raw " + " ".join(map(str, (29784, 49290, *_AEHA)))
TV = 'kind: ir, pin: 27, receiver: 14, codes: {power: "nec 0x10 0x2f", up: "nec 0x10 0x30"}'


def bits(durations, threshold):
    return "".join("01"[space > threshold] for space in durations[3::2])


def as_heard(durations):
    return struct.pack(f"<{len(durations)}H", *durations)


def test_nec_is_low_bit_first_with_each_byte_and_its_inverse():
    code = read_code("NEC 0x10, 47")
    assert (code.hertz, code.durations[:2], set(code.durations[2::2])) == (
        38000,
        (9000, 4500),
        {560},
    )
    assert bits(code.durations, 1000) == "00001000" + "11110111" + "11110100" + "00001011"
    assert bits(read_code("nec 0x0010 0x2f").durations, 1000)[:16] == "00001000" + "00000000"


def test_aeha_has_a_leader_and_a_closing_mark_for_each_frame():
    frame = (3400, 1700, 425, 425, 425, 1275, *[425] * 13)
    assert read_code("aeha 02 / 0x02").durations == (*frame, 10000, *frame)


def test_the_published_pronto_example():
    code = read_code("0000 006D 0002 0001 0156 00AB 0015 05F1 0156 0055")
    assert (code.hertz, code.durations) == (38029, (8993, 4497, 552))


@pytest.mark.parametrize("text", ["raw 36.7kHz 900 450 560", "raw 36.7 khz [+900, -450, +560, -9]"])
def test_raw_timings_are_taken_as_other_tools_print_them(text):
    assert (read_code(text).hertz, read_code(text).durations) == (36700, (900, 450, 560))


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("sony 0xa90", "is not a code"),
        ("nec 0x20DF10EF", "an address and a command"),
        ("nec 0x10 0x12345", "8 or 16 bits"),
        ("aeha 2 20", "two hex digits"),
        ("pronto 0000 006D 0022 0002 0156 00AB", "should have 76 words, and has 6"),
        ("pronto 5000 0073 0000 0001 0001 0001", "starts with 0000"),
        ("raw -9000 4500 -560", "out of turn"),
        ("raw 455kHz 900", "from 20 to 60"),
        ("raw 900 70000 900", "to 65535"),
        ("raw " + "400 " * 1025, "up to 1024"),
        ("raw " + "60000 " * 19, "over a second"),
    ],
)
def test_a_code_that_cannot_be_sent_says_why(text, why):
    with pytest.raises(Invalid, match=why):
        read_code(text)


def test_mangled_codes_are_read_or_refused_and_always_pack():
    chance = random.Random(3)
    seeds = [
        "nec 0x10 0x2f",
        "aeha 02 20 / e0",
        "0000 006D 0001 0000 0156 00AB",
        "raw 38kHz 90 +45",
    ]
    good = 0
    for _ in range(2000):
        text = list(chance.choice(seeds))
        text[chance.randrange(len(text))] = chance.choice([*"0123456789x-+/ .fk", "", "999"])
        try:
            good += bool(read_code("".join(text)).packed())
        except Invalid:
            continue
    assert 100 < good < 1900


def test_a_jittery_nec_key_is_recognised_with_its_repeats():
    chance = random.Random(4)
    for address in ("0x00", "0xef", "0x0010", "0x7f81"):
        text = f"nec {address} {chance.randrange(256):#04x}"
        sent = (*read_code(text).durations, 40000, 9000, 2250, 560)
        heard = [us + chance.randint(20, 130) * (-1) ** n for n, us in enumerate(sent)]
        assert write_code(as_heard(heard)) == text


def test_jitter_and_one_late_edge_are_evened_out_of_an_unknown_code():
    chance, sent = random.Random(6), read_code(AIRCON).durations
    heard = [us + chance.randint(-40, 40) for us in sent]
    heard[100:102] = sent[100] + 190, sent[101] - 190
    learnt = read_code(write_code(as_heard(heard))).durations
    assert learnt[4:] == pytest.approx(sent[4:], abs=10)


@pytest.mark.parametrize("model", PORTS)
@virtual
async def test_an_air_conditioners_code_goes_out_whole_and_is_learnt_back(model):
    async with running(
        model, it=f'kind: ir, pin: 27, receiver: 14, codes: {{冷房: "{AIRCON}"}}'
    ) as rig:
        assert "is unknown" in told(rig)
        await do(rig, "ir send it 冷房")
        assert told(rig) == "“冷房” was sent to it, which cannot answer."
        ((pin, hertz, durations),) = rig.hardware.emitted
        wanted = read_code(AIRCON).durations
        assert (pin, hertz, durations) == (27, 38000, pytest.approx(wanted, abs=14))
        await asyncio.sleep(1)
        assert (await do(rig, "ir learn it heat")).values["listening"]
        rig.hardware.beam(14, [300, 900, 200])  # A flash of sunlight.
        await asyncio.sleep(1)
        rig.hardware.beam(14, list(wanted))
        await asyncio.sleep(1)
        assert read_code(write_code(await rig.fleet.fetch("it"))).durations == wanted


@virtual
async def test_codes_of_several_devices_go_in_turn_and_none_waits_long():
    async with running(tv=TV, fan='kind: ir, pin: 27, codes: {off: "nec 1 2"}') as rig:
        for line in ("tv power", "fan off", "tv up"):
            await do(rig, f"ir send {line}")
        await rig.fleet.stop()
        await asyncio.sleep(1)
        sent = [write_code(as_heard([round(us) for us in d])) for _, _, d in rig.hardware.emitted]
        assert sent == ["nec 0x10 0x2f", "nec 0x01 0x02", "nec 0x10 0x30"]
        assert [round(at, 2) for at, level in rig.trace("tv") if level] == [0, 0.19, 0.38]
        began, answers = now(), [await ask(rig, "ir send tv up") for _ in range(25)]
        await asyncio.sleep(10)
        starts = [at - began for at, level in rig.trace("tv") if level and at >= began]
        assert len(starts) == sum(answer.status == "done" for answer in answers) < 25
        assert max(starts) <= 3 and answers[-1].note.code == "device_busy"


@pytest.mark.parametrize("model", PORTS)
@virtual
async def test_learning_ends_by_itself_by_a_stop_or_by_an_endless_code(model):
    async with running(model, it=TV, fan="kind: ir, pin: 27") as rig:
        for missed in ("nothing", "stopped", "too_long"):
            await do(rig, "ir learn it mute")
            assert (await ask(rig, "ir send it up")).note.code == "device_busy"
            if missed == "stopped":
                await rig.fleet.stop()
            elif missed == "too_long":
                rig.hardware.beam(14, [600] * 1501)
            await asyncio.sleep(21)
            assert rig.fleet.state("it").values == {
                "code": "mute",
                "listening": False,
                "missed": missed,
            }
        with pytest.raises(Refusal):
            await ask(rig, "ir learn fan on")


@virtual
async def test_a_code_that_a_fault_left_waiting_is_not_sent_with_a_later_one():
    async with running("esp32", tv=TV) as rig:
        for _ in range(3):
            await do(rig, "ir send tv power")
        esp32 = rig.hardware.modules["esp32"]
        working, esp32.RMT = esp32.RMT, None
        await asyncio.sleep(60)
        assert rig.fleet.state("tv").values["fault"]
        esp32.RMT = working
        await do(rig, "ir send tv up")
        await asyncio.sleep(1)
        assert len(rig.hardware.emitted) == 2
