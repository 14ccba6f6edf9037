"""`devices.yaml` as frozen models. A field with a `Key` is a key of the file."""

import locale
import operator
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, InstanceOf, model_validator

from bridge.commands import Command, Kind, Language, Person, Value, fold
from bridge.config import keys
from bridge.config.errors import ConfigError, KeyPath, Source, in_order
from bridge.config.forms import Key, Keys, ListOf, Named

VERSION = 1

Model = Literal["esp32", "esp32_wrover", "esp32s3", "esp32c3", "pico", "pico_w", "pico2", "pico2_w"]
Link = Literal["mqtt", "serial"]
Driver = Literal[
    "gpio", "pwm", "neopixel", "servo", "buzzer",
    "digital", "adc", "dht11", "dht22", "ds18b20", "hcsr04", "chip_temperature",
]  # fmt: skip
Pin = int | Literal["LED"]
Seconds = float
Names = tuple[str, ...]
RouterName = Literal["phrases", "dify", "openai"]

_MEASURES = {
    "digital": {"state": ""},
    "adc": {"value": ""},
    "dht11": {"temperature": "°C", "humidity": "%"},
    "dht22": {"temperature": "°C", "humidity": "%"},
    "ds18b20": {"temperature": "°C"},
    "hcsr04": {"distance": "cm"},
    "chip_temperature": {"temperature": "°C"},
}
DRIVERS: Mapping[str, Names] = {
    "led": ("gpio", "pwm", "neopixel"),
    "relay": ("gpio",),
    "motor": ("pwm",),
    "servo": ("servo",),
    "buzzer": ("buzzer",),
    "sensor": tuple(_MEASURES),
}
"""The first is the default, but a sensor has none."""
SWITCHED = ("led", "relay", "motor", "buzzer")
"""The kinds that are on or off."""
_COMPARE = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq,
}  # fmt: skip


def machine_language() -> Language:
    settings = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    # Windows sets none of those, and calls its locale Japanese_Japan.
    name = next(filter(None, settings), None) or locale.setlocale(locale.LC_CTYPE)
    return "ja" if name.lower().startswith("ja") else "en"


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """A copy without the cached properties, which `update` would leave out of date."""
        copy = super().model_copy(update=update, deep=deep)
        for cached in vars(copy).keys() - type(self).model_fields.keys():
            del vars(copy)[cached]
        return copy


class Board(Section):
    name: str
    model: Annotated[Model, Key(keys.MODEL, "The board's model, such as esp32 or pico_w.")]
    link: Annotated[Link, Key(keys.LINK, "serial (USB) or mqtt (Wi-Fi).")]
    port: Annotated[str, Key(keys.PORT, "A serial port, a pyserial URL, or auto.")] = "auto"
    dtr: Annotated[bool, Key(keys.FLAG, "Whether to assert DTR on the serial port.")] = True
    rts: Annotated[bool, Key(keys.FLAG, "Whether to assert RTS on the serial port.")] = True
    free_pins: Annotated[
        tuple[int, ...], Key(ListOf(keys.GPIO), "Pins that may be driven by number, as lights.")
    ] = ()


