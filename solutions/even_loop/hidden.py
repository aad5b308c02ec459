import numpy as np

import smac
from autograder.kit import Student, check, expect

from . import public


@check("sum_evens", weight=0, if_printed=0.5)
def loop_for_any_n(student: Student) -> None:
    """A loop does the adding for odd n too."""
    # A loop with a slip may add nothing for an odd n. The next check tells of that.
    # The n is another, since a function that remembers its results loops only the first time.
    if np.any(student.sum_evens(55)):
        expect(student.sum_evens).to_add_in_a_loop(on=[57])


@check("sum_evens")
def any_n(student: Student) -> None:
    """Right for odd, even and large n."""

    sizes = [4, 5, 8, 9, 10, 11, 26, 99, 100, 101, 1000, 2503]
    expect(student.sum_evens).to_match(smac.sum_evens, on=sizes)


@check("test_sum_evens")
def wrong_numbers(student: Student) -> None:
    """Accepts a right function, and catches those that add the wrong numbers."""
    expect(student.test_sum_evens).to_tell_apart(public.evens_up_to, mistakes=public.WRONG_NUMBERS)


@check("test_sum_evens")
def stops_early(student: Student) -> None:
    """Catches the one that leaves out n."""
    expect(student.test_sum_evens).to_tell_apart(public.evens_up_to, mistakes=[public.LEAVES_OUT_N])


@check("test_sum_evens")
def stops_late(student: Student) -> None:
    """Catches the one that goes too far."""
    expect(student.test_sum_evens).to_tell_apart(public.evens_up_to, mistakes=[public.GOES_TOO_FAR])
