"""The classic miners, each of which gives one model."""

from dataclasses import dataclass

from procmine._core import discovery as core
from procmine._defaults import ITERATIONS, PATIENCE, POPULATION
from procmine._inputs import require_share, variants_of
from procmine._progress import Progress
from procmine.logs import EventLog

from .models import MinedModel

_THRESHOLDS = ("dependency", "parallel", "short_loop", "noise")


@dataclass(frozen=True)
class InductiveMiner:
    """Mines a block-structured model (Leemans, Fahland and van der Aalst, 2013 and 2014).

    At `noise` 0 every case fits the model. Higher values, up to 1, ignore more of the rare behaviour.
    """

    noise: float = 0.0

    def __post_init__(self) -> None:
        require_share("noise", self.noise)

    def fit(self, log: EventLog, *, progress: Progress | None = None) -> MinedModel:
        """The model of `log`, with its process tree as text in `tree`."""
        variants = variants_of(log)
        net, tree = core.mine_inductive(variants, self.noise, progress)
        return MinedModel.of(net, variants, tree)


@dataclass(frozen=True, kw_only=True)
class HeuristicsMiner:
    """Mines a model from how often activities follow each other (Weijters, van der Aalst and Alves de Medeiros, 2006).

    dependency: how much more often one order must occur than the other for an arc.
    parallel: how often two branches must directly follow each other, relative to their use, to be parallel.
    short_loop: how sure a loop of length two must be.
    noise: a pair is ignored if it is rarer than this share of the most frequent pair at each of its two ends.
    sound: give up the parallel branches that would make the net unsound, and allow their observed orders instead.
    """

    dependency: float = 0.9
    parallel: float = 0.1
    short_loop: float = 0.9
    noise: float = 0.05
    sound: bool = True

    def __post_init__(self) -> None:
        for name in _THRESHOLDS:
            require_share(name, getattr(self, name))

    def fit(self, log: EventLog, *, progress: Progress | None = None) -> MinedModel:
        """The model of `log`."""
        variants, thresholds = variants_of(log), [getattr(self, name) for name in _THRESHOLDS]
        return MinedModel.of(core.mine_heuristics(variants, thresholds, bool(self.sound), progress), variants)


@dataclass(frozen=True, kw_only=True)
class GeneticMiner:
    """Evolves a causal net with AND and XOR splits (Alves de Medeiros, Weijters and van der Aalst, 2007).

    It gives the fittest sound net. `precision_weight` is what the choices that a net offers cost, against the tokens
    that it parses. The other options are those of `MoDProM`, and an iteration is a generation.
    """

    population: int = POPULATION
    iterations: int = ITERATIONS
    patience: int = PATIENCE
    seed: int = 0
    time_limit: float | None = None
    precision_weight: float = 0.25

    def __post_init__(self) -> None:
        require_share("precision_weight", self.precision_weight)
        self._settings()

    def fit(self, log: EventLog, *, progress: Progress | None = None) -> MinedModel:
        """The model of `log`."""
        variants = variants_of(log)
        return MinedModel.of(core.mine_genetic(variants, self._settings(), self.precision_weight, progress), variants)

    def _settings(self) -> core.Settings:
        options = {name: value for name, value in vars(self).items() if name != "precision_weight"}
        return core.Settings(nsga2=True, **options)
