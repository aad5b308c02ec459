"""What grading knows of an assignment in any format, and the course that holds assignments."""

import copy
import importlib
import json
import re
import sys
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import chdir
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, ClassVar, Literal, Self

from autograder.course.cache import PACKAGE, digest, digest_files, software_fingerprint
from autograder.course.master import Master, read_master
from autograder.course.question import Question
from autograder.course.solution import (
    SolutionModule,
    find_asked_names,
    parse_solution,
    parse_sources,
)
from autograder.disk import paths_under
from autograder.errors import UserError
from autograder.notebooks.cells import Cells, cells_of, holds_answer
from autograder.notebooks.code import ANY_NAME, Identifiers, analyse
from autograder.sandbox.wire.limits import Limits

if TYPE_CHECKING:
    from autograder.kit.checks import Check

Tool = Literal["smac", "Otter", "nbgrader"]
# A notebook's likeness to an adopted assignment runs from 0 to 1. Below SURE, it may be another
# assignment with the same habits.
SURE = 0.5
POSSIBLE = 0.25


class Assignment:
    """What the three formats have in common: a course's own, Otter's and nbgrader's."""

    tool: ClassVar[Tool]
    name: str
    # Where it was read from.
    folder: Path
    # Its questions, tests, files and limits.
    master: Master
    # The notebook as students got it, as far as the format records that.
    handout: Cells
    # For each question that is answered in code, the names that the answer gives.
    answer_names: Mapping[str, Identifiers]
    # Changes with all that its checks can read, and with the installed software.
    source_digest: str

    @cached_property
    def checks(self) -> "tuple[Check, ...]":
        """The master's tests, as checks."""
        from autograder.kit.checks import live_check

        return tuple(live_check(question, test) for question, test in self.master.tests.items())

    def is_compared(self, question: Question) -> bool:
        """Say whether a question's answer is compared with its solution, for want of checks."""
        if question.written or not self.master.compares or question.name in self.master.tests:
            return False
        own = [check for check in self.checks if check.question == question.name]
        return (
            not any(check.share and not check.public for check in own)
            if question.points
            else not own
        )

    def is_scored(self, question: Question) -> bool:
        """Say whether anything gives a coded question's points."""
        has_check = any(check.share for check in self.checks if check.question == question.name)
        return has_check or self.is_compared(question)

    def list_stubs(self, question: str) -> list[str]:
        """List the handout's cells in which a question is answered."""
        return [cell.source for cell in self.handout if holds_answer(cell.id, question)]

    @cached_property
    def asked_names(self) -> Mapping[str, list[str]]:
        """For each coded question of a master, the names that its stub and its text ask for."""
        return {}

    @cached_property
    def fingerprint(self) -> str:
        """The key of a stored result. It changes with all that matters but the submission."""
        return self.source_digest


