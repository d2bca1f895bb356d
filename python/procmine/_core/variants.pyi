from collections.abc import Sequence
from typing import Self, final

import numpy as np
from numpy.typing import NDArray

__all__ = ["Variants", "count_variants"]

@final
class Variants:
    """Distinct traces in lexicographic order: variant i is `codes()[offsets()[i]:offsets()[i + 1]]`."""

    def __new__(
        cls, names: Sequence[str], codes: NDArray[np.uint32], offsets: NDArray[np.uint64], counts: NDArray[np.uint64]
    ) -> Self: ...
    def __getnewargs__(self) -> tuple[object, ...]: ...
    def __len__(self) -> int: ...
    @property
    def activities(self) -> list[str]: ...
    @property
    def cases(self) -> int: ...
    @property
    def events(self) -> int: ...
    def codes(self) -> NDArray[np.uint32]: ...
    def offsets(self) -> NDArray[np.uint64]: ...
    def counts(self) -> NDArray[np.uint64]: ...
    def cases_with_activity(self) -> list[int]: ...
    def by_frequency(self) -> NDArray[np.uintp]:
        """The variants from the most frequent to the least, with ties in alphabetical order."""

    def containing(self, named: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Whether each variant has one of the activities whose codes are flagged."""

    def at_edge(self, named: NDArray[np.bool_], last: bool) -> NDArray[np.bool_]: ...
    def following(self, first: NDArray[np.bool_], second: NDArray[np.bool_], directly: bool) -> NDArray[np.bool_]: ...
    def recounted(self, counts: NDArray[np.uint64]) -> tuple[Variants, NDArray[np.uint32]]:
        """The variants with other counts, of which some may be zero, and where each of the others went."""

    def projected(self, kept: NDArray[np.bool_]) -> tuple[Variants, NDArray[np.uint32]]:
        """The variants with only these activities, and where each went."""

def count_variants(
    names: Sequence[str],
    codes: NDArray[np.uint32],
    offsets: NDArray[np.uint64],
    counts: NDArray[np.uint64] | None = None,
) -> tuple[Variants, NDArray[np.uint32]]:
    """The variants of the cases `codes[offsets[i]:offsets[i + 1]]`, and the variant of each case."""
