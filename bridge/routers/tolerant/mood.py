"""What each clause does, and for an order, which action it asks for."""

from collections.abc import Sequence
from itertools import pairwise

from bridge.routers.phrases import Role, Token
from bridge.routers.phrases.vocabulary import Verb
from bridge.routers.tolerant.clauses import Clause, Mood, is_bare_verb
from bridge.routers.tolerant.cues import Cues
from bridge.routers.tolerant.spans import NO_WORD, Span, has

_OPENERS = frozenset(
    {
        *(Role.GREETING, Role.NAME, Role.FILLER, Role.PLEASE, Role.REQUEST, Role.WISH),
        *(Role.NOW, Role.THANKS, Role.PAUSE, Role.EMOJI, Role.THEN, Role.AND),
    }
)
_SWITCHES = ("on", "off", "open", "close")
_SIDES = dict.fromkeys(("on", "run", "open"), True) | dict.fromkeys(("off", "stop", "close"), False)
_LOOKS = ("show", "chart")
_TIMES = ("for", "span", "within")
_NOT_VALUES = (
    *_TIMES,
    "after",
    "at",
    "since",
    "old",
    "until",
    "also_at",
    "sun",
    "date",
    "interval",
    "fade",
)


def read_moods(clauses: Sequence[Clause], cues: Cues, *, verb_last: bool) -> None:
    for clause in clauses:
        clause.body = clause.start if verb_last else _body(clause, cues)
        clause.mood = _mood(clause, cues, verb_last=verb_last)
    ordered = False
    for clause in clauses:
        if ordered and cues["takes_back"].search(clause.masked):
            clause.mood = Mood.FORBIDS
        ordered |= clause.mood is Mood.ORDER
    if len(clauses) > 1 and cues["speaker"].fullmatch(clauses[0].masked + clauses[0].after):
        clauses[0].mood = Mood.QUOTES
    # An order's form may be only borrowed: "I'll go out and turn it on", 窓を開けて寝た.
    for left, right in reversed([*pairwise(clauses)]) if verb_last else pairwise(clauses):
        tied, head = (left, right) if verb_last else (right, left)
        if tied.mood is Mood.ORDER and head.mood is not Mood.ORDER:
            joint = f"{left.masked}\0{right.before}\0{right.masked}{right.after}"
            if cues["shares_mood"].search(joint):
                tied.mood = Mood.REPORTS if head.mood is Mood.REMARK else head.mood
    for left, right in pairwise(clauses):
        if left.mood is not Mood.ORDER or right.mood not in (Mood.REMARK, Mood.REPORTS):
            continue
        sequel = f"{right.before} {right.masked}"
        if cues["likewise"].fullmatch(sequel):
            right.mood, right.action, right.loose = Mood.ORDER, left.action, True
            right.quantities = right.quantities or left.quantities
        elif cues["consequence"].match(sequel):  # "turn it on and the breaker trips"
            left.mood = Mood.SUPPOSES


def _body(clause: Clause, cues: Cues) -> int:
    at = clause.start
    times = (span for span in clause.quantities if _is_when(span))
    timed = {token.start for span in times for token in span.tokens}
    for token in clause.tokens:
        if token.start < at:
            continue
        rest = clause.masked_from(token.start)
        if cues["portion"].match(rest):
            return token.start
        if opener := cues["opener"].match(rest):
            at = token.start + opener.end()
        elif token.start in timed or (
            has(token, _OPENERS) and Role.VERB not in token.roles and rest[:1] != "§"
        ):
            at = token.end
        else:
            return token.start
    return clause.end


def _is_when(quantity: Span) -> bool:
    slots = [slot for slot, _ in quantity.values(Role.SLOT)]
    return all(slot in _NOT_VALUES or slot == "hour_or_level" for slot in slots)


