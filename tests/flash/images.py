"""Small files with the structure of MicroPython's images."""

import hashlib
import struct

RP2040, RP2350, ABSOLUTE = 0xE48BFF56, 0xE48BFF59, 0xE48BFF57
BANNER = b"MicroPython v1.29.0 on 2026-08-24"


def uf2(family=RP2040, program=BANNER, blocks=200):
    program = program.rjust(260).ljust(256 * blocks, b"\7")  # the banner straddles two blocks
    return b"".join(
        struct.pack("<4s7I", b"UF2\n", 0x9E5D5157, 0x2000, 256 * n, 256, n, blocks, family)
        + struct.pack("<476sI", program[256 * n : 256 * n + 256], 0x0AB16F30)
        for n in range(blocks)
    )


def application(chip_id=0, program=BANNER):
    header = struct.pack("<BB10xH9xB", 0xE9, 2, chip_id, 1)
    segments = [program.ljust(40_000), bytes(range(256))]
    body = header + b"".join(struct.pack("<II", 0, len(data)) + data for data in segments)
    body = body.ljust(len(body) // 16 * 16 + 16, b"\0")
    return body + hashlib.sha256(body).digest()


def esp(chip_id=0, program=BANNER):
    offset = 0 if chip_id else 0x1000
    table = b"".join(
        struct.pack("<2sBxI24x", b"\xaaP", kind, at) for kind, at in ((1, 0x9000), (0, 0x10000))
    )
    bootloader = application(chip_id, b"")[:64].ljust(0x8000 - offset, b"\xff")
    return bootloader + table.ljust(0x8000, b"\xff") + application(chip_id, program)
