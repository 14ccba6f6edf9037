"""The live status card."""

import json

from bridge.chat.discord import panels
from tests.discord.club import PEOPLE, SETUP, open_club
from tests.fakes.discord import KEYHOLDER, LOUNGE, MEMBER, STRANGER, until


async def test_it_follows_the_boards_whoever_moves_them(club):
    panel = await club.slash(MEMBER, "panel")
    buttons = panel.controls
    assert "○ pump is off." in panel.text and "soil: moisture" in panel.text
    await club.ask(KEYHOLDER, "relay on pump")
    await until(lambda: "● pump is on." in panel.text)
    club.rig.wires["greenhouse"].plug(False)
    await until(lambda: "greenhouse is offline" in panel.text)
    assert "pump is" not in panel.text and "desk lamp is off" in panel.text
    assert panel.controls == buttons


async def test_readings_are_refreshed_too(make_club, monkeypatch):
    monkeypatch.setattr(panels, "READINGS_EVERY", 0.02)
    club = await make_club()
    panel = await club.slash(MEMBER, "panel")
    club.rig.wires["greenhouse"].hardware.set_reading(club.rig.config.devices["soil"], None, 20)
    await club.ask(MEMBER, "sensor read soil")
    await until(lambda: "moisture 20%" in panel.text)


async def test_a_button_names_an_absolute_action(club):
    panel = await club.slash(MEMBER, "panel")
    for label in ("desk lamp on", "desk lamp on", "desk lamp off", "desk lamp off"):
        assert (await club.click(MEMBER, panel, label)).private
    assert club.moves() == [1, 0]
    await club.click(MEMBER, panel, "pump on")
    stopped = await club.click(MEMBER, panel, "STOP")
    assert not (stopped.private or club.is_on("pump"))


async def test_its_buttons_pass_the_gate(club):
    panel = await club.slash(KEYHOLDER, "panel")
    assert "may not" in (await club.click(STRANGER, panel, "pump on")).text
    assert (await club.click(MEMBER, panel, "door lock unlock")).text.startswith("✗")
    question = await club.click(KEYHOLDER, panel, "door lock unlock")
    assert club.moves() == []
    done = await club.click(KEYHOLDER, question, "Yes")
    assert done.private and "is set to unlocked" in done.text


async def test_after_a_restart_it_goes_live_by_itself_and_its_buttons_work(club):
    panel = await club.slash(MEMBER, "panel", channel=LOUNGE)
    await until((club.data / "discord-panels.json").exists)
    await club.stop()
    assert "not running" in panel.text and "pump" not in panel.text
    await club.start()
    await until(lambda: "pump is off" in panel.text)
    await club.click(MEMBER, panel, "pump on")
    await until(lambda: "pump is on" in panel.text)


async def test_if_its_record_is_spoilt_a_click_brings_it_back(club):
    panel = await club.slash(MEMBER, "panel")
    await until((club.data / "discord-panels.json").exists)
    await club.stop()
    (club.data / "discord-panels.json").write_text("{")
    await club.start()
    await club.click(MEMBER, panel, "pump on")
    await until(lambda: "pump is on" in panel.text)


async def test_a_button_never_comes_to_mean_another_device(make_club, discord, tmp_path):
    async with open_club(discord, tmp_path) as before:
        await before.start()
        panel = await before.slash(MEMBER, "panel")
    old = panel.controls["pump on"]
    club = await make_club(SETUP.replace("  pump:", "  valve:"))
    assert "out of date" in (await club.click(MEMBER, panel, old)).text
    assert club.moves() == []
    await until(lambda: "valve open" in panel.controls)


async def test_deleted_and_old_panels_are_let_go(club, discord, monkeypatch):
    monkeypatch.setattr(panels, "MOST_LIVE", 2)
    old, deleted, newest = [await club.slash(MEMBER, "panel") for _ in range(3)]
    await until(lambda: "no longer kept" in old.text)
    discord.posts.remove(deleted)
    await club.ask(MEMBER, "relay on pump")
    await until(lambda: "pump is on" in newest.text)
    kept = json.loads((club.data / "discord-panels.json").read_text())["panels"]
    assert [panel["message"] for panel in kept] == [newest.id]


async def test_a_room(club):
    panel = await club.slash(MEMBER, "panel", {"room": "書斎"})
    assert "fan on" in panel.controls and "pump" not in panel.text
    assert "no room called" in (await club.slash(MEMBER, "panel", {"room": "attic"})).text


async def test_a_large_set_up_takes_several_cards_each_with_a_stop(make_club, discord):
    lamps = "".join(f"  {'long_' * 9}{pin}: {{kind: led, pin: {pin}}}\n" for pin in range(23))
    club = await make_club(
        f"boards:\n  b: {{model: pico, link: serial}}\ndevices:\n{lamps}{PEOPLE}"
    )
    asked = await discord.slash(MEMBER, "panel")
    await until(lambda: len(discord.answers(asked)) == 3)
    rows = [
        [part for row in card.components for part in row["components"]] for card in discord.posts
    ]
    assert [(len(row), row[-1]["label"]) for row in rows] == [
        (21, "STOP"),
        (21, "STOP"),
        (7, "STOP"),
    ]
    assert len({part["label"] for row in rows for part in row}) == 23 * 2 + 1
    await club.click(MEMBER, discord.posts[2], rows[2][-3])
    assert club.moves() == club.moves(f"{'long_' * 9}22") == [1]
