"""Boards after their first flash: their health, their log, restarts and updates."""

from bridge.boards.upkeep.health import Health, LogEntry
from bridge.boards.upkeep.upkeep import Upkeep

__all__ = ["Health", "LogEntry", "Upkeep"]
