"""YAML text as a tree of `Node`s that know their lines.

The library only splits the text into events. Its own types are YAML 1.1's, in which `on` is true
and `17:30` is 1050, and its own loader lets the last of two equal keys win.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NoReturn

import yaml

from bridge.commands import normalize
from bridge.forms.errors import USE_ENV, KeyPath, Node, Source, shown

MAX_SIZE = 2 * 1024 * 1024
TOO_LARGE = "The limit is 2 MB, counting each *alias as what it stands for."
_MAX_DEPTH = 20

_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_CUT = re.compile(r"\s+#([^\s#]+)")
# The shapes of a Dify key, an OpenAI key and a Discord token.
_SECRET = re.compile(
    r"(?<![\w-])(app-[A-Za-z0-9]{24}|sk-[\w-]{32}|[\w-]{24,28}\.[\w-]{6}\.[\w-]{27})", re.ASCII
)
_WIDE_INDENT = "This line is indented with a full-width space. Use ordinary spaces."
_SLIPS = (
    (r"^\s*```", "This is a Markdown code fence. Remove it, and the one at the end."),
    (r"^\s*(export )?[A-Z_]+=", f"This is a line for .env. {USE_ENV}."),
    (r"^[\s-]*\w+：", "This line has a full-width colon. Write `: `."),
    (r"^\s*\w+:[^\s/]", "Put a space after the colon."),
    (r"^\s*\w+ ?=", "Write `key: value`, with a colon."),
    (r"[\[{][^\]}\"']*\s#\S[^#]*[\]}]", "A `#` starts a comment here. Put that value in quotes."),
    (r"(: |- |\[|, )[%@`]", "A value that starts with %, @ or ` needs quotes."),
    (r"\"[^\"]*\\", "A backslash is special between double quotes. Use single quotes."),
    (r"[］｝]", "This line has a full-width bracket. Use an ordinary one."),
    (r"^\s*\w+: [^\"'{\[#]*: ", "A value that holds `: ` needs quotes."),
)


def read_tree(text: str, source: Source) -> Node:
    """Raises `ConfigError` for text that is not YAML. Lesser problems are left in `source`."""
    if len(text) > MAX_SIZE or len(text.encode(errors="replace")) > MAX_SIZE:
        source.error((), f"The file is too large. {TOO_LARGE}")
        raise source.failure()
    lines = [_tidy(line) for line in _BREAK.split(text.removeprefix("\ufeff"))]
    builder = _Builder(lines, source)
    text = "\n".join(lines)
    if found := _CONTROL.search(text):
        message = f"There is a control character (U+{ord(found[0]):04X}) here. Remove it"
        builder.fail(text.count("\n", 0, found.start()) + 1, f"{message}, and save as UTF-8.")
    try:
        return builder.document(yaml.parse(text, _LOADER))
    except yaml.MarkedYAMLError as error:
        _explain(error, lines, source)
        raise source.failure() from None


def _tidy(line: str) -> str:
    """Make plain the spaces that web pages and input methods leave, where that changes nothing."""
    line = line.replace("\xa0", " ").rstrip()
    body = line.lstrip()
    indent = line[: len(line) - len(body)]
    return (" " * len(indent) if body.startswith("#") else indent) + body.replace("\u3000", " ")


def _explain(error: yaml.MarkedYAMLError, lines: list[str], source: Source) -> None:
    """Name the cause of a syntax error. The line itself is never shown: it may hold a secret."""
    marks = [mark for mark in (error.problem_mark, error.context_mark) if mark]
    numbers = [min(mark.line + 1, len(lines)) for mark in marks] or [1]
    for blank, message in (
        ("\t", "This line is indented with a tab. YAML needs spaces."),
        ("\u3000", _WIDE_INDENT),
    ):
        bad = [n for n, line in enumerate(lines, 1) if line.lstrip(" ").startswith(blank)]
        if any(abs(n - numbers[0]) <= 1 for n in bad):
            more = f" Fix {len(bad)} lines, the last being {bad[-1]}." if len(bad) > 1 else ""
            return source.error((), message + more, bad[0])
    # A parser often trips on the line after the mistake.
    for number in (*reversed(numbers), max(numbers[0] - 1, 1)):
        for pattern, message in _SLIPS:
            if re.search(pattern, lines[number - 1][:300]):
                return source.error((), message, number)
    context = error.context or ""
    if "flow" in context or "quoted" in context:
        number, fix = numbers[-1], "Close the bracket or quote that opens on this line."
    elif "simple key" in context:
        number, fix = numbers[-1], "Write `key: value`, or start a comment with `#`."
    else:
        number, fix = numbers[0], "Check its indentation, and the colon on the line above."
    return source.error((), f"This is not valid YAML ({error.problem}). {fix}", number)


class _Builder:
    def __init__(self, lines: list[str], source: Source) -> None:
        self.lines = lines
        self.source = source
        self.anchors: dict[str, tuple[Node, int]] = {}
        self.size = 0
        """Bytes so far, were every alias written out."""

    def fail(self, line: int, message: str) -> NoReturn:
        self.source.error((), message, line)
        raise self.source.failure()

    def document(self, events: Iterator[Any]) -> Node:
        root = Node(None, 1)
        for event in events:
            if isinstance(event, yaml.NodeEvent):
                node = self.node(event, events, ())
                if root.value is None:
                    root = node
                elif node.value is not None:
                    self.fail(node.line, "A second document starts here. Remove the `---` above.")
        return root

    def node(self, event: Any, events: Iterator[Any], path: KeyPath) -> Node:
        line, before = event.start_mark.line + 1, self.size
        if len(path) > _MAX_DEPTH:
            self.fail(line, f"This is nested more than {_MAX_DEPTH} deep. Check the brackets.")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                name = shown(f"&{event.anchor}")
                self.fail(line, f"No anchor {name} ends above this line. Add it, or use quotes.")
            node, size = self.anchors[event.anchor]
            self.grow(size, line)
            return replace(node, line=line)
        if isinstance(event, yaml.ScalarEvent):
            node = self.scalar(event, path, line)
        elif isinstance(event, yaml.SequenceStartEvent):
            items: list[Node] = []
            while not isinstance(item := next(events), yaml.SequenceEndEvent):
                items.append(self.node(item, events, (*path, len(items))))
            node = Node(items, line)
        else:
            node = Node(self.mapping(events, path), line)
        if event.tag and not event.tag.startswith("tag:yaml.org"):
            fix = USE_ENV if event.tag == "!secret" else "Remove the `!`, or use quotes"
            self.source.error(path, f"Tags such as {shown(event.tag)} are not read. {fix}.", line)
        self.grow(1, line)
        if event.anchor:
            self.anchors[event.anchor] = (node, self.size - before)
        return node

    def grow(self, size: int, line: int) -> None:
        self.size += size
        if self.size > MAX_SIZE:
            self.fail(line, f"The file expands too far. {TOO_LARGE}")

    def scalar(self, event: Any, path: KeyPath, line: int) -> Node:
        text: str = event.value
        self.grow(len(text.encode(errors="replace")), line)
        if _SECRET.search(text):
            self.source.error(path, f"This looks like a key or token. {USE_ENV}.", line)
        if event.style:
            return Node(text, line)
        if len(text) > 1 and text[0] + text[-1] in ("“”", "‘’"):
            return Node(text[1:-1], line)
        end = event.end_mark
        cut = _CUT.match(self.lines[end.line], end.column) if end.line < len(self.lines) else None
        value = None if text in ("", "~", "null", "Null", "NULL") else text
        return Node(value, line, plain=True, blank=not text, cut=cut[1] if cut else "")

    def mapping(self, events: Iterator[Any], path: KeyPath) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        while not isinstance(event := next(events), yaml.MappingEndEvent):
            line = event.start_mark.line + 1
            written = self.node(event, events, (*path, 0)).value
            if not isinstance(written, str):
                self.fail(line, "A key has to be a name. Put it in quotes, or check the brackets.")
            if written.startswith("\u3000"):
                self.fail(line, _WIDE_INDENT)
            key = normalize(written).strip()
            node = self.node(next(events), events, (*path, key))
            node.line = line
            if key == "<<":
                self.merge(node, merged, path)
            elif (first := own.setdefault(key, node)) is not node:
                message = f"This key is already on line {first.line}. Merge the two, or rename one."
                self.source.error((*path, key, 0), message, line)
                if isinstance(first.value, dict) and isinstance(node.value, dict):
                    first.value = node.value | first.value  # so that both halves get checked
        return merged | own

    def merge(self, node: Node, merged: dict[str, Node], path: KeyPath) -> None:
        for part in node.value if isinstance(node.value, list) else [node]:
            if isinstance(part.value, dict):
                for key, value in part.value.items():
                    merged.setdefault(key, value)
            else:
                self.source.error(path, "`<<` takes a set of keys, as in `<<: *name`.", node.line)
