"""The tokens between two conjunctions as a clause. Every token must find its place."""

from collections.abc import Callable, Set
from functools import cache

from bridge.routers.phrases.clauses import NAMES, NOUNS, THINGS, Clause, Target, Unplaced
from bridge.routers.phrases.lexer import Roles, Token
from bridge.routers.phrases.roles import Flag, Role, flags_for
from bridge.routers.phrases.vocabulary import Verb

_FORMS: dict[str, Flag] = {
    Role(flag): flag
    for flag in (
        *(Flag.PAST, Flag.ONGOING, Flag.NEGATION, Flag.CONDITION, Flag.PLAIN, Flag.LINK),
        *(Flag.WISH, Flag.INTENT, Flag.REQUEST, Flag.ABILITY, Flag.PLANS),
    )
}
_PLACES = frozenset({Role.ROOM, Role.HERE, Role.EVERYWHERE})
_DAYS = frozenset({Role.EVERY, Role.WEEKDAY, Role.MERIDIEM, Role.DAYPART, Role.DATE, Role.PER_DAY})
_TIMES = frozenset(
    {"for", "span", "within", "fade", "after", "since", "interval"}
    | {"at", "also_at", "hour_or_level", "sun", "until", "date"}
)
_NOTHING: Roles = {}
_FARTHEST_LOOK = 6
_ONLY_PART = frozenset(
    {Role.PART, Role.BOARD, Role.NUMBERED, Role.ENTRANCE}
    | {Role.COLOR, Role.POSITION, Role.CHOICE, Role.LEVEL}
)
_WHOLES: dict[str, Flag] = {
    Role(flag): flag for flag in (Flag.ALL, Flag.EVERYTHING, Flag.EVERYWHERE, Flag.HERE, Flag.ONE)
}
_QUALIFIERS = _WHOLES.keys() | {
    *(Role.EACH, Role.PRONOUN, Role.DETERMINER, Role.BOARD, Role.POSITION),
    *(Role.BOARD_NOUN, Role.DEVICE_NOUN, Role.ROOM_NOUN, Role.NUMBER_MARK),
}
_SETS = Verb(alone="set")
# Words that do no more than flag their clause.
_FLAGS: dict[str, Flag] = {
    Role.PLEASE: Flag.POLITE,
    Role.SLIGHTLY: Flag.DEGREE,
    Role.FILLER: Flag.CHATTY,
} | {
    Role(flag): flag
    for flag in (
        *(Flag.REQUEST, Flag.MIND, Flag.THANKS, Flag.WISH, Flag.INTENT, Flag.NOW, Flag.UTTERLY),
        *(Flag.PASSIVE, Flag.ASKS, Flag.REPORT, Flag.HISTORY, Flag.OVERALL, Flag.MARK),
        *(Flag.COMPLAINT, Flag.ABILITY, Flag.IN_TURN, Flag.PERMITS, Flag.GRADUAL),
        Flag.PLANS,
    )
}


def _has(roles: Roles, *wanted: Role) -> bool:
    return not roles.keys().isdisjoint(wanted)


