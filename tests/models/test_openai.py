import asyncio

import pytest

from bridge.commands import Note, Plan, Step
from bridge.routers import Context, Passed
from tests.fakes.dify import TOKENS, answer

HOT = "扇風機ぶんぶん回しとって"
FAN_ON = (Step("motor on", {"device": "fan"}),)


@pytest.fixture(autouse=True)
def knows_the_fan(server):
    server.answers[HOT] = answer("motor on", device="fan")


async def test_it_sends_the_prompt_that_dify_gets(connect, server):
    assert await connect("openai").route(HOT, Context()) == Plan(FAN_ON, "openai", tokens=TOKENS)
    await connect("dify").route(HOT, Context())
    (system, user), inputs = server.calls[0]["messages"], server.calls[1]["inputs"]
    assert system["content"].endswith(f"{inputs['Information']}\n{inputs['CommandReference']}")
    assert user == {"role": "user", "content": HOT}
    assert server.calls[0]["temperature"] == 0


async def test_its_plans_are_guarded(connect, server):
    server.answers["is the fan on?"] = answer("motor on", device="fan")
    plan = await connect("openai").route("is the fan on?", Context())
    assert plan.doubts == (Note("doubt_question"),)


async def test_a_server_that_refuses_tuning_is_asked_plainly_from_then_on(connect, server):
    server.unsupported = ("temperature",)
    router = connect("openai")
    for _ in range(2):
        assert (await router.route(HOT, Context())).steps == FAN_ON
    assert server.paths == ["/v1/chat/completions"] * 3


async def test_an_answer_that_hit_the_token_limit_is_dropped(connect, server):
    server.finish_reason = "length"
    with pytest.raises(Passed) as passed:
        await connect("openai").route(HOT, Context())
    assert passed.value.notes == (Note("model_cut"),)


@pytest.mark.parametrize(
    ("settings", "failure", "code"),
    [
        ({"OPENAI_MODEL": "other"}, None, "openai_unknown_model"),
        ({"OPENAI_API_KEY": ""}, None, "model_bad_key"),
        ({}, (429, {"error": {"code": "insufficient_quota"}}), "model_quota"),
        ({}, (400, {"error": "context is full"}), "model_rejected"),
        ({}, (200, {"error": {"code": 502}}), "model_server_error"),
        ({}, (200, "<html>Sign in</html>"), "model_wrong_url"),
        ({}, (200, {"choices": []}), "model_wrong_url"),
    ],
)
async def test_a_failure_is_explained(connect, server, settings, failure, code):
    server.failure = failure
    with pytest.raises(Passed) as passed:
        await connect("openai", **settings).route(HOT, Context())
    assert [note.code for note in passed.value.notes] == [code]


async def test_check_tries_the_key_without_a_model_call(connect, server):
    await connect("openai").check()
    with pytest.raises(Passed, match="OPENAI_API_KEY"):
        await connect("openai", OPENAI_API_KEY="wrong").check()
    assert not server.asked.is_set()


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.005)


@pytest.mark.parametrize("at_start", [True, False], ids=["at start", "after an unload"])
async def test_a_load_that_outlasts_the_timeout_still_finishes(connect, server, at_start):
    server.loaded.clear()
    router = connect("openai", timeout=0.2)
    if at_start:
        router.warm()
        await until(lambda: server.loaders)
    with pytest.raises(Passed, match="model_timeout"):
        await router.route(HOT, Context())
    await until(lambda: 1 in server.loaders)
    server.load_ends.set()
    await until(server.loaded.is_set)
    assert server.loaders.count(1) == 1
    assert (await connect("openai").route(HOT, Context())).steps == FAN_ON
