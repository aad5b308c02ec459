"""Say who is who, without ever taking two students for one.

A person is a name that work or a list came under. Names are one student if a TA has joined them, or
if an alias shows it. Where neither is so and they look alike, the TA is asked.
"""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, replace
from functools import cache
from itertools import combinations, count, pairwise, starmap
from pathlib import PurePath

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import Attempt, Decision, Person
from autograder.classroom.lms.downloads import find_lms
from autograder.classroom.lms.facts import Identity, bare, folded, look_alike
from autograder.classroom.lms.formats import simplify_id

LONGEST_FOLDER_BYTES = 120
MOST_PAIRED = 30
# For each assignment, the digests of a student's notebooks.
Notebooks = dict[str, set[str]]


def save_person(book: Gradebook, person: Person) -> None:
    """Add a person, or bring their name and id up to date. A new one is given a folder."""
    folder = person.folder or _choose_folder(book, person.key)
    book.run(
        """INSERT INTO people (key, name, lms, lms_id, folder, section, folded, bare, student)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT (key) DO UPDATE SET name = excluded.name, bare = excluded.bare,
            lms = excluded.lms, lms_id = excluded.lms_id""",
        (*astuple(replace(person, folder=folder)), folded(folder), bare(person.name), person.key),
    )


def _choose_folder(book: Gradebook, key: str) -> str:
    """Give the key itself, unless some file system would refuse it or take it for another."""
    safe = re.sub(r'[\x00-\x1f/\\:*?"<>|]|^[. ]|[. ]$', "_", key)
    safe = safe.encode()[:LONGEST_FOLDER_BYTES].decode(errors="ignore")
    if safe == key and not book.fetch_value("SELECT 1 FROM people WHERE folded = ?", folded(safe)):
        return key
    return f"{safe}-{hashlib.sha256(key.encode()).hexdigest()[:8]}"


def enrol_name(book: Gradebook, key: str, name: str = "") -> None:
    """Add a person who is known by no LMS, unless this key is there."""
    if book.person(key) is None:
        save_person(book, Person(key, name or key))


def enrol_from_lms(
    book: Gradebook,
    identity: Identity,
    assignments: Collection[str],
    groups: Collection[str],
    *,
    from_list: bool = False,
) -> str:
    """Give the key of whoever has this LMS's id, so that a new name is no matter.

    `assignments` are those that it came with, and `groups` are the bare names of the groups.
    """
    lms = find_lms(identity.lms)
    same_id = book.find_people("lms = ? AND lms_id = ? AND lms_id != ''", lms.name, identity.lms_id)
    for known in sorted(same_id, key=lambda person: person.key != identity.key):
        if lms.ids_per_assignment and known.key != identity.key:
            same_week = list_weeks(book, known.key).intersection(assignments)
            if not same_week or (bare(identity.name) in groups) != (bare(known.name) in groups):
                continue
        # A list spells a name better than a download, which may even give the group's.
        listed = book.fetch_value("SELECT 1 FROM aliases WHERE person = ?", known.key)
        if from_list or not (listed or bare(identity.name) in groups):
            save_person(book, replace(known, name=identity.name))
        return known.key
    # A file that was emailed under this key may have come before any word from the LMS.
    key = identity.key
    while (taken := book.person(key)) and taken.lms:
        if (taken.lms, taken.lms_id) == (identity.lms, identity.lms_id):
            break
        key = f"{key} ({identity.lms})"
    save_person(book, Person(key, identity.name, identity.lms, identity.lms_id))
    return key


def list_weeks(book: Gradebook, key: str) -> set[str]:
    """Give the assignments whose downloads or lists have this person."""
    listed = book.fetch_column("SELECT assignment FROM enrolments WHERE person = ?", key)
    return {name for attempt in book.attempts(key) for name in attempt.download_for}.union(listed)


