"""Offline English and Japanese.

    text -> lexer -> quantities -> clause_reader, sentence -> orders, reads -> plans
                                                              (actions, targets, timing, steps)
    text -> templates -> holes          whole sentences: jobs, rules, boards, a plugin's

`grammar.py` tries the readings in order. The words are data (`words/`), the names come from the
config, and the grammar knows only roles.
"""

from bridge.routers.phrases.lexer import TIME_ROLES, Lexer, Token
from bridge.routers.phrases.roles import Role
from bridge.routers.phrases.router import Phrases

__all__ = ["TIME_ROLES", "Lexer", "Phrases", "Role", "Token"]
