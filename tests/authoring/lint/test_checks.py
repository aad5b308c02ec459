"""A mistake in a check is reported at its line."""

import pytest

from autograder.authoring.lint import lint_files

PUBLIC, HIDDEN = "public.py", "hidden.py"
LAST = "mistakes=[the_ends])"
DOCSTRING = '    """Right in any order, and for negative numbers and fractions."""\n'


def added(line):
    return HIDDEN, LAST, f"{LAST}\n    {line}", line


def public(line):
    return PUBLIC, "    the_mean =", f"    {line}\n    the_mean =", line


MISTAKES = {
    "syntax": (HIDDEN, "LISTS = [", "LISTS = = [", "LISTS = =", "SyntaxError"),
    "import": (HIDDEN, "from . import reference", "import reference", "import ref", "No module"),
    "no brackets": (HIDDEN, '@check("midrange")', "@check", "@check", "name the question"),
    "other question": (HIDDEN, '@check("midrange")', '@check("mid")', "@check", "not a coded"),
    "written question": (HIDDEN, '"midrange")', '"one_typo")', "@check", "not a coded question"),
    "points here": (HIDDEN, '"midrange")', '"midrange", points=2)', "@check", "'points'"),
    "no decorator": (HIDDEN, '@check("midrange")\n', "", "def any_list", "would never run"),
    "no title": (HIDDEN, DOCSTRING, "", "@check", "give the check a docstring"),
    "same name": (HIDDEN, LAST, f"{LAST}\n\ndef any_list(s): ...", "(s): ...", "would be lost"),
    "async": (HIDDEN, "def any_list", "async def any_list", "async", "would never run"),
    "student unused": (
        HIDDEN,
        "expect(student.midrange).to_match(",
        "dict(a=",
        "def any_list",
        "can't fail",
    ),
    "public reads beside itself": (*public("print(__file__)"), "in another place"),
    "no verb": (*added("expect(student.midrange)"), "demands nothing"),
    "verb not called": (*added("expect(student.midrange).to_match "), "demands nothing"),
    "bare comparison": (*added("student.midrange([1]) == 1"), "demands nothing"),
    "bare isclose": (*added("np.isclose(student.midrange([1]), 1)"), "demands nothing"),
    "returned verdict": (*added("return student.midrange([1]) == 2"), "result is not used"),
    "assert": (*added("assert student.midrange([1]) == 1"), "counts as a broken check"),
    "numpy's assert": (*added("np.testing.assert_equal(1, 1)"), "counts as a broken check"),
    "unknown verb": (*added("expect(student.midrange).to_be(1)"), "AttributeError"),
    "too few outputs": (*added("expect(student.midrange).to_match([1], on=LISTS)"), "1 outputs"),
    "reference raises": ("reference.py", "ordered[-1]", "ordered[99]", "[99]", "IndexError"),
    "public uses smac": (*public("import smac"), "students get public.py"),
    "public uses reference": (*public("from . import reference"), "students get public.py"),
    "public holds a value": (*public("expect(student.x).to_equal(5)"), "would leak"),
    "public holds a choice": (*public("expect(student.x).to_choose('a')"), "would leak"),
}


@pytest.mark.parametrize(("file", "old", "new", "at", "saying"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_refused_at_its_line(draft, file, old, new, at, saying):
    draft.edit(old, new, file)
    said, place = draft.refusal(), draft.place(at, file)
    assert any(place in line and saying in line for line in said.split("\n")), said


def test_a_key_for_comparing_is_refused_where_the_check_files_judge(draft):
    draft.edit("points: 2", "points: 2\nwithin: 0.1")
    assert draft.refusal().startswith(f"{draft.master}:31: `within` is for an answer that")


def test_checks_in_a_misnamed_file_are_refused(draft):
    (draft.folder / HIDDEN).rename(draft.folder / "hiden.py")
    draft.assert_refused("def any_list", "only the checks in public.py and hidden.py", "hiden.py")


def test_otters_test_files_are_refused(draft):
    (draft.folder / "tests").mkdir()
    (draft.folder / "tests" / "q1.py").write_text("OK_FORMAT = True")
    draft.assert_refused("OK_FORMAT", "are not run", "tests/q1.py")


def test_the_students_copy_imports_the_kit_as_selfcheck_everywhere(draft):
    draft.edit("    the_mean =", "    from autograder.kit import fail\n    the_mean =", PUBLIC)
    assert b"autograder" not in draft.files()["selfcheck/public/demo.py"]


def test_points_that_rest_on_public_checks_alone_are_refused(draft):
    (draft.folder / HIDDEN).unlink()
    draft.edit('"midrange")', '"midrange", weight=1)', PUBLIC)
    assert "no hidden test uses it" in draft.refusal()


@pytest.mark.parametrize(
    ("lines", "leaks"),
    [
        ("expect(student.Account(10).balance).to_equal(10)", False),
        ("account = student.Account(10); left = account.balance; expect(left).to_equal(10)", False),
        ("total = student.total; expect(total).to_equal(10)", True),
        ("expect(student).each.to_equal({'total': 10})", True),
        ("expect(getattr(student, 'total')).to_equal(10)", True),
    ],
)
def test_a_public_check_may_show_what_a_call_gives_but_no_stored_answer(draft, lines, leaks):
    draft.edit(*public(lines)[1:3], PUBLIC)
    problems = list(lint_files(draft.course.assignments["demo"]))
    assert ["would leak" in each for each in problems] == [True] * leaks


def test_a_solution_that_sorts_labels_needs_its_checks_to_say_whether_order_counts(draft):
    draft.edit("import numpy as np", "import numpy as np\nimport pandas as pd")
    draft.edit("(min(values) + max(values)) / 2", "pd.Series(values).value_counts().sort_index()")
    (draft.folder / "reference.py").write_text(
        "import pandas as pd\n"
        "def midrange(xs): return pd.Series(xs).value_counts().sort_index()\nmean = len"
    )
    draft.assert_refused("@check", "Add `ordered=True`", HIDDEN)
    for file in (PUBLIC, HIDDEN):
        draft.edit("mistakes=", "ordered=True, mistakes=", file)
    assert b"pandas.Series([1, 1, 1]" in draft.files()["selfcheck/public/demo.py"]
