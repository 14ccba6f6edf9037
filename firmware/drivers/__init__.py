"""One file for each driver, each with a class `Driver(spec, model, hardware)`.

An output's driver is idle from the start: `firmware/output.py` says what it provides. A sensor's is
an `Input`. What several devices use, such as a bus, is found in `hardware.shared`.

No call may take more than 50 ms, since a stop waits for it, and none raises at start for a chip
that is merely missing.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Any

    from firmware.hardware import Hardware
    from firmware.settings import Spec

    Steps = Generator[int, None, list[float]]


class Failure(Exception):
    """A chip has failed. Its arguments are a reason that the bridge can word and perhaps a fact.

    The reasons: missing, checksum, stuck, range, wrong_chip, several, unsettled.
    """


class Part:
    def __init__(self, spec: "Spec", model: str, hardware: "Hardware") -> None:
        self.spec = spec
        self.model = model
        self.hardware = hardware
        self.machine = hardware.module("machine")
        self.bus: Any = hardware.shared[spec["bus"]] if "bus" in spec else None
        self.start()

    def start(self) -> None:
        pass

    def release(self) -> None:
        pass

    def expander_pin(self) -> "Any":
        """What stands in for a `Pin` such as "bank.0". None for a pin of the board's own."""
        name, dot, number = str(self.spec["pin"]).rpartition(".")
        return self.hardware.shared[name].pin(int(number)) if dot else None


class Input(Part):
    """A sensor. It has either `sample`, or `measure` if it has to wait for its chip."""

    BLOCKS = 0
    """The most milliseconds that one step of a reading takes."""
    _steps: "Steps | None" = None

    def sample(self) -> "list[float] | int":
        """The values, or else the milliseconds after which to ask again. Raises if it failed."""
        steps, self._steps = self._steps or self.measure(), None
        try:
            wait = next(steps)
        except StopIteration as end:
            values: list[float] = end.value
            return values
        self._steps = steps
        return wait

    def measure(self) -> "Steps":
        """A generator that yields each wait in milliseconds, and returns the values."""
        raise NotImplementedError

    def stirred(self) -> bool:
        """Whether an interrupt asks for a sample now."""
        return False


def within(value: float, low: float, high: float) -> float:
    if not low <= value <= high:
        raise Failure("range")
    return value
