"""An nbgrader assignment: read `source/NAME`, and put its tests back into a student's copy."""

import json
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any, ClassVar, Literal

from autograder.course.assignments import SURE, AdoptedAssignment, Tool
from autograder.course.master import Master
from autograder.course.nbgrader_config import NbgraderConfig, read_config
from autograder.course.otter_tests import find_used_names
from autograder.course.question import Question
from autograder.course.support import (
    LIMITS,
    digest_sources,
    find_imports,
    find_written_modules,
    list_support_files,
    package_of,
    read_limits,
    read_modules,
)
from autograder.errors import UserError
from autograder.kit.live import Case, LiveTest
from autograder.kit.protocol import CaseCode
from autograder.notebooks.cells import Cell, Cells, cells_of, normalise_text
from autograder.notebooks.code import WORD, Identifiers, analyse

AUTOTEST = re.compile(r"^\s*#+ *(HASHED )?AUTOTEST\b", re.MULTILINE)
HAS_POINTS = re.compile(rb'"(grade|task)":\s*true')


@dataclass(frozen=True)
class SourceCell:
    """A cell of an nbgrader source."""

    # As students got it, and as it runs in grading, where it has its hidden tests.
    released: Cell
    graded: str
    # Tests, tasks and locked cells are the instructor's, whatever a student did to their copy.
    role: Literal["text", "locked", "test", "task", "answer"]
    # Empty for a cell that carries no points.
    question: str = ""
    # Whether a tag keeps nbgrader from running it.
    skipped: bool = False


@dataclass(frozen=True)
class Restored:
    """A student's notebook with the instructor's cells as they were handed out."""

    cells: Cells
    # For each of them, the source's cell that it is; None for one that the student added.
    origins: tuple[SourceCell | None, ...]
    # The indexes of the instructor's cells that the student had changed or deleted.
    put_back: tuple[int, ...]

    def is_own(self, index: int) -> bool:
        """Say whether the student wrote something in this cell."""
        cell, origin = self.cells[index], self.origins[index]
        handed_out = normalise_text(origin.released.source) if origin else ""
        return normalise_text(cell.source) not in ("", handed_out)

    def find_work(self, index: int) -> tuple[int, ...]:
        """Find the student's own cells among this one and those added right below it."""
        added = takewhile(lambda i: self.origins[i] is None, range(index + 1, len(self.cells)))
        return tuple(filter(self.is_own, (index, *added)))


