import asyncio
import socket
import subprocess
import sys

import pytest

from bridge.commands import Note, Plan, Step
from bridge.config import BUILTIN, ConfigError, Secrets
from bridge.conversation import Wording
from bridge.routers import Context, Passed
from bridge.routers.models import default_models, model_router
from tests.fakes.dify import KEY, TOKENS, FakeDify, answer, event, variable

DARK = "it's too dark at my desk"
LAMP = answer("led on", device="desk_lamp")
LAMP_ON = (Step("led on", {"device": "desk_lamp"}),)
END = event("message_end")
STARTED = event("workflow_started", data={})


async def trouble(router, text=DARK):
    with pytest.raises(Passed) as passed:
        await router.route(text, Context())
    (note,) = passed.value.notes
    return note


def finished(status="succeeded", **data):
    return event("workflow_finished", data={"status": status, **data})


@pytest.mark.parametrize("mode", ["completion", "workflow", "chat", "advanced-chat", "agent-chat"])
async def test_every_kind_of_app_gives_a_plan_in_one_call(connect, mode):
    with FakeDify(mode) as app:
        app.answers[DARK] = LAMP
        plan = await connect(**app.env).route(DARK, Context(user="u1"))
    assert plan == Plan(LAMP_ON, "dify", tokens=TOKENS)
    (call,) = app.calls
    assert call["user"] == "u1"
    assert "desk_lamp" in call["inputs"]["CommandReference"]
    assert '{"steps"' in call["inputs"]["Information"]
    assert [call.get("query"), call["inputs"].get("query")].count(DARK) == 1


async def test_small_talk_is_a_plan_without_steps(connect):
    assert await connect().route("hello", Context()) == Plan((), "dify", tokens=TOKENS)


async def test_half_an_emoji_is_still_sent(connect, server):
    server.answers["dark ?"] = LAMP
    assert (await connect().route("dark \ud83d", Context())).steps == LAMP_ON


async def test_a_plan_carries_the_guards_doubts(connect, server):
    server.answers["don't run the pump"] = answer("relay on", device="pump")
    plan = await connect().route("don't run the pump", Context())
    assert plan.doubts == (Note("doubt_prohibition"),)


async def test_it_is_explained_to_the_model(connect, server):
    await connect().route("a bit less", Context(recent=("fan",)))
    assert server.calls[0]["inputs"]["CommandReference"].endswith("means: fan")


@pytest.mark.parametrize(
    "form",
    [
        [variable("CommandReference"), variable("Infomation"), variable("query")],
        [variable("CommandReference", max_length=0), variable("Information")],
        [
            *map(variable, ("CommandReference", "Information", "query")),
            variable("tone", "select", default="terse"),
            variable("extra", required=False),
        ],
    ],
    ids=["misspelt", "no query", "more variables"],
)
async def test_someone_s_own_app_works(connect, server, form):
    server.form, server.answers[DARK] = form, LAMP
    assert (await connect().route(DARK, Context())).steps == LAMP_ON


@pytest.mark.parametrize(
    ("mode", "form", "note"),
    [
        (
            "completion",
            [variable("commandreference"), variable("query")],
            Note("dify_missing_variable", names=("CommandReference", "Information")),
        ),
        (
            "workflow",
            [variable("CommandReference"), variable("Information")],
            Note("dify_missing_variable", names=("query",)),
        ),
        (
            "chat",
            [variable("CommandReference", "text-input", max_length=48), variable("Information")],
            Note("dify_short_variable", name="CommandReference", limit=48),
        ),
        (
            "chat",
            [variable("CommandReference"), variable("Information"), variable("city")],
            Note("dify_extra_variable", name="city"),
        ),
    ],
)
async def test_a_wrong_app_is_named_before_any_model_call(connect, server, mode, form, note):
    server.mode, server.form = mode, form
    router = connect()
    with pytest.raises(Passed) as passed:
        await router.check()
    assert passed.value.notes == (note,)
    assert await trouble(router) == note
    assert not server.asked.is_set()


