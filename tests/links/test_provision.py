"""What a board is flashed with: keys, Wi-Fi, and where to find the broker."""

import json
import socket
from types import SimpleNamespace

import psutil
import pytest

from bridge.boards.addresses import board_address
from bridge.boards.keys import board_key, bridge_secret, broker_password, client_id
from bridge.boards.provision import identity
from bridge.config import ConfigError, Secrets
from tests.links.support import SECRET, SECRETS, wifi_config


@pytest.fixture
def interfaces(monkeypatch):
    def have(**addresses):
        entries = {
            name: [SimpleNamespace(family=socket.AF_INET, address=address)]
            for name, address in {"lo": "127.0.0.1", **addresses}.items()
        }
        stats = {name: SimpleNamespace(isup=name != "down") for name in entries}
        monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
        monkeypatch.setattr(psutil, "net_if_stats", lambda: stats)

    return have


def test_what_flashed_boards_hold_never_changes():
    assert board_key("secret", "desk").hex()[:32] == "92efba3aafbeac294fffab6204e7213e"
    assert broker_password("secret", "desk") == "eb625b018dfa8f4796ccc9947eae8539"
    assert client_id("secret", "desk") == "pintalkb003a9080a0726c1"


def test_a_board_holds_its_own_secrets_and_nobody_else_s():
    config = wifi_config("desk", "shed", advertise="192.168.1.5")
    desk, shed = (identity(config, name, SECRETS) for name in config.boards)
    for secret in (SECRET, shed["key"], shed["mqtt"]["password"], shed["mqtt"]["id"]):
        assert secret not in json.dumps(desk)
    assert desk["mqtt"]["password"] not in desk["key"]


def test_a_usb_board_holds_no_secret_and_needs_none(example):
    secrets = Secrets({})
    assert identity(example, "greenhouse", secrets).keys() == {"version", "name", "model", "link"}
    assert secrets.get("PINTALK_SECRET") is None


def test_a_missing_secret_is_generated_aloud_and_then_kept(tmp_path, caplog):
    first = bridge_secret(Secrets.beside(tmp_path / "devices.yaml"))
    assert "no PINTALK_SECRET" in caplog.text and first not in caplog.text
    caplog.clear()
    assert bridge_secret(Secrets.beside(tmp_path / "devices.yaml")) == first
    assert not caplog.text


@pytest.mark.parametrize(
    ("wifi", "message"),
    [
        ({}, "WIFI_SSID is not set"),
        ({"WIFI_SSID": "home"}, "WIFI_PASSWORD is not set"),
        ({"WIFI_SSID": "home", "WIFI_PASSWORD": "short"}, "8 to 64"),
    ],
)
def test_missing_wifi_settings_are_named(wifi, message):
    with pytest.raises(ConfigError, match=message):
        identity(wifi_config(advertise="192.168.1.5"), "desk", Secrets(wifi))


def test_an_open_network_has_to_be_asked_for():
    secrets = SECRETS.overridden(WIFI_PASSWORD="none")
    assert identity(wifi_config(advertise="pi.local"), "desk", secrets)["wifi"]["password"] == ""


def test_an_outside_account_goes_only_to_an_outside_broker():
    secrets = SECRETS.overridden(MQTT_USERNAME="maker", MQTT_PASSWORD="hunter22")
    outside = identity(wifi_config(url="mqtt://192.168.1.9"), "desk", secrets)["mqtt"]
    embedded = identity(wifi_config(advertise="192.168.1.5"), "desk", secrets)["mqtt"]
    assert (outside["user"], outside["password"]) == ("maker", "hunter22")
    assert (embedded["user"], embedded["password"]) == ("desk", broker_password(SECRET, "desk"))


@pytest.mark.parametrize(
    ("mqtt", "address"),
    [
        ({}, ("192.168.1.5", 1883)),
        ({"listen": "0.0.0.0:1884"}, ("192.168.1.5", 1884)),
        ({"listen": "10.0.0.2:1884"}, ("10.0.0.2", 1884)),
        ({"listen": "0.0.0.0:1884", "advertise": "pi.local"}, ("pi.local", 1884)),
        ({"advertise": "10.0.0.9:2883"}, ("10.0.0.9", 2883)),
        ({"url": "mqtt://localhost"}, ("192.168.1.5", 1883)),
        ({"url": "mqtts://broker.example"}, ("broker.example", 8883)),
    ],
)
def test_where_a_board_is_sent(interfaces, mqtt, address):
    interfaces(
        docker0="172.17.0.1",
        tailscale0="100.64.0.7",
        down="10.1.1.1",
        usb0="169.254.3.3",
        eth0="192.168.1.5",
        wlan0="192.168.1.6",
    )
    assert board_address(wifi_config(**mqtt)) == address


def test_an_address_is_never_guessed(interfaces):
    interfaces(eth0="10.0.0.2", wlan0="192.168.1.6")
    with pytest.raises(ConfigError, match=r"(?s)10\.0\.0\.2, 192\.168\.1\.6.*advertise"):
        board_address(wifi_config())
    interfaces()
    with pytest.raises(ConfigError, match="no LAN address"):
        board_address(wifi_config())


@pytest.mark.parametrize(
    ("mqtt", "message"),
    [
        ({"listen": "127.0.0.1"}, "no board can reach"),
        ({"url": "mqtt://[fd00::1]"}, "IPv4 only"),
        ({"url": "mqtts://10.0.0.1"}, "Set mqtt.ca_file"),
        ({"url": "mqtts://10.0.0.1", "ca_file": "missing.crt"}, "No such file"),
        ({"url": "mqtts://10.0.0.1", "ca_file": __file__}, "not a PEM"),
    ],
)
def test_broker_settings_that_cannot_work_are_explained(mqtt, message):
    with pytest.raises(ConfigError, match=message):
        identity(wifi_config(**mqtt), "desk", SECRETS)
