"""A switch, a button or any other input that is high or low."""

from collections.abc import Iterator, Sequence

from bridge.devices import Board, Device, Driver, Option, Trait, options
from bridge.devices.driver import Problem
from bridge.devices.fake import Fake, Spec
from bridge.devices.pins import CHIPS
from bridge.forms import keys


class FakeSwitch(Fake):
    """Feels the level of its pin. At the level of its pull resistor, the switch is open."""

    SPANS = ((0, 0, 1),)

    @classmethod
    def as_felt(cls, spec: "Spec", value: float) -> float:
        return int(bool(value) != spec.get("active_low", False))

    def level(self) -> "int | None":
        pin, pulled_up = self.spec["pin"], self.spec["pull"] == "up"
        level = int(self.felt()[0]) if pin in self.wiring.inputs else int(pulled_up)
        # An expander may pull up whether it is asked to or not.
        return None if level == pulled_up and (pulled_up or isinstance(pin, int)) else level


def check(device: Device, board: Board, earlier: Sequence[Device]) -> Iterator[Problem]:
    chip = CHIPS[board.model]
    if chip.leaky_inputs and device.options["pull"] == "down" and isinstance(device.pin, int):
        yield Problem(
            "pull",
            f"A {chip.title}'s own pull-down can stick high (erratum RP2350-E9). The firmware works"
            " round that, but the cure is a resistor of 8.2 kΩ or less from the pin to ground.",
            only_warns=True,
        )


DIGITAL = Driver(
    "digital",
    kinds=("sensor",),
    firmware=("digital",),
    fake=FakeSwitch,
    traits={Trait.BINARY},
    options={
        "pin": options.any_pin("input"),
        "active_low": options.ACTIVE_LOW,
        "pull": Option(
            keys.one_of(("up", "down", "none")),
            "A digital input's pull resistor.",
            default="none",
            sent=True,
        ),
        "measure": options.MEASURE,
    },
    check=check,
    measures={"state": ""},
)
