"""A message as whole clauses: what "and" joins, and what one clause borrows from its neighbour."""

from collections.abc import Iterator
from dataclasses import replace

from bridge.routers.phrases.clauses import NAMES, Clause, ClauseReader, Target, Unplaced
from bridge.routers.phrases.lexer import Roles, Token
from bridge.routers.phrases.quantities import join_quantities

VALUES = frozenset(
    {"level", "share", "bare", "by", "color", "shade", "angle", "position", "times", "tone"}
)
_OPENERS = frozenset({"greeting", "name", "aside", "pause"})
_AFTER_VERB = frozenset(
    {"please", "request", "helper", "tag", "question", "stative", "negation", "copula", "asks"}
)
_SHARED_FLAGS = {"request", "polite", "wish", "wants", "asks"}
_WEAK = ("", "set")


def trim(tokens: list[Token]) -> list[Token]:
    """Without emoji, quotes around a lone name, and the greetings and names at either end."""
    tokens = [token for token in tokens if token.roles.keys() != {"emoji"} and not _smiles(token)]
    quoted = {
        side
        for at in range(1, len(tokens) - 1)
        if "quote" in tokens[at - 1].roles
        and "quote" in tokens[at + 1].roles
        and not {"device", "room", "scene"}.isdisjoint(tokens[at].roles)
        and len(tokens) > 3
        for side in (at - 1, at + 1)
    }
    tokens = [token for at, token in enumerate(tokens) if at not in quoted]
    start, stop = 0, len(tokens)
    while start < stop and _is_any(tokens[start].roles, _OPENERS):
        start += 1
    while start < stop and "pause" in tokens[stop - 1].roles:
        stop -= 1
    tokens = tokens[start:stop]
    for at in range(len(tokens) - 1, max(len(tokens) - 4, 1), -1):
        roles = tokens[at].roles
        if _is_any(roles, {"name"}) and not _awaits_object(tokens[:at]):
            return tokens[:at] + tokens[at + 1 :]
        if {"please", "mark", "pause"}.isdisjoint(roles):
            break
    return tokens


def _smiles(token: Token) -> bool:
    return "emoji" in token.roles and NAMES.isdisjoint(token.roles)


def _is_any(roles: Roles, wanted: set[str] | frozenset[str]) -> bool:
    return not wanted.isdisjoint(roles) and NAMES.isdisjoint(roles)


def _awaits_object(tokens: list[Token]) -> bool:
    """In "turn off alexa" the name is not being called."""
    last = tokens[-1].roles
    if "state" in last:
        return "verb" in tokens[-2].roles and "head" not in tokens[-2].roles
    return "pronoun" not in last and not {"determiner", "of"}.isdisjoint(last)


def read_sentence(tokens: list[Token], *, verb_last: bool) -> list[Clause]:
    pieces: list[Clause] = []
    waiting: set[str] = set()
    for joiner, part in _parts(join_quantities(tokens), verb_last=verb_last):
        excepting = bool(pieces) and "excepting" in pieces[-1].flags and _only_nouns(part)
        piece = ClauseReader(part, verb_last=verb_last, excepting=excepting).read()
        piece.flags |= joiner | waiting
        waiting = set()
        if _has_content(piece):
            pieces.append(piece)
        elif pieces:
            pieces[-1].flags |= piece.flags - {"then"}
        else:
            waiting = piece.flags
    return _complete(_merge(pieces, verb_last=verb_last))


def _parts(tokens: list[Token], *, verb_last: bool) -> Iterator[tuple[set[str], list[Token]]]:
    """The stretches between conjunctions, each with the flags of the conjunction before it."""
    part: list[Token] = []
    joiner: set[str] = set()
    has_verb = has_noun = False
    for index, token in enumerate(tokens):
        roles = token.roles
        following = tokens[index + 1].roles if index + 1 < len(tokens) else {}
        joins = _is_any(roles, {"and", "then", "pause", "aside"}) or (
            "but" in roles and "verb" in following
        )
        if verb_last:
            joins = joins and not ("after_old" in roles and not has_verb)
            starts = has_verb and _AFTER_VERB.isdisjoint(roles)
        else:
            starts = has_noun and roles.keys() <= {"verb", "remove", "cancel", "no"}
        if joins or starts:
            if part:
                yield joiner, part
                joiner = set()
            part, has_verb, has_noun = [], False, False
        if joins:
            joiner = joiner | (roles.keys() & {"then", "end"})
            if not following and {"and", "then"} & roles.keys():
                raise Unplaced
            continue
        part.append(token)
        has_verb = has_verb or ("verb" in roles and not _is_noun_too(roles))
        has_noun = has_noun or not {"device", "kind", "pronoun"}.isdisjoint(roles)
        if "mark" in roles:
            yield joiner, part
            part, joiner, has_verb, has_noun = [], {"end"}, False, False
    if part:
        yield joiner, part


def _is_noun_too(roles: Roles) -> bool:
    return "link" in roles and ("state" in roles or not NAMES.isdisjoint(roles))


