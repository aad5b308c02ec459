"""Read a master notebook: its blocks, and the questions that they make."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autograder.course.master_cells import (
    IDLE_OTTER_KEYS,
    MasterCell,
    error_at,
    read_cells,
    read_settings,
)
from autograder.course.master_settings import (
    OtterSettings,
    QuestionSettings,
    find_bare_expression,
    read_config,
    read_questions,
    read_test,
    read_test_code,
)
from autograder.course.question import Question, Scale, Seeding, TestCode
from autograder.errors import UserError
from autograder.notebooks.cells import answer_cell_id
from autograder.sandbox.wire.limits import Limits

if TYPE_CHECKING:
    from autograder.kit.live import LiveTest

# The build brings a `grader` of its own, and students hand in the notebook itself.
OTTERS_OWN = re.compile(
    r"^(import otter|from otter import Notebook|grader *= *(otter\.)?Notebook\(.*\)"
    r"|grader\.(export|to_pdf)\(.*\))[ \t]*(#.*)?$",
    re.MULTILINE,
)
OTTERS_KEYS = {*IDLE_OTTER_KEYS, *OtterSettings.model_fields}
LAB_KEY = re.compile(r"^lab *:", re.MULTILINE)
MARKER = re.compile(r"\s*#\s*(assignment\s+config|(?:begin|end)\s+\w+)[ \t]*(?:\n|$)", re.I)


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
    # The rest is from Otter's test cells and its keys. Students do not get `grading_files`.
    tests: "dict[str, LiveTest]" = field(default_factory=dict)
    grading_files: dict[str, Path] = field(default_factory=dict)
    scale: Scale = field(default_factory=Scale)
    seeding: Seeding | None = None


def read_master(path: Path) -> Master:
    cells: list[MasterCell] = []
    # The cell that begins each question, by the question's name.
    begun: dict[str, MasterCell] = {}
    config_cell: MasterCell | None = None
    opened: list[tuple[str, MasterCell]] = []
    for cell in _classify_cells(path):
        blocks = [block for block, _ in opened]
        marker = MARKER.match(cell.source) if cell.kind == "raw" else None
        if marker is None:
            _refuse_stray_marker(cell)
            inner: Any = blocks[1] if len(blocks) > 1 else None
            cells.append(replace(cell, question=[*begun][-1] if opened else None, block=inner))
            continue
        edge, block = marker[1].lower().split()
        has_settings = edge == "assignment" or (edge, block) == ("begin", "question")
        if edge == "assignment" and (config_cell or opened):
            raise error_at(cell, "a master has one ASSIGNMENT CONFIG, outside any QUESTION.")
        if edge == "assignment":
            config_cell = cell
        elif block not in ("question", "prompt", "solution", "tests"):
            raise error_at(cell, "a block is a QUESTION, a PROMPT, a SOLUTION or TESTS.")
        elif not has_settings and (rest := cell.source[marker.end() :].lstrip()):
            line = cell.source.removesuffix(rest).count("\n") + 1
            raise UserError(f"{cell.where(line)}: this would be lost. End the raw cell above it.")
        elif edge == "end":
            if blocks[-1:] != [block]:
                still_open = f"; the {blocks[-1].upper()} above is still open" if blocks else ""
                raise error_at(cell, f"END {block.upper()} matches no BEGIN{still_open}.")
            opened.pop()
        elif blocks != ([] if block == "question" else ["question"]):
            place = f"inside a {blocks[-1].upper()}" if blocks else "outside a QUESTION"
            raise error_at(cell, f"BEGIN {block.upper()} can't stand {place}.")
        else:
            opened.append((block, cell))
            if block == "question":
                name = read_settings(cell, QuestionSettings).name
                if same := [
                    other for other in begun if answer_cell_id(other) == answer_cell_id(name)
                ]:
                    raise error_at(cell, f"there is already a question called `{same[0]}`.", "name")
                begun[name] = cell
    if opened:
        raise error_at(opened[-1][1], f"this {opened[-1][0].upper()} has no END.")
    if not begun:
        raise UserError(f"{path}:1: the master has no `# BEGIN QUESTION` cell.")
    return _make_master(path, cells, begun, config_cell)


def _classify_cells(path: Path) -> list[MasterCell]:
    """Read the cells, and say of the test cells which are Otter's and which are compared."""
    cells, tests, marker, has_block = list(read_cells(path)), [], "", False
    for cell in cells:
        if found := cell.kind == "raw" and MARKER.match(cell.source):
            marker = " ".join(found[1].lower().split())
            has_block = has_block or marker == "begin tests"
        elif marker == "begin tests" and cell.kind == "code":
            tests.append(cell)
    endings = {cell: ending for cell in tests if (ending := find_bare_expression(cell))}
    has_lab_key = any(cell.kind == "raw" and LAB_KEY.search(cell.source) for cell in cells)
    # Where all end in a comparison, they are Otter's tests in a master that saves no output.
    are_assertions = all(isinstance(end, ast.Compare | ast.BoolOp) for end in endings.values())
    compared = set(endings) if has_lab_key or not are_assertions else set()
    # A master with nothing to test is known as Otter's by an empty block, or by Otter's own keys.
    raw = "\n".join(cell.source for cell in cells if cell.kind == "raw")
    all_manual = len(re.findall(r"(?im)^manual *: *true", raw)) == raw.count("BEGIN QUESTION")
    has_otters_key = not OTTERS_KEYS.isdisjoint(re.findall(r"(?m)^\w+", raw))
    looks_otters = (has_block or (all_manual and has_otters_key)) and not has_lab_key
    from_otter = len(compared) < len(tests) or (looks_otters and not compared)
    return [replace(cell, from_otter=from_otter, is_compared=cell in compared) for cell in cells]


