"""How `sim` and `run` were asked to serve."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Options:
    data: Path
    simulated: bool
    terminal: bool
    """Chat on standard input, and end with it."""
    as_json: bool = False
    discord_token: str | None = field(default=None, repr=False)
    http: int | None = None
    http_host: str = "127.0.0.1"
    broker: str | None = None
    """Where Home Assistant is shown a simulation."""
