"""Shelly relays, lights and meters of the second generation or later, by RPC over MQTT.

`Set` answers with the state from before it, so the proof is the status that is asked for next.
"""

import itertools
import json
import secrets
from collections.abc import Iterator, Sequence
from typing import Any

from bridge.backends.fakes.shelly import FakeShelly
from bridge.commands import LONGEST_RUN, DeviceState, Note, Refusal, Trait, format_duration
from bridge.devices import Device, Option
from bridge.devices.broker import Broker, JsonReader, Message, dig, number
from bridge.devices.colors import brightest
from bridge.devices.mqtt_gear import Json, MqttGear
from bridge.devices.via import TOPIC, Absent, Announced, Via, Wanted
from bridge.forms import keys

_LIGHTS = ("Light", "RGB", "RGBW", "RGBCCT", "CCT", "Switch")
_METERS = ("Switch", "PM1", "Light", "RGB", "RGBW")
_MEASURES: dict[str, tuple[tuple[str, ...], tuple[str, ...], float]] = {
    "power": (_METERS, ("apower",), 1),
    "voltage": (_METERS, ("voltage",), 1),
    "current": (_METERS, ("current",), 1),
    "energy": (_METERS, ("aenergy", "total"), 1000),
    "temperature": (("Temperature",), ("tC",), 1),
    "humidity": (("Humidity",), ("rh",), 1),
}
"""The components that may have each, its place in their status, and what to divide it by."""


class Shelly(MqttGear):
    def attach(self, broker: Broker) -> None:
        super().attach(broker)
        self._source = f"pintalk/reply/{secrets.token_hex(6)}"
        self._ids = itertools.count(1)
        self._found: dict[tuple[str, tuple[str, ...]], str] = {}
        self.listen(f"{self._source}/rpc", self._reply)
        self.listen(f"{self.topic}/events/rpc", self._event)
        self.listen(f"{self.topic}/online", self._online)
        self.beware_retained(f"{self.topic}/rpc")
        self.beware_retained(f"{self.topic}/command/#")

    async def read(self, device: Device) -> DeviceState:
        if not device.has(Trait.READS):
            return _output(device, (await self._status(device, _outputs(device)))[1])
        if device.has(Trait.BINARY):
            on = (await self._status(device, ("Input",)))[1].get("state")
            known = isinstance(on, bool)
            return DeviceState(readings={"state": int(bool(on))} if known else {}, failed=not known)
        readings = {}
        statuses: dict[tuple[str, ...], Json] = {}
        for measure in device.measures:
            components, path, scale = _MEASURES.get(measure, ((), (), 1))
            if components and components not in statuses:
                statuses[components] = (await self._status(device, components))[1]
            if (value := number(dig(statuses.get(components), *path))) is None:
                return DeviceState(failed=True)
            readings[measure] = round(value / scale, 4)
        return DeviceState(readings=readings)

    async def switch(self, device: Device, wanted: Wanted) -> DeviceState:
        components = _outputs(device)
        component = self._found.get((device.name, components))
        component = component or (await self._status(device, components))[0]
        if wanted.color and "RGB" not in component:
            raise Refusal(Note("no_color", device=device.name))
        if wanted.level not in (None, 100) and component == "Switch":
            raise Refusal(Note("on_or_off_only", device=device.name))
        params: Json = {"on": wanted.on}
        if wanted.level and component != "Switch":
            params["brightness"] = wanted.level
        if wanted.color:
            params["rgb"] = list(bytes.fromhex(wanted.color[1:]))
        if wanted.on and wanted.seconds:  # with an off, it would switch it on later
            params["toggle_after"] = round(wanted.seconds, 2)
        answer = await self._call(device, f"{component}.Set", params)
        if "error" in answer:
            said = str(dig(answer, "error", "message"))[:100]
            raise Refusal(Note("gear_refused", device=device.name, reason=said))
        status = (await self._status(device, components))[1]
        timed = wanted.seconds if "timer_started_at" in status else None
        return _output(device, status, timed)

    async def inspect(self, device: Device) -> list[str]:
        found = await super().inspect(device)
        if device.has(Trait.READS):
            return found
        component, status = await self._status(device, _outputs(device))
        config = (await self._call(device, f"{component}.GetConfig")).get("result")
        if errors := status.get("errors"):
            found.append(f"It reports {str(errors)[:100]}.")
        if device.max_on and dig(config, "initial_state") not in (None, "off"):
            fix = "Set its action on power on to off."
            found.append(f"It can come back on after a power cut, with no timer. {fix}")
        if dig(config, "auto_on"):
            found.append("Its auto on timer switches it back on after every off. Turn that off.")
        delay = number(dig(config, "auto_off_delay")) if dig(config, "auto_off") else None
        if delay and not (device.max_on and delay >= device.max_on):
            found.append(
                f"Its auto off timer ends every run after {format_duration(delay)}. Turn that off,"
                f" or write `max_on: {format_duration(delay)}` if it is meant."
            )
        return found

    async def _status(self, device: Device, components: tuple[str, ...]) -> tuple[str, Json]:
        """From the first of these components that it has."""
        known = self._found.get((device.name, components))
        for component in [known] if known else components:
            status = (await self._call(device, f"{component}.GetStatus")).get("result")
            if isinstance(status, dict):
                self._found[device.name, components] = component
                return component, status
        self._found.pop((device.name, components), None)
        raise Absent

    async def _call(self, device: Device, method: str, params: Json | None = None) -> Json:
        id_ = next(self._ids)
        request = {"id": id_, "src": self._source, "method": method}
        request["params"] = {"id": device.options["channel"], **(params or {})}
        topic = f"{self.topic}/rpc"
        starts = bool(params and params["on"])
        return await self.ask(
            topic, json.dumps(request), lambda data: data.get("id") == id_, once=starts
        )

    def _reply(self, message: Message) -> None:
        if not message.retained and (data := self.json.read(message)) is not None:
            self.answer(data)

    def _event(self, message: Message) -> None:
        """These are partial, and some firmware sends them half a minute late. So it is asked."""
        params = None if message.retained else dig(self.json.read(message), "params")
        parts = params.values() if isinstance(params, dict) else ()
        if any(dig(part, key) is not None for part in parts for key in _SWITCHING):
            self.host.stirred()

    def _online(self, message: Message) -> None:
        if message.text == "false":
            self.host.gone()
        else:
            self.host.stirred()


