"""Say who each hand-in is from, without ever taking two students for one."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from autograder.classroom.results.records import Attempt, Person, bare
from autograder.classroom.results.store import Store

# For each assignment, the digests of a student's notebooks.
Notebooks = dict[str, set[str]]


def lms_student(
    store: Store, student: Person, download_for: Collection[str], groups: Collection[str]
) -> str:
    """The key of whoever has this id, so that a new name is no matter. `groups` are bare names."""
    for known in sorted(
        store.with_id(student.lms, student.lms_id), key=lambda it: it.key != student.key
    ):
        # Moodle's number holds for one assignment, and in another it may be a team's.
        if student.lms == "moodle" and known.key != student.key:
            theirs = store.archive.attempts(known.key)
            same_week = any(set(each.download_for) & set(download_for) for each in theirs)
            if not same_week or (bare(student.name) in groups) != (bare(known.name) in groups):
                continue
        # Canvas gives a group's work the id of one member, and the name of the group.
        name = known.name if bare(student.name) in groups else student.name
        return store.enrol(replace(student, key=known.key, name=name)).key
    return store.enrol(student).key


def plain_students(store: Store, name: str, places: dict[str, Notebooks]) -> dict[str, str]:
    """The key for each folder or zip in which one run found this name.

    Where two of them hold different work on one assignment, nothing says that they are from one
    person, so each gets a key of its own. A place keeps its key from run to run.
    """
    known = store.student(name)
    if known and known.lms:
        return dict.fromkeys(places, name)
    namesakes = [each.key for each in store.named(name) if each.name == name and not each.lms]
    earlier = [attempt for key in namesakes for attempt in store.archive.attempts(key)]
    keys = {each.place: each.student for each in earlier if each.place in places}
    taken: dict[str, Notebooks] = defaultdict(dict)
    for place in sorted(places, key=lambda place: (place not in keys, place)):
        if place not in keys:
            options = _keys(name, place, places[place], earlier, namesakes)
            keys[place] = next(key for key in options if not _clash(taken[key], places[place]))
        taken[keys[place]] |= places[place]
        store.enrol(Person(keys[place], name))
    return keys


def _keys(
    name: str, place: str, notebooks: Notebooks, earlier: Sequence[Attempt], used: Collection[str]
) -> Iterator[str]:
    """In order: whoever has these very files, as after a move; the name; the name with its place."""
    same = {each.student for each in earlier if each.digest in notebooks.get(each.assignment, ())}
    yield from sorted(same)
    yield name
    yield from (key for key in placed_names(name, place) if key not in used)


def placed_names(name: str, place: str) -> Iterator[str]:
    """`alex (submissions)`, `alex (b-submissions)` and so on, ever more exact."""
    parts = PurePath(place).parts[1:]
    for count in range(1, len(parts) + 1):
        yield f"{name} ({'-'.join(parts[-count:])})"
    yield f"{name} ({place})"


def _clash(theirs: Notebooks, ours: Notebooks) -> bool:
    return any(not ours[name] <= theirs[name] for name in ours.keys() & theirs.keys())
