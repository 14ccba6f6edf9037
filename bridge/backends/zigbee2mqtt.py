"""Zigbee plugs, bulbs and sensors, through Zigbee2MQTT.

By default it echoes what was asked for, whatever the device made of it, and no field tells an
echo from a report. So only a second message, after a `get` that followed the first, is proof.
"""

import asyncio
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from bridge.backends.fakes.zigbee2mqtt import FakeZigbee
from bridge.commands import DeviceState, Note, Refusal, Trait
from bridge.devices import Device, Option
from bridge.devices.broker import MAX_LISTING, Broker, JsonReader, Message, dig, number
from bridge.devices.colors import from_xy, to_xy
from bridge.devices.mqtt_gear import Json, MqttGear
from bridge.devices.via import TOPIC, TOPIC_FORM, UNITS, Absent, Announced, Via, Wanted
from bridge.forms import keys

BASE = "zigbee2mqtt"
LONGEST_TIMER = 6553
"""Seconds: `on_time` goes over the air as 16 bits of tenths."""
REPLAY = 2.0
"""Seconds after its start during which Zigbee2MQTT publishes its cache as though it were news."""
_ECHO = 0.3
_GETTABLE = 4
_PROPERTIES = {"moisture": "soil_moisture"}
_INPUTS = {"contact": "door", "occupancy": "motion", "presence": "motion", "water_leak": "leak"}
_LISTINGS = JsonReader(MAX_LISTING)


