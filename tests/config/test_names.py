"""Every name means one thing, and references lead to it."""

import pytest

from bridge.config import parse_config
from tests.config.setups import assert_problem, setup

LED, RELAY = "kind: led, pin: 4", "kind: relay, pin: 13"


def test_references_take_the_configured_spelling():
    more = """
    rooms: {Office: [study]}
    groups: {Key_Holders: }
    discord: {allow: key holders}
    default_room: STUDY
    """
    config = parse_config(
        setup(
            f"{LED}, board: B, room: study, aliases: [lamp], allow: [key_holders]",
            f"{RELAY}, room: Shed, interlock: [Lamp]",
            "kind: led, pin: 14, room: shed",
            more=more,
        )
    )
    lamp, relay, third = config.devices.values()
    assert (lamp.board, lamp.room, lamp.allow) == ("b", "Office", ("Key_Holders",))
    assert (relay.interlock, third.room, config.default_room) == (("d0",), "Shed", "Office")
    assert config.rooms == {"Office": ("study",), "Shed": ()}
    assert config.discord.allow == ("Key_Holders",)


@pytest.mark.parametrize(
    ("first", "second", "more", "line", "other"),
    [
        ("aliases: big_lamp", "aliases: Big Lamp", "", 5, "device `d0` (line 4)"),
        ("aliases: ﾗｲﾄ", "aliases: ライト", "", 5, "device `d0`"),
        ("", "aliases: D0", "", 5, "device `d0`"),
        ("on_phrases: go", "on_phrases: Go", "", 5, "device `d0`"),
        ("aliases: go", "on_phrases: go", "", 5, "device `d0`"),
        ("room: den", "room: den, aliases: den", "", 5, "room `den` (line 4)"),
        ("aliases: night", "", "scenes: {night: {run: stop}}", 6, "device `d0`"),
        ("", "", "rooms: {a: den, b: den}", 6, "room `a`"),
        ("", "", "scenes: {a: {run: stop}, b: {run: stop, aliases: A}}", 6, "scene `a`"),
    ],
)
def test_one_word_for_two_things(first, second, more, line, other):
    assert_problem(setup(f"{LED}, {first}", f"{RELAY}, {second}", more=more), line, other)


def test_a_shared_word_that_is_not_ambiguous():
    config = parse_config(setup(f"{LED}, room: porch, aliases: [porch, D0], on_phrases: porch"))
    assert config.device_names["porch"] == "d0"


def test_a_misspelt_room_is_a_warning():
    config = parse_config(setup(f"{LED}, room: ofice", more="rooms: {office: []}"))
    (warning,) = config.warnings
    assert warning.startswith("devices.yaml:4: ") and "Did you mean `office`" in warning


def test_an_interlock_needs_something_that_switches():
    assert_problem(setup("kind: servo, pin: 4", f"{RELAY}, interlock: d0"), 5, "never on or off")


def rule(when, rest="tell: yes"):
    return setup(
        "kind: sensor, driver: adc, pin: 32, measure: moisture, unit: '%', aliases: [soil, v1.2]",
        "kind: sensor, driver: dht22, pin: 4, aliases: climate",
        "kind: sensor, driver: digital, pin: 13, aliases: door switch",
        "kind: relay, pin: 14, aliases: pump",
        more=f"rules:\n  r: {{when: '{when}', {rest}}}",
    )


def test_rules_that_can_do_nothing():
    assert_problem(rule("soil < 30", "hold: 1m"), 9, "does nothing")
    assert "never holds" in parse_config(rule("soil > 300")).warnings[0]
