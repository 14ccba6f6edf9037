"""A Tasmota device, from its documented commands."""

import re
from typing import Any

from bridge.backends.fakes.base import FakeGear

_CHIPS = {
    "ENERGY": {"power": "Power", "energy": "Total", "voltage": "Voltage", "current": "Current"},
    "BME280": {"temperature": "Temperature", "humidity": "Humidity", "pressure": "Pressure"},
    "BH1750": {"illuminance": "Illuminance"},
    "SCD40": {"co2": "CarbonDioxide"},
    "CHIRP": {"moisture": "Moisture"},
}


class FakeTasmota(FakeGear):
    def start(self) -> None:
        self.settings = {"PowerOnState": 3, "PulseTime": 0, "SetOption4": 0, "SetOption8": 0}
        self.words = ["OFF", "ON"]
        self.knows_timed_power = True
        self.listen(self._path("cmnd", "+"), self._obey)
        self.announce()

    def announce(self) -> None:
        self.say(self._path("tele", "LWT"), "Online", retain=True)
        relays = [self.outputs.get(channel) for channel in range(1, 9)]
        config = {
            "t": self.topic,
            "ft": self.devices[0].options["full_topic"] + "/",
            "fn": [self.topic] + [None] * 7,
            "rl": [0 if output is None else 1 + output.dims for output in relays],
            "lt_st": max((3 if o.has_color else int(o.dims) for o in relays if o), default=0),
        }
        own = f"tasmota/discovery/{self.topic.encode().hex().upper()[-12:]}"
        self.say(f"{own}/config", config, retain=True)
        self.say(f"{own}/sensors", {"sn": self._sensors(), "ver": 1}, retain=True)

    def sensed(self) -> None:
        self.say(self._path("tele", "SENSOR"), self._sensors())

    def press(self, channel: int = 1) -> None:
        """Its own button."""
        self._power(channel, not self.outputs[channel].on)

    def _obey(self, topic: str, payload: str) -> None:
        found = re.fullmatch(r"([a-z]*)([0-9]*)", topic.rpartition("/")[2].lower())
        name, index = found.groups() if found else ("", "")
        channel = int(index or 1)
        output = self.outputs.get(channel)
        light = next((output for output in self.outputs.values() if output.dims), None)
        if name == "power" and output:
            wanted = {"ON": True, "OFF": False, "TOGGLE": not output.on}
            self._power(channel, wanted.get(payload.upper(), output.on))
        elif name == "timedpower" and output and self.knows_timed_power:
            if payload:
                output.after(max(50, int(payload)) / 1000, lambda: self._power(channel, False))
                self._power(channel, True)
            else:
                if index:
                    output.after(None)
                self._result({"TimedPower": "Done" if index else "Empty"})
        elif name == "dimmer" and light:
            light.level, light.on = int(payload), True
            self._result(self._state())
        elif name == "color" and light and light.has_color:
            rgb = bytes.fromhex(payload.lstrip("#"))
            light.rgb = tuple(round(part * 255 / max(rgb)) for part in rgb)
            light.level, light.on = round(max(rgb) / 2.55), True
            self._result(self._state())
        elif name == "status":
            self.say(self._path("stat", "STATUS10"), {"StatusSNS": self._sensors()})
        else:
            pulse = {"Set": self.settings["PulseTime"], "Remaining": 0}
            answers: dict[str, dict[str, Any]] = {
                "state": {"UptimeSec": 1, **self._state()},
                "statetext": {"StateText1": self.words[0], "StateText2": self.words[1]},
                "poweronstate": {"PowerOnState": self.settings["PowerOnState"]},
                "pulsetime": {f"PulseTime{channel}": pulse},
            }
            self._result(answers.get(name, {"Command": "Unknown"}))

    def _power(self, channel: int, on: bool) -> None:
        on = self.outputs[channel].on = on or self.settings["PowerOnState"] == 4
        self._result({self._key(channel): self.words[on]})
        self.say(self._path("stat", self._key(channel)), self.words[on])

    def _key(self, channel: Any) -> str:
        return "POWER" if list(self.outputs) == [1] else f"POWER{channel}"

    def _state(self) -> dict[str, Any]:
        state: dict[str, Any] = {}
        for channel, output in self.outputs.items():
            state[self._key(channel)] = self.words[output.on]
            if output.dims:
                state["Dimmer"] = output.level
            if output.has_color:
                dimmed = bytes(round(part * output.level / 100) for part in output.rgb)
                state["Color"] = dimmed.hex().upper()
        return state

    def _sensors(self) -> dict[str, Any]:
        readings, fahrenheit = dict(self.readings), self.settings["SetOption8"]
        if fahrenheit and (celsius := readings.get("temperature")) is not None:
            readings["temperature"] = round(celsius * 1.8 + 32, 1)
        named = next(filter(None, (device.options["chip"] for device in self.devices)), None)
        chips: dict[str, Any] = {}
        for chip, fields in _CHIPS.items():
            if values := {field: readings[m] for m, field in fields.items() if m in readings}:
                chips.setdefault(named or chip, {}).update(values)
        return {"ESP32": {"Temperature": 53.3}, **chips, "TempUnit": "F" if fahrenheit else "C"}

    def _result(self, answer: dict[str, Any]) -> None:
        last = next(iter(answer)).upper() if self.settings["SetOption4"] else "RESULT"
        self.say(self._path("stat", last), answer)

    def _path(self, prefix: str, rest: str) -> str:
        layout = self.devices[0].options["full_topic"]
        return f"{layout.replace('%prefix%', prefix).replace('%topic%', self.topic)}/{rest}"
