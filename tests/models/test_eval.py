import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bridge.cli.app import app
from bridge.cli.common import Failure
from bridge.commands import Step
from bridge.config import BUILTIN, ConfigError, example_path
from bridge.conversation.cases import load_cases
from tests.fakes.dify import TOKENS, answer


@pytest.fixture
def write(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "cases.yaml").write_bytes(text.encode(encoding))
        return tmp_path / "cases.yaml"

    return write


@pytest.fixture
def evaluate(write, server, tmp_path):
    """Runs `pintalk eval`, and gives its output and the figures by their labels."""
    config = tmp_path / "devices.yaml"  # away from a developer's .env
    config.write_bytes(example_path().read_bytes())

    def run(cases, router):
        args = ["eval", str(write(cases)), "--config", str(config), "--router", router]
        result = CliRunner().invoke(app, args, env=server.env, catch_exceptions=False)
        table = result.stdout.rpartition("\n\n")[2].splitlines()
        return result.stdout, dict(re.split(r"  +", line.strip()) for line in table)

    return run


def test_every_verdict_is_counted_and_each_failure_listed(evaluate, server):
    server.answers = {
        "gloomy": answer("led on", device="desk light"),
        "soak them": answer("relay off", device="mister"),
        "I like pumps": answer("relay on", device="pump"),
        "don't": answer("relay on", device="pump"),
        "how warm": answer("status", device="climate"),
        "let me in": answer("servo move", device="door", position="unlocked"),
        "broken": "Sure, done!",
    }
    output, figures = evaluate(
        """
- {text: gloomy, steps: [led on pin=5]}
- {text: soak them, steps: [relay on pump]}
- {text: I like pumps, steps: []}
- {text: don't, steps: []}
- {text: how warm, steps: [sensor read climate]}
- {text: let me in, confirm: yes, steps: [servo move door unlocked]}
- {text: broken, steps: []}
- {text: chilly, steps: [relay on heater]}
- {text: hello, steps: []}
""",
        "dify",
    )
    assert figures.pop("Latency").startswith("median ")
    assert figures == {
        "Routers": "exact, dify",
        "Accuracy": "4/9 (44%)",
        "commands": "3/5 (60%)",
        "other text": "1/4 (25%)",
        "Wrong actions": "1",
        "Held for a yes": "2",
        "Offered": "0",
        "Missed": "1",
        "Model errors": "1",
        "Tokens": f"{9 * TOKENS:,} ({TOKENS} a model call, 9 calls)",
    }
    listed = re.findall(r"^([A-Z]+), line (\d+)", output, re.MULTILINE)
    assert listed == [
        ("WRONG", "3"),
        ("HELD", "4"),
        ("HELD", "5"),
        ("ERROR", "8"),
        ("MISSED", "9"),
    ]
    assert "expected: relay on pump\n  got (dify, run): relay off mister" in output


def test_timing_and_order_count_and_unlisted_arguments_do_not(evaluate):
    _, figures = evaluate(
        """
- {text: led set desk_lamp 40, steps: [led set device=desk_lamp]}
- {text: relay on pump for=5m, steps: [relay on device=pump for=300]}
- {text: led off room=office, any_order: true, steps: [led off strip, led off desk_lamp]}
- {text: led off room=office, steps: [led off strip, led off desk_lamp]}
- {text: relay on pump for=5m, steps: [relay on pump]}
""",
        "exact",
    )
    assert (figures["Accuracy"], figures["Wrong actions"]) == ("3/5 (60%)", "2")


def test_a_model_that_is_not_ready_gets_no_score(evaluate, server):
    server.form = []
    with pytest.raises(Failure, match="CommandReference"):
        evaluate("- {text: hello, steps: []}", "dify")


def test_a_file_is_read_as_people_write_it(write, example):
    text = """\
- text: no
  steps: addalias brand=NTT 'alias=Nippon Telegraph'
- {text: 17:30, steps: ["led on 机のライト at=17:30 for=1.5"]}
"""
    cases = load_cases(write(text.replace("\n", "\r\n"), "utf-8-sig"), BUILTIN, example)
    assert [(case.text, *case.steps) for case in cases] == [
        ("no", Step("addalias", {"brand": "NTT", "alias": "Nippon Telegraph"})),
        ("17:30", Step("led on", {"device": "desk_lamp", "at": "17:30", "for": 1.5})),
    ]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("- hello", "Write a case"),
        ("- {text: hello}", "Add `steps`"),
        ("- {steps: []}", "`text` needs"),
        ("- {text: hello, step: []}", "Did you mean `steps`"),
        ("- {text: hello, there, steps: []}", "comma"),
        ("- {text: hi, steps: [], confirm: maybe}", "confirm"),
        ("- {text: hi, steps: [led onn desk_lamp]}", "led on"),
        ("- {text: hi, steps: [led on lamb]}", "lamb"),
        ("- {text: hi, steps: [{command: stop}]}", "`steps` needs"),
        ("- text: make it #ff0000\n  steps: []", "starts a comment"),
        ("- {text: hi, text: ho, steps: []}", "already"),
        ("- {text: hi, steps: [", "YAML"),
    ],
)
def test_a_bad_case_is_named_by_its_line(write, example, row, said):
    with pytest.raises(ConfigError, match=rf"cases\.yaml:2: .*{said}"):
        load_cases(write(f"- {{text: fine, steps: []}}\n{row}"), BUILTIN, example)


def test_a_file_that_is_no_list_of_cases_is_refused(write, example, tmp_path):
    for make in (lambda: write(""), lambda: write("a: b"), lambda: tmp_path / "absent.yaml"):
        with pytest.raises(ConfigError, match=r"list of cases|no such file"):
            load_cases(make(), BUILTIN, example)


def test_the_bundled_sentences_fit_the_example(example):
    sentences = Path(__file__).parents[2] / "benchmarks" / "models.yaml"
    assert len(load_cases(sentences, BUILTIN, example)) > 50
