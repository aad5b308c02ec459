"""What a run needs for assignments that were made for Otter or nbgrader."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from autograder.classroom.plan import Waiting
from autograder.classroom.results.store import FILE_NAME, Store, open_store
from autograder.course.adopted import read_autograder, read_autograders
from autograder.course.assignments import Course
from autograder.course.formats.adopted import Adopted
from autograder.course.formats.common import with_helpers_imports
from autograder.course.formats.courses import AdoptedCourse
from autograder.course.formats.python_names import imports_in, modules_among, modules_named_in
from autograder.course.otter import OtterAssignment
from autograder.course.support import package_of
from autograder.errors import UserError
from autograder.notebooks.cells import Cells, Unreadable, read_notebook

NOTE = "autograders"
MOST_SAMPLED = 15
MOST_WARMED = 250
# Stood in for, loaded in every template, or holding answers.
NEVER_WARMED = ("otter", "selfcheck", "google", "smac", "autograder", "numpy", "IPython")
NEVER_MISSING = ("otter", "selfcheck", "google")
# What a package is called in a list of requirements, where that is not what it is imported as.
LISTED_AS = {
    "sklearn": "scikit_learn",
    "skimage": "scikit_image",
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv_python",
    "yaml": "pyyaml",
    # The original can't be imported from Python 3.12 on.
    "nose": "pynose",
}
OWN_COURSE_LIBRARIES = ("pandas", "scipy.stats", "scipy.optimize", "seaborn")


def course_for(
    own: Course, autograders: Sequence[Path], out: Path, scratch: Path
) -> tuple[Course, list[str]]:
    """The autograders that were given, or else `own`, with those that earlier runs were given.

    Also gives the reason for each of those that can't be read now.
    """
    adopted = {each.name: each for each in read_autograders(autograders, scratch)}
    lost = []
    if (out / FILE_NAME).is_file():
        with open_store(out, create=True) as store:
            remembered = _remembered(store)
        for name in sorted(remembered.keys() - adopted.keys()):
            try:
                found = read_autograder(Path(remembered[name]), scratch)
                adopted.setdefault(found.name, found)
            except (UserError, OSError) as error:
                lost.append(f"{name} was left as it is. Give its --autograder again: {error}")
    if not adopted:
        return own, lost
    return AdoptedCourse(own.root, tuple(adopted.values()), has_own=not autograders), lost


def _remembered(store: Store) -> dict[str, str]:
    return dict(json.loads(store.note(NOTE) or "{}"))


def adopted_in(course: Course) -> tuple[Adopted, ...]:
    return course.adopted if isinstance(course, AdoptedCourse) else ()


def remember_autograders(store: Store, course: Course) -> None:
    if paths := {each.name: str(each.folder) for each in adopted_in(course)}:
        store.save_note(NOTE, json.dumps(_remembered(store) | paths))


def libraries_for(waiting: Sequence[Waiting], course: Course, store: Store) -> list[str] | None:
    """The modules to load once for the class; None if no adopted assignment is among its work."""
    names = {each.assignment for each in waiting}
    adopted = [each for each in adopted_in(course) if each.name in names]
    if not adopted:
        return None
    modules = set(OWN_COURSE_LIBRARIES if len(names) > len(adopted) else ())
    for assignment in adopted:
        modules |= _libraries_of(
            assignment, [it for it in waiting if it.assignment == assignment.name], store
        )
    # They load outside the confinement, and a private module such as `__main__` may be a program.
    public = (it for it in modules if not re.search(r"(^|\.)_", it))
    warmed = sorted(it for it in public if package_of(it) not in NEVER_WARMED and _is_installed(it))
    # pandas loads this only at its first plot.
    plots = ["pandas.plotting._matplotlib"] * any(package_of(it) == "pandas" for it in warmed)
    return [*plots, *warmed, "doctest"][:MOST_WARMED]


def _libraries_of(assignment: Adopted, waiting: Sequence[Waiting], store: Store) -> set[str]:
    """An Otter zip has no notebook, so what most students import stands for what the handout does."""
    seen = [
        ([cell.source for cell in cells if cell.is_code and len(cell.source) < 20_000], names)
        for cells, names in sample(waiting, store)
    ]
    local = modules_among(
        [*assignment.master.files, *(name for _, names in seen for name in names)]
    )
    counts = Counter(module for code, _ in seen for module in imports_in(code, always=True))
    usual = {module for module, count in counts.items() if count > len(seen) / 2}
    needed = set(assignment.required)
    if isinstance(assignment, OtterAssignment):
        # What one or two students import may be their own idea, which is a doubt.
        needed |= {it for it in usual if counts[it] > 2 or _listed_as(it) in assignment.listed}
    written = modules_named_in(source for code, _ in seen for source in code)
    needed = with_helpers_imports(needed, assignment.master.files)
    packages = {package_of(module) for module in needed} - local - written - {*NEVER_MISSING}
    if missing := sorted(it for it in packages if not _is_installed(it)):
        to_install = " ".join(_listed_as(it).replace("_", "-") for it in missing)
        raise UserError(
            f"{assignment.name} imports {', '.join(f'`{it}`' for it in missing)}, which is neither "
            "installed here nor among its files, so nothing was graded. Install it beside smac, as "
            f"with `uv pip install --python {sys.executable} {to_install}`, and grade again."
        )
    return {it for it in (*assignment.imports, *usual) if package_of(it) not in local}


def sample(waiting: Sequence[Waiting], store: Store) -> Iterator[tuple[Cells, list[str]]]:
    """For some of the notebooks: their cells, and the names of the files beside them."""
    for each in waiting[:: -(-len(waiting) // MOST_SAMPLED)]:
        attempt = store.archive.attempt(each.id)
        assert attempt is not None
        with suppress(Unreadable):
            cells = read_notebook(attempt.file, store.archive.read(attempt.digest) or b"")
            yield cells, [*store.archive.read_beside(attempt)]


def _listed_as(module: str) -> str:
    return LISTED_AS.get(package_of(module), package_of(module).lower())


def _is_installed(module: str) -> bool:
    return package_of(module) in sys.modules or find_spec(package_of(module)) is not None
