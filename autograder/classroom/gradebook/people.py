"""Say who is who, without ever taking two students for one.

A person is a name that work or a list came under. Names are one student if a TA has joined them, or
if an alias shows it. Where neither is so and they look alike, the TA is asked.
"""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, count, pairwise
from pathlib import PurePath
from sqlite3 import Row

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import Attempt, Decision, Person
from autograder.classroom.lms.downloads import find_lms
from autograder.classroom.lms.facts import Identity, bare, folded, look_alike, simplify_id

LONGEST_FOLDER_BYTES = 120
# A name or alias that more have is no one's own, as with `hw`, and each pair would be too many.
MOST_PAIRED = 30
# For each assignment, the digests of a student's notebooks.
Notebooks = dict[str, set[str]]


def save_person(book: Gradebook, person: Person) -> None:
    """Add a person, or bring their name and id up to date. A new one is given a folder."""
    key = person.key
    if not book.find("people", key=key):
        folder = person.folder or _choose_folder(book, key)
        book.save("people", **vars(person) | {"folder": folder}, folded=folded(folder), student=key)
    facts = {"name": person.name, "lms": person.lms, "lms_id": person.lms_id}
    book.update("people", facts | {"bare": bare(person.name)}, key=key)


def _choose_folder(book: Gradebook, key: str) -> str:
    """Give the key itself, unless some file system would refuse it or take it for another."""
    safe = re.sub(r'[\x00-\x1f/\\:*?"<>|]|^[. ]|[. ]$', "_", key)
    safe = safe.encode()[:LONGEST_FOLDER_BYTES].decode(errors="ignore")
    if safe == key and not book.find("people", folded=folded(key)):
        return key
    return f"{safe}-{hashlib.sha256(key.encode()).hexdigest()[:8]}"


def enrol_name(book: Gradebook, key: str, name: str = "") -> None:
    """Add a person who is known by no LMS, unless this key is there."""
    if book.person(key) is None:
        save_person(book, Person(key, name or key))


def enrol_from_lms(
    book: Gradebook, identity: Identity, weeks: Collection[str], groups: Collection[str]
) -> str:
    """Give the key of whoever has this LMS's id, so that a new name is no matter.

    `weeks` are the assignments that it came with, and `groups` are the bare names of the groups.
    """
    lms = find_lms(identity.lms)
    is_group = bare(identity.name) in groups
    same_id = book.people("lms = ? AND lms_id = ? AND lms_id != ''", lms.name, identity.lms_id)
    for known in sorted(same_id.values(), key=lambda person: person.key != identity.key):
        if lms.ids_per_assignment and known.key != identity.key:
            is_other_week = list_weeks(book, known.key).isdisjoint(weeks)
            if is_other_week or is_group != (bare(known.name) in groups):
                continue
        # A list spells a name better than a download, which may even give the group's.
        if not (is_group or book.find("aliases", person=known.key)):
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
    listed = {row["assignment"] for row in book.find("enrolments", person=key)}
    sent = (attempt for attempt in book.attempts(student=key) if attempt.lms)
    return listed.union(*(attempt.download_for or [attempt.assignment] for attempt in sent))


def enrol_list(
    book: Gradebook, entries: Sequence[Identity], weeks: Collection[str], groups: Collection[str]
) -> list[str]:
    """Store a list of the class, with its names, aliases and sections, and give each entry's key."""
    aliases = {identity: _list_aliases(identity) for identity in entries}
    # A student may have a row for each section.
    rows = Counter(alias for own in set(map(frozenset, aliases.values())) for alias in own)
    keys = {}
    for identity, own in aliases.items():
        if identity.lms:
            key = enrol_from_lms(book, identity, weeks, groups)
        else:
            key = _find_listed(book, identity, {alias for alias in own if rows[alias] == 1})
            enrol_name(book, key, identity.name)
        if (known := book.people("key = ?", key)[key]).lms == identity.lms and identity.name != key:
            save_person(book, replace(known, name=identity.name))
        if identity.section:
            book.update("people", {"section": identity.section}, key=key)
        keys[identity] = key
    # A corrected list may give an alias to another of its students.
    query = """DELETE FROM aliases WHERE +alias IN (SELECT value FROM json_each(?))
        AND person IN (SELECT value FROM json_each(?))"""
    book.run(query, json.dumps(list(rows)), json.dumps(list(keys.values())))
    for identity, own in aliases.items():
        for alias in own:
            book.save("aliases", alias=alias, person=keys[identity])
    return [keys[identity] for identity in entries]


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
    named = [alias for alias in own_aliases if not alias.isdigit()]
    for key in (identity.key, *(key for key in identity.aliases if simplify_id(key) in named)):
        if book.person(key):
            return key
    query = "SELECT key FROM aliases JOIN people ON key = person WHERE alias = ? AND lms = ''"
    earlier = {key for alias in named for (key,) in book.run(query, alias)}
    return earlier.pop() if len(earlier) == 1 else identity.key


