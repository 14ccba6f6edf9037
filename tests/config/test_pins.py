"""What a board's pins and PWM hardware can and cannot do."""

from typing import get_args

import pytest

from bridge.config import parse_config
from bridge.devices.board import Model
from bridge.devices.pins import CHIPS
from firmware.settings import usable
from tests.config.setups import assert_problem, setup

RELAY, MOTOR, SERVO, BUZZER = (f"kind: {kind}" for kind in ("relay", "motor", "servo", "buzzer"))
DIMMER, LED = "kind: led, driver: pwm", "kind: led"
ADC, INPUT, DHT = (f"kind: sensor, driver: {driver}" for driver in ("adc", "digital", "dht22"))


def wired(*devices, **board):
    return setup(*(f"{keys}, pin: {pin}" for keys, pin in devices), **board)


def test_every_model_has_a_table():
    assert set(CHIPS) == set(get_args(Model))


@pytest.mark.parametrize("model", CHIPS)
def test_the_firmware_takes_every_pin_that_is_accepted_here(model):
    chip = CHIPS[model]
    assert [pin for pin in chip.gpios - chip.reserved.keys() if not usable(model, pin)] == []


@pytest.mark.parametrize(
    ("model", "link", "keys", "pin", "cause"),
    [
        ("esp32", "serial", RELAY, 6, "flash"),
        ("esp32", "serial", RELAY, 20, "does not exist"),
        ("esp32", "mqtt", RELAY, 1, "UART0"),
        ("esp32", "serial", RELAY, 34, "input-only"),
        ("esp32", "serial", DHT, 39, "input-only"),
        ("esp32", "serial", f"{INPUT}, pull: up", 35, "no pull resistor"),
        ("esp32", "mqtt", ADC, 25, "ADC2"),
        ("esp32", "serial", ADC, 18, "Use 32-39"),
        ("esp32", "serial", LED, "LED", "no pin called LED"),
        ("esp32_wrover", "serial", RELAY, 16, "PSRAM"),
        ("esp32s3", "serial", RELAY, 19, "USB"),
        ("esp32s3", "serial", RELAY, 30, "flash"),
        ("esp32s3", "mqtt", ADC, 11, "ADC2"),
        ("esp32c3", "serial", RELAY, 21, "UART0"),
        ("esp32c3", "serial", ADC, 5, "no usable ADC"),
        ("pico", "serial", RELAY, 23, "power circuit"),
        ("pico", "serial", RELAY, 40, "header position"),
        ("pico", "serial", RELAY, "LED", "own plain LED"),
        ("pico_w", "serial", LED, 25, "radio"),
        ("pico2_w", "mqtt", DIMMER, "LED", "cannot dim"),
    ],
)
def test_a_pin_that_cannot_do_it(model, link, keys, pin, cause):
    assert_problem(wired((keys, pin), model=model, link=link), 4, cause)


@pytest.mark.parametrize(
    ("model", "link", "keys", "pin"),
    [
        ("esp32", "serial", ADC, 25),
        ("esp32", "mqtt", INPUT, 34),
        ("esp32", "mqtt", RELAY, 16),
        ("pico", "serial", DIMMER, "LED"),
        ("pico", "serial", RELAY, 0),
        ("pico_w", "mqtt", LED, "LED"),
    ],
)
def test_a_pin_that_can(model, link, keys, pin):
    config = parse_config(wired((keys, pin), model=model, link=link))
    assert (config.devices["d0"].pin, config.warnings) == (pin, ())


@pytest.mark.parametrize(
    ("model", "pin", "caution"),
    [
        ("esp32", 12, "strapping"),
        ("esp32c3", 9, "strapping"),
        ("esp32s3", 35, "octal"),
        ("esp32s3", 19, "USB"),
    ],
)
def test_a_pin_that_only_needs_care(model, pin, caution):
    (warning,) = parse_config(wired((RELAY, pin), model=model, link="mqtt")).warnings
    assert warning.startswith("devices.yaml:4: ") and caution in warning


def test_a_pin_used_twice():
    sonar = "kind: sensor, driver: hcsr04, echo_pin: 4"
    assert_problem(wired((RELAY, 4), (LED, "GPIO4")), 5, "`d0` (line 4)", "`d1`")
    assert_problem(wired((RELAY, 4), (sonar, 13)), 5, "`d0` (line 4)", "`d1`")
    assert_problem(wired((sonar, 4)), 4, "and again")
    assert_problem(wired((RELAY, 4), board="free_pins: 4"), 2, "`d0`", "out of free_pins")
    assert_problem(wired((LED, "LED"), (RELAY, 25), model="pico"), 5, "`d0`", "`d1`")
    assert_problem(wired((LED, "LED"), (LED, "LED"), model="pico_w"), 5, "`d0`", "`d1`")


def test_free_pins_have_to_be_outputs():
    assert_problem(setup(board="free_pins: [4, 34]"), 2, "input-only")


@pytest.mark.parametrize(
    ("first", "second", "harm"),
    [
        ((SERVO, 4), (DIMMER, 5), "retune"),
        ((SERVO, 4), (MOTOR, 21), "retune"),
        ((BUZZER, 4), (BUZZER, 5), "retune"),
        ((SERVO, 4), (SERVO, 20), "copy"),
        ((DIMMER, "LED"), (DIMMER, 9), "copy"),
    ],
)
def test_a_picos_slices(first, second, harm):
    assert_problem(wired(first, second, model="pico"), 5, harm, "`d0` (line 4)", "`d1`")
    apart = parse_config(wired(first, (second[0], 6), model="pico"))
    assert len(apart.devices) == 2


def test_a_slice_can_be_shared_at_one_frequency():
    text = wired((SERVO, 4), (SERVO, 5), (RELAY, 20), (DIMMER, 6), (DIMMER, 7), model="pico")
    assert len(parse_config(text).devices) == 5


def test_an_esp32_runs_out_of_channels_and_timers():
    seven = [(DIMMER, pin) for pin in range(7)]
    assert len(parse_config(wired(*seven[:6], model="esp32c3")).devices) == 6
    assert_problem(wired(*seven, model="esp32c3"), 10, "6 PWM outputs", "`d6`")
    mixed = [(DIMMER, 0), (SERVO, 1), (BUZZER, 2), (BUZZER, 3), (BUZZER, 4), (SERVO, 5)]
    assert_problem(wired(*mixed, model="esp32c3"), 8, "4 PWM timers", "`d4`")
