"""Confirmations and choices, as buttons and menus."""

from bridge.conversation import conversation
from tests.discord.club import PEOPLE
from tests.fakes.discord import BOT, CHANNEL, KEYHOLDER, MEMBER, MEMBERS, OWNER, STRANGER, until

UNLOCK = "servo move door_lock unlocked"


async def test_a_confirmed_button_moves_the_pin_once(club, discord):
    question = await club.ask(KEYHOLDER, UNLOCK)
    assert (list(question.controls), club.moves()) == (["Yes", "No"], [])
    yes = question.controls["Yes"]
    clicks = [await discord.click(KEYHOLDER, question, yes) for _ in range(2)]
    answers = sorted([await discord.answer(click) for click in clicks], key=lambda a: a.private)
    assert [answer.private for answer in answers] == [False, True]
    assert "is set to unlocked" in answers[0].text and "already answered" in answers[1].text
    assert len(club.moves("door_lock")) == 1
    await until(lambda: not question.controls)
    assert "door_lock" in question.text


async def test_no_cancels_it(club):
    question = await club.ask(KEYHOLDER, "ドアを開けて")
    yes = question.controls["はい"]
    assert "何も変更していません" in (await club.click(KEYHOLDER, question, "いいえ")).text
    assert (await club.click(KEYHOLDER, question, yes)).text.startswith("✗")
    assert club.moves() == []


async def test_nobody_else_can_answer_it_or_spoil_it(club):
    question = await club.slash(KEYHOLDER, "servo move", {"device": "door", "position": "unlocked"})
    for other in (OWNER, MEMBER, STRANGER):
        for label in ("Yes", "No"):
            refusal = await club.click(other, question, label)
            assert refusal.private and refusal.text.startswith("✗")
    assert club.moves() == []
    assert "✓" in (await club.click(KEYHOLDER, question, "Yes")).text


async def test_permission_is_checked_again_at_the_click(club, discord):
    questions = [await club.ask(KEYHOLDER, UNLOCK) for _ in range(2)]
    for question, roles in zip(questions, ([MEMBERS], []), strict=True):
        discord.members[KEYHOLDER] = roles
        assert (await club.click(KEYHOLDER, question, "Yes")).text.startswith("✗")
    assert club.moves() == []


async def test_it_expires_and_says_so(club, monkeypatch):
    question = await club.ask(KEYHOLDER, UNLOCK)
    yes = question.controls["Yes"]
    monkeypatch.setattr(conversation, "ANSWER_WITHIN", -60)
    await until(lambda: not question.controls)
    assert "expired" in (await club.click(KEYHOLDER, question, yes)).text
    assert (question.text.count("This question is closed"), club.moves()) == (1, [])


async def test_a_question_that_could_not_be_shown_cannot_be_answered(club, discord):
    discord.rest_down = True
    asked = await discord.say(KEYHOLDER, UNLOCK)
    await until(lambda: discord.requests.count(("POST", f"/api/channels/{CHANNEL}/messages")) > 1)
    unseeing = await discord.say(KEYHOLDER, f"<@{BOT}> ok")
    discord.rest_down = False
    await discord.answer(unseeing)
    question = await discord.answer(asked)
    assert "is closed" in question.text and (question.controls, club.moves()) == ({}, [])


async def test_a_click_whose_defer_failed_can_be_made_again(club, discord):
    question = await club.ask(KEYHOLDER, UNLOCK)
    await discord.click(KEYHOLDER, question, "Yes", dead=True)
    await club.ask(KEYHOLDER, "status pump")
    assert club.moves() == []
    assert "✓" in (await club.click(KEYHOLDER, question, "Yes")).text


async def test_a_stop_voids_it(club):
    question = await club.ask(KEYHOLDER, UNLOCK)
    yes = question.controls["Yes"]
    await club.ask(MEMBER, "stop")
    await until(lambda: not question.controls)
    assert "a stop came after" in (await club.click(KEYHOLDER, question, yes)).text
    assert club.moves("door_lock") == []


async def test_it_can_be_answered_in_words(club):
    question = await club.ask(KEYHOLDER, UNLOCK)
    assert "is set to unlocked" in (await club.ask(KEYHOLDER, "yes")).text
    await until(lambda: "is closed" in question.text and not question.controls)


async def test_one_question_leads_to_the_next(club):
    post = await club.slash(KEYHOLDER, "servo move")
    assert list(post.controls) == ["door lock", "window", "Never mind"]
    for label in ("door lock", "unlocked", "Yes"):
        assert club.moves() == []
        post = await club.click(KEYHOLDER, post, label)
    assert "is set to unlocked" in post.text


async def test_many_choices_are_a_menu(make_club):
    pins = [*range(23), 26, 27, 28]
    lamps = "".join(f"  lamp{pin}: {{kind: led, pin: {pin}}}\n" for pin in pins)
    club = await make_club(
        f"boards:\n  b: {{model: pico, link: serial}}\ndevices:\n{lamps}{PEOPLE}"
    )
    question = await club.slash(MEMBER, "led on")
    await club.click(MEMBER, question, "menu", value="lamp7")
    assert club.moves() == club.moves("lamp7") == [1]


async def test_a_yes_takes_no_click_that_was_meant_for_the_choice_in_its_place(club):
    choices = await club.slash(KEYHOLDER, "servo move", {"device": "door"})
    question = await club.click(KEYHOLDER, choices, "unlocked")
    refusal = await club.click(KEYHOLDER, question, "Yes", after=0.3)
    assert refusal.private and "press again" in refusal.text and club.moves() == []
    assert "is set to unlocked" in (await club.click(KEYHOLDER, question, "Yes")).text


async def test_nor_does_one_that_has_only_just_appeared(club):
    question = await club.ask(KEYHOLDER, UNLOCK)
    assert "press again" in (await club.click(KEYHOLDER, question, "Yes", after=0.3)).text
    assert (list(question.controls), club.moves()) == (["Yes", "No"], [])


async def test_a_double_click_may_land_on_an_off_but_on_no_other_button(club):
    panel = await club.slash(MEMBER, "panel")
    await club.click(MEMBER, panel, "desk lamp on")
    assert "press again" in (await club.click(MEMBER, panel, "pump on", after=0.2)).text
    await club.click(MEMBER, panel, "desk lamp off", after=0.2)
    assert club.moves() == club.moves("desk_lamp") == [1, 0]
    assert "Everything is off" in (await club.click(MEMBER, panel, "STOP", after=0.2)).text
