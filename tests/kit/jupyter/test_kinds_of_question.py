"""Practice, bonus and hand-marked code, hints and helper files, as a student meets them."""

import nbformat
import pytest

from autograder.authoring.handout import make_handout
from autograder.authoring.packing import pack_standalone
from autograder.authoring.student_files import collect_data, make_kit_files, write_public_checks
from tests.authoring.draft import Draft, python, raw

CHECK = '''

@check("{0}")
def {0}_is_one(student: Student) -> None:
    """Gives 1."""
    expect(student.{0}).to_match([1], on=[1])
'''
SETTINGS = {
    "warm_up": "points: 0\nhint: Try `<b>` *first*.",
    "extra": "points: 2\nbonus: true",
    "drawing": "points: 1\nmanual: true",
    "both": "points: 5\nmanual: true\nrubric: [{points: 2, text: Tidy}]",
}


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    draft = Draft(tmp_path_factory.mktemp("course"), sandbox=None)
    (draft.folder / "lib").mkdir()
    (draft.folder / "lib/tools.py").write_text("SEVEN = 7\n")
    draft.edit("teaches:", "files: [lib/tools.py]\nteaches:")
    for name, settings in SETTINGS.items():
        cells = [
            *(raw(f"# BEGIN QUESTION\nname: {name}\n{settings}"), f"Write `{name}`."),
            *(raw("# BEGIN SOLUTION"), python(f"def {name}(n):\n    return 1  # SOLUTION")),
            *(raw("# END SOLUTION"), raw("# END QUESTION"), python(f"{name}(1) + 1"), ""),
        ]
        additions = {"demo.md": "\n" + "\n\n".join(cells)}
        if name != "drawing":
            additions["public.py"] = additions["hidden.py"] = CHECK.format(name)
        for file, text in additions.items():
            with (draft.folder / file).open("a", encoding="utf-8") as opened:
                opened.write(text)
    demo = draft.course.assignments["demo"]
    handout = {"demo.ipynb": make_handout(demo.master).text.encode()}
    demo.handout_path.parent.mkdir(exist_ok=True)
    demo.handout_path.write_bytes(handout["demo.ipynb"])
    packed = pack_standalone(
        demo, make_kit_files() | collect_data(demo) | write_public_checks(demo, None) | handout
    )
    return nbformat.reads(packed.decode(), as_version=4)


def test_the_handout_says_what_each_question_is(notebook):
    text = "\n".join(cell.source for cell in notebook.cells)
    assert '*Practice: no points.* Stuck? Run `grader.hint("warm_up")`' in text
    assert "*2 bonus points*" in text
    assert "*1 point. A TA will look at your code and what it shows.*" in text
    assert "*5 points. A TA will look at your code and what it shows for 2 of them.*" in text
    assert 'grader.check("both")' in text
    assert 'grader.check("drawing")' not in text
    assert notebook.metadata.smac.points == 9


def test_run_all_goes_on_past_given_code_only(notebook):
    tagged = [c.source for c in notebook.cells if "raises-exception" in c.metadata.get("tags", [])]
    assert tagged == [f"{name}(1) + 1" for name in SETTINGS]


def test_the_grader_says_what_each_question_is(notebook, kernel, tmp_path):
    kernel.open(tmp_path)
    kernel.run(f"import sys, tempfile; path = sys.path[:]; tempfile.tempdir = {str(tmp_path)!r}")
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    assert "Unpacked" in kernel.run(first.source).text
    kernel.run("sys.path[:] = path; tempfile.tempdir = None")
    assert kernel.run("from lib.tools import SEVEN; SEVEN").text == "7"

    kernel.run("def warm_up(n): return 2\ndef extra(n): return 1\ndef both(n): return 1")
    assert 'run `grader.hint("warm_up")`' in kernel.run('grader.check("warm_up")').text
    assert "> Try `<b>` *first*." in kernel.run('grader.hint("warm_up")').markdown
    assert "no hint of its own" in kernel.run('grader.hint("extra")').text
    text = kernel.run("grader.check_all()").text
    for words in (
        "✗ warm_up: not right yet. (practice)",
        "✓ extra: passes these checks. (bonus)",
        "✎ drawing: a TA will look at your code",
        "A TA will also look at this answer.",
        "1 of 2 answers pass",
        "1 of 1 bonus answers pass",
        "0 of 1 practice answers pass",
    ):
        assert words in text
