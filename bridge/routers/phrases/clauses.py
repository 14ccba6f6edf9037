"""Tokens to clauses: who is to do what, and when. Every token must find its place."""

from dataclasses import dataclass, field
from typing import Any

from bridge.commands import Note
from bridge.routers.phrases.lexer import Roles, Token
from bridge.routers.phrases.vocabulary import Verb

NAMES = frozenset({"device", "phrase", "activity", "scene", "room"})
_THINGS = NAMES | {"kind", "head", "pin", "measure", "everything"}
_NOUNS = _THINGS | {"part", "here", "everywhere", "attribute", "board", "report", "history", "all"}
_FORMS = ("past", "ongoing", "negation", "condition", "plain", "link", "wish")
_NOTHING: Roles = {}
# Words that do no more than mark their clause.
_FLAGS = {
    "request": "request",
    "mind": "mind",
    "please": "polite",
    "wish": "wish",
    "now": "now",
    "utterly": "utterly",
    "slightly": "degree",
    "filler": "chatty",
    "passive": "passive",
    "asks": "asks",
    "report": "report",
    "history": "history",
    "mark": "mark",
    "overall": "overall",
}


class Unplaced(Exception):
    """Some of the sentence cannot be accounted for. A note says why, if a person would ask."""

    def __init__(self, note: Note | None = None) -> None:
        super().__init__(note)
        self.note = note


@dataclass
class Target:
    """One noun phrase: "all the kitchen lights"."""

    nouns: list[Token] = field(default_factory=list)
    parts: list[frozenset[str]] = field(default_factory=list)
    room: str | None = None
    pin: float | None = None
    board: str | None = None
    measure: tuple[str, ...] = ()
    flags: set[str] = field(default_factory=set)
    """all, everything, everywhere, here, one, pronoun."""

    @property
    def named(self) -> bool:
        """Whether it says what sort of thing is meant, not only where."""
        return bool(self.nouns or self.measure) or self.pin is not None

    def __bool__(self) -> bool:
        return self.named or bool(self.parts or self.room or self.flags or self.board)


@dataclass
class Clause:
    verb: Verb | None = None
    states: list[str] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    excepted: list[Target] = field(default_factory=list)
    slots: dict[str, Any] = field(default_factory=dict)
    days: list[str] = field(default_factory=list)
    attributes: set[str] = field(default_factory=set)
    position: str | None = None
    """A word that is some servo's position, whatever else it was taken for."""
    flags: set[str] = field(default_factory=set)

    def fill(self, slot: str, value: object) -> None:
        if self.slots.setdefault(slot, value) != value:
            raise Unplaced


