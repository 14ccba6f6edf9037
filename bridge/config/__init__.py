"""`devices.yaml` and `.env`, read and checked."""

from bridge.config.load import ConfigError, example_path, load_config, parse_config
from bridge.config.model import Board, Config, Device, Rule, Scene
from bridge.config.secrets import Secrets

__all__ = [
    "Board",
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
