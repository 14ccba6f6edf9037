"""The OpenAPI document, shaped for Dify's custom tools.

Dify makes a tool of each operation and an input of each top-level property of its body. It shows
the model only a property's description, and fills in every `default` and header that is listed.
So bodies are flat and inline, options are spelt out, and there are no defaults and no headers.
"""

from importlib.metadata import version
from typing import Any, get_args

from bridge.commands import MAX_COMMANDS, MAX_MESSAGE, Catalog, Command, Outcome, Param, Status
from bridge.commands.arguments import Text
from bridge.config import Config

MAX_OPERATIONS = 100
"""Dify refuses a document that has more. The commands that do not fit are left to runCommands."""
MAX_NAMES = 50

Json = dict[str, Any]

_MEANINGS = {
    "pin": "A GPIO number, in place of device",
    "board": "The board of that pin",
    "kind": "Every device of this kind, in place of device",
    "class": "Every such device of this class, in place of device",
    "room": "Every such device in this room, in place of device",
    "except": "Devices to leave out of a kind or a room",
    "for": "How long it stays on",
    "until": "The time of day at which it ends, in place of for; written as at is",
    "after": "A delay before it starts",
    "at": "The time of day at which it starts: HH:MM, sunrise, sunset, or as in sunset-30m",
    "date": "The day on which it starts, as YYYY-MM-DD; needs at",
    "every": "Repeat on days (day, weekday, weekend, or as in mon,thu; needs at), or as in 2h",
    "only_if": "Run only if this holds when it is due, as in soil < 30",
}


def _object(properties: Json, *required: str) -> Json:
    return {"type": "object", "properties": properties} | (
        {"required": list(required)} if required else {}
    )


def _text(description: str, **more: Any) -> Json:
    return {"type": "string", "description": description, **more}


def _list(items: Json, **more: Any) -> Json:
    return {"type": "array", "items": items, **more}


_STEP = {"command": {"type": "string"}, "args": {"type": "object"}}
_PINS = {"type": "object", "description": "Simulated boards only: each output's level, 0 to 1."}
_SCHEMAS = {
    "Reply": _object(
        {
            "text": _text("The message."),
            "router": _text("What understood it.", nullable=True),
            "outcome": _text("Only `run` has done anything.", enum=list(get_args(Outcome))),
            "reply": _text("What really happened, in words to show to the person."),
            "ms": {"type": "number"},
            "steps": _list(
                _object(
                    _STEP
                    | {"status": {"type": "string", "enum": list(get_args(Status))}}
                    | {"readings": {"type": "object"}},
                    *_STEP,
                )
            ),
            "question": _text("With `confirm` or `ask`: the id to give to answerQuestion."),
            "choices": _list({"type": "string"}),
            "charts": _list({"type": "object"}),
            "pins": _PINS,
        },
        *("text", "router", "outcome", "reply", "ms", "steps"),
    ),
    "Devices": _object(
        {name: _list({"type": "object"}) for name in ("devices", "free_pins", "boards")}
        | {"simulated": {"type": "boolean"}, "pins": _PINS},
        *("devices", "free_pins", "boards", "simulated"),
    ),
    "Error": _object({"error": _text("Why the request was turned away.")}, "error"),
}


def openapi(catalog: Catalog, config: Config, url: str) -> Json:
    paths = _general(catalog)
    # Built-in commands for devices that nobody has would only tempt a model.
    for command in filter(config.offers, catalog):
        name = command.name.replace(" ", "_")
        if len(paths) < MAX_OPERATIONS:
            body = _arguments(command, config)
            operation = _operation(name, command.summary["en"], body) | {"x-effect": command.effect}
            paths[f"/v1/commands/{name}"] = {"post": operation}
    return {
        "openapi": "3.0.3",
        "info": {
            "title": "pintalk",
            "version": version("pintalk"),
            "description": "Control devices on ESP32 and Raspberry Pi Pico boards.",
        },
        "servers": [{"url": url}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": _SCHEMAS,
        },
    }


def _general(catalog: Catalog) -> Json:
    """Their ids have a capital letter, which no command's name can have."""
    message = {"text": _text("The person's own words, unchanged.", maxLength=MAX_MESSAGE)}
    step = _STEP | {"command": {"type": "string", "enum": [command.name for command in catalog]}}
    example = '[{"command": "led on", "args": {"device": "lamp"}}]'
    plan = {
        "steps": _list(
            _object(step, "command"),
            maxItems=MAX_COMMANDS,
            description=f"A JSON list, such as {example}",
        ),
        "text": _text("The person's own words, against which the steps are checked."),
    }
    answer = {
        "question": _text("The `question` of the reply that asked."),
        "answer": _text("yes, no, or one of that reply's choices."),
    }
    say = "Pass on a request or a question about the devices, in English or Japanese"
    confirm = "Give the person's answer to a `confirm` or an `ask`. Never answer for them"
    return {
        "/v1/messages": {"post": _operation("sendMessage", say, _object(message, "text"))},
        "/v1/commands": {
            "post": _operation("runCommands", "Run commands in order", _object(plan, "steps"))
        },
        "/v1/answers": {"post": _operation("answerQuestion", confirm, _object(answer, *answer))},
        "/v1/devices": {
            "get": _operation("listDevices", "List the devices and their states", None, "Devices")
        },
    }


def _operation(name: str, summary: str, body: Json | None, answer: str = "Reply") -> Json:
    def content(schema: Json) -> Json:
        return {"content": {"application/json": {"schema": schema}}}

    def response(description: str, schema: str) -> Json:
        return {"description": description, **content({"$ref": f"#/components/schemas/{schema}"})}

    return {
        "operationId": name,
        "summary": summary,
        "description": summary,
        **({"requestBody": {"required": True, **content(body)}} if body else {}),
        "responses": {
            "200": response("The answer.", answer),
            "default": response("The request was turned away.", "Error"),
        },
    }


def _arguments(command: Command, config: Config) -> Json:
    properties = {
        name: _property(command, param, config)
        for name, param in command.params.items()
        if param.required or config.offers(command, param)
    }
    # A pin or a group can stand in for the device.
    required = (
        param.name
        for param in command.own_params
        if param.required and not (command.target and param.name == "device")
    )
    return _object(properties, *required)


def _property(command: Command, param: Param, config: Config) -> Json:
    schema = param.type.schema()
    if isinstance(schema["type"], list):  # OpenAPI 3.0 and Dify allow one, and any may be typed
        schema = {"type": "string"}
    shared = param not in command.own_params
    if shared and param.name == "kind" and command.kind:
        schema["enum"] = [command.kind]
    parts = [
        (shared and _MEANINGS.get(param.name)) or f"The {param.name}",
        schema.get("description"),
    ]
    if not shared and isinstance(param.type, Text) and param.type.hint:
        parts.append(f"As in {param.type.hint}")
    if "minimum" in schema:
        parts.append(f"From {schema['minimum']:.10g} to {schema['maximum']:.10g}")
    options = list(dict.fromkeys(schema.get("enum") or config.choices(command, param) or ()))
    if options:
        more = ", and more" if len(options) > MAX_NAMES else ""
        parts.append(f"One of: {', '.join(options[:MAX_NAMES])}{more}")
    if param.default is not None:
        parts.append(f"Default: {param.default}")
    return schema | {"description": ". ".join(filter(None, parts)) + "."}
