"""The arguments that say when a command runs, and for how long."""

from collections.abc import Mapping

from bridge.commands import arguments
from bridge.commands.arguments import Param
from bridge.commands.devices import LONGEST_RUN
from bridge.commands.notes import Note, Refusal
from bridge.commands.plan import Value

DAYS = ("day", "weekday", "weekend", "mon", "tue", "wed", "thu", "fri", "sat", "sun")

RUN_PARAMS = (Param("for", arguments.Duration(high=LONGEST_RUN)),)
SCHEDULE_PARAMS = (
    Param("after", arguments.Duration(low=1)),
    Param("at", arguments.ClockTime()),
    Param("every", arguments.Choice(DAYS)),
)


def check_timing(args: Mapping[str, Value]) -> None:
    """Refuse arguments that are each right, and do not go together."""
    if "after" in args and ("at" in args or "every" in args):
        raise Refusal(Note("after_or_at"))
