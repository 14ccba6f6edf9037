"""A plugin: a `via` for plugs that run Tasmota and are reached by HTTP, with no broker.

Copy it beside devices.yaml, and add:

    plugins: [smart_plug.py]
    devices:
      coffee: {kind: relay, via: http_plug, url: "http://plug.local", max_on: 30m}

`coffee` is then a device like any other: sentences, jobs, the page and `stop` all reach it.
"""

import httpx

from bridge.commands import DeviceState, Note, Refusal
from bridge.devices import Device, Option
from bridge.devices.via import SWITCH, Gear, Via, Wanted
from bridge.forms import keys

TLS = httpx.create_ssl_context()  # once, since making one holds up the bridge for a moment


class HttpPlug(Gear):
    async def read(self, device: Device) -> DeviceState:
        return await self._send(device, "Power")

    async def switch(self, device: Device, wanted: Wanted) -> DeviceState:
        try:
            return await self._send(device, "Power On" if wanted.on else "Power Off")
        except (httpx.ConnectError, httpx.ConnectTimeout):
            # The request never left. After any other error the plug may have switched.
            raise Refusal(Note("board_offline", board=device.board)) from None

    async def _send(self, device: Device, command: str) -> DeviceState:
        async with httpx.AsyncClient(trust_env=False, verify=TLS) as client:
            answer = await client.get(f"{device.options['url']}/cm", params={"cmnd": command})
        return DeviceState(on={"ON": True, "OFF": False}[answer.raise_for_status().json()["POWER"]])


HTTP_PLUG = Via(
    "http_plug",
    gear=HttpPlug,
    drivers=(SWITCH,),
    options={"url": Option(keys.LINE, "Its address, as in http://plug.local.", required=True)},
)
