"""Tell a failure that may be the grader's from an answer that is simply wrong.

A student can forge all of this evidence, so a doubt never gives points. It only asks a TA.
"""

import ast
import errno
import os
import re
import socket
import sys
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path, PurePath

from autograder.grading.judging import JudgedAnswer
from autograder.grading.notes import OUR_PACKAGES
from autograder.grading.result import Doubt, DoubtCause, QuestionResult
from autograder.kit.names import find_bound, walk_scope
from autograder.kit.protocol import Crash
from autograder.notebooks.answers import defines
from autograder.notebooks.cells import Cell, Cells

MAX_EVIDENCE_CHARACTERS = 1_000
REFUSED = (errno.EPERM, errno.EACCES, errno.EXDEV, socket.EAI_AGAIN, socket.EAI_NONAME)
PARSE_ERRORS = ("SyntaxError", "IndentationError", "TabError")
# Libraries read these to learn about the machine.
SYSTEM_FOLDERS = ("/proc/self/", "/sys/", "/dev/", "/etc/")
SIGNALS = re.compile(r"\bkill(pg)?\(")
# For the student, and then for the TA.
WORDS: dict[DoubtCause, tuple[str, str]] = {
    "missing_package": (
        "This answer needs a package or a module that is not there in grading.",
        "The answer needs `{subject}`, which is neither installed here nor handed in.",
    ),
    "confinement": (
        "This answer does something that grading does not allow, such as using the network.",
        "The confinement refused something that the answer does.",
    ),
    "unreadable_file": (
        "Your notebook reads a file that grading can't reach.",
        "The notebook reads `{subject}`, which is missing here or which the confinement refuses.",
    ),
    "worked_for_student": (
        "Your saved notebook shows this answer working, but it does not work in grading.",
        "The saved notebook shows this answer working, and here it fails. The cause may be another "
        "version of Python or a library, a file that was not handed in, or a later edit.",
    ),
    "incomplete": (
        "This date may be right, but its year is not written in full.",
        "The date has no year of four digits, so it was not judged. It may mean the right day.",
    ),
    "unclaimed_text": (
        "The place for this answer is blank, but you wrote something elsewhere in the notebook.",
        "The answer's place is blank, but the student added text or a picture elsewhere.",
    ),
    "unclaimed_code": (
        "The cell for this answer is as it was handed out, but you added code elsewhere.",
        "The answer's cell is as it was handed out, but the student added code that no question "
        "claims.",
    ),
    "weak_tie": (
        "This notebook does not look like a copy of the handout.",
        "Only a name ties this notebook to the assignment. It may be another course's work.",
    ),
    "follow_through": (
        "This answer uses an earlier one that is not right, and may be right in itself.",
        "The answer uses a wrong `{subject}`. It could not be judged with the solution in its "
        "place: its code does not fit the solution's form, or the confinement is too weak for that.",
    ),
}


def make_doubt(cause: DoubtCause, subject: str, evidence: str) -> Doubt:
    """Make a doubt, whose proposed score is filled in when a result is put in doubt."""
    reason = WORDS[cause][1].format(subject=subject)
    return Doubt(cause, subject, reason, evidence[:MAX_EVIDENCE_CHARACTERS], 0)


def put_in_doubt(result: QuestionResult, found: Doubt) -> QuestionResult:
    """Hold a result for a TA, with its automatic score as the proposal."""
    # A practice question has no points for a TA to decide on.
    if not result.possible:
        return result
    # A result that is in doubt already has its automatic score and message in that doubt.
    own = result.doubt or replace(found, proposed=result.score or 0, message=result.message)
    seen = "" if result.written else f" The automatic checks found: {own.message}"
    return replace(
        result,
        score=None,
        outcome="needs_review",
        message=f"{WORDS[found.cause][0]} A TA will look at it.{seen}",
        doubt=replace(found, proposed=own.proposed, message=own.message),
    )


def find_doubt(answer: JudgedAnswer, notebook: Cells, scratch_root: Path) -> Doubt | None:
    """Find a reason to doubt the failure of an answer that fell short after every rescue."""
    doubts = _list_doubts(answer, notebook)
    if outside := [crash for crash, _ in answer.errors if _reaches_out(crash, scratch_root)]:
        # Saving a new file, such as a plot in /tmp, goes for nothing of anyone's.
        saves = all(crash.filename and not os.path.lexists(crash.filename) for crash in outside)
        return next(
            (found for found in doubts if saves and found.cause == "worked_for_student"), None
        )
    return next(doubts, None)


