"""A file as people save and type it."""

import re
from pathlib import Path

import pytest

from bridge.config import Config, ConfigError, example_path, load_config, parse_config
from tests.config.setups import assert_problem, problems, setup

EXAMPLE = example_path().read_text("utf-8")
WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def test_the_example(example):
    pump = example.devices["pump"]
    assert (pump.pin, pump.options["active_low"], pump.max_on, pump.on_link_loss) == (
        15,
        True,
        600,
        "off",
    )
    assert example.devices["desk_lamp"].on_link_loss == "keep"
    assert example.devices["soil"].measures == {"moisture": "%"}
    assert example.interlocks["mister"] == {"heater"}
    assert set(example.targets) - set(example.devices) == {"desk:4", "desk:23"}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + EXAMPLE,
        EXAMPLE.replace("\n", "\r\n"),
        EXAMPLE.replace("\n", " \t\u3000\n"),
        EXAMPLE.replace("\n\n", "\n\t\n\t# note\n"),
        EXAMPLE.replace(" ", "\xa0"),
        EXAMPLE.replace(": ", ":\u3000"),
        EXAMPLE.replace('"%"', "“%”"),
        f"%YAML 1.2\n---\n{EXAMPLE}---\n",
        re.sub(r"(?<=: )\w+$", lambda value: value[0].translate(WIDE), EXAMPLE, flags=re.M),
        re.sub(r"(?<=: )\w+$", lambda value: f'"{value[0]}"', EXAMPLE, flags=re.M),
        re.sub(r"(kind|board|room|model|link)(: \w+)", lambda m: m[1] + m[2].upper(), EXAMPLE),
    ],
    ids=range(11),
)
def test_ways_of_saving_and_typing_it_change_nothing(text, tmp_path):
    (path := tmp_path / "devices.yaml").write_bytes(text.encode())
    assert load_config(path) == parse_config(EXAMPLE, path)


@pytest.mark.parametrize(
    ("keys", "field", "value"),
    [
        ("pin: GPIO19", "pin", 19),
        ("pin: gp15", "pin", 15),
        ("pin: 010", "pin", 10),
        ("pin: 0", "pin", 0),
        ("pin: led", "pin", "LED"),
        ("pin: 1, active_low: yes", "active_low", True),
        ("pin: 1, confirm: Off", "confirm", False),
        ("pin: 1, on_link_loss: off", "on_link_loss", "off"),
        ("pin: 1, max_on: 1 hour 30 min", "max_on", 5400),
        ("pin: 1, max_on: １０分", "max_on", 600),
        ("pin: 1, max_on: null", "max_on", None),
        ("pin: 1, allow: []", "allow", ()),
        ("pin: 1, aliases: big lamp", "aliases", ("big lamp",)),
        ("pin: 1, aliases: [007, 1.10, on, no, y]", "aliases", ("007", "1.10", "on", "no", "y")),
        ("pin: 1, aliases: ['a, b', 'lamp #2']", "aliases", ("a, b", "lamp #2")),
    ],
)
def test_values(keys, field, value):
    device = parse_config(setup(f"kind: led, {keys}", model="pico")).devices["d0"]
    assert {**dict(device), **device.options}[field] == value


@pytest.mark.parametrize(
    ("typed", "model"),
    [
        ("ESP32", "esp32"),
        ("Pico W", "pico_w"),
        ("ESP32-S3", "esp32s3"),
        ("Raspberry Pi Pico 2 W", "pico2_w"),
    ],
)
def test_models(typed, model):
    assert parse_config(setup(model=typed)).boards["b"].model == model


def test_clock_times_ids_and_units_keep_their_spelling():
    more = """
    scenes:
      s:
        run: led on d0 at=17:30   #later
    groups:
      g: {users: [123456789012345678, "<@!42>"], roles: 7}
    router: {information: 17:30}
    """
    config = parse_config(setup("kind: sensor, driver: adc, pin: 32, unit: m³", more=more))
    assert config.scenes["s"].run == ("led on d0 at=17:30",)
    assert config.groups["g"].users == ("123456789012345678", "42")
    assert (config.router.information, config.devices["d0"].options["unit"]) == ("17:30", "m³")


@pytest.mark.parametrize(
    "text", ["", "# nothing\n", "---\n", "{}", "boards:\ndevices: []\nmqtt:\nplugins:"]
)
def test_an_empty_set_up_is_valid(text):
    assert parse_config(text) == Config()


def test_the_examples_in_the_docs():
    def examples(name):
        page = (example_path().parent / "docs" / name).read_text("utf-8")
        return re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)

    [anchors], [scenes, automation] = examples("config.md"), examples("automation.md")
    assert parse_config(EXAMPLE + scenes).schedules.keys() == {"dawn"}
    assert parse_config(anchors).devices["back_valve"].max_on == 1200
    assert parse_config(EXAMPLE + automation).rules["dry_soil"].cooldown == 3600


def test_anchors_and_merge_keys():
    first = (
        "x-valve: &valve {kind: relay, max_on: 5m, pin: 4}\nx-low: &low {active_low: yes, pin: 2}\n"
    )
    config = parse_config(first + setup("<<: [*valve, *low]", "pin: 13, <<: *valve, max_on: 1m"))
    got = [(d.pin, d.max_on, d.options["active_low"]) for d in config.devices.values()]
    assert got == [(4, 300, True), (13, 60, False)]


