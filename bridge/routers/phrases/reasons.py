"""Words beside an order that we do not know, but that cannot change it: a reason, or a name.

Beside such words, only an order that switches off or is about lights runs at once.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple, get_args

from bridge.commands import Language
from bridge.routers.phrases.clauses import NAMES, THINGS, has_verb
from bridge.routers.phrases.courtesy import trim
from bridge.routers.phrases.lexer import TIME_ROLES, Lexer, Token
from bridge.routers.phrases.remarks import COMPLAINT
from bridge.routers.phrases.roles import Role
from bridge.routers.phrases.templates import load_forms
from bridge.routers.phrases.vocabulary import expand, load_vocabulary, word_lists

# Any of these in a reason could change when, or whether, the order holds.
_WEIGHTY = (
    TIME_ROLES
    | {Role.NUMBER, Role.COUNT, Role.CONDITION, Role.QUOTE, Role.BUT, Role.THEN, Role.EXCEPT}
    | {Role.MARK, Role.EXCEPTED, Role.REPORTED, Role.SIDE, Role.ORDINAL}
)
_WEIGHTY_AFTER = _WEIGHTY | {
    Role.AND,
    Role.PAUSE,
    Role.QUESTION,
    Role.BEFORE_DURATION,
    Role.BEFORE_DELAY,
}
_AIMS = THINGS | {Role.LUMINOUS}
_OPENS_ORDER = frozenset({Role.VERB, Role.PLEASE, Role.REQUEST, Role.WISH, Role.GREETING})
_SUSPECT = frozenset({Role.COUNT, Role.REPORTED, Role.SIDE})
_OTHER_FORMS = frozenset({Role.PAST, Role.ONGOING})
_REPLIES = frozenset({Role.NO, Role.CORRECTION, Role.QUESTION})
_NAME = re.compile("[a-zA-Z]{3,8}(?<![sS])(?<!ed)(?<!ing)|[\u30a1-\u30ff―]{2,5}")


class Reasoned(NamedTuple):
    order: list[Token]
    reason: str
    suspect: bool
    """It has a word that may make it a condition: "… once it gets cold"."""


def without_reason(text: str, tokens: list[Token]) -> Reasoned | None:
    """The order, and the reason that follows it: "… because I am off", "… to cool the printer"."""
    start = next((at for at, token in enumerate(tokens) if Role.REASON in token.roles), 0)
    order, reason = trim(tokens[:start]), tokens[start + 1 :]
    if order and _stands_apart(order, reason, _WEIGHTY_AFTER - _SUSPECT, trails=True):
        suspect = any(not _SUSPECT.isdisjoint(token.roles) for token in reason)
        return Reasoned(order, text[tokens[start].start : tokens[-1].end], suspect)
    return None


def without_remark(
    text: str, lexer: Lexer, language: Language
) -> Iterator[tuple[list[Token], bool]]:
    """The order beside an unknown remark, and whether it may only be about lights."""
    text = text.rstrip(" .!。")
    for form, holes in load_forms(language).reasons.fitting(text, most=16):
        order = trim(lexer.tokens(holes["order"], language))
        if not _urges(order) or any(Role.UNKNOWN in token.roles for token in order):
            continue
        said = " ".join(words for name, words in holes.items() if name != "order")
        trails = text.startswith(holes["order"])
        remark = lexer.tokens(said, language)
        before = lexer.tokens(text.removesuffix(holes["order"]), language) if not trails else ()
        if any(Role.NEGATION in t.roles and Role.LACK not in t.roles for t in before):
            continue  # a form may cut a word in two: 換気扇じゃない、止めて
        if trails and Role.COUNT in order[-1].roles:  # "blink it once I'm home"
            continue
        if form.any_remark and not _is_statement(remark, trails=trails):
            continue
        # "Turn off the fan, I mean the heater"
        if trails and any(not THINGS.isdisjoint(token.roles) for token in remark):
            continue
        if trails and any(Role.ALL in t.roles or Role.EVERYTHING in t.roles for t in order):
            continue  # it may be an exception
        if "thing" in holes:  # what "it" is
            order = [*lexer.tokens(holes["thing"], language), COMPLAINT, *order]
        if _stands_apart(order, remark, _WEIGHTY, trails=trails):
            yield order, form.lights_only


def _urges(order: list[Token]) -> bool:
    """With no verb and no "please", "lights on because of the cat" only explains a fact."""
    asks = len(order) > 2 and Role.PLACE in order[-1].roles  # ファンはオフで
    return has_verb(order) or asks or any(Role.PLEASE in token.roles for token in order)


def _is_statement(remark: list[Token], *, trails: bool) -> bool:
    """Not a name, another order, or a phrase such as "to reset it"."""
    first = remark[0].roles if remark else {}
    opens = Role.OF in first or (Role.VERB in first and _OTHER_FORMS.isdisjoint(first))
    asks = any(not _REPLIES.isdisjoint(token.roles) for token in remark)
    # After an order it might add to it: "…, the drill too".
    tells = not trails or any(Role.COPULA in t.roles or Role.ONGOING in t.roles for t in remark)
    return len(remark) > 1 and tells and not opens and not asks


def _stands_apart(
    order: list[Token], reason: list[Token], weighty: frozenset[Role], *, trails: bool
) -> bool:
    present = {role for token in order for role in token.roles}
    if not _urges(order) or _AIMS.isdisjoint(present) or present & {Role.PLAIN, Role.INTENT}:
        return False
    words = [token.roles for token in reason if not _is_fragment(token)]
    if any(not weighty.isdisjoint(roles) for roles in words):
        return False
    if any(Role.NEGATION in roles and Role.LACK not in roles for roles in words):
        return False
    if trails and any(Role.NEGATION in roles for roles in (*words[:1], *words[-1:])):
        return False  # "…, not really"
    if not NAMES.isdisjoint(present) or present & {Role.ALL, Role.EVERYTHING}:
        return True
    # In "turn on the light so I can see the garden" the reason may say which light.
    said = " ".join(token.text.lower() for token in reason)
    return all(NAMES.isdisjoint(roles) for roles in words) and not _places().search(said)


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
        or not after.text.isascii()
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
