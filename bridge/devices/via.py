"""A `via` carries devices that are not on our boards. Each is one file of `bridge/backends`.

It only speaks its maker's protocol. Deadlines, limits, `stop` and presence are `bridge/gear`'s.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Protocol

from bridge.commands import DeviceState, Trait
from bridge.devices.broker import Broker, Message
from bridge.devices.device import Device
from bridge.devices.driver import Driver
from bridge.devices.options import Option
from bridge.forms import keys
from bridge.forms.shapes import ListOf, Scalar
from bridge.forms.values import Invalid, phrase

UNITS = {
    "power": "W", "energy": "kWh", "voltage": "V", "current": "A", "temperature": "°C",
    "humidity": "%", "pressure": "hPa", "illuminance": "lx", "co2": "ppm", "moisture": "%",
    "battery": "%",
}  # fmt: skip
"""What gear can measure. A back end converts to these units."""

SWITCH = Driver("switch", kinds=("relay", "led"))
DIMMER = Driver("dimmer", kinds=("led",), traits={Trait.LEVEL})
COLOR = Driver("color", kinds=("led",), traits={Trait.LEVEL, Trait.COLOR})
METER = Driver(
    "meter",
    kinds=("sensor",),
    options={
        "measure": Option(
            ListOf(keys.one_of(tuple(UNITS))), "What it measures.", default=("power",)
        )
    },
)
INPUT = Driver("digital", kinds=("sensor",), traits={Trait.BINARY}, measures={"state": ""})


def _topic(text: str) -> str:
    if set("+#") & set(phrase(text)) or len(text) > 200:
        raise Invalid("A topic names one device, so it has no + or #, and up to 200 characters.")
    return text.strip("/")


TOPIC_FORM = Scalar(_topic, verbatim=True, wordy=True)
TOPIC = Option(TOPIC_FORM, "Its name on the broker.", required=True)


@dataclass(frozen=True)
class Wanted:
    """Where an output is to be. It is never relative, so sending it twice does no harm."""

    on: bool
    level: int | None = None
    color: str | None = None
    seconds: float | None = None
    """For its own timer, which is to switch it off after this long. None clears that timer."""


class Absent(Exception):
    """The gear answers, but has no such output or sensor."""


class Host(Protocol):
    """What a `Gear` tells without being asked."""

    def report(self, device: Device, state: DeviceState) -> None: ...

    def hint(self, device: Device, state: DeviceState) -> None:
        """A state that may be only an echo. If it is news, the device is asked."""

    def warn(self, text: str) -> None: ...

    def stirred(self) -> None:
        """Something has changed, or it has come back: ask it again."""

    def gone(self, reason: str | None = None) -> None: ...


class Gear(ABC):
    """One plug, bulb or other box, with the devices that are on it.

    A call has three seconds, and shares the bridge's event loop, so it must not block.
    """

    def __init__(self, devices: Sequence[Device], host: Host) -> None:
        self.devices = devices
        self.host = host

    @abstractmethod
    async def read(self, device: Device) -> DeviceState | None:
        """Ask it now. None for a sensor that cannot be asked, and reports when it likes."""

    @abstractmethod
    async def switch(self, device: Device, wanted: Wanted) -> DeviceState:
        """Return the state that it confirms, with `remaining` if its own timer is running.

        Raise `Refusal` only if certainly nothing happened. Any other error means `unknown`.
        """

    async def inspect(self, device: Device) -> list[str]:
        """For `check --live`: its settings that would defeat a limit, each with its fix."""
        return []

    def attach(self, broker: Broker) -> None:  # noqa: B027 - only gear on MQTT has a use for it
        pass

    def close(self) -> None:  # noqa: B027
        pass


@dataclass(frozen=True)
class Announced:
    """A device that `pintalk discover` has heard of."""

    name: str
    keys: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Via:
    name: str
    _: KW_ONLY
    gear: Callable[[Sequence[Device], Host], Gear]
    drivers: tuple[Driver, ...] = (COLOR, DIMMER, SWITCH, METER, INPUT)
    """The first that serves a kind is its default."""
    options: Mapping[str, Option] = field(default_factory=dict)
    """Devices with the same `topic` share one `Gear`. Without that key, each has its own."""
    longest_timer: float = 0
    """The longest run, in seconds, that the gear can end by itself."""
    timer_caveat: str = ""
    """When it cannot after all, for `check`."""
    interval: float = 10
    """A sensor's `interval`, unless the file gives one."""
    announces_on: tuple[str, ...] = ()
    announced: Callable[[Sequence[Message]], Iterable[Announced]] = lambda messages: ()
    """The devices in what was heard on those topics."""
    fake: Callable[[Sequence[Device], Broker], Any] | None = None
    """Answers for the gear in the simulator. Without one, a plain stand-in does."""

    @property
    def needs_broker(self) -> bool:
        return "topic" in self.options

    def drivers_of(self, kind: str) -> list[Driver]:
        """Each with this via's options."""
        able = (driver for driver in self.drivers if kind in driver.kinds)
        return [replace(driver, options={**self.options, **driver.options}) for driver in able]
