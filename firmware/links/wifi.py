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
        self._ways: list[dict[str, int]] = [{}]
        """The options of `connect` to try, the last to have worked first."""

    async def join(self) -> bool:
        """At once if it is joined already. Otherwise 15 s at most for each kind of security."""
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

    def signal(self) -> "int | None":
        """In dBm. An ESP32 raises if it is asked while it is not joined, and a Pico W says 0."""
        try:
            return int(self.wlan.status("rssi")) if self.wlan and self.wlan.isconnected() else None
        except OSError:
            return None

    async def _join(self) -> bool:
        esp32, wifi = self._identity["model"].startswith("esp32"), self._identity["wifi"]
        if self.wlan is None:
            network = self._hardware.module("network")
            if "country" in wifi:
                network.country(wifi["country"])  # a Pico W reads it once, as its radio starts
            self.wlan = network.WLAN(network.STA_IF)
            # An ESP32 finds the network's security itself. A Pico W takes it to be WPA2.
            if not esp32 and wifi["password"] and hasattr(self.wlan, "SEC_WPA3"):
                self._ways.append({"security": self.wlan.SEC_WPA3})
        wlan = self.wlan
        wlan.active(True)
        wlan.config(pm=wlan.PM_NONE)  # a dozing radio holds commands back for seconds
        if wlan.isconnected():
            return True
        if esp32:
            wlan.config(reconnects=3)  # it tells why only when it has given up
        failures: list[str] = []
        for way in self._ways:
            if failures:
                self.leave()
            wlan.connect(wifi["ssid"], wifi["password"], **way)
            failure = "failed"
            for _ in range(JOIN_POLLS):
                if wlan.isconnected():
                    if failures:
                        self._ways.reverse()
                    return True
                # A failure may be left over from the last attempt, so it does not end this one.
                failure = _FAILURES.get(wlan.status(), failure)
                await asyncio.sleep(POLL_S)
            failures.append(failure)
        # Under the wrong security a network is not found, which says less than a refusal does.
        self.state = "password" if "password" in failures else failures[0]
        return False
