"""Patterns over text, for what combines in too many ways to be spelt out as words.

`a | b` are alternatives, `(a | b)` groups them and `[a]` is optional. `<name>` stands for another
list, and `{name}` is a hole, which takes any text. Spaces are optional.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

_PIECE = re.compile(r"\{\w+\}|<\w+>|[()\[\]|]|[^\s()\[\]|{<]+|<")
_HOLE = "(?:(?<![a-z])|(?![a-z]))(?:[a-z]++ *+|[^a-z\n])+?"
_WORD = re.compile("([a-z]+|[0-9]+|[^ ]) *")
_CLOSERS = {"(": ")", "[": "]"}


class _Hole(NamedTuple):
    name: str


_Node = str | _Hole | list[list["_Node"]]
Holes = dict[str, tuple[int, int]]


class Pattern:
    """Raises `ValueError` if its brackets do not pair."""

    def __init__(self, source: str, lists: Mapping[str, str] | None = None) -> None:
        self.holes: set[str] = set()
        self._lists = lists or {}
        self._tree = self._parse(iter(_PIECE.findall(source.lower())), "")

    def _parse(self, pieces: Iterator[str], closer: str) -> list[list[_Node]]:
        rows: list[list[_Node]] = [[]]
        for piece in pieces:
            if piece == closer:
                return [*rows, []] if closer == "]" else rows
            if piece in _CLOSERS.values():
                raise ValueError(f"{piece} closes nothing")
            if piece == "|":
                rows.append([])
            elif piece in _CLOSERS:
                rows[-1].append(self._parse(pieces, _CLOSERS[piece]))
            elif piece[0] == "<" and len(piece) > 1:
                rows[-1].append(self._parse(iter(_PIECE.findall(self._lists[piece[1:-1]])), ""))
            elif piece[0] == "{":
                self.holes.add(piece[1:-1])
                rows[-1].append(_Hole(piece[1:-1]))
            else:
                rows[-1].append(piece)
        if closer:
            raise ValueError(f"{closer} is missing")
        return rows

    def source(self, hole: str = _HOLE) -> str:
        """As a regular expression."""

        def written(node: _Node) -> str:
            if isinstance(node, _Hole):
                return hole
            if isinstance(node, str):
                return f"{re.escape(node)} *"
            return f"(?:{'|'.join(''.join(map(written, row)) for row in node)})"

        return written(self._tree)

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile(self.source())

    def matches(self, text: str) -> Iterator[Holes]:
        """Each way in which all of a lower-case text fits, shorter holes first."""
        if self._regex.fullmatch(text):
            yield from (holes for at, holes in _walk([self._tree], text, 0) if at == len(text))


def _walk(nodes: list[_Node], text: str, at: int) -> Iterator[tuple[int, Holes]]:
    if not nodes:
        yield at, {}
        return
    node, rest = nodes[0], nodes[1:]
    if isinstance(node, list):
        for row in node:
            yield from _walk(row + rest, text, at)
    elif isinstance(node, str):
        if text.startswith(node, at):
            yield from _walk(rest, text, _past_spaces(text, at + len(node)))
    elif _is_edge(text, at):
        follows = _initials(rest)
        for word in _WORD.finditer(text, at):
            following = word.end()
            if follows is None or text[following : following + 1] in follows:
                for end, holes in _walk(rest, text, following):
                    yield end, {node.name: (at, word.end(1)), **holes}


def _initials(nodes: list[_Node]) -> set[str] | None:
    """The characters that they can begin with, and "" if they can be empty. None for any."""
    found: set[str] = set()
    for node in nodes:
        if isinstance(node, _Hole):
            return None
        for first in [{node[0]}] if isinstance(node, str) else map(_initials, node):
            if first is None:
                return None
            found |= first
        if "" not in found:
            return found
        found.remove("")
    return found | {""}


def _past_spaces(text: str, at: int) -> int:
    while text[at : at + 1] == " ":
        at += 1
    return at


def _is_edge(text: str, at: int) -> bool:
    """A hole takes whole words and whole numbers."""
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) < 2 or not (pair.isascii() and (pair.isalpha() or pair.isdigit()))
