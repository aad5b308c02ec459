"""The instructor's commands: `smac init`, `new`, `build`, `bundle` and `audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import console, current_course, plain_errors, show_progress
from autograder.disk import write_own
from autograder.errors import UserError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from autograder.authoring.audit.run import Audit, Outcome
    from autograder.course.question import Question


def init(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    empty: Annotated[bool, typer.Option("--empty", help="Start with no assignments.")] = False,
) -> None:
    """Copy the course into a folder to make it your own, or start an empty one."""
    with plain_errors():
        from autograder.authoring.scaffold import start_course

        start_course(folder, empty=empty)
        step = "Run `smac new NAME` there" if empty else "Edit solutions/ there"
        console.print(f"The course is in {folder}. {step}, then run `smac build`.")


def new(name: Annotated[str, typer.Argument(help="Letters, digits and _.")]) -> None:
    """Start an assignment in solutions/, from a small one that works."""
    with plain_errors():
        from autograder.authoring.scaffold import start_assignment

        master = start_assignment(current_course(), name)
        console.print(f"Edit {master}, then run `smac build {name}`.")


AssignmentNames = Annotated[
    list[str] | None, typer.Argument(help="Assignments; all of them by default.")
]


def build(
    names: AssignmentNames = None,
    check: Annotated[
        bool,
        typer.Option(
            "--check",
            help="Test everything afresh, write nothing, and fail if assignments/ is out of date.",
        ),
    ] = False,
    zip_file: Annotated[
        Path | None,
        typer.Option("--zip", metavar="FILE", help="Also write them as one zip to hand out."),
    ] = None,
    standalone: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Also write notebooks that need no file beside them."),
    ] = None,
    solutions: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write executed solution notebooks.")
    ] = None,
) -> None:
    """Write the students' notebooks in assignments/ from the masters in solutions/."""
    with plain_errors():
        from autograder.authoring.packing import Extras, make_extra_files, refuse_bad_places
        from autograder.sandbox.host.launcher import Sandbox

        course, extras = current_course(), Extras(zip_file, standalone, solutions)
        if check and extras != Extras():
            raise UserError(
                "--check writes nothing. Leave out --zip, --standalone and --solutions."
            )
        refuse_bad_places(course, extras)
        # The instructor's own code needs no confinement, so building works on any system that forks.
        with Sandbox(unconfined=True) as sandbox:
            # Only now, so that the sandbox warms up meanwhile.
            from autograder.authoring import build as building

            files = building.build(
                course,
                names,
                sandbox,
                lambda built: console.print(f"✓ {built.name}"),
                remember=not check,
            )
        changed = building.list_outdated(course, files, whole=not names)
        if check and changed:
            raise UserError(f"assignments/ is out of date: {', '.join(changed)}. Run `smac build`.")
        # Before assignments/, which a failure here must leave as it was.
        extra = dict(make_extra_files(course, course.select(names), files, extras))
        write_own(extra)
        for path in extra:
            console.print(f"Wrote {path}.")
        if changed:
            building.update_assignments(course, files, changed)
            console.print(f"Updated {len(changed)} file{'s' * (len(changed) > 1)} in assignments/.")
        else:
            console.print("assignments/ is up to date.")


def bundle(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the zips go.")],
    names: AssignmentNames = None,
    minutes: Annotated[
        float, typer.Option(min=1, max=40, help="The autograder's timeout on Gradescope.")
    ] = 10,
    memory_mb: Annotated[
        int, typer.Option(min=768, help="The container's memory on Gradescope.")
    ] = 768,
) -> None:
    """Write an autograder zip for each assignment, for Gradescope and `otter run`."""
    with plain_errors():
        from autograder.gradescope.bundle import write_bundles
        from autograder.gradescope.upload import Container

        written = write_bundles(current_course(), names, out, Container(minutes * 60, memory_mb))
        for path, assignment in written.items():
            console.print(f"{path}  {_describe_points(assignment.master.questions)}")
        console.print("The zips hold the answers. Keep them from students.")


def _describe_points(questions: "Sequence[Question]") -> str:
    """Say what to enter in the assignment's settings on Gradescope."""
    coded = [question for question in questions if not question.written]
    points = sum(question.points for question in coded if not question.bonus)
    bonus = sum(question.points for question in coded if question.bonus)
    by_hand = [
        f"{question.name} ({question.points:g}{' bonus' if question.bonus else ''})"
        for question in questions
        if question.written and question.points
    ]
    line = f"Autograder points: {points:g}."
    line += f" Bonus on top of that: {bonus:g}." if bonus else ""
    return line + (f" Mark by hand: {', '.join(by_hand)}." if by_hand else "")