def _list_doubts(answer: JudgedAnswer, notebook: Cells) -> Iterator[Doubt]:
    if answer.verdict.incomplete:
        yield make_doubt("incomplete", answer.question.name, answer.verdict.incomplete)
    for crash, cell in answer.errors:
        if cell and cell.index is not None and notebook[cell.index].saved_error == crash.kind:
            # It failed for the student in the same way.
            continue
        if package := _find_missing_package(answer, crash):
            yield make_doubt("missing_package", package, f"The code {crash}")
        elif crash.errno in REFUSED:
            yield make_doubt("confinement", crash.kind, f"The code {crash}")
    for code_cell in answer.run.script.cells:
        saved = None if code_cell.index is None else notebook[code_cell.index]
        parsed = saved and saved.run_order and saved.saved_error not in PARSE_ERRORS
        if parsed and answer.run.did_not_parse(code_cell):
            for part in code_cell.code.broken:
                if defines(part, answer.uses):
                    seen = f"Cell {code_cell.number} ran for the student. Here line {part.line}"
                    yield make_doubt("worked_for_student", "syntax", f"{seen} {part.error}.")
    failed = [c for c in answer.verdict.checks if c.public and c.status == "failed"]
    if failed and answer.is_attempted and (line := _find_saved_pass(answer, notebook)):
        yield make_doubt("worked_for_student", "checks", f"Saved: {line} Here: {failed[0].problem}")


def _find_missing_package(answer: JudgedAnswer, crash: Crash) -> str:
    """Name the absent package behind an error, also where a `try` hid the failure of its import."""
    package = crash.missing_module.partition(".")[0]
    if crash.kind == "ModuleNotFoundError" and package.isidentifier():
        return package
    modules = [package]
    tries = (s.statement for s in answer.run.script.steps if type(s.statement.node) is ast.Try)
    for node in walk_scope(s.node for s in tries if crash.missing_name in s.binds):
        if isinstance(node, ast.Import | ast.ImportFrom):
            giving = (alias for alias in node.names if crash.missing_name in find_bound([alias]))
            modules += [getattr(node, "module", None) or alias.name for alias in giving]
    handed_in = (PurePath(path).parts[0].removesuffix(".py") for path in answer.run.setting.files)
    present = {*handed_in, *OUR_PACKAGES, *sys.modules}
    packages = filter(str.isidentifier, (module.partition(".")[0] for module in modules))
    return next((name for name in packages if name not in present and not find_spec(name)), "")


def _reaches_out(crash: Crash, scratch_root: Path) -> bool:
    """Whether the code went for our packages, another process, or a file beyond its folder."""
    if crash.missing_module.partition(".")[0] in OUR_PACKAGES:
        return True
    if crash.errno not in REFUSED:
        return False
    if crash.filename.startswith(SYSTEM_FOLDERS):
        return crash.filename in crash.line
    path = PurePath(crash.filename)
    within = scratch_root in path.parents if path.is_absolute() else True
    return not within or ".." in path.parts or bool(SIGNALS.search(crash.line))


def _find_saved_pass(answer: JudgedAnswer, notebook: Cells) -> str:
    """The line in which the student's last check passed, unless the answer ran again after it."""
    # Every version of the handout's `grader` prints a line of this shape.
    card = re.compile(rf"^\S {re.escape(answer.question.name)}: (.*)", re.MULTILINE)
    checked: list[tuple[Cell, re.Match[str]]] = [
        (cell, found) for cell in notebook if (found := card.search(cell.saved_text))
    ]
    if not checked:
        return ""
    cell, found = max(reversed(checked), key=lambda pair: pair[0].run_order)
    runs = [
        notebook[code_cell.index].run_order
        for code_cell in answer.cells
        if code_cell.index is not None
    ]
    is_same = not cell.run_order or max(runs, default=0) <= cell.run_order
    passed = found[1].startswith(("passes these checks", "has the right form"))
    return found[0] if passed and is_same else ""
