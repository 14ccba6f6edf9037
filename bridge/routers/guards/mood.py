"""Messages that are no order at all: prohibitions, questions, conditions and reports."""

from collections.abc import Iterator
from itertools import pairwise

from bridge.commands import Note
from bridge.routers.guards.message import DEVICE_ROLES, NAME_ROLES, Clause, Message, has

_OPENERS = ("greeting", "name", "filler", "emoji")
_CLOSERS = ("pause", "mark", "tag", "emoji")


def mood_doubts(message: Message) -> Iterator[Note]:
    clauses = message.clauses
    polite = any(clause.has("request", "please") for clause in clauses)
    if any(map(_forbids, clauses)):
        yield Note("doubt_prohibition")
    elif any(_asks(clause, polite) for clause in clauses):
        yield Note("doubt_question")
    elif any(map(_supposes, clauses)):
        yield Note("doubt_condition")
    elif _reports(clauses):
        yield Note("doubt_report")


def _forbids(clause: Clause) -> bool:
    """Any negation does, but for a complaint that touches no device: "I can't read"."""
    negations = [t for t in clause.tokens if has(t, "negation") and not has(t, *NAME_ROLES)]
    if not negations:
        return False
    complaint = (
        all(has(token, "lack") for token in negations)
        and clause.tokens[0] not in negations
        and not clause.has(*DEVICE_ROLES, "scene", "pin", "brand", "stock", "job")
        and (clause.verb is None or clause.verb.roles["verb"].alone == "show")
    )
    return not complaint


def _asks(clause: Clause, polite: bool) -> bool:
    words = [token for token in clause.tokens if not has(token, *_CLOSERS)]
    if not words:
        return clause.has("mark") and not polite
    if clause.says("asks") or (clause.action == "show" and clause.has("state", *DEVICE_ROLES)):
        return True
    if clause.has("mark") and (not polite or clause.says("copula", "stative")):
        return not clause.has("request")
    if clause.verb_last:
        # か and なん also turn up inside words, so only their place makes them a question.
        last = words[-1]
        asker = has(last, "question") or any(len(t.text) > 2 for t in words if has(t, "question"))
        # ヒーターついてる asks without any mark.
        bare_state = has(last, "stative") and not clause.has("unknown")
        return asker or (bare_state and clause.has(*DEVICE_ROLES, "kind"))
    first = next((token for token in words if not has(token, *_OPENERS)), words[0])
    return has(first, "question", "copula") and not has(first, "request", *NAME_ROLES)


def _supposes(clause: Clause) -> bool:
    # まで is "until", but 50%まで is a level.
    first = has(clause.tokens[0], "condition")
    return first or any(
        has(token, "condition")
        and not has(token, *NAME_ROLES)
        and not (has(token, "after_value") and has(before, "slot", "number"))
        for before, token in pairwise(clause.tokens)
    )


def _reports(clauses: list[Clause]) -> bool:
    """Something was done or said, and nothing is ordered: not "I left it on, kill it"."""

    def past(clause: Clause) -> bool:
        # "I want it switched off" and "it should be closed" have a participle, and no past.
        marks = [t for t in clause.tokens if has(t, "past") and not has(t, *NAME_ROLES)]
        led_by_verb = clause.verb is not None and clause.verb not in marks
        participles = not clause.verb_last and (led_by_verb or clause.has("passive"))
        return any(not (participles and has(token, "verb")) for token in marks)

    def about_a_device(clause: Clause) -> bool:
        switched = not {"on", "off"}.isdisjoint(clause.values("state"))
        return bool(clause.verb) or switched or clause.has(*DEVICE_ROLES)

    told = [clause for clause in clauses if past(clause)]
    ordered = any(clause.orders and not past(clause) for clause in clauses)
    quoted = any(clause.has("quote") for clause in clauses)
    return (bool(told) and quoted) or (any(map(about_a_device, told)) and not ordered)
