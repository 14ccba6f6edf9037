"""`run`, with its real links, in the simulator."""

import asyncio
from importlib.metadata import version

import pytest

import firmware
from bridge.boards.connection import Handshake
from bridge.boards.provision import identity
from bridge.boards.settings import board_settings
from bridge.commands import Move
from bridge.config import parse_config
from bridge.sim import simulate
from bridge.sim.board import SimulatedBoard
from firmware import protocol
from tests.firmware.interpreter import until
from tests.links.support import SECRETS
from tests.wire.support import ON, Bench, bench, online, virtual


def test_the_firmware_reports_the_version_of_the_package():
    assert version("pintalk") == firmware.VERSION


async def test_a_wifi_board_takes_nothing_but_who_over_usb():
    async with simulate(bench()) as sim:
        board, said = sim.boards["bench"], bytearray()
        board.transmit = lambda data: said.extend(data) or len(data)
        board.cable.fill(Handshake("bench", b"", "0" * 16).hello + b"\n" + protocol.WHO + b"\n")
        await until(lambda: said.endswith(b"}\r\n"))
        (line,) = said.strip().splitlines()
        assert protocol.introduction(bytes(line))["name"] == "bench"


@virtual
async def test_the_watchdog_is_fed_in_time_with_no_bridge():
    rig = Bench(bench())
    rig.wire.connected = False
    async with rig:
        for _ in range(100):
            await asyncio.sleep(0.7)
            assert rig.hardware.now() - rig.hardware.fed_at < rig.hardware.watchdog_ms / 3


@virtual
async def test_a_second_ctrl_c_or_a_failing_driver_leaves_nothing_else_on():
    async with online() as rig:
        for device in ("lamp", "led", "pump"):
            await rig.do(device, ON)
        troubles = {4: OSError, 13: KeyboardInterrupt}
        drive = rig.hardware.drive

        def troubled(pin, level):
            if pin in troubles:
                raise troubles.pop(pin)
            drive(pin, level)

        rig.hardware.drive = troubled
        rig.wire._board.halt()
        assert (rig.level("led"), rig.level("pump")) == (0, 1)


@virtual
async def test_a_board_is_calm_only_while_nothing_is_about_to_be_switched_off():
    async with online() as rig:
        calm = rig.wire._board.calm
        await rig.do("lamp", Move("on", duration=12))
        assert calm()
        await asyncio.sleep(3)
        assert not calm()
        await asyncio.sleep(10)
        await rig.do("heater", ON)
        rig.wire.plug(False)
        assert calm()
        await asyncio.sleep(6)
        assert not calm(), "the loss of the link will soon end its run"
        await asyncio.sleep(10)
        assert calm()


@pytest.mark.parametrize(("on_boot", "timeout"), [("off", None), ("on", 8000)])
async def test_only_an_idle_board_does_without_its_watchdog_for_a_tls_handshake(on_boot, timeout):
    config = parse_config(f"""
    mqtt: {{advertise: '127.0.0.1:1'}}
    boards: {{desk: {{model: pico_w, link: mqtt}}}}
    devices: {{pump: {{kind: relay, pin: 15, on_boot: '{on_boot}'}}}}
    """)
    told = identity(config, "desk", SECRETS.overridden(WIFI_SSID="out of range"))
    told["mqtt"]["tls"] = {}
    board = SimulatedBoard("pico_w")
    board.files["settings.json"] = board_settings(config, "desk")
    board.power_on(told)
    await until(lambda: board.modules["network"].radio.settings)
    await asyncio.sleep(0)
    assert board.watchdog_ms == timeout
    await board.power_off()
