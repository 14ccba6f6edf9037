"""The bridge's serial links, through real pyserial on pseudo-terminals."""

import asyncio
import errno
import os
import random
import threading

import pytest
import serial
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from bridge.boards import port as ports
from bridge.boards import usb
from bridge.boards.link import LinkError
from bridge.boards.transport import open_links
from bridge.config import Board, Config
from firmware import protocol
from tests.links.support import SECRETS, Heard, until

pytestmark = pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs pseudo-terminals")

PICO, CH340, CP210X = (0x2E8A, 0x0005), (0x1A86, 0x7523), (0x10C4, 0xEA60)


class Device:
    """Something on USB. It answers "who are you" if it has a name."""

    def __init__(self, path, usb_id, name, product):
        self.name, self.received = name, b""
        self.master, self.slave = os.openpty()
        self.path = path
        path.symlink_to(os.ttyname(self.slave))
        self.info = ListPortInfo(str(path), skip_link_detection=True)
        self.info.vid, self.info.pid = usb_id
        self.info.product = product
        asyncio.get_running_loop().add_reader(self.master, self.read)

    def read(self):
        data = os.read(self.master, 4096)
        self.received += data
        if self.name and protocol.WHO in data:
            self.write(protocol.BOARD.seal({"t": "iam", "name": self.name}) + b"\r\n")

    def write(self, data):
        os.write(self.master, data)

    def unplug(self):
        asyncio.get_running_loop().remove_reader(self.master)
        self.path.unlink()
        os.close(self.master)
        os.close(self.slave)
        self.info = None


@pytest.fixture
async def plug(tmp_path, monkeypatch):
    devices = []
    monkeypatch.setattr(list_ports, "comports", lambda: [d.info for d in devices if d.info])
    monkeypatch.setattr(usb, "SCAN_PAUSE", 0.01)

    def plug(port, usb_id=PICO, name=None, product=None):
        devices.append(Device(tmp_path / port, usb_id, name, product))
        return devices[-1]

    yield plug
    for device in devices:
        if device.info:
            device.unplug()
    await until(lambda: not any(t.name.startswith("port ") for t in threading.enumerate()))


def links_to(model="pico", **boards):
    declared = {
        name: Board(name=name, model=model, link="serial", port=str(port))
        for name, port in boards.items()
    }
    return open_links(Config(boards=declared), SECRETS)


async def test_frames_are_picked_out_of_boot_noise_however_it_is_cut(plug):
    device, rng = plug("tty0"), random.Random(0)
    frames = [b"#pt " + b"x" * size for size in (1, 59, 60, 124, 252, 508)]
    stream = b"rst:0x1 (POWERON_RESET)\r\n\xff\xfe\x00" + b"?" * 3000 + b"#pt half"
    stream += b"\r\nTraceback\r\n".join(frames) + b"\r\n"
    async with links_to(pico=device.path) as links:
        heard = Heard(links["pico"])
        await until(lambda: heard.up)
        while stream:
            size = rng.choice([1, 7, 64, 700])
            device.write(stream[:size])
            stream = stream[size:]
            await asyncio.sleep(0.001)
        await until(lambda: len(heard.frames) == len(frames))
        assert heard.frames == frames
        assert links["pico"].send(b"#pt out")
        await until(lambda: device.received == b"\n#pt out\n")


async def test_a_port_that_comes_and_goes(plug, tmp_path):
    async with links_to(pico=tmp_path / "tty0") as links:
        link, heard = links["pico"], Heard(links["pico"])
        for _ in range(2):
            await until(lambda: "Plug the board in" in (link.trouble or ""))
            assert not heard.up and not link.send(b"#pt late")
            device = plug("tty0")
            await until(lambda: heard.up)
            assert link.trouble is None and link.send(b"#pt fresh")
            await until(lambda: device.received == b"\n#pt fresh\n")  # noqa: B023
            device.unplug()


async def test_a_board_that_stops_reading_never_blocks_the_bridge(plug, monkeypatch):
    monkeypatch.setattr(ports, "WRITE_TIMEOUT", 0.2)
    device = plug("tty0")
    asyncio.get_running_loop().remove_reader(device.master)
    async with links_to(pico=device.path) as links:
        heard = Heard(links["pico"])
        await until(lambda: heard.up)
        await until(lambda: not all(links["pico"].send(b"x" * 250) for _ in range(50)))
        await until(lambda: links["pico"].send(b"x" * 250) is not None and False in heard.changes)


