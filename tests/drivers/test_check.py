import pytest

from bridge.boards.image import firmware_files
from bridge.drivers.ds18b20 import with_dallas_crc
from tests.drivers.support import I2C, mistake, setup

PCF = f"{I2C}, expanders: {{bank: {{chip: pcf8574}}}}"
MCP = PCF.replace("pcf8574", "mcp23017")
AIR = "kind: sensor, driver: bme280"
SWITCH = "kind: sensor, driver: digital, pin: "
WATER = "kind: sensor, driver: ds18b20, pin: 2"
ROM = "28ff641e0f3c5a"


@pytest.mark.parametrize(
    ("model", "board", "devices", "said"),
    [
        ("pico", "", [AIR], "has no bus. Add `i2c: {sda: 4, scl: 5}`"),
        ("esp32", "expanders: {bank: {chip: pcf8574}}", [], "Add `i2c: {sda: 21, scl: 22}`"),
        ("pico", "i2c: {sda: 4}", [AIR], "i2c.scl: This key is missing"),
        ("pico", "i2c: {sda: 5, scl: 4}", [AIR], "Swap `sda` and `scl`"),
        ("pico", "i2c: {sda: 4, scl: 7}", [AIR], "needs SCL on 1, 5, 9, 13, 17 or 21"),
        ("esp32", "i2c: {sda: 21, scl: 34}", [AIR], "GPIO 34 is input-only"),
        ("esp32", "i2c: {sda: 21, scl: 21}", [AIR], "Pin 21 of `bench` is used"),
        ("pico", I2C, ["kind: led, pin: 4"], "used by `i2c`"),
        ("pico", I2C, [AIR, "kind: sensor, driver: bmp280"], "`d1` and `d0` (line 4) both have"),
        (
            "pico",
            PCF.replace("8574", "8574a, address: 0x38"),
            ["kind: sensor, driver: aht20"],
            "both have the I2C address 0x38",
        ),
        ("pico", MCP.replace("017", "017, address: 0x38"), [], "from 0x20 to 0x27"),
        ("pico", I2C, [f"{AIR}, address: 76"], "Write 0x76 or 0x77"),
        ("pico", I2C, ["kind: display, address: 0x78"], "read/write bit. Write 0x3c"),
        ("pico", I2C, ["kind: sensor, driver: ads1115"] * 2, "`d0` reads this channel"),
        ("pico", I2C, [f"{AIR}, scl: 5"], "A board has one I2C bus"),
        ("pico", I2C, ["kind: sensor, driver: adc, pin: 26, scl: 5"], "A board has one I2C bus"),
        ("pico", f"{I2C}, spi: 1", [], "No built-in driver uses SPI"),
        ("pico", I2C, [f"{AIR}, pin: 2"], "bme280 has no pin"),
        ("pico", I2C, ["kind: sensor, driver: bme680"], "`bme680` is not supported"),
        ("pico", I2C, ["kind: sensor, driver: bme208"], "Did you mean `bme280`?"),
        ("pico", I2C, [f"{AIR}, offset: -1"], "`offset: {temperature: ...}`"),
        ("pico", I2C, [f"{AIR}, offset: {{temprature: -1}}"], "Did you mean `temperature`?"),
        ("pico", I2C, [f"{SWITCH}2, offset: 1"], "only on or off"),
        ("pico", I2C, [f"{WATER}, calibration: [1, 2]"], "two pairs of numbers"),
        ("pico", I2C, [f"{WATER}, calibration: [[1, 2], [1, 3]]"], "must differ"),
        ("pico", I2C, [WATER, WATER], "each needs an `address`"),
        ("pico", I2C, [f"{WATER}, address: {ROM}00"], "fails its checksum"),
        ("pico", I2C, [WATER, "kind: led, pin: 2"], "Pin 2 of `bench` is used"),
        ("pico", PCF, ["kind: relay, pin: bnak.0"], "Did you mean `bank`?"),
        ("pico", PCF, ["kind: relay, pin: bank.8"], "has pins 0 to 7"),
        ("pico", PCF, ["kind: servo, pin: bank.0"], "only a relay, a plain LED or a digital"),
        ("pico", PCF, [f"{SWITCH}bank.0, pull: down"], "cannot pull down"),
        ("pico", MCP, [f"{SWITCH}bank.GPB7"], "Pin 15 of the MCP23017 can only be an output"),
        ("pico", MCP, ["kind: relay, pin: bank.B0", "kind: led, pin: bank.8"], "Pin bank.8 of"),
        (
            "pico",
            "",
            ["kind: stepper, driver: uln2003, pins: [1, 2], travel: 9"],
            "[IN1, IN2, IN3,",
        ),
        ("pico", "", ["kind: stepper, driver: stepdir, pins: [1, 2]"], "from closed to open"),
        ("pico", "", ["kind: motor, driver: hbridge, pins: [2, 18]"], "shares a PWM slice"),
        ("pico", "", ["kind: motor, driver: hbridge, pins: [2, 2]"], "and again"),
        ("pico", "", ["kind: ir, pin: 2, receiver: 2"], "and again"),
        ("pico", "", ['kind: buzzer, pin: 2, tunes: {a: "x:d=4:c,q"}'], "`q` is not a note"),
        ("pico", I2C, [AIR, "kind: display, shows: d0.presure"], "Did you mean `pressure`?"),
        ("pico", I2C, ["kind: display, shows: [d0]"], "There is no sensor `d0`"),
        ("pico", I2C, [AIR, "kind: display, height: 32, shows: d0"], "room for 2 readings"),
        ("pico", "", ["kind: motor, driver: hbridge, pins: [2, 3], class: cover"], "its ends are"),
        ("esp32c3", "", ["kind: relay, pin: 18"], "GPIO 18 is kept for USB"),
    ],
)
def test_a_mistake_is_named_once(model, board, devices, said):
    assert said in mistake(model, board, **{f"d{n}": text for n, text in enumerate(devices)})


