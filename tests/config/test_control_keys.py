"""`thermostat`, `off_when` and `on_boot` in the file."""

import re

import pytest

from bridge.config import ConfigError, parse_config
from bridge.config.control import off_when_on_bridge

SETUP = """
boards:
  tank: {model: esp32, link: mqtt}
  shed: {model: esp32, link: mqtt}
devices:
  water: {kind: sensor, driver: ds18b20, pin: 4, board: tank, aliases: [水温]}
  air: {kind: sensor, driver: dht22, pin: 17, board: tank}
  float: {kind: sensor, driver: digital, pin: 19, board: tank}
  soil: {kind: sensor, driver: adc, pin: 34, board: tank}
  outside: {kind: sensor, driver: ds18b20, pin: 4, board: shed}
  pump: {kind: relay, pin: 33, board: tank, on_boot: on}
  it: {board: tank, pin: 23, %s}
"""


def load(keys, more=""):
    return parse_config(SETUP % (keys if "kind:" in keys else f"kind: relay, {keys}") + more)


def test_the_defaults():
    config = load("thermostat: {sensor: 水温, target: 25}")
    it, thermostat = config.devices["it"], config.devices["it"].thermostat
    assert (thermostat.sensor, thermostat.measure, thermostat.unit) == (
        "water",
        "temperature",
        "°C",
    )
    assert (thermostat.band, thermostat.mode, thermostat.limits) == (0.5, "heat", (20, 30))
    assert (it.on_boot, it.on_link_loss) == ("restore", "keep")
    assert config.devices["pump"].on_link_loss == "keep"
    assert load("off_when: [water > 29]").devices["it"].on_link_loss == "off"
    assert config.warnings == ()


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("thermostat: {sensor: watr, target: 25}", "Did you mean `water`"),
        ("thermostat: {sensor: outside, target: 25}", "Wire both to the same one"),
        ("thermostat: {sensor: float, target: 25}", "does not measure a quantity"),
        ("thermostat: {sensor: pump, target: 25}", "does not measure a quantity"),
        ("thermostat: {sensor: air.pressure, target: 25}", "air.temperature or air.humidity"),
        ("thermostat: {sensor: water}", "target: This key is missing"),
        ("thermostat: {target: 25}", "sensor: This key is missing"),
        ("thermostat: {sensor: water, target: warm}", "is not a number"),
        ("thermostat: {sensor: water, target: 25, band: 0}", "does not fit"),
        ("thermostat: {sensor: water, target: 25, range: [26, 28]}", "outside `range`"),
        ("thermostat: {sensor: soil, target: 100}", "reads from 0 to 100"),
        ("thermostat: 25", "lines like `sensor: ...`"),
        ("thermostat: ", "has no value"),
        ("kind: buzzer, on_boot: on", "has no `on`"),
        ("kind: servo, on_boot: on", "would be ignored"),
        ("on_boot: later", "Use off, on or restore"),
        ("on_boot: on, interlock: [pump]", "is interlocked with it"),
        ("off_when: [watr > 29]", "Did you mean `water`"),
        ("off_when: [water]", "comparison"),
    ],
)
def test_a_mistake_is_named_once(keys, said):
    with pytest.raises(ConfigError, match=re.escape(said)) as raised:
        load(keys)
    assert len(raised.value.args) == 1


def test_check_says_which_conditions_need_the_bridge():
    config = load("off_when: [water > 29, outside > 35, pump is off, water > 1 and outside > 1]")
    texts = [condition.text for condition in off_when_on_bridge(config)["it"]]
    assert texts == ["outside > 35", "pump is off", "water > 1 and outside > 1"]
    assert "The bridge keeps this one" in config.warnings[0]


@pytest.mark.parametrize(
    ("on", "off", "key"),
    [
        ("water < 24.5", "water > 25.5", "{sensor: water, target: 25, band: 0.5}"),
        ("水温 <= 22", "water >= 26", "{sensor: water, target: 24, band: 2}"),
        (
            "air.humidity > 70",
            "air.humidity < 60",
            "{sensor: air.humidity, target: 65, band: 5, mode: cool}",
        ),
        ("water < 24", "air.temperature > 26", None),
        ("water < 24", "water < 10", None),
        ("float is off", "float is on", None),
    ],
)
def test_two_rules_that_are_a_thermostat_are_shown_the_key(on, off, key):
    rules = (
        f"rules:\n  warm: {{when: {off}, run: [relay off it]}}\n"
        f"  cold: {{when: {on}, run: [relay on it]}}\n"
    )
    warnings = load("max_on: 1h", rules).warnings
    assert [f"`thermostat: {key}`" in warning for warning in warnings] == ([True] if key else [])
    if key:
        assert load(f"thermostat: {key}").warnings == ()
