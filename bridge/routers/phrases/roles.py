"""What a word can be, and what the grammar notes about a clause.

`words/*.toml` lists each role's words under its lower-case name.
"""

from collections.abc import Container
from enum import StrEnum, auto


class Role(StrEnum):
    """A word may have several. The grammar picks one by the word's place."""

    # Names from the config. The value is the configured name.
    DEVICE = auto()
    ROOM = auto()
    SCENE = auto()
    BOARD = auto()
    PHRASE = auto()  # an `on_phrases` entry
    POSITION = auto()
    CHOICE = auto()  # a code, tune, effect or position, with the names that it may stand for
    ACTS = auto()  # a choice that is said as a verb: "mute the TV"
    NUMBERED = auto()  # the noun of a row of devices, with the device for each number
    # Words that may fit several devices. The value is the set of their names.
    ACTIVITY = auto()  # "watering"
    PART = auto()  # any word of a name
    LIKE = auto()  # a whole name, with the devices whose names end as it does
    HEAD = auto()  # its last word, which says what the thing is

    # Nouns
    KIND = auto()
    CLASS = auto()
    ENTRANCE = auto()  # a door, which may stand for its lock
    MEASURE = auto()
    ATTRIBUTE = auto()  # "brightness", "speed"
    LUMINOUS = auto()  # an attribute that only a light has
    PLURALS = auto()
    MASS = auto()  # light itself, not a lamp
    SPECIFIC = auto()  # means one device if a device is called so: "the lamp"
    PIN = auto()
    BOARD_NOUN = auto()
    DEVICE_NOUN = auto()
    ROOM_NOUN = auto()
    SCENE_NOUN = auto()
    MODE = auto()
    NUMBER_MARK = auto()

    # What stands around a noun
    DETERMINER = auto()
    INDEFINITE = auto()
    PRONOUN = auto()
    THEM = auto()
    POINTING = auto()
    ONE = auto()
    EACH = auto()
    ALL = auto()
    EVERYTHING = auto()
    EVERYWHERE = auto()
    HERE = auto()
    EXCEPT = auto()  # before what is left out
    EXCEPTED = auto()  # after it
    OF = auto()
    OBJECT = auto()
    TOPIC = auto()
    SUBJECT = auto()
    PLACE = auto()
    TO = auto()
    WITH = auto()
    ALSO = auto()

    # Verbs, their forms, and states
    VERB = auto()
    CLASS_VERB = auto()  # for each class that has it, whether it means on
    PAST = auto()
    ONGOING = auto()
    PLAIN = auto()  # the dictionary form
    LINK = auto()  # the stem that joins two clauses
    WISH = auto()
    INTENT = auto()  # a wish that people also say to themselves
    STATE = auto()
    DESCRIPTIVE = auto()  # a state that, without a verb, only says how things are
    ATTRIBUTIVE = auto()  # a state only before a noun
    UNDERWAY = auto()  # a state only where a verb asks for it
    PASSIVE = auto()
    COPULA = auto()
    STATIVE = auto()
    BACK = auto()

    # Quantities
    SLOT = auto()  # a whole quantity, as `(slot, value)`
    NUMBER = auto()
    SPELT = auto()
    ZERO = auto()
    POINT = auto()
    HALF = auto()
    FRACTION = auto()
    REMAINDER = auto()
    ANOTHER = auto()
    COUNT = auto()
    SCALE = auto()
    LEVEL = auto()
    AMOUNT = auto()
    UTTERLY = auto()
    SLIGHTLY = auto()
    SOFTENER = auto()
    EXCESS = auto()
    COLOR = auto()
    PALE = auto()
    VIVID = auto()
    TINT = auto()
    THERMAL = auto()  # a colour of a lamp, but not of a room

    # Times
    UNIT = auto()
    DURATION = auto()
    CLOCK = auto()
    OFFSET = auto()
    HOUR_MARK = auto()
    FULL_CLOCK = auto()
    MERIDIEM = auto()
    DAYPART = auto()
    EVENING = auto()
    DATE = auto()
    EVERY = auto()
    WEEKDAY = auto()
    WEEK = auto()  # says which Friday: "next", 来週の
    PER_DAY = auto()  # "twice a day"
    MONTH = auto()
    DAY_MARK = auto()  # the "th" of "8th"
    SUN = auto()
    SIDE = auto()  # before or after it
    INTERVAL = auto()
    COUPLE = auto()
    RANGE = auto()  # the "to" of "9 to 5"
    WAIT = auto()
    BURST = auto()  # "a 30-second run"
    PLANS = auto()  # asks for a job, so it needs a time: "schedule"
    REST = auto()  # "a 10-minute break"
    IN_TURN = auto()
    GRADUAL = auto()
    VAGUE = auto()
    NOW = auto()

    # Prepositions and particles that say which slot a quantity fills
    BEFORE_AMOUNT = auto()
    BEFORE_CLOCK = auto()
    BEFORE_DELAY = auto()
    BEFORE_DURATION = auto()
    BEFORE_END = auto()
    BEFORE_FADE = auto()
    BEFORE_START = auto()
    BEFORE_NUMBER = auto()
    BEFORE_OLD = auto()
    BEFORE_PERIOD = auto()
    BEFORE_VALUE = auto()
    AFTER_AMOUNT = auto()
    AFTER_CLOCK = auto()
    AFTER_DELAY = auto()
    AFTER_DURATION = auto()
    AFTER_END = auto()
    AFTER_FADE = auto()
    AFTER_INTERVAL = auto()
    AFTER_NUMBER = auto()
    AFTER_OLD = auto()
    AFTER_PERIOD = auto()
    AFTER_VALUE = auto()
    AFTER_WITHIN = auto()

    JOB = auto()
    JOBS = auto()

    # Questions
    ASKS = auto()
    ASKER = auto()
    QUESTION = auto()
    MARK = auto()
    REPORT = auto()
    HISTORY = auto()
    OVERALL = auto()

    # Courtesy and asides
    PLEASE = auto()
    REQUEST = auto()
    ABILITY = auto()
    LEAVE = auto()  # "can I"
    MODAL = auto()  # "could the lights be dimmed"
    MIND = auto()
    HELPER = auto()
    PERMITS = auto()  # "you can"
    REPORTED = auto()  # a word that makes what is beside it a quotation
    THANKS = auto()
    TAG = auto()
    FILLER = auto()
    GREETING = auto()
    NAME = auto()  # what people call the bot
    CORRECTION = auto()
    INTERJECTION = auto()
    ASIDE = auto()
    COMPLAINT = auto()
    REASON = auto()
    EMOJI = auto()

    # Between clauses
    AND = auto()
    OR = auto()
    BUT = auto()
    THEN = auto()
    PAUSE = auto()
    END = auto()

    # What keeps a sentence from being an order
    NEGATION = auto()
    LACK = auto()  # a negator that more often describes than forbids
    CONDITION = auto()
    NARRATIVE = auto()
    QUOTE = auto()
    UNKNOWN = auto()

    # Replies
    YES = auto()
    NO = auto()
    ORDINAL = auto()  # -1 is the last

    # The sentences about brands
    ADD = auto()
    REMOVE = auto()
    FIND = auto()
    LIST = auto()
    GIVE = auto()
    BRAND = auto()
    BRANDS = auto()
    STOCK = auto()
    ALIAS = auto()
    ALIASES = auto()
    CALLED = auto()
    NEW = auto()
    AS = auto()
    FOR = auto()
    FROM = auto()
    HAVING = auto()
    WHICH = auto()
    WAITING = auto()
    EXISTS = auto()
    DOES = auto()
    ANNOUNCES = auto()


