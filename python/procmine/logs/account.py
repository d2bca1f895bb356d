"""The account of how a log was read."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Account:
    """What was decided, left out and filtered on the way from a file to a log. `str()` gives it in lines."""

    sources: list[str] = field(default_factory=list)
    """The files, in the order in which they were read."""
    format: dict[str, str] = field(default_factory=dict)
    """The kind of file and, as they apply, its encoding, separator, sheet, header row and dates."""
    columns: dict[str, str] = field(default_factory=dict)
    """The column or key that was taken as the case, activity, timestamp, start_timestamp and lifecycle."""
    left_out: Counter[str] = field(default_factory=Counter)
    """How many rows or events were left out, by reason."""
    remarks: Counter[str] = field(default_factory=Counter)
    """How often something was kept that may be a surprise."""
    filters: list[str] = field(default_factory=list)
    """Each filter or split since, with what it kept."""

    def lines(self) -> list[tuple[str, str]]:
        """The account as headings and their texts."""
        more = f" and {len(self.sources) - 3:,} more" * (len(self.sources) > 3)
        lines = [
            ("Source", ", ".join(self.sources[:3]) + more),
            ("Format", "; ".join(f"{name}: {value}" for name, value in self.format.items())),
            ("Columns", "; ".join(f"{role}: {name}" for role, name in self.columns.items())),
            *(("Left out", f"{reason}: {count:,}") for reason, count in self.left_out.items() if count),
            *(("Note", f"{remark}: {count:,}") for remark, count in self.remarks.items() if count),
            *(("Filter", step) for step in self.filters),
        ]
        return [line for line in lines if line[1]]

    def __str__(self) -> str:
        return "\n".join(f"{heading}: {text}" for heading, text in self.lines())

    def _copy(self) -> "Account":
        return Account(*(part.copy() for part in vars(self).values()))

    def _add(self, other: "Account") -> None:
        """Take in the account of another file or part. Where the two chose differently, both choices show."""
        self.sources = list(dict.fromkeys(self.sources + other.sources))
        for mine, theirs in ((self.format, other.format), (self.columns, other.columns)):
            for name, value in theirs.items():
                mine[name] = " or ".join(dict.fromkeys(f"{mine.get(name, value)} or {value}".split(" or ")))
        self.left_out += other.left_out
        self.remarks += other.remarks
