"""Imports the two large libraries while the call stack is still shallow.

Reached through a chain of our own modules, they take up to a third longer. Their imports then straddle a block of
CPython's frame stack, which is mapped and unmapped again at thousands of calls.
"""

import polars  # noqa: F401, I001
import numpy  # noqa: F401
