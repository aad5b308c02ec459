"""An Otter assignment: read its autograder, and tell a student's copy of it."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

from autograder.course.assignments import SURE, AdoptedAssignment, Tool
from autograder.course.cache import digest
from autograder.course.master import Master
from autograder.course.otter_tests import OtterConfig, list_python, read_otter_config, read_test
from autograder.course.question import Question
from autograder.course.support import (
    digest_sources,
    find_imports,
    list_support_files,
    listed_as,
    read_limits,
    read_modules,
)
from autograder.errors import UserError
from autograder.notebooks.cells import Cells
from autograder.notebooks.code import ANY_NAME, WORD, Identifiers, analyse
from autograder.notebooks.manual import ManualPart, find_manual_parts, name_prompt

CONFIG = "otter_config.json"
# `otter assign` writes `lab01-autograder_2027_01_15T09_30_00_123456.zip`.
ZIP_ENDING = re.compile(r"[-_ ]?autograder.*", re.IGNORECASE)
OTTER_FOLDERS = ("autograder", "dist", "source")
CHECKED = re.compile(r"""\.check\(\s*["']([^"'\n]+)["']""")
NAMED = re.compile(r"""\bNotebook\(\s*["']([^"'\n]+)\.ipynb""")
AS_CODE = re.compile(r"`[^`]+`")
LONGEST_READ_CELL = 200_000


@dataclass(frozen=True, eq=False, kw_only=True)
class OtterAssignment(AdoptedAssignment):
    """An autograder holds no notebook, so the handout is known only by the tests' names."""

    tool: ClassVar[Tool] = "Otter"
    # The question that `grader.check` means by each name, which is that of the test's file.
    checked_as: dict[str, str]
    # The packages that it lists, many of which it may never use.
    listed: Identifiers

    def likeness(self, notebook: Cells) -> float:
        # In prose, only what is set as code names a variable.
        text = "\n".join(
            cell.source if cell.is_code else " ".join(AS_CODE.findall(cell.source))
            for cell in notebook
        )
        checked, tests = set(CHECKED.findall(text)), set(self.checked_as)
        likeness = len(checked & tests) / len(checked | tests)
        names = frozenset().union(*self.answer_names.values())
        # Any notebook has an `x` or a `df`.
        if telling := frozenset(name for name in names if len(name) > 2) or names:
            # Every other lab has a `q1` too, so checks say less than names do.
            by_names = len(telling.intersection(WORD.findall(text))) / len(telling)
            likeness = max(0.8 * by_names + 0.2 * likeness, 0.9 * by_names)
        # Each check that it has and we lack speaks for another assignment.
        likeness *= len(checked & tests) / len(checked) if checked else 1
        return max(likeness, SURE * (self.name in NAMED.findall(text)))

    def count_attempted(self, notebook: Cells) -> int:
        is_stub: dict[str, bool] = {}
        for cell in notebook:
            if cell.is_code and len(cell.source) <= LONGEST_READ_CELL:
                for statement in analyse(cell.source).statements:
                    is_stub |= dict.fromkeys(statement.binds, statement.is_stub)
        given = [names & is_stub.keys() for names in self.answer_names.values()]
        count = sum(not any(is_stub[name] for name in names) for names in given if names)
        # The answers may be in a module of the student's.
        return max(count, int(ANY_NAME in is_stub))

    def as_handed_out(self, notebooks: Sequence[Cells]) -> Self:
        """Add the manual questions that half of the notebooks or more have."""
        copies: defaultdict[str, list[ManualPart]] = defaultdict(list)
        # The fullest notebook comes first, and sets the order.
        for parts in sorted(map(find_manual_parts, notebooks), key=len, reverse=True):
            taken = Counter(self.master.tests.keys())
            for part in parts:
                name = name_prompt(part.prompt)
                taken[name] += 1
                copies[name if taken[name] == 1 else f"{name}-{taken[name]}"].append(part)
        manual = [
            Question(
                name,
                points=0,
                written=True,
                where=str(self.folder),
                prompt=Counter(part.prompt for part in parts).most_common(1)[0][0],
                in_code=2 * sum(part.has_code for part in parts) > len(parts),
                points_unknown=True,
            )
            for name, parts in copies.items()
            if 2 * len(parts) >= len(notebooks)
        ]
        if not manual:
            return self
        return replace(
            self,
            master=replace(self.master, questions=(*self.master.questions, *manual)),
            source_digest=digest([self.source_digest, *(q.name + q.prompt for q in manual)]),
        )

    def find_required(self, usual: Mapping[str, int]) -> set[str]:
        """What most students import stands for the handout, but one or two may have their own idea."""
        shared = {name for name in usual if usual[name] > 2 or listed_as(name) in self.listed}
        return shared | self.required


def read_otter(folder: Path, origin: Path) -> OtterAssignment:
    """Read an autograder's folder. `origin` is that folder, or the zip that it was unpacked from."""
    config = _read_config(folder, origin)
    paths = [path for path in folder.glob("tests/*.py") if not path.name.startswith((".", "__"))]
    if not paths:
        raise UserError(f"{origin} has no tests/*.py. Give the zip that `otter assign` wrote.")
    tests, checked_as, questions = {}, {}, []
    for path in sorted(paths, key=_sort_key):
        where = f"{origin}/tests/{path.name}"
        name, test = read_test(path.read_text("utf-8-sig", errors="replace"), where)
        if name in tests:
            raise UserError(f"{where} is the second test called `{name}`. Rename one of them.")
        tests[name], checked_as[path.stem] = test, name
        questions.append(Question(name, round(test.points, 9), written=False, where=where))
    files = _find_support_files(folder)
    test_files = {f"tests/{path.name}": path for path in paths}
    code = [source for test in tests.values() for source in list_python(test)]
    limits = read_limits(origin if origin.is_dir() else origin.parent, files)
    title = unicodedata.normalize("NFC", config.assignment_name or _guess_name(origin))
    name = re.sub(r"[^\w.+ -]", "_", title).strip(". ")
    return OtterAssignment(
        name=name,
        folder=origin,
        master=Master(
            path=origin,
            title=name,
            cells=(),
            questions=tuple(questions),
            limits=limits,
            files=files,
            tests=tests,
            scale=config.scale,
            seeding=config.seeding,
        ),
        handout=(),
        answer_names={question: frozenset(test.names) for question, test in tests.items()},
        source_digest=digest_sources(files | test_files, config, limits),
        imports=find_imports([*code, *read_modules(files)]),
        required=find_imports(code, always=True),
        checked_as=checked_as,
        listed=_read_environment(folder, origin),
    )


def _read_config(folder: Path, origin: Path) -> OtterConfig:
    path = folder / CONFIG
    try:
        given = json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise UserError(f"{origin}/{CONFIG} is not valid JSON: {error}. Mend it.") from None
    try:
        return read_otter_config({"lang": "r"} if any(folder.glob("tests/*.[rR]")) else given)
    except ValueError as error:
        raise UserError(f"{origin}/{CONFIG} {error}") from None


def _find_support_files(folder: Path) -> dict[str, Path]:
    if (folder / "files").is_dir() or (folder / "run_autograder").exists():
        return list_support_files(folder / "files")
    # In the folder that `otter assign` writes, they lie beside the solution.
    own = re.compile(rf"tests/.*|{CONFIG}|.*\.ipynb|.*-sol\.pdf")
    return {
        name: path for name, path in list_support_files(folder).items() if not own.fullmatch(name)
    }


def _sort_key(path: Path) -> list[str]:
    """Put q2 before q10."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", path.stem)]


def _guess_name(origin: Path) -> str:
    """Take the zip's name or, if that says nothing, the notebook's beside it, or its folder's."""
    if name := ZIP_ENDING.sub("", origin.name if origin.is_dir() else origin.stem):
        return name
    folder = origin if origin.is_dir() else origin.parent
    if folder.name == "autograder" and len(notebooks := [*folder.glob("*.ipynb")]) == 1:
        return notebooks[0].stem
    names = (parent.name for parent in (folder, *folder.parents))
    return next(name for name in names if name not in OTTER_FOLDERS) or "assignment"


def _read_environment(folder: Path, origin: Path) -> Identifiers:
    """List the packages that the autograder asks for."""
    paths = [folder / "requirements.txt", folder / "environment.yml"]
    text = "\n".join(path.read_text("utf-8", errors="replace") for path in paths if path.is_file())
    if re.search(r"^variables *:", text, re.MULTILINE):
        raise UserError(
            f"{origin}/environment.yml sets `variables`, which may change scores, and smac passes "
            "none on. Set them in the tests instead, or grade it with Otter."
        )
    found = re.findall(r"^[ \t-]*([A-Za-z][\w.-]*)", text, re.MULTILINE)
    return frozenset(name.lower().replace("-", "_") for name in found)
