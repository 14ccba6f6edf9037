"""A Shelly of the second generation, from its documented RPC."""

import json
from typing import Any

from bridge.backends.fakes.base import FakeGear, Output

_METERED = {"power": "apower", "voltage": "voltage", "current": "current"}
_SENSORS = {"Temperature": ("temperature", "tC"), "Humidity": ("humidity", "rh")}


class FakeShelly(FakeGear):
    def start(self) -> None:
        self.config: dict[str, Any] = {"initial_state": "restore_last", "auto_off": False}
        self.mute = False
        """It obeys, and does not answer."""
        self.listen(f"{self.topic}/rpc", self._obey)
        self.announce()

    def announce(self) -> None:
        self.say(f"{self.topic}/online", "true", retain=True)

    def sensed(self) -> None:
        if "state" in self.readings:
            self._notify("input:0", {"state": bool(self.readings["state"])})

    def press(self, channel: int = 0) -> None:
        """Its wall switch."""
        self._switch(channel, not self.outputs[channel].on)

    def _obey(self, topic: str, payload: str) -> None:
        request = json.loads(payload)
        component, _, verb = request["method"].partition(".")
        params = request.get("params", {})
        channel = params.get("id")
        output, status = self.outputs.get(channel), self._status(component, channel)
        if status is None:
            answer = {"error": {"code": 404, "message": f"No handler for {request['method']}"}}
        elif verb == "Set" and output:
            answer = {"result": {"was_on": output.on}}
            output.level = params.get("brightness", output.level)
            output.rgb = tuple(params.get("rgb", output.rgb))
            self._switch(channel, params["on"], params.get("toggle_after"))
        else:
            answer = {"result": self.config if verb == "GetConfig" else status}
        if not self.mute:
            head = {"id": request["id"], "src": self.topic, "dst": request["src"]}
            self.say(f"{request['src']}/rpc", head | answer)

    def _switch(self, channel: int, on: bool, flip_after: float | None = None) -> None:
        output = self.outputs[channel]
        output.on = on
        output.after(flip_after, lambda: self._switch(channel, not on))
        self._notify(f"{_component(output).lower()}:{channel}", {"output": on})

    def _status(self, component: str, channel: int) -> dict[str, Any] | None:
        readings, output = self.readings, self.outputs.get(channel)
        if component == "Input" and "state" in readings:
            return {"state": None if readings["state"] is None else bool(readings["state"])}
        if component in _SENSORS and _SENSORS[component][0] in readings:
            return {_SENSORS[component][1]: readings[_SENSORS[component][0]]}
        if component != (_component(output) if output else "PM1"):
            return None
        status: dict[str, Any] = {key: readings[m] for m, key in _METERED.items() if m in readings}
        if (energy := readings.get("energy")) is not None:
            status["aenergy"] = {"total": energy * 1000}
        if output:
            status["output"] = output.on
            status |= {"brightness": output.level} if output.dims else {}
            status |= {"rgb": list(output.rgb)} if output.has_color else {}
            status |= {"timer_started_at": 1.0, "timer_duration": 1.0} if output.timer else {}
        return status

    def _notify(self, key: str, change: dict[str, Any]) -> None:
        if not self.mute:
            event = {"src": self.topic, "method": "NotifyStatus", "params": {"ts": 1, key: change}}
            self.say(f"{self.topic}/events/rpc", event)


def _component(output: Output) -> str:
    return "RGB" if output.has_color else "Light" if output.dims else "Switch"
