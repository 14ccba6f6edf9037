"""One contract for the simulator and for real MicroPython, over both links, by whole pin traces."""

import asyncio
import contextlib

import pytest

from bridge.boards import Fleet, PresenceChanged, StateChanged
from bridge.commands import Move
from bridge.sim import simulate
from tests.firmware.interpreter import until
from tests.wire.support import OFF, ON, TOGGLE, bench, only

LAMP, LED, STRIP, PUMP, HEATER, FAN, VENT, HORN = 4, 13, 2, 15, 14, 18, 22, 16
BOOT = [(LAMP, 0), (LED, 0), (STRIP, 0), (PUMP, 1), (HEATER, 0), (FAN, 0), (VENT, 0), (HORN, 0)]


@pytest.fixture(params=["serial", "mqtt"])
def link(request):
    return request.param


@pytest.fixture(params=["simulator", "micropython"])
def start(request):
    return simulator if request.param == "simulator" else request.getfixturevalue("micropython")


class Simulated:
    """Has the methods of `Interpreter` that the contract uses."""

    def __init__(self, config, sim):
        self.fleet = Fleet(config, sim.links, sim.secret, 0)
        self._sim, self._hardware, self._pins = sim, sim.boards["bench"], []
        self._record()

    def _record(self):
        self._hardware.watch = lambda pin, level: self._pins.append((pin, level))

    async def reboot(self):
        self._hardware.watch = None  # A process that is killed does not report its pins either.
        await self._sim.reboot("bench")
        self._record()

    async def feel(self, pin, values):
        self._hardware.feel(pin, values)

    async def trace(self):
        return self._pins


@contextlib.asynccontextmanager
async def simulator(config):
    async with simulate(config) as sim:
        board = Simulated(config, sim)
        board.fleet.start()
        try:
            await until(lambda: board.fleet.presence("bench").online)
            yield board
        finally:
            await board.fleet.close()


async def endings(board, *moves):
    answers = [await board.fleet.move(device, move) for device, move in moves]
    return [answer.note.code if answer.note else answer.status for answer in answers]


async def test_every_output_does_as_it_is_told(start, link):
    async with start(bench(link)) as board:
        said = await endings(
            board,
            ("led", TOGGLE),
            ("led", TOGGLE),
            ("lamp", Move("set", level=40)),
            ("lamp", Move("adjust", by=20)),
            ("lamp", OFF),
            ("lamp", ON),
            ("lamp", Move("adjust", by=-100)),
            ("strip", Move("set", color="#008000")),
            ("strip", Move("set", level=50)),
            ("vent", Move("angle", angle=22.5)),
            ("fan", Move("on", level=75)),
            ("heater", ON),
            ("pump", Move("on", duration=11)),
            ("lamp", Move("set", level=101)),
            ("pump", ON),
        )
        assert said == [*["done"] * 11, "board_interlock", "board_too_long", "board_cannot", "done"]
        assert board.fleet.state("strip").color == "#008000"
        assert board.fleet.state("vent").values.get("angle") == 22.5
        assert (await board.fleet.stop())["bench"].status == "done"
        assert await board.trace() == [
            *BOOT,
            *[(LED, 1), (LED, 0)],
            *[(LAMP, 0.4), (LAMP, 0.6), (LAMP, 0), (LAMP, 0.6), (LAMP, 0)],
            *[(STRIP, 0.502), (STRIP, 0.251), (VENT, 0.0375), (FAN, 0.75), (PUMP, 0)],
            *[(STRIP, 0), (PUMP, 1), (FAN, 0)],
        ]


async def test_the_board_ends_runs_by_itself_and_says_why(start, link):
    config = bench(
        link, pump="kind: relay, pin: 15, active_low: true, max_on: 0.1s, min_off: 0.05s"
    )
    async with start(config) as board:
        events = []
        board.fleet.subscribe(events.append)
        await asyncio.sleep(0.05)
        for device, move in [
            ("heater", Move("on", duration=0.1)),
            ("pump", ON),
            ("led", Move("blink", times=1, interval=0.1)),
            ("horn", Move("beep", tone=880)),
        ]:
            assert (await board.fleet.move(device, move)).state.on
            await until(lambda device=device: not board.fleet.state(device).on)
        assert [(e.device, e.cause) for e in events if isinstance(e, StateChanged) and e.cause] == [
            ("heater", "timer"),
            ("pump", "max_on"),
        ]
        assert await board.trace() == [
            *BOOT,
            *[(HEATER, 1), (HEATER, 0), (PUMP, 0), (PUMP, 1)],
            *[(LED, 1), (LED, 0), (HORN, 0.5), (HORN, 0)],
        ]


