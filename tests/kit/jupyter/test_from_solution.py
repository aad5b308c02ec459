"""The student's check of a question that has no check file, in a real kernel."""

import pytest

from tests.authoring import labs
from tests.warm import shared_sandbox


@pytest.mark.parametrize("is_lab", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_it_tells_the_form_or_in_a_lab_the_truth(tmp_path, kernel, is_lab):
    cells = [text for text, _ in labs.QUESTIONS.values()]
    course = labs.write(tmp_path, *cells, keys=f"lab: {is_lab}")
    kernel.open(labs.build(course, shared_sandbox(unconfined=True)).handout_path.parent)
    kernel.run(f'from selfcheck import Notebook\ngrader = Notebook("lab")\n{labs.GIVEN}')
    for name, (_, answers) in labs.QUESTIONS.items():
        right, *_, wrong = answers
        only_hidden = name in ("greet", "distinct", "account")
        if name in ("share", "totals", "bars", "histogram"):
            kernel.run(wrong)
            said = kernel.run(f'grader.check("{name}")').text
            assert ("not right yet" if is_lab else "has the right form") in said
        kernel.run(right)
        said = kernel.run(f'grader.check("{name}")').text
        tells = name == "trimmed" or (is_lab and not only_hidden)
        assert ("passes these checks" if tells else "has the right form") in said
    assert "not right yet" not in kernel.run("grader.check_all()").text
    kernel.run("known = t")
    assert "not right yet" in kernel.run('grader.check("known")').text


def test_a_later_change_to_a_table_does_not_fail_the_earlier_answer(tmp_path, kernel):
    steps = {"drop": "u = t.dropna().copy()", "tax": 'u["tax"] = u["fare"] / 4'}
    course = labs.write(tmp_path, *(labs.question(n, f"{s}  # SOLUTION") for n, s in steps.items()))
    kernel.open(labs.build(course, shared_sandbox(unconfined=True)).handout_path.parent)
    kernel.run(f'from selfcheck import Notebook\ngrader = Notebook("lab")\n{labs.GIVEN}')
    for name, step in steps.items():
        kernel.run(step)
        kernel.run(f'grader.check("{name}")')
    assert "2 answers have the right form" in kernel.run("grader.check_all()").text
    assert "`tax` changes the same variable" in kernel.run('grader.check("drop")').text
