"""A message as whole clauses: what "and" joins, and what one clause borrows from its neighbour."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, zip_longest

from bridge.routers.phrases.actions import OFF, RELATIVE
from bridge.routers.phrases.clause_reader import ClauseReader
from bridge.routers.phrases.clauses import NAMES, VALUES, Clause, Target, Unplaced
from bridge.routers.phrases.courtesy import is_only
from bridge.routers.phrases.lexer import Token
from bridge.routers.phrases.quantities import join_quantities
from bridge.routers.phrases.roles import Flag, Role, flags_for

_JOINERS = frozenset({Role.AND, Role.THEN, Role.PAUSE, Role.ASIDE})
_PARTING = _JOINERS | {Role.BUT, Role.VERB, Role.MARK, Role.COMPLAINT}
_AFTER_VERB = frozenset(
    {
        Role.PLEASE,
        Role.REQUEST,
        Role.HELPER,
        Role.PERMITS,
        Role.TAG,
        Role.QUESTION,
        Role.STATIVE,
        Role.NEGATION,
        Role.COPULA,
        Role.ASKS,
    }
)
_NEVER_CHOICE = frozenset({Role.PAST, Role.ONGOING, Role.NEGATION, Role.CONDITION, Role.VAGUE})
_UNFINISHED = frozenset({Flag.COMPLAINT, Flag.WAIT})
_NOUN_ROLES = frozenset({Role.DEVICE, Role.KIND, Role.PRONOUN})
_LONGEST_WITH_CHOICE = 30
_SHARED_FLAGS = {Flag.REQUEST, Flag.POLITE, Flag.WISH, Flag.INTENT, Flag.ASKS}


def read_sentence(tokens: list[Token], *, verb_last: bool) -> list[Clause]:
    pieces: list[Clause] = []
    waiting: set[Flag] = set()
    for joiner, part in _parts(join_quantities(tokens), verb_last=verb_last):
        goes_on = Role.VERB not in part[0].roles or not NAMES.isdisjoint(part[0].roles)
        excepting = bool(pieces) and Flag.EXCEPTING in pieces[-1].flags and goes_on
        piece = ClauseReader(part, verb_last=verb_last, excepting=excepting).read()
        piece.flags |= joiner
        if _has_content(piece):
            piece.flags |= waiting - {Flag.END}
            pieces.append(piece)
            waiting = set()
        elif pieces:
            pieces[-1].flags |= piece.flags - {Flag.THEN, Flag.END}
            waiting |= joiner
        else:
            waiting |= piece.flags
    if len(pieces) == 1 and len(pieces[0].targets) < 2 and pieces[0].flags.isdisjoint(_UNFINISHED):
        return pieces
    pieces = _without_complaints(pieces)
    return _complete(_merge(pieces, verb_last=verb_last), verb_last=verb_last)


def with_choices(tokens: list[Token]) -> Iterator[list[Token]]:
    """The sentence with one word taken for a code, tune or position: the "cool" of an aircon."""
    if len(tokens) > _LONGEST_WITH_CHOICE:
        return
    for at, token in enumerate(tokens):
        roles = token.roles
        if Role.CHOICE in roles and len(roles) > 1 and _NEVER_CHOICE.isdisjoint(roles):
            acts: dict[str, bool] = {Role.ACTS: True} if Role.VERB in roles else {}
            acts |= {Role.DESCRIPTIVE: True} if Role.STATE in roles else {}  # "door open"
            choice = token._replace(roles={Role.CHOICE: roles[Role.CHOICE], **acts})
            yield [*tokens[:at], choice, *tokens[at + 1 :]]


def _parts(tokens: list[Token], *, verb_last: bool) -> Iterator[tuple[set[Flag], list[Token]]]:
    """The stretches between conjunctions, each with the flags of the conjunction before it."""
    part: list[Token] = []
    joiner: set[Flag] = set()
    has_verb = has_noun = False
    for index, token in enumerate(tokens):
        roles = token.roles
        if _PARTING.isdisjoint(roles) and not (verb_last and has_verb):  # most words
            part.append(token)
            has_noun = has_noun or not _NOUN_ROLES.isdisjoint(roles)
            continue
        following = tokens[index + 1].roles if index + 1 < len(tokens) else {}
        joins = is_only(token, _JOINERS) or (Role.BUT in roles and Role.VERB in following)
        if verb_last:
            joins = joins and (has_verb or Role.AFTER_OLD not in roles)  # から is "then" or "from"
            starts = has_verb and _AFTER_VERB.isdisjoint(roles)
        else:  # speech has no commas: "turn off the fan turn on the lamp"
            starts = has_noun and len(roles) == 1 and Role.VERB in roles
            starts = starts and (has_verb or Role.DETERMINER in following)
        if (joins or starts) and part:
            yield joiner, part
            part, joiner, has_verb, has_noun = [], set(), False, False
        if joins:
            joiner = joiner | flags_for(roles, Flag.THEN, Flag.END, Flag.PAUSE)
            if not following and roles.keys() & {Role.AND, Role.THEN}:
                raise Unplaced("it ends in a conjunction")
            continue
        part.append(token)
        other = Role.STATE in roles or Role.KIND in roles or not NAMES.isdisjoint(roles)
        noun_too = other and (Role.LINK in roles if verb_last else Role.STATE not in roles)
        has_verb = has_verb or (Role.VERB in roles and not noun_too)
        has_noun = has_noun or not _NOUN_ROLES.isdisjoint(roles)
        if Role.MARK in roles or Role.COMPLAINT in roles:
            yield joiner, part
            part, joiner, has_verb, has_noun = [], {Flag.END}, False, False
    if part:
        yield joiner, part


def _has_content(piece: Clause) -> bool:
    named = piece.targets or piece.excepted or piece.attributes
    said = piece.verb or piece.states or piece.slots or piece.days
    return bool(named or said or piece.flags & {Flag.REPORT, Flag.HISTORY, Flag.STATIVE})


def _without_complaints(pieces: list[Clause]) -> list[Clause]:
    """In "the fan is too loud, turn it off", the complaint only says what "it" is."""
    for piece, following in zip_longest(pieces, pieces[1:]):
        if Flag.COMPLAINT in piece.flags:
            if piece.verb or piece.states or piece.slots or piece.days or len(piece.targets) != 1:
                raise Unplaced("its complaint names no one device")
            if following and _unaimed(following):
                following.targets = piece.targets
            elif following:
                following.targets = [_in_view_of(piece.targets[0], t) for t in following.targets]
    return [piece for piece in pieces if Flag.COMPLAINT not in piece.flags]


def _in_view_of(topic: Target, target: Target) -> Target:
    """After "the kitchen is too dark", "the lights" are the kitchen's."""
    if not _is_loose(target) or Flag.ALL in target.flags or _is_loose(topic):
        return target
    if topic.room:
        return replace(target, room=topic.room)
    if all(Role.MASS in noun.roles for noun in target.nouns):
        raise Unplaced(
            "its light may be the one complained of"
        )  # "the desk lamp is too bright, dim the light"
    return target


