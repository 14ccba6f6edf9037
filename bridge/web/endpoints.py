"""The requests that can move something."""

import asyncio
import json
import math
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from aiohttp import web

from bridge.commands import Language, Person, Plan, Refusal, fold
from bridge.conversation import Conversation, Reply
from bridge.web.backend import Backend
from bridge.web.bodies import Answer, Commands, Message, Personal, RawStep, canonical, validated
from bridge.web.idempotency import IdempotencyKeys
from bridge.web.problem import Problem
from bridge.web.replies import readable, reply_json
from bridge.web.tiles import LANGUAGES

MAX_WAITING = 100
MAX_DELAY = 5
"""Seconds that a request which says when it was `sent` may have spent on its way."""

Ready = Awaitable[object] | None
Ask = Callable[[Ready, bool], Awaitable[Reply]]
"""Hands a request to the conversation, with its `ready` and its `stop_only`."""

_YES_NO = {"yes": True, "true": True, "no": False, "false": False}


@dataclass
class _Urgency:
    """What a message may get past. It is parsed only if there is something to get past."""

    conversation: Conversation
    message: str | Plan | None

    @cached_property
    def stops(self) -> bool:
        if isinstance(self.message, str):
            return self.conversation.holds_stop(self.message)
        return self.message is not None and self.message.holds_stop

    @cached_property
    def urgent(self) -> bool:
        return self.message is not None and self.conversation.is_urgent(self.message)


class Endpoints:
    def __init__(self, backend: Backend, keys: IdempotencyKeys) -> None:
        self._backend = backend
        self._conversation = backend.conversation
        self._keys = keys
        self._waiting = 0

    async def message(
        self, request: web.Request, caller: Person, body: dict[str, Any]
    ) -> web.Response:
        message = validated(Message, body)
        return await self._say(request, caller, body, message, message.text)

    async def commands(
        self, request: web.Request, caller: Person, body: dict[str, Any]
    ) -> web.Response:
        commands = validated(Commands, body)
        person, text, age = _person(request, caller, commands), commands.text, _age(request)
        if text is None and not commands.agent:
            plan = self._plan(commands.steps or [])
            if "page" in request.query:  # whose reply to this takes the question's place
                self._conversation.dismiss(person)
            return await self._serve(
                request,
                caller,
                body,
                lambda ready, stop_only: self._conversation.submit(
                    person, plan, age=age, language=_way(request), ready=ready, stop_only=stop_only
                ),
                plan,
            )
        answer = commands.answer
        if answer is None:
            answer = json.dumps(commands.model_dump(include={"steps"}), ensure_ascii=False)
        return await self._say(request, caller, body, commands, text or "", answer)

    async def command(
        self, request: web.Request, caller: Person, body: dict[str, Any]
    ) -> web.Response:
        """The body is the arguments, as Dify's tools are flat. They send "" for one left blank."""
        try:
            name = self._conversation.catalog[request.match_info["name"]].name
        except Refusal as refusal:
            raise Problem(404, self._conversation.wording.notes(refusal.notes, "en")) from None
        args = {key: value for key, value in body.items() if value != ""}
        return await self.commands(request, caller, {"command": name, "args": args})

    async def answer(
        self, request: web.Request, caller: Person, body: dict[str, Any]
    ) -> web.Response:
        given = validated(Answer, body)
        person, answer = _person(request, caller, given), given.answer
        if isinstance(answer, str):
            answer = _YES_NO.get(fold(answer), answer)
        return await self._serve(
            request,
            caller,
            body,
            lambda ready, _: self._conversation.respond(
                person, given.question, answer, ready=ready
            ),
            None,
        )

    async def reply(self, request: web.Request, caller: Person) -> web.Response:
        """The answer to the request that had this Idempotency-Key. Nothing is run."""
        key = _key(caller, request.match_info["key"])
        if not self._keys.knows(key):
            raise Problem(404, "No request has come with that Idempotency-Key.")
        return await _respond(request, self._keys.answer(key), {})

    async def question(self, request: web.Request, caller: Person) -> web.Response:
        return web.json_response({"open": self._conversation.is_open(request.match_info["id"])})

    async def _say(
        self,
        request: web.Request,
        caller: Person,
        body: dict[str, Any],
        parsed: Personal,
        text: str,
        models_answer: str | None = None,
    ) -> web.Response:
        person, age = _person(request, caller, parsed), _age(request)
        conversation = self._conversation

        def ask(ready: Ready, stop_only: bool) -> Awaitable[Reply]:
            if models_answer is None or stop_only:
                return conversation.say(
                    person, text, age=age, ready=ready, prefers=_way(request), stop_only=stop_only
                )
            return conversation.submit_answer(person, text, models_answer, ready=ready)

        return await self._serve(request, caller, body, ask, text)

    def _plan(self, given: list[RawStep]) -> Plan:
        catalog, steps = self._conversation.catalog, []
        for raw in given:
            known = catalog.get(raw.command)  # so that STOP overtakes as stop does
            steps.append(replace(raw.step(), command=known.name if known else raw.command))
        return Plan(tuple(steps), "api")

    async def _serve(
        self,
        request: web.Request,
        caller: Person,
        body: dict[str, Any],
        ask: Ask,
        message: str | Plan | None,
    ) -> web.Response:
        """Nothing but its own form can keep a stop or a switch-off from the conversation."""
        given = request.headers.get("Idempotency-Key")
        key, urgency = _key(caller, given) if given else None, _Urgency(self._conversation, message)
        # A retry is never told that nothing was done.
        obstacle = None if key and self._keys.knows(key) else self._obstacle(request)
        if obstacle and not urgency.urgent:
            raise obstacle
        stop_only = obstacle is not None and urgency.stops
        way = _way(request)

        async def act(ready: Ready) -> str:
            self._waiting += 1
            try:
                return readable(reply_json(self._backend, await ask(ready, stop_only), way))
            finally:
                self._waiting -= 1

        if key is None:
            return web.json_response(text=await self._keys.run(act))
        headers = {"Idempotent-Replayed": "true"} if self._keys.knows(key) else {}
        self._keys.start_once(key, canonical([request.path, body]), act, urgent=urgency.urgent)
        return await _respond(request, self._keys.answer(key), headers)

    def _obstacle(self, request: web.Request) -> Problem | None:
        if _age(request) > MAX_DELAY:
            # Not 408, which a browser answers by sending the request again.
            return Problem(412, f"This was sent over {MAX_DELAY} s ago, so nothing was done.")
        if self._waiting >= MAX_WAITING:
            return Problem(429, f"{MAX_WAITING} requests are waiting already.")
        return None