@dataclass(frozen=True, eq=False, kw_only=True)
class SourceNotebook(AdoptedAssignment):
    """One notebook of a source, under the stem of its file's name. Each runs by itself."""

    tool: ClassVar[Tool] = "nbgrader"
    cells: tuple[SourceCell, ...]
    config: NbgraderConfig

    def likeness(self, notebook: Cells) -> float:
        # Instructors copy last week's notebook with its ids, and some editors drop every id.
        ids = {cell.grade_id for cell in self.handout} - {""}
        given = (cell.released.source for cell in self.cells if cell.role != "answer")
        texts = set(map(normalise_text, given)) - {""}
        names = set[str]().union(*self.answer_names.values())
        by_ids = _share_seen(ids, (cell.grade_id for cell in notebook))
        by_names = _share_seen(names, WORD.findall("\n".join(cell.source for cell in notebook)))
        # A handout may have nothing but stubs and tests that are wholly hidden.
        by_text = (
            _share_seen(texts, (normalise_text(c.source) for c in notebook)) if texts else by_ids
        )
        if by_ids < SURE and any(cell.grade_id for cell in notebook) and by_text < 0.8:
            # It has the ids of another assignment, and shares only such text as a course's header.
            return 0.5 * by_ids * by_names
        return max(0.4 * by_ids + 0.4 * by_text + 0.2 * by_names, 0.9 * by_text)

    def count_attempted(self, notebook: Cells) -> int:
        # A text that differs may have been reworded in the source, so only answers count.
        restored = self.restore(notebook)
        return sum(
            restored.is_own(index)
            for index, origin in enumerate(restored.origins)
            if origin is None or origin.role == "answer"
        )

    def restore(self, notebook: Cells) -> Restored:
        """Put back the tests, tasks and locked cells that a student changed or deleted."""
        places = self._place_cells(notebook)
        origin_at = {index: self.cells[number] for number, index in places.items()}
        # A lost cell goes above the next one that is left, and so below any answer that it tests.
        lost: dict[int, list[SourceCell]] = {}
        following = len(notebook)
        for number, source_cell in reversed(list(enumerate(self.cells))):
            if number in places:
                following = places[number]
            elif source_cell.role in ("locked", "test", "task"):
                lost.setdefault(following, []).insert(0, source_cell)
        cells: list[Cell] = []
        origins: list[SourceCell | None] = []
        put_back = []
        for index in range(len(notebook) + 1):
            for source_cell in lost.get(index, ()):
                put_back.append(len(cells))
                cells.append(source_cell.released)
                origins.append(source_cell)
            if index < len(notebook):
                cell = _restore_cell(notebook[index], origin_at.get(index))
                if cell.source != notebook[index].source:
                    put_back.append(len(cells))
                cells.append(cell)
                origins.append(origin_at.get(index))
        return Restored(tuple(cells), tuple(origins), tuple(put_back))

    def _place_cells(self, notebook: Cells) -> dict[int, int]:
        """Find, by its number, the index in the notebook of each source cell that is still there."""
        places: dict[int, int] = {}

        def match(key: Callable[[Cell], str], *, last: bool = False, answers: bool = True) -> None:
            free: dict[str, list[int]] = {}
            for index in sorted(set(range(len(notebook))) - set(places.values()), reverse=last):
                free.setdefault(key(notebook[index]), []).append(index)
            for number, cell in enumerate(self.cells):
                found = key(cell.released) and free.get(key(cell.released))
                if found and number not in places and (answers or cell.role != "answer"):
                    places[number] = found.pop(0)

        # Of the copies of a cell, nbgrader takes the last.
        match(lambda cell: cell.grade_id, last=True)
        # Some editors drop the metadata. Stubs are all alike, so text can't tell an answer.
        match(lambda cell: normalise_text(cell.source), answers=False)
        match(lambda cell: cell.id)
        # An answer that lost its id is the cell of its kind that comes right after the one above.
        for number, cell in enumerate(self.cells):
            index = places.get(number - 1, len(notebook)) + 1 if number else 0
            is_free = index < len(notebook) and index not in places.values()
            is_lost = cell.role == "answer" and number not in places
            if is_lost and is_free and notebook[index].is_code == cell.released.is_code:
                places[number] = index
        return places


def _share_seen(wanted: set[str], seen: Iterable[str]) -> float:
    return len(wanted.intersection(seen)) / len(wanted) if wanted else 0


def _restore_cell(cell: Cell, origin: SourceCell | None) -> Cell:
    if origin is None or origin.role == "text":
        return cell
    released = origin.released
    if origin.role == "answer" or normalise_text(cell.source) == normalise_text(released.source):
        return replace(cell, is_code=released.is_code)
    return replace(released, id=cell.id)


@dataclass(frozen=True, eq=False, kw_only=True)
class NbgraderAssignment(AdoptedAssignment):
    """A source folder, whose notebooks are handed in as one attempt."""

    tool: ClassVar[Tool] = "nbgrader"
    notebooks: tuple[SourceNotebook, ...]
    # Students hand these in too, but no cell of them has points.
    ungraded: tuple[SourceNotebook, ...]
    config: NbgraderConfig

    def likeness(self, notebook: Cells) -> float:
        return max(source.likeness(notebook) for source in self.notebooks)

    def count_attempted(self, notebook: Cells) -> int:
        return self._find_source(notebook).count_attempted(notebook)

    def part_of(self, notebook: Cells) -> str:
        return self._find_source(notebook).name

    def is_ungraded_part(self, notebook: Cells) -> bool:
        best = max((source.likeness(notebook) for source in self.ungraded), default=0)
        return best >= SURE and best > self.likeness(notebook)

    def _find_source(self, notebook: Cells) -> SourceNotebook:
        return max(self.notebooks, key=lambda source: source.likeness(notebook))


