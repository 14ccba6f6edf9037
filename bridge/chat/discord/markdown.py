"""Between plain text and Discord's Markdown, in both directions."""

import re
from collections.abc import Iterator

PAGE = 1900
"""Of a message's 2000 characters. The rest is room for a line of our own."""

# An underscore inside a word marks nothing up, and is left alone so that names can be copied.
_MARKUP = re.compile(
    r"""[\\*~|`<\[@] | (?<![A-Za-z0-9])_ | _(?![A-Za-z0-9]) | :(?=//)""", re.VERBOSE
)
_LINE_MARKUP = re.compile(r"^(\s*)([#>-])|^(\s*\d+)(\.)(?=\s)")
_NOT_SAID = re.compile(r"^>>> (?s:.*)|^> .*|~~(?s:.+?)~~", re.MULTILINE)
_DECORATION = re.compile(r"<a?:\w+:\d+>|^-# ", re.MULTILINE)  # a server's own emoji; small print
_CODE = re.compile(r"(`{1,3})([^`]+)\1")


def escape(line: str) -> str:
    """A line that Discord will show as it is, with no format, link or mention."""
    line = _MARKUP.sub(r"\\\g<0>", line)
    return _LINE_MARKUP.sub(lambda mark: f"{mark[1] or mark[3] or ''}\\{mark[2] or mark[4]}", line)


def paginate(text: str) -> list[str]:
    """Plain text as escaped messages, divided between lines where that is possible."""
    pages: list[str] = []
    for line in _lines(text):
        if pages and _length(pages[-1]) + _length(line) < PAGE:
            pages[-1] += f"\n{line}"
        elif line.strip():
            pages.append(line)
    return pages


def own_words(content: str) -> str:
    """A message without what it quotes or strikes out, and without Markdown's backslashes."""
    said = _DECORATION.sub(" ", _NOT_SAID.sub("", content))
    return re.sub(r"\\([^\w\s]|_)", r"\1", said).strip()


def without_backticks(text: str) -> str:
    code = _CODE.fullmatch(text)
    return code[2].strip() if code else text


def _lines(text: str) -> Iterator[str]:
    half = PAGE // 2  # escaping at most doubles a line
    for line in text.splitlines():
        if _length(whole := escape(line)) <= PAGE:
            yield whole
        else:
            yield from (escape(line[at : at + half]) for at in range(0, len(line), half))


def _length(text: str) -> int:
    """In UTF-16 units, the stricter way to count."""
    return len(text.encode("utf-16-le", "replace")) // 2


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
