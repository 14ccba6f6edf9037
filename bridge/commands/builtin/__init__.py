"""The built-in commands that belong to no kind of device, one file for each subject.

They need a database or the boards' state, which this package may not touch. So they are declared
here, and the package that owns their subject serves them. A kind's own are in `bridge/kinds`.
"""

from bridge.commands.builtin import automation, boards, brands, core, thermostat
from bridge.commands.declare import Command

GENERAL = tuple(
    value
    for module in (core, brands, automation, thermostat, boards)
    for value in vars(module).values()
    if isinstance(value, Command)
)
