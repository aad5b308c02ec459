"""Read a master notebook: its blocks, and the questions that they make."""

import ast
import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from autograder.course.master_cells import MasterCell, error_at, load_yaml, read_cells
from autograder.course.master_settings import (
    COMPARING_KEYS,
    OTTERS_KEYS,
    QuestionSettings,
    find_listed_files,
    read_assignment_settings,
    read_settings,
)
from autograder.course.master_tests import TestCell, make_live_test, make_test_code, read_test_cell
from autograder.course.question import Question, RubricItem, Scale, Seeding, TestCode
from autograder.errors import UserError
from autograder.kit.live import LiveTest
from autograder.notebooks.cells import answer_cell_id
from autograder.sandbox.wire.limits import Limits

MARKER = re.compile(r"\s*#\s*(assignment\s+config|(?:begin|end)\s+\w+)[ \t]*(?:\n|$)", re.I)
# The build brings a `grader` of its own, and students hand in the notebook itself.
OTTERS_OWN = re.compile(
    r"^(import otter|from otter import Notebook|grader *= *(otter\.)?Notebook\(.*\)"
    r"|grader\.(export|to_pdf)\(.*\))[ \t]*(#.*)?$",
    re.MULTILINE,
)
# Ends the name of the hand-marked part of a question that also has checks.
BY_HAND = "_by_hand"


@dataclass(frozen=True)
class Master:
    path: Path
    title: str
    # Every cell but the markers and tests, each labelled with the question and the block that it is in.
    cells: tuple[MasterCell, ...]
    questions: tuple[Question, ...]
    limits: Limits = field(default_factory=Limits)
    # The name that students open a file by, and where the file is.
    files: dict[str, Path] = field(default_factory=dict)
    # For the syllabus.
    order: float | None = None
    teaches: str = ""
    # Whether a question that no test or check scores is compared with its solution.
    compares: bool = False
    # Whether the student's check then says right or wrong.
    lab: bool = False
    # Whether grading leaves out the given cells that no answer depends on.
    skip_examples: bool = False
    # By question, the test cells that are compared with the solution.
    test_code: dict[str, tuple[TestCode, ...]] = field(default_factory=dict)
    # Whether it was written for Otter, and so is held to Otter's laxer rules.
    from_otter: bool = False
    # The rest is from Otter's test cells and its keys. Students do not get `grading_files`.
    tests: dict[str, LiveTest] = field(default_factory=dict)
    grading_files: dict[str, Path] = field(default_factory=dict)
    scale: Scale = field(default_factory=Scale)
    seeding: Seeding | None = None


@dataclass
class _Section:
    """The cells of one question or, with no cell to begin it, those between two."""

    begin: MasterCell | None = None
    cells: list[MasterCell] = field(default_factory=list)
    # None if it has no TESTS block.
    tests: list[TestCell] | None = None


def read_master(path: Path) -> Master:
    config_cell, sections = _read_sections(path)
    compared, from_otter = _classify_tests(config_cell, sections)
    config = read_assignment_settings(config_cell, from_otter=from_otter)
    compares = not from_otter or config.lab is not None or bool(compared)
    has_checks = any(path.with_name(name).is_file() for name in ("public.py", "hidden.py"))
    cells: list[MasterCell] = []
    questions: list[Question] = []
    tests, test_code = {}, {}
    for section in sections:
        if (begin := section.begin) is None:
            cells += section.cells
            continue
        settings = read_settings(begin, QuestionSettings, from_otter=from_otter)
        name, own_tests = settings.name, section.tests or []
        cells += [replace(cell, question=name) for cell in section.cells]
        if code := make_test_code([test for test in own_tests if test in compared]):
            test_code[name] = code
        if live := [test for test in own_tests if test not in compared]:
            tests[name] = make_live_test(live, begin, settings, ok_format=config.tests.ok_format)
        elif not (compares or has_checks or settings.manual):
            # Otter scores a question with no tests as 0, so a master that it could build does too.
            tests[name] = LiveTest(())
        for question in _make_questions(begin, section, settings, tests.get(name), from_otter):
            _refuse_taken_name(begin, question, questions)
            questions.append(question)
    prose = "\n".join(cell.source for cell in cells if cell.kind == "markdown")
    heading = re.search(r"^# +(.+)", prose, re.MULTILINE)
    return Master(
        path=path,
        title=heading[1].strip() if heading else path.stem,
        cells=tuple(_without_otter(cell) if from_otter else cell for cell in cells),
        questions=tuple(questions),
        limits=Limits(**config.limits.model_dump(exclude_unset=True)),
        files=find_listed_files(config_cell, [*config.files, *config.student_files]),
        order=config.order,
        teaches=" ".join(config.teaches.split()),
        compares=compares,
        lab=bool(config.lab),
        skip_examples=config.skip_examples,
        test_code=test_code,
        from_otter=from_otter,
        tests=tests,
        grading_files=find_listed_files(config_cell, config.autograder_files),
        scale=config.grading.scale,
        seeding=config.seeding,
    )


