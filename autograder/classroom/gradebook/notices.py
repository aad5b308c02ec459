"""What in a results folder needs a person's eye."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from autograder.classroom.gradebook.counting import Term
from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.people import find_namesakes, find_shared_names
from autograder.classroom.gradebook.records import HOLDS, Submission
from autograder.classroom.gradebook.sheets import UNFINISHED
from autograder.classroom.lms.downloads import find_lms
from autograder.classroom.lms.facts import simplify_id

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


class Notice(NamedTuple):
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
    own = "1" if student is None else "s.student = :key"
    query = f"SELECT * FROM class_notices AS s WHERE {own} OR (kind = 'names' AND other = :key)"
    notices = [Notice(*row) for row in book.run(query, key=student)]
    # Without the inner query, SQLite reads every row in order and not the few in the index.
    to_look_at = """rowid IN (SELECT rowid FROM submissions INDEXED BY submissions_to_look_at
        WHERE doubtful OR hold != '' OR reason = 'unreadable')"""
    for submission in book.submissions(to_look_at, **{"student": student} if student else {}):
        notices.append(_word_attempt(book, submission))
    notices += _list_score_notices(book, own, student)
    return notices if student else [*notices, *_list_assignment_notices(book)]


def _list_assignment_notices(book: Gradebook) -> Iterator[Notice]:
    for assignment, texts in json.loads(book.setting("cautions") or "{}").items():
        yield from (Notice("caution", "", assignment, text) for text in texts)
    for info in book.assignments().values():
        for name in info.without_points:
            yield Notice("points", "", info.name, f"`{name}` is in no total until then.", name)
    for _, assignment, name, text, *_ in book.find("rubric", state="asked"):
        yield Notice("rubric", "", assignment, f"`{name}` no longer has “{text}”.", name)


def _word_attempt(book: Gradebook, submission: Submission) -> Notice:
    attempt, key, name = submission.attempt, submission.student, submission.attempt.assignment
    if submission.reason == "unreadable":
        text = f"{attempt.file}: {attempt.problem}"
        if book.find("submissions", student=key, assignment=name, counts=True):
            text += f" Another file of theirs was graded for {name}."
        return Notice("unreadable", key, "", text, attempt.id)
    if hold := submission.hold:
        advice = find_lms(attempt.lms).how_to_get_times if hold == "time" else ""
        return Notice(hold, key, name, f"{HOLDS[hold]} {advice}".strip(), attempt.id)
    kind = submission.reason if submission.needs_acceptance else "files"
    return Notice(kind, key, name, f"{attempt.file}: {submission.why}", attempt.id)


def _list_score_notices(book: Gradebook, own: str, key: str | None) -> Iterator[Notice]:
    # One about some questions is over once they all have a score.
    query = f"""SELECT kind, s.student, s.assignment, text FROM result_notices
        JOIN submissions AS s USING (work) WHERE {own} AND +counts AND (questions = '[]' OR EXISTS (
            SELECT 1 FROM scores WHERE scores.student = s.student AND scores.assignment = s.assignment
            AND question IN (SELECT value FROM json_each(questions))
            AND (waiting OR (outcome = 'not_graded' AND mark IS NULL))))"""
    yield from (Notice(*row) for row in book.run(query, key=key))
    query = f"""SELECT DISTINCT student, assignment, doubt_cause, doubt_subject FROM scores AS s
        WHERE {own} AND doubt_cause IS NOT NULL AND waiting"""
    for student, assignment, cause, subject in book.run(query, key=key):
        yield Notice("doubt", student, assignment, f"{word_doubt(cause, subject)}.")
    query = f"SELECT student, assignment, question FROM scores AS s WHERE {own} AND stale"
    for student, assignment, name in book.run(query, key=key):
        yield Notice("stale_mark", student, assignment, f"`{name}` needs marking again.", name)
    query = f"""SELECT student, assignment, fingerprint FROM grades AS s WHERE {own}
        AND fingerprint NOT NULL
        AND fingerprint NOT IN (SELECT json_extract(json, '$.fingerprint') FROM assignments)"""
    for student, assignment, fingerprint in book.run(query, key=key):
        kind, text = ("outdated", "") if fingerprint else ("fault", UNFINISHED)
        yield Notice(kind, student, assignment, text)


def word_doubt(cause: str, subject: str) -> str:
    return DOUBTS.get(cause, cause) + (f": `{subject}`" if subject else "")


def refresh_class_notices(term: Term, alias_doubts: Iterable[tuple[str, str]]) -> None:
    """Store the notices that take a look at the whole class."""
    book = term.book
    notices = []
    for student, other in find_namesakes(book, alias_doubts):
        notices.append(Notice("names", other, "", f"Graded apart from `{student}`.", student))
    for earlier, attempt in find_shared_names(book):
        text = f"{earlier.path} and {attempt.path} are taken as one student's."
        notices.append(Notice("one_name", attempt.student, attempt.assignment, text, attempt.id))
    for row in book.find("other_files", doubtful=True):
        text = f"{row['file']}: {row['reason']}"
        notices.append(Notice("files", book.find_student(row["student"]), "", text))
    book.delete("class_notices")
    for notice in (*notices, *_list_roster_notices(term), *_list_policy_notices(term)):
        book.save("class_notices", **notice._asdict())


def _list_roster_notices(term: Term) -> Iterator[Notice]:
    book = term.book
    roster = {row["student"] for row in book.find("people", on_roster=True)}
    for student in sorted(book.people("listed").keys() - roster) if roster else ():
        yield Notice("off_roster", student, "", "")
    query = """SELECT student FROM submissions WHERE assignment = ?1 UNION
        SELECT student FROM enrolments JOIN people ON key = person WHERE assignment = ?1 AND excused"""
    for name in term.assignments if roster else ():
        # A stray alone does not make an assignment one that the class owes.
        if any(book.submissions("reason NOT IN ('stray', 'dismissed')", assignment=name)):
            for student in sorted(roster.difference(book.fetch_column(query, name))):
                yield Notice("missing", student, name, "")


def _list_policy_notices(term: Term) -> Iterator[Notice]:
    """Tell of each name with more time that is no one's, and of rules that do not reach everyone."""
    granted = [("", name, "extra time") for name in term.policy.extra_time]
    for assignment in term.assignments:
        rules = term.rules(assignment)
        names = sorted(rules.extensions.keys() - rules.groups.keys())
        granted += [(assignment, name, "an extension") for name in names]
        yield from sorted(set(_list_missed(term, assignment)))
    query = "SELECT key FROM people UNION SELECT lms_id FROM people UNION SELECT alias FROM aliases"
    known = set(map(simplify_id, term.book.fetch_column(query) if granted else ()))
    for assignment, name, what in granted:
        if simplify_id(name) not in known:
            text = f"`{name}` has {what}, but no student has that key or id."
            yield Notice("policy", "", assignment, text)


def _list_missed(term: Term, assignment: str) -> Iterator[Notice]:
    rules = term.rules(assignment)
    has_late_rules = rules.late_penalty.share or rules.cut_off
    counted = term.book.submissions("counts", assignment=assignment)
    for submission in counted if has_late_rules or rules.groups else ():
        attempt = submission.attempt
        if rules.groups and not submission.group:
            yield Notice("policy", submission.student, assignment, "In no group, so graded alone.")
        if has_late_rules and attempt.time and not (submission.due or attempt.lateness):
            text = "It has no due time, so none of its work is late. Give one with --due."
            yield Notice("policy", "", assignment, text)
        elif rules.late_penalty.share and submission.late and not submission.rate:
            text = (
                f"Late work from {find_lms(attempt.lms).title or 'the LMS'} lost no points, since its "
                "late policy would deduct again. If you have none there, set `penalise_canvas: yes`."
            )
            yield Notice("policy", "", assignment, text)
