"""Users' text stays text, long replies fit, and charts are attached."""

import random
import re

import pytest

from bridge.chat.discord.markdown import escape, paginate
from bridge.commands import Note, Person, Series, StepResult
from tests.discord.club import PEOPLE
from tests.fakes.discord import ATTACH, CHANNEL, KEYHOLDER, MEMBER, STRANGER, until


@pytest.mark.parametrize(
    ("plain", "escaped"),
    [
        ("desk lamp is on at 5%.", "desk lamp is on at 5%."),
        ("_a_ __b__ 机_の", r"\_a\_ \_\_b\_\_ 机\_の"),
        ("**a** ||b|| `c` ~~d~~", r"\*\*a\*\* \|\|b\|\| \`c\` \~\~d\~\~"),
        ("[free](https://example.com)", r"\[free](https\://example.com)"),
        ("@everyone <@1> <#2>", r"\@everyone \<\@1> \<#2>"),
        ("# big", r"\# big"),
        ("  - item", r"  \- item"),
        ("> quote", r"\> quote"),
        ("12. item", r"12\. item"),
        ("a\\", "a\\\\"),
    ],
)
def test_escape(plain, escaped):
    assert escape(plain) == escaped


def test_pages_fit_and_lose_nothing():
    dice = random.Random(4)
    for _ in range(40):
        letters = dice.choice(["*_\\", "ab <@", "😀*", "あ-#1."]) + "\n" * dice.randrange(2)
        text = "".join(dice.choices(letters, k=dice.randrange(4000)))
        pages = paginate(text)
        assert all(page.strip() and len(page.encode("utf-16-le")) <= 2 * 1902 for page in pages)
        shown = "".join(re.sub(r"\\(.)", r"\1", page) for page in pages)
        assert "".join(shown.split()) == "".join(text.split())


async def test_a_brands_name_cannot_ping_link_or_format(club):
    name = f"@everyone <@{KEYHOLDER}> **[x](https://example.com)**"
    await club.slash(MEMBER, "addbrand", {"brand": name})
    listed = await club.ask(MEMBER, "listbrands")
    assert name in listed.text
    assert not re.search(r"(?<!\\)(@|\*|\[|://)", listed.content)


async def test_a_long_list_is_paged(club, discord):
    names = [f"Brand{n:03}{'x' * 50}" for n in range(80)]
    for name in names:
        await club.conversation.say(Person("terminal", "t", "t", owner=True), f"addbrand {name}")
    post = await club.ask(MEMBER, "listbrands")
    assert post.controls["◀"]["disabled"] and post.text.endswith("1/3")
    assert (await club.click(STRANGER, post, "▶")).private
    seen = post.text
    for page in ("2/3", "3/3"):
        await discord.click(KEYHOLDER, post, "▶")
        await until(lambda page=page: post.text.endswith(page))
        seen += post.text
    assert post.controls["▶"]["disabled"]
    assert re.findall(r"Brand\w+", seen) == names
    await club.stop()
    await club.start()
    assert "out of date" in (await club.click(MEMBER, post, "◀")).text


async def test_a_long_confirmation_is_shown_whole_before_its_buttons(make_club, discord):
    name = "long_" * 9
    lamps = "".join(f"  {name}{n}: {{kind: led, pin: {n}, confirm: true}}\n" for n in range(23))
    await make_club(f"boards:\n  b: {{model: pico, link: serial}}\ndevices:\n{lamps}{PEOPLE}")
    await discord.slash(MEMBER, "led on", {"kind": "led"})
    await until(lambda: discord.posts and discord.posts[-1].controls)
    *earlier, last = discord.posts
    assert earlier and list(last.controls) == ["Yes", "No"]
    assert sum(post.text.count(f"led on {name}") for post in discord.posts) == 23


async def test_a_chart_is_attached_and_its_words_go_even_where_files_may_not(club, discord):
    async def history(action, person):
        series = Series("soil", "moisture", "%", tuple((1.7e9 + 60 * n, n) for n in range(50)))
        return StepResult(action.step, "done", (Note("state_on", device="soil"),), series=(series,))

    club.engine.serve("history", history)
    for reply in [
        await club.ask(MEMBER, "history soil"),
        await club.slash(MEMBER, "history", {"device": "soil"}),
    ]:
        assert [file[:4] for file in reply.files] == [b"\x89PNG"]
    discord.posts.clear()
    discord.denied[CHANNEL] = ATTACH
    await discord.say(MEMBER, "history soil")
    plain = await discord.post_with("history soil")
    assert (plain.channel, plain.files) == (CHANNEL, [])