@pytest.mark.parametrize(
    ("model", "board", "text", "said"),
    [
        ("pico", MCP, "kind: relay, pin: bank.0, class: heater", "unsafe for a heater."),
        ("pico", MCP, "kind: relay, pin: bank.0, class: lock, max_on: 5s", "a lock and `max_on`"),
        ("pico", PCF, "kind: relay, pin: bank.0", "on until the board starts"),
        ("pico2", "", f"{SWITCH}2, pull: down", "a resistor of 8.2 kΩ or less"),
        ("pico", "", f"{SWITCH}2, pull: down", None),
        ("pico", PCF, "kind: relay, pin: bank.P0, active_low: true", None),
    ],
)
def test_a_risk_is_warned_of(model, board, text, said):
    warnings = setup(model, board, it=text).warnings
    assert [said in warning for warning in warnings] == [True] * bool(said)


def test_a_thermometers_address_is_taken_in_either_order():
    rom = with_dallas_crc(bytes.fromhex(ROM))
    for written in (rom.hex(":").upper(), f"0x{rom[::-1].hex()}"):
        config = setup(it=f'{WATER}, address: "{written}"')
        assert config.devices["it"].options["address"] == rom.hex()


@pytest.mark.parametrize(
    ("model", "board", "text", "drivers"),
    [
        ("pico", I2C, "kind: relay, pin: 2", "gpio"),
        ("pico", I2C, "kind: sensor, driver: SHT31", "i2c sht3x"),
        ("pico", PCF, "kind: relay, pin: bank.0", "expander gpio i2c pcf8574"),
        ("pico", "", "kind: ir, pin: 2", "ir ir_pico ir_port"),
        ("esp32", "", "kind: ir, pin: 4", "ir ir_esp32 ir_port"),
    ],
)
def test_a_board_is_sent_only_the_drivers_that_it_uses(model, board, text, drivers):
    files = firmware_files(setup(model, board, it=text), "bench")
    sent = [path.stem for name, path in files.items() if name.startswith("firmware/drivers/")]
    assert sorted(sent) == ["__init__", *drivers.split()]