class Device(Section):
    name: str
    kind: Annotated[
        Kind, Key(keys.one_of(get_args(Kind)), "led, relay, motor, servo, buzzer or sensor.")
    ]
    driver: Annotated[
        Driver, Key(keys.one_of(get_args(Driver)), "An LED's or a sensor's hardware.")
    ]
    board: Annotated[str, Key(keys.NAME, "Its board. May be left out if there is only one.")]
    pin: Annotated[Pin | None, Key(keys.PIN, "Its GPIO, or LED. The trigger pin of an hcsr04.")] = (
        None
    )
    """None only for `chip_temperature`."""
    echo_pin: Annotated[int | None, Key(keys.GPIO, "The echo pin of an hcsr04.")] = None
    room: Annotated[str | None, Key(keys.NAME, "The room that it is in.")] = None
    aliases: Annotated[Names, Key(keys.NAMES, "Other names for it.")] = ()
    on_phrases: Annotated[Names, Key(keys.PHRASES, "Sentences that turn it on.")] = ()
    active_low: Annotated[bool, Key(keys.FLAG, "A low pin means on.", guards=True)] = False
    count: Annotated[int, Key(keys.COUNT, "How many pixels a neopixel strip has.")] = 1
    positions: Annotated[
        Mapping[str, float], Key(Named(keys.ANGLE), "A servo's named angles.")
    ] = {}
    pulse_us: Annotated[
        tuple[int, int], Key(keys.PULSES, "A servo's pulse at 0 and at 180 degrees.")
    ] = (500, 2500)
    max_on: Annotated[
        Seconds | None, Key(keys.RUN, "The board switches it off after this long.", guards=True)
    ] = None
    min_off: Annotated[
        Seconds | None, Key(keys.REST, "Its rest after each run and after boot.", guards=True)
    ] = None
    on_link_loss: Annotated[
        Literal["off", "keep"],
        Key(keys.one_of(("off", "keep")), "What it does after 15 s with no bridge.", guards=True),
    ]
    interlock: Annotated[
        Names, Key(keys.NAMES, "Devices that may not be on together with it.", guards=True)
    ] = ()
    """One way, as written. `Config.interlocks` has both directions."""
    confirm: Annotated[bool, Key(keys.FLAG, "Ask before moving it.", guards=True)] = False
    allow: Annotated[Names | None, Key(keys.NAMES, "The groups that may move it.", guards=True)] = (
        None
    )
    """None lets anyone who may talk to the bot move it. Empty leaves it to the owner."""
    measure: Annotated[str | None, Key(keys.NAME, "What a one-value sensor measures.")] = None
    unit: Annotated[str | None, Key(keys.UNIT, "The unit of an adc's reading.")] = None
    scale: Annotated[
        tuple[float, float], Key(keys.SCALE, "What an adc reads at 0 V and at full scale.")
    ] = (0, 100)
    pull: Annotated[
        Literal["up", "down", "none"],
        Key(keys.one_of(("up", "down", "none")), "A digital input's pull resistor."),
    ] = "none"
    interval: Annotated[Seconds, Key(keys.RUN, "How often a sensor reports.")] = 5
    free: bool = False
    """Stands for one of a board's `free_pins`."""

    @model_validator(mode="before")
    @classmethod
    def _defaults_by_kind(cls, data: Any) -> Any:
        kind = data.get("kind")
        driver = DRIVERS[kind][0] if kind in DRIVERS and kind != "sensor" else None
        loss = "off" if kind in ("relay", "motor") else "keep"
        return {"driver": driver, "on_link_loss": loss, **data}

    @property
    def measures(self) -> Mapping[str, str]:
        """What a sensor measures, and in which unit, in the order in which its driver reports."""
        measures = _MEASURES.get(self.driver, {})
        if len(measures) != 1:
            return measures
        ((name, unit),) = measures.items()
        return {self.measure or name: unit if self.unit is None else self.unit}

    @property
    def step_args(self) -> dict[str, Value]:
        """How a step names it."""
        if self.free and self.pin is not None:
            return {"board": self.board, "pin": self.pin}
        return {"device": self.name}

    @property
    def dimmable(self) -> bool:
        return self.driver in ("pwm", "neopixel")


class Group(Section):
    roles: Annotated[Names, Key(keys.IDS, "Discord role ids.")] = ()
    users: Annotated[Names, Key(keys.IDS, "Discord user ids.")] = ()
    api: Annotated[bool, Key(keys.FLAG, "Whether the HTTP API's token belongs to it.")] = False


class Discord(Section):
    channels: Annotated[Names, Key(keys.IDS, "Where it listens without being mentioned.")] = ()
    allow: Annotated[Names, Key(keys.NAMES, "The groups that may talk to the bot.")] = ()


class Mqtt(Section):
    url: Annotated[str | None, Key(keys.URL, "An outside broker: mqtt:// or mqtts://.")] = None
    ca_file: Annotated[Path | None, Key(keys.FILE, "The CA certificate for mqtts://.")] = None
    listen: Annotated[str | None, Key(keys.LISTEN, "host:port for the embedded broker.")] = None
    advertise: Annotated[
        str | None, Key(keys.ADVERTISE, "The host or host:port at which boards reach the broker.")
    ] = None


class Routing(Section):
    order: Annotated[
        tuple[RouterName, ...] | None,
        Key(ListOf(keys.one_of(get_args(RouterName))), "The routers that a sentence goes to."),
    ] = None
    information: Annotated[str, Key(keys.PROSE, "Your own notes for the model.")] = ""
    timeout: Annotated[Seconds, Key(keys.RUN, "How long to wait for the model.")] = 20


class Voice(Section):
    model: Annotated[
        str | None, Key(keys.FILE, "A speech model's name on the hub, or a folder.")
    ] = None


class Scene(Section):
    name: str
    aliases: Annotated[Names, Key(keys.NAMES, "Other names for it.")] = ()
    run: Annotated[Names, Key(keys.COMMANDS, "Typed commands, run in order.")]


