"""The nightscribe command. Each command imports what it needs when it runs, so that --help is quick."""

import io
import os
import sys
from collections.abc import Callable
from itertools import chain
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ..schemas.errors import NightscribeError
from ..stages.system.cures import explain
from ..stages.system.stopping import stop_on_signals
from ..stages.text.printing import printable
from . import archive, checks, correct, following, importing, init, ledger, minutes, models, people, recordings, service

INTERRUPTED = 130

JOBS: dict[str, list[Callable[..., None]]] = {
    "Make meetings": [recordings.run, importing.import_, service.serve, service.sweep, ledger.status, ledger.retry],
    "Read and correct one": [service.open_, people.speakers, correct.correct, minutes.edit, recordings.summarize],
    "Pass it on": [minutes.export, minutes.speak],
    "Use all of them": [
        archive.search,
        archive.ask,
        following.actions,
        following.brief,
        following.note,
        following.mcp,
        people.voices,
        archive.forget,
    ],
    "Set up and check": [init.init, checks.doctor, checks.check, models.tune],
}


def _name(command: Callable[..., None]) -> str:
    return command.__name__.rstrip("_")


class ByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        listed = {job: list(map(_name, commands)) for job, commands in JOBS.items()}
        listed["Set up and check"].append("models")
        width = max(map(len, self.commands))
        for job, names in listed.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), self.commands[name].get_short_help_str(200)) for name in names])


app = typer.Typer(
    cls=ByJob,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"nightscribe {version('nightscribe')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    """Checked transcripts and minutes from meeting recordings, offline.

    \b
    Example: nightscribe run meeting.m4a -o results
    """


for command in chain(*JOBS.values()):
    app.command(_name(command))(command)
app.add_typer(models.app, name="models")


def main() -> None:
    stop_on_signals()
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal that can't show a file's name must not fail its run.
        sys.stdout.reconfigure(errors="backslashreplace")
    code = run_command(sys.argv[1:])
    sys.stdout.flush()
    sys.stderr.flush()
    # Everything is closed by now, and tearing Prefect's modules down would take another second.
    os._exit(code)


def run_command(arguments: list[str]) -> int:
    """Returns the exit code."""
    try:
        app(arguments, prog_name="nightscribe")
        code = 0
    except SystemExit as end:
        code = end.code if isinstance(end.code, int) else int(end.code is not None)
    except (NightscribeError, OSError) as error:
        failure = explain(error)
        print(f"nightscribe: {printable(failure)}", file=sys.stderr)
        code = failure.exit_code
    if code == INTERRUPTED:
        print("nightscribe: stopped. Finished chunks are kept; run it again to go on.", file=sys.stderr)
    return code
