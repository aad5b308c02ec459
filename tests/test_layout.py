"""The tree stays small enough to read, and the tests follow it."""

from collections import Counter

from autograder.disk import paths_under
from tests.support import ROOT

MOST_MODULES = 12
# These test the library, and what a release left with its users.
UNMIRRORED = {"library", "released"}


def modules(folder):
    return [path for path in paths_under(ROOT / folder) if path.suffix == ".py"]


def test_no_folder_has_more_than_twelve_modules():
    paths = [path for top in ("autograder", "smac", "tests", "benchmarks") for path in modules(top)]
    counts = Counter(path.parent for path in paths)
    assert {folder: count for folder, count in counts.items() if count > MOST_MODULES} == {}


def test_each_folder_of_tests_is_named_for_a_folder_of_the_grader():
    folders = {path.parent.relative_to(ROOT / "tests") for path in modules("tests")}
    mirrored = [folder for folder in folders if UNMIRRORED.isdisjoint(folder.parts)]
    assert [folder for folder in mirrored if not (ROOT / "autograder" / folder).is_dir()] == []
