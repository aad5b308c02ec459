"""Store the files that were handed in and their results, and say what identifies each answer."""

import hashlib
import zlib
from dataclasses import replace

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
# A result's rows, by their table. A worker makes them, so that its parent need not.
Packed = dict[str, list[dict[str, object]]]
FAST_COMPRESSION = 3
FAILED = "The grader could not finish this notebook. This is not a zero; the staff have been told."


def make_failed_result(assignment: AssignmentInfo, cause: str, message: str = FAILED) -> Result:
    """Give no score, and never a zero. Only the TA sees `cause`, which may quote a hidden check."""
    questions = tuple(
        QuestionResult(
            question.name, question.points, None, "not_graded", message, written=question.written
        )
        for question in assignment.questions
    )
    return Result(assignment.name, questions, "", attention=(Notice("fault", cause),))


def pack_result(
    result: Result, attempt: Attempt, fingerprint: str, unconfined: bool = False, traits: str = ""
) -> Packed:
    """Make a result's rows. `traits` are what the search for likely copies compares."""
    unscored = any(question.outcome == "not_graded" for question in result.questions)
    points = sum(question.automatic_score or 0 for question in result.questions)
    summary: dict[str, object] = {
        "fingerprint": fingerprint,
        "faulty": unscored or bool(result.faults),
        "unconfined": unconfined,
        "points": None if unscored else points,
        "json": to_json(replace(result, cells=())),
    }
    return {
        "results": [summary],
        "cells": [{"data": zlib.compress(to_json(result.cells).encode(), FAST_COMPRESSION)}],
        "traits": [{"json": traits}],
        "answers": [_pack_answer(question, result, attempt) for question in result.questions],
        "result_notices": [
            {"kind": one.kind, "text": make_storable(one.text), "questions": to_json(one.questions)}
            for one in result.attention
        ],
    }


def _pack_answer(question: QuestionResult, result: Result, attempt: Attempt) -> dict[str, object]:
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
    return {
        "question": question.name,
        "possible": question.possible,
        "automatic": question.automatic_score,
        "outcome": question.outcome,
        "written": question.written,
        "stands_alone": bool(identity),
        "content": content,
        "mistake": make_storable(question.mistake) or None,
        "doubt_cause": question.doubt and question.doubt.cause,
        "doubt_subject": question.doubt and make_storable(question.doubt.subject),
    }


def read_points(book: Gradebook, work: str) -> float | None:
    """Give the automatic points, or None if there is no result or a fault left a gap in it."""
    points: float | None = book.fetch_value("SELECT points FROM results WHERE work = ?", work)
    return points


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


def read_files(book: Gradebook, attempt: Attempt) -> tuple[bytes, Files]:
    """Give an attempt's file as it was handed in, if it was kept, and the files beside it."""

    def read(digest: str) -> bytes:
        data = book.fetch_value("SELECT data FROM blobs WHERE digest = ?", digest)
        return zlib.decompress(data) if data else b""

    listed = from_json(dict[str, str], read(attempt.beside) or b"{}")
    return read(attempt.digest), {name: read(digest) for name, digest in listed.items()}
