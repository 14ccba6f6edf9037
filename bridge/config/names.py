"""Names: each means one thing, and each reference leads to the configured spelling."""

from collections.abc import Iterable, Mapping
from typing import Any

from bridge.commands import Trait, closest, fold
from bridge.forms.errors import MAX_PROBLEMS, KeyPath, Source, hint, shown

Entries = dict[str, dict[str, Any]]


class Index:
    """The entries of one section, by every name that they go by."""

    def __init__(self, what: str, aliases: Mapping[str, Iterable[str]], source: Source) -> None:
        self.what = what
        self.source = source
        self.names = list(aliases)
        self.known = {fold(alias): name for name in aliases for alias in aliases[name]}
        self.known |= {fold(name): name for name in aliases}

    def find(self, said: str, at: KeyPath) -> str | None:
        found = self.known.get(fold(said))
        section = f"{self.what}s"
        if found is None and (section,) not in self.source.faulty:
            fix = hint(said, self.names, f"Add it under `{section}`.")
            self.source.error(at, f"There is no {self.what} {shown(said)}. {fix}")
        return found

    def find_all(self, values: dict[str, Any], key: str, at: KeyPath) -> None:
        if key in values:
            found = (self.find(said, (*at, key, i)) for i, said in enumerate(values[key]))
            values[key] = tuple(dict.fromkeys(name for name in found if name))


def resolve_names(data: dict[str, Any], source: Source) -> None:
    """Rewrite the references in `data`, and complete its rooms."""
    devices: Entries = data["devices"]
    boards = Index("board", dict.fromkeys(data["boards"], ()), source)
    groups = Index("group", dict.fromkeys(data["groups"], ()), source)
    for name, device in devices.items():
        at = ("devices", name)
        if "via" not in device:
            _resolve_board(device, boards, at, source)
        groups.find_all(device, "allow", at)
        _default_control(device)
        for key, value in device.items():
            if isinstance(value, dict):
                _check_distinct(value, (*at, key), source)
    groups.find_all(data["discord"], "allow", ("discord",))
    _resolve_rooms(data, source)
    index = Index("device", {name: d.get("aliases", ()) for name, d in devices.items()}, source)
    _resolve_interlocks(devices, index, source)
    _resolve_state_from(devices, index, source)
    _check_former_names(devices, index, source)
    _check_spoken(data, source)
    for section in ("boards", "groups", "rules"):
        _check_distinct(data[section], (section,), source)


def _resolve_board(device: dict[str, Any], boards: Index, at: KeyPath, source: Source) -> None:
    if "board" in device:
        device["board"] = boards.find(device["board"], (*at, "board")) or ""
    elif len(boards.names) == 1:
        device["board"] = boards.names[0]
    elif source.sound(at, "board"):
        fix = hint("", boards.names, "Add one under `boards`, and name it here.")
        source.error((*at, "board"), f"This key is missing. {fix}")


def _default_control(device: dict[str, Any]) -> None:
    """What a board looks after alone must not go off for want of a bridge."""
    if "thermostat" in device and not {"sensor", "target"} <= device["thermostat"].keys():
        del device["thermostat"]  # The mistake in it has been reported.
    if "thermostat" in device:
        device.setdefault("on_boot", "restore")
    if "thermostat" in device or device.get("on_boot", "off") != "off":
        device.setdefault("on_link_loss", "keep")


def _resolve_rooms(data: dict[str, Any], source: Source) -> None:
    declared = Index("room", data["rooms"], source)
    known = declared.known.copy()
    for name, device in data["devices"].items():
        if (said := device.get("room")) is None:
            continue
        is_new = fold(said) not in known and len(known) < MAX_PROBLEMS  # guessing is slow
        if is_new and (near := closest(said, declared.names)):
            message = f"{shown(said)} makes a new room. Did you mean `{near}`?"
            source.warn(("devices", name, "room"), message)
        device["room"] = known.setdefault(fold(said), said)
        data["rooms"].setdefault(device["room"], ())
    if "default_room" in data:
        rooms = Index("room", data["rooms"], source)
        data["default_room"] = rooms.find(data["default_room"], ("default_room",))


