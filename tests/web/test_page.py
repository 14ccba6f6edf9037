"""The page, in real Chromium, which is kept off the network."""

import asyncio
import re
from pathlib import Path

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from bridge.commands import Note, Notice
from bridge.config import Secrets, example_path, parse_config
from tests.fakes.dify import FakeDify
from tests.web.support import TOKEN, served, until

pytestmark = pytest.mark.asyncio(loop_scope="module")
expect.set_options(timeout=30_000)

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser(tool):
    program = tool("chromium")
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=program, args=OFFLINE) as running,
    ):
        yield running


@pytest_asyncio.fixture(loop_scope="module")
async def site(example, tmp_path):
    async with served(example, tmp_path) as running:
        yield running


@pytest_asyncio.fixture(loop_scope="module")
async def visit(browser):
    """Opens a page. A script error or a breach of the content policy fails the test."""
    errors, pages = [], []

    async def open_page(link, size=(1280, 800), **options):
        viewport = dict(zip(("width", "height"), size, strict=True))
        page = await browser.new_page(
            **{"locale": "en", "viewport": viewport, "reduced_motion": "reduce"} | options
        )
        pages.append(page)
        page.on("pageerror", errors.append)
        page.on("console", lambda line: "Policy" in line.text and errors.append(line.text))
        await page.goto(link)
        await page.locator("body:not([data-link=connecting])").wait_for()
        return page

    yield open_page
    for page in pages:
        await page.close()
    assert errors == []


async def say(page, text):
    await page.fill("#text", text)
    await page.press("#text", "Enter")
    return await answer(page)


async def answer(page):
    """The latest reply, which stays that one as others come."""
    await page.evaluate(  # quicker than Playwright's own waits, which back off
        """async () => {
          while (document.querySelector(".pending")) await new Promise((go) => setTimeout(go, 10));
        }"""
    )
    return (
        page.locator(".exchange").nth(await page.locator(".exchange").count() - 1).locator(".reply")
    )


def tile(page, name):
    return page.locator(f"[data-device={name}]")


def button(within, name):
    return within.locator("button").filter(has_text=name)


def ran(site):
    """Grows by each step that is carried out."""
    steps = []
    site.bridge.engine.hub.results.connect(
        lambda plan, person, result: steps.extend(x.step for x in result.steps if x.status)
    )
    return steps


# Devices


async def test_sentences_and_tiles_move_devices_through_the_gate(site, visit):
    page = await visit(site.link)
    card = await say(page, "5分間水やりして")
    await expect(card).to_contain_text("ポンプ")
    await expect(tile(page, "pump").locator(".timer")).to_contain_text("4:5")
    assert (site.level("pump"), "key" in page.url) == (0, False)

    lamp = tile(page, "desk_lamp")
    card = await say(page, "turn on the desk lamp")
    await expect(lamp.locator(".glow").first).to_have_css("opacity", "1")
    for part in ("phrases", "led on desk_lamp", "MQTT · desk", "done", " ms"):
        await expect(card).to_contain_text(part)
    await lamp.locator("[type=range]").fill("40")
    await expect(lamp.locator(".state")).to_have_text("On · 40%")
    await button(lamp, "Off").click()
    await expect(button(lamp, "Off")).to_have_attribute("aria-pressed", "true")
    assert site.level("desk_lamp") == 0

    await tile(page, "shelf_strip").locator("[type=color]").fill("#ff0000")
    await expect(tile(page, "shelf_strip").locator(".wash")).to_have_css("stroke", "rgb(255, 0, 0)")
    await button(tile(page, "window"), "Open").click()
    await expect(tile(page, "window").locator(".state")).to_have_text("Open · 90°")

    await button(tile(page, "door_lock"), "Unlock").click()
    card = await answer(page)
    await expect(card.locator("strong")).to_have_text("Unlock the door?")
    assert site.level("door_lock") == 0
    await button(card, "Yes").click()
    await expect(tile(page, "door_lock").locator(".state")).to_contain_text("Unlocked")
    await expect(card).to_contain_text("Answered: Yes")
    rooms = page.locator(".room h2")
    await expect(rooms).to_have_text(["office", "greenhouse", "Elsewhere"])


