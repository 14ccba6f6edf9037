"""A message cut into rough clauses. Unlike the grammar's, they leave unknown words be."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from bridge.routers.phrases import Role, Token
from bridge.routers.tolerant.cues import PLACE, QUANTITY, THING, Cues
from bridge.routers.tolerant.spans import Mention, Span, has

_MASKS = str.maketrans(dict.fromkeys((THING, PLACE, QUANTITY), "?"))
_LOOK_BACK = 80
_BARE_VERB_BARS = (Role.PAST, Role.ONGOING, Role.COPULA, Role.STATIVE)


class Mood(Enum):
    ORDER = auto()
    ASKS = auto()  # how something stands
    WONDERS = auto()  # any other question
    FORBIDS = auto()  # or takes back what was said
    SUPPOSES = auto()  # "if", "once"
    LIMITS = auto()  # "while", "before": a reason, or perhaps a condition
    QUOTES = auto()
    REPORTS = auto()  # what was done, is done as a rule, or will be done
    REMARK = auto()


@dataclass
class Clause(Span):
    masked: str
    """Its words in lower case, with a mask over each thing, room and quantity."""
    before: str
    after: str
    """The marks and conjunctions on either side."""
    mentions: list[Mention]
    quantities: list[Span]
    mood: Mood = Mood.REMARK
    action: str = ""
    """What an order asks for, in the vocabulary's words: on, stop, brighter, open."""
    verb: list[Token] = field(default_factory=list)
    """The words that say so, where the grammar knows them."""
    loose: bool = False
    """Whether a plain verb may stand in for those."""
    body: int = 0
    """Where it begins, past any greeting and courtesy."""

    @property
    def things(self) -> list[Mention]:
        return [mention for mention in self.mentions if mention.is_thing]

    @property
    def devices(self) -> set[str]:
        return {name for mention in self.mentions for name in mention.devices}

    @property
    def asked(self) -> bool:
        return "?" in self.after

    @property
    def unknown(self) -> int:
        return len(self.values(Role.UNKNOWN))

    def masked_from(self, start: int) -> str:
        return self.masked[max(0, start - self.start) :]


def is_bare_verb(token: Token) -> bool:
    return Role.VERB in token.roles and not has(token, _BARE_VERB_BARS)


def mask(text: str, mentions: Sequence[Mention], quantities: Sequence[Span]) -> str:
    letters = list(text.lower().translate(_MASKS))
    masks = [(span, QUANTITY) for span in quantities] + [
        (mention, THING if mention.is_thing else PLACE)
        for mention in mentions
        if mention.is_thing or mention.has(Role.ROOM)
    ]
    for span, sign in masks:
        letters[span.start : span.end] = sign * (span.end - span.start)
    return "".join(letters)


def split(
    masked: str,
    tokens: list[Token],
    mentions: Sequence[Mention],
    quantities: Sequence[Span],
    cues: Cues,
) -> Iterator[Clause]:
    joints = [found.span() for found in cues["joint"].finditer(masked)]
    joints += [(at, at) for at in _unmarked_joints(masked, tokens, joints, cues)]
    parts: list[tuple[int, int]] = []
    start = 0
    for left, right in [*sorted(joints), (len(masked), len(masked))]:
        words = masked[start:left]
        if words.strip():
            part = (start + len(words) - len(words.lstrip()), start + len(words.rstrip()))
            # "At six, bung the fan on": a quantity alone is no clause.
            alone = cues["only_quantity"].fullmatch
            if parts and (alone(masked, *part) or alone(masked, *parts[-1])):
                part = (parts.pop()[0], part[1])
            parts.append(part)
        start = max(start, right)
    for index, (start, end) in enumerate(parts):
        left = parts[index - 1][1] if index else 0
        right = parts[index + 1][0] if index + 1 < len(parts) else len(masked)
        yield Clause(
            [token for token in tokens if token.start < end and token.end > start],
            start,
            end,
            masked[start:end],
            masked[left:start].strip(" "),
            masked[end:right].strip(" "),
            [mention for mention in mentions if start <= mention.start < end],
            [span for span in quantities if start <= span.start < end],
        )


def _unmarked_joints(
    masked: str, tokens: list[Token], joints: Sequence[tuple[int, int]], cues: Cues
) -> Iterator[int]:
    """Where an order starts with no mark before it: "it's boiling turn the fan on"."""
    start, ends = 0, [0, *(right for _, right in joints)]
    for token in tokens[1:]:
        if is_bare_verb(token) and masked[token.start] != THING:
            start = max(start, ends[bisect(ends, token.start) - 1], token.start - _LOOK_BACK)
            whole = cues["whole_clause"].search(masked[start : token.start])
            if whole and cues["takes_object"].match(masked, token.end):
                yield (start := token.start)
