"""The gate, and running a plan. Nothing else commands a board."""

from bridge.devices.describe import describe
from bridge.devices.reports import Event, Presence, PresenceChanged, StateChanged
from bridge.engine.engine import Engine, Handler
from bridge.engine.execution import Unconfirmed
from bridge.engine.gate import Action, Checked, Gate
from bridge.engine.scheduler import Scheduler
from bridge.engine.signal import Signal
from bridge.engine.status import describe_fully
from bridge.engine.stop import CLOCK_SLACK, StopRecord
from bridge.engine.targets import Missing
from bridge.engine.ticket import Ticket

__all__ = [
    "CLOCK_SLACK",
    "Action",
    "Checked",
    "Engine",
    "Event",
    "Gate",
    "Handler",
    "Missing",
    "Presence",
    "PresenceChanged",
    "Scheduler",
    "Signal",
    "StateChanged",
    "StopRecord",
    "Ticket",
    "Unconfirmed",
    "describe",
    "describe_fully",
]
