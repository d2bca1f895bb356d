"""Text from files, and text for people to read."""

import codecs
from collections.abc import Iterable, Sequence
from contextlib import suppress

# No spreadsheet writes these, and they are easily taken for the Western European ones that spreadsheets do write.
_RARE_ENCODINGS = [f"iso8859-{part}" for part in (3, 4, 10, 14, 16)]


def encoding_of(sample: bytes) -> str | None:
    """None if the bytes are not text. UTF-8 proves itself, which saves the 0.15 s that chardet needs to load."""
    with suppress(UnicodeDecodeError):
        text, _ = codecs.utf_8_decode(sample)  # the sample may end inside a character
        if "\0" not in text and text.isascii() == sample.isascii():
            return "utf-8-sig"
    import chardet

    return chardet.detect(sample, max_bytes=len(sample) + 1, prefer_superset=True, exclude_encodings=_RARE_ENCODINGS)[
        "encoding"
    ]


def printable(text: str) -> str:
    """Text from a file, with control characters spelled out so that they cannot drive the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def count(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("ty") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def listing(names: Iterable[object], most: int = 30) -> str:
    """Names for a message."""
    quoted = [repr(shortened(str(name))) for name in names]
    return ", ".join(quoted[:most]) + f" and {len(quoted) - most:,} more" * (len(quoted) > most)


def shortened(text: str, most: int = 120) -> str:
    return text if len(text) <= most else text[:most] + "…"


def name_hint(unknown: object, known: Sequence[str]) -> str:
    """The end of a message about a name that is not among those known."""
    from difflib import get_close_matches

    close = get_close_matches(str(unknown), known, 1)
    return f"did you mean {close[0]!r}?" if close else f"it has {listing(known, 10)}"
