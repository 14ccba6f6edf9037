"""A real Mosquitto on loopback. Import the fixture: `from tests.fakes.mosquitto import mosquitto`.

broker = mosquitto()                        # open to anyone; broker.url, broker.port
broker = mosquitto(logins=..., tls=True)    # accounts and access rules; broker.ca_file
broker.kill(); broker.start()               # on the same port
"""

import getpass
import socket
import subprocess
import time

import pytest

from bridge.boards.mosquitto import acl_file, password_file


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def make_certificates(openssl, folder):
    """A new root, ca.crt, and broker.crt with broker.key for `localhost`."""
    folder.mkdir(exist_ok=True)
    new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30"
    for arguments in (
        f"{new} -subj /CN=root -keyout ca.key -out ca.crt -addext keyUsage=keyCertSign",
        f"{new} -subj /CN=localhost -keyout broker.key -out broker.crt -CA ca.crt -CAkey ca.key"
        " -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run([openssl, *arguments.split()], cwd=folder, check=True, capture_output=True)
    return folder / "ca.crt"


class Mosquitto:
    def __init__(self, program, folder, logins=None, ca_file=None):
        self.program, self.folder, self.ca_file = program, folder, ca_file
        self.port = free_port()
        self.url = f"mqtts://localhost:{self.port}" if ca_file else f"mqtt://127.0.0.1:{self.port}"
        lines = [f"user {getpass.getuser()}", "set_tcp_nodelay true"]
        lines += [f"listener {self.port} 127.0.0.1", f"allow_anonymous {str(not logins).lower()}"]
        if logins:
            (folder / "passwords").write_text(password_file(logins))
            (folder / "acl").write_text(acl_file(logins))
            lines += [f"password_file {folder}/passwords", f"acl_file {folder}/acl"]
        if ca_file:
            lines += [f"certfile {folder}/broker.crt", f"keyfile {folder}/broker.key"]
        (folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")

    def start(self):
        with open(self.folder / "log", "ab") as log:
            command = [self.program, "-c", self.folder / "mosquitto.conf"]
            self.process = subprocess.Popen(command, stderr=log)
        while self.process.poll() is None:
            try:
                socket.create_connection(("127.0.0.1", self.port)).close()
                return
            except ConnectionRefusedError:
                time.sleep(0.01)
        raise RuntimeError((self.folder / "log").read_text())

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def mosquitto(tool, tmp_path_factory):
    brokers = []

    def start(logins=None, tls=False):
        program, folder = tool("mosquitto"), tmp_path_factory.mktemp("mosquitto")
        ca_file = make_certificates(tool("openssl"), folder) if tls else None
        brokers.append(Mosquitto(program, folder, logins, ca_file))
        brokers[-1].start()
        return brokers[-1]

    yield start
    for broker in brokers:
        broker.kill()
