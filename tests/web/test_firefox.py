"""The page in real Firefox: what `test_page.py` shows for Chromium, where browsers may differ."""

from pathlib import Path

import pytest
import pytest_asyncio

from bridge.config import Secrets
from tests.fakes.dify import FakeDify
from tests.web.firefox import ENTER, ESCAPE, RIGHT, running_firefox
from tests.web.support import TOKEN, served, until

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

UNREADABLE = f"({Path(__file__).with_name('unreadable.js').read_text('utf-8')})()"
IN_VIEW = """(selector) => {
  const box = $(selector).getBoundingClientRect();
  const at = (y) => document.elementFromPoint(box.x + box.width / 2, y);
  return [box.top + 2, box.bottom - 2].every((y) => $(selector).contains(at(y)));
}"""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def firefox(tool, tmp_path_factory):
    async with running_firefox(tool("firefox-esr"), tmp_path_factory.mktemp("profile")) as running:
        yield running
    assert running.errors == []


@pytest_asyncio.fixture(loop_scope="module")
async def site(example, tmp_path):
    async with served(example, tmp_path) as running:
        yield running


async def test_tiles_questions_a_reload_and_escape(firefox, site):
    await firefox.open(site.link)
    await firefox.click("[aria-label='fan: On']")
    await until(lambda: site.level("fan") == 1)
    await firefox.click("[data-device=desk_lamp] [type=range]")
    await firefox.until("/On · [45]\\d%/.test($('[data-device=desk_lamp] .state').textContent)")
    half = site.level("desk_lamp")
    await firefox.type(RIGHT * 10)
    await until(lambda: site.level("desk_lamp") > half)

    await firefox.say("servo move door_lock")
    await firefox.click(".choices button:nth-child(2)", times=2)
    await firefox.until("$('[data-outcome=confirm] strong')?.textContent === 'Unlock the door?'")
    await firefox.reload()
    await firefox.until("document.body.dataset.link === 'live'")
    assert site.level("door_lock") == 0
    await firefox.click("[data-open] .primary")
    await until(lambda: site.level("door_lock") > 0)

    await firefox.type(ESCAPE)
    await until(lambda: site.level("fan") == 0)


async def test_pasted_lines_composing_and_a_stop_past_a_hung_model(firefox, example, tmp_path):
    with FakeDify() as dify:
        dify.release.clear()
        secrets = Secrets(dify.env | {"PINTALK_API_TOKEN": TOKEN})
        async with served(example, tmp_path, secrets=secrets) as site:
            await firefox.open(site.link)
            await firefox.value("$('#text').focus()")
            await firefox.value("document.execCommand('insertText', 0, 'ヒーターをつけて')")
            composing = "{key: 'Enter', isComposing: true, bubbles: true}"
            await firefox.value(
                f"$('#text').dispatchEvent(new KeyboardEvent('keydown', {composing}))"
            )
            assert await firefox.value("[$('#text').value, !$('.said')]") == [
                "ヒーターをつけて",
                True,
            ]
            await firefox.type(ENTER)
            await until(lambda: site.level("heater") == 1)

            await firefox.value(
                "document.execCommand('insertText', 0, 'motor on fan\\nled on pin=4')"
            )
            await firefox.type(ENTER)
            await until(lambda: site.level("fan") == 1)

            await firefox.type(f"gloomy{ENTER}" * 8 + f"stop{ENTER}")
            await until(lambda: site.level("heater") == 0)
            await firefox.until("!$('.pending')")
            dify.release.set()


async def test_small_screens_and_contrast_in_both_languages_and_themes(firefox, site):
    await firefox.open(site.link)
    await firefox.say("relay on pump for=20s at=07:00 every=day")
    await firefox.say("history soil")
    for size in ((375, 553), (320, 568), (667, 375), (375, 250)):
        await firefox.resize(*size)
        await firefox.click("#language" if size[0] == 375 else "#theme")
        await firefox.say("unlock the door")
        for part in ("[data-open] strong", "[data-open] .primary", "#stop", "#send"):
            await firefox.until(f"({IN_VIEW})({part!r})")
        assert await firefox.value("$('#bench').scrollWidth <= $('#bench').clientWidth")
        assert await firefox.value(UNREADABLE) == []
