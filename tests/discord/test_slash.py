"""Slash commands: how they derive from the catalog, and how they run."""

import asyncio
from inspect import Parameter, Signature
from typing import Annotated, Literal

from bridge.commands import Person, Range, StepResult, command
from bridge.config import BUILTIN
from tests.discord.club import PEOPLE, SETUP
from tests.fakes.discord import CHANNEL, KEYHOLDER, LOUNGE, MEMBER, OWNER, STRANGER, until
from tests.web.everything import EVERYTHING

SCENES = "scenes:\n  closing_time: {aliases: [閉店], run: [led off desk_lamp]}\n"
PUMP = {"device": "pump"}


def published(discord):
    """Each command's options, by what a person types after the slash."""
    found = {}
    for top in discord.commands:
        members = [o for o in top["options"] if o["type"] == 1]
        for each in members or [top]:
            name = f"{top['name']} {each['name']}" if members else top["name"]
            found[name] = each | {"options": {o["name"]: o for o in each["options"]}}
    return found


def plugin(name, **params):
    def function(**_): ...

    function.__annotations__ = params
    function.__signature__ = Signature([Parameter(p, Parameter.KEYWORD_ONLY) for p in params])
    function.__doc__ = "A long summary. " * 10
    return command(name)(function)


async def test_every_command_of_the_catalog_is_published_in_both_languages(make_club, discord):
    club = await make_club(EVERYTHING + PEOPLE + SCENES)
    commands, config = published(discord), club.conversation.config
    assert set(commands) == {"say", "panel", *(each.name for each in BUILTIN)}
    for each in BUILTIN:
        usable = {name for name, param in each.params.items() if config.offers(each, param)}
        assert set(commands[each.name]["options"]) == usable
        for part in (commands[each.name], *commands[each.name]["options"].values()):
            assert not part["description_localizations"]["ja"].isascii(), part
    level = commands["led set"]["options"]["level"]
    assert (level["type"], level["min_value"], level["max_value"]) == (4, 0, 100)


async def test_commands_with_nothing_to_act_on_are_left_out(make_club, discord):
    await make_club(PEOPLE)
    assert {"addbrand", "stop", "say"} <= set(published(discord))
    assert not {"led on", "scene run"} & set(published(discord))


async def test_they_are_published_once_and_not_at_each_reconnection(club, discord):
    await discord.drop(resumable=False)
    await until(lambda: len(discord.identified) == 2 and discord.connected)
    await club.settle()
    assert [method for method, _ in discord.requests].count("PUT") == 1


async def test_a_plugins_command_has_typed_options_with_the_required_first(make_club, discord):
    @command("tank feed", ja="えさをやる")
    def feed(
        level: Annotated[float, Range(0.5, 9)] = 1, *, food: Literal["flakes", "worms"], now: bool
    ):
        """Feed the fish"""

    async def serve(action, person):
        fed.append(dict(action.step.args))
        return StepResult(action.step, "done")

    club, fed = await make_club(plugins=[feed]), []
    club.engine.serve("tank feed", serve)
    options = published(discord)["tank feed"]["options"]
    assert [(name, o["type"]) for name, o in options.items()] == [
        ("food", 3),
        ("now", 5),
        ("level", 10),
    ]
    assert options["level"]["description"] == "level (0.5-9)"
    await club.slash(MEMBER, "tank feed", {"food": "worms", "now": False, "level": 2.5})
    assert fed == [{"food": "worms", "now": False, "level": 2.5}]


async def test_plugins_that_strain_discords_limits_cost_only_themselves(make_club, discord, caplog):
    plugins = [
        plugin("say"),
        plugin("tank"),
        plugin("tank fill"),
        plugin("wide", **{f"p{n}": int for n in range(26)}),
        plugin("pick", one=Literal[tuple(f"c{n}" for n in range(40))]),
        plugin("far", n=Annotated[int, Range(0, float("inf"))]),
        *(plugin(f"big sub{n}") for n in range(26)),
        *(plugin(f"extra{n}") for n in range(100)),
    ]
    club = await make_club(plugins=plugins)
    commands = published(discord)
    assert len(discord.commands) == 100
    assert {"led on", "stop", "tank", "tank-fill", "far", "big-sub25"} <= set(commands)
    assert list(commands["say"]["options"]) == ["text"]
    assert all(f"slash command '{name}'" in caplog.text for name in ("say", "wide", "extra99"))
    assert len(await club.discord.complete(MEMBER, "pick", {"one": ""}, "one")) == 25


