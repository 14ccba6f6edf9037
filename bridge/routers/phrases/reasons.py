"""Words beside an order that we do not know, but that cannot change it: a reason, or a name.

What is dropped here makes the order wait for a yes, unless it switches off or is about lights.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from typing import get_args

from bridge.commands import Language
from bridge.routers.phrases.clauses import NAMES, THINGS, has_verb
from bridge.routers.phrases.courtesy import trim
from bridge.routers.phrases.lexer import TIME_ROLES, Lexer, Token
from bridge.routers.phrases.remarks import COMPLAINT
from bridge.routers.phrases.roles import Role
from bridge.routers.phrases.sentences import LONGEST, load_forms
from bridge.routers.phrases.vocabulary import expand, load_vocabulary, word_lists

# Any of these in a reason could change when, or whether, the order holds.
_WEIGHTY = (
    TIME_ROLES
    | {Role.NUMBER, Role.COUNT, Role.CONDITION, Role.QUOTE, Role.BUT, Role.THEN, Role.EXCEPT}
    | {Role.MARK, Role.EXCEPTED, Role.REPORTED}
)
_WEIGHTY_AFTER = _WEIGHTY | {
    Role.AND,
    Role.PAUSE,
    Role.QUESTION,
    Role.BEFORE_DURATION,
    Role.BEFORE_DELAY,
}
_AIMS = THINGS | {Role.LUMINOUS}
_OPENS_ORDER = frozenset({Role.VERB, Role.PLEASE, Role.REQUEST, Role.WISH})
_NAME = re.compile("[a-zA-Z]{3,8}(?<![sS])(?<!ed)(?<!ing)|[\u30a1-\u30ff―]{2,5}")


def without_reason(
    text: str, tokens: list[Token], lexer: Lexer, language: Language
) -> Iterator[tuple[list[Token], str]]:
    """The order and its reason: "… because I am off", "it has finished, so …", …ので…."""
    start = next((at for at, token in enumerate(tokens) if Role.REASON in token.roles), 0)
    order, reason = tokens[:start], tokens[start + 1 :]
    while order and Role.PAUSE in order[-1].roles:
        order = order[:-1]
    denies = any(Role.NEGATION in t.roles and Role.LACK not in t.roles for t in reason)
    if order and not denies and _stands_apart(order, reason, _WEIGHTY_AFTER):
        yield order, text[tokens[start].start : tokens[-1].end]
    for form in load_forms(language).reasons if len(text) <= LONGEST else ():
        for holes in form.fillings(text.rstrip(" .!。")):
            order = trim(lexer.tokens(holes["order"], language))
            said = text.replace(holes["order"], "", 1).strip(" ,.!、。-")
            others = " ".join(words for name, words in holes.items() if name != "order")
            reason = lexer.tokens(others, language)
            trails = not text.rstrip(" .!。").endswith(holes["order"])
            denies = any(Role.NEGATION in t.roles and Role.LACK not in t.roles for t in reason)
            if "thing" in holes:  # what "it" is
                order = [*lexer.tokens(holes["thing"], language), COMPLAINT, *order]
            if not (trails and denies) and _stands_apart(order, reason, _WEIGHTY):
                yield order, said


def _stands_apart(order: list[Token], reason: list[Token], weighty: frozenset[Role]) -> bool:
    present = {role for token in order for role in token.roles}
    # In "turn on the light so I can see the garden" the reason may say which light.
    named = not NAMES.isdisjoint(present) or not present.isdisjoint((Role.ALL, Role.EVERYTHING))
    said = " ".join(token.text.lower() for token in reason)
    says_which = not named and bool(
        any(not NAMES.isdisjoint(token.roles) for token in reason) or _places().search(said)
    )
    plain = all(weighty.isdisjoint(token.roles) for token in reason if not _is_fragment(token))
    to_self = Role.PLAIN in present or Role.INTENT in present
    # "Lights on because of the cat" has no verb, and explains a fact.
    ordered = has_verb(order) and not _AIMS.isdisjoint(present)
    return ordered and plain and not says_which and not to_self


@cache
def _places() -> re.Pattern[str]:
    """A word that may say where, in either language."""
    words = (
        word
        for language in get_args(Language)
        for word in expand(word_lists(language)["elsewhere"])
    )
    return re.compile("|".join((r"\b(?:in|at) (?:the|my|our) ", "にいる", *words)))


def _is_fragment(token: Token) -> bool:
    """One kana that happens to be a word, in the middle of unknown ones, is none."""
    return len(token.text) == 1 and "\u3041" <= token.text <= "\u30ff"


def without_name(tokens: list[Token], language: Language) -> list[Token]:
    """What follows a name that the bot is called by: "hey hal, lights off". Empty if none does."""
    start = int(bool(tokens) and Role.GREETING in tokens[0].roles)
    if len(tokens) < start + 3 or Role.UNKNOWN not in tokens[start].roles:
        return []
    name, after = tokens[start : start + 2]
    apart = Role.PAUSE in after.roles or after.start > name.end
    opens = (
        Role.PAUSE in after.roles
        or not name.text.isascii()
        or not _OPENS_ORDER.isdisjoint(after.roles)
    )
    if not (apart and opens and _NAME.fullmatch(name.text)):
        return []
    slip = get_close_matches(
        name.text.lower(), _weighty_words(language, name.text[0].lower()), 1, 0.7
    )
    return [] if slip else tokens[start + 1 :]


@cache
def _weighty_words(language: Language, initial: str) -> list[str]:
    weighty = _WEIGHTY | {Role.NEGATION, Role.PAST, Role.QUESTION}
    words = [word for word, role, _ in load_vocabulary(language).entries if role in weighty]
    words += expand(word_lists(language)["elsewhere"])
    return [word for word in words if word[:1] == initial and " " not in word]
