"""What verified TLS needs: the roots to trust, and a date to check certificates against."""

import ssl
import time
from binascii import a2b_base64

from firmware.links import lookup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def context(tls: "dict[str, Any]") -> ssl.SSLContext:
    made = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    made.verify_mode = ssl.CERT_REQUIRED
    for root in tls["roots"]:
        made.load_verify_locations(cadata=a2b_base64(root))
    return made


async def set_clock(tls: "dict[str, Any]", rtc: "Any", dns: str, doubted: bool) -> None:
    """After power-on, and when the clock is `doubted`. It never goes before the day of flashing."""
    flashed = tuple(tls["date"])
    if rtc.datetime()[:3] >= flashed and not doubted:
        return
    server = await lookup.address_of(tls["ntp"][0], dns)
    seconds = await lookup.unix_time(server, tls["ntp"][1]) if server else 0
    if time.gmtime(0)[0] == 2000:  # an ESP32's epoch
        seconds -= 946684800
    now = time.gmtime(max(seconds, 0))
    if now[:3] >= flashed:
        rtc.datetime(now[:3] + (0,) + now[3:6] + (0,))
    elif rtc.datetime()[:3] < flashed:
        rtc.datetime(flashed + (0, 23, 59, 59, 0))