def _mood(clause: Clause, cues: Cues, *, verb_last: bool) -> Mood:
    whole, body = clause.masked + "?" * clause.asked, clause.masked_from(clause.body)
    if cues["reason"].search(f"{clause.before}\0{clause.after}"):
        limits = cues["limits"].search(clause.before)
        return Mood.LIMITS if limits else _unless_supposed(clause, cues)
    if cues["quotes"].search(whole) or _quotes_a_verb(clause):
        return Mood.QUOTES
    if cues["wonders"].search(body + "?" * clause.asked):
        return Mood.WONDERS
    if cues["supposes"].search(cues["no_condition"].sub("", whole)):
        return Mood.SUPPOSES
    if cues["dismisses"].search(body) and not clause.asked:
        clause.action, clause.loose = "off", True
        return Mood.ORDER
    negated = any(Role.VERB in t.roles and Role.NEGATION in t.roles for t in clause.tokens)
    if cues["forbids"].search(cues["no_prohibition"].sub("", whole)) or (
        negated and not cues["ends_as_question"].search(whole)
    ):
        return Mood.FORBIDS
    if cues["asks"].search(body + "?" * clause.asked):
        return Mood.ASKS
    if not cues["reports"].search(body):
        ordered = _final_order(clause, cues) if verb_last else _leading_order(clause, cues)
        if ordered is not None:
            return ordered
    if cues["ends_as_question"].search(whole) and not clause.has(Role.REQUEST):
        return Mood.ASKS
    acts = clause.says(Role.VERB) or any(s in _SWITCHES for s in clause.values(Role.STATE))
    told = cues["reports"].search(body) or cues["tells"].search(body)
    return Mood.REPORTS if told and (acts or clause.things) else Mood.REMARK


def _unless_supposed(clause: Clause, cues: Cues) -> Mood:
    """A purpose may hide a condition: "to warm things up once it gets cold"."""
    supposed = cues["supposes"].search(cues["no_condition"].sub("", clause.masked))
    waits = supposed or clause.says(Role.VAGUE)
    return Mood.SUPPOSES if waits and cues["purpose"].search(clause.before) else Mood.REMARK


def _quotes_a_verb(clause: Clause) -> bool:
    """Quotes around a name are harmless. Around an order, they make it someone else's."""
    named = {token.start for mention in clause.mentions for token in mention.tokens}
    quoted = False
    for token in clause.tokens if clause.has(Role.QUOTE) else ():
        quoted ^= Role.QUOTE in token.roles
        if quoted and has(token, (Role.VERB, Role.STATE)) and token.start not in named:
            return True
    return False


def _free_words(clause: Clause) -> list[Token]:
    taken = {t.start for span in (*clause.mentions, *clause.quantities) for t in span.tokens}
    return [t for t in clause.tokens if t.start >= clause.body and t.start not in taken]


def _implied(clause: Clause) -> str:
    """The action that a quantity or a name stands for: "fan to 50", "mister 30 seconds"."""
    slots = [slot for span in clause.quantities for slot, _ in span.values(Role.SLOT)]
    if any(slot not in _NOT_VALUES for slot in slots):
        return "set"
    timed = any(slot in _TIMES for slot in slots)
    return "on" if timed or clause.has(Role.PHRASE, Role.SCENE) else ""


