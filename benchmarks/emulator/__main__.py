"""Every driver's real firmware on the emulated Pico, against the simulator's fakes of the chips.

    PICO_EMULATOR=pico python -m benchmarks.emulator

It fails if a reading or a pin is wrong, and prints the figures of docs/devices.md.
"""

import itertools
import json
import random
import statistics
from collections.abc import Iterator

from benchmarks.emulator import Pico
from benchmarks.emulator.bench import Bench
from benchmarks.speed.figures import HEADING, Figure
from bridge.devices.lettering import draw_text
from bridge.drivers.ds18b20 import with_dallas_crc
from bridge.drivers.ir_codes import read_code, write_code

LIMIT_MS = 50
ROMS = [with_dallas_crc(bytes([0x28, n, 9, 8, 7, n, 5])).hex() for n in (1, 2, 3)]
AIRCON = f"aeha {random.Random(1).randbytes(53).hex()}"
BUS = (
    "i2c: {sda: 4, scl: 5}, expanders: {low: {chip: pcf8574}, wide: {chip: mcp23017, address: 33}}"
)
SENSORS: dict[str, tuple[str, dict[str, float]]] = {
    "bme280": ("", {"temperature": -7.5, "humidity": 81.3, "pressure": 987.6}),
    "bmp280": ("address: 0x77", {"temperature": 31.2, "pressure": 1040.1}),
    "sht3x": ("", {"temperature": -12.3, "humidity": 7.5}),
    "aht20": ("", {"temperature": 41.1, "humidity": 99.5}),
    "scd4x": ("", {"co2": 1834, "temperature": 19.4, "humidity": 33.3}),
    "bh1750": ("", {"illuminance": 415}),
    "ads1115": ("channel: 2", {"voltage": 3.217}),
    "ds18b20": ("pin: 2", {"temperature": -10.5}),
    "dht11": ("pin: 6", {"temperature": 19, "humidity": 61}),
    "dht22": ("pin: 7", {"temperature": -10.1, "humidity": 65.2}),
    "hcsr04": ("pin: 8, echo_pin: 9", {"distance": 390}),
    "digital": ("pin: 10, pull: up", {"state": 0}),
    "adc": ("pin: 26", {"value": 25}),
    "chip_temperature": ("", {"temperature": 41}),
}
TOLERANCES = {"hcsr04": 0.2, "adc": 0.05, "chip_temperature": 0.5}
OUTPUTS = {
    "pump": "kind: relay, pin: 15",
    "roses": "kind: relay, pin: low.0, active_low: true",
    "lawn": "kind: relay, pin: wide.9",
    "float": "kind: sensor, driver: digital, pin: wide.1, pull: up, active_low: true",
    "curtain": "kind: stepper, driver: uln2003, pins: [6, 7, 8, 9], travel: 1000",
    "slide": "kind: stepper, driver: stepdir, pins: [10, 11, 12], travel: 4000, speed: 4000",
    "wheel": "kind: motor, driver: hbridge, pins: [18, 19]",
    "strip": "kind: led, driver: neopixel, pin: 13, count: 60, rgbw: true",
    "long": "kind: led, driver: neopixel, pin: 3, count: 1000",
    "horn": 'kind: buzzer, pin: 16, tunes: {ding: "ding:d=4,o=5,b=240:a4,a5"}',
    "vent": "kind: servo, pin: 22",
    "lamp": "kind: led, driver: pwm, pin: 20",
    "screen": "kind: display",
    "aircon": f'kind: ir, pin: 27, receiver: 14, codes: {{off: "nec 0x10 0x2f", cool: "{AIRCON}"}}',
}


def sensor(driver: str) -> str:
    return f"kind: sensor, driver: {driver}, {SENSORS[driver][0]}"


def sensors(pico: Pico) -> Iterator[Figure]:
    shared = {
        f"t{n}": f"kind: sensor, driver: ds18b20, pin: 3, address: {ROMS[n]}" for n in range(3)
    }
    bench = Bench(pico, BUS, {name: sensor(name) for name in SENSORS} | shared)
    wanted = {name: readings for name, (_, readings) in SENSORS.items()}
    wanted |= {name: {"temperature": 10 * n + 0.5} for n, name in enumerate(shared)}

    def check_all() -> None:
        for name, readings in wanted.items():
            bench.feel(name, readings)
        bench.run(13_000)
        for name, readings in wanted.items():
            state = bench.state(name)
            assert not state.failed, (name, state)
            for measure, value in readings.items():
                assert abs(state.readings[measure] - value) <= TOLERANCES.get(name, 0), (
                    name,
                    state,
                )

    check_all()
    breakable = [name for name in wanted if name not in ("digital", "adc", "chip_temperature")]
    for name in breakable[:-1]:
        bench.feel(name, None)
    bench.run(7000)
    assert [bench.state(name).failed for name in breakable[:-1]] == [True] * (len(breakable) - 1)
    assert bench.state("t0").values["fact"] == ROMS[2] and not bench.state("t2").failed
    check_all()
    for line in (4, 5):
        pico.set_pin(line, 0)
        bench.run(6000)
        assert bench.state("bme280").values == {"failure": "stuck"}
        pico.set_pin(line, 1)
    check_all()
    yield from _holds(bench)


