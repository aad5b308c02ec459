from selfcheck import Mistake, Student, check, expect

SIZES = [1, 2, 3, 6, 7, 12]
RIGHT = [0, 2, 2, 12, 12, 42]


@check("sum_evens")
def small_sums(student: Student) -> None:
    """Right for a few odd and even n."""
    expect(student.sum_evens).to_match(
        RIGHT,
        on=SIZES,
        mistakes=[
            Mistake([0, 0, 2, 6, 12, 30], "n itself is left out: `range(a, b)` stops before `b`."),
            Mistake([1, 3, 6, 21, 28, 78], "That adds every number. Add only the even ones."),
            Mistake(
                [1, 1, 4, 9, 16, 36],
                "That adds the odd numbers. An even number leaves a remainder of 0.",
            ),
            Mistake(
                [2, 2, 6, 12, 20, 42],
                "When n is odd, your loop goes on to n + 1. Stop at the last even number up to n.",
            ),
            Mistake(
                [2, 6, 12, 42, 56, 156],
                "That adds the first n even numbers. Add only those that are at most n.",
            ),
            Mistake(
                [0, 3, 0, 21, 0, 78],
                "Your `if` asks whether n is even. Ask it of the loop's own variable.",
            ),
            Mistake([0, 1, 1, 3, 3, 6], "That counts the even numbers. Add each number, not 1."),
            Mistake(
                [0, 2, 3, 18, 21, 72],
                "You add n on each pass. Add the loop's own variable.",
            ),
        ],
    )


@check("sum_evens")
def uses_a_loop(student: Student) -> None:
    """A loop does the adding."""
    expect(student.sum_evens).to_add_in_a_loop(on=[40])


@check("test_sum_evens")
def tells_right_from_wrong(student: Student) -> None:
    """Catches a function that is plainly wrong. Grading tries the five in the list."""
    nonsense = Mistake(lambda n: -1, "It always gives -1. `assert` the value that you expect.")
    right = dict(zip(SIZES, RIGHT, strict=True))
    expect(student.test_sum_evens).to_tell_apart(right, mistakes=[nonsense])


# fmt: off
IS_WRITTEN = {'sum_evens': False, 'test_sum_evens': False}
