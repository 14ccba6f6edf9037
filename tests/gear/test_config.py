import pytest

from bridge.commands import Trait
from bridge.config import ConfigError, parse_config
from tests.gear.support import gear_file

BOARD = "boards: {desk: {model: pico, link: serial}}\n"


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("kind: relay, via: tasmota", "topic: This key is missing"),
        ("kind: relay, via: tasmotta, topic: a", "Did you mean `tasmota`"),
        ("kind: servo, via: shelly, topic: a", "not servo"),
        ("kind: relay, via: shelly, topic: a, pin: 4", "has no pin"),
        ("kind: relay, via: shelly, topic: a, board: desk", "has no board"),
        ("kind: relay, via: shelly, topic: a, endpoint: l1", "has no endpoint"),
        ("kind: relay, via: shelly, topic: a, driver: pwm", "Use switch"),
        ("kind: relay, via: shelly, topic: 'a/+'", "no + or #"),
        ("kind: relay, via: shelly, topic: desk", "also the name of other hardware"),
        ("kind: relay, via: shelly, topic: a, on_link_loss: off", "Use `max_on`"),
        ("kind: relay, via: shelly, topic: a, on_boot: on", "own boards"),
        ("kind: sensor, via: shelly, topic: a, max_on: 1m", "would be ignored"),
        ("kind: sensor, via: shelly, topic: a, measure: watts", "Use power"),
        ("kind: relay, pin: 4, topic: a", "for a device with `via`"),
        ("via: shelly, topic: a", "kind: This key is missing"),
    ],
)
def test_a_mistake_is_named_once(keys, said):
    with pytest.raises(ConfigError) as error:
        parse_config(gear_file(f"d: {{{keys}}}", more=BOARD))
    assert said in str(error.value) and len(error.value.args) == 1


def test_gear_needs_the_users_broker_and_each_output_one_name():
    with pytest.raises(ConfigError, match="needs the broker that tasmota is on"):
        parse_config("devices: {a: {kind: relay, via: tasmota, topic: t}}")
    with pytest.raises(ConfigError, match="`a` is the same output"):
        parse_config(gear_file(*(f"{n}: {{kind: relay, via: shelly, topic: t}}" for n in "ab")))


def test_gear_has_traits_and_classes_like_any_device():
    config = parse_config(
        gear_file(
            "porch_light: {kind: relay, via: tasmota, topic: 玄関}",
            "hall: {kind: led, via: zigbee2mqtt, topic: a/b, driver: dimmer}",
            "meter: {kind: sensor, via: shelly, topic: s, measure: [power, energy]}",
        )
    )
    assert [d.name for d in config.select(device_class="light")] == ["porch_light", "hall"]
    assert [d.name for d in config.select(trait=Trait.LEVEL)] == ["hall"]
    assert config.devices["meter"].measures == {"power": "W", "energy": "kWh"}
