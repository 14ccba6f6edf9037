"""Text to `Plan`. A router only understands: the gate checks, and the engine acts."""

from bridge.routers.router import Context, Passed, Router

__all__ = ["Context", "Passed", "Router"]
