"""News from the boards and the jobs."""

import asyncio
from itertools import pairwise

from benchmarks.rig import now, run_virtually
from bridge.chat.discord import notices
from bridge.chat.discord.notices import Thinner
from bridge.commands import Note, Notice
from tests.discord.club import SETUP
from tests.fakes.discord import (
    CHANNEL,
    KEYHOLDERS,
    LOUNGE,
    MEMBER,
    MEMBERS,
    OWNER,
    SEND,
    STRANGER,
    dm,
    until,
)


def news(board, place=None):
    return Notice((Note("news_offline", board=board),), place)


async def test_cut_offs_losses_returns_and_reboots_are_posted(make_club, discord):
    club = await make_club(SETUP.replace("max_on: 10m", "max_on: 0.1s"))
    await club.ask(MEMBER, "relay on pump")
    assert (await discord.post_with("pump reached its limit")).channel == CHANNEL
    club.rig.wires["desk"].plug(False)
    await discord.post_with("desk has gone offline")
    club.rig.wires["desk"].plug(True)
    await discord.post_with("desk is online")
    club.rig.wires["greenhouse"].boot()
    await discord.post_with("greenhouse has rebooted")


async def test_a_notice_goes_to_its_place_or_the_channels_or_the_owner(make_club, discord, caplog):
    club = await make_club(SETUP.replace(f"[{CHANNEL}]", f"[{CHANNEL}, {LOUNGE}]"))

    async def channels(board, place):
        club.engine.hub.notices.send(news(board, place))
        club.engine.hub.notices.send(news(f"after-{board}", str(dm(MEMBER))))
        await discord.post_with(f"after-{board}")
        return [post.channel for post in discord.posts if post.text.startswith(board)]

    assert await channels("b1", str(LOUNGE)) == [LOUNGE]
    assert await channels("b2", None) == [CHANNEL, LOUNGE]
    assert await channels("b3", "terminal") == [CHANNEL, LOUNGE]
    assert await channels("b4", "999") == [CHANNEL, LOUNGE]
    discord.denied = {CHANNEL: SEND, LOUNGE: SEND}
    assert await channels("b5", None) == [dm(OWNER)]
    discord.closed_dms.add(OWNER)
    assert await channels("b6", None) == []
    assert "nowhere to go" in caplog.text and "b6 has gone offline" in caplog.text


async def test_an_alert_pings_only_its_groups_and_its_text_stays_text(make_club, discord):
    club = await make_club(SETUP.replace("members: {", f"members: {{users: [{STRANGER}], "))
    text = f"**Ding** @everyone <@&{KEYHOLDERS}> <@{OWNER}>"
    club.engine.hub.notices.send(news("before", str(LOUNGE)))
    club.engine.hub.notices.send(Notice(news(text).notes, str(LOUNGE), ping=("members",)))
    club.engine.hub.notices.send(news("after", str(LOUNGE)))
    await discord.post_with("after")
    assert [post.pinged for post in discord.posts] == [set(), {MEMBERS, STRANGER}, set()]
    alert = discord.posts[1]
    assert (alert.channel, text in alert.text, text in alert.content) == (LOUNGE, True, False)


async def test_what_happens_together_is_one_message(club, discord):
    for board in ("a", "b", "c"):
        club.engine.hub.notices.send(news(board))
    assert len((await discord.post_with("a has gone")).text.splitlines()) == 3


async def test_news_from_an_outage_is_posted_afterwards_with_its_time(
    make_club, discord, monkeypatch
):
    monkeypatch.setattr(notices, "LATE_AFTER", 0)
    discord.rest_down = True
    club = await make_club(start=False)
    club.launch()
    await until(lambda: discord.requests)
    club.engine.hub.notices.send(news("before"))
    discord.rest_down, discord.answers_lost = False, 1
    assert (await discord.post_with("before")).content.startswith("-# <t:")
    club.engine.hub.notices.send(news("after"))
    await discord.post_with("after")
    assert len(discord.posts) == 2


async def test_a_board_that_flaps_is_thinned_and_its_last_state_posted(
    make_club, discord, monkeypatch
):
    monkeypatch.setattr(notices, "FIRST_GAP", 0.2)
    club = await make_club()
    for code in ["news_offline", "news_online"] * 20 + ["news_rebooted"]:
        club.engine.hub.notices.send(Notice((Note(code, board="desk"),), topic="desk"))
    last = await discord.post_with("desk has rebooted")
    assert "left out: 36" in last.text
    assert sum(post.text.count("desk") for post in discord.posts) == 5


def test_a_night_of_flapping_is_a_few_notices_an_hour_and_calm_is_forgiven():
    async def night():
        told = []
        thinner = Thinner(lambda notice: told.append((now(), notice.notes[0].facts["board"])))

        def offer(board, topic="desk"):
            thinner.offer(Notice((Note("news_offline", board=board),), topic=topic))

        for flap in range(8 * 180):
            offer(flap)
            await asyncio.sleep(20)
        offer("other", topic="shed")
        offer("last")
        await asyncio.sleep(3600)
        offer("next day")
        return told

    *flaps, other, last, fresh = run_virtually(night())
    assert flaps[:4] == [(0, 0), (20, 1), (40, 2), (60, 3)]
    assert {b - a for (a, _), (b, _) in pairwise(flaps[10:])} == {600}
    assert (other, fresh) == ((8 * 3600, "other"), (9 * 3600, "next day"))
    assert last[1] == "last" and last[0] <= 8 * 3600 + 600
