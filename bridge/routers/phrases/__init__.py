"""Offline English and Japanese.

    text -> lexer -> quantities -> clauses -> sentence -> orders, reads -> plans

The words are data (`words/`), the names come from the config, and the grammar knows only roles.
"""

from bridge.routers.phrases.lexer import TIME_ROLES, Lexer, Token
from bridge.routers.phrases.roles import Role
from bridge.routers.phrases.router import Phrases

__all__ = ["TIME_ROLES", "Lexer", "Phrases", "Role", "Token"]