async def test_a_reboot_is_reported_and_restores_nothing(start, link):
    async with start(bench(link)) as board:
        events = []
        board.fleet.subscribe(events.append)
        await endings(board, ("pump", ON), ("vent", Move("angle", angle=90)))
        await board.trace()
        await board.reboot()
        await until(lambda: any(isinstance(e, PresenceChanged) and e.rebooted for e in events))
        assert (board.fleet.state("pump").on, board.fleet.state("vent").values.get("angle")) == (
            False,
            None,
        )
        assert await endings(board, ("led", ON)) == ["done"]
        assert await board.trace() == [*BOOT, (PUMP, 0), (VENT, 0.075), *BOOT, (LED, 1)]


async def test_control_on_the_board(start):
    devices = only(
        heater="kind: relay, pin: 14, thermostat: {{sensor: soil, target: 40, band: 5}}",
        fan="kind: relay, pin: 18, off_when: [soil > 90]",
        lamp="kind: led, driver: pwm, pin: 4, on_boot: restore",
        vent="kind: servo, pin: 22",
        soil="kind: sensor, driver: adc, pin: {adc}, interval: 1h",
    )
    async with start(bench("serial", **devices)) as board:

        async def feel(share):
            await board.feel(26, [share * 65535])
            await board.fleet.read("soil")

        assert (
            await endings(board, ("heater", Move("on", target=42.5)), ("fan", ON)) == ["done"] * 2
        )
        for share in (0.38, 0.37, 0.47, 0.95, 0.3):
            await feel(share)
        await endings(board, ("lamp", Move("set", level=40, fade=0.2)))
        await until(lambda: "fade" not in board.fleet.state("lamp").values)
        await endings(board, ("vent", Move("angle", angle=90, home=0, duration=0.05)))
        await until(lambda: "back" not in board.fleet.state("vent").values)
        trace = await board.trace()
        ramp = [level for pin, level in trace if pin == LAMP]
        assert (ramp, ramp[-1]) == (sorted(ramp), 0.4)
        assert [change for change in trace[4:] if change[0] != LAMP] == [
            (FAN, 1), (HEATER, 1), (HEATER, 0), (FAN, 0), (HEATER, 1), (VENT, 0.075), (VENT, 0.025)
        ]  # fmt: skip
        events = []
        board.fleet.subscribe(events.append)
        await board.reboot()
        await until(lambda: any(getattr(event, "rebooted", False) for event in events))
        assert board.fleet.state("lamp").level == 40
        heater = board.fleet.state("heater")
        assert (heater.on, heater.values["target"]) == (True, 42.5)


async def test_every_sensor_reads_and_can_fail(start, link):
    sensors = only(
        soil="kind: sensor, driver: adc, pin: {adc}",
        air="kind: sensor, driver: dht22, pin: 17",
        tank="kind: sensor, driver: ds18b20, pin: 4",
        gap="kind: sensor, driver: hcsr04, pin: 13, echo_pin: 14",
        chip="kind: sensor, driver: chip_temperature",
        door="kind: sensor, driver: digital, pin: 15, pull: down, interval: 1h",
    )
    async with start(bench(link, **sensors)) as board:
        await board.feel(17, [-3.5, 61.2])
        await board.feel(14, None)
        names = ["soil", "air", "tank", "gap", "chip", "door"]
        answers = await asyncio.gather(*map(board.fleet.read, names))
        assert [answer.state.readings for answer in answers] == [
            {"value": 50},
            {"temperature": -3.5, "humidity": 61.2},
            {"temperature": 22},
            {},
            {"temperature": 35},
            {"state": 0},
        ]
        await board.feel(15, [1])
        await until(lambda: board.fleet.state("door").readings == {"state": 1})
        await board.feel(14, [12.5])
        assert (await board.fleet.read("gap")).state.readings == {"distance": 12.5}