def read_nbgrader(folder: Path) -> NbgraderAssignment:
    course = folder.resolve().parent.parent
    config = read_config(course)
    for name in filter(None, (config.header, config.footer)):
        if (course / name).is_file() and HAS_POINTS.search((course / name).read_bytes()):
            raise UserError(
                f"`IncludeHeaderFooter` adds {name}, whose graded cells smac does not read. Move "
                "them into the assignment's notebooks."
            )
    found = list_support_files(folder)
    everything = {name: path for name, path in found.items() if not config.ignores_file(name)}
    files = {name: path for name, path in everything.items() if not name.endswith(".ipynb")}
    is_timed = config.timeout is not None and config.timeout > 0
    seconds = config.timeout if config.timeout and is_timed else LIMITS.notebook_seconds
    whole = max(seconds, LIMITS.notebook_seconds)
    defaults = replace(LIMITS, statement_seconds=seconds, notebook_seconds=whole)
    limits = read_limits(folder, files, defaults)
    master = Master(
        path=folder, title=folder.name, cells=(), questions=(), limits=limits, files=files
    )
    source_digest = digest_sources(everything, config, limits)
    paths = sorted(path for path in folder.glob("*.ipynb") if not path.name.startswith("."))
    sources = [_read_notebook(path, config, master, source_digest) for path in paths]
    graded = [source for source in sources if source.master.questions]
    if not graded:
        raise UserError(
            f"{folder} has neither Otter's tests/ nor a notebook with nbgrader's graded cells. Give "
            "the zip that `otter assign` wrote, or nbgrader's source/NAME folder."
        )
    questions = tuple(question for source in graded for question in source.master.questions)
    tests = {name: test for source in graded for name, test in source.master.tests.items()}
    return NbgraderAssignment(
        name=folder.name,
        folder=folder,
        master=replace(master, questions=questions, tests=tests),
        handout=tuple(cell for source in graded for cell in source.handout),
        answer_names={q: names for source in graded for q, names in source.answer_names.items()},
        source_digest=source_digest,
        imports=find_imports(read_modules(files)).union(*(source.imports for source in graded)),
        required=frozenset().union(*(source.required for source in graded)),
        notebooks=tuple(graded),
        ungraded=tuple(source for source in sources if source not in graded),
        config=config,
    )


def _read_notebook(
    path: Path, config: NbgraderConfig, master: Master, source_digest: str
) -> SourceNotebook:
    """Read one notebook of a source. `master` has the files and limits that all of them share."""
    try:
        document = json.loads(path.read_bytes())
        originals = cells_of(document)
        sheets = document.get("worksheets", [document])
        metadata = [cell.get("metadata", {}) for sheet in sheets for cell in sheet["cells"]]
        language = str(document.get("metadata", {}).get("kernelspec", {}).get("language", "python"))
    except Exception as error:  # nbformat's converters raise many kinds on a malformed file
        raise UserError(f"{path} can't be read as a notebook ({error}). Save it again.") from error
    cells: list[SourceCell] = []
    questions, tests = [], {}
    for number, (original, saved) in enumerate(zip(originals, metadata, strict=True), start=1):
        where, settings = f"{path}, cell {number}", saved.get("nbgrader") or {}
        cell = _read_cell(original, settings, config, where, path.stem)
        if original.grade_id and any(original.grade_id == c.released.grade_id for c in cells):
            raise UserError(f"{where}: another cell has the id `{original.grade_id}`. Change one.")
        cell = replace(cell, skipped=config.skip_tag in saved.get("tags", ()))
        if cell.question:
            points = _read_points(settings, where)
            questions.append(_make_question(cell, original, cells, points, where))
        if cell.role == "test":
            if cell.skipped:
                raise UserError(f"{where}: the tag `{config.skip_tag}` skips a test. Take it off.")
            hidden = cell.graded != cell.released.source
            case = Case("The test cell", CaseCode("cell", cell.graded), points, hidden)
            tests[cell.question] = LiveTest((case,))
        cells.append(cell)
    if questions and language.lower() != "python":
        raise UserError(
            f"{path} is in {language}, and smac runs only Python. Grade it with nbgrader."
        )
    given = [cell.graded for cell in cells if cell.released.is_code and not cell.skipped]
    written = find_written_modules(cell.source for cell in originals)
    required = find_imports(given, always=True)
    return SourceNotebook(
        name=path.stem,
        folder=path.parent,
        master=replace(master, path=path, questions=tuple(questions), tests=tests),
        handout=tuple(cell.released for cell in cells),
        answer_names=_find_answer_names(cells, originals),
        source_digest=source_digest,
        imports=find_imports(cell.source for cell in originals if cell.is_code),
        required=frozenset(module for module in required if package_of(module) not in written),
        cells=tuple(cells),
        config=config,
    )


