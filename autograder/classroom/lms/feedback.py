"""Zip the feedback for an LMS: for Moodle each student's page, and for Canvas their own notebook.

The notebook is as it ran, with the page's scores, hints and comments after each answer.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import nh3
from bs4 import BeautifulSoup

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import WHY, Attempt, make_digest, make_storable
from autograder.classroom.gradebook.results import read_cells, read_files
from autograder.classroom.gradebook.sheets import Sheet, make_score
from autograder.classroom.lms import canvas, moodle
from autograder.classroom.lms.downloads import FEEDBACK_COMMENT
from autograder.classroom.lms.formats import GradebookFile
from autograder.classroom.lms.sending import Action, Cell, Plan
from autograder.classroom.pages import feedback
from autograder.classroom.pages.render import CUT, JINJA, PICTURE_TYPES, SAVED, html_fragment
from autograder.disk import zipped
from autograder.grading.result import CellResult, MimeBundle
from autograder.notebooks.cells import FEEDBACK_MARK, PACKED_BEGIN, PACKED_END

Json = dict[str, Any]
NO_FEEDBACK = "Have no feedback of their own in the zip; send their page from the results folder"
# A group's members open what one of them wrote, so no output may hold a script.
INERT = ("text/plain", "text/markdown", "text/latex", *PICTURE_TYPES)
# In a notebook file, the JSON strings from one of these lines to the other.
PACKED = re.compile(f'"{re.escape(PACKED_BEGIN)}.*?{re.escape(PACKED_END)}'.encode(), re.S)
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
# A browser may add one of the last two to a notebook's name.
NOTEBOOK_SUFFIXES = (".ipynb", "", ".json", ".txt")
CELL_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
# The page's tags that need none of its styles, and its paragraphs whose line breaks are shown.
PLAIN_TAGS = {"h1", "h2", "p", "br", "b", "code", "ul", "li", "blockquote", "hr", "img"}
TEXT = re.compile(r'class="[^"]*\btext">.*?</(?:p|li)>', re.S)


def can_reach_anyone(plan: Plan[Cell]) -> bool:
    """Say whether the LMS takes a zip. Canvas doesn't for a class that handed in somewhere else."""
    if plan.target.lms is canvas.LMS:
        return any(_address_on_canvas(plan, slot.student) for slot in plan.slots)
    return plan.target.lms is moodle.LMS


def write_zip(path: Path, file: GradebookFile, plan: Plan[Cell]) -> int:
    """Zip the feedback of those who have a grade, and give the number of files.

    The LMS gives a file to every member of a group, so it has no mark that is for one of them.
    """
    left_out = plan.remarks[NO_FEEDBACK]
    readers: dict[str, list[Cell]] = defaultdict(list)
    for slot in plan.slots:
        if slot.sheet and slot.action is not Action.CLOSED:
            if file.lms is canvas.LMS:
                readers[_address_on_canvas(plan, slot.student)].append(slot)
            else:
                readers[_address_on_moodle(plan, file, slot)].append(slot)
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.comment = FEEDBACK_COMMENT
        for address, members in readers.items():
            sheets = {one.who: one.sheet for one in members if one.sheet and one.grade is not None}
            if not address:
                left_out += [f"{who}: {file.lms.title} has no place to attach it" for who in sheets]
            elif len(sheets) < len(members):
                left_out += [f"{who}: their group waits" for who in sheets]
            else:
                shared = _make_shared_sheet(list(sheets.values()))
                archive.writestr(address, _make_file(plan.book, shared, address))
                for who, sheet in sheets.items():
                    if [one.mark for one in sheet.scores] != [one.mark for one in shared.scores]:
                        left_out.append(f"{who}: the group's file omits their own mark")
        return len(archive.namelist())


