"""The tests follow the tree of the grader."""

from autograder.disk import paths_under
from tests.support import ROOT

# These test the library, and what a release left with its users.
UNMIRRORED = {"library", "released"}


def modules(folder):
    return [path for path in paths_under(ROOT / folder) if path.suffix == ".py"]


def test_each_folder_of_tests_is_named_for_a_folder_or_module_of_the_grader():
    folders = {path.parent.relative_to(ROOT / "tests") for path in modules("tests")}
    mirrored = [folder for folder in folders if UNMIRRORED.isdisjoint(folder.parts)]
    parts = {
        path.relative_to(ROOT / "autograder").with_suffix("") for path in modules("autograder")
    }
    assert set(mirrored) <= parts | {part.parent for part in parts}
