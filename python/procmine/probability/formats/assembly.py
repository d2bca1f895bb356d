"""What the readers of other programs' formats share: text, and tables that name their nodes."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from procmine._text import encoding_of
from procmine.errors import ModelError

from ..definition import Definition
from ..inputs import look_up, numbered
from ..variables import Variable, Variables

STRING = r'"(?:[^"\\]++|\\.)*+"'
_NEXT_BRACE = re.compile(rf'(?:[^{{}}"]++|{STRING}|")*+([{{}}]|\Z)')


class Family(NamedTuple):
    node: str
    parents: Sequence[str]
    table: NDArray[np.float64]


class Block(NamedTuple):
    """`head { body }`, and the line on which the head ends."""

    head: str
    body: str
    line: int


def decoded(content: bytes) -> str:
    return content.decode(encoding_of(content) or "utf-8", "replace")


def without_comments(text: str, comment: str) -> str:
    """A comment leaves only its line breaks behind."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not re.search(comment, text):
        return text
    return re.sub(f"({STRING})|{comment}", lambda match: match[1] or " " + "\n" * match[0].count("\n"), text)


def blocks(text: str) -> Iterator[Block]:
    depth = head_start = body_start = 0
    line, counted = 1, 0
    for match in _NEXT_BRACE.finditer(text):
        if match[1] == "{":
            depth += 1
            if depth == 1:
                body_start = match.end()
                line, counted = line + text.count("\n", counted, body_start), body_start
        elif match[1] == "}":
            depth -= 1
            if depth < 0:
                raise ModelError(f"the block on line {line} is closed twice")
            if depth == 0:
                yield Block(text[head_start : body_start - 1].strip(), text[body_start : match.start(1)], line)
                head_start = match.end()
    if text[head_start:].strip(" \t\n;"):
        raise ModelError(f"it is cut off after line {line}, or it is not in the format that its suffix names")


def unquoted(word: str) -> str:
    if len(word) < 2 or not word[0] == word[-1] == '"':
        return word
    return re.sub(r'\\(["\\])', r"\1", word[1:-1]) if "\\" in word else word[1:-1]


def numbers(words: Sequence[str], node: str) -> NDArray[np.float64]:
    try:
        return np.fromiter(map(float, words), np.float64, len(words))
    except ValueError as error:
        raise ModelError(f"the table of {node!r} holds something other than numbers ({error})") from error


def assembled(ids: Sequence[str], variables: Sequence[Variable], families: Sequence[Family]) -> Definition:
    """The network whose nodes go by `ids` in their file."""
    if not ids:
        raise ModelError("it holds no node")
    number_of, found = numbered(ids), {}
    if len(number_of) < len(ids):
        Variables(map(Variable, ids))  # which names the one that is there twice
    for family in families:
        if look_up("node", family.node, number_of) in found:
            raise ModelError(f"{family.node!r} has two tables")
        found[number_of[family.node]] = family
    if missing := [name for name in ids if number_of[name] not in found]:
        raise ModelError(f"{missing[0]!r} has no table")
    parents = [[look_up("node", parent, number_of) for parent in found[node].parents] for node in range(len(ids))]
    aliases = ids if list(ids) != [variable.name for variable in variables] else ()
    return Definition(Variables(variables, aliases), parents, [found[node].table for node in range(len(ids))])