def _only_nouns(part: list[Token]) -> bool:
    return "verb" not in part[0].roles or not NAMES.isdisjoint(part[0].roles)


def _has_content(piece: Clause) -> bool:
    named = piece.targets or piece.excepted or piece.attributes
    said = piece.verb or piece.states or piece.slots or piece.days
    return bool(named or said or piece.flags & {"report", "history"})


def has_outcome(clause: Clause) -> bool:
    """Whether it says what is to happen."""
    if clause.states or not VALUES.isdisjoint(clause.slots):
        return True
    if any(
        "phrase" in noun.roles or "scene" in noun.roles for t in clause.targets for noun in t.nouns
    ):
        return True
    return clause.verb is not None and clause.verb.alone not in _WEAK


def _merge(pieces: list[Clause], *, verb_last: bool) -> list[Clause]:
    """Join each piece that is no clause by itself to the one that it belongs to."""
    clauses: list[Clause] = []
    held: Clause | None = None
    for index, piece in enumerate(pieces):
        following = pieces[index + 1] if index + 1 < len(pieces) else None
        if held is not None:
            if "end" in piece.flags or "mark" in held.flags:
                raise Unplaced
            piece, held = _joined(held, piece), None
        previous = clauses[-1] if clauses else None
        timed = bool(piece.slots or piece.days)
        if piece.verb is None and not piece.targets and previous and not _restates(previous, piece):
            if verb_last and following:
                held = piece
            else:
                clauses[-1] = _joined(previous, piece)
        elif has_outcome(piece) or piece.flags & {"asks", "stative"}:
            clauses.append(piece)
        elif following and (
            verb_last or not previous or piece.verb or (not following.verb and not timed)
        ):
            held = piece
        elif previous and not piece.verb and not (previous.slots.keys() & piece.slots.keys()):
            timed_alone = previous.days or previous.slots.keys() - VALUES
            if "end" in piece.flags or timed_alone or (verb_last and previous.targets):
                raise Unplaced
            clauses[-1] = _joined(previous, piece)
        else:
            clauses.append(piece)
    return clauses


def _restates(previous: Clause, piece: Clause) -> bool:
    """The second half of "on at 6am and off at 9pm" is a clause of its own."""
    return bool(piece.states and has_outcome(previous)) or "then" in piece.flags


def _joined(first: Clause, second: Clause) -> Clause:
    if first.verb and second.verb:
        raise Unplaced
    targets = first.targets + second.targets
    if first.targets and [target.flags for target in second.targets] == [{"pronoun"}]:
        targets = first.targets  # "the pump, turn it off"
    joined = Clause(
        verb=first.verb or second.verb,
        states=first.states + second.states,
        targets=targets,
        excepted=first.excepted + second.excepted,
        slots=dict(first.slots),
        days=first.days + second.days,
        attributes=first.attributes | second.attributes,
        position=first.position or second.position,
        flags=first.flags | (second.flags - {"then", "end"}),
    )
    for slot, value in second.slots.items():
        joined.fill(slot, value)
    return joined


def _complete(clauses: list[Clause]) -> list[Clause]:
    """Fill the gaps of each clause from its neighbours: "turn the fan on and the lamp off"."""
    for previous, clause in zip(clauses, clauses[1:], strict=False):
        if "end" not in clause.flags:
            clause.flags |= previous.flags & _SHARED_FLAGS
        gapped = clause.verb is None and "end" not in clause.flags
        if gapped and not has_outcome(clause):
            clause.verb, clause.states = previous.verb, previous.states
            clause.slots = {k: v for k, v in previous.slots.items() if k in VALUES} | clause.slots
        elif gapped and previous.verb and previous.verb.alone in _WEAK:
            clause.verb = previous.verb
        if _unaimed(clause) and previous.targets:
            clause.targets, clause.excepted = previous.targets, previous.excepted
            clause.flags.add("borrowed")
    for following, clause in zip(clauses[::-1], clauses[-2::-1], strict=False):
        if not clause.targets and "end" not in following.flags:  # "turn on and dim the lamp"
            clause.targets, clause.excepted = following.targets, following.excepted
        if clause.verb is None and following.verb and "end" not in following.flags:
            if following.verb.alone in _WEAK:  # ライトは赤に、扇風機は50%にして
                clause.verb = following.verb
    for clause in clauses:
        clause.targets = _share_nouns(clause.targets)
    return clauses


def _unaimed(clause: Clause) -> bool:
    return all(t.flags == {"pronoun"} and not t.named and not t.room for t in clause.targets)


def _share_nouns(targets: list[Target]) -> list[Target]:
    """ "the kitchen and bedroom lights" are the kitchen's lights and the bedroom's."""
    named = [target for target in targets if target.named]
    if len(named) == len(targets) or not named:
        return targets
    if len(named) > 1 or not (named[0].room or named[0].parts):
        raise Unplaced
    return [
        target if target.named else replace(target, nouns=named[0].nouns, measure=named[0].measure)
        for target in targets
    ]
