"""Which MicroPython each board model takes, and where it goes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from bridge.config import Board
from bridge.flash.errors import FlashError

RELEASE = "1.29.0"
RELEASE_DATE = "20260824"
OLDEST = (1, 25)
"""The oldest MicroPython that the firmware has been run on."""


@dataclass(frozen=True)
class Build:
    name: str
    chip: str
    offset: int = 0
    """Where an ESP32's image is written."""
    chip_id: int = 0
    """What an ESP32's image calls its chip."""
    families: tuple[int, ...] = ()
    """The UF2 family ids that a Pico takes. It ignores any other block, and says nothing."""

    @property
    def uf2(self) -> bool:
        return bool(self.families)

    @property
    def file(self) -> str:
        return f"{self.name}-{RELEASE_DATE}-v{RELEASE}.{'uf2' if self.uf2 else 'bin'}"


_ESP32 = Build("ESP32_GENERIC", "ESP32", offset=0x1000)
_PICO = Build("RPI_PICO", "RP2040", families=(0xE48BFF56,))
_PICO2 = Build("RPI_PICO2", "RP2350", families=(0xE48BFF59, 0xE48BFF5A))  # Arm, RISC-V

BUILDS: Mapping[str, Build] = {
    "esp32": _ESP32,
    "esp32_wrover": replace(_ESP32, name="ESP32_GENERIC-SPIRAM"),
    "esp32s3": Build("ESP32_GENERIC_S3", "ESP32-S3", chip_id=9),
    "esp32c3": Build("ESP32_GENERIC_C3", "ESP32-C3", chip_id=5),
    "pico": _PICO,
    "pico_w": replace(_PICO, name="RPI_PICO_W"),
    "pico2": _PICO2,
    "pico2_w": replace(_PICO2, name="RPI_PICO2_W"),
}


def chip_in(description: str) -> str:
    """`ESP32-S3` from `Generic ESP32S3 module with ESP32S3`. An unknown chip is left as it is."""
    chip = description.rpartition(" with ")[2]
    if found := re.match(r"(RP\d{4}|ESP32)(?:-?([A-Z]\d+)(?!WD))?", chip.upper()):
        return "-".join(filter(None, found.groups()))
    return chip


def check_chip(board: Board, chip: str, where: str) -> None:
    if chip == BUILDS[board.model].chip:
        return
    models = " or ".join(model for model, build in BUILDS.items() if build.chip == chip)
    fix = f"Set its model to {models}, or plug" if models else "pintalk does not run on that. Plug"
    raise FlashError(
        f"The chip on {where} is {chip}, but {board.name} has `model: {board.model}`. "
        f"{fix} in the right board. Nothing was changed."
    )
