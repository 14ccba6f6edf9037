"""For `check`: whether each limit of a device on other makers' gear holds with the bridge down."""

from collections.abc import Iterator

from bridge.commands import LONGEST_RUN, Trait, format_duration
from bridge.config import Config, Device


def who_keeps(config: Config, device: Device) -> Iterator[str]:
    if not device.has(Trait.ON_OFF):
        return
    via = config.declared.vias[str(device.via)]
    longest, caveat = via.longest_timer, f" ({via.timer_caveat})" * bool(via.timer_caveat)
    by_device = f"by the device's own timer{caveat}, and by the bridge"
    by_bridge = "only by the bridge"
    up_to = f" of up to {format_duration(longest)}" * (0 < longest < LONGEST_RUN)
    yield f"`for`{up_to} is kept {by_device if longest else by_bridge}."
    if device.max_on:
        yield f"`max_on` is kept {by_device if device.max_on <= longest else by_bridge}."
    others = device.min_off, config.interlocks[device.name], device.off_when
    for key, value in zip(("min_off", "interlock", "off_when"), others, strict=True):
        if value:
            yield f"`{key}` is kept {by_bridge}."
