"""A stop or a switch-off gets past whatever holds other requests back."""

import asyncio
import time

import pytest

from bridge.config import Secrets
from bridge.web import endpoints
from tests.fakes.dify import FakeDify, answer
from tests.web.support import TOKEN, served, step, until

LAMP = step("led on", device="desk_lamp")
URGENT = [
    ("messages", {"text": "stop\nled on desk_lamp"}),
    ("messages", {"text": "led on desk_lamp; stop"}),
    ("messages", {"text": "STOP! the tank is overflowing"}),
    ("messages", {"text": "stop\n" + "led on desk_lamp " * 300}),
    ("messages", {"text": "扇風機を止めて"}),
    ("commands", {"steps": [LAMP, step("Stop")]}),
    ("commands", {"text": "緊急停止！水があふれてる", "steps": [LAMP]}),
    ("commands", step("motor off", device="fan")),
    ("commands/stop", {}),
]


@pytest.mark.parametrize("obstacle", ["a full queue", "an old request"])
async def test_only_what_stops_or_switches_off_gets_past(site, monkeypatch, obstacle):
    for path, body in URGENT:
        monkeypatch.setattr(endpoints, "MAX_WAITING", 100)
        await site.say("motor on fan")
        assert site.level("fan") == 1
        if obstacle == "a full queue":
            monkeypatch.setattr(endpoints, "MAX_WAITING", 0)
        query = f"?sent={time.time() - 10}" if obstacle == "an old request" else ""
        await site.post(path + query, body)
        assert (site.level("fan"), site.level("desk_lamp")) == (0, 0), body
    mixed = {"text": "motor off fan; led on desk_lamp"}
    assert (await site.http.post(f"/v1/messages{query}", json=mixed)).status_code in (412, 429)


async def test_a_client_need_not_hold_a_connection_for_a_slow_answer(example, tmp_path):
    with FakeDify() as dify:
        dify.answers["I can hardly see"] = answer("led on", device="desk_lamp")
        dify.release.clear()
        secrets = Secrets(dify.env | {"PINTALK_API_TOKEN": TOKEN})
        async with served(example, tmp_path, secrets=secrets) as site:
            impatient = {"Idempotency-Key": "k", "Prefer": "wait=0"}
            said = {"text": "I can hardly see"}
            for response in (
                await site.http.post("/v1/messages", json=said, headers=impatient),
                await site.http.get("/v1/replies/k", headers=impatient),
            ):
                assert (response.status_code, response.json()) == (202, {"pending": True})
            assert (await site.http.get("/v1/replies/k", headers=site.page)).status_code == 404
            waiting = asyncio.create_task(site.http.get("/v1/replies/k"))
            await until(dify.asked.is_set)
            dify.release.set()
            assert (await waiting).json()["steps"] == [LAMP | {"status": "done"}]
            assert len(dify.calls) == 1


async def test_a_text_that_dify_left_blank_counts_as_not_given(site):
    for blank in ({"text": ""}, {"text": " ", "answer": ""}, {"text": None}):
        assert (await site.post("commands", {"steps": [LAMP]} | blank))["router"] == "api"
    response = await site.http.post("/v1/commands", json={"text": "", "answer": "{}"})
    assert response.status_code == 400