def enrol_list(
    book: Gradebook,
    identities: Sequence[Identity],
    assignments: Collection[str],
    groups: Collection[str],
    *,
    roster: bool,
) -> list[str]:
    """Store a list of the class, with its aliases and sections, and give each entry's key."""
    entries = [(identity, _list_aliases(identity)) for identity in identities]
    # A student may have a row for each section.
    rows = Counter(alias for aliases in {frozenset(own) for _, own in entries} for alias in aliases)
    keys = []
    for identity, aliases in entries:
        if identity.lms:
            key = enrol_from_lms(book, identity, assignments, groups, from_list=True)
        else:
            key = _find_listed(book, identity, {alias for alias in aliases if rows[alias] == 1})
            known = book.person(key)
            if known is None or (not known.lms and identity.name != key):
                save_person(book, Person(key, identity.name))
        book.run(
            """UPDATE people SET on_roster = on_roster OR :roster,
            section = iif(:section = '', section, :section) WHERE key = :key""",
            {"key": key, "roster": roster, "section": identity.section},
        )
        keys.append(key)
    # A corrected list may give an alias to another of its students.
    book.run(
        """DELETE FROM aliases WHERE +alias IN (SELECT value FROM json_each(?))
        AND person IN (SELECT value FROM json_each(?))""",
        (json.dumps(list(rows)), json.dumps(keys)),
    )
    for key, (_, aliases) in zip(keys, entries, strict=True):
        book.database.executemany(
            "INSERT OR IGNORE INTO aliases VALUES (?, ?)", ((alias, key) for alias in aliases)
        )
    return keys


def _list_aliases(identity: Identity) -> set[str]:
    lasting_id = "" if find_lms(identity.lms).ids_per_assignment else identity.lms_id
    aliases = {simplify_id(alias) for alias in (*identity.aliases, lasting_id)}
    return {alias for alias in aliases if re.search(r"\w", alias)}


def _find_listed(book: Gradebook, identity: Identity, own_aliases: set[str]) -> str:
    """Give the key for a row of a plain list: one that it names, or that an earlier list gave.

    `own_aliases` are those that no other row has.
    """
    first = simplify_id(identity.key)
    ours, theirs = own_aliases - {first}, set(book.aliases(identity.key)) - {first}
    # The first column may hold a name, which two students can share.
    is_others = " " in first and theirs and theirs.isdisjoint(ours)
    if ours and (is_others or first not in own_aliases):
        return f"{identity.key} ({min(ours)})"
    for key in (identity.key, *identity.aliases):
        is_sure = key == identity.key or (simplify_id(key) in ours and not key.isdigit())
        if is_sure and book.person(key):
            return key
    query = "SELECT key FROM aliases JOIN people ON key = person WHERE alias = ? AND lms = ''"
    named = (alias for alias in own_aliases if not alias.isdigit())
    earlier = {key for alias in named for (key,) in book.run(query, (alias,))}
    return earlier.pop() if len(earlier) == 1 else identity.key


def enrol_places(book: Gradebook, name: str, places: Mapping[str, Notebooks]) -> dict[str, str]:
    """Give the key for each plain folder or zip in which one run found this name.

    Where two of them hold different work on one assignment, nothing says that they are from one
    person, so each gets a key of its own. A place keeps its key from run to run.
    """
    known = book.person(name)
    if known and (known.lms or book.aliases(name)):
        return dict.fromkeys(places, name)
    namesakes = [one for one in book.named(name) if one.name == name and not one.lms]
    earlier = [attempt for person in namesakes for attempt in book.attempts(person.key)]
    keys = {attempt.place: attempt.student for attempt in earlier if attempt.place in places}
    taken: dict[str, Notebooks] = defaultdict(dict)
    for place in sorted(places, key=lambda place: (place not in keys, place)):
        notebooks = places[place]
        if place not in keys:
            # Whoever has these very files comes first, since their folder may have moved.
            movers = {
                old.student for old in earlier if old.digest in notebooks.get(old.assignment, ())
            }
            free = (key for key in (*sorted(movers), name) if not _clash(taken[key], notebooks))
            keys[place] = next(free, None) or make_placed_key(book, name, place)
        taken[keys[place]] |= notebooks
        enrol_name(book, keys[place], name)
    return keys


def _clash(theirs: Notebooks, ours: Notebooks) -> bool:
    return any(not ours[name] <= theirs[name] for name in ours.keys() & theirs.keys())


def make_placed_key(book: Gradebook, name: str, place: str) -> str:
    """Give the first key not in use of `alex (submissions)`, `alex (b-submissions)` and so on."""
    parts = PurePath(place).parts[1:]
    for number in count(1):
        key = f"{name} ({'-'.join(parts[-number:]) if number <= len(parts) else number})"
        in_use = book.fetch_value(
            """SELECT EXISTS (SELECT 1 FROM attempts WHERE student = ?1)
            OR EXISTS (SELECT 1 FROM decisions WHERE ?1 IN (student, subject, value))
            OR EXISTS (SELECT 1 FROM people WHERE key = ?1 AND (lms != '' OR on_roster OR listed))""",
            key,
        )
        if not in_use:
            break
    return key


def find_student(book: Gradebook, key: str) -> str:
    """Give the key that this name's work goes by now."""
    return str(book.fetch_value("SELECT student FROM people WHERE key = ?", key) or key)


