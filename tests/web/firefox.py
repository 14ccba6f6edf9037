"""Firefox as Mozilla ships it, kept off the network and driven over WebDriver BiDi.

Playwright drives only a Firefox of its own making.
"""

import asyncio
import itertools
import json
import os
import re
from contextlib import asynccontextmanager
from subprocess import DEVNULL, PIPE

import aiohttp

ENTER, ESCAPE, RIGHT = "\ue006", "\ue00c", "\ue014"
OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


class Firefox:
    def __init__(self, socket):
        self.errors = []
        self._socket, self._numbers, self._tab = socket, itertools.count(), None

    async def call(self, method, **params):
        number = next(self._numbers)
        await self._socket.send_json({"id": number, "method": method, "params": params})
        while (said := await self._socket.receive_json(timeout=60)).get("id") != number:
            if said["method"] == "log.entryAdded" and said["params"]["level"] == "error":
                self.errors.append(said["params"]["text"])
        assert said["type"] == "success", said
        return said["result"]

    async def open(self, link, width=1280, height=800):
        self._tab = (await self.call("browsingContext.create", type="tab"))["context"]
        await self.resize(width, height)
        await self.call("browsingContext.navigate", context=self._tab, url=link, wait="complete")
        await self.until("document.body.dataset.link === 'live'")

    async def reload(self):
        await self.call("browsingContext.reload", context=self._tab, wait="complete")

    async def resize(self, width, height):
        size = {"width": width, "height": height}
        await self.call("browsingContext.setViewport", context=self._tab, viewport=size)

    async def value(self, expression):
        """Of JavaScript in which `$` finds the last element that fits a selector."""
        last = "(selector) => [...document.querySelectorAll(selector)].at(-1)"
        script = f"(async ($) => JSON.stringify(await ({expression}) ?? null))({last})"
        done = await self.call(
            "script.evaluate", expression=script, target={"context": self._tab}, awaitPromise=True
        )
        assert done["type"] == "success", done["exceptionDetails"]["text"]
        return json.loads(done["result"]["value"])

    async def until(self, expression):
        async with asyncio.timeout(30):
            while not (value := await self.value(expression)):
                await asyncio.sleep(0.05)
        return value

    async def click(self, selector, times=1):
        await self.until(f"$({selector!r})?.hasAttribute('aria-disabled') === false")
        await self.value(
            f"$({selector!r}).scrollIntoView({{block: 'nearest', behavior: 'instant'}})"
        )
        box = await self.value(f"$({selector!r}).getBoundingClientRect()")
        middle = {"x": int(box["x"] + box["width"] / 2), "y": int(box["y"] + box["height"] / 2)}
        click = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        click.append({"type": "pause", "duration": 100})
        await self._perform("pointer", [{"type": "pointerMove", **middle}, *click * times])

    async def type(self, keys):
        strokes = [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")]
        await self._perform("key", strokes)

    async def say(self, text):
        await self.value("$('#text').focus()")
        await self.type(text + ENTER)
        await self.until("!$('.pending')")

    async def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        await self.call("input.performActions", context=self._tab, actions=[source])


@asynccontextmanager
async def running_firefox(program, profile):
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in OFFLINE.items())
    (profile / "user.js").write_text("".join(lines))
    options = ("--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
    environment = os.environ | {"HOME": str(profile), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    process = await asyncio.create_subprocess_exec(
        program, *options, stdout=DEVNULL, stderr=PIPE, env=environment
    )
    try:
        await process.stderr.readuntil(b"WebDriver BiDi listening on")
        port = re.search(rb":(\d+)", await process.stderr.readline())[1].decode()
        draining = asyncio.create_task(process.stderr.read())
        async with (
            aiohttp.ClientSession() as http,
            http.ws_connect(f"ws://127.0.0.1:{port}/session", max_msg_size=0) as socket,
        ):
            firefox = Firefox(socket)
            await firefox.call("session.new", capabilities={})
            await firefox.call("session.subscribe", events=["log.entryAdded"])
            yield firefox
        draining.cancel()
    finally:
        process.terminate()
        await process.wait()
