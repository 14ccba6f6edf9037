"""The commands and devices of one set-up as lines of a prompt, in as few tokens as will do."""

from collections.abc import Iterable, Iterator, Sequence

from bridge.commands import Command, Param, Trait, fold
from bridge.commands.arguments import Choice, Duration, Range
from bridge.commands.timing import RUN_PARAMS, SCHEDULE_PARAMS
from bridge.config import BUILTIN, Config, Device, Scene


def command_lines(commands: Iterable[Command], config: Config) -> list[str]:
    """Commands that take the same arguments share a line."""
    alike: dict[str, list[str]] = {}
    for command in commands:
        # A built-in command's name says what it does. A plugin's may not.
        builtin = BUILTIN.get(command.name) is command
        hint = command.hint or ("" if builtin else command.summary["en"])
        args = ", ".join(_argument(p) for p in command.own_params if config.offers(command, p))
        rest = (f": {args}" if args else "") + (f" ({hint})" if hint else "")
        alike.setdefault(rest, []).append(command.name)
    return [", ".join(names) + rest for rest, names in alike.items()]


def timing_line(config: Config) -> str:
    def hint(param: Param) -> str:
        forms = _hint(param).split("|")
        return "|".join(form for form in forms if config.location or "sun" not in form)

    keys = (f"{param.name} {hint(param)}" for param in (*RUN_PARAMS, *SCHEDULE_PARAMS))
    # With its unit, since a small model writes ten minutes as 10.
    meaning = (
        'A time is like "30s" or "5m". "after" delays. With "for", even off or a move is undone.'
    )
    return f"Timing args: {', '.join(keys)}. {meaning}"


def entry_line(entry: Device | Scene, commands: Sequence[Command], message: str | None) -> str:
    if isinstance(entry, Scene):
        return named(entry.name, entry.aliases, message)
    phrases = (f'on: "{said}"' for said in _worth(entry.on_phrases, message))
    others = [*_worth(entry.aliases, message), *phrases]
    return f"{named(entry.name, others, None)}: {', '.join(_facts(entry, commands))}"


def named(name: str, others: Sequence[str], message: str | None) -> str:
    others = _worth(others, message)
    return f"{name} ({', '.join(others)})" if others else name


def _worth(names: Sequence[str], message: str | None) -> list[str]:
    """Japanese costs many tokens, so with a folded `message` only what that holds is kept."""
    return [name for name in names if message is None or name.isascii() or fold(name) in message]


def _facts(device: Device, commands: Sequence[Command]) -> Iterator[str]:
    """Its kind, its class, and what it has that others of its kind may lack."""
    yield device.kind
    its_class = device.device_class.name
    if its_class and its_class != device.declared_kind.classes[0] and its_class not in device.name:
        yield its_class
    facts: dict[str, None] = {}
    for command in commands:
        if not command.target or not device.accepts(command):
            continue
        for param in command.own_params:
            if param.of_device and (choices := device.choices(param.of_device)):
                facts[f"{param.name} {'|'.join(choices)}"] = None
            elif (param.needs or command.needs) and param.name != "device":
                optional = (param.needs or command.needs) not in device.declared_kind.traits
                if (
                    optional
                    and device.accepts(command, param)
                    and _is_worth_telling(command, param)
                ):
                    facts[param.name] = None
    yield from facts


def _is_worth_telling(command: Command, param: Param) -> bool:
    """A dimmer has `level`, which says that it has `by` and `fade` too."""
    return (param.needs or command.needs) is not Trait.LEVEL or param.name in command.needs_one_of


def _argument(param: Param) -> str:
    return f"{param.name}{'' if param.required else '?'} {_hint(param)}".strip()


def _hint(param: Param) -> str:
    if isinstance(param.type, Duration):
        return "time"
    if isinstance(param.type, Range):
        return "" if param.type.high > 180 else param.type.hint
    return "|".join(param.type.options) if isinstance(param.type, Choice) else param.type.hint
