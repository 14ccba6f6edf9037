"""Whether what hangs on a board's I2C bus can work: its pins, the addresses and the expanders."""

from collections.abc import Iterator, Sequence

from bridge.commands import Trait
from bridge.config.layout import on_expander
from bridge.devices import Board, Device
from bridge.devices.driver import Problem
from bridge.devices.pins import Chip
from bridge.drivers.expanders import EXPANDERS
from bridge.forms.errors import KeyPath, Source, hint, listed

_HARMFUL_IF_LEFT_ON = ("heater", "lock")


def check_bus(board: Board, chip: Chip | None, devices: Sequence[Device], source: Source) -> None:
    at = ("boards", board.name)
    users: list[tuple[KeyPath, str, int, object]] = [
        ((*at, "expanders", name), name, expander.address, None)
        for name, expander in board.expanders.items()
    ]
    for device in devices:
        driver = device.declared_driver
        if driver.on_i2c:
            sharers: object = driver if driver.options["address"].shared else None
            users.append(
                (("devices", device.name), device.name, device.options["address"], sharers)
            )
    if users and board.i2c is None and source.sound(at, "i2c", "sda", "scl"):
        sda, scl = (21, 22) if chip and {21, 22} <= chip.usable and chip.pwm_timers else (4, 5)
        fix = f"Add `i2c: {{sda: {sda}, scl: {scl}}}` under `{board.name}`, with your own pins."
        source.error(users[0][0], f"This is an I2C chip, and its board has no bus. {fix}")
    if board.i2c and chip and chip.fixed_i2c and source.sound((*at, "i2c"), "sda", "scl"):
        _check_lines(board.i2c.sda, board.i2c.scl, chip, (*at, "i2c"), source)
    taken: dict[int, tuple[KeyPath, str, object]] = {}
    for path, name, address, sharers in users:
        if not source.sound(path, "address"):
            continue
        first_path, first, first_sharers = taken.setdefault(address, (path, name, sharers))
        if first_path != path and not (sharers and sharers is first_sharers):
            source.error(
                (*path, "address"),
                f"`{name}` and `{first}` (line {source.line(first_path)}) both have the I2C address"
                f" {address:#x}. Change one chip's jumper and its `address`, or use another board.",
            )
    for name, expander in board.expanders.items():
        if (kind := EXPANDERS.get(expander.chip)) and expander.address not in kind.addresses:
            span = f"{min(kind.addresses):#x} to {max(kind.addresses):#x}"
            message = f"The {kind.title} cannot have this address. Write one from {span}."
            source.error((*at, "expanders", name, "address"), message)


def expander_problems(device: Device, board: Board, source: Source) -> Iterator[Problem]:
    if not (place := on_expander(device)):
        return
    name, number = place
    if name not in board.expanders:
        if source.sound(("boards", board.name), "expanders"):
            example = f"Add `expanders: {{{name}: {{chip: pcf8574}}}}` under it."
            fix = hint(name, board.expanders, example)
            yield Problem("pin", f"Board `{board.name}` has no expander `{name}`. {fix}")
        return
    if not (chip := EXPANDERS.get(board.expanders[name].chip)):
        return
    if number >= chip.pins:
        yield Problem("pin", f"The {chip.title} has pins 0 to {chip.pins - 1}.")
    elif device.has(Trait.READS):
        if number in chip.outputs_only:
            why = "can only be an output: as an input it corrupts the bus"
            yield Problem("pin", f"Pin {number} of the {chip.title} {why}. Use another.")
        if device.options.get("pull") == "down":
            fix = "Wire the switch to ground, with `pull: up` and `active_low: true`."
            yield Problem("pull", f"The {chip.title} cannot pull down. {fix}")
    else:
        if chip.starts_high and not device.options.get("active_low"):
            yield Problem(
                "pin",
                f"The {chip.title}'s pins are weakly high from power-up, so `{device.name}` is on"
                " until the board starts. Use an active-low relay, with `active_low: true`.",
                only_warns=True,
            )
        its_class = device.device_class.name
        risks = [f"a {its_class}"] * (its_class in _HARMFUL_IF_LEFT_ON)
        if risks := risks + ["`max_on`"] * bool(device.max_on):
            yield Problem(
                "pin",
                "An expander's outputs stay on while its board is reset or hung, which is unsafe"
                f" for {listed(risks, 'and')}. Prefer one of the board's own pins.",
                only_warns=True,
            )


def _check_lines(sda: int | None, scl: int | None, chip: Chip, at: KeyPath, source: Source) -> None:
    """Counting in fours, the pins are SDA and SCL of one controller and then of the other."""
    if sda is None or scl is None or (sda % 2 == 0 and scl % 4 == sda % 4 + 1):
        return
    usable = sorted(chip.usable - {chip.led})
    if sda % 2 == 0:
        fitting = listed(pin for pin in usable if pin % 4 == sda % 4 + 1)
        message = f"With SDA on GPIO {sda}, the {chip.title} needs SCL on {fitting}."
        source.error((*at, "scl"), message)
    else:
        swapped = scl % 2 == 0 and sda % 4 == scl % 4 + 1
        fix = "Swap `sda` and `scl`" if swapped else "Use an even pin, and the next one for SCL"
        source.error((*at, "sda"), f"GPIO {sda} cannot be SDA on the {chip.title}. {fix}.")
