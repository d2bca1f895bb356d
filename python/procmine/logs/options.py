"""What a user may say about how a log is to be read."""

import codecs
from dataclasses import dataclass

from procmine.errors import OptionError


@dataclass(frozen=True)
class ReadOptions:
    """The options of `read_log`. Of a role's columns, None means "find them" and () means "there are none"."""

    case: tuple[str, ...] | None = None
    activity: tuple[str, ...] | None = None
    timestamp: tuple[str, ...] | None = None
    start_timestamp: tuple[str, ...] | None = None
    lifecycle_column: tuple[str, ...] | None = None
    timestamp_format: str | None = None
    lifecycle: str = "complete"
    classifier: str | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    skip_bad_rows: bool = False
    stream: bool = False

    def __post_init__(self) -> None:
        for name in ("classifier", "separator", "encoding"):
            if not isinstance(getattr(self, name), str | None):
                raise OptionError(f"{name} must be text, not {getattr(self, name)!r}")
        if self.lifecycle not in ("complete", "all"):
            raise OptionError(f'lifecycle must be "complete" or "all", not {self.lifecycle!r}')
        if () in (self.case, self.activity):
            raise OptionError("case and activity must each name at least one column")
        if self.classifier and self.activity:
            raise OptionError("give either activity or classifier, not both")
        if self.separator is not None and (len(self.separator.encode()) != 1 or self.separator in '"\r\n'):
            raise OptionError(f"separator must be one ASCII character such as ; or a tab, not {self.separator!r}")
        if self.encoding is not None and not is_encoding(self.encoding):
            raise OptionError(f"unknown encoding {self.encoding!r}; try utf-8, cp1252 or utf-16")


def is_encoding(name: str) -> bool:
    try:
        "a".encode(name)
        codecs.getincrementaldecoder(name)
    except (LookupError, ValueError):
        return False
    return True


def option(name: str) -> str:
    """An option as a message spells it, for Python and for the command line."""
    return f"{name}= (--{name.replace('_', '-')})"
