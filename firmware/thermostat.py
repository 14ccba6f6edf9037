"""An output that a sensor switches.

Commands, timers, stop and `on_boot` act on the thermostat. It switches the pin through a plain
`Output`, so `max_on`, `min_off`, interlocks and `off_when` bind it as they bind a person.
"""

from firmware.on_boot import SelfStarter
from firmware.output import NEVER, RETRY_MS, Output
from firmware.protocol import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.conditions import Probe
    from firmware.protocol import Message
    from firmware.settings import Spec

ERROR_PAUSE_MS = 5000


class _Dial:
    """Stands where a driver would, and says which commands a thermostat takes."""

    def __init__(self, driver: "Any") -> None:
        self.OPS = [op for op in ("on", "off", "toggle", "set", "adjust") if op in driver.OPS]
        self.TAKES = driver.TAKES
        self.ARGS = getattr(driver, "ARGS", {})
        self.release = driver.release


class Thermostat(SelfStarter):
    probe: "Probe"

    def __init__(self, spec: "Spec", driver: "Any") -> None:
        super().__init__(spec, _Dial(driver))
        self.switch = Output(spec, driver)
        self.revision = 2
        self._max_on, self._min_off = None, 0
        self._setting = spec["thermostat"]
        self._target = self._setting["target"]
        self._wanted: Message | None = None
        """The look to heat with, while the thermostat is on."""
        self._shown: Message | None = None
        self._calling = False
        """Whether the reading last left the band on the side that calls for the output."""
        self._blind = self._pending = False
        self._waits: str | None = None
        """What forbids the start that the reading calls for."""
        self._erring = False
        """Whether its driver failed at the last start."""
        self._retry = NEVER

    def move(self, order: "Message", now: int) -> None:
        before, target = self._target, order.get("target", self._target)
        low, high = self._setting["range"]
        if "fade" in order or not (isinstance(target, (int, float)) and low <= target <= high):
            raise Refused("value")
        self._target = target
        try:
            super().move(order, now)
        except Refused:
            self._target = before
            raise

    def fail(self, now: int, cause: "str | None") -> None:
        self.switch.fail(now, None)
        super().fail(now, cause)

    def tick(self, now: int) -> None:
        if now >= self.ends or now >= self._back_at or self.faulty:
            super().tick(now)
        switch = self.switch
        was_faulty = switch.faulty
        switch.tick(now)
        if switch.faulty != was_faulty:
            self.revision += 1
        news, switch.news = switch.news, []
        for cause, _, _, fact in news:
            if cause == "max_on" and not self.spec.get("min_off"):
                self.switch_off(now, "max_on")
            elif cause == "fault":
                self._set_erring(True)
            elif cause != "sensor_failed" or self.probe.value(now) is not None:
                self.changed("max_on_rest" if cause == "max_on" else cause, fact)
        if self._wanted:
            was_on, starting = switch.on, self._pending
            self._regulate(now)
            if switch.on != was_on:
                self.changed(None if self._blind or starting else "thermostat")
        self.plan(now)

    def plan(self, now: int) -> None:
        super().plan(now)
        self.due = min(self.due, self.switch.due)
        if self._wanted:
            self.due = min(self.due, self._retry, NEVER if self._blind else self.probe.expires())

    def report(self, now: int) -> "Message":
        report = super().report(now)
        report["target"], report["active"] = self._target, self.switch.on
        if self.switch.faulty or self._erring:
            report["fault"] = True
        if self.on and self._waits:
            report["waits"] = self._waits
        if self.on and self._blind:
            report["blind"] = True
        return report

    def saved(self) -> "Message":
        saved = super().saved()
        if self._target != self._setting["target"]:
            saved["target"] = [self._setting["target"], self._target]
        return saved

    def restore(self, saved: "Message", now: int, start_at: int) -> None:
        # A target that has been changed in the settings since is the newer wish.
        configured, chosen = saved.get("target", (None, None))
        low, high = self._setting["range"]
        if configured == self._setting["target"] and low <= chosen <= high:
            self._target = chosen
        super().restore(saved, now, start_at)

    def _admit_again(self, now: int) -> int:
        return NEVER  # The limits bind the switch, and the thermostat waits for them.

    def _drive(self, look: "Message | None", now: int) -> None:
        self._wanted = look
        if look:
            self._regulate(now)
            return
        self._calling = self._blind = self._erring = False
        self.switch.switch_off(now, None)
        self.switch.news = []
        if self.switch.faulty:
            raise OSError("still on")

    def _regulate(self, now: int) -> None:
        value, switch = self.probe.value(now), self.switch
        if value is None:
            self._calling = False
        else:
            shortfall = value - self._target if self._setting["cool"] else self._target - value
            if abs(shortfall) >= self._setting["band"] - 0.0001:
                self._calling = shortfall > 0
        waited, self._waits, self._retry = self._waits, None, NEVER
        if not self._calling:
            switch.switch_off(now, None)
            self._set_erring(switch.faulty)
        elif not switch.on or self._shown is not self._wanted:
            self._start(now)
        if self._waits != waited:
            self.revision += 1
        self._pending = self.probe.pending(now)
        blind = value is None and not self._pending
        if blind != self._blind:
            self._blind = blind
            self.changed("probe_failed" if blind else "probe_back")

    def _start(self, now: int) -> None:
        try:
            self.switch.move(dict(self._wanted or {}, op="on"), now)
            self._shown = self._wanted
            self._set_erring(self.switch.faulty)
        except Refused as refusal:
            self._waits = refusal.args[0]
            self._retry = now + (refusal.args[1] if refusal.args[0] == "resting" else RETRY_MS)
        except Exception:
            # A glitch on an expander's bus must not leave the tank cold for good.
            self.switch.fail(now, None)
            self._set_erring(True)
            self._retry = now + ERROR_PAUSE_MS

    def _set_erring(self, erring: bool) -> None:
        if erring != self._erring:
            self._erring = erring
            self.changed("fault" if erring else None)
