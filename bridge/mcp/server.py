"""Tool calls as requests to the bridge. Only the human confirms, by elicitation."""

import asyncio
import json
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

from bridge.commands import fold
from bridge.commands.plan import STOP
from bridge.devices.broker import dig
from bridge.mcp import tools
from bridge.mcp.tools import Json
from bridge.web.client import Client, SendError

Context = ServerRequestContext[Any, Any]

_INSTRUCTIONS = (
    "These tools move real pumps, heaters and locks. Report the `reply` as it is, and never repeat"
    " a command whose status is `unknown`: look at `status` first. In an emergency, call `stop`."
)
_CANNOT_ASK = (
    "Nothing was done. This needs the person's own yes, and this client cannot ask for one. They"
    " can give the order themselves in Discord, in the terminal or on pintalk's page."
)
_YES = {
    "type": "object",
    "properties": {"confirm": {"type": "boolean", "title": "Yes, do it"}},
    "required": ["confirm"],
}


def mcp_server(bridge: Callable[[Context], Client]) -> Server[Any]:
    """`bridge` is called in a thread for each request. It raises `SendError` if there is none."""

    async def request(context: Context, path: str, body: Json | None = None) -> Json:
        def send() -> Json:
            client = bridge(context)
            return client.get(path) if body is None else client.post(path, body)

        # A thread of its own: a stop must not wait for the pool behind slower requests.
        thread = ThreadPoolExecutor(1)
        try:
            return await asyncio.get_running_loop().run_in_executor(thread, send)
        finally:
            thread.shutdown(wait=False)

    async def list_tools(context: Context, params: object) -> types.ListToolsResult:
        try:
            found = tools.tools_of(await request(context, "/v1/openapi.json"))
        except SendError:  # Claude Desktop may well start before the bridge does
            found = list(tools.GENERAL)
        return types.ListToolsResult(tools=found)

    async def call_tool(
        context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        try:
            if params.name == tools.LIST_DEVICES:
                devices = await request(context, "/v1/devices")
                return _result(devices, json.dumps(devices, ensure_ascii=False))
            if params.request_state:
                user, _, question = params.request_state.partition(" ")
                said = (params.input_responses or {}).get("confirm")
            else:
                # Each call is a person of its own, so that no later one can say yes to it.
                user = f"mcp-{secrets.token_hex(6)}"
                path, body = _order(params.name, params.arguments or {})
                reply = await request(context, path, body | {"user": user})
                if reply["outcome"] != "confirm":
                    return _reply(reply)
                if not _can_ask(context):
                    refused = {"outcome": "refused", "reply": f"{_asked(reply)}\n{_CANNOT_ASK}"}
                    return _reply(reply | refused)
                question = reply["question"]
                if context.protocol_version not in HANDSHAKE_PROTOCOL_VERSIONS:
                    form = types.ElicitRequestFormParams(
                        message=_asked(reply), requested_schema=_YES
                    )
                    return types.InputRequiredResult(
                        input_requests={"confirm": types.ElicitRequest(params=form)},
                        request_state=f"{user} {question}",
                    )
                said = await _elicit(context, _asked(reply))
            answer = {"user": user, "question": question, "answer": _is_yes(said)}
            return _reply(await request(context, "/v1/answers", answer))
        except SendError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)

    return Server(
        "pintalk",
        version=version("pintalk"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _order(tool: str, arguments: Json) -> tuple[str, Json]:
    if tool == tools.SEND_MESSAGE:
        return "/v1/messages", {"text": arguments.get("text")}
    if tool == tools.RUN_COMMANDS:
        steps, words = arguments.get("steps"), arguments.get("text")
    else:
        args = {
            key: value for key, value in arguments.items() if key != tools.WORDS and value != ""
        }
        steps, words = [{"command": tool, "args": args}], arguments.get(tools.WORDS)
    named = (dig(step, "command") for step in (steps if isinstance(steps, list) else ()))
    if any(fold(str(name)) == STOP.command for name in named):  # whatever stands beside it
        return "/v1/commands", {"command": STOP.command}
    return "/v1/commands", {"steps": steps, "text": words or "", "agent": True}


def _can_ask(context: Context) -> bool:
    capabilities = context.session.client_capabilities
    asking = capabilities.elicitation if capabilities else None
    return asking is not None and (asking.form is not None or asking.url is None)


async def _elicit(context: Context, question: str) -> types.ElicitResult | None:
    try:
        return await context.session.elicit_form(question, _YES, context.request_id)
    except MCPError:
        return None


def _is_yes(said: object) -> bool:
    accepted = isinstance(said, types.ElicitResult) and said.action == "accept" and said.content
    return isinstance(accepted, dict) and accepted.get("confirm") is True


def _asked(reply: Json) -> str:
    """Less its last line, which says to answer yes or no in the chat."""
    return str(reply["reply"]).rpartition("\n")[0]


def _reply(reply: Json) -> types.CallToolResult:
    shown = {key: value for key, value in reply.items() if key not in ("question", "charts")}
    return _result(shown, reply["reply"])


def _result(structured: Json, text: str) -> types.CallToolResult:
    content = [types.TextContent(text=text)]
    return types.CallToolResult(content=[*content], structured_content=structured)
