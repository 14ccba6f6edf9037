"""The accounts and access rules of the embedded broker, in Mosquitto's file formats."""

import hashlib
import os
from base64 import b64encode
from collections.abc import Iterable

from bridge.boards.topics import BRIDGE_USER, Login, down_topic, up_topic

_ROUNDS = 101  # Mosquitto's own. The passwords are random, so more would only slow each login.


def password_file(logins: Iterable[Login]) -> str:
    return "".join(f"{login.user}:{_hashed(login.password or '')}\n" for login in logins)


def acl_file(logins: Iterable[Login], *, others: bool = False) -> str:
    """With `others`, the bridge also talks to gear or Home Assistant, on topics of theirs."""
    rules = []
    for login in logins:
        if login.user == BRIDGE_USER:
            read, write = ("#", "#") if others else (up_topic("+"), down_topic("+"))
        else:
            read, write = down_topic(login.user), up_topic(login.user)
        rules.append(f"user {login.user}\ntopic read {read}\ntopic write {write}\n")
    return "\n".join(rules)


def _hashed(password: str) -> str:
    salt = os.urandom(12)
    digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, _ROUNDS)
    return f"$7${_ROUNDS}${b64encode(salt).decode()}${b64encode(digest).decode()}"
