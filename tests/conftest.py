import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=2000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

# A shell starts background jobs with Ctrl-C ignored, which would defeat the tests of it.
signal.signal(signal.SIGINT, signal.default_int_handler)

DATA = Path(os.environ.get("PROCMINE_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """The folder of public logs and models, which is not part of the project."""
    if not DATA.is_dir():
        pytest.skip("the public data is absent; set PROCMINE_DATA to its folder")
    return DATA


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process, and gives its returncode, stdout and stderr."""
    from procmine.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return subprocess.CompletedProcess(arguments, stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def python():
    """Runs a script in a new interpreter with extra environment variables, and gives its stdout."""

    def run(script, **environment):
        done = subprocess.run(
            [sys.executable, "-c", script], env=os.environ | environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
