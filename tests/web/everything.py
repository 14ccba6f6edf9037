"""A set-up with a device of every kind, for the front ends' tests."""

from bridge.config import example_path

EVERYTHING = (
    example_path().read_text("utf-8").partition("\n# The bot's owner")[0]
    + """
  tank_heater:
    kind: relay
    board: greenhouse
    pin: 10
    thermostat: {sensor: climate.temperature, target: 25, range: [20, 28]}
"""
)