class Zigbee(MqttGear):
    def attach(self, broker: Broker) -> None:
        super().attach(broker)
        base = self.devices[0].options["base_topic"]
        self._name = f"{base}/{self.topic}"
        self._features: dict[str, Json] | None = None
        """By property, once Zigbee2MQTT has listed this device."""
        self._listed = True
        self._timers: dict[str, float] = {}
        self._confirmed: dict[str, DeviceState] = {}
        self._absent: dict[str, str] = {}
        self._replay_ends = -math.inf
        self.listen(self._name, self._heard)
        self.listen(f"{self._name}/availability", self._availability)
        self.listen(f"{base}/bridge/state", self._availability)
        self.listen(f"{base}/bridge/devices", self._listing)
        self.beware_retained(f"{self._name}/set/#")

    async def read(self, device: Device) -> DeviceState | None:
        if self._absent or not self._listed:
            raise ConnectionError(next(iter(self._absent.values()), _NOT_LISTED))
        await asyncio.sleep(max(0, self._replay_ends - _now()))
        if not device.has(Trait.READS):
            if self._lacks(_key(device, "state")):
                raise Absent
            state = _output(device, await self._get(device))
            if state != self._confirmed.get(
                device.name
            ):  # perhaps the echo of someone else's order
                state = self._confirmed[device.name] = _output(device, await self._get(device))
            return state
        asked = {key: "" for key in map(_property, device.measures) if self._gettable(key)}
        if not asked:
            return None
        data = await self.ask(
            f"{self._name}/get", json.dumps(asked), lambda data: asked.keys() & data
        )
        return _readings(device, data) or DeviceState(failed=True)

    async def switch(self, device: Device, wanted: Wanted) -> DeviceState:
        state, brightness, color = (_key(device, key) for key in ("state", "brightness", "color"))
        if self._lacks(state):
            raise Absent
        if wanted.color and self._lacks(color):
            raise Refusal(Note("no_color", device=device.name))
        if wanted.level not in (None, 100) and self._lacks(brightness):
            raise Refusal(Note("on_or_off_only", device=device.name))
        look: Json = {}
        if wanted.level and device.has(Trait.LEVEL) and not self._lacks(brightness):
            look[brightness] = max(1, round(wanted.level * 2.54))
        if wanted.color:
            look[color] = dict(zip("xy", to_xy(wanted.color), strict=True))
        power: Json = {state: "ON" if wanted.on else "OFF"}
        orders = [power | look]
        if timed := wanted.seconds and wanted.seconds <= LONGEST_TIMER:
            # A light drops `on_time` if its brightness is in the same message.
            orders = [power | {"on_time": math.ceil(wanted.seconds or 0)}, look]
        await self._set(device, *orders)
        while not _agrees(data := await self._get(device), power, look):
            await asyncio.sleep(_ECHO)
            if not wanted.on:
                await self._set(device, power)
        self._confirmed[device.name] = found = _output(device, data)
        if timed:
            self._timers[device.name] = _now() + (wanted.seconds or 0)
        # Only an off takes a timer back.
        left = self._timers.get(device.name, 0) - _now()
        return replace(found, remaining=left if found.on and left > 0 else None)

    async def _set(self, device: Device, *orders: Json) -> None:
        for order in filter(None, orders):
            with self.expecting(lambda data: _key(device, "state") in data) as echo:
                self.send(f"{self._name}/set", json.dumps(order))
                await asyncio.wait([echo], timeout=_ECHO)
            if not echo.done():
                await self._get(device)  # an echo that is late would pass for the answer to this

    async def inspect(self, device: Device) -> list[str]:
        found = await super().inspect(device)
        if device.has(Trait.READS):
            keys = [] if device.has(Trait.BINARY) else map(_property, device.measures)
            return found + [f"It has no `{key}`." for key in keys if self._lacks(key)]
        after_cut = (await self._get(device)).get(_key(device, "power_on_behavior"))
        if device.max_on and after_cut not in (None, "off"):
            fix = "Set its power_on_behavior to off."
            found.append(f"It can come back on after a power cut, with no timer. {fix}")
        return found

    async def _get(self, device: Device) -> Json:
        state = _key(device, "state")
        looks = (_key(device, key) for key in ("brightness", "color"))
        asked = {state: ""} | {key: "" for key in looks if self._gettable(key)}
        return await self.ask(
            f"{self._name}/get", json.dumps(asked), lambda data: data.get(state) in ("ON", "OFF")
        )

    def _lacks(self, key: str) -> bool:
        return self._features is not None and key not in self._features

    def _gettable(self, key: str) -> bool:
        return bool(int(number(dig(self._features, key, "access")) or 0) & _GETTABLE)

    def _heard(self, message: Message) -> None:
        replayed = message.retained or _now() < self._replay_ends
        if replayed or (data := self.json.read(message)) is None:
            return
        for device in self.devices:
            if device.has(Trait.READS):
                if state := _readings(device, data):
                    self.host.report(device, state)
            elif (said := data.get(_key(device, "state"))) in ("ON", "OFF"):
                if said == "OFF":
                    self._timers.pop(device.name, None)
                self.host.hint(device, _output(device, data))
        self.answer(data)

    def _availability(self, message: Message) -> None:
        of_hub = message.topic.endswith("/bridge/state")
        if "offline" in message.text:
            reason = "Zigbee2MQTT is not running." if of_hub else "It is off the Zigbee network."
            self._absent[message.topic] = reason
            self.host.gone(reason)
        elif "online" in message.text:
            self._absent.pop(message.topic, None)
            if of_hub and not message.retained:
                self._replay_ends = _now() + REPLAY
            self.host.stirred()

    def _listing(self, message: Message) -> None:
        if (listing := _LISTINGS.read(message, list)) is None:
            return
        own = next((each for each in listing if dig(each, "friendly_name") == self.topic), None)
        self._listed = own is not None
        self._features = {str(f["property"]): f for _, f in _features(own)} or None
        self.host.stirred()


_NOT_LISTED = "Zigbee2MQTT has no device of that name. A group will not do: it cannot answer."


def _now() -> float:
    return asyncio.get_running_loop().time()


def _key(device: Device, name: str) -> str:
    endpoint = device.options["endpoint"]
    return f"{name}_{endpoint}" if endpoint else name


def _property(measure: str) -> str:
    return _PROPERTIES.get(measure, measure)


