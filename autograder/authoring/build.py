"""`smac build`: from `solutions/` to `assignments/`, all or nothing."""

import json
import logging
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from autograder.authoring.handout import Handout, make_handout
from autograder.authoring.lint.checks import check_problems
from autograder.authoring.lint.files import file_problems
from autograder.authoring.lint.leaks import copied_solutions, marker_problems
from autograder.authoring.lint.masters import master_problems
from autograder.authoring.output import about
from autograder.authoring.student_files import assignment_files, kit_files, syllabus
from autograder.authoring.trial import trial_problems
from autograder.course.assignments import Assignment, Course
from autograder.disk import Files
from autograder.errors import UserError
from autograder.notebooks.cells import cells_of
from autograder.sandbox.host.launcher import Sandbox

log = logging.getLogger(__name__)


def build(
    course: Course,
    names: list[str] | None,
    sandbox: Sandbox,
    on_built: Callable[[Assignment], None] = lambda _: None,
) -> Files:
    """The files of these assignments, or of all, once each has passed every test. Writes nothing."""
    files, handouts, problems = kit_files(), dict[Assignment, Handout](), list[str]()
    with tempfile.TemporaryDirectory() as stage:
        for assignment in course.select(names):
            log.info("Building %s", assignment.name)
            staged = replace(assignment, handout_path=Path(stage, assignment.handout_path.name))
            try:
                _refuse([*master_problems(staged.master), *marker_problems(staged.master)])
                _refuse([*check_problems(staged), *file_problems(staged.master)])
                handout = handouts[staged] = make_handout(staged.master)
                files[staged.handout_path.name] = handout.text.encode()
                staged.handout_path.write_bytes(handout.text.encode())
                _add(files, assignment_files(staged), staged)
                _refuse(list(trial_problems(staged, handout, sandbox)))
                on_built(staged)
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
    notebooks |= {each.name: handout.text.encode() for each, handout in handouts.items()}
    files["README.md"] = syllabus(course, notebooks)
    _refuse(list(_copies(handouts, notebooks, files)))
    return files


def _refuse(problems: list[str]) -> None:
    if problems:
        raise UserError("\n".join(problems))


def _add(files: Files, new: Files, assignment: Assignment) -> None:
    for name, data in new.items():
        if files.setdefault(name, data) != data:
            raise UserError(
                f"{assignment.master.path}:1: another assignment has a different `{name}`."
            )


def _is_prose_or_code(name: str) -> bool:
    return name == "README.md" or name.endswith(".py")


def _copies(
    handouts: dict[Assignment, Handout], notebooks: dict[str, bytes], files: Files
) -> Iterator[str]:
    texts = {name: data.decode() for name, data in files.items() if _is_prose_or_code(name)}
    for name, data in notebooks.items():
        texts[f"{name}.ipynb"] = "\n".join(cell.source for cell in cells_of(json.loads(data)))
    for assignment, handout in handouts.items():
        stubs: dict[str, str] = {}
        for cell in handout.notebook.cells:
            if (origin := handout.origins.get(cell.id)) and origin.question and origin.block:
                stubs[origin.question] = f"{stubs.get(origin.question, '')}\n{cell.source}"
        yield from copied_solutions(assignment.master, stubs, texts)