def _resolve_interlocks(devices: Entries, index: Index, source: Source) -> None:
    for name, device in devices.items():
        index.find_all(device, "interlock", ("devices", name))
        for other in device.get("interlock", ()):
            kind, board = devices[other].get("kind"), devices[other].get("board")
            if other == name:
                problem = "A device cannot be interlocked with itself. Name the other one."
            elif _lacks(devices[other], Trait.ON_OFF):
                problem = f"`{other}` is a {kind}, which is never on or off. Remove it."
            elif board and device.get("board") not in (board, "", None):
                problem = (
                    f"`{other}` is on board `{board}`, and an interlock is kept by one board."
                    " Wire both devices to the same one."
                )
            else:
                continue
            source.error(("devices", name, "interlock"), problem)


def _resolve_state_from(devices: Entries, index: Index, source: Source) -> None:
    for name, device in devices.items():
        if "state_from" in device:
            at = ("devices", name, "state_from")
            other = device["state_from"] = index.find(device["state_from"], at)
            if other and _lacks(devices[other], Trait.BINARY):
                fix = "Name a sensor with `driver: digital`."
                source.error(at, f"`{other}` is not an input that is on or off. {fix}")


def _check_former_names(devices: Entries, index: Index, source: Source) -> None:
    """An old job must lead to one device only."""
    known = index.known.copy()
    for name, device in devices.items():
        for place, said in enumerate(device.get("formerly", ())):
            if (other := known.setdefault(fold(said), name)) != name:
                message = f"{shown(said)} also means `{other}`. Remove it from one of the two."
                source.error(("devices", name, "formerly", place), message)


def _lacks(device: dict[str, Any], trait: Trait) -> bool:
    """False where a mistake leaves its kind or driver unknown."""
    parts = [device[key] for key in ("declared_kind", "declared_driver") if key in device]
    return bool(parts) and not any(trait in part.traits for part in parts)


def _check_distinct(names: Iterable[str], at: KeyPath, source: Source) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if (first := seen.setdefault(fold(name), name)) != name:
            where = f"`{first}` (line {source.line((*at, first))})"
            source.error((*at, name), f"This is the same name as {where}. Rename one.")


def _check_spoken(data: dict[str, Any], source: Source) -> None:
    """A sentence can name a device, a scene or a room, so they share one set of words."""
    members: dict[str, list[str]] = {}
    for name, device in data["devices"].items():
        members.setdefault(device.get("room"), []).append(name)
    seen: dict[str, tuple[str, str, KeyPath]] = {}

    def claim(said: str, owner: str, label: str, at: KeyPath) -> None:
        first_owner, first_label, first_at = seen.setdefault(fold(said), (owner, label, at))
        if first_owner != owner:
            where = f"{first_label} (line {source.line(first_at)})"
            source.error(at, f"{shown(said)} would mean both {where} and {label}. Change one.")

    for room, aliases in data["rooms"].items():
        label, inside = f"room `{room}`", members.get(room, [])
        # A room with one device in it means that device, so they may share a name.
        owner = f"device `{inside[0]}`" if len(inside) == 1 else label
        first_use = ("devices", inside[0], "room") if inside and not aliases else None
        claim(room, owner, label, first_use or ("rooms", room))
        for index, alias in enumerate(aliases):
            claim(alias, owner, label, ("rooms", room, index))
    for what in ("device", "scene"):
        for name, entry in data[f"{what}s"].items():
            label, at = f"{what} `{name}`", (f"{what}s", name)
            claim(name, label, label, at)
            for key in ("aliases", "on_phrases"):
                for index, said in enumerate(entry.get(key, ())):
                    claim(said, label, label, (*at, key, index))
