"""Plugs, relays, lights and sensors that run Tasmota.

An answer has no request id, so the proof of a command is a fresh message with the wanted value.
Runs are timed with `TimedPower`. `PulseTime` is a saved setting that would cut later runs short.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from bridge.backends.fakes.tasmota import FakeTasmota
from bridge.commands import LONGEST_RUN, DeviceState, Note, Refusal, Trait, format_duration
from bridge.devices import Device, Option
from bridge.devices.broker import Broker, JsonReader, Message, dig, number
from bridge.devices.colors import brightest
from bridge.devices.mqtt_gear import Json, MqttGear
from bridge.devices.via import (
    COLOR,
    DIMMER,
    METER,
    SWITCH,
    TOPIC,
    TOPIC_FORM,
    Absent,
    Announced,
    Via,
    Wanted,
)
from bridge.forms import keys

LAYOUT = "%prefix%/%topic%"
_FIELDS = {
    "power": "Power", "energy": "Total", "voltage": "Voltage", "current": "Current",
    "temperature": "Temperature", "humidity": "Humidity", "pressure": "Pressure",
    "illuminance": "Illuminance", "co2": "CarbonDioxide", "moisture": "Moisture",
}  # fmt: skip
_TO_HPA = {"mmHg": 1.333224, "inHg": 33.86389}
_AFTER_A_CUT = {
    1: "comes on after every power cut",
    2: "switches over after every power cut",
    3: "comes back on after a power cut, with no timer",
    4: "can never be switched off",
    5: "comes back on after every off, once its PulseTime has passed",
}


class Tasmota(MqttGear):
    def attach(self, broker: Broker) -> None:
        super().attach(broker)
        self._words = {"ON": True, "OFF": False}
        self._lights: Json = {}
        self._absent: set[str] = set()
        self.listen(self._path("stat", "+"), self._heard)
        self.listen(self._path("tele", "STATE"), self._heard)
        self.listen(self._path("tele", "SENSOR"), self._heard)
        self.listen(self._path("tele", "LWT"), self._will)
        self.beware_retained(self._path("cmnd", "+"))

    async def read(self, device: Device) -> DeviceState:
        if device.has(Trait.READS):
            status = await self._command("Status", "10", "StatusSNS")
            return _readings(device, status["StatusSNS"]) or DeviceState(failed=True)
        data = await self._command("State", "", *_power_keys(device), "UptimeSec")
        if data.keys().isdisjoint(_power_keys(device)):
            self._absent.add(device.name)
            raise Absent
        self._absent.discard(device.name)
        if self._on(device, data) is None:  # StateText has given it other words
            words = await self._command("StateText", "", "StateText2")
            self._words |= {str(words.get("StateText1")): False, str(words["StateText2"]): True}
        return self._state(device, data)

    async def switch(self, device: Device, wanted: Wanted) -> DeviceState:
        if device.name in self._absent:
            raise Absent
        if wanted.color and "Color" not in self._lights:
            raise Refusal(Note("no_color", device=device.name))
        if wanted.level not in (None, 100) and "Dimmer" not in self._lights:
            raise Refusal(Note("on_or_off_only", device=device.name))
        channel = device.options["channel"]
        # The timer first, so that nothing below can leave it on without one.
        timed = wanted.seconds and await self._timed_power(device, wanted.seconds)
        if wanted.on and not wanted.seconds:
            self.send(self._path("cmnd", f"TimedPower{channel}"), "")  # `Power` would leave it
        level = wanted.level or (self._lights.get("Dimmer") if wanted.color else None)
        if wanted.color:
            color = self._path("cmnd", "Color")  # which also sets the level
            await self.ask(color, wanted.color, lambda data: "Color" in data, once=True)
        if level and "Dimmer" in self._lights:
            dimmer = self._path("cmnd", "Dimmer")
            await self.ask(dimmer, str(level), lambda data: data.get("Dimmer") == level, once=True)
        data = timed or await self.ask(
            self._path("cmnd", f"Power{channel}"),
            "ON" if wanted.on else "OFF",
            lambda data: self._on(device, data) is wanted.on,
            once=wanted.on,
        )
        return self._state(device, data, wanted.seconds if timed else None)

    async def inspect(self, device: Device) -> list[str]:
        found = await super().inspect(device)
        if device.has(Trait.READS):
            return found
        channel, limit = device.options["channel"], device.max_on
        start = (await self._command("PowerOnState", "", "PowerOnState"))["PowerOnState"]
        if start in (4, 5) or (start in (1, 2, 3) and limit):
            found.append(
                f"PowerOnState is {start}: it {_AFTER_A_CUT[start]}. Send `PowerOnState 0`."
            )
        key = f"PulseTime{channel}"
        steps = number(dig(await self._command(key, "", key), key, "Set")) or 0
        pulse = steps / 10 if steps <= 111 else steps - 100
        if pulse and start != 5 and not (limit and pulse >= limit):
            found.append(
                f"{key} ends every run after {format_duration(pulse)}. Send `{key} 0`,"
                f" or write `max_on: {format_duration(pulse)}` if that is meant."
            )
        if limit and "Command" in await self._command("TimedPower", "", "TimedPower", "Command"):
            found.append(
                "Its Tasmota is older than 13.4, so only the bridge keeps max_on. Upgrade it."
            )
        return found

    async def _timed_power(self, device: Device, seconds: float) -> Json | None:
        """None from a Tasmota that is too old to know the command."""
        data = await self.ask(
            self._path("cmnd", f"TimedPower{device.options['channel']}"),
            str(max(50, round(seconds * 1000))),
            lambda data: self._on(device, data) or data.get("Command") == "Unknown",
            once=True,
        )
        return data if self._on(device, data) else None

    async def _command(self, name: str, payload: str, *answers: str) -> Json:
        topic = self._path("cmnd", name)
        return await self.ask(topic, payload, lambda data: any(key in data for key in answers))

    def _path(self, prefix: str, rest: str) -> str:
        layout: str = self.devices[0].options["full_topic"]
        return f"{layout.replace('%prefix%', prefix).replace('%topic%', self.topic)}/{rest}"

    def _will(self, message: Message) -> None:
        if message.text == "Offline":
            self.host.gone()
        else:
            self.host.stirred()

    def _heard(self, message: Message) -> None:
        last = message.topic.rpartition("/")[2]
        # Beside each answer goes the bare word, on a topic of its own.
        bare = last.startswith("POWER") and not message.payload.startswith(b"{")
        if message.retained or bare or (data := self.json.read(message)) is None:
            return
        self._lights |= {key: data[key] for key in ("Dimmer", "Color") if key in data}
        for device in self.devices:
            if device.has(Trait.READS):
                if last == "SENSOR" and (state := _readings(device, data)):
                    self.host.report(device, state)
            elif self._on(device, data) is not None:
                self.host.report(device, self._state(device, data))
        self.answer(data)

    def _on(self, device: Device, data: Json) -> bool | None:
        said = (data[key] for key in _power_keys(device) if key in data)
        return self._words.get(str(next(said, None)))

    def _state(self, device: Device, data: Json, remaining: float | None = None) -> DeviceState:
        if (on := self._on(device, data)) is None:
            raise ValueError("an unknown word for its state")
        level = number(self._lights.get("Dimmer")) if device.has(Trait.LEVEL) else None
        return DeviceState(
            on=on,
            level=None if level is None else round(level) * on,
            color=_color(self._lights.get("Color")) if device.has(Trait.COLOR) else None,
            remaining=remaining,
        )


def _power_keys(device: Device) -> tuple[str, ...]:
    channel = device.options["channel"]
    return ("POWER", "POWER1") if channel == 1 else (f"POWER{channel}",)


def _color(said: Any) -> str | None:
    """It is reported as dimmed, in hex or, with SetOption17, in decimal."""
    text = str(said)[:30]
    if found := re.match(r"([0-9]{1,3}),([0-9]{1,3}),([0-9]{1,3})", text):
        return brightest([int(part) for part in found.groups()])
    return brightest(bytes.fromhex(text[:6])) if re.match(r"[0-9A-Fa-f]{6}", text) else None


def _readings(device: Device, data: Any) -> DeviceState | None:
    """Each measure from the first chip that has it, or from the one that `chip` names."""
    if not isinstance(data, dict):
        return None
    named = device.options["chip"]
    # The processor's own warmth is no room's temperature.
    chips = [chip for name, chip in data.items() if (name == named if named else name != "ESP32")]
    readings = {}
    for measure in device.measures:
        values = (dig(chip, _FIELDS.get(measure, "")) for chip in chips)
        values = (
            dig(v, device.options["channel"] - 1) if isinstance(v, list) else v for v in values
        )
        if (value := next((v for v in values if number(v) is not None), None)) is None:
            return None
        if measure == "temperature" and data.get("TempUnit") == "F":
            value = round((value - 32) / 1.8, 1)
        if measure == "pressure":
            value = round(value * _TO_HPA.get(str(data.get("PressureUnit")), 1), 1)
        readings[measure] = value
    return DeviceState(readings=readings)


def announced(messages: Sequence[Message]) -> Iterator[Announced]:
    reader = JsonReader()
    heard = {m.topic: reader.read(m) for m in messages if m.topic.startswith("tasmota/discovery/")}
    for topic, config in heard.items():
        if not topic.endswith("/config") or not isinstance(name := dig(config, "t"), str):
            continue
        shared: dict[str, Any] = {"via": "tasmota", "topic": name}
        if (layout := str(config.get("ft", LAYOUT)).strip("/")) != LAYOUT:
            shared["full_topic"] = layout
        for index in range(32):
            if (relay := dig(config, "rl", index)) in (1, 2):
                colors = number(config.get("lt_st")) or 0
                driver = "color" if colors >= 3 else "dimmer" if colors else "switch"
                kind = {"kind": "relay"} if relay == 1 else {"kind": "led", "driver": driver}
                channel = {"channel": index + 1} if index else {}
                yield Announced(str(dig(config, "fn", index) or name), kind | shared | channel)
        chips = dig(heard.get(topic.removesuffix("config") + "sensors"), "sn")
        for chip, values in chips.items() if isinstance(chips, dict) else ():
            measures = [m for m, field in _FIELDS.items() if dig(values, field) is not None]
            if measures and chip != "ESP32":
                own = {"chip": chip, "measure": measures}
                yield Announced(f"{name} {chip}", {"kind": "sensor"} | shared | own)


TASMOTA = Via(
    "tasmota",
    gear=Tasmota,
    drivers=(COLOR, DIMMER, SWITCH, METER),
    options={
        "topic": TOPIC,
        "channel": Option(keys.whole(1, 32), "Which of its relays, from 1.", default=1),
        "full_topic": Option(TOPIC_FORM, "Tasmota's FullTopic, if it was changed.", default=LAYOUT),
        "chip": Option(keys.LINE, "Which of a Tasmota's sensors, such as DS18B20-2."),
    },
    longest_timer=LONGEST_RUN,
    timer_caveat="from Tasmota 13.4, and not through a power cut",
    announces_on=("tasmota/discovery/+/config", "tasmota/discovery/+/sensors"),
    announced=announced,
    fake=FakeTasmota,
)