def _is_loose(target: Target) -> bool:
    """Whether it names only a sort of thing, so that what is said around it may say which."""
    named = any(not NAMES.isdisjoint(noun.roles) for noun in target.nouns)
    located = target.room or Flag.EVERYWHERE in target.flags
    return not (named or located or target.parts) and target.pin is None


def _merge(pieces: list[Clause], *, verb_last: bool) -> list[Clause]:
    """Join each piece that is no clause by itself to the one that it belongs to."""
    clauses: list[Clause] = []
    held: Clause | None = None
    for index, piece in enumerate(pieces):
        following = pieces[index + 1] if index + 1 < len(pieces) else None
        if held is not None:
            stray = held.targets and piece.verb and not verb_last and not _unaimed(piece)
            if (
                stray
                or (verb_last and held.verb)
                or Flag.END in piece.flags
                or Flag.MARK in held.flags
            ):
                raise Unplaced("a piece of it belongs to no clause")
            if held.targets and piece.targets and not held.slots.keys().isdisjoint(("for", "span")):
                raise Unplaced(
                    "a device with its own length may not share the verb"
                )  # ミスト20秒、…
            # In "turn on the fan and the heater, and the pump off" the heater could go either way.
            open_list = clauses and not verb_last and not held.verb and _ends_in_noun(clauses[-1])
            if open_list and held.targets and piece.has_outcome:
                raise Unplaced("a device of its list could go with either order")
            piece, held = _joined(held, piece), None
        previous = clauses[-1] if clauses else None
        if previous and _may_start_instead(previous, piece):
            raise Unplaced("its last device may be meant to start, not to stop")
        timed = bool(piece.slots or piece.days)
        if Flag.WAIT in piece.flags and not piece.has_outcome:
            if following is None:
                raise Unplaced("nothing follows the wait")
            piece.flags.add(Flag.THEN)
            held = piece
        elif previous and _only_adds_to(previous, piece):
            if verb_last and following:
                held = piece
            else:
                clauses[-1] = _joined(previous, piece)
        elif piece.has_outcome or piece.flags & {Flag.ASKS, Flag.STATIVE}:
            clauses.append(piece)
        elif following and (
            verb_last or not previous or piece.verb or not (following.verb or timed)
        ):
            held = piece
        elif previous and not piece.verb and not _has_own_time(previous, piece):
            # In "the pump for 5 minutes and the fan" nobody knows how long the fan is to run.
            timed_alone = previous.days or previous.slots.keys() - VALUES
            # つけて、ファン is an afterthought, but 回すファン is a fan that one runs.
            inverted = Flag.PAUSE in piece.flags and not previous.targets
            if Flag.END in piece.flags or timed_alone or (verb_last and not inverted):
                raise Unplaced("a piece of it belongs to no clause")
            clauses[-1] = _joined(previous, piece)
        else:
            clauses.append(piece)
    return clauses


