"""A term's runs in this process. All students are made up."""

import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from autograder.classroom.intake.class_zip import Zips
from autograder.classroom.intake.hand_ins import hand_ins
from autograder.classroom.intake.surveys import survey_all
from autograder.classroom.plan import PolicyOptions, plan, waiting_work
from autograder.classroom.results.attention import file_concerns
from autograder.classroom.results.sheets import sheets
from autograder.classroom.results.store import open_store, pack
from autograder.classroom.term.catching_up import settle_graded
from autograder.course.assignments import Course
from autograder.grading.result import QuestionResult, Result
from tests.classroom.small_course import worked, write_files, zipped


@dataclass
class Folder:
    """All of `smac grade` but running the notebooks: one made by `work(3)` gets 3 points of 10."""

    course: Course
    top: Path
    name: str = "results"

    @property
    def out(self):
        return self.top / self.name

    def work(self, points, assignment="doubling", note=""):
        return worked(self.course.root, assignment, extra=f"points = {points} # {note}")

    def zip(self, name, files, day=1):
        return write_files(self.top, {name: zipped(files, (2026, 3, day, 12, 0, 0))}) / name

    def plain(self, name, files):
        return write_files(self.top / name, files)

    def policy(self, text):
        write_files(self.out, {"policy.yaml": text})

    def store(self):
        return open_store(self.out)

    def grade(self, *paths, due="", groups=()):
        self.out.mkdir(exist_ok=True)
        found = hand_ins(paths, self.out, self.course, Zips(self.top))
        with open_store(self.out, create=True) as store:
            findings = survey_all(found, self.course, store, 1, on_new=bool)
            surveyed = list(zip(found, findings, strict=True))
            plan(surveyed, self.course, store, PolicyOptions(due, tuple(groups)), time.time())
            waiting = waiting_work(store, self.course, None, unconfined=False)
            for each in waiting:
                data = store.archive.read(store.archive.attempt(each.id).digest)
                points = int(data.partition(b"points = ")[2][:2] or 0)
                result = Result(
                    each.assignment, (QuestionResult("q", 10, points, "partial", ""),), ""
                )
                fingerprint = store.assignments()[each.assignment].fingerprint
                store.archive.save_result(each.work, fingerprint, pack(result), unconfined=False)
            store.commit()
            self.changes = settle_graded(store, {each.student for each in waiting})
        return self.totals()

    def totals(self, assignment="doubling"):
        with self.store() as store:
            return {it.student.key: it.total for it in sheets(store, assignment=assignment)}

    def submissions(self):
        with self.store() as store:
            return {(it.student, it.assignment): it for it, _ in store.results()}

    def concerns(self):
        with self.store() as store:
            return [(each.kind, each.student) for each in file_concerns(store)]


@pytest.fixture(scope="session")
def loaded_course(small_course):
    return Course(small_course)


@pytest.fixture
def folder(loaded_course, tmp_path):
    return Folder(loaded_course, tmp_path)