@dataclass(frozen=True)
class OwnAssignment(Assignment):
    """A folder in a course's `solutions/`. Its files are read only when they are needed."""

    tool: ClassVar[Tool] = "smac"
    name: str
    folder: Path
    handout_path: Path

    @cached_property
    def master(self) -> Master:  # type: ignore[override]
        paths = [self.folder / f"{self.name}{suffix}" for suffix in (".md", ".ipynb")]
        found = [path for path in paths if path.is_file()]
        if len(found) != 1:
            raise UserError(f"{self.folder} needs one master, {self.name}.md or {self.name}.ipynb.")
        return read_master(found[0])

    @cached_property
    def handout(self) -> Cells:  # type: ignore[override]
        try:
            return cells_of(json.loads(self.handout_path.read_bytes()))
        except (OSError, ValueError, KeyError) as error:
            raise UserError(f"{self.handout_path} can't be read. Run `smac build`.") from error

    @cached_property
    def answer_names(self) -> Mapping[str, Identifiers]:  # type: ignore[override]
        in_code = [question for question in self.master.questions if not question.is_prose]
        return {question.name: self._find_stub_names(question.asked_as) for question in in_code}

    @cached_property
    def asked_names(self) -> Mapping[str, list[str]]:
        return {
            question.name: find_asked_names(
                parse_sources(self.list_stubs(question.asked_as)),
                parse_solution(self.master, question.asked_as),
                question.asked_as,
                question.prompt,
            )
            for question in self.master.questions
            if not question.is_prose
        }

    def with_limits(self, limits: Limits) -> Self:
        """Give a copy that is graded under other limits. It keeps what has been read already."""
        limited = copy.copy(self)
        vars(limited)["master"] = replace(self.master, limits=limits)
        return limited

    def _find_stub_names(self, question: str) -> Identifiers:
        """Find the names that a question's stub leaves for the student to fill."""
        statements = [s for stub in self.list_stubs(question) for s in analyse(stub).statements]
        bound = {name for statement in statements for name in statement.binds} - {ANY_NAME}
        asked = {*self.asked_names[question], *(bound & {question})}
        return frozenset(asked or bound or {question})

    @cached_property
    def source_digest(self) -> str:  # type: ignore[override]
        solutions = self.folder.parent
        files = {
            path.relative_to(solutions).as_posix(): path for path in _list_sources(self.folder)
        }
        return digest([digest_files(files), software_fingerprint()])

    @cached_property
    def checks(self) -> "tuple[Check, ...]":
        """The public checks, then the hidden ones, then the master's test cells."""
        return (*load_checks(self.folder), *super().checks)

    @cached_property
    def fingerprint(self) -> str:
        handout = self.handout_path.read_bytes() if self.handout_path.is_file() else b""
        return digest([self.source_digest, handout])


@dataclass(frozen=True, eq=False, kw_only=True)
class AdoptedAssignment(Assignment, ABC):
    """One that was made for Otter or nbgrader, and is graded as it is."""

    name: str
    folder: Path
    master: Master
    handout: Cells
    answer_names: Mapping[str, Identifiers]
    source_digest: str
    # The modules that its own code imports, and those of them that it can't do without.
    imports: Identifiers
    required: Identifiers

    @abstractmethod
    def likeness(self, notebook: Cells) -> float:
        """Say from 0 to 1 how much the notebook looks like a copy of this assignment."""

    @abstractmethod
    def count_attempted(self, notebook: Cells) -> int:
        """Count the answers that are the student's own."""

    def part_of(self, notebook: Cells) -> str:
        """Name the notebook that this is a copy of, in a format that allows several."""
        return ""

    def is_ungraded_part(self, notebook: Cells) -> bool:
        """Say whether this is a copy of one of its notebooks that has nothing to grade."""
        return False

    def as_handed_out(self, notebooks: Sequence[Cells]) -> Self:
        """Add the questions that only the students' notebooks show."""
        return self

    def find_required(self, usual: Mapping[str, int]) -> set[str]:
        """List the modules without which it can't be graded.

        `usual` has those that most of a class imports, each with its number of students.
        """
        return set(self.required)


@dataclass(frozen=True)
class Course:
    root: Path
    adopted: Mapping[str, AdoptedAssignment] = field(default_factory=dict, hash=False)
    # Whether `root` is a course of our own, whose assignments count too.
    has_own: bool = True
    # Set by `only`.
    only_name: str | None = None

    @cached_property
    def own(self) -> dict[str, OwnAssignment]:
        """The assignments in `solutions/`, less any whose name an adopted one has."""
        folders = sorted((self.root / "solutions").iterdir()) if self.has_own else []
        names = [path.name for path in folders if path.is_dir() and path.name[0] not in "._"]
        return {
            name: OwnAssignment(
                name, self.root / "solutions" / name, self.root / "assignments" / f"{name}.ipynb"
            )
            for name in names
            if name not in self.adopted and self.only_name in (None, name)
        }

    @cached_property
    def assignments(self) -> dict[str, Assignment]:
        return {**self.own, **self.adopted}

    def only(self, name: str) -> Self:
        """Narrow the course to one assignment, for work that is known to be for it."""
        adopted = {name: self.adopted[name]} if name in self.adopted else {}
        return replace(self, adopted=adopted, only_name=name)

    def select(self, names: list[str] | None) -> list[OwnAssignment]:
        """Give the course's own assignments of these names, or all of them."""
        for name in names or []:
            if name not in self.own:
                known = ", ".join(self.own) or "none yet"
                raise UserError(f"There is no assignment `{name}`. This course has: {known}.")
        return [self.own[name] for name in dict.fromkeys(names or self.own)]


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


