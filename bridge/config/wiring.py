"""Whether each board can do what the file asks of it: its link, its pins and its PWM hardware."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from bridge.config.buses import check_bus, expander_problems
from bridge.config.model import Config
from bridge.config.screens import check_screens
from bridge.devices import Board, Device, Pin
from bridge.devices.options import PinUse
from bridge.devices.pins import CHIPS, Chip
from bridge.forms.errors import KeyPath, Source, listed


@dataclass(frozen=True)
class _Use:
    """One claim on a pin."""

    path: KeyPath
    owner: str
    pin: Pin
    role: PinUse | None
    """None where the file's own mistake leaves it unknown."""
    pulled: bool = False
    hertz: int | None = None
    sharers: tuple[str, str] | None = None
    """The driver and key of those uses that may have the same pin."""

    @property
    def frequency(self) -> int | str:
        """Equal for uses that can share a timer. A buzzer changes its own with every tone."""
        return self.hertz or self.owner


def check_wiring(config: Config, source: Source) -> None:
    check_screens(config, source)
    ports: dict[str, str] = {}
    for board in config.boards.values():
        at = ("boards", board.name)
        port = board.port.upper() if board.port.upper().startswith("COM") else board.port
        if port != "auto" and (first := ports.setdefault(port, board.name)) != board.name:
            where = f"`{first}` (line {source.line(('boards', first, 'port'))})"
            source.error((*at, "port"), f"Board {where} has this port. Give each its own, or auto.")
        devices = [d for d in config.targets_by_board[board.name] if not d.free]
        chip = CHIPS[board.model] if source.sound(at, "model") else None
        _check_board(board, chip, list(_uses(board, devices, source)), source)
        known = [d for d in devices if source.sound(("devices", d.name), "kind", "driver")]
        check_bus(board, chip, known, source)
        _check_devices(board, known, source)


def _check_devices(board: Board, devices: list[Device], source: Source) -> None:
    """Asks each device's own kind and driver."""
    earlier: dict[str, list[Device]] = {}
    for device in devices:
        at, driver = ("devices", device.name), device.declared_driver
        problems = [*expander_problems(device, board, source), *device.declared_kind.check(device)]
        if driver.check and source.sound(at, *driver.options):
            problems += driver.check(device, board, earlier.setdefault(driver.name, []))
            earlier[driver.name].append(device)
        for key, message, only_warns in problems:
            (source.warn if only_warns else source.error)((*at, key), message)


def _uses(board: Board, devices: list[Device], source: Source) -> Iterator[_Use]:
    for line, pin in board.i2c or ():
        if pin is not None:
            yield _Use(("boards", board.name, "i2c", line), "i2c", pin, "output")
    for device in devices:
        at = ("devices", device.name)
        known = source.sound(at, "kind", "driver")
        pulled, hertz = device.options.get("pull", "none") != "none", device.declared_driver.hertz
        for key, pin, use in device.pin_uses():
            sharers = (device.driver, key) if device.declared_options[key].shared else None
            yield _Use((*at, key), device.name, pin, use if known else None, pulled, hertz, sharers)
    for index, pin in enumerate(board.free_pins):
        yield _Use(("boards", board.name, "free_pins", index), "free_pins", pin, "output")


def _check_board(board: Board, chip: Chip | None, uses: list[_Use], source: Source) -> None:
    at = ("boards", board.name)
    link = board.link if source.sound(at, "link") else None
    if chip and link == "mqtt" and not chip.wifi:
        fix = f"Write `link: serial`, or `model: {board.model}_w` if that is what you have."
        source.error((*at, "link"), f"The {chip.title} has no Wi-Fi. {fix}")
    taken: dict[Pin, _Use] = {}
    for use in uses:
        pin = chip.led if chip and chip.led and use.pin == "LED" else use.pin
        if chip and (problem := _unfit(use, chip, link, uses)):
            source.error(use.path, problem)
        elif (first := taken.setdefault(pin, use)) is not use:
            if use.sharers and use.sharers == first.sharers:
                continue
            fix = "Take it out of free_pins." if use.owner == "free_pins" else "Use another pin."
            second = "again" if first.owner == use.owner else f"by `{use.owner}`"
            owners = f"by `{first.owner}` (line {source.line(first.path)}) and {second}"
            source.error(use.path, f"Pin {pin} of `{board.name}` is used {owners}. {fix}")
        elif chip and isinstance(pin, int) and pin in chip.cautions:
            source.warn(use.path, f"GPIO {pin} {chip.cautions[pin]}.")
        elif chip and pin in chip.usb:
            source.warn(use.path, f"GPIO {pin} is a USB line, so its USB socket will not work.")
    pwm = {pin: use for pin, use in taken.items() if isinstance(pin, int) and use.role == "pwm"}
    if chip and chip.pwm_timers:
        _check_timers(chip, chip.pwm_timers, list(pwm.values()), source)
    elif chip:
        _check_slices(chip, pwm, set(taken), source)


