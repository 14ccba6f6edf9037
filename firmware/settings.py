"""A board's settings: which driver is on which pin, and with what limits."""

from firmware.hardware import Hardware

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Spec = dict[str, Any]

SETTINGS_FILE = "settings.json"
FORMAT = 1
MAX_BYTES = 16384

# Bit n stands for GPIO n. Left out: those that a stock build lacks, and flash, PSRAM and radio.
_USABLE = {
    "esp32": 0xFF0EEFF03F,
    "esp32_wrover": 0xFF0EECF03F,
    "esp32s3": 0x1FFFE003FFFFF,
    "esp32c3": 0x300FFF,
    "pico": 0x1E7FFFFF,
    "pico_w": 0x1C7FFFFF,
    "pico2": 0x1E7FFFFF,
    "pico2_w": 0x1C7FFFFF,
}


def usable(model: str, pin: "int | str") -> bool:
    if isinstance(pin, str):
        return pin == "LED" and model.startswith("pico")
    return pin >= 0 and _USABLE[model] >> pin & 1 == 1


def driver_module(driver: str) -> str:
    return "firmware.drivers." + ("dht" if driver in ("dht11", "dht22") else driver)


def load(hardware: Hardware) -> bytes:
    with hardware.open(SETTINGS_FILE, "rb") as file:
        data: bytes = file.read()
    return data


def store(data: bytes, hardware: Hardware) -> None:
    """A rename is atomic on littlefs, so power loss leaves the old settings or the new."""
    with hardware.open(SETTINGS_FILE + ".new", "wb") as file:
        file.write(data)
    hardware.rename(SETTINGS_FILE + ".new", SETTINGS_FILE)
