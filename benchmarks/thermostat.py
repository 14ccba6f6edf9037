"""A thermostat on the emulated Pico, whose bridge is a real `pintalk run` that gets SIGKILL.

    PICO_EMULATOR=... python -m benchmarks.thermostat

The probe is an LM35-like voltage. Times are the emulated chip's.
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.emulator import Pico, serial_port
from benchmarks.lockstep import Cable
from bridge.commands import Move
from bridge.config import Secrets, parse_config
from bridge.flash.bundle import make_bundle

HEATER = 15
FULL_SCALE = 50
SETUP = """
language: en
timezone: UTC
boards:
  tank: {model: pico, link: serial, port: %s}
devices:
  water: {kind: sensor, driver: adc, pin: 26, scale: [0, 50], unit: °C, interval: 1s}
  heater: {kind: relay, pin: 15, thermostat: {sensor: water, target: 25}}
"""
PATIENCE = 120
"""Seconds of the host's, for the bridge to say something."""


class Trial:
    def __init__(self, pico: Pico, folder: Path) -> None:
        self._pico = pico
        self._folder = folder
        self.failed = False

    def play(self) -> None:
        pico, secrets = self._pico, Secrets({"PINTALK_SECRET": "a benchmark's"})
        pico.install(make_bundle(parse_config(SETUP % "auto"), "tank", secrets))
        pico.record([HEATER])
        self._boot()
        self._expect("cold water, before it is switched on", 22, on=False)
        self._say_and_kill("thermostat set heater 26", until="is running it now")
        self._expect("20 s after the bridge was killed", 22, on=True, seconds=20)
        self._expect("just below the top of the band", 26.4, on=True)
        self._expect("above the band", 26.6, on=False)
        self._expect("just above the bottom of the band", 25.6, on=False)
        self._expect("below the band", 25.4, on=True)
        self._expect("the probe's wire breaks", 0, on=False)
        self._expect("it is mended", 25.4, on=True)
        self._boot()
        self._expect("a power cut, at a reading that only the new target heats", 25.2, True, 5)
        writes = pico.flash_operations
        self._expect("above the band", 26.6, on=False)
        self._expect("the probe's wire breaks", 0, on=False)
        self._expect("below the band", 25.4, on=True)
        self._check("nothing was written to flash meanwhile", pico.flash_operations == writes)
        self._say_and_kill("stop", until="Everything is off", told="water has failed")
        self._boot()
        self._expect("a stop, a killed bridge and a power cut", 20, on=False, seconds=10)
        self._check("it never came on", not any(edge.level for edge in pico.edges))

    def cut_each_write(self) -> None:
        """Lose power at each flash operation of storing a new target, until none is left."""
        pico, cable = self._pico, Cable(self._pico, parse_config(SETUP % "auto"))
        cable.connect()
        cable.move("heater", Move("on", target=26))
        stored, cuts = 26, 0
        for target in (27, 28, 29):
            for operation in itertools.count():
                resets = pico.resets
                pico.cut_power_after(operation)
                done = cable.move("heater", Move("on", target=target)).status == "done"
                cuts += pico.resets - resets
                pico.reset()
                cable.connect()
                state = cable.session and cable.session.state(1, cable.now)
                found = state.values["target"] if state and state.on else None
                if found not in ((target,) if done else (stored, target)):
                    self._check(f"a cut at operation {operation} left {state}", False)
                if done or found == target:
                    stored = target
                    break
        self._check(f"{cuts} power cuts in writes each left the old state or the new", cuts > 0)

    def _boot(self) -> None:
        self._pico.reset()
        self._pico.edges.clear()
        self._pico.record([HEATER])

    def _expect(self, what: str, celsius: float, on: bool, seconds: float = 3) -> None:
        pico, began = self._pico, self._pico.us
        pico.set_adc(0, celsius / FULL_SCALE)
        pico.run(seconds * 1000)
        pico.read()
        last = pico.edges[-1]
        after = f" after {(last.us - began) / 1e6:.2f} s" if last.us > began else ""
        self._check(f"{what}: {'on' if last.level else 'off'}{after}", last.level == on)

    def _check(self, what: str, holds: bool) -> None:
        self.failed |= not holds
        print(f"{'ok    ' if holds else 'FAILED'} {what}", flush=True)

    def _say_and_kill(self, line: str, until: str, told: str = "") -> None:
        config, output = self._folder / "devices.yaml", self._folder / "output"
        options = "--json", "--config", str(config), "--data", str(self._folder / "data")
        # It may find the way to no real service.
        kept = ("PATH", "PYTHONPATH", "SYSTEMROOT")
        environment = {name: os.environ[name] for name in kept if name in os.environ}
        with serial_port(self._pico) as port, output.open("w") as log:
            config.write_text(SETUP % port, "utf-8")
            command = [sys.executable, "-m", "bridge", "run", *options]
            with subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=environment, text=True
            ) as bridge:
                assert bridge.stdin
                deadline = time.monotonic() + PATIENCE
                while until not in (said := output.read_text("utf-8")):
                    if time.monotonic() > deadline:
                        break
                    print(line, file=bridge.stdin, flush=True)  # Refused until the board is online.
                    time.sleep(2)
                self._check(f"the bridge ran `{line}`", until in said)
                if told:
                    self._check(f"and told what it had missed: {told}", told in said)
                bridge.kill()


def main() -> int:
    with Pico() as pico, tempfile.TemporaryDirectory() as folder:
        trial = Trial(pico, Path(folder))
        trial.play()
    with Pico() as pico:
        second = Trial(pico, Path())
        second.cut_each_write()
    return trial.failed or second.failed


if __name__ == "__main__":
    sys.exit(main())
