"""Importing the plugins, and checking what they declare."""

import inspect
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType

from bridge.commands import Command, fold
from bridge.config.declarations import STANDARD, Declaration, Declarations, declared_in
from bridge.config.model import Config
from bridge.config.plugin_output import reserved_stdout
from bridge.devices import CLASSES, Driver, Kind
from bridge.forms.errors import ConfigError, Source, hint


def load_plugins(paths: Sequence[Path], source: Source) -> Declarations:
    """What is built in, and what they add. Raises one `ConfigError` for all that is wrong."""
    known: list[Declaration] = [*STANDARD.all, *STANDARD.catalog]
    problems: list[ConfigError | str] = []
    for index, path in enumerate(paths):
        try:
            declared = declared_in(_import(path, source, index))
        except ConfigError as error:
            problems.append(error)
            continue
        if not declared:
            message = f"{path.name} declares no command. Put `@command()` above a function."
            problems.append(source.describe(("plugins", index), message))
        of_kinds = [c for each in declared if isinstance(each, Kind) for c in each.commands]
        for each in (*declared, *of_kinds):
            if any(each is other for other in known):
                continue  # imported, or given a second name in Python
            faults = _faults(each, known, of_kind=any(each is command for command in of_kinds))
            problems += (f"{_place(each, path)}: {each.name}: {fault}" for fault in faults)
            known.append(each)
    if problems:
        raise ConfigError(*problems)
    return Declarations(known) if paths else STANDARD


def check_plugin_groups(config: Config, source: Source) -> None:
    for command in config.catalog:
        for group in () if STANDARD.catalog.get(command.name) else command.allow:
            if group not in config.groups and source.sound(("groups",)):
                fix = hint(group, config.groups, "Add it under `groups` in devices.yaml.")
                where = f"{_place(command, config.plugins[0])}: {command.name}"
                source.errors.append((0, f"{where}: There is no group `{group}`. {fix}"))


def _import(path: Path, source: Source, index: int) -> ModuleType:
    try:
        code = path.read_bytes()
    except OSError as error:
        message = f"{path} cannot be read: {error.strerror}."
        raise ConfigError(source.describe(("plugins", index), message)) from None
    # Under its own name, a plugin called time.py or serial.py would hide a module that we need.
    module = ModuleType(f"pintalk_plugin_{index}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # last, for the same reason
    try:
        with reserved_stdout(), redirect_stdout(sys.stderr):
            exec(compile(code, path, "exec"), vars(module))
    except SyntaxError as error:
        raise ConfigError(f"{error.filename or path}:{error.lineno or 1}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((frame.lineno for frame in frames[::-1] if frame.filename == str(path)), 1)
        raise ConfigError(f"{path}:{line}: {type(error).__name__}: {error}") from None
    return module


def _place(declared: Declaration, path: Path) -> str:
    function = inspect.unwrap(declared.function) if isinstance(declared, Command) else None
    code = getattr(function, "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else f"{path}:1"


def _faults(declared: Declaration, known: list[Declaration], *, of_kind: bool) -> Iterator[str]:
    if isinstance(declared, Command):
        others = [each for each in known if isinstance(each, Command)]
        yield from _command_faults(declared, others, of_kind=of_kind)
        return
    if any(type(other) is type(declared) and other.name == declared.name for other in known):
        yield f"There is already a {type(declared).__name__.lower()} of this name. Choose another."
    if isinstance(declared, Driver):
        missing = (
            file for file in declared.firmware if isinstance(file, Path) and not file.exists()
        )
        yield from (f"Its firmware, {file}, is not there." for file in missing)
    if isinstance(declared, Kind):
        for name in filter(None, declared.classes):
            if name not in CLASSES:
                yield f"There is no class `{name}`. {hint(name, CLASSES)}"
        for command in declared.commands:
            if command.kind != declared.name:
                wanted = f'Annotated[str, Text("device", "{declared.name}")]'
                yield f"`{command.name}` needs a parameter `device: {wanted}`."


def _command_faults(command: Command, known: list[Command], *, of_kind: bool) -> Iterator[str]:
    for other in known:
        # With `stop now` declared, the stop that someone types in those words would not happen.
        shadows = command.name.split()[0] == other.name or other.name.split()[0] == command.name
        if shadows or fold(command.name) == fold(other.name):
            yield f"This name clashes with the command `{other.name}`. Choose another."
            break
    if not of_kind and command.effect not in ("reads", "changes"):
        yield 'Its effect must be "changes" or "reads". To move devices, write a scene or a kind.'
    if not of_kind and command.takes_for:
        yield "Only a board can time a `for`. Declare a parameter of the type `Seconds`."
    if inspect.isgeneratorfunction(command.function) or inspect.isasyncgenfunction(
        command.function
    ):
        yield "A function with `yield` would never run. Return the reply."
