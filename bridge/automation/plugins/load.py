"""Importing the plugins, and checking what they declare."""

import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType

from bridge.automation.plugins.output import reserved_stdout
from bridge.commands import BUILTIN, Catalog, Command, fold
from bridge.config import Config, ConfigError
from bridge.config.errors import hint


def load_catalog(config: Config) -> Catalog:
    """The built-in commands and the plugins'. Raises one `ConfigError` for all that is wrong."""
    commands = list(BUILTIN)
    problems: list[ConfigError | str] = []
    for index, path in enumerate(config.plugins):
        try:
            module = _import(path, config, index)
        except ConfigError as error:
            problems.append(error)
            continue
        declared = [value for value in vars(module).values() if isinstance(value, Command)]
        if not declared:
            message = f"{path.name} declares no command. Put `@command()` above a function."
            problems.append(config.problem(("plugins", index), message))
        for command in declared:
            if any(command is known for known in commands):
                continue  # imported, or given a second name in Python
            where = f"{_place(command, path)}: {command.name}"
            problems += (f"{where}: {fault}" for fault in _faults(command, commands, config))
            commands.append(command)
    if problems:
        raise ConfigError(*problems)
    return Catalog(commands)


def _import(path: Path, config: Config, index: int) -> ModuleType:
    try:
        source = path.read_bytes()
    except OSError as error:
        message = f"{path} cannot be read: {error.strerror}."
        raise config.problem(("plugins", index), message) from None
    # Under its own name, a plugin called time.py or serial.py would hide a module that we need.
    module = ModuleType(f"pintalk_plugin_{index}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # last, for the same reason
    try:
        with reserved_stdout(), redirect_stdout(sys.stderr):
            exec(compile(source, path, "exec"), vars(module))
    except SyntaxError as error:
        raise ConfigError(f"{error.filename or path}:{error.lineno or 1}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((frame.lineno for frame in frames[::-1] if frame.filename == str(path)), 1)
        raise ConfigError(f"{path}:{line}: {type(error).__name__}: {error}") from None
    return module


def _place(command: Command, path: Path) -> str:
    code = getattr(inspect.unwrap(command.function), "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else f"{path}:1"


def _faults(command: Command, known: list[Command], config: Config) -> Iterator[str]:
    for other in known:
        # With `stop now` declared, the stop that someone types in those words would not happen.
        shadows = command.name.split()[0] == other.name or other.name.split()[0] == command.name
        if shadows or fold(command.name) == fold(other.name):
            yield f"This name clashes with the command `{other.name}`. Choose another."
            break
    for group in command.allow:
        if group not in config.groups:
            fix = hint(group, config.groups, "Add it under `groups` in devices.yaml.")
            yield f"There is no group `{group}`. {fix}"
    if command.effect not in ("reads", "changes"):
        yield 'A plugin\'s effect is "changes" or "reads". To move devices, write a scene.'
    if command.takes_for:
        yield "Only a board can time a `for`. Declare a parameter of the type `Seconds`."
    if inspect.isgeneratorfunction(command.function) or inspect.isasyncgenfunction(
        command.function
    ):
        yield "A function with `yield` would never run. Return the reply."
