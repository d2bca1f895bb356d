"""Putting the report together."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from pathlib import Path, PurePath

import jinja2

from procmine._drawing import normal_suffix
from procmine._files import StrPath, as_path, replacing
from procmine._inputs import variants_of
from procmine._progress import Progress
from procmine._text import count
from procmine.conformance.subject import Finals, Model, net_of
from procmine.discovery import MoDProM, ParetoFront
from procmine.errors import OptionError
from procmine.logs import EventLog
from procmine.logs.filters import Names
from procmine.probability import OutcomePredictor

from . import delays, likelihood, overview, process, wording
from . import outcome as outcomes

_SCRIPTS = ("shared", "viewer", "process", "likelihood", "outcome")
_FILTERS = (wording.number, wording.percent, wording.duration, wording.day, wording.listed)


def report(
    log: EventLog,
    path: StrPath,
    *,
    front: ParetoFront | None = None,
    model: Model | None = None,
    outcome: str | OutcomePredictor | None = None,
    decided_by: Names | None = None,
    attributes: Names = (),
    running_until: Finals = None,
    title: str | None = None,
    progress: Progress | None = None,
) -> Path:
    """Write one HTML file that opens offline and says what the process is, what deviates, is slow and is likely.

    Args:
        front: The models to choose from. By default, `MoDProM().fit(log)`.
        model: The process as it should be. The report opens with it and its deviations.
        outcome: An activity, or a fitted predictor of one. The running cases are ranked by their chance of it.
        decided_by, attributes: As for `OutcomePredictor.fit`, if `outcome` is an activity.
        running_until: The activities that finish a case. A case with none of them is only ranked by `outcome`, and is
            left out of the rest, where it would count as short and as deviating. True stands for
            `log.final_activities()`.
        title: The heading. By default it names the log's file.
        progress: Called now and then with the steps done and the steps in all of the search.
    """
    variants_of(log)
    normal_suffix(as_path(path).suffix, (".html", ".htm"))
    if not isinstance(front, ParetoFront | None):
        raise OptionError(f"front must be a ParetoFront, not a {type(front).__name__}; pass a single one as model=")
    if not isinstance(outcome, str | OutcomePredictor | None):
        raise OptionError(f"outcome must be one activity or an OutcomePredictor, not {outcome!r}")
    if (decided_by is not None or attributes) and not isinstance(outcome, str):
        raise OptionError("decided_by and attributes are for training, so outcome must be an activity")
    supplied = None if model is None else net_of(model)
    finished = log if running_until is None else log.filter(finished=running_until)
    with replacing(path) as scratch:
        # An unusable path or outcome is refused before the search, which takes longest.
        scratch.touch()
        scratch.unlink()
        ranking = None
        if outcome is not None:
            running = None if running_until is None else outcomes.other_cases(log, finished)
            if isinstance(outcome, str):
                outcome = OutcomePredictor.fit(
                    log, outcome, decided_by=decided_by, attributes=attributes, open_cases=running
                )
            ranking = outcomes.gather(log, outcome, running)
        if front is None:
            front = MoDProM().fit(finished, progress=progress)
        page = _page(
            title=title or _default_title(log),
            cases=len(finished),
            running=len(log) - len(finished),
            events=finished.event_count,
            activity_count=len(finished.activities),
            overview=overview.gather(finished),
            process=process.gather(finished, front, supplied),
            delays=delays.gather(finished),
            likelihood=likelihood.gather(finished),
            outcome=ranking,
        )
        scratch.write_bytes(page.encode(errors="replace"))
    return as_path(path)


def _default_title(log: EventLog) -> str:
    match log.account.sources:
        case [source]:
            return f"Process report: {PurePath(source).name}"
    return "Process report"


def _page(**content: object) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("procmine.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {phrase.__name__: phrase for phrase in _FILTERS} | {"counted": count}
    assets = files("procmine.reporting") / "assets"
    script = "\n".join((assets / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    return templates.get_template("page.html").render(
        content,
        style=(assets / "page.css").read_text("utf-8"),
        script=script,
        # The browser runs this script and no other, whatever a name in the log may hold.
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
