"""Work out each student's submissions and files' records from the attempts, policy and decisions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from autograder.classroom.results.records import Attempt, FileRecord, Person, Submission, bare
from autograder.classroom.results.scores import final_score
from autograder.classroom.results.sheets import Sheet, sheet_if_counted
from autograder.classroom.results.store import Store
from autograder.classroom.term.changes import remember_grades
from autograder.classroom.term.counting import standings, with_unplaced_made_good
from autograder.classroom.term.decisions import read_decisions
from autograder.classroom.term.policy.file import policy_text, read_policy
from autograder.classroom.term.policy.times import shown
from autograder.classroom.term.standing import AttemptStanding


@dataclass(frozen=True)
class History:
    """One student's attempts at one assignment, which are their group's if they have one."""

    standings: list[AttemptStanding]
    due: datetime | None
    group: str

    @property
    def counted(self) -> AttemptStanding | None:
        return next((each for each in self.standings if each.counts), None)


class Term:
    """A store with the policy that was last applied to it, and the decisions as they are now."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.policy = read_policy(store, store.note("policy"))
        self.decisions = read_decisions(store.folder)

    def histories(self, student: str) -> dict[str, History]:
        """By assignment. Files that can't be read or placed are under the empty name."""
        attempts = defaultdict(list)
        for attempt in with_unplaced_made_good(self.own(student)):
            attempts[attempt.assignment].append(attempt)
        names, histories = self.decisions.sources(student), {}
        person = self.store.student(student)
        if person is None or self.decisions.joined(student) != student:
            return {}
        for assignment in sorted({*attempts, *self.policy.assignments}):
            rules, own = self.policy.rules(assignment), attempts[assignment]
            group = next((rules.group_of[it] for it in sorted(names) if it in rules.group_of), "")
            keys = self.group_keys(assignment, group) if group else names
            if group:
                own = [it for key in keys for it in self.own(key) if it.assignment == assignment]
            if own and (group or not self._is_group(person, assignment)):
                given = self.extensions(assignment, keys, group)
                extension = max(given.values(), default=None)
                graded = {each.work: self.store.archive.graded(each.work) for each in own}
                choice = self.decisions.get("choice", group or student, assignment)
                sheet_of = partial(self._sheet, student)
                found = standings(
                    own, graded, rules, group, extension, choice, self.decisions, sheet_of
                )
                histories[assignment] = History(found, extension or rules.due, group)
        return histories

    def _sheet(self, student: str, standing: AttemptStanding) -> Sheet:
        """A mark for another attempt says nothing of this one."""
        alone = History([standing], None, "")
        sheet = sheet_if_counted(self.store, _submission(student, alone, standing, ""))
        scores = (final_score(it.automatic, None, "") if it.stale else it for it in sheet.scores)
        return replace(sheet, scores=tuple(scores))

    def own(self, student: str) -> list[Attempt]:
        names = sorted(self.decisions.sources(student))
        attempts = (attempt for name in names for attempt in self.store.archive.attempts(name))
        return [each for each in attempts if self.decisions.owner(each) == student]

    def group_keys(self, assignment: str, group: str) -> set[str]:
        """The members, and whoever is only the group's name on a folder."""
        rules = self.policy.rules(assignment)
        named = [it.key for it in self.store.named(group) if self._is_group(it, assignment)]
        return set(map(self.decisions.joined, [*rules.groups[group], *named]))

    def _is_group(self, person: Person, assignment: str) -> bool:
        rules = self.policy.rules(assignment)
        # Under Canvas's name for a group there is a member's id.
        named = person.lms != "canvas" and bare(person.name) in rules.bare_groups
        return named and person.key not in rules.group_of

    def extensions(self, assignment: str, keys: Collection[str], group: str) -> dict[str, datetime]:
        """Those given to any of these students by key or by the LMS's id, or to their group."""
        given = self.policy.rules(assignment).extensions
        people = filter(None, map(self.store.student, keys)) if given else ()
        names = {group, *(name for each in people for name in (each.key, each.lms_id))}
        return {name: given[name] for name in names if name in given}


def settle(store: Store, students: Iterable[str] | None = None) -> None:
    """For these students or, with the policy file as it is now, for all. Nothing is committed."""
    if students is None:
        store.save_note("policy", policy_text(store))
    term, assignments = Term(store), store.assignments()
    _enrol_the_named(term)
    for key in ["", *store.students(unlisted=True)] if students is None else students:
        histories, stored = term.histories(key), store.submissions(key)
        for name in sorted({*histories, *stored}):
            history, new = histories.get(name), None
            if history and (counted := history.counted):
                new = _submission(key, history, counted, assignments[name].fingerprint)
            if (old := stored.get(name)) and (not new or _basis(new) != _basis(old)):
                remember_grades(store, name, [key])
            if new is None and old:
                store.drop_submission(key, name)
            elif new and new != old:
                store.save_submission(new)
        records = [*_records(key, histories), *store.archive.extras(key)]
        records.sort(key=lambda record: (record.path, record.assignment))
        if records != list(store.files(key)):
            store.save_files(key, records)
        store.set_listed(key, bool(histories))
    if students is None:
        store.save_note("settled", str(term.decisions.all))


def _enrol_the_named(term: Term) -> None:
    """Members who have handed in nothing themselves, and students who were split off."""
    store = term.store
    for rules in term.policy.assignments.values():
        for member in rules.group_of:
            store.enrol(Person(member, member))
    for each in term.decisions.all:
        if each.kind in ("split", "join"):
            store.enrol(Person(each.value, each.student if each.kind == "split" else each.value))


def _basis(submission: Submission) -> tuple[str, float]:
    return submission.work, submission.penalty


def _submission(
    student: str, history: History, counted: AttemptStanding, fingerprint: str
) -> Submission:
    attempt = counted.attempt
    others = {each.attempt.file for each in history.standings if not each.attempt.problem}
    return Submission(
        *(student, attempt.assignment, attempt.file, attempt.path, attempt.digest, fingerprint),
        worked=attempt.worked,
        order=attempt.order[0] if attempt.order else 0,
        submitted=shown(counted.time),
        late=counted.late,
        passed_over=tuple(sorted(others - {attempt.file})),
        due=shown(history.due),
        penalty=counted.penalty,
        handed_in_by="" if attempt.student == student else attempt.student,
        group=history.group,
        beside=attempt.beside,
        parts=attempt.parts,
    )


def _records(student: str, histories: dict[str, History]) -> Iterator[FileRecord]:
    for history in histories.values():
        for each in history.standings:
            attempt = each.attempt
            record = FileRecord(
                *(student, attempt.file, attempt.path, "not_used", each.why, attempt.assignment),
                doubtful=each.doubtful,
                digest=attempt.digest,
                place=attempt.place,
                submitted=shown(each.time),
                late=each.late,
                stray=each.reason == "stray",
            )
            if each.counts:
                yield replace(
                    record, status="graded", reason="" if each.reason == "only" else each.why
                )
            elif each.reason == "unreadable":
                yield replace(record, status="not_graded", reason=attempt.problem)
            else:
                yield record
