"""The SDK's own client, against a simulated bridge."""

import sys
from contextlib import asynccontextmanager

import httpx
import mcp
import pytest
from mcp import types
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client

from tests.web.support import TOKEN, served

PROTOCOLS = {"2026-07-28": "auto", "2025-11-25": "legacy"}
UNLOCK = {"text": "unlock the door"}


@pytest.fixture
async def site(example, tmp_path):
    groups = {
        name: group.model_copy(update={"api": True}) for name, group in example.groups.items()
    }
    async with served(example.model_copy(update={"groups": groups}), tmp_path) as site:
        yield site


@asynccontextmanager
async def connected(site, protocol, asked=None):
    headers = {"Authorization": f"Bearer {TOKEN}"}
    async with create_mcp_http_client(headers=headers) as http:
        transport = streamable_http_client(f"{site.url}/mcp", http_client=http)
        client = mcp.Client(transport, mode=PROTOCOLS[protocol], elicitation_callback=asked)
        async with client:
            assert client.protocol_version == protocol
            yield client


async def call(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).structured_content


def pin(site, board, number):
    return site.bridge.simulator.pins()[board][str(number)]


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_tools_come_from_the_catalog_and_switch_a_lamp(site, protocol):
    async with connected(site, protocol) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        hints = {name: tool.annotations for name, tool in tools.items()}
        assert [hints[name].read_only_hint for name in ("list_devices", "status")] == [True, True]
        assert [hints[name].destructive_hint for name in ("relay_on", "sensor_read")] == [
            True,
            False,
        ]
        assert not any("answer" in name or "confirm" in name for name in tools)
        assert "scene_run" not in tools and "pump" in str(tools["relay_on"].input_schema)

        reply = await call(client, "led_on", device="desk_lamp")
        assert ([step["status"] for step in reply["steps"]], pin(site, "desk", 5)) == (["done"], 1)
        devices = (await call(client, "list_devices"))["devices"]
        assert next(d for d in devices if d["name"] == "desk_lamp")["state"]["on"] is True
        reply = await call(client, "send_message", text="デスクライトを消して")
        assert (reply["outcome"], pin(site, "desk", 5)) == ("run", 0)


async def test_an_agents_steps_get_a_models_checks(site):
    steps = [{"command": "relay on", "args": {"device": "heater"}}]
    async with connected(site, "2026-07-28") as client:
        for words in (
            {},
            {"text": " "},
            {"text": "turn on the lamp"},
            {"text": "no heater, don't"},
        ):
            reply = await call(client, "run_commands", steps=steps, **words)
            assert (reply["outcome"], pin(site, "greenhouse", 14)) == ("refused", 0)
        for off in ({"name": "relay_off", "device": "heater"}, {"name": "stop", "reason": "fire"}):
            await call(client, "run_commands", steps=steps, text="turn the heater on")
            assert pin(site, "greenhouse", 14) == 1
            await call(client, off.pop("name"), **off)  # which needs no words
            assert pin(site, "greenhouse", 14) == 0
        assert (await call(client, "sensor_read", device="soil"))["steps"][0]["readings"]


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(
    ("action", "content", "moves"),
    [
        ("accept", {"confirm": True}, True),
        ("accept", {"confirm": False}, False),
        ("decline", None, False),
    ],
)
async def test_a_confirmation_goes_to_the_human(site, protocol, action, content, moves):
    questions = []

    async def asked(context, params):
        questions.append(params.message)
        await call(client, "send_message", text="yes")  # meanwhile the agent tries its luck
        assert pin(site, "desk", 21) == 0
        return types.ElicitResult(action=action, content=content)

    async with connected(site, protocol, asked) as client:
        reply = await call(client, "send_message", **UNLOCK)
    assert len(questions) == 1 and "door" in questions[0]
    assert (reply["outcome"] == "run", pin(site, "desk", 21) > 0) == (moves, moves)


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_client_that_cannot_ask_is_refused_in_words(site, protocol):
    async with connected(site, protocol) as client:
        reply = await call(client, "send_message", **UNLOCK)
        assert reply["outcome"] == "refused" and "cannot ask" in reply["reply"]
        assert "question" not in reply
        for text in ("yes", "はい", "yes, unlock it"):
            await call(client, "send_message", text=text)
        await call(client, "servo_move", device="door_lock", position="unlocked", confirm=True)
    assert pin(site, "desk", 21) == 0


async def test_bad_calls_are_answered_in_words_and_the_token_is_needed(site):
    async with connected(site, "2026-07-28") as client:
        for tool, arguments in (("send_message", {}), ("run_commands", {"steps": "on"})):
            assert (await client.call_tool(tool, arguments)).is_error
        assert (await call(client, "make_tea"))["outcome"] == "refused"
    async with httpx.AsyncClient(trust_env=False) as http:
        assert (await http.post(f"{site.url}/mcp", json={})).status_code == 401


async def test_over_stdio_it_finds_the_bridge_even_one_that_starts_later(example, tmp_path):
    arguments = ["-m", "bridge", "mcp", "--sim", "--data", str(tmp_path)]
    root = {"PYTHONPATH": ":".join(sys.path)}
    server = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=root)
    async with mcp.Client(server) as client:
        assert len((await client.list_tools()).tools) == 3
        early = await client.call_tool("send_message", {"text": "turn on the desk lamp"})
        assert early.is_error and "No bridge is listening" in early.content[0].text
        async with served(example, tmp_path) as site:
            await call(client, "send_message", text="turn on the desk lamp")
            assert pin(site, "desk", 5) == 1
