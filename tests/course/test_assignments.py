import shutil

import pytest

from autograder.course.assignments import Course

FILES = {
    "lab/hidden.py": "TABLE = Path(__file__).parents[1] / 'named' / 'table.csv'",
    "lab/data/own.csv": "1",
    "_shared/deep/sizes.json": "1",
    "common.py": "1",
    "named/table.csv": "1",
    "other/table.csv": "1",
    "syllabus.md": "1",
}


@pytest.fixture
def root(tmp_path):
    for name, text in FILES.items():
        path = tmp_path / "course" / "solutions" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "course"


def key(root):
    return Course(root).own["lab"].fingerprint


@pytest.mark.parametrize("name", FILES)
def test_the_key_changes_with_what_checks_can_read_and_nothing_else(root, name):
    before = key(root)
    (root / "solutions" / name).write_text(FILES[name] + "0")
    assert (key(root) == before) == name.startswith(("other", "syllabus"))


def test_the_key_follows_links_and_survives_a_move(root, tmp_path):
    (tmp_path / "big").mkdir()
    (root / "solutions/lab/data/big").symlink_to(tmp_path / "big")
    before = key(root)
    (tmp_path / "big/table.csv").write_text("1")
    assert (after := key(root)) != before
    assert key(shutil.move(root, tmp_path / "moved")) == after


def test_a_course_can_be_narrowed_to_one_assignment(root):
    assert list(Course(root).only("other").assignments) == ["other"]
