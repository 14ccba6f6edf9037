"""A Zigbee device behind Zigbee2MQTT, whose cache is not always the device's own state."""

import asyncio
import json
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from bridge.backends.fakes.base import FakeGear, Output
from bridge.devices.broker import Broker
from bridge.devices.colors import from_xy, to_xy

_NETWORKS: WeakKeyDictionary[Broker, dict[str, dict[str, Any]]] = WeakKeyDictionary()
"""One Zigbee2MQTT lists every device, so the fakes on one connection share a list."""


class FakeZigbee(FakeGear):
    ADDRESS = "endpoint"

    def start(self) -> None:
        self.optimistic = True
        self.deaf = False
        """It acknowledges a `set`, and does nothing."""
        self.on_time = "obeyed"
        """Or "ignored", or "fatal" for a model that then ignores the whole command."""
        self.cache: dict[str, Any] = {"linkquality": 120, "power_on_behavior": "previous"}
        self._base = self.devices[0].options["base_topic"]
        self._name = f"{self._base}/{self.topic}"
        self.listen(f"{self._name}/set", self._set)
        self.listen(f"{self._name}/get", lambda topic, payload: self._report())
        network = _NETWORKS.setdefault(self.broker, {})
        network[self.topic] = {
            "friendly_name": self.topic,
            "definition": {"exposes": self._exposes()},
        }
        self.say(f"{self._base}/bridge/devices", list(network.values()), retain=True)

    def announce(self) -> None:
        self._report()

    def sensed(self) -> None:
        self._report()

    def restart_hub(self) -> None:
        self.say(f"{self._base}/bridge/state", {"state": "offline"}, retain=True)
        self.say(f"{self._base}/bridge/state", {"state": "online"}, retain=True)
        self.say(self._name, self.cache)

    def _set(self, topic: str, payload: str) -> None:
        order = json.loads(payload)
        timed = "on_time" in order and not any(key.startswith("brightness") for key in order)
        if timed and self.on_time == "fatal":
            return
        for endpoint, output in self.outputs.items():
            end = f"_{endpoint}" if endpoint else ""
            if not self.deaf:
                self._apply(
                    output,
                    {key.removesuffix(end): order[key] for key in order if key.endswith(end)},
                )
            if timed and f"state{end}" in order and self.on_time == "obeyed":
                # As the Zigbee cluster library has it, a timer is only ever lengthened.
                left = (
                    output.timer.when() - asyncio.get_running_loop().time() if output.timer else 0
                )
                output.after(max(order["on_time"], left), partial(self._timer_ends, output))
        if self.optimistic and not timed:
            self.cache |= order
            self.say(self._name, self.cache)

    def _apply(self, output: Output, order: dict[str, Any]) -> None:
        if "brightness" in order:
            output.level, output.on = round(order["brightness"] / 2.54), True
        if "color" in order:
            output.rgb = tuple(bytes.fromhex((from_xy(**order["color"]) or "#ffffff")[1:]))
        if "state" in order:
            output.on = {"ON": True, "OFF": False, "TOGGLE": not output.on}[order["state"]]
        if not output.on:
            output.after(None)

    def _timer_ends(self, output: Output) -> None:
        output.on = False
        self._report()

    def _report(self) -> None:
        for endpoint, output in self.outputs.items():
            end = f"_{endpoint}" if endpoint else ""
            self.cache[f"state{end}"] = "ON" if output.on else "OFF"
            if output.dims:
                self.cache[f"brightness{end}"] = round(output.level * 2.54)
            if output.has_color:
                x, y = to_xy("#" + bytes(output.rgb).hex())
                self.cache[f"color{end}"] = {"x": x, "y": y}
        self.cache |= self._sensed()
        self.say(self._name, self.cache)

    def _sensed(self) -> dict[str, Any]:
        sensed: dict[str, Any] = {}
        for measure, value in self.readings.items():
            if measure == "state":
                sensed["contact"] = None if value is None else not value
            else:
                sensed["soil_moisture" if measure == "moisture" else measure] = value
        return sensed

    def _exposes(self) -> list[dict[str, Any]]:
        # What runs on the mains can be asked. What has a battery is asleep.
        access = 5 if self.outputs else 1
        exposes: list[dict[str, Any]] = [
            {"property": key, "access": access} for key in self._sensed()
        ]
        for endpoint, output in self.outputs.items():
            names = ["state"] + ["brightness"] * output.dims + ["color"] * output.has_color
            end = f"_{endpoint}" if endpoint else ""
            features = [{"name": name, "property": name + end, "access": 7} for name in names]
            exposes.append({"type": "light" if output.dims else "switch", "features": features})
        return exposes
