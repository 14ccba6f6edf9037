"""Logging in, outages, a wrong clock, and `check --live`."""

import asyncio
import re
import time
from types import SimpleNamespace

import pytest

from benchmarks.rig import now, run_virtually
from bridge.chat.discord import DiscordError, bot, check_discord, clock, run
from bridge.commands import Person
from bridge.config import parse_config
from tests.discord.club import SETUP
from tests.fakes.discord import (
    ATTACH,
    BOT,
    BOT_ROLE,
    CHANNEL,
    CONTENT_INTENT,
    HISTORY,
    KEYHOLDERS,
    LOUNGE,
    MEMBER,
    OWNER,
    SEND,
    SEND_IN_THREADS,
    STRANGER,
    TOKEN,
    VIEW,
    dm,
    until,
)

ON = "relay on pump"
PLAIN_INTENTS = 1 << 0 | 1 << 9 | 1 << 12  # guilds, their messages, and direct messages


async def test_it_asks_for_the_fewest_permissions_and_intents(make_club, discord, caplog):
    await make_club()
    link = re.search(r"https://discord.com/oauth2/authorize\?(\S+)", caplog.text)[1]
    permissions = VIEW | SEND | SEND_IN_THREADS | HISTORY | ATTACH
    assert link == f"client_id={BOT}&scope=bot+applications.commands&permissions={permissions}"
    assert discord.identified == [PLAIN_INTENTS | CONTENT_INTENT]
    assert "voice will NOT" not in caplog.text


@pytest.mark.parametrize("token", ["wrong", f"{TOKEN}\n{TOKEN}", "トークン"])
async def test_a_bad_token_names_the_button_in_the_portal(make_club, token):
    club = await make_club(start=False)
    with pytest.raises(DiscordError, match="Reset Token") as raised:
        await club.launch(token)
    assert token not in str(raised.value)


async def test_a_token_as_people_paste_it(make_club, discord):
    (await make_club(start=False)).launch(f" Bot {TOKEN}\n")
    await until(lambda: discord.connected)


async def test_a_token_that_is_reset_while_it_runs(club, discord):
    discord.token = "another"
    await discord.drop(4004)
    with pytest.raises(DiscordError, match="Reset Token"):
        await club.bot


async def test_without_the_content_intent_it_says_so_and_does_the_rest(make_club, discord, caplog):
    discord.content_allowed = False
    club = await make_club()
    assert discord.identified == [PLAIN_INTENTS | CONTENT_INTENT, PLAIN_INTENTS]
    assert "switch on Message Content Intent" in caplog.text
    unread = [await discord.say(user, ON) for user in (STRANGER, MEMBER, MEMBER)]
    by_role = await club.ask(MEMBER, f"<@&{BOT_ROLE}> {ON}", LOUNGE)
    assert "Message Content Intent" in by_role.text
    await club.ask(MEMBER, f"<@{BOT}> led toggle desk_lamp")
    await club.ask(OWNER, "led toggle desk_lamp", dm(OWNER))
    await club.slash(MEMBER, "led toggle", {"device": "desk_lamp"})
    assert club.moves() == [1, 0, 1]
    assert [len(discord.answers(said)) for said in unread] == [0, 1, 0]


async def test_a_resume_runs_what_is_fresh_and_refuses_what_is_old(club, discord):
    await club.settle()
    dropping = asyncio.create_task(discord.drop())
    await asyncio.sleep(0)
    assert not discord.connected
    old = await discord.say(MEMBER, ON, age=120)
    fresh = await discord.say(MEMBER, "led on desk_lamp", age=3)
    await dropping
    assert "Not run" in (await discord.answer(old)).text
    await discord.answer(fresh)
    assert (club.moves(), discord.resumed, len(discord.identified)) == ([1], 1, 1)


async def test_an_order_from_before_a_stop_is_void_when_it_is_replayed(club):
    await club.conversation.say(Person("terminal", "t", "t", owner=True), "stop")
    assert "Not run" in (await club.ask(MEMBER, ON, age=20)).text
    assert not club.is_on("pump")
    await club.ask(MEMBER, ON)
    assert club.is_on("pump")


@pytest.mark.parametrize("part", ["rest_down", "gateway_down"])
async def test_an_outage_at_the_start_is_sat_out(make_club, discord, caplog, monkeypatch, part):
    monkeypatch.setattr(run, "READY_WITHIN", 0)
    setattr(discord, part, True)
    club = await make_club(start=False)
    club.launch()
    await until(lambda: len(discord.requests) > 5)
    with pytest.raises(ConnectionError):
        await club.directory["discord"](Person("discord", str(MEMBER), "u"))
    setattr(discord, part, False)
    await until(lambda: discord.connected)
    await club.ask(MEMBER, ON)
    assert caplog.text.count("Discord cannot be reached") == 1


