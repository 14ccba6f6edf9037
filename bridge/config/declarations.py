"""Everything that is declared in code: commands, kinds, drivers and vias, plugins' included."""

import pkgutil
from collections.abc import Iterable, Iterator
from importlib import import_module
from types import ModuleType

import bridge.backends
import bridge.drivers
import bridge.kinds
from bridge.commands import Catalog, Command
from bridge.commands.builtin import GENERAL
from bridge.devices import Device, Driver, Kind
from bridge.devices.via import Via

Declaration = Command | Kind | Driver | Via


class Declarations:
    def __init__(self, declared: Iterable[Declaration]) -> None:
        self.all = tuple(declared)
        self.kinds = {each.name: each for each in self.all if isinstance(each, Kind)}
        self.drivers = {each.name: each for each in self.all if isinstance(each, Driver)}
        self.vias = {each.name: each for each in self.all if isinstance(each, Via)}
        of_kinds = (command for kind in self.kinds.values() for command in kind.commands)
        others = (each for each in self.all if isinstance(each, Command))
        self.catalog = Catalog((*of_kinds, *others))

    def drivers_of(self, kind: Kind) -> list[Driver]:
        """Its default first."""
        able = (
            driver
            for driver in self.drivers.values()
            if kind.name in driver.kinds or driver.name == kind.default_driver
        )
        return sorted(able, key=lambda driver: driver.name != kind.default_driver)

    def free_pin(self, board: str, pin: int) -> Device:
        return Device(
            name=f"{board}:{pin}",
            declared_kind=self.kinds["led"],
            declared_driver=self.drivers["gpio"],
            options={"pin": pin, "active_low": False},
            board=board,
            on_link_loss="off",  # nobody has said what hangs on it
            free=True,
        )


def declared_in(module: ModuleType) -> list[Declaration]:
    """A driver with no firmware is one of a via's, and no board's."""
    found = (value for value in vars(module).values() if isinstance(value, Declaration))
    return [each for each in found if not isinstance(each, Driver) or each.firmware]


def _found_in(package: ModuleType) -> Iterator[Declaration]:
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        declared = [] if module.ispkg else declared_in(import_module(module.name))
        yield from (each for each in declared if not isinstance(each, Command))


STANDARD = Declarations(
    (*_found_in(bridge.kinds), *_found_in(bridge.drivers), *_found_in(bridge.backends), *GENERAL)
)
BUILTIN = STANDARD.catalog
"""The commands that need no plugin."""