def _may_start_instead(previous: Clause, piece: Clause) -> bool:
    """In "heater off and mist for 20 seconds" the name may be a verb, and the "off" not for it."""
    said = {*previous.states, previous.verb.alone if previous.verb else ""}
    stops = not said.isdisjoint((*OFF, "out", "down", "close", "lock"))
    bare = piece.targets and not (piece.verb or piece.has_outcome)
    timed = not piece.slots.keys().isdisjoint(("for", "span", "until"))
    then, determined = Flag.THEN in piece.flags, Flag.DETERMINED in piece.flags
    listed = determined and _ends_in_noun(previous) and not then
    return bool(stops and bare and (not listed if timed else then and not determined))


def _ends_in_noun(clause: Clause) -> bool:
    return Flag.STATE_FIRST in clause.flags or not (clause.states or clause.valued)


def _has_own_time(previous: Clause, piece: Clause) -> bool:
    return Flag.FRONTED in piece.flags or bool(previous.slots.keys() & piece.slots.keys())


def _only_adds_to(previous: Clause, piece: Clause) -> bool:
    """A time or a value by itself does. The "off at 9pm" of "on at 6am and off at 9pm" does not."""
    restates = (piece.states and previous.has_outcome) or Flag.THEN in piece.flags
    return piece.verb is None and not piece.targets and not restates


def _joined(first: Clause, second: Clause) -> Clause:
    if first.verb and second.verb and not _causes(first, second):
        raise Unplaced("one clause has two verbs")
    resumed = first.targets and second.targets and _unaimed(second)  # "the pump, turn it off"
    joined = Clause(
        verb=second.verb or first.verb,
        senses=second.senses or first.senses,
        states=first.states + second.states,
        targets=first.targets if resumed else first.targets + second.targets,
        excepted=first.excepted + second.excepted,
        slots=dict(first.slots),
        days=first.days + second.days,
        attributes=first.attributes | second.attributes,
        position=first.position or second.position,
        flags=first.flags | (second.flags - {Flag.THEN, Flag.END}),
    )
    for slot, value in second.slots.items():
        joined.fill(slot, value)
    return joined


