"""The readings that a display keeps on its screen: the key `shows`."""

from collections.abc import Iterator

from bridge.commands import Trait, fold
from bridge.config.model import Config
from bridge.devices import Device
from bridge.forms.errors import Source, hint, shown
from bridge.forms.values import Invalid

LINE_HEIGHT = 10


def shown_readings(config: Config, display: Device) -> list[tuple[Device, str]]:
    """Each sensor and measure. A sensor that is named alone stands for all its measures."""
    return [each for said in display.options.get("shows") or () for each in _named(config, said)]


def check_screens(config: Config, source: Source) -> None:
    for display in (device for device in config.devices.values() if device.options.get("shows")):
        at = ("devices", display.name, "shows")
        room = display.options.get("height", 64) // LINE_HEIGHT - 1
        try:
            if (count := len(shown_readings(config, display))) > room:
                raise Invalid(f"It has room for {room} readings and the time, and this is {count}.")
        except Invalid as problem:
            source.error(at, str(problem))


def _named(config: Config, said: str) -> Iterator[tuple[Device, str]]:
    whole = fold(said) in config.device_names or "." not in said
    name, measure = (said, None) if whole else said.rsplit(".", 1)
    sensor = config.devices.get(config.device_names.get(fold(name), ""))
    if not (sensor and sensor.has(Trait.READS)):
        sensors = [device.name for device in config.select(trait=Trait.READS)]
        raise Invalid(f"There is no sensor {shown(name)}. {hint(name, sensors)}")
    measures = [known for known in sensor.measures if not measure or fold(known) == fold(measure)]
    if not measures:
        fix = hint(measure or "", sensor.measures)
        raise Invalid(f"`{sensor.name}` does not measure {shown(measure or '')}. {fix}")
    return ((sensor, known) for known in measures)
