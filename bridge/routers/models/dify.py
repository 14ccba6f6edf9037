"""The Dify router: one streamed call to an app of any mode."""

import json
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from bridge.commands import Catalog, Note
from bridge.config import Config, ConfigError, Secrets
from bridge.routers.models.answer import check_size
from bridge.routers.models.base import ModelRouter
from bridge.routers.models.prompt import Inputs
from bridge.routers.models.server import Server, dig
from bridge.routers.router import Passed

CLOUD = "https://api.dify.ai/v1"
_ENDPOINTS = {"completion": "completion-messages", "workflow": "workflows/run"}
_SAMPLE = "Please turn on the light over the desk for ten minutes, and then close the window."


@dataclass(frozen=True)
class _App:
    mode: str
    form: dict[str, dict[str, Any]]
    """The variables that it declares. Dify drops any other input without a word."""

    @property
    def endpoint(self) -> str:
        return _ENDPOINTS.get(self.mode, "chat-messages")

    def request(self, inputs: Inputs, user: str) -> dict[str, Any]:
        values = {**inputs.variables, "Infomation": inputs.information}
        needed = ["CommandReference", "Infomation" if "Infomation" in self.form else "Information"]
        needed += ["query"] if self.mode == "workflow" else []
        if missing := tuple(name for name in needed if name not in self.form):
            raise Passed(Note("dify_missing_variable", names=missing))
        sent = {}
        for name, field in self.form.items():
            if name in values:
                sent[name] = values[name]
                limit = field.get("max_length")
                if isinstance(limit, int) and 0 < limit < len(values[name]):
                    raise Passed(Note("dify_short_variable", name=name, limit=limit))
            elif field.get("default") not in (None, ""):
                sent[name] = field["default"]
            elif field.get("required"):
                raise Passed(Note("dify_extra_variable", name=name[:30]))
        body: dict[str, Any] = {"inputs": sent, "user": user, "response_mode": "streaming"}
        if self.mode not in _ENDPOINTS:
            # Naming the conversation would cost a second model call.
            body |= {"query": inputs.query, "auto_generate_name": False}
        elif "query" not in self.form:
            body["query"] = inputs.query  # with both, the model would read the message twice
        return body


class Dify(ModelRouter):
    name = "dify"

    def __init__(self, catalog: Catalog, config: Config, secrets: Secrets) -> None:
        if not secrets.get("DIFY_API_KEY"):
            raise ConfigError(
                "The dify router needs DIFY_API_KEY, in .env or the environment. "
                "`pintalk dify export` writes the app to import."
            )
        super().__init__(catalog, config, Server("Dify", "DIFY", CLOUD, secrets))
        self._app: _App | None = None

    async def _look_up(self) -> _App:
        mode = (await self._server.fetch("info")).get("mode")
        form = (await self._server.fetch("parameters")).get("user_input_form")
        if not isinstance(mode, str) or not isinstance(form, list):
            raise self._server.not_the_api()
        fields = [field for entry in form if isinstance(entry, dict) for field in entry.values()]
        app = _App(mode, {str(name): f for f in fields if (name := dig(f, "variable"))})
        self._app = app
        return app

    async def check(self) -> None:
        async with self._attempt():
            (await self._look_up()).request(self._prompt.inputs(_SAMPLE), "check")

    def _forget(self) -> None:
        self._app = None

    async def _ask(self, inputs: Inputs, user: str) -> tuple[str, object]:
        app = self._app or await self._look_up()
        run = _Run(self._server, app.mode)
        async with aclosing(self._server.events(app.endpoint, app.request(inputs, user))) as events:
            async for event in events:
                run.take(event)
                if run.answer is not None and not run.flowing:
                    break
        if run.answer is None:
            raise Passed(Note("model_cut"))
        return run.answer, run.tokens


class _Run:
    """Follows a stream's events. There is no `answer` until one of them says that it is whole."""

    def __init__(self, server: Server, mode: str) -> None:
        self._server = server
        self._mode = mode
        self._texts = {"message": "", "agent_message": ""}
        self._size = 0
        self.answer: str | None = None
        self.tokens: object = None
        self.flowing = False
        """A chatflow can still fail after its message has ended."""

    def take(self, event: dict[str, Any]) -> None:
        match event:
            case {"event": "message" | "agent_message" as name, "answer": str(piece)}:
                self._texts[name] += piece
                self._count(piece)
            case {"event": "text_chunk", "data": {"text": str(piece)}}:
                self._count(piece)
            case {"event": "message_replace"}:
                self._texts = {"message": str(event.get("answer") or ""), "agent_message": ""}
            case {"event": "message_end"}:
                self.answer = self._texts["message"] or self._texts["agent_message"]
                self.tokens = dig(event, "metadata", "usage", "total_tokens")
            case {"event": "workflow_started"}:
                self.flowing = True
            # The second means that a node failed, and its retry or fallback saw the run through.
            case {
                "event": "workflow_finished",
                "data": {"status": "succeeded" | "partial-succeeded", **data},
            }:
                self.flowing = False
                if self._mode == "workflow":
                    self.answer = _output(data.get("outputs"))
                    self.tokens = data.get("total_tokens")
            case {"event": "workflow_finished" | "workflow_paused"}:
                self._server.log(f"{dig(event, 'data', 'status')}: {dig(event, 'data', 'error')}")
                raise Passed(Note("dify_run_failed"))
            case {"event": "error"}:
                raise self._server.failure(event.get("status"), event)

    def _count(self, piece: str) -> None:
        self._size += len(piece.encode(errors="replace"))
        check_size(self._size)


def _output(outputs: object) -> str:
    """A workflow's answer as text. With structured output it arrives as an object."""
    match outputs:
        case {"answer": value} | {"text": value}:
            pass
        case {"steps": _} | {"command": _}:
            value = outputs
        case dict() if len(outputs) > 1:
            raise Passed(Note("dify_no_output"))
        case dict():
            value = next(iter(outputs.values()), None)
        case _:
            value = None
    return value if isinstance(value, str) else json.dumps(value or {}, ensure_ascii=False)
