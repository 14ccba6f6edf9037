"""Request bodies. Whatever could be read in two ways is refused, since a guess may move a pin."""

import asyncio
import json
from collections.abc import Iterable
from typing import Annotated, Any, Self, TypeVar
from urllib.parse import parse_qsl

from aiohttp import web
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from bridge.commands import MAX_BODY, Step
from bridge.web.problem import Problem

PATIENCE = 10
"""Seconds in which a body must arrive."""

Words = Annotated[str, Field(pattern=r"\S")]


class Body(BaseModel):
    # An unknown key is an error: dropping a misplaced "for" would leave a pump running.
    model_config = ConfigDict(strict=True, extra="forbid")


class Personal(Body):
    user: Annotated[str, Field(max_length=100, pattern=r"^[^\x00-\x1f\x7f]*$")] = ""


class Message(Personal):
    text: Words


class Answer(Personal):
    question: Words
    answer: Any

    @field_validator("answer")
    @classmethod
    def _is_plain(cls, answer: object) -> object:
        if not isinstance(answer, bool | str):
            raise ValueError("Give true, false or one of the choices")
        return answer


class RawStep(Body):
    command: Words
    args: dict[str, Any] = {}

    @field_validator("args")
    @classmethod
    def _are_plain(cls, args: dict[str, Any]) -> dict[str, Any]:
        for name, value in args.items():
            names = isinstance(value, list) and all(isinstance(item, str) for item in value)
            if isinstance(value, dict | list) and not names:
                raise ValueError(f"{name[:40]} must be text, a number, or a list of names")
        return args

    def step(self) -> Step:
        args: Any = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in self.args.items()
            if value is not None
        }
        return Step(self.command, args)


class Commands(Personal):
    """With `text`, the steps or the raw `answer` are what a model made of that text."""

    steps: list[RawStep] | None = None
    answer: str | None = None
    text: Words | None = None
    agent: bool = False
    """They are a model's even with no `text`."""

    @model_validator(mode="before")
    @classmethod
    def _bare_step(cls, body: dict[str, Any]) -> dict[str, Any]:
        # Dify's tools send "" for an input that their model left out.
        spare = ("text", "answer") if "steps" in body or "command" in body else ()
        body = {k: v for k, v in body.items() if k not in spare or str(v).strip()}
        if "steps" in body or "command" not in body:
            return body
        step = {key: body[key] for key in RawStep.model_fields if key in body}
        return {key: body[key] for key in body if key not in step} | {"steps": [step]}

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if (self.steps is None) == (self.answer is None):
            raise ValueError('Give one of "command", "steps" and "answer"')
        if self.text is None and self.answer is not None:
            raise ValueError('"answer" needs the "text" that the model answered')
        if self.text is None and not self.steps:
            raise ValueError('"steps" is empty')
        return self


class Sensed(Body):
    device: str
    measure: str | None = None
    value: float | None


class OnBoard(Body):
    board: str


B = TypeVar("B", bound=Body)


def validated(model: type[B], body: dict[str, Any]) -> B:
    try:
        return model.model_validate(body)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))[:80]
        said = first["msg"].removeprefix("Value error, ")
        if first["type"] == "string_pattern_mismatch":
            said = "Give some plain text"
        elif first["type"] == "model_type":
            said = "Input should be an object"
        raise Problem(400, f"{where}: {said}." if where else f"{said}.") from None


async def read_body(request: web.Request) -> dict[str, Any]:
    """A JSON object or a form. `curl -d` calls its JSON a form, so the first character decides."""
    raw = await _read_bytes(request)
    try:
        text = raw.decode("utf-8-sig").strip()
        if request.content_type == "application/x-www-form-urlencoded" and text[:1] not in "{[":
            return _unique(parse_qsl(text, True, strict_parsing=True, errors="strict"))
        body = json.loads(text or "{}", object_pairs_hook=_unique)
        canonical(body)
    except UnicodeError:
        raise Problem(400, "The body is not valid UTF-8 text.") from None
    except RecursionError:
        raise Problem(400, "The body is nested too deeply.") from None
    except ValueError as error:
        raise Problem(400, f"The body is not valid JSON: {str(error)[:100]}.") from None
    if not isinstance(body, dict):
        raise Problem(400, "The body must be a JSON object.")
    return body


def canonical(value: object) -> bytes:
    """The same bytes however it was spaced. Fails on NaN, 1e999 and half a surrogate pair."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False, allow_nan=False).encode()


async def _read_bytes(request: web.Request) -> bytes:
    if request.headers.get("Content-Encoding", "identity").lower() != "identity":
        raise Problem(415, "Send the body uncompressed.")
    raw = b""
    try:
        async with asyncio.timeout(PATIENCE):
            while max(len(raw), request.content_length or 0) <= MAX_BODY:
                if not (chunk := await request.content.readany()):
                    return raw
                raw += chunk
    except TimeoutError:
        raise Problem(408, f"The body took more than {PATIENCE} s to arrive.") from None
    except web.RequestPayloadError:
        raise Problem(400, "The body is cut short or badly chunked.") from None
    raise Problem(413, f"The body may have at most {MAX_BODY // 1024} KB.")


def _unique(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise Problem(400, f"{key[:40]!a} is given twice.")
        found[key] = value
    return found