_SWITCHING = ("output", "brightness", "rgb", "state")


def _outputs(device: Device) -> tuple[str, ...]:
    return _LIGHTS if device.has(Trait.LEVEL) else ("Switch",)


def _output(device: Device, status: Json, remaining: float | None = None) -> DeviceState:
    if not isinstance(on := status.get("output"), bool):
        raise ValueError("a status with no output")
    level = number(status.get("brightness")) if device.has(Trait.LEVEL) else None
    rgb = [number(dig(status, "rgb", index)) or 0 for index in range(3)]
    return DeviceState(
        on=on,
        level=None if level is None else round(level) * on,
        color=brightest(rgb) if device.has(Trait.COLOR) else None,
        remaining=remaining,
    )


def announced(messages: Sequence[Message]) -> Iterator[Announced]:
    """Unasked, a Shelly says only that it is there. What it has shows once that changes."""
    reader = JsonReader()
    seen: dict[str, dict[str, Any]] = {}
    for message in messages:
        topic, _, rest = message.topic.partition("/")
        if rest == "online":
            if topic.startswith("shelly") and message.text in ("true", "false"):
                seen.setdefault(topic, {})
        elif isinstance(params := dig(reader.read(message), "params"), dict):
            seen.setdefault(topic, {}).update(params)
    for topic, params in seen.items():
        parts = [(*key.partition(":")[::2], status) for key, status in params.items()]
        outputs = [part for part in parts if part[0] in _KINDS and part[1][:3].isdecimal()]
        for component, channel, status in outputs or [("switch", "0", None)]:
            shared: Json = {"via": "shelly", "topic": topic}
            shared |= {"channel": int(channel[:3])} if channel != "0" else {}
            yield Announced(topic, _KINDS[component] | shared)
            if dig(status, "apower") is not None:
                yield Announced(f"{topic} power", {"kind": "sensor"} | shared)


_KINDS: dict[str, Json] = {
    "switch": {"kind": "relay"},
    **{name: {"kind": "led", "driver": "dimmer"} for name in ("light", "cct")},
    **{name: {"kind": "led"} for name in ("rgb", "rgbw", "rgbcct")},
}

SHELLY = Via(
    "shelly",
    gear=Shelly,
    options={
        "topic": TOPIC,
        "channel": Option(keys.whole(0, 255), "Which of its outputs, from 0.", default=0),
    },
    longest_timer=LONGEST_RUN,
    timer_caveat="but perhaps not through a power cut",
    announces_on=("+/online", "+/events/rpc"),
    announced=announced,
    fake=FakeShelly,
)
