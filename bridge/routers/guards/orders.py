"""Whether a clause is an order beyond doubt, and whether a device is what it acts on.

The tolerant reader may take a likely order for one, since it only offers. These tests are for a
plan that would run unasked. The patterns are over a clause's masked text, where § is a thing.
"""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from bridge.config import Device
from bridge.routers.phrases import Role, Token
from bridge.routers.phrases.vocabulary import load_vocabulary
from bridge.routers.tolerant import Clause, Message, Mood
from bridge.routers.tolerant.spans import DEVICE_ROLES, Mention, has

_DETERMINER = "the|an?|my|our|your|his|her|their|this|that|these|those"
_STATEMENT = re.compile(
    rf"^(i|we|you|he|she|it|they|there|{_DETERMINER}|love|hate|like|nice|good|great|what)\b"
    r"|\b(is|are|was|were|has|have|had|does)\b|('s|n't)\b|^\S+ [a-z]+([^su ]s|[^e ]ed)\b"
)
_SUBORDINATE = re.compile(r" (?:what|whatever|which|how|where) ")
_VERB_THEN_THING = re.compile(rf"([a-z]+ )?(({_DETERMINER}) )?§")
_TWO_READINGS = re.compile(
    r"\bshould be (on|open|running)\b"  # or only what the writer expects
    r"|^what about\b|てもいい$"  # or a question
    r"|^§+ (on|open) again$|^§+は(オン|on)$"  # or a report
    r"|[よろそこ]うか(?!な)"  # or an offer to do it oneself
    r"|てみたい|てと[伝頼]"  # or a daydream, or an errand
    r"|§を?(出|戻)[しそ]"  # or to fetch the thing, or put it back
)
_OWN_PLAN = re.compile(r"i (need|have|want|ought) to\b")
_ENCLOSED = re.compile(r"\(.*\)|'.*'|\[.*\]")
_INTERJECTION = re.compile("[\u3041-\u3096ー]*(?<!の)")
_ASIDE = re.compile(
    r" (for (the|this|that|my|our) |(would|should|will) (be|do)\b|or so$|this time$).*"
)
_MODIFIER = re.compile("[\u3400-\u9fff\u30a1-\u30fc](さん)?(に|へ|だけ|まで)|そっと|軽く")
"""箱に入れて, 一瞬だけ回して: with no spaces, a particle shows which unknown words matter."""
_IDLE_WORDS = frozenset(
    {
        *(Role.PLEASE, Role.REQUEST, Role.THANKS, Role.TAG, Role.NAME, Role.GREETING, Role.EMOJI),
        *(Role.FILLER, Role.NOW, Role.HERE, Role.BACK, Role.ALSO, Role.SLIGHTLY, Role.UNDERWAY),
        *(Role.DETERMINER, Role.PRONOUN, Role.OF, Role.TO, Role.ATTRIBUTE, Role.COPULA, Role.QUOTE),
        *(Role.PAUSE, Role.AND, Role.WITH),
    }
)
_OF_A_DEVICE = (Role.ATTRIBUTE, Role.MEASURE, Role.PRONOUN, Role.CHOICE, Role.VERB)
_WATER = ("水", "お水")
_ENDS = ("on", "off", "open", "close", "up", "down")


def firm_orders(message: Message) -> list[Clause]:
    """The demands that could not as well be a remark, a question or a choice left open."""
    if _ENCLOSED.fullmatch(message.text.strip()):
        return []
    clauses = message.clauses
    return [
        clause
        for before, clause, after in zip(
            [None, *clauses], clauses, [*clauses[1:], None], strict=False
        )
        if _is_demand(message, clause)
        and not _TWO_READINGS.search(clause.masked)
        and not _leaves_a_choice(clause)
        # "I need to go out and water the plants", and "pump on, fan on?"
        and not (before and clause.before == "and" and _OWN_PLAN.match(before.masked))
        and not (after and after.mood is Mood.ASKS and after.asked and _is_bare(clause, after))
    ]


def _is_demand(message: Message, clause: Clause) -> bool:
    """Whether it has the form of an order, even if its verb is unknown."""
    if clause.mood is not Mood.REMARK:
        return clause.mood is Mood.ORDER
    if _is_verb_last(message):
        return bool(message.cues["orders"].search(clause.masked + "?" * clause.asked))
    main = _SUBORDINATE.split(clause.masked_from(clause.body))[0]
    return bool(main.strip()) and not _STATEMENT.search(main)


def _leaves_a_choice(clause: Clause) -> bool:
    things = clause.things
    between = (t for t in clause.tokens if things and things[0].start < t.start < things[-1].start)
    return any(has(token, (Role.OR, Role.ASKER)) for token in between)


def _is_bare(*clauses: Clause) -> bool:
    return not any(clause.says(Role.VERB, Role.COPULA, Role.PLEASE) for clause in clauses)


