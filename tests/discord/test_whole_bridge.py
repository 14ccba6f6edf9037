"""Every kind of device, jobs, alerts and a reload, with the whole bridge behind the bot."""

import asyncio
from contextlib import asynccontextmanager, suppress

from bridge.chat.discord import run_bot
from bridge.cli.wiring import open_bridge
from bridge.config import Secrets, load_config
from tests.discord.club import PEOPLE, Club, Ear
from tests.fakes.discord import LOUNGE, MEMBER, MEMBERS, OWNER, TOKEN, until
from tests.web.everything import EVERYTHING

AUTOMATION = f"""
scenes:
  watering: {{run: [relay on roses for=10m, wait 10m, led on strip]}}
rules:
  ding: {{when: gate is on, tell: {{text: "Ding @everyone", channel: {LOUNGE}, ping: [members]}}}}
"""


@asynccontextmanager
async def whole_club(discord, folder):
    (file := folder / "devices.yaml").write_text(EVERYTHING + PEOPLE + AUTOMATION, "utf-8")
    config = load_config(file)
    async with open_bridge(config, Secrets({}), config.catalog, folder, simulated=True) as bridge:
        directory = bridge.automation.directory
        bot = asyncio.create_task(run_bot(bridge.conversation, Ear(), TOKEN, directory, folder))
        bridge.automation.start()
        try:
            await until(lambda: discord.connected and discord.commands)
            yield Club(discord, None, bridge.engine, bridge.conversation, None, folder), bridge
        finally:
            bot.cancel()
            with suppress(asyncio.CancelledError):
                await bot


async def test_each_kind_and_timing_key_works_as_a_slash_command(discord, tmp_path):
    roses = {"device": "roses"}
    async with whole_club(discord, tmp_path) as (club, _):
        for name, args in [
            ("led effect", {"device": "strip", "effect": "rainbow", "for": "1m"}),
            ("led on", {"device": "strip", "fade": "30m"}),
            ("motor set", {"device": "wheel", "speed": 40, "direction": "reverse"}),
            ("stepper move", {"device": "curtain", "percent": 40}),
            ("ir send", {"device": "aircon", "code": "cool"}),
            ("display show", {"device": "screen", "text": "こんにちは"}),
            ("buzzer play", {"device": "chime", "tune": "ding"}),
            ("buzzer off", {"device": "chime"}),
            ("thermostat set", {"device": "tank_heater", "target": 25.5}),
            ("servo move", {"device": "feeder", "position": "press", "for": "1s"}),
            ("relay off", {"class": "valve"}),
            ("relay on", roses | {"at": "sunset-30m", "until": "23:50", "every": "mon,thu"}),
            ("relay on", roses | {"every": "2h", "for": "5m", "only_if": "water < 30"}),
            ("relay on", roses | {"date": "2099-01-08", "at": "07:00", "for": "5m"}),
            ("skip", {"job": "1"}),
            ("pause", {"for": "2d"}),
            ("cancel", {"job": "all"}),
            ("rule add", {"when": "water > 27"}),
            ("rules", {}),
            ("rule remove", {"rule": "1"}),
            ("boards", {}),
            ("board log", {"board": "shed"}),
        ]:
            reply = await club.slash(OWNER, name, args)
            assert reply.text[0] in "✓◷", reply.text
        codes = await discord.complete(MEMBER, "ir send", {"device": "aircon", "code": ""}, "code")
        assert list(codes) == ["cool", "heat", "off"]
        heaters = await discord.complete(MEMBER, "thermostat set", {"device": ""}, "device")
        assert heaters == {"tank heater": "tank_heater"}


async def test_panels_a_jobs_cancel_an_alert_and_a_reload(discord, tmp_path):
    async with whole_club(discord, tmp_path) as (club, bridge):
        panel = await club.slash(MEMBER, "panel", {"room": "リビング"})
        assert {"curtain open", "aircon cool", "aircon off", "strip on"} < set(panel.controls)
        assert "✓ stepper move" in (await club.click(MEMBER, panel, "curtain open")).text

        job = await club.ask(MEMBER, "relay on roses after=1h")
        await club.click(MEMBER, job, "Cancel job 1")
        assert not bridge.automation.jobs

        bridge.simulator.set("gate", None, 1)
        alert = await discord.post_with("Ding @everyone")
        assert (alert.channel, alert.pinged) == (LOUNGE, {MEMBERS})

        file = tmp_path / "devices.yaml"
        lines = (
            file.read_text("utf-8").replace("  strip:", "  lamp:").replace("on strip", "on lamp")
        )
        file.write_text("\n".join(x for x in lines.splitlines() if "chime:" not in x), "utf-8")
        assert (await club.slash(OWNER, "reload")).text.startswith("✓")
        await until(lambda: "buzzer" not in [each["name"] for each in discord.commands])
        await until(lambda: "lamp on" in panel.controls and "strip on" not in panel.controls)
