"""Who may do what, and how often."""

import asyncio

import pytest

from benchmarks.rig import run_virtually
from bridge.chat.discord import bot
from bridge.chat.discord.authorization import Authorizer, Once
from bridge.commands import Person
from tests.discord.club import DEVICES, SETUP
from tests.fakes.discord import (
    BOT,
    CHANNEL,
    GUILD,
    KEYHOLDER,
    KEYHOLDERS,
    MEMBER,
    MEMBERS,
    OWNER,
    STRANGER,
    dm,
    until,
)

ON = f"<@{BOT}> relay on pump"


def team(**members):
    listed = [
        {"user": {"id": str(id), "username": "u", "discriminator": "0", "avatar": None}}
        | {"role": role.removeprefix("invited_"), "membership_state": 1 if "invited" in role else 2}
        for role, id in members.items()
    ]
    return {"id": "9", "name": "t", "icon": None, "owner_user_id": "77", "members": listed}


async def test_by_default_only_the_owner_gets_in(make_club, example):
    club = await make_club(example.path.read_text("utf-8"))
    assert f"user id ({KEYHOLDER})" in (await club.ask(KEYHOLDER, ON)).text
    assert club.moves() == []
    await club.ask(OWNER, ON)
    assert club.is_on("pump")


async def test_a_team_gets_in_but_not_its_readers_or_those_merely_invited(make_club, discord):
    discord.application["team"] = team(
        developer=MEMBER, read_only=KEYHOLDER, invited_admin=STRANGER
    )
    club = await make_club(DEVICES.replace("allow: [keyholders]", ""))
    for outsider in (KEYHOLDER, STRANGER, OWNER):  # with a team, `owner` is only a placeholder
        assert "may not" in (await club.slash(outsider, "relay on", {"device": "pump"})).text
    assert club.moves() == []
    await club.ask(MEMBER, ON)
    assert club.is_on("pump")


async def test_someone_taken_off_the_team_loses_access_without_a_restart(
    make_club, discord, monkeypatch
):
    monkeypatch.setattr(bot, "REFRESH_EVERY", 0)
    discord.application["team"] = team(admin=STRANGER)
    club = await make_club()
    assert "✓" in (await club.ask(STRANGER, "status pump")).text
    discord.application["team"] = team()
    discord.requests.clear()
    await until(lambda: discord.requests.count(("GET", "/api/oauth2/applications/@me")) > 1)
    assert "may not" in (await club.ask(STRANGER, ON)).text


async def test_a_member_may_have_the_lamp_but_not_the_lock(club):
    assert "✓" in (await club.ask(MEMBER, "led on desk_lamp")).text
    for refusal in [
        await club.ask(MEMBER, "unlock the door"),
        await club.slash(MEMBER, "servo move", {"pin": "21", "board": "desk", "angle": 90}),
    ]:
        assert refusal.text.startswith("✗") and "door lock" in refusal.text
        assert not refusal.controls
    assert club.moves("door_lock") == []


async def test_in_a_dm_roles_do_not_count_but_a_user_id_does(make_club):
    club = await make_club(SETUP.replace("members: {", f"members: {{users: [{STRANGER}], "))
    assert "Roles do not count" in (await club.ask(MEMBER, "relay on pump", dm(MEMBER))).text
    assert club.moves() == []
    await club.slash(STRANGER, "relay on", {"device": "pump"}, channel=dm(STRANGER))
    assert club.is_on("pump")


async def test_the_servers_own_id_is_the_role_everyone(make_club):
    club = await make_club(SETUP.replace(f"roles: [{MEMBERS}]", f"roles: [{GUILD}]"))
    await club.ask(STRANGER, ON)
    assert club.is_on("pump")


async def test_strangers_cannot_make_it_spam_or_stop_anything(club, discord):
    await club.ask(MEMBER, ON)
    for stranger in [STRANGER] * 10 + list(range(500, 520)):
        await discord.say(stranger, f"<@{BOT}> stop")
    refusal = await club.slash(STRANGER, "stop")
    await club.settle()
    assert refusal.private and club.is_on("pump")
    assert [post.text[:9] for post in discord.posts if not post.private] == [
        "✓ relay o",
        "✗ You may",
    ]


async def test_thirty_a_minute_for_each_person_and_stop_is_exempt(club, discord):
    panel = await club.slash(KEYHOLDER, "panel")
    said = [await discord.say(MEMBER, "led toggle desk_lamp") for _ in range(35)]
    assert "30 messages a minute" in (await discord.answer(said[30])).text
    await discord.answer(said[29])
    assert "30 messages" in (await club.slash(MEMBER, "led on", {"device": "desk_lamp"})).text
    assert "30 messages" in (await club.click(MEMBER, panel, "desk lamp on")).text
    assert club.moves("desk_lamp") == [1, 0] * 15
    assert not any(map(discord.answers, said[31:]))
    for stop in [
        lambda: club.ask(MEMBER, "全部止めて"),
        lambda: club.slash(MEMBER, "stop"),
        lambda: club.slash(MEMBER, "say", {"text": "stop"}),
        lambda: club.click(MEMBER, panel, "STOP"),
    ]:
        assert "✓" in (await club.ask(KEYHOLDER, ON)).text
        await stop()
        assert not club.is_on("pump")


def test_the_limit_lifts_after_a_minute(example):
    async def talk():
        limits, person = Authorizer(lambda: example), Person("discord", "1", "u")
        refused = [limits.count(person) is not None for _ in range(31)]
        await asyncio.sleep(59)
        refused.append(limits.count(person) is not None)
        await asyncio.sleep(1)
        return [*refused, limits.count(person) is not None]

    assert run_virtually(talk()) == [False] * 30 + [True, True, False]


def test_what_is_remembered_is_bounded_in_number_and_in_time():
    async def remember():
        once = Once(10, kept=2)
        firsts = [once.first(thing) for thing in "abacba"]
        await asyncio.sleep(10)
        return firsts, once.first("a")

    assert run_virtually(remember()) == ([True, True, False, True, False, True], True)


def stored(user, *roles, owner=False):
    return Person("discord", str(user), "u", frozenset(map(str, roles)), owner, str(CHANNEL))


async def test_a_jobs_owner_is_looked_up_afresh_even_as_the_bot_starts(make_club, discord):
    club = await make_club(start=False)
    club.launch()
    await asyncio.sleep(0)
    look_up = club.directory["discord"]
    discord.members[KEYHOLDER] = [MEMBERS]
    demoted = await look_up(stored(KEYHOLDER, MEMBERS, KEYHOLDERS, owner=True))
    assert demoted == stored(KEYHOLDER, MEMBERS, GUILD)
    discord.members[KEYHOLDER] = []
    assert await look_up(stored(KEYHOLDER, MEMBERS)) is None
    del discord.members[MEMBER]
    assert await look_up(stored(MEMBER, MEMBERS)) is None


async def test_in_an_outage_only_the_applications_owner_can_be_vouched_for(club, discord):
    look_up = club.directory["discord"]
    discord.rest_down = True
    assert await look_up(stored(OWNER)) == stored(OWNER, owner=True)
    with pytest.raises(ConnectionError, match="503"):
        await look_up(stored(MEMBER, MEMBERS))
