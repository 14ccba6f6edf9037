"""What surrounds an order and changes nothing: greetings, the bot's name, emoji."""

from bridge.routers.phrases.clauses import NAMES, NOUNS, has_verb
from bridge.routers.phrases.lexer import Token, any_has
from bridge.routers.phrases.roles import Role

_NAME = frozenset({Role.NAME})
_OPENERS = frozenset({Role.GREETING, Role.NAME, Role.ASIDE, Role.PAUSE})
_AROUND = _OPENERS | {Role.EMOJI, Role.QUOTE, Role.INTERJECTION}


def trim(tokens: list[Token]) -> list[Token]:
    if not any_has(tokens, _AROUND):
        return tokens
    tokens = _without_quotes(_without_emoji(tokens))
    if len(tokens) > 2 and Role.PLEASE in tokens[0].roles and is_only(tokens[1], _NAME):
        tokens = [tokens[0], *tokens[2:]]
    corrects = (
        len(tokens) > 2 and Role.CORRECTION in tokens[0].roles and Role.PAUSE in tokens[1].roles
    )
    if corrects and has_verb(tokens[2:]):
        tokens = tokens[2:]  # "no, turn off the pump"
    start, stop = 0, len(tokens)
    # "Oops, turn it off" is an order, but "oops, heater off" tells what has happened.
    openers = _OPENERS | {Role.INTERJECTION} if _exclaims_and_urges(tokens) else _OPENERS
    while start < stop and is_only(tokens[start], openers):
        start += 1
    while start < stop and Role.PAUSE in tokens[stop - 1].roles:
        stop -= 1
    tokens = tokens[start:stop]
    for at in range(len(tokens) - 1, max(len(tokens) - 4, 1), -1):
        if is_only(tokens[at], _NAME) and not _awaits_object(tokens[:at]):
            return tokens[:at] + tokens[at + 1 :]
        if tokens[at].roles.keys().isdisjoint({Role.PLEASE, Role.THANKS, Role.MARK, Role.PAUSE}):
            break
    return tokens


def _exclaims_and_urges(tokens: list[Token]) -> bool:
    return any(Role.INTERJECTION in token.roles for token in tokens[:3]) and (
        has_verb(tokens) or any(Role.PLEASE in token.roles for token in tokens)
    )


def is_only(token: Token, roles: frozenset[str]) -> bool:
    """Whether it has one of those roles, and is not also a configured name."""
    return not roles.isdisjoint(token.roles) and NAMES.isdisjoint(token.roles)


def _without_emoji(tokens: list[Token]) -> list[Token]:
    """A picture may stand for a word, as in "turn on 💡" and "the 🐟 light". Then it stays."""
    if not any(Role.EMOJI in token.roles for token in tokens):
        return tokens
    words = [token for token in tokens if Role.EMOJI not in token.roles]
    aimed = any(Role.PRONOUN in word.roles or not NOUNS.isdisjoint(word.roles) for word in words)
    kept = []
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        if is_only(token, frozenset({Role.EMOJI})):
            inside = (
                before and after and not (NOUNS | {Role.OF, Role.OBJECT}).isdisjoint(after.roles)
            )
            joined = before and not before.roles.keys().isdisjoint(
                {Role.AND, Role.WITH, Role.EXCEPT}
            )
            if token.roles[Role.EMOJI] == "mood" or (aimed and not inside and not joined):
                continue
        kept.append(token)
    return kept


def _without_quotes(tokens: list[Token]) -> list[Token]:
    """Quotes around a name alone are no quotation."""
    quotes = {
        side
        for at in range(1, len(tokens) - 1)
        if Role.QUOTE in tokens[at - 1].roles
        and Role.QUOTE in tokens[at + 1].roles
        and not tokens[at].roles.keys().isdisjoint({Role.DEVICE, Role.ROOM, Role.SCENE})
        and len(tokens) > 3
        for side in (at - 1, at + 1)
    }
    return [token for at, token in enumerate(tokens) if at not in quotes]


def _awaits_object(tokens: list[Token]) -> bool:
    """In "turn off alexa" the name is not being called."""
    last = tokens[-1].roles
    if Role.STATE in last:
        return Role.VERB in tokens[-2].roles and Role.HEAD not in tokens[-2].roles
    return Role.PRONOUN not in last and not last.keys().isdisjoint(
        {Role.DETERMINER, Role.OF, Role.AND}
    )
