"""Other makers' gear (`via`), made to keep the promises that our own boards keep."""

from bridge.gear.backends import Backends
from bridge.gear.fleet import GearFleet

__all__ = ["Backends", "GearFleet"]
