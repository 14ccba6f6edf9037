"""Conditions, alerts, rules from the chat, and what `check` says of rules and schedules."""

from dataclasses import replace

import pytest

from bridge.commands import Refusal
from bridge.config import ConfigError, parse_config
from bridge.config.automation import Clause, Test
from bridge.config.conditions import parse_condition
from bridge.conversation import Wording
from tests.automation.home import GUEST, KEYHOLDER, OWNER, SETUP, checked

CONFIG = parse_config(SETUP.replace("[土]", "[土, v1.2, salt and pepper]"))


@pytest.mark.parametrize(
    ("text", "clause"),
    [
        ("Soil<=30.5%", ("soil", Test.READING, "moisture", "<=", 30.5)),
        ("ｓｏｉｌ ＞ ３０", ("soil", Test.READING, "moisture", ">", 30)),
        ("v1.2 > 3", ("soil", Test.READING, "moisture", ">", 3)),
        ("salt and pepper > 3", ("soil", Test.READING, "moisture", ">", 3)),
        ("climate.Temperature ≧ -5 ℃", ("climate", Test.READING, "temperature", ">=", -5)),
        ("button.state == off", ("button", Test.READING, "state", "==", 0)),
        ("button is not closed", ("button", Test.READING, "state", "==", 1)),
        ("pump is on", ("pump", Test.OUTPUT, "", "==", 1)),
        ("climate is failed", ("climate", Test.FAILED, "", "==", 1)),
        ("Shed is not offline", ("shed", Test.OFFLINE, "", "==", 0)),
    ],
)
def test_a_clause_alone_and_among_others(text, clause):
    assert parse_condition(text, CONFIG).clauses == (Clause(*clause),)
    assert parse_condition(f"{text} AND {text}", CONFIG).clauses == (Clause(*clause),) * 2


@pytest.mark.parametrize(
    ("when", "fix"),
    [
        ("soil", "one comparison"),
        ("soil < 30 or soil > 50", "one comparison"),
        ("soil < 30 and", "a number in %"),
        ("soil == 30", "Compare with <"),
        ("soil < dry", "a number in %"),
        ("climate < 30", "climate.temperature or climate.humidity"),
        ("climate.pressure < 30", "does not measure"),
        ("climate.temperature > 80°F", "a number in °C"),
        ("button > 0", "on or off"),
        ("pump is failed", "on or off"),
        ("door is on", "nothing to compare"),
        ("nothing < 3", "no sensor `nothing`"),
        ("attic is offline", "no board `attic`"),
    ],
)
def test_a_bad_condition_is_explained_in_the_file_and_in_the_chat(when, fix):
    with pytest.raises(ConfigError, match=fix):
        parse_config(SETUP + f"rules: {{r: {{when: '{when}', tell: true}}}}")
    with pytest.raises(Refusal) as refused:
        parse_condition(when, CONFIG)
    assert Wording(CONFIG.catalog, CONFIG).notes(refused.value.notes, "ja")


async def test_and_needs_both_and_reads_the_other_sensor_afresh(home):
    when = "soil < 30 and climate.temperature > 25 and heater is off"
    await home.open(f"rules: {{r: {{when: {when}, tell: true}}}}")
    await home.sense("climate", 30, "temperature")
    home.feel("climate", 20, "temperature")
    await home.sense("soil", 10)
    await home.wait(1)
    await home.run("relay on heater")
    await home.sense("climate", 30, "temperature")
    await home.wait(1)
    assert home.told() == []
    await home.run("relay off heater")
    await home.wait(1)
    assert len(home.told("Rule r")) == 1


async def test_a_failed_sensor_and_an_offline_board_set_rules_off(home):
    rules = (
        "rules:\n  probe: {when: climate is failed, tell: true}\n"
        "  gone: {when: desk is offline, hold: 1m, run: [led on grow]}\n"
    )
    await home.open(rules)
    await home.sense("climate", None)
    await home.plug("desk", False)
    await home.wait(59)
    assert (len(home.told("Rule probe")), home.runs("grow")) == (1, 0)
    await home.wait(2)
    assert home.runs("grow") == 1


async def test_a_board_is_not_offline_until_it_has_had_time_to_connect(home):
    rules = "rules: {gone: {when: shed is offline and climate is failed, tell: true}}"
    await home.open(rules, prepare=lambda: home.rig.wires["shed"].plug(False))
    await home.wait(29)
    assert home.told("Rule gone") == []
    await home.wait(2)
    assert len(home.told("Rule gone")) == 1


async def test_an_alert_has_its_own_text_channel_and_ping(home):
    tell = "{text: '@everyone {soil} ㈱', channel: 123456789012345678, ping: [Keyholders]}"
    await home.open(f"rules: {{ding: {{when: soil < 30, tell: {tell}}}}}")
    await home.sense("soil", 10)
    (notice,) = home.notices
    assert (notice.place, notice.ping) == ("123456789012345678", ("keyholders",))
    assert home.told()[0].startswith("@everyone {soil} ㈱\n")


async def test_a_rule_that_fires_again_begins_its_scene_afresh(home):
    await home.open("rules: {hall: {when: soil < 30, run: [led on lamp, wait 5m, led off lamp]}}")
    for _ in range(2):
        await home.sense("soil", 50)
        await home.sense("soil", 10)
        await home.wait(200)
    assert home.rig.level("lamp") == 1
    await home.wait(100)
    assert home.rig.level("lamp") == 0


