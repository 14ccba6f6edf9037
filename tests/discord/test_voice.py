"""Voice messages take the path of text."""

from bridge.chat.discord import messages
from bridge.chat.voice import Listener
from bridge.commands import Note
from bridge.config import parse_config
from tests.discord.club import SETUP
from tests.fakes.discord import KEYHOLDER, LOUNGE, MEMBER, OWNER, STRANGER, dm, until
from tests.fakes.speech import speak, speech_model  # noqa: F401

ON = b"Turn on the pump."


async def test_synthesised_speech_reaches_a_pin_through_a_real_model(
    make_club,
    discord,
    speech_model,  # noqa: F811
    monkeypatch,
):
    monkeypatch.setattr("bridge.conversation.freshness.FRESH_FOR", 170)  # for a busy machine
    setup = f"{SETUP}voice: {{model: '{speech_model}'}}"
    listener = Listener(parse_config(setup), patience=170)
    try:
        await listener.warm()
        club = await make_club(setup, listener=listener)
        said = await discord.speak(MEMBER, speak("Turn on the pump."))
        (reply,) = await until(lambda: discord.answers(said), timeout=170)
    finally:
        listener.close()
    heard, done = reply.text.splitlines()
    assert "turn on the pump" in heard.lower() and done.startswith("✓ relay on pump")
    assert club.is_on("pump")


async def test_a_spoken_order_in_a_dm_can_ask_for_confirmation(club, discord):
    question = await discord.answer(await discord.speak(OWNER, b"Unlock the door.", dm(OWNER)))
    assert "Unlock the door." in question.text and club.moves() == []
    assert "is set to unlocked" in (await club.click(OWNER, question, "Yes")).text


async def test_what_is_not_for_the_bot_is_not_even_downloaded(club, discord):
    await discord.speak(STRANGER, ON)
    await discord.speak(MEMBER, ON, LOUNGE)
    await discord.speak(MEMBER, ON, reply_to=await discord.say(KEYHOLDER, "what did you do?"))
    too_long = await discord.speak(MEMBER, ON, seconds=61)
    assert (await discord.answer(too_long)).text.startswith("✗")
    assert not [path for _, path in discord.requests if "attachments" in path]
    assert (club.moves(), len(discord.posts)) == ([], 1)


async def test_overheard_small_talk_is_not_written_out(club, discord):
    await discord.speak(MEMBER, b"Good morning, everyone.")
    later = await club.ask(MEMBER, "status pump")
    assert club.listener.heard and discord.posts == [later]


async def test_failures_are_told_and_move_nothing(club, discord):
    assert "could not fetch" in (await discord.answer(await discord.speak(MEMBER, None))).text
    club.listener.refusal = Note("voice_not_installed", command="pip install it")
    assert "pip install it" in (await discord.answer(await discord.speak(MEMBER, ON))).text
    assert club.moves() == []


async def test_a_stop_typed_during_the_transcription_voids_it(club, discord, monkeypatch):
    monkeypatch.setattr(messages, "TYPING_AFTER", 0)
    club.listener.release.clear()
    said = await discord.speak(MEMBER, ON)
    await until(lambda: club.listener.heard and discord.typing)
    await club.ask(MEMBER, "stop")
    club.listener.release.set()
    assert "a stop came after" in (await discord.answer(said)).text
    assert not club.is_on("pump")
