"""Experiments with miners: tuning a search, repeating it over seeds, and comparing models."""

from .comparison import Comparison, compare
from .repeats import Repeats, repeat
from .taguchi import grey_relational_grades
from .tuning import Tuning, tune

__all__ = ["Comparison", "Repeats", "Tuning", "compare", "grey_relational_grades", "repeat", "tune"]
