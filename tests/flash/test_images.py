"""Which files are taken for MicroPython, and how the release is fetched."""

import random

import pytest

from bridge.config import Secrets
from bridge.flash.builds import BUILDS, chip_in
from bridge.flash.errors import FlashError
from bridge.flash.images import MAX_BYTES, fetch_release, read_image, release_url
from bridge.flash.terminal import Terminal
from tests.flash.images import ABSOLUTE, RP2350, application, esp, uf2

PICO = BUILDS["pico"]


@pytest.fixture
def read(tmp_path):
    def read(data, model):
        (tmp_path / "image").write_bytes(data)
        return read_image(tmp_path / "image", BUILDS[model])

    return read


def fetch():
    return fetch_release(PICO, Secrets.beside(None), Terminal())


SOUND = {
    "esp32": esp(),
    "esp32s3": esp(9),
    "esp32c3": esp(5),
    "pico_w": uf2(),
    "pico2": uf2(ABSOLUTE, b"", 1) + uf2(RP2350),
}


@pytest.mark.parametrize("model", SOUND)
def test_a_sound_image_is_taken_and_no_part_of_one(read, model):
    image = SOUND[model]
    assert read(image, model) == image
    sizes = [0, 1, 512, len(image) - 512, len(image) - 1]
    for size in sizes + random.Random(model).sample(range(len(image)), 30):
        with pytest.raises(FlashError):
            read(image[:size], model)


UNFIT = {
    "for the ESP32-S3, not the ESP32-C3": (esp(9), "esp32c3"),
    "for another chip, not the ESP32": (esp(2), "esp32"),
    "for the RP2040, not the RP2350": (uf2(), "pico2"),
    "lacks the bootloader": (application(), "esp32"),
    "incomplete or damaged": (esp().replace(b"    ", b"   !", 1)[:-40] + bytes(40), "esp32"),
    "not MicroPython": (uf2(program=b"Arduino"), "pico"),
    "is MicroPython 1.20, and 1.25": (uf2(program=b"MicroPython v1.20.0 on 2023-04-26"), "pico"),
    "not a UF2 file": (b"<html>Sign in to this network</html>", "pico"),
    "not an ESP32 image": (uf2(), "esp32"),
}


@pytest.mark.parametrize("reason", UNFIT)
def test_an_unfit_image_is_refused_with_its_reason(read, reason):
    with pytest.raises(FlashError, match=reason):
        read(*UNFIT[reason])


def test_a_missing_or_huge_file_is_refused(read, tmp_path):
    with pytest.raises(FlashError, match="No such file"):
        read_image(tmp_path / "absent", PICO)
    with pytest.raises(FlashError, match="over 32 MB"):
        read(bytes(MAX_BYTES + 1), "pico")


def test_the_release_is_downloaded_once_and_again_if_the_cache_is_damaged(releases):
    releases.files[PICO.file] = uf2()
    assert fetch() == fetch() == uf2()
    assert releases.asked == [PICO.file]
    (releases.cache / PICO.file).write_bytes(uf2()[:1024])
    assert fetch() == (releases.cache / PICO.file).read_bytes() == uf2()


@pytest.mark.parametrize("promised", [None, len(uf2())])
def test_half_a_download_is_not_kept(releases, promised):
    releases.files[PICO.file], releases.promised = uf2()[:5120], promised
    with pytest.raises(FlashError, match="--image FILE"):
        fetch()
    assert not releases.cache.exists()


def test_the_default_address_is_the_makers():
    assert release_url(BUILDS["esp32_wrover"], Secrets({})) == (
        "https://micropython.org/resources/firmware/ESP32_GENERIC-SPIRAM-20260824-v1.29.0.bin"
    )


@pytest.mark.parametrize(
    ("machine", "chip"),
    [
        ("Raspberry Pi Pico 2 W with RP2350", "RP2350"),
        ("Raspberry Pi Pico2 with RP2350-RISCV", "RP2350"),
        ("Generic ESP32 module with SPIRAM with ESP32", "ESP32"),
        ("ESP32C3 module with ESP32C3", "ESP32-C3"),
        ("TinyS3 with ESP32-S3-FN8", "ESP32-S3"),
        ("TinyPICO with ESP32-PICO-D4", "ESP32"),
        ("A board with ESP32-D0WDQ6", "ESP32"),
        ("ESP module with ESP8266", "ESP8266"),
    ],
)
def test_the_chip_is_read_from_what_micropython_calls_its_machine(machine, chip):
    assert chip_in(machine) == chip
