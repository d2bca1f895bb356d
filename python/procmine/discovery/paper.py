"""The measures of the MoD-ProM paper."""

from collections.abc import Iterable

from procmine._core import discovery as core
from procmine._inputs import variants_of
from procmine.errors import OptionError
from procmine.logs import EventLog
from procmine.models import CausalMatrix, PaperScores


def paper_scores(
    log: EventLog, arcs: CausalMatrix | Iterable[tuple[str, str]], *, penalty: bool = False
) -> PaperScores:
    """Completeness, generalization, preciseness and simplicity of a causal matrix, given by its arcs.

    `penalty` lowers completeness for missing and extra tokens, as the paper's Algorithm 1 does.
    """
    variants = variants_of(log)
    codes = {activity: code for code, activity in enumerate(variants.activities)}

    def coded(arc: object) -> tuple[int, int]:
        match arc:
            case (str(source), str(target)):
                if unknown := [activity for activity in (source, target) if activity not in codes]:
                    raise OptionError(f"the log has no activity {unknown[0]!r}; see log.activities")
                return codes[source], codes[target]
        raise OptionError(f"an arc is a pair of activity names, not {arc!r}")

    pairs = arcs.arcs if isinstance(arcs, CausalMatrix) else arcs
    if not isinstance(pairs, Iterable):
        raise OptionError(f"arcs must be pairs of activity names or a model's matrix, not a {type(arcs).__name__}")
    return PaperScores(*core.paper_scores(variants, [coded(arc) for arc in pairs], bool(penalty)))
