import smac
from autograder.kit import Mistake, Student, check, expect


def all_up_to(n: float) -> int:
    """By formula, since a test may try a huge n. It may also try 0, a negative or a decimal."""
    n = max(int(n), 0)
    return n * (n + 1) // 2


def evens_up_to(n: float) -> int:
    return 2 * all_up_to(n // 2)


WRONG_NUMBERS = [
    Mistake(all_up_to, "It adds all the numbers. Compare with the exact value."),
    Mistake(
        lambda n: all_up_to(n) - evens_up_to(n),
        "It adds the odd numbers. Compare with the exact value.",
    ),
    Mistake(
        lambda n: evens_up_to(2 * n),
        "It adds the first n even numbers. Compare with the exact value.",
    ),
]
LEAVES_OUT_N = Mistake(
    lambda n: evens_up_to(n - 1), "It leaves out n itself. Check the exact value for an even n too."
)
GOES_TOO_FAR = Mistake(
    lambda n: evens_up_to(n + 1),
    "It goes too far when n is odd. Check the exact value for an odd n too.",
)


@check("count_dear")
def three_lists(student: Student) -> None:
    """Right for three lists."""
    expect(student.count_dear).to_match(
        lambda costs: sum(cost > 5 for cost in costs),
        on=[[4, 12, 3, 7], [9, 5, 6, 8, 1], [2]],
        mistakes=[
            Mistake(lambda costs: sum(c >= 5 for c in costs), "5 is not above 5. Use `>`."),
            Mistake(lambda costs: sum(c for c in costs if c > 5), "To count, add 1, not the cost."),
            Mistake(lambda costs: len(costs), "That counts them all. Add 1 only inside the `if`."),
        ],
    )


@check("sum_evens")
def small_sums(student: Student) -> None:
    """Right for a few odd and even n."""
    expect(student.sum_evens).to_match(
        smac.sum_evens,
        on=[1, 2, 3, 6, 7, 12, 150],
        mistakes=[
            Mistake(
                lambda n: smac.sum_evens(n - 1),
                "n itself is left out: `range(a, b)` stops before `b`, and `< n` before n.",
                credit=0.5,
            ),
            Mistake(smac.gauss_sum, "That adds every number. Add only the even ones.", credit=0.25),
            Mistake(
                lambda n: sum(range(1, n + 1, 2)),
                "That adds the odd numbers. An even number leaves a remainder of 0, and steps "
                "of 2 must start from 0 or 2.",
                credit=0.5,
            ),
            Mistake(
                lambda n: sum(range(1, n, 2)),
                "That adds the odd numbers, and stops before n. Add 2, 4, 6 and so on, up to n.",
                credit=0.25,
            ),
            Mistake(
                lambda n: smac.sum_evens(n + 1),
                "When n is odd, your loop goes on to n + 1. Stop at the last even number up to n.",
                credit=0.5,
            ),
            Mistake(
                lambda n: smac.sum_evens(n + 2),
                "You add one even number too many. Check where the loop stops, and whether the "
                "counter goes up before it is added.",
                credit=0.5,
            ),
            Mistake(
                lambda n: smac.sum_evens(2 * n),
                "That adds the first n even numbers. Add only those that are at most n.",
                credit=0.5,
            ),
            Mistake(
                lambda n: 0 if n % 2 else smac.gauss_sum(n),
                "Your `if` asks whether n is even. Ask it of the loop's own variable.",
                credit=0.5,
            ),
            Mistake(
                lambda n: sum(range(n, 0, -2)),
                "When n is odd, steps of 2 down from n are odd too. Start from an even number.",
                credit=0.5,
            ),
            Mistake(
                lambda n: sum(range(3, n + 1, 3)),
                "That adds the multiples of 3, as the example does. Even numbers divide by 2.",
                credit=0.5,
            ),
            Mistake(
                lambda n: 0 if n % 2 else n,
                "Each odd number sets your total back to 0. Start the total once, above the loop, "
                "and leave it as it is for an odd number.",
                credit=0.25,
            ),
            Mistake(
                lambda n: n // 2,
                "That counts the even numbers. Add each number, not 1.",
                credit=0.25,
            ),
            Mistake(
                lambda n: n // 2 + 1,
                "That counts the even numbers. Add each number, not 1.",
                credit=0.25,
            ),
            Mistake(
                lambda n: n // 2 * n,
                "You add n on each pass. Add the loop's own variable.",
                credit=0.5,
            ),
            Mistake(
                lambda n: smac.sum_evens(n) + 1,
                "That is 1 too many. Start the total at 0.",
                credit=0.5,
            ),
            Mistake(
                lambda n: smac.sum_evens(n) + 2,
                "That is 2 too many. Start the total at 0.",
                credit=0.5,
            ),
            Mistake(
                lambda n: sum(range(4, n + 1, 2)),
                "The 2 is missing. Your sum starts at 4.",
                credit=0.5,
            ),
            Mistake(
                lambda n: smac.gauss_sum(n // 2),
                "That is half of the sum: you add 1, 2, 3 in place of 2, 4, 6.",
                credit=0.5,
            ),
            Mistake.when(
                lambda got, n: got == n - n % 2,
                "That is only the last even number. Add each number to the total so far.",
            ),
            Mistake(
                lambda n: smac.sum_evens(min(n, 100)),
                "Your loop never goes past 100. Let it run to n.",
                credit=0.5,
            ),
        ],
    )


@check("sum_evens")
def uses_a_loop(student: Student) -> None:
    """A loop does the adding."""
    expect(student.sum_evens).to_add_in_a_loop(on=[40])


@check("test_triple")
def catches_two(student: Student) -> None:
    """Accepts a right function, and catches both wrong ones."""
    expect(student.test_triple).to_tell_apart(
        lambda x: 3 * x,
        mistakes=[
            Mistake(lambda x: x + 3, "It adds 3. `assert` the exact value that you expect."),
            Mistake(lambda x: x * x, "It squares. For 0 and 3 that gives the same as tripling."),
        ],
    )


@check("test_sum_evens")
def tells_right_from_wrong(student: Student) -> None:
    """Accepts a right function, and catches one that is plainly wrong."""
    nonsense = Mistake(lambda n: -1, "It always gives -1. `assert` the value that you expect.")
    expect(student.test_sum_evens).to_tell_apart(evens_up_to, mistakes=[nonsense])


@check("test_sum_evens", weight=1)
def catches_all_five(student: Student) -> None:
    """Catches all five wrong functions."""
    expect(student.test_sum_evens).to_tell_apart(
        evens_up_to, mistakes=[*WRONG_NUMBERS, LEAVES_OUT_N, GOES_TOO_FAR]
    )
