"""What an output asks of the sensors on its own board: a reading to trust, and `off_when`."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PATIENCE = 3
"""A reading expires after this many of its sensor's intervals."""
SHORTEST_LIFE_MS = 1000
"""A slow sensor can keep a fast one waiting for longer than three of its intervals."""


class Probe:
    """One measure of one sensor, in the units that people see."""

    def __init__(self, sensor: "Any", line: "list[Any]", now: int) -> None:
        """`sensor` is None if it could not be set up."""
        self.sensor = sensor
        self._index, self._gain, self._offset, self._low, self._high = line
        self._since = now
        interval = sensor.spec["interval"] if sensor else 0
        self._life: int = max(PATIENCE * interval, SHORTEST_LIFE_MS)

    def expires(self) -> int:
        read = self.sensor and self.sensor.revision
        since: int = self.sensor.read_at if read else self._since
        return since + self._life

    def pending(self, now: int) -> bool:
        """Whether its first reading is still to come, and not yet overdue."""
        return bool(self.sensor) and not self.sensor.revision and now < self.expires()

    def value(self, now: int) -> "float | None":
        """None if the reading has failed, has expired or is impossible."""
        values = self.sensor.values if self.sensor else None
        if not values or now >= self.expires() or values[self._index] is None:
            return None
        value: float = values[self._index] * self._gain + self._offset
        return value if self._low <= value <= self._high else None


class Conditions:
    """Each condition is a list of terms that must all be true: [probe, comparison, number].

    One without terms is kept by the bridge.
    """

    def __init__(self, conditions: "list[list[list[Any]]]", probes: "list[Probe]") -> None:
        self._conditions: list[list[tuple[Probe, str, float]]] = [
            [(probes[probe], sign, number) for probe, sign, number in terms] for terms in conditions
        ]

    def hold(self, now: int) -> "list[Any] | None":
        """Why the output must be off, and which condition says so."""
        for index, terms in enumerate(self._conditions):
            true = bool(terms)
            for probe, sign, number in terms:
                value = probe.value(now)
                if value is None:
                    return ["unread" if probe.pending(now) else "sensor_failed", index]
                true = true and (">" if value > number else "<" if value < number else "=") in sign
            if true:
                return ["off_when", index]
        return None

    def expires(self) -> int:
        return min(probe.expires() for terms in self._conditions for probe, _, _ in terms)
