import smac
from autograder.kit import Mistake, Scaled, Student, check, expect

from . import public


def one_door_opened(n: int, doors: int) -> Scaled:
    """The first pick must miss, and the switch must find the car among the doors - 2 left."""
    return public.share(n, (1 - 1 / doors) / (doors - 2))


@check("monty_hall", if_printed=0.5)
def exact_chances(student: Student) -> None:
    """Both strategies win with the right probability."""
    # A broken rule moves the chance of one strategy or the other by a twelfth or more.
    expect(student.monty_hall).to_follow(
        smac.monty_hall_distribution,
        on=[(127, False), (127, True)],
        error=0.065,
        mistakes=[*public.WRONG_RULES, *public.miscounts(public.THREE_DOORS), public.OTHER_RULES],
    )
    public.expect_games(student.monty_hall, 150, False)


@check("host_goes_first")
def order_matters(student: Student) -> None:
    """The chance when the host opens a door before the pick."""
    expect(student.host_goes_first).to_choose(
        "c",
        mistakes=[
            Mistake("a", "By the time you pick, how many doors are left to pick from?"),
            Mistake("b", "That needs a host who steers round your door. You had not picked yet."),
            Mistake("d", "When you pick, nothing tells the two closed doors apart."),
        ],
    )


@check("many_doors", if_printed=0.5)
def any_number_of_doors(student: Student) -> None:
    """The chance is right for other numbers of doors."""
    mistakes = [*public.WRONG_SWITCHES, *public.miscounts(one_door_opened), public.OTHER_RULES]
    games = expect(student.many_doors)
    games.to_follow(one_door_opened, on=[(67, 4), (67, 7)], error=0.1, mistakes=mistakes)
    # A stray door shows most with three doors, where it moves the chance by 1/24.
    games.to_follow(one_door_opened, on=[(67, 3)], error=0.04, mistakes=mistakes)
