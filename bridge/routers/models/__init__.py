"""Routers that ask a language model. They share one prompt, and trust nothing in the answer."""

from typing import TYPE_CHECKING

from bridge.commands import Catalog
from bridge.config import Config, Secrets
from bridge.routers.models.answer import read_answer

if TYPE_CHECKING:
    from bridge.routers.models.base import ModelRouter

__all__ = ["default_models", "model_router", "read_answer"]

# Not OPENAI_API_KEY: one that happens to be in the environment must send no chat anywhere.
_SWITCHES = {"dify": "DIFY_API_KEY", "openai": "OPENAI_MODEL"}


def default_models(secrets: Secrets) -> tuple[str, ...]:
    """The model routers that are used when `router.order` is not given."""
    return tuple(name for name, setting in _SWITCHES.items() if secrets.get(setting))


def model_router(name: str, catalog: Catalog, config: Config, secrets: Secrets) -> "ModelRouter":
    """Raises `ConfigError` if a setting is missing or malformed. Contacts nothing."""
    # Imported here, so that a set-up without a model never loads httpx.
    from bridge.routers.models.dify import Dify
    from bridge.routers.models.openai import OpenAI

    return {"dify": Dify, "openai": OpenAI}[name](catalog, config, secrets)
