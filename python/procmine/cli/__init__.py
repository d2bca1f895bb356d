"""The `procmine` command. Each subcommand is the `command` of the module of its name, loaded only when it runs.

Those modules import the library inside their functions, so that `--help` does not wait for polars.
"""

import atexit
import gc
import importlib
import io
import sys

import click

from procmine.errors import ProcmineError

COMMANDS = {
    "info": "Summarise a log and say how it was read.",
    "convert": "Write a log, filtered if you wish, as XES, CSV or Parquet.",
    "discover": "Evolve a Pareto front of sound process models.",
    "check": "Hold a log against a model and list what deviates.",
    "query": "Ask a Bayesian network how likely something is.",
    "predict": "Give each running case its chance of an outcome.",
    "report": "Write one HTML page with the process, deviations, delays and chances.",
    "compare": "Score and rank any models and miners on one log.",
    "tune": "Find the settings of the search that suit a log.",
    "repeat": "Run MoD-ProM and NSGA-II over many seeds, and test the difference.",
}
INTERRUPTED = 130


class SectionedCommand(click.Command):
    """Lists its own options apart from the many that every command has for the log."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                heading = "Reading and filtering LOG" if str(option.name).startswith("log_") else "Options"
                sections.setdefault(heading, []).append(record)
        for heading, records in sorted(sections.items()):
            with formatter.section(heading):
                formatter.write_dl(records)


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        plain: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return SectionedCommand(cmd_name, callback=plain.callback, params=plain.params, help=plain.help)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="procmine")
def procmine() -> None:
    """Process mining: from an event log to models, deviations and probabilities.

    A command's LOG may be the word `example`, for a built-in loan process. Try `procmine report example`.
    """


def main(arguments: list[str] | None = None) -> None:
    """Run the command line. A user's mistake ends in one line on stderr, never in a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would otherwise write to a file or a pipe in a code page that lacks most characters.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        sys.exit(procmine.main(arguments, prog_name="procmine", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        sys.exit(error.exit_code)
    except click.ClickException as error:
        message, status = error.format_message(), error.exit_code
    except ProcmineError as error:
        message, status = str(error), 1
    except (click.Abort, KeyboardInterrupt):
        message, status = "interrupted", INTERRUPTED
    finally:
        # Otherwise Python spends a tenth of a second and more on collecting garbage as it exits.
        atexit.register(gc.freeze)
    click.echo(f"procmine: {' '.join(message.splitlines())}", err=True)
    sys.exit(status)
