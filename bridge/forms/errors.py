"""What is wrong with a file, and on which line."""

import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from bridge.commands import closest

KeyPath = tuple[str | int, ...]

MAX_PROBLEMS = 200
USE_ENV = "Secrets never go in this file. Put it in the .env beside it"

# A message may quote a value, and a value may be a secret that was pasted in the wrong place.
_MAYBE_SECRET = re.compile(
    r"""(?i:token|password|secret|key)\W?\s*[=:] | :\S*@ | [0-9a-f]{24}
      | (?=[\w-]*[0-9]) (?=[\w-]*[a-z0-9][A-Z]) [\w-]{24}""",
    re.ASCII | re.VERBOSE,
)


class ConfigError(Exception):
    """Bad configuration. Its text is complete and fit to show; the CLI exits with status 2.

    Each argument is one problem, and may itself be a `ConfigError`.
    """

    def __str__(self) -> str:
        return "\n".join(map(str, self.args))


@dataclass(slots=True)
class Node:
    """A piece of YAML. A scalar stays text, as only its key can say what `on` or `010` means."""

    value: "str | list[Node] | dict[str, Node] | None"
    line: int
    """In a mapping, the line of its key."""
    plain: bool = False
    """Written without quotes."""
    blank: bool = False
    """Nothing was written, not even `null`."""
    cut: str = ""
    """The word after a `#` that ended an unquoted value, if no space follows the `#`."""


@dataclass
class Source:
    """A file, with what has been found wrong in it. It has no part in comparing two configs."""

    name: str = field(default="devices.yaml", compare=False)
    root: Node = field(default_factory=lambda: Node(None, 1), compare=False, repr=False)
    errors: list[tuple[int, str]] = field(default_factory=list, compare=False)
    warnings: list[tuple[int, str]] = field(default_factory=list, compare=False)
    faulty: set[KeyPath] = field(default_factory=set, compare=False)
    """Keys whose value is unknown. Checks that need one are skipped, so a mistake shows once."""
    sections: Mapping[str, Container[str]] = field(default_factory=dict, compare=False)
    """The keys that each place in the file takes, to say where a stray one belongs."""

    def line(self, path: KeyPath) -> int:
        """The line of a key, or of the nearest key above it that is in the file."""
        node = self.root
        for key in path:
            children: Any = node.value if isinstance(node.value, list | dict) else {}
            try:
                node = children[key]
            except (LookupError, TypeError):
                break
        return node.line

    def describe(self, path: KeyPath, message: str, line: int | None = None) -> str:
        keys = ".".join(_discreet(key) for key in path if isinstance(key, str))
        text = f"{keys}: {message}" if keys else message
        text = "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
        return f"{self.name}:{line or self.line(path)}: {text}"

    def error(self, path: KeyPath, message: str, line: int | None = None) -> None:
        if len(self.errors) == MAX_PROBLEMS:
            raise ConfigError(self.failure(), f"{self.name}: Stopped at {MAX_PROBLEMS} problems.")
        self.faulty.add(path)
        self.errors.append((line or self.line(path), self.describe(path, message, line)))

    def warn(self, path: KeyPath, message: str) -> None:
        self.warnings.append((self.line(path), self.describe(path, message)))

    def sound(self, path: KeyPath, *keys: str) -> bool:
        """Whether a section and these keys of it were read without a problem."""
        return path not in self.faulty and all((*path, key) not in self.faulty for key in keys)

    def failure(self) -> ConfigError:
        return ConfigError(*in_order(self.errors))


def in_order(problems: list[tuple[int, str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text for _, text in sorted(problems, key=lambda item: item[0])))


def _discreet(text: str) -> str:
    if _MAYBE_SECRET.search(text[:200]):
        return "(hidden)"
    return text[:50] + ("..." if len(text) > 50 else "")


def shown(text: str) -> str:
    """A user's text, fit to quote in a message."""
    return f"`{_discreet(text)}`"


def listed(items: Iterable[object], last: str = "or") -> str:
    *most, final = map(str, items)
    return f"{', '.join(most)} {last} {final}" if most else final


def hint(said: str, known: Iterable[str], otherwise: str = "") -> str:
    """The likeliest name that was meant, or else a short list of them all."""
    names = list(known)
    if near := closest(said, names):
        return f"Did you mean `{near}`?"
    return f"Use {listed(names)}." if 0 < len(names) <= 25 else otherwise
