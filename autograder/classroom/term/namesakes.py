"""Where two students might be one person, or one might be two, until a TA decides."""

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
