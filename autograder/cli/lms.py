"""The commands that exchange work and grades with an LMS: `smac pull`, `push` and `export`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from autograder.cli.common import make_printable, plain_errors, print_list, say, show_progress
from autograder.cli.grade import Jobs, Out, Unconfined, prepare_to_grade, run_grading
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.classroom.gradebook.records import Change
    from autograder.classroom.lms.sending import Plan
    from autograder.classroom.lms.web import LmsAssignment
    from autograder.classroom.request import Request

Address = Annotated[
    str | None,
    typer.Argument(
        metavar="[URL]",
        help="The assignment's address in Moodle or Canvas. With none, all that were pulled before.",
    ),
]
AssignmentName = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Only this assignment. With a URL, the one that it is for."),
]


def pull(
    address: Address = None,
    assignment: AssignmentName = None,
    autograder: Annotated[
        list[Path] | None,
        typer.Option("--autograder", "-a", metavar="X", help="As for `smac grade`."),
    ] = None,
    out: Out = Path("results"),
    jobs: Jobs = None,
    unconfined: Unconfined = False,
) -> None:
    """Fetch new work from Moodle or Canvas, and grade it."""
    with plain_errors():
        prepare_to_grade()
        from autograder.classroom.request import Request

        request = Request(out=out, autograders=autograder or (), jobs=jobs, unconfined=unconfined)
        _pull(request, address, assignment)


def push(
    address: Address = None,
    assignment: AssignmentName = None,
    out: Out = Path("results"),
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Post without asking.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and post nothing.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Also replace grades that smac did not send.")
    ] = False,
    jobs: Jobs = None,
    unconfined: Unconfined = False,
) -> None:
    """Pull, show what would change in Moodle or Canvas, ask, and post grades and feedback."""
    with plain_errors():
        prepare_to_grade()
        from autograder.classroom import push as pushing
        from autograder.classroom.gradebook.database import open_gradebook
        from autograder.classroom.request import Request

        request = Request(out=out, jobs=jobs, unconfined=unconfined)
        # Pulling first means that no grade goes out for work or a due time that has since changed.
        sources = _pull(request, address, assignment, quietly=True)
        with open_gradebook(out) as book:
            pushes = []
            for source in sources:
                try:
                    pushes.append(pushing.Push(book, source, overwrite=replace))
                    _print_plan(pushes[-1].plan, *pushing.FOR_INFORMATION)
                except pushing.LeftOut as why:
                    say(f"{source.target.title} is left out: {why}.", "bold yellow")
            if not (count := sum(len(one.posts) for one in pushes)):
                say("There is nothing to post.")
                return
            if dry_run or not (yes or _ask("Post these?")):
                say("Nothing was posted." + ("" if dry_run else " Scripts can give --yes."))
                return
            problems = [line for one in pushes for line in one.carry_out(request)]
        print_list("Did not arrive", problems)
        say(f"Posted and read back: {count - len(problems)}.", "bold")
    raise typer.Exit(1 if problems else 0)


def _pull(
    request: "Request", address: str | None, assignment: str | None, *, quietly: bool = False
) -> "list[LmsAssignment]":
    """Fetch and grade. A quiet pull prints the grades that it changed, and no summary."""
    from dataclasses import replace

    from autograder.classroom.pull import choose_addresses, fetch_work
    from autograder.classroom.run import grade_class, scratch_folder

    sources = _open_assignments(choose_addresses(request.out, address, assignment))
    with scratch_folder() as scratch:
        deliveries = []
        for source in sources:
            delivery, notes = fetch_work(source, request.out, scratch)
            deliveries.append(delivery)
            for note in notes:
                say(note)
        request = replace(
            request, deliveries=deliveries, assignments=[assignment] if assignment else []
        )
        if quietly:
            with show_progress("notebooks") as show:
                run = grade_class(request, show)
            _print_changes(run.changes)
            print_list("Notes", run.notes)
        else:
            run_grading(request)
    return sources


def _open_assignments(addresses: list[str]) -> "list[LmsAssignment]":
    """Open them with the site's token, and ask for one if there is none that it accepts."""
    from autograder.classroom.lms import web
    from autograder.classroom.pull import find_client

    def open_all(token: str) -> "list[LmsAssignment]":
        return [find_client(address)(address, token) for address in addresses]

    origin = web.find_origin(addresses[0])
    problem = f"There is no token for {origin}."
    if token := web.find_token(origin):
        try:
            return open_all(token)
        except web.TokenRefused as refusal:
            problem = str(refusal)
    if not sys.stdin.isatty():
        raise UserError(f"{problem} Put one in {web.TOKEN_VARIABLE}, or run this in a terminal.")
    say(problem)
    token = _ask_for_token(addresses[0])
    sources = open_all(token)
    if _ask("Keep the token, in a file that only you can read?"):
        say(f"It is in {web.keep_token(origin, token)}.")
    return sources


