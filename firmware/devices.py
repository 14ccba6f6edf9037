"""All of one board's devices: their settings, and what happens to them as time passes."""

from firmware import settings
from firmware.hardware import Hardware
from firmware.output import NEVER, Output
from firmware.protocol import Refused, digest
from firmware.sensor import Sensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from firmware.settings import Spec


class Devices:
    def __init__(self, model: str, hardware: Hardware, tell: "Callable[[Any], None]") -> None:
        """`tell` is given each device that has changed without a command for it."""
        self._model = model
        self._hardware = hardware
        self._tell = tell
        self.all: list[Output | Sensor] = []
        """In the order of the settings, by which frames name them."""
        self.outputs: list[Output] = []
        self.sensors: list[Sensor] = []
        self.digest = ""
        """Of the settings in force. Empty while there are none."""
        self._retired: dict[Any, Output] = {}
        """By pin, the last output that new settings took off it."""
        try:
            self.configure(settings.load(hardware), False)
        except (OSError, Refused):
            pass  # The bridge sends its settings, and hears then what is wrong with them.

    def configure(self, data: bytes, store: bool = True) -> None:
        """Take on new settings. A device whose own have not changed is not disturbed."""
        try:
            specs = settings.parse(data, self._model, self._hardware)
            self.digest = ""
            self._replace(specs)
            if store:
                settings.store(data, self._hardware)
        except Refused:
            raise
        except Exception as error:
            raise Refused("failed", repr(error)[:80])
        self.digest = digest(data)

    def switch_off(self, cause: str, outputs: "list[Output]") -> None:
        now = self._hardware.now()
        running = [output for output in outputs if output.on]
        # Every pin first: reporting is slower, and can fail.
        for output in running:
            output.switch_off(now, cause)
        for output in running:
            self._tell(output)

    def run_timers(self, now: int) -> None:
        for output in self.outputs:
            if now >= output.due:
                output.tick(now)
                if not output.on:
                    self._tell(output)

    def sample(self, now: int) -> None:
        """Serve one sensor at most, so that timers and frames get a turn between slow ones."""
        waiting = [s for s in self.sensors if now >= s.due or s.driver.stirred()]
        if not waiting:
            return
        sensor = min(waiting, key=lambda sensor: sensor.due)
        # A slow one waits for a timer's end, and unless someone asked, for pulses being counted.
        pulses = [output.due for output in self.outputs if output.counted and not sensor.asked]
        urgent = min(pulses + [self.first_end()])
        if urgent < now + sensor.driver.BLOCKS:
            sensor.due = urgent
        elif sensor.sample(now):
            self._tell(sensor)

    def first_end(self) -> int:
        return min([output.ends for output in self.outputs] + [NEVER])

    def due(self) -> int:
        if any(sensor.driver.stirred() for sensor in self.sensors):
            return 0
        return min([device.due for device in self.all] + [NEVER])

    def release(self) -> None:
        remaining = list(self.all)
        while remaining:
            try:
                remaining[0].driver.release()
            except KeyboardInterrupt:
                continue  # Editors send Ctrl-C more than once.
            except Exception:
                pass  # The others must still go idle.
            remaining.pop(0)

    def _replace(self, specs: "list[Spec]") -> None:
        now = self._hardware.now()
        kept = []
        for device in self.all:
            if device.spec in specs:
                kept.append(device)
                continue
            if isinstance(device, Output):
                device.switch_off(now, "settings")
                self._retired[device.spec["pin"]] = device
            device.driver.release()
        # If a driver fails below, those made so far must still be timed, stopped and released.
        self._list(kept)
        ordered = []
        for spec in specs:
            same = [device for device in kept if device.spec == spec]
            ordered.append(same[0] if same else self._make(spec))
            if not same:
                self._list(self.all + ordered[-1:])
        self._list(ordered)
        for output in self.outputs:
            pins = output.spec.get("interlock", ())
            output.rivals = [other for other in self.outputs if other.spec["pin"] in pins]

    def _make(self, spec: "Spec") -> "Output | Sensor":
        module = self._hardware.module(settings.driver_module(spec["driver"]))
        driver = module.Driver(spec, self._model, self._hardware)
        if hasattr(driver, "sample"):
            return Sensor(spec, driver)
        # A change of settings does not cut short a rest.
        before = self._retired.pop(spec["pin"], None)
        output = Output(spec, driver, before.off_since if before else 0)
        if before:
            output.cause, output.revision = before.cause, before.revision
        return output

    def _list(self, devices: "list[Output | Sensor]") -> None:
        self.all = devices
        self.outputs = [device for device in devices if isinstance(device, Output)]
        self.sensors = [device for device in devices if isinstance(device, Sensor)]