def find_by_identity(book: Gradebook, identity: Identity, assignment: str) -> str | None:
    """Give the student that an entry of an LMS's list is, once that list has been recorded."""
    query = """SELECT DISTINCT student FROM enrolments JOIN people ON key = person
        WHERE assignment = ? AND lms = ? AND lms_id = ? AND (lms_id != '' OR key = ?)"""
    rows = book.run(query, (assignment, identity.lms, identity.lms_id, identity.key)).fetchall()
    return str(rows[0][0]) if len(rows) == 1 else None


class _Students:
    """The names that are one student so far. Each set goes by the key of one of them."""

    def __init__(self, book: Gradebook) -> None:
        self.book = book
        rows = book.run("SELECT key, name, lms, lms_id FROM people ORDER BY rowid")
        self.people = {row[0]: Person(*row) for row in rows}
        self.student = {key: key for key in self.people}
        self._names = {key: [key] for key in self.people}
        self._age = {key: age for age, key in enumerate(self.people)}
        self._on_roster = set(book.fetch_column("SELECT key FROM people WHERE on_roster"))
        self._apart = [(made.student, made.subject) for made in book.decisions("kind = 'apart'")]
        self._find_lists = cache(self._read_lists)

    def join(self, goes: str, stays: str) -> None:
        goes, stays = self.student[goes], self.student[stays]
        if goes != stays:
            self.student.update(dict.fromkeys(self._names[goes], stays))
            self._names[stays] += self._names.pop(goes)

    def match(self, one: str, other: str) -> None:
        stays, goes = sorted((self.student[one], self.student[other]), key=self._rank)
        if goes != stays and not self.are_two(goes, stays):
            self.book.save_decision(Decision("match", goes, value=stays))
            self.join(goes, stays)

    def _rank(self, key: str) -> tuple[bool, bool, int]:
        """An LMS's name stays before a roster's, and that before a folder's; then the oldest."""
        person = self.people[key]
        is_unofficial = not person.lms or find_lms(person.lms).is_anonymous(person.lms_id)
        return is_unofficial, key not in self._on_roster, self._age[key]

    def are_two(self, one: str, other: str) -> bool:
        """Whether some list has an entry for each of these students."""
        ours, theirs = self._names[self.student[one]], self._names[self.student[other]]
        lists = (self._find_lists(a) & self._find_lists(b) for a in ours for b in theirs)
        return ours is not theirs and any(lists)

    def _read_lists(self, key: str) -> set[object]:
        """Give the lists of different people that have a name: a TA's pair, a roster, an LMS's ids."""
        person = self.people[key]
        lists: set[object] = {pair for pair in self._apart if key in pair}
        if person.lms_id:
            lms = find_lms(person.lms)
            weeks = list_weeks(self.book, key) if lms.ids_per_assignment else {""}
            lists |= {(lms.name, lms.is_anonymous(person.lms_id), week) for week in weeks}
        elif key in self._on_roster and not person.lms:
            lists.add("roster")
        return lists

    def may_share(self, alias: str, *keys: str) -> bool:
        """Numbers of two kinds can agree by chance, so there the two names must bear it out."""
        one, other = (self.people[key] for key in keys)
        unnamed = any(person.name in (person.key, person.lms_id) for person in (one, other))
        return not alias.isdigit() or unnamed or look_alike(one.name, other.name)


def join_names(book: Gradebook) -> set[tuple[str, str]]:
    """Work out which student each name is. Give the pairs that an alias leaves in doubt."""
    book.run("DELETE FROM decisions WHERE kind = 'match'")
    students = _Students(book)
    for join in book.decisions("kind = 'join'"):
        students.join(join.student, join.value)
    holders: dict[str, list[str]] = defaultdict(list)
    for alias, key in book.run("SELECT alias, person FROM aliases"):
        holders[alias].append(key)
    for alias, keys in holders.items():
        if len(keys) < MOST_PAIRED and not any(starmap(students.are_two, combinations(keys, 2))):
            for key in keys[1:]:
                if students.may_share(alias, keys[0], key):
                    students.match(keys[0], key)
    listed = {students.student[key] for keys in holders.values() for key in keys}
    doubts = set()
    for person in students.people.values() if holders else ():
        own = students.student[person.key]
        if own in listed and not person.lms:
            continue
        # Each other student whom this name points to, and whether that is sure.
        found = {
            students.student[key]: students.may_share(alias, person.key, key)
            or find_lms(person.lms).portable_ids
            for alias in _guess_aliases(person, holders)
            for key in holders[alias]
            if students.student[key] != own and not students.are_two(person.key, key)
        }
        if len(sure := [student for student in found if found[student]]) == 1:
            students.match(person.key, sure[0])
        else:
            doubts |= {(own, student) for student in found}
    changed = students.student.items() - book.run("SELECT key, student FROM people").fetchall()
    book.database.executemany("UPDATE people SET student = ?2 WHERE key = ?1", sorted(changed))
    return doubts