def _agrees(data: Json, power: Json, look: Json) -> bool:
    """A bulb may round a level, and moves a colour into its own gamut."""
    levels = ((number(data.get(key)), asked) for key, asked in look.items() if number(asked))
    close = all(found is not None and abs(found - asked) <= 3 for found, asked in levels)
    return close and all(data.get(key) == asked for key, asked in power.items())


def _output(device: Device, data: Json) -> DeviceState:
    on = data.get(_key(device, "state")) == "ON"
    level = number(data.get(_key(device, "brightness"))) if device.has(Trait.LEVEL) else None
    x, y = (number(dig(data, _key(device, "color"), axis)) for axis in "xy")
    return DeviceState(
        on=on,
        level=None if level is None else max(1, round(level / 2.54)) * on,
        color=from_xy(x, y) if x and y and device.has(Trait.COLOR) else None,
    )


def _readings(device: Device, data: Json) -> DeviceState | None:
    if device.has(Trait.BINARY):
        for key in _INPUTS:
            if isinstance(value := data.get(key), bool):
                # An input that is on means open, and `contact` is true while a door is shut.
                return DeviceState(readings={"state": int(value != (key == "contact"))})
        return None
    readings = {name: number(data.get(_key(device, _property(name)))) for name in device.measures}
    known = {name: value for name, value in readings.items() if value is not None}
    return DeviceState(readings=known) if len(known) == len(readings) else None


def _features(entry: Any) -> Iterator[tuple[Json, Json]]:
    """Each property that a device exposes, with the light or switch that it is part of."""
    exposes = dig(entry, "definition", "exposes")
    for exposed in exposes if isinstance(exposes, list) else ():
        inner = dig(exposed, "features")
        for feature in (exposed, *(inner if isinstance(inner, list) else ())):
            if isinstance(dig(feature, "property"), str):
                yield exposed, feature


def announced(messages: Sequence[Message]) -> Iterator[Announced]:
    for message in messages:
        base = message.topic.removesuffix("/bridge/devices")
        for entry in _LISTINGS.read(message, list) or ():
            name = str(dig(entry, "friendly_name"))
            shared: Json = {"via": "zigbee2mqtt", "topic": name}
            shared |= {} if base == BASE else {"base_topic": base}
            features = list(_features(entry))
            has = {feature["property"] for _, feature in features}
            for whole, feature in features:
                if feature.get("name") == "state" and whole.get("type") in ("light", "switch"):
                    end = feature["property"].removeprefix("state")
                    driver = "dimmer" if f"brightness{end}" in has else "switch"
                    light = {"kind": "led", "driver": "color" if f"color{end}" in has else driver}
                    kind = light if whole["type"] == "light" else {"kind": "relay"}
                    yield Announced(
                        name + end, kind | shared | ({"endpoint": end[1:]} if end else {})
                    )
            for key in [key for key in _INPUTS if key in has][:1]:
                kind = {"kind": "sensor", "driver": "digital", "class": _INPUTS[key]}
                yield Announced(name, kind | shared)
            # Where there is a battery, `voltage` is that battery's, in millivolts.
            unwanted = ("battery", "voltage") if "battery" in has else ()
            if measures := [m for m in UNITS if _property(m) in has and m not in unwanted]:
                yield Announced(
                    f"{name} {measures[0]}", {"kind": "sensor", **shared, "measure": measures}
                )


ZIGBEE2MQTT = Via(
    "zigbee2mqtt",
    gear=Zigbee,
    options={
        "topic": TOPIC,
        "base_topic": Option(TOPIC_FORM, "Zigbee2MQTT's own, if it was changed.", default=BASE),
        "endpoint": Option(keys.LINE, "Which of a Zigbee device's outputs, such as l1."),
    },
    longest_timer=LONGEST_TIMER,
    timer_caveat="if its model obeys on_time",
    interval=3600,
    announces_on=("+/bridge/devices",),
    announced=announced,
    fake=FakeZigbee,
)
