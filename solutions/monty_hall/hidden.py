import smac
from autograder.kit import Mistake, Scaled, Student, check, expect
from autograder.kit.verdicts import Failure

from . import public


def one_door_opened(n: int, doors: int) -> Scaled:
    """The first pick must miss, and the switch must find the car among the doors - 2 left."""
    return public.share(n, (1 - 1 / doors) / (doors - 2))


def takes_a_short_cut(student: Student) -> bool:
    """Whether the number of wins comes from one draw, which costs the same for any n."""
    try:
        expect(student.monty_hall).to_draw(lambda n, _: n // 4, on=[(100, True)], hint="")
    except Failure:
        return True
    return False


@check("monty_hall")
def exact_chances(student: Student) -> None:
    """Both strategies win with the right probability."""
    # A broken rule moves the chance of one strategy or the other by a twelfth or more.
    games = expect(student.monty_hall)
    games.to_follow(
        smac.monty_hall_distribution,
        on=[(127, False), (127, True)],
        error=0.065,
        mistakes=[*public.WRONG_RULES, *public.miscounts(public.THREE_DOORS), public.OTHER_RULES],
    )
    if takes_a_short_cut(student):
        rough = Mistake.when(
            lambda *_: True,
            "Games are won with the wrong probability. Play them, and type in no rounded chance.",
        )
        games.to_follow(
            smac.monty_hall_distribution,
            on=[(100_003, False), (100_003, True)],
            error=0.002,
            mistakes=[rough],
        )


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


@check("many_doors")
def any_number_of_doors(student: Student) -> None:
    """The chance is right for other numbers of doors."""
    mistakes = [*public.WRONG_SWITCHES, *public.miscounts(one_door_opened), public.OTHER_RULES]
    games = expect(student.many_doors)
    games.to_follow(one_door_opened, on=[(67, 4), (67, 7)], error=0.1, mistakes=mistakes)
    # A stray door shows most with three doors, where it moves the chance by 1/24.
    games.to_follow(one_door_opened, on=[(67, 3)], error=0.04, mistakes=mistakes)
