"""Apps for Dify to import, made from the one prompt."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any
from uuid import NAMESPACE_URL, uuid5

import yaml

from bridge.config import ConfigError
from bridge.routers.models.prompt import QUERY, SYSTEM, VARIABLES, Inputs, fill
from bridge.routers.models.server import web_address

TOKEN_VARIABLE = "PINTALK_API_TOKEN"
_VERSION = "0.1.5"
"""The last for which Dify works out the model's plugin itself. A later one has to name a build
of that plugin by its checksum."""

Tree = dict[str, Any]


def text_generator(model: str) -> str:
    config = {
        "model": _model(model),
        "prompt_type": "simple",
        "pre_prompt": f"{SYSTEM}\n\nThe user's message:\n{QUERY}",
        "user_input_form": [{"paragraph": _variable(name) | {"default": ""}} for name in VARIABLES],
    }
    return _app("completion", "Turns a sentence into pintalk commands.", model_config=config)


def workflow(model: str) -> str:
    nodes = {
        "start": _start(*VARIABLES),
        "llm": _llm(model, {name: f"{{{{#start.{name}#}}}}" for name in VARIABLES}),
        "end": _end("llm", answer="text"),
    }
    return _app("workflow", "Turns a sentence into pintalk commands.", workflow=_chain(nodes))


def http_workflow(model: str, url: str, inputs: Inputs) -> str:
    """Routes `query` inside Dify with the prompt in `inputs`, and posts the plan to the bridge."""
    nodes = {
        "start": _start("query"),
        "llm": _llm(model, inputs.variables | {"query": "{{#start.query#}}"}),
        "send": _send(url),
        "end": _end("send", status_code="status_code", result="body"),
    }
    token = {
        "id": str(uuid5(NAMESPACE_URL, TOKEN_VARIABLE)),
        "name": TOKEN_VARIABLE,
        "description": "The token of the bridge's HTTP API",
        "selector": ["env", TOKEN_VARIABLE],
        "value_type": "secret",
        "value": "",
    }
    flow = _chain(nodes) | {"environment_variables": [token]}
    return _app("workflow", "Sends a sentence's commands to a pintalk bridge.", workflow=flow)


def _app(mode: str, description: str, **body: Tree) -> str:
    app = {"name": "pintalk", "mode": mode, "description": description}
    icon = {"icon": "💡", "icon_background": "#FFF4CC"}
    document = {"version": _VERSION, "kind": "app", "app": app | icon, "dependencies": [], **body}
    return yaml.dump(document, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=1000)


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        """A prompt is written as a block, for people to read."""
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _model(spec: str) -> Tree:
    """`provider/name`, or `org/plugin/provider/name`, whose name may hold a slash."""
    parts = spec.strip().split("/", 3)
    if len(parts) == 2:
        provider = parts[0].lower()
        # Dify's own plugins are named after their provider, but for this one.
        names = ["gemini", "google"] if provider in ("gemini", "google") else [provider] * 2
        parts = ["langgenius", *names, parts[1]]
    if len(parts) != 4 or not re.fullmatch(r"([\w-]+/){3}\S+", "/".join(parts), re.ASCII):
        raise ConfigError(
            f"--model {spec}: write provider/name, such as ollama/qwen3:8b. If the name holds a "
            "slash, write org/plugin/provider/name, such as "
            "langgenius/openrouter/openrouter/qwen/qwen3-8b."
        )
    return {
        "provider": "/".join(parts[:3]),
        "name": parts[3],
        "mode": "chat",
        "completion_params": {"temperature": 0},
    }


def _variable(name: str) -> Tree:
    # No `max_length`: Dify rejects a longer value.
    return {"variable": name, "label": name, "required": True}


def _start(*names: str) -> Tree:
    variables = [_variable(name) | {"type": "paragraph", "options": []} for name in names]
    return {"type": "start", "title": "Start", "variables": variables}


def _llm(model: str, values: Mapping[str, str]) -> Tree:
    return {
        "type": "llm",
        "title": "Understand",
        "model": _model(model),
        "prompt_template": [
            {"role": "system", "text": fill(SYSTEM, values)},
            {"role": "user", "text": fill(QUERY, values)},
        ],
        "context": {"enabled": False, "variable_selector": []},
        "vision": {"enabled": False},
        "reasoning_format": "separated",
    }


def _send(url: str) -> Tree:
    address = web_address("--http", url)
    if address.userinfo or address.query or address.fragment:
        raise ConfigError("--http takes the bridge's address alone, such as http://pi.local:8080.")
    base = str(address).rstrip("/").removesuffix("/commands").removesuffix("/v1")
    fields = {"text": "{{#start.query#}}", "answer": "{{#llm.text#}}"}
    return {
        "type": "http-request",
        "title": "Send to pintalk",
        "method": "post",
        "url": f"{base}/v1/commands",
        "authorization": {
            "type": "api-key",
            "config": {"type": "bearer", "api_key": f"{{{{#env.{TOKEN_VARIABLE}#}}}}"},
        },
        "headers": "Idempotency-Key:{{#sys.workflow_run_id#}}",
        "params": "",
        # A form, because Dify pastes variables into a JSON body without escaping their quotes.
        "body": {
            "type": "x-www-form-urlencoded",
            "data": [{"key": key, "type": "text", "value": value} for key, value in fields.items()],
        },
        "timeout": {"connect": 5, "read": 60, "write": 5},
        # A retry would act late, and would turn a refusal's explanation into a failed run.
        "retry_config": {"retry_enabled": False, "max_retries": 0, "retry_interval": 100},
    }


def _end(source: str, **outputs: str) -> Tree:
    selected = [{"variable": k, "value_selector": [source, v]} for k, v in outputs.items()]
    return {"type": "end", "title": "End", "outputs": selected}


def _chain(nodes: Mapping[str, Tree]) -> Tree:
    """The nodes in a row, with what the editor needs to draw them."""
    placed = [
        {
            "id": name,
            "type": "custom",
            "position": {"x": 80 + 320 * index, "y": 200},
            "sourcePosition": "right",
            "targetPosition": "left",
            "data": data,
        }
        for index, (name, data) in enumerate(nodes.items())
    ]
    edges = [
        {
            "id": f"{source}-{target}",
            "type": "custom",
            "source": source,
            "sourceHandle": "source",
            "target": target,
            "targetHandle": "target",
            "data": {"sourceType": nodes[source]["type"], "targetType": nodes[target]["type"]},
        }
        for source, target in pairwise(nodes)
    ]
    graph = {"nodes": placed, "edges": edges, "viewport": {"x": 0, "y": 0, "zoom": 1}}
    return {"graph": graph, "features": {}, "environment_variables": []}
