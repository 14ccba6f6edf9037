"""A real `pintalk run --sim`, from Discord through the broker or the serial port to a pin."""

import asyncio
import json
import os
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE
from pathlib import Path

import pytest

from tests.discord.club import SETUP
from tests.fakes.discord import KEYHOLDER, MEMBER, STRANGER, THREAD, TOKEN, until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")


@pytest.fixture
async def run_sim(discord, tmp_path):
    started = []

    async def run(*args, token=TOKEN, stdin=DEVNULL):
        config = tmp_path / "devices.yaml"
        config.write_text(f"{SETUP}voice: {{model: ./none}}\n", "utf-8")
        config.with_name(".env").write_text(f"DISCORD_TOKEN={token}\n")
        command = discord.pintalk(
            "-v", "run", "--sim", "--config", config, "--data", tmp_path / "d"
        )
        process = await asyncio.create_subprocess_exec(
            *command,
            *args,
            cwd=Path(__file__).parents[2],
            env=os.environ | {"HF_HUB_OFFLINE": "1"},
            stdin=stdin,
            stdout=PIPE,
            stderr=PIPE,
        )
        started.append(process)
        await until(lambda: discord.connected or process.returncode is not None, timeout=90)
        assert discord.connected or token != TOKEN, await ending(process)
        return process

    yield run
    for process in started:
        if process.returncode is None:
            process.kill()
            await process.wait()


async def ending(process):
    async with asyncio.timeout(60):
        log = (await process.stderr.read()).decode()
        return await process.wait(), log


async def test_each_way_in_reaches_a_pin_and_ctrl_c_ends_it(run_sim, discord):
    process = await run_sim("--json", stdin=PIPE)

    async def pins():
        process.stdin.write(b"status pump\n")
        return json.loads(await process.stdout.readline())["pins"]

    idle = await pins()
    await discord.say(STRANGER, "turn on the heater")
    await discord.answer(await discord.say(MEMBER, "unlock the door"))
    await discord.answer(await discord.say(MEMBER, "turn on the mister", age=60))
    assert await pins() == idle

    await discord.answer(await discord.say(MEMBER, "turn on the desk light"))
    await discord.answer(await discord.say(MEMBER, "ポンプをつけて"))
    await discord.answer(await discord.slash(MEMBER, "led on", {"device": "grow_light"}))
    question = await discord.answer(await discord.say(KEYHOLDER, "unlock the door"))
    await discord.answer(await discord.click(KEYHOLDER, question, "Yes"))
    moved = await pins()
    assert moved["greenhouse"] == idle["greenhouse"] | {"15": 0, "13": 1}
    assert moved["desk"]["5"] == 1 and moved["desk"]["21"] != idle["desk"]["21"]

    panel = await discord.answer(await discord.slash(MEMBER, "panel"))
    await until(lambda: panel.edits > 1)
    process.send_signal(signal.SIGINT)
    status, log = await ending(process)
    assert status == 0, log
    assert "oauth2/authorize" in log and TOKEN not in log
    assert "Traceback" not in log and "Unclosed" not in log
    assert "not running" in panel.text


async def test_a_job_reports_where_it_was_set_and_sigterm_ends_it_in_an_outage(run_sim, discord):
    process = await run_sim()
    await discord.answer(await discord.slash(MEMBER, "panel"))
    await discord.answer(await discord.say(MEMBER, "led on desk_lamp after=1s", THREAD))
    (_, report) = await until(lambda: len(discord.posts) == 3 and discord.posts[1:])
    assert report.channel == THREAD and "desk lamp is on" in report.text
    discord.rest_down = discord.gateway_down = True
    await discord.drop()
    process.send_signal(signal.SIGTERM)
    status, log = await ending(process)
    assert status == 0, log
    assert "Traceback" not in log and "Unclosed" not in log


async def test_a_bad_token_ends_it_with_the_fix(run_sim):
    status, log = await ending(await run_sim(token="not-the-token"))
    assert status in (1, 2) and "Reset Token" in log
    assert "Traceback" not in log and "not-the-token" not in log
