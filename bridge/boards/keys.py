"""Every key and broker password, derived from the one PINTALK_SECRET.

Flashed boards hold what these functions return, so their results may never change.
"""

import hmac
import logging

from bridge.config import Secrets

log = logging.getLogger(__name__)


def bridge_secret(secrets: Secrets) -> str:
    """PINTALK_SECRET. A missing one is generated, aloud: it may only have been left behind."""
    if secrets.get("PINTALK_SECRET") is None:
        log.warning(
            "There was no PINTALK_SECRET, so a new one goes into %s. Wi-Fi boards that were "
            "flashed with another will be refused: copy that .env here, or flash them again.",
            secrets.path or "memory",
        )
    return secrets.ensure("PINTALK_SECRET")


def board_key(secret: str, board: str) -> bytes:
    """What a board's frames are signed with."""
    return _derive(secret, "key", board)


def broker_password(secret: str, user: str) -> str:
    return _derive(secret, "password", user)[:16].hex()


def client_id(secret: str, board: str) -> str:
    """Stable, unlike any other set-up's, and within the 23 characters that all brokers take."""
    return "pintalk" + _derive(secret, "client", board)[:8].hex()


def _derive(secret: str, purpose: str, name: str) -> bytes:
    return hmac.digest(secret.encode(), f"pintalk {purpose} {name}".encode(), "sha256")
