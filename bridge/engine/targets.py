"""Which devices a step means. An unknown target selects nothing, never everything."""

from collections.abc import Collection, Mapping
from functools import partial

from bridge.commands import (
    GROUP,
    Command,
    Note,
    Plan,
    Question,
    Refusal,
    Trait,
    Value,
    fold,
    suggest,
)
from bridge.commands.arguments import Choice
from bridge.config import Config, Device
from bridge.devices import CLASSES
from bridge.devices.pins import CHIPS


class Missing(Exception):
    """An argument that the person has to supply. The gate turns it into a `Question`."""

    def __init__(
        self,
        argument: str,
        note: Note,
        choices: tuple[str, ...] = (),
        labels: Mapping[str, Note] | None = None,
    ) -> None:
        super().__init__(note)
        self.argument = argument
        self.note = note
        self.choices = choices
        self.labels = labels

    def question(self, plan: Plan, index: int) -> Question:
        return Question(plan, index, self.argument, self.note, self.choices, labels=self.labels)


class DeviceSelector:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._on_pin: dict[Value | None, list[Device]] = {}
        for device in config.targets.values():
            if not device.pins:
                continue
            pins: set[Value | None] = {*device.pins}
            if pins & (led := {"LED", CHIPS[config.boards[device.board].model].led} - {None}):
                pins |= led  # on a plain Pico the on-board LED also has a number
            for pin in pins:
                self._on_pin.setdefault(pin, []).append(device)

    def select(self, command: Command, args: Mapping[str, Value]) -> list[Device]:
        """The devices meant. None at all only where the command needs none."""
        kind = _declared("kind", args, self._config.declared.kinds) or command.kind
        if command.kind not in (None, kind):
            raise Refusal(Note("wrong_group", command=command.name, kind=kind))
        its_class = _declared("class", args, CLASSES)
        room = self._room(str(args["room"])) if "room" in args else None
        board = self._board(str(args["board"])) if "board" in args else None
        excepted = self._excepted(args.get("except", ()))
        select = partial(
            self._config.select, kind=kind, device_class=its_class, room=room, board=board
        )

        if "device" in args or "pin" in args:
            device = self._one(command, args, board)
            if not device.free and kind not in (None, device.kind):
                raise Refusal(self._wrong_kind(command, device, args))
            narrowed = its_class or room or board or excepted
            fits = not narrowed or (device.name not in excepted and device in select())
            if not (device.free or fits):
                raise Refusal(Note("not_there", device=device.name))
            return [device]

        # An empty `except` is a model filling in a blank, not a wish for every device.
        group = any(args.get(name) for name in GROUP)
        if not (group or board or command.params["device"].required):
            return []
        # A class takes in its members of other kinds too, unless a kind is named as well.
        members = select(kind=None) if its_class and "kind" not in args else select()
        found = [device for device in members if device.name not in excepted]
        if command.kind:
            found = [d for d in found if d.has(Trait.READS) == (command.effect == "reads")]
        if command.effect == "reads" and "measure" in args:
            measure = fold(str(args["measure"]))
            found = [d for d in found if measure in map(fold, d.measures)] or found
        if command.needs and not group:  # a group names those that it leaves out
            found = [device for device in found if device.has(command.needs)] or found
        if not found:
            raise Refusal(Note("nothing_matches", command=command.name))
        # Reading the only sensor that can be meant is harmless. Moving the only relay is a guess.
        if group or (command.effect == "reads" and (board or len(found) == 1)):
            return found
        choices = tuple(device.name for device in found)
        if len(choices) == 1:
            raise Missing("device", Note("this_device", device=choices[0]), choices)
        raise Missing("device", Note("which_device", choices=choices[:25]), choices)

    def look_alikes(self, command: Command, args: Mapping[str, Value]) -> list[Device]:
        """The devices that a person would count among a group, and that its kind leaves out."""
        if (
            command.effect != "moves"
            or not command.kind
            or args.keys() & {"device", "pin", "class"}
        ):
            return []
        usual = self._config.declared.kinds[command.kind].classes[0]
        if not usual:
            return []
        room = self._room(str(args["room"])) if "room" in args else None
        board = self._board(str(args["board"])) if "board" in args else None
        excepted = self._excepted(args.get("except", ()))
        alike = self._config.select(device_class=usual, room=room, board=board)
        return [d for d in alike if d.kind != command.kind and d.name not in excepted]

    def _one(self, command: Command, args: Mapping[str, Value], board: str | None) -> Device:
        if "device" not in args:
            return self._by_pin(command, args["pin"], board)
        device = self._named(str(args["device"]))
        if "pin" in args and device not in self._on_pin.get(args["pin"], ()):
            raise Refusal(Note("not_on_pin", device=device.name, pin=args["pin"]))
        return device

    def _named(self, said: str) -> Device:
        name = self._config.device_names.get(fold(said))
        if name is None:
            names = (n for d in self._config.devices.values() for n in (*d.aliases, d.name))
            raise Refusal(Note("unknown_device", name=said), *suggest(said, names))
        return self._config.devices[name]

    def _by_pin(self, command: Command, pin: Value, board: str | None) -> Device:
        found = [device for device in self._on_pin.get(pin, ()) if board in (None, device.board)]
        if not found:
            if pin == "LED":
                raise Refusal(Note("undeclared_led"))
            raise Refusal(*self._undeclared(pin, board))
        fitting = [device for device in found if device.takes(command)]
        if len(fitting) > 1:
            boards = tuple(device.board for device in fitting)
            raise Missing("board", Note("which_board", pin=pin, choices=boards[:25]), boards)
        if not fitting and found[0].free:
            raise Refusal(Note("free_pin_only", pin=pin))
        return (fitting or found)[0]

    def _undeclared(self, pin: Value, named: str | None) -> list[Note]:
        """With the line to add, for the first few boards on which that pin can be an output."""
        able = [
            board
            for board in self._config.boards.values()
            if named in (None, board.name) and pin in CHIPS[board.model].usable
        ]
        lines = [
            Note("add_free_pin", board=board.name, pins=str([*board.free_pins, pin]))
            for board in able[:3]
        ]
        return [Note("undeclared_pin", pin=pin), *(lines or [Note("no_such_output")])]

    def _wrong_kind(self, command: Command, device: Device, args: Mapping[str, Value]) -> Note:
        noun = device.declared_kind.noun
        note = Note("wrong_kind", command=command.name, device=device.name, kind=noun)
        if "pin" in args:
            return Note("pin_belongs", pin=args["pin"], device=device.name, so=note)
        return note

    def _room(self, said: str) -> str:
        rooms = self._config.room_names
        if fold(said) not in rooms:
            raise Refusal(Note("unknown_room", name=said), *suggest(said, rooms))
        return rooms[fold(said)]

    def _board(self, said: str) -> str:
        boards = self._config.board_names
        if fold(said) not in boards:
            raise Refusal(Note("unknown_board", name=said), *suggest(said, self._config.boards))
        return boards[fold(said)]

    def _excepted(self, names: Value) -> set[str]:
        """Devices, or whole rooms. A name that is neither refuses the step."""
        excepted: set[str] = set()
        for said in names if isinstance(names, tuple) else ():
            room = self._config.room_names.get(fold(said))
            if room and fold(said) not in self._config.device_names:
                excepted |= {device.name for device in self._config.select(room=room)}
            else:
                excepted.add(self._named(said).name)
        return excepted


def _declared(name: str, args: Mapping[str, Value], known: Collection[str]) -> str | None:
    said = args.get(name)
    if said is None or (isinstance(said, str) and said in known):
        return said
    return Choice(tuple(known)).read(name, said)
