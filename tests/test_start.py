"""What is loaded before any work is done."""

from procmine.cli import COMMANDS

HEAVY = {"polars", "numpy", "matplotlib", "scipy", "jinja2", "rich", "procmine._core"}


def test_no_help_page_loads_a_large_library(python):
    script = f"""
import contextlib, io, sys
from procmine.cli import main

for name in {list(COMMANDS)}:
    with contextlib.suppress(SystemExit), contextlib.redirect_stdout(io.StringIO()):
        main([name, "--help"])
    print(*({HEAVY} & sys.modules.keys() and [name]), end="")
"""
    assert python(script) == ""


def test_reading_and_mining_load_no_library_for_pictures_or_statistics(python):
    loaded = python("import sys; from procmine import MoDProM, read_log, repeat; print(*sys.modules)").split()
    assert HEAVY & set(loaded) == {"polars", "numpy", "procmine._core"}


def test_help_lists_a_command_s_own_options_before_those_for_the_log(cli):
    own, shared = cli("report", "--help").stdout.split("Reading and filtering LOG:")
    assert ("--outcome" in own, "--case" in own, "--case" in shared) == (True, False, True)
