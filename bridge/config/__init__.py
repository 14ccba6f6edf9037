"""`devices.yaml` and `.env`, read and checked."""

from bridge.config.errors import ConfigError
from bridge.config.load import example_path, load_config, parse_config
from bridge.config.model import Board, Condition, Config, Device, Rule, Scene
from bridge.config.secrets import Secrets

__all__ = [
    "Board",
    "Condition",
    "Config",
    "ConfigError",
    "Device",
    "Rule",
    "Scene",
    "Secrets",
    "example_path",
    "load_config",
    "parse_config",
]