async def test_the_app_is_looked_up_once_and_again_after_a_failure(connect, server):
    server.answers[DARK] = LAMP
    router = connect()
    await router.check()
    await router.route(DARK, Context())
    await router.route(DARK, Context())
    assert server.paths == ["/v1/info", "/v1/parameters", *["/v1/completion-messages"] * 2]
    server.mode = "workflow"
    await trouble(router)
    assert (await router.route(DARK, Context())).steps == LAMP_ON


async def test_line_separators_and_split_characters_survive_the_stream(connect, server):
    text = "日本電信電話を銘柄に"
    body = answer("addbrand", brand="日本電信電話")
    server.answers[text] = f"<think>一\u2028二\u2029三\x85</think>{body}"
    plan = await connect().route(text, Context())
    assert plan.steps == (Step("addbrand", {"brand": "日本電信電話"}),)


@pytest.mark.parametrize(
    ("mode", "stream", "steps"),
    [
        ("chat", [event("tts_message", answer="x"), event("message", answer=LAMP), END], LAMP_ON),
        ("chat", [event("message", answer=LAMP).replace(b"\n", b"\r\n"), END.strip()], LAMP_ON),
        ("chat", [event("message", answer=LAMP), event("message_replace", answer=""), END], ()),
        ("chat", [END], ()),
        (
            "agent",
            [event("agent_message", answer=LAMP), event("message", answer=LAMP), END],
            LAMP_ON,
        ),
        ("advanced-chat", [STARTED, event("message", answer=LAMP), finished(), END], LAMP_ON),
        ("workflow", [finished(outputs={"result": LAMP})], LAMP_ON),
        ("workflow", [finished(outputs={"answer": {"command": "jobs"}})], (Step("jobs"),)),
        ("workflow", [finished(outputs={"steps": [{"command": "jobs"}]})], (Step("jobs"),)),
        ("workflow", [finished(outputs={"answer": None})], ()),
    ],
)
async def test_whole_streams(connect, server, mode, stream, steps):
    server.mode, server.stream = mode, stream
    assert (await connect().route(DARK, Context())).steps == steps


@pytest.mark.parametrize(
    ("mode", "stream", "code"),
    [
        ("completion", [], "model_cut"),
        ("completion", [END[:-6]], "model_cut"),
        ("completion", [b'data: {"event": "mess\n\n', END], "model_cut"),
        ("completion", [event("error", status=400, code="x"), END], "model_rejected"),
        ("completion", [event("error", status=400, code="provider_quota_exceeded")], "model_quota"),
        ("completion", [event("message", answer="あ" * 22000), END], "model_too_long"),
        ("workflow", [event("text_chunk", data={"text": LAMP})], "model_cut"),
        ("workflow", [finished("failed", outputs={"answer": LAMP})], "dify_run_failed"),
        ("workflow", [event("workflow_paused", data={})], "dify_run_failed"),
        ("workflow", [finished(outputs={"a": LAMP, "b": LAMP})], "dify_no_output"),
        ("workflow", [finished(outputs={"answer": LAMP + " " * 65536})], "model_too_long"),
        ("advanced-chat", [STARTED, END, finished("stopped")], "dify_run_failed"),
    ],
)
async def test_a_plan_in_a_stream_that_goes_wrong_is_dropped(connect, server, mode, stream, code):
    server.mode, server.stream = mode, [event("message", answer=LAMP), *stream]
    assert (await trouble(connect())).code == code


async def test_a_dropped_connection_and_an_endless_line_are_not_answers(connect, server):
    def dropped():
        yield event("message", answer=LAMP)
        raise ConnectionResetError

    server.stream = dropped()
    assert await trouble(connect()) == Note("model_cut")
    server.stream = iter(lambda: b"x" * 500_000, None)
    assert await trouble(connect()) == Note("model_too_long", limit=64)


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (400, {"code": "provider_not_initialize"}, "no working model"),
        (400, {"code": "invalid_param", "message": "Workflow not published"}, "publish it"),
        (400, {"code": "completion_request_error", "message": "Done! It is on"}, "log"),
        (403, {"code": "forbidden"}, "denied access"),
        (429, {"code": "too_many_requests"}, "too many requests"),
        (429, {"code": "rate_limit_error"}, "quota"),
        (429, "<html>error code: 1015</html>", "too many requests"),
        (500, [], "HTTP 500"),
        (504, "<html>Gateway time-out</html>", "HTTP 504"),
    ],
)
async def test_an_error_is_explained_and_never_retried(
    connect, server, example, status, body, said
):
    server.failure = (status, body)
    note = await trouble(connect())
    assert said in Wording(BUILTIN, example).note(note, "en")
    assert "Done" not in repr(note)
    assert server.paths.count("/v1/completion-messages") == 1


