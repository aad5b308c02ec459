"""What in a results folder needs a person's eye."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from autograder.classroom.gradebook.cases import Term
from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.people import find_namesakes, find_shared_names
from autograder.classroom.gradebook.records import HOLDS
from autograder.classroom.gradebook.sheets import UNFINISHED
from autograder.classroom.lms.downloads import find_lms
from autograder.classroom.lms.formats import simplify_id

MOST_NAMES = 5
# The kinds of notice, gravest first.
HEADINGS = {
    "fault": "Faults in a check or the grader; these questions have no score",
    "caution": "About the assignment itself; read this before you export",
    "points": "Questions that came without points; give them in the review",
    "unreadable": "Files that could not be graded",
    "doubt": "Failures that may be the grader's; these have no score until you decide",
    "rubric": "Rubric items that changed in the master; their marks wait until you decide",
    "stale_mark": "Marks on answers that have since changed",
    "outdated": "Graded before the assignment or the grader changed; grade their files again",
    "draft": "Drafts and reopened attempts; these have no grade until you accept them",
    "time": "Work whose lateness is not known; it has no grade until it is",
    "policy": "Rules in policy.yaml that do not reach everyone",
    "stray": "Handed in under another assignment; these count only if you accept them",
    "after_feedback": "Handed in after full feedback; these count only if you accept them",
    "files": "Doubts about which file counts",
    "names": "Two students who may be one",
    "one_name": "One student who may be two",
    "off_roster": "Students who are not on the roster",
    "lost_notebook": "Work that lacks one of the assignment's notebooks",
    "answer_not_found": "Written answers that were not found",
    "package": "Failed answers that import a package which is not installed here",
    "untouched": "Untouched handouts",
    "limit": "Notebooks that reached a limit",
    "lenient": "Scores above those of the tool that the assignment was made for",
    "few_draws": "Answers too slow to test fully",
    "missing": "On the roster, with nothing handed in",
}
DOUBTS = {
    "missing_package": "A package is not installed here",
    "confinement": "The confinement stopped the code",
    "unreadable_file": "A file can't be read here",
    "worked_for_student": "It worked in the student's saved notebook",
    "incomplete": "A date is given without its year",
    "unclaimed_text": "A written answer is blank, but text was added elsewhere",
    "unclaimed_code": "An answer's cell is untouched, but code was added elsewhere",
    "weak_tie": "Little shows that the notebook is this assignment",
    "follow_through": "It may fail only because an earlier answer is wrong",
    "container": "The machine that graded it may be the cause",
}


@dataclass(frozen=True)
class Notice:
    # A key of HEADINGS.
    kind: str
    student: str
    assignment: str
    text: str
    # What a decision needs: the other student for `names`, the question for `points`, `rubric` and
    # `stale_mark`, and for a notice about an attempt its id.
    other: str = ""


def read_notices(book: Gradebook, student: str | None = None) -> list[Notice]:
    """Give every notice, or those about one student."""
    own = "1" if student is None else "s.student = :student"
    values = {"student": student}
    query = f"SELECT * FROM class_notices AS s WHERE {own} OR (kind = 'names' AND other = :student)"
    notices = [Notice(*row) for row in book.run(query, values)]
    notices += _list_attempt_notices(book, student)
    notices += _list_score_notices(book, own, values)
    if student is None:
        notices += _list_assignment_notices(book)
    return notices


def _list_assignment_notices(book: Gradebook) -> Iterator[Notice]:
    for assignment, texts in json.loads(book.setting("cautions") or "{}").items():
        yield from (Notice("caution", "", assignment, text) for text in texts)
    for info in book.assignments().values():
        for name in info.without_points:
            yield Notice("points", "", info.name, f"`{name}` is in no total until then.", name)
    asked = book.run("SELECT assignment, question, text FROM rubric WHERE state = 'asked'")
    for assignment, name, text in asked:
        yield Notice("rubric", "", assignment, f"`{name}` no longer has “{text}”.", name)


def _list_attempt_notices(book: Gradebook, student: str | None) -> Iterator[Notice]:
    # Without the inner query, SQLite reads every row in order and not the few in the index.
    to_look_at = """rowid IN (SELECT rowid FROM submissions INDEXED BY submissions_to_look_at
        WHERE doubtful OR hold != '' OR reason = 'unreadable')"""
    for submission in book.submissions(student, where=to_look_at):
        attempt, key = submission.attempt, submission.student
        if submission.reason == "unreadable":
            text = f"{attempt.file}: {attempt.problem}"
            if any(book.submissions(key, attempt.assignment, where="counts")):
                text += f" Another file of theirs was graded for {attempt.assignment}."
            yield Notice("unreadable", key, "", text, attempt.id)
        elif hold := submission.hold:
            advice = find_lms(attempt.lms).how_to_get_times if hold == "time" else ""
            yield Notice(
                hold, key, attempt.assignment, f"{HOLDS[hold]} {advice}".strip(), attempt.id
            )
        else:
            kind = submission.reason if submission.needs_acceptance else "files"
            text = f"{attempt.file}: {submission.why}"
            yield Notice(kind, key, attempt.assignment, text, attempt.id)


def _list_score_notices(
    book: Gradebook, own: str, values: dict[str, str | None]
) -> Iterator[Notice]:
    # One about some questions is over once they all have a score.
    query = f"""SELECT kind, s.student, s.assignment, text FROM result_notices
        JOIN submissions AS s USING (work) WHERE {own} AND +counts AND (questions = '[]' OR EXISTS (
            SELECT 1 FROM scores WHERE scores.student = s.student AND scores.assignment = s.assignment
            AND question IN (SELECT value FROM json_each(questions))
            AND (waiting OR (outcome = 'not_graded' AND mark IS NULL))))"""
    yield from (Notice(*row) for row in book.run(query, values))
    query = f"""SELECT DISTINCT student, assignment, doubt_cause, doubt_subject FROM scores AS s
        WHERE {own} AND doubt_cause IS NOT NULL AND waiting"""
    for student, assignment, cause, subject in book.run(query, values):
        words = DOUBTS.get(cause, cause)
        yield Notice(
            "doubt", student, assignment, f"{words}: `{subject}`." if subject else f"{words}."
        )
    query = f"SELECT student, assignment, question FROM scores AS s WHERE {own} AND stale"
    for student, assignment, name in book.run(query, values):
        yield Notice("stale_mark", student, assignment, f"`{name}` needs marking again.", name)
    # With the ORDER BY, SQLite reads two indexes side by side, and does not look up each work.
    query = f"""SELECT student, assignment, fingerprint FROM (
            SELECT work FROM submissions AS s WHERE {own} EXCEPT SELECT work FROM results
            WHERE +fingerprint IN (SELECT json_extract(json, '$.fingerprint') FROM assignments)
            ORDER BY work LIMIT -1)
        CROSS JOIN submissions AS s USING (work) LEFT JOIN results USING (work)
        WHERE {own} AND counts"""
    for student, assignment, fingerprint in book.run(query, values):
        kind, text = ("outdated", "") if fingerprint else ("fault", UNFINISHED)
        yield Notice(kind, student, assignment, text)


def refresh_class_notices(term: Term, alias_doubts: Iterable[tuple[str, str]]) -> None:
    """Store the notices that take a look at the whole class."""
    book = term.book
    notices = [
        Notice("names", other, "", f"Graded apart from `{student}`.", student)
        for student, other in find_namesakes(book, alias_doubts)
    ]
    for earlier, attempt in find_shared_names(book):
        text = f"{earlier.path} and {attempt.path} are taken as one student's."
        notices.append(Notice("one_name", attempt.student, attempt.assignment, text, attempt.id))
    query = """SELECT people.student, file, reason FROM other_files
        JOIN people ON key = other_files.student WHERE doubtful"""
    notices += (Notice("files", key, "", f"{file}: {why}") for key, file, why in book.run(query))
    notices += _list_roster_notices(book)
    notices += _list_unknown_names(term)
    for assignment in term.assignments:
        notices += (
            Notice("policy", "", assignment, text) for text in _list_missed(term, assignment)
        )
    book.run("DELETE FROM class_notices")
    for notice in notices:
        book.save("class_notices", **vars(notice))


def _list_roster_notices(book: Gradebook) -> Iterator[Notice]:
    if not (roster := set(book.fetch_column("SELECT student FROM people WHERE on_roster"))):
        return
    for student in sorted(book.students().keys() - roster):
        yield Notice("off_roster", student, "", "")
    query = """SELECT student FROM submissions WHERE assignment = ?1 UNION
        SELECT student FROM enrolments JOIN people ON key = person WHERE assignment = ?1 AND excused"""
    # A stray alone does not make an assignment one that the class owes.
    for assignment in book.fetch_column("SELECT DISTINCT assignment FROM submissions WHERE counts"):
        for student in sorted(roster.difference(book.fetch_column(query, assignment))):
            yield Notice("missing", student, assignment, "")


def _list_unknown_names(term: Term) -> Iterator[Notice]:
    """Give a notice for each name that the policy grants more time to, and that is no one's."""
    granted = [("", name, "extra time") for name in term.policy.extra_time]
    for assignment in term.assignments:
        rules = term.rules(assignment)
        names = sorted(rules.extensions.keys() - rules.groups.keys())
        granted += [(assignment, name, "an extension") for name in names]
    query = "SELECT key FROM people UNION SELECT lms_id FROM people UNION SELECT alias FROM aliases"
    known = set(map(simplify_id, term.book.fetch_column(query) if granted else ()))
    for assignment, name, what in granted:
        if simplify_id(name) not in known:
            text = f"`{name}` has {what}, but no student has that key or id."
            yield Notice("policy", "", assignment, text)


