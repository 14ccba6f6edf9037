"""What a board is told about itself when it is flashed."""

import re
import time
from base64 import b64encode
from typing import Any

from bridge.boards.addresses import board_address, outside_address, tls_context
from bridge.boards.keys import board_key, bridge_secret, client_id
from bridge.boards.topics import down_topic, own_login, shared_login, up_topic, user_of
from bridge.config import Config, ConfigError, Secrets

VERSION = 1
MAX_ROOTS = 4  # a board parses them all into its RAM
TIME_SERVER = ("pool.ntp.org", 123)


def identity(config: Config, board: str, secrets: Secrets) -> dict[str, Any]:
    """The dict that a board stores as JSON. An MQTT board's holds secrets."""
    declared = config.boards[board]
    told: dict[str, Any] = {
        "version": VERSION,
        "name": board,
        "model": declared.model,
        "link": declared.link,
    }
    if declared.link == "mqtt":
        told["wifi"] = _wifi(board, secrets)
        told["mqtt"] = _mqtt(config, board, secrets)
        told["key"] = board_key(bridge_secret(secrets), board).hex()
    return told


def _wifi(board: str, secrets: Secrets) -> dict[str, str]:
    ssid, password = secrets.get("WIFI_SSID"), secrets.get("WIFI_PASSWORD")
    if ssid is None or password is None:
        missing = "WIFI_SSID" if ssid is None else "WIFI_PASSWORD"
        raise ConfigError(
            f"{board} joins Wi-Fi, but {missing} is not set. Add these to "
            f"{secrets.path or '.env'}:\n"
            "  WIFI_SSID='the name of a 2.4 GHz network'\n"
            "  WIFI_PASSWORD='its password, or the word none if it is open'"
        )
    if password == "none":  # too short to be anyone's real password
        password = ""
    elif not 8 <= len(password) <= 64:
        raise ConfigError(
            "WIFI_PASSWORD cannot be right: a Wi-Fi password has 8 to 64 characters. "
            "Put it in single quotes if it holds a #."
        )
    wifi = {"ssid": ssid, "password": password}
    if country := secrets.get("WIFI_COUNTRY"):
        if not re.fullmatch("[A-Za-z]{2}", country):
            raise ConfigError("WIFI_COUNTRY must be a country's two letters, such as JP, GB or US.")
        wifi["country"] = {"UK": "GB"}.get(country.upper(), country.upper())
    return wifi


def _mqtt(config: Config, board: str, secrets: Secrets) -> dict[str, Any]:
    host, port = board_address(config)
    secret, user = bridge_secret(secrets), user_of(board)
    login = shared_login(config, secrets) or own_login(secret, user)
    told: dict[str, Any] = {
        "host": host,
        "port": port,
        "id": client_id(secret, board),
        "user": login.user,
        "password": login.password or "",
        "down": down_topic(user),
        "up": up_topic(user),
    }
    outside = outside_address(config)
    if outside and outside.tls:
        told["tls"] = {
            "name": outside.host,
            "roots": _roots(config),
            "ntp": list(TIME_SERVER),
            # A board with no time server checks the certificate as of the end of this day (UTC).
            # A finer time would make every flash rewrite the file.
            "date": list(time.gmtime()[:3]),
        }
    return told


def _roots(config: Config) -> list[str]:
    """As DER, which every build of MicroPython reads."""
    roots = tls_context(config).get_ca_certs(binary_form=True) if config.mqtt.ca_file else []
    if not 1 <= len(roots) <= MAX_ROOTS:
        raise ConfigError(
            "A board has no list of certificate authorities, and no room for one. Set "
            "mqtt.ca_file to a PEM file of the root that signed the broker's certificate "
            f"(at most {MAX_ROOTS} roots)."
        )
    return [b64encode(root).decode() for root in roots]