@pytest.mark.slow
async def test_a_slider_that_is_refused_or_only_brushed_goes_back(visit, tmp_path):
    setup = (
        example_path().read_text("utf-8").replace("kind: motor", "kind: motor\n    confirm: true")
    )
    async with served(parse_config(setup), tmp_path) as site:
        page, steps = await visit(site.link), ran(site)
        slider = tile(page, "fan").locator("[type=range]")
        await slider.fill("70")
        await expect(page.locator("[data-open]")).to_be_visible()
        await expect(slider).to_have_value("0")

        slider = tile(page, "desk_lamp").locator("[type=range]")
        await slider.dispatch_event("pointerdown")
        await slider.dispatch_event("pointercancel")  # as when the page begins to scroll
        await slider.fill("70")
        await expect(slider).to_have_value("0")
        for _ in range(3):
            await slider.press("ArrowRight")
        await expect(tile(page, "desk_lamp").locator(".state")).to_have_text("On · 3%")
        assert {step.args["device"] for step in steps} == {"desk_lamp"}
        assert all(step.args["level"] <= 3 for step in steps)

        await tile(page, "shelf_strip").locator("select").press("ArrowDown")
        await say(page, "status fan")
        assert "led effect" not in [step.command for step in steps]


@pytest.mark.slow
async def test_a_cut_link_makes_its_devices_unknown(site, visit):
    page = await visit(site.link)
    greenhouse = page.locator("[data-board=greenhouse]")
    await say(page, "relay on pump")
    await say(page, "relay on heater")
    await expect(greenhouse.locator(".facts")).to_contain_text("Firmware")
    await greenhouse.get_by_role("switch").click()
    await say(page, "relay off heater after=1s")
    await expect(greenhouse.locator(".presence")).to_have_text("Offline")
    await expect(page.locator("li[data-kind=owed]")).to_be_in_viewport()
    await expect(tile(page, "pump").locator(".state")).to_have_text("Unknown")
    await expect(tile(page, "pump").locator("[aria-pressed]")).to_have_count(0)
    assert await page.evaluate(UNREADABLE) == []
    await greenhouse.get_by_role("switch").click()
    await expect(tile(page, "pump").locator(".state")).to_have_text("On")
    await expect(page.locator("#agenda li")).to_have_count(0)
    assert site.level("heater") == 0


@pytest.mark.slow
async def test_a_reboot_asks_first_and_a_double_click_does_not_answer(site, visit):
    page = await visit(site.link)
    board = page.locator("[data-board=desk]")
    await say(page, "motor on fan")
    await button(board, "Reboot").dblclick()
    await expect(board).to_contain_text("Reboot desk?")
    assert site.level("fan") == 1
    await button(board, "Yes").click()
    await expect(page.locator(".notice").last).to_contain_text("rebooted")
    assert site.level("fan") == 0


@pytest.mark.slow
async def test_a_chart_keeps_to_what_is_possible_and_shows_a_lone_reading(site, visit):
    page = await visit(site.link, locale="ja")
    await tile(page, "soil").get_by_role("slider").fill("100")
    await expect(tile(page, "soil").locator(".reading")).to_have_text("100%")
    chart = (await say(page, "history soil")).locator(".chart")
    await expect(chart.locator("figcaption")).to_have_text("土の水分 · 水分 (%)")
    await expect(chart.locator(".values span").first).to_have_text("100")
    assert float(await chart.locator(".values span").last.inner_text()) >= 0
    await expect(chart.locator(".dots")).to_have_attribute("d", re.compile(r"^M\d"))


# Questions


async def test_each_page_is_its_own_person_also_after_a_reload(site, visit):
    mine, theirs = await visit(site.link), await visit(site.link)
    await say(mine, "turn on the fan")
    await say(theirs, "turn on the heater")
    await say(mine, "turn it off")
    assert (site.level("fan"), site.level("heater")) == (0, 1)

    question = await say(mine, "unlock the door")
    await say(theirs, "ok")
    assert site.level("door_lock") == 0
    await mine.reload()
    await expect(mine.locator(".said")).to_have_count(3)
    await expect(button(question, "Yes")).to_be_in_viewport()
    await say(mine, "ok")
    assert site.level("door_lock") > 0
    await expect(question).to_contain_text("This question is closed")


@pytest.mark.slow
async def test_a_question_that_a_page_does_not_show_cannot_be_answered(site, visit):
    page = await visit(site.link)
    await say(page, "unlock the door")
    async with page.expect_popup() as opened:  # it starts with a copy of the page's storage
        await page.evaluate("open(location.href)")
    await say(await opened.value, "ok")
    await (await opened.value).close()
    await button(tile(page, "fan"), "On").click()
    await expect(page.locator(".closed")).to_have_count(1)
    await say(page, "ok")

    async def lose_the_reply(route):
        await route.fetch()
        await route.abort()

    await page.route("**/v1/messages?*", lose_the_reply, times=1)
    await expect(await say(page, "unlock the door")).to_contain_text("No answer came")
    await say(page, "ok")
    assert site.level("door_lock") == 0


