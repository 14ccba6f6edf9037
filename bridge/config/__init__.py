"""`devices.yaml` and `.env`, read and checked."""

from bridge.config.automation import Condition, Rule, Scene
from bridge.config.declarations import BUILTIN
from bridge.config.examples import example_path
from bridge.config.load import load_config, parse_config
from bridge.config.model import Config
from bridge.config.secrets import Secrets
from bridge.devices import Board, Device
from bridge.forms.errors import ConfigError

__all__ = [
    "BUILTIN",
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