def _leading_order(clause: Clause, cues: Cues) -> Mood | None:
    """An order whose verb comes first, if it has one."""
    body, words = clause.masked_from(clause.body), _free_words(clause)
    courteous = clause.has(Role.REQUEST, Role.PLEASE) or cues["opener"].match(clause.masked)
    mood = Mood.WONDERS if clause.asked and not courteous else Mood.ORDER
    for action, cue in cues.actions.items():
        if cue.match(body):
            clause.action, clause.loose = action, True
            return Mood.ORDER
    first = words[0] if words and words[0].start == clause.body else NO_WORD
    particle = _particle(clause, words[1:] if Role.VERB in first.roles else words, cues)
    state = particle.roles.get(Role.STATE, "on" if Role.UNDERWAY in particle.roles else None)
    lead = clause.masked[: clause.body - clause.start]
    gerund = Role.ONGOING in first.roles and cues["takes_gerund"].search(lead)
    if is_bare_verb(first) or (gerund and Role.VERB in first.roles):
        verb: Verb = first.roles[Role.VERB]
        if verb.alone in _LOOKS:
            return Mood.ASKS
        if clause.things and not cues["takes_object"].match(clause.masked_from(first.end)):
            return None
        if verb.holds and not clause.quantities:
            return Mood.FORBIDS  # "leave it on"
        if verb.holds and state is None and _implied(clause) == "on":
            return None  # "hold it for an hour" may be to run it, or to keep it back
        own = verb.action(state) or verb.alone
        clause.action = (state or _implied(clause)) if own in ("", "set") else own
        if state is None or verb.action(state):
            clause.verb = [first, particle] if state else [first]
        elif not verb.weak:  # without its state, a weak verb would say something else
            clause.verb = [first]
        clause.loose = bool(state or clause.quantities or gerund)
        if verb.wants and cues["no_wish"].search(body):
            return None
        return mood if clause.action or not (verb.wants or verb.idiomatic) else None
    if cues["unknown_verb"].match(body):
        valued = "set" if _implied(clause) == "set" and cues["to_value"].search(body) else ""
        clause.action = state if state in _SWITCHES else valued
    elif cues["terse"].fullmatch(body):
        verbs = [word.roles[Role.VERB] for word in words if is_bare_verb(word)]
        if clause.has(Role.SCENE) and cues["purpose"].search(clause.after):
            return None  # a scene may be called "go back"
        clause.action = state or (verbs[0].alone if verbs else "") or _implied(clause)
        mood = Mood.ASKS if mood is Mood.WONDERS else mood
    clause.loose = True
    return mood if clause.action else None


def _particle(clause: Clause, words: list[Token], cues: Cues) -> Token:
    """The state that goes with the verb. In "the fan on the shelf" that word is a place."""
    things = clause.things
    following = dict(zip((t.start for t in clause.tokens), clause.tokens[1:], strict=False))
    for word in words:
        after = following.get(word.start, NO_WORD)
        noun = Role.UNKNOWN in after.roles and not cues["afterword"].fullmatch(after.text.lower())
        noun = noun and not any(
            t.roles[Role.VERB].switches for t in clause.tokens if is_bare_verb(t)
        )
        placed = (
            things and word.start > things[0].start and (noun or Role.DETERMINER in after.roles)
        )
        if has(word, (Role.STATE, Role.UNDERWAY)) and not placed:
            return word
    return NO_WORD


def _final_order(clause: Clause, cues: Cues) -> Mood | None:
    """An order whose verb comes last. Its ending says that it is one, and its stem which."""
    whole = clause.masked + "?" * clause.asked
    if not cues["orders"].search(whole):
        return None
    masked = cues["other_verb"].sub(lambda found: "_" * len(found[0]), clause.masked)
    words = [w for w in _free_words(clause) if masked[max(0, w.start - clause.start)] != "_"]
    found: list[tuple[int, str, list[Token]]] = []
    for word in words:
        verb: Verb | None = word.roles.get(Role.VERB)
        action = verb.alone if verb and not verb.weak else word.roles.get(Role.STATE, "")
        if action and action != "more" and not (Role.LINK in word.roles and len(word.text) < 2):
            found.append((word.start - clause.start, action, [word]))
    for action, cue in cues.actions.items():
        found += [(match.start(), action, []) for match in cue.finditer(masked)]
    # The first, since later verbs only help it: つけてあげて. A word that is known wins a tie.
    after = clause.things[0].start - clause.start if clause.things else 0
    found = [entry for entry in found if entry[0] >= after] or found
    clause.loose = True
    if len({_SIDES[action] for _, action, _ in found if action in _SIDES}) > 1:
        return None  # つけて消して
    if found:
        at, clause.action, clause.verb = min(found, key=lambda entry: entry[0])
        plain = (action for start, action, _ in found if start == at and action in cues.verbs)
        clause.action = next(plain, clause.action)
    elif cues["no_verb"].search(masked):
        clause.action = _implied(clause) or ("on" if cues["requests"].search(masked) else "")
    if clause.action in _LOOKS:
        return Mood.ASKS
    return Mood.ORDER if clause.action else None
