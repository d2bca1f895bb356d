"""How good predicted probabilities were."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from procmine._drawing import new_figure, palette

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BANDS = 10
_HIT, _CHANCE = pl.col("outcome"), pl.col("probability")
_PAIRS = _HIT.sum().cast(pl.Float64) * (~_HIT).sum()
_AUC = pl.when(_PAIRS > 0).then(
    (_CHANCE.rank().filter(_HIT).sum() - _HIT.sum().cast(pl.Float64) * (_HIT.sum() + 1) / 2) / _PAIRS
)


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Predictions for the undecided prefixes of settled cases: `case`, `events`, `probability` and the true `outcome`.

    `open_cases` were left out, because their outcome is not known. A back-test also gives its `cutoff`.
    """

    predictions: pl.DataFrame
    decided_by: tuple[str, ...]
    training_cases: int
    test_cases: int
    open_cases: int
    cutoff: datetime | None = None

    @property
    def auc(self) -> float | None:
        """The chance that a prefix that came to the outcome ranks above one that did not. None if all ended alike."""
        auc: float | None = self.predictions.select(_AUC).item()
        return auc

    @property
    def brier(self) -> float:
        """The mean squared error of the probabilities."""
        return float(np.mean(self.predictions.select((_CHANCE - _HIT) ** 2).to_numpy()))

    @property
    def calibration(self) -> pl.DataFrame:
        """For each tenth of the scale: its `prefixes`, their mean `predicted`, the share `observed`."""
        chances, hits = self.predictions["probability"].to_numpy(), self.predictions["outcome"].to_numpy()
        lows, bands, counts = np.unique(
            np.minimum(chances * _BANDS, _BANDS - 1).astype(int), return_inverse=True, return_counts=True
        )
        means = {"predicted": np.bincount(bands, chances) / counts, "observed": np.bincount(bands, hits) / counts}
        return pl.DataFrame({"from": lows / _BANDS, "prefixes": counts} | means)

    @property
    def calibration_error(self) -> float:
        """The mean gap between predicted and observed over those tenths, weighted by their prefixes."""
        bands = self.calibration
        return float(np.average((bands["predicted"] - bands["observed"]).abs(), weights=bands["prefixes"]))

    @property
    def by_length(self) -> pl.DataFrame:
        """The `prefixes` and their `auc` for each number of `events`."""
        return self.predictions.group_by("events").agg(prefixes=pl.len(), auc=_AUC).sort("events")

    def plot(self) -> "Figure":
        """A chart of observed against predicted."""
        figure, axes = new_figure(4.8, 4.5)
        bands = self.calibration
        axes.plot([0, 1], [0, 1], color=palette.MUTED, linestyle="--", linewidth=1)
        axes.plot(bands["predicted"], bands["observed"], color=palette.BLUE)
        sizes = 12 + 400 * bands["prefixes"] / len(self.predictions)
        axes.scatter(bands["predicted"], bands["observed"], sizes, palette.BLUE, clip_on=False)
        axes.set(xlabel="Predicted probability", ylabel="Observed share", xlim=(0, 1), ylim=(0, 1))
        return figure

    @property
    def summary(self) -> str:
        auc = "" if self.auc is None else f"AUC {self.auc:.3f}, "
        scores = f"{auc}Brier {self.brier:.3f}, calibration error {self.calibration_error:.3f}"
        return f"{len(self.predictions):,} prefixes of {self.test_cases:,} cases, {scores}"

    def __repr__(self) -> str:
        return f"<Evaluation: {self.summary}>"

    def _repr_html_(self) -> str:
        return f"<p>{self.summary}</p>{self.calibration._repr_html_()}"
