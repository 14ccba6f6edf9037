"""A whole bridge with `--http`, in this process."""

import asyncio
import json
from contextlib import asynccontextmanager
from dataclasses import dataclass

import httpx

from bridge.cli.http import serve_http
from bridge.cli.options import Options
from bridge.cli.wiring import Bridge, open_bridge
from bridge.config import Secrets

TOKEN = "the-token-of-these-tests"


@dataclass
class Served:
    bridge: Bridge
    link: str
    http: httpx.AsyncClient
    """Sends the API token."""

    @property
    def url(self):
        return self.link.partition("/#")[0]

    @property
    def port(self):
        return httpx.URL(self.url).port

    @property
    def page(self):
        return bearer(self.link.partition("#key=")[2])

    def level(self, name):
        device = self.bridge.conversation.config.devices[name]
        return self.bridge.simulator.pins()[device.board][str(device.pin)]

    async def post(self, path, body, **options):
        response = await self.http.post(f"/v1/{path}", json=body, **options)
        assert response.status_code == 200, response.text
        return response.json()

    async def say(self, text, **options):
        return await self.post("messages", {"text": text}, **options)


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def step(command, **args):
    return {"command": command, "args": args}


@asynccontextmanager
async def served(config, data, *, secrets=None, simulated=True, port=0):
    secrets = secrets or Secrets({"PINTALK_API_TOKEN": TOKEN})
    options = Options(data, simulated=simulated, terminal=False, http=port)
    async with (
        open_bridge(config, secrets, config.catalog, data, simulated=simulated) as bridge,
        serve_http(bridge, secrets, options) as link,
        httpx.AsyncClient(
            base_url=link.partition("/#")[0],
            headers=bearer(TOKEN),
            trust_env=False,
            verify=False,
            timeout=30,
        ) as http,
    ):
        bridge.automation.start()
        yield Served(bridge, link, http)


@asynccontextmanager
async def listening(site):
    """Yields a function that waits for the stream's next event of a name, with these facts."""
    async with site.http.stream("GET", "/v1/events") as response:
        lines = response.aiter_lines()

        async def event(wanted, /, **facts):
            async with asyncio.timeout(30):
                async for line in lines:
                    if line == f"event: {wanted}":
                        data = json.loads((await anext(lines)).removeprefix("data: "))
                        if facts.items() <= data.items():
                            return data
            raise AssertionError("The stream ended.")

        yield event


async def open_request(port, head, body=b""):
    """Bytes as they are, for what a well-behaved client cannot send."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(
        f"{head}\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n\r\n".encode() + body
    )
    return reader, writer


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)