def _causes(first: Clause, second: Clause) -> bool:
    """Whether they are the two halves of "make the lights turn off"."""
    verb = first.verb
    makes = verb and verb.any and not (verb.wants or verb.takes_statement or first.has_outcome)
    changes = second.verb and (second.verb.switches or second.verb.alone in RELATIVE)
    apart = second.targets or second.flags & {Flag.PAUSE, Flag.THEN}
    return bool(makes and changes and first.targets and not apart)


def _complete(clauses: list[Clause], *, verb_last: bool) -> list[Clause]:
    """Fill the gaps of each clause from its neighbours: "turn the fan on and the lamp off"."""
    for previous, clause in pairwise(clauses):
        if Flag.END not in clause.flags:
            _borrow_verb(previous, clause)
        if _unaimed(clause) and previous.targets:
            them = any(Flag.THEM in target.flags for target in clause.targets)
            if len(previous.targets) > 1 and clause.targets and not them:
                raise Unplaced('"it" could be any of several')
            clause.targets, clause.excepted = previous.targets, previous.excepted
            clause.flags.add(Flag.BORROWED)
    for following, clause in pairwise(reversed(clauses)):
        if Flag.END in following.flags:
            continue
        if clause.verb and not clause.targets and not verb_last:  # "turn on and dim the lamp"
            clause.targets, clause.excepted = following.targets, following.excepted
        if verb_last and not clause.verb and following.verb and following.verb.weak:
            clause.verb = following.verb  # ライトは赤に、扇風機は50%にして
    for clause in clauses:
        clause.targets = _share_room(_share_nouns(clause.targets))
    return clauses


def _borrow_verb(previous: Clause, clause: Clause) -> None:
    clause.flags |= previous.flags & _SHARED_FLAGS
    if clause.verb is None and not clause.has_outcome:
        clause.verb, clause.senses, clause.states = previous.verb, previous.senses, previous.states
        clause.slots = {k: v for k, v in previous.slots.items() if k in VALUES} | clause.slots
    elif clause.verb is None and previous.verb:
        relative = previous.verb.alone in ("up", "down", "brighter", "dimmer") and not clause.states
        stated = (
            "choice" in clause.slots and Flag.DETERMINED in clause.flags
        )  # "the lights flicker"
        if (
            previous.verb.weak or relative
        ) and not stated:  # "dim the lamp by 10% and the strip by 20%"
            clause.verb = previous.verb


def _unaimed(clause: Clause) -> bool:
    return all(Flag.PRONOUN in t.flags and not t.named and not t.placed for t in clause.targets)


def _share_nouns(targets: list[Target]) -> list[Target]:
    """The kitchen and bedroom lights are the kitchen's lights and the bedroom's."""
    named = [target for target in targets if target.named]
    if len(named) == len(targets) or not named:
        return targets
    like = named[0].nouns[0].roles.get(Role.LIKE) if len(named[0].nouns) == 1 else None
    if like and len(named) == 1 and all(t.named or t.parts for t in targets):
        head = (
            named[0].nouns[0]._replace(roles={Role.HEAD: frozenset(like)})
        )  # "front and back lawn"
        return [t if t.named else replace(t, nouns=[head]) for t in targets]
    if len(named) > 1 or not (named[0].room or named[0].parts):
        raise Unplaced("it is unclear what the rooms are rooms of")
    nouns, measure = named[0].nouns, named[0].measure
    return [t if t.named else replace(t, nouns=nouns, measure=measure) for t in targets]


def _share_room(targets: list[Target]) -> list[Target]:
    """In "the lights and the fan in the office", the lights are the office's."""
    roomed = [target for target in targets if target.room]
    loose = [
        target
        for target in targets
        if not target.placed and not target.parts and target.pin is None
        if not any(Role.DEVICE in noun.roles for noun in target.nouns)
    ]
    if not roomed or not loose:
        return targets
    if len(roomed) > 1 or roomed[0] is not targets[-1 if Flag.ROOM_LAST in roomed[0].flags else 0]:
        raise Unplaced("it is unclear which devices the room is for")
    return [replace(t, room=roomed[0].room) if t in loose else t for t in targets]
