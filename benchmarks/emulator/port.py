"""An emulated Pico as a serial port, for `pintalk flash`, `pintalk run` and mpremote."""

import os
import select
import threading
import time
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from benchmarks.emulator.pico import Pico

SLICE_MS = 5


@contextmanager
def serial_port(pico: Pico) -> Iterator[str]:
    """Runs it in a thread, never ahead of the wall clock. Meanwhile, call none of its methods.

    Unlike a real Pico's, the port stays open across a reset.
    """
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    os.set_blocking(ours, False)
    closing = threading.Event()

    def relay() -> None:
        wait = 0.0
        while not closing.is_set():
            if select.select([ours], [], [], wait)[0]:
                pico.write(os.read(ours, 4096))
            began, began_us = time.monotonic(), pico.us
            pico.run(SLICE_MS)
            with suppress(BlockingIOError):  # Nobody is reading, and a real board drops it too.
                os.write(ours, pico.read())
            wait = max(0, (pico.us - began_us) / 1e6 - (time.monotonic() - began))

    thread = threading.Thread(target=relay, daemon=True)
    thread.start()
    try:
        yield os.ttyname(theirs)
    finally:
        closing.set()
        thread.join()
        os.close(ours)
        os.close(theirs)