@pytest.mark.slow
async def test_a_question_says_when_it_has_expired_or_a_stop_has_voided_it(
    site, visit, monkeypatch
):
    page = await visit(site.link)
    question = await say(page, "unlock the door")
    await site.say("stop")
    await expect(question).to_contain_text("closed")
    monkeypatch.setattr("bridge.conversation.conversation.ANSWER_WITHIN", 0)
    question = await say(page, "unlock the door")
    await expect(question).to_contain_text("expired")
    await expect(page.locator("#log .choices")).to_have_count(0)


async def test_a_new_button_takes_no_click_that_was_meant_for_the_old_one(site, visit):
    page = await visit(site.link)
    card = await say(page, "servo move door_lock")
    await button(card, "unlocked").dblclick(delay=60)
    yes = button(page.locator("[data-outcome=confirm]"), "Yes")
    await yes.hover()
    await page.mouse.down(click_count=2)
    await page.mouse.up(click_count=2)
    # Where a browser does not count clicks, as on a phone, the button is not armed at first.
    await page.evaluate(
        """new MutationObserver(() => document.querySelector("[data-open] .primary")?.click())
           .observe(document.getElementById("log"), {childList: true, subtree: true})"""
    )
    await say(page, "unlock the door")
    await say(page, "status fan")
    assert site.level("door_lock") == 0

    for minutes in (10, 20, 30):
        await site.say(f"relay on heater after={minutes}m")
    rows = page.locator("#agenda li")
    await expect(rows).to_have_count(3)
    await button(rows.first, "Cancel").dblclick(delay=150)
    await say(page, "status fan")
    assert len((await site.http.get("/v1/jobs")).json()["jobs"]) == 2


@pytest.mark.slow
async def test_a_job_is_cancelled_from_its_reply_or_chosen_from_a_list(site, visit):
    page = await visit(site.link)
    await button(await say(page, "turn on the fan in 10 minutes"), "Cancel job").click()
    await expect(page.locator("#agenda")).to_contain_text("Nothing is scheduled")
    await expect(button(page.locator("#log"), "Cancel job")).to_have_count(0)
    for device in ("heater", "pump"):
        await site.say(f"relay on {device} after=1h")
    await button(await say(page, "cancel"), "Never mind").click()
    await expect(await answer(page)).to_contain_text("nothing was changed")
    await button(await say(page, "cancel"), "pump").click()
    await expect(page.locator("#agenda .what")).to_have_text([re.compile("heater")])


# Typing, and stopping


async def test_pasted_lines_stay_lines_and_composing_sends_and_stops_nothing(site, visit):
    page, steps = await visit(site.link), ran(site)
    await expect(page.locator("#text")).to_be_focused()
    await page.keyboard.insert_text("addbrand NTT\naddbrand KDDI")
    for key in ("Enter", "Escape"):
        await page.dispatch_event("#text", "keydown", {"key": key, "isComposing": True})
    await page.dispatch_event("#text", "compositionend")
    await page.dispatch_event("#text", "keydown", {"key": "Enter", "keyCode": 229})  # Safari's way
    await page.keyboard.press("Escape")
    await expect(page.locator(".said")).to_have_count(0)
    await page.keyboard.press("Enter")
    await answer(page)
    assert [step.args["brand"] for step in steps] == ["NTT", "KDDI"]


@pytest.mark.slow
async def test_enter_that_ends_a_real_composition_sends_nothing(site, visit):
    page = await visit(site.link)
    keyboard = await page.context.new_cdp_session(page)
    composing = {"text": "ポンプをつけて", "selectionStart": 7, "selectionEnd": 7}
    await keyboard.send("Input.imeSetComposition", composing)
    await page.keyboard.press("Enter")
    await expect(page.locator(".said")).to_have_count(0)
    await keyboard.send("Input.insertText", {"text": "ポンプをつけて"})
    await page.keyboard.press("Enter")
    await expect(page.locator(".said")).to_have_text(["ポンプをつけて"])


