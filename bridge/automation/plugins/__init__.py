"""The user's own commands, from the files under `plugins` in devices.yaml."""

from bridge.automation.plugins.run import Refused, serve_plugins

__all__ = ["Refused", "serve_plugins"]
