"""Makes MicroPython's unix port start as a stock board does: `micropython -i stock.py JSON`.

`/` becomes a scratch folder. What the hardware is told goes to stderr.
"""

import json
import os
import sys

import vfs
from fake_network import Network


def power_on(root, chip, version, mpy, radio, hard, cause):
    def event(*words):
        sys.stderr.write("@" + " ".join(str(word) for word in words) + "\n")

    class Module:
        def __init__(self, real=None, **names):
            self.real = real
            for name, value in names.items():
                setattr(self, name, value)

        def __getattr__(self, name):
            return getattr(self.real, name)

    class Pin:
        OUT = 1

        def __init__(self, number, mode, value):
            self.number = number
            self.value(value)

        def value(self, level):
            event("pin", self.number, level)

    class Watchdog:
        def __init__(self, timeout):
            event("watchdog", timeout)

        def feed(self):
            pass

    class Timer:
        ONE_SHOT = 0

        def __init__(self, number):
            pass

        def init(self, mode, period, callback):
            event("timer", period)

        def deinit(self):
            event("timer off")

    class Registers:
        def __setitem__(self, address, value):
            event("register", hex(address), hex(value))

    def leave(how):
        event(how)
        while True:
            sys.stdin.read(1)

    def leave_script():
        """SIGINT would kill the REPL, so wait for the word that none is on its way."""
        event("prompt")
        while sys.stdin.read(1) != "\0":
            pass

    implementation = Module(name="micropython", version=tuple(version), _mpy=mpy)
    sys.modules["sys"] = Module(sys, implementation=implementation)
    sys.modules["os"] = Module(os, uname=lambda: Module(machine=chip))
    sys.modules["machine"] = Module(
        Pin=Pin,
        WDT=Watchdog,
        Timer=Timer,
        PWRON_RESET=1,
        WDT_RESET=3,
        reset_cause=lambda: cause,
        mem32=Registers(),
        reset=lambda: leave("reset"),
        bootloader=lambda: leave("bootloader"),
    )
    if radio:
        sys.modules["network"] = Network()
    vfs.umount("/")
    vfs.mount(vfs.VfsPosix(root), "/")
    os.chdir("/")
    sys.path[:] = ["", ".frozen"]
    scripts = [name for name in ("boot.py", "main.py")[: 1 + hard] if name in os.listdir()]
    try:
        event("running")
        try:
            for name in scripts:
                with open(name) as file:
                    exec(file.read(), {"__name__": "__main__"})
        except (Exception, SystemExit) as error:
            sys.print_exception(error)
        leave_script()
    except KeyboardInterrupt:
        leave_script()


power_on(**json.loads(sys.argv[1]))
