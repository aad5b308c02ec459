"""The build writes a reference function's results into the students' copy of `public.py`."""

import datetime
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from autograder.authoring.public_checks import Literals, write_students_copy
from autograder.errors import UserError
from autograder.kit.judges.compare import Standard
from autograder.kit.plain import plain

REFERENCE = """
import random
def third(x): return x / 3
def inverse(x): return 1 / x
def noisy(x): return random.random()
def thing(x): return object()
SECRET = 42
"""
PUBLIC = '''from autograder.kit import Call, Mistake, check, expect, fail
{imports}

@check("f")
def some(student):
    """Größe."""
    {body}
'''


@pytest.fixture
def copied(tmp_path):
    def copy(*lines, imports="from . import reference"):
        (tmp_path / "reference.py").write_text(REFERENCE)
        text = PUBLIC.format(imports=imports, body="\n    ".join(lines))
        (tmp_path / "public.py").write_text(text, encoding="utf-8")
        return write_students_copy(tmp_path / "public.py")

    return copy


def test_results_and_mistakes_become_numbers_and_nothing_of_the_functions_is_left(copied):
    text = copied(
        "if student.f(1) > 2: fail('Too large.')",
        "é = [Mistake(lambda x: reference.third(x - 1), 'a'), Mistake(reference.inverse, 'b')]",
        "é.append(Mistake(lambda x: x * 3, 'c'))",
        "expect(student.f).to_match(reference.third, on=range(2), mistakes=é)",
    )
    assert "[Mistake([-0.333333333333, 0.0], 'a'), Mistake([..., 1.0], 'b')]" in text
    assert "Mistake([0, 3], 'c')" in text
    assert "to_match([0.0, 0.333333333333], on=range(2), mistakes=é)" in text
    assert not any(word in text for word in ("reference", "third", "inverse", "lambda"))


@pytest.mark.parametrize(
    ("imports", "name"),
    [("import smac", "smac.gauss_sum"), ("from smac import gauss_sum as g", "g")],
)
def test_the_course_library_serves_too(copied, imports, name):
    text = copied(f"expect(student.f).to_match(right={name}, on=[3, 4])", imports=imports)
    assert "right=[6, 10]" in text
    assert "smac" not in text


def test_keyword_arguments_and_printed_text_are_written_too(copied):
    text = copied(
        "expect(student.f).to_match(reference.third, on=[Call(x=6)])",
        "expect(student.f).to_print(lambda x: print('got', reference.third(x)), on=[3])",
    )
    assert "to_match([2.0], on=[Call(x=6)])" in text
    assert r"to_print(['got 1.0\n'], on=[3])" in text


def test_an_absolute_tolerance_keeps_every_digit(copied):
    assert repr(1 / 3) in copied(
        "expect(student.f).to_match(reference.third, on=[1], within=1e-15)"
    )


@pytest.mark.parametrize(
    ("line", "saying"),
    [
        ("expect(student.f).to_look_like(reference.SECRET)", "can stand only in"),
        ("expect(student.f).to_match([reference.SECRET], on=[1])", "can stand only in"),
        ("expect(student.f).to_match([1], on=[reference.SECRET])", "can stand only in"),
        ("expect(student.f).to_follow(1, mistakes=[Mistake(reference.third, '')])", "only in"),
        ("Mistake(reference.third, 'Never used.')", "can stand only in"),
        ("expect(student.f).to_match(reference.noisy, on=[1])", "they vary"),
        ("for n in (1, 2): expect(student.f).to_match(reference.third, on=[n])", "they vary"),
        ("expect(student.f).to_match(reference.thing, on=[1])", "of type `object`"),
        ("expect(student.f).to_match(reference.third, on=range(20_000))", "too long"),
    ],
)
def test_any_other_use_is_refused_at_its_line(copied, line, saying):
    with pytest.raises(UserError, match=rf"public\.py:7: .*{saying}"):
        copied(line)


def test_a_reference_that_raises_is_refused_at_its_own_line(copied):
    with pytest.raises(UserError, match=r"reference\.py:4: ZeroDivisionError"):
        copied("expect(student.f).to_match(reference.inverse, on=[0])")


TABLE = pd.DataFrame({"kind": ["b", "a", "b"], "size": [1, 2, 2], "mass": [0.1, np.nan, 3.0]})
VALUES = [
    *(True, np.int8(3), np.float32(0.5), Fraction(1, 3), -np.inf, 1j, 10**30, np.str_("it's")),
    *((1,), range(3), {"a": [1.5]}, np.arange(3), np.eye(2), np.array(2.5)),
    *(datetime.date(2020, 2, 29), TABLE, TABLE["mass"], TABLE.groupby("kind")["mass"].sum()),
    TABLE.groupby(["kind", "size"]).count(),
    pd.Series([1, 2], index=pd.date_range("2020-01-01", periods=2)),
]


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_a_written_result_counts_as_the_result(value):
    literals = Literals(12)
    text = literals.write(value)
    again = eval(text, {name: __import__(name) for name in literals.modules})
    assert Standard().difference(plain(value), plain(again)) is None


def test_a_set_is_written_in_one_order():
    assert Literals(12).write([set("cab"), set()]) == "[{'a', 'b', 'c'}, set()]"
