"""Text as the pixels of a small display, as large as will fit."""

import re
from functools import cache, lru_cache
from importlib.metadata import distribution

from PIL import Image, ImageDraw, ImageFont

SIZES = (40, 28, 20, 15, 12, 10)


@lru_cache(16)
def draw_text(text: str, width: int, height: int) -> bytes | None:
    """Pages of eight rows, a byte for each column with its top pixel lowest. None if too long."""
    for size in SIZES:
        font, pitch = _font(size), size + size // 12
        # A word, or one of several lines, is split only if even the smallest letters need that.
        last, written = size == SIZES[-1], text.split("\n")
        wrapped = [_wrap(line, font, width, split_words=last) for line in written]
        lines = [line for part in wrapped for line in part]
        whole = last or len(written) in (1, len(lines))
        if all(wrapped) and whole and len(lines) * pitch <= height:
            break
    else:
        return None
    image = Image.new("1", (width, height))
    top = (height - len(lines) * pitch) // 2
    for index, line in enumerate(lines):
        baseline = top + index * pitch + round(size * 0.85)
        ImageDraw.Draw(image).text((0, baseline), line, 1, font, anchor="ls")
    columns = image.transpose(Image.Transpose.TRANSPOSE).tobytes("raw", "1;R")
    return b"".join(columns[page :: height // 8] for page in range(height // 8))


def _wrap(text: str, font: ImageFont.FreeTypeFont, width: int, *, split_words: bool) -> list[str]:
    """No lines at all if a word is too wide."""

    def fits(line: str) -> bool:
        return font.getlength(line, "1") <= width

    lines = [""]
    # Japanese may break between any two characters, but not before its punctuation.
    for word in re.findall(r" ?(?:[!-\u2e7f]+|\S)[、。」ー]*", text):
        if not (fits(word.strip()) or split_words):
            return []
        for piece in [word] if fits(word.strip()) else word:
            if fits(lines[-1] + piece):
                lines[-1] += piece
            else:
                lines.append(piece.strip())
    return lines


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    package = distribution("noto-cjk-sans-jp-regular")
    file = package.locate_file("noto_cjk_sans_jp_regular/NotoSansCJKjp-Regular.otf")
    return ImageFont.truetype(str(file), size)
