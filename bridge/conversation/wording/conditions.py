"""A condition as a person would say it: "soil is below 30%", 「土の水分が30%未満」.

A Japanese clause ends in a noun, so that のとき, の間, なら or になった can follow it.
"""

from bridge.commands import Note, Refusal, Trait
from bridge.config import Config
from bridge.config.automation import Clause, Test
from bridge.config.conditions import parse_condition

_COMPARISONS = {
    "<": "clause_below",
    "<=": "clause_at_most",
    ">": "clause_above",
    ">=": "clause_at_least",
}
_POLITE_ENDINGS = {"います": "いる", "いません": "いない"}


def condition_in_words(text: str, config: Config) -> Note:
    """One that no longer fits the set-up stays as it was written."""
    try:
        first, *rest = (_clause(each, config) for each in parse_condition(text, config).clauses)
    except Refusal:
        return Note("clause_as_written", text=text)
    for clause in rest:
        first = Note("clause_and", first=first, second=clause)
    return first


def _clause(clause: Clause, config: Config) -> Note:
    name = clause.subject
    if clause.test is Test.OFFLINE:
        return Note("clause_offline" if clause.value else "clause_online", board=name)
    if clause.test is Test.FAILED:
        return Note("clause_failed" if clause.value else "clause_working", device=name)
    device = config.devices[name]
    if clause.test is Test.OUTPUT or device.has(Trait.BINARY):
        words = device.device_class.on_state if clause.value else device.device_class.off_state
        if not words:
            return Note("clause_on" if clause.value else "clause_off", device=name)
        japanese = words["ja"].removeprefix("は")
        for polite, plain in _POLITE_ENDINGS.items():
            japanese = japanese.replace(polite, plain)
        return Note("clause_state", device=name, words={"en": words["en"], "ja": japanese})
    subject = Note("named", device=name)
    if len(device.measures) > 1:
        subject = Note("clause_measure", device=name, measure=clause.measure)
    value = f"{clause.value}{device.measures[clause.measure]}"
    return Note(_COMPARISONS[clause.operator], subject=subject, value=value)