async def test_a_stop_gets_out_past_more_waiting_messages_than_a_browser_has_connections(
    example, visit, tmp_path
):
    with FakeDify() as dify:
        dify.release.clear()
        secrets = Secrets(dify.env | {"PINTALK_API_TOKEN": TOKEN})
        async with served(example, tmp_path, secrets=secrets) as site:
            page = await visit(site.link)
            await say(page, "relay on heater")
            for text in [*["I can hardly see"] * 8, "stop"]:
                assert site.level("heater") == 1
                await page.fill("#text", text)
                await page.press("#text", "Enter")
            await until(lambda: site.level("heater") == 0)
            await expect(page.locator(".pending")).to_have_count(0)
            await expect(page.locator("[data-outcome=refused]")).to_have_count(8)
            dify.release.set()


@pytest.mark.slow
async def test_escape_stops_and_the_focus_is_never_lost(site, visit):
    await site.say("relay on pump for=20s at=07:00 every=day")
    page = await visit(site.link)
    await button(tile(page, "fan"), "On").press("Enter")
    await until(lambda: site.level("fan") == 1)
    await page.keyboard.press("Escape")
    await until(lambda: site.level("fan") == 0)
    await expect(button(tile(page, "fan"), "On")).to_be_focused()
    question = await say(page, "unlock the door")
    for pressed in (
        button(question, "No"),
        button(page.locator("#pauses"), "Resume"),
        button(page.locator("#agenda"), "Cancel"),
    ):
        await expect(pressed).to_be_enabled()
        await pressed.press("Enter")
        await expect(pressed).to_have_count(0)
        await expect(page.locator("body *:focus")).to_have_count(1)


# Small screens, and legibility

UNREADABLE = Path(__file__).with_name("unreadable.js").read_text("utf-8")
BUSY = (
    example_path().read_text("utf-8")
    + """
scenes:
  evening: {run: [led on desk_lamp, wait 10m, led off desk_lamp]}
rules:
  dry: {when: soil < 5, run: [relay on pump for=10s]}
"""
)


@pytest.mark.slow
async def test_a_question_and_its_reply_can_be_read_on_the_smallest_screens(site, visit):
    page = await visit(site.link)
    for width, height in ((375, 553), (320, 568), (667, 375), (375, 250), (667, 190)):
        await page.set_viewport_size({"width": width, "height": height})
        card = await say(page, "ドアを開けて" if width == 320 else "unlock the door")
        for part in (card.locator("strong"), card.locator(".primary"), "#stop", "#send"):
            part = page.locator(part) if isinstance(part, str) else part
            await expect(part).to_be_in_viewport(ratio=0.99)
        card = await say(page, "turn on the heater")
        await expect(card.locator(".line p").first).to_be_in_viewport(ratio=0.99)
        for part in await page.locator("html, #bench, #log, .bar").all():
            assert await part.evaluate("x => x.scrollWidth <= x.clientWidth")


async def test_what_will_happen_is_in_view_and_all_text_meets_wcag_aa(visit, tmp_path):
    async with served(parse_config(BUSY), tmp_path) as site:
        page = await visit(site.link)
        for text in ("relay on pump for=20s at=07:00 every=day", "stop", "history soil", "nope"):
            await say(page, text)
        await button(page.locator(".scenes"), "evening").click()
        await expect(page.locator("#agenda li")).to_have_count(3)
        for kind in ("scene", "job", "rule"):
            await expect(page.locator(f"li[data-kind={kind}]")).to_be_in_viewport(ratio=0.99)
        await say(page, "relay on nothing")
        await say(page, "unlock the door")
        for size, flip in (((1280, 800), "#theme"), ((320, 568), "#language")):
            await page.set_viewport_size({"width": size[0], "height": size[1]})
            await expect(page.locator(".paused")).to_be_in_viewport(ratio=0.99)
            for _ in range(2):
                assert await page.evaluate(UNREADABLE) == []
                await page.click(flip)
        await page.evaluate("document.querySelector('.state').style.color = '#999'")
        assert len(await page.evaluate(UNREADABLE)) == 1  # so the check can fail


@pytest.mark.slow
async def test_every_example_works_and_names_are_in_the_pages_language(site, visit):
    page = await visit(site.link)
    examples = page.locator("#examples button")
    for first, name in (
        ("turn on the desk lamp", "desk lamp"),
        ("デスクライトをつけて", "デスクライト"),
    ):
        await expect(examples.first).to_have_text(first)
        await expect(tile(page, "desk_lamp").locator("h3")).to_have_text(name)
        for example in await examples.all():
            await example.dispatch_event("click")
            await expect(await answer(page)).to_have_attribute("data-outcome", "run")
        await page.click("#language")
    await page.click("#language")
    await expect((await say(page, "servo move window")).locator("button")).to_have_text(
        ["閉", "開", "やめる"]
    )
    await site.say("relay on pump for=20s at=07:00 every=day")
    await expect(page.locator("#agenda li[data-kind=job]").last).to_contain_text("ポンプ")
    assert not re.search("[a-z]{3}", await page.locator("#agenda ul").inner_text())


