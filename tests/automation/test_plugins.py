"""Loading the user's own commands, and living through whatever they do."""

import json
import logging
import sys
from textwrap import dedent

import pytest

from bridge.automation.plugins import run
from bridge.config import ConfigError, parse_config
from tests.automation.home import GUEST, KEYHOLDER, SETUP, until

REAL_TIME = True
HEAD = """\
import asyncio, sys, threading, time
from typing import Annotated
from bridge.automation.plugins import Refused
from bridge.commands import Range, command
"""
FEED = """
@command(allow=["keyholders"], confirm=True, takes_schedule=True)
def feed(grams: Annotated[int, Range(5, 50)] = 20) -> str:
    '''Feed the fish'''
    return f"Fed {grams} g."
"""


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])


async def opened(home, source):
    (home.folder / "mine.py").write_text(HEAD + dedent(source), "utf-8")
    await home.open("plugins: [mine.py]\n")
    return sys.modules["pintalk_plugin_0"]


async def test_a_declaration_brings_typing_ranges_permission_and_confirmation(home):
    await opened(home, FEED)
    assert home.catalog["feed"].usage == "feed [grams=5-50]"
    assert "not allowed" in await home.say("feed", person=GUEST)
    assert (await home.run("feed 30", person=KEYHOLDER)).outcome == "confirm"
    assert await home.say("feed 30", confirmed=True) == "✓ feed grams=30 → Fed 30 g."
    assert "feed grams=30 → done. Fed 30 g." in await home.say("history")


async def test_a_plugins_job_fires_and_is_reported_once_the_plugin_has_gone(home):
    await opened(home, FEED)
    await home.run("feed at=07:00 every=day", confirmed=True)
    assert "not allowed" in await home.say("cancel 1", person=GUEST)
    await home.wait(3600)
    assert home.told("Fed 20 g.")
    await opened(home, FEED.replace(" = 20", ""))
    await home.wait(86400)
    assert home.told("now needs the argument grams")
    await home.open()
    await home.wait(86400)
    assert home.told("feed is no longer in the set-up")
    assert "Cancelled" in await home.say("cancel 1")


@pytest.mark.parametrize("kind", ["def", "async def"])
@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        ("return 'one\\ntwo'", "done", "  one\n  two"),
        ("pass", "done", "✓ odd"),
        ("return 'x' * 10**6", "done", "x…"),
        ("raise Refused('The hopper is empty.')", "refused", "The hopper is empty."),
        ("raise OSError('http://gadget/?key=hunter2')", "unknown", "OSError"),
        ("sys.exit('hunter2')", "unknown", "SystemExit"),
        ("raise KeyboardInterrupt", "unknown", "KeyboardInterrupt"),
        ("raise asyncio.CancelledError", "unknown", "CancelledError"),
    ],
)
async def test_every_ending_gets_an_honest_reply(home, caplog, kind, body, status, said):
    caplog.set_level(logging.INFO)
    await opened(home, f"@command()\n{kind} odd():\n    {body}\n")
    result = await home.run("odd")
    reply = home.wording.result(result, "en")
    assert result.steps[0].status == status and said in reply
    assert "hunter2" not in reply + caplog.text + await home.say("history")
    assert ("mine.py:7 in odd" in caplog.text) == (status == "unknown")
    assert (await home.run("led on lamp")).steps[0].status == "done"


@pytest.mark.parametrize("kind", ["def", "async def"])
async def test_one_that_blocks_holds_up_nothing_and_its_late_end_is_told(home, monkeypatch, kind):
    monkeypatch.setattr(run, "PATIENCE", 0.01)
    source = f"go = threading.Event()\n@command()\n{kind} slow():\n    go.wait()\n    return 'Done'"
    plugin = await opened(home, source)
    statuses = [(await home.run("slow", person=GUEST)).steps[0].status for _ in range(5)]
    assert statuses == ["unknown"] * 4 + ["refused"]
    assert (await home.run("led on lamp")).steps[0].status == "done"
    plugin.go.set()
    await until(lambda: len(home.told(" → done. Done")) == 4)
    assert home.notices[-1].place == GUEST.place
    monkeypatch.setattr(run, "PATIENCE", 30)
    assert (await home.run("slow")).steps[0].status == "done"


async def test_an_endless_loop_is_ended_and_may_clean_up(home, monkeypatch):
    monkeypatch.setattr(run, "PATIENCE", 0.2)
    monkeypatch.setattr(run, "LONGEST", 0.4)
    plugin = await opened(
        home,
        """
        @command()
        def spin():
            global cleaned
            try:
                while True:
                    sum(range(10))
            finally:
                cleaned = True
        """,
    )
    assert (await home.run("spin")).steps[0].status == "unknown"
    await until(lambda: home.told("spin has ended"))
    assert plugin.cleaned


@pytest.mark.parametrize(
    ("source", "line", "said"),
    [
        ("def broken(:", 5, "syntax"),
        ("import not_installed_anywhere", 5, "ModuleNotFoundError"),
        ("sys.exit(3)", 5, "SystemExit"),
        ("@command\ndef bare(): pass", 5, "parentheses"),
        ("@command()\ndef untyped(x): pass", 5, "must be annotated"),
        ("@command()\ndef stop(): pass", 5, "clashes with the command `stop`"),
        ("@command('stop now')\ndef f(): pass", 5, "clashes with the command `stop`"),
        ("@command()\ndef led_on(): pass", 5, "clashes with the command `led on`"),
        ("@command()\ndef led(): pass", 5, "clashes"),
        ("@command()\ndef a(): pass\n@command('a')\ndef b(): pass", 7, "clashes"),
        ("@command(allow='keyholder')\ndef f(): pass", 5, "Did you mean `keyholders`?"),
        ("@command(effect='moves')\ndef f(): pass", 5, "write a scene"),
        ("@command(takes_for=True)\ndef f(): pass", 5, "Only a board"),
        ("@command()\ndef f(): yield", 5, "would never run"),
    ],
)
def test_a_bad_plugin_is_an_error_with_its_file_and_line(tmp_path, source, line, said):
    (tmp_path / "mine.py").write_text(HEAD + source)
    with pytest.raises(ConfigError) as raised:
        parse_config(SETUP + "plugins: [mine.py]", tmp_path / "devices.yaml")
    assert str(raised.value).startswith(f"{tmp_path / 'mine.py'}:{line}: ")
    assert said in str(raised.value)


def test_missing_and_empty_plugins_are_reported_together(tmp_path):
    (tmp_path / "empty.py").touch()
    with pytest.raises(ConfigError) as raised:
        parse_config("plugins:\n- lost.py\n- empty.py", tmp_path / "devices.yaml")
    lost, empty = str(raised.value).splitlines()
    assert "devices.yaml:2: " in lost and "cannot be read" in lost
    assert "devices.yaml:3: " in empty and "declares no command" in empty


def test_a_plugin_saved_on_windows_loads_and_may_import_its_neighbours(tmp_path):
    (tmp_path / "plugin_neighbour.py").write_text("WORD = 'hello'")
    source = (
        HEAD + "from plugin_neighbour import WORD\n@command(ja='挨拶')\ndef hi(): return WORD\n"
    )
    (tmp_path / "json.py").write_text(source, "utf-8-sig", newline="\r\n")
    catalog = parse_config("plugins: [json.py]", tmp_path / "devices.yaml").catalog
    assert (catalog["hi"].call({}), catalog["hi"].summary["ja"]) == ("hello", "挨拶")
    assert sys.modules["json"] is json
