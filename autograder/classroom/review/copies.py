"""The review's pages of likely copies. Nothing is compared until one of them is opened."""

from collections.abc import Iterator
from itertools import islice

from flask import Blueprint, abort, current_app, g, render_template, request

from autograder.classroom.copies import (
    Match,
    Pair,
    Work,
    describe_work,
    find_copies,
    split_by_sharing,
)
from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import AssignmentInfo
from autograder.classroom.gradebook.results import read_file, read_result
from autograder.classroom.gradebook.sheets import read_sheet
from autograder.classroom.pages.environment import prompt_of
from autograder.classroom.pages.names import code_name
from autograder.classroom.pages.render import lift_pictures, some_cells
from autograder.classroom.review.layout import find_assignment, get_book, read_paging
from autograder.notebooks.cells import read_notebook

views = Blueprint("copies", __name__)
NOT_HERE = "This pair is not among the likely copies."
# By the two students' code names, with the strongest first.
PairsByCodes = dict[frozenset[str], Pair]


@views.get("/copies")
def pairs() -> str:
    assignments = list(get_book().assignments().values())
    info = assignments[0] if len(assignments) == 1 else None
    if "assignment" in request.args:
        info = find_assignment()
    found = _find_pairs(info) if info else {}
    page = read_paging(len(found))
    rows = [
        (sorted((code_name(key), g.names.label(key)) for key in (pair.first, pair.second)), pair)
        for pair in islice(found.values(), page.start, page.stop)
    ]
    return render_template(
        "copies/pairs.html", assignments=assignments, assignment=info, rows=rows, page=page
    )


@views.get("/pair")
def side_by_side() -> str:
    info, left, right = find_assignment(), request.args["left"], request.args["right"]
    pair = _find_pairs(info).get(frozenset((left, right))) or abort(404, NOT_HERE)
    keys = (pair.first, pair.second)
    sheets = [read_sheet(get_book(), key, info.name) or abort(404, NOT_HERE) for key in keys]
    hiders = [g.names.hider(sheet) for sheet in sheets]
    sides = [
        {"id": code_name(key), "label": g.names.label(key), "cells": g.names.cells(sheet)}
        for key, sheet in zip(keys, sheets, strict=True)
    ]
    order = 1 if code_name(pair.first) == left else -1

    def hide(text: str) -> str:
        """A copy may hold the name of either student."""
        return str(hiders[0](hiders[1](text)))

    def split_halves(match: Match) -> list[list[tuple[str, bool]]]:
        one, other = map(hide, match.texts[::order])
        return [split_by_sharing(one, other), split_by_sharing(other, one)]

    return render_template(
        "copies/side_by_side.html",
        assignment=info,
        pair=pair,
        titles={question.name: prompt_of(question).title for question in info.questions},
        sides=sides[::order],
        hide=hide,
        split_halves=split_halves,
        some_cells=some_cells,
    )


def _find_pairs(info: AssignmentInfo) -> PairsByCodes:
    """Compare the class afresh only if other work counts now, or it was graded anew."""
    book = get_book()
    query = """SELECT group_concat(student || team || work || fingerprint || faulty)
        FROM submissions JOIN results USING (work) WHERE assignment = ? AND counts"""
    version = hash(book.fetch_value(query, info.name))
    kept: dict[str, tuple[int, PairsByCodes]] = current_app.extensions.setdefault("copies", {})
    if info.name not in kept or kept[info.name][0] != version:
        found = find_copies(_read_class_work(book, info.name), info.questions)
        coded = {frozenset(map(code_name, (pair.first, pair.second))): pair for pair in found}
        # With names hidden, the alphabet's order must not show.
        ordered = sorted(coded.items(), key=lambda item: (-item[1].strength, sorted(item[0])))
        kept[info.name] = version, dict(ordered)
    # These may be one person, until a TA says that they are two.
    namesakes = book.run("SELECT student, other FROM class_notices WHERE kind = 'names'")
    unsure = {frozenset(map(code_name, keys)) for keys in namesakes}
    return {codes: pair for codes, pair in kept[info.name][1].items() if codes not in unsure}


def _read_class_work(book: Gradebook, assignment: str) -> Iterator[Work]:
    """Read the notebooks that count. A group's first member stands for the others."""
    groups = set()
    # Reading the files takes most of the time, so a new attempt must not repeat it for the class.
    known: dict[object, Work] = current_app.extensions.setdefault("copies_read", {})
    for submission in book.submissions(assignment=assignment, where="counts"):
        attempt = submission.attempt
        if submission.group in groups or not (result := read_result(book, attempt.work)):
            continue
        if submission.group:
            groups.add(submission.group)
        answers = {
            question.name: lift_pictures(question.answer)[0]
            for question in result.questions
            if question.outcome != "not_attempted"
        }
        pictures = "".join(question.pictures_digest for question in result.questions)
        key = (submission.student, attempt.digest, pictures, *answers.items())
        if key not in known:
            # Version 0.1.0 kept no files.
            data = read_file(book, attempt.digest)
            saved = read_notebook(attempt.file, data) if data else ()
            rest = pictures if data else attempt.digest
            known[key] = describe_work(submission.student, answers, saved, rest)
        yield known[key]