def _guess_aliases(person: Person, known: Collection[str]) -> list[str]:
    """Give the known aliases that a download's id or a folder's name is, or else ends with."""
    if person.lms and find_lms(person.lms).ids_per_assignment:
        return []
    whole = simplify_id(person.lms_id or person.key)
    if whole in known or person.lms:
        return [whole] if whole in known else []
    endings = (whole[gap.end() :] for gap in re.finditer(r"[-_ ]", whole))
    return [ending for ending in endings if ending in known and not ending.isdigit()]


def find_namesakes(book: Gradebook, doubts: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Give the pairs of students who may be one person, until a TA decides."""
    students, pairs = book.students(), set(doubts)
    on_roster = set(book.fetch_column("SELECT student FROM people WHERE on_roster"))
    alike: dict[str, list[str]] = defaultdict(list)
    for key, student in students.items():
        for name in {bare(student.name), bare(key)}:
            alike[name].append(key)
        others = _find_other_weeks(book, student) if student.lms else _find_named_in(book, student)
        pairs |= {(key, other.key) for other in others if other.key != key}
    for keys in alike.values():
        # A name that very many have is a file's, such as `hw`, and each pair would be too many.
        for pair in pairwise(keys) if len(keys) > MOST_PAIRED else combinations(keys, 2):
            # An LMS's ids tell its own students apart, and so does a roster.
            if not all(students[key].lms for key in pair) and not on_roster.issuperset(pair):
                pairs.add(pair)
    decisions = book.decisions("kind IN ('apart', 'split')")
    decided = {frozenset((made.student, made.value or made.subject)) for made in decisions}
    undecided = (pair for pair in set(map(frozenset, pairs)) - decided if pair <= students.keys())
    return sorted((min(pair), max(pair)) for pair in undecided)


def _find_named_in(book: Gradebook, plain: Person) -> list[Person]:
    """Give the LMS's students whose id a plain file has as its name, or whose key it starts with."""
    if plain.name.isdigit():
        numbered = book.find_people("lms_id = ?", plain.name)
        return [other for other in numbered if not find_lms(other.lms).ids_per_assignment]
    starts = (plain.name[: number.end()] for number in re.finditer(r"_\d+(?=\D)", plain.name))
    return [other for other in map(book.person, starts) if other and other.lms]


def _find_other_weeks(book: Gradebook, student: Person) -> list[Person]:
    """Give the namesakes who may own some of this student's work, where ids change each week."""
    if not find_lms(student.lms).ids_per_assignment:
        return []
    query = "SELECT assignment FROM submissions WHERE student = ? AND counts"
    weeks = {name for person in book.known_as(student.key) for name in list_weeks(book, person.key)}
    elsewhere = set(book.fetch_column(query, student.key)) - weeks
    namesakes = book.named(student.name) if weeks and elsewhere else []
    return [other for other in namesakes if elsewhere & list_weeks(book, other.key)]


def find_shared_names(book: Gradebook) -> Iterator[tuple[Attempt, Attempt]]:
    """Give the pairs of attempts that may be two people's, until a TA decides.

    They have one plain name, and are different work on one assignment from two places.
    """
    decisions = book.decisions("kind IN ('together', 'split')")
    decided = {(made.student, made.subject): made.kind for made in decisions}
    query = """SELECT key FROM people WHERE lms = '' AND listed AND NOT on_roster
        AND (SELECT count(*) FROM attempts WHERE attempts.student = key) > 1"""
    for student in book.fetch_column(query):
        first: dict[str, Attempt] = {}
        digests, settled = set(), set()
        for attempt in sorted(
            book.attempts(student), key=lambda one: (one.first_seen_at, one.added_at)
        ):
            decision = decided.get((student, attempt.place))
            if attempt.problem or decision == "split":
                continue
            earlier = first.setdefault(attempt.assignment, attempt)
            # A folder that has moved brings the same files again.
            if decision or (attempt.assignment, attempt.digest) in digests:
                settled.add(attempt.place)
            digests.add((attempt.assignment, attempt.digest))
            if attempt.place not in (earlier.place, *settled):
                settled.add(attempt.place)
                yield earlier, attempt
