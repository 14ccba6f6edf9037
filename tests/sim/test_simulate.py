"""`simulate`: the example's boards, as the terminal's slash commands see them."""

import asyncio
import contextlib
import socket
import threading

import pytest

from bridge.boards import Fleet, PresenceChanged
from bridge.commands import Move
from bridge.config import load_config, parse_config
from bridge.sim import simulate
from firmware.settings import SETTINGS_FILE
from tests.links.support import until


@contextlib.asynccontextmanager
async def online(config):
    async with simulate(config) as sim:
        sim.fleet = Fleet(config, sim.links, sim.secret, 0)
        sim.fleet.start()
        try:
            await asyncio.wait_for(sim.fleet.wait_online(), 60)
            yield sim
        finally:
            await sim.fleet.close()


@pytest.fixture
async def sim(example):
    async with online(example) as sim:
        yield sim


async def test_pins_are_electrical_levels(sim):
    idle = {
        "desk": {"5": 0, "18": 0, "19": 0, "21": 0, "22": 0, "4": 0, "23": 0},
        "greenhouse": {"15": 1, "14": 0, "12": 0, "13": 0, "16": 0},
    }
    assert sim.pins() == idle
    for target, move in {
        "pump": Move("on"),
        "desk:4": Move("on"),
        "fan": Move("set", level=50),
    }.items():
        assert (await sim.fleet.move(target, move)).status == "done"
    assert sim.pins() == {
        "desk": idle["desk"] | {"4": 1, "19": pytest.approx(0.5, abs=0.01)},
        "greenhouse": idle["greenhouse"] | {"15": 0},
    }


async def test_a_sensor_reads_what_it_is_set_to(sim):
    assert (await sim.fleet.read("soil")).state.readings == {"moisture": pytest.approx(50, abs=0.1)}
    sim.set("Soil Moisture", None, 20)
    sim.set("climate", "Temperature", 31)
    assert (await sim.fleet.read("soil")).state.readings == {"moisture": pytest.approx(20, abs=0.1)}
    assert sim.boards["greenhouse"].inputs[17] == [31, 55]
    assert (sim.span("soil", "moisture"), sim.span("climate", "humidity")) == ((0, 100), (1, 100))


async def test_bad_names_and_values_are_explained(sim):
    for arguments, message in [
        (("sol", None, 1), "no sensor sol. Choose from soil, climate"),
        (("pump", None, 1), "no sensor pump"),
        (("climate", None, 1), "climate.temperature or climate.humidity"),
        (("soil", None, 101), "from 0 to 100"),
        (("soil", None, float("nan")), "must be a number"),
    ]:
        with pytest.raises(ValueError, match=message):
            sim.set(*arguments)
    for act in (sim.cut, sim.mend, sim.reboot):
        with pytest.raises(ValueError, match=r"no board attic\. Choose from desk, greenhouse"):
            await act("attic")


@pytest.mark.parametrize(("board", "light"), [("desk", "desk_lamp"), ("greenhouse", "grow_light")])
async def test_a_cut_link_is_silent_both_ways(sim, example, board, light):
    pin = str(example.devices[light].pin)
    await sim.fleet.move(light, Move("on", duration=0.5))
    await sim.cut(board)
    waiting = asyncio.ensure_future(sim.fleet.move(light, Move("on")))
    await until(lambda: sim.pins()[board][pin] == 0)
    await asyncio.sleep(0.05)
    assert sim.is_cut(board) and sim.fleet.state(light).on and not waiting.done()
    await sim.mend(board)
    assert (await waiting).status == "done"
    assert sim.pins()[board][pin] == 1


@pytest.mark.parametrize(("board", "light"), [("desk", "desk_lamp"), ("greenhouse", "grow_light")])
async def test_a_reboot_keeps_the_flash_and_nothing_else(sim, board, light):
    idle, flash, events = sim.pins(), dict(sim.boards[board].files), []
    await sim.fleet.move(light, Move("on"))
    sim.fleet.subscribe(events.append)
    await sim.reboot(board)
    await until(lambda: any(isinstance(e, PresenceChanged) and e.rebooted for e in events))
    assert sim.pins() == idle and not sim.fleet.state(light).on
    assert sim.boards[board].files[SETTINGS_FILE] == flash[SETTINGS_FILE]


async def test_it_touches_no_real_port_broker_or_file_and_leaves_nothing_running(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as real:
        real.setblocking(False)
        address = f"127.0.0.1:{real.getsockname()[1]}"
        path = tmp_path / "devices.yaml"
        path.write_text(
            f"mqtt: {{url: 'mqtt://{address}'}}\n"
            "boards:\n  desk: {model: esp32, link: mqtt}\n"
            f"  shed: {{model: pico, link: serial, port: 'socket://{address}'}}\n"
        )
        tasks = asyncio.all_tasks()
        async with online(load_config(path)):
            pass
        with pytest.raises(BlockingIOError):
            real.accept()
    assert list(tmp_path.iterdir()) == [path]
    assert asyncio.all_tasks() == tasks
    await until(lambda: not any(t.name.startswith("port ") for t in threading.enumerate()))


@pytest.mark.parametrize("turns", range(0, 30, 3))
async def test_it_can_be_ended_at_any_point_of_starting(example, turns, caplog):
    tasks = asyncio.all_tasks()
    async with simulate(example) as sim:
        fleet = Fleet(example, sim.links, sim.secret, 0)
        fleet.start()
        for _ in range(turns):
            await asyncio.sleep(0)
        await fleet.close()
    await until(lambda: asyncio.all_tasks() == tasks)
    assert not caplog.text


async def test_a_set_up_without_boards():
    async with simulate(parse_config("language: en")) as sim:
        assert (sim.links, sim.pins()) == ({}, {})


async def test_a_hundred_boards():
    links = ["serial" if number % 10 == 0 else "mqtt" for number in range(100)]
    boards = (f"  b{n}: {{model: esp32, link: {x}, free_pins: [4]}}\n" for n, x in enumerate(links))
    async with online(parse_config("boards:\n" + "".join(boards))) as sim:
        await asyncio.gather(*(sim.fleet.move(f"b{n}:4", Move("on")) for n in range(0, 100, 2)))
        assert [pins["4"] for pins in sim.pins().values()] == [1, 0] * 50
