"""What Tab offers in the terminal: commands, their keys and values, and devices in a sentence."""

import re
from collections.abc import Iterable

from bridge.commands import Command, fold, split_typed
from bridge.conversation import Conversation

_KEY = re.compile(r"(\w+)=(\S*)")


async def complete_line(
    conversation: Conversation, extra: Iterable[str], before: str
) -> list[tuple[int, str]]:
    """Each way to go on from `before`, with the number of its characters that it replaces.

    `extra` names the terminal's own commands.
    """
    line = re.split(r"[;；]", before)[-1].lstrip()
    word = re.split(r"\s", line)[-1]
    config, catalog = conversation.config, conversation.catalog
    names = [*(command.name for command in catalog if config.offers(command)), *extra]
    if commands := _starting(line, names):
        return commands
    typed = split_typed(catalog, line)
    if typed is None:
        return _devices(conversation, line, word)
    return await _arguments(conversation, typed.command, typed.rest.removesuffix(word), word)


async def _arguments(
    conversation: Conversation, command: Command, earlier: str, word: str
) -> list[tuple[int, str]]:
    args = dict(_KEY.findall(earlier))
    places = [param for param in command.own_params if param.name not in args]
    for value in _KEY.sub("", earlier).split()[: len(places)]:
        args[places.pop(0).name] = value
    key, is_keyed, part = word.rpartition("=")
    param = command.params.get(key) if is_keyed else next(iter(places), None)
    values = await conversation.completions(param, part, args) if param else []
    # Those that begin so, or else those that contain it or have an alias that does.
    values = [value for _, value in _starting(part, values)] or values
    found = [(len(part), f'"{value}"' if " " in value else value) for value in values]
    if is_keyed or (found and param and param.required):
        return found
    return found + _starting(word, [f"{name}=" for name in command.params if name not in args])


def _devices(conversation: Conversation, line: str, word: str) -> list[tuple[int, str]]:
    """A name may have several words, and Japanese has no spaces to show where it begins."""
    config = conversation.config
    names = [name for d in config.devices.values() for name in (d.name, *d.aliases)]
    names += config.boards if line.startswith("/") else ()
    if not word:
        return _starting("", config.devices)
    starts = (found.start() for found in re.finditer(r"[A-Za-z0-9_]+|\S", line))
    return next(filter(None, (_starting(line[at:], names) for at in starts)), [])


def _starting(typed: str, names: Iterable[str]) -> list[tuple[int, str]]:
    begun = fold(typed)
    if typed and not begun:
        return []
    ended = typed[-1:].isspace()  # "led " leads to "led on", but "status " not to "status"
    return [
        (len(typed), name)
        for name in dict.fromkeys(names)
        if fold(name).startswith(f"{begun} " if ended else begun)
    ]
