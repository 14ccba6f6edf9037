"""Each safeguard, and how to take it out: a simulation that would not miss one proves little."""

from contextlib import AbstractContextManager
from typing import Any
from unittest.mock import patch

SAFEGUARDS: dict[str, tuple[str, Any]] = {}


def without(safeguard: str) -> AbstractContextManager[object]:
    return patch(*SAFEGUARDS[safeguard])