def enrol_places(book: Gradebook, name: str, places: Mapping[str, Notebooks]) -> dict[str, str]:
    """Give the key for each plain folder or zip in which one run found this name.

    Where two of them hold different work on one assignment, nothing says that they are from one
    person, so each gets a key of its own. A place keeps its key from run to run.
    """
    known = book.person(name)
    if known and (known.lms or book.aliases(name)):
        return dict.fromkeys(places, name)
    namesakes = [one.key for one in book.named(name) if one.name == name and not one.lms]
    earlier = [attempt for key in namesakes for attempt in book.attempts(student=key)]
    keys = {attempt.place: attempt.student for attempt in earlier if attempt.place in places}
    taken: dict[str, Notebooks] = defaultdict(dict)
    for place in sorted(places, key=lambda place: (place not in keys, place)):
        ours = places[place]
        if place not in keys:
            # Whoever has these very files comes first, since their folder may have moved.
            movers = {old.student for old in earlier if old.digest in ours.get(old.assignment, ())}
            free = (key for key in (*sorted(movers), name) if not _clash(taken[key], ours))
            keys[place] = next(free, None) or make_placed_key(book, name, place)
        taken[keys[place]] |= ours
        enrol_name(book, keys[place], name)
    return keys


def _clash(theirs: Notebooks, ours: Notebooks) -> bool:
    return any(not ours[name] <= theirs[name] for name in ours.keys() & theirs.keys())


def make_placed_key(book: Gradebook, name: str, place: str) -> str:
    """Give the first free key of `alex (submissions)`, `alex (b-submissions)` and so on."""
    parts = PurePath(place).parts[1:]
    keys = (f"{name} ({'-'.join(parts[-n:]) if n <= len(parts) else n})" for n in count(1))
    in_use = """SELECT 1 FROM attempts WHERE student = ?1
        UNION SELECT 1 FROM decisions WHERE ?1 IN (student, subject, value)
        UNION SELECT 1 FROM people WHERE key = ?1 AND (lms != '' OR on_roster OR listed)"""
    return next(key for key in keys if not book.fetch_value(in_use, key))


class _Students:
    """The names that are one student so far. Each set goes by the key of one of them."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._find_lists = cache(self._read_lists)
        self.people = {row["key"]: row for row in book.run("SELECT rowid, * FROM people")}
        self.of = {key: key for key in self.people}
        self.names = {key: [key] for key in self.people}
        self._apart = [(made.student, made.subject) for made in book.decisions("apart")]

    def join(self, goes: str, stays: str) -> None:
        if (goes := self.of[goes]) != (stays := self.of[stays]):
            self.of.update(dict.fromkeys(self.names[goes], stays))
            self.names[stays] += self.names.pop(goes)

    def rank(self, key: str) -> tuple[bool, bool, int]:
        """An LMS's name stays before a roster's, and that before a folder's; then the oldest."""
        person = self.people[key]
        is_unofficial = not person["lms"] or find_lms(person["lms"]).is_anonymous(person["lms_id"])
        return is_unofficial, not person["on_roster"], person["rowid"]

    def hold_two(self, keys: Iterable[str]) -> bool:
        """Whether some list has an entry for each of two of these students."""
        students = (self.names[student] for student in {self.of[key] for key in keys})
        lists = [set().union(*map(self._find_lists, names)) for names in students]
        return any(ours & theirs for ours, theirs in combinations(lists, 2))

    def _read_lists(self, key: str) -> set[object]:
        """Give the lists of different people that have a name: a TA's pair, a roster, an LMS's ids."""
        person, lms = self.people[key], find_lms(self.people[key]["lms"])
        lists: set[object] = {pair for pair in self._apart if key in pair}
        if person["lms_id"]:
            weeks = list_weeks(self._book, key) if lms.ids_per_assignment else {""}
            return lists | {(lms.name, lms.is_anonymous(person["lms_id"]), week) for week in weeks}
        return lists | {"roster"} if person["on_roster"] and not lms.name else lists