class ClauseReader:
    """Each `_reader` takes the token at hand, if it can, and may look at its neighbours."""

    def __init__(
        self,
        tokens: list[Token],
        *,
        verb_last: bool,
        excepting: bool = False,
        nominal: bool = False,
    ) -> None:
        """`nominal` says that the tokens are a noun phrase or a quantity, with no verb."""
        self._nominal = nominal
        self._tokens = tokens
        # A look past either end falls on the padding.
        self._roles = [token.roles for token in tokens] + [_NOTHING] * _FARTHEST_LOOK
        self._verb_last = verb_last
        self._index = 0
        self._clause = Clause()
        self._target = Target()
        self._excepting = excepting
        self._named = False
        self._maybe_state: str | None = None

    def read(self) -> Clause:
        count = len(self._tokens)
        while self._index < count:
            roles = self._roles[self._index]
            for reader in _readers(tuple(roles), self._verb_last):
                if reader(self, roles):
                    break
            else:
                raise Unplaced(f"{self._tokens[self._index].text!r} has no place where it stands")
            self._index += 1
        self._end_target()
        clause, verb = self._clause, self._clause.verb
        # "the light on the porch": that "on" is the state only if nothing else says what to do.
        open_ended = verb and verb.weak and not verb.idiomatic
        if self._maybe_state and open_ended and not clause.states and not clause.valued:
            clause.states.append(self._maybe_state)
        elif self._is_terse_and_dated():
            clause.states.append("on")
            clause.flags.add(Flag.INTENT)  # "pinball on Friday at 7" may be an invitation
        if self._excepting and not clause.excepted:
            raise Unplaced("nothing follows its 'except'")
        if self._excepting:
            clause.flags.add(Flag.EXCEPTING)
        return clause

    def _is_terse_and_dated(self) -> bool:
        """In "heater on Friday at 7am" the one "on" has two jobs."""
        clause = self._clause
        bare = not (clause.verb or clause.states or clause.valued or Flag.FRONTED in clause.flags)
        starts = clause.slots.keys() & {"at", "sun", "hour_or_level"}
        lasts = clause.slots.keys() & {"for", "until"}  # which says "on" by itself
        return bool(self._maybe_state and bare and clause.days and starts and not lasts)

    def _at(self, offset: int) -> Roles:
        return self._roles[self._index + offset]

    def _ahead(self) -> Roles:
        """The next word that is not a determiner."""
        offset = 1
        while (
            Role.DETERMINER in self._at(offset)
            and offset < 4
            and NAMES.isdisjoint(self._at(offset))
        ):
            offset += 1
        return self._at(offset)

    def _modifies_thing(self) -> bool:
        joined = self._verb_last and Role.OF in self._at(1)
        return _has(self._at(1 + joined), Role.KIND, Role.HEAD, Role.DEVICE)

    def _end_target(self) -> None:
        if self._target:
            clause = self._clause
            (clause.excepted if self._excepting else clause.targets).append(self._target)
        self._target = Target()

    def _slot(self, roles: Roles) -> bool:
        clause, (slot, value) = self._clause, roles[Role.SLOT]
        if slot in ("span", "for") and Role.BURST in self._at(1) and clause.verb:
            self._index += 1
        elif slot == "span" and Role.REST in self._at(1) and clause.verb and clause.verb.gives:
            self._index += 1
            slot = "for"
            clause.states.append("off")
        elif slot == "choice":
            self._choice(roles)
        elif slot in _TIMES and _has(self._at(-1), Role.DETERMINER, Role.ALL):
            raise Unplaced("its time describes a thing")  # "the 6pm watering"
        if slot in ("shade", "share") and self._modifies_thing():
            clause.flags.add(Flag.ADJECTIVE)
        elif (
            slot == "shade"
            and Role.DETERMINER in self._at(-1)
            and not (self._named or Role.TINT in roles)
        ):
            raise Unplaced("its colour names no device")  # "the red and green lights"
        if not self._named:
            clause.flags.add(Flag.FRONTED if slot in _TIMES else Flag.VALUE_FIRST)
        clause.flags |= flags_for(roles, Flag.THERMAL, Flag.TINT, Flag.WAIT)
        clause.attributes |= {"color"} if Role.TINT in roles and self._verb_last else set()
        clause.flags |= {Flag.MORE} if Role.ANOTHER in roles else set()
        if slot != "old":
            clause.fill(slot, value)
        clause.position = roles.get(Role.POSITION, clause.position)
        return True

    def _choice(self, roles: Roles) -> None:
        """It may be the verb too: "reverse the wheel", ミュートして."""
        clause, after = self._clause, self._at(1)
        leads = (
            not self._verb_last
            and not self._named
            and _has(after, Role.DETERMINER, Role.PRONOUN, Role.DEVICE, Role.ALL)
        )
        if clause.verb is None and roles.get(Role.ACTS, leads) and (leads or self._verb_last):
            clause.verb = _SETS
        if Role.DESCRIPTIVE in roles:
            clause.flags.add(Flag.VERBAL)
        if Role.MODE in self._at(1) or self._tokens[self._index].text.count(" "):
            clause.flags.add(Flag.MODE)

    def _verb(self, roles: Roles) -> bool:
        if not self._is_verb(roles):
            return False
        clause, verb = self._clause, roles[Role.VERB]
        if Flag.STATIVE in clause.flags and verb.alone != "show":
            raise Unplaced("it picks devices by their state")  # ついてる電気を消して
        forms = {_FORMS[role] for role in roles if role in _FORMS}
        if clause.verb or self._is_asked_passive():  # "I want it switched off"
            forms.discard(Flag.PAST)
        if Flag.MIND in clause.flags:
            forms.discard(Flag.ONGOING)
        clause.flags |= forms | ({Flag.ENSURES} if verb.takes_statement else set())
        clause.flags |= {Flag.WISH, Flag.INTENT} if verb.follows else set()
        clause.verb, clause.senses = verb, roles.get(Role.CLASS_VERB, {})
        return True

    def _is_asked_passive(self) -> bool:
        return Role.PASSIVE in self._at(-1) and Role.MODAL in self._at(-self._index)

    def _is_verb(self, roles: Roles) -> bool:
        clause, after = self._clause, self._at(1)
        if self._nominal:
            return False
        if self._verb_last:
            return clause.verb is None and not (
                Role.LINK in roles and _has(roles, Role.STATE, *NAMES)
            )
        if Role.DETERMINER in self._at(-1) or (Role.PAST in roles and Role.STATE in roles):
            return False
        if roles[Role.VERB].follows:
            return self._named and not clause.verb
        if self._named and not clause.verb and roles[Role.VERB].switches and Role.PAST not in roles:
            clause.flags.add(Flag.NOUN_FIRST)
            return True
        if self._named or clause.verb:  # "the lights dim" is a statement
            if self._is_asked_passive() and not clause.verb:
                return Role.PAST in roles
            governed = clause.verb and (clause.verb.any or clause.verb.wants)
            if governed and Role.STATE in roles and after.get(Role.STATE) in ("off", "down"):
                return True  # "I want the lights shut off"
            return Role.PAST in roles and bool(governed or clause.flags & {Flag.ASKS, Flag.COPULA})
        if NOUNS.isdisjoint(roles):
            return bool(after) or not self._target  # "kitchen dim" is a remark too
        # "light the lamp" and "power off the pump", but "light off" and "light level up".
        if Role.STATE in after:
            leads = _has(self._at(2), Role.DETERMINER, Role.PRONOUN, *NOUNS) or not _has(
                roles, *THINGS
            )
            return leads and bool(roles[Role.VERB].action(after[Role.STATE]))
        if _has(
            after, Role.DETERMINER, Role.PRONOUN, Role.ALL, Role.EVERYTHING, Role.DEVICE, Role.PIN
        ):
            return True
        if Role.CLASS_VERB in roles and Role.MEASURE not in after:  # "water roses"
            return _has(after, *THINGS, Role.PART) and not _has(after, Role.KIND, Role.CLASS)
        return not _has(roles, Role.KIND, *NAMES) and not THINGS.isdisjoint(after)

    def _name(self, roles: Roles) -> bool:
        """A configured name is that name, whatever else the word could be."""
        target, after = self._target, self._at(1)
        if Role.BOARD in roles and (Role.BOARD_NOUN in after or Role.BOARD_NOUN in self._at(-1)):
            target.board = roles[Role.BOARD]
        elif Role.ROOM in roles and not (Role.DEVICE in roles and target.room):
            if target.room not in (None, roles[Role.ROOM]):
                raise Unplaced("one noun has two rooms")
            target.room = roles[Role.ROOM]
            target.board = target.board or roles.get(Role.BOARD)
            target.flags |= {Flag.ROOM_LAST} if self._named else set()
        elif not NAMES.isdisjoint(roles):
            target.nouns.append(self._tokens[self._index])
            target.measure = roles.get(Role.MEASURE, target.measure)
            self._named = True
        elif Role.PART in roles and self._is_part(roles):
            target.parts.append(roles[Role.PART])
            if Role.BOARD in roles and not target.board:
                target.board, target.board_part = roles[Role.BOARD], roles[Role.PART]
        else:
            return False
        return True

    def _is_part(self, roles: Roles) -> bool:
        """Whether a word from inside a name stands for that name: "the lower light"."""
        if roles.keys() <= _ONLY_PART:
            return True
        leads = self._verb_last or Role.DETERMINER in self._at(-1)
        modifies = self._modifies_thing() or not (self._verb_last or self._at(1))
        return (
            leads
            and modifies
            and not _has(roles, *THINGS, *_PLACES, Role.OF, Role.DETERMINER, Role.ATTRIBUTE)
        )

    def _state(self, roles: Roles) -> bool:
        state = roles.get(Role.STATE) or self._state_by_place(roles)
        if not state:
            return False
        clause, before_noun = self._clause, not NOUNS.isdisjoint(self._ahead())
        clause.position = roles.get(Role.POSITION, clause.position)
        if self._verb_last:  # オンにして, 点滅をして, オンでお願い
            after, beyond = self._at(1), self._at(2)
            asks = Role.PLACE in after and (not beyond or beyond.keys() == {Role.TAG})  # オフで
            clause.flags |= {Flag.POLITE} if asks else set()
            self._index += (
                asks
                or Role.TO in after
                or (Role.OBJECT in after and _has(beyond, Role.VERB, Role.PLEASE))
                or (Role.PLACE in after and Role.PLEASE in beyond)
            )
        elif Role.OF in roles and (self._named or "choice" in clause.slots) and before_noun:
            self._maybe_state = state
            return True
        elif Role.DETERMINER in self._at(-1) or (clause.states and self._modifies_thing()):
            clause.flags.add(Flag.ADJECTIVE)  # "turn on the down lights"
        if before_noun and not self._named:
            clause.flags.add(Flag.STATE_FIRST)
        if self._excepting and self._target:
            self._end_target()
            self._excepting = False
        if _has(roles, Role.VERB, Role.DESCRIPTIVE):
            clause.flags.add(Flag.VERBAL)
        clause.flags |= flags_for(roles, Flag.PLANS)
        clause.states.append(state)
        return True

    def _state_by_place(self, roles: Roles) -> str | None:
        """A word that elsewhere only describes: "get the fan going", 暗い照明にして."""
        verb = self._clause.verb
        if (
            Role.UNDERWAY in roles
            and verb
            and self._named
            and Flag.COPULA not in self._clause.flags
        ):
            return "on" if verb.action("on") else None
        if verb and verb.fades and self._tokens[self._index].text.lower() == "in":
            if not _PLACES.isdisjoint(self._ahead()):
                return None
            self._clause.flags.add(Flag.UTTERLY)
            return "up"
        asked = Role.TO in self._at(2) or (
            Role.OBJECT in self._at(2) and Role.PLEASE in self._at(3)
        )
        return roles.get(Role.ATTRIBUTIVE) if asked and Role.MASS in self._at(1) else None

    def _day(self, roles: Roles) -> bool:
        clause = self._clause
        if Role.EACH in roles and Role.DAYPART in self._at(1):
            clause.days.append("day")
            clause.flags.add(Flag.EVERY)
            return True
        if _DAYS.isdisjoint(roles):
            return False
        if self._excepting and not self._target:
            raise Unplaced("days cannot be excepted")  # "except weekends"
        clause.days += [roles[role] for role in (Role.EVERY, Role.WEEKDAY) if role in roles]
        clause.flags |= flags_for(roles, Flag.WEEKDAY, Flag.EVERY)
        if self._tokens[self._index].text.lower().startswith("on "):  # "turn it on Friday at 7"
            self._maybe_state = "on"
        clause.flags |= flags_for(roles, Flag.EVENING)
        if Role.PER_DAY in roles:
            clause.fill("per_day", roles[Role.PER_DAY])
            clause.days.append("day")
        if Role.DATE in roles:
            clause.fill("date", roles[Role.DATE])
        if daypart := roles.get(Role.MERIDIEM) or roles.get(Role.DAYPART):
            clause.flags |= {Flag.NIGHT} if daypart == "night" else set()
            known = clause.slots.get("daypart")
            if known == "night":  # "tonight at 1am"
                clause.slots["daypart"] = daypart
            elif not (known and daypart == "night"):
                clause.fill("daypart", daypart)
        self._index += self._verb_last and _has(
            self._at(1), Role.OF, Role.TOPIC, Role.TO, Role.WITH
        )
        return True

    def _noun(self, roles: Roles) -> bool:
        clause, target, after = self._clause, self._target, self._at(1)
        if Role.PIN in roles or (Role.NUMBER in roles and Role.PIN in after):
            number = roles if Role.NUMBER in roles else after
            if Role.NUMBER not in number or target.pin is not None:
                raise Unplaced("its pin has no number")
            target.pin = number[Role.NUMBER]
            self._index += 1
        elif Role.MODE in roles and _has(self._at(-1), Role.SLOT, Role.STATE) and self._named:
            pass  # "set the lights to dim mode"
        elif Role.SCENE_NOUN in roles:
            target.flags.add(Flag.SCENE_NOUN)
        elif (
            Role.MEASURE in roles
            and Role.REPORT not in roles
            and not (Role.ATTRIBUTE in roles and self._named)
        ):
            target.measure = roles[Role.MEASURE]
            clause.flags |= flags_for(roles, Flag.ASKS)
        elif Role.KIND in roles or (
            _has(roles, Role.HEAD, Role.ENTRANCE) and Role.ATTRIBUTE not in roles
        ):
            target.nouns.append(self._tokens[self._index])
        elif Role.ATTRIBUTE in roles and not self._modifies_thing():  # not "the power LED"
            clause.attributes.add(roles[Role.ATTRIBUTE])
            clause.flags |= flags_for(roles, Flag.LUMINOUS)
        else:
            return Role.NUMBER in roles and self._number(roles[Role.NUMBER])
        self._named = True
        return True

    def _number(self, number: float) -> bool:
        """One without a unit or a marker: "one light", "lamp two", "set the lamp 40"."""
        target, after = self._target, self._at(1)
        if number == 1 and not self._named and _has(after, Role.OF, *NOUNS):
            target.flags.add(Flag.ONE)
            self._index += Role.OF in after
        elif number >= 10 and (
            not after or _has(after, Role.PLEASE, Role.THANKS, Role.NOW, Role.MARK)
        ):
            self._clause.fill("bare", number)
        else:
            return False
        return True

    def _qualifier(self, roles: Roles) -> bool:
        target, before, ahead = self._target, self._at(-1), self._ahead()
        timed = self._verb_last and before.get(Role.SLOT, ("",))[0] in ("span", "for")
        if Role.EACH in roles and (timed or NOUNS.isdisjoint(ahead)):
            self._clause.flags.add(Flag.EACH)
            return timed or (Role.SLOT in before and not ahead)  # "for 5 minutes each"
        if wholes := roles.keys() & _WHOLES:
            flags = {_WHOLES[role] for role in wholes}
            target.flags |= flags | flags_for(roles, Flag.EACH)
            self._named = self._named or Flag.EVERYTHING in flags
        elif Role.PRONOUN in roles and not (
            Role.DETERMINER in roles and not NOUNS.isdisjoint(ahead)
        ):
            target.flags |= {Flag.PRONOUN} | flags_for(roles, Flag.THEM)
            self._named = True
        elif Role.DETERMINER in roles and _has(ahead, Role.SLOT, Role.STATE, *NOUNS):
            if not self._named and Role.HERE not in ahead:
                self._clause.flags.add(Flag.DETERMINED)
            if Role.INDEFINITE in roles and not THINGS.isdisjoint(ahead):
                target.flags |= {Flag.ONE, Flag.INDEFINITE}
            target.flags |= flags_for(roles, Flag.POINTING)
        elif Role.BOARD in roles:
            target.board = roles[Role.BOARD]
        elif Role.POSITION in roles and not self._clause.position:
            self._clause.fill("position", roles[Role.POSITION])
        else:  # "the desk board", "lamp number 2"
            beside = {*before, *self._at(1)}
            return (
                (Role.BOARD_NOUN in roles and Role.BOARD in beside)
                or (Role.DEVICE_NOUN in roles and _has(before, Role.DEVICE, Role.KIND))
                or (Role.ROOM_NOUN in roles and Role.ROOM in before)
                or (
                    Role.NUMBER_MARK in roles
                    and self._named
                    and bool(beside & {Role.NUMBER, Role.DEVICE})
                )
            )
        return True

    def _flag(self, roles: Roles) -> bool:
        clause = self._clause
        flags = {_FLAGS[role] for role in roles if role in _FLAGS}
        if Role.SOFTENER in roles and not self._index:
            flags.add(Flag.SOFTENER)
        if Role.MODAL in roles and not self._index and Role.DETERMINER in self._at(1):
            flags |= {Flag.REQUEST, Flag.ABILITY}
        if Role.LEAVE in roles and not self._index and Role.VERB in self._at(1):
            flags |= {Flag.REQUEST, Flag.WISH, Flag.LEAVE}
        if Role.EXCESS in roles and _has(self._at(1), Role.STATE, Role.SLOT):
            return False  # "lights too low"
        if Role.AMOUNT in roles:
            clause.fill("amount", roles[Role.AMOUNT])
        elif Role.HELPER in roles and clause.verb:
            flags.add(Flag.HELPER)
        elif Role.TAG in roles and (
            clause.verb
            or Flag.POLITE in clause.flags
            or (Role.SCENE in self._at(-1) and Role.RANGE in roles)
        ):
            flags.add(Flag.TAG)
        elif Role.BACK in roles and _has(self._at(1), Role.STATE, Role.SLOT):
            flags.add(Flag.CHATTY)
        elif Role.STATIVE in roles:
            flags.add(Flag.STATIVE)
        elif Role.COPULA in roles and not self._is_possessive(roles):
            inverted = not (self._named or clause.verb or self._verb_last)
            flags.add(Flag.ASKS if inverted else Flag.COPULA)
        elif Role.ASKER in roles and self._index:
            flags.add(Flag.MARK)
        elif Role.NEGATION in roles and clause.flags & {Flag.STATIVE, Flag.ASKS}:
            flags.add(Flag.NEGATION)
        elif not flags and not (Role.OR in roles and Flag.ASKS in clause.flags):
            return False
        clause.flags |= flags
        return True

    def _is_possessive(self, roles: Roles) -> bool:
        owner = self._target.named or self._target.placed
        return Role.OF in roles and owner and not NOUNS.isdisjoint(self._at(1))

    def _exception(self, roles: Roles) -> bool:
        clause = self._clause
        if Role.EXCEPT in roles or (
            Role.BUT in roles and self._target.flags & {Flag.ALL, Flag.EVERYTHING}
        ):
            self._end_target()
            self._excepting = True
            return bool(self._at(1))
        if Role.EXCEPTED in roles and self._target:  # ランプ以外
            self._end_target()
            clause.excepted, clause.targets = clause.excepted + clause.targets, []
            return True
        return False

    def _preposition(self, roles: Roles) -> bool:
        """It ties a place, or a second noun, to the first: "close to the window" has none."""
        clause, ahead = self._clause, self._ahead()
        if Role.BEFORE_VALUE in roles and self._named and Role.STATE in ahead:
            return not clause.valued  # "set it to off", but not "half as bright"
        asking = bool(clause.flags & {Flag.REPORT, Flag.HISTORY, Flag.ASKS})
        anchored = self._named or clause.valued or asking or Role.COPULA in roles
        shade = "color" in clause.attributes and ahead.get(Role.SLOT, ("",))[0] == "shade"
        tied = not _PLACES.isdisjoint(ahead) or (anchored and not NOUNS.isdisjoint(ahead)) or shade
        return Role.OF in roles and bool(tied or (asking and self._named and Role.MARK in ahead))

    def _particle(self, roles: Roles) -> bool:
        """Each needs a noun before it: after a verb, と and も make a condition."""
        clause, before = self._clause, self._at(-1)
        if Role.SLOT in before:  # but 7時の水やり is a job, not a time to act at
            return Role.OBJECT in roles or (Role.OF in roles and before[Role.SLOT][0] not in _TIMES)
        nominal = (
            Role.PRONOUN,
            Role.ONE,
            Role.NUMBER,
            Role.NUMBER_MARK,
            Role.EXCEPTED,
            Role.FILLER,
            Role.STATIVE,
        )
        if not _has(before, *NOUNS, *nominal, Role.BOARD_NOUN):
            return False
        if Role.WITH in roles or (Role.ALSO in roles and not THINGS.isdisjoint(self._at(1))):
            self._end_target()
            return bool(self._at(1))
        if _has(roles, Role.TOPIC, Role.SUBJECT):
            clause.flags.add(Flag.TOPIC if Role.TOPIC in roles else Flag.SUBJECT)
            return True
        if _has(roles, Role.TO, Role.PLACE):  # ライトにつけて fastens something to the light
            described = bool(clause.flags & {Flag.ADJECTIVE, Flag.STATE_FIRST})
            if described or _has(before, *_PLACES, Role.SCENE, Role.SCENE_NOUN):
                return True
            clause.flags.add(Flag.DATIVE)
            return Role.TO in roles
        return _has(roles, Role.OF, Role.OBJECT)


_Reader = Callable[[ClauseReader, Roles], bool]
# In the order in which they are tried, each with the roles that it may take.
_READERS: tuple[tuple[_Reader, Set[str]], ...] = (
    (ClauseReader._slot, {Role.SLOT}),
    (ClauseReader._verb, {Role.VERB}),
    (ClauseReader._name, NAMES | {Role.BOARD, Role.PART}),
    (ClauseReader._state, {Role.STATE, Role.UNDERWAY, Role.ATTRIBUTIVE, Role.BEFORE_DELAY}),
    (ClauseReader._day, _DAYS | {Role.EACH}),
    (ClauseReader._noun, THINGS | {Role.NUMBER, Role.MODE, Role.SCENE_NOUN, Role.ATTRIBUTE}),
    (ClauseReader._qualifier, _QUALIFIERS),
)


@cache
def _readers(roles: tuple[str, ...], verb_last: bool) -> list[_Reader]:
    """Those that are worth trying on a word with these roles."""
    last = ClauseReader._particle if verb_last else ClauseReader._preposition
    fitting = [reader for reader, takes in _READERS if not takes.isdisjoint(roles)]
    return [*fitting, ClauseReader._flag, ClauseReader._exception, last]
