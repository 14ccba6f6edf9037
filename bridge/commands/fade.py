"""The `fade` argument of a light's or a motor's commands: a ramp that the board times."""

from typing import Annotated

from bridge.commands.arguments import Duration
from bridge.commands.devices import LONGEST_RUN, Trait


class _Ramp(Duration):
    by_name = True
    """Typed only as `fade=30m`. In `led on lamp 30m`, the time would be taken for a `for`."""


Fade = Annotated[float, _Ramp(high=LONGEST_RUN), Trait.LEVEL]
