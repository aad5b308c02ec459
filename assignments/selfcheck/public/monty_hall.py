from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.stats import binom

from selfcheck import Mistake, Scaled, Student, check, expect



def share(n: int, chance: float) -> Scaled:
    return Scaled(binom(n, chance), 1 / n)


def winning(switching: float, staying: float) -> Callable[[int, bool], Scaled]:
    return lambda n, switch: share(n, switching if switch else staying)


def miscounts(law: Callable[..., Scaled]) -> list[Mistake]:
    """The games are played rightly, but their wins are not turned into a share."""
    return [
        Mistake(
            lambda n, rule: law(n, rule).counts,
            "That is the number of wins. Divide it by n to get a share.",
            credit=0.5,
        ),
        Mistake(
            lambda n, rule: Scaled(law(n, rule).counts, 100 / n),
            "That is a percentage. Return a share, from 0 to 1.",
            credit=0.5,
        ),
        Mistake.when(
            lambda got, n, _: set(got) == ({0, 1} if n == 1 else {0}),
            "`//` rounds down to a whole number, which is nearly always 0. Divide with `/`.",
        ),
        Mistake(
            lambda n, rule: law(1, rule),
            "The result is always 0 or 1, as for a single game. Place the car afresh in each game.",
            credit=0.25,
        ),
        Mistake(
            lambda n, rule: Scaled(law(1, rule).counts, 1 / n),
            "Only one game counts. Start the wins at 0 above the loop, add to them inside it, and "
            "`return` after it.",
            credit=0.5,
        ),
        Mistake(
            lambda n, rule: Scaled(binom(n - 1, law(1, rule).counts.mean()), 1 / n),
            "You play only n - 1 games: `range(1, n)` leaves one out.",
            credit=0.5,
        ),
        Mistake(
            lambda n, rule: Scaled(law(n + 1, rule).counts, 1 / n),
            "You play n + 1 games, but divide by n. Check where your loop starts and stops.",
            credit=0.5,
        ),
        Mistake(
            lambda n, rule: Scaled(law(n, rule).counts, 1 / (n + 1)),
            "You divide by n + 1. Divide the wins by n, the number of games.",
            credit=0.5,
        ),
        Mistake(
            lambda n, rule: Scaled(law(n, rule).counts, 1 / n, 1 / n),
            "You count one win too many. Start the wins at 0.",
            credit=0.5,
        ),
        Mistake.raising(
            ZeroDivisionError,
            "You divide by something that can be 0, such as the loop's variable. Divide by n.",
        ),
        Mistake.when(
            lambda got, n, rule: abs(got - law(1, rule).counts.mean()).max() < 0.01,
            "That is what we expect on average. Play the games, and return the share won.",
        ),
    ]


def expect_games(play: Any, n: int, rule: int) -> None:
    # A function that stops after one game has a slip of its own, and takes no short cut.
    if np.any(np.asarray(play(n, rule)) > 1 / n):
        hint = "Play each game: draw where the car is, and follow the rules. Do not draw the wins."
        expect(play).to_draw(lambda n, _: n // 4, on=[(n, rule)], hint=hint)


THREE_DOORS = winning(2 / 3, 1 / 3)
STAY_LOSES = "A player who stays never wins. Count the wins of both strategies."
SWITCH_LOSES = (
    "A player who switches never wins. `print` the new pick beside the car in a few games. "
    "If it is a list of one door, take the door out with `[0]`."
)
WRONG_RULES = [
    Mistake(
        winning(1 / 3, 2 / 3),
        "Staying and switching are the wrong way round, or you count the losses. "
        "`True` means that the player switches.",
        credit=0.5,
    ),
    Mistake(
        winning(1 / 3, 1 / 3),
        "Switching makes no difference in your game. Check that `if switch:` really changes the "
        "pick, that the host never opens the car's door, and that the player never takes the open one.",
        credit=0.5,
    ),
    Mistake(
        winning(2 / 3, 2 / 3),
        "Your player switches even when `switch` is False. Change the pick only `if switch:`.",
        credit=0.5,
    ),
    Mistake(
        winning(1 / 2, 1 / 3),
        "Switching wins only half of the time. The host must never open the player's door, and a "
        "switch must always end on the other closed door, never back on the first pick.",
        credit=0.5,
    ),
    Mistake(
        winning(1 / 2, 1 / 2),
        "Your game is a coin toss. Follow the rules in their order, with three doors: NumPy's "
        "`integers(a, b)` leaves `b` out.",
        credit=0.25,
    ),
    *(
        Mistake(
            winning(switching, 1 / 4),
            "Your game has four doors: `random.randint(a, b)` includes both `a` and `b`.",
            credit=0.5,
        )
        for switching in (3 / 4, 1 / 2, 3 / 8, 1 / 4)
    ),
    Mistake(winning(2 / 3, 0), STAY_LOSES, credit=0.5),
    Mistake.when(lambda got, n, switch: got.any() == switch, STAY_LOSES),
    Mistake.when(
        lambda got, n, switch: np.all(got == (not switch)),
        "Your player always picks the car first. Draw the car and the pick separately.",
    ),
    Mistake(winning(0, 1 / 3), SWITCH_LOSES, credit=0.5),
    Mistake.when(lambda got, n, switch: got.any() != switch, SWITCH_LOSES),
    Mistake.when(
        lambda got, n, switch: np.all(got == 1) == switch,
        "A switch always wins in your game. It should lose when the first pick was the car.",
    ),
]
OTHER_RULES = Mistake.when(
    lambda got, n, _: abs(got * n - (got * n).round()).max() < 1e-3 and (n < 10 or got.std() > 0),
    "Games are won with the wrong probability. Go through the rules one by one, and check that the "
    "car, the pick and the host use all the doors, numbered in the same way.",
)


@check("other_door")
def every_pair(student: Student) -> None:
    """Gives the third door for every pick and open door."""
    pairs = [(1, 2), (1, 3), (2, 1), (2, 3), (3, 1), (3, 2)]
    in_a_list = Mistake(
        [[3], [2], [3], [1], [2], [1]],
        "That is a list of one door. Take the door out with `[0]`.",
    )
    expect(student.other_door).to_match([3, 2, 3, 1, 2, 1], on=pairs, mistakes=[in_a_list])


@check("monty_hall")
def plays_by_the_rules(student: Student) -> None:
    """Varies as the share of n games won does, for switching and for staying."""
    expect(student.monty_hall).to_follow(
        THREE_DOORS,
        on=[(1, True), (1, False), (37, False), (37, True)],
        error=0.15,
        mistakes=[*WRONG_RULES, *miscounts(THREE_DOORS), OTHER_RULES],
    )


@check("monty_hall")
def plays_each_game(student: Student) -> None:
    """Makes draws for each of the games."""
    expect_games(student.monty_hall, 200, True)


@check("switch_chance")
def from_the_table(student: Student) -> None:
    """The exact chance that switching wins."""
    expect(student.switch_chance).to_equal(
        2 / 3,
        within=0.005,
        mistakes=[
            Mistake(1 / 3, "That is the chance for staying. Count the rows where switching wins."),
            Mistake.when(lambda got: 66 <= got <= 67, "That is a percentage. Give a share."),
            Mistake.when(lambda got: 0.6 <= got <= 0.7, "That is rounded. Write it as a fraction."),
            Mistake(
                3 / 4, "The table has three equally likely rows, one for each place of the car."
            ),
            Mistake(1 / 2, "Two doors are left, but the table has three equally likely rows."),
        ],
    )


@check("host_goes_first")
def is_a_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.host_goes_first).to_be_one_of("a", "b", "c", "d")


