"""Joining Wi-Fi, and saying why that failed."""

import asyncio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.hardware import Hardware

JOIN_POLLS = 150
POLL_S = 0.1

# What `status()` means: a Pico W's codes are negative, an ESP32's are ESP-IDF's reasons.
_FAILURES = {
    -3: "password",
    -2: "unseen",
    15: "password",  # the key exchange timed out, which is how most routers say it
    201: "unseen",
    202: "password",
    204: "password",
    210: "security",
    211: "security",
    212: "unseen",
}


class Wifi:
    def __init__(self, identity: "dict[str, Any]", hardware: "Hardware") -> None:
        self._identity = identity
        self._hardware = hardware
        self.wlan: Any = None
        self.state = "starting"
        """Then `joined`, or how the last attempt failed."""

    async def join(self) -> bool:
        """At once if it is joined already. Otherwise one attempt, of 15 s at most."""
        try:
            if await self._join():
                self.state = "joined"
                return True
        except (OSError, RuntimeError):  # the radio's driver raises either
            self.state = "failed"
        self.leave()
        return False

    def leave(self) -> None:
        try:
            if self.wlan:
                self.wlan.disconnect()
        except OSError:
            pass

    async def _join(self) -> bool:
        if self.wlan is None:
            network = self._hardware.module("network")
            self.wlan = network.WLAN(network.STA_IF)
        wlan = self.wlan
        wlan.active(True)
        wlan.config(pm=wlan.PM_NONE)  # a dozing radio holds commands back for seconds
        if wlan.isconnected():
            return True
        if self._identity["model"].startswith("esp32"):
            wlan.config(reconnects=3)  # it tells why only when it has given up
        wifi = self._identity["wifi"]
        wlan.connect(wifi["ssid"], wifi["password"])
        failure = "failed"
        for _ in range(JOIN_POLLS):
            if wlan.isconnected():
                return True
            # A failure may be left over from the last attempt, so it does not end this one.
            failure = _FAILURES.get(wlan.status(), failure)
            await asyncio.sleep(POLL_S)
        self.state = failure
        return False