def _list_sources(folder: Path) -> list[Path]:
    """List the files that an assignment's checks can read.

    They are its own, those that `solutions/` shares, and those of any other assignment whose folder
    this code names in a path.
    """
    beside = sorted(path for path in folder.parent.iterdir() if path != folder)
    # Only the audit's report reads this one.
    paths = [path for path in list_files(folder) if path != folder / "harmless.txt"]
    paths += [path for path in beside if path.is_file() and path.name != "syllabus.md"]
    shared = [path for path in beside if path.name.startswith("_") and path.name != "__pycache__"]
    paths += [path for shared_folder in shared for path in list_files(shared_folder)]
    code = b"".join(path.read_bytes() for path in paths if path.suffix == ".py")
    mentioned = (path for path in beside if path.name.encode() in code)
    for other in (path for path in mentioned if path.is_dir() and path not in shared):
        name = re.escape(other.name).encode()
        if re.search(rb"""(/ *["']?|["'](?=%s/))%s["'/]""" % (name, name), code):
            paths += list_files(other)
    return paths


def list_files(folder: Path) -> list[Path]:
    """List a folder's files, also behind links to folders, by which assignments share data."""
    linked = [path for path in sorted(folder.rglob("*")) if path.is_symlink() and path.is_dir()]
    return [path for top in (folder, *linked) for path in paths_under(top)]


def load_module(folder: Path, name: str) -> ModuleType:
    """Import one of an assignment's Python files.

    The folder acts as a package, so that `hidden.py` can say `from . import reference`, or
    `from . import solution` for the master's own. It is also the working directory.
    """
    paths = sorted({*folder.glob("*.py"), *folder.glob(f"{folder.name}.*")})
    contents = digest_files({path.name: path for path in paths if path.is_file()})
    package = f"_assignment_{digest([bytes(folder), contents])[:16]}"
    sys.modules.setdefault(package, ModuleType(package)).__path__ = [str(folder)]
    if not (folder / "solution.py").exists():
        assignment = OwnAssignment(folder.name, folder, handout_path=Path())
        solution = SolutionModule(f"{package}.solution", lambda: assignment.master)
        sys.modules.setdefault(solution.__name__, solution)
    importlib.invalidate_caches()
    # Cached bytecode goes by size and whole seconds, so it can miss a quick edit.
    writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with chdir(folder):
            return importlib.import_module(f"{package}.{name}")
    except Exception as error:
        raise UserError(describe_fault(error, folder, folder / f"{name}.py")) from error
    finally:
        sys.dont_write_bytecode = writes


def load_checks(folder: Path) -> "tuple[Check, ...]":
    from autograder.kit.checks import checks_in

    def run_in_folder(body: Callable[..., None]) -> Callable[..., None]:
        @wraps(body)
        def run(student: object) -> None:
            with chdir(folder):
                body(student)

        return run

    return tuple(
        replace(check, body=run_in_folder(check.body))
        for name in ("public", "hidden")
        if (folder / f"{name}.py").is_file()
        for check in checks_in(load_module(folder, name), public=name == "public")
    )


def describe_fault(error: BaseException, folder: Path, otherwise: Path) -> str:
    """Name the exception, and the last line of the instructor's files that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{f.filename}:{f.lineno}" for f in frames if Path(f.filename).parent == folder]
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}"
    return f"{places[-1] if places else otherwise}: {type(error).__name__}: {error}"
