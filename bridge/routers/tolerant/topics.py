"""A loose question about the past, a timer, the jobs or a board, as the plain one that it means.

Each of the `[[topics]]` in `words/LANGUAGE.toml` has a `cue`, and a plain sentence to `say`. What
stands in square brackets there is left out if its hole is empty. Any other empty hole means that
the topic does not fit.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from bridge.routers.phrases import TIME_ROLES, Role
from bridge.routers.phrases.templates import load_forms
from bridge.routers.tolerant.clauses import Clause, Mood
from bridge.routers.tolerant.message import Message
from bridge.routers.tolerant.rewrite import is_time, object_of
from bridge.routers.tolerant.spans import has

_NEVER = (Mood.ORDER, Mood.QUOTES, Mood.SUPPOSES, Mood.FORBIDS)
_TIMES = TIME_ROLES | {Role.SLOT}
_HOLE = re.compile(r"\{(\w+)\}")


def plain_topics(message: Message, clause: Clause, *, recent: bool) -> Iterator[str]:
    if clause.mood in _NEVER:
        return
    asked = clause.asked or clause.mood in (Mood.ASKS, Mood.WONDERS)
    said = clause.masked + "?" * asked
    forms = [say for cue, say in message.cues.topics if cue.search(said)]
    holes = _holes(message, clause, recent=recent) if forms else None
    if holes is None:
        return
    for form in forms:
        wanted = set(_HOLE.findall(form))
        # An answer that left out a part of the question would be about something else.
        told = {"things", "board"} if "subject" in wanted or "board" in wanted else set()
        if all(name in wanted | told for name in ("things", "period") if holes[name]):
            yield from _filled(form, holes)


def _filled(form: str, holes: Mapping[str, str]) -> Iterator[str]:
    def full(part: str) -> bool:
        return all(holes[name] for name in _HOLE.findall(part))

    form = re.sub(r"\[(.*?)\]", lambda part: part[1] if full(part[1]) else "", form)
    if full(form):
        yield form.format_map(holes)


def _holes(message: Message, clause: Clause, *, recent: bool) -> dict[str, str] | None:
    """None if the clause names a time that is no period."""
    text = message.quote(clause).lower()
    period = max(
        (p for p in load_forms(message.language).periods if p in text), key=len, default=""
    )
    for span in filter(is_time, clause.quantities):
        said = message.quote(span).lower()
        if any(slot == "since" for slot, _ in span.values(Role.SLOT)) and not period:
            period = said.removesuffix("の")
        elif any(has(t, _TIMES) and t.text.lower() not in period for t in span.tokens):
            return None
    # In "when did the roses last get water", the water is what they do.
    nouns = [m for m in clause.mentions if not m.has(Role.ACTIVITY) or m.has(Role.DEVICE)]
    if any(mention.is_thing for mention in nouns):
        clause = replace(clause, mentions=nouns)
    things = object_of(message, clause, recent=recent) or ""
    if clause.things and not things:
        return None
    measure = next((names[0] for names in clause.values(Role.MEASURE)), "")
    both = message.cues.forms["subject"].format(measure=measure, things=things)
    return {
        "things": things,
        "subject": both if measure and things else things or measure,
        "period": period,
        "board": next(iter(clause.values(Role.BOARD)), ""),
    }
