"""`devices.yaml` as frozen models."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

import tzlocal
from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from bridge.commands import Kind, Language, Person, fold, parse_duration

Model = Literal["esp32", "esp32_wrover", "esp32s3", "esp32c3", "pico", "pico_w", "pico2", "pico2_w"]
Driver = Literal[
    "gpio", "pwm", "neopixel", "servo", "buzzer",
    "digital", "adc", "dht11", "dht22", "ds18b20", "hcsr04", "chip_temperature",
]  # fmt: skip
Pin = int | Literal["LED"]
Seconds = Annotated[float, BeforeValidator(lambda text: parse_duration(str(text)))]

_DRIVERS = {"led": "gpio", "relay": "gpio", "motor": "pwm", "servo": "servo", "buzzer": "buzzer"}
_MEASURES = {
    "digital": {"state": ""},
    "adc": {"value": ""},
    "dht11": {"temperature": "°C", "humidity": "%"},
    "dht22": {"temperature": "°C", "humidity": "%"},
    "ds18b20": {"temperature": "°C"},
    "hcsr04": {"distance": "cm"},
    "chip_temperature": {"temperature": "°C"},
}


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Board(Section):
    name: str
    model: Model
    link: Literal["mqtt", "serial"]
    port: str = "auto"
    dtr: bool = True
    rts: bool = True
    free_pins: tuple[int, ...] = ()


class Device(Section):
    name: str
    kind: Kind
    driver: Driver
    board: str
    pin: Pin | None = None
    """None only for `chip_temperature`. The trigger pin of an `hcsr04`."""
    echo_pin: int | None = None
    room: str | None = None
    aliases: tuple[str, ...] = ()
    on_phrases: tuple[str, ...] = ()
    active_low: bool = False
    count: int = 1
    positions: Mapping[str, float] = {}
    pulse_us: tuple[int, int] = (500, 2500)
    """A servo's pulse at 0 and at 180 degrees."""
    max_on: Seconds | None = None
    min_off: Seconds | None = None
    on_link_loss: Literal["off", "keep"]
    interlock: tuple[str, ...] = ()
    """As written. `Config.interlocks` has both directions."""
    confirm: bool = False
    allow: tuple[str, ...] | None = None
    """None lets anyone who may talk to the bot move it. Empty leaves it to the owner."""
    measure: str | None = None
    unit: str | None = None
    scale: tuple[float, float] = (0, 100)
    """What an `adc` reads at 0 V and at full scale."""
    pull: Literal["up", "down", "none"] = "none"
    interval: Seconds = 5
    """How often a sensor reports."""
    free: bool = False
    """Stands for one of a board's `free_pins`. Not a key of the file."""

    @model_validator(mode="before")
    @classmethod
    def _defaults_by_kind(cls, data: Any) -> Any:
        kind = data.get("kind")
        loss = "off" if kind in ("relay", "motor") else "keep"
        return {"driver": _DRIVERS.get(kind), "on_link_loss": loss, **data}

    @property
    def measures(self) -> Mapping[str, str]:
        """What a sensor measures, and in which unit, in the order in which its driver reports."""
        measures = _MEASURES.get(self.driver, {})
        if len(measures) != 1:
            return measures
        ((name, unit),) = measures.items()
        return {self.measure or name: unit if self.unit is None else self.unit}

    @property
    def dimmable(self) -> bool:
        return self.driver in ("pwm", "neopixel")


class Group(Section):
    roles: tuple[str, ...] = ()
    users: tuple[str, ...] = ()
    api: bool = False
    """Whether the HTTP API's token belongs to it."""


class Discord(Section):
    channels: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()


class Mqtt(Section):
    url: str | None = None
    ca_file: Path | None = None
    listen: str | None = None
    """`host:port` for the embedded broker."""
    advertise: str | None = None
    """`host` or `host:port` at which boards reach it."""


class Routing(Section):
    order: tuple[Literal["phrases", "dify", "openai"], ...] | None = None
    information: str = ""
    timeout: Seconds = 20


class Voice(Section):
    model: str | None = None
    """A model's name on the hub, or a folder."""


class Scene(Section):
    name: str
    aliases: tuple[str, ...] = ()
    run: tuple[str, ...]


class Rule(Section):
    name: str
    when: str
    hold: Seconds = 0
    cooldown: Seconds = 0
    run: tuple[str, ...] = ()
    tell: bool = False


class Config(Section):
    language: Language = "en"
    timezone: str | None = None
    default_room: str | None = None
    boards: Mapping[str, Board] = {}
    rooms: Mapping[str, tuple[str, ...]] = {}
    """Every room that a device is in, with its aliases."""
    devices: Mapping[str, Device] = {}
    groups: Mapping[str, Group] = {}
    discord: Discord = Discord()
    mqtt: Mqtt = Mqtt()
    router: Routing = Routing()
    voice: Voice = Voice()
    scenes: Mapping[str, Scene] = {}
    rules: Mapping[str, Rule] = {}
    plugins: tuple[Path, ...] = ()
    """Absolute once loaded."""
    path: Path | None = None
    """The file that it came from. Not a key of the file."""

    @cached_property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone) if self.timezone else tzlocal.get_localzone()

    @cached_property
    def targets(self) -> Mapping[str, Device]:
        """Everything that a board drives or reads: the devices, and free pins named `board:pin`."""
        free = (
            # Nobody has said what hangs on a free pin, so it goes off with the link.
            Device(
                name=f"{board.name}:{pin}",
                kind="led",
                driver="gpio",
                board=board.name,
                pin=pin,
                on_link_loss="off",
                free=True,
            )
            for board in self.boards.values()
            for pin in board.free_pins
        )
        return {**self.devices, **{device.name: device for device in free}}

    @cached_property
    def targets_by_board(self) -> Mapping[str, list[Device]]:
        boards: dict[str, list[Device]] = {name: [] for name in self.boards}
        for device in self.targets.values():
            boards[device.board].append(device)
        return boards

    @cached_property
    def interlocks(self) -> Mapping[str, set[str]]:
        """For each device, those that may not be on with it, whichever of the two says so."""
        pairs: dict[str, set[str]] = {name: set() for name in self.targets}
        for device in self.devices.values():
            for other in device.interlock:
                pairs[device.name].add(other)
                pairs[other].add(device.name)
        return pairs

    @cached_property
    def device_names(self) -> Mapping[str, str]:
        """The device behind each folded name and alias."""
        return {fold(said): d.name for d in self.devices.values() for said in (*d.aliases, d.name)}

    @cached_property
    def room_names(self) -> Mapping[str, str]:
        return {
            fold(said): room for room, aliases in self.rooms.items() for said in (*aliases, room)
        }

    @cached_property
    def scene_names(self) -> Mapping[str, str]:
        return {fold(said): s.name for s in self.scenes.values() for said in (*s.aliases, s.name)}

    def groups_of(self, person: Person) -> set[str]:
        return {
            name
            for name, group in self.groups.items()
            if person.owner
            or (person.source == "api" and group.api)
            or (
                person.source == "discord"
                and (person.id in group.users or not person.roles.isdisjoint(group.roles))
            )
        }

    def permits(self, person: Person, allow: tuple[str, ...] | None) -> bool:
        """Whether an `allow` list lets this person in."""
        return allow is None or person.owner or not self.groups_of(person).isdisjoint(allow)
