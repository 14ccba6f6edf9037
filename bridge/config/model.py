"""`devices.yaml` as frozen models. A field with a `Key` is a key of the file."""

import locale
import os
import time
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import Field, InstanceOf

from bridge.commands import Catalog, Command, Language, Param, Person, Trait, fold
from bridge.commands.arguments import Choice, Text
from bridge.config.automation import AutomationSections
from bridge.config.declarations import STANDARD, Declarations
from bridge.devices import Board, Device
from bridge.devices.via import TOPIC_FORM
from bridge.forms import keys
from bridge.forms.errors import ConfigError, KeyPath, Source, in_order
from bridge.forms.keys import Names, Seconds
from bridge.forms.shapes import Key, Keys, ListOf, Named, Section

VERSION = 1

RouterName = Literal["phrases", "dify", "openai"]


def machine_language() -> Language:
    settings = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    # Windows sets none of those, and calls its locale Japanese_Japan.
    name = next(filter(None, settings), None) or locale.setlocale(locale.LC_CTYPE)
    return "ja" if name.lower().startswith("ja") else "en"


class Group(Section):
    roles: Annotated[Names, Key(keys.IDS, "Discord role ids.")] = ()
    users: Annotated[Names, Key(keys.IDS, "Discord user ids.")] = ()
    api: Annotated[bool, Key(keys.FLAG, "Whether the HTTP API's token belongs to it.")] = False
    homeassistant: Annotated[bool, Key(keys.FLAG, "Whether Home Assistant belongs to it.")] = False


class HomeAssistant(Section):
    discovery: Annotated[
        bool, Key(keys.FLAG, "Show the devices there. Anyone on its broker can then command them.")
    ] = False
    prefix: Annotated[str, Key(TOPIC_FORM, "Its discovery prefix, if it was changed.")] = (
        "homeassistant"
    )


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


class Config(AutomationSections):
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
    devices: Mapping[str, Device] = {}
    """Their keys depend on the kinds and drivers that are declared: see `file_form`."""
    groups: Annotated[Mapping[str, Group], Key(Named(Keys(Group)), "Sets of people, by name.")] = {}
    discord: Annotated[Discord, Key(Keys(Discord), "Where the bot listens, and to whom.")] = (
        Discord()
    )
    mqtt: Annotated[Mqtt, Key(Keys(Mqtt), "The broker for boards on Wi-Fi.")] = Mqtt()
    homeassistant: Annotated[HomeAssistant, Key(Keys(HomeAssistant), "MQTT discovery.")] = (
        HomeAssistant()
    )
    router: Annotated[Routing, Key(Keys(Routing), "How sentences are understood.")] = Routing()
    voice: Annotated[Voice, Key(Keys(Voice), "Speech recognition.")] = Voice()
    plugins: Annotated[
        tuple[Path, ...], Key(ListOf(keys.FILE), "Your own commands, drivers and kinds, in Python.")
    ] = ()
    """Absolute once loaded."""
    version: Annotated[int, Key(keys.whole(1, VERSION), "The format of this file.")] = VERSION
    path: Path | None = None
    """The file that it came from."""
    declared: InstanceOf[Declarations] = Field(default=STANDARD, exclude=True, repr=False)
    source: InstanceOf[Source] = Field(default_factory=Source, exclude=True, repr=False)

    def problem(self, path: KeyPath, message: str) -> ConfigError:
        """An error at the line of a key, such as `("rules", "dry_soil", "run", 0)`."""
        return ConfigError(self.source.describe(path, message))

    @property
    def warnings(self) -> tuple[str, ...]:
        """What is allowed but worth a second look, each with its file and line."""
        return in_order(self.source.warnings)

    def now(self) -> datetime:
        """In the set-up's zone, by the clock that jobs and the history go by."""
        return datetime.fromtimestamp(time.time(), self.zone)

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
            self.declared.free_pin(board.name, pin)
            for board in self.boards.values()
            for pin in board.free_pins
        )
        return {**self.devices, **{device.name: device for device in free}}

    @cached_property
    def targets_by_board(self) -> Mapping[str, list[Device]]:
        """Our boards first, then other makers' gear (`via`), which is not among `boards`."""
        boards: dict[str, list[Device]] = {name: [] for name in self.boards}
        for device in self.targets.values():
            boards.setdefault(device.board, []).append(device)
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

    @property
    def catalog(self) -> Catalog:
        """The built-in commands and the plugins'."""
        return self.declared.catalog

    def select(
        self,
        *,
        kind: str | None = None,
        device_class: str | None = None,
        trait: Trait | None = None,
        room: str | None = None,
        board: str | None = None,
    ) -> list[Device]:
        """The devices that have all that is given, in the order of the file."""
        given = kind, device_class, trait, room, board
        wanted = [self._index.get(key, {}) for key in enumerate(given) if key[1] is not None]
        fewest, *others = sorted(wanted, key=len) or [self.devices]
        names: Iterable[str] = fewest
        for other in others:
            names = filter(other.__contains__, names)
        return [fewest[name] for name in names]

    @cached_property
    def _index(self) -> Mapping[tuple[int, str | None], Mapping[str, Device]]:
        """By the place of an argument of `select`, and its value."""
        index: dict[tuple[int, str | None], dict[str, Device]] = {}
        for name, d in self.devices.items():
            having = [d.kind], [d.device_class.name], d.traits, [d.room], [d.board]
            for place, values in enumerate(having):
                for value in values:
                    index.setdefault((place, value), {})[name] = d
        return index

    def offers(self, command: Command, param: Param | None = None) -> bool:
        """Whether this set-up has a use for a command, or for one of its parameters.

        One that could only be refused is left out of help, the prompt, slash commands and the API.
        """
        if command.target:
            return any(device.accepts(command, param) for device in self.targets.values())
        wanted = (param,) if param else (own for own in command.own_params if own.required)
        return all(self.choices(command, each) != {} for each in wanted)

    def choices(
        self, command: Command, param: Param, device: Device | None = None
    ) -> Mapping[str, Names] | None:
        """The values that a parameter may take, each with its other names. None if it is open.

        With a `device`, only what that one has.
        """
        if isinstance(param.type, Choice):
            return _bare(param.type.options)
        names = param.type.names if isinstance(param.type, Text) else None
        if names is None:
            return None
        devices = [device] if device else self.select(kind=command.kind)
        if param.of_device:
            return _bare(choice for d in devices for choice in d.choices(param.of_device))
        match names:
            case "device":
                return {d.name: d.aliases for d in devices if d.accepts(command)}
            case "kind":
                return _bare(d.kind for d in devices)
            case "class":
                return _bare(d.device_class.name for d in devices if d.device_class.name)
            case "board":
                return _bare(self.boards)
            case "room":
                return self.rooms
            case "scene":
                return {scene.name: scene.aliases for scene in self.scenes.values()}
            case "command":
                return _bare(each.name for each in self.catalog)
        return None  # such as a brand, which is in the database

    def groups_of(self, person: Person) -> set[str]:
        return {
            name
            for name, group in self.groups.items()
            if person.owner
            or (person.source == "api" and group.api)
            or (person.source == "homeassistant" and group.homeassistant)
            or (
                person.source == "discord"
                and (person.id in group.users or not person.roles.isdisjoint(group.roles))
            )
        }

    def permits(self, person: Person, allow: tuple[str, ...] | None) -> bool:
        """Whether an `allow` list lets this person in."""
        return allow is None or person.owner or not self.groups_of(person).isdisjoint(allow)


def _bare(values: Iterable[str]) -> dict[str, Names]:
    return dict.fromkeys(values, ())