# Changes under a heading of this style are only for information, so a few of each kind are shown.
INFORMS, SHOWN_OF_EACH_KIND = "bold", 5
HEADINGS: "dict[Outcome, tuple[str, str]]" = {
    "caught": ("changes that lose points with no hint that names the mistake", INFORMS),
    "surprise": ("changes that pass the student's check, and then lose points", INFORMS),
    "same": ("changes that keep their points, and showed no difference", INFORMS),
    "false_tick": ("known mistakes that get a TICK, and then lose everything", "bold yellow"),
    "fault": ("changes that BREAK a check", "bold red"),
    "hole": ("HOLES, which get points", "bold red"),
}


def audit(
    names: AssignmentNames = None,
    question: Annotated[
        list[str] | None,
        typer.Option("--question", "-q", metavar="NAME", help="Only this question. Repeatable."),
    ] = None,
    show_all: Annotated[
        bool,
        typer.Option("--all", help="List all that is for information, and what gets no hint."),
    ] = False,
    known: Annotated[
        bool,
        typer.Option("--known", help="Only try the known mistakes against the students' checks."),
    ] = False,
) -> None:
    """Grade slightly changed right answers, and report those that keep their points."""
    with plain_errors():
        from autograder.authoring.audit import run

        assignments = current_course().select(names)
        with show_progress("changed answers") as progress:
            audits = run.audit(assignments, question, progress, known_only=known)
    for assignment, report in zip(assignments, audits, strict=True):
        _print_trials(report, show_all=show_all)
        _print_advice(report, assignment.folder / run.HARMLESS_FILE)
    for assignment, report in zip(assignments, audits, strict=True):
        if not question or any(asked.name in question for asked in assignment.master.questions):
            summary = _count_ticks(report) if known else _summarise(report)
            if report.problems:
                summary += f". Answers that could not be audited: {len(report.problems)}"
            style = "green" if report.is_clean else "red"
            console.print(f"{report.assignment}: {summary}.", style=style)
    if not assignments:
        console.print("This course has no assignment yet.")
    raise typer.Exit(0 if all(report.is_clean for report in audits) else 1)


def _print_trials(audit: "Audit", *, show_all: bool) -> None:
    for outcome, (heading, style) in HEADINGS.items():
        trials = audit.select(outcome)
        if outcome == "caught":
            trials = [trial for trial in trials if show_all and not trial.has_hint]
        if not trials:
            continue
        console.print(f"{audit.assignment}: {heading}", style=style)
        shown = trials[:SHOWN_OF_EACH_KIND] if style == INFORMS and not show_all else trials
        for trial in shown:
            if outcome == "false_tick":
                console.print(f"  {trial.question}, {trial.label}")
            else:
                console.print(f"  {trial.question}, from the answer `{trial.label}`")
                console.print(f"    - {trial.mutant.before}", style="red")
                console.print(f"    + {trial.mutant.after}", style="green")
            console.print(f"    {trial.detail}")
        if more := len(trials) - len(shown):
            console.print(f"  and {more} more, which --all lists.")
        console.print()


def _print_advice(audit: "Audit", harmless: Path) -> None:
    if audit.select("false_tick"):
        console.print("Give the students' check a call that shows each false tick.\n")
    if holes := audit.select("hole"):
        console.print("Mend the checks. For a change that is harmless, copy its line into")
        console.print(f"{harmless}:\n")
        console.print("\n".join(hole.write_line() for hole in holes), end="\n\n")
    for mark in audit.stale_lines:
        console.print(f"This line is stale, so delete it: {mark}", style="yellow")
    for problem in audit.problems:
        console.print(f"{audit.assignment}: {problem}", style="red")


def _count_ticks(audit: "Audit") -> str:
    ticks = len(audit.select("false_tick"))
    return f"{ticks} known {'mistake gets' if ticks == 1 else 'mistakes get'} a false tick"


def _summarise(audit: "Audit") -> str:
    holes, wrong = len(audit.select("hole")), audit.select("caught", "surprise")
    changed = len(audit.trials) + len(audit.harmless) - len(audit.select("false_tick"))
    counts = {
        "broke a check": len(audit.select("fault")),
        "marked harmless": len(audit.harmless),
        "with no difference": len(audit.select("same")),
        "stopped as too slow": len(audit.select("stopped")),
        "caught": len(wrong),
    }
    text = f"{holes} hole{'s' * (holes != 1)} in {changed:,} changed answers"
    text += "".join(f", {count:,} {words}" for words, count in counts.items() if count)
    if wrong:
        named = sum(trial.has_hint for trial in wrong) / len(wrong)
        late = len(audit.select("surprise"))
        text += f" ({named:.0%} with a named hint, {late} only after the student's check)"
    if audit.select("false_tick"):
        text += f". {_count_ticks(audit)}"
    return text
