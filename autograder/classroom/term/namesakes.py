"""Where two students might be one person, or one might be two, until a TA decides."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

from autograder.classroom.results.records import Attempt, Person, bare
from autograder.classroom.results.store import Store
from autograder.classroom.term.decisions import Decisions, read_decisions

MOST_PAIRED = 30


@dataclass(frozen=True)
class MaybeOne:
    """Settled by `join_students` or `keep_apart`."""

    student: str
    other: str


@dataclass(frozen=True)
class MaybeTwo:
    """Settled by `split_off` or `keep_together`, given the id of `attempt`."""

    student: str
    attempt: Attempt
    earlier: Attempt


def namesakes(store: Store) -> Iterator[MaybeOne | MaybeTwo]:
    decisions, students = read_decisions(store.folder), store.students()
    alike: dict[str, dict[str, Person]] = defaultdict(dict)
    for student in students.values():
        for name in (student.name, student.key):
            alike[bare(name)][student.key] = student
    pairs = {
        (one.key, other.key)
        for people in alike.values()
        if not all(each.lms for each in people.values())
        for one, other in _pairs(list(people.values()))
        # An LMS's ids tell its own students apart.
        if not (one.lms and other.lms)
    }
    for student in students.values():
        others = _filed_under(store, student) if student.lms else _named_in(store, student)
        pairs |= {(min(student.key, it), max(student.key, it)) for it in others if it in students}
    split = {tuple(sorted((it.student, it.value))) for it in decisions.all if it.kind == "split"}
    for pair in sorted(pairs - split):
        if not decisions.get("apart", *pair):
            yield MaybeOne(*pair)
    for student in students.values():
        if not student.lms:
            yield from _maybe_two(store, student.key, decisions)


def _pairs(people: list[Person]) -> Iterable[tuple[Person, Person]]:
    """A name that very many have is a file's, such as `hw`, and each pair would be too many."""
    if len(people) > MOST_PAIRED:
        return ((people[0], other) for other in people[1:])
    return combinations(people, 2)


def _named_in(store: Store, plain: Person) -> Iterator[str]:
    """The LMS's students whose id a plain file has as its name, or whose key it starts with."""
    yield from (each.key for each in store.with_id("canvas", plain.name))
    for number in re.finditer(r"_\d+(?=\D)", plain.name):
        if (other := store.student(plain.name[: number.end()])) and other.lms:
            yield other.key


def _filed_under(store: Store, student: Person) -> Iterator[str]:
    """Moodle's id holds for one assignment, so work on another may belong under a namesake's."""
    if student.lms != "moodle" or not (meant := _downloads_for(store, student.key)):
        return
    if elsewhere := store.submissions(student.key).keys() - meant:
        for other in store.named(student.name):
            if elsewhere & _downloads_for(store, other.key):
                yield other.key


def _downloads_for(store: Store, student: str) -> set[str]:
    return {name for attempt in store.archive.attempts(student) for name in attempt.download_for}


def _maybe_two(store: Store, student: str, decisions: Decisions) -> Iterator[MaybeTwo]:
    """One name with different work on one assignment, from two places and in two runs."""
    own = [it for it in store.archive.attempts(student) if decisions.owner(it) == student]
    first: dict[str, Attempt] = {}
    digests, asked = set(), set()
    for attempt in sorted((it for it in own if not it.problem), key=lambda it: (it.seen, it.id)):
        earlier = first.setdefault(attempt.assignment, attempt)
        # A folder that has moved brings the same files again.
        if (attempt.assignment, attempt.digest) in digests:
            asked.add(attempt.place)
        digests.add((attempt.assignment, attempt.digest))
        undecided = not decisions.get("together", student, attempt.place)
        if attempt.place not in (earlier.place, *asked) and undecided:
            asked.add(attempt.place)
            yield MaybeTwo(student, attempt, earlier)
