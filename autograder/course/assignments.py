"""Find a course on disk, and load its assignments only as they are needed."""

import hashlib
import json
import sys
import sysconfig
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course.master import Master, read_master
from autograder.disk import paths_under
from autograder.errors import UserError
from autograder.notebooks.cells import Cells, cells_of

if TYPE_CHECKING:
    from autograder.kit.checks import Check

PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Assignment:
    name: str
    folder: Path
    handout_path: Path

    @cached_property
    def master(self) -> Master:
        paths = [self.folder / f"{self.name}{suffix}" for suffix in (".md", ".ipynb")]
        found = [path for path in paths if path.is_file()]
        if len(found) != 1:
            raise UserError(f"{self.folder} needs one master, {self.name}.md or {self.name}.ipynb.")
        return read_master(found[0])

    @cached_property
    def handout(self) -> Cells:
        try:
            return cells_of(json.loads(self.handout_path.read_bytes()))
        except (OSError, ValueError, KeyError) as error:
            raise UserError(f"{self.handout_path} can't be read. Run `smac build`.") from error

    @cached_property
    def checks(self) -> "tuple[Check, ...]":
        """The public checks, then the hidden ones, then the master's test cells."""
        from autograder.course.check_files import load_checks
        from autograder.kit.checks import live_check

        tests = (live_check(question, test) for question, test in self.master.tests.items())
        return (*load_checks(self.folder), *tests)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with whatever could change a result, the submission aside."""
        own = paths_under(self.folder, skip=["answers.py", "harmless.txt"])
        files = [*own, self.handout_path, *(self.master.files | self.master.grading_files).values()]
        return hashlib.sha256((_digest(files) + software_fingerprint()).encode()).hexdigest()


@dataclass(frozen=True)
class Course:
    root: Path

    @cached_property
    def assignments(self) -> dict[str, Assignment]:
        folders = sorted((self.root / "solutions").iterdir())
        return {
            path.name: Assignment(path.name, path, self.root / "assignments" / f"{path.name}.ipynb")
            for path in folders
            if path.is_dir() and not path.name.startswith((".", "_"))
        }

    def select(self, names: list[str] | None) -> list[Assignment]:
        """The named assignments, or all of them."""
        for name in names or []:
            if name not in self.assignments:
                known = ", ".join(self.assignments) or "none yet"
                raise UserError(f"There is no assignment `{name}`. This course has: {known}.")
        return [self.assignments[name] for name in dict.fromkeys(names or self.assignments)]


def packaged_course() -> Course:
    """The course inside the wheel or, in an editable install, the checkout."""
    inside = PACKAGE / "packaged_course"
    return Course(inside if inside.is_dir() else PACKAGE.parent)


def find_course(start: Path) -> Course | None:
    """The course that a folder belongs to."""
    for folder in (start.resolve(), *start.resolve().parents):
        masters = [*folder.glob("solutions/*/*.md"), *folder.glob("solutions/*/*.ipynb")]
        # A course with no assignment yet is known by its syllabus, or by its two folders.
        is_new = (folder / "solutions" / "syllabus.md").is_file() or (
            (folder / "solutions").is_dir() and (folder / "assignments" / "selfcheck").is_dir()
        )
        if is_new or any(path.stem == path.parent.name for path in masters):
            return Course(folder)
    return None


def _digest(files: list[Path]) -> str:
    parts = [f"{path.name}:{hashlib.sha256(path.read_bytes()).hexdigest()}" for path in files]
    return "\n".join(parts)


@cache
def software_fingerprint() -> str:
    # Any installed package can matter, since an answer may import it.
    installed = Path(sysconfig.get_path("purelib")).glob("*.dist-info")
    versions = [sys.version, *sorted(path.name for path in installed)]
    code = [*paths_under(PACKAGE, skip=["packaged_course"]), *paths_under(PACKAGE.parent / "smac")]
    return _digest(code) + " ".join(versions)
