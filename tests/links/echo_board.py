"""A board with nothing but its MQTT link, which sends back each frame. Also valid MicroPython.

Another task prints the diagnosis and the clock every 10 ms, which shows that it gets its turns.
"""

import asyncio
import json
import sys

root, identity, options = json.loads(sys.stdin.readline())
sys.path[:0] = [root, root + "/bridge/sim"]

import network  # noqa: E402

from firmware.links import lookup, mqtt, wifi  # noqa: E402


class Hardware:
    """Also its own `machine`, RTC and `gc`."""

    def __init__(self):
        self.network = network.Network()
        self.clock = (2021, 1, 1, 4, 0, 0, 0, 0)

    def module(self, name):
        return self.network if name == "network" else self

    def collect(self):
        pass

    def RTC(self):
        return self

    def datetime(self, clock=None):
        self.clock = clock or self.clock
        return self.clock


async def report(link, hardware):
    while True:
        state = link.diagnosis()
        state["clock"] = hardware.clock
        state["radio"] = hardware.network.radio.settings
        print(json.dumps(state))
        await asyncio.sleep(0.01)


async def main():
    hardware = Hardware()
    link = mqtt.MqttLink(identity, hardware)
    await asyncio.gather(link.run(lambda frame: link.send(b"<" + frame)), report(link, hardware))


lookup.DNS_PORT = options["dns_port"]
lookup.MDNS = ("127.0.0.1", options["dns_port"])
lookup.POLL_S = options.get("poll_s", 0.005)
wifi.POLL_S = 0.001
mqtt.PING_S = options.get("ping_s", 30)
mqtt.FIRST_PAUSE_S = mqtt.LONGEST_PAUSE_S = options.get("pause_s", 0.05)
asyncio.run(main())