@dataclass(frozen=True)
class Condition:
    """A rule's `when`. Only a digital input has "==", with 1 for on and 0 for off."""

    device: str
    measure: str
    operator: Literal["<", "<=", ">", ">=", "=="]
    value: float

    def holds(self, reading: float) -> bool:
        return bool(_COMPARE[self.operator](reading, self.value))


class Rule(Section):
    name: str
    when: Annotated[str, Key(keys.LINE, "A comparison, like `soil < 30` or `button is on`.")]
    condition: Condition
    hold: Annotated[Seconds, Key(keys.WAIT, "How long it must hold first.", guards=True)] = 0
    cooldown: Annotated[Seconds, Key(keys.WAIT, "The least time between runs.", guards=True)] = 0
    run: Annotated[Names, Key(keys.COMMANDS, "Typed commands, run in order.")] = ()
    tell: Annotated[bool, Key(keys.FLAG, "Tell the chat when it fires.")] = False


class Config(Section):
    language: Annotated[
        Language, Key(keys.LANGUAGE, "For notices and replies to typed commands.")
    ] = Field(default_factory=machine_language)
    timezone: Annotated[str | None, Key(keys.ZONE, "Such as Asia/Tokyo.")] = None
    default_room: Annotated[
        str | None, Key(keys.NAME, "Where the lights are when no room is named.")
    ] = None
    boards: Annotated[
        Mapping[str, Board],
        Key(Named(Keys(Board, ("model", "link")), keys.BOARD_NAME.convert), "Boards, by name."),
    ] = {}
    rooms: Annotated[Mapping[str, Names], Key(Named(keys.NAMES), "Other names for rooms.")] = {}
    """Every room that is declared or has a device in it, with its aliases."""
    devices: Annotated[
        Mapping[str, Device], Key(Named(Keys(Device, ("kind",))), "Devices, by name.")
    ] = {}
    groups: Annotated[Mapping[str, Group], Key(Named(Keys(Group)), "Sets of people, by name.")] = {}
    discord: Annotated[Discord, Key(Keys(Discord), "Where the bot listens, and to whom.")] = (
        Discord()
    )
    mqtt: Annotated[Mqtt, Key(Keys(Mqtt), "The broker for boards on Wi-Fi.")] = Mqtt()
    router: Annotated[Routing, Key(Keys(Routing), "How sentences are understood.")] = Routing()
    voice: Annotated[Voice, Key(Keys(Voice), "Speech recognition.")] = Voice()
    scenes: Annotated[
        Mapping[str, Scene], Key(Named(Keys(Scene, ("run",))), "Lists of commands, by name.")
    ] = {}
    rules: Annotated[
        Mapping[str, Rule], Key(Named(Keys(Rule, ("when",))), "What sensors set off, by name.")
    ] = {}
    plugins: Annotated[
        tuple[Path, ...], Key(ListOf(keys.FILE), "Python files that declare your own commands.")
    ] = ()
    """Absolute once loaded."""
    version: Annotated[int, Key(keys.whole(1, VERSION), "The format of this file.")] = VERSION
    path: Path | None = None
    """The file that it came from."""
    source: InstanceOf[Source] = Field(default_factory=Source, exclude=True, repr=False)

    def problem(self, path: KeyPath, message: str) -> ConfigError:
        """An error at the line of a key, such as `("rules", "dry_soil", "run", 0)`."""
        return ConfigError(self.source.describe(path, message))

    @property
    def warnings(self) -> tuple[str, ...]:
        """What is allowed but worth a second look, each with its file and line."""
        return in_order(self.source.warnings)

    @cached_property
    def zone(self) -> ZoneInfo:
        if self.timezone:
            return ZoneInfo(self.timezone)
        import tzlocal

        try:
            return tzlocal.get_localzone()
        except (LookupError, ValueError, OSError):
            message = "This machine's time zone is unknown. Add one, like `timezone: Asia/Tokyo`."
            raise self.problem(("timezone",), message) from None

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
    def board_names(self) -> Mapping[str, str]:
        return {fold(board): board for board in self.boards}

    @cached_property
    def room_names(self) -> Mapping[str, str]:
        return {
            fold(said): room for room, aliases in self.rooms.items() for said in (*aliases, room)
        }

    @cached_property
    def scene_names(self) -> Mapping[str, str]:
        return {fold(said): s.name for s in self.scenes.values() for said in (*s.aliases, s.name)}

    @cached_property
    def _kinds(self) -> set[Kind]:
        return {device.kind for device in self.targets.values()}

    def offers(self, command: Command) -> bool:
        """Whether this set-up has the kind of device, or the scene, that a command needs."""
        if command.name == "scene run":
            return bool(self.scenes)
        return command.kind is None or command.kind in self._kinds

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
