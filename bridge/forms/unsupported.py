"""Keys that makers expect of a device or a board, and what to say in place of a guess."""

from collections.abc import Mapping

PLUGIN = "A plugin can add a driver: see docs/plugins.md."


def _each(keys: str, message: str) -> dict[str, str]:
    return dict.fromkeys(keys.split(), message)


ELSEWHERE: Mapping[str, str] = {
    **_each(
        "sda scl sda_pin scl_pin bus",
        "A board has one I2C bus, which its devices share. Remove this, and write"
        " `i2c: {sda: 4, scl: 5}` with your pins under the board.",
    ),
    **_each(
        "spi cs sck sclk mosi miso cs_pin",
        f"No built-in driver uses SPI. Use the chip's I2C pins, if it has them. {PLUGIN}",
    ),
    **_each("uart tx rx tx_pin rx_pin baud baud_rate", f"No built-in driver uses a UART. {PLUGIN}"),
    **_each("freq frequency", "Frequencies are fixed: 1 kHz for PWM and 100 kHz for I2C."),
    **_each(
        "accel acceleration",
        "A stepper has no ramp. Remove this, and give a `speed` at which it can start.",
    ),
    **_each(
        "endstop limit_switch home_pin",
        "A stepper counts its place, and no switch stops it. Remove this. `state_from` can name a"
        " switch that says whether it is open.",
    ),
    **_each("deep_sleep sleep", "A board never sleeps, since it must always hear a stop."),
}
