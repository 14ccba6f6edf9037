"""The event stream."""

import asyncio
from contextlib import suppress

from bridge.commands import Note, Notice
from bridge.web import stream
from tests.web.support import listening, open_request


async def test_it_starts_with_everything_and_then_tells_each_change(site):
    await site.say("led set desk_lamp 30")
    async with listening(site) as event:
        lamp = (await event("snapshot"))["devices"][0]
        assert (lamp["label"]["ja"], lamp["state"]) == ("デスクライト", {"on": True, "level": 30})
        await site.say("relay on pump for=0.1s")
        assert (await event("device", name="pump"))["state"]["on"] is True
        assert (await event("device", name="pump", cause="timer"))["state"] == {"on": False}
        assert "ポンプ" in (await event("notice"))["text"]["ja"]
        await site.say("led off desk_lamp after=1h")
        assert "Turn off the desk lamp" in (await event("jobs"))["jobs"][0]["text"]["en"]
        await site.post("sim/reboot", {"board": "desk"})
        await event("board", name="desk", online=False)
        await event("board", name="desk", online=True)
        await event("device", name="desk_lamp", state={"on": False, "level": 0})
    async with listening(site) as event:
        assert "pump" in (await event("snapshot"))["notices"][0]["text"]["en"]


async def test_a_reader_that_does_not_read_is_dropped_and_delays_nobody(site):
    stalled, writer = await open_request(site.port, "GET /v1/events HTTP/1.1")
    await stalled.readuntil(b"snapshot")
    news = Notice((Note("news_online", board="x" * 100_000),))
    async with listening(site) as event:
        await event("snapshot")
        for number in range(1, 101):  # 20 MB, more than the sockets can hold
            site.bridge.conversation.notices.send(news)
            await event("notice", id=number)
    assert (await site.say("led on desk_lamp"))["outcome"] == "run"
    async with asyncio.timeout(30):
        with suppress(ConnectionError):
            assert len(await stalled.read()) < 20_000_000
    writer.close()


async def test_a_closed_stream_frees_its_place(site, monkeypatch):
    monkeypatch.setattr(stream, "MAX_READERS", 1)

    async def status():
        async with site.http.stream("GET", "/v1/events") as response:
            return response.status_code

    async with listening(site) as event:
        await event("snapshot")
        assert await status() == 429
    async with asyncio.timeout(30):
        while await status() != 200:
            await asyncio.sleep(0.01)
