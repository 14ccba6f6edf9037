"""What a board remembers through a power cut: the stops that it has applied, and its outputs."""

import json

from firmware.hardware import Hardware

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STATE_FILE = "state.json"


class Memory:
    def __init__(self, hardware: Hardware) -> None:
        self._hardware = hardware
        self.stops: list[int] = []
        """The last few generations that were applied, oldest first."""
        self.outputs: dict[str, Any] = {}
        """As in the file."""
        try:
            with hardware.open(STATE_FILE, "rb") as file:
                stored = json.loads(file.read())
            self.stops, self.outputs = list(stored["stops"]), dict(stored["outputs"])
        except (OSError, ValueError, KeyError, TypeError):
            pass
        self._stored_stops = self.stops

    def store(self, outputs: "dict[str, Any]") -> None:
        """Write it if it has changed. A board on which nothing outlives a reboot writes nothing.

        The stops and the outputs share one file, so that a cut keeps both or neither.
        """
        if outputs == self.outputs and (not outputs or self.stops == self._stored_stops):
            return
        with self._hardware.open(STATE_FILE + ".new", "wb") as file:
            file.write(json.dumps({"stops": self.stops, "outputs": outputs}).encode())
        self._hardware.rename(STATE_FILE + ".new", STATE_FILE)
        self.outputs, self._stored_stops = outputs, self.stops
