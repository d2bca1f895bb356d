import sys

import pytest

SCRIPT = """
import os, pickle, signal, warnings
import procmine, polars as pl

def outcome(job):
    try:
        return job()
    except procmine.ProcmineError as error:
        return "refused" if "spawn" in str(error) else error

def in_child(*jobs):
    if not (child := os.fork()):
        signal.alarm(30)
        print(*map(outcome, jobs), flush=True)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0

warnings.simplefilter("ignore")
example = lambda: len(procmine.example_log(20).variants()) > 0
in_child(example)
pl.DataFrame({"a": [1, 2]}).group_by("a").len()
in_child(example)
log = procmine.example_log(20)
top = lambda: log.filter(top_variants=1)
in_child(lambda: len(top().split(0.5)), lambda: top().events, lambda: pickle.dumps(log), log.bottlenecks)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whether polars has started its threads")
def test_a_forked_child_works_or_refuses_but_never_hangs(python):
    assert python(SCRIPT).splitlines() == ["True", "refused", "2 refused refused refused"]