async def test_a_slash_command_moves_a_pin_from_any_channel(club):
    reply = await club.slash(
        MEMBER, "led set", {"device": "desk light", "level": 100}, channel=LOUNGE
    )
    assert club.moves() == [1]
    assert (reply.channel, reply.private) == (LOUNGE, False)
    assert reply.text == "✓ led set desk_lamp level=100 → desk lamp is on at 100%."


async def test_a_pin_a_duration_and_the_users_language(club):
    reply = await club.slash(MEMBER, "led on", {"pin": "GPIO5", "for": "5m"}, locale="ja")
    assert club.is_on("desk_lamp") and "後に切れます" in reply.text
    assert "soon" in (await club.slash(MEMBER, "relay on", PUMP | {"for": "soon"})).text
    assert not club.is_on("pump")


async def test_say_takes_a_sentence_and_always_answers(club):
    assert "ポンプはオン" in (await club.slash(MEMBER, "say", {"text": "ポンプをつけて"})).text
    assert "no command" in (await club.slash(MEMBER, "say", {"text": "good morning"})).text


async def test_a_command_that_discord_still_shows_but_is_gone(club):
    assert "out of date" in (await club.slash(MEMBER, "feed", stale=True)).text


async def test_completions(make_club, discord):
    club = await make_club(SETUP + SCENES)
    await club.ask(MEMBER, "addbrand NTT 日本電信電話")

    async def offered(name, focused, typed="", user=MEMBER, **args):
        return list((await discord.complete(user, name, args | {focused: typed}, focused)).values())

    assert await offered("relay on", "device") == ["pump", "heater", "mister"]
    assert await offered("led on", "device", "机") == ["desk_lamp"]
    assert await offered("servo move", "position", device="窓") == ["closed", "open"]
    assert await offered("scene run", "scene", "閉") == ["closing_time"]
    assert await offered("delbrand", "brand", "電信") == ["NTT"]
    assert await offered("panel", "room", "gr") == ["greenhouse"]
    assert await offered("servo move", "device") == ["window"]
    assert await offered("servo move", "device", user=KEYHOLDER) == ["door_lock", "window"]
    assert await offered("relay on", "device", user=STRANGER) == []
    assert await offered("delbrand", "brand", user=STRANGER) == []
    named = await discord.complete(MEMBER, "relay on", {"device": "pu"}, "device", locale="ja")
    assert named == {"ポンプ (pump)": "pump"}


async def test_nothing_moves_if_the_defer_failed(club, discord):
    await discord.slash(MEMBER, "relay on", PUMP, dead=True)
    await discord.slash(MEMBER, "say", {"text": "relay on pump"}, dead=True)
    await club.ask(MEMBER, "status pump")
    assert (club.moves(), len(discord.posts)) == ([], 1)


async def test_a_stop_neither_waits_for_its_defer_nor_needs_it(club, discord):
    await club.ask(MEMBER, "relay on pump")
    slow = asyncio.Event()
    await discord.slash(MEMBER, "stop", dead=True, let_through=slow)
    await until(lambda: not club.is_on("pump"), timeout=4)
    slow.set()
    assert (await discord.post_with("Everything is off")).channel == CHANNEL


async def test_a_slow_defer_keeps_its_place_in_line(club, discord):
    slow = asyncio.Event()
    await discord.slash(MEMBER, "led on", {"device": "desk_lamp"}, let_through=slow)
    later = await discord.say(MEMBER, "led toggle desk_lamp")
    await club.settle()
    assert club.moves() == []
    slow.set()
    await discord.answer(later)
    assert club.moves() == [1, 0]


async def test_a_stop_from_anywhere_voids_a_command_whose_defer_is_slow(club, discord):
    slow = asyncio.Event()
    asked = await discord.slash(MEMBER, "relay on", PUMP, let_through=slow)
    await club.settle()
    await club.conversation.say(Person("terminal", "t", "t", owner=True), "stop")
    slow.set()
    assert "a stop came after" in (await discord.answer(asked)).text
    assert not club.is_on("pump")


async def test_a_repeated_or_old_interaction_moves_nothing_more(club, discord):
    asked = await discord.slash(OWNER, "led toggle", {"device": "desk_lamp"})
    await discord.dispatch("INTERACTION_CREATE", asked.event)
    assert "Not run" in (await club.slash(OWNER, "relay on", PUMP, age=40)).text
    assert club.moves() == [1]
    assert sum(path.endswith(f"t{asked.id}/callback") for _, path in discord.requests) == 1
