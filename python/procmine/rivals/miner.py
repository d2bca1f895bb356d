"""Other tools' miners. Each runs in a process of its own, so that it can be stopped, and cannot print or crash here."""

import os
import pickle
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from procmine._defaults import RIVAL_SECONDS, RIVALS
from procmine._inputs import require_seconds, variants_of
from procmine._progress import Progress
from procmine.discovery.models import MinedModel
from procmine.errors import OptionError, RivalError
from procmine.logs import EventLog

from .conversion import require_installed

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class RivalMiner:
    """A miner of pm4py or r4pm, with its default settings. Its net need not be sound.

    name: "alpha", "alpha+", "ilp" or "split" from pm4py, or "alpha+++" from r4pm. Neither has Alpha++.
    time_limit: the seconds after which it is stopped, its start included.
    """

    name: str
    time_limit: float = RIVAL_SECONDS

    def __post_init__(self) -> None:
        if self.name == "alpha++":
            raise OptionError("neither pm4py nor r4pm has alpha++; they offer alpha, alpha+ and alpha+++")
        if self.name not in list(RIVALS):
            raise OptionError(f"there is no rival called {self.name!r}; choose from {', '.join(RIVALS)}")
        require_seconds("time_limit", self.time_limit)

    def fit(self, log: EventLog, *, progress: Progress | None = None) -> MinedModel:
        """The model of `log`. Raises RivalError if the package is missing, or the miner fails or runs out of time."""
        return self._timed_fit(log, progress)[0]

    def _timed_fit(self, log: EventLog, progress: Progress | None) -> tuple[MinedModel, float]:
        """The model, and the seconds that mining took without importing the package or handing over the log."""
        variants = variants_of(log)
        require_installed(RIVALS[self.name])
        with TemporaryDirectory() as name:
            job, answer = Path(name) / "job", Path(name) / "answer"
            job.write_bytes(pickle.dumps((self.name, variants, self.time_limit)))
            if status := self._run(job, answer, progress):
                raise RivalError(f"{self.name} crashed with exit status {status}")
            outcome, seconds = pickle.loads(answer.read_bytes())
        if isinstance(outcome, str):
            raise RivalError(f"{self.name} failed: {outcome}")
        return MinedModel.of(outcome._net, variants), seconds

    def _run(self, job: Path, answer: Path, progress: Progress | None) -> int:
        command = [sys.executable, "-P", "-m", f"{__package__}.worker", str(job), str(answer)]
        # pm4py walks through sets, so its nets depend on the seed of the hashes.
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": "0"}
        deadline, nowhere = time.monotonic() + self.time_limit, subprocess.DEVNULL
        with subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, env=environment) as worker:
            try:
                while time.monotonic() < deadline:
                    with suppress(subprocess.TimeoutExpired):
                        return worker.wait(_POLL_SECONDS)
                    if progress:
                        progress(0, 0)
            finally:
                worker.kill()
        raise RivalError(f"{self.name} timed out after {self.time_limit:g} s")
