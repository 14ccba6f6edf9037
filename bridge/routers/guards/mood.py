"""Messages that are no order at all: prohibitions, questions, conditions and reports."""

from collections.abc import Iterator

from bridge.commands import Note
from bridge.routers.guards.message import DEVICE_ROLES, NAME_ROLES, Clause, Message, has

_OPENERS = ("greeting", "name", "filler")
_SWITCHED = ("on", "off", "open", "close", "lock", "unlock")


def mood_doubts(message: Message) -> Iterator[Note]:
    clauses = message.clauses
    polite = any(clause.has("request", "please") for clause in clauses)
    if any(map(_forbids, clauses)) or _takes_back(clauses):
        yield Note("doubt_prohibition")
    elif any(_asks(clause, polite) for clause in clauses) or _only_states(clauses):
        yield Note("doubt_question")
    elif any(map(_supposes, clauses)):
        yield Note("doubt_condition")
    elif _reports(clauses) or _quotes_a_verb(message):
        yield Note("doubt_report")


def _forbids(clause: Clause) -> bool:
    """Any negation does, but for a complaint that touches no device: "I can't read"."""
    negations = [t for t in clause.tokens if has(t, "negation") and not has(t, *NAME_ROLES)]
    if not negations:
        return False
    complaint = (
        all(has(token, "lack") for token in negations)
        and clause.tokens[0] not in negations
        and not clause.has(
            *DEVICE_ROLES, "scene", "pin", "brand", "stock", "job", "ongoing", "wish"
        )
        and (clause.verb is None or clause.verb.roles["verb"].alone == "show")
    )
    return not complaint


def _takes_back(clauses: list[Clause]) -> bool:
    """An order, and then "wait" or "forget it"."""
    last = [clause.words for clause in clauses if clause.words][1:][-1:]
    return any(all(has(t, "no") and not has(t, "verb") for t in words) for words in last)


def _asks(clause: Clause, polite: bool) -> bool:
    words = [token for token in clause.words if not has(token, *_OPENERS)] or clause.words
    if not words:
        return clause.has("mark") and not polite
    marked = clause.has("mark") and not clause.has("request")
    if marked and (not polite or clause.says("copula", "stative")):
        return True
    if has(words[0], "asks") and words[1:] and has(words[1], "indefinite"):
        return False  # "what a scorcher"
    if clause.says("asks") or (clause.action == "show" and clause.has("state", *DEVICE_ROLES)):
        return True
    if clause.verb_last:
        # か and なん also turn up inside words, so only their place makes them a question.
        long = any(len(token.text) > 2 for token in words if has(token, "question"))
        return long or has(words[-1], "question")
    return has(words[0], "question", "copula") and not has(words[0], "request", *NAME_ROLES)


def _only_states(clauses: list[Clause]) -> bool:
    """Questions that lack their form: "pump still running", "confirm the pump is on"."""

    def states(clause: Clause) -> bool:
        if clause.orders or not clause.has(*DEVICE_ROLES, "kind"):
            return False
        words = [token for token in clause.words if has(token, "state") or not has(token, "of")]
        if not words or (clause.verb_last and clause.has("unknown")):
            return False
        ending = words if clause.verb_last else words[-1:]
        switched = clause.has("copula") and any(t.roles.get("state") in _SWITCHED for t in ending)
        return switched or has(words[-1], "stative", "report")

    # Another clause may give a reason to act: "the fan is on and I'm freezing".
    telling = [c for c in clauses if c.has("unknown", "aside", "verb", "kind", *DEVICE_ROLES)]
    return bool(telling) and all(map(states, telling))


def _supposes(clause: Clause) -> bool:
    tokens = clause.tokens
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        # まで is "until", but 50%まで is a level.
        level = before and has(token, "after_value") and has(before, "slot", "number")
        if has(token, "condition") and not has(token, *NAME_ROLES) and not level:
            return True
        # "After the heater stops" and "once it's dry", where no time or count follows.
        waits = token.roles.keys() == {"before_delay"} or token.roles.get("slot") == ("times", 1)
        if waits and after and has(after, "determiner", "pronoun"):
            return True
    return False


def _reports(clauses: list[Clause]) -> bool:
    """Something was done or said, and nothing is ordered: not "I left it on, kill it"."""

    def past(clause: Clause) -> bool:
        # "I want it switched off" and "it should be closed" have a participle, and no past.
        marks = [t for t in clause.tokens if has(t, "past") and not has(t, *NAME_ROLES)]
        led_by_verb = clause.verb is not None and clause.verb not in marks
        participles = not clause.verb_last and (led_by_verb or clause.has("passive"))
        return any(not (participles and has(token, "verb")) for token in marks)

    def about_a_device(clause: Clause) -> bool:
        switched = any(state in _SWITCHED for state in clause.values("state"))
        return bool(clause.verb) or switched or clause.has(*DEVICE_ROLES)

    told = [clause for clause in clauses if past(clause)]
    ordered = any(clause.orders and not past(clause) for clause in clauses)
    return any(map(about_a_device, told)) and not ordered


def _quotes_a_verb(message: Message) -> bool:
    """Quotes around a name are harmless. Around an order, they make it someone else's."""
    quoted = False
    for token in message.tokens:
        quoted ^= has(token, "quote")
        if (
            quoted
            and has(token, "verb", "state")
            and not has(token, "kind", "position", *NAME_ROLES)
        ):
            return True
    return False
