"""Each mistake gets its line and its fix, once."""

import pytest

from bridge.config import ConfigError, example_path, parse_config
from tests.config.setups import assert_problem, problems, setup

EXAMPLE = example_path().read_text("utf-8")


def line_of(text):
    return EXAMPLE[: EXAMPLE.index(text)].count("\n") + 1


MISTAKES = [
    ("timezone: Asia/Tokyo", "timezone: Tokio", "`Asia/Tokyo`"),
    ("model: esp32", "model: esp8266", "pico2_w"),
    ("kind: motor", "knd: motor", "Did you mean `kind`"),
    ("allow: [keyholders]", "allow: [keyholder]", "Did you mean `keyholders`"),
    ("confirm: true", "confirm: maybe", "true or false"),
    ("max_on: 10m", "max_on: 600", "no unit. Write 600s"),
    ("max_on: 1h", "max_on: 6d", "5d"),
    ("interlock: [mister]", "interlock: [fan]", "on board `desk`"),
    ("pin: 12", "pin: 15", f"`pump` (line {line_of('pin: 15')}) and by `mister`"),
    ("aliases: [育成ライト]", "aliases: [Ｄｅｓｋ_Light]", "device `desk_lamp`"),
    ("closed: 0, open: 90", "closed: 0, open: 270", "0 to 180"),
    ("pin: 26", "pin: 22", "no usable ADC. Use 26-28"),
    ("channels: []", "channels: [general]", "Developer Mode"),
]


@pytest.mark.parametrize(("good", "bad", "fix"), MISTAKES)
def test_one_mistake_in_the_example(good, bad, fix):
    assert_problem(EXAMPLE.replace(good, bad), line_of(good), fix)


def test_all_are_reported_at_once_in_order():
    text = EXAMPLE
    for good, bad, _ in MISTAKES:
        text = text.replace(good, bad)
    lines = [int(problem.split(":")[1]) for problem in problems(text)]
    assert lines == sorted(line_of(good) for good, _, _ in MISTAKES)


def test_a_flood_of_problems_ends():
    found = problems("".join(f"key{n}: 1\n" for n in range(5000)))
    assert len(found) == 201 and "Stopped" in found[-1]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("kind: relay", "pin: This key is missing"),
        ("pin: 4", "kind: This key is missing"),
        ("kind: sensor, pin: 4", "needs a driver"),
        ("kind: stepper, pins: [4, 13, 14, 16], travel: 2000", "needs a driver"),
        ("kind: sensor, driver: hcsr04, pin: 4", "echo_pin: This key is missing"),
        ("kind: sensor, driver: chip_temperature, pin: 4", "has no pin"),
        ("kind: relay, driver: pwm, pin: 4", "no driver `pwm`"),
        ("kind: relay, pin: D4", "GPIO number"),
        ("kind: relay, pin: [4, 5]", "one value"),
        ("kind: relay, pin: 4, max_on: 0s", "out of range"),
        ("kind: relay, pin: 4, max_on: 10:00", "not a duration"),
        ("kind: relay, pin: 4, max_on: ", "safety setting"),
        ("kind: relay, pin: 4, allow: ", "safety setting"),
        ("kind: relay, pin: 4, max-on: 5m", "Did you mean `max_on`"),
        ("kind: relay, pin: 4, port: COM3", "belongs under a board"),
        ("kind: relay, pin: 4, name: x", "key that it stands under"),
        ("kind: relay, pin: 4, free: true", "Unknown key"),
        ("kind: relay, pin: 4, board: c", "no board `c`"),
        ("kind: relay, pin: 4, interlock: d0", "itself"),
        ("kind: relay, pin: 4, interlock: zzz", "no device `zzz`"),
        ("kind: relay, pin: 4, aliases: ['b:4']", "colon"),
        ("kind: relay, pin: 4, aliases: ['']", "empty"),
        ("kind: servo, pin: 4, max_on: 5m", "would be ignored"),
        ("kind: servo, pin: 4, on_link_loss: off", "would be ignored"),
        ("kind: servo, pin: 4, positions: {Open: 0, open: 9}", "same name as `Open`"),
        ("kind: led, driver: neopixel, pin: 4, active_low: yes", "would be ignored"),
        ("kind: led, pin: 4, count: 30", "driver neopixel"),
        ("kind: sensor, driver: dht22, pin: 4, allow: []", "would be ignored"),
        ("kind: sensor, driver: ds18b20, pin: 4, unit: °F", "would be ignored"),
        ("kind: sensor, driver: adc, pin: 32, scale: [5, 5]", "two different numbers"),
    ],
)
def test_a_devices_keys(keys, words):
    assert_problem(setup(keys), 4, words)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("language: en\nrooms:\nlanguage: ja", 3, "already on line 1"),
        ("rooms: {a: []}\nrooms: {b: []}\ndefault_room: b", 2, "already on line 1"),
        ("path: /etc", 1, "Unknown key"),
        ("max_on: 5m", 1, "belongs under a device"),
        ("devices:\n  max_on: 5m", 2, "Indent it further"),
        ("pump:\n  kind: relay", 1, "directly under `devices`"),
        ("board:\n  a: {model: pico}\ndevices:\n  d: {kind: led, board: a, pin: 5}", 1, "`boards`"),
        ("default_room: attic", 1, "no room `attic`"),
        ("discord: {allow: [friends]}", 1, "no group `friends`"),
        ("timezone: ../../x", 1, "not a time zone"),
        ("timezone: Asia", 1, "not a time zone"),
        ("boards:\n  a/b: {model: pico, link: serial}", 2, "MQTT topics"),
        ("boards:\n  a: {model: pico2, link: mqtt}", 2, "model: pico2_w"),
        ("boards:\n  a: &a {model: pico, link: serial}\n  A: *a", 3, "same name as `a`"),
        (
            "boards:\n  a: &a {model: pico, link: usb, port: COM3}\n  b: {<<: *a, port: com3}",
            3,
            "`a` (line 2)",
        ),
        ("mqtt: {url: 'http://host'}", 1, "mqtt://host"),
        ("mqtt: {url: 'mqtt://host:99999'}", 1, "mqtt://host"),
        ("mqtt: {url: 'mqtt://host', listen: 1883}", 1, "embedded broker"),
        ("mqtt: {url: 'mqtts://host', ca_file: absent.pem}", 1, "no such file"),
        (f"mqtt: {{url: 'mqtt://host', ca_file: '{__file__}'}}", 1, "nothing encrypted"),
        ("mqtt: {advertise: 0.0.0.0}", 1, "address on the LAN"),
        ("router: {order: [difi]}", 1, "Did you mean `dify`"),
        ("scenes:\n  s: {run: []}", 2, "does nothing"),
    ],
)
def test_the_other_sections(text, line, words):
    assert_problem(text, line, words)


