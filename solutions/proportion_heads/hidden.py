import numpy as np

import smac
from autograder.kit import Mistake, Student, check, expect
from autograder.kit.verdicts import Failure

from . import public

# A share can be 0 or 1, so the bins must reach both.
SHARES = np.append(np.random.default_rng(5).binomial(10, 0.35, size=300), [0, 10]) / 10


def may_round(student: Student) -> bool:
    """A chance in thousandths shows only in many flips, which other answers are spared."""
    names = ("round", "around", "floor", "ceil", "integers", "randint", "randrange")
    try:
        expect(student.biased_heads).to_avoid(*names, on=[(3, 0.5)], hint="")
    except Failure:
        return True
    return False


@check("without_replacement")
def runs_out(student: Student) -> None:
    """What drawing without replacement does."""
    expect(student.without_replacement).to_choose(
        "b",
        mistakes=[
            Mistake("a", "The list holds one head and one tail, not five of each."),
            Mistake("c", "Nothing is put back, so what is left after two draws?"),
            Mistake("d", "NumPy never quietly gives fewer draws than you ask for."),
        ],
    )


@check("proportion_heads", if_printed=0.5)
def fair_at_every_size(student: Student) -> None:
    """The coin is exactly fair, for few flips and for many."""
    expect(student.proportion_heads).to_follow(
        smac.heads_distribution, on=[1, 7, 101, 10_007], mistakes=[public.UNFAIR]
    )


@check("biased_heads", if_printed=0.5)
def any_probability(student: Student) -> None:
    """Heads has exactly the probability p, for few flips and for many, and at 0 and 1."""
    expect(student.biased_heads).to_follow(
        smac.heads_distribution, on=[(7, 0.62), (10_007, 0.87)], mistakes=[public.UNFAIR]
    )
    expect(student.biased_heads).to_follow(public.share, on=[(40, 0.0), (40, 1.0)], draws=4)
    if may_round(student):
        coarse = Mistake.when(
            lambda *_: True, "Your coin rounds p. Use p with all of its decimals."
        )
        expect(student.biased_heads).to_follow(
            smac.heads_distribution, on=[(10_007, 0.00045)], draws=12, mistakes=[coarse]
        )


@check("plot_estimates", weight=3)
def other_estimates(student: Student) -> None:
    """The histogram is right for other estimates."""
    public.expect_histogram(student, SHARES)
