"""Which messages are orders, and which get an answer."""

from bridge.chat.discord import messages
from tests.discord.club import SETUP
from tests.fakes.dify import answer
from tests.fakes.discord import (
    ATTACH,
    BOT,
    BOT_ROLE,
    CHANNEL,
    HISTORY,
    KEYHOLDER,
    LOUNGE,
    LOUNGE_THREAD,
    MEMBER,
    MEMBERS,
    OTHER_BOT,
    OWNER,
    SEND,
    STRANGER,
    THREAD,
    dm,
    until,
)

ON = "relay on pump"


async def test_an_english_message_moves_a_pin_and_gets_the_boards_answer(club):
    reply = await club.ask(MEMBER, "turn on the desk light")
    assert club.moves() == [1]
    assert (reply.channel, reply.text) == (CHANNEL, "✓ led on desk_lamp → desk lamp is on at 100%.")


async def test_a_japanese_message_is_answered_in_japanese(club):
    reply = await club.ask(MEMBER, "ポンプをつけて")
    assert club.is_on("pump")
    assert "ポンプはオンです" in reply.text


async def test_it_listens_in_threads_and_elsewhere_when_addressed(club):
    for text, channel in [
        ("{}", THREAD),
        (f"<@{BOT}> {{}}", LOUNGE),
        (f"<@!{BOT}>, {{}}", LOUNGE_THREAD),
        (f"<@&{BOT_ROLE}>{{}}", LOUNGE),
        (f"{{}} <@{BOT}>", LOUNGE),
        (f"<@{BOT}> `{{}}`", LOUNGE),
        ("{}", dm(OWNER)),
        ("> relay on pump\n~~relay on heater~~ {}", CHANNEL),
    ]:
        reply = await club.ask(OWNER, text.format(r"led toggle desk\_lamp"), channel)
        assert (reply.channel, reply.text[:22]) == (channel, "✓ led toggle desk_lamp")
    assert club.moves() == [1, 0] * 4


async def test_a_reply_to_the_bot_is_addressed_to_it(club, discord):
    earlier = await club.ask(MEMBER, f"<@{BOT}> status pump", LOUNGE)
    await discord.say(MEMBER, "relay on heater", LOUNGE, reply_to=earlier, ping=False)
    await club.ask(MEMBER, ON, LOUNGE, reply_to=earlier)
    assert (club.is_on("pump"), club.is_on("heater")) == (True, False)


async def test_a_bare_mention_gets_the_help(club):
    assert "✓ help" in (await club.ask(MEMBER, f"<@{BOT}>", LOUNGE)).text


async def test_what_is_not_an_order_to_the_bot_moves_nothing_and_reaches_no_model(
    make_club, discord, dify
):
    club = await make_club(env=dify.env)
    theirs = await discord.say(STRANGER, "what shall I type?")
    for text in (ON, "the plants look thirsty"):
        await discord.say(MEMBER, text, LOUNGE)
        await discord.say(MEMBER, text, LOUNGE_THREAD)
        await discord.say(STRANGER, text)
        await discord.say(OTHER_BOT, text)
        await discord.say(OWNER, text, webhook_id="9")
        await discord.say(MEMBER, text, type=18)  # "started a thread", with the thread's name
        await discord.say(MEMBER, text, reply_to=theirs)
        await discord.say(MEMBER, text, type=19, message_reference={"channel_id": str(CHANNEL)})
        await discord.say(MEMBER, f"<@{KEYHOLDER}> {text}")
        await discord.say(MEMBER, f"{text} <@&{MEMBERS}>")
        await discord.say(MEMBER, f"@everyone {text}")
        await discord.say(MEMBER, f"<@{KEYHOLDER}> try <@{BOT}> {text}")
        await discord.say(MEMBER, f"> {text}")
        await discord.say(MEMBER, f">>> you wrote\n{text}")
        await discord.say(MEMBER, f"~~{text}~~")
    await club.settle()
    assert (club.moves(), discord.posts, dify.calls) == ([], [], [])


async def test_an_edit_moves_nothing(club, discord):
    said = await discord.say(MEMBER, "", LOUNGE)
    await discord.dispatch("MESSAGE_UPDATE", said | {"channel_id": str(CHANNEL), "content": ON})
    await club.settle()
    assert (club.moves(), discord.posts) == ([], [])


