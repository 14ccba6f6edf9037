"""Why a Wi-Fi board is not on the broker, from what it says of itself over USB."""

from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import Any

from bridge.boards.addresses import board_address, lan_addresses, outside_address
from bridge.config import Config, ConfigError

_WIFI = {
    "starting": "It is still joining Wi-Fi. Ask again in 15 seconds.",
    "password": "The Wi-Fi password was refused. Correct WIFI_PASSWORD, and {flash}.",
    "unseen": (
        "It cannot see the Wi-Fi network. Boards see only 2.4 GHz, not 5 GHz. Check that, the "
        "distance, and the spelling and case of WIFI_SSID, and {flash}.{radio}"
    ),
    "security": (
        "The Wi-Fi network's security does not suit it. Use WPA2 with WIFI_PASSWORD, or "
        "WIFI_PASSWORD=none for an open network, and {flash}."
    ),
    "failed": (
        "It could not join Wi-Fi, or was given no address. Check WIFI_PASSWORD, the signal, and "
        "that the router admits new devices.{radio}"
    ),
}
_PICO_RADIO = (
    " A Pico W sees channels 12 and 13 only if WIFI_COUNTRY in .env allows them (WIFI_COUNTRY=JP)."
    " If the router offers only WPA3, let it offer WPA2 too."
)
_MQTT = {
    "starting": "It is on Wi-Fi, and still trying {broker}. Ask again in 15 seconds.",
    "dns": "It is on Wi-Fi, but cannot look up {host}. Put an IP address in mqtt.advertise.",
    "silent": (
        "It is on Wi-Fi as {ip}, but {broker} does not answer. Let TCP port {port} in through "
        "that machine's firewall, and check that the router does not isolate Wi-Fi clients."
    ),
    "closed": (
        "It is on Wi-Fi as {ip}, but {broker} turns the connection away. Start {server}; "
        "if that is running, let TCP port {port} in through the firewall."
    ),
    "lost": "It reached {broker} and lost it again. Check the signal, and {server}.",
    "login": "The broker at {broker} refused its login. {login_fix}",
    "access": "The broker at {broker} refused its subscription. Check the broker's access rules.",
    "certificate": (
        "It does not trust the certificate of {broker} ({detail}). Check mqtt.ca_file and the "
        "host in mqtt.url, and {flash}."
    ),
    "memory": (
        "It ran out of memory while connecting, with {heap} bytes free. TLS needs about 40 KB: "
        "keep one root in mqtt.ca_file, and prefer an elliptic-curve certificate."
    ),
}
_MOVED = (
    "It looks for the broker at {broker}, which is now at {now}. Give that machine a fixed "
    "address in the router, and {flash}."
)
_APART = (
    "It is on Wi-Fi as {ip}, which is another network than {host}'s, perhaps one for guests. "
    "Put both on one network, or let TCP port {port} through between them."
)


def settled(introduction: Mapping[str, Any]) -> bool:
    """Whether a board's first attempt is over, so that `explain` has something to say."""
    found = introduction.get("diagnosis")
    return not found or found["mqtt" if found["wifi"] == "joined" else "wifi"] != "starting"


def explain(config: Config, introduction: Mapping[str, Any]) -> str | None:
    """The trouble and its fix. None for a board that is connected, or that uses USB."""
    found = introduction.get("diagnosis")
    if not found or found["mqtt"] == "connected":
        return None
    flash = f"run `pintalk flash {introduction['name']}`"
    embedded = outside_address(config) is None
    now = _moved_to(config, found)
    if found["wifi"] != "joined":
        text = _WIFI.get(found["wifi"], _WIFI["failed"])
    elif now:
        text = _MOVED
    elif found["mqtt"] == "silent" and embedded and _apart(found):
        text = _APART
    else:
        text = _MQTT.get(found["mqtt"], _MQTT["lost"])
    login_fix = (
        f"It was flashed with another PINTALK_SECRET: copy that .env here, or {flash}."
        if embedded
        else "Give the broker the accounts from `pintalk mosquitto`, or set MQTT_USERNAME and "
        f"MQTT_PASSWORD, and {flash}."
    )
    return text.format(
        **found,
        broker=f"{found['host']}:{found['port']}",
        server="`pintalk run`" if embedded else "the broker",
        heap=introduction.get("heap"),
        flash=flash,
        login_fix=login_fix,
        now=now,
        radio=_PICO_RADIO if str(introduction.get("model")).startswith("pico") else "",
    )


def _moved_to(config: Config, found: Mapping[str, Any]) -> str | None:
    """Where the broker is, if the board looks for it somewhere else."""
    with suppress(ConfigError):  # on several networks, this machine cannot say where it is
        host, port = board_address(config)
        here = lan_addresses()
        same_host = found["host"] == host or (host in here and found["host"] in here)
        if not same_host or found["port"] != port:
            return f"{host}:{port}"
    return None


def _apart(found: Mapping[str, Any]) -> bool:
    try:
        network = ip_network(f"{found['ip']}/{found['mask']}", strict=False)
        return ip_address(found["host"]) not in network
    except ValueError:  # a host name
        return False
