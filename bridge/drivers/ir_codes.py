"""Infrared codes as people write them: NEC, AEHA, Pronto and raw timings."""

import re
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from bridge.forms.errors import shown
from bridge.forms.values import Invalid

MOST_DURATIONS = 1024
LONGEST_US = 65535
LONGEST_CODE_MS = 1000
USUAL_HERTZ = 38000
PRONTO_HERTZ = 4145146
NEC_LEADER, NEC_UNIT, NEC_ONE = (9000, 4500), 560, 1690
AEHA_UNIT, AEHA_GAP = 425, 10000

_FORMS = '"nec 0x10 0x2f", "aeha 02 20 e0 04", "pronto 0000 006D ..." or "raw 9000 4500 560 ..."'


@dataclass(frozen=True)
class Code:
    hertz: int
    durations: tuple[int, ...]
    """In µs: a mark, a space, and so on to a last mark."""

    def packed(self) -> bytes:
        """As `firmware/drivers/ir_port.py` describes. Rounded only if it has too many lengths."""
        durations, step = self.durations, 1
        while len(set(durations)) > 256:
            step *= 2
            durations = tuple(max(step, us // step * step) for us in self.durations)
        table = {us: index for index, us in enumerate(dict.fromkeys(durations))}
        head = self.hertz, sum(durations) // 1000 + 1, len(table), *table
        return struct.pack(f"<{len(head)}H", *head) + bytes(table[us] for us in durations)


def read_code(text: str) -> Code:
    words = re.findall(r"/|[^\s,:/\[\]{}]+", text.lower())
    if words[:1] == ["0000"]:
        words.insert(0, "pronto")
    readers = {"nec": _nec, "aeha": _aeha, "pronto": _pronto, "raw": _raw}
    if len(words) < 2 or words[0] not in readers:
        raise Invalid(f"{shown(text)} is not a code. Write it like {_FORMS}.")
    hertz, durations = readers[words[0]](words[1:])
    durations = durations[: len(durations) - 1 + len(durations) % 2]
    if not 0 < len(durations) <= MOST_DURATIONS:
        count = len(durations)
        raise Invalid(f"A code has up to {MOST_DURATIONS} marks and spaces, and this has {count}.")
    if not 20000 <= hertz <= 60000:
        raise Invalid(f"Its carrier is {hertz / 1000:g} kHz. It must be from 20 to 60.")
    if not 50 <= min(durations) <= max(durations) <= LONGEST_US:
        raise Invalid(f"Each mark and space must be from 50 to {LONGEST_US} microseconds.")
    if sum(durations) > LONGEST_CODE_MS * 1000:
        raise Invalid("This code lasts over a second. Leave out its repeats.")
    return Code(hertz, tuple(durations))


def write_code(heard: bytes) -> str:
    """What a receiver has heard, as `read_code` takes it. It cannot hear the carrier."""
    durations = [us for (us,) in struct.iter_unpack("<H", heard)]
    if nec := _as_nec(durations):
        return nec
    marks, spaces = _evened(durations[::2]), _evened(durations[1::2])
    evened = ((spaces if index % 2 else marks)[us] for index, us in enumerate(durations))
    return f"raw {' '.join(map(str, evened))}"


def _nec(words: Sequence[str]) -> tuple[int, list[int]]:
    """A number with four hex digits is sent as it is. A byte is followed by its inverse."""
    if len(words) != 2:
        raise Invalid('NEC takes an address and a command. Write it like "nec 0x10 0x2f".')
    data = b""
    for word in words:
        if not re.fullmatch(r"0x[0-9a-f]{1,4}|[0-9]{1,4}", word):
            raise Invalid(f"{shown(word)} is not a number of 8 or 16 bits, such as 0x2f.")
        number = int(word, 16 if "x" in word else 10)
        wide = number > 0xFF or len(word) == 6
        data += number.to_bytes(2, "little") if wide else bytes([number, number ^ 0xFF])
    return USUAL_HERTZ, [*NEC_LEADER, *_pulses(data, NEC_UNIT, NEC_ONE)]


def _aeha(words: Sequence[str]) -> tuple[int, list[int]]:
    durations: list[int] = []
    for frame in " ".join(words).split("/"):
        parts = [word.removeprefix("0x") for word in frame.split()]
        if not parts or not all(re.fullmatch(r"([0-9a-f]{2})+", part) for part in parts):
            raise Invalid("AEHA takes bytes of two hex digits each, with a / between frames.")
        pulses = _pulses(bytes.fromhex("".join(parts)), AEHA_UNIT, 3 * AEHA_UNIT)
        durations += (8 * AEHA_UNIT, 4 * AEHA_UNIT, *pulses, AEHA_GAP)
    return USUAL_HERTZ, durations


def _pronto(words: Sequence[str]) -> tuple[int, list[int]]:
    """The part that is sent once, or if there is none, the part that repeats."""
    if len(words) < 6 or not all(re.fullmatch(r"[0-9a-f]{4}", word) for word in words):
        raise Invalid("Pronto is words of four hex digits, such as 0000 006D 0022 0002 0156 ...")
    kind, divisor, once, repeated, *cycles = (int(word, 16) for word in words)
    if kind or not divisor:
        raise Invalid("Only a Pronto code that starts with 0000 and has a carrier can be sent.")
    if len(cycles) != 2 * (once + repeated):
        expected = 4 + 2 * (once + repeated)
        raise Invalid(f"This Pronto code should have {expected} words, and has {len(words)}.")
    hertz = PRONTO_HERTZ / divisor
    return round(hertz), [round(n * 1e6 / hertz) for n in cycles[: 2 * (once or repeated)]]


def _raw(words: Sequence[str]) -> tuple[int, list[int]]:
    """Signs, which other tools put on marks and spaces, must alternate."""
    hertz = USUAL_HERTZ
    if carrier := re.match(r"([0-9]{1,3}(?:\.[0-9]+)?) ?khz ?", " ".join(words)):
        hertz, words = round(float(carrier[1]) * 1000), " ".join(words)[carrier.end() :].split()
    for index, word in enumerate(words):
        if not re.fullmatch(r"[-+]?[0-9]{1,7}", word):
            raise Invalid(f"{shown(word)} is not a whole number of microseconds.")
        if word[0] == "-+"[index % 2]:
            raise Invalid(f"{shown(word)} is out of turn. Marks (+) and spaces (-) alternate.")
    return hertz, [abs(int(word)) for word in words]


def _pulses(data: bytes, unit: int, one: int) -> list[int]:
    """Low bit first, each in the length of a space, and then a closing mark."""
    bits = (byte >> shift & 1 for byte in data for shift in range(8))
    return [*(us for bit in bits for us in (unit, one if bit else unit)), unit]


def _as_nec(durations: Sequence[int]) -> str | None:
    frame, rest = durations[:67], durations[67:]
    bits = sum((us > 1120) << shift for shift, us in enumerate(frame[3::2]))
    data = bits.to_bytes(4, "little")
    ideal = [*NEC_LEADER, *_pulses(data, NEC_UNIT, NEC_ONE)]
    # Only a held key's short repeats may follow, or it is a longer code that merely starts alike.
    if len(frame) < 67 or len(rest) % 4 or not all(_near(us, 2250) for us in rest[2::4]):
        return None
    if not all(map(_near, frame, ideal)):
        return None
    address, command = (
        f"{low:#04x}" if low ^ high == 0xFF else f"{high << 8 | low:#06x}"
        for low, high in (data[:2], data[2:])
    )
    return f"nec {address} {command}"


def _near(us: int, ideal: int) -> bool:
    return abs(us - ideal) <= max(200, ideal * 0.15)


def _evened(durations: Iterable[int]) -> dict[int, int]:
    """Each duration, to the mean of those that differ from it only by the receiver's jitter."""
    groups: list[list[int]] = []
    for us in sorted(durations):
        if groups and us <= groups[-1][-1] * 1.02 + 40:
            groups[-1].append(us)
        else:
            groups.append([us])
    usual = [round(fmean(group)) for group in groups if len(group) >= 8]
    evened: dict[int, int] = {}
    for group in groups:
        mean = round(fmean(group))
        # A stray one beside a usual length is an edge that the board noted late.
        nearest = min(usual, key=lambda us: abs(us - mean), default=mean)
        evened |= dict.fromkeys(
            group, nearest if len(group) < 3 and abs(mean - nearest) <= 200 else mean
        )
    return evened
