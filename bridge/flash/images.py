"""MicroPython's images: fetching the pinned release, and checking a file before it is trusted.

The release's hashes are not known here. What vouches for a download is HTTPS, and its structure.
"""

import hashlib
import re
import struct
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import httpx
from platformdirs import user_cache_path

from bridge.config import Secrets
from bridge.flash.builds import BUILDS, OLDEST, Build
from bridge.flash.errors import FlashError
from bridge.flash.terminal import Advance, Terminal
from bridge.trust import tls_context

SOURCE = "https://micropython.org/resources/firmware"
MAX_BYTES = 32 << 20

_UF2_BLOCK = struct.Struct("<8I476sI")
_UF2_MAGIC = (0x0A324655, 0x9E5D5157, 0x0AB16F30)
_PARTITION_TABLE = 0x8000
_PARTITION = struct.Struct("<2sBxI24x")
_DAMAGED = "it is incomplete or damaged"


class _Unfit(Exception):
    """Its text ends the sentence "This file cannot be used: "."""


def release_url(build: Build, secrets: Secrets) -> str:
    return f"{(secrets.get('PINTALK_MICROPYTHON_URL') or SOURCE).rstrip('/')}/{build.file}"


def read_image(path: Path, build: Build) -> bytes:
    try:
        with path.open("rb") as file:
            return _checked(file.read(MAX_BYTES + 1), build)
    except OSError as error:
        raise FlashError(f"Cannot read {path}: {error.strerror}.") from error
    except _Unfit as unfit:
        raise FlashError(
            f"{path} cannot be used: {unfit}. This board takes a file such as {build.file}."
        ) from None


def fetch_release(build: Build, secrets: Secrets, terminal: Terminal) -> bytes:
    """From the cache, if a sound copy is there."""
    cached = user_cache_path("pintalk", appauthor=False) / build.file
    with suppress(FlashError):
        return read_image(cached, build)
    url = release_url(build, secrets)
    try:
        with terminal.progress(f"Downloading {build.file}") as advance:
            image = _checked(_download(url, advance), build)
    except (httpx.HTTPError, httpx.InvalidURL, _Unfit) as error:
        raise FlashError(
            f"Cannot download {url}: {error or 'no answer'}. Try again, or fetch it another way "
            "and pass it with --image FILE. Nothing was changed."
        ) from error
    # A cache that cannot be written, or is written by half, costs only another download.
    with suppress(OSError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        cached.write_bytes(image)
    return image


def _download(url: str, advance: Advance) -> bytes:
    data = bytearray()
    with httpx.stream(
        "GET", url, follow_redirects=True, timeout=20, verify=tls_context()
    ) as response:
        if not response.is_success:
            raise _Unfit(f"the server answers {response.status_code}")
        size = int(response.headers.get("Content-Length", 0))
        for chunk in response.iter_bytes():
            data += chunk
            if len(data) > MAX_BYTES:
                break
            if size:
                advance(response.num_bytes_downloaded / size)
    return bytes(data)


def _checked(image: bytes, build: Build) -> bytes:
    if len(image) > MAX_BYTES:
        raise _Unfit(f"it is over {MAX_BYTES >> 20} MB")
    try:
        program = _uf2_program(image, build) if build.uf2 else _esp_program(image, build)
    except struct.error:
        raise _Unfit(_DAMAGED) from None
    if b"MicroPython" not in program:
        raise _Unfit("it is not MicroPython")
    banner = re.search(rb"MicroPython v(\d+)\.(\d+)", program)
    if banner and (version := tuple(map(int, banner.groups()))) < OLDEST:
        raise _Unfit("it is MicroPython {}.{}, and {}.{} is the oldest".format(*version, *OLDEST))
    return image


def _uf2_program(image: bytes, build: Build) -> bytes:
    if not image.startswith(b"UF2\n"):
        raise _Unfit("it is not a UF2 file")
    payloads, totals, families = {}, set(), set()
    # Every block, as an RP2350's file may begin with one of another family.
    for *start, _, _, size, number, total, family, data, end in _UF2_BLOCK.iter_unpack(image):
        if (*start, end) != _UF2_MAGIC:
            raise _Unfit(_DAMAGED)
        families.add(family)
        if family in build.families:
            payloads[number] = data[:size]
            totals.add(total)
    if not payloads:
        raise _meant_for(lambda other: not families.isdisjoint(other.families), build)
    if totals != {len(payloads)}:
        raise _Unfit(_DAMAGED)
    return b"".join(payloads.values())


def _esp_program(image: bytes, build: Build) -> bytes:
    """The application in an image that also holds the bootloader and the partition table."""
    if not image.startswith(b"\xe9"):
        raise _Unfit("it is not an ESP32 image")
    (chip_id,) = struct.unpack_from("<H", image, 12)
    if chip_id != build.chip_id:
        raise _meant_for(lambda other: not other.uf2 and other.chip_id == chip_id, build)
    table = image[_PARTITION_TABLE - build.offset :][: 16 * _PARTITION.size]
    starts = [
        at for mark, kind, at in _PARTITION.iter_unpack(table) if (mark, kind) == (b"\xaaP", 0)
    ]
    if not starts:
        raise _Unfit("it lacks the bootloader and the partition table")
    program = image[starts[0] - build.offset :]
    segments, hashed = struct.unpack_from("<xB21xB", program)
    end = 24
    for _ in range(segments):
        end += 8 + struct.unpack_from("<4xI", program, end)[0]
    end += 16 - end % 16  # padding, which ends with a checksum
    digest = hashlib.sha256(program[:end]).digest() if hashed else b""
    if len(program) < end or not program.startswith(digest, end):
        raise _Unfit(_DAMAGED)
    return program


def _meant_for(fits: Callable[[Build], bool], build: Build) -> _Unfit:
    chip = next((f"the {other.chip}" for other in BUILDS.values() if fits(other)), "another chip")
    return _Unfit(f"it is for {chip}, not the {build.chip}")
