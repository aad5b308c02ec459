"""`smac audit`, as an instructor runs it."""

import pytest

from autograder.authoring.audit import run
from autograder.errors import UserError
from tests.authoring.draft import ANSWER
from tests.support import smac

WEAK = "LISTS = [[1, 2, 9], [2, 6], [4, 8, 6]]  # "
FLOORED = (
    "midrange/model: return (min(values) + max(values)) / 2"
    " => return (min(values) + max(values)) // 2"
)


@pytest.mark.slow
def test_holes_are_found_marked_and_mended(draft, monkeypatch):
    (draft.folder / "answers.py").unlink()
    draft.edit("LISTS = ", WEAK, "hidden.py")
    draft.build()
    done = smac("audit", cwd=draft.root)
    assert done.returncode == 1, done.stderr
    assert (
        "    + return (min(values) + max(values)) // 2\n    It differs on midrange(" in done.stdout
    )
    assert f"\n{FLOORED}\n" in done.stdout
    assert "demo: 2 holes in" in done.stdout

    # harmless.txt changes no verdict, so nothing is graded again.
    pasted = [line for line in done.stdout.split("\n") if line.startswith("midrange/")]
    (draft.folder / "harmless.txt").write_text("\n".join([*pasted, "midrange/model: a => b"]))
    with monkeypatch.context() as patch:
        patch.setattr(run, "open_sandbox", lambda: pytest.fail("graded again"))
        (marked,) = run.audit(draft.course.select(None))
    assert (marked.is_clean, len(marked.harmless)) == (True, 2)
    assert marked.stale_lines == (f"{draft.folder / 'harmless.txt'}:3: midrange/model: a => b",)

    draft.edit(WEAK, "LISTS = ", "hidden.py")
    done = smac("audit", "demo", "-q", "midrange", cwd=draft.root)
    assert done.returncode == 0, done.stdout
    assert done.stdout.count("This line is stale") == 3
    assert "pass the student's check, and then lose points" in done.stdout
    assert "demo: 0 holes in" in done.stdout


@pytest.mark.slow
def test_typing_in_hanging_a_broken_check_and_a_right_answer_that_is_not(draft):
    loop = "    k = 0\n    while k < 2:\n        k += 1"
    draft.edit(ANSWER, f"    # BEGIN SOLUTION\n{loop}\n    # END SOLUTION\n{ANSWER}")
    draft.edit("np.ptp(xs) / 2", "np.ptp(xs)", "answers.py")
    with (draft.folder / "hidden.py").open("a") as file:
        file.write(
            '\n@check("midrange")\ndef as_shown(student):\n    "Again."\n'
            "    expect(student.midrange).to_match([5], on=[[1, 2, 9]])\n"
            "    1 / (student.midrange([1, 2]) - 1)\n"
        )
    draft.build()
    (audit,) = run.audit(draft.course.select(None))
    assert "typed_in" in [each.mutant.kind for each in audit.select("hole")]
    assert "pass" in [each.mutant.after for each in audit.select("stopped")]
    assert "k += 2" in [each.mutant.after for each in audit.select("same")]
    assert all("ZeroDivisionError" in each.detail for each in audit.select("fault"))
    assert audit.select("fault")
    assert audit.problems[0].startswith("midrange/numpy should be right, but is not.")


def test_known_mistakes_that_get_a_tick_and_lose_everything_are_listed(draft):
    with (draft.folder / "hidden.py").open("a") as file:
        file.write(
            '\nfrom autograder.kit import Mistake\n@check("midrange", weight=0)\n'
            'def halves(student):\n    "Halves."\n'
            '    floors = Mistake(lambda xs: (min(xs) + max(xs)) // 2, "It rounds down.")\n'
            '    first = Mistake(lambda xs: xs[0], "That is the first.")\n'
            "    expect(student.midrange).to_match([1.5], on=[[1, 2]], mistakes=[floors, first])\n"
        )
    with (draft.folder / "answers.py").open("a") as file:
        file.write(
            '\nANSWERS += [wrong("midrange", "floor", "midrange = lambda v: (min(v) + max(v)) // 2")]'
        )
    draft.build()
    (audit,) = run.audit(draft.course.select(None), known_only=True)
    assert {each.outcome for each in audit.trials} == {"false_tick"}
    listed = " ".join(f"{each.label} {each.detail}" for each in audit.trials)
    assert ("`floor`" in listed, "It rounds down." in listed) == (True, True)
    assert "That is the first." not in listed


def test_an_unknown_question_and_a_missing_handout_are_named(draft):
    with pytest.raises(UserError, match="Run `smac build`"):
        run.audit(draft.course.select(None))
    draft.build()
    with pytest.raises(UserError, match="no question `one_typo`"):
        run.audit(draft.course.select(None), ["one_typo"])
