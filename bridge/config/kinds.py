"""Which drivers and keys each kind of device has. A key that would be ignored is an error."""

from typing import Any

from bridge.config.errors import KeyPath, Source, listed
from bridge.config.model import DRIVERS, SWITCHED, Device

_MOVED = (*SWITCHED, "servo")
_FOR_KINDS = {
    "on_phrases": ("led", "relay", "motor"),
    **dict.fromkeys(("max_on", "min_off", "on_link_loss", "interlock"), SWITCHED),
    **dict.fromkeys(("confirm", "allow"), _MOVED),
    **dict.fromkeys(("positions", "pulse_us"), ("servo",)),
    "interval": ("sensor",),
}
_FOR_DRIVERS = {
    "active_low": ("gpio", "pwm", "buzzer", "digital"),
    "count": ("neopixel",),
    "echo_pin": ("hcsr04",),
    "measure": ("adc", "digital", "ds18b20", "hcsr04", "chip_temperature"),
    "pull": ("digital",),
    "scale": ("adc",),
    # On any other sensor it would relabel a reading without converting it.
    "unit": ("adc",),
}


def build_device(name: str, values: dict[str, Any], source: Source) -> Device:
    """A device from its keys. What is missing or wrong gets a stand-in, for the later checks."""
    at = ("devices", name)
    kind = values.get("kind", "led")
    drivers = DRIVERS[kind]
    if "kind" in values and source.sound(at, "driver"):
        if "driver" not in values and kind == "sensor":
            source.error((*at, "driver"), f"A sensor needs a driver. Add {listed(drivers)}.")
        elif values.get("driver", drivers[0]) not in drivers:
            fix = f"Use {listed(drivers)}" if len(drivers) > 1 else "Remove this line"
            message = f"Kind {kind} has no driver `{values['driver']}`. {fix}, or change the kind."
            source.error((*at, "driver"), message)
    driver = values.get("driver", drivers[0])
    if "kind" in values:
        _drop_unused(values, "kind", kind, _FOR_KINDS, at, source)
        if source.sound(at, "driver"):
            _drop_unused(values, "driver", driver, _FOR_DRIVERS, at, source)
            _check_pins(values, driver, at, source)
    return Device(**{"board": "", **values, "name": name, "kind": kind, "driver": driver})


def _drop_unused(
    values: dict[str, Any],
    by: str,
    actual: str,
    table: dict[str, Any],
    at: KeyPath,
    source: Source,
) -> None:
    for key in [key for key in values if key in table and actual not in table[key]]:
        del values[key]
        message = f"This would be ignored: it is for {by} {listed(table[key])}, not {actual}."
        source.error((*at, key), f"{message} Remove it, or change the {by}.")


def _check_pins(values: dict[str, Any], driver: str, at: KeyPath, source: Source) -> None:
    needed = {"chip_temperature": (), "hcsr04": ("pin", "echo_pin")}.get(driver, ("pin",))
    for key in needed:
        if key not in values and source.sound(at, key):
            source.error((*at, key), f"This key is missing. Add `{key}:` with the GPIO number.")
    if not needed and values.pop("pin", None) is not None:
        source.error((*at, "pin"), "This sensor is inside the chip and has no pin. Remove it.")
    if values.get("pin") == "LED" and (values["kind"] != "led" or driver == "neopixel"):
        del values["pin"]
        source.error((*at, "pin"), "`LED` is the board's own plain LED. Write a GPIO number.")
