"""The router for servers with OpenAI's chat API, such as Ollama and llama.cpp."""

import asyncio
from contextlib import suppress
from typing import Any

from bridge.commands import Catalog, Note
from bridge.config import Config, ConfigError, Secrets
from bridge.routers.models.base import ModelRouter
from bridge.routers.models.prompt import Inputs
from bridge.routers.models.server import Rejected, Server, dig
from bridge.routers.router import Passed

CLOUD = "https://api.openai.com/v1"


class OpenAI(ModelRouter):
    name = "openai"

    def __init__(self, catalog: Catalog, config: Config, secrets: Secrets) -> None:
        self._model = (secrets.get("OPENAI_MODEL") or "").strip()
        if not self._model or not (secrets.get("OPENAI_BASE_URL") or secrets.get("OPENAI_API_KEY")):
            raise ConfigError(
                "The openai router needs OPENAI_MODEL and either OPENAI_BASE_URL (for Ollama, "
                "http://localhost:11434/v1) or OPENAI_API_KEY, in .env or the environment."
            )
        super().__init__(catalog, config, Server("OpenAI API", "OPENAI", CLOUD, secrets))
        self._tuning = _tuning(self._prompt.command_names)
        self._tuned = True
        self._self_hosted = bool(secrets.get("OPENAI_BASE_URL"))
        self._warming: asyncio.Task[None] | None = None

    def warm(self) -> None:
        """Ollama abandons a load when its client leaves, so no request with a deadline can
        finish a slow one. It also unloads an idle model, so a timeout calls this again."""
        if self._self_hosted and (self._warming is None or self._warming.done()):
            self._warming = asyncio.create_task(self._load())

    async def _load(self) -> None:
        # With the real prompt, which the server then has in its cache.
        body = self._body(self._prompt.inputs("hello")) | {"max_tokens": 1}
        with suppress(Passed):  # logged, and the next message is told
            await self._server.fetch("chat/completions", body)

    async def close(self) -> None:
        if self._warming:
            self._warming.cancel()
            await asyncio.wait([self._warming])
        await super().close()

    async def check(self) -> None:
        async with self._attempt():
            await self._server.fetch("models")

    def _forget(self) -> None:
        self._tuned = True

    def _body(self, inputs: Inputs) -> dict[str, Any]:
        messages = [
            {"role": "system", "content": inputs.system},
            {"role": "user", "content": inputs.query},
        ]
        return {"model": self._model, "messages": messages}

    async def _ask(self, inputs: Inputs, user: str) -> tuple[str, object]:
        body = self._body(inputs)
        reply = None
        if self._tuned:
            try:
                reply = await self._server.fetch("chat/completions", body | self._tuning)
            except Rejected:
                # Reasoning models refuse a temperature, and some servers refuse a schema.
                self._tuned = False
        if reply is None:
            reply = await self._server.fetch("chat/completions", body)
        if reply.get("error"):
            raise self._server.failure(dig(reply, "error", "code"), reply)
        match dig(reply, "choices", 0):
            case {"finish_reason": "length" | "content_filter" | "error"}:
                raise Passed(Note("model_cut"))
            case {"message": {"content": str() | None as content}}:
                return content or "", dig(reply, "usage", "total_tokens")
        raise self._server.not_the_api()


def _tuning(commands: list[str]) -> dict[str, Any]:
    """A schema keeps a small model from making up commands such as "heater off".

    It leaves the arguments free. Held to the listed devices, the model would have to turn
    "the garage light" into one of them.
    """

    def record(**properties: object) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }

    step = record(
        command={"type": "string", "enum": commands},
        args={"type": "object", "additionalProperties": True},
    )
    schema = {"name": "plan", "schema": record(steps={"type": "array", "items": step})}
    return {"temperature": 0, "response_format": {"type": "json_schema", "json_schema": schema}}
