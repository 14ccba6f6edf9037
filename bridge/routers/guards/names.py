"""Free text in a plan, such as a brand: no list in the config can vouch for it."""

import re
from collections.abc import Iterator, Sequence

from bridge.commands import Catalog, Note, Param, Step, fold, normalize
from bridge.commands.arguments import Text
from bridge.commands.timing import CommandLines, ConditionText

_ALIAS = "(?:alias|nickname|abbreviation|ticker|(?:other|another|short|second) name)"
_ALIAS_JA = "(?:別名|エイリアス|略称|通称|ニックネーム|愛称|あだ名|呼び名)"
_MARKS_ALIAS = re.compile(
    "|".join(
        (
            rf"{_ALIAS}(?: is| being| called)?:? ?\x01",
            r"(?:a\.?k\.?a\.?|known as|goes by|also called) \x01",
            rf"\x01 (?:\w+ )?(?:as|is) (?:\w+ ){{0,2}}{_ALIAS}",
            r"\x01 (?:is short |stands )for \x02|\x01 for short",
            r"\x02 ?\(\x01\)|\bcall (?:\x02|it|them) \x01",
            rf"{_ALIAS_JA}(?:は|を|に|として|、|:)? ?\x01(?!の)",
            rf"\x01(?:を|は)(?:\x02の)?{_ALIAS_JA}|\x01(?:という|って){_ALIAS_JA}",
            r"\x01(?:と|って)も?呼|略して\x01",
        )
    )
)
"""The ways to say that the first of two masked names is an alias of the second."""


def name_doubts(text: str, steps: Sequence[Step], catalog: Catalog) -> Iterator[Note]:
    for name in _free_text(steps, catalog):
        if not _pattern(name).search(text):
            yield Note("doubt_name", name=name)
    for args in (step.args for step in steps if {"brand", "alias"} <= step.args.keys()):
        brand, alias = str(args["brand"]), str(args["alias"])
        if not _is_alias(text, alias, brand) or _is_alias(text, brand, alias):
            yield Note("doubt_alias", brand=brand, alias=alias)


def without_names(text: str, steps: Sequence[Step], catalog: Catalog) -> str:
    """The brand "Never Summer" is no prohibition, nor "3M" a time."""
    for name in sorted(_free_text(steps, catalog), key=len, reverse=True):
        text = _pattern(name).sub("_", text)
    return text


def _is_alias(text: str, alias: str, brand: str) -> bool:
    # The longer first, since one may be a part of the other.
    for name, mask in sorted([(alias, "\x01"), (brand, "\x02")], key=lambda pair: -len(pair[0])):
        text = _pattern(name).sub(mask, text)
    return bool(_MARKS_ALIAS.search(re.sub("[\"'「」『』]", "", text.lower())))


def is_free_text(param: Param) -> bool:
    free = isinstance(param.type, Text) and param.type.names in (None, "brand")
    return free and not isinstance(param.type, ConditionText | CommandLines)


def _free_text(steps: Sequence[Step], catalog: Catalog) -> Iterator[str]:
    for step in steps:
        for param in catalog[step.command].own_params:
            if is_free_text(param) and param.name in step.args:
                yield str(step.args[param.name])


def _pattern(name: str) -> re.Pattern[str]:
    """The name as a whole: NT is not in "add NTT"."""
    name = normalize(name)
    words = r"[\s_]+".join(map(re.escape, name.replace("_", " ").split() or [fold(name)]))
    return re.compile(rf"(?<![a-z0-9]){words}(?![a-z0-9])", re.IGNORECASE)