async def test_a_long_outage_does_not_disturb_the_boards(club, discord, caplog, monkeypatch):
    monkeypatch.setattr(bot, "RESUME_WITHIN", 0.1)
    await club.ask(MEMBER, ON)
    discord.rest_down = discord.gateway_down = True
    await discord.drop(resumable=False)
    await until(lambda: "Discord cannot be reached" in caplog.text)
    await club.conversation.say(Person("terminal", "t", "t", owner=True), "led on desk_lamp")
    assert club.is_on("pump") and club.is_on("desk_lamp")
    monkeypatch.setattr(bot, "RESUME_WITHIN", 60)
    discord.rest_down = discord.gateway_down = False
    await until(lambda: discord.connected)
    await club.ask(MEMBER, "relay off pump")
    assert club.moves("pump") == [0, 1]


async def test_it_ends_without_waiting_for_a_gateway_that_has_gone_silent(club, discord):
    discord.freeze()
    club.bot.cancel()
    await asyncio.wait([club.bot], timeout=20)
    assert club.bot.cancelled()


async def test_it_ends_at_whatever_point_of_a_reconnection_it_is_told_to(make_club, discord):
    club = await make_club(start=False)
    for ticks in range(20):
        discord.gateway_down = False
        await club.start()
        discord.gateway_down = True
        await discord.drop()
        for _ in range(ticks):
            await asyncio.sleep(0)
        club.bot.cancel()
        await asyncio.wait([club.bot], timeout=20)
        assert club.bot.cancelled()


async def test_what_was_done_in_an_outage_is_told_after_it(club, discord):
    discord.rest_down = True
    said = await discord.say(MEMBER, ON)
    await until(lambda: ("POST", f"/api/channels/{CHANNEL}/messages") in discord.requests)
    discord.rest_down = False
    assert "pump is on" in (await discord.answer(said)).text


@pytest.mark.parametrize("lasts", [[0], [901] + [0] * 6, [901] + [0] * 12, range(0, 1000, 7)])
def test_no_pattern_of_failures_spends_the_days_thousand_connections(monkeypatch, lasts):
    monkeypatch.undo()

    async def day():
        backoff, tries = run.Backoff(), 0
        while now() < 86400:
            await asyncio.sleep(lasts[tries % len(lasts)])
            await backoff.wait("down")
            tries += 1
        return tries

    assert 100 < run_virtually(day()) < 1000


@pytest.mark.parametrize(("ahead", "named"), [(7200, "slow"), (-7200, "fast")])
async def test_a_wrong_clock_is_named_and_ages_are_still_right(
    make_club, discord, caplog, ahead, named
):
    discord.clock_ahead = ahead
    club = await make_club()
    assert "Not run" in (await club.ask(MEMBER, "led on desk_lamp", age=60)).text
    await club.ask(MEMBER, ON)
    assert (club.is_on("desk_lamp"), club.is_on("pump")) == (False, True)
    assert f" {named}." in (await discord.post_with("The clock")).text
    assert f" {named}." in caplog.text


async def test_a_clock_that_jumps_errs_towards_refusing_and_is_soon_put_right(
    club, discord, monkeypatch
):
    later = SimpleNamespace(time=lambda: time.time() + 3600, monotonic=time.monotonic)
    asleep = clock.DiscordClock()
    discord.requests.clear()
    monkeypatch.setattr(clock, "time", later)
    assert asleep.now() > time.time() + 3599
    await discord.post_with("The clock")
    await club.ask(MEMBER, ON)
    assert club.is_on("pump")


async def failures(setup=SETUP, token=TOKEN):
    return [text for ok, text in await check_discord(token, parse_config(setup)) if not ok]


async def test_the_check_passes_a_good_set_up_and_changes_nothing(discord):
    assert await failures() == []
    assert {method for method, _ in discord.requests} == {"GET"}
    assert discord.identified == [PLAIN_INTENTS]


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        ({"token": "another"}, "Reset Token"),
        ({"rest_down": True}, "Discord cannot be reached (HTTP 503)"),
        ({"gateway_down": True}, "gateway, which brings the commands, cannot be reached"),
        ({"content_allowed": False}, "Message Content Intent"),
        ({"invited": False}, "Invite it: https://discord.com/oauth2/authorize"),
        ({"denied": {CHANNEL: HISTORY}}, "lacks Read Message History."),
        ({"application": {"interactions_endpoint_url": "x"}}, "Interactions Endpoint URL"),
        ({"clock_ahead": 600}, "slow"),
    ],
)
async def test_the_check_names_each_fault(discord, fault, named):
    vars(discord).update(fault)
    (failure,) = await failures()
    assert named in failure and TOKEN not in failure


async def test_a_mistyped_id_is_named_by_the_check_and_at_the_start(make_club, caplog):
    setup = SETUP.replace(f"[{CHANNEL}]", "[998]").replace(f"[{KEYHOLDERS}]", "[999]")
    channel, role = await failures(setup)
    assert "998 is not a channel" in channel and "keyholders: 999 is not a role" in role
    await make_club(setup)
    await until(lambda: channel in caplog.text and role in caplog.text)


async def test_the_check_names_an_alert_that_would_not_arrive_or_not_ping(discord):
    rule = "rules: {dry: {when: soil < 9, tell: {channel: 997, ping: [keyholders]}}}"
    channel, ping = await failures(SETUP + rule)
    assert "rules.dry.tell.channel: 997" in channel and f"ping the role r{KEYHOLDERS}" in ping