def few_doors(n: int, doors: int) -> Scaled:
    return share(n, {3: 2 / 3, 4: 3 / 8}[doors])


WRONG_SWITCHES = [
    Mistake(
        lambda n, doors: share(n, 1 - 1 / doors),
        "You count every wrong first pick as a win. The host opens just one door, so a switch can "
        "still miss.",
        credit=0.25,
    ),
    Mistake(
        lambda n, doors: share(n, 1 / doors),
        "That is no better than staying. The host must avoid the car, and the player must move to "
        "a door that is still closed. Number the doors in the same way throughout.",
        credit=0.5,
    ),
    Mistake(
        lambda n, doors: share(n, 1 / (doors - 1)),
        "The host may be opening the player's door, or the switch may land on the first pick again.",
        credit=0.5,
    ),
    Mistake(
        0,
        "The switch never finds the car. Only the host avoids the car's door. The player avoids the "
        "first pick and the open door, and ends on one door, not on a list of them.",
    ),
    Mistake(
        lambda n, doors: share(n, 2 / 3),
        "Your game still has three doors. Use `doors`.",
        credit=0.5,
    ),
    Mistake(
        lambda n, doors: share(n, 3 / 8),
        "Your game always has four doors. Use `doors`.",
        credit=0.5,
    ),
    Mistake(
        lambda n, doors: share(n, 1 / (doors - 2)),
        "A switch must lose when the first pick was the car, and you leave those games out.",
        credit=0.5,
    ),
    Mistake(
        lambda n, doors: share(n, 2 / doors),
        "The host and the player both take the first door that they can. Choose them at random.",
        credit=0.5,
    ),
    Mistake(
        lambda n, doors: share(n, doors / (doors**2 - 1)),
        "Your game has a door too many. `range(n + 1)` starts at 0, and `random.randint(a, b)` "
        "includes both `a` and `b`.",
        credit=0.5,
    ),
]


@check("many_doors")
def with_few_doors(student: Student) -> None:
    """Varies as the share of n games won does, with three doors and with four."""
    expect(student.many_doors).to_follow(
        few_doors,
        on=[(1, 4), (37, 3), (37, 4)],
        error=0.15,
        mistakes=[*WRONG_SWITCHES, *miscounts(few_doors), OTHER_RULES],
    )


@check("many_doors")
def plays_each_show(student: Student) -> None:
    """Makes draws for each of the games."""
    expect_games(student.many_doors, 200, 4)


# fmt: off
IS_WRITTEN = {'game_pseudocode': True,
 'other_door': False,
 'monty_hall': False,
 'switch_chance': False,
 'host_goes_first': False,
 'many_doors': False}
PRACTICE = {'other_door': True, 'switch_chance': True}
HINTS = {'other_door': 'Start from `[1, 2, 3]`, keep the doors that differ from both '
               'arguments, and take the one item out of that list.',
 'switch_chance': 'If the car is behind door 2, the host may open neither door '
                  '1 nor door 2. Which door is then left for the switch? Count '
                  'the rows in which switching wins.'}