def naming_clause(message: Message, clause: Clause) -> Clause | None:
    """The clause that names what this one acts on: itself, or the one that its "it" points to."""
    if clause.things or clause.has(Role.ALL, Role.EVERYWHERE):
        return clause
    if not (message.refers_back(clause) or (clause.has(Role.CLASS_VERB) and not clause.unknown)):
        return None
    earlier = [other for other in message.clauses if other.start < clause.start]
    later = [other for other in message.clauses if other.start > clause.start]
    return next((other for other in (*reversed(earlier), *later) if other.things), None)


def has_object(message: Message, clause: Clause) -> bool:
    """With an unknown verb, only the thing right after it is what the clause acts on."""
    if clause.mood is Mood.ORDER or _is_verb_last(message):
        return True
    return bool(_VERB_THEN_THING.match(clause.masked_from(clause.body)))


def has_other_noun(clause: Clause) -> bool:
    """Whether it speaks of something that is not ours: "my laptop"."""
    pairs = pairwise(clause.tokens)
    return any(Role.DETERMINER in a.roles and Role.UNKNOWN in b.roles for a, b in pairs)


def unread_word(message: Message, clause: Clause, values: Collection[str]) -> str | None:
    """One that may say when, how long or how, and that no `values` of the plan stand for.

    Only words after the thing count. Those before it are the verb, or a way of asking.
    """
    placed = {t.start for span in (*clause.mentions, *clause.quantities) for t in span.tokens}
    if _is_verb_last(message):
        unknown = [t for t in clause.tokens if Role.UNKNOWN in t.roles]
        for noun, particle in pairwise(clause.tokens):  # ドアに張り紙をつけて
            ours = noun.start in placed or noun.text in (*values, *_WATER)
            if Role.OBJECT in particle.roles and not (ours or has(noun, _OF_A_DEVICE)):
                return noun.text
        for found in _MODIFIER.finditer(clause.masked):
            at = clause.start + found.start()
            if near := next((t for t in unknown if t.start <= at <= t.end), None):
                return near.text
        return None
    body = clause.masked_from(clause.body)
    cue = message.cues.actions.get(clause.action)
    idiom = cue.match(body) if cue else None
    first = max(clause.body + (idiom.end() if idiom else 0), *(m.end for m in clause.things[:1]), 0)
    last = clause.body + len(_ASIDE.sub("", body))
    for token in clause.tokens if clause.things else ():
        if first <= token.start < last and token.start not in placed:
            word = token.text.lower()
            if word not in values and not _is_idle(message, clause, token):
                return token.text
    return None


def _is_idle(message: Message, clause: Clause, token: Token) -> bool:
    verb = token.roles.get(Role.VERB)
    if token in clause.verb or (verb and not verb.weak and verb.alone == clause.action):
        return True
    if has(token, _IDLE_WORDS) or token.roles.get(Role.STATE) in _ENDS:
        return True
    word = token.text.lower()
    return not word.endswith("ly") and bool(message.cues["afterword"].fullmatch(word))


def is_object(message: Message, clause: Clause, device: Device) -> bool:
    """False where it only says which or where: "the car heater", "the fan by the heater"."""
    own = [m for m in clause.things if device.name in m.devices] or clause.things
    return not own or any(
        mention in own
        and not _is_qualified(message, clause, mention, device)
        and not _qualifies(message, clause, mention, device)
        for mention in _objects(message, clause)
    )


def _objects(message: Message, clause: Clause) -> Iterator[Mention]:
    """The thing nearest the verb, and those that are listed with it."""
    things = clause.things[::-1] if _is_verb_last(message) else clause.things
    yield from things[:1]
    for one, other in pairwise(things):
        left, right = min(one.end, other.end), max(one.start, other.start)
        if not message.cues["lists"].fullmatch(message.text[left:right].lower()):
            return
        yield other


def _is_qualified(message: Message, clause: Clause, mention: Mention, device: Device) -> bool:
    rooms = mention.values(Role.ROOM)
    if rooms and device.room not in (*rooms, None) and not mention.has(Role.AND, Role.EXCEPT):
        return True
    before = [token for token in clause.tokens if clause.body <= token.start < mention.start]
    strange = any(Role.UNKNOWN in token.roles for token in before[-2:])
    if Role.DETERMINER in mention.tokens[0].roles or not strange:
        return False
    lead = clause.masked[clause.body - clause.start : mention.start - clause.start]
    return bool(message.cues["qualifier"].search(lead)) and not _INTERJECTION.fullmatch(lead)


def _qualifies(message: Message, clause: Clause, mention: Mention, device: Device) -> bool:
    if message.cues["only_qualifies"].match(clause.masked_from(mention.end)):
        return True
    own = device.device_class.name
    return bool(own) and any(  # "the fan light"
        has(name, DEVICE_ROLES)
        and not has(noun, DEVICE_ROLES)
        and noun.roles.get(Role.CLASS, own) != own
        for name, noun in pairwise(mention.tokens)
    )


def _is_verb_last(message: Message) -> bool:
    return load_vocabulary(message.language).verb_last
