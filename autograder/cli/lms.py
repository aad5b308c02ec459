"""The commands that exchange work and grades with an LMS: `smac pull`, `push` and `export`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import make_printable, plain_errors, print_list, say
from autograder.cli.grade import Jobs, Out, Unconfined, prepare_to_grade, run_grading
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.classroom.lms.sending import Entry
    from autograder.classroom.lms.web import LmsAssignment
    from autograder.classroom.pull import Pulled
    from autograder.classroom.push import Plan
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
        from autograder.classroom.push import carry_out, plan_push
        from autograder.classroom.request import Request

        request = Request(out=out, jobs=jobs, unconfined=unconfined)
        # Pulling first means that no grade goes out for work or a due time that has since changed.
        pulled = _pull(request, address, assignment)
        plans = [plan_push(out, one, replace_grades=replace) for one in pulled]
        for plan in plans:
            _print_plan(plan)
        if not any(plan.posts for plan in plans):
            say("There is nothing to post.")
            return
        if dry_run or not (yes or _ask("Post these?")):
            say("Nothing was posted." + ("" if dry_run else " Scripts can give --yes."))
            return
        problems = [line for plan in plans for line in carry_out(request, plan)]
        print_list("Did not arrive", problems)
        arrived = sum(len(plan.posts) for plan in plans) - len(problems)
        say(f"Posted and read back: {arrived}.", "bold")
    raise typer.Exit(1 if problems else 0)


def _pull(request: "Request", address: str | None, assignment: str | None) -> "list[Pulled]":
    from dataclasses import replace

    from autograder.classroom.pull import choose_addresses, fetch_work
    from autograder.classroom.run import scratch_folder

    sources = _open_assignments(choose_addresses(request.out, address, assignment))
    with scratch_folder() as scratch:
        pulled = [fetch_work(source, request.out, scratch) for source in sources]
        for one in pulled:
            counts = f"Students: {len(one.students)}. New hand-ins: {one.new_hand_ins}."
            say(f"{one.source.title}. {counts}")
            for note in one.notes:
                say(note, "yellow")
        deliveries = [one.delivery for one in pulled]
        named = [assignment] if assignment else []
        run_grading(replace(request, deliveries=deliveries, assignments=named))
    return pulled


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


def _print_plan(plan: "Plan") -> None:
    from autograder.classroom.lms.sending import FOR_INFORMATION

    source = plan.pulled.source
    if plan.left_out:
        say(f"{source.title} is left out: {plan.left_out}.\n", "bold yellow")
        return
    unchanged = sum(entry.action == "same" for entry in plan.entries)
    receipts = [post.entry.slot.who for post in plan.posts if post.receipt]
    say(
        f"{plan.assignment} goes to {source.title} ({source.points:g} points). "
        f"Grades: {sum(post.entry.is_sent for post in plan.posts)}. Already there: {unchanged}. "
        f"Feedback pages: {sum(bool(post.file_name) for post in plan.posts) - len(receipts)}.",
        "bold",
    )
    say("")
    _print_new_grades(plan.entries)
    print_list(
        "Get a receipt, which says whether their file arrived and runs", receipts, is_cut=True
    )
    for heading, lines in plan.remarks.items():
        print_list(heading, lines, is_cut=heading in FOR_INFORMATION)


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
    from autograder.classroom.lms import export as exporting
    from autograder.classroom.lms.sending import FOR_INFORMATION

    with plain_errors():
        if points is not None and not 0 < points < 1e9:
            raise UserError("--points must be a number above 0.")
        options = exporting.ExportOptions(
            gradebook=gradebook,
            out=out,
            assignment=assignment,
            column=column,
            points=points,
            feedback_zip=feedback_zip,
            replace=replace,
            individual_grades=individual_grades,
        )
        try:
            exported = (exporting.plan_export if dry_run else exporting.export)(folder, options)
        except UserError as error:
            raise UserError("\n".join(map(make_printable, str(error).split("\n")))) from None
    changes = [
        f"{change.student}, {change.assignment}: {change.before} to {change.after}. {change.why}"
        for change in exported.changes
    ]
    print_list("Grades that changed in the results folder", changes)
    for filled in exported.columns:
        unchanged = sum(entry.action == "same" for entry in filled.entries.values())
        say(
            f"{filled.assignment.name} ({filled.assignment.points:g} points) is in the column "
            f"`{filled.column.heading}` ({float(filled.target.points):g} points). "
            f"Grades: {len(filled.rows_sent)}. Already there: {unchanged}.",
            "bold",
        )
        say("")
        if dry_run:
            _print_new_grades(filled.entries.values())
        for heading, lines in filled.remarks.items():
            print_list(heading, lines, is_cut=heading in FOR_INFORMATION)
    for note in exported.notes:
        say(note)


def _print_new_grades(entries: Iterable["Entry"]) -> None:
    new = [f"{entry.slot.who}: {entry.grade}" for entry in entries if entry.action == "new"]
    print_list("Get a grade", new, is_cut=True)