def _read_sections(path: Path) -> tuple[MasterCell, list[_Section]]:
    """Split a master at its questions. Also gives its ASSIGNMENT CONFIG, which may be empty."""
    config_cell, sections = MasterCell("raw", "", path, 1), [_Section()]
    # The blocks that are open, from the outside in, each with the cell that began it.
    opened: dict[Any, MasterCell] = {}
    for cell in read_cells(path):
        section, inner = sections[-1], next(reversed(opened), None)
        if cell.kind != "raw":
            _refuse_stray_marker(cell)
            if inner != "tests":
                section.cells.append(replace(cell, block=None if inner == "question" else inner))
            elif cell.kind == "code":
                section.tests = [*(section.tests or ()), read_test_cell(cell)]
            continue
        edge, block = _read_marker(cell)
        if edge == "assignment":
            if config_cell.source or opened:
                raise error_at(cell, "a master has one ASSIGNMENT CONFIG, outside any QUESTION.")
            config_cell = cell
        elif edge == "end":
            if inner != block:
                still_open = f"; the {inner.upper()} above is still open" if inner else ""
                raise error_at(cell, f"END {block.upper()} matches no BEGIN{still_open}.")
            del opened[block]
        elif inner != (None if block == "question" else "question"):
            place = f"inside a {inner.upper()}" if inner else "outside a QUESTION"
            raise error_at(cell, f"BEGIN {block.upper()} can't stand {place}.")
        else:
            opened[block] = cell
        if block == "question":
            sections.append(_Section(opened.get("question")))
        elif block == "tests":
            section.tests = section.tests or []
    if opened:
        block, cell = opened.popitem()
        raise error_at(cell, f"this {block.upper()} has no END.")
    if len(sections) == 1:
        raise UserError(f"{path}:1: the master has no `# BEGIN QUESTION` cell.")
    return config_cell, sections


def _read_marker(cell: MasterCell) -> tuple[str, str]:
    """Give the two words of a raw cell's marker, in small letters."""
    if (marker := MARKER.match(cell.source)) is None:
        raise error_at(cell, "a raw cell must start with a marker, such as `# BEGIN QUESTION`.")
    edge, block = marker[1].lower().split()
    if edge == "assignment" or (edge, block) == ("begin", "question"):
        return edge, block
    if block not in ("question", "prompt", "solution", "tests"):
        raise error_at(cell, "a block is a QUESTION, a PROMPT, a SOLUTION or TESTS.")
    if rest := cell.source[marker.end() :].lstrip():
        line = cell.source.removesuffix(rest).count("\n") + 1
        raise UserError(f"{cell.where(line)}: this would be lost. End the raw cell above it.")
    return edge, block


def _refuse_stray_marker(cell: MasterCell) -> None:
    # In code, BEGIN SOLUTION and BEGIN PROMPT mark lines; anything else belongs in a raw cell.
    blocks = "QUESTION|TESTS" if cell.kind == "code" else "QUESTION|TESTS|SOLUTION|PROMPT"
    stray = rf"\s*(#\s*(ASSIGNMENT CONFIG|(BEGIN|END)\s+({blocks}))\s*$|<!-- #(end)?raw)"
    for where, line in cell.list_lines():
        if re.match(stray, line, re.IGNORECASE):
            raise UserError(f"{where}: this marker must be a raw cell of its own.")