def join_names(book: Gradebook) -> set[tuple[str, str]]:
    """Work out which student each name is. Give the pairs that an alias leaves in doubt.

    A name is joined to all who surely have one of its aliases, unless two of those are two people.
    """
    book.delete("decisions", kind="match")
    students = _Students(book)
    doubts = set()
    for made in book.decisions("join"):
        students.join(made.student, made.value)
    listed, holders = defaultdict(list), defaultdict(list)
    for alias, key in book.run("SELECT alias, person FROM aliases"):
        listed[key].append(alias)
        holders[alias].append(key)
    # The listed names come first, since a guess may point to several that prove to be one.
    for key in sorted(students.people, key=lambda key: key not in listed) if holders else ():
        own, person = students.of[key], students.people[key]
        may_guess = person["lms"] or listed.keys().isdisjoint(students.names[own])
        guessed = _guess_aliases(person, holders) if may_guess else []
        found, sure = set(), set()
        for alias in listed.get(key, []) + guessed:
            others = holders[alias] if len(holders[alias]) < MOST_PAIRED else []
            agreeing = [one for one in others if _may_share(alias, person, students.people[one])]
            if not students.hold_two([own, *agreeing]):
                sure |= {students.of[one] for one in agreeing} - {own}
            found |= {students.of[one] for one in others if not students.hold_two([own, one])}
        if not sure or students.hold_two(sure):
            doubts |= {(own, other) for other in found - {own}}
            continue
        stays, *others = sorted({own, *sure}, key=students.rank)
        for goes in others:
            book.save("decisions", **vars(Decision("match", goes, value=stays)))
            students.join(goes, stays)
    for key, student in students.of.items():
        if student != students.people[key]["student"]:
            book.update("people", {"student": student}, key=key)
    return doubts


def _guess_aliases(person: Row, known: Collection[str]) -> list[str]:
    """Give the known aliases that a download's id or a folder's name is, or else ends with."""
    whole = simplify_id(person["lms_id"] or person["key"])
    if whole in known or person["lms"]:
        return [whole] if whole in known and not find_lms(person["lms"]).ids_per_assignment else []
    endings = (whole[gap.end() :] for gap in re.finditer(r"[-_ ]", whole))
    return [ending for ending in endings if ending in known and not ending.isdigit()]


def _may_share(alias: str, one: Row, other: Row) -> bool:
    """Numbers of two kinds can agree by chance, so there the two names must bear it out."""
    unnamed = any(person["name"] in (person["key"], person["lms_id"]) for person in (one, other))
    is_portable = find_lms(one["lms"]).portable_ids and alias == simplify_id(one["lms_id"])
    return not alias.isdigit() or unnamed or is_portable or look_alike(one["name"], other["name"])


def find_namesakes(book: Gradebook, doubts: Iterable[tuple[str, str]]) -> list[list[str]]:
    """Give the pairs of students who may be one person, until a TA decides."""
    students, pairs = book.people("listed"), set(doubts)
    on_roster = {row["student"] for row in book.find("people", on_roster=True)}
    lasting = (one for one in students.values() if not find_lms(one.lms).ids_per_assignment)
    by_id = {student.lms_id: student.key for student in lasting}
    alike: dict[str, list[str]] = defaultdict(list)
    for key, student in students.items():
        for name in {bare(student.name), bare(key)}:
            alike[name].append(key)
        if not student.lms:
            # A plain file may be named with an id alone, or with a key and more.
            for number in re.finditer(r"\d+", student.name):
                start = student.name[: number.end()]
                if (other := students.get(by_id.get(start, start))) and other.lms:
                    pairs.add((key, other.key))
        elif find_lms(student.lms).ids_per_assignment:
            pairs |= {(key, other) for other in _find_in_other_weeks(book, student)}
    for keys in alike.values():
        for pair in pairwise(keys) if len(keys) > MOST_PAIRED else combinations(keys, 2):
            # An LMS's ids tell its own students apart, and so does a roster.
            if not all(students[key].lms for key in pair) and not on_roster.issuperset(pair):
                pairs.add(pair)
    decisions = book.decisions("apart", "split")
    decided = {frozenset((made.student, made.value or made.subject)) for made in decisions}
    undecided = set(map(frozenset, pairs)) - decided
    return sorted(sorted(pair) for pair in undecided if pair <= students.keys())


def _find_in_other_weeks(book: Gradebook, student: Person) -> set[str]:
    """Give the namesakes in those weeks' downloads where this student has work, but is not listed."""
    weeks = {name for one in book.known_as(student.key) for name in list_weeks(book, one.key)}
    graded = {row["assignment"] for row in book.find("submissions", student=student.key, counts=1)}
    namesakes = book.named(student.name) if weeks and graded - weeks else []
    return {other.key for other in namesakes if (graded - weeks) & list_weeks(book, other.key)}


def find_shared_names(book: Gradebook) -> Iterator[tuple[Attempt, Attempt]]:
    """Give the pairs of attempts that may be two people's, until a TA decides.

    They have one plain name, and are different work on one assignment from two places.
    """
    decided = {(one.student, one.subject): one.kind for one in book.decisions("together", "split")}
    query = """SELECT key FROM people WHERE lms = '' AND listed AND NOT on_roster
        AND (SELECT count(*) FROM attempts WHERE attempts.student = key) > 1"""
    for student in book.fetch_column(query):
        first: dict[str, Attempt] = {}
        digests, settled = set(), set()
        own = sorted(book.attempts(student=student), key=lambda a: (a.first_seen_at, a.added_at))
        for attempt in own:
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