class Flag(StrEnum):
    """What was noted of a clause, or of one of its noun phrases."""

    # It has a word of the role of the same name.
    ABILITY = auto()
    ASKS = auto()
    COMPLAINT = auto()
    CONDITION = auto()
    COPULA = auto()
    HELPER = auto()
    HISTORY = auto()
    INTENT = auto()
    LEAVE = auto()
    LINK = auto()
    LUMINOUS = auto()
    MARK = auto()
    MIND = auto()
    NEGATION = auto()
    NOW = auto()
    ONGOING = auto()
    OVERALL = auto()
    PASSIVE = auto()
    PAST = auto()
    PLAIN = auto()
    PLANS = auto()
    REPORT = auto()
    REQUEST = auto()
    SOFTENER = auto()
    STATIVE = auto()
    SUBJECT = auto()
    TAG = auto()
    THANKS = auto()
    THERMAL = auto()
    TINT = auto()
    TOPIC = auto()
    UTTERLY = auto()
    WEEKDAY = auto()
    WISH = auto()
    EVERY = auto()
    EVENING = auto()
    EACH = auto()
    IN_TURN = auto()
    MODE = auto()
    PERMITS = auto()
    GRADUAL = auto()
    WAIT = auto()
    # It has a word such as these.
    MORE = auto()  # "5 more minutes"
    POLITE = auto()  # "please"
    DEGREE = auto()  # "a bit"
    CHATTY = auto()  # "again", "too"
    NIGHT = auto()  # "tonight"

    # What comes before it
    END = auto()  # a full stop
    PAUSE = auto()  # a comma
    THEN = auto()

    # Its word order
    ADJECTIVE = auto()  # a colour, level or state stands before a noun: "the red light"
    BARE_TIME = auto()  # its duration has no "for"
    DATIVE = auto()  # its noun has に: バラに水をやって
    BORROWED = auto()  # its targets are those of the clause before
    DETERMINED = auto()  # its noun has an article
    ENSURES = auto()  # its verb takes a statement: "make sure it is off"
    EXCEPTING = auto()  # its list of exceptions may go on after an "and"
    NOUN_FIRST = auto()  # "lights turn off"
    FRONTED = auto()  # a time comes before its noun
    VALUE_FIRST = auto()
    STATE_FIRST = auto()
    VERBAL = auto()  # its state could be a verb or a remark: "lights dim"

    # Of a noun phrase: the roles of its small words
    ALL = auto()
    EVERYTHING = auto()
    EVERYWHERE = auto()
    HERE = auto()
    ONE = auto()
    INDEFINITE = auto()
    PRONOUN = auto()
    THEM = auto()
    POINTING = auto()
    SCENE_NOUN = auto()
    ROOM_LAST = auto()  # the room follows the noun


def flags_for(roles: Container[str], *flags: Flag) -> set[Flag]:
    """Those of the flags that are named after one of the roles."""
    return {flag for flag in flags if flag in roles}
