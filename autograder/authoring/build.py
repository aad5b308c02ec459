"""`smac build`: test each assignment, and then update `assignments/`, all or nothing."""

import json
import logging
import shutil
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from autograder.authoring.handout import Handout, make_handout
from autograder.authoring.lint_checks import check_problems
from autograder.authoring.lint_master import (
    copied_solutions,
    file_problems,
    marker_problems,
    master_problems,
    telling_solutions,
)
from autograder.authoring.student_files import assignment_files, kit_files, syllabus
from autograder.authoring.trials import order_problems, trial_problems
from autograder.course.assignments import Course, OwnAssignment
from autograder.course.cache import Slot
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
    on_built: Callable[[OwnAssignment], None] = lambda _: None,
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


def _slot(course: Course, assignment: OwnAssignment) -> Slot:
    # A copy reads the files afresh, so a change during the build shows.
    return Slot(course.root, f"build {assignment.name}", replace(assignment).source_digest)


def _build_one(assignment: OwnAssignment, sandbox: Sandbox) -> Built:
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


def _add(files: Files, new: Files, assignment: OwnAssignment) -> None:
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


def about(handout: Path) -> dict[str, Any]:
    """What a build recorded in a handout; empty for a missing or a damaged one."""
    try:
        return dict(json.loads(handout.read_bytes())["metadata"]["smac"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def differences(course: Course, files: Files, *, whole: bool) -> list[str]:
    """The paths in `assignments/` that differ from `files`, or are left over from other builds."""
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
    old |= _data_of(replaced) - _data_of(handouts - replaced)
    if whole:
        old |= {*checks, *folder.glob("data/**/SOURCES*.md")}
    present = {path.relative_to(folder).as_posix() for path in old if path.is_file()}
    return sorted(changed | (present - set(files)))


def _data_of(handouts: Iterable[Path]) -> set[Path]:
    """The files that went with these handouts, and the credits beside them."""
    found = set()
    for path in handouts:
        for name in about(path).get("files", []):
            # Someone may have edited the handout, and nothing outside its folder is ours.
            if (file := path.parent / str(name)).resolve().is_relative_to(path.parent.resolve()):
                found |= {file, file.with_name(f"SOURCES-{path.stem}.md")}
    return found


def write(course: Course, files: Files, paths: list[str]) -> None:
    """Every file is written aside before any is moved in, and a failure moves the old ones back."""
    folder = course.root / "assignments"
    _refuse_others_notebooks(folder, paths)
    with tempfile.TemporaryDirectory(dir=course.root, prefix=".build-") as aside:
        moves = [
            (folder / name, Path(aside, f"new-{index}"), Path(aside, f"old-{index}"))
            for index, name in enumerate(paths)
        ]
        for name, (path, new, old) in zip(paths, moves, strict=True):
            if name in files:
                new.write_bytes(files[name])
            if path.exists():
                shutil.copy2(path, old)
        done: list[tuple[Path, Path]] = []
        try:
            for path, new, old in moves:
                _put(new, path)
                done.append((old, path))
        except BaseException:
            for old, path in done:
                _put(old, path)
            raise


def _refuse_others_notebooks(folder: Path, paths: list[str]) -> None:
    """Such as an instructor's own notebook, from before it had a master."""
    for path in (folder / name for name in paths if name.endswith(".ipynb") and "/" not in name):
        was_built = about(path) or (folder / f"selfcheck/public/{path.stem}.py").exists()
        if path.is_file() and not was_built:
            raise UserError(f"{path} would be overwritten, and smac did not write it. Move it.")


def _put(source: Path, path: Path) -> None:
    """With no `source`, there is to be no file at `path`."""
    if source.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        source.replace(path)
    else:
        path.unlink()
