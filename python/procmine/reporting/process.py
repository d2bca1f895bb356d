"""The models to choose from, each with its scores, pictures, files and deviations."""

from contextlib import suppress
from typing import Any

import polars as pl

from procmine._core.formats import Flowchart
from procmine._drawing import lay_out, paint, render
from procmine.conformance import check
from procmine.discovery import ParetoFront
from procmine.errors import ModelError
from procmine.logs import EventLog
from procmine.models import PetriNet
from procmine.models.rendering import bpmn_file

from . import traffic
from .axes import Axis
from .packing import packed

_MODELS = 24
_DEVIATIONS = 10
# A model with more arcs, or with less than these shares of the others' best scores, is of no use to a reader.
_MOST_ARCS = 400
_LEAST_F_SCORE = 0.5
_LEAST_FITNESS = 0.75
_MOST_ARCS_DRAWN = 2000
_TOO_LARGE = "<p>This model is too large for a picture.</p>"


def gather(log: EventLog, front: ParetoFront, supplied: PetriNet | None) -> dict[str, Any]:
    everything = front.to_polars()
    readable = _worth_reading(front)
    usual = front.best()
    # Failing the usual choice, the best balance says more than the fittest model, which allows almost anything.
    is_usual = any(model is usual for model in readable)
    best = usual if is_usual else readable.best(min_fitness=0, common=1)
    spread = readable.shortlist(_MODELS)
    nets = list(dict.fromkeys([best.petri_net, *(model.petri_net for model in spread)]))
    coverage = dict(log.activity_statistics().select("activity", "cases").rows())
    models = [_model(log, net, "" if index else "Recommended", coverage) for index, net in enumerate(nets)]
    # A front that was mined from another log has other scores, so only the models that were checked here are drawn.
    is_own = abs(models[0]["fitness"] - (best.fitness or 0)) < 1e-9
    chosen = models[0]
    models.sort(key=lambda model: (model["arcs"], model["fitness"]))
    if supplied is not None:
        models.append(chosen := _model(log, supplied, "Your model", coverage))
    across, up = (Axis.covering(min(model[score] for model in models), 1, 0.01) for score in ("fitness", "precision"))
    visible = everything.filter(is_own, pl.col("fitness") >= across.ticks[0], pl.col("precision") >= up.ticks[0])
    return {
        "models": models,
        "chosen": next(index for index, model in enumerate(models) if model is chosen),
        "front_size": len(front),
        "unreadable": None if is_usual else usual,
        "across": across,
        "up": up,
        "others": sorted({(round(across.at(x)), round(up.at(y))) for x, y in visible["fitness", "precision"].rows()}),
    }


def _worth_reading(front: ParetoFront) -> ParetoFront:
    arcs, fitness = pl.col("arcs"), pl.col("fitness")
    small = front.to_polars().with_row_index().filter(arcs <= pl.max_horizontal(arcs.min(), _MOST_ARCS))
    telling = small.filter(pl.col("f_score") >= _LEAST_F_SCORE * pl.max("f_score"))
    positions = telling.filter(fitness >= _LEAST_FITNESS * fitness.max())["index"]
    return front._part([front._members[position] for position in positions])


def _model(log: EventLog, net: PetriNet, role: str, coverage: dict[str, int]) -> dict[str, Any]:
    result = check(log, net)
    pictures, downloads = {"petri": _TOO_LARGE}, {"pnml": net.render(".pnml").decode()}
    if net.arcs <= _MOST_ARCS_DRAWN:
        pictures["petri"] = render(traffic.petri_picture(net, result, len(log)), ".svg").decode()
        with suppress(ModelError):
            chart = Flowchart(net._net)
            diagram = traffic.bpmn_picture(chart, result, len(log))
            layout = lay_out(diagram)
            pictures["bpmn"] = paint(diagram, layout, ".svg").decode()
            downloads["bpmn"] = bpmn_file(chart, layout).decode()
    deviations = result.deviations
    return {
        "role": role,
        "fitness": result.fitness,
        "precision": result.precision,
        "fitting": result.fitting_cases,
        "over_budget": result.over_budget,
        "arcs": net.arcs,
        "left_out": sorted(coverage.keys() - net.activities, key=lambda name: (-coverage[name], name)),
        "deviations": deviations.head(_DEVIATIONS).to_dicts(),
        "deviation_kinds": len(deviations),
        "picture": pictures.get("bpmn", pictures["petri"]),
        "files": packed({"pictures": pictures, "downloads": downloads}),
    }
