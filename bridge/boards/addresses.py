"""Where the broker is: for the bridge, and for a board on the LAN."""

import socket
import ssl
from dataclasses import dataclass, replace
from ipaddress import IPv4Address, ip_address
from urllib.parse import urlsplit

from bridge import trust
from bridge.config import Config, ConfigError

PORTS = {"mqtt": 1883, "mqtts": 8883}

# Containers, virtual machines and VPNs, by the names that Linux, macOS and Windows give them.
_VIRTUAL = (
    "docker", "br-", "veth", "virbr", "vmnet", "vmware", "vboxnet", "virtualbox", "bridge1",
    "lxc", "lxd", "cni", "podman", "tun", "utun", "tap", "wg", "zt", "zerotier", "tailscale",
)  # fmt: skip


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    tls: bool = False

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def outside_address(config: Config) -> Address | None:
    """The broker of `mqtt.url`."""
    if config.mqtt.url is None:
        return None
    scheme, _, rest = config.mqtt.url.partition("://")
    return replace(_parse(rest, "", PORTS[scheme]), tls=scheme == "mqtts")


def listen_address(config: Config) -> Address:
    """Where the embedded broker listens for real boards."""
    return _parse(config.mqtt.listen, "0.0.0.0", PORTS["mqtt"])


def board_address(config: Config) -> tuple[str, int]:
    """The host and port that a board is told to connect to."""
    broker = outside_address(config) or listen_address(config)
    host = "" if _means_here(broker.host) else broker.host
    told = _parse(config.mqtt.advertise, host, broker.port)
    if not config.mqtt.url and not config.mqtt.advertise and _is_loopback(broker.host):
        raise ConfigError(
            f"mqtt.listen is {broker}, which no board can reach. Remove it, or set "
            "mqtt.advertise to an address that is forwarded there."
        )
    if ":" in told.host:
        raise ConfigError(
            "Boards speak IPv4 only. Put the broker's IPv4 address in mqtt.advertise."
        )
    return told.host or _lan_address(), told.port


def lan_addresses() -> list[str]:
    """This machine's addresses that a board might reach, from its list of interfaces."""
    import psutil

    stats = psutil.net_if_stats()
    found = [
        IPv4Address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        if name in stats and stats[name].isup and not name.lower().startswith(_VIRTUAL)
        for entry in entries
        if entry.family == socket.AF_INET
    ]
    usable = [ip for ip in found if not ip.is_loopback and not ip.is_link_local]
    return [str(ip) for ip in [ip for ip in usable if ip.is_private] or usable]


def tls_context(config: Config) -> ssl.SSLContext:
    """Trusts `mqtt.ca_file` alone or, without one, the usual roots."""
    try:
        return trust.tls_context(config.mqtt.ca_file)
    except OSError as error:
        reason = (
            "it is not a PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        )
        raise ConfigError(f"Cannot use mqtt.ca_file, {config.mqtt.ca_file}: {reason}.") from error


def _lan_address() -> str:
    found = lan_addresses()
    # Cable and Wi-Fi into one home network are as good as each other. Two networks are not.
    if len({address.rpartition(".")[0] for address in found}) == 1:
        return found[0]
    problem = f"is on several networks ({', '.join(found)})" if found else "has no LAN address"
    raise ConfigError(
        f"This machine {problem}. Say where boards will find the bridge, in devices.yaml:\n"
        f"  mqtt: {{advertise: {found[0] if found else '192.168.1.20'}}}"
    )


def _parse(text: str | None, host: str, port: int) -> Address:
    """`host` or `host:port`, with defaults for what is left out."""
    parts = urlsplit("//" + (text or ""))
    return Address(parts.hostname or host, port if parts.port is None else parts.port)


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _means_here(host: str) -> bool:
    return host in ("0.0.0.0", "::") or _is_loopback(host)
