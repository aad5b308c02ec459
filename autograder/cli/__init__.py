"""The `smac` command. Each command imports its workflow when it runs, so `--help` is quick."""

import io
import logging
import platform
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from autograder.cli import authoring, grade, lms, review

log = logging.getLogger(__name__)
app = typer.Typer(
    help="Build, grade and review the SMaC notebooks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def start(
    verbose: Annotated[
        bool,
        typer.Option("--verbose", "-v", help="Log what is being done, to report a problem."),
    ] = False,
) -> None:
    # A terminal that lacks a letter of someone's name must not stop the command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Beside Jupyter, nbformat's validator would load this grammar of addresses. That takes seconds,
    # and no notebook is checked with it.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if verbose:
        logging.basicConfig(format="%(asctime)s %(process)d %(name)s: %(message)s")
        # Only ours: the libraries' own logs would bury it.
        logging.getLogger("autograder").setLevel(logging.DEBUG)
        system = (version("smac-autograder"), platform.python_version(), platform.platform())
        log.info("smac %s, Python %s, %s, arguments %r", *system, sys.argv[1:])


app.command()(grade.grade)
app.command()(lms.pull)
app.command()(review.review)
app.command()(lms.push)
app.command()(lms.export)
app.command()(authoring.build)
app.command()(authoring.audit)
app.command()(authoring.bundle)
app.command()(authoring.init)
app.command()(authoring.new)
