"""The Mosquitto set-up in docs/mqtt.md, with the page's own commands and configuration."""

import getpass
import re
import subprocess
import textwrap
from pathlib import Path

from typer.testing import CliRunner

from bridge.boards.keys import broker_password
from bridge.boards.topics import BRIDGE_USER, all_logins
from bridge.boards.transport import open_links
from bridge.cli.app import app
from bridge.config import Secrets, load_config
from tests.fakes.mosquitto import Mosquitto
from tests.links.support import SECRET, Heard, publish, until, wifi_config

PAGE = (Path(__file__).parents[2] / "docs" / "mqtt.md").read_text("utf-8")


def block(containing):
    blocks = re.findall(r"```\w*\n(.*?) *```", PAGE, re.DOTALL)
    (found,) = (textwrap.dedent(text) for text in blocks if containing in text)
    return found.replace("raspberrypi.local", "localhost")


async def test_the_page_s_steps_give_a_working_broker(tool, tmp_path, monkeypatch):
    tool("openssl")
    monkeypatch.chdir(tmp_path)
    broker = Mosquitto(tool("mosquitto"), tmp_path)
    subprocess.run([tool("sh"), "-ec", block("openssl")], check=True, capture_output=True)
    setup = block("ca_file").replace("localhost", f"localhost:{broker.port}")
    Path("devices.yaml").write_text(setup + "boards: {desk: {model: esp32, link: mqtt}}\n")
    conf = block("listener").replace("/etc/mosquitto", str(tmp_path))
    conf = conf.replace("8883", f"{broker.port} 127.0.0.1")
    Path("mosquitto.conf").write_text(f"user {getpass.getuser()}\n{conf}")
    assert CliRunner().invoke(app, ["mosquitto"]).exit_code == 0
    config = load_config(Path("devices.yaml"))
    secrets = Secrets.beside(config.path)
    password = broker_password(secrets.get("PINTALK_SECRET"), "desk")
    assert password not in Path("pintalk.passwords").read_text()
    assert f"desk:{password}\n" in CliRunner().invoke(app, ["mosquitto", "--show"]).stdout
    broker.start()
    try:
        async with open_links(config, secrets) as links:
            heard = Heard(links["desk"])
            assert await until(lambda: heard.changes) == [True]
    finally:
        broker.kill()


async def test_the_access_rules_keep_each_board_to_its_own_topics(mosquitto, dial):
    broker = mosquitto(logins=all_logins(wifi_config("desk", "shed"), SECRET))
    assert (await dial(broker.port, id="anonymous")).code != 0
    peers = []
    for user in (BRIDGE_USER, "desk", "shed"):
        password = broker_password(SECRET, user)
        peers.append(await dial(broker.port, id=user, user=user, password=password))
        await peers[-1].subscribe("#")
    bridge, desk, shed = peers
    for topic in ("pintalk/shed/down", "pintalk/shed/up", "pintalk/desk/up"):
        desk.send(publish(topic, b"from desk"))
    assert await bridge.message() == ("pintalk/desk/up", b"from desk")
    bridge.send(publish("pintalk/shed/down", b"for shed"))
    assert await shed.message() == ("pintalk/shed/down", b"for shed")
    await desk.ping()
