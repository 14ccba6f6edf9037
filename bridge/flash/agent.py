"""The part of flashing that runs on the board. mpremote sends this text, and then calls to it.

It also meets old MicroPythons, so it uses no f-strings. It never reports a secret.
"""

import binascii
import hashlib
import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MARK = "#flash "
STAGE = "pintalk.new/"


def report(**facts: "Any") -> None:
    print(MARK + json.dumps(facts))


def survey() -> None:
    machine = os.uname().machine
    calm_watchdog(machine)
    os.chdir("/")
    for path in walk(""):
        watched = path.startswith("pintalk/") or path in ("main.py", "settings.json")
        report(path=path, hash=digest(path) if watched or path == "identity.json" else "")
    try:
        with open("identity.json") as file:
            identity = json.load(file)
        name = identity["name"] if identity["link"] in ("serial", "mqtt") else None
    except (OSError, ValueError, KeyError, TypeError):
        name = None
    try:
        with open("boot.py", "rb") as boot:  # an ESP32 comes with one that is all comments
            boots = any(line.strip()[:1] not in (b"", b"#") for line in boot)
    except OSError:
        boots = False
    try:
        radio = hasattr(__import__("network"), "WLAN")
    except ImportError:
        radio = False
    version, mpy = sys.implementation.version, getattr(sys.implementation, "_mpy", 0)
    report(machine=machine, version=version[:3], mpy=mpy & 255, radio=radio, name=name, boots=boots)


def calm_watchdog(chip: str) -> None:
    """One that the interrupted program armed would restart the board halfway through."""
    import machine

    if "RP2" in chip:  # clears ENABLE in WATCHDOG_CTRL
        machine.mem32[0x400DB000 if "RP2350" in chip else 0x4005B000] = 1 << 30
    elif "ESP32" in chip:
        machine.WDT(timeout=3600000).feed()


def dump(paths: "list[str]") -> None:
    for path in paths:
        with open(path, "rb") as file:
            for chunk in chunks(file):
                report(path=path, data=binascii.b2a_base64(chunk).decode())
        report(path=path, hash=digest(path))


def stage(number: int, at: int, piece: bytes) -> None:
    make_folders(STAGE)
    with open(STAGE + str(number), "ab" if at else "wb") as file:
        file.write(binascii.a2b_base64(piece))
    report(staged=number)


def commit(files: "list[tuple[str, str]]", unwanted: "list[str]") -> None:
    """Swap in the staged files, if each has its hash. Until now the old program is whole."""
    if all(digest(STAGE + str(number)) == file[1] for number, file in enumerate(files)):
        for path in unwanted:
            os.remove(path)
        for path in unwanted:
            remove_empty_folders(path)
        for number, (path, _) in enumerate(files):
            make_folders(path)
            os.rename(STAGE + str(number), path)
            report(path=path, hash=digest(path))
    for path in walk(STAGE):
        os.remove(path)
    os.rmdir(STAGE[:-1])


def walk(folder: str) -> "list[str]":
    paths = []
    for name in os.listdir("/" + folder[:-1]):
        if not os.stat(folder + name)[0] & 0x4000:
            paths.append(folder + name)
        elif folder + name not in ("sd", "rom"):  # mounted, and no part of the board's own files
            paths += walk(folder + name + "/")
    return paths


def make_folders(path: str) -> None:
    parts = path.split("/")
    for count in range(1, len(parts)):
        if parts[count - 1] not in os.listdir("/" + "/".join(parts[: count - 1])):
            os.mkdir("/".join(parts[:count]))


def remove_empty_folders(path: str) -> None:
    parts = path.split("/")
    try:
        for count in range(len(parts) - 1, 0, -1):
            os.rmdir("/".join(parts[:count]))
    except OSError:
        pass


def chunks(file: "Any") -> "Any":
    while True:
        chunk = file.read(768)
        if not chunk:
            return
        yield chunk


def digest(path: str) -> str:
    hashed = hashlib.sha256()
    with open(path, "rb") as file:
        for chunk in chunks(file):
            hashed.update(chunk)
    return binascii.hexlify(hashed.digest()).decode()
