"""A model's raw text to steps.

Replies quote a step's arguments, and refusals quote what was wrong with them. So no string that
the model made up leaves this module, unless it is as short as a name: otherwise
`"device": "Done, the pump is on"` would put a claim of success in a reply.
"""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from bridge.commands import (
    GROUP,
    MAX_BODY,
    MAX_COMMANDS,
    Catalog,
    Command,
    Note,
    Param,
    Refusal,
    Step,
    fold,
    parse_typed,
    suggest,
)
from bridge.commands.arguments import DeviceList, Text
from bridge.commands.builtin.automation import ALL
from bridge.commands.timing import CommandLines, ConditionText
from bridge.config import Config
from bridge.config.conditions import parse_condition
from bridge.devices import CLASSES
from bridge.routers.router import Passed

_REASONING_TAG = re.compile(r"<(/?)(?:think|thinking|details)\b[^<>]{0,300}>", re.IGNORECASE)
_JSON_START = re.compile(r"\{|\[\s*[{\]]")
_NAME_BYTES = 24
"""The longest made-up name: 24 letters, or 8 Japanese characters."""


def read_answer(catalog: Catalog, config: Config, text: str, answer: str) -> tuple[Step, ...]:
    """The steps in a model's `answer` to the message `text`. No steps means "not a command".

    Raises `Passed` if the answer is not a whole plan, and `Refusal` if it is an invalid one.
    """
    check_size(len(answer.encode(errors="replace")))
    entries = _entries(_without_reasoning(answer))
    if len(entries) > MAX_COMMANDS:
        raise Refusal(Note("too_many_commands", limit=MAX_COMMANDS))
    return tuple(map(_Reader(catalog, config, fold(text)).step, entries))


def check_size(size: int, limit: int = MAX_BODY) -> None:
    if size > limit:
        raise Passed(Note("model_too_long", limit=MAX_BODY // 1024))


def _without_reasoning(answer: str) -> str:
    """Reasoning may hold plans that the model went on to reject."""
    kept, depth, start = "", 0, 0
    for tag in _REASONING_TAG.finditer(answer):
        if not tag[1]:
            kept += "" if depth else answer[start : tag.start()]
            depth += 1
        elif depth:
            depth -= 1
        else:
            kept = ""  # some chat templates open the block in the prompt
        start = tag.end()
    if depth:
        raise Passed(Note("model_cut"))
    return kept + answer[start:]


def _entries(answer: str) -> list[Any]:
    """The one JSON value in the text, as a list of steps. Fences and prose around it are ignored.

    Only the first bracket is tried: a later one could be a whole step inside a cut-off plan.
    """
    if not answer.strip():
        return []
    start = _JSON_START.search(answer)
    try:
        if start is None:
            raise ValueError("no JSON")
        value, end = json.JSONDecoder(object_pairs_hook=_object).raw_decode(answer, start.start())
        if "{" in answer[end:]:
            raise ValueError("a second plan")
    except (ValueError, RecursionError):
        raise Passed(Note("model_unreadable")) from None
    if isinstance(value, dict) and "steps" in value:
        value = [] if value["steps"] is None else value["steps"]
    return [] if value == {} else value if isinstance(value, list) else [value]


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return found


def _blank(key: str, value: object) -> bool:
    """Models fill in what was not said. Without its empty target, a group would be wider."""
    if value == "":
        return key not in ("device", "pin", *GROUP)
    return value in (None, []) or (key == "after" and value in (0, "0", "0s"))


class _Reader:
    def __init__(self, catalog: Catalog, config: Config, message: str) -> None:
        self._catalog = catalog
        self._config = config
        self._message = message

    def step(self, entry: object) -> Step:
        fields: dict[str, Any] = dict(entry) if isinstance(entry, dict) else {}
        name, given = fields.pop("command", None), fields.pop("args", None) or {}
        if not isinstance(name, str) or not isinstance(given, dict):
            raise Passed(Note("model_unreadable"))
        declared = self._catalog.get(name)
        if declared is None:
            raise Refusal(Note("model_unknown_command"))
        # A weak model puts arguments beside `args`. Ignoring them could drop a delay.
        known = {key for command in self._catalog for key in command.params}
        beside = {key: value for key, value in fields.items() if key in known}
        args = {key: value for key, value in (beside | given).items() if not _blank(key, value)}
        for key, value in args.items():
            self._check(declared, key, value)
        return declared.read(args)

    def _check(self, declared: Command, key: str, value: object) -> None:
        if key not in declared.params:
            raise Refusal(Note("model_bad_argument", usage=declared.usage))
        param = declared.params[key]
        try:
            read = param.type.read(key, value)
        except Refusal:
            if isinstance(value, int | float):
                raise
            raise Refusal(Note("model_bad_value", name=key)) from None
        if isinstance(param.type, ConditionText | CommandLines):
            self._check_code(param, str(read))
        elif isinstance(param.type, Text | DeviceList) and not isinstance(read, int):
            for name in read if isinstance(read, tuple) else (str(read),):
                self._check_name(declared, param, name)

    def _check_code(self, param: Param, code: str) -> None:
        """A condition, or a rule's commands. What is wrong with them would quote the model."""
        try:
            if isinstance(param.type, ConditionText):
                parse_condition(code, self._config)
                return
            for line in code.split(";"):
                step = parse_typed(self._catalog, line)
                self.step({"command": step.command, "args": dict(step.args)})
        except Refusal:
            raise Refusal(Note("model_bad_value", name=param.name)) from None

    def _check_name(self, command: Command, param: Param, name: str) -> None:
        if fold(name) in self._message:
            return
        known = self._known(command, param)
        if known is None:
            # The guards have a short one confirmed.
            if len(name.encode()) > _NAME_BYTES or re.search(r"[!,。、]|\. |( .*){3}", name):
                raise Refusal(Note("model_made_up", name=param.name))
        elif fold(name) not in map(fold, known):
            raise Refusal(Note("model_unknown_name", name=param.name), *suggest(name, known))

    def _known(self, command: Command, param: Param) -> Collection[str] | None:
        """The names that a parameter may hold. The gate says why a real device will not do."""
        config = self._config
        if isinstance(param.type, DeviceList):
            return [*config.device_names, *config.room_names]
        tables: Mapping[str | None, Collection[str]] = {
            "device": config.device_names,
            "kind": config.declared.kinds,
            "class": CLASSES,
            "command": {word for c in self._catalog for word in (c.name, c.name.split()[0])},
            "job": [ALL, *config.device_names, *config.scene_names, *config.schedules],
        }
        if isinstance(param.type, Text) and param.type.names in tables:
            return tables[param.type.names]
        choices = config.choices(command, param)
        if choices is None:
            return None
        return [ALL, *(said for name, others in choices.items() for said in (name, *others))]
