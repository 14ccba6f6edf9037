"""The `pintalk` command: wiring, and nothing else."""

from bridge.cli.app import main

__all__ = ["main"]