def _make_master(
    path: Path,
    cells: list[MasterCell],
    begun: dict[str, MasterCell],
    config_cell: MasterCell | None,
) -> Master:
    config = read_config(config_cell) if config_cell else {}
    ok_format, tests = config.pop("ok_format", True), {}
    lab, test_code = config.pop("lab", None), {}
    # Otter scores a question with no tests as 0, so a master that it could build does too.
    is_otters = any(cell.from_otter for cell in begun.values())
    compares = not is_otters or lab is not None or any(cell.is_compared for cell in cells)
    for name, first in begun.items():
        own = [cell for cell in cells if cell.question == name]
        if test := read_test(first, own, ok_format=ok_format, compares=compares):
            tests[name] = test
        if code := read_test_code(own):
            test_code[name] = code
    questions = tuple(_list_questions(begun, cells, tests))
    cells = [_without_otter(cell) for cell in cells if cell.block != "tests"]
    prose = "\n".join(cell.source for cell in cells if cell.kind == "markdown")
    heading = re.search(r"^# +(.+)", prose, re.MULTILINE)
    title = heading[1].strip() if heading else path.stem
    config |= {"tests": tests, "test_code": test_code, "compares": compares, "lab": bool(lab)}
    return Master(path, title, tuple(cells), questions, **config)


def _without_otter(cell: MasterCell) -> MasterCell:
    is_otters_code = cell.from_otter and cell.kind == "code"
    return replace(cell, source=OTTERS_OWN.sub("", cell.source)) if is_otters_code else cell


def _refuse_stray_marker(cell: MasterCell) -> None:
    if cell.kind == "raw":
        raise error_at(cell, "a raw cell must start with a marker, such as `# BEGIN QUESTION`.")
    # In code, BEGIN SOLUTION and BEGIN PROMPT mark lines; anything else belongs in a raw cell.
    blocks = "QUESTION|TESTS" if cell.kind == "code" else "QUESTION|TESTS|SOLUTION|PROMPT"
    stray = rf"\s*(#\s*(ASSIGNMENT CONFIG|(BEGIN|END)\s+({blocks}))\s*$|<!-- #(end)?raw)"
    for number, line in enumerate(cell.source.split("\n"), start=1):
        if re.match(stray, line, re.IGNORECASE):
            raise UserError(f"{cell.where(number)}: this marker must be a raw cell of its own.")


def _list_questions(
    begun: dict[str, MasterCell], cells: list[MasterCell], tests: "dict[str, LiveTest]"
) -> Iterator[Question]:
    for name, first in begun.items():
        own = [cell for cell in cells if cell.question == name]
        for question in read_questions(first, own, tests.get(name)):
            if question.part_of and question.name in begun:
                text = f"`{question.name}` is the name of the hand-marked part of `{name}`."
                raise error_at(begun[question.name], text, "name")
            yield question