def _list_missed(term: Term, assignment: str) -> list[str]:
    """Say which of an assignment's rules on groups and lateness do not reach everyone."""
    rules, texts = term.rules(assignment), set()
    query = (
        "SELECT student FROM submissions WHERE assignment = ? AND counts AND team = '' ORDER BY 1"
    )
    if rules.groups and (alone := term.book.fetch_column(query, assignment)):
        more = f" and {len(alone) - MOST_NAMES} more" if len(alone) > MOST_NAMES else ""
        texts.add(f"In no group, so graded alone: {', '.join(alone[:MOST_NAMES])}{more}.")
    counted = term.book.submissions(assignment=assignment, where="counts AND hold = ''")
    for submission in counted if rules.due or rules.late_penalty.share or rules.cut_off else ():
        attempt, lms = submission.attempt, find_lms(submission.attempt.lms)
        if attempt.time and not (submission.due or attempt.lateness):
            texts.add("It has no due time, so none of its work is late. Give one with --due.")
        elif lms.how_to_get_times and not (attempt.time or attempt.lateness or submission.time):
            texts.add(f"{lms.title}'s download does not say what is late. {lms.how_to_get_times}")
        elif submission.late and rules.late_penalty.share and not submission.rate:
            texts.add(
                f"Late work from {lms.title or 'the LMS'} lost no points, since its own late "
                "policy would deduct again. If you have none there, set `penalise_canvas: yes`."
            )
    return sorted(texts)