async def test_a_rule_from_the_chat_tells_its_author_and_lasts_until_it_is_removed(home):
    await home.open("rules: {own: {when: soil > 99, tell: true}}")
    assert "Added. Rule #1" in await home.say('rule add when="soil < 30"', person=GUEST)
    assert "already" in await home.say('rule add when="soil < 30"', person=GUEST)
    await home.open("rules: {own: {when: soil > 99, tell: true}}")
    await home.sense("soil", 10)
    assert [notice.place for notice in home.notices] == ["555"]
    listing = await home.say("rules")
    assert "Rule own" in listing and "(gus)" in listing
    assert "may not remove" in await home.say("rule remove 1", person=KEYHOLDER)
    assert "Remove it there" in await home.say("rule remove own")
    assert "Removed" in await home.say("rule remove 1", person=GUEST)
    await home.open()
    assert "no rules" in await home.say("rules")


async def test_a_rule_from_the_chat_is_shown_back_and_acts_as_its_author_each_time(home):
    await home.open()
    line = 'rule add when="soil < 30" run="relay on pump for=1m; led toggle lamp"'
    assert "not allowed" in await home.say(line, person=GUEST)
    assert (await home.run(line, person=KEYHOLDER)).outcome == "confirm"
    await home.run(line, person=KEYHOLDER, confirmed=True)
    await home.sense("soil", 10)
    assert home.rig.level("lamp") == 1

    async def demoted(person):
        return replace(person, roles=frozenset())

    home.automation.directory["discord"] = demoted
    await home.sense("soil", 50)
    await home.sense("soil", 10)
    assert home.rig.level("lamp") == 1 and home.told("not allowed to move pump")


@pytest.mark.parametrize(
    ("run", "why"),
    [
        ("servo move door open", "nobody to ask"),
        ("resume", "Only a person"),
        ("rule add when='soil > 1'", "Only a person"),
        ("led on lamp every=1h", "Remove `every`"),
        ("make tea", "make tea"),
    ],
)
async def test_what_a_rule_from_the_chat_may_not_do(home, run, why):
    await home.open()
    reply = await home.say(f'rule add when="soil < 30" run="{run}"', person=OWNER, confirmed=True)
    assert why in reply and home.automation.agenda() == []


async def test_a_rule_from_the_chat_whose_sensor_has_gone_is_named(home):
    await home.open()
    await home.run('rule add when="soil < 30"')
    await home.open(setup=SETUP.replace("soil: {", "bed: {formerly: soil, "))
    assert home.engine.standing() == ()
    await home.open(setup=SETUP.replace("soil:", "bed:"))
    assert "Rule #1 cannot run" in await home.say("status")


@pytest.mark.parametrize(
    ("on", "off", "key"),
    [
        ("< 24.5", "> 25.5", "{sensor: climate.temperature, target: 25, band: 0.5}"),
        (">= 30", "<= 26", "{sensor: climate.temperature, target: 28, band: 2, mode: cool}"),
        ("< 20", "< 5", None),
    ],
)
def test_check_recognises_a_thermostat_and_shows_a_key_that_works(on, off, key):
    rules = (
        f"rules:\n  a: {{when: climate.temperature {off}, run: [relay off heater]}}\n"
        f"  b: {{when: climate.temperature {on}, run: [relay on heater]}}\n"
    )
    warnings = "".join(checked(rules).warnings)
    if key is None:
        assert "thermostat" not in warnings
    else:
        assert f"`thermostat: {key}`" in warnings
        assert parse_config(SETUP.replace("pin: 14,", f"pin: 14, thermostat: {key},"))


@pytest.mark.parametrize(
    ("more", "problem"),
    [
        ("schedules: {s: {run: [led on lamp]}}", "has no time"),
        ("schedules: {s: {at: sunset, run: [led on lamp]}}", "Add `location"),
        ("schedules: {s: {at: 7pm, run: [led on lamp]}}", "like `07:30`"),
        ("schedules: {s: {every: 5m, run: [led on lamp, wait 9m, led off lamp]}}", "takes 9m"),
        ("schedules: {s: {every: 1h, run: [servo move door open]}}", "nobody to ask"),
        ("schedules: {s: {every: 1h, only_if: soil, run: [led on lamp]}}", "one comparison"),
        ("rules: {r: {when: soil < 3, tell: {ping: [everyone]}}}", "no group `everyone`"),
        ("rules: {r: {when: soil < 3, tell: hello}}", "text: Your own words"),
        ("rules: {r: {when: soil < 3, run: [stop, led on lamb]}}", "lamb"),
        ("location: {latitude: 139.77, longitude: 35.68}", "from -90 to 90"),
    ],
)
def test_check_names_the_mistake(more, problem):
    with pytest.raises(ConfigError, match=problem):
        checked(more)


def test_check_passes_what_depends_on_the_time_and_warns_of_a_date_that_has_passed():
    config = checked(
        "schedules:\n  a: {at: 07:00, every: [mon, thu], run: [relay on pump until=07:05]}\n"
        "  b: {at: 07:00, date: 2020-01-01, run: [led on lamp]}\n"
    )
    assert config.schedules["a"].every == "mon,thu"
    assert ["is in the past" in warning for warning in config.warnings] == [True]
