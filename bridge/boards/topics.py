"""Who is who on a broker: user names, logins and topics."""

from dataclasses import dataclass, field
from urllib.parse import quote

from bridge.boards.keys import broker_password
from bridge.config import Config, Secrets

BRIDGE_USER = "pintalk@bridge"  # `user_of` escapes "@", so no board can have this name


@dataclass(frozen=True)
class Login:
    user: str
    password: str | None = field(repr=False)


def user_of(board: str) -> str:
    """A board's name, made safe as a user name and as one level of a topic."""
    return quote(board, safe="")


def down_topic(user: str) -> str:
    """From the bridge to a board."""
    return f"pintalk/{user}/down"


def up_topic(user: str) -> str:
    return f"pintalk/{user}/up"


def own_login(secret: str, user: str) -> Login:
    return Login(user, broker_password(secret, user))


def all_logins(config: Config, secret: str) -> list[Login]:
    """The bridge's and each MQTT board's."""
    boards = [user_of(name) for name, board in config.boards.items() if board.link == "mqtt"]
    return [own_login(secret, user) for user in (BRIDGE_USER, *boards)]


def shared_login(config: Config, secrets: Secrets) -> Login | None:
    """The one account that the user has on an outside broker, for the bridge and boards alike."""
    user = secrets.get("MQTT_USERNAME")
    return Login(user, secrets.get("MQTT_PASSWORD")) if user and config.mqtt.url else None
