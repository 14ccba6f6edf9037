import re

import pytest
import yaml
from typer.testing import CliRunner

from bridge.cli.common import Failure
from bridge.cli.dify import app
from bridge.commands import Step
from bridge.config import BUILTIN, ConfigError, example_path
from bridge.routers import Context
from bridge.routers.models.prompt import Prompt, fill
from tests.fakes.dify import answer

HTTP = ("--config", str(example_path()), "--http")


def run(*args):
    return CliRunner().invoke(app, args, catch_exceptions=False)


def exported(*args):
    return yaml.safe_load(run(*args).stdout_bytes)


def nodes(document):
    return {node["id"]: node["data"] for node in document["workflow"]["graph"]["nodes"]}


@pytest.mark.parametrize("args", [(), ("--workflow",)])
async def test_the_router_works_with_the_exported_app(connect, server, example, args):
    document = exported(*args)
    server.mode = document["app"]["mode"]
    if args:
        start, llm, end = nodes(document).values()
        server.form = [{field["type"]: field} for field in start["variables"]]
        template = "\n".join(message["text"] for message in llm["prompt_template"])
        template = re.sub(r"#start\.(\w+)#", r"\1", template)
        assert end["outputs"] == [{"variable": "answer", "value_selector": ["llm", "text"]}]
    else:
        server.form = document["model_config"]["user_input_form"]
        template = document["model_config"]["pre_prompt"]
    long = "too dark " * 440
    server.answers[long] = answer("led on", device="desk_lamp")
    plan = await connect().route(long, Context())
    assert plan.steps == (Step("led on", {"device": "desk_lamp"}),)
    seen = fill(template, server.calls[0]["inputs"])
    assert seen.startswith(Prompt(BUILTIN, example).inputs(long).system)
    assert seen.endswith(long)
    assert (document["kind"], type(document["version"])) == ("app", str)


def test_the_http_workflow_holds_the_prompt_and_no_secret(example, monkeypatch):
    monkeypatch.setenv("PINTALK_API_TOKEN", "hunter2")
    document = exported(*HTTP, "http://pi.local:8080")
    _, llm, send, _ = nodes(document).values()
    texts = [message["text"] for message in llm["prompt_template"]]
    assert texts == [Prompt(BUILTIN, example).whole().system, "{{#start.query#}}"]
    assert {field["key"]: field["value"] for field in send["body"]["data"]} == {
        "text": "{{#start.query#}}",
        "answer": "{{#llm.text#}}",
    }
    assert send["body"]["type"] == "x-www-form-urlencoded"
    assert send["headers"].startswith("Idempotency-Key:")
    (token,) = document["workflow"]["environment_variables"]
    assert (token["value_type"], token["value"]) == ("secret", "")
    assert send["authorization"]["config"]["api_key"] == f"{{{{#env.{token['name']}#}}}}"
    assert "hunter2" not in str(document)


@pytest.mark.parametrize("tail", ["", "/", "/v1", "/v1/commands"])
def test_the_bridge_s_address_may_be_given_in_any_length(tail):
    send = nodes(exported(*HTTP, f"https://home.example/bot{tail}"))["send"]
    assert send["url"] == "https://home.example/bot/v1/commands"


@pytest.mark.parametrize(
    ("given", "provider", "name"),
    [
        ("Ollama/qwen3:8b", "langgenius/ollama/ollama", "qwen3:8b"),
        ("gemini/gemini-2.5-flash", "langgenius/gemini/google", "gemini-2.5-flash"),
        ("me/hub/router/qwen/qwen3-8b", "me/hub/router", "qwen/qwen3-8b"),
    ],
)
def test_the_model_is_named_as_dify_does(given, provider, name):
    model = exported("--model", given)["model_config"]["model"]
    assert (model["provider"], model["name"]) == (provider, name)


@pytest.mark.parametrize(
    "args",
    [
        ("--model", "gpt-4o"),
        ("--model", "openai/"),
        ("--model", "a/b/c"),
        (*HTTP, "pi.local:8080"),
        (*HTTP, "http://me:secret@pi.local"),
    ],
)
def test_a_bad_option_is_named_and_no_file_is_touched(tmp_path, args):
    with pytest.raises(ConfigError, match=args[-2]):
        run(*args, "--output", str(tmp_path / "app.yml"))
    assert not list(tmp_path.iterdir())


def test_output_goes_to_a_file(tmp_path):
    assert "DIFY_API_KEY" in run("--output", str(tmp_path / "app.yml")).stderr
    assert yaml.safe_load((tmp_path / "app.yml").read_bytes()) == exported()
    with pytest.raises(Failure, match="Cannot write"):
        run("--output", str(tmp_path / "missing" / "app.yml"))
    assert run("--workflow", *HTTP, "http://pi.local").exit_code == 2
