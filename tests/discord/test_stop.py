"""A stop or a switch-off gets past whatever holds other messages back."""

import pytest

from bridge.chat.discord import authorization, bot
from tests.fakes.discord import (
    BOT,
    CHANNEL,
    HISTORY,
    KEYHOLDER,
    LOUNGE,
    MEMBER,
    MEMBERS,
    OWNER,
    STRANGER,
    THREAD,
    dm,
    until,
)

ON = "relay on heater"


async def test_past_the_rate_limit_only_a_stop_or_an_off_runs(club, discord, monkeypatch):
    panel = await club.slash(KEYHOLDER, "panel")
    monkeypatch.setattr(authorization, "PER_MINUTE", 0)
    for way in [
        lambda: club.ask(MEMBER, "stop\nled on desk_lamp"),
        lambda: club.ask(MEMBER, "led on desk_lamp; stop"),
        lambda: club.ask(MEMBER, "stop everything, the pump is flooding!"),
        lambda: club.ask(MEMBER, "緊急停止！水があふれてる"),
        lambda: club.ask(MEMBER, "turn off the heater"),
        lambda: club.ask(MEMBER, "ヒーターを消して"),
        lambda: club.slash(MEMBER, "say", {"text": "stop; led on desk_lamp"}),
        lambda: club.slash(MEMBER, "relay off", {"device": "heater"}),
        lambda: club.click(MEMBER, panel, "heater off"),
        lambda: discord.speak(MEMBER, b"stop everything"),
    ]:
        await club.at_terminal(ON)
        assert club.is_on("heater")
        await way()
        await until(lambda: not club.is_on("heater"))
    refusal = await club.ask(MEMBER, "relay off heater; led on desk_lamp")
    assert "a minute" in refusal.text and club.moves("desk_lamp").count(1) == 0


async def test_an_off_runs_though_discord_has_given_up_on_it(club, discord):
    await club.at_terminal(ON)
    await discord.slash(MEMBER, "relay off", {"device": "heater"}, dead=True)
    assert (await discord.post_with("heater is off")).channel == CHANNEL
    assert not club.is_on("heater")


async def test_a_stop_that_calls_to_the_room_stops_and_does_nothing_else(club, discord):
    for text in (
        "@here stop",
        "@everyone: STOP! the tank is overflowing",
        f"<@&{MEMBERS}> 緊急停止",
        f"stop everything <@{KEYHOLDER}>",
        f"<@{BOT}> <@{OWNER}> stop",
        "<:siren:123> stop <a:panic:456>",
        "@here stop\nled on desk_lamp",
        "stop\n" + "x" * 3990,
    ):
        await club.at_terminal(ON)
        assert "✓ stop" in (await club.ask(MEMBER, text)).text, text
        assert not club.is_on("heater")
    await club.at_terminal(ON)
    await discord.say(MEMBER, "@here stop", LOUNGE)
    await discord.say(STRANGER, "@here stop")
    await discord.say(MEMBER, "@here don't stop")
    await club.settle()
    assert club.is_on("heater") and club.moves("desk_lamp").count(1) == 0


@pytest.mark.parametrize("text", ["stop, that's hilarious", f"<@{OWNER}> stop"])
async def test_a_stop_that_may_be_meant_for_a_person_offers_a_button_to_everyone(club, text):
    await club.at_terminal(ON)
    offer = await club.ask(MEMBER, text)
    assert list(offer.controls) == ["STOP"]
    await club.click(STRANGER, offer, "STOP")
    assert club.is_on("heater")
    await club.click(KEYHOLDER, offer, "STOP")
    assert not club.is_on("heater")


async def cut_off(discord):
    discord.gateway_down = True
    await discord.drop(resumable=False)


@pytest.mark.parametrize(
    ("user", "text", "channel"),
    [
        (MEMBER, "stop", CHANNEL),
        (MEMBER, "全部止めて", THREAD),
        (MEMBER, f"<@{BOT}> stop", LOUNGE),
        (OWNER, "stop; led on desk_lamp", dm(OWNER)),
        (MEMBER, "turn off the heater", CHANNEL),
    ],
)
async def test_what_is_urgent_is_read_back_after_an_outage(club, discord, user, text, channel):
    await club.ask(MEMBER, ON)
    await cut_off(discord)
    urgent = await discord.say(user, text, channel)
    chat = [await discord.say(MEMBER, "led on desk_lamp") for _ in range(120)]
    discord.gateway_down = False
    await discord.answer(urgent)
    await club.settle()
    assert (club.is_on("heater"), club.moves("desk_lamp").count(1)) == (False, 0)
    assert not any(map(discord.answers, chat))


async def test_reading_back_repeats_no_stop_and_takes_none_from_a_stranger(
    make_club, discord, monkeypatch
):
    await discord.say(MEMBER, "stop", age=5)  # before the bridge started
    club = await make_club()
    await club.ask(MEMBER, "stop")
    monkeypatch.setattr(authorization.Once, "first", lambda *_: True)  # as an hour later
    await club.at_terminal(ON)
    await cut_off(discord)
    await discord.say(STRANGER, "stop")
    last = await discord.say(OWNER, "led off desk_lamp", dm(OWNER))
    discord.denied[LOUNGE] = HISTORY
    await discord.say(MEMBER, "hello", LOUNGE)
    discord.gateway_down = False
    await discord.answer(last)
    await club.settle()
    assert club.is_on("heater")
    assert sum("✓ stop" in post.text for post in discord.posts) == 1


async def test_a_stop_is_read_back_if_discord_was_down_when_the_bridge_started(make_club, discord):
    discord.gateway_down = True
    club = await make_club(start=False)
    club.launch()
    await club.at_terminal(ON)
    await until(lambda: discord.requests)
    await discord.say(MEMBER, "stop", age=-1)  # the start is known only to the second
    discord.gateway_down = False
    await until(lambda: not club.is_on("heater"))


async def test_reading_back_outlasts_a_new_login_and_failing_requests(club, discord, monkeypatch):
    monkeypatch.setattr(bot, "RESUME_WITHIN", 0.05)
    await club.ask(MEMBER, ON)
    await cut_off(discord)
    discord.rest_down = True
    await discord.say(MEMBER, "stop")
    discord.gateway_down = False
    await until(lambda: discord.connected)
    await discord.say(MEMBER, "nice day")
    discord.requests.clear()
    await until(lambda: ("GET", f"/api/channels/{CHANNEL}/messages") in discord.requests)
    assert club.is_on("heater")
    discord.rest_down = False
    await until(lambda: not club.is_on("heater"))
