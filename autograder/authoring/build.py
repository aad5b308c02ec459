"""`smac build`: from `solutions/` to `assignments/`, all or nothing."""

import json
import logging
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter

from autograder.authoring.handout import Handout, make_handout
from autograder.authoring.lint.checks import check_problems
from autograder.authoring.lint.files import file_problems
from autograder.authoring.lint.leaks import copied_solutions, marker_problems, telling_solutions
from autograder.authoring.lint.masters import master_problems
from autograder.authoring.lint.order import order_problems
from autograder.authoring.output import about
from autograder.authoring.student_files import assignment_files, kit_files, syllabus
from autograder.authoring.trial import trial_problems
from autograder.course.assignments import Assignment, Course, sources
from autograder.course.cache import Slot, digest
from autograder.disk import Files
from autograder.errors import UserError
from autograder.notebooks.cells import cells_of
from autograder.sandbox.host.launcher import Sandbox

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Built:
    """One assignment that has passed every test that it can be given alone."""

    __pydantic_config__ = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    handout: bytes
    files: Files
    # To look for in everything that students get, by their places in the master.
    solutions: dict[str, str]


BUILT = TypeAdapter(Built)


def build(
    course: Course,
    names: list[str] | None,
    sandbox: Sandbox,
    on_built: Callable[[Assignment], None] = lambda _: None,
    *,
    remember: bool = False,
) -> Files:
    """The files of these assignments, or of all, once each has passed every test.

    With `remember`, an assignment is not built again while nothing behind it has changed. Without
    it, nothing is written.
    """
    files, built, problems = kit_files(), dict[str, Built](), list[str]()
    new: dict[Slot, Built] = {}
    for path in sorted((course.root / "solutions").glob("*.ipynb")):
        problems.append(f"{path}:1: a master needs a folder. Move it into {path.with_suffix('')}.")
    for assignment in course.select(names):
        try:
            slot = _slot(course, assignment)
            if not (remember and (one := slot.read(BUILT))):
                one = _build_one(assignment, sandbox)
                # A file that was saved meanwhile may or may not be in it.
                if remember and slot == _slot(course, assignment):
                    new[slot] = one
            _add(files, {assignment.handout_path.name: one.handout} | one.files, assignment)
            built[assignment.name] = one
            on_built(assignment)
        except UserError as error:
            problems.append(str(error))
    _refuse(problems)
    others = [each for each in course.assignments.values() if names and each.name not in names]
    others = [each for each in others if about(each.handout_path)]
    for other in others:
        if shared := files.keys() & set(about(other.handout_path).get("files", [])):
            theirs = other.master.files
            _add(files, {name: theirs[name].read_bytes() for name in shared & set(theirs)}, other)
    notebooks = {each.name: each.handout_path.read_bytes() for each in others}
    notebooks |= {name: one.handout for name, one in built.items()}
    files["README.md"] = syllabus(course, notebooks)
    solutions = {where: text for one in built.values() for where, text in one.solutions.items()}
    _refuse(list(copied_solutions(solutions, _texts(notebooks, files))))
    for slot, one in new.items():
        slot.write(BUILT, one)
    return files


def _slot(course: Course, assignment: Assignment) -> Slot:
    parts = (part for path, data in sources(assignment).items() for part in (str(path), data))
    return Slot(course.root, f"build {assignment.name}", digest(parts))


def _build_one(assignment: Assignment, sandbox: Sandbox) -> Built:
    log.info("Building %s", assignment.name)
    with tempfile.TemporaryDirectory() as stage:
        staged = replace(assignment, handout_path=Path(stage, assignment.handout_path.name))
        _refuse([*master_problems(staged.master), *marker_problems(staged.master)])
        _refuse([*check_problems(staged), *file_problems(staged.master)])
        handout = make_handout(staged.master)
        staged.handout_path.write_bytes(handout.text.encode())
        files = assignment_files(staged)
        _refuse(list(trial_problems(staged, handout, sandbox)))
        _refuse(list(order_problems(staged, sandbox)))
    return Built(handout.text.encode(), files, telling_solutions(staged.master, _stubs(handout)))


def _stubs(handout: Handout) -> dict[str, str]:
    stubs: dict[str, str] = {}
    for cell in handout.notebook.cells:
        if (origin := handout.origins.get(cell.id)) and origin.question and origin.block:
            stubs[origin.question] = f"{stubs.get(origin.question, '')}\n{cell.source}"
    return stubs


def _refuse(problems: list[str]) -> None:
    if problems:
        raise UserError("\n".join(problems))


def _add(files: Files, new: Files, assignment: Assignment) -> None:
    for name, data in new.items():
        if files.setdefault(name, data) != data:
            raise UserError(
                f"{assignment.master.path}:1: another assignment has a different `{name}`."
            )


def _texts(notebooks: dict[str, bytes], files: Files) -> dict[str, str]:
    """The prose and the code that students get."""
    texts = {
        name: data.decode(errors="replace")
        for name, data in files.items()
        if name.lower().endswith((".md", ".py", ".txt", ".ipynb"))
    }
    for name, data in notebooks.items():
        texts[f"{name}.ipynb"] = "\n".join(cell.source for cell in cells_of(json.loads(data)))
    return texts
