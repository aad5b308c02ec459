"""The wrong answers that the audit makes, and the marks that name them."""

import ast

import pytest

from autograder.authoring.audit.mutants import make_mutants, make_typed_values
from autograder.authoring.audit.run import Trial, read_harmless_lines
from autograder.authoring.audit.subjects import tidy_code

ANSWER = """
from __future__ import annotations
def f(n, p):
    '''Counts.'''
    total = 0
    share = abs(p)
    for k in range(1, n):
        if rng.random() < share:
            total += k - 1
            total += k - 1
    plt.plot(n, alpha=0.25)
    return total / n
"""


def made(source=ANSWER, known=()):
    return list(make_mutants(tidy_code(source), ["f"], known))


@pytest.mark.parametrize(
    ("kind", "after"),
    [
        ("operator", "if rng.random() <= share:"),
        ("operator", "return total // n"),
        ("bound", "for k in range(1, n + 1):"),
        ("constant", "total = 1"),
        ("order", "def f(p, n):"),
        ("order", "return n / total"),
        ("drop", "pass"),
        ("drop", "share = p"),
        ("round", "return np.round(total / n, 2)"),
        ("seed", "rng = np.random.default_rng(0); total = 0"),
    ],
)
def test_each_kind_of_slip_is_made(kind, after):
    assert (kind, after) in {(each.kind, each.after) for each in made()}


def test_each_change_compiles_differs_from_the_rest_and_knows_its_line():
    sources = [ast.dump(ast.parse(each.source)) for each in made()]
    assert len({*sources, ast.dump(ast.parse(ANSWER))}) == len(sources) + 1
    for each in made():
        compile(each.source, "answer", "exec")
        assert each.after.startswith(each.source.split("\n")[each.line - 1].strip())


def test_changes_that_cannot_matter_are_not_made():
    assert all("alpha=0.25" in each.source or each.after == "pass" for each in made())
    dropped = ("share = abs(p)", "pass")
    assert dropped not in {(each.before, each.after) for each in made()}
    # With a variable of that name above, the answer would still run.
    assert dropped in {(each.before, each.after) for each in made(known=["share"])}


def test_a_line_that_only_shows_a_result_is_left_alone():
    assert {each.before for each in made("f = t.head(2)\nf.head(3)\nprint(1 + 2)")} == {
        "f = t.head(2)"
    }


def marks(source):
    return [Trial("f", "model", each, "hole").write_line() for each in made(source)]


def test_a_mark_names_one_change_and_survives_edits_elsewhere():
    assert len(set(marks(ANSWER))) == len(marks(ANSWER))
    edited = ANSWER.replace("total = 0", "n = int(n)  # new\n\n    total=0")
    assert {m for m in marks(ANSWER) if "default_rng" not in m} <= set(marks(edited))


def test_a_file_of_marks_is_read_as_people_type_it(tmp_path):
    text = "\ufeff# Why\r\n\r\n  f/*:  total += k-1 => pass  # é\r\nf/model: total = 0 => total = 1"
    (tmp_path / "harmless.txt").write_bytes(text.encode())
    lines = read_harmless_lines(tmp_path).values()
    tried = [Trial("f", "model", each, "hole") for each in made()]
    assert [each.write_line() for each in tried if any(each.fits_line(line) for line in lines)] == [
        "f/model: total = 0 => total = 1",
        "f/model: total += k - 1 => pass",
    ]


def test_only_an_example_that_a_student_could_type_is_tried(tmp_path):
    (public := tmp_path / "public.py").write_text(
        "expect(student.a).to_look_like(np.zeros(2))\nexpect(student.b).to_look_like(EXAMPLE)"
    )
    changes = make_typed_values("a = b = [1, 2]", ["a", "b"], public)
    assert [change.after for change in changes] == ["a = np.zeros(2)"]
