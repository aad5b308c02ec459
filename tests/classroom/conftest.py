import time
from pathlib import Path

import pytest

from autograder.classroom.intake.class_zip import Zips
from autograder.classroom.intake.hand_ins import hand_ins
from autograder.classroom.intake.surveys import survey_all
from autograder.classroom.plan import PolicyOptions, plan
from autograder.classroom.results.store import open_store
from autograder.course.assignments import Course
from tests.classroom.small_course import smac, write_course


@pytest.fixture(scope="session")
def small_course(tmp_path_factory) -> Path:
    root = tmp_path_factory.mktemp("course")
    write_course(root)
    smac(root, "build")
    return root


@pytest.fixture
def take_in(small_course, tmp_path):
    """All of a run but the grading: gives the submissions that count, and the files' records."""
    course, out = Course(small_course), tmp_path / "results"
    out.mkdir()

    def run(*paths, due="", groups=(), out=out):
        found = hand_ins(paths, out, course, Zips(tmp_path))
        with open_store(out, create=True) as store:
            surveyed = zip(found, survey_all(found, course, store, 1, on_new=bool), strict=True)
            plan(list(surveyed), course, store, PolicyOptions(due, tuple(groups)), time.time())
            store.commit()
            submissions = {(each.student, each.assignment): each for each, _ in store.results()}
            return submissions, list(store.files())

    return run
