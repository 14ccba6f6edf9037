"""The page, in real Chromium."""

import asyncio
import re

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from bridge.config import example_path, parse_config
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

    async def open_page(link, **options):
        page = await browser.new_page(**{"reduced_motion": "reduce", "locale": "en"} | options)
        pages.append(page)
        page.on("pageerror", errors.append)
        page.on("console", lambda line: "Policy" in line.text and errors.append(line.text))
        await page.goto(link)
        return page

    yield open_page
    for page in pages:
        await page.close()
    assert errors == []


async def say(page, text):
    await expect(page.locator("#send")).to_be_enabled()
    await page.fill("#text", text)
    await page.press("#text", "Enter")
    return await answer(page)


async def answer(page):
    card = page.locator(".reply").last
    await page.locator(".pending").wait_for(state="detached")
    return card


def tile(page, name):
    return page.locator(f"[data-device={name}]")


async def test_sentences_move_devices_and_a_cut_link_greys_its_board(site, visit):
    page = await visit(site.link, reduced_motion="no-preference")
    greenhouse = page.locator("[data-board=greenhouse]")
    card = await say(page, "5分間水やりして")
    await expect(card).to_contain_text("ポンプ")
    await expect(tile(page, "pump").locator(".timer")).to_contain_text("4:5")
    assert (site.level("pump"), "key" in page.url) == (0, False)
    await greenhouse.get_by_role("switch").click()

    glow = tile(page, "desk_lamp").locator(".glow").first
    await expect(glow).to_have_css("opacity", "0")
    card = await say(page, "turn on the desk lamp")
    await expect(glow).to_have_css("opacity", "1")
    for part in ("phrases", "led on desk_lamp", "MQTT · desk", "done", " ms"):
        await expect(card).to_contain_text(part)
    await say(page, "扇風機をつけて")
    await expect(tile(page, "fan").locator(".blades")).to_have_css(
        "animation-play-state", "running"
    )
    await say(page, "make the strip red")
    await expect(tile(page, "shelf_strip").locator(".wash")).to_have_css("stroke", "rgb(255, 0, 0)")

    card = await say(page, "unlock the door")
    assert site.level("door_lock") == 0
    await card.get_by_role("button", name="Yes").click()
    await expect(tile(page, "door_lock").locator(".horn")).to_have_css("rotate", "90deg")
    assert site.level("door_lock") > 0

    await expect(greenhouse.locator(".presence")).to_have_text("Offline")
    await expect(tile(page, "pump").locator(".state")).to_have_text("Unknown")
    await expect(greenhouse.locator(".outputs")).to_have_css("filter", "grayscale(1)")
    await greenhouse.get_by_role("switch").click()
    await expect(tile(page, "pump").locator(".state")).to_have_text("On")


async def test_sliders_charts_jobs_and_stop_on_a_phone(site, visit):
    page = await visit(site.link, viewport={"width": 340, "height": 640}, locale="ja")
    await tile(page, "soil").get_by_role("slider").fill("20")
    await expect(tile(page, "soil").locator(".reading")).to_have_text("20%")
    card = await say(page, "history soil")
    await expect(card.locator(".chart .trace")).to_have_attribute("d", re.compile(r"^M\d"))
    await say(page, "relay on heater after=1h")
    await page.locator("#jobs").get_by_role("button", name="取り消す").click()
    await expect(page.locator("#jobs")).to_contain_text("予約はありません")

    await say(page, "led on desk_lamp")
    for part in (tile(page, "desk_lamp"), page.locator("#stop"), page.locator("#send")):
        await expect(part).to_be_in_viewport(ratio=1)
    assert await page.locator("#bench").evaluate("x => x.scrollWidth <= x.clientWidth")
    await page.press("#stop", "Enter")
    await expect(tile(page, "desk_lamp").locator(".state")).to_have_text("オフ")
    await page.get_by_role("button", name="再開").click()
    await until(lambda: not site.bridge.automation.paused)


async def test_every_example_works_in_both_languages(site, visit):
    page = await visit(site.link)
    examples = page.locator("#examples button")
    for first in ("turn on the desk lamp", "デスクライトをつけて"):
        await expect(examples.first).to_have_text(first)
        for example in await examples.all():
            await example.dispatch_event("click")
            await expect(await answer(page)).to_have_attribute("data-outcome", "run")
        await page.click("#language")


async def test_enter_that_ends_a_composition_sends_nothing(site, visit):
    page = await visit(site.link)
    await expect(page.locator("#text")).to_be_focused()
    keyboard = await page.context.new_cdp_session(page)
    composing = {"text": "ポンプをつけて", "selectionStart": 7, "selectionEnd": 7}
    await keyboard.send("Input.imeSetComposition", composing)
    await page.keyboard.press("Enter")
    await expect(page.locator(".said")).to_have_count(0)
    await keyboard.send("Input.insertText", {"text": "ポンプをつけて"})
    await page.keyboard.press("Enter")
    await expect(page.locator(".said")).to_have_text(["ポンプをつけて"])


async def test_names_and_messages_stay_text(visit, tmp_path):
    name = "<b>ライト</b>"
    config = parse_config(example_path().read_text("utf-8").replace("デスクライト", name))
    async with served(config, tmp_path) as site:
        page = await visit(site.link, locale="ja")
        await expect(tile(page, "desk_lamp").locator("h3")).to_have_text(name)
        await expect(await say(page, "addbrand <i>NTT</i>")).to_contain_text("<i>NTT</i>")
        await expect(page.locator("h3 b, #examples b, #log i")).to_have_count(0)


async def test_a_lost_bridge_is_shown_and_nothing_is_sent_later(example, visit, tmp_path):
    async with served(example, tmp_path) as site:
        page = await visit(site.link)
        await say(page, "turn on the fan")
    await expect(page.locator("#lost")).to_be_visible()
    await expect(tile(page, "fan").locator(".state")).to_have_text("Unknown")
    await page.fill("#text", "turn on the pump")
    await page.press("#text", "Enter")
    await page.click("#stop")
    await expect(await answer(page)).to_contain_text("No answer came")

    async with served(example, tmp_path, port=site.port) as site:
        ran = []
        site.bridge.engine.results.connect(lambda plan, *_: ran.append(plan.text))
        await expect(page.locator("#rejected")).to_be_visible()
        await page.fill("#token", TOKEN)
        await page.press("#token", "Enter")
        await expect(tile(page, "fan").locator(".state")).to_have_text("Off")
        await expect(page.locator("#text")).to_have_value("turn on the pump")
        await page.reload()
        await say(page, "status")
        assert ran == ["status"]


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
