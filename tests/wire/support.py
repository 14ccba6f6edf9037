"""One bench of every kind of device, on the rig, under a clock that never waits."""

import contextlib
import functools
import json

from benchmarks.rig import Rig, clear, now, run_virtually
from bridge.boards import PresenceChanged, StateChanged
from bridge.commands import Move
from bridge.config import parse_config
from bridge.sim.hardware import FakeHardware
from firmware.protocol import EncryptedChannel

ON, OFF, TOGGLE = Move("on"), Move("off"), Move("toggle")

DEVICES = {
    "lamp": "kind: led, driver: pwm, pin: 4",
    "led": "kind: led, pin: 13",
    "strip": "kind: led, driver: neopixel, count: 8, pin: 2",
    "pump": "kind: relay, pin: 15, active_low: true, max_on: 10s",
    "heater": "kind: relay, pin: 14, interlock: [fan]",
    "fan": "kind: motor, pin: 18",
    "vent": "kind: servo, pin: 22",
    "horn": "kind: buzzer, pin: 16",
    "soil": "kind: sensor, driver: adc, pin: {adc}, measure: moisture, scale: [100, 0]",
    "air": "kind: sensor, driver: dht22, pin: 17",
}


def bench(link="mqtt", model=None, top="", **changes):
    """A board called `bench`. A keyword adds a device, replaces one, or with None removes it."""
    model = model or ("esp32" if link == "mqtt" else "pico")
    lines = [
        f"  {name}: {{board: bench, {text.format(adc=26 if 'pico' in model else 34)}}}"
        for name, text in (DEVICES | changes).items()
        if text
    ]
    return parse_config(
        f"{top}\nboards:\n  bench: {{model: {model}, link: {link}}}\ndevices:\n" + "\n".join(lines)
    )


def only(**devices):
    return dict.fromkeys(DEVICES) | devices


def virtual(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        run_virtually(test(*args, **kwargs))

    return run


class Bench(Rig):
    def __init__(self, config, hardware=FakeHardware):
        super().__init__(config, hardware)
        self.wire = self.wires["bench"]
        self.hardware = self.wire.hardware
        self.events = []
        self.fleet.subscribe(self.events.append)

    async def restart_bridge(self, *args, **kwargs):
        await super().restart_bridge(*args, **kwargs)
        self.fleet.subscribe(self.events.append)

    async def do(self, device, move):
        answer = await self.fleet.move(device, move)
        assert answer.status == "done", answer
        return answer.state

    async def refusal(self, device, move):
        answer = await self.fleet.move(device, move)
        assert answer.status == "refused", answer
        return answer.note

    def changes(self, device):
        """The pin's whole trace, to the millisecond."""
        return [(round(time, 3), level) for time, level in self.trace(device)]

    def levels(self, device):
        return [level for _, level in self.trace(device)]

    def causes(self):
        return [(e.device, e.cause) for e in self.events if isinstance(e, StateChanged) and e.cause]

    def presences(self):
        return [
            (event.presence.online, event.rebooted)
            for event in self.events
            if isinstance(event, PresenceChanged)
        ]

    def trouble(self):
        presence = self.fleet.presence("bench")
        assert not presence.online
        return presence.trouble


@contextlib.asynccontextmanager
async def online(config=None, hardware=FakeHardware):
    async with Bench(config or bench(), hardware) as rig:
        await rig.fleet.wait_online()
        yield rig


_PLAIN = {}


def _noting_the_plain_text(seal):
    def noting(channel, message):
        frame = seal(channel, message)
        _PLAIN[frame] = json.dumps(message)
        if len(_PLAIN) > 20_000:
            del _PLAIN[next(iter(_PLAIN))]
        return frame

    return noting


EncryptedChannel.seal = _noting_the_plain_text(EncryptedChannel.seal)


def body(frame):
    """What a frame says, even if it is encrypted."""
    return json.loads(_PLAIN.get(frame) or frame[frame.index(b"{") :])


class Tap:
    """Weather that notes each frame of one type, and gives those to `fate`. Others pass."""

    def __init__(self, kind=None, fate=clear):
        self.kind, self.fate = kind, fate
        self.frames, self.times = [], []

    def __call__(self, frame):
        if self.kind not in (None, body(frame)["t"]):
            return clear(frame)
        self.frames.append(frame)
        self.times.append(now())
        return self.fate(frame)


def after(*delays):
    return lambda frame: [(delay, frame) for delay in delays]


def first(count, fate):
    """Only that many frames meet this fate."""
    fates = iter([fate] * count)
    return lambda frame: next(fates, clear)(frame)
