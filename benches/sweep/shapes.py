"""The sizes of the generated logs."""

from typing import NamedTuple


class Shape(NamedTuple):
    cases: int = 10_000
    variants: int = 1000
    departments: int = 1  # each with activities of its own
    rounds: int = 1  # of the process in each case
    activities: int = 20  # of a department


SHAPES = {
    "tiny": Shape(cases=60, variants=12, activities=5),
    "usual": Shape(),
    "cases": Shape(cases=100_000),
    "variants": Shape(variants=10_000),
    "activities": Shape(departments=10),
    "length": Shape(rounds=10),
    "huge": Shape(cases=500_000),  # only on request
}
