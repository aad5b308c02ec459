"""The keys of a master: files, practice, bonus, hints and hand-marked code."""

import shutil

import pytest
from typer.testing import CliRunner

from autograder.cli import app
from autograder.course.master import read_master
from autograder.errors import UserError
from tests.authoring.draft import ANSWER, EXAMPLE, snapshot

RUBRIC = "manual: true\nrubric: [{points: 0.5, text: Readable}]"


def questions(draft):
    return {each.name: each for each in read_master(draft.master).questions}


def listing(draft, entries, **files):
    draft.edit("teaches:", f"files: [{entries}]\nteaches:")
    for name, text in files.items():
        (draft.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (draft.folder / name).write_text(text)


@pytest.mark.parametrize(
    ("lines", "at", "saying"),
    [
        ("points: true", "points: true", "must be a number"),
        ("points: .nan", ".nan", "must be a number"),
        ("points: -1", "-1", "must be a number"),
        ("points: ", "points: \n", "must be a number"),
        ("points: 0\nbonus: true", "bonus", "needs `points` above 0"),
        ("bonus: 2", "bonus", "true or false"),
        ("hint: [a, b]", "hint", "takes text"),
        ("hint: 2027-13-45", "# BEGIN QUESTION\nname: mid", "not valid YAML"),
        ("7: 1", "7: 1", "`7` is not one of"),
        ("manual: true\nrubric: [{points: 1}]", "rubric", "takes a list"),
        ("manual: true\nrubric: [{points: 3, text: a}]", "rubric", "must add up"),
        ("rubric:\n- points: 1\n  points: 2", "- points", "given twice"),
    ],
)
def test_a_bad_setting_is_named_in_plain_words_at_its_line(draft, lines, at, saying):
    draft.edit("points: 2", lines)
    line = draft.master.read_text().partition(at)[0].count("\n") + 1
    with pytest.raises(UserError, match=rf"demo\.md:{line}: .*{saying}"):
        read_master(draft.master)


def test_empty_keys_and_words_that_look_like_numbers_are_taken_as_meant(draft):
    draft.edit("teaches: A quick way to find the centre of some numbers", "teaches: 1970\nfiles:")
    draft.edit("files:", "files:\norder:\nlimits:\n  call_seconds: 2.5")
    master = read_master(draft.master)
    assert (master.teaches, master.files, master.order) == ("1970", {}, None)
    assert master.limits.call_seconds == 2.5


def test_modules_and_folders_reach_students_and_go_when_no_longer_listed(draft):
    listing(draft, "tools.py, maps", **{"tools.py": "x = 1\nx == 1\n", "maps/a/b.txt": "b"})
    draft.edit(EXAMPLE, "import tools\nprint(tools.x, open('maps/a/b.txt').read())")
    assert {"tools.py", "maps/a/b.txt"} <= set(draft.build())
    draft.edit("tools.py, maps", "tools.py")
    draft.edit(", open('maps/a/b.txt').read()", "")
    draft.build("demo")
    assert "maps/a/b.txt" not in snapshot(draft.built)


@pytest.mark.parametrize(
    "entry",
    [
        *("hidden.py", "./public.py", "reference.py", "answers.py", "demo.md", ".", "README.md"),
        *("../demo/hidden.py", "/data/a.csv", r"C:\a.csv", r"data\..\hidden.py", "selfcheck/a.py"),
        *("data/link.txt", "outside.txt", "__pycache__/reference.pyc", "''"),
    ],
)
def test_no_file_of_the_staff_or_from_outside_can_be_listed(draft, entry):
    made = ("README.md", "selfcheck/a.py", "data/a.csv", "__pycache__/reference.pyc", "../a.txt")
    listing(draft, entry, **dict.fromkeys(made, ""))
    (draft.folder / "data/link.txt").symlink_to(draft.folder / "hidden.py")
    (draft.folder / "outside.txt").symlink_to(draft.folder / "../a.txt")
    said = draft.refusal()
    assert said.startswith(draft.place("files:"))
    assert "can't go to students" in said or "inside the assignment's folder" in said


@pytest.mark.parametrize("original", ["demo.md", "hidden.py", "reference.py", "answers.py"])
def test_a_copy_of_a_staff_file_is_refused(draft, original):
    listing(draft, "old.bak")
    shutil.copy(draft.folder / original, draft.folder / "old.bak")
    assert "this would leak" in draft.refusal()


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ("import reference", "but not `reference`"),
        ("from smac import coins", "but not `smac`"),
        (f"def f(values):\n{ANSWER.partition('#')[0]}", "also stands in tools.py"),
    ],
)
def test_a_module_holds_no_solution_and_needs_nothing_that_students_lack(draft, text, saying):
    listing(draft, "tools.py", **{"tools.py": text})
    assert saying in draft.refusal()


def test_a_practice_question_needs_no_hidden_check_and_may_show_its_answer(draft):
    draft.edit("points: 2", "points: 0\nhint: Use `min` and `max`.")
    (draft.folder / "hidden.py").unlink()
    draft.edit(
        "    lists =",
        "    expect(student.heights).to_equal([158, 171, 164, 183, 169])\n    lists =",
        "public.py",
    )
    assert b"Use `min` and `max`." in draft.files()["selfcheck/public/demo.py"]


def test_a_rubric_on_code_with_checks_makes_a_second_question(draft):
    draft.edit("points: 2", f"points: 2\nbonus: true\n{RUBRIC}")
    checked, by_hand, _ = questions(draft).values()
    assert (checked.points, checked.written, checked.bonus) == (1.5, False, True)
    assert (by_hand.name, by_hand.points, by_hand.bonus) == ("midrange_by_hand", 0.5, True)
    assert (by_hand.written, by_hand.in_code, by_hand.asked_as) == (True, True, "midrange")
    assert by_hand.model_answer.startswith("````python\ndef midrange")
    assert "SOLUTION" not in by_hand.model_answer
    draft.edit("one_typo", "midrange_by_hand")
    draft.assert_refused("midrange_by_hand", "is the name of the hand-marked part")


def test_checks_of_code_that_is_all_marked_by_hand_are_refused(draft):
    draft.edit("points: 2", "points: 2\nmanual: true")
    draft.assert_refused("@check", "a `rubric` that adds up to less", "hidden.py")


def test_an_empty_course_builds_and_takes_an_assignment(tmp_path, monkeypatch):
    assert CliRunner().invoke(app, ["init", "--empty", str(tmp_path)]).exit_code == 0
    assert [path.name for path in (tmp_path / "solutions").iterdir()] == ["syllabus.md"]
    monkeypatch.chdir(tmp_path)
    for command in ("build", "build --check", "new first", "build"):
        assert CliRunner().invoke(app, command).exit_code == 0, command
    assert "[First](first.ipynb)" in (tmp_path / "assignments/README.md").read_text()
