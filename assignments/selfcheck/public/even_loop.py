from selfcheck import Mistake, Student, check, expect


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
        [2, 3, 0],
        on=[[4, 12, 3, 7], [9, 5, 6, 8, 1], [2]],
        mistakes=[
            Mistake([2, 4, 0], "5 is not above 5. Use `>`."),
            Mistake([19, 23, 0], "To count, add 1, not the cost."),
            Mistake([4, 5, 1], "That counts them all. Add 1 only inside the `if`."),
        ],
    )


@check("sum_evens")
def small_sums(student: Student) -> None:
    """Right for a few odd and even n."""
    expect(student.sum_evens).to_match(
        [0, 2, 2, 12, 12, 42, 5700],
        on=[1, 2, 3, 6, 7, 12, 150],
        mistakes=[
            Mistake(
                [0, 0, 2, 6, 12, 30, 5550],
                "n itself is left out: `range(a, b)` stops before `b`, and `< n` before n.",
                credit=0.5,
            ),
            Mistake([1, 3, 6, 21, 28, 78, 11325], "That adds every number. Add only the even ones.", credit=0.25),
            Mistake(
                [1, 1, 4, 9, 16, 36, 5625],
                "That adds the odd numbers. An even number leaves a remainder of 0, and steps "
                "of 2 must start from 0 or 2.",
                credit=0.5,
            ),
            Mistake(
                [0, 1, 1, 9, 9, 36, 5625],
                "That adds the odd numbers, and stops before n. Add 2, 4, 6 and so on, up to n.",
                credit=0.25,
            ),
            Mistake(
                [2, 2, 6, 12, 20, 42, 5700],
                "When n is odd, your loop goes on to n + 1. Stop at the last even number up to n.",
                credit=0.5,
            ),
            Mistake(
                [2, 6, 6, 20, 20, 56, 5852],
                "You add one even number too many. Check where the loop stops, and whether the "
                "counter goes up before it is added.",
                credit=0.5,
            ),
            Mistake(
                [2, 6, 12, 42, 56, 156, 22650],
                "That adds the first n even numbers. Add only those that are at most n.",
                credit=0.5,
            ),
            Mistake(
                [0, 3, 0, 21, 0, 78, 11325],
                "Your `if` asks whether n is even. Ask it of the loop's own variable.",
                credit=0.5,
            ),
            Mistake(
                [1, 2, 4, 12, 16, 42, 5700],
                "When n is odd, steps of 2 down from n are odd too. Start from an even number.",
                credit=0.5,
            ),
            Mistake(
                [0, 0, 3, 9, 9, 30, 3825],
                "That adds the multiples of 3, as the example does. Even numbers divide by 2.",
                credit=0.5,
            ),
            Mistake(
                [0, 2, 0, 6, 0, 12, 150],
                "Each odd number sets your total back to 0. Start the total once, above the loop, "
                "and leave it as it is for an odd number.",
                credit=0.25,
            ),
            Mistake(
                [0, 1, 1, 3, 3, 6, 75],
                "That counts the even numbers. Add each number, not 1.",
                credit=0.25,
            ),
            Mistake(
                [1, 2, 2, 4, 4, 7, 76],
                "That counts the even numbers. Add each number, not 1.",
                credit=0.25,
            ),
            Mistake(
                [0, 2, 3, 18, 21, 72, 11250],
                "You add n on each pass. Add the loop's own variable.",
                credit=0.5,
            ),
            Mistake(
                [1, 3, 3, 13, 13, 43, 5701],
                "That is 1 too many. Start the total at 0.",
                credit=0.5,
            ),
            Mistake(
                [2, 4, 4, 14, 14, 44, 5702],
                "That is 2 too many. Start the total at 0.",
                credit=0.5,
            ),
            Mistake(
                [0, 0, 0, 10, 10, 40, 5698],
                "The 2 is missing. Your sum starts at 4.",
                credit=0.5,
            ),
            Mistake(
                [0, 1, 1, 6, 6, 21, 2850],
                "That is half of the sum: you add 1, 2, 3 in place of 2, 4, 6.",
                credit=0.5,
            ),
            Mistake.when(
                lambda got, n: got == n - n % 2,
                "That is only the last even number. Add each number to the total so far.",
            ),
            Mistake(
                [0, 2, 2, 12, 12, 42, 2550],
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


# fmt: off
IS_WRITTEN = {'count_dear': False,
 'sum_evens': False,
 'test_triple': False,
 'test_sum_evens': False}
PRACTICE = {'count_dear': True, 'test_triple': True}
HINTS = {'count_dear': 'Set a count to 0. Loop over `costs`, and add 1 to the count if '
               'the cost is above 5. Each colon indents the next line by four '
               'more spaces. Line up `return` with `for`, so that it runs '
               'after the loop.',
 'sum_evens': 'Start a total at 0, and loop over a range that ends with `n` '
              'itself. A number is even when dividing it by 2 leaves a '
              'remainder of 0. Add only those, and return the total after the '
              'loop.',
 'test_triple': 'Follow `test_double`. Choose a number for which tripling, '
                'adding 3 and squaring give three different results, and '
                '`assert` that `candidate` gives the right one.',
 'test_sum_evens': 'Work out two sums by hand, and write an `assert` for each. '
                   'For which kind of `n` does it matter whether `n` itself is '
                   'left out? For which kind does going too far show?'}
