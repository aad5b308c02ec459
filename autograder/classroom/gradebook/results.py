"""Store the files that were handed in and their results, and say what identifies each answer."""

import hashlib
import json
import zlib
from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import (
    AssignmentInfo,
    Attempt,
    from_json,
    make_digest,
    make_storable,
    to_json,
)
from autograder.disk import Files
from autograder.grading.result import CellResult, Notice, QuestionResult, Result, identify_answer

# Compressed bytes, by the digest of the bytes themselves.
Blobs = dict[str, bytes]
FAST_COMPRESSION = 3
FAILED = "The grader could not finish this notebook. This is not a zero; the staff have been told."


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What queues and marks need to know of one question's result. The fields are the columns."""

    question: str
    possible: float
    # The automatic score, or the one that a doubt proposes.
    automatic: float | None
    outcome: str
    written: bool
    # Whether a mark is for the answer itself, and so holds in any notebook with that answer.
    stands_alone: bool
    # Equal for answers with the same words and pictures, or the same code.
    # Any other answer is known by its notebook.
    content: str
    mistake: str | None
    doubt_cause: str | None
    doubt_subject: str | None


@dataclass(frozen=True, kw_only=True)
class Packed:
    """A result made ready to store, so that a worker does that work and not its parent."""

    result: str
    cells: bytes
    answers: tuple[Answer, ...]
    notices: tuple[Notice, ...]
    faulty: bool
    possible: float
    points: float | None


@dataclass(frozen=True)
class Graded:
    """What is known of a result without reading all of it."""

    fingerprint: str
    faulty: bool
    unconfined: bool
    possible: float
    # The automatic points, or None if a fault left a question without any.
    points: float | None

    def holds(self, fingerprint: str, *, unconfined: bool) -> bool:
        """Whether grading again could only repeat this result."""
        return self.fingerprint == fingerprint and not self.faulty and self.unconfined <= unconfined


def make_failed_result(assignment: AssignmentInfo, cause: str, message: str = FAILED) -> Result:
    """Give no score, and never a zero. Only the TA sees `cause`, which may quote a hidden check."""
    questions = tuple(
        QuestionResult(
            question.name, question.points, None, "not_graded", message, written=question.written
        )
        for question in assignment.questions
    )
    return Result(assignment.name, questions, "", attention=(Notice("fault", cause),))


def pack_result(result: Result, attempt: Attempt) -> Packed:
    questions = result.questions
    unscored = any(question.outcome == "not_graded" for question in questions)
    points = sum(question.automatic_score or 0 for question in questions)
    return Packed(
        result=to_json(replace(result, cells=())),
        cells=zlib.compress(to_json(result.cells).encode(), FAST_COMPRESSION),
        answers=tuple(describe_answer(question, result, attempt) for question in questions),
        notices=result.attention,
        faulty=unscored or bool(result.faults),
        possible=sum(question.possible for question in questions if not question.bonus),
        points=None if unscored else points,
    )


def automatic_score(question: QuestionResult) -> float | None:
    return question.automatic_score


def describe_answer(question: QuestionResult, result: Result, attempt: Attempt) -> Answer:
    own = [result.cells[index] for index in question.answer_cells]
    marked = question
    if question.doubt and question.doubt.cause in ("unclaimed_text", "unclaimed_code"):
        # What the TA reads is the text that was found elsewhere.
        marked = replace(question, answer="\n\n".join(cell.source for cell in own))
    identity = identify_answer(result, marked)
    if not identity:
        content = make_digest(attempt.digest, attempt.parts)
    elif any(cell.is_code for cell in own):
        # Code may read the files beside it.
        content = make_digest(identity, attempt.beside)
    else:
        content = identity
    return Answer(
        question=question.name,
        possible=question.possible,
        automatic=question.automatic_score,
        outcome=question.outcome,
        written=question.written,
        stands_alone=bool(identity),
        content=content,
        mistake=make_storable(question.mistake) or None,
        doubt_cause=question.doubt.cause if question.doubt else None,
        doubt_subject=make_storable(question.doubt.subject) if question.doubt else None,
    )


def store_result(
    book: Gradebook, work: str, packed: Packed, *, fingerprint: str, unconfined: bool
) -> None:
    """Write a result's rows. A run calls `grades.record_result`, which also logs what it changes."""
    summary = (fingerprint, packed.faulty, unconfined, packed.possible, packed.points)
    book.run("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?)", (work, *summary, packed.result))
    book.run("REPLACE INTO cells VALUES (?, ?)", (work, packed.cells))
    book.run("DELETE FROM answers WHERE work = ?", (work,))
    book.database.executemany(
        "REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        ((work, *astuple(answer)) for answer in packed.answers),
    )
    book.run("DELETE FROM result_notices WHERE work = ?", (work,))
    for notice in packed.notices:
        values = (work, notice.kind, make_storable(notice.text), json.dumps(notice.questions))
        book.run("INSERT INTO result_notices VALUES (?, ?, ?, ?)", values)


def copy_result(book: Gradebook, work: str, to: str) -> None:
    """Give other work this result, unless it has one."""
    if read_graded(book, to) is None:
        for table in ("results", "cells", "answers", "result_notices"):
            for _, *rest in book.run(f"SELECT * FROM {table} WHERE work = ?", (work,)).fetchall():
                book.run(f"INSERT INTO {table} VALUES (?{', ?' * len(rest)})", (to, *rest))


def read_graded(book: Gradebook, work: str) -> Graded | None:
    query = "SELECT fingerprint, faulty, unconfined, possible, points FROM results WHERE work = ?"
    row = book.run(query, (work,)).fetchone()
    return Graded(*row) if row else None


def read_result(book: Gradebook, work: str) -> Result | None:
    """Give a result without its cells, which `read_cells` has."""
    text = book.fetch_value("SELECT json FROM results WHERE work = ?", work)
    return from_json(Result, text) if text else None


def read_cells(book: Gradebook, attempt: Attempt) -> tuple[CellResult, ...]:
    data = book.fetch_value("SELECT data FROM cells WHERE work = ?", attempt.work)
    return from_json(tuple[CellResult, ...], zlib.decompress(data)) if data else ()


def add_blob(blobs: Blobs, data: bytes) -> str:
    digest = hashlib.sha256(data).hexdigest()
    if digest not in blobs:
        blobs[digest] = zlib.compress(data, FAST_COMPRESSION)
    return digest


def add_files(blobs: Blobs, files: Files) -> str:
    """Add files and their list. Give the list's digest, which is empty for no files."""
    listed = {name: add_blob(blobs, data) for name, data in sorted(files.items())}
    return add_blob(blobs, to_json(listed).encode()) if listed else ""


def save_blobs(book: Gradebook, blobs: Mapping[str, bytes]) -> None:
    book.database.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?)", blobs.items())


def read_file(book: Gradebook, digest: str) -> bytes | None:
    """Give a file as it was handed in. None is kept of one that is over the size limit."""
    data = book.fetch_value("SELECT data FROM blobs WHERE digest = ?", digest)
    return zlib.decompress(data) if data else None


def read_beside(book: Gradebook, attempt: Attempt) -> Files:
    listed = from_json(dict[str, str], read_file(book, attempt.beside) or b"{}")
    return {name: read_file(book, digest) or b"" for name, digest in listed.items()}
