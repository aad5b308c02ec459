"""What a build writes outside `assignments/` when asked: a zip, single notebooks and solutions."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_output

from autograder.authoring.answers import find_solutions
from autograder.authoring.handout import SET_UP
from autograder.authoring.student_files import (
    collect_data,
    make_kit_files,
    name_public_checks,
    write_syllabus,
)
from autograder.course.assignments import Course, OwnAssignment
from autograder.disk import Files, zipped
from autograder.errors import UserError
from autograder.grading.solution import open_notebook, run_solution_cell
from autograder.notebooks.cells import PACKED_BEGIN, PACKED_END
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.wire.messages import Shown


@dataclass(frozen=True)
class Extras:
    zip_file: Path | None = None
    standalone: Path | None = None
    solutions: Path | None = None


def refuse_bad_places(course: Course, extras: Extras) -> None:
    if extras.zip_file and extras.zip_file.suffix != ".zip":
        raise UserError(f"--zip takes a file name that ends in .zip, not `{extras.zip_file}`.")
    reserved = {"assignments": "what students get", "solutions": "masters and checks"}
    for path in filter(None, (extras.zip_file, extras.standalone, extras.solutions)):
        for name, purpose in reserved.items():
            if _is_inside(path, course.root / name):
                raise UserError(
                    f"{path} is in {name}/, which is for {purpose}. Name another place."
                )
    if extras.solutions and extras.standalone and _is_inside(extras.solutions, extras.standalone):
        raise UserError(f"{extras.standalone} is for students. Put the solutions somewhere else.")


def _is_inside(path: Path, folder: Path) -> bool:
    # Some disks, such as a Mac's, take `Assignments` for `assignments`.
    return Path(str(path.resolve()).lower()).is_relative_to(str(folder.resolve()).lower())


def make_extra_files(
    course: Course, assignments: list[OwnAssignment], built: Files, extras: Extras
) -> Iterator[tuple[Path, bytes]]:
    if extras.zip_file:
        yield extras.zip_file, pack_zip(course, assignments, built, extras.zip_file.stem)
    if extras.standalone:
        for assignment in assignments:
            name = assignment.handout_path.name
            yield extras.standalone / name, pack_standalone(assignment, built)
    if extras.solutions:
        with Sandbox(unconfined=True) as sandbox:
            for assignment in assignments:
                name = f"{assignment.name}_solution.ipynb"
                yield extras.solutions / name, make_solution_notebook(assignment, built, sandbox)


# It leaves no name behind, and replaces no file that is there already.
UNPACK = """def _unpack(packed):
    # There is nothing to read or change here. Press Shift+Enter.
    import base64, importlib, io, os, sys, tempfile, zipfile

    with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))) as files:
        checks = [n for n in files.namelist() if n.startswith("selfcheck/")]
        files.extractall(".", [n for n in files.namelist() if n not in checks and not os.path.exists(n)])
        if "selfcheck" not in sys.modules:
            sys.path.insert(0, tempfile.mkdtemp(prefix="selfcheck-"))
            files.extractall(sys.path[0], checks)
    importlib.invalidate_caches()
    print("Unpacked. Go on to the next cell.")


_unpack("{packed}")
del _unpack"""
# A browser's editor slows to a crawl on a much longer cell.
LARGEST_PACKED_CHARACTERS = 2_000_000
# Colab shows such a cell as its title, beside the button that runs it. JupyterLab's way to fold a
# cell is not used: it leaves one grey line, which does not look like code to run.
FOLDED = {"cellView": "form"}


def _select_files_beside(assignment: OwnAssignment, built: Files) -> Files:
    """Select what its notebook needs, in the bytes that the build tested."""
    names = [*make_kit_files(), *collect_data(assignment), name_public_checks(assignment)]
    return {name: built[name] for name in names}


def pack_zip(course: Course, assignments: list[OwnAssignment], built: Files, folder: str) -> bytes:
    """Pack these assignments and nothing of the others, inside one folder."""
    notebooks = {assignment.name: built[assignment.handout_path.name] for assignment in assignments}
    files = {"README.md": write_syllabus(course, notebooks)}
    for assignment in assignments:
        files |= _select_files_beside(assignment, built) | {
            assignment.handout_path.name: notebooks[assignment.name]
        }
    return zipped({f"{folder}/{name}": data for name, data in files.items()})


def pack_standalone(assignment: OwnAssignment, built: Files) -> bytes:
    """Pack a handout's checks and data into the top of its set-up cell."""
    notebook: Any = nbformat.reads(built[assignment.handout_path.name].decode(), as_version=4)
    set_up = next(c for c in notebook.cells if c.source == SET_UP.format(name=assignment.name))
    packed = base64.b64encode(zipped(_select_files_beside(assignment, built))).decode()
    parts = [PACKED_BEGIN, UNPACK.format(packed=packed), PACKED_END, set_up.source]
    set_up.source = "\n".join(parts)
    set_up.metadata.update(FOLDED)
    if len(packed) > LARGEST_PACKED_CHARACTERS:
        raise UserError(
            f"{assignment.master.path}:1: its data is too large to pack into a notebook. "
            "Hand it out with --zip."
        )
    return f"{nbformat.writes(notebook)}\n".encode()


# The students' own `grader` replaces the sandbox's silent one. A saved slider shows nothing, so
# have the picture that stands in for it.
AS_FOR_STUDENTS = "import sys\ndel sys.modules['selfcheck']\nsys.modules['ipywidgets'] = None"


def make_solution_notebook(assignment: OwnAssignment, built: Files, sandbox: Sandbox) -> bytes:
    notebook: Any = nbformat.reads(built[assignment.handout_path.name].decode(), as_version=4)
    sources = find_solutions(assignment)
    for cell in notebook.cells:
        cell.source = sources.get(cell.id, cell.source)
    limits = replace(assignment.master.limits, plots=1_000, output_characters=200_000)
    beside = _select_files_beside(assignment, built)
    with open_notebook(assignment, sandbox, [AS_FOR_STUDENTS], limits=limits, beside=beside) as run:
        for number, cell in enumerate((c for c in notebook.cells if c.cell_type == "code"), 1):
            if error := run_solution_cell(run, cell.source, number, draws=True):
                raise UserError(f"{assignment.master.path}:1: {error}")
            cell.execution_count, cell.outputs = number, list(map(_make_output, run.shown))
    return f"{nbformat.writes(notebook)}\n".encode()


def _make_output(shown: Shown) -> Any:
    if shown.kind in ("stdout", "stderr"):
        return new_output("stream", name=shown.kind, text=shown.data.get("text/plain", ""))
    return new_output("display_data", shown.data)