def _address_on_moodle(plan: Plan[Cell], file: GradebookFile, slot: Cell) -> str:
    """Name a participant's file or, in a team assignment, a group's, which only its download tells."""
    name, number = file.read_name(slot.row), file.read_id(slot.row)
    if file.table.has("Group"):
        own = plan.book.submissions(student=slot.student, assignment=plan.assignment.name)
        attempts = (submission.attempt for submission in own)
        in_moodle = [one for one in attempts if one.lms == moodle.LMS.name and not one.stray]
        team = in_moodle and plan.book.person(max(in_moodle, key=lambda one: one.order).student)
        if not (team and team.lms_id.isdigit()):
            return ""
        name, number = team.name, team.lms_id
    return f"{moodle.name_feedback_folder(name, number)}/{plan.assignment.name}-feedback.html"


def _address_on_canvas(plan: Plan[Cell], student: str) -> str:
    """Name a file of the latest submission, as Canvas takes no other, whichever attempt counts."""
    book, assignment = plan.book, plan.assignment.name
    files: list[tuple[tuple[int, bool, bool, int], str, Attempt]] = []
    for submission in book.submissions(student=student):
        attempt, sender = submission.attempt, book.person(submission.attempt.student)
        # A stray is a file of the Canvas assignment that it was handed in to, not of its own.
        came_here = assignment in (attempt.download_for or [attempt.assignment or assignment])
        # An anonymous download has no ids.
        user_id = sender.lms_id if sender and attempt.lms == canvas.LMS.name else ""
        if came_here and attempt.order and user_id.isdigit():
            is_notebook = attempt.file.lower().endswith(".ipynb")
            rank = attempt.order[-1], is_notebook, submission.counts, attempt.order[0]
            files.append((rank, user_id, attempt))
    if not files:
        return ""
    _, user_id, latest = max(files, key=lambda file: file[0])
    name = canvas.name_feedback(latest.path, user_id, latest.order[0])
    suffix = PurePosixPath(name.lower()).suffix
    can_hold_notebook = suffix in (*NOTEBOOK_SUFFIXES, ".py", ".zip") or ".ipynb" in name.lower()
    return name if can_hold_notebook else ""


def _make_shared_sheet(sheets: Sequence[Sheet]) -> Sheet:
    """Give the sheet that all of a group may see, without any mark that is for one member."""
    sheet = min(sheets, key=lambda sheet: sheet.submission.penalty)
    if len(sheets) == 1 and not sheet.submission.group:
        return sheet
    scores = []
    for own in zip(*(sheet.scores for sheet in sheets), strict=True):
        shared = (score for score in own if not (score.mark and score.mark.person))
        scores.append(next(shared, make_score(own[0].automatic)))
    return replace(
        sheet,
        student=replace(sheet.student, name=sheet.submission.group),
        submission=replace(sheet.submission, slip_days=0, slip_days_left=None),
        scores=tuple(scores),
    )


def _make_file(book: Gradebook, sheet: Sheet, name: str) -> bytes:
    """Make the feedback in a form that opens under this file name."""
    attempt = sheet.submission.attempt
    cells = read_cells(book, attempt)
    suffix = PurePosixPath(name.lower()).suffix
    if name.endswith("-feedback.html"):
        return feedback.render(sheet, cells).encode(errors="replace")
    own = _convert_cells(cells, read_files(book, attempt)[0])
    write = _write_comment if suffix == ".py" else write_markdown
    notebook = {"cells": _mend_ids(_add_feedback(sheet, own, write)), "metadata": METADATA}
    text = json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5}, indent=1) + "\n"
    if suffix == ".py":
        import jupytext

        text = jupytext.writes(jupytext.reads(text, "ipynb"), "py:percent")
    data = text.encode(errors="replace")
    return zipped({f"{sheet.assignment.name}-feedback.ipynb": data}) if suffix == ".zip" else data


# The notebook


