"""mpremote for a board that does not run while DTR or RTS is asserted, such as an ESP32-CAM.

mpremote has no option for that. Usage: mpremote_lines.py DTR RTS ARGUMENTS..., with 0 or 1.
"""

import sys
from typing import Any

import serial
from mpremote.main import main
from serial.tools import list_ports

if __name__ == "__main__":
    dtr, rts = sys.argv.pop(1) == "1", sys.argv.pop(1) == "1"
    unopened = serial.serial_for_url

    def with_lines(*args: Any, **options: Any) -> serial.Serial:
        device = unopened(*args, **options)
        device.dtr, device.rts = dtr, rts
        return device

    serial.serial_for_url = with_lines
    # On Windows it would assert both lines of a port that it recognises as a CP210x.
    list_ports.grep = lambda *args, **options: iter(())  # type: ignore[assignment]
    sys.exit(main())
