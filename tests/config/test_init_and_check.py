"""Starting a set-up, checking it, and the schema that editors use."""

import json
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest
import typer
from jsonschema import Draft7Validator
from ruamel.yaml import YAML
from typer.testing import CliRunner

from bridge.cli import init as init_module
from bridge.cli.check import check
from bridge.config import ConfigError, Secrets, example_path, load_config, parse_config
from bridge.config.schema import SCHEMA_PATH, schema_text
from bridge.devices.pins import CHIPS

app = typer.Typer()
app.command()(init_module.init)
app.command()(check)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def invoke(line, **options):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False, **options)


def boards(folder):
    return [(b.name, b.model, b.link) for b in load_config(folder / "devices.yaml").boards.values()]


def schema_errors(path, text=None):
    """As an editor would: by the schema that the file's first line names."""
    written = path.read_text("utf-8")
    named = re.match(r"# yaml-language-server: \$schema=(\S+)", written)[1]
    validator = Draft7Validator(json.loads((path.parent / named).read_text()))
    return list(validator.iter_errors(YAML(typ="safe").load(text or written)))


def test_the_schema_is_current():
    """After a change: python -m bridge.config.schema > bridge/config/devices.schema.json"""
    assert SCHEMA_PATH.read_text() == schema_text()
    Draft7Validator.check_schema(json.loads(schema_text()))


def test_the_schema_accepts_the_example_and_not_its_mistakes():
    assert schema_errors(example_path()) == []
    text = example_path().read_text("utf-8")
    for good, bad in [("max_on: 10m", "max_on: 600"), ("confirm:", "confrim:"), ("pico", "uno")]:
        assert len(schema_errors(example_path(), text.replace(good, bad))) == 1


@pytest.mark.parametrize("model", CHIPS)
def test_pin_5_is_a_light_on_every_model(folder, model):
    assert f"pintalk flash {model}" in invoke(f"init --board {model} --board other=pico").output
    path = folder / "devices.yaml"
    (lamp,) = load_config(path).targets.values()
    assert (lamp.kind, lamp.pin, lamp.board) == ("led", 5, model)
    assert schema_errors(path) == []
    uncommented = re.sub(
        r"^(  )?# (?=pump|  |timezone)", r"\1", path.read_text("utf-8"), flags=re.M
    )
    assert parse_config(uncommented).devices["pump"].max_on == 600


def test_flags(folder):
    result = invoke(
        "init --board Desk=ESP32:mqtt --board pico --board pico --board null=pico --language ja"
    )
    assert boards(folder) == [
        ("Desk", "esp32", "mqtt"),
        ("pico", "pico", "serial"),
        ("pico_2", "pico", "serial"),
        ("null", "pico", "serial"),
    ]
    assert load_config(folder / "devices.yaml").language == "ja"
    assert "WIFI_SSID" in result.output


@pytest.mark.parametrize(
    "flags",
    [
        "--board uno",
        "--board pico:mqtt",
        "--board a/b=pico",
        "--board a=pico --board A=pico",
        "--language fr",
    ],
)
def test_bad_flags_write_nothing(folder, flags):
    assert invoke(f"init {flags}").exit_code == 2
    assert list(folder.iterdir()) == []


def test_questions_are_asked_again_until_the_answer_fits(folder, monkeypatch):
    monkeypatch.setattr(
        init_module, "sys", SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True))
    )
    result = invoke("init", input="uno\nPico W\nwifi\nmy shed\nshed\ny\npico\n\nn\n")
    assert "`uno` is not known" in result.output
    assert boards(folder) == [("shed", "pico_w", "mqtt"), ("pico", "pico", "serial")]


def test_secrets_are_private_and_ignored(folder):
    result = invoke("init --config new/home.yaml")
    secret = Secrets.beside(folder / "new/home.yaml").get("PINTALK_SECRET")
    assert secret not in result.output + (folder / "new/home.yaml").read_text("utf-8")
    assert "pintalk sim --config new/home.yaml" in result.output
    assert (folder / "new/.gitignore").read_text() == ".env\n"
    assert os.name != "posix" or (folder / "new/.env").stat().st_mode & 0o777 == 0o600


def test_nothing_is_overwritten(folder):
    (folder / ".env").write_text("PINTALK_SECRET=mine\n")
    invoke("init")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(ConfigError, match="already exists"):
        invoke("init --board pico")
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    assert (folder / ".env").read_text() == "PINTALK_SECRET=mine\n"


def test_a_router_without_its_settings_is_a_warning(folder, monkeypatch):
    (folder / "devices.yaml").write_text("router: {order: [phrases, dify]}")
    assert "devices.yaml:1: router.order: The dify router" in invoke("check").stderr
    monkeypatch.setenv("DIFY_API_KEY", "key")
    assert invoke("check").stderr == ""


def test_from_a_shell_with_no_terminal(folder):
    def pintalk(*words):
        command = [sys.executable, "-m", "bridge", *words]
        return subprocess.run(command, input="", capture_output=True, encoding="utf-8")

    assert "assumes one esp32" in pintalk("init").stdout
    good = pintalk("check")
    assert good.returncode == 0 and "is valid: 1 board, 1 device." in good.stdout
    assert "GPIO 5 is a strapping pin" in good.stderr
    path = folder / "devices.yaml"
    path.write_text(path.read_text("utf-8").replace("pin: 5", "pin: 6"), "utf-8")
    bad = pintalk("check")
    assert (bad.returncode, bad.stdout) == (2, "")
    assert re.fullmatch(r"devices.yaml:\d+: devices.lamp.pin: GPIO 6 .*\n", bad.stderr)
