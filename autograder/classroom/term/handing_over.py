"""When a decision makes an attempt another student's, its marks go with it."""

from collections.abc import Iterable
from dataclasses import replace

from autograder.classroom.results.marks import Mark, MarkBook, open_marks
from autograder.classroom.results.records import Attempt
from autograder.classroom.term.settle import Term
from autograder.grading.result import QuestionResult

# Stands first where all of a student's marks are for attempts that do not count. It fits none.
NO_MARK = Mark(None, "", "", 0, 0, attempt=None)


def hand_over_marks(before: Term, after: Term, students: Iterable[str]) -> None:
    """Call it once the students are settled."""
    moved = [
        (student, attempt)
        for student in students
        for attempt in before.own(student)
        if after.decisions.owner(attempt) != student
    ]
    if not moved:
        return
    with open_marks(after.store.folder, write=True) as book:
        for student, attempt in moved:
            own = book.of_sheet(student, attempt.assignment)
            for question in _results(after, attempt):
                if mark := own.get(question.name):
                    _give(book, after, attempt, question, mark)
        for student, attempt in moved:
            _take_away(book, after, student, attempt)


def _results(term: Term, attempt: Attempt) -> tuple[QuestionResult, ...]:
    result = term.store.archive.result(attempt.work)
    return result.questions if result else ()


def _give(
    book: MarkBook, term: Term, attempt: Attempt, question: QuestionResult, old: Mark
) -> None:
    key, notebook = (term.decisions.owner(attempt), attempt.assignment), attempt.notebooks
    outdated = next((each for each in old.each if each.attempt == notebook), None)
    if not (mark := old.given_for(question, notebook) or outdated):
        return
    mark = replace(mark, attempt=notebook, set_aside=())
    theirs = book.of_sheet(*key).get(question.name)
    others = [each for each in (theirs.each if theirs else ()) if each.attempt != notebook]
    counted = term.store.submissions(key[0]).get(key[1])
    counts = counted and counted.attempt == notebook
    marks = [mark, *others] if counts else [*(others or [NO_MARK]), mark]
    book.put((*key, question.name), Mark.of_each(marks))


def _take_away(book: MarkBook, term: Term, student: str, gone: Attempt) -> None:
    """Or else they would come up as outdated marks on the work that stays."""
    staying = [each for each in term.own(student) if each.assignment == gone.assignment]
    if not staying:
        return
    results = [(q, each.notebooks) for each in staying for q in _results(term, each)]
    for name, mark in book.of_sheet(student, gone.assignment).items():
        kept = [
            each
            for each in mark.each
            if each.attempt != gone.notebooks
            or any(q.name == name and each.fits(q, notebooks) for q, notebooks in results)
        ]
        if len(kept) < len(mark.each):
            book.put((student, gone.assignment, name), Mark.of_each(kept or [NO_MARK]))
