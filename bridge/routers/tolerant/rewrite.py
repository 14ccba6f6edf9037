"""A loose clause as the plain sentences that it may stand for, the closest first."""

import re
from collections.abc import Iterator, Sequence

from bridge.routers.phrases import Role
from bridge.routers.phrases.vocabulary import load_vocabulary
from bridge.routers.tolerant.clauses import Clause, Mood
from bridge.routers.tolerant.message import Message
from bridge.routers.tolerant.spans import Mention, Span

_GRADED = ("up", "down", "brighter", "dimmer", "drop", "open", "close")


def plain_orders(message: Message, clause: Clause, *, recent: bool) -> Iterator[str]:
    """`recent` says whether "it" can mean the device of an earlier message."""
    cues = message.cues
    if clause.things and not clause.unknown and not clause.has(Role.ONGOING):
        yield from _as_said(message, clause)
    things = object_of(message, clause, recent=recent)
    # An exception that is not beside what it is an exception to would be lost.
    loose_ends = clause.says(Role.EXCEPT) and not any(m.has(Role.EXCEPT) for m in clause.things)
    if things is None or loose_ends or not clause.action or cues["loose_end"].search(clause.masked):
        return
    values = [message.quote(span) for span in clause.quantities if _matters(message, span)]
    if clause.action in _GRADED:
        values += [token.text for token in clause.tokens if Role.SLIGHTLY in token.roles][:1]
    verbs = [cues.forms["space"].join(token.text for token in clause.verb)] if clause.verb else []
    # "Nudge it 5 degrees" may be by so much.
    shifts = any(Role.VERB in word.roles and word.roles[Role.VERB].shifts for word in clause.verb)
    if clause.loose and clause.action in cues.verbs and not (shifts and clause.action == "set"):
        verbs.append(cues.verbs[clause.action])
        # "Bump it to 32", and "on at 40%". The 7 of "on at 7" may be an hour.
        said = " ".join(values)
        graded = (
            clause.action in _GRADED and re.search(r"\d", said) and cues["sets_to"].search(said)
        )
        if graded or (clause.action in ("on", "run") and "%" in said):
            verbs.append(cues.verbs["set"])
    if load_vocabulary(message.language).verb_last and len(verbs) > 1:
        verbs = [*verbs[1:], verbs[0]]  # its own word may be only a stem
    for verb in verbs:
        said = cues.forms["space"].join(values)
        yield cues.forms["order"].format(verb=verb, things=things, values=said)


def plain_questions(message: Message, clause: Clause, *, recent: bool) -> Iterator[str]:
    cues = message.cues
    if not clause.unknown:
        yield from _as_said(message, clause)
    # A device's state now is no answer to "when", "how long" or "last night".
    timed = any(_matters(message, span) and is_time(span) for span in clause.quantities)
    if clause.mood is not Mood.ASKS or timed or cues["asks_when"].search(clause.masked):
        return
    measures = [names[0] for names in clause.values(Role.MEASURE)]
    things = object_of(message, clause, recent=recent)
    places = [message.quote(m) for m in clause.mentions if m.has(Role.ROOM) and not m.is_thing]
    for thing in [things] if things else places[:1]:
        for measure in measures[:1]:
            yield cues.forms["measure"].format(measure=measure, things=thing)
    elsewhere = any(cues[cue].search(clause.masked) for cue in ("other_place", "other_thing"))
    alone = not (things or places or elsewhere)
    if measures and alone and clause.unknown <= 1:
        yield cues.forms["any_measure"].format(measure=measures[0])
    if things:
        yield cues.forms["status"].format(things=things)


def _as_said(message: Message, clause: Clause) -> Iterator[str]:
    """The clause by itself, unless it is the whole message, which the grammar has tried."""
    if len(message.clauses) > 1 or clause.body > clause.start:
        asks = clause.mood is not Mood.ORDER
        start = min((clause.body, *(span.start for span in clause.quantities)))
        yield message.text[start : clause.end] + "?" * asks


def _matters(message: Message, quantity: Span) -> bool:
    return not message.cues["no_time"].fullmatch(message.quote(quantity).lower())


def is_time(quantity: Span) -> bool:
    spans = any(slot in ("since", "for", "span", "at") for slot, _ in quantity.values(Role.SLOT))
    return spans or quantity.has(Role.DATE, Role.DAYPART, Role.WEEKDAY, Role.EVERY, Role.VAGUE)


def object_of(message: Message, clause: Clause, *, recent: bool) -> str | None:
    """What the clause is about, in words that the grammar knows."""
    cues = message.cues
    if clause.things:
        return _named(message, clause)
    if not message.refers_back(clause):
        return None
    index = next(at for at, other in enumerate(message.clauses) if other is clause)
    later = [other for other in message.clauses[index + 1 :] if other.before != "and"]
    near = [*reversed(message.clauses[:index]), *later]
    if source := next((other for other in near if other.things), None):
        return _named(message, source) if len(source.things) == 1 else None
    # After any other remark, "it" may be something in that remark.
    return cues.forms["it"] if recent and not any(other.unknown for other in near) else None


def _named(message: Message, clause: Clause) -> str | None:
    cues, things = message.cues, clause.things
    verb_last = load_vocabulary(message.language).verb_last
    # Of "the light next to the dryer", the dryer is not the thing, however exact its name.
    placed = cues["beside"].match(clause.masked_from(things[0].end))
    exact = [mention for mention in (things[:1] if placed else things) if mention.is_exact]
    chosen = _listed(message, clause, exact or things)
    if chosen is None or (not exact and _is_elsewhere(message, clause, chosen[0])):
        return None
    for mention in chosen if clause.mood is Mood.ORDER else ():
        if cues["only_qualifies"].match(clause.masked_from(mention.end)):
            return None
    said = cues.forms["and"].join(m.partly_named or message.quote(m) for m in chosen)
    for other in clause.mentions:
        if not other.is_thing and other.has(Role.ROOM) and not exact:
            said = cues.forms["in_room"].format(things=said, room=message.quote(other))
        elif not other.is_thing and other.has(Role.ALL, Role.EVERYWHERE) and verb_last:
            said += message.quote(other)
    return said


def _listed(message: Message, clause: Clause, things: Sequence[Mention]) -> list[Mention] | None:
    """The things that one verb is for: not the heater of "the fan above the heater"."""
    chosen = [things[0]]
    for mention in things[1:]:
        between = clause.masked[chosen[-1].end - clause.start : mention.start - clause.start]
        if message.cues["lists"].fullmatch(between):
            chosen.append(mention)
        elif not message.cues["locates"].search(between):
            return None
    return chosen


def _is_elsewhere(message: Message, clause: Clause, mention: Mention) -> bool:
    """Whether unknown words pick out a thing of that sort which is not ours: "the shed light"."""
    lead = clause.masked[clause.body - clause.start : mention.start - clause.start]
    bare = Role.DETERMINER not in mention.tokens[0].roles
    qualified = bare and message.cues["qualifier"].search(lead)
    return bool(qualified or message.cues["other_place"].search(clause.masked_from(clause.body)))
