"""The models to choose from, each with its scores, pictures, files and deviations."""

from contextlib import suppress
from typing import Any

import polars as pl

from procmine._core.discovery import USUAL_FITNESS
from procmine._core.formats import Flowchart
from procmine._drawing import paint
from procmine._drawing.layout import PendingLayout
from procmine.conformance import check, similar_names
from procmine.discovery import ParetoFront
from procmine.discovery.choosing import READABLE_ARCS
from procmine.errors import ModelError
from procmine.logs import EventLog
from procmine.models import PetriNet
from procmine.models.rendering import bpmn_file

from . import traffic
from .axes import Axis
from .packing import packed

_MODELS = 24
_DEVIATIONS = 10
# A model with less than these shares of the others' best scores is of no use to a reader.
_LEAST_F_SCORE = 0.5
_LEAST_FITNESS = 0.75
_MOST_ARCS_DRAWN = 2000
_TOO_LARGE = "<p>This model is too large for a picture.</p>"


def gather(log: EventLog, front: ParetoFront, supplied: PetriNet | None) -> dict[str, Any]:
    everything, usual = front.to_polars(), front.best()
    most_arcs = max(READABLE_ARCS, min(everything["arcs"]))
    best = usual if usual.arcs <= most_arcs else front.best(max_arcs=most_arcs)
    nets = dict.fromkeys(model.petri_net for model in (best, *_worth_reading(front, most_arcs).shortlist(_MODELS)))
    roles = [(net, "" if index else "Recommended") for index, net in enumerate(nets)]
    models = _models(log, roles if supplied is None else [*roles, (supplied, "Your model")])
    # A front that was mined from another log has other scores, so only the models that were checked here are drawn.
    is_own = abs(models[0]["fitness"] - (best.fitness or 0)) < 1e-9
    chosen = models[0 if supplied is None else -1]
    models.sort(key=lambda model: (model["role"] == "Your model", model["arcs"], model["fitness"]))
    across, up = (Axis.covering(min(model[score] for model in models), 1, 0.01) for score in ("fitness", "precision"))
    visible = everything.filter(is_own, pl.col("fitness") >= across.ticks[0], pl.col("precision") >= up.ticks[0])
    is_sketch = (best.fitness or 0) < USUAL_FITNESS <= max(everything["fitness"]) and "arcs" in front.objectives
    return {
        "models": models,
        "chosen": next(index for index, model in enumerate(models) if model is chosen),
        "front_size": len(front),
        "fitness_given_up": USUAL_FITNESS if is_sketch else None,
        "similar_names": {} if supplied is None else similar_names(log, supplied),
        "across": across,
        "up": up,
        "others": sorted({(round(across.at(x)), round(up.at(y))) for x, y in visible["fitness", "precision"].rows()}),
    }


def _worth_reading(front: ParetoFront, most_arcs: int) -> ParetoFront:
    small = front.to_polars().with_row_index().filter(pl.col("arcs") <= most_arcs)
    telling = small.filter(pl.col("f_score") >= _LEAST_F_SCORE * pl.max("f_score"))
    positions = telling.filter(pl.col("fitness") >= _LEAST_FITNESS * pl.max("fitness"))["index"]
    return front._part([front._members[position] for position in positions])


def _models(log: EventLog, roles: list[tuple[PetriNet, str]]) -> list[dict[str, Any]]:
    coverage = dict(log.activity_statistics().select("activity", "cases").rows())
    # The pictures of one model are laid out while the next is checked.
    checked = [_Checked(log, net) for net, _ in roles]
    return [
        {"role": role, "left_out": sorted(coverage.keys() - net.activities, key=lambda a: (-coverage[a], a))}
        | model.scores
        | model.files()
        for model, (net, role) in zip(checked, roles, strict=True)
    ]


class _Checked:
    """A model's scores and deviations, and its pictures in the making."""

    def __init__(self, log: EventLog, net: PetriNet) -> None:
        result, diagrams = check(log, net), {}
        if net.arcs <= _MOST_ARCS_DRAWN:
            diagrams["petri"] = traffic.petri_picture(net, result, len(log))
            with suppress(ModelError):
                self._chart = Flowchart(net._net)
                diagrams["bpmn"] = traffic.bpmn_picture(self._chart, result, len(log))
        self._net, self._pending = net, {style: PendingLayout(diagram) for style, diagram in diagrams.items()}
        deviations = result.deviations
        self.scores: dict[str, Any] = {
            "fitness": result.fitness,
            "precision": result.precision,
            "fitting": result.fitting_cases,
            "stopping_early": result._stopping_early,
            "over_budget": result.over_budget,
            "arcs": net.arcs,
            "deviations": deviations.head(_DEVIATIONS).to_dicts(),
            "deviation_kinds": len(deviations),
        }

    def files(self) -> dict[str, str]:
        pictures, downloads = {"petri": _TOO_LARGE}, {"pnml": self._net.render(".pnml").decode()}
        for style, pending in self._pending.items():
            layout = pending.result()
            pictures[style] = paint(pending.diagram, layout, ".svg").decode()
            if style == "bpmn":
                downloads[style] = bpmn_file(self._chart, layout).decode()
        files = packed({"pictures": pictures, "downloads": downloads})
        return {"picture": pictures.get("bpmn", pictures["petri"]), "files": files}