@pytest.mark.parametrize(("setting", "language"), [("ja_JP.UTF-8", "ja"), ("de_DE.UTF-8", "en")])
def test_language_defaults_to_the_machines(monkeypatch, setting, language):
    monkeypatch.setenv("LC_ALL", setting)
    assert parse_config("").language == language
    assert parse_config("language: 日本語").language == "ja"


def test_files_are_found_from_the_config(tmp_path):
    (tmp_path / "ca.pem").touch()
    (tmp_path / "mine.py").write_text("from bridge.config import BUILTIN\nx = BUILTIN['help']")
    text = "plugins: mine.py\nmqtt: {url: MQTTS://Host/, ca_file: ca.pem}\ntimezone: asia/tokyo"
    config = parse_config(text, tmp_path / "devices.yaml")
    assert (config.plugins, config.mqtt.ca_file) == ((tmp_path / "mine.py",), tmp_path / "ca.pem")
    assert (config.mqtt.url, config.zone.key.lower()) == ("mqtts://Host", "asia/tokyo")


@pytest.mark.parametrize(
    ("typed", "address"),
    [("1884", "0.0.0.0:1884"), ("localhost", "localhost:1883"), ("'[::1]:0'", "[::1]:0")],
)
def test_listen(typed, address):
    assert parse_config(f"mqtt: {{listen: {typed}}}").mqtt.listen == address


def test_a_copy_forgets_what_was_cached(example):
    assert "pump" in example.targets
    assert "pump" not in example.model_copy(update={"devices": {}}).targets


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("boards:\n\tb:\n\t\tmodel: pico", 2, "tab"),
        ("boards:\n\u3000b:\n\u3000\u3000model: pico", 2, "full-width space"),
        ("boards:\n  b:\n    model：pico\n    link: serial", 3, "full-width colon"),
        ("boards:\n  b:\n    model: pico\n    link:serial", 4, "space after the colon"),
        ("boards:\n  b:\n    model: pico\n   link: serial", 4, "indentation"),
        ("devices:\n  d:\n    unit: %", 3, "needs quotes"),
        ("rooms:\n  a: [b, c\n  d: e", 2, "Close the bracket"),
        ("scenes:\n  s:\n    run: [led set a #ff0000]\nlanguage: en", 3, "`#` starts a comment"),
        ("scenes:\n  s:\n    run:\n      - led set a #ff0000 for=1m", 4, "`#` starts a comment"),
        ("rooms:\n  a:\n    - room #2", 3, "`#` starts a comment"),
        ("discord:\n  channels: #general", 2, "`#` starts a comment"),
        ("rooms:\n  a: [書斎、仕事場]", 2, "ordinary commas"),
        ("rooms:\n  a: study, den", 2, "[first, second]"),
        ('plugins: ["C:\\Users\\me.py"]', 1, "single quotes"),
        ("```yaml\nlanguage: en\n```", 1, "code fence"),
        ("language: en\n---\nlanguage: ja", 3, "second document"),
        ("language: en\n\x00", 2, "U+0000"),
        ("devices: !include more.yaml", 1, "!include"),
        ("devices:\n  - name: a", 1, "not a list"),
        ("x-a: &a [*a]", 1, "&a"),
        ("x-a: " + "[" * 50 + "]" * 50, 1, "nested"),
    ],
)
def test_what_is_not_the_yaml_that_was_meant(text, line, cause):
    assert_problem(text, line, cause)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_a_file_with_a_mark_as_powershell_writes_it(tmp_path, encoding):
    text = "\ufeff" + EXAMPLE.replace("\n", "\r\n")
    (path := tmp_path / "devices.yaml").write_bytes(text.encode(encoding))
    assert load_config(path).devices == parse_config(EXAMPLE).devices


def test_an_encoding_with_no_mark_is_named(tmp_path):
    (path := tmp_path / "devices.yaml").write_bytes(EXAMPLE.encode("shift_jis"))
    with pytest.raises(ConfigError, match=r"devices\.yaml:17: This is not UTF-8"):
        load_config(path)


def test_a_file_that_cannot_be_read(tmp_path):
    with pytest.raises(ConfigError, match="pintalk init"):
        load_config(Path(tmp_path, "devices.yaml"))
    with pytest.raises(ConfigError, match="cannot be read"):
        load_config(tmp_path)


def test_the_size_limit(tmp_path):
    path = tmp_path / "devices.yaml"
    path.write_bytes(b"#" * 2 * 1024 * 1024)
    assert not load_config(path).devices
    path.write_bytes("あ".encode() * 700_000)
    with pytest.raises(ConfigError, match="2 MB"):
        load_config(path)


def test_aliases_count_towards_the_size_limit():
    levels = "".join(f"x-{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(15))
    assert "2 MB" in problems("x-0: &a0 []\n" + levels)[0]
    assert "2 MB" in problems(f"x-0: &a {'x' * 100_000}\nx-1: [{'*a, ' * 30}]")[0]


def test_a_newer_format_is_refused_without_other_complaints():
    assert parse_config("version: 1").version == 1
    assert_problem("holograms: yes\nversion: 2", 2, "format 2", "Upgrade")