def _classify_tests(config: MasterCell, sections: list[_Section]) -> tuple[list[TestCell], bool]:
    """List the test cells that are compared with the solution, and say if the master is Otter's."""
    tests = [test for section in sections for test in section.tests or ()]
    compared = [test for test in tests if test.bare_ending]
    keys = load_yaml(config)
    if "lab" in keys:
        return compared, compared != tests
    if not all(isinstance(test.bare_ending, ast.Compare | ast.BoolOp) for test in compared):
        return compared, compared != tests
    # Comparisons alone are Otter's tests, in a master that saves no output.
    if any(section.tests is not None for section in sections):
        return [], True
    # A master with nothing to test is known as Otter's by its keys.
    asked = [load_yaml(section.begin) for section in sections if section.begin]
    has_otters_key = any(OTTERS_KEYS & given.keys() for given in (keys, *asked))
    return [], has_otters_key and all(given.get("manual") for given in asked)


def _without_otter(cell: MasterCell) -> MasterCell:
    return replace(cell, source=OTTERS_OWN.sub("", cell.source)) if cell.kind == "code" else cell


def _make_questions(
    begin: MasterCell,
    section: _Section,
    settings: QuestionSettings,
    test: LiveTest | None,
    from_otter: bool,
) -> list[Question]:
    """Make a section's question, or two if a TA marks a part of one that has checks."""
    name, points = settings.name, round(test.points, 9) if test else settings.points
    if not isinstance(points, int | float):
        raise error_at(begin, "`points` must be a number above 0, or 0 for practice.", "points")
    solution = [cell for cell in section.cells if cell.block == "solution"]
    has_place = any(cell.block == "prompt" for cell in section.cells) if settings.manual else test
    if not (solution or (from_otter and has_place)):
        raise error_at(begin, f"`{name}` has no SOLUTION block, or an empty one.")
    if settings.bonus and not points:
        raise error_at(begin, "a bonus question needs `points` above 0.", "bonus")
    in_code = settings.manual and any(cell.kind == "code" for cell in solution)
    if settings.manual and section.tests and not in_code:
        raise error_at(begin, "an answer in prose can't have tests. Give them their own question.")
    rubric = tuple(RubricItem(item.points, item.text) for item in settings.rubric)
    by_hand = round(math.fsum(item.points for item in rubric), 9) if rubric else points
    rest = round(points - by_hand, 9)
    if rubric and (not settings.manual or rest < 0 or (rest and not in_code)):
        text = "a rubric needs `manual: true` and must add up to `points`, or for code to less."
        raise error_at(begin, text, "rubric")
    prose = (cell.source for cell in section.cells if not cell.block and cell.kind == "markdown")
    asked = Question(name, points, False, begin.where(), prompt="\n\n".join(prose))
    asked = replace(asked, bonus=settings.bonus, hint=settings.hint.strip())
    checked = replace(
        asked,
        model_answer="\n\n".join(cell.source for cell in solution),
        **settings.model_dump(include={*COMPARING_KEYS, "coincidence"}),
    )
    if not settings.manual:
        return [checked]
    model = "\n\n".join(cell.as_markdown for cell in solution)
    marked = replace(asked, written=True, rubric=rubric, model_answer=model, in_code=in_code)
    # Tests of an answer that a TA marks in full are only for the student's own use.
    if not (rest or section.tests):
        return [marked]
    part = replace(marked, name=name + BY_HAND, points=by_hand, part_of=name, hint="")
    return [replace(checked, points=rest), part]


def _refuse_taken_name(begin: MasterCell, new: Question, earlier: list[Question]) -> None:
    for other in earlier:
        if answer_cell_id(other.name) == answer_cell_id(new.name):
            text = f"there is already a question called `{other.name}`."
            if whole := other.part_of or new.part_of:
                text = f"`{new.name}` is the name of the hand-marked part of `{whole}`."
            raise error_at(begin, text, "name")
