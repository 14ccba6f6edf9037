"""A file of sentences, each with the steps that it should give, for `pintalk eval`."""

import re
from dataclasses import dataclass
from pathlib import Path

from bridge.commands import (
    Catalog,
    Person,
    Plan,
    Question,
    Refusal,
    Step,
    normalize,
    parse_typed,
    split_typed,
)
from bridge.commands.arguments import Duration, Flag
from bridge.config import Config, ConfigError
from bridge.config.load import read_text
from bridge.conversation.wording import Wording
from bridge.engine import Gate
from bridge.forms.errors import Node, Source, hint, shown
from bridge.forms.tree import read_tree

_KEYS = ("text", "steps", "confirm", "any_order")
_EXAMPLE = "- {text: turn on the lamp, steps: [led on lamp]}"
_OWNER = Person("terminal", "eval", "eval", owner=True)


@dataclass(frozen=True)
class Case:
    line: int
    text: str
    steps: tuple[Step, ...]
    """With none, nothing may change."""
    confirm: bool = False
    any_order: bool = False


def load_cases(path: Path, catalog: Catalog, config: Config) -> list[Case]:
    """Raises one `ConfigError` for everything that is wrong with the file."""
    source = Source(str(path))
    try:
        rows = read_tree(read_text(path), source).value
    except FileNotFoundError:
        raise ConfigError(f"{path}: There is no such file.") from None
    if not isinstance(rows, list) or not rows:
        raise ConfigError(f"{path}: This has to be a list of cases, such as `{_EXAMPLE}`.")
    reader = _Reader(catalog, config)
    cases = []
    for row in rows:
        try:
            cases.append(reader.case(row))
        except ValueError as error:
            source.error((), str(error), row.line)
        except Refusal as refusal:
            source.error(
                (), " ".join(reader.wording.note(n, "en") for n in refusal.notes), row.line
            )
    if source.errors:
        raise source.failure()
    return cases


class _Reader:
    def __init__(self, catalog: Catalog, config: Config) -> None:
        self._catalog = catalog
        self._gate = Gate(catalog, config)
        self.wording = Wording(catalog, config)

    def case(self, row: Node) -> Case:
        if not isinstance(fields := row.value, dict):
            raise ValueError(f"Write a case as `{_EXAMPLE}`.")
        for key, node in fields.items():
            if key not in _KEYS:
                fix = "Put a text that holds a comma in quotes." if node.blank else hint(key, _KEYS)
                raise ValueError(f"{shown(key)} is not a key of a case. {fix}")
        text = _scalar("text", fields.get("text"))
        # A forgotten list must not count as "nothing may change".
        if "steps" not in fields or fields["steps"].value is None:
            raise ValueError("Add `steps`. Write `steps: []` if nothing may change.")
        written = fields["steps"].value
        nodes = written if isinstance(written, list) else [fields["steps"]]
        steps = tuple(self._step(_scalar("steps", node)) for node in nodes)
        given = {key: node.value for key, node in fields.items() if node.value is not None}
        confirm, any_order = (Flag().read(key, given.get(key, False)) for key in _KEYS[2:])
        return Case(row.line, text, self._canonical(steps), confirm, any_order)

    def _step(self, written: str) -> Step:
        """The typed form. It may also be as in a shell, `'alias=Two Words'`, and give seconds."""
        written = re.sub(r"""(?<!\S)(['"])(\w+=)""", r"\2\1", normalize(written))
        if line := split_typed(self._catalog, written):
            for name, param in line.command.params.items():
                if isinstance(param.type, Duration):
                    written = re.sub(rf"\b{name}=[0-9.]+(?!\S)", r"\g<0>s", written)
        return parse_typed(self._catalog, written)

    def _canonical(self, steps: tuple[Step, ...]) -> tuple[Step, ...]:
        """As a result shows them: configured names, and a group as its devices."""
        try:
            checked = self._gate.check(Plan(steps, "exact"), _OWNER)
        except Question:
            return steps  # what is left out is not compared
        return tuple(action.step for action in checked.actions)


def _scalar(key: str, node: Node | None) -> str:
    if node and node.cut:
        raise ValueError(f"`{key}`: a `#` starts a comment here. Put that value in quotes.")
    if node is None or not isinstance(node.value, str) or not node.value.strip():
        raise ValueError(f"`{key}` needs text here, as in `{_EXAMPLE}`.")
    return node.value.strip()
