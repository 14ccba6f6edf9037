"""A Pico's bootloader, which is a drive: a UF2 file that is copied there is installed."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from bridge.flash.errors import FlashError
from bridge.flash.terminal import Advance

_CHIPS = {"RPI-RP2": "RP2040", "RP2350": "RP2350"}
"""By the drive's Board-ID, which is also its label."""
_PIECE = 64 << 10


@dataclass(frozen=True)
class Drive:
    path: Path
    chip: str

    def write(self, image: bytes, advance: Advance) -> None:
        written = 0
        try:
            with (self.path / "MICROPY.UF2").open("wb", buffering=0) as file:
                while written < len(image):
                    written += file.write(image[written : written + _PIECE])
                    os.fsync(file.fileno())
                    advance(written / len(image))
        except OSError as error:
            # The Pico restarts on the last block, and takes the drive away before it is closed.
            if written < len(image):
                raise FlashError(
                    f"Cannot write to {self.path}: {error.strerror}. Hold BOOTSEL while you plug "
                    "the board in again, and run this again."
                ) from error


def drive_at(path: Path) -> Drive | None:
    with suppress(OSError):
        info = (path / "INFO_UF2.TXT").read_text("ascii", "replace")
        if (found := re.search(r"Board-ID: *(\S+)", info)) and found[1] in _CHIPS:
            return Drive(path, _CHIPS[found[1]])
    return None


def drives() -> list[Drive]:
    # psutil lists only mounts of a device's path, and macOS mounts FAT from `msdos://disk4s1/`.
    # The other mounts that it leaves out stay untouched: reading a network's can hang.
    fat = [it for it in psutil.disk_partitions(all=True) if it.device.startswith("msdos://")]
    found = (drive_at(Path(it.mountpoint)) for it in [*psutil.disk_partitions(), *fat])
    return [drive for drive in found if drive]


def mounting_advice() -> str | None:
    """Linux without a desktop sees the drive, but does not mount it."""
    for label in _CHIPS:
        if os.path.exists(disk := f"/dev/disk/by-label/{label}"):
            return (
                f"A Pico's drive is there, but is not mounted. Run `udisksctl mount -b {disk}`, "
                "and then this again."
            )
    return None
