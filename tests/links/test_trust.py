"""TLS on a Python that finds no roots on its machine, as python.org's does on macOS."""

import ssl
from pathlib import Path

import certifi
import pytest

from bridge.boards.addresses import tls_context
from bridge.boards.topics import all_logins
from bridge.boards.transport import open_links
from bridge.trust import tls_context as usual_context
from tests.fakes.mosquitto import make_certificates
from tests.links.support import SECRET, SECRETS, Heard, until, wifi_config


@pytest.fixture
def no_roots(monkeypatch):
    monkeypatch.setattr(ssl.SSLContext, "load_default_certs", lambda *args: None)


def test_the_public_roots_are_trusted_all_the_same(no_roots):
    assert len(usual_context().get_ca_certs()) > 50


async def test_a_broker_with_a_public_certificate_is_reached(no_roots, mosquitto, monkeypatch):
    broker = mosquitto(logins=all_logins(wifi_config(), SECRET), tls=True)
    monkeypatch.setattr(certifi, "where", lambda: str(broker.ca_file))
    async with open_links(wifi_config(url=broker.url), SECRETS) as links:
        heard = Heard(links["desk"])
        await until(lambda: heard.changes)
        assert heard.up


def test_a_ca_file_is_trusted_alone(tool, tmp_path):
    ca_file = Path(make_certificates(tool("openssl"), tmp_path))
    assert len(tls_context(wifi_config(ca_file=ca_file)).get_ca_certs()) == 1
