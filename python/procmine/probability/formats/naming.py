"""Names as other programs' formats can hold them, and a note in the file that restores the real ones."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from decimal import Decimal
from urllib.parse import quote, unquote

from procmine.errors import ModelError

from ..variables import Variable, Variables

NOTE = "procmine_node"
# The keywords of Hugin's language and of BIF, and the attributes that some parsers treat as such.
_RESERVED = frozenset(
    {"net", "node", "potential", "class", "discrete", "continuous", "decision", "utility", "NaN"}
    | {"network", "variable", "probability", "property", "type", "table", "default", "data", "states", "experience"}
)


def identifiers(names: Sequence[str]) -> list[str]:
    """A distinct identifier for each name. A name that is one already stays as it is."""
    taken, found = set(names) | _RESERVED, []
    for name in names:
        stem = re.sub(r"[^A-Za-z0-9_]+", "_", name)
        stem = stem if re.match(r"[A-Za-z_]", stem) else f"_{stem}"
        identifier, number = stem, 1
        while identifier in taken and (identifier != name or name in _RESERVED):
            identifier = f"{stem}_{(number := number + 1)}"
        taken.add(identifier)
        found.append(identifier)
    return found


def stand_ins(variables: Variables) -> list[Variable]:
    """Each node with identifiers for its name and its states."""
    names = identifiers(variables.aliases or variables.names)
    return [Variable(name, tuple(identifiers(real.states))) for name, real in zip(names, variables, strict=True)]


def note(real: Variable, written: Variable) -> str | None:
    """What `written` loses, in characters that every format can hold."""
    return (
        None if real == written else quote(json.dumps(asdict(real), separators=(",", ":")), safe="").replace("%", "$")
    )


def restored(written: Variable, note: str | None) -> Variable:
    """The real node, unless its states have been changed since the note was written."""
    if note is None:
        return written
    try:
        real = Variable.from_fields(json.loads(unquote(note.replace("$", "%"))))
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise ModelError(f"the {NOTE} of {written.name!r} is damaged; remove it") from error
    return (
        real
        if written.states in (real.states, tuple(identifiers(real.states)))
        else Variable(real.name, written.states)
    )


def number_texts(numbers: Iterable[float]) -> list[str]:
    """Every digit, and never an exponent, which parsers disagree about."""
    return [text if "e" not in (text := repr(number)) else f"{Decimal(text):f}" for number in numbers]
