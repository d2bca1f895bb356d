"""The Inductive Miner."""

from dataclasses import dataclass

from procmine._core import discovery as core
from procmine._progress import Progress
from procmine.logs import EventLog

from .inputs import variants_of
from .models import MinedModel


@dataclass(frozen=True)
class InductiveMiner:
    """Mines one sound, block-structured model (Leemans, Fahland and van der Aalst, 2013 and 2014).

    At `noise` 0 every case fits the model. Higher values, up to 1, ignore more of the rare behaviour.
    """

    noise: float = 0.0

    def __post_init__(self) -> None:
        core.validate_noise(self.noise)

    def fit(self, log: EventLog, *, progress: Progress | None = None) -> MinedModel:
        """The model of `log`, with its process tree as text in `tree`."""
        variants = variants_of(log)
        net, tree = core.mine_inductive(variants, self.noise, progress)
        return MinedModel.of(net, variants, tree)
