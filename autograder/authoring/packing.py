"""Handouts packed for one week, as a zip, or each as a notebook that needs no file beside it."""

import base64
from typing import Any

import nbformat

from autograder.authoring.handout import SET_UP
from autograder.authoring.student_files import assignment_files, kit_files, syllabus
from autograder.course.assignments import Assignment, Course
from autograder.disk import Files, zipped
from autograder.errors import UserError
from autograder.notebooks.cells import PACKED_BEGIN, PACKED_END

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


def _beside(assignment: Assignment, built: Files) -> Files:
    """What its notebook needs, in the bytes that the build tested."""
    return {name: built[name] for name in kit_files() | assignment_files(assignment)}


def week_zip(course: Course, assignments: list[Assignment], built: Files, folder: str) -> bytes:
    """These assignments and nothing of the others, inside one folder."""
    notebooks = {each.name: built[each.handout_path.name] for each in assignments}
    files = {"README.md": syllabus(course, notebooks)}
    for each in assignments:
        files |= _beside(each, built) | {each.handout_path.name: notebooks[each.name]}
    return zipped({f"{folder}/{name}": data for name, data in files.items()})


def standalone(assignment: Assignment, built: Files) -> bytes:
    """The handout, with its checks and data packed into the top of its set-up cell."""
    notebook: Any = nbformat.reads(built[assignment.handout_path.name].decode(), as_version=4)
    set_up = next(c for c in notebook.cells if c.source == SET_UP.format(name=assignment.name))
    packed = base64.b64encode(zipped(_beside(assignment, built))).decode()
    parts = [PACKED_BEGIN, UNPACK.format(packed=packed), PACKED_END, set_up.source]
    set_up.source = "\n".join(parts)
    set_up.metadata.update(FOLDED)
    if len(packed) > LARGEST_PACKED_CHARACTERS:
        raise UserError(
            f"{assignment.master.path}:1: its data is too large to pack into a notebook. "
            "Hand it out with --zip."
        )
    return f"{nbformat.writes(notebook)}\n".encode()
