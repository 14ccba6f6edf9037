"""The HC-SR04 ultrasonic range finder."""

from bridge.devices import Driver, options
from bridge.devices.fake import Changes, Fake, PinId, Spec


class FakeSonar(Fake):
    SPANS = ((100, 2, 400),)

    @classmethod
    def place(cls, spec: "Spec") -> "PinId":
        pin: int = spec["echo_pin"]
        return pin

    def power_on(self) -> None:
        self._high_since: float | None = None

    def attach(self) -> None:
        self.wiring.lines[self.spec["pin"]] = self.wiring.lines[self.spec["echo_pin"]] = self

    def level(self) -> "int | None":
        return 0

    def edge(self, level: "int | None", us: float) -> "dict[int, Changes]":
        since, self._high_since = self._high_since, us if level else None
        if since is None or us - since < 10 or self.broken():
            return {}
        return {self.spec["echo_pin"]: [(450, 1), (450 + round(self.felt()[0] * 58.3), 0)]}


HCSR04 = Driver(
    "hcsr04",
    kinds=("sensor",),
    firmware=("hcsr04",),
    fake=FakeSonar,
    options={
        "pin": options.pin("output", "The trigger pin of an hcsr04."),
        "echo_pin": options.pin("input", "The echo pin of an hcsr04."),
        "measure": options.MEASURE,
    },
    measures={"distance": "cm"},
)
