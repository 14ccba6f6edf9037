"""The requests that can move something."""

import json
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from aiohttp import web

from bridge.commands import Person, Plan, Refusal, fold
from bridge.conversation import Reply
from bridge.web.answers import answer_json, readable
from bridge.web.backend import Backend
from bridge.web.bodies import Answer, Commands, Message, Personal, RawStep, canonical, validated
from bridge.web.problem import Problem
from bridge.web.retries import Retries
from bridge.web.views import LANGUAGES

MAX_WAITING = 100
MAX_DELAY = 5
"""Seconds that a request which says when it was `sent` may have spent on its way."""

Ready = Awaitable[object] | None
_YES_NO = {"yes": True, "true": True, "no": False, "false": False}


class Orders:
    def __init__(self, backend: Backend, retries: Retries) -> None:
        self._backend = backend
        self._conversation = backend.conversation
        self._retries = retries
        self._waiting = 0

    async def message(
        self, request: web.Request, caller: Person, body: dict[str, Any]
    ) -> web.Response:
        message = validated(Message, body)
        person, stops = _person(caller, message), self._conversation.is_stop(message.text)
        age = 0 if stops else _age(request)
        return await self._answer(
            request,
            caller,
            body,
            lambda ready: self._conversation.say(person, message.text, age=age, ready=ready),
            stops=stops,
        )

    async def commands(
        self, request: web.Request, caller: Person, body: dict[str, Any]
    ) -> web.Response:
        commands = validated(Commands, body)
        person, text = _person(caller, commands), commands.text
        if text is None:
            plan = self._plan(commands.steps or [])
            return await self._answer(
                request,
                caller,
                body,
                lambda ready: self._conversation.submit(person, plan, ready=ready),
                stops=any(step.command == "stop" for step in plan.steps),
            )
        answer = commands.answer
        if answer is None:
            answer = json.dumps(commands.model_dump(include={"steps"}), ensure_ascii=False)
        return await self._answer(
            request,
            caller,
            body,
            lambda ready: self._conversation.submit_answer(person, text, answer, ready=ready),
            stops=self._conversation.is_stop(text),
        )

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
        person, answer = _person(caller, given), given.answer
        if isinstance(answer, str):
            answer = _YES_NO.get(fold(answer), answer)
        return await self._answer(
            request,
            caller,
            body,
            lambda ready: self._conversation.respond(person, given.question, answer, ready=ready),
        )

    def _plan(self, given: list[RawStep]) -> Plan:
        catalog, steps = self._conversation.catalog, []
        for raw in given:
            known = catalog.get(raw.command)  # so that STOP overtakes as stop does
            steps.append(replace(raw.step(), command=known.name if known else raw.command))
        return Plan(tuple(steps), "api")

    async def _answer(
        self,
        request: web.Request,
        caller: Person,
        body: dict[str, Any],
        ask: Callable[[Ready], Awaitable[Reply]],
        *,
        stops: bool = False,
    ) -> web.Response:
        """Nothing but its own form can keep a request that `stops` from being carried out."""
        given = request.headers.get("Idempotency-Key")
        key = ascii([caller.id, given]).encode() if given else None
        # A retry is never told that nothing was done.
        if not (stops or (key and self._retries.knows(key))):
            if _age(request) > MAX_DELAY:
                # Not 408, which a browser answers by sending the request again.
                raise Problem(412, f"This was sent over {MAX_DELAY} s ago, so nothing was done.")
            if self._waiting >= MAX_WAITING:
                raise Problem(429, f"{MAX_WAITING} requests are waiting already.")
        way = next((x for x in LANGUAGES if x == request.query.get("way")), None)

        async def act(ready: Ready) -> str:
            self._waiting += 1
            try:
                return readable(answer_json(self._backend, await ask(ready), way))
            finally:
                self._waiting -= 1

        if key is None:
            return web.json_response(text=await self._retries.run(act))
        text, replayed = await self._retries.run_once(
            key, canonical([request.path, body]), act, urgent=stops
        )
        headers = {"Idempotent-Replayed": "true"} if replayed else None
        return web.json_response(text=text, headers=headers)


def _person(caller: Person, body: Personal) -> Person:
    """Each `user` has the caller's permissions, but a "yes" and an "it" of their own."""
    if not body.user:
        return caller
    return replace(caller, id=f"{caller.id}:{body.user}", name=f"{caller.name} ({body.user})")


def _age(request: web.Request) -> float:
    """A phone that loses its Wi-Fi delivers what it had sent whenever the Wi-Fi returns."""
    try:
        sent = float(request.query.get("sent", math.inf))
    except ValueError:
        raise Problem(400, "sent must be a Unix time.") from None
    return max(0, time.time() - sent)
