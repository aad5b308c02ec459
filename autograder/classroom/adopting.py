"""What a run needs for assignments that were made for Otter or nbgrader."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from autograder.classroom.plan import Waiting
from autograder.classroom.results.store import FILE_NAME, Store, open_store
from autograder.course.adopted import read_autograder, read_autograders
from autograder.course.assignments import AdoptedAssignment, Course
from autograder.course.support import is_installed, libraries_to_load, package_of
from autograder.errors import UserError
from autograder.notebooks.cells import Cells, Unreadable, read_notebook

NOTE = "autograders"
MOST_SAMPLED = 15
MOST_WARMED = 250
# Stood in for, loaded in every template, or holding answers.
NEVER_WARMED = ("otter", "selfcheck", "google", "smac", "autograder", "numpy", "IPython")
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
    return Course(own.root, adopted, has_own=not autograders), lost


def _remembered(store: Store) -> dict[str, str]:
    return dict(json.loads(store.note(NOTE) or "{}"))


def adopted_in(course: Course) -> tuple[AdoptedAssignment, ...]:
    return tuple(course.adopted.values())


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
        own = [it for it in waiting if it.assignment == assignment.name]
        modules |= libraries_to_load(assignment, list(sample(own, store)))
    # They load outside the confinement, and a private module such as `__main__` may be a program.
    public = (it for it in modules if not re.search(r"(^|\.)_", it))
    warmed = sorted(it for it in public if package_of(it) not in NEVER_WARMED and is_installed(it))
    # pandas loads this only at its first plot.
    plots = ["pandas.plotting._matplotlib"] * any(package_of(it) == "pandas" for it in warmed)
    return [*plots, *warmed, "doctest"][:MOST_WARMED]


def sample(waiting: Sequence[Waiting], store: Store) -> Iterator[tuple[Cells, list[str]]]:
    """For some of the notebooks: their cells, and the names of the files beside them."""
    for each in waiting[:: -(-len(waiting) // MOST_SAMPLED)]:
        attempt = store.archive.attempt(each.id)
        assert attempt is not None
        with suppress(Unreadable):
            cells = read_notebook(attempt.file, store.archive.read(attempt.digest) or b"")
            yield cells, [*store.archive.read_beside(attempt)]
