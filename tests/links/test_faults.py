"""The fleet and the real firmware, through real brokers and ports that fail or are shared."""

import asyncio
import contextlib
from urllib.parse import urlsplit

from bridge.boards import Fleet
from bridge.boards.provision import identity
from bridge.boards.transport import open_links
from bridge.commands import Move
from bridge.config import parse_config
from bridge.config.model import Mqtt
from bridge.sim import simulate
from bridge.sim.board import SimulatedBoard
from firmware import protocol
from tests.links.support import SECRET, SECRETS, publish, until

SETUP = """
boards:
  desk: {model: esp32, link: mqtt}
  shed: {model: pico, link: serial}
devices:
  lamp: {kind: led, board: desk, pin: 4}
  light: {kind: led, board: shed, pin: 4}
"""
CONFIG = parse_config(SETUP)
WIFI_ONLY = parse_config("\n".join(line for line in SETUP.splitlines() if "shed" not in line))
ON, OFF, TOGGLE = Move("on"), Move("off"), Move("toggle")


@contextlib.asynccontextmanager
async def fleet_on(config, links, secret):
    fleet = Fleet(config, links, secret, 0)
    fleet.start()
    try:
        yield fleet
    finally:
        await fleet.close()


@contextlib.asynccontextmanager
async def online(config=CONFIG, broker=None):
    async with simulate(config, broker) as sim, fleet_on(config, sim.links, sim.secret) as fleet:
        await asyncio.wait_for(fleet.wait_online(), 30)
        yield sim, fleet


def trace(board):
    levels = []
    board.watch = lambda pin, level: levels.append(level)
    return levels


async def test_the_broker_is_killed_and_started_again(mosquitto):
    broker = mosquitto()
    async with online(broker=broker.url) as (sim, fleet):
        levels = trace(sim.boards["desk"])
        assert (await fleet.move("lamp", ON)).status == "done"
        broker.kill()
        await until(lambda: not fleet.presence("desk").online)
        assert (await fleet.move("lamp", OFF)).status == "refused"
        assert (await fleet.move("light", ON)).status == "done"
        broker.start()
        await asyncio.wait_for(fleet.wait_online(), 30)
        assert levels == [1] and fleet.state("lamp").on
        assert (await fleet.move("lamp", TOGGLE)).status == "done"
        assert levels == [1, 0]


async def test_the_cable_is_pulled_and_plugged_in_again():
    async with online() as (sim, fleet):
        cable, levels = sim.boards["shed"].cable, trace(sim.boards["shed"])
        port = urlsplit(cable.url).port
        await cable.unplug()
        await until(lambda: not fleet.presence("shed").online)
        assert (await fleet.move("light", ON)).status == "refused"
        await cable.plug(port)
        await asyncio.wait_for(fleet.wait_online(), 30)
        assert levels == []
        assert (await fleet.move("light", ON)).status == "done"
        assert levels == [1]


async def test_forged_replayed_and_retained_commands_move_nothing(mosquitto, dial):
    broker = mosquitto()
    stranger = await dial(broker.port, id="stranger")
    await stranger.subscribe("pintalk/desk/down")
    async with online(WIFI_ONLY, broker.url) as (sim, fleet):
        assert (await fleet.move("lamp", ON)).status == "done"
        assert (await fleet.move("lamp", OFF)).status == "done"
        stranger.send(publish("pintalk/desk/down", b"end"))
        overheard = []
        while (frame := (await stranger.message())[1]) != b"end":
            overheard.append(frame)
        assert not any(b'"op"' in frame for frame in overheard), "a capture shows no command"
        command = overheard[-1]
        body = {"t": "do", "g": 0, "by": 10**9, "d": 0, "op": "on", "n": 1000}
        forged = [
            protocol.connect(protocol.TO_BOARD, key, "").seal(body) for key in (b"", b"guess")
        ]
        levels = trace(sim.boards["desk"])

        async def meddle():
            for frame in (*overheard, *forged, command):
                stranger.send(publish("pintalk/desk/down", frame, retain=True))
            stranger.send(publish("pintalk/desk/down", b"end"))
            while (await stranger.message())[1] != b"end":
                pass
            # The board takes frames in order, so it has had all of those before it answers this.
            answer = await fleet.read("lamp")
            assert answer.status == "done" and not answer.state.on

        await meddle()
        returned = []
        fleet.subscribe(lambda event: getattr(event, "rebooted", False) and returned.append(event))
        await sim.reboot("desk")
        await until(lambda: returned)
        await meddle()
        assert not any(levels)


async def test_a_replayed_report_does_not_change_what_the_bridge_believes(mosquitto, dial):
    broker = mosquitto()
    stranger = await dial(broker.port, id="stranger")
    await stranger.subscribe("pintalk/desk/up")
    async with online(WIFI_ONLY, broker.url) as (_, fleet):
        await fleet.move("lamp", ON)
        stranger.send(publish("pintalk/desk/up", b"end"))
        overheard = []
        while (frame := (await stranger.message())[1]) != b"end":
            overheard.append(frame)
        await fleet.move("lamp", OFF)
        events = []
        fleet.subscribe(events.append)
        for frame in (*overheard, b"end"):
            stranger.send(publish("pintalk/desk/up", frame))
        while (await stranger.message())[1] != b"end":
            pass
        await fleet.read("lamp")
        assert not fleet.state("lamp").on
        assert not any(event.state.on for event in events)


async def test_two_set_ups_share_a_broker_even_with_the_same_board_names(mosquitto):
    url = mosquitto().url
    async with online(WIFI_ONLY, url) as (ours, fleet), online(WIFI_ONLY, url) as (theirs, other):
        assert (await fleet.move("lamp", ON)).status == "done"
        assert (await other.read("lamp")).status == "done"
        assert (ours.pins()["desk"], theirs.pins()["desk"]) == ({"4": 1}, {"4": 0})


async def test_a_board_flashed_with_another_secret_is_reported_as_such():
    config = WIFI_ONLY.model_copy(update={"mqtt": Mqtt(listen="127.0.0.1:0")})
    async with open_links(config, SECRETS) as links, fleet_on(config, links, SECRET) as fleet:
        flashed = config.model_copy(
            update={"mqtt": Mqtt(advertise=f"127.0.0.1:{links.broker_port}")}
        )
        board = SimulatedBoard("esp32")
        board.power_on(identity(flashed, "desk", SECRETS.overridden(PINTALK_SECRET="another")))
        assert "wrong key" in str(await until(lambda: fleet.presence("desk").trouble))
        await board.power_off()
        board.power_on(identity(flashed, "desk", SECRETS))
        await asyncio.wait_for(fleet.wait_online(), 30)
        assert links["desk"].trouble is None
        await board.power_off()