async def test_names_and_messages_stay_text(visit, tmp_path):
    name = "<b>ライト</b>"
    config = parse_config(example_path().read_text("utf-8").replace("デスクライト", name))
    async with served(config, tmp_path) as site:
        page = await visit(site.link, locale="ja")
        await expect(tile(page, "desk_lamp").locator("h3")).to_have_text(name)
        await expect(await say(page, "addbrand <i>NTT</i>")).to_contain_text("<i>NTT</i>")
        await expect(page.locator("h3 b, #examples b, #log i")).to_have_count(0)


# Coming and going


@pytest.mark.slow
async def test_a_lost_bridge_is_shown_and_found_again_and_nothing_is_sent_later(
    example, visit, tmp_path
):
    async with served(example, tmp_path) as site:
        page = await visit(site.link)
        await say(page, "turn on the fan")
    await expect(page.locator("#lost")).to_be_visible()
    await expect(tile(page, "fan").locator(".state")).to_have_text("Unknown")
    await expect(await say(page, "turn on the pump")).to_contain_text("No answer came")
    assert await page.evaluate(UNREADABLE) == []

    async with served(example, tmp_path) as site:
        steps = ran(site)
        await expect(tile(page, "fan").locator(".state")).to_have_text("Off")
        await page.reload()
        await say(page, "status fan")
        assert [step.command for step in steps] == ["status"]


@pytest.mark.slow
async def test_a_tab_that_comes_back_shows_no_old_state(site, visit):
    page = await visit(site.link)
    await say(page, "turn on the fan")
    hide = """hidden => {
      Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
      document.dispatchEvent(new Event("visibilitychange"));
      return document.querySelector("[data-device=fan] .state").textContent;
    }"""
    await page.evaluate(hide, True)
    await site.say("motor off fan")
    assert await page.evaluate(hide, False) == "Unknown"
    await expect(tile(page, "fan").locator(".state")).to_have_text("Off")


@pytest.mark.slow
async def test_a_newcomer_may_paste_the_link_and_is_welcomed_whatever_happened_before(site, visit):
    for number in range(12):
        site.bridge.engine.hub.notices.send(Notice((Note("news_offline", board=f"b{number}"),)))
    for pasted in (f"The page: {site.link}", f"PINTALK_API_TOKEN={TOKEN}"):
        page = await visit(site.url, (375, 553))
        await expect(page.locator("#unlock")).to_contain_text(".env")
        assert await page.evaluate(UNREADABLE) == []
        for text in ("wrong", pasted):
            await expect(page.locator("#token")).to_be_focused()
            await page.fill("#token", text)
            await page.press("#token", "Enter")
            await expect(page.locator("#rejected")).to_be_visible(visible=text == "wrong")
        await expect(page.locator("#examples button").first).to_be_in_viewport()
        await expect(page.locator("#earlier summary")).to_contain_text("12")


async def test_another_website_can_neither_read_nor_move_nor_frame(site, visit):
    async def other_site(reader, writer):
        await reader.read(4096)
        writer.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n")
        writer.write(f'<iframe src="{site.link}"></iframe>'.encode())
        writer.close()

    async with await asyncio.start_server(other_site, "127.0.0.1", 0) as server:
        owner = await visit(site.link)
        await expect(tile(owner, "fan")).to_be_visible()
        async with owner.expect_popup() as opened:
            await owner.evaluate(
                "port => open(`http://127.0.0.1:${port}`)", server.sockets[0].getsockname()[1]
            )
        page = await opened.value
        await page.wait_for_load_state()
        tried = await page.evaluate(
            """(url) => Promise.allSettled([
              fetch(`${url}/v1/devices`, {credentials: "include"}),
              fetch(`${url}/v1/messages`, {
                method: "POST", mode: "no-cors", credentials: "include",
                body: JSON.stringify({text: "motor on fan"}),
              }),
            ]).then((all) => all[0].status)""",
            site.url,
        )
        assert (tried, site.level("fan")) == ("rejected", 0)
        await expect(page.frame_locator("iframe").locator("#stop")).to_have_count(0)