def _unfit(use: _Use, chip: Chip, link: str | None, uses: list[_Use]) -> str | None:
    """Why this pin cannot be used in this way, and which could."""
    pin = use.pin
    if pin == "LED":
        if chip.led is None:
            return f"The {chip.title} has no pin called LED. Write your board's GPIO number for it."
        if use.role == "pwm" and chip.led == "LED":
            return f"The {chip.title}'s LED is on the radio chip and cannot dim. Remove `driver`."
        return None
    if isinstance(pin, str):
        return None  # An expander's.
    analogue = chip.adc if link == "mqtt" else chip.adc | chip.adc2
    if pin not in chip.gpios:
        why = f"does not exist on the {chip.title}. Write the GPIO number, not the header position"
    elif pin in chip.reserved:
        why = f"{chip.reserved[pin]} on the {chip.title}"
    elif pin in chip.usb and link == "serial":
        why = f"carries the serial link (USB) on the {chip.title}"
    elif use.role == "analog" and pin not in analogue:
        why = "is on ADC2, which fails with Wi-Fi on" if pin in chip.adc2 else "has no usable ADC"
    elif pin in chip.input_only and use.role in ("output", "pwm"):
        why = f"is input-only on the {chip.title}, and this has to drive it"
    elif pin in chip.input_only and use.pulled:
        why = "has no pull resistor. Fit your own and remove `pull`, or move it"
    else:
        return None
    spare = (chip.adc if use.role == "analog" else chip.usable) - chip.cautions.keys() - {chip.led}
    return f"GPIO {pin} {why}. {_offer(spare - {other.pin for other in uses})}"


def _offer(pins: Iterable[int]) -> str:
    runs = groupby(enumerate(sorted(pins)), key=lambda item: item[1] - item[0])
    spans = [[pin for _, pin in run] for _, run in runs]
    words = [f"{span[0]}-{span[-1]}" if len(span) > 1 else span[0] for span in spans]
    return f"Use {listed(words)}." if words else "No suitable pin is left; use another board."


def _check_timers(chip: Chip, timers: int, uses: list[_Use], source: Source) -> None:
    frequencies: set[int | str] = set()
    for count, use in enumerate(uses, 1):
        if count > chip.pwm_channels:
            limit = f"{chip.pwm_channels} PWM outputs for dimmed LEDs, motors, servos and buzzers"
        elif len(frequencies | {use.frequency}) > timers:
            limit = f"{timers} PWM timers (LEDs and motors share one, servos one; a buzzer has one)"
        else:
            frequencies.add(use.frequency)
            continue
        fix = f"Move `{use.owner}` to another board."
        source.error(use.path, f"The {chip.title} has only {limit}. {fix}")


def _check_slices(chip: Chip, uses: dict[int, _Use], taken: set[Pin], source: Source) -> None:
    """A slice has one frequency and two outputs, and serves pins n, n+1, n+16 and n+17."""

    def rival(pin: int, use: _Use, among: dict[int, _Use]) -> int | None:
        for other, theirs in among.items():
            same_slice = other // 2 % 8 == pin // 2 % 8 and theirs is not use
            if same_slice and (other % 2 == pin % 2 or theirs.frequency != use.frequency):
                return other
        return None

    placed: dict[int, _Use] = {}
    for pin, use in uses.items():
        if (other := rival(pin, use, placed)) is None:
            placed[pin] = use
            continue
        harm = "copy each other's level" if other % 2 == pin % 2 else "retune each other"
        spare = (p for p in chip.usable - taken - {chip.led} if rival(p, use, uses) is None)
        first = uses[other]
        both = f"`{use.owner}` and `{first.owner}` (line {source.line(first.path)})"
        source.error(
            use.path,
            f"GPIO {pin} shares a PWM slice with GPIO {other}, so"
            f" {'the two' if first.owner == use.owner else both} would {harm}. {_offer(spare)}",
        )
