"""What surrounds an order and changes nothing: greetings, the bot's name, emoji."""

from bridge.routers.phrases.clauses import NAMES, NOUNS, THINGS
from bridge.routers.phrases.lexer import TIME_ROLES, Token

_NAME = frozenset({"name"})
# Any of these in a reason could change when, or whether, the order holds.
_WEIGHTY = (
    TIME_ROLES
    | {"number", "condition", "question", "quote", "and", "but", "then", "pause"}
    | {"before_duration", "before_delay", "before_clock", "before_amount", "except"}
)
_OPENERS = frozenset({"greeting", "name", "aside", "pause"})


def trim(tokens: list[Token]) -> list[Token]:
    tokens = _without_quotes(_without_emoji(tokens))
    tokens = _without_reason(tokens)
    if len(tokens) > 2 and "please" in tokens[0].roles and is_only(tokens[1], _NAME):
        tokens = [tokens[0], *tokens[2:]]
    corrects = len(tokens) > 2 and "correction" in tokens[0].roles and "pause" in tokens[1].roles
    if corrects and any("verb" in t.roles and THINGS.isdisjoint(t.roles) for t in tokens[2:]):
        tokens = tokens[2:]  # "no, turn off the pump"
    start, stop = 0, len(tokens)
    while start < stop and is_only(tokens[start], _OPENERS):
        start += 1
    while start < stop and "pause" in tokens[stop - 1].roles:
        stop -= 1
    tokens = tokens[start:stop]
    for at in range(len(tokens) - 1, max(len(tokens) - 4, 1), -1):
        if is_only(tokens[at], _NAME) and not _awaits_object(tokens[:at]):
            return tokens[:at] + tokens[at + 1 :]
        if tokens[at].roles.keys().isdisjoint({"please", "thanks", "mark", "pause"}):
            break
    return tokens


def is_only(token: Token, roles: frozenset[str]) -> bool:
    """Whether it has one of those roles, and is not also a configured name."""
    return not roles.isdisjoint(token.roles) and NAMES.isdisjoint(token.roles)


def _without_emoji(tokens: list[Token]) -> list[Token]:
    """A picture may stand for a word, as in "turn on 💡" and "the 🐟 light". Then it stays."""
    if not any("emoji" in token.roles for token in tokens):
        return tokens
    words = [token for token in tokens if "emoji" not in token.roles]
    aimed = any("pronoun" in word.roles or not NOUNS.isdisjoint(word.roles) for word in words)
    kept = []
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        if is_only(token, frozenset({"emoji"})):
            inside = before and after and not (NOUNS | {"of", "object"}).isdisjoint(after.roles)
            joined = before and not before.roles.keys().isdisjoint({"and", "with", "except"})
            if token.roles["emoji"] == "mood" or (aimed and not inside and not joined):
                continue
        kept.append(token)
    return kept


def _without_reason(tokens: list[Token]) -> list[Token]:
    """The end of "turn on the plug to charge my phone" may hold words that we do not know."""
    start = next((at for at, token in enumerate(tokens) if "reason" in token.roles), 0)
    reason = [token.roles for token in tokens[start + 1 :]]
    if reason and "pause" in reason[-1]:
        reason.pop()
    before = {role for token in tokens[:start] for role in token.roles}
    # "Lights on because of the cat" has no verb, and explains a fact.
    verb = any("verb" in token.roles and THINGS.isdisjoint(token.roles) for token in tokens[:start])
    # In "turn on the light so I can see the garden" the reason may say which light.
    names = any(not NAMES.isdisjoint(roles) for roles in reason) and NAMES.isdisjoint(before)
    if (
        not verb
        or names
        or before.isdisjoint(THINGS | {"pronoun", "luminous"})
        or any(
            not _WEIGHTY.isdisjoint(roles) or ("negation" in roles and "lack" not in roles)
            for roles in reason
        )
    ):
        return tokens
    return tokens[:start]


def _without_quotes(tokens: list[Token]) -> list[Token]:
    """Quotes around a name alone are no quotation."""
    quotes = {
        side
        for at in range(1, len(tokens) - 1)
        if "quote" in tokens[at - 1].roles
        and "quote" in tokens[at + 1].roles
        and not tokens[at].roles.keys().isdisjoint({"device", "room", "scene"})
        and len(tokens) > 3
        for side in (at - 1, at + 1)
    }
    return [token for at, token in enumerate(tokens) if at not in quotes]


def _awaits_object(tokens: list[Token]) -> bool:
    """In "turn off alexa" the name is not being called."""
    last = tokens[-1].roles
    if "state" in last:
        return "verb" in tokens[-2].roles and "head" not in tokens[-2].roles
    return "pronoun" not in last and not last.keys().isdisjoint({"determiner", "of", "and"})
