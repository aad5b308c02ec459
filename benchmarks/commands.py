"""Time the commands other than `smac grade` and `smac review`, on two cores."""

import sys
from pathlib import Path

from autograder.course.assignments import Course, packaged_course
from benchmarks.made_up_class import notebook_with, save
from benchmarks.timing import SMAC, Rows, grade, timed
from tests.classroom.review.made_up import canvas_gradebook

AS_A_STUDENT = {"MPLBACKEND": "agg", "PYTHONDONTWRITEBYTECODE": ""}
FIRST_CHECK = """
from selfcheck import Notebook

grader = Notebook("lab")
spread = 183 - 158
print(grader.check("spread"))
"""


def one_file_lab(root: Path) -> Rows:
    """Build the assignment that `smac new` writes, and check an answer to it as a student does."""
    timed([SMAC, "init", "--empty", root], root.parent, 2)
    timed([SMAC, "new", "lab"], root, 2)
    yield "`smac build` of a one-file lab", str(timed([SMAC, "build"], root, 2))
    command = [sys.executable, "-m", "IPython", "--quick", "-c", FIRST_CHECK]
    for when in ("first", "next"):
        run = timed(command, root / "assignments", 1, environment=AS_A_STUDENT)
        if "has the right form" not in run.output:
            raise RuntimeError(f"The check did not run.\n{run.output}")
        yield f"A student's {when} start of IPython, import and check", str(run)


def build(course: Course, name: str) -> Rows:
    whole = timed([SMAC, "build"], course.root, 2)
    yield "`smac build`, the whole course", str(whole)
    with course.assignments[name].master.path.open("a") as master:
        master.write("\nOne more sentence.\n")
    again = timed([SMAC, "build"], course.root, 2)
    figure = f"{again}: {whole.seconds / again.seconds:.1f} times faster"
    yield f"Again, after the master of `{name}` changes", figure


def answers(name: str) -> Rows:
    """In the checkout, with its settings for pytest."""
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", f"solutions/{name}"]
    yield f"`pytest solutions/{name}`", str(timed(command, packaged_course().root, 2))


def audit(course: Course, name: str) -> Rows:
    run = timed([SMAC, "audit", name], course.root, 2, exit_codes=(0, 1))
    yield f"`smac audit {name}`", f"{run}. {run.output.splitlines()[-1]}"


def bundle(course: Course, name: str) -> Rows:
    run = timed([SMAC, "bundle", name, "--out", "bundles"], course.root, 2)
    yield f"`smac bundle {name}`", str(run)


def export(course: Course, name: str, size: int) -> Rows:
    """A Canvas class that left its written answers blank, so that nothing waits for a mark."""
    assignment = course.assignments[name]
    blank = {question.name: "" for question in assignment.master.questions if question.written}
    download, people = course.root / "submissions", [("Made Up", n) for n in range(1, size + 1)]
    for _, number in people:
        path = download / f"madeup{number}_{number}_{size + number}_{name}.ipynb"
        save(path, notebook_with(assignment, blank, str(number)))
    grade(course, download, "out-export", 2)
    (course.root / "canvas.csv").write_text(canvas_gradebook(people, name))
    options = ["--gradebook", "canvas.csv", "--out", "upload.csv"]
    run = timed([SMAC, "export", "out-export", *options], course.root, 2)
    yield f"`smac export`, {size:,} students with their feedback", str(run)
