"""Keep the index true while marks are given and while `smac grade` changes the results."""

import logging
import sqlite3
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Collection, Iterator, Set
from contextlib import contextmanager
from pathlib import Path

from autograder.classroom.pages.anonymous import code_name
from autograder.classroom.results.attention import file_concerns
from autograder.classroom.results.marks import MarkBook, open_marks
from autograder.classroom.results.marks.scheme import follow_masters
from autograder.classroom.results.records import AssignmentInfo, Person
from autograder.classroom.results.sheets import Sheet, sheets, some_sheets
from autograder.classroom.results.store import FILE_NAME, Store, open_store
from autograder.classroom.review.board.index import ClassIndex, SheetKey
from autograder.classroom.review.board.queues import Group, Holds
from autograder.classroom.review.board.rows import row_of
from autograder.classroom.review.names import NameFilter
from autograder.classroom.review.publisher import Publisher
from autograder.classroom.term.catching_up import settle_marked
from autograder.classroom.term.namesakes import MaybeOne, MaybeTwo, namesakes

log = logging.getLogger(__name__)
# Up to this many sheets are read again while the page waits. More are read in the background.
FEW_SHEETS = 300
# Reading in the background rests this many times as long as it works.
REST = 2


class Board:
    def __init__(self, folder: Path, publisher: Publisher) -> None:
        self.folder, self._publisher = folder, publisher
        self.holds = Holds()
        self.assignments: dict[str, AssignmentInfo] = {}
        # By code name.
        self.students: dict[str, Person] = {}
        # By student: the open questions about who they are.
        self.namesakes: dict[str, list[MaybeOne | MaybeTwo]] = {}
        # One for all requests, since it learns every classmate's name.
        self.hiding = NameFilter(True, folder)
        self._index = ClassIndex()
        self._lock = threading.RLock()
        self._reading = False
        with open_marks(folder) as book:
            self._last_mark = book.last_change()
        with open_store(folder):
            self._watch = sqlite3.connect(folder / FILE_NAME, check_same_thread=False)
        weakref.finalize(self, self._watch.close)
        self._results = self.results_version()
        self._read_all()
        for queue in self._index.queues.values():
            queue.put_largest_first()

    @property
    def version(self) -> int:
        return self._index.version

    def results_version(self) -> object:
        """It changes whenever the stored results do, and not with a mark."""
        with self._lock:
            return self._watch.execute("PRAGMA data_version").fetchone()

    @contextmanager
    def current(self) -> Iterator[ClassIndex]:
        """The index with every mark in it, for one thread at a time."""
        with self._lock:
            if not self._reading and (version := self.results_version()) != self._results:
                if len(self._index.rows) <= FEW_SHEETS:
                    self._read_all()
                    self._results = version
                else:
                    self._reading = True
                    threading.Thread(target=self._read_aside, args=[version], daemon=True).start()
            self._follow_marks()
            yield self._index

    def read_again(self, keys: Collection[SheetKey]) -> None:
        with self._lock, open_store(self.folder) as store:
            found = self.sheets(store, keys)
            for key in keys:
                self._index.put(key, row_of(found[key]) if key in found else None)
            self.students |= {code_name(key[0]): sheet.student for key, sheet in found.items()}

    def follow_decision(self, students: Collection[str]) -> None:
        """These students show it at once, however long the whole class takes to read."""
        with open_store(self.folder) as store:
            self._read_people(store)
        self.read_again([(student, name) for student in students for name in self.assignments])
        self._publisher.follow()

    def sheets(self, store: Store, keys: Collection[SheetKey]) -> dict[SheetKey, Sheet]:
        """Those of these sheets that are there, as they now stand."""
        return {_key(sheet): sheet for sheet in some_sheets(store, keys)}

    def is_exact(self, book: MarkBook) -> bool:
        """Whether the index has every mark in this book, and the results as they are now."""
        return (self._last_mark, self._results) == (book.last_change(), self.results_version())

    def follow_shared(self, members: Group, seen: str, marked: bool, change: int) -> None:
        """Take in a shared mark without reading its members' sheets. `change` is its last one."""
        entries = list(members.values())
        self._index.queue(entries[0].topic).mark_alike(members, seen, marked)
        self._index.version += 1
        self._follow_marks({each.key[:2] for each in entries}, change)

    def _follow_marks(self, known: Set[SheetKey] = frozenset(), known_until: int = 0) -> None:
        with open_marks(self.folder) as book:
            last, changed = book.last_change(), book.changed_since(self._last_mark)
            unread = changed - known | book.changed_since(known_until) if known else changed
        heirs = {it for key in self._index.heirs.keys() & changed for it in self._index.heirs[key]}
        if changed := changed | heirs:
            with open_store(self.folder) as store:
                settle_marked(store, changed)
            self.read_again(unread | heirs)
            self._publisher.follow(*(student for student, _ in changed))
        self._last_mark = last

    def _read_aside(self, version: object) -> None:
        start = time.monotonic()
        try:
            self._read_all()
            self._results = version
        except Exception:  # the next request tries again
            log.warning("The results could not be read again", exc_info=True)
        time.sleep(REST * (time.monotonic() - start))
        self._reading = False

    def _read_all(self) -> None:
        log.info("Reading the results in %s", self.folder)
        with open_store(self.folder) as store:
            assignments = store.assignments()
            with open_marks(self.folder, write=True) as book:
                last = book.last_change()
                follow_masters(book, assignments.values())
            rows = {_key(sheet): row_of(sheet) for sheet in sheets(store)}
            self._read_people(store)
        with self._lock:
            self.assignments = assignments
            for key in [*rows, *(self._index.rows.keys() - rows.keys())]:
                self._index.put(key, rows.get(key))
            # Marks given while this was being read are followed once more.
            self._last_mark = min(self._last_mark, last)

    def _read_people(self, store: Store) -> None:
        students = {code_name(key): who for key, who in store.students(unlisted=True).items()}
        concerns, questions = list(file_concerns(store)), defaultdict(list)
        for each in namesakes(store):
            for key in (each.student, each.other) if isinstance(each, MaybeOne) else [each.student]:
                questions[key].append(each)
        with self._lock:
            if students != self.students:
                self.hiding = NameFilter(True, self.folder)
            self.students, self.namesakes = students, dict(questions)
            self._index.put_other_concerns(concerns)


def _key(sheet: Sheet) -> SheetKey:
    return sheet.student.key, sheet.assignment.name
