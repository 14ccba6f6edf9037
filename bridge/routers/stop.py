"""Whether a message holds an emergency stop. A stop is a clause, whatever stands beside it.

This is asked before any router, of text of any length, so it needs no set-up, grammar or model.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

from bridge.commands import normalize


class Certainty(IntEnum):
    POSSIBLE = 1
    """It may be about one device, or about later. Offered if the message means nothing else."""
    IF_ADDRESSED = 2
    """People also say it to each other, so it is only offered when it is overheard."""
    SURE = 3


@dataclass(frozen=True)
class Stop:
    certainty: Certainty
    rest: tuple[str, ...]
    """The clauses that say something else, in lower case."""
    after_noun: bool = False
    """Its 全部 follows a noun, and may be only all of those: ポンプ全部止めて."""

    def holds(self, *, addressed: bool) -> bool:
        return self.certainty >= (Certainty.IF_ADDRESSED if addressed else Certainty.SURE)


_HINTS = (
    "stop",
    "stoo",
    "halt",
    "kill",
    "cut",
    "shut",
    "abort",
    "emergency",
    "止",
    "停",
    "ストップ",
    "すとっぷ",
    "とめ",
    "とまれ",
)

# The patterns are compiled on first use, since most messages have none of the hints.
_QUOTED = r"\"[^\"\n]{0,300}\"|「[^」\n]{0,300}」|『[^』\n]{0,300}』|(?<!\w)'[^'\n]{0,300}'(?!\w)"
_BREAK = r"((?:[,.;!?\n、。…—–()]|:(?!\d)|(?<!\S)-+(?!\S))+)"
_DECORATION = r"[^\w\s'=-]|[_〜]"

_LEAD = (
    r"(?:please|pls|plz|just|now|quick|quickly|hey|oh|ok|okay|help|wait|whoa|omg|so|and|then|bot"
    r"|no no(?: no)?|oh (?:no|(?:my )?god)|uh oh|pintalk"
    r"|(?:can|could|would|will) you|i said|i need you to|(?:you|we) (?:need|have) to"
    r"|for god's sake|お願い|おねがい|とにかく|とりあえず|ちょっと|もう|いったん|一旦)"
)
_HURRY = (
    r"(?:right now|now|immediately|at once|right away|asap"
    r"|今すぐに?|いますぐ|すぐに?|早く|はやく|至急|直ちに)"
)
_TAIL = r"(?:please|pls|plz|ください|下さい|くれ|お願い(?:します)?|おねがい|よ|ね|ー|っ|ッ)"
_OUTCRY = (
    rf"(?:{_LEAD}|{_HURRY}|{_TAIL}|no+|ah+|emergency|danger"
    r"|あ|わ|うわ|やばい|危ない|待って|大変|だめ| )*"
)

_STOP_WORD = (
    r"(?:s+t+o+p+|halt|ストップ(?:して)?|すとっぷ|停止(?:して|しろ)?|止まれ|とまれ|止まって)"
)
_STOP_IT = r"(?:止めて|とめて|停めて|止めろ|とめろ|abort)"
"""These leave their object out, so by themselves they may mean whatever was last named."""
_BARE = rf"(?:(?:{_LEAD}|{_HURRY}) ?)*(?:(?:{_STOP_WORD}|{_STOP_IT}) ?)+(?:(?:{_HURRY}|{_TAIL}) ?)*"

_EVERYTHING = (
    r"\b(?:(?:stop|halt|abort) (?:absolutely )?"
    r"(?:every ?thing|it all|all(?: of it| (?:the )?(?:devices|machines|outputs|things))"
    rf"|all(?=(?: {_HURRY}| please)*$))|^(?:everything|all) stop$)(?![\w'])"
)
_EMERGENCY = r"\b(?:emergency (?:stop|shutdown|shutoff|off)|e-?stop)(?![\w'])"
_ALL_OFF = (
    r"\b(?:(?:kill|cut|shut down) (?:every ?thing|it all)"
    r"|shut (?:every ?thing|it all) (?:down|off))(?![\w'])"
)
"""Said calmly, these only switch off, and pause no rule."""
_STATEMENT = (
    r"(?:(?:it|there|something|everything)(?:'s| is)"
    r"|(?:the|my|our)(?: (?!that|which|it\b|if|when|once|after|while|until|as|and|because)\w+){1,2}"
    r"(?:'s \w+ing| is| are| has))\b"
)
_TROUBLE = (
    rf"^(?:{_LEAD} )*{_STATEMENT}.*(?<!\ba) (?:\w+ing|on fire|too \w+|everywhere|smoke|stuck)$"
    r"|(?:[てで]い?る|らない|から)$"
)
_COMPLAINT = (
    r"^(?:i|it|(?:the|my|our)(?: \w+){1,2}) (?:won'?t|can'?t|isn'?t|is not|doesn'?t|will not)"
    r"(?: \w+){0,2}(?<!\ba) (?:off|down|stop|close|shut|\w+ing)$"
)
"""A whole clause, whose "not" does not reach what follows: "the pump won't turn off"."""
_JAPANESE = (
    r"(?:(?:緊急|非常|(?<!完)(?<!安)全)(?:停止|ストップ)"
    rf"|(?:全部|ぜんぶ|すべて|全て|何もかも)(?:の(?:機器|機械|デバイス))?を? ?{_HURRY}? ?"
    rf"(?:{_STOP_IT}|停止|ストップ))(?:して|しろ|させて|せよ|を?お願い(?:します)?|です|だ(?!っ))?"
    r"(?:ください|下さい|くれ(?!た|て|な)(?:る|ますか|ませんか)?|ほしい|欲しい|よ|ね|ー|っ(?!て))*"
)

# What stands before or after such a phrase, in its clause, and makes it something else.
_NO_ORDER_AFTER = (
    r"\b(?:not|never|dont|cant|wont|\w+n't|no need|if|unless|when|whenever|once|how|what|why"
    r"|whether|say|says|said|type|typed|tomorrow|tonight|every|(?:at|in|after) \d+\w*)\b"
    r"|\b(?:to|i|we|you|he|she|they|it|that|this|which|will|would|could|can|should|might|may|must"
    r"|did|does|do|the|an?|my|our|your|its|is|was|about|of|for|with|no|\w+'(?:ll|d))$"
    r"|^(?:in|at|after) "
)
_PRESSED = r"(?:do|hit|press|push|trigger|activate|use|(?:i|we) need)(?: the| an)?"
_NO_ORDER_BEFORE = (
    r"(?:in|inside|at|on|over|upstairs|downstairs|outside|else|except|but|apart|other|after|when"
    r"|whenever|if|unless|once|until|till|by|from|tomorrow|tonight|later|every|daily|is|isn't|was"
    r"|are|does|doesn't|did|didn't|has|means|works|worked|would|will|should|command|buttons?"
    r"|switch(?:es)?|test|feature|you|for(?! now))\b|\w+="
)
_JA_NO_ORDER_AFTER = (
    r"(?:[のはをにでも]|以外|たら|なら|れば|場合|[0-9]+(?:時|分|秒)半?後?|明日|今夜|毎日)$"
)
_JA_NO_ORDER_BEFORE = (
    r"[ぁ-ん]|ボタン|スイッチ|機能|装置|中|後|時(?!間)|状態|解除|方法|コマンド|テスト|禁止|不要|済"
)
_ALL_OF_A_NOUN = r"\w ?(?:全部|ぜんぶ|すべて|全て|全停止|全ストップ)"
_SETS_A_CONDITION = (
    r"^(?:if|when|whenever|unless|once|after|at|in|every|tomorrow|tonight)\b"
    r"|(?:たら|なら|れば|場合は?|ときは?|時は|以外は?|[0-9]+(?:時|分|秒)半?後?に)$"
)
_NARROWS = r"(?:except|apart from|other than|but not|(?:in|at|after) \d)"
_INTRODUCES = r"(?:n't|\bdont|\bnot|\bnever|\bsays?|(?<!\bi )\bsaid|\btype|\btyped|\bwrote)$"


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source)


@dataclass(frozen=True)
class _Clause:
    words: str
    """In lower case, with single spaces."""
    capitals: bool
    end: str
    """The punctuation after it."""

    @property
    def shouted(self) -> bool:
        return self.capitals or "!" in self.end

    @property
    def ends_line(self) -> bool:
        return ";" in self.end or "\n" in self.end

    @property
    def runs_on(self) -> bool:
        return not self.end.strip(",、:")


def find_stop(text: str) -> Stop | None:
    text = normalize(text)
    lower = text.lower()
    if not any(map(lower.__contains__, _HINTS)):
        return None
    clauses = list(_clauses(text))
    said = [n for n, clause in enumerate(clauses) if not _is(_OUTCRY, clause.words)]
    found = {
        n: _certainty(clauses, n, opens=n == said[0] or clauses[n - 1].ends_line) for n in said
    }
    certainty = max(filter(None, found.values()), default=None)
    if certainty is None:
        return None
    rest = [clauses[n].words for n in said if not (found[n] and _is_only_a_stop(clauses[n].words))]
    bare = {n for n in said if found[n] and _is(_BARE, clauses[n].words)}
    if any(n + 1 in bare for n in bare):  # "stop, stop"
        certainty = Certainty.SURE
    stops = [clauses[n].words for n in said if found[n]]
    return Stop(certainty, tuple(rest), len(stops) == 1 and _follows_a_noun(stops[0]))


def _follows_a_noun(words: str) -> bool:
    verbs = _pattern(f"{_STOP_WORD}|{_STOP_IT}").findall(words)
    return len(verbs) == 1 and _has(_ALL_OF_A_NOUN, words) and not _has("緊急|非常", words)


def _clauses(text: str) -> Iterator[_Clause]:
    parts = _pattern(_BREAK).split(_pattern(_QUOTED).sub(" quotation ", text))
    for said, end in zip(parts[::2], [*parts[1::2], ""], strict=True):
        if words := " ".join(_pattern(_DECORATION).sub(" ", said).split()):
            yield _Clause(words.lower(), words.isupper() or "STOP" in words, end)


def _certainty(clauses: list[_Clause], n: int, *, opens: bool) -> Certainty | None:
    clause = clauses[n]
    before = clauses[n - 1] if n else None
    after = clauses[n + 1] if n + 1 < len(clauses) else None
    if before and not before.end.strip(",:\n") and _has(_INTRODUCES, before.words[-20:]):
        return None
    if _is(_BARE, clause.words):
        certainty = _of_bare_stop(clause, before, after, opens=opens)
    else:
        certainty = Certainty.SURE if _orders_a_full_stop(clause) else _of_run_on_stop(clause)
    conditional = before and before.runs_on and _has(_SETS_A_CONDITION, before.words)
    narrowed = after and clause.runs_on and _pattern(_NARROWS).match(after.words)
    if certainty and (conditional or narrowed):
        return Certainty.POSSIBLE if clause.shouted else None
    return certainty


def _of_bare_stop(
    clause: _Clause, before: _Clause | None, after: _Clause | None, *, opens: bool
) -> Certainty | None:
    if "?" in clause.end:
        return None
    typed = (before is None or before.ends_line) and (after is None or clause.ends_line)
    if clause.words == "stop" and typed:
        return Certainty.SURE
    repeated = len(_pattern(f"{_STOP_WORD}|{_STOP_IT}").findall(clause.words)) > 1
    urgent = clause.shouted or repeated or _has(_HURRY, clause.words)
    needs_no_object = _has(_STOP_WORD, clause.words)
    if not opens:
        return Certainty.IF_ADDRESSED if urgent and needs_no_object else Certainty.POSSIBLE
    if after and after.words.endswith("を"):  # 止めて、ポンプを
        return None
    if urgent:
        return Certainty.SURE
    return Certainty.IF_ADDRESSED if needs_no_object or after else Certainty.POSSIBLE


def _of_run_on_stop(clause: _Clause) -> Certainty | None:
    """In a hurry nobody types the comma: "STOP the kiln is smoking"."""
    if _has(rf"^(?:{_LEAD} )*(?:(?:{_STOP_WORD}|abort) ?){{2,}}+(?!the \w+$)", clause.words):
        return Certainty.SURE
    if "?" not in clause.end and _has(rf"^(?:{_LEAD} )*{_STOP_WORD} {_STATEMENT}", clause.words):
        return Certainty.SURE if clause.shouted else Certainty.IF_ADDRESSED
    return None if "?" in clause.end else _of_closing_stop(clause)


def _of_closing_stop(clause: _Clause) -> Certainty | None:
    """As a run-on stop, but after the reason: "the kiln is smoking STOP"."""
    closing = rf"(.+?) ?((?:(?<![a-z])(?:{_STOP_WORD}|{_STOP_IT}) ?)+)(?:{_HURRY}|{_TAIL})?"
    if len(clause.words) > 200 or not (found := _pattern(closing).fullmatch(clause.words)):
        return None
    reason, stop = found.groups()
    trouble = _has(_TROUBLE, reason) and not _has(_NO_ORDER_AFTER, reason)
    if not (trouble or _has(_COMPLAINT, reason)):
        return None
    urgent = clause.shouted and _has(_STOP_WORD, stop)
    return Certainty.IF_ADDRESSED if urgent else Certainty.POSSIBLE


def _orders_a_full_stop(clause: _Clause) -> bool:
    asked = "?" in clause.end and "!" not in clause.end
    urgent = clause.shouted or _has(rf"\b{_HURRY}\b", clause.words)
    phrases = (_EVERYTHING, _EMERGENCY, *([_ALL_OFF] if urgent else []))
    for left, right in _around("|".join(phrases), clause.words):
        if asked and not right and not _has(r"(?:can|could|would|will) you", left):
            continue
        left = _pattern(r".*\bso\b").sub("", left)
        left = _pattern(rf"(?:(?:^| )(?:{_LEAD}|{_HURRY}|{_PRESSED}))*$").sub("", left)
        outcry = _has(_COMPLAINT, left) or (left == "no" and not _has(_EMERGENCY, clause.words))
        if _has(_NO_ORDER_AFTER, left) and not outcry:
            continue
        if _pattern(_HURRY).match(right) or not _pattern(_NO_ORDER_BEFORE).match(right):
            return True
    for left, right in _around(_JAPANESE, clause.words):
        if asked and not right and not _has("くれ", clause.words):
            continue
        left = _pattern(rf"(?:(?:{_LEAD}|{_HURRY}|ので) ?)*$").sub("", left)
        if not (_has(_JA_NO_ORDER_AFTER, left) or _pattern(_JA_NO_ORDER_BEFORE).match(right)):
            return True
    return False


def _around(phrase: str, words: str) -> Iterator[tuple[str, str]]:
    """What stands close before and after each occurrence."""
    for found in _pattern(phrase).finditer(words):
        start, end = found.span()
        yield words[max(0, start - 60) : start].strip(), words[end : end + 60].strip()


def _is_only_a_stop(words: str) -> bool:
    full = (
        rf"{_OUTCRY}(?:{_PRESSED} )?(?:{_EVERYTHING}|{_EMERGENCY}|{_ALL_OFF}|{_JAPANESE}){_OUTCRY}"
    )
    return _is(_BARE, words) or _is(full, words)


def _is(pattern: str, words: str) -> bool:
    # The limit bounds the backtracking in patterns that repeat.
    return len(words) <= 80 and _pattern(pattern).fullmatch(words) is not None


def _has(pattern: str, words: str) -> bool:
    return _pattern(pattern).search(words) is not None
