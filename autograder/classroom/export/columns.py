"""Decide which assignment goes in which column, and stop where that is in doubt."""

import shlex
from collections.abc import Sequence

from autograder.classroom.lms.gradebook import Column, Gradebook, plain
from autograder.classroom.results.records import AssignmentInfo
from autograder.errors import UserError


def named_assignment(assignments: Sequence[AssignmentInfo], name: str) -> AssignmentInfo:
    found = [each for each in assignments if each.name == name] or [
        each for each in assignments if plain(name) in _names(each)
    ]
    if len(found) != 1:
        names = ", ".join(each.name for each in assignments)
        raise UserError(f"--assignment must name one of these: {names}.")
    return found[0]


def only_assignment(book: Gradebook, assignments: Sequence[AssignmentInfo]) -> AssignmentInfo:
    """The assignment for a single column. Moodle puts its title in the worksheet's file name."""
    if len(assignments) > 1 and book.format.one_column:
        assignments = [each for each in assignments if is_named_for(book, each)] or assignments
    if len(assignments) > 1:
        names = ", ".join(each.name for each in assignments)
        raise UserError(f"Say with --assignment which of these goes in the column: {names}.")
    return assignments[0]


def is_named_for(book: Gradebook, assignment: AssignmentInfo) -> bool:
    parts = book.path.stem.split("-")
    ends = range(len(parts) + 1)
    runs = {plain(" ".join(parts[start:end])) for end in ends for start in range(end)}
    return bool(runs & _names(assignment))


def named_column(book: Gradebook, name: str) -> Column:
    """By its heading, its title, or the LMS's number for it."""
    found = [each for each in book.columns if each.heading == name] or [
        each
        for each in book.columns
        if plain(name) in (plain(each.heading), plain(each.title), each.number or None)
    ]
    if len(found) != 1:
        raise UserError(f"--column must name one of these:{_listed(found or book.columns)}")
    return found[0]


def titled_columns(book: Gradebook, assignments: Sequence[AssignmentInfo]) -> dict[str, Column]:
    """A column for each assignment that has one. `Quiz on X` may not be X, so it is a doubt."""
    exact = {
        each.name: [column for column in book.columns if plain(column.title) in _names(each)]
        for each in assignments
    }
    taken = [column for columns in exact.values() for column in columns]
    for each in assignments:
        own = exact[each.name]
        alike = own or [
            column
            for column in book.columns
            if column not in taken and any(name in plain(column.title) for name in _names(each))
        ]
        if alike and (len(own) != 1 or taken.count(own[0]) > 1):
            raise UserError(
                f"It is not certain which column is for {each.name} ({each.title}):"
                f"{_listed(alike)}\nSettle it as in: --assignment {each.name} "
                f"--column {shlex.quote(alike[0].heading)}"
            )
    if not taken:
        wanted = ", ".join(f"{each.name} ({each.title})" for each in assignments)
        raise UserError(
            f"No column of {book.path} is named for {wanted}. Choose one with --column:"
            f"{_listed(book.columns)}"
        )
    return {name: columns[0] for name, columns in exact.items() if columns}


def _names(assignment: AssignmentInfo) -> set[str]:
    return {plain(assignment.name), plain(assignment.title)} - {""}


def _listed(columns: Sequence[Column]) -> str:
    lines = "".join(f"\n  {column.heading}" for column in columns)
    return lines or "\n  (none: create the assignment in the LMS, then export the gradebook again)"
