"""Telling apart the reasons why a Wi-Fi board stays away."""

import pytest

from bridge.boards import diagnosis, usb
from bridge.boards.diagnosis import explain, settled
from bridge.boards.port import Port
from bridge.boards.provision import identity
from bridge.boards.transport import open_links
from bridge.sim.board import SimulatedBoard
from firmware import protocol
from firmware.links import wifi
from tests.links.support import SECRETS, wifi_config

CONFIG = wifi_config(advertise="192.168.1.5")


def introduction(**found):
    usual = {"wifi": "joined", "mqtt": "starting", "detail": "", "host": "192.168.1.5"}
    usual |= {"port": 1883, "ip": "192.168.1.77", "mask": "255.255.255.0"}
    return {"name": "desk", "heap": 9000, "diagnosis": usual | found}


@pytest.mark.parametrize(
    ("found", "words"),
    [
        ({"wifi": "password"}, "WIFI_PASSWORD"),
        ({"wifi": "unseen"}, "5 GHz"),
        ({"wifi": "security"}, "WPA2"),
        ({"mqtt": "silent"}, "port 1883 in through that machine's firewall"),
        ({"mqtt": "silent", "ip": "192.168.9.77"}, "another network"),
        (
            {"mqtt": "silent", "host": "192.168.1.4"},
            "192.168.1.4:1883, which is now at 192.168.1.5",
        ),
        ({"mqtt": "closed", "port": 1884}, "now at 192.168.1.5:1883"),
        ({"mqtt": "closed"}, "Start `pintalk run`"),
        ({"mqtt": "login"}, "another PINTALK_SECRET"),
        ({"mqtt": "certificate", "detail": "it has {expired}"}, "(it has {expired})"),
        ({"mqtt": "memory"}, "9000 bytes free"),
    ],
)
def test_each_trouble_has_its_own_fix(found, words):
    assert settled(introduction(**found))
    assert words in explain(CONFIG, introduction(**found))


def test_no_verdict_before_the_first_attempt_ends():
    assert not settled(introduction()) and not settled(introduction(wifi="starting"))


def test_nothing_is_wrong_with_a_connected_board_or_one_on_usb():
    assert explain(CONFIG, introduction(mqtt="connected")) is None
    assert settled({"name": "pico"}) and explain(CONFIG, {"name": "pico"}) is None


def test_either_address_of_a_machine_with_two_is_right(monkeypatch):
    monkeypatch.setattr(diagnosis, "lan_addresses", lambda: ["192.168.1.5", "192.168.1.6"])
    assert "firewall" in explain(CONFIG, introduction(mqtt="silent", host="192.168.1.6"))


@pytest.mark.parametrize(
    ("flashed", "words"),
    [
        ({"WIFI_PASSWORD": "last year's"}, "Wi-Fi password was refused"),
        ({"PINTALK_SECRET": "another"}, "another PINTALK_SECRET"),
    ],
)
async def test_a_wifi_board_says_over_usb_what_is_wrong(monkeypatch, flashed, words):
    monkeypatch.setattr(wifi, "POLL_S", 0)
    async with open_links(wifi_config(listen="127.0.0.1:0"), SECRETS) as links:
        config = wifi_config(advertise=f"127.0.0.1:{links.broker_port}")
        board = SimulatedBoard("esp32")
        port = await Port.open(await board.cable.plug())
        board.power_on(identity(config, "desk", SECRETS.overridden(**flashed)))
        while not settled(said := await usb.introduction(port, timeout=30)):
            pass
        await port.close()
        await board.power_off()
        await board.cable.unplug()
    assert words in explain(config, said)
    assert len(protocol.BOARD.seal(said)) < protocol.MAX_FRAME


def test_a_pico_w_that_sees_no_network_is_told_of_the_country_and_wpa3():
    said = introduction(wifi="unseen")
    assert "WIFI_COUNTRY" in explain(CONFIG, said | {"model": "pico_w"})
    assert "WIFI_COUNTRY" not in explain(CONFIG, said | {"model": "esp32"})