async def test_a_port_in_use_is_explained(plug):
    device = plug("tty0")
    with serial.Serial(str(device.path), exclusive=True), pytest.raises(LinkError, match="Thonny"):
        await usb.ask(str(device.path))


async def test_a_missing_permission_is_explained(plug, monkeypatch):
    def refuse(self):
        raise serial.SerialException(errno.EACCES, "could not open port")

    monkeypatch.setattr(serial.Serial, "open", refuse)
    with pytest.raises(LinkError, match="No permission"):
        await usb.ask(str(plug("tty0").path))


async def test_rts_is_never_asserted_without_dtr(plug, monkeypatch):
    lines = []
    for line in ("dtr", "rts"):
        record = lambda self, line=line: lines.append((line, getattr(self, line)))  # noqa: E731
        monkeypatch.setattr(serial.Serial, f"_update_{line}_state", record)
    path = str(plug("tty0", name="desk").path)
    assert (await usb.ask(path))["name"] == "desk"
    assert lines == [("dtr", True), ("rts", True), ("rts", False), ("dtr", False)]
    lines.clear()
    await usb.ask(path, dtr=False, rts=False)
    assert not any(level for _, level in lines)


async def test_a_silent_port_has_no_introduction(plug):
    assert await usb.ask(str(plug("tty0").path), timeout=0.05) is None


async def test_boards_are_found_by_name_even_when_their_ports_swap(plug):
    async with links_to(left="auto", right="auto") as links:
        heard = [Heard(link) for link in links.values()]
        for order in (["right", "left"], ["left", "right"]):
            await until(lambda: all("No pico is on" in (x.trouble or "") for x in links.values()))
            devices = [plug(f"tty{number}", name=name) for number, name in enumerate(order)]
            await until(lambda: all(link.up for link in heard))
            for device in devices:
                links[device.name].send(device.name.encode())
                await until(lambda d=device: d.received.endswith(d.name.encode() + b"\n"))
                device.unplug()


async def test_only_an_adapter_that_was_flashed_is_opened(plug):
    untouched = [
        plug("arduino", (0x2341, 0x0043)),
        plug("pico", PICO, "desk"),
        plug("zigbee", CP210X, product="Zigbee 3.0 USB Dongle Plus"),
        plug("zwave", (0x303A, 0x4001)),
        plug("printer", CH340, product="USB Serial"),
        plug("named", CH340, "shed"),
    ]
    async with links_to("esp32s3", desk="auto", shed=untouched[-1].path) as links:
        heard = Heard(links["desk"])
        await until(lambda: "printer was not opened" in (links["desk"].trouble or ""))
        usb.remember("attic", str(plug("attic", CH340, "attic").path))
        await until(lambda: "is the board attic" in links["desk"].trouble)
        ours = plug("ours", CP210X, "desk", "CP2102 USB to UART Bridge Controller")
        usb.remember("desk", str(ours.path))
        await until(lambda: heard.up)
    assert [device.received for device in untouched] == [b""] * 6


@pytest.mark.parametrize(
    ("number", "follows"), [(None, False), ("0001", False), ("A50285BI", True)]
)
async def test_an_adapter_is_known_by_its_serial_number_or_else_by_its_socket(
    plug, number, follows
):
    info = plug("tty0", CP210X).info
    info.serial_number, info.location = number, "1-2"
    usb.remember("desk", info.device)
    info.device = "/dev/renumbered"
    assert usb.may_open(info)
    info.location = "1-3"
    assert usb.may_open(info) == follows


async def test_a_cp210x_on_windows_is_opened_with_both_lines_released(plug, monkeypatch):
    """Its driver raises RTS first, if it is asked for both at the opening."""
    lines, states = {"dtr": False, "rts": False}, []
    opening = serial.Serial.open

    def open_as_windows_does(self):
        lines["rts"] = self.rts
        states.append(dict(lines))
        opening(self)

    def update(line):
        return lambda self: (lines.update({line: getattr(self, line)}), states.append(dict(lines)))

    monkeypatch.setattr("platform.system", lambda: "Windows")
    monkeypatch.setattr(serial.Serial, "open", open_as_windows_does)
    for line in lines:
        monkeypatch.setattr(serial.Serial, f"_update_{line}_state", update(line))
    await usb.ask(str(plug("tty0", CP210X, "desk").path))
    assert {"dtr": True, "rts": True} in states
    assert {"dtr": False, "rts": True} not in states