async def test_a_repeated_event_runs_once_and_is_answered_once(club, discord):
    said = await discord.say(MEMBER, "led toggle desk_lamp")
    await discord.dispatch("MESSAGE_CREATE", said)
    await discord.answer(said)
    await discord.dispatch("MESSAGE_CREATE", said)
    await club.settle()
    assert (club.moves(), len(discord.posts)) == ([1], 1)


async def test_a_message_older_than_thirty_seconds_is_refused(club):
    assert "more than 30s ago" in (await club.ask(MEMBER, ON, age=32)).text
    assert club.moves() == []
    await club.ask(MEMBER, ON, age=10)
    assert club.is_on("pump")


async def test_a_patient_model_does_not_let_an_old_sentence_through(make_club, dify):
    club = await make_club(SETUP + "router: {timeout: 5m}", env=dify.env)
    dify.answers["the plants look thirsty"] = answer("relay on", device="pump")
    assert "Not run" in (await club.ask(MEMBER, "the plants look thirsty", age=100)).text
    assert club.moves() == []


async def test_small_talk_is_answered_only_when_addressed(club, discord):
    await discord.say(MEMBER, "good morning, all")
    await discord.say(MEMBER, "おはようございます")
    direct = await club.ask(MEMBER, f"<@{BOT}> good morning")
    assert "no command" in direct.text
    assert discord.posts == [direct]


async def test_a_model_that_is_down_is_reported_once_unless_it_is_addressed(
    make_club, discord, dify
):
    club = await make_club(env=dify.env)
    dify.failure = (401, {"code": "unauthorized", "message": "no", "status": 401})
    chat = [await discord.say(MEMBER, text) for text in ("nice day", "is it?", "quite so")]
    direct = await club.ask(MEMBER, f"<@{BOT}> nice day")
    assert [len(discord.answers(line)) for line in chat] == [1, 0, 0]
    assert "Dify" in direct.text


async def test_commands_run_in_order_behind_a_slow_model_which_shows_typing(
    make_club, discord, dify, monkeypatch
):
    monkeypatch.setattr(messages, "TYPING_AFTER_OVERHEARD", 0.01)
    club = await make_club(env=dify.env)
    dify.answers["I can hardly see"] = answer("led on", device="desk_lamp")
    dify.release.clear()
    slow = await discord.say(MEMBER, "I can hardly see")
    quick = await discord.say(MEMBER, "led toggle desk_lamp")
    await until(lambda: discord.typing)
    await club.ask(KEYHOLDER, "status pump")  # somebody else does not have to wait
    dify.release.set()
    await discord.answer(quick)
    assert club.moves() == [1, 0]
    assert [post.answers for post in discord.posts[1:]] == [int(slow["id"]), int(quick["id"])]


async def test_a_quick_answer_shows_no_typing(make_club, discord, monkeypatch):
    monkeypatch.setattr(messages, "TYPING_AFTER_OVERHEARD", 20)
    await (await make_club()).ask(MEMBER, ON)
    assert discord.typing == []


async def test_stop_overtakes_and_voids_a_message_at_the_model(make_club, discord, dify):
    club = await make_club(env=dify.env)
    dify.answers["the plants look thirsty"] = answer("relay on", device="pump")
    dify.release.clear()
    slow = await discord.say(MEMBER, "the plants look thirsty")
    await until(dify.asked.is_set)
    assert "Everything is off" in (await club.ask(MEMBER, "stop")).text
    assert "a stop came after" in (await discord.answer(slow)).text
    assert not club.is_on("pump")


async def test_a_reply_finds_another_way_when_a_permission_is_missing(club, discord):
    discord.denied[CHANNEL] = HISTORY | ATTACH
    await discord.say(MEMBER, ON)
    assert (await discord.post_with("pump is on")).channel == CHANNEL
    discord.denied[CHANNEL] = SEND
    await discord.say(MEMBER, "relay off pump")
    assert (await discord.post_with("pump is off")).channel == dm(MEMBER)


async def test_replies_survive_a_429_and_a_lost_answer_in_order_and_once(club, discord):
    # Until it has seen a channel's limits, discord.py sends one message at a time anyway.
    discord.posts.remove(await club.ask(MEMBER, "status"))
    discord.rate_limited = discord.answers_lost = 1
    await discord.say(MEMBER, ON)
    await club.ask(MEMBER, "status pump")
    assert [post.text[:10] for post in discord.posts] == ["✓ relay on", "✓ status p"]
