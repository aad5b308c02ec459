import numpy as np
import pytest
from scipy.stats import norm

from autograder.kit import Mistake, Summary, expect

SAMPLES = [np.array([1.0, 2, 7]), np.array([3.0, 5, 6, 13])]
KNOWN = [
    Mistake.when(lambda got, x: got > 0, "Anything."),
    Mistake(lambda x: x.std() / len(x) ** 0.5, "Divisor."),
    Mistake(lambda x: x.std(ddof=1) / len(x), "Root."),
]


@pytest.mark.parametrize(
    ("result", "hint"),
    [
        ("x.std() / len(x) ** 0.5", "Divisor."),
        ("x.std() / len(x)", "There are two slips. First: Divisor. Second: Root."),
        ("-x.std() / len(x) ** 0.5", "There are two slips. First: Divisor. Second: The size is"),
        ("x.max()", "Anything."),
        ("x.mean(), x.std(ddof=1) / len(x) ** 0.5", "Its second item is the answer"),
        ("dict(se=x.std(ddof=1) / len(x) ** 0.5, n=len(x))", "Its entry 'se' is the answer"),
        ("-x.std(ddof=1) / len(x) ** 0.5", "The size is right but the sign is not."),
        ("-x.std(ddof=1) / 3**0.5", ""),
    ],
)
def test_the_best_fit_gives_the_hint(judge, result, hint):
    def check(student):
        expect(student.f).to_match(
            lambda x: x.std(ddof=1) / len(x) ** 0.5, on=SAMPLES, mistakes=KNOWN
        )

    given = judge(f"def f(x): return {result}", check).failure.hint
    assert hint in given if hint else not given


def test_of_two_mistakes_within_the_tolerance_the_nearer_gives_the_hint(says):
    known = [Mistake(5.0, "Five."), Mistake(5.4, "Five and more.")]
    says("x = 5.3", lambda s: expect(s.x).to_equal(9, within=0.5, mistakes=known), "Five and more.")


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("September 2", "again with its year"),
        ("2/9/54", "again with its year"),
        ("2 Sept 1854", None),
        ("2/9/1854", None),
        ("1854-02-09", "not right"),
    ],
)
def test_a_date_is_read_as_it_was_typed(says, typed, words):
    says(f"x = {typed!r}", lambda s: expect(s.x).to_equal(np.datetime64("1854-09-02")), words)


def test_the_form_of_a_date_includes_its_year(says):
    says("x = 'Sep 2'", lambda s: expect(s.x).to_look_like(np.datetime64("2000-01-01")), "year")


@pytest.mark.parametrize("later", ["np.array([])", "np.array([1, 2])"])
def test_a_wrong_number_and_then_an_array_is_simply_wrong(says, later):
    source = f"import numpy as np\ndef f(n): return [5] if n == 1 else {later}"
    says(source, lambda s: expect(s.f).to_match([[1], [2, 3, 4]], on=[1, 2]), "it should give [1]")


@pytest.mark.parametrize(("on", "hint"), [([3], ""), ([3, 4], "Odd.")])
def test_a_pattern_needs_more_than_one_input(judge, on, hint):
    def check(student):
        odd = Mistake.when(lambda got, n: got % 2, "Odd.")
        expect(student.f).to_match(lambda n: n * 100, on=on, mistakes=[odd])

    assert judge("def f(n): return 2 * n + 1", check).failure.hint == hint


def test_a_common_factor_is_not_read_from_one_table(judge):
    def check(student):
        expect(student.f).to_match(lambda x: x, on=SAMPLES[1:])

    assert not judge("def f(x): return 7 * x", check).failure.hint


def test_a_wrong_model_is_not_sent_to_work_out_many_rows_by_hand(says):
    def check(student):
        expect(student.f).to_match(lambda x: np.sin(x), on=[np.ones((143, 1))])

    verdict = says("def f(x): return x", check, "its row 0, column 0 is 1")
    assert "by hand" not in verdict.failure.message


def test_only_the_summary_is_said_to_be_constant(says):
    def check(student):
        mean = Summary("the mean", lambda got, x: np.mean(got))
        expect(student.f).to_follow(lambda x: norm(2, 1), on=[[1, 2, 3]], summary=mean)

    verdict = says("def f(x): return rng.permutation(x)", check, "gave 2 as the mean on every call")
    assert "never changes" not in verdict.failure.message


def test_rounding_is_seen_inside_a_table(says):
    def check(student):
        expect(student.x).to_equal({"a": 1 / 3, "b": 2 / 3})

    says("x = pd.Series({'a': 0.33, 'b': 0.67})", check, "rounded")
