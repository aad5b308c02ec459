"""Start a course, or an assignment in one."""

import re
from pathlib import Path

import jinja2

from autograder.authoring.student_files import save
from autograder.course.assignments import Course, packaged_course
from autograder.disk import Files, files_under
from autograder.errors import UserError

STARTER = Path(__file__).with_name("starter")
NAME_RULE = (
    "an assignment's name starts with a letter or a digit, and has only letters, digits, _ and -"
)


def is_assignment_name(name: str) -> bool:
    """Say whether it can serve as a module's name and as a file's, on any system."""
    return bool(re.fullmatch(r"[A-Za-z0-9][\w-]*", name, re.ASCII))


def start_course(folder: Path, *, empty: bool = False) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is not an empty folder. Name a new one.")
    files = _render_starter("course", name=folder.resolve().name)
    files["solutions/syllabus.md"] = files.pop("syllabus.md")
    if not empty:
        for part in ("solutions", "assignments"):
            files |= files_under(packaged_course().root / part, part)
    save(folder, files)


def start_assignment(course: Course, name: str) -> Path:
    """Write a small assignment that works, and give its master."""
    if not is_assignment_name(name):
        raise UserError(f"`{name}` won't do: {NAME_RULE}.")
    folder = course.root / "solutions" / name
    # Students' disks may not tell capitals from small letters.
    for path in folder.parent.iterdir():
        if path.name.lower() == name.lower():
            raise UserError(f"{path} is already there. Choose another name.")
    files = _render_starter("assignment", name=name, title=name.replace("_", " ").capitalize())
    files[f"{name}.md"] = files.pop("master.md")
    save(folder, files)
    return folder / f"{name}.md"


def _render_starter(kind: str, **values: str) -> Files:
    return {
        path.stem: jinja2.Template(path.read_text("utf-8"), keep_trailing_newline=True)
        .render(values)
        .encode()
        for path in (STARTER / kind).glob("*.jinja")
    }