class ClauseReader:
    """Reads the tokens between two conjunctions."""

    def __init__(self, tokens: list[Token], *, verb_last: bool, excepting: bool) -> None:
        self._tokens = tokens
        self._verb_last = verb_last
        self._index = 0
        self._clause = Clause()
        self._target = Target()
        self._excepting = excepting
        self._named = False
        self._maybe_places: list[str] = []

    def read(self) -> Clause:
        readers = (
            self._slot,
            self._verb,
            self._name,
            self._state,
            self._time,
            self._noun,
            self._flag,
            self._link,
        )
        while self._index < len(self._tokens):
            roles = self._tokens[self._index].roles
            if not any(reader(roles) for reader in readers):
                raise Unplaced
            self._index += 1
        self._end_target()
        clause = self._clause
        # "the light on the porch": only where nothing else says what to do is it the state.
        said = clause.states or (clause.verb and clause.verb.alone not in ("", "set"))
        said = said or clause.slots.keys() & {"shade", "color", "level"}
        if clause.verb and not clause.verb.idiomatic and not said:
            clause.states += self._maybe_places[:1]
        if self._excepting:
            clause.flags.add("excepting")
        return clause

    def _at(self, offset: int) -> Roles:
        index = self._index + offset
        return self._tokens[index].roles if 0 <= index < len(self._tokens) else _NOTHING

    def _past_determiners(self) -> Roles:
        offset = 1
        while "determiner" in self._at(offset) and NAMES.isdisjoint(self._at(offset)):
            offset += 1
        return self._at(offset)

    def _end_target(self) -> None:
        if self._target:
            (self._clause.excepted if self._excepting else self._clause.targets).append(
                self._target
            )
        self._target = Target()

    def _slot(self, roles: Roles) -> bool:
        if "slot" not in roles:
            return False
        slot, value = roles["slot"]
        if slot == "shade" and not _THINGS.isdisjoint(self._at(1 + ("of" in self._at(1)))):
            self._clause.flags.add("adjective")
        if not self._named:
            timed = slot in ("after", "at", "hour_or_level")
            self._clause.flags.add("fronted" if timed else "value_first")
        if slot != "old":
            self._clause.fill(slot, value)
        self._clause.position = roles.get("position", self._clause.position)
        self._index += "of" in self._at(1) and self._verb_last and slot == "shade"
        return True

    def _verb(self, roles: Roles) -> bool:
        if "verb" not in roles or not self._is_verb(roles):
            return False
        clause = self._clause
        forms = {form for form in _FORMS if form in roles}
        if clause.verb and "past" in forms:  # "I want it switched off"
            forms.remove("past")
        if "ongoing" in forms and "mind" in clause.flags:
            forms.remove("ongoing")
        clause.flags |= forms | ({"request"} & roles.keys())
        if roles["verb"].wants:
            clause.flags.add("wants")
        if roles["verb"].takes_statement:
            clause.flags.add("ensures")
        clause.verb = roles["verb"]
        return True

    def _is_verb(self, roles: Roles) -> bool:
        verb, after = self._clause.verb, self._at(1)
        if self._verb_last:
            other = "state" in roles or not NAMES.isdisjoint(roles)
            return verb is None and not (other and "link" in roles)
        if "determiner" in self._at(-1):
            return False
        if self._named or verb:
            second = (verb and (verb.any or verb.idiomatic)) or "asks" in self._clause.flags
            passive = "past" in roles and "state" not in roles
            return bool(passive and (second or "copula" in self._clause.flags))
        if "state" in roles and "past" in roles:
            return False
        if _NOUNS.isdisjoint(roles):
            return True
        # "light the lamp" and "power off the pump", but "light off" and "light level up".
        if "state" in after:
            beyond = self._at(2)
            aimed = not (_NOUNS | {"determiner", "pronoun"}).isdisjoint(beyond)
            leads = aimed or _THINGS.isdisjoint(roles)
            return leads and bool(roles["verb"].action(after["state"]))
        return not {"determiner", "pronoun", "all", "everything", "device", "pin"}.isdisjoint(
            after
        ) or ("kind" not in roles and not _THINGS.isdisjoint(after))

    def _name(self, roles: Roles) -> bool:
        """A configured name is that name, whatever else the word could be."""
        if NAMES.isdisjoint(roles):
            return False
        target = self._target
        if "board" in roles and "board_noun" in self._at(1):
            return self._noun(roles)
        if "room" in roles and not ("device" in roles and target.room):
            if target.room not in (None, roles["room"]):
                raise Unplaced
            target.room = roles["room"]
            target.board = target.board or roles.get("board")
        else:
            target.nouns.append(self._tokens[self._index])
            target.measure = roles.get("measure", target.measure)
        self._named = self._named or bool(target.nouns)
        return True

    def _state(self, roles: Roles) -> bool:
        clause = self._clause
        if "state" not in roles:
            return False
        state, ahead = roles["state"], self._past_determiners()
        clause.position = roles.get("position", clause.position)
        if self._verb_last:
            self._index += "to" in self._at(1) or (
                "object" in self._at(1) and "verb" in self._at(2)
            )
            self._index += "place" in self._at(1) and "please" in self._at(2)
        elif "of" in roles and self._named and not _NOUNS.isdisjoint(ahead):
            self._maybe_places.append(state)
            return True
        if not self._named and not _NOUNS.isdisjoint(ahead):
            clause.flags.add("state_first")
        if self._excepting and self._target:
            self._end_target()
            self._excepting = False
        if "verb" in roles:
            clause.flags.add("verbal")
        clause.states.append(state)
        return True

    def _time(self, roles: Roles) -> bool:
        clause = self._clause
        if "each" in roles and "daypart" in self._at(1):
            clause.days.append("day")
            return True
        if "weekday" in roles:
            clause.flags.add("weekday")
        found = False
        for role in ("every", "weekday"):
            if role in roles:
                clause.days.append(roles[role])
                found = True
        for role, slot in (("meridiem", "daypart"), ("daypart", "daypart"), ("date", "date")):
            if role in roles:
                known = {roles[role], clause.slots.get(slot)}
                if known == {"night", "am"} or known == {"night", "pm"}:
                    clause.slots[slot] = (known - {"night"}).pop()
                else:
                    clause.fill(slot, roles[role])
                found = True
        if found and self._verb_last:
            self._index += not {"of", "topic", "to", "with"}.isdisjoint(self._at(1))
        return found

    def _noun(self, roles: Roles) -> bool:
        target, after = self._target, self._at(1)
        if "pin" in roles or ("number" in roles and "pin" in after):
            number = roles if "number" in roles else after
            if "number" not in number or target.pin is not None:
                raise Unplaced
            target.pin = number["number"]
            self._index += 1 + ("pin" in roles and "number_mark" in self._at(2))
        elif "board" in roles and ("board_noun" in after or "board_noun" in self._at(-1)):
            target.board = roles["board"]
        elif ("board_noun" in roles and ("board" in after or "board" in self._at(-1))) or ("scene_noun" in roles and ("scene" in after or "scene" in self._at(-1))):
            pass
        elif "measure" in roles and "report" not in roles:
            target.measure = roles["measure"]
            if "asks" in roles or self._tokens[self._index].text.lower().startswith("how"):
                self._clause.flags.add("asks")
        elif "kind" in roles or ("head" in roles and "attribute" not in roles):
            target.nouns.append(self._tokens[self._index])
        elif "attribute" in roles:
            self._clause.attributes.add(roles["attribute"])
            self._clause.flags |= roles.keys() & {"luminous"}
        elif "number" in roles:
            return self._number(roles)
        else:
            return self._qualifier(roles)
        self._named = True
        return True

    def _number(self, roles: Roles) -> bool:
        """One without a unit or a marker: "one light", "lamp two", "set the lamp 40"."""
        number, after = roles["number"], self._at(1)
        if number == 1 and not self._named and after and "slot" not in after:
            self._target.flags.add("one")
            self._index += "of" in after
        elif self._target.nouns and "spelt" in roles and number < 10:
            token = self._target.nouns[-1]
            self._target.nouns[-1] = token._replace(roles={**token.roles, "numbered": number})
        elif number >= 10 and not after.keys() - {"please", "now", "mark"}:
            self._clause.fill("bare", number)
        else:
            raise Unplaced
        return True

    def _qualifier(self, roles: Roles) -> bool:
        target, ahead = self._target, self._past_determiners()
        before_noun = not _NOUNS.isdisjoint(ahead) or "slot" in ahead or "state" in ahead
        flags = roles.keys() & {"all", "everything", "everywhere", "here", "one"}
        if flags:
            target.flags |= flags
            self._named = self._named or "everything" in flags
        elif "pronoun" in roles and ("determiner" not in roles or _NOUNS.isdisjoint(ahead)):
            target.flags.add("pronoun")
            self._named = True
        elif "determiner" in roles and before_noun:
            if not self._named and "here" not in ahead:
                self._clause.flags.add("determined")
            if "indefinite" in roles and not _THINGS.isdisjoint(ahead):
                target.flags.add("one")
        elif "part" in roles and roles.keys() <= {"part", "board", "color", "position", "level"}:
            target.parts.append(roles["part"])
            target.board = target.board or roles.get("board")
        elif "board" in roles:
            target.board = roles["board"]
        elif "position" in roles and not self._clause.position:
            self._clause.fill("position", roles["position"])
        else:
            return False
        return True

    def _flag(self, roles: Roles) -> bool:
        clause = self._clause
        flags = {flag for role, flag in _FLAGS.items() if role in roles}
        if "amount" in roles:
            clause.fill("amount", roles["amount"])
        elif "helper" in roles and clause.verb:
            flags.add("helper")
        elif "tag" in roles and (clause.verb or "polite" in clause.flags):
            flags.add("tag")
        elif "stative" in roles:
            flags.add("stative")
        elif "copula" in roles and not ("of" in roles and self._target):
            flags.add("copula" if self._verb_last or self._index or self._named else "asks")
            if not self._named and not clause.verb and not self._verb_last:
                flags.add("asks")
        elif self._verb_last and "question" in roles and (self._index and "asker" in roles):
            flags.add("mark")
        elif "negation" in roles and ("stative" in clause.flags or "asks" in clause.flags):
            flags.add("negation")
        elif not flags:
            return False
        clause.flags |= flags
        return True

    def _link(self, roles: Roles) -> bool:
        """The small words that tie a noun to the rest. Each needs its noun."""
        clause, target = self._clause, self._target
        if "except" in roles or ("but" in roles and target.flags & {"all", "everything"}):
            self._end_target()
            self._excepting = True
            return bool(self._at(1))
        if not self._verb_last:
            ahead = self._past_determiners()
            place = not {"room", "here", "everywhere"}.isdisjoint(ahead)
            anchored = self._named or clause.slots or clause.flags & {"report", "history", "asks"}
            fits = place or (anchored and not _NOUNS.isdisjoint(ahead))
            return ("of" in roles and bool(fits)) or (
                "before_value" in roles and self._named and "state" in ahead
            )
        previous = self._at(-1)
        if "slot" in previous or "stative" in previous:
            return "object" in roles or "of" in roles
        if (_NOUNS | {"pronoun", "one", "number", "number_mark", "excepted"}).isdisjoint(previous):
            return "scene_noun" in previous or "board_noun" in previous or "filler" in previous
        if "excepted" in roles:
            self._end_target()
            clause.excepted, clause.targets = clause.excepted + clause.targets, []
        elif "with" in roles:
            self._end_target()
            return bool(self._at(1))
        elif "topic" in roles or "subject" in roles:
            clause.flags.add("topic" if "topic" in roles else "subject")
        elif "to" in roles or "place" in roles:
            # ライトにつけて attaches something to the light.
            placed = not {"room", "here", "everywhere", "scene", "scene_noun"}.isdisjoint(previous)
            return placed or "adjective" in clause.flags or "state_first" in clause.flags
        else:
            return "of" in roles or "object" in roles
        return True
