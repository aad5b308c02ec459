"""What a build writes outside `assignments/` when asked: a zip, single notebooks and solutions."""

import base64
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from autograder.authoring.answers import find_solutions
from autograder.authoring.handout import SET_UP
from autograder.authoring.student_files import (
    collect_data,
    make_kit_files,
    name_public_checks,
    save,
    write_syllabus,
)
from autograder.course.assignments import Course, OwnAssignment
from autograder.disk import Files, zipped
from autograder.errors import UserError
from autograder.notebooks.cells import PACKED_BEGIN, PACKED_END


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
    for assignment in assignments:
        if extras.standalone:
            yield (
                extras.standalone / assignment.handout_path.name,
                pack_standalone(assignment, built),
            )
        if extras.solutions:
            yield (
                extras.solutions / f"{assignment.name}_solution.ipynb",
                make_solution_notebook(assignment, built),
            )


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


KERNEL_OPTIONS = [
    # A saved slider shows nothing, so have the picture that stands in for it.
    "--IPKernelApp.exec_lines=__import__('sys').modules['ipywidgets'] = None",
    "--IPKernelApp.log_level=ERROR",
    "--HistoryManager.enabled=False",
]


def make_solution_notebook(assignment: OwnAssignment, built: Files) -> bytes:
    notebook: Any = nbformat.reads(built[assignment.handout_path.name].decode(), as_version=4)
    sources = find_solutions(assignment)
    for cell in notebook.cells:
        cell.source = sources.get(cell.id, cell.source)
    # With no folders to search, the kernel is this Python and not one that the user has set up.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    seconds = round(assignment.master.limits.notebook_seconds)
    client = NotebookClient(
        notebook, kernel, timeout=seconds, record_timing=False, extra_arguments=KERNEL_OPTIONS
    )
    with tempfile.TemporaryDirectory() as folder:
        save(Path(folder), built)
        try:
            client.execute(cwd=folder, cleanup_kc=True)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            problem = f"{assignment.master.path}:1: the solution does not run in Jupyter. {error}"
            raise UserError(problem) from error
    return f"{nbformat.writes(notebook)}\n".encode()
