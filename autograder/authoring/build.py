"""`smac build`: test each assignment, and then update `assignments/`, all or nothing."""

import json
import logging
import tempfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from autograder.authoring.handout import make_handout
from autograder.authoring.lint import (
    find_copied_solutions,
    lint_files,
    lint_master,
    list_telling_solutions,
)
from autograder.authoring.student_files import (
    collect_data,
    make_kit_files,
    write_public_checks,
    write_syllabus,
)
from autograder.authoring.trials import (
    find_unfair_questions,
    find_unstated_order,
    try_doing_nothing,
    try_solution_and_blank,
)
from autograder.course.assignments import Course, OwnAssignment
from autograder.course.cache import Slot
from autograder.disk import Files, replacing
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
    on_built: Callable[[OwnAssignment], None] = lambda _: None,
    *,
    remember: bool = False,
) -> Files:
    """Make the files of these assignments, or of all, once each has passed every test.

    With `remember`, an assignment is not built again while nothing behind it has changed. Without
    it, nothing is written.
    """
    files, built, problems = make_kit_files(), dict[str, Built](), list[str]()
    new: dict[Slot, Built] = {}
    for path in sorted((course.root / "solutions").glob("*.ipynb")):
        problems.append(f"{path}:1: a master needs a folder. Move it into {path.with_suffix('')}.")
    for assignment in course.select(names):
        try:
            slot = _find_slot(course, assignment)
            if not (remember and (one := slot.read(BUILT))):
                one = _build_one(assignment, sandbox)
                # A file that was saved meanwhile may or may not be in it.
                if remember and slot == _find_slot(course, assignment):
                    new[slot] = one
            _add_files(files, {assignment.handout_path.name: one.handout} | one.files, assignment)
            built[assignment.name] = one
            on_built(assignment)
        except UserError as error:
            problems.append(str(error))
    _refuse(problems)
    notebooks = {name: one.handout for name, one in built.items()}
    for other in course.own.values():
        if other.name not in built and (about := read_metadata(other.handout_path)):
            notebooks[other.name] = other.handout_path.read_bytes()
            if shared := files.keys() & about.get("files", []):
                theirs = collect_data(other)
                _add_files(files, {name: theirs[name] for name in shared & theirs.keys()}, other)
    files["README.md"] = write_syllabus(course, notebooks)
    solutions = {where: text for one in built.values() for where, text in one.solutions.items()}
    _refuse(find_copied_solutions(solutions, _collect_texts(notebooks, files)))
    for slot, one in new.items():
        slot.write(BUILT, one)
    return files


def _find_slot(course: Course, assignment: OwnAssignment) -> Slot:
    # A copy reads the files afresh, so a change during the build shows.
    return Slot(course.root, f"build {assignment.name}", replace(assignment).source_digest)


def _build_one(assignment: OwnAssignment, sandbox: Sandbox) -> Built:
    log.info("Building %s", assignment.name)
    with tempfile.TemporaryDirectory() as stage:
        staged = replace(assignment, handout_path=Path(stage, assignment.handout_path.name))
        _refuse(lint_master(staged.master))
        _refuse(lint_files(staged))
        handout = make_handout(staged.master)
        staged.handout_path.write_bytes(handout.text.encode())
        files = collect_data(staged)
        _refuse(find_unfair_questions(staged, sandbox))
        _refuse(try_solution_and_blank(staged, handout, sandbox))
        _refuse([*find_unstated_order(staged, sandbox), *try_doing_nothing(staged, sandbox)])
        files |= write_public_checks(staged, sandbox)
    return Built(handout.text.encode(), files, list_telling_solutions(staged.master, handout.stubs))


def _refuse(problems: Iterable[str]) -> None:
    if text := "\n".join(problems):
        raise UserError(text)


def _add_files(files: Files, new: Files, assignment: OwnAssignment) -> None:
    for name, data in new.items():
        if files.setdefault(name, data) != data:
            path = assignment.master.path
            raise UserError(f"{path}:1: another assignment has a different `{name}`.")


def _collect_texts(notebooks: dict[str, bytes], files: Files) -> dict[str, str]:
    """Collect the prose and the code that students get."""
    texts = {
        name: data.decode(errors="replace")
        for name, data in files.items()
        if name.lower().endswith((".md", ".py", ".txt", ".ipynb"))
    }
    for name, data in notebooks.items():
        texts[f"{name}.ipynb"] = "\n".join(cell.source for cell in cells_of(json.loads(data)))
    return texts


def read_metadata(handout: Path) -> dict[str, Any]:
    """Read what a build recorded in a handout. It is empty for a missing or a damaged one."""
    try:
        return dict(json.loads(handout.read_bytes())["metadata"]["smac"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def list_outdated(course: Course, files: Files, *, whole: bool) -> list[str]:
    """List the paths in `assignments/` that differ from `files`, or are left over from other builds."""
    folder = course.root / "assignments"
    changed = {
        name
        for name, data in files.items()
        if not (folder / name).is_file() or (folder / name).read_bytes() != data
    }
    # A copy of a handout has no checks under its name, and is someone's work.
    checks = [*folder.glob("selfcheck/public/[!_]*.py")]
    handouts = {folder / f"{path.stem}.ipynb" for path in checks}
    replaced = {path for path in handouts if whole or path.name in files}
    old = {*folder.glob("selfcheck/**/*.py"), *replaced} - {*checks}
    old |= _list_data_files(replaced) - _list_data_files(handouts - replaced)
    if whole:
        old |= {*checks, *folder.glob("data/**/SOURCES*.md")}
    present = {path.relative_to(folder).as_posix() for path in old if path.is_file()}
    return sorted(changed | (present - set(files)))


def _list_data_files(handouts: Iterable[Path]) -> set[Path]:
    """List the files that went with these handouts, and the credits beside them."""
    found = set()
    for path in handouts:
        for name in read_metadata(path).get("files", []):
            # Someone may have edited the handout, and nothing outside its folder is ours.
            if (file := path.parent / str(name)).resolve().is_relative_to(path.parent.resolve()):
                found |= {file, file.with_name(f"SOURCES-{path.stem}.md")}
    return found


def update_assignments(course: Course, files: Files, paths: list[str]) -> None:
    """Write or delete these paths. Nothing changes unless every new file can be written."""
    folder = course.root / "assignments"
    _refuse_others_notebooks(folder, paths)
    with ExitStack() as drafts:
        for name in files.keys() & paths:
            drafts.enter_context(replacing(folder / name)).write_bytes(files[name])
    for name in paths - files.keys():
        (folder / name).unlink()


def _refuse_others_notebooks(folder: Path, paths: list[str]) -> None:
    """Refuse to overwrite a notebook that no build wrote, such as an instructor's own."""
    for path in (folder / name for name in paths if name.endswith(".ipynb") and "/" not in name):
        was_built = read_metadata(path) or (folder / f"selfcheck/public/{path.stem}.py").exists()
        if path.is_file() and not was_built:
            raise UserError(f"{path} would be overwritten, and smac did not write it. Move it.")
