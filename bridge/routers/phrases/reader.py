"""The tokens between two conjunctions as a clause. Every token must find its place."""

from bridge.routers.phrases.clauses import NAMES, NOUNS, THINGS, Clause, Target, Unplaced
from bridge.routers.phrases.lexer import Roles, Token

_FORMS = frozenset(
    {"past", "ongoing", "negation", "condition", "plain", "link", "wish", "intent", "request"}
    | {"ability"}
)
_PLACES = frozenset({"room", "here", "everywhere"})
_TIMES = ("for", "after", "at", "span", "within", "since", "hour_or_level")
_NOTHING: Roles = {}
# Words that do no more than flag their clause.
_FLAGS = {"please": "polite", "slightly": "degree", "filler": "chatty"} | {
    role: role
    for role in (
        *("request", "mind", "thanks", "wish", "intent", "now", "utterly", "passive"),
        *("asks", "report", "history", "overall", "mark", "complaint", "ability"),
    )
}


def _has(roles: Roles, *wanted: str) -> bool:
    return not roles.keys().isdisjoint(wanted)


class ClauseReader:
    """Each `_reader` takes the token at hand, if it can, and may look at its neighbours."""

    def __init__(self, tokens: list[Token], *, verb_last: bool, excepting: bool = False) -> None:
        self._tokens = tokens
        self._verb_last = verb_last
        self._index = 0
        self._clause = Clause()
        self._target = Target()
        self._excepting = excepting
        self._named = False
        self._maybe_state: str | None = None

    def read(self) -> Clause:
        while self._index < len(self._tokens):
            roles = self._tokens[self._index].roles
            if not (
                self._slot(roles)
                or self._verb(roles)
                or self._name(roles)
                or self._state(roles)
                or self._day(roles)
                or self._noun(roles)
                or self._qualifier(roles)
                or self._flag(roles)
                or self._exception(roles)
                or (self._particle(roles) if self._verb_last else self._preposition(roles))
            ):
                raise Unplaced
            self._index += 1
        self._end_target()
        clause, verb = self._clause, self._clause.verb
        # "the light on the porch": that "on" is the state only if nothing else says what to do.
        open_ended = verb and verb.weak and not verb.idiomatic
        if self._maybe_state and open_ended and not clause.states and not clause.valued:
            clause.states.append(self._maybe_state)
        if self._excepting and not clause.excepted:
            raise Unplaced
        if self._excepting:
            clause.flags.add("excepting")
        return clause

    def _at(self, offset: int) -> Roles:
        index = self._index + offset
        return self._tokens[index].roles if 0 <= index < len(self._tokens) else _NOTHING

    def _ahead(self) -> Roles:
        """The next word that is not a determiner."""
        offset = 1
        while (
            "determiner" in self._at(offset) and offset < 4 and not _has(self._at(offset), *NAMES)
        ):
            offset += 1
        return self._at(offset)

    def _modifies_thing(self) -> bool:
        joined = self._verb_last and "of" in self._at(1)
        return _has(self._at(1 + joined), "kind", "head", "device")

    def _end_target(self) -> None:
        if self._target:
            clause = self._clause
            (clause.excepted if self._excepting else clause.targets).append(self._target)
        self._target = Target()

    def _slot(self, roles: Roles) -> bool:
        if "slot" not in roles:
            return False
        clause, (slot, value) = self._clause, roles["slot"]
        if slot in _TIMES and _has(self._at(-1), "determiner", "all"):
            raise Unplaced  # "every 5 minutes", "the 6pm watering"
        if slot in ("shade", "share") and self._modifies_thing():
            clause.flags.add("adjective")
        elif (
            slot == "shade"
            and "determiner" in self._at(-1)
            and not (self._named or "tint" in roles)
        ):
            raise Unplaced  # "the red and green lights"
        if not self._named:
            clause.flags.add("fronted" if slot in _TIMES else "value_first")
        clause.flags |= roles.keys() & {"thermal"}
        if slot != "old":
            clause.fill(slot, value)
        clause.position = roles.get("position", clause.position)
        return True

    def _verb(self, roles: Roles) -> bool:
        if "verb" not in roles or not self._is_verb(roles):
            return False
        clause, verb = self._clause, roles["verb"]
        if "stative" in clause.flags and verb.alone != "show":
            raise Unplaced  # ついてる電気を消して picks devices by their state
        forms = roles.keys() & _FORMS
        if clause.verb:  # "I want it switched off"
            forms.discard("past")
        if "mind" in clause.flags:
            forms.discard("ongoing")
        clause.flags |= forms | ({"ensures"} if verb.takes_statement else set())
        clause.flags |= {"wish", "intent"} if verb.follows else set()
        clause.verb = verb
        return True

    def _is_verb(self, roles: Roles) -> bool:
        clause, after = self._clause, self._at(1)
        if self._verb_last:
            return clause.verb is None and not ("link" in roles and _has(roles, "state", *NAMES))
        if "determiner" in self._at(-1) or ("past" in roles and "state" in roles):
            return False
        if roles["verb"].follows:
            return self._named and not clause.verb
        if self._named and not clause.verb and roles["verb"].switches and "past" not in roles:
            clause.flags.add("noun_first")
            return True
        if self._named or clause.verb:  # "the lights dim" is a statement
            governed = clause.verb and (clause.verb.any or clause.verb.wants)
            if governed and "state" in roles and after.get("state") in ("off", "down"):
                return True  # "I want the lights shut off"
            return "past" in roles and bool(governed or clause.flags & {"asks", "copula"})
        if not _has(roles, *NOUNS):
            return bool(after) or not self._target  # "kitchen dim" is a remark too
        # "light the lamp" and "power off the pump", but "light off" and "light level up".
        if "state" in after:
            leads = _has(self._at(2), "determiner", "pronoun", *NOUNS) or not _has(roles, *THINGS)
            return leads and bool(roles["verb"].action(after["state"]))
        if _has(after, "determiner", "pronoun", "all", "everything", "device", "pin"):
            return True
        return not _has(roles, "kind", *NAMES) and _has(after, *THINGS)

    def _name(self, roles: Roles) -> bool:
        """A configured name is that name, whatever else the word could be."""
        target, after = self._target, self._at(1)
        if "board" in roles and ("board_noun" in after or "board_noun" in self._at(-1)):
            target.board = roles["board"]
        elif "room" in roles and not ("device" in roles and target.room):
            if target.room not in (None, roles["room"]):
                raise Unplaced
            target.room = roles["room"]
            target.board = target.board or roles.get("board")
            target.flags |= {"room_last"} if self._named else set()
        elif _has(roles, *NAMES):
            target.nouns.append(self._tokens[self._index])
            target.measure = roles.get("measure", target.measure)
            self._named = True
        elif "part" in roles and self._is_part(roles):
            target.parts.append(roles["part"])
            target.board = target.board or roles.get("board")
        else:
            return False
        return True

    def _is_part(self, roles: Roles) -> bool:
        """Whether a word from inside a name stands for that name: "the lower light"."""
        if roles.keys() <= {"part", "board", "color", "position", "level"}:
            return True
        leads = self._verb_last or "determiner" in self._at(-1)
        modifies = self._modifies_thing() or not (self._verb_last or self._at(1))
        return (
            leads
            and modifies
            and not _has(roles, *THINGS, *_PLACES, "of", "determiner", "attribute")
        )

    def _state(self, roles: Roles) -> bool:
        state = roles.get("state") or self._state_by_place(roles)
        if not state:
            return False
        clause, before_noun = self._clause, _has(self._ahead(), *NOUNS)
        clause.position = roles.get("position", clause.position)
        if self._verb_last:  # オンにして, 点滅をして, オンでお願い
            after, beyond = self._at(1), self._at(2)
            self._index += (
                "to" in after
                or ("object" in after and _has(beyond, "verb", "please"))
                or ("place" in after and "please" in beyond)
            )
        elif "of" in roles and self._named and before_noun:
            self._maybe_state = state
            return True
        elif "determiner" in self._at(-1) or (clause.states and self._modifies_thing()):
            clause.flags.add("adjective")  # "turn on the down lights"
        if before_noun and not self._named:
            clause.flags.add("state_first")
        if self._excepting and self._target:
            self._end_target()
            self._excepting = False
        if _has(roles, "verb", "descriptive"):
            clause.flags.add("verbal")
        clause.states.append(state)
        return True

    def _state_by_place(self, roles: Roles) -> str | None:
        """A word that elsewhere only describes: "get the fan going", 暗い照明にして."""
        verb = self._clause.verb
        if "underway" in roles and verb and self._named and "copula" not in self._clause.flags:
            return "on" if verb.action("on") else None
        wanted = "attributive" in roles and "mass" in self._at(1) and "to" in self._at(2)
        return roles["attributive"] if wanted else None

    def _day(self, roles: Roles) -> bool:
        clause = self._clause
        if "each" in roles and "daypart" in self._at(1):
            clause.days.append("day")
            return True
        if not _has(roles, "every", "weekday", "meridiem", "daypart", "date"):
            return False
        if self._excepting and not self._target:
            raise Unplaced  # "except weekends"
        clause.days += [roles[role] for role in ("every", "weekday") if role in roles]
        clause.flags |= roles.keys() & {"weekday"}
        if "date" in roles:
            clause.fill("date", roles["date"])
        if daypart := roles.get("meridiem") or roles.get("daypart"):
            clause.flags |= {daypart} & {"night"}
            known = clause.slots.get("daypart")
            if known == "night":  # "tonight at 1am"
                clause.slots["daypart"] = daypart
            elif not (known and daypart == "night"):
                clause.fill("daypart", daypart)
        self._index += self._verb_last and _has(self._at(1), "of", "topic", "to", "with")
        return True

    def _noun(self, roles: Roles) -> bool:
        clause, target, after = self._clause, self._target, self._at(1)
        if "pin" in roles or ("number" in roles and "pin" in after):
            number = roles if "number" in roles else after
            if "number" not in number or target.pin is not None:
                raise Unplaced
            target.pin = number["number"]
            self._index += 1
        elif "mode" in roles and _has(self._at(-1), "slot", "state") and self._named:
            pass  # "set the lights to dim mode"
        elif "scene_noun" in roles:
            target.flags.add("scene_noun")
        elif (
            "measure" in roles
            and "report" not in roles
            and not ("attribute" in roles and self._named)
        ):
            target.measure = roles["measure"]
            clause.flags |= roles.keys() & {"asks"}
        elif "kind" in roles or ("head" in roles and "attribute" not in roles):
            target.nouns.append(self._tokens[self._index])
        elif "attribute" in roles and not self._modifies_thing():  # not "the power LED"
            clause.attributes.add(roles["attribute"])
            clause.flags |= roles.keys() & {"luminous"}
        else:
            return "number" in roles and self._number(roles["number"])
        self._named = True
        return True

    def _number(self, number: float) -> bool:
        """One without a unit or a marker: "one light", "lamp two", "set the lamp 40"."""
        target, after = self._target, self._at(1)
        if number == 1 and not self._named and _has(after, "of", *NOUNS):
            target.flags.add("one")
            self._index += "of" in after
        elif number < 10 and target.nouns:
            noun = target.nouns[-1]
            target.nouns[-1] = noun._replace(roles={**noun.roles, "numbered": number})
        elif number >= 10 and (not after or _has(after, "please", "thanks", "now", "mark")):
            self._clause.fill("bare", number)
        else:
            return False
        return True

    def _qualifier(self, roles: Roles) -> bool:
        target, before, ahead = self._target, self._at(-1), self._ahead()
        if "each" in roles and not _has(ahead, *NOUNS):
            return False
        if flags := roles.keys() & {"all", "everything", "everywhere", "here", "one"}:
            target.flags |= flags
            self._named = self._named or "everything" in flags
        elif "pronoun" in roles and not ("determiner" in roles and _has(ahead, *NOUNS)):
            target.flags |= {"pronoun"} | (roles.keys() & {"them"})
            self._named = True
        elif "determiner" in roles and _has(ahead, "slot", "state", *NOUNS):
            if not self._named and "here" not in ahead:
                self._clause.flags.add("determined")
            if "indefinite" in roles and _has(ahead, *THINGS):
                target.flags |= {"one", "indefinite"}
            target.flags |= roles.keys() & {"pointing"}
        elif "board" in roles:
            target.board = roles["board"]
        elif "position" in roles and not self._clause.position:
            self._clause.fill("position", roles["position"])
        else:  # "the desk board", "lamp number 2"
            beside = {*before, *self._at(1)}
            return (
                ("board_noun" in roles and "board" in beside)
                or ("device_noun" in roles and _has(before, "device", "kind"))
                or ("room_noun" in roles and "room" in before)
                or ("number_mark" in roles and self._named and bool(beside & {"number", "device"}))
            )
        return True

    def _flag(self, roles: Roles) -> bool:
        clause = self._clause
        flags = {flag for role, flag in _FLAGS.items() if role in roles}
        if "softener" in roles and not self._index:
            flags.add("softener")
        if "excess" in roles and _has(self._at(1), "state", "slot"):
            return False  # "lights too low"
        if "amount" in roles:
            clause.fill("amount", roles["amount"])
        elif "helper" in roles and clause.verb:
            flags.add("helper")
        elif "tag" in roles and (clause.verb or "polite" in clause.flags):
            flags.add("tag")
        elif "back" in roles and _has(self._at(1), "state", "slot"):
            flags.add("chatty")
        elif "stative" in roles:
            flags.add("stative")
        elif "copula" in roles and not self._is_possessive(roles):
            inverted = not (self._named or clause.verb or self._verb_last)
            flags.add("asks" if inverted else "copula")
        elif "asker" in roles and self._index:
            flags.add("mark")
        elif "negation" in roles and clause.flags & {"stative", "asks"}:
            flags.add("negation")
        elif not flags and not ("or" in roles and "asks" in clause.flags):
            return False
        clause.flags |= flags
        return True

    def _is_possessive(self, roles: Roles) -> bool:
        owner = self._target.named or self._target.placed
        return "of" in roles and owner and _has(self._at(1), *NOUNS)

    def _exception(self, roles: Roles) -> bool:
        clause = self._clause
        if "except" in roles or ("but" in roles and self._target.flags & {"all", "everything"}):
            self._end_target()
            self._excepting = True
            return bool(self._at(1))
        if "excepted" in roles and self._target:  # ランプ以外
            self._end_target()
            clause.excepted, clause.targets = clause.excepted + clause.targets, []
            return True
        return False

    def _preposition(self, roles: Roles) -> bool:
        """It ties a place, or a second noun, to the first: "close to the window" has none."""
        clause, ahead = self._clause, self._ahead()
        if "before_value" in roles and self._named and "state" in ahead:
            return not clause.valued  # "set it to off", but not "half as bright"
        asking = bool(clause.flags & {"report", "history", "asks"})
        anchored = self._named or clause.valued or asking or "copula" in roles
        shade = "color" in clause.attributes and ahead.get("slot", ("",))[0] == "shade"
        tied = _has(ahead, *_PLACES) or (anchored and _has(ahead, *NOUNS)) or shade
        return "of" in roles and bool(tied)

    def _particle(self, roles: Roles) -> bool:
        """Each needs a noun before it: after a verb, と and も make a condition."""
        clause, before = self._clause, self._at(-1)
        if "slot" in before:  # but 7時の水やり is a job, not a time to act at
            return "object" in roles or ("of" in roles and before["slot"][0] not in _TIMES)
        nominal = ("pronoun", "one", "number", "number_mark", "excepted", "filler", "stative")
        if not _has(before, *NOUNS, *nominal, "board_noun"):
            return False
        if "with" in roles or ("also" in roles and _has(self._at(1), *THINGS)):
            self._end_target()
            return bool(self._at(1))
        if _has(roles, "topic", "subject"):
            clause.flags.add("topic" if "topic" in roles else "subject")
            return True
        if _has(roles, "to", "place"):  # ライトにつけて fastens something to the light
            described = bool(clause.flags & {"adjective", "state_first"})
            return described or _has(before, *_PLACES, "scene", "scene_noun")
        return _has(roles, "of", "object")
