"""The gate, and running a plan. Nothing else commands a board."""

from bridge.boards.reports import Event, Presence, PresenceChanged, StateChanged
from bridge.engine.describe import describe
from bridge.engine.engine import STOP_GENERATION, Engine, Handler, Scheduler
from bridge.engine.gate import Action, Checked, Gate
from bridge.engine.signal import Signal

__all__ = [
    "STOP_GENERATION",
    "Action",
    "Checked",
    "Engine",
    "Event",
    "Gate",
    "Handler",
    "Presence",
    "PresenceChanged",
    "Scheduler",
    "Signal",
    "StateChanged",
    "describe",
]