TOKEN = "Xy7" * 8 + ".Ab3dEf." + "qR5" * 10


@pytest.mark.parametrize(
    "text",
    [
        "discord: {token: hunter2}",
        "WIFI_PASSWORD: hunter2",
        "dify: {api_key: hunter2}",
        "mqtt: {url: 'mqtt://me:hunter2@host'}",
        "mqtt: {password: !secret hunter2}",
        "language: en\nMQTT_PASSWORD=hunter2\n",
        f"discord: {TOKEN}",
        f"router: {{information: my key is app-{'Xy7' * 8}}}",
    ],
)
def test_a_secret_is_sent_to_the_env_file_and_never_shown(text):
    (problem,) = problems(text)
    assert ".env" in problem and "hunter2" not in problem and "Xy7" not in problem


@pytest.mark.parametrize(
    "text",
    [
        "mqtt: {url: 'mqtt://host?password=hunter2'}",
        "mqtt: {password: 'hunter2",
        "language: en\n  MQTT_PASSWORD=hunter2",
        f"discord: {{channels: [{'Xy7' * 12}]}}",
    ],
)
def test_a_secret_is_not_quoted_in_another_message(text):
    (problem,) = problems(text)
    assert "hunter2" not in problem and "Xy7" not in problem


def test_a_long_name_is_not_taken_for_a_secret():
    name = "living_room_ceiling_light_2"
    assert_problem(setup("kind: led").replace("d0", name), 4, name)


def test_a_name_cannot_break_a_message_or_drive_the_terminal():
    found = problems('groups: {"a\\n\\e[2J": }\ndiscord: {allow: friends}')
    assert len(found) == 2 and all(map(str.isprintable, found))


def test_a_bad_item_does_not_move_the_lines_of_the_others():
    found = problems("rooms:\n  a: []\n  b:\n    - 'x:y'\n    - A")
    assert [problem.split(":")[1] for problem in found] == ["4", "5"]


def test_other_rooms_can_point_at_a_line():
    config = parse_config("scenes:\n  s:\n    run:\n      - one\n      - two\n  t:\n    run: three")
    errors = [config.problem(("scenes", name, "run", n), "No.") for name, n in (("s", 1), ("t", 0))]
    assert str(ConfigError(*errors)).splitlines() == [
        "devices.yaml:5: scenes.s.run: No.",
        "devices.yaml:7: scenes.t.run: No.",
    ]
