"""No damage to a file gives anything but a `Config` or a `ConfigError`."""

import random
import re

import pytest

from bridge.config import ConfigError, example_path, parse_config
from bridge.config.declarations import STANDARD
from bridge.config.load import file_form

SAMPLE = example_path().read_text("utf-8") + (
    "default_room: study\nversion: 1\n"
    "mqtt:\n  listen: 127.0.0.1:1883\n  advertise: host\n"
    "router:\n  order: [dify]\n  timeout: 5s\n"
    "scenes:\n  night: &night\n    run: [led off desk_lamp]\n"
    "rules:\n  dry:\n    <<: *night\n    when: soil.moisture < 30\n    hold: 2m\n"
)
KEYS = [key for _, keys in file_form(STANDARD).sections() for key in keys]
WORDS = [
    *re.findall(r"(?<=: )\S.*", SAMPLE),
    *("", "~", "[]", "{}", "[[]]", "[~]", "{a: {b: c}}", "''", "' '", "_", "*night", "&night x"),
    *("-1", "1e99", ".nan", "9" * 5000, "²", "٣", "LED", "hcsr04", "chip_temperature", "digital"),
    *('"\\0"', '"\\ud800"', '"a\\nb"', "!!binary x", "|", ">", "? a", "~nobody/x", "a" * 300),
]
MARKS = [*"\t\n :-#[]{},&*!|>'\"%@`\\.\x00\x85\u2028\u3000\ufeff\ud800：あ", "---\n", "<<: "]


def mutate(text, rng):
    lines = text.split("\n")
    at, spot = rng.randrange(len(lines)), rng.randrange(len(text))
    key, _, value = lines[at].partition(": ")
    indent = key[: len(key) - len(key.lstrip())]
    match rng.randrange(10):
        case 0:
            return text[:spot] + rng.choice(MARKS) + text[spot + rng.randrange(3) :]
        case 1:
            del lines[at : at + rng.choice((1, 1, 8))]
        case 2:
            lines.insert(at, rng.choice(lines))
        case 3:
            lines[at] = " " * rng.choice((0, 2, 4, 6)) + lines[at].lstrip()
        case 4:
            lines[at] = f"{indent}{rng.choice(KEYS + WORDS)}: {value}"
        case 5 | 6:
            lines.insert(at, f"{indent}{rng.choice(KEYS)}: {rng.choice(WORDS)}")
        case _ if value:
            lines[at] = f"{key}: {rng.choice(WORDS)}"
    return "\n".join(lines)


def survives(seed):
    rng, text = random.Random(seed), SAMPLE
    for _ in range(rng.choice((1, 1, 2, 5))):
        text = mutate(text, rng)
    try:
        config = parse_config(text)
    except ConfigError as error:
        assert all(re.match(r"devices\.yaml:\d+: .{10,400}$", x) for x in str(error).split("\n"))
        return False
    pins = [(d.board, d.pin) for d in config.targets.values() if d.pin is not None]
    assert len(set(pins)) == len(pins)
    assert set(config.targets_by_board) == set(config.boards)
    assert set(config.interlocks) == set(config.targets)
    assert {d.room for d in config.devices.values()} <= {None, *config.rooms}
    for rule in config.rules.values():
        for clause in rule.condition.clauses:
            assert not clause.measure or clause.measure in config.devices[clause.subject].measures
    return True


@pytest.mark.parametrize("start", range(0, 1000, 250))
def test_mutations_of_the_example(start):
    assert {survives(seed) for seed in range(start, start + 250)} == {True, False}
