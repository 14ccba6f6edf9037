"""The tools, from the API's own description of this set-up's commands."""

from typing import Any

from mcp.types import Tool, ToolAnnotations

from bridge.commands import MAX_COMMANDS, MAX_MESSAGE

Json = dict[str, Any]

LIST_DEVICES, SEND_MESSAGE, RUN_COMMANDS = "list_devices", "send_message", "run_commands"
WORDS = "user_request"
"""A command's tool takes the person's words under this name, as a command may have a `text`."""

_WORDS = {
    "type": "string",
    "maxLength": MAX_MESSAGE,
    "description": (
        "The person's own words, unchanged. The steps are checked against them, and what they do"
        " not point to waits for the person's yes."
    ),
}
_REPLY = {
    "type": "object",
    "required": ["outcome", "reply", "steps"],
    "properties": {
        "outcome": {"type": "string", "description": "Only `run` has done anything."},
        "reply": {"type": "string", "description": "What really happened. Tell the person this."},
        "steps": {"type": "array", "items": {"type": "object"}},
        "choices": {"type": "array", "items": {"type": "string"}},
    },
}
_STEPS = {
    "type": "array",
    "maxItems": MAX_COMMANDS,
    "description": 'Such as [{"command": "led on", "args": {"device": "lamp"}}]',
    "items": {
        "type": "object",
        "required": ["command"],
        "properties": {"command": {"type": "string"}, "args": {"type": "object"}},
    },
}


def _tool(name: str, about: str, inputs: Json, *, reads: bool, output: Json = _REPLY) -> Tool:
    return Tool(
        name=name,
        description=about,
        input_schema={"type": "object", "properties": {}} | inputs,
        output_schema=output,
        annotations=ToolAnnotations(
            read_only_hint=reads, destructive_hint=not reads, open_world_hint=False
        ),
    )


GENERAL = (
    _tool(
        LIST_DEVICES,
        "List the devices, with their states and readings",
        {},
        reads=True,
        output={"type": "object", "required": ["devices"]},
    ),
    _tool(
        SEND_MESSAGE,
        "Pass on a request or a question about the devices, in English or Japanese. Each message"
        " stands alone, so name the device",
        {
            "properties": {"text": _WORDS | {"description": "The person's words."}},
            "required": ["text"],
        },
        reads=False,
    ),
    _tool(
        RUN_COMMANDS,
        "Run several commands in order. The other tools show their names and arguments",
        {"properties": {"steps": _STEPS, "text": _WORDS}, "required": ["steps"]},
        reads=False,
    ),
)


def tools_of(openapi: Json) -> list[Tool]:
    tools = {tool.name: tool for tool in GENERAL}
    for path, methods in openapi["paths"].items():
        if path.startswith("/v1/commands/"):
            operation = methods["post"]
            name, reads = operation["operationId"], operation["x-effect"] == "reads"
            inputs = operation["requestBody"]["content"]["application/json"]["schema"]
            if not reads:
                inputs = inputs | {"properties": inputs["properties"] | {WORDS: _WORDS}}
            tools.setdefault(name, _tool(name, operation["summary"], inputs, reads=reads))
    return list(tools.values())