async def test_a_wrong_key_is_named_but_never_shown(connect, caplog):
    note = await trouble(connect(DIFY_API_KEY="app-wrongSECRET"))
    assert note == Note("model_bad_key", server="Dify", setting="DIFY_API_KEY")
    assert "Incorrect key" in caplog.text
    assert "wrongSECRET" not in caplog.text


async def test_a_wrong_address_names_its_setting(connect, server):
    note = await trouble(connect(DIFY_BASE_URL=server.url.removesuffix("/v1")))
    assert note == Note("model_wrong_url", server="Dify", setting="DIFY_BASE_URL")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        note = await trouble(connect(DIFY_BASE_URL=f"http://127.0.0.1:{closed.getsockname()[1]}"))
    assert note == Note("model_unreachable", server="Dify", setting="DIFY_BASE_URL")


async def test_settings_may_be_pasted_with_a_slash_or_spaces(connect, server, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "http://127.0.0.1:9")  # a local server needs no proxy
    await connect(DIFY_BASE_URL=f" {server.url}/ ", DIFY_API_KEY=f"{KEY}\n").check()
    assert server.paths == ["/v1/info", "/v1/parameters"]


@pytest.mark.parametrize(
    ("name", "settings", "named"),
    [
        ("dify", {}, "DIFY_API_KEY"),
        ("dify", {"DIFY_API_KEY": "k", "DIFY_BASE_URL": "localhost/v1"}, "DIFY_BASE_URL"),
        ("dify", {"DIFY_API_KEY": "k", "DIFY_BASE_URL": "http://localhost:99999"}, "DIFY_BASE_URL"),
        ("dify", {"DIFY_API_KEY": "“k”", "DIFY_BASE_URL": "http://localhost"}, "DIFY_API_KEY"),
        ("openai", {"OPENAI_API_KEY": "k"}, "OPENAI_MODEL"),
        ("openai", {"OPENAI_MODEL": "qwen3"}, "OPENAI_BASE_URL"),
    ],
)
def test_a_missing_or_malformed_setting_is_named(example, name, settings, named):
    with pytest.raises(ConfigError, match=named):
        model_router(name, BUILTIN, example, Secrets(settings))


def test_a_stray_openai_key_switches_nothing_on():
    assert default_models(Secrets({"OPENAI_API_KEY": "k"})) == ()
    assert default_models(Secrets({"OPENAI_MODEL": "m", "DIFY_API_KEY": "k"})) == ("dify", "openai")


@pytest.mark.parametrize("name", ["dify", "openai"])
async def test_the_deadline_holds_although_pings_keep_coming(connect, server, name):
    server.release.clear()
    note = await trouble(connect(name, timeout=0.3))
    assert (note.code, note.facts["seconds"]) == ("model_timeout", 0.3)


async def test_a_slow_call_holds_up_no_other(connect, server):
    router = connect()
    held, server.answers[DARK] = server.release, LAMP
    held.clear()
    slow = asyncio.create_task(router.route(DARK, Context()))
    await asyncio.to_thread(server.asked.wait, 30)
    server.failure = (429, {})
    assert (await trouble(router)).code == "model_busy"
    assert not slow.done()
    held.set()
    assert (await slow).steps == LAMP_ON


def test_a_set_up_without_a_model_never_loads_httpx():
    code = "import sys, bridge.conversation; sys.exit('httpx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("mode", "stream"),
    [
        ("workflow", [finished("partial-succeeded", outputs={"answer": LAMP})]),
        (
            "advanced-chat",
            [STARTED, event("message", answer=LAMP), END, finished("partial-succeeded")],
        ),
    ],
)
async def test_a_run_that_a_fallback_saw_through_gives_its_plan(connect, server, mode, stream):
    server.mode, server.stream = mode, stream
    plan = await connect().route("it's too dark at my desk", Context())
    assert [step.command for step in plan.steps] == ["led on"]
