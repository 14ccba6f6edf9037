"""An output that starts by itself: after a power cut, and when `resume` ends a stop."""

from firmware.output import NEVER, Output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.protocol import Message
    from firmware.settings import Spec

_FINAL = ("max_on", "off_when", "sensor_failed", "fault")


class SelfStarter(Output):
    def __init__(self, spec: "Spec", driver: "Any") -> None:
        super().__init__(spec, driver)
        self.stores = True
        self._on_boot = spec.get("on_boot", "off")
        self._resumes = self._on_boot == "on" or "thermostat" in spec

    def stop(self, now: int, resumed: bool) -> None:
        if self._resumes and self.spec.get("on_stop") != "keep":
            lasting = self.lasting()
            if resumed and lasting:
                return
            if lasting or self.stopped is None:
                self.stopped = lasting or {}
                self.revision += 1
        super().stop(now, resumed)

    def resume(self, now: int) -> None:
        look, self.stopped = self.stopped, None
        self.revision += 1
        if look:
            self._back, self._back_at, self._starting = (look, NEVER), now, "resume"
            self.tick(now)

    def start_now(self, now: int) -> None:
        if self._starting and not self._wait:
            self._back_at = now
            self.tick(now)

    def saved(self) -> "Message":
        """A run with a timer is no part of it."""
        saved, lasting = super().saved(), self.lasting()
        if self.stopped is not None:
            saved["stopped"] = self.stopped
        if lasting and self._on_boot != "off" and self._wait:
            saved["wait"] = self._wait
        if self._on_boot == "restore" and lasting:
            saved["look"] = lasting
        elif self._on_boot == "restore":
            # It will not come on again, and the bridge may not have heard why.
            for cause, _, _, fact in self.news:
                if cause in _FINAL:
                    saved["why"] = [cause, fact]
        return saved

    def restore(self, saved: "Message", now: int, start_at: int) -> None:
        super().restore(saved, now, start_at)
        if "why" in saved:
            self.changed(*saved["why"])
        starts = self._on_boot == "on" or (self._on_boot == "restore" and "look" in saved)
        if "stopped" in saved and self._resumes:
            self.stopped = saved["stopped"]
        elif starts and start_at < NEVER:
            self._wait = saved.get("wait", 0)
            self._back = saved.get("look", self._look), NEVER
            self._back_at, self._starting = max(start_at, now + self._wait), "boot"
        self.revision += 1
        self.plan(now)