def outputs(pico: Pico) -> Iterator[Figure]:
    bench = Bench(pico, BUS, OUTPUTS)
    bench.do("relay on roses", "relay on lawn")
    assert (bench.levels["low.0"], bench.levels["wide.9"]) == (0, 1)
    bench.feel("float", {"state": 1})
    bench.do("relay off roses", "relay off lawn", "display show screen 水温25度")
    bench.run(500)
    assert (bench.levels["low.0"], bench.levels["wide.9"]) == (1, 0)
    assert bench.state("float").readings == {"state": 1}
    assert bench.wiring.chips[0x3C].memory == draw_text("水温25度", 128, 64)

    for name, pin, steps, per_rise in (("curtain", 6, 1000, 8), ("slide", 10, 4000, 1)):
        rises = bench.rises(pin, f"stepper move {name} 100", 4000)
        assert (
            len(rises) == steps // per_rise + (per_rise > 1)
            and not bench.state(name).values["moving"]
        )
        speed = bench.config.devices[name].options["speed"]
        gaps = [later - earlier for earlier, later in itertools.pairwise(rises[1:])]
        assert min(gaps) >= 0.9 * per_rise * 1e6 / speed, min(gaps)
        yield Figure(f"steps a second, set to {speed}", "", per_rise * 1e6 / statistics.fmean(gaps))

    bench.do("motor on wheel 50")
    pico.record([18])
    first = bench.rises(19, "motor set wheel direction=reverse", 400)[0]
    last = max(edge.us for edge in pico.edges if edge.pin == 18)
    yield Figure("H-bridge's pause, set to 300", "ms", (first - last) / 1000)
    bench.do("motor off wheel")

    for line, pin, hertz in (("led set lamp 50", 20, 1000), ("servo move vent 90", 22, 50)):
        assert abs(_hertz(bench.rises(pin, line, 200)) / hertz - 1) < 0.01
    notes = bench.rises(16, "buzzer play horn ding", 700)
    assert (round(_hertz(notes[:50])), round(_hertz(notes[-50:]))) == (440, 880)

    bench.rises(13, "led set strip #ff8020", 50)
    edges = [edge.us for edge in pico.edges if edge.pin == 13]
    highs = [fall - rise for rise, fall in zip(edges[::2], edges[1::2], strict=True)]
    bits = "".join("01"[high > (min(highs) + max(highs)) / 2] for high in highs)
    assert int(bits, 2).to_bytes(240) == bytes([96, 223, 0, 32]) * 60
    for name, effect in itertools.product(
        ("strip", "long"), ("rainbow", "breathe", "chase", "fire")
    ):
        bench.do(f"led effect {name} {effect} for=0.3s")
        bench.run(400)
        assert not bench.state(name).on

    yield from _infrared(bench)
    yield from _holds(bench)


def _infrared(bench: Bench) -> Iterator[Figure]:
    pico = bench.pico
    for name, code in bench.config.devices["aircon"].options["codes"].items():
        rises = bench.rises(27, f"ir send aircon {name}", 1000)
        period = 1e6 / code.hertz
        marks = [[rises[0]]]
        for earlier, later in itertools.pairwise(rises):
            marks += [[]] if later - earlier > 2 * period else []
            marks[-1].append(later)
        turns = [us for mark in marks for us in (mark[0], mark[-1] + period)]
        sent = [later - earlier for earlier, later in itertools.pairwise(turns)]
        error = max(abs(a - b) for a, b in zip(sent, code.durations, strict=True))
        yield Figure(f"IR carrier, {len(sent)} durations", "Hz", _hertz(marks[0]))
        yield Figure("  worst mark or space is off by", "µs", error)

        bench.do("ir learn aircon new")
        times = itertools.accumulate(code.durations, initial=1000)
        pico.play(14, [(us, index % 2) for index, us in enumerate(times)])
        bench.run(1200)
        heard = read_code(write_code(bench.fetch("aircon")))
        error = max(abs(a - b) for a, b in zip(heard.durations, code.durations, strict=True))
        yield Figure("  and when it is learnt, by", "µs", error)
    falls = [edge.us for edge in pico.edges if edge.pin == 27 and not edge.level]
    yield Figure("  lit share of a carrier cycle", "%", 100 * (falls[0] - rises[0]) / period)


def mixed(pico: Pico) -> Iterator[Figure]:
    """Sixteen devices of fifteen drivers, and how late an off is while they are at work."""
    chosen = [name for name in OUTPUTS if name not in ("slide", "long", "lawn", "float")]
    devices = {name: OUTPUTS[name] for name in chosen}
    devices |= {
        name: sensor(name) for name in ("bme280", "sht3x", "scd4x", "bh1750", "ds18b20", "adc")
    }
    assert len(devices) == 16
    bench = Bench(pico, BUS, devices, timed=False)
    bench.do("ir send aircon cool", "led effect strip rainbow")
    pico.record([15])
    chance, delays = random.Random(0), []
    for n in range(20):
        if n % 10 == 0:
            bench.do(f"stepper move curtain {100 - 10 * n}", f"display show screen {n}")
        bench.do("relay on pump")
        bench.run(chance.uniform(0, 100))
        began = pico.us
        bench.do("relay off pump")
        delays.append((pico.edges[-1].us - began) / 1000)
    yield Figure("16 devices at work: off to pin, median", "ms", statistics.median(delays))
    yield Figure("  slowest of 20", "ms", max(delays))
    free = bench.heap() / 1024
    yield Figure("  free heap (at least 120)", "KB", free)
    assert free >= 120


def _holds(bench: Bench) -> Iterator[Figure]:
    for module, us in sorted(json.loads(bench.pico.exec("print(json.dumps(longest))")).items()):
        yield Figure(f"longest call of {module}", "ms", us / 1000, under=LIMIT_MS)


def _hertz(rises: list[float]) -> float:
    return 1e6 * (len(rises) - 1) / (rises[-1] - rises[0])


def main() -> None:
    print(HEADING)
    for trial in (sensors, outputs, mixed):
        with Pico() as pico:
            for figure in trial(pico):
                print(figure, flush=True)


if __name__ == "__main__":
    main()