def _add_feedback(sheet: Sheet, cells: Sequence[Json], write: Callable[[str], str]) -> list[Json]:
    """Put the summary first, and each question's feedback after the last cell of its answer."""

    def make_cell(html: str) -> Json:
        source = f"{FEEDBACK_MARK}\n\n{write(make_storable(str(html)))}"
        return _make_cell(source, metadata={"editable": False})

    template = JINJA.get_template("feedback_cells.html")
    parts: Any = template.make_module({"sheet": sheet, "why": WHY})
    # A result that does not say which cells hold its answer is told at the end, with the answer.
    after: dict[int | None, list[Json]] = defaultdict(list)
    for score in sheet.scores:
        place = max((at for at in score.automatic.answer_cells if at < len(cells)), default=None)
        after[place].append(make_cell(parts.question(score, quotes=place is None)))
    found = [make_cell(parts.summary())]
    for index, cell in enumerate(cells):
        found += [cell, *after[index]]
    return found + after[None]


def write_markdown(html: str) -> str:
    """Write a part of the page for a Markdown cell, so that all of its text stays text."""
    html = TEXT.sub(lambda text: text[0].replace("\n", "<br>"), html)
    html = nh3.clean(html, PLAIN_TAGS, attributes={"img": {"src", "alt"}}, url_schemes={"data"})
    # Markdown leaves HTML alone until an empty line. Formulas are looked for in it, but not across a tag.
    html = "\n".join(filter(None, map(str.strip, html.splitlines())))
    return re.sub(r"[$\\]", lambda sign: f"<span>&#{ord(sign[0])};</span>", html)


def _write_comment(html: str) -> str:
    """Write a part of the page for a script's comment. Indented, it stays text in Markdown too."""
    lines = BeautifulSoup(html, "html.parser").get_text().splitlines()
    return "\n".join(f"    {line.strip()}" for line in lines if line.strip())


def _mend_ids(cells: list[Json]) -> list[Json]:
    """Replace the ids that would make the file invalid. The others stay, as they find the answers."""
    used: set[str] = set()
    for cell in cells:
        while cell["id"] in used or not CELL_ID.fullmatch(cell["id"]):
            cell["id"] = make_digest(cell["id"], len(used))
        used.add(cell["id"])
    return cells


def _convert_cells(cells: Sequence[CellResult], handed_in: bytes) -> list[Json]:
    # A single notebook needs its packed files to run again, and grading takes them out of it.
    packed = ""
    if match := PACKED.search(handed_in):
        with suppress(ValueError, TypeError):
            packed = "".join(json.loads(b'[%s"]' % match[0]))
    converted = []
    for cell in cells:
        new = _make_cell(cell.source, id=cell.id)
        if cell.is_code:
            outputs = list(_list_outputs(cell))
            new.update(cell_type="code", execution_count=cell.number, outputs=outputs)
        elif cell.attachments:
            new["attachments"] = {name: _drop_scripts(it) for name, it in cell.attachments.items()}
        if cell.is_code and packed:
            new.update(source=f"{packed}\n{cell.source}", metadata={"cellView": "form"})
            packed = ""
        converted.append(new)
    return converted


def _make_cell(source: str, **fields: object) -> Json:
    return {"cell_type": "markdown", "id": "", "metadata": {}, "source": source, **fields}


def _list_outputs(cell: CellResult) -> Iterator[Json]:
    for output in cell.outputs:
        if output.kind == "saved":
            yield _make_stream(f"{SAVED}\n", "stdout")
        if output.kind in ("display", "saved"):
            data = _drop_scripts(output.data)
            yield {"output_type": "display_data", "data": data, "metadata": {}}
        # `errors` says the same as an error's output, in plainer words.
        elif not (output.kind == "error" and cell.errors):
            stream = "stdout" if output.kind == "stdout" else "stderr"
            yield _make_stream(output.data.get("text/plain", ""), stream)
        if output.cut:
            yield _make_stream(f"\n{CUT}\n")
    yield from (_make_stream(f"{error}\n") for error in cell.errors)


def _make_stream(text: str, stream: str = "stderr") -> Json:
    return {"output_type": "stream", "name": stream, "text": text}


def _drop_scripts(bundle: MimeBundle) -> MimeBundle:
    kept = {kind: bundle[kind] for kind in INERT if kind in bundle}
    if "text/html" in bundle and (html := html_fragment(bundle["text/html"])):
        kept["text/html"] = str(html)
    return kept