async def _respond(
    request: web.Request, answer: asyncio.Future[str], headers: dict[str, str]
) -> web.Response:
    """`Prefer: wait=SECONDS` frees the connection, of which a browser has only six."""
    wait = re.search(r"\bwait=(\d{1,4}(?:\.\d+)?)", request.headers.get("Prefer", ""))
    await asyncio.wait([answer], timeout=float(wait[1]) if wait else None)
    if not answer.done():
        return web.json_response({"pending": True}, status=202)
    return web.json_response(text=answer.result(), headers=headers)


def _key(caller: Person, given: str) -> bytes:
    return ascii([caller.id, given]).encode()


def _person(request: web.Request, caller: Person, body: Personal) -> Person:
    """Each `user`, and each open page, has the caller's permissions but its own "yes" and "it"."""
    if body.user:
        return replace(caller, id=f"{caller.id}:{body.user}", name=f"{caller.name} ({body.user})")
    page = request.query.get("page", "")
    if not re.fullmatch(r"[\w-]{0,64}", page, re.ASCII):
        raise Problem(400, "page must be up to 64 letters and digits.")
    return replace(caller, id=f"{caller.id}/{page}") if page else caller


def _way(request: web.Request) -> Language | None:
    """The language of the page that asks."""
    return next((x for x in LANGUAGES if x == request.query.get("way")), None)


def _age(request: web.Request) -> float:
    """A phone that loses its Wi-Fi delivers what it had sent whenever the Wi-Fi returns."""
    try:
        sent = float(request.query.get("sent", math.inf))
    except ValueError:
        raise Problem(400, "sent must be a Unix time.") from None
    return min(max(0, time.time() - sent), time.time())