def _ask_for_token(address: str) -> str:
    from autograder.classroom.lms import canvas_api, moodle_api

    if not moodle_api.ADDRESS.search(address):
        say(canvas_api.HOW_TO_GET_A_TOKEN)
        return str(typer.prompt("Token", hide_input=True)).strip()
    question = "Token, or Enter to sign in with your password"
    if token := typer.prompt(question, default="", show_default=False, hide_input=True).strip():
        return str(token)
    username, password = typer.prompt("User name"), typer.prompt("Password", hide_input=True)
    return moodle_api.sign_in(address, username, password)


def _ask(question: str) -> bool:
    try:
        return typer.confirm(question)
    except typer.Abort:
        say("")
        return False


def _print_changes(changes: "list[Change]") -> None:
    lines = [
        f"{one.student}, {one.assignment}: {one.before} to {one.after}. {one.why}"
        for one in changes
    ]
    print_list("Grades that changed in the results folder", lines)


def _print_plan(plan: "Plan[Any]", *for_information: str) -> None:
    from autograder.classroom.lms.sending import FOR_INFORMATION, Action

    slots, target = plan.slots, plan.target
    say(
        f"{plan.assignment.name} ({plan.assignment.points:g} points) goes to {target.title} "
        f"({float(target.points):g} points). Grades: {sum(slot.is_sent for slot in slots)}. "
        f"Already there: {sum(slot.action is Action.SAME for slot in slots)}.",
        "bold",
    )
    say("")
    for heading, lines in plan.remarks.items():
        print_list(heading, lines, is_cut=heading in (*FOR_INFORMATION, *for_information))


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The results of `smac grade`.")],
    gradebook: Annotated[
        Path,
        typer.Option(metavar="FILE", help="The LMS's gradebook, or Moodle's grading worksheet."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file of grades to upload.")],
    assignment: Annotated[
        str | None, typer.Option(metavar="NAME", help="Export only this assignment.")
    ] = None,
    column: Annotated[
        str | None,
        typer.Option(metavar="TITLE", help="The column to fill, by title or number."),
    ] = None,
    points: Annotated[
        float | None,
        typer.Option(metavar="N", help="What the column is out of.", show_default="the file's"),
    ] = None,
    feedback_zip: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Where the feedback zip goes.", show_default="beside --out"
        ),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Also replace grades that smac did not export.")
    ] = False,
    individual_grades: Annotated[
        bool,
        typer.Option(
            "--individual-grades", help="The LMS grades the members of a group one by one."
        ),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and write nothing.")
    ] = False,
) -> None:
    """Fill the LMS's own gradebook file with the scores, and zip the feedback, ready to upload."""
    from autograder.classroom.gradebook.database import open_gradebook
    from autograder.classroom.lms.downloads import read_gradebook_file
    from autograder.classroom.lms.export import Export

    with plain_errors():
        if points is not None and not 0 < points < 1e9:
            raise UserError("--points must be a number above 0.")
        try:
            with open_gradebook(folder) as book:
                logged = book.count_changes()
                exported = Export(
                    book=book,
                    file=read_gradebook_file(gradebook),
                    out=out,
                    assignment=assignment,
                    column=column,
                    points=points,
                    feedback_zip=feedback_zip,
                    replace=replace,
                    individual_grades=individual_grades,
                )
                exported.run(dry_run=dry_run)
                _print_changes(book.changes(logged))
        except UserError as error:
            raise UserError("\n".join(map(make_printable, str(error).split("\n")))) from None
    for plan in exported.plans.values():
        _print_plan(plan)
    for note in filter(None, exported.notes):
        say(note)
