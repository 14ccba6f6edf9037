"""All of one board's devices: their settings, and what happens to them as time passes."""

import json

from firmware import settings
from firmware.hardware import Hardware
from firmware.memory import Memory
from firmware.output import NEVER, Output, key_of
from firmware.protocol import Refused, digest
from firmware.sensor import Sensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from firmware.settings import Spec

STORE_RETRY_MS = 5000
BOOT_WAIT_MS = 3000
"""How long `on_boot` waits for the bridge, which may have a stop for it."""


class Devices:
    def __init__(self, model: str, hardware: Hardware, tell: "Callable[[Any], None]") -> None:
        """`tell` is given each device that has changed without a command for it."""
        self._model = model
        self._hardware = hardware
        self._tell = tell
        self.log: Callable[[str], None] = lambda line: None
        self.all: list[Output | Sensor] = []
        """In the order of the settings, by which frames name them."""
        self.outputs: list[Output] = []
        self.sensors: list[Sensor] = []
        self.digest = ""
        """Of the settings in force. Empty while there are none, or a device is missing."""
        self.memory = Memory(hardware)
        self._stored = ""
        """The digest of the settings in flash."""
        self._shared: list[Spec] = []
        self._timed_parts: list[Any] = []
        self._watchers: dict[Sensor, list[Output]] = {}
        self._retired: dict[Any, tuple[Output, bool]] = {}
        """By pin, the last output that new settings took off it, and whether it was to stay on."""
        self._start_at = BOOT_WAIT_MS
        self._store_at = NEVER
        self._unsaved = self._missing = False
        hardware.shared.clear()
        try:
            data = settings.load(hardware)
            self._stored = digest(data)
            self.configure(data)
        except (OSError, Refused):
            pass  # The bridge sends its settings, and hears then what is wrong with them.

    def configure(self, data: bytes) -> None:
        """Take on new settings. A device whose own have not changed is not disturbed.

        One that cannot be set up raises `Refused`, but only when all the others have been.
        """
        try:
            parsed = json.loads(data)
            if parsed["v"] != settings.FORMAT:
                raise Refused("format")
            if parsed["model"] != self._model:
                raise Refused("model", self._model)
            shared, specs = parsed.get("shared", []), parsed["devices"]
            self.digest = ""
            refusals = self._replace(shared, specs)
            self.remember()
            if digest(data) != self._stored:
                settings.store(data, self._hardware)
                self._stored = digest(data)
        except Refused:
            raise
        except Exception as error:
            raise Refused("failed", repr(error)[:80])
        if refusals:
            raise refusals[0]
        self.digest = self._stored

    def bridge_heard(self, now: int) -> None:
        if self._start_at:
            self._start_at = 0
            self.each(self.outputs, lambda output: output.start_now(now), now)

    def each(self, outputs: "list[Output]", act: "Callable[[Output], None]", now: int) -> None:
        """Every pin first, whichever driver fails: storing and reporting are slower."""
        changed = []
        for output in outputs:
            revision = output.revision
            try:
                act(output)
            except Exception as error:
                self.fail(output, error, now, "fault")
            if output.revision != revision:
                changed.append(output)
        if any(output.stores for output in changed):
            self._store_at = now
        if now >= self._store_at and not self.delicate():
            self.remember()
        for output in changed:
            self._tell(output)

    def fail(self, output: Output, error: Exception, now: int, cause: "str | None") -> None:
        output.fail(now, cause)
        self.log(f"pin {output.key}: {error!r}")

    def remember(self) -> None:
        """Store what outlives a power cut, if it has changed."""
        keepers = [output for output in self.outputs if output.stores]
        try:
            state = {_stored_as(output.spec): output.saved() for output in keepers}
            if self._missing:  # A device that could not be set up keeps what it had stored.
                state = dict(self.memory.outputs, **state)
            self.memory.store(state)
            self._store_at, self._unsaved = NEVER, False
        except Exception as error:
            self._store_at = self._hardware.now() + STORE_RETRY_MS
            if not self._unsaved:
                self._unsaved = True
                self.log(f"state: {error!r}")
                for output in keepers:
                    output.changed("unsaved")

    def run_timers(self, now: int) -> None:
        due = [output for output in self.outputs if now >= output.due]
        if due or now >= self._store_at:
            self.each(due, lambda output: output.tick(now), now)
        for part in self._timed_parts:
            if now >= part.due:
                part.tick(now)

    def sample(self, now: int) -> None:
        """Serve one sensor at most, so that timers and frames get a turn between slow ones."""
        waiting = [s for s in self.sensors if now >= s.due or s.driver.stirred()]
        if not waiting:
            return
        sensor = min(waiting, key=lambda sensor: sensor.due)
        # A slow one waits for a timer's end. Unless a person or an output needs it, it also
        # waits for pulses that are being counted or sent.
        needed = sensor.asked or sensor in self._watchers
        pulses = [o.due for o in self.outputs if not needed and (o.pulsing() or o.delicate())]
        urgent = min(pulses + [self.first_end()])
        if urgent < now + sensor.driver.BLOCKS:
            sensor.due = urgent
        elif sensor.sample(now):
            now = self._hardware.now()
            self.each(self._watchers.get(sensor, []), lambda output: output.sense(now), now)
            self._tell(sensor)

    def first_end(self) -> int:
        return min([output.deadline() for output in self.outputs] + [NEVER])

    def delicate(self) -> bool:
        return any(output.delicate() for output in self.outputs)

    def due(self) -> int:
        if any(sensor.driver.stirred() for sensor in self.sensors):
            return 0
        store_at = NEVER if self._store_at == NEVER or self.delicate() else self._store_at
        return min([device.due for device in self.all + self._timed_parts] + [store_at])

    def release(self) -> None:
        remaining = [device.driver for device in self.all]
        remaining += [self._hardware.shared[spec["name"]] for spec in reversed(self._shared)]
        while remaining:
            try:
                remaining[0].release()
            except KeyboardInterrupt:
                continue  # Editors send Ctrl-C more than once.
            except Exception:
                pass  # The others must still go idle.
            remaining.pop(0)
        self.remember()  # A stepper that was on its way now knows where it stands.

    def _replace(self, shared: "list[Spec]", specs: "list[Spec]") -> "list[Refused]":
        now, parts = self._hardware.now(), self._hardware.shared
        gone: list[str] = []
        for spec in self._shared:
            if spec not in shared or _needs(spec, gone):
                gone.append(spec["name"])
        kept = []
        for device in self.all:
            if any(_same(device.spec, spec) for spec in specs) and not _needs(device.spec, gone):
                kept.append(device)
            else:
                self._retire(device, now)
        for name in reversed(gone):
            self._release(parts.pop(name))
        self._shared = [spec for spec in self._shared if spec["name"] not in gone]

        refusals: list[Refused] = []
        taken: list[Any] = []
        placed: list[Any] = []
        fresh: list[Output] = []
        for index, spec in enumerate(shared + specs):
            made = None
            try:
                self._claim(spec, taken)
                if index < len(shared):
                    if spec["name"] not in parts:
                        parts[spec["name"]] = self._driver(spec)
                        self._shared.append(spec)
                    continue
                made = next((device for device in kept if _same(device.spec, spec)), None)
                if made:
                    kept.remove(made)
                    made.spec = spec
                else:
                    made = self._make(spec)
                    if isinstance(made, Output):
                        fresh.append(made)
            except Refused as refusal:
                refusals.append(refusal)
            except Exception as error:
                refusals.append(Refused("failed", repr(error)[:80]))
            if index >= len(shared):
                placed.append(made)
        for device in kept:  # It has lost its pin to a device before it.
            self._retire(device, now)

        self.all = [device for device in placed if device]
        self.outputs = [device for device in placed if isinstance(device, Output)]
        self.sensors = [device for device in placed if isinstance(device, Sensor)]
        self._timed_parts = [part for part in parts.values() if hasattr(part, "tick")]
        self._missing = bool(refusals)
        self._watchers = {}
        for output in self.outputs:
            self._join(output, placed, now)
        for output in fresh:
            before, was_on = self._retired.pop(output.key, (None, True))
            if before:
                # New settings neither cut short a rest nor start what someone has switched off.
                output.switch.off_since, output.news = before.switch.off_since, before.news
                output.revision = max(output.revision, before.revision)
            try:
                saved = self.memory.outputs.get(_stored_as(output.spec), {})
                if before and "driver" in saved and hasattr(before.driver, "save"):
                    saved = dict(saved, driver=before.driver.save())
                output.restore(saved, now, self._start_at if was_on else NEVER)
            except Exception as error:
                self.log(f"pin {output.key}: {error!r}")
        return refusals

    def _retire(self, device: "Output | Sensor", now: int) -> None:
        if isinstance(device, Output):
            self._retired[device.key] = device, bool(device.lasting() or device.stopped)
            device.switch_off(now, "settings")
        self._release(device.driver)

    def _release(self, driver: "Any") -> None:
        try:
            driver.release()
        except Exception as error:
            self.log(f"release: {error!r}")

    def _claim(self, spec: "Spec", taken: "list[Any]") -> None:
        for pin in [spec.get("pin"), spec.get("echo_pin")] + spec.get("pins", []):
            if pin is None:
                continue
            if isinstance(pin, str) and "." in pin:
                usable = pin.rpartition(".")[0] in self._hardware.shared
            else:
                usable = settings.usable(self._model, pin)
            if pin in taken or not usable:
                raise Refused("pin", pin)
            taken.append(pin)

    def _driver(self, spec: "Spec") -> "Any":
        try:
            module = self._hardware.module(settings.driver_module(spec["driver"]))
        except ImportError:
            raise Refused("driver", spec["driver"])
        return module.Driver(spec, self._model, self._hardware)

    def _make(self, spec: "Spec") -> "Output | Sensor":
        driver = self._driver(spec)
        if hasattr(driver, "sample"):
            return Sensor(spec, driver)
        # These load only on a board that needs them.
        kind = Output
        if "thermostat" in spec:
            kind = self._hardware.module("firmware.thermostat").Thermostat
        elif "on_boot" in spec:
            kind = self._hardware.module("firmware.on_boot").SelfStarter
        elif "angle" in driver.OPS:
            kind = self._hardware.module("firmware.press").Servo
        return kind(spec, driver)

    def _join(self, output: Output, placed: "list[Any]", now: int) -> None:
        """Tie an output to the outputs and sensors that its settings name."""
        spec = output.spec
        pins = spec.get("interlock", ())
        output.switch.rivals = [other.switch for other in self.outputs if other.key in pins]
        if "sensors" not in spec:
            return
        from firmware.conditions import Conditions, Probe

        probes = [Probe(placed[line[0]], line[1:], now) for line in spec["sensors"]]
        for probe in probes:
            watchers = self._watchers.setdefault(probe.sensor, [])
            if output not in watchers:
                watchers.append(output)
        if "off_when" in spec:
            output.conditions = output.switch.conditions = Conditions(spec["off_when"], probes)
        if "thermostat" in spec:
            output.probe = probes[0]  # type: ignore[attr-defined]
        output.due = now


def _same(old: "Spec", new: "Spec") -> bool:
    """An output is not disturbed because a sensor that it follows has moved down the list."""
    if "sensors" in old and "sensors" in new:
        return dict(old, sensors=0) == dict(new, sensors=0)
    return old == new


def _needs(spec: "Spec", parts: "list[str]") -> bool:
    pins = [spec.get("pin")] + spec.get("pins", [])
    on_expander = any(isinstance(pin, str) and pin.rpartition(".")[0] in parts for pin in pins)
    return on_expander or spec.get("bus") in parts


def _stored_as(spec: "Spec") -> str:
    """Another sort of device on the same pin inherits nothing."""
    return f"{'thermostat' if 'thermostat' in spec else spec['driver']} {key_of(spec)}"
