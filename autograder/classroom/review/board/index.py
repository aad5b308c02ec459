"""The class as queues, counts and sorted lists, which change one sheet at a time."""

import unicodedata
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from autograder.classroom.pages.anonymous import alias, code_name
from autograder.classroom.results.attention import Concern
from autograder.classroom.review.board.queues import Queue
from autograder.classroom.review.board.rows import (
    DoubtTopic,
    QuestionTopic,
    SheetRow,
    Topic,
    digest,
)

# A student and an assignment.
SheetKey = tuple[str, str]
NO_ROW = SheetRow((), (), (), 0)


class ClassIndex:
    def __init__(self) -> None:
        self.rows: dict[SheetKey, SheetRow] = {}
        self.queues: dict[str, Queue] = {}
        self.blank: Counter[QuestionTopic] = Counter()
        # By kind, each in the order in which they came.
        self.concerns: dict[str, dict[Concern, None]] = defaultdict(dict)
        # By assignment and whether names are hidden: what to sort by, the student, what to search.
        self.lists: dict[tuple[str, bool], list[tuple[str, str, str]]] = defaultdict(list)
        # The sheets that may show the marks of this student and assignment.
        self.heirs: dict[SheetKey, set[SheetKey]] = {}
        # It rises with every change, so that an open page can tell when to look again.
        self.version = 0
        self._other_concerns: list[Concern] = []

    def queue(self, topic: Topic) -> Queue:
        if (key := digest(topic)) not in self.queues:
            self.queues[key] = Queue(topic)
        return self.queues[key]

    def doubts(self) -> list[Queue]:
        """Those that hold up the most come first."""
        found = [q for q in self.queues.values() if isinstance(q.topic, DoubtTopic) and q.entries]
        return sorted(found, key=lambda queue: -queue.left)

    def search(self, assignment: str, words: str, *, hidden: bool) -> list[tuple[str, str, str]]:
        """The students whose label has each word, whatever its case and accents."""
        listed = self.lists[assignment, hidden]
        for word in _searchable(words).split():
            listed = [each for each in listed if word in each[2]]
        return listed

    def put(self, key: SheetKey, row: SheetRow | None) -> None:
        before = self.rows.get(key)
        if row == before:
            return
        self.version += 1
        if row is None or before is None:
            self._list(*key, present=row is not None)
        old, new = before or NO_ROW, row or NO_ROW
        if new.handed_in_by:
            self.heirs.setdefault((new.handed_in_by, key[1]), set()).add(key)
        gone = {(each.topic, each.key): each for each in old.entries}
        queued = []
        for entry in new.entries:
            if (was := gone.pop((entry.topic, entry.key), None)) != entry:
                self.queue(entry.topic).change(was, entry)
            queued.append(was if was and was == entry else entry)
        if row is None:
            del self.rows[key]
        else:
            self.rows[key] = replace(row, entries=tuple(queued))
        for entry in gone.values():
            self.queue(entry.topic).change(entry, None)
        self.blank.subtract(old.blank)
        self.blank.update(new.blank)
        self._swap_concerns(old.concerns, new.concerns)

    def put_other_concerns(self, concerns: list[Concern]) -> None:
        """Those about files and people, which belong to no sheet."""
        self._swap_concerns(self._other_concerns, concerns)
        self._other_concerns = concerns
        self.version += 1

    def _swap_concerns(self, old: Iterable[Concern], new: Iterable[Concern]) -> None:
        kept = dict.fromkeys(new)
        for concern in old:
            if concern not in kept:
                self.concerns[concern.kind].pop(concern, None)
        for concern in kept:
            self.concerns[concern.kind][concern] = None

    def _list(self, student: str, assignment: str, *, present: bool) -> None:
        for hidden, order in ((False, student.casefold()), (True, code_name(student))):
            listed = self.lists[assignment, hidden]
            if present:
                insort(listed, (order, student, _searchable(alias(student) if hidden else student)))
            else:
                del listed[bisect_left(listed, (order, student))]


def _searchable(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
