"""Measuring and wrapping labels without a font."""

import re
import textwrap
import unicodedata
from functools import cache

LINE_HEIGHT = 1.25
_WRAP_COLUMNS = 16
_MOST_LINES = 12

# The advance of a character in ems, on the wide side for the usual sans-serif fonts.
_ADVANCES = {
    **dict.fromkeys("ijlI.,:;|!'` ", 0.31),
    **dict.fromkeys('ftrJ()[]-/\\"', 0.41),
    **dict.fromkeys("mwMW@%", 0.95),
    **dict.fromkeys("<>=+#&~", 0.82),
}
_ILLEGIBLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def legible(text: str) -> str:
    """The text with each character that a picture cannot show spelled as Python would, such as `\\x07`."""
    return _ILLEGIBLE.sub(lambda match: ascii(match[0])[1:-1], text)


@cache
def _advance(character: str) -> float:
    if character in _ADVANCES:
        return _ADVANCES[character]
    if unicodedata.combining(character):
        return 0.0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.05
    return 0.71 if character.isupper() else 0.62


def width(line: str, size: float) -> float:
    return size * sum(map(_advance, line))


def wrap(label: str) -> list[str]:
    """The lines of a label. They hold all its characters but the spaces at which it breaks, unless it is very long."""
    text = legible(label)
    if len(text) <= _WRAP_COLUMNS:
        return [text] if text else []
    longest_word = max(map(len, text.split()), default=0)
    columns = max(_WRAP_COLUMNS, min(longest_word, 2 * _WRAP_COLUMNS), min(round(1.5 * len(text) ** 0.7), 60))
    return textwrap.wrap(text, columns, max_lines=_MOST_LINES, placeholder=" …", break_on_hyphens=False)