def _read_cell(
    original: Cell, settings: dict[str, Any], config: NbgraderConfig, where: str, notebook: str
) -> SourceCell:
    """Work out what `nbgrader generate_assignment` makes of a cell."""
    is_answer, source = settings.get("solution"), original.source
    stub = config.code_stub if original.is_code else config.text_stub
    graded = _replace_regions(source, config.begin_solution, config.end_solution, stub, where)
    if is_answer and config.begin_solution not in source:
        graded = stub
    graded = _replace_regions(graded, config.begin_scheme, config.end_scheme, None, where)
    public = _replace_regions(graded, config.begin_hidden, config.end_hidden, None, where)
    # A picture that only a solution or a mark scheme shows must go with it.
    pictures = {
        name: picture
        for name, picture in original.attachments.items()
        if f"attachment:{name}" in public and not is_answer
    }
    released = Cell(
        public, original.is_code, original.id, attachments=pictures, grade_id=original.grade_id
    )
    has_points = settings.get("grade") or settings.get("task")
    if has_points and not original.grade_id:
        raise UserError(f"{where}: this graded cell has no id. Give it one in nbgrader.")
    question = f"{notebook}/{original.grade_id}" if has_points else ""
    if is_answer:
        return SourceCell(released, public, "answer", question)
    if not has_points:
        return SourceCell(released, public, "locked" if settings.get("locked") else "text")
    if settings.get("task") or not original.is_code:
        return SourceCell(released, public, "task", question)
    if AUTOTEST.search(graded):
        raise UserError(
            f"{where}: nbgrader has yet to write the tests for its AUTOTEST lines. Run `nbgrader "
            "generate_assignment --source_with_tests`, and give the folder in source_with_tests."
        )
    return SourceCell(released, graded, "test", question)


def _replace_regions(source: str, begin: str, end: str, stub: str | None, where: str) -> str:
    """Put the stub in place of each region from a line with `begin` to one with `end`."""
    lines, inside = [], False
    for line in source.split("\n"):
        if begin in line and not inside:
            indent, inside = line[: len(line) - len(line.lstrip())], True
            if stub is not None:
                lines += [indent + stub_line for stub_line in stub.split("\n")]
        elif end in line:
            inside = False
        elif not inside:
            lines.append(line)
    if inside:
        raise UserError(f"{where}: `{begin}` has no `{end}`. Add it.")
    return "\n".join(lines)


def _read_points(settings: dict[str, Any], where: str) -> float:
    # Older versions kept them as text, which may be empty.
    try:
        if math.isfinite(points := float(settings.get("points") or 0)):
            return max(points, 0)
    except (TypeError, ValueError):
        pass
    raise UserError(f"{where}: its points, `{settings['points']}`, are not a number. Mend them.")


def _make_question(
    cell: SourceCell, original: Cell, above: Sequence[SourceCell], points: float, where: str
) -> Question:
    prose = [c.released.source for c in above if c.role != "answer" and not c.released.is_code]
    prompt = cell.released.source if cell.role == "task" else "".join(prose[-1:])
    question = Question(cell.question, points, written=False, where=where, prompt=prompt)
    if cell.role == "test":
        return question
    model = f"````python\n{original.source}\n````" if original.is_code else original.source
    return replace(question, written=True, model_answer=model, in_code=original.is_code)


def _find_answer_names(cells: Sequence[SourceCell], originals: Cells) -> Mapping[str, Identifiers]:
    """Find for each test the names that it takes from answers, or failing that from anywhere."""
    answers: set[str] = set()
    names = {}
    for cell, original in zip(cells, originals, strict=True):
        if cell.role == "answer" and original.is_code:
            answers |= analyse(original.source).binds
        elif cell.role == "test":
            used = find_used_names([cell.graded])
            names[cell.question] = used & answers or used
    return names
